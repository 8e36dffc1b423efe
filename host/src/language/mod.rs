//! What differs between languages: finding functions, and repairing, running and printing tests.

mod either;
mod fences;
pub mod go;
mod hidden;
pub mod js;
mod mutating;
mod private;

use anyhow::Result;

use crate::domain::{Coverage, Disagreement, Function, Outcome};
use crate::sandbox::Report;
pub use either::{Language, dialect, root_of, sources};
pub use mutating::{Baseline, Lab, Specimen, Trial, Witness};
pub use private::keys::MASK;

/// A language's own tool for finding faults in code without running it.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checker {
    Tsc,
    Eslint,
    GoVet,
}

/// One test made from an answer.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub source: String,
    /// Set when it fails without being run.
    pub refusal: Option<Outcome>,
}

/// All that the generator loop needs of a language.
pub trait Tester {
    /// The tests in a piece of a model's code, each one whole and alone. Never empty.
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate>;

    /// An error is the machine's fault, never the test's.
    async fn validate(&self, source: &str) -> Result<Outcome>;

    /// A test that failed, with the observed values in place of its wrong expected ones. None if
    /// that is not all that is wrong with it. It has yet to be validated.
    async fn pin(&self, source: &str) -> Result<Option<Pinned>>;
}

pub struct Pinned {
    pub source: String,
    pub disagreements: Vec<Disagreement>,
}

/// One test of a suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placed {
    /// The title of its function's group.
    pub group: String,
    /// As a file of its own.
    pub source: String,
}

/// Tests as one file of the suite.
pub struct Printed {
    pub text: String,
    /// For each test as given, the titles of its group and its own, joined by a space.
    pub titles: Vec<String>,
}

/// What running the package's own tests showed.
#[derive(Default)]
pub struct Survey {
    /// Of the tests that people wrote. None if there are none, or they cannot be run.
    pub coverage: Option<Coverage>,
    /// The files that hold those tests. Each meets the mutants as a [`Specimen::File`].
    pub tests: Vec<std::path::PathBuf>,
    /// The package's own commands that fail with no file of ours, each with what it says.
    pub failing: Vec<Unchecked>,
    /// What keeps any of them from counting in full.
    pub troubles: Vec<String>,
    /// The Go packages whose tests those are.
    pub troubled: Vec<String>,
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
    pub path: std::path::PathBuf,
    pub title: String,
    pub why: String,
}

/// A check that could not be made, and so has not passed.
#[derive(Clone, serde::Serialize)]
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

/// The files that the figures are of.
#[derive(Default)]
pub struct Scope {
    /// With every counter at zero.
    pub files: Coverage,
    /// Those of them that no test loads.
    pub unloaded: Vec<String>,
    /// Source that cannot be counted, each with why.
    pub unread: Vec<String>,
}

impl Scope {
    pub fn apply(&self, coverage: &Coverage) -> Coverage {
        let mut whole = self.files.clone();
        whole.add(&coverage.only(|path| self.files.shape(path).is_some()));
        whole
    }
}

/// The skipped test of a suspected bug, ready to run.
pub struct Reopened {
    pub source: String,
    /// As a finding has them.
    pub message: String,
    pub reproduction: String,
}

/// How the user runs the generated suite.
pub struct Advice {
    pub command: String,
    /// A line for the scripts in `package.json`, if `npm test` does not run the suite yet.
    pub script: Option<String>,
}
