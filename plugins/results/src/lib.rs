//! The parts of the results document that several built-in collectors read.

mod coverage;
pub mod review;
mod xml;

use serde::Deserialize;

pub use coverage::{Covered, File, Range, Share};
pub use xml::Xml;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub package: String,
    pub findings: Vec<Finding>,
    pub regressions: Vec<Regression>,
    pub seconds: f64,
}

#[derive(Deserialize)]
pub struct Finding {
    pub function: String,
    pub kind: String,
    pub reproduction: String,
    /// Worded to follow "it".
    pub message: String,
    #[serde(default)]
    pub property: String,
    #[serde(default)]
    pub evidence: String,
    pub location: Option<Line>,
    /// Why it may be no bug.
    pub doubt: Option<String>,
}

#[derive(Deserialize)]
pub struct Line {
    pub path: String,
    pub line: u32,
}

impl Finding {
    /// What should hold and why, as sentences that may follow the message.
    pub fn grounds(&self) -> String {
        let Self { property, evidence, doubt, .. } = self;
        let expected =
            (!property.is_empty()).then(|| format!(" Expected: {property} ({evidence})."));
        expected.into_iter().chain(doubt.iter().map(|doubt| format!(" But {doubt}."))).collect()
    }
}

#[derive(Deserialize)]
pub struct Regression {
    pub file: String,
    pub title: String,
    pub message: String,
    pub removed: bool,
}

#[derive(Deserialize)]
pub struct Function {
    pub path: String,
    pub location: Option<Span>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
}

/// A path of the package's, from the top of the repository in which the package is at `folder`.
pub fn in_repository(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')).filter(|part| !part.is_empty()) {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}
