//! Tries mutants under the package's real runner, for the tests that run nowhere else. It is slow.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::launch::Launch;
use super::results::{self, ByFile};
use super::{Copy, REHEARSAL_LIMIT};
use crate::domain::{Fate, Framework};
use crate::language::js::JavaScript;
use crate::language::js::syntax::quote;
use crate::language::js::toolchain::unchecked;
use crate::sandbox::Report;

const SWITCH: &str = include_str!("../../../../node/native/switch.js");

pub struct RunnerLab {
    copy: Copy,
    launch: Launch,
    /// The cases that fail with no mutant, and a file's name for one that does not load.
    failing: BTreeSet<String>,
    limit: Duration,
    pub reached: Vec<u32>,
}

impl RunnerLab {
    /// With these test files alone.
    pub async fn open(js: &JavaScript, files: &[PathBuf]) -> Result<Self> {
        let launch = js.own_launch().context("the package has no command for its tests")?;
        let copy = Copy::of(js)?;
        if launch.runner.is_some() {
            copy.drop_tests(js, |file| !files.contains(file))?;
        }
        js.uncheck_tests(&copy)?;
        let call = format!(
            "__testwrightMutants({}).",
            quote(&copy.top.join("reached").display().to_string())
        );
        for file in js.own_tests.get().into_iter().flat_map(|own| own.loaded()) {
            if let Some(code) = js.mutated_as_written(file).await? {
                copy.write(
                    file,
                    &format!("{}\n{SWITCH}", unchecked(&code.replace("__mutants.", &call))),
                )?;
            }
        }
        let limit =
            REHEARSAL_LIMIT + 3 * js.own_tests.get().map(|own| own.time).unwrap_or_default();
        let mut lab = Self { copy, launch, failing: BTreeSet::new(), limit, reached: Vec::new() };
        let began = Instant::now();
        let (found, report) = lab.run(js, None).await?;
        let failing = results::failing(&found, &report);
        let passes = found.is_empty() || found.values().any(|own| !own.passed.is_empty());
        ensure!(
            passes && !failing.contains("") && report.exit.is_some(),
            "with mutants in place and none switched on, `{}` fails: {}",
            lab.launch.bare().text(),
            results::first_failure(js, &found, &report)
        );
        let reached = lab.copy.read("reached").unwrap_or_default();
        let reached = BTreeSet::from_iter(reached.lines().filter_map(|line| line.parse().ok()));
        let limit = 2 * began.elapsed() + Duration::from_secs(5);
        (lab.failing, lab.limit, lab.reached) = (failing, limit, reached.into_iter().collect());
        Ok(lab)
    }

    async fn run(&self, js: &JavaScript, mutant: Option<u32>) -> Result<(ByFile, Report)> {
        let bail = match self.launch.runner.filter(|_| mutant.is_some() && self.failing.is_empty())
        {
            Some(Framework::Vitest | Framework::Jest) => " --bail=1",
            _ => "",
        };
        let (number, command) =
            (mutant.map_or(-1, i64::from), self.launch.reported(js, &self.copy, false));
        let command = format!("export TESTWRIGHT_MUTANT={number}\n{command}{bail}");
        let report = self.copy.run_in(js, &self.launch.folder, &command, self.limit).await?;
        Ok((results::read(js, &self.copy, &report), report))
    }

    pub async fn judge(&self, js: &JavaScript, mutant: u32) -> Result<Fate> {
        let (found, report) = self.run(js, Some(mutant)).await?;
        Ok(match report.exit {
            None => Fate::Timeout,
            _ if results::failing(&found, &report).is_subset(&self.failing) => Fate::Survived,
            _ => Fate::Killed,
        })
    }
}
