//! Chooses which suspected bugs are told, and which properties become tests.

use anyhow::Result;
use futures_util::future::try_join_all;
use tokio_util::sync::CancellationToken;

use super::probing::Probing;
use crate::domain::{Event, Finding};
use crate::generate::{Basis, Trail, Tried};
use crate::language::MASK;
use crate::probe::{Examiner, Gaps};

/// Of the likely ones, and of the others.
const MOST_FINDINGS: usize = 10;

impl<P: Examiner> Probing<'_, P> {
    /// Whether its test fails once it is not skipped. If there is no time to see, the probe's own
    /// second look stands.
    async fn is_borne_out(&self, finding: &Finding, stop: &CancellationToken) -> Result<bool> {
        let Some(test) = self.language.reopen(&finding.test) else { return Ok(false) };
        let outcome = stop.run_until_cancelled(self.language.validate(&test.source)).await;
        let Some(outcome) = outcome.transpose()? else { return Ok(true) };
        let fails = outcome.ran_and_failed();
        if !fails {
            let why = outcome.failure.map_or("it passes".to_owned(), |one| one.message);
            let call = &finding.reproduction;
            (self.progress)(Event::Detail(format!("no test bears out the bug in {call}: {why}")));
        }
        Ok(fails)
    }

    /// The tests of properties that hold, each with the path of its function.
    pub(super) async fn property_tests(&self) -> Result<Vec<(String, Tried)>> {
        let executor = &self.search.executor;
        let each = self.examination.tables().map(async |table| {
            let function = executor.function_of(&table.program);
            for source in executor.property_tests(table) {
                let outcome = self.language.validate(&source).await?;
                if outcome.keepable() {
                    let (outcome, group) =
                        (outcome.into(), executor.group(function).map(String::from));
                    let test = Tried {
                        source,
                        outcome,
                        prompts: Vec::new(),
                        basis: Basis::Property,
                        group,
                    };
                    return Ok(Some((executor.function(function).path.clone(), test)));
                }
                let why = outcome.failure.map(|one| one.message).unwrap_or_default();
                let statement = &table.property.statement;
                (self.progress)(Event::Detail(format!("dropped a test that {statement}: {why}")));
            }
            anyhow::Ok(None)
        });
        Ok(try_join_all(each).await?.into_iter().flatten().collect())
    }

    /// For each, whether it breaks a property or is the call of a disputed test.
    pub(super) async fn show_bugs(&mut self, programs: &[P::Program]) -> Result<Vec<bool>> {
        let executor = &mut self.search.executor;
        let shown = self.examination.show_bugs(executor, &Vec::from_iter(programs)).await?;
        let is_disputed =
            |one| !self.disputed.is_empty() && self.disputed.contains(&executor.reproduction(one));
        Ok(programs.iter().zip(shown).map(|(one, shows)| shows || is_disputed(one)).collect())
    }

    /// Refuses each passing test of a model's that makes a call which shows a suspected bug.
    pub(super) async fn keep_answers_from_bugs(&mut self, trails: &mut [Trail]) -> Result<()> {
        let executor = &mut self.search.executor;
        for Trail { function, tests, .. } in &*trails {
            let disputed = tests.iter().filter(|test| matches!(test.basis, Basis::Disputed(_)));
            let calls =
                executor.read(disputed.map(|test| (&*function.path, &*test.source)), Gaps::Skip);
            let own = calls
                .iter()
                .filter(|one| executor.function(executor.function_of(one)).path == function.path);
            self.disputed.extend(own.map(|one| executor.reproduction(one)));
        }
        if self.examination.cases.is_empty() && self.disputed.is_empty() {
            return Ok(());
        }
        for Trail { function, tests, .. } in trails {
            for test in tests.iter_mut().filter(|test| test.outcome.keepable()) {
                let calls = self
                    .search
                    .executor
                    .read([(&*function.path, &*test.source)].into_iter(), Gaps::Skip);
                let shown = self.show_bugs(&calls).await?;
                if let Some((call, _)) = calls.iter().zip(shown).find(|(_, shows)| *shows) {
                    test.refuse(format!(
                        "{} shows a suspected bug",
                        self.search.executor.reproduction(call)
                    ));
                }
            }
        }
        Ok(())
    }

    /// One for each cause, the likeliest first. The examination keeps the cases that are likely
    /// and not dismissed.
    pub(super) async fn findings(&mut self, stop: &CancellationToken) -> Result<Vec<Finding>> {
        let mut cases = self.examination.take_cases(&self.search);
        cases.sort_by_key(|one| one.finding.rank());
        // Docs whose result is masked are not wrong.
        cases.retain(|one| !one.finding.test.contains(MASK));
        let programs = Vec::from_iter(cases.iter().map(|one| &one.program));
        let checked =
            stop.run_until_cancelled(self.search.executor.breaking_types(&programs)).await;
        let mut breaking = checked.and_then(Result::ok).unwrap_or_default().into_iter();
        cases.retain(|_| breaking.next() != Some(true));

        let dismissed =
            cases.iter().filter(|one| self.settings.dismissed.contains(&one.finding.id));
        let mut causes = Vec::from_iter(dismissed.map(|one| one.cause.clone()));
        cases.retain(|one| !one.cause.is_among(&causes));
        let mut firsts = Vec::new();
        for case in &cases {
            if !case.cause.is_among(&causes) {
                causes.push(case.cause.clone());
                firsts.push(&case.finding);
            }
        }
        let (likely, others) = firsts.split_at(firsts.partition_point(|one| one.doubt.is_none()));
        // Many of one kind leave room for the first of another.
        let turn =
            |at: usize| likely[..at].iter().filter(|one| one.kind == likely[at].kind).count();
        let mut places = Vec::from_iter(0..likely.len());
        places.sort_by_key(|at| turn(*at));
        places.truncate(MOST_FINDINGS);
        places.sort_unstable();
        let told = places.into_iter().map(|at| likely[at]);
        let are_real = try_join_all(told.clone().map(|one| self.is_borne_out(one, stop))).await?;
        let told = told.zip(are_real).filter_map(|(one, is_real)| is_real.then_some(one));
        let doubted = others.iter().copied().take(MOST_FINDINGS);
        let doubted = doubted.filter(|_| self.settings.all_findings == Some(true));
        let all = told.chain(doubted).cloned().collect();
        cases.retain(|one| one.finding.doubt.is_none());
        self.examination.cases = cases;
        Ok(all)
    }
}
