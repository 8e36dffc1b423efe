//! What the source says without being run: which names it defines and uses, and which tests it has.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde::Deserialize;

use crate::domain::Range;

pub trait Outliner {
    /// The folders that hold its code, and the user's code that it imports.
    fn folders(&self) -> Vec<PathBuf>;

    /// Of all that code, less its tests.
    fn outline(&self) -> Result<Outline>;

    /// Whether a file, which need not exist, is a test or a part of one.
    fn is_of_tests(&self, file: &Path) -> bool;

    fn tests_in(&self, file: &Path, text: &str) -> Vec<WrittenTest>;
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    pub uses: Vec<Mention>,
}

#[derive(Deserialize)]
pub struct Mention {
    /// What tells it from its namesakes, a space, and the name as it is written.
    pub name: String,
    pub file: Rc<Path>,
    pub range: Range,
}

/// Code that bears on what a name stands for. A name may have several.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    #[serde(flatten)]
    pub mention: Mention,
    pub is_function: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenTest {
    /// Its own, without those of its groups. None if it is computed.
    pub title: Option<String>,
    pub lines: [u32; 2],
    pub is_skipped: bool,
    /// Why it cannot fail, worded to follow "it".
    pub flaw: Option<String>,
}
