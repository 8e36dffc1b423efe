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
