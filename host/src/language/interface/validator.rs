//! Repairs tests, and gives them their verdicts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;

use crate::domain::{Disagreement, Function, Outcome};

/// All that the generator loop needs of a language.
#[async_trait(?Send)]
pub trait Tester {
    /// The tests in a piece of a model's code, each one whole and alone. Never empty.
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate>;

    /// A test's own, without those of its groups.
    fn title(&self, source: &str) -> String;

    /// None for a test whose title is computed, or is that of each row of a table.
    fn retitle(&self, source: &str, title: &str) -> Option<String>;

    /// An error is the machine's fault, never the test's.
    async fn validate(&self, source: &str) -> Result<Outcome>;

    /// A test that failed, with the observed values in place of its wrong expected ones. None if
    /// that is not all that is wrong with it. It has yet to be validated.
    async fn pin(&self, source: &str) -> Result<Option<Pinned>>;
}

/// Validates tests by the batch, by the file and by the suite.
#[async_trait(?Send)]
pub trait Validator: Tester {
    async fn validate_batch(&self, sources: &[&str]) -> Result<Vec<Outcome>>;

    async fn validate_file(&self, file: &Path) -> Result<Outcome>;

    /// Under the language's usual runner, with nothing of ours.
    async fn validate_stock(&self, file: &Path) -> Result<Outcome>;

    /// Runs files together, once. `order` 0 is the order as written.
    async fn validate_together(&self, files: &[(PathBuf, String)], order: u32) -> Result<Outcome>;

    /// About what one test of a suite costs a run that checks it alone and with the others.
    fn checking(&self) -> Duration;

    /// About what it costs on top of that to start the processes of such a run.
    fn starting(&self) -> Duration {
        Duration::ZERO
    }
}

/// One test made from an answer.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub source: String,
    /// Set when it fails without being run.
    pub refusal: Option<Outcome>,
}

pub struct Pinned {
    pub source: String,
    pub disagreements: Vec<Disagreement>,
}
