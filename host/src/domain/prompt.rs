//! A request for tests of one function, before and after a template renders it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Failure, Function, Verdict};

/// The order of the fields is the order of sections in a prompt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    pub kind: String,
    pub title: String,
    pub text: String,
    pub is_code: bool,
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub function: Arc<Function>,
    pub sections: BTreeSet<Section>,
    /// The refiners that led here, oldest first.
    pub lineage: Vec<String>,
    /// The conversation after the template's messages: each answer, and the reply to it.
    pub exchanges: Vec<[String; 2]>,
}

impl Prompt {
    pub fn bare(function: Arc<Function>) -> Self {
        Self { function, sections: BTreeSet::new(), lineage: Vec::new(), exchanges: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub text: String,
}

/// A test and how it ran, as refiners see it.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub answer: String,
    pub source: String,
    pub verdict: Verdict,
    pub failure: Option<Failure>,
}
