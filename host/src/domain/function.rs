//! A function that a user of the package can reach.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    /// Such as `tiny-stack.Stack.prototype.push`.
    pub path: String,
    /// What a test imports to reach it.
    pub module: String,
    /// Its name and parameters.
    pub signature: String,
    pub doc: Option<String>,
    pub body: Option<String>,
    pub location: Option<Span>,
    pub usages: Vec<String>,
    /// The path under which the same function was listed first.
    pub alias_of: Option<String>,
    /// What only one language has, such as `js/kind`.
    pub facts: BTreeMap<String, String>,
    /// Why the probe cannot call it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// Whether only its own package can call it.
    #[serde(skip)]
    pub is_private: bool,
    /// The title of its group of tests.
    #[serde(skip)]
    pub title: String,
    /// The signature as a test would call it.
    #[serde(skip)]
    pub call: String,
    /// The imports of a test of it, and a first case left open.
    #[serde(skip)]
    pub opening: String,
    #[serde(skip)]
    pub evidence: super::Evidence,
    #[serde(skip)]
    pub context: Context,
}

/// What a model needs of the rest of the package in order to test one function.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The source of the types, helpers and constants that it uses.
    pub definitions: Vec<String>,
    /// The start of a file of the package's own tests.
    pub example: Option<std::sync::Arc<str>>,
}

impl Function {
    /// The same for all the names of one function.
    pub fn first_path(&self) -> &String {
        self.alias_of.as_ref().unwrap_or(&self.path)
    }
}

/// Whole lines of a file, which is named relative to the package.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
}

impl Span {
    pub fn holds(&self, path: &str, line: u32) -> bool {
        self.path == path && (self.first_line..=self.last_line).contains(&line)
    }
}

/// What plugins are told about the tests that are wanted.
#[derive(Clone, Debug)]
pub struct Dialect {
    pub language: &'static str,
    pub framework: &'static str,
    pub rules: Vec<&'static str>,
    /// Finds the test code in a model's answer.
    pub find_code: fn(&str) -> Vec<String>,
}
