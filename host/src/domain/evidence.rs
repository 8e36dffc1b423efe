//! What running the package has shown of one function, for refiners to pass on to a model.

use serde::{Deserialize, Serialize};

use super::Mutant;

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
