//! Signs that the package has a bug.

use serde::{Deserialize, Serialize};

/// From the likeliest bug to the least likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// The code disagrees with an example in its docs.
    Docs,
    /// A result is not of the declared type.
    Type,
    /// It throws an error of the engine's on input that its types allow.
    Crash,
    /// It does not end, or it ends the process.
    Hang,
}

impl FindingKind {
    /// For a finding of which only its skipped test is left.
    pub fn of(message: &str) -> Self {
        match message.split(' ').next() {
            Some("gives") if message.contains("its docs say") => Self::Docs,
            Some("gives") => Self::Type,
            Some("throws" | "panics") => Self::Crash,
            _ => Self::Hang,
        }
    }
}

/// What one run showed.
#[derive(Clone, Debug)]
pub struct Suspicion {
    pub kind: FindingKind,
    /// Worded to follow "it".
    pub message: String,
    /// In the package's language: the value or the type that it should have given.
    pub expected: Option<String>,
    /// Where it crashed. Many functions may show the one bug there.
    pub place: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub function: String,
    pub kind: FindingKind,
    pub reproduction: String,
    /// Worded to follow "it".
    pub message: String,
    /// A skipped test that fails for as long as the bug is there.
    pub test: String,
}

/// A model expected one value, and the code gave another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Disagreement {
    pub expression: String,
    pub expected: String,
    pub observed: String,
}
