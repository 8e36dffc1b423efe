//! Runs the package's own tests to their end, once for each state of its content.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Copy;
use super::launch::Launch;
use super::results::{self, ByFile};
use crate::domain::Coverage;
use crate::language::js::JavaScript;
use crate::language::js::compiler::Counts;
use crate::language::js::package::is_typescript;
use crate::language::js::syntax::quote;
use crate::language::js::toolchain::unchecked;
use crate::language::{CaseRun, Survey, Unchecked};

const TALLY: &str = include_str!("../../../../node/native/tally.js");
const RECORDER: &str = include_str!("../../../../node/recorder.js");

/// Of the lists of calls that the tests make.
const MOST_RECORDED: usize = 5000;

/// A file, the counter of a function in it, and what that was given.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call(pub PathBuf, pub u64, pub Vec<Option<Argument>>);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Argument {
    Literal(String),
    /// An object, by the first call that it got.
    Made(Call),
}

/// Whatever the run's own limit, since a part of the tests would pass for the whole.
const LIMIT: Duration = Duration::from_secs(600);

/// For a runner that we cannot tell to end, and that may be waiting for changes.
const UNKNOWN_RUNNER_LIMIT: Duration = Duration::from_secs(180);

#[derive(Default, Serialize, Deserialize)]
pub struct OwnTests {
    /// How many cases pass in each file. Empty if the runner does not say.
    pub passes: BTreeMap<PathBuf, usize>,
    /// None if they were stopped.
    pub exit: Option<i32>,
    pub time: Duration,
    failure: String,
    cases: Vec<CaseRun>,
    counts: Counts,
    /// Calls that reached new code, each after the earlier ones on the same object.
    pub calls: Vec<Vec<Call>>,
}

impl OwnTests {
    /// The package's files that they load.
    pub fn loaded(&self) -> impl Iterator<Item = &PathBuf> {
        self.counts.iter().map(|(file, _)| file)
    }
}

impl JavaScript {
    pub async fn survey(&self) -> Result<Survey> {
        let has_tests = self.package.existing_tests().next().is_some();
        let Some(launch) = self.own_launch().filter(|_| has_tests) else {
            return Ok(Survey::default());
        };
        let found = self.recall_or(&"own tests", self.run_own_tests(&launch)).await?;
        let own = self.own_tests.get_or_init(|| found);
        let coverage = Some(self.coverage_of(&own.counts).await?).filter(|all| all.reached() > 0);
        let (command, failure) = (launch.bare().text(), &own.failure);
        let mut survey = Survey::default();
        match (own.exit, coverage.is_some() || own.passes.values().any(|&count| count > 0)) {
            (Some(0), _) if coverage.is_none() => survey.troubles.push(format!(
                "`{command}` reaches none of the package's code, so its tests do not count"
            )),
            (Some(0), _) => {}
            (None, _) => survey.troubles.push(format!(
                "`{command}` was stopped after {} s, so the figures leave some of the package's tests out",
                own.time.as_secs()
            )),
            (Some(_), true) => survey.failing.push(Unchecked::failed(&command, failure.clone())),
            (Some(_), false) => survey.troubles.push(format!(
                "`{command}` cannot be run, so the package's own tests do not count; if they need a build, make it first. {failure}"
            )),
        }
        let passing = own.passes.iter().filter(|(_, count)| **count > 0).map(|(file, _)| file);
        survey.tests = match own.passes.is_empty() {
            true => self.package.existing_tests().filter(|_| coverage.is_some()).cloned().collect(),
            false => passing
                .filter(|file| self.package.relative(file).is_some() && file.is_file())
                .cloned()
                .collect(),
        };
        Ok(Survey { coverage, cases: own.cases.clone(), time: own.time, ..survey })
    }

    async fn run_own_tests(&self, launch: &Launch) -> Result<OwnTests> {
        let limit = if launch.runner.is_some() { LIMIT } else { UNKNOWN_RUNNER_LIMIT };
        let run = async |copy: &Copy| {
            let (began, command) = (Instant::now(), launch.reported(self, copy, false));
            let report = copy.run_in(self, &launch.folder, &command, limit).await?;
            let files: ByFile = results::read(self, copy, &report);
            anyhow::Ok(OwnTests {
                failure: results::first_failure(self, &files, &report),
                cases: results::cases(self, &files, &report),
                passes: files.into_iter().map(|(file, own)| (file, own.passed.len())).collect(),
                exit: report.exit,
                time: began.elapsed(),
                counts: tally(copy),
                calls: recorded(copy),
            })
        };
        let copy = Copy::of(self)?;
        self.instrument(&copy).await?;
        let counted = run(&copy).await?;
        if counted.exit.is_none_or(|code| code == 0) {
            return Ok(counted);
        }
        // A test may fail only because of the counters.
        Ok(OwnTests {
            counts: counted.counts,
            calls: counted.calls,
            ..run(&Copy::of(self)?).await?
        })
    }

    /// For a copy whose source is to be altered.
    pub(super) fn uncheck_tests(&self, copy: &Copy) -> Result<()> {
        for file in self.package.existing_tests().filter(|file| is_typescript(file)) {
            if let Some(text) = copy.read(copy.mirror(file)) {
                copy.write(file, &unchecked(&text))?;
            }
        }
        Ok(())
    }

    /// Gives the copy's source counters that write to a log.
    pub(super) async fn instrument(&self, copy: &Copy) -> Result<()> {
        self.uncheck_tests(copy)?;
        let call =
            format!("__testwrightTally({},", quote(&copy.top.join("tally").display().to_string()));
        let is_for_tool = |file: &&PathBuf| {
            self.package
                .relative(file)
                .is_some_and(|name| !name.contains('/') && name.contains(".config."))
        };
        let files = self.package.tree.files.iter().filter(|file| !is_for_tool(file));
        let recorder = RECORDER.split("module.exports").next().unwrap_or_default();
        for file in
            files.filter(|file| !self.package.is_nested(file) && self.package.read(file).is_ok())
        {
            if let Some(code) = self.instrumented(file).await? {
                let code = code.replace("__testwright.counters(", &call);
                copy.write(file, &format!("{}\n{TALLY}{recorder}", unchecked(&code)))?;
            }
        }
        Ok(())
    }

    pub(super) async fn coverage_of(&self, counts: &Counts) -> Result<Coverage> {
        for (file, _) in counts {
            self.compile_file(file, true).await?;
        }
        Ok(self.coverage([counts]))
    }
}

fn recorded(copy: &Copy) -> Vec<Vec<Call>> {
    let (text, mut known) = (copy.read("tally").unwrap_or_default(), HashSet::new());
    let lines = text.lines().filter(|line| line.starts_with("[[") && known.insert(*line));
    lines.filter_map(|line| serde_json::from_str(line).ok()).take(MOST_RECORDED).collect()
}

/// What the counters have written, with one entry for each file.
pub fn tally(copy: &Copy) -> Counts {
    let (mut files, text) =
        (BTreeMap::<PathBuf, Vec<u64>>::new(), copy.read("tally").unwrap_or_default());
    for (file, rises) in
        text.lines().filter_map(|line| serde_json::from_str::<(_, Vec<u64>)>(line).ok())
    {
        files.entry(file).or_default().extend(rises);
    }
    files.into_iter().collect()
}
