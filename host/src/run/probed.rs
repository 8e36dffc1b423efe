//! Turns what the probe found into validated tests and findings.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::clock::within;
use super::probing::Probing;
use super::results::Percentages;
use super::timeline::{Point, Timeline};
use super::untested::{brief, ran_out};
use crate::domain::{Coverage, Event, Finding, Outcome};
use crate::generate::{Basis, Trail, Tried};
use crate::language::Language;
use crate::probe::{Author, Choice, Examiner, Grade, Search};
use crate::store::Record;

/// How often a test that is refused gives way to the next best.
const ROUNDS: usize = 3;

/// The same for one that breaks the types, which is far quicker to find out.
const TYPE_ROUNDS: usize = 6;

/// How many tests are validated in one process. More in a large package, which each must load.
const BATCH: usize = 24;

/// To end a slow package's first batches at the time limit would leave it with no test at all.
const SURE_BATCHES: usize = 2;

/// With fewer programs than this, a function has not had its chance.
const FAIR_TRIES: usize = 200;

/// What the probe adds to a run.
#[derive(Default)]
pub struct Probed {
    /// Each with the path of its function.
    pub tests: Vec<(String, Tried)>,
    /// The paths of all the functions that those call.
    pub called: HashSet<String>,
    /// The likeliest bugs first.
    pub findings: Vec<Finding>,
    pub figures: Option<Figures>,
    /// By any program.
    pub reached: Option<Coverage>,
    /// By the path of a function, why it may have no test.
    pub reasons: HashMap<String, String>,
    /// Of the programs that are fit for tests.
    pub timeline: Vec<Point>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Figures {
    pub executions: usize,
    pub seconds: f64,
    /// By any program, however unfit for a test.
    pub reached: Percentages,
    pub tried: usize,
    pub passed: usize,
}

impl Figures {
    /// Of two shards. What they reached together is not known, and is at least the higher.
    pub fn and(self, other: Self) -> Self {
        Self {
            executions: self.executions.saturating_add(other.executions),
            seconds: ((self.seconds + other.seconds) * 10.0).round() / 10.0,
            reached: if other.reached.statements > self.reached.statements {
                other.reached
            } else {
                self.reached
            },
            tried: self.tried.saturating_add(other.tried),
            passed: self.passed.saturating_add(other.passed),
        }
    }
}

/// A test, with the function that it is about.
type Filed<P> = (usize, <P as Author>::Draft);

/// By entry of the corpus.
type Passed<P> = BTreeMap<usize, (Filed<P>, Outcome)>;

/// Those whose turn came before `stop`. The first batches may go on until `last_stop`.
async fn validate_all<P: Author>(
    language: &Language,
    printed: &[(usize, Filed<P>)],
    batch: usize,
    cores: &Semaphore,
    [stop, last_stop]: [&CancellationToken; 2],
) -> Result<HashMap<usize, Outcome>> {
    language.expect(printed.iter().map(|(_, (_, draft))| P::source(draft)));
    let validate = async |batch: &[(usize, Filed<P>)]| {
        let _core = cores.acquire().await?;
        let sources: Vec<_> = batch.iter().map(|(_, (_, draft))| P::source(draft)).collect();
        let entries = batch.iter().map(|(entry, _)| *entry);
        anyhow::Ok(Vec::from_iter(entries.zip(language.validate_batch(&sources).await?)))
    };
    let all = printed.chunks(batch).enumerate().map(async |(place, batch)| {
        let stop = if place < SURE_BATCHES { last_stop } else { stop };
        stop.run_until_cancelled(validate(batch)).await.transpose()
    });
    Ok(try_join_all(all).await?.into_iter().flatten().flatten().collect())
}

impl<P: Examiner> Probing<'_, P> {
    pub async fn conclude(
        mut self,
        trails: &mut [Trail],
        cores: &Semaphore,
        time: Option<Duration>,
        interrupt: &CancellationToken,
    ) -> Result<Probed> {
        let (stop, mut passed, mut tried) =
            (within(time, &CancellationToken::new()), Passed::<P>::new(), 0);
        let findings = self.findings(&stop).await?;
        self.keep_answers_from_bugs(trails).await?;
        for round in 0..ROUNDS {
            let last_stop = if round == 0 && !interrupt.is_cancelled() { interrupt } else { &stop };
            let printed = self.print(&passed, &stop, last_stop).await?;
            let batch = BATCH * self.search.scale();
            let mut outcomes =
                validate_all::<P>(self.language, &printed, batch, cores, [&stop, last_stop])
                    .await?;
            tried += outcomes.len();
            for (entry, draft) in printed {
                match outcomes.remove(&entry) {
                    Some(outcome) if outcome.keepable() => {
                        _ = passed.insert(entry, (draft, Outcome { cases: Vec::new(), ..outcome }))
                    }
                    Some(Outcome { failure, .. }) => {
                        self.refuse(entry, &failure.map(|one| one.message).unwrap_or_default())
                    }
                    None => {}
                }
            }
        }
        let properties = stop.run_until_cancelled(self.property_tests()).await.transpose()?;
        let figures = Figures {
            executions: self.search.executions,
            seconds: (self.searched.as_secs_f64() * 10.0).round() / 10.0,
            reached: Percentages::of(&self.coverage()),
            tried,
            passed: passed.len(),
        };
        self.explain(&passed);
        self.keep_corpus()?;
        let reasons = self.reasons(&passed);
        let Search { executor, corpus, .. } = &mut self.search;
        let called =
            passed.keys().flat_map(|&entry| executor.called(&corpus.entries[entry].program));
        let called = called.map(|function| executor.function(function).path.clone()).collect();
        (0..corpus.entries.len())
            .filter(|entry| !passed.contains_key(entry))
            .for_each(|entry| corpus.bar(entry));
        Ok(Probed {
            tests: self.tests(passed).into_iter().chain(properties.into_iter().flatten()).collect(),
            called,
            findings,
            figures: Some(figures),
            reached: Some(self.coverage()),
            reasons,
            timeline: self.timeline(),
        })
    }

