//! A package in any of the languages, for the rooms that need not know which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::go::{self, Go, Selection};
use super::js::{self, JavaScript, Package};
use super::private::Private;
use super::{
    Advice, Audit, Candidate, Checker, Pinned, Placed, Printed, Rehearsal, Reopened, Scope, Survey,
    Tester,
};
use crate::domain::{Coverage, Dialect, Function, Mutant, Outcome, Problem, Progress};
use crate::sandbox::Report;
use crate::tools::Cache;

pub enum Language {
    JavaScript(Box<JavaScript>),
    Go(Box<Go>),
}

/// The same call, of whichever language it is.
macro_rules! either {
    ($language:expr, $one:ident => $call:expr) => {
        match $language {
            Language::JavaScript($one) => $call,
            Language::Go($one) => $call,
        }
    };
}

/// The folder that holds `testwright.toml` and the store.
pub fn root_of(path: &Path) -> Result<PathBuf> {
    Selection::of(path)?.map_or_else(|| Package::root_of(path), |selection| Ok(selection.root))
}

/// The text of a package's own code, by path. It needs no tools.
pub fn sources(path: &Path) -> Result<BTreeMap<String, String>> {
    match Selection::of(path)? {
        Some(selection) => Ok(selection
            .sources(&Private::find(&[&selection.module], selection.root.join(".testwright")))),
        None => Ok(Package::open(path, None)?.sources()),
    }
}

/// For a plugin that runs with no package. None is JavaScript.
pub fn dialect(language: Option<&str>) -> Result<Dialect> {
    match language {
        None | Some("javascript") => Ok(js::in_language("javascript")),
        Some("typescript") => Ok(js::in_language("typescript")),
        Some("go") => Ok(go::DIALECT),
        Some(other) => bail!(Problem::input(
            format!("there is no language `{other}`"),
            "use javascript, typescript or go"
        )),
    }
}

impl Language {
    pub fn name(&self) -> &str {
        match self {
            Self::JavaScript(js) => &js.package.name,
            Self::Go(go) => &go.name,
        }
    }

    pub fn root(&self) -> &Path {
        match self {
            Self::JavaScript(js) => &js.package.root,
            Self::Go(go) => &go.selection.root,
        }
    }

    pub fn relative(&self, file: &Path) -> Option<String> {
        Some(file.strip_prefix(self.root()).ok()?.to_str()?.to_owned())
    }

    pub fn sources(&self) -> BTreeMap<String, String> {
        match self {
            Self::JavaScript(js) => js.package.sources(),
            Self::Go(go) => go.sources(),
        }
    }

