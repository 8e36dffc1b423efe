//! Runs a test file and gives each of its cases a verdict.

mod assertions;
mod disturb;
mod independent;
mod judge;
mod marks;
mod mistakes;
mod pin;
mod run;
mod stock;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use serde_json::Value;

use super::package::conventions::is_for_other_runner;
use super::package::{is_typescript, read_source};
use super::print::{Fixtures, merge};
use super::session::{Script, hoist_mocks};
use super::{JavaScript, imports, jsx};
use crate::domain::{Case, Failure, FailureKind, Framework, Outcome, Verdict};
use crate::language::Validator;
use crate::language::hidden::{Sight, Variant};
use disturb::Conditions;
use run::{Prepared, Run};

/// The largest test file, in bytes.
const SIZE_LIMIT: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// A failure may be chance, and the user wants to know.
    Report,
    /// A test that fails is not kept, whatever the reason.
    Keep,
    /// The same, where the caller runs the cases that fail again with fewer others.
    Batch,
}

#[async_trait(?Send)]
impl Validator for JavaScript {
    /// For tests that are known to leave each other alone. They share a process, and any that
    /// does not simply pass there runs again in its own.
    async fn validate_batch(&self, sources: &[&str]) -> Result<Vec<Outcome>> {
        let style = self.package.style;
        // A module's mock holds for all the tests of a file.
        let mocks = |source: &&str| hoist_mocks(source.to_string(), style.typescript).1;
        let runs = Vec::from_iter(sources.chunk_by(|one, next| mocks(one) == mocks(next)));
        if runs.len() > 1 {
            let mut all = Vec::new();
            for run in runs {
                all.extend(self.validate_batch(run).await?);
            }
            return Ok(all);
        }
        let (needed, blocks) = merge(sources.iter().copied(), style.typescript);
        let mut fixtures = Fixtures::default();
        let blocks = Vec::from_iter(blocks.iter().map(|one| fixtures.take(one, style.typescript)));
        let groups = blocks
            .iter()
            .enumerate()
            .map(|(place, block)| format!("describe('{place}', () => {{\n{block}\n}});\n"));
        let file =
            imports::print(&needed, style.esm) + &fixtures.print() + &String::from_iter(groups);
        let all = self.validate_at(&self.candidate_path(), &file, Purpose::Batch).await?;
        // What befalls them all is the doing of a few, which halving finds.
        let is_shared = all.cases.iter().all(|case| case.failure == all.failure);
        if sources.len() > 3 && (!all.warnings.is_empty() || !all.keepable() && is_shared) {
            let (first, second) = sources.split_at(sources.len() / 2);
            let first = self.validate_batch(first).await?;
            return Ok([first, self.validate_batch(second).await?].concat());
        }
        let mut cases = vec![Vec::new(); sources.len()];
        for case in all.cases.into_iter().filter(|_| all.warnings.is_empty()) {
            let place = case.titles.first().and_then(|title| title.parse::<usize>().ok());
            if let Some(own) = place.and_then(|place| cases.get_mut(place)) {
                own.push(case);
            }
        }
        let mut outcomes = Vec::new();
        for (source, cases) in sources.iter().zip(cases) {
            let passes = |case: &Case| case.verdict == Verdict::Passed && case.failure.is_none();
            outcomes.push(if !cases.is_empty() && cases.iter().all(passes) {
                let mut outcome = Outcome { runs: 1, ..Outcome::default() };
                cases.iter().for_each(|case| outcome.coverage.add(&case.coverage));
                outcome
            } else {
                self.validate_candidate(source).await?
            });
        }
        Ok(outcomes)
    }

    /// A file from outside the package runs as if it were in the suite's folder.
    async fn validate_file(&self, file: &Path) -> Result<Outcome> {
        let source = read_source(file)?;
        let real = file.canonicalize()?;
        let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let path = if self.package.relative(&real).is_some() {
            real
        } else {
            self.package.suite_folder().join(name)
        };
        let ours = self.validate_at(&path, &source, Purpose::Report).await?;
        // Mocha is what the validator runs, so only a runner with more to it can know better.
        let may_differ = self.toolchain.manner.is_some()
            && self.package.framework() != Framework::Mocha
            || ours.verdict >= Verdict::Trivial
                && (self.package.runner_is_known() || is_for_other_runner(&source));
        let theirs = if may_differ && path.is_file() {
            self.verdict_of_runner(&path, &source, ours.verdict >= Verdict::Timeout).await?
        } else {
            None
        };
        let Some(mut theirs) = theirs else { return Ok(ours) };
        judge::conclude(&mut theirs);
        let is_denied = ours
            .failure
            .as_ref()
            .is_some_and(|one| matches!(one.kind, Some(FailureKind::Denied | FailureKind::Limit)));
        // Ours says more where they agree: what is trivial or flaky, and what each case reaches.
        let agrees = (ours.verdict >= Verdict::Timeout) == (theirs.verdict >= Verdict::Timeout)
            && ours.cases.len() >= theirs.cases.len();
        Ok(if agrees || is_denied && theirs.verdict >= Verdict::Timeout {
            ours
        } else {
            Outcome { runs: ours.runs + 1, ..theirs }
        })
    }