    fn keep_corpus(&self) -> Result<()> {
        let Search { executor, corpus, .. } = &self.search;
        let mut entries = corpus.live();
        entries.extend(self.hunt.choose(&self.search).into_iter().map(|one| one.entry));
        let entries = entries.into_iter().map(|entry| &corpus.entries[entry]);
        let fit = entries.filter(|entry| entry.trace.grade() < Grade::Unfit);
        let programs = Vec::from_iter(fit.map(|entry| &entry.program));
        match self.store.filter(|_| !programs.is_empty()) {
            Some(store) => store.keep(Record::Corpus, &executor.save(&programs)),
            None => Ok(()),
        }
    }

    /// For each function, in case it gets no test.
    fn reasons(&self, passed: &Passed<P>) -> HashMap<String, String> {
        let Search { executor, corpus, tries, findings, .. } = &self.search;
        let chosen = self
            .hunt
            .choose(&self.search)
            .into_iter()
            .filter(|one| !passed.contains_key(&one.entry));
        let unchecked =
            HashSet::<_>::from_iter(chosen.map(|one| corpus.entries[one.entry].trace.function));
        let reason = |function: usize| {
            let (count, obstacle) = tries.get(&function).cloned().unwrap_or_default();
            if let Some(why) = self.refusals.get(&function).or(obstacle.as_ref()) {
                format!("no test of it can be kept: {}", brief(why))
            } else if unchecked.contains(&function) {
                ran_out("time to check its test", "time-limit")
            } else if let Some((_, program, suspicion)) = findings.get(&function) {
                brief(&format!("{} {}", executor.reproduction(program), suspicion.message))
            } else if let Some(shortage) = self.shortage.as_ref().filter(|_| count < FAIR_TRIES) {
                shortage.clone()
            } else {
                "no sensible call of it was found; an example in its docs would help, or a model"
                    .to_owned()
            }
        };
        (0..executor.functions())
            .rev()
            .map(|one| (executor.function(one).path.clone(), reason(one)))
            .collect()
    }

    fn timeline(&self) -> Vec<Point> {
        let (Search { executor, corpus, gains, .. }, timeline) =
            (&self.search, Timeline::new(self.began));
        for part in gains.chunk_by(|(one, _), (next, _)| {
            (*one - self.began).as_millis() / 200 == (*next - self.began).as_millis() / 200
        }) {
            let traces = part.iter().map(|(_, entry)| &corpus.entries[*entry].trace);
            let goals =
                traces.filter(|trace| trace.grade() <= Grade::Odd).flat_map(|trace| trace.goals());
            timeline.add(part[0].0, &executor.coverage(BTreeSet::from_iter(goals).into_iter()));
        }
        timeline.points()
    }

    /// The chosen entries that have not been validated, each with its test.
    async fn print(
        &mut self,
        passed: &Passed<P>,
        stop: &CancellationToken,
        last_stop: &CancellationToken,
    ) -> Result<Vec<(usize, Filed<P>)>> {
        stop.run_until_cancelled(self.keep_to_types()).await;
        last_stop.run_until_cancelled(self.keep_from_bugs()).await.transpose()?;
        let mut fresh = self.hunt.choose(&self.search);
        fresh.retain(|choice| !passed.contains_key(&choice.entry));
        let Search { executor, corpus, .. } = &mut self.search;
        let programs = fresh.iter().map(|choice| {
            let entry = &corpus.entries[choice.entry];
            (&entry.program, &entry.notes, self.hunt.kills.proofs(choice))
        });
        let drafts = last_stop
            .run_until_cancelled(executor.tests(&Vec::from_iter(programs)))
            .await
            .transpose()?;
        let mut printed = Vec::new();
        for (Choice { entry, .. }, draft) in fresh.into_iter().zip(drafts.unwrap_or_default()) {
            match draft {
                Some(draft) => printed.push((entry, draft)),
                None => self.refuse(entry, "its result changes from run to run"),
            }
        }
        Ok(printed)
    }

