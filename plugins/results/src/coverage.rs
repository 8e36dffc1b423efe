//! Counters with their places, by line and in Istanbul's own format.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Function;

/// First line and column, then last line and column. Columns count from 0.
pub type Range = [u32; 4];

/// The document, for its coverage.
#[derive(Deserialize)]
pub struct Covered {
    coverage: BTreeMap<String, Counts>,
    places: BTreeMap<String, Places>,
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Counts {
    s: BTreeMap<usize, u64>,
    f: BTreeMap<usize, u64>,
    b: BTreeMap<usize, Vec<u64>>,
}

#[derive(Deserialize)]
struct Places {
    statements: Vec<Range>,
    functions: Vec<Range>,
    branches: Vec<Vec<Range>>,
}

#[derive(Clone)]
pub struct File {
    pub path: String,
    pub statements: Vec<(Range, u64)>,
    /// Each with a name that no other in the file has.
    pub functions: Vec<(String, Range, u64)>,
    /// The arms of each.
    pub branches: Vec<Vec<(Range, u64)>>,
}

#[derive(Clone, Copy, Default)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

impl Share {
    pub fn of(counts: impl IntoIterator<Item = u64>) -> Self {
        let add = |Self { covered, total }, count| Self {
            covered: covered + usize::from(count > 0),
            total: total + 1,
        };
        counts.into_iter().fold(Self::default(), add)
    }

    /// From 0 to 1, rounded down to four places. 1 when there is nothing to cover.
    pub fn rate(self) -> f64 {
        (self.covered as u64 * 10_000)
            .checked_div(self.total as u64)
            .map_or(1.0, |parts| parts as f64 / 1e4)
    }
}

impl Covered {
    pub fn files(mut self) -> Vec<File> {
        let spans = self
            .functions
            .iter()
            .rev()
            .filter_map(|one| Some((one.location.as_ref()?, one.path.as_str())));
        let mut names: BTreeMap<_, _> =
            spans.map(|(span, name)| ((span.path.clone(), span.first_line), name)).collect();
        let files = self.coverage.into_iter().filter_map(|(path, Counts { s, f, b })| {
            let Places { statements, functions, branches } = self.places.remove(&path)?;
            let functions = functions.into_iter().zip(f).map(|(at, (number, count))| {
                let name = names.remove(&(path.clone(), at[0]));
                (name.map_or(format!("(anonymous_{number})"), String::from), at, count)
            });
            let branches = branches.into_iter().zip(b.into_values());
            Some(File {
                statements: statements.into_iter().zip(s.into_values()).collect(),
                functions: functions.collect(),
                branches: branches
                    .map(|(arms, counts)| arms.into_iter().zip(counts).collect())
                    .collect(),
                path,
            })
        });
        files.collect()
    }
}

impl File {
    /// As Istanbul has it: the highest count of the statements that start on a line.
    pub fn lines(&self) -> BTreeMap<u32, u64> {
        let mut lines = BTreeMap::new();
        for ([line, ..], count) in &self.statements {
            let known = lines.entry(*line).or_default();
            *known = count.max(known).to_owned();
        }
        lines
    }

    pub fn arms(&self) -> impl Iterator<Item = u64> {
        self.branches.iter().flatten().map(|(_, count)| *count)
    }

    /// Each counter, in the order in which a test's `reached` numbers them.
    pub fn counters(&mut self) -> impl Iterator<Item = &mut u64> {
        let statements = self.statements.iter_mut().map(|(_, count)| count);
        let functions = self.functions.iter_mut().map(|(.., count)| count);
        statements
            .chain(functions)
            .chain(self.branches.iter_mut().flatten().map(|(_, count)| count))
    }

    pub fn istanbul(&self) -> Value {
        fn numbered<T>(items: &[T], value: impl Fn(&T) -> Value) -> Map<String, Value> {
            items
                .iter()
                .enumerate()
                .map(|(number, item)| (number.to_string(), value(item)))
                .collect()
        }
        let place = |at: &Range| json!({ "start": { "line": at[0], "column": at[1] }, "end": { "line": at[2], "column": at[3] } });
        let branch = |arms: &Vec<(Range, u64)>| {
            let first = arms.first().map_or([0; 4], |(at, _)| *at);
            let locations = Vec::from_iter(arms.iter().map(|(at, _)| place(at)));
            json!({ "type": "branch", "line": first[0], "loc": place(&first), "locations": locations })
        };
        json!({
            "path": self.path,
            "statementMap": numbered(&self.statements, |(at, _)| place(at)),
            "fnMap": numbered(&self.functions, |(name, at, _)| json!({ "name": name, "line": at[0], "decl": place(at), "loc": place(at) })),
            "branchMap": numbered(&self.branches, branch),
            "s": numbered(&self.statements, |(_, count)| json!(count)),
            "f": numbered(&self.functions, |(.., count)| json!(count)),
            "b": numbered(&self.branches, |arms| arms.iter().map(|(_, count)| *count).collect()),
        })
    }
}
