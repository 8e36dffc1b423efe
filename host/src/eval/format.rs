//! The files in which scenarios and suites are written. `docs/schemas/scenario.json` describes them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use crate::config::{Reference, Settings, written_duration};

type Text = Spanned<String>;

/// A scenario, or a suite, which has no name and no steps.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Written {
    #[serde(rename = "version")]
    _version: u32,
    pub name: Option<Text>,
    #[serde(rename = "description")]
    _description: String,
    pub tags: Vec<String>,
    pub skip: Option<bool>,
    pub optional: Option<bool>,
    pub language: Option<Language>,
    pub model: Option<Text>,
    pub strategy: Option<Text>,
    #[serde(deserialize_with = "written_duration")]
    pub timeout: Option<Duration>,
    pub settings: Option<Spanned<Settings>>,
    pub workspace: Option<Spanned<Workspace>>,
    pub steps: Vec<Spanned<Step>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    JavaScript,
    TypeScript,
    Go,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workspace {
    pub folder: Option<Text>,
    /// As `NAME@VERSION`.
    pub npm: Option<Text>,
    pub remove: Vec<Glob>,
    pub files: BTreeMap<Inside, String>,
}

/// Its changes come first, then its one action.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub remove: Vec<Glob>,
    pub files: BTreeMap<Inside, String>,
    pub edits: Vec<Edit>,
    pub run: Option<Action>,
    /// For `generate`, over the scenario's.
    pub settings: Option<Spanned<Settings>>,
    pub update: bool,
    pub expect: Expect,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Generate,
    Suite,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub file: Inside,
    pub old: String,
    pub new: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expect {
    pub exit: i32,
    pub created: Vec<Glob>,
    pub changed: Vec<Glob>,
    pub untouched: Vec<Glob>,
    pub only_changed: Option<Vec<Glob>>,
    pub tests_contain: Vec<String>,
    pub tests_lack: Vec<String>,
    pub prompts_contain: Vec<String>,
    pub prompts_lack: Vec<String>,
    pub refiners_fired: Vec<String>,
    pub refiners_idle: Vec<String>,
    /// The functions that have one, and no others.
    pub findings: Option<Vec<Glob>>,
    pub at_least: BTreeMap<Figure, f64>,
    pub at_most: BTreeMap<Figure, f64>,
    /// Percentages that count as scores themselves.
    pub score: Vec<Figure>,
    pub commands: Vec<Command>,
    pub no_new_diagnostics: Vec<crate::language::Checker>,
    pub evaluators: Vec<Evaluator>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Figure {
    Statements,
    Branches,
    Mutation,
    Tests,
    Requests,
    Tokens,
    Cost,
    Seconds,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    pub run: String,
    #[serde(default)]
    pub exit: i32,
    #[serde(default)]
    pub prints: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evaluator {
    pub plugin: Spanned<Reference>,
    #[serde(default)]
    pub settings: BTreeMap<String, serde_json::Value>,
}

/// A path that cannot lead out of the workspace.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Inside(pub String);

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Glob(globset::GlobMatcher);

impl TryFrom<String> for Inside {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        match path
            .split('/')
            .any(|part| matches!(part, "" | "." | "..") || part.contains(['\\', '\0']))
        {
            true => Err(format!("`{path}` is no plain path inside the workspace")),
            false => Ok(Self(path)),
        }
    }
}

impl TryFrom<String> for Glob {
    type Error = globset::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        Ok(Self(globset::Glob::new(&pattern)?.compile_matcher()))
    }
}

impl Glob {
    /// A pattern for a folder holds all that is in it.
    pub fn holds(&self, path: &str) -> bool {
        std::path::Path::new(path).ancestors().any(|part| self.0.is_match(part))
    }

    pub fn text(&self) -> &str {
        self.0.glob().glob()
    }
}

impl Figure {
    pub fn is_percentage(self) -> bool {
        matches!(self, Self::Statements | Self::Branches | Self::Mutation)
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        serde::Serialize::serialize(self, formatter)
    }
}

impl Language {
    pub fn name(self) -> &'static str {
        ["javascript", "typescript", "go"][self as usize]
    }
}

impl Expect {
    /// Whether it asks about what only `generate` gives.
    pub fn needs_results(&self) -> bool {
        let lists =
            [&self.prompts_contain, &self.prompts_lack, &self.refiners_fired, &self.refiners_idle];
        lists.iter().any(|list| !list.is_empty())
            || self.findings.is_some()
            || self.at_least.len() + self.at_most.len() + self.score.len() > 0
    }
}
