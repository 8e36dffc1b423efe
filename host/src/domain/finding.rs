//! Signs that the package has a bug.

use std::fmt;
use std::sync::LazyLock;

use heck::ToKebabCase;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Function;

/// The property that is broken, from the gravest to the slightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// It writes to `Object.prototype`.
    Pollution,
    /// The code disagrees with its docs.
    Docs,
    /// A result is not of the declared type.
    Type,
    /// It throws an error of the engine's on input of the right kind.
    Crash,
    /// It does not end, or it ends the process.
    Hang,
    /// What one function writes, another does not read back.
    RoundTrip,
    /// An object contradicts itself after some calls.
    Invariant,
    /// It breaks a law of equality or of order.
    Comparison,
    /// Two ways to do one thing disagree.
    Twins,
    /// It changes an argument that it otherwise leaves alone.
    Argument,
    /// A result holds what only an accident puts there.
    Garbage,
    /// What normalises changes its own result.
    Idempotence,
    /// Its time grows far faster than its input.
    Slow,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(&format!("{self:?}").to_kebab_case())
    }
}

impl FindingKind {
    /// For a skipped test in version 1 of the suite's format, which has no comment to say.
    fn of(message: &str) -> Self {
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub path: String,
    pub line: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    /// What a user dismisses it by. It stays the same whichever call shows the bug.
    #[serde(default)]
    pub id: String,
    pub function: String,
    pub kind: FindingKind,
    pub reproduction: String,
    /// Worded to follow "it".
    pub message: String,
    /// What should hold, as a clause.
    #[serde(default)]
    pub property: String,
    /// Why that is believed.
    #[serde(default)]
    pub evidence: String,
    #[serde(default)]
    pub location: Option<Location>,
    /// Why it may be no bug. None for one that is likely.
    #[serde(default)]
    pub doubt: Option<String>,
    /// A skipped test that fails for as long as the bug is there.
    pub test: String,
}

impl Finding {
    pub fn new(of: &Function, kind: FindingKind, reproduction: String, message: String) -> Self {
        let (property, evidence, test) = Default::default();
        let start = of.location.clone().map(|at| Location { path: at.path, line: at.first_line });
        Self {
            id: format!("{}:{kind}", of.title),
            function: of.path.clone(),
            kind,
            reproduction,
            message,
            property,
            evidence,
            location: start,
            doubt: None,
            test,
        }
    }

    /// The less, the likelier and the graver.
    pub fn rank(&self) -> (bool, FindingKind) {
        (self.doubt.is_some(), self.kind)
    }

    /// For the inside of its skipped test.
    pub fn comment(&self) -> String {
        let Self { kind, property, evidence, reproduction, .. } = self;
        let at = self.location.iter().map(|one| format!("See {}:{}", one.path, one.line));
        let lines = [
            format!("Property ({kind}): {property}"),
            format!("Evidence: {evidence}"),
            format!("Broken by: {reproduction}"),
        ];
        Vec::from_iter(lines.into_iter().chain(at).map(|line| {
            format!(
                "// {}",
                line.replace(
                    |one: char| one.is_control() || "\u{2028}\u{2029}\u{feff}".contains(one),
                    " "
                )
            )
        }))
        .join("\n")
    }

    /// Of which only its skipped test is left.
    pub fn recalled(of: &Function, test: &str, reproduction: String, message: String) -> Self {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"// Property \((.+?)\): (.*)\n\s*// Evidence: (.*)\n\s*// Broken by: (.*)(?:\n\s*// See (.+):(\d+))?",
            )
            .expect("the pattern is sound")
        });
        let found = COMMENT.captures(test);
        let part = |at| Some(found.as_ref()?.get(at)?.as_str().to_owned());
        let kind = part(1).and_then(|kind| serde_json::from_value(kind.into()).ok());
        let reproduction = part(4).unwrap_or(reproduction);
        let new = Self::new(of, kind.unwrap_or(FindingKind::of(&message)), reproduction, message);
        let line = part(5).zip(part(6).and_then(|line| line.parse().ok()));
        Self {
            property: part(2).unwrap_or_default(),
            evidence: part(3).unwrap_or_default(),
            location: line.map(|(path, line)| Location { path, line }).or(new.location.clone()),
            test: test.to_owned(),
            ..new
        }
    }
}

/// A model expected one value, and the code gave another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Disagreement {
    pub expression: String,
    pub expected: String,
    pub observed: String,
}

impl std::fmt::Display for Disagreement {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} gives {}, not {}", self.expression, self.observed, self.expected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_finding_is_read_back_from_a_comment_that_stays_one() {
        let function = Function { title: "parse".into(), ..Function::default() };
        for seed in 0..200 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let pieces = ["a", "é", ": ", ")", "\n", "\u{2028}", "*/", "// See x:1", "\r"];
            let mut text = || String::from_iter((0..6).filter_map(|_| random.choice(pieces))) + ".";
            let found = Finding {
                property: text(),
                evidence: text(),
                location: Some(Location { path: "a b/c:d.js".into(), line: seed as u32 }),
                ..Finding::new(&function, FindingKind::RoundTrip, text(), "gives 1".into())
            };
            let comment = found.comment();
            assert!(comment.split(['\n', '\r', '\u{2028}']).all(|line| line.starts_with("// ")));
            let read = Finding::recalled(&function, &comment, String::new(), "gives 1".into());
            assert_eq!((&read.id, &read.location), (&found.id, &found.location), "{comment}");
            assert_eq!(read.comment(), comment);
        }
    }
}
