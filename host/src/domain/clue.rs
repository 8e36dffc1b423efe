//! A constant from the code, which may be the input that a search is after.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clue {
    Text(String),
    Pattern(String),
    Number(f64),
}