    /// What runs the suite.
    pub fn runner(&self) -> &'static str {
        match self {
            Self::JavaScript(js) => js.package.framework().name(),
            Self::Go(_) => "go test",
        }
    }

    pub fn dialect(&self) -> Dialect {
        either!(self, one => one.dialect())
    }

    /// Changes whenever a stored verdict might no longer hold.
    pub fn fingerprint(&self) -> Result<String> {
        either!(self, one => one.fingerprint())
    }

    pub async fn explore(&self, progress: &Progress) -> Result<Vec<Function>> {
        match self {
            Self::JavaScript(js) => js.explore(progress).await,
            Self::Go(go) => Ok(go.functions()),
        }
    }

    /// The suite's own folder if it may have one, and its files that stand among others.
    pub fn suite(&self) -> (Option<PathBuf>, Vec<PathBuf>) {
        match self {
            Self::JavaScript(js) => (Some(js.package.suite_folder()), js.package.scattered_suite()),
            Self::Go(go) => (None, go.suite_files()),
        }
    }

    /// The start and the end of the name of the suite's file for a source file.
    pub fn suite_file(&self, source: &str) -> (String, String) {
        either!(self, one => one.suite_file(source))
    }

    /// The same, for the file of suspected bugs in that source.
    pub fn suspects_file(&self, source: &str) -> (String, String) {
        match self {
            Self::JavaScript(js) => js.suspects_file(),
            Self::Go(go) => go.suspects_file(source),
        }
    }

    /// About what one test of a suite costs a run that checks it alone and with the others.
    pub fn checking(&self) -> Duration {
        Duration::from_millis(if matches!(self, Self::Go(_)) { 24 } else { 8 })
    }

    /// About what it costs on top of that to start the processes of such a run.
    pub fn starting(&self) -> Duration {
        if let Self::JavaScript(js) = self { 20 * js.load_time() } else { Duration::ZERO }
    }

    /// Work that is done once for a package's content, and that no search should pay for.
    pub async fn warm_up(&self) -> Result<()> {
        if let Self::JavaScript(js) = self { js.warm_up().await } else { Ok(()) }
    }

    /// What makes a test skipped.
    pub fn skip(&self) -> &'static str {
        match self {
            Self::JavaScript(_) => ".skip",
            Self::Go(_) => "t.Skip",
        }
    }

    pub fn is_test_file(&self, file: &Path) -> bool {
        either!(self, one => one.is_test_file(file))
    }

    pub fn reopen(&self, source: &str) -> Option<Reopened> {
        either!(self, one => one.reopen(source))
    }

    pub fn is_for_this_runner(&self, file: &Path, text: &str) -> bool {
        match self {
            Self::JavaScript(js) => js.is_for_this_runner(file, text),
            Self::Go(_) => true,
        }
    }

    pub fn draft(&self, file: &Path, tests: &[Placed]) -> Printed {
        either!(self, one => one.draft(file, tests))
    }

    /// A new test, in the idiom of the package's own.
    pub fn restyle(&self, source: &str) -> String {
        match self {
            Self::JavaScript(js) => js.restyle(source),
            Self::Go(_) => source.to_owned(),
        }
    }

    pub async fn format(&self, file: &Path, text: &str) -> Result<String> {
        match self {
            Self::JavaScript(js) => js.format(file, text).await,
            Self::Go(go) => go.format(text),
        }
    }

    /// Takes a file that was drafted apart again.
    pub fn read_printed(&self, file: &Path, text: &str) -> Vec<Placed> {
        either!(self, one => one.read_printed(file, text))
    }

    /// What two tests share if they differ only in title, comments and layout.
    pub fn essence(&self, source: &str) -> String {
        either!(self, one => one.essence(source))
    }

    /// Has the package's own formatter and checkers mend files that are about to be written.
    pub async fn conform(&self, files: &mut [(PathBuf, String)]) -> Result<()> {
        match self {
            Self::JavaScript(js) => js.conform(files).await,
            // What is printed has been through gofmt.
            Self::Go(_) => Ok(()),
        }
    }

    /// Runs the package's own commands with the suite's `files`. The `new` ones may be blamed.
    pub async fn audit(&self, files: &[(PathBuf, String)], new: &[PathBuf]) -> Result<Audit> {
        match self {
            Self::JavaScript(js) => js.audit(files, new).await,
            Self::Go(go) => go.audit(files, new).await,
        }
    }

    /// Keeps the package's linters out of our own folder.
    pub fn shield_store(&self) -> Result<()> {
        if let Self::JavaScript(js) = self { js.shield_store() } else { Ok(()) }
    }

    /// `loaded` has the files that any test has loaded.
    pub async fn scope(&self, loaded: &Coverage, progress: &Progress) -> Result<Scope> {
        match self {
            Self::JavaScript(js) => js.scope(loaded, progress).await,
            Self::Go(go) => Ok(go.scope()),
        }
    }

    /// Names tests that are about to be validated, so that one build can hold them all.
    pub fn expect<'a>(&self, sources: impl Iterator<Item = &'a str>) {
        if let Self::Go(go) = self {
            go.expect(sources);
        }
    }

    pub async fn validate_batch(&self, sources: &[&str]) -> Result<Vec<Outcome>> {
        either!(self, one => one.validate_batch(sources).await)
    }

    /// `stock` is the language's usual runner, with nothing of ours.
    pub async fn validate_file(&self, file: &Path, stock: bool) -> Result<Outcome> {
        if stock {
            either!(self, one => one.validate_stock(file).await)
        } else {
            either!(self, one => one.validate_file(file).await)
        }
    }

    /// Runs files together, once. `order` 0 is the order as written.
    pub async fn validate_together(
        &self,
        files: &[(PathBuf, String)],
        order: u32,
    ) -> Result<Outcome> {
        either!(self, one => one.validate_together(files, order).await)
    }

    pub async fn survey(&self, limit: Duration) -> Result<Survey> {
        match self {
            Self::JavaScript(js) => js.survey().await,
            Self::Go(go) => go.survey(limit).await,
        }
    }

    pub async fn rehearse(
        &self,
        files: &[(PathBuf, String)],
        survey: &Survey,
    ) -> Result<Rehearsal> {
        match self {
            Self::JavaScript(js) => js.rehearse(files).await,
            Self::Go(go) => go.rehearse(files, survey).await,
        }
    }

    pub fn advise(&self) -> Advice {
        match self {
            Self::JavaScript(js) => js.advise(),
            Self::Go(go) => Advice { command: go.test_command(), script: None },
        }
    }

    pub fn mutant(&self, number: u32) -> Option<Mutant> {
        either!(self, one => one.mutant(number))
    }

    /// Runs a command in a confined copy of the package.
    pub async fn shell(&self, command: &str) -> Result<Report> {
        either!(self, one => one.shell(command).await)
    }

    pub async fn run_suite(&self) -> Result<Report> {
        either!(self, one => one.run_suite().await)
    }

    pub async fn diagnostics(
        &self,
        checker: Checker,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        match self {
            Self::JavaScript(js) => js.diagnostics(checker, cache, progress).await,
            Self::Go(go) => go.diagnostics(checker).await,
        }
    }
}

impl Tester for Language {
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate> {
        either!(self, one => one.repair(function, code))
    }

    async fn validate(&self, source: &str) -> Result<Outcome> {
        either!(self, one => one.validate(source).await)
    }

    async fn pin(&self, source: &str) -> Result<Option<Pinned>> {
        either!(self, one => one.pin(source).await)
    }
}