    async fn validate_stock(&self, file: &Path) -> Result<Outcome> {
        self.validate_with_nyc(file).await
    }

    /// In one process, as a user's runner would.
    async fn validate_together(&self, files: &[(PathBuf, String)], order: u32) -> Result<Outcome> {
        let mut tests = Vec::new();
        for (path, source) in files {
            match self.prepare(path, source).await? {
                Ok(test) => tests.push(test),
                Err(refusal) => return Ok(refusal),
            }
        }
        let run = self.run(&tests, &Conditions { order, ..Conditions::default() }).await?;
        Ok(self.judge(&run, &tests[0], None))
    }

    fn checking(&self) -> Duration {
        Duration::from_millis(8)
    }

    fn starting(&self) -> Duration {
        20 * self.load_time()
    }
}

impl JavaScript {
    /// Where a test that has no file of its own is taken to be.
    pub(super) fn candidate_path(&self) -> PathBuf {
        self.package.suite_folder().join(format!("candidate.{}", self.package.style.extension))
    }

    pub(super) async fn validate_candidate(&self, source: &str) -> Result<Outcome> {
        let mut outcome = self.validate_at(&self.candidate_path(), source, Purpose::Keep).await?;
        if outcome.keepable()
            && let Some(warning) = outcome.warnings.first()
        {
            outcome.failure =
                Some(Failure { kind: Some(FailureKind::Hazard), message: warning.clone() });
        }
        Ok(outcome)
    }

    /// None where a test's syntax decides.
    fn forced_esm(&self, path: &Path) -> Option<bool> {
        let is_esm = self.package.is_esm(path) == Some(true) || self.takes_commonjs(path);
        let compiled_as = (is_typescript(path) || self.is_under_vite()).then_some(is_esm);
        compiled_as.or(path.extension().is_some_and(|ending| ending == "mjs").then_some(true))
    }

    pub(super) async fn unmarked(
        &self,
        path: &Path,
        source: &str,
    ) -> Result<Result<Script, String>> {
        let (source, esm) =
            marks::adapt(&jsx::lower(source), is_typescript(path), self.forced_esm(path));
        if !path.is_file() || !self.is_for_toolchain(path) || self.is_under_vite() {
            return self.script(path, source, esm).await;
        }
        let reply: Value =
            serde_json::from_str(&self.through_toolchain(path, Some(&source)).await?)?;
        let script = |code: &str| Script {
            path: path.to_owned(),
            source: code.to_owned(),
            esm: reply["esm"] == true,
            mocks: String::new(),
        };
        Ok(reply["code"].as_str().map(script).ok_or_else(|| reply["error"].to_string()))
    }

    async fn prepare(&self, path: &Path, source: &str) -> Result<Result<Prepared, Outcome>> {
        if source.len() > SIZE_LIMIT {
            return Ok(Err(Outcome::refused(
                FailureKind::Limit,
                "the file is larger than the limit of 4 MiB",
            )));
        }
        let source = &*jsx::lower(source);
        let marked = match marks::mark(source, is_typescript(path), self.forced_esm(path)) {
            Ok(marked) => marked,
            Err(message) => return Ok(Err(Outcome::refused(FailureKind::Syntax, message))),
        };
        let script = self.script(path, marked.source, marked.esm).await?;
        let script = script.map_err(|message| Outcome::refused(FailureKind::Syntax, message));
        Ok(script.map(|script| Prepared { script, source: source.to_owned(), facts: marked.facts }))
    }

