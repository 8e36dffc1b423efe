//! Has the package's own runner, formatter and linters pass judgement.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::domain::Coverage;
use crate::sandbox::Report;

#[async_trait(?Send)]
pub trait Runner {
    /// The name of what runs the suite.
    fn runner(&self) -> &'static str;

    /// Runs the package's own tests.
    async fn survey(&self, limit: Duration) -> Result<Survey>;

    /// Runs some test files, and no others. Each turn has another order, where the runner can.
    async fn run_files(&self, files: &[PathBuf], turns: usize) -> Result<Vec<Vec<CaseRun>>>;

    /// Runs the suite's `files`.
    async fn rehearse(&self, files: &[(PathBuf, String)], survey: &Survey) -> Result<Rehearsal>;

    /// Has the package's own formatter and checkers mend files that are about to be written.
    async fn conform(&self, _files: &mut [(PathBuf, String)]) -> Result<()> {
        Ok(())
    }

    /// Runs the package's own commands with the suite's `files`. The `new` ones may be blamed.
    async fn audit(&self, files: &[(PathBuf, String)], new: &[PathBuf]) -> Result<Audit>;

    /// Keeps the package's linters out of our own folder.
    fn shield_store(&self) -> Result<()> {
        Ok(())
    }
}

/// What running the package's own tests showed.
#[derive(Default)]
pub struct Survey {
    /// Of the tests that people wrote. None if there are none, or they cannot be run.
    pub coverage: Option<Coverage>,
    /// The files that hold those tests. Each meets the mutants as a [`Specimen::File`].
    pub tests: Vec<PathBuf>,
    /// The package's own commands that fail with no file of ours, each with what it says.
    pub failing: Vec<Unchecked>,
    /// Each that fails, and in JavaScript the others too.
    pub cases: Vec<CaseRun>,
    /// How long they took, where that is known. A survey that was kept takes no time itself.
    pub time: Duration,
    /// What keeps any of them from counting in full.
    pub troubles: Vec<String>,
    /// The Go packages whose tests those are.
    pub troubled: Vec<String>,
}

/// One case under the package's runner.
#[derive(Clone, Serialize, Deserialize)]
pub struct CaseRun {
    /// Relative to the package. Empty where the runner does not say.
    pub file: String,
    /// With those of its groups. Empty for a file or a command that fails as a whole.
    pub title: String,
    pub ending: Ending,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    Skipped,
    Failed(String),
}

/// How the generated suite fared under the package's runner.
pub enum Rehearsal {
    Passed,
    /// For each case, the titles of its groups and its own, joined by spaces, and why it fails.
    Failed(Vec<(String, String)>),
    Unchecked(Unchecked),
}

/// What the package's own commands say with the suite in place.
#[derive(Default)]
pub struct Audit {
    pub objections: Vec<Objection>,
    pub unchecked: Vec<Unchecked>,
    /// Those that fail without it too.
    pub failing: Vec<Unchecked>,
}

/// A test that makes one of them fail.
pub struct Objection {
    pub path: PathBuf,
    pub title: String,
    pub why: String,
}

/// A check that could not be made, and so has not passed.
#[derive(Clone, Serialize)]
pub struct Unchecked {
    /// The tool that was to make it.
    pub check: String,
    pub reason: String,
    /// False where there was nothing to start, as for a runner that is not installed.
    pub started: bool,
}

impl Unchecked {
    pub fn failed(check: &str, reason: String) -> Self {
        Self { check: check.to_owned(), reason, started: true }
    }

    pub fn left_out(check: &str, reason: String) -> Self {
        Self { started: false, ..Self::failed(check, reason) }
    }

    /// None if the tool came to an end of its own.
    pub fn stopped(check: &str, report: &Report) -> Option<Self> {
        let reason = match (report.breach, report.exit) {
            (Some(breach), _) => format!("it {breach}"),
            (_, None) => "it was stopped at its time limit".to_owned(),
            (_, Some(code)) if code > 128 => format!("it was ended by signal {}", code - 128),
            _ => return None,
        };
        Some(Self::failed(check, reason))
    }
}
