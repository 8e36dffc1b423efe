//! What a language provides. Nothing here knows which languages there are.

mod commands;
mod mutating;
mod outline;
mod printer;
mod runner;
mod validator;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use async_trait::async_trait;

use crate::domain::{Coverage, Dialect, Function, Lines, Mutant, Progress};
pub use commands::{Advice, Checker, Commands};
pub use mutating::{Baseline, Lab, Specimen, Trial, Witness};
pub use outline::{Definition, Mention, Outline, Outliner, WrittenTest};
pub use printer::{Placed, Printed, Printer, Reader, Reopened};
pub use runner::{Audit, CaseRun, Ending, Objection, Rehearsal, Runner, Survey, Unchecked};
pub use validator::{Candidate, Pinned, Tester, Validator};

/// An open package: what it holds, and all that can be done with its tests.
#[async_trait(?Send)]
pub trait Backend: Validator + Printer + Reader + Runner + Commands + Outliner {
    fn name(&self) -> &str;

    fn root(&self) -> &Path;

    fn relative(&self, file: &Path) -> Option<String> {
        Some(file.strip_prefix(self.root()).ok()?.to_str()?.to_owned())
    }

    /// The text of its own code, by path.
    fn sources(&self) -> BTreeMap<String, String>;

    fn dialect(&self) -> Dialect;

    /// The path and the text of each file of tests that people have written for it.
    fn own_tests(&self) -> Vec<(String, String)>;

    /// Changes whenever a stored verdict might no longer hold.
    fn fingerprint(&self) -> Result<String>;

    async fn explore(&self, progress: &Progress) -> Result<Vec<Function>>;

    /// Work that is done once for a package's content, and that no search should pay for.
    async fn warm_up(&self) -> Result<()> {
        Ok(())
    }

    /// `loaded` has the files that any test has loaded.
    async fn scope(&self, loaded: &Coverage, progress: &Progress) -> Result<Scope>;

    fn mutant(&self, number: u32) -> Option<Mutant>;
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
    /// The only ones whose mutants count, if not all do.
    pub lines: Option<Lines>,
}

impl Scope {
    /// The package's tests load its helpers and examples too, whose mutants do not count.
    pub fn holds(&self, Mutant { path, range, .. }: &Mutant) -> bool {
        (self.files.is_empty() || self.files.shape(path).is_some())
            && self.lines.as_ref().is_none_or(|lines| lines.holds(path, range[0]))
    }

    pub fn apply(&self, coverage: &Coverage) -> Coverage {
        let mut whole = self.files.clone();
        whole.add(&coverage.only(|path| self.files.shape(path).is_some()));
        whole
    }
}
