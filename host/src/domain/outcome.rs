//! How a test ran.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Coverage;

/// From best to worst: a file has the worst verdict of its cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Passed,
    Pending,
    Trivial,
    Flaky,
    Timeout,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Assertion,
    Error,
    Syntax,
    Empty,
    /// It reached for something outside the sandbox.
    Denied,
    /// It went over a cap.
    Limit,
    /// It passed, but could do harm where there is no sandbox.
    Hazard,
}

/// Why a test is not kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Option<FailureKind>,
    pub message: String,
}

/// The result of one `it`.
#[derive(Clone, Debug)]
pub struct Case {
    /// Those of its groups, then its own.
    pub titles: Vec<String>,
    pub verdict: Verdict,
    pub failure: Option<Failure>,
    /// What this case reaches when it runs alone, loading included.
    pub coverage: Coverage,
}

/// The result of one test file.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub verdict: Verdict,
    pub failure: Option<Failure>,
    pub warnings: Vec<String>,
    pub cases: Vec<Case>,
    pub coverage: Coverage,
    /// How many times it was run.
    pub runs: u32,
}

impl Case {
    pub fn reject(
        &mut self,
        verdict: Verdict,
        kind: Option<FailureKind>,
        message: impl Into<String>,
    ) {
        (self.verdict, self.failure) = (verdict, Some(Failure { kind, message: message.into() }));
    }
}

impl Outcome {
    /// False for a test that could not even start.
    pub fn ran_and_failed(&self) -> bool {
        self.verdict >= Verdict::Timeout && self.runs > 0
    }

    /// Whether an assertion or an error ended it, and not the sandbox or its syntax.
    pub fn failed_by_itself(&self) -> bool {
        let kind = self.failure.as_ref().and_then(|failure| failure.kind);
        matches!(kind, Some(FailureKind::Assertion | FailureKind::Error))
    }

    /// A test that fails without being run.
    pub fn refused(kind: FailureKind, message: impl Into<String>) -> Self {
        let failure = Some(Failure { kind: Some(kind), message: message.into() });
        Self { verdict: Verdict::Failed, failure, ..Self::default() }
    }

    /// The same for tests that fail for one reason, wherever in them that shows.
    pub fn cause(&self) -> String {
        let message = self.failure.as_ref().map_or("", |failure| &failure.message);
        let words = message.split("\nat line ").next().unwrap_or(message).split(' ');
        let is_place = |word: &&str| {
            word.trim_end_matches(':').ends_with(char::is_numeric) && word.ends_with(':')
        };
        Vec::from_iter(words.filter(|word| !is_place(word))).join(" ")
    }

    /// Whether the test passed and is safe to run outside the sandbox.
    pub fn keepable(&self) -> bool {
        self.verdict == Verdict::Passed && self.failure.is_none()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for FailureKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
