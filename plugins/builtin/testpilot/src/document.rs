//! What it reads of the results document.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Results {
    pub summary: Summary,
    pub functions: Vec<Function>,
    pub prompts: Vec<Prompt>,
    pub tests: Vec<Test>,
    /// Older results have none, and all is in each test.
    #[serde(default)]
    pub loads: Vec<Reached>,
}

/// By file, counters as runs, such as "0-4 7".
pub type Reached = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Summary {
    pub package: String,
    pub plugins: Vec<Plugin>,
    pub seconds: f64,
}

#[derive(Deserialize)]
pub struct Plugin {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Function {
    pub path: String,
    pub signature: String,
    pub body: Option<String>,
    pub doc: Option<String>,
    pub usages: Vec<String>,
    pub facts: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Prompt {
    pub id: usize,
    pub function: String,
    pub temperature: f64,
    pub messages: Vec<Text>,
    pub completions: Vec<Text>,
    pub provenance: Vec<Origin>,
}

#[derive(Deserialize)]
pub struct Text {
    pub text: String,
}

#[derive(Deserialize)]
pub struct Origin {
    pub prompt: Option<usize>,
    pub test: Option<usize>,
    pub refiner: Option<String>,
}

#[derive(Deserialize)]
pub struct Test {
    pub id: usize,
    pub function: String,
    pub prompts: Vec<usize>,
    pub source: String,
    pub verdict: String,
    pub failure: Option<Failure>,
    pub load: Option<usize>,
    pub reached: Reached,
}

#[derive(Deserialize)]
pub struct Failure {
    pub message: String,
}

impl Test {
    pub fn name(&self) -> String {
        format!("test_{}.js", self.id)
    }
}
