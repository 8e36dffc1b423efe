//! Runs the suite's files, and no others, under the package's runner.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;

use super::launch::reporting;
use super::results::{self, ByFile, gist};
use super::{Copy, REHEARSAL_LIMIT};
use crate::domain::Framework;
use crate::language::js::JavaScript;
use crate::language::js::package::scripts::Step;
use crate::language::{Audit, CaseRun, Placed, Printer, Rehearsal, Runner, Survey, Unchecked};
use crate::sandbox::Report;

#[async_trait(?Send)]
impl Runner for JavaScript {
    fn runner(&self) -> &'static str {
        self.package.framework().name()
    }

    async fn survey(&self, _limit: Duration) -> Result<Survey> {
        JavaScript::survey(self).await
    }

    async fn run_files(&self, files: &[PathBuf], turns: usize) -> Result<Vec<Vec<CaseRun>>> {
        self.repeat(files, turns).await
    }

    async fn rehearse(&self, files: &[(PathBuf, String)], _survey: &Survey) -> Result<Rehearsal> {
        let framework = self.package.framework();
        let runner = framework.name();
        let is_reached = self.placing().await?.is_reached;
        // Our own mocha stands in for the package's.
        let missing = self.missing_tools(&self.suite_command()).into_iter();
        if let Some(tool) = missing.filter(|_| !is_reached).find(|tool| *tool != "mocha") {
            return Ok(Rehearsal::Unchecked(Unchecked::left_out(
                runner,
                format!("{tool} is not installed"),
            )));
        }
        let copy = Copy::without_tests(self)?;
        files.iter().try_for_each(|(path, text)| copy.write(path, text))?;
        let shuffled = match framework {
            Framework::Vitest => Some(" --sequence.shuffle.tests --sequence.seed=1"),
            Framework::Jest => Some(" --randomize --seed=1"),
            _ => None,
        };
        for order in [""].into_iter().chain(shuffled) {
            let (found, report) = self.run_only(&copy, order).await?;
            if let Some(stopped) = Unchecked::stopped(runner, &report) {
                return Ok(Rehearsal::Unchecked(stopped));
            } else if found.is_empty() && !order.is_empty() {
                // An old runner may not know how to shuffle, and then runs nothing.
                break;
            }
            let failed = self.failures_in(files, &found, &report);
            let some_pass = files
                .iter()
                .any(|(path, _)| found.get(path).is_some_and(|own| !own.passed.is_empty()));
            if !failed.is_empty() && (some_pass || self.runner_works().await?) {
                return Ok(Rehearsal::Failed(failed));
            } else if !failed.is_empty() || report.exit != Some(0) && found.len() == files.len() {
                let why =
                    format!("it ends with: {}", results::first_failure(self, &found, &report));
                return Ok(Rehearsal::Unchecked(Unchecked::failed(runner, why)));
            }
        }
        Ok(Rehearsal::Passed)
    }

    async fn conform(&self, files: &mut [(PathBuf, String)]) -> Result<()> {
        self.conform_files(files).await
    }

    async fn audit(&self, files: &[(PathBuf, String)], new: &[PathBuf]) -> Result<Audit> {
        self.audit_files(files, new).await
    }

    fn shield_store(&self) -> Result<()> {
        self.shield_from_biome()
    }
}

impl JavaScript {
    async fn run_only(&self, copy: &Copy, order: &str) -> Result<(ByFile, Report)> {
        let is_reached = self.placing().await?.is_reached;
        let (folder, command) = match self.launch().filter(|_| is_reached) {
            Some(launch) => (launch.folder.clone(), launch.reported(self, copy, false)),
            None => {
                let step = Step::of(&self.suite_command());
                (self.package.root.clone(), reporting(self, copy, self.package.framework(), &step))
            }
        };
        let report = copy.run_in(self, &folder, &(command + order), REHEARSAL_LIMIT).await?;
        Ok((results::read(self, copy, &report), report))
    }

    /// Whether the runner can pass any test at all in the sandbox.
    async fn runner_works(&self) -> Result<bool> {
        let (copy, file) = (Copy::without_tests(self)?, self.sample_file(&self.layout()));
        let test =
            Placed { group: "canary".to_owned(), source: "it('runs', () => {});".to_owned() };
        copy.write(&file, &self.draft(&file, &[test]).text)?;
        Ok(self.run_only(&copy, "").await?.0.get(&file).is_some_and(|own| !own.passed.is_empty()))
    }

    /// Each case of these files that did not pass, with why.
    pub(super) fn failures_in(
        &self,
        files: &[(PathBuf, String)],
        found: &ByFile,
        report: &Report,
    ) -> Vec<(String, String)> {
        // A runner that stops at a file that does not load has not come to the others.
        let blamed = |(path, _): &&(PathBuf, String)| {
            self.package.relative(path).is_some_and(|name| report.output.contains(&name))
        };
        let suspects = Vec::from_iter(files.iter().filter(blamed).filter(|_| found.is_empty()));
        let files = if suspects.is_empty() { Vec::from_iter(files) } else { suspects };
        let failures = files.into_iter().flat_map(|(path, text)| {
            let said = match found.get(path) {
                Some(own) if own.error.is_none() => {
                    return Vec::from_iter(
                        own.failed.iter().map(|(title, why)| (title.clone(), gist(why))),
                    );
                }
                Some(own) => own.error.clone().unwrap_or_default(),
                None if found.is_empty() => report.output.clone(),
                None => "it does not look for tests in that file".to_owned(),
            };
            let titles = self.titles_named_in(path, text, &said);
            Vec::from_iter(titles.into_iter().map(|title| (title, gist(&said))))
        });
        failures.collect()
    }
}
