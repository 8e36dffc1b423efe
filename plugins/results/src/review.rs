//! A review, which the document has where it is of one.

use serde::Deserialize;

use crate::{Range, in_repository};

/// The document, for its review.
#[derive(Deserialize)]
pub struct Reviewed {
    pub review: Option<Review>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub package: String,
    /// The package's, from the top of the repository.
    pub folder: String,
    pub since: String,
    pub changed_files: usize,
    pub differences: Vec<Difference>,
    pub minor_differences: Vec<Difference>,
    pub compared: Option<Extent>,
    pub lines: Option<Lines>,
    pub uncovered: Vec<Uncovered>,
    pub survivors: Vec<Survivor>,
    pub weakened: Vec<Test>,
    pub failing: Vec<Test>,
    pub newly_passing: Vec<Test>,
    pub failing_before: Vec<Test>,
    pub dependencies: Vec<String>,
    pub unchecked: Vec<Unchecked>,
    pub unmet_gates: Vec<Gate>,
}

#[derive(Deserialize)]
pub struct Difference {
    pub call: String,
    pub before: String,
    pub after: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub caveat: Option<String>,
}

#[derive(Deserialize)]
pub struct Extent {
    pub calls: usize,
    pub reaching: usize,
    pub lines: Lines,
}

#[derive(Deserialize)]
pub struct Lines {
    pub covered: usize,
    pub total: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Uncovered {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
    pub call: Option<String>,
}

#[derive(Deserialize)]
pub struct Survivor {
    pub path: String,
    pub range: Range,
    pub original: String,
    pub replacement: String,
    pub fate: String,
    pub call: Option<String>,
}

#[derive(Deserialize)]
pub struct Test {
    pub file: String,
    pub line: Option<u32>,
    pub title: String,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Unchecked {
    pub check: String,
    pub reason: String,
}

#[derive(Deserialize)]
pub struct Gate {
    pub name: String,
    pub wanted: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

/// A kind of finding: its id, its level, and what it is.
pub type Rule = (&'static str, Level, &'static str);

pub const RULES: [Rule; 5] = [
    ("failing", Level::Error, "A test fails"),
    ("difference", Level::Warning, "The behaviour has changed"),
    ("weakened", Level::Warning, "A test was weakened"),
    ("uncovered", Level::Note, "No test runs these lines"),
    ("survivor", Level::Note, "No test would notice this change"),
];

/// One finding, at its place.
pub struct Remark {
    pub rule: Rule,
    /// From the top of the repository. Empty if it has no file.
    pub path: String,
    pub lines: [u32; 2],
    pub message: String,
}

impl Survivor {
    pub fn change(&self) -> String {
        let short = |code: &str| {
            Vec::from_iter(code.split_whitespace()).join(" ").chars().take(80).collect::<String>()
        };
        format!("{} → {}", short(&self.original), short(&self.replacement))
    }
}

impl Review {
    /// The gravest first. A survivor counts if it has a call, and its line is run.
    pub fn remarks(&self) -> Vec<Remark> {
        let [failing, difference, weakened, uncovered, survivor] = RULES;
        let remark = |rule, path: &str, line: Option<u32>, message| Remark {
            rule,
            path: if path.is_empty() { String::new() } else { in_repository(&self.folder, path) },
            lines: [line.unwrap_or(1); 2],
            message,
        };
        let of_failing = self.failing.iter().map(|one| {
            remark(
                failing,
                &one.file,
                one.line,
                format!("{}\n{}", one.title, one.message).trim().into(),
            )
        });
        let of_differences = self.differences.iter().map(
            |Difference { call, before, after, path, line, .. }| {
                let message = format!("{call}\n  before: {before}\n  now: {after}");
                remark(difference, path.as_deref().unwrap_or(""), *line, message)
            },
        );
        let of_weakened = self.weakened.iter().map(|one| {
            remark(weakened, &one.file, one.line, format!("\"{}\" {}", one.title, one.message))
        });
        let of_lines = self.uncovered.iter().map(|one| {
            let message = one
                .call
                .as_ref()
                .map_or(uncovered.2.into(), |call| format!("This call reaches them: {call}"));
            Remark {
                lines: [one.first_line, one.last_line],
                ..remark(uncovered, &one.path, None, message)
            }
        });
        let of_survivors =
            self.survivors.iter().filter(|one| one.fate == "survived").filter_map(|one| {
                let message = format!("{}\nThis call would: {}", one.change(), one.call.as_ref()?);
                Some(remark(survivor, &one.path, Some(one.range[0]), message))
            });
        of_failing
            .chain(of_differences)
            .chain(of_weakened)
            .chain(of_lines)
            .chain(of_survivors)
            .collect()
    }
}