    /// No test records a suspected bug.
    async fn keep_from_bugs(&mut self) -> Result<()> {
        loop {
            let chosen = Vec::from_iter(self.hunt.choose(&self.search).iter().map(|one| one.entry));
            let programs =
                chosen.iter().map(|&one| self.search.corpus.entries[one].program.clone());
            let shown = self.show_bugs(&Vec::from_iter(programs)).await?;
            if !shown.contains(&true) {
                return Ok(());
            }
            for (entry, _) in chosen.into_iter().zip(shown).filter(|(_, shows)| *shows) {
                self.refuse(entry, "it shows a suspected bug");
            }
        }
    }

    /// A test may break the declared types only to reach a guard.
    async fn keep_to_types(&mut self) {
        for _ in 0..TYPE_ROUNDS {
            let Search { executor, corpus, .. } = &self.search;
            let chosen = self.hunt.choose(&self.search).into_iter().map(|one| one.entry);
            let fresh = Vec::from_iter(chosen.filter(|&entry| {
                corpus.entries[entry].trace.succeeded && self.typed.insert(entry)
            }));
            let programs =
                Vec::from_iter(fresh.iter().map(|&entry| &corpus.entries[entry].program));
            if programs.is_empty() {
                break;
            }
            let breaking = executor.breaking_types(&programs).await.unwrap_or_else(|error| {
                (self.progress)(Event::Warning(format!(
                    "the probe's calls are not held to the types: {error:#}"
                )));
                Vec::new()
            });
            for (entry, _) in fresh.into_iter().zip(breaking).filter(|(_, breaks)| *breaks) {
                self.refuse(entry, "it breaks the declared types");
            }
        }
    }

    fn refuse(&mut self, entry: usize, why: &str) {
        let call = self.search.executor.reproduction(&self.search.corpus.entries[entry].program);
        (self.progress)(Event::Detail(format!("dropped the probe's test of {call}: {why}")));
        self.search.corpus.bar(entry);
        self.refusals
            .entry(self.search.corpus.entries[entry].trace.function)
            .or_insert(why.to_owned());
    }

    /// Names the programs that reach code which no test does, and says what each rule has done.
    fn explain(&self, passed: &Passed<P>) {
        let Search { executor, corpus, .. } = &self.search;
        let kept: HashSet<_> =
            passed.keys().flat_map(|&entry| corpus.entries[entry].trace.goals()).collect();
        let lost = corpus
            .best
            .iter()
            .filter(|(goal, _)| !kept.contains(goal) && !executor.goals().free.contains(goal));
        for entry in BTreeSet::from_iter(lost.map(|(_, &entry)| entry)) {
            let entry = &corpus.entries[entry];
            let rule =
                entry.trace.rules.iter().next().filter(|_| entry.trace.grade() > Grade::Flawed);
            let (why, call) = (
                rule.map_or("refused".to_owned(), |rule| rule.to_string()),
                executor.reproduction(&entry.program),
            );
            (self.progress)(Event::Detail(format!(
                "reaches more, but makes no test ({why}): {call}"
            )));
        }
        let counts = corpus.turned_away.iter().map(|(rule, count)| format!("{rule} {count}"));
        (self.progress)(Event::Detail(format!(
            "programs that a rule turned away: {}",
            Vec::from_iter(counts).join(", ")
        )));
    }

    fn tests(&self, mut passed: Passed<P>) -> Vec<(String, Tried)> {
        let (mut chosen, Search { executor, corpus, .. }) =
            (self.hunt.choose(&self.search), &self.search);
        let tried = |function: usize, source, outcome, basis| {
            let (outcome, group) = (Rc::new(outcome), executor.group(function).map(String::from));
            let test = Tried { source, outcome, prompts: Vec::new(), basis, group };
            (executor.function(function).path.clone(), test)
        };
        let extra = chosen.iter().filter(|one| one.is_extra);
        let rows = extra.filter_map(|one| Some((one.entry, &passed.get(&one.entry)?.0.1)));
        let tables =
            Vec::from_iter(executor.tables(rows.collect()).into_iter().map(|(entries, source)| {
                let mut outcome = Outcome { runs: 1, ..Outcome::default() };
                entries
                    .iter()
                    .filter_map(|entry| passed.remove(entry))
                    .for_each(|(_, row)| outcome.coverage.add(&row.coverage));
                tried(corpus.entries[entries[0]].trace.function, source, outcome, Basis::Hunted)
            }));

        chosen.sort_by_key(|one| one.is_extra.then_some(corpus.entries[one.entry].trace.cost()));
        let single = chosen.into_iter().filter_map(|Choice { entry, is_extra, .. }| {
            let ((function, draft), outcome) = passed.remove(&entry)?;
            let basis = if is_extra { Basis::Hunted } else { Basis::Probed };
            Some(tried(function, P::source(&draft).to_owned(), outcome, basis))
        });
        single.chain(tables).collect()
    }
}
