//! What differs between languages: finding functions, and repairing, running and printing tests.

mod either;
mod fences;
pub mod go;
pub mod js;
mod mutating;
mod patterns;
mod probing;
mod secrets;

use anyhow::Result;

use crate::domain::{Coverage, Disagreement, Function, Outcome};
pub use either::{Language, dialect, root_of, sources};
pub use mutating::{
    Aim, Arena, Baseline, Challenger, Contact, Duel, Lab, Specimen, Trial, Witness,
};
pub use probing::{Author, Commission, Goals, Grade, Prober, Role, Trace, scale};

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
    pub trouble: Option<String>,
    /// Whether it runs the files in the generated suite's folder.
    pub reaches_suite: bool,
}

/// How the generated suite fared under the package's runner.
pub enum Rehearsal {
    Passed,
    /// Each one is the titles of a case's groups and its own, joined by spaces.
    Failed(Vec<String>),
    /// The runner could not say, for this reason.
    Impossible(String),
}

/// How the user runs the generated suite.
pub struct Advice {
    pub command: String,
    /// A line for the scripts in `package.json`, if `npm test` does not run the suite yet.
    pub script: Option<String>,
}
