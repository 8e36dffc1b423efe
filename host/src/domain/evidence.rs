//! What running the package has shown of one function, for refiners to pass on to a model.

use serde::{Deserialize, Serialize};

use super::text::clip;
use super::{Coverage, Function, Mutant};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evidence {
    /// Calls that work, each with what it gave. The plainest is first.
    pub calls: Vec<String>,
    /// The lines of its source that hold code which no test runs.
    pub uncovered: Vec<Line>,
    /// The mutants in its source that tests reach and do not kill.
    pub survivors: Vec<Mutant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub number: u32,
    pub text: String,
}

impl Line {
    /// Those of a function that hold code which was not run.
    pub fn uncovered(function: &Function, coverage: &Coverage) -> Vec<Self> {
        let Some(span) = &function.location else { return Vec::new() };
        let missed = coverage.missed(span);
        let lines = (span.first_line..).zip(function.body.as_deref().unwrap_or("").lines());
        let lines = lines.filter(|(number, _)| missed.contains(number));
        lines.map(|(number, text)| Self { number, text: clip(text.trim(), 300) }).collect()
    }
}