    async fn validate_at(&self, path: &Path, source: &str, purpose: Purpose) -> Result<Outcome> {
        let test = match self.prepare(path, source).await? {
            Ok(test) => test,
            Err(refusal) => return Ok(refusal),
        };
        let first = self.run(std::slice::from_ref(&test), &Conditions::default()).await?;
        let mut outcome = self.judge(&first, &test, None);
        let is_tangled = first.is_tangled() || self.hazard(&first, &test).is_some();
        if is_tangled && purpose == Purpose::Batch {
            return Ok(Outcome::refused(FailureKind::Error, "its cases cannot be told apart"));
        } else if first.titles.len() < 2 || !is_tangled {
            self.cross_examine(&mut outcome, &first, &test, None, purpose).await?;
            return Ok(outcome);
        }
        // Something went wrong that cannot be put down to one case, so each runs alone.
        let together = std::mem::take(&mut outcome.cases);
        for only in 0..first.titles.len() {
            let conditions = Conditions { only: Some(only), ..Conditions::default() };
            let run = self.run(std::slice::from_ref(&test), &conditions).await?;
            let mut alone = self.judge(&run, &test, Some(only));
            self.cross_examine(&mut alone, &run, &test, Some(only), purpose).await?;
            if first.done.is_none() {
                outcome.coverage.add(&alone.coverage);
            }
            outcome.runs += alone.runs;
            outcome.cases.extend(alone.cases.pop().or_else(|| together.get(only).cloned()));
        }
        if outcome.cases.iter().any(|case| case.verdict >= Verdict::Flaky)
            || outcome.verdict == Verdict::Passed
        {
            judge::conclude(&mut outcome);
        }
        Ok(outcome)
    }

    /// Runs a test again for each doubt that its first run raised.
    async fn cross_examine(
        &self,
        outcome: &mut Outcome,
        first: &Run,
        test: &Prepared,
        only: Option<usize>,
        purpose: Purpose,
    ) -> Result<()> {
        let Some(done) = &first.done else { return Ok(()) };
        if outcome.cases.is_empty() || done.only {
            return Ok(());
        }
        let place = |case: usize| only.unwrap_or(case);
        let rerun = async |conditions: Conditions| {
            self.run(std::slice::from_ref(test), &Conditions { only, ..conditions }).await
        };
        let passes = |case: &Case| case.verdict == Verdict::Passed;
        let in_doubt = |case: &Case| {
            let kind = case.failure.as_ref().and_then(|failure| failure.kind);
            passes(case)
                || purpose == Purpose::Report
                    && matches!(kind, Some(FailureKind::Assertion | FailureKind::Error))
        };

        if test.facts.catches && outcome.cases.iter().any(passes) {
            let run = rerun(Conditions { sabotage: true, ..Conditions::default() }).await?;
            outcome.runs += 1;
            for (index, case) in outcome.cases.iter_mut().enumerate() {
                if passes(case) && run.is_green(place(index)) {
                    case.reject(Verdict::Trivial, None, judge::SWALLOWED);
                } else if passes(case) && run.timed_out {
                    case.reject(
                        Verdict::Timeout,
                        None,
                        "it did not end when its assertions were made to fail",
                    );
                }
            }
        }
        let (sources, plans) = disturb::plan(first, &self.package.root);
        for conditions in plans {
            if !outcome.cases.iter().any(in_doubt) {
                break;
            }
            let run = rerun(conditions).await?;
            outcome.runs += 1;
            let harm = run
                .report
                .denied
                .as_ref()
                .map(|what| format!("it would {what} in the package's folder"));
            let harm = harm
                .or_else(|| self.hazard(&run, test))
                .map(|why| self.without_paths(&why, &run.report));
            for (index, case) in
                outcome.cases.iter_mut().enumerate().filter(|(_, case)| in_doubt(case))
            {
                if run.is_green(place(index)) != first.is_green(place(index)) {
                    case.reject(Verdict::Flaky, None, format!("its result depends on {sources}: check only what holds whatever that is"));
                } else if let Some(harm) = harm.as_ref().filter(|_| case.failure.is_none()) {
                    case.reject(Verdict::Passed, Some(FailureKind::Hazard), harm);
                }
            }
        }

        let (places, runs) = ((0..outcome.cases.len()).map(place), Cell::new(0));
        let mut sight =
            Sight { loading: self.loading(&done.shared.counts), ..first.sight(places.clone()) };
        let own = |case: usize| self.coverage(done.cases.get(place(case)).map(|part| &part.counts));
        for (path, case) in sight.paths.iter_mut().zip(&outcome.cases) {
            path.take_if(|_| case.failure.is_some());
        }
        let vary = async |variant: &Variant| {
            runs.update(|runs| runs + 1);
            let conditions = Conditions { variant: Some(variant.clone()), ..Conditions::default() };
            Ok(rerun(conditions).await?.sight(places.clone()))
        };
        let refusals = self.hidden().vary(&test.source, &sight, done.missed, own, vary).await?;
        outcome.runs += runs.get();
        for (case, refusal) in outcome.cases.iter_mut().zip(refusals) {
            if let Some(why) = refusal.filter(|_| case.failure.is_none()) {
                case.reject(Verdict::Passed, Some(FailureKind::Hazard), why);
            }
        }
        judge::conclude(outcome);
        Ok(())
    }
}
