//! Prints tests as files of the suite, and reads such files back into their tests.

use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;

#[async_trait(?Send)]
pub trait Printer {
    /// The start and the end of the name of the suite's file for a source file, from the root.
    fn suite_file(&self, source: &str) -> (String, String);

    /// The same, for the file of suspected bugs in that source.
    fn suspects_file(&self, source: &str) -> (String, String);

    /// What makes a test skipped.
    fn skip(&self) -> &'static str;

    /// A new test, in the idiom of the package's own.
    fn restyle(&self, source: &str) -> String {
        source.to_owned()
    }

    /// The same, as a file at the top of the package.
    fn standalone(&self, source: &str) -> String {
        source.to_owned()
    }

    fn draft(&self, file: &Path, tests: &[Placed]) -> Printed;

    async fn format(&self, file: &Path, text: &str) -> Result<String>;

    /// What two tests share if they differ only in title, comments and layout.
    fn essence(&self, source: &str) -> String;
}

pub trait Reader {
    /// The suite's own folder if it may have one, and its files that stand among others.
    fn suite(&self) -> (Option<PathBuf>, Vec<PathBuf>);

    fn is_test_file(&self, file: &Path) -> bool;

    fn is_for_this_runner(&self, _file: &Path, _text: &str) -> bool {
        true
    }

    /// Takes a file that was drafted apart again.
    fn read_printed(&self, file: &Path, text: &str) -> Vec<Placed>;

    /// Makes a test the skipped one of a suspected bug. `message` is worded to follow "it".
    fn suspend(&self, source: &str, message: &str, comment: &str) -> Option<String>;

    /// The reverse of that.
    fn reopen(&self, source: &str) -> Option<Reopened>;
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

/// The skipped test of a suspected bug, ready to run.
pub struct Reopened {
    pub source: String,
    /// As a finding has them.
    pub message: String,
    pub reproduction: String,
}
