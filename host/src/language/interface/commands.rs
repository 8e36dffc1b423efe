//! Runs commands on the package with its suite as it is on disk, as a user would.

use anyhow::Result;
use async_trait::async_trait;

use crate::domain::Progress;
use crate::sandbox::Report;
use crate::tools::Cache;

#[async_trait(?Send)]
pub trait Commands {
    fn advise(&self) -> Advice;

    /// Runs a command in a confined copy of the package.
    async fn shell(&self, command: &str) -> Result<Report>;

    async fn run_suite(&self) -> Result<Report>;

    /// Each without its line, which any edit may move.
    async fn diagnostics(
        &self,
        checker: Checker,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Vec<String>>;
}

/// How the user runs the generated suite.
pub struct Advice {
    pub command: String,
    /// A line for the scripts in `package.json`, if `npm test` does not run the suite yet.
    pub script: Option<String>,
}

/// A language's own tool for finding faults in code without running it.
#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checker {
    Tsc,
    Eslint,
    GoVet,
}
