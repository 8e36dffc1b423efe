//! One case in a plugin's `tests` folder: what the plugin is given, and what it should do.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::domain::{
    Action, Attempt, Context, Evidence, Failure, FailureKind, Function, Message, Observation,
    PassingTest, Prompt, Reply, Section, Span, Stage, Turn, Verdict,
};
use crate::plugin::Sources;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fixture {
    pub version: u32,
    /// For a collector: a JSON file beside this one.
    pub results: Option<String>,
    /// For an evaluator: the same.
    pub step: Option<String>,
    /// For a refiner. By default, "failed" if there is an attempt, and "start" if not.
    pub stage: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: BTreeMap<String, serde_json::Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub function: Target,
    #[serde(skip_serializing_if = "is_default")]
    pub prompt: Asking,
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Evidence,
    pub attempt: Option<Tried>,
    pub gain: Option<u32>,
    /// By default, a refiner can.
    #[serde(rename = "can-ask")]
    pub can_ask: Option<bool>,
    pub reply: Option<Reply>,
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Vec<PassingTest>,
    #[serde(skip_serializing_if = "is_default")]
    pub observations: Vec<Observation>,
    #[serde(skip_serializing_if = "is_default")]
    pub sources: Sources,
    pub expected: Option<Behaviour>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    pub language: Option<String>,
    pub path: String,
    pub module: Option<String>,
    pub signature: String,
    pub doc: Option<String>,
    pub body: Option<String>,
    pub opening: String,
    pub usages: Vec<String>,
    pub location: Option<Lines>,
    pub facts: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub definitions: Vec<String>,
    pub example: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Lines {
    path: String,
    #[serde(alias = "firstLine")]
    first_line: u32,
    #[serde(alias = "lastLine")]
    last_line: u32,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Asking {
    pub model_continues: bool,
    pub lineage: Vec<String>,
    pub sections: Vec<Part>,
    #[serde(skip_serializing_if = "is_default")]
    pub exchanges: Vec<[String; 2]>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Part {
    kind: String,
    title: String,
    text: String,
    #[serde(default, alias = "isCode", skip_serializing_if = "is_default")]
    is_code: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tried {
    pub answer: String,
    pub source: String,
    pub verdict: Option<Verdict>,
    pub failure_kind: Option<FailureKind>,
    pub failure_message: Option<String>,
}

/// All that a plugin did.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Behaviour {
    /// Why the host stopped it.
    pub stopped: Option<String>,
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub code: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub proposals: Vec<Proposal>,
    #[serde(skip_serializing_if = "is_default")]
    pub actions: Vec<Action>,
    #[serde(skip_serializing_if = "is_default")]
    pub messages: Vec<Message>,
    #[serde(skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, String>,
}

/// How a proposed prompt differs from the given one.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Proposal {
    /// The kinds of the sections that are gone.
    #[serde(skip_serializing_if = "is_default")]
    removed: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    added: Vec<Part>,
    /// Those after the given ones.
    #[serde(skip_serializing_if = "is_default")]
    exchanges: Vec<[String; 2]>,
}

impl Proposal {
    pub fn between(given: &Prompt, proposed: &Prompt) -> Self {
        let removed = given.sections.difference(&proposed.sections).map(|gone| gone.kind.clone());
        let added = proposed.sections.difference(&given.sections).cloned();
        let added =
            added.map(|Section { kind, title, text, is_code }| Part { kind, title, text, is_code });
        let exchanges = proposed.exchanges.iter().skip(given.exchanges.len()).cloned().collect();
        Self { removed: removed.collect(), added: added.collect(), exchanges }
    }
}

impl Fixture {
    pub fn prompt(&self) -> Prompt {
        let Target { path, module, signature, doc, body, opening, usages, location, facts, .. } =
            self.function.clone();
        let function = Function {
            module: module.unwrap_or(path.split('.').next().unwrap_or("").to_owned()),
            location: location.map(|Lines { path, first_line, last_line }| Span {
                path,
                first_line,
                last_line,
            }),
            call: signature,
            path,
            doc,
            body,
            opening,
            usages,
            facts,
            evidence: self.evidence.clone(),
            context: Context {
                definitions: self.function.definitions.clone(),
                example: self.function.example.as_deref().map(Into::into),
            },
            ..Function::default()
        };
        let parts = self.prompt.sections.iter().cloned();
        let sections =
            parts.map(|Part { kind, title, text, is_code }| Section { kind, title, text, is_code });
        Prompt {
            function: Arc::new(function),
            sections: sections.collect(),
            lineage: self.prompt.lineage.clone(),
            exchanges: self.prompt.exchanges.clone(),
        }
    }

    pub fn turn(&self, stage: Stage) -> Turn {
        Turn {
            attempt: self.attempt(),
            gain: self.gain.unwrap_or(0),
            can_ask: self.can_ask.unwrap_or(stage != Stage::Start),
            reply: self.reply.clone().map(|reply| (String::new(), reply)),
            tests: self.tests.as_slice().into(),
            observations: self.observations.as_slice().into(),
            ..Turn::new(stage, self.prompt())
        }
    }

    pub fn attempt(&self) -> Option<Attempt> {
        let Tried { answer, source, verdict, failure_kind, failure_message } =
            self.attempt.as_ref()?;
        let given = failure_kind.is_some() || failure_message.is_some();
        let failure =
            Failure { kind: *failure_kind, message: failure_message.clone().unwrap_or_default() };
        Some(Attempt {
            answer: answer.clone(),
            source: source.clone(),
            verdict: verdict.unwrap_or(Verdict::Failed),
            failure: given.then_some(failure),
        })
    }
}
