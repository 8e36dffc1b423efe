//! What differs between languages: finding functions, and repairing, running and printing tests.

pub mod js;
mod mutating;
mod probing;

use anyhow::Result;

use crate::domain::{Disagreement, Function, Outcome};
pub use mutating::{Aim, Arena, Baseline, Challenger, Contact, Duel, Lab, Trial, Witness};
pub use probing::{Goals, Grade, Prober, Trace};

/// A language's own tool for finding faults in code without running it.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checker {
    Tsc,
    Eslint,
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
