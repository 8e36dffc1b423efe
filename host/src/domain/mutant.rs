//! A small change to the package's code that a good suite notices.

use serde::{Deserialize, Serialize};

use super::coverage::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Mutant {
    /// Relative to the package.
    pub path: String,
    /// Lines count from 1, and columns from 0.
    pub range: Range,
    /// The kind of change, such as `EqualityOperator`.
    pub mutator: String,
    pub original: String,
    pub replacement: String,
}

/// What a suite does to a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Killed,
    /// A test did not end, which a runner reports as a failure too.
    Timeout,
    Survived,
    /// No test runs its code.
    NoCoverage,
    /// The package does not load with it, so it says nothing about the tests.
    Invalid,
    /// The time ran out first.
    Skipped,
}

impl Fate {
    pub fn is_caught(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    pub fn is_alive(self) -> bool {
        matches!(self, Self::Survived | Self::NoCoverage)
    }
}

/// The mutants that a run with none switched on came upon.
#[derive(Clone, Default, Deserialize)]
pub struct Contact {
    pub reached: Vec<u32>,
    /// Those of them that may have changed a value. No other can be killed by this run.
    pub infected: Vec<u32>,
}
