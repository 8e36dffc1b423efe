//! One call of a refiner: what it is told, and what it asks the host to do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Attempt, FindingKind, Message, Mutant, Prompt};

/// In the order in which they come. `wit/plugin.wit` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Start,
    Failed,
    Pinned,
    Passed,
    Stalled,
    Gaps,
    Tested,
    Choosing,
}

impl Stage {
    pub const ALL: [Self; 8] = [
        Self::Start,
        Self::Failed,
        Self::Pinned,
        Self::Passed,
        Self::Stalled,
        Self::Gaps,
        Self::Tested,
        Self::Choosing,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.name() == name)
    }
}

#[derive(Clone)]
pub struct Turn {
    pub stage: Stage,
    pub prompt: Prompt,
    pub attempt: Option<Attempt>,
    /// The statements and branches that an answer's tests were the first to reach.
    pub gain: u32,
    pub can_ask: bool,
    /// With the name of the refiner that asked, which alone is called.
    pub reply: Option<(String, Reply)>,
    pub tests: Arc<[PassingTest]>,
    pub observations: Arc<[Observation]>,
}

impl Turn {
    pub fn new(stage: Stage, prompt: Prompt) -> Self {
        let (attempt, gain, can_ask, reply, tests, observations) = Default::default();
        Self { stage, prompt, attempt, gain, can_ask, reply, tests, observations }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub topic: String,
    pub text: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PassingTest {
    /// Its place in its function's trail.
    pub id: u32,
    pub title: String,
    pub source: String,
    pub basis: String,
}

/// A call that the probe has made.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Observation {
    pub call: String,
    pub succeeded: bool,
    pub gives: Option<String>,
}

/// What a refiner asks for, apart from prompts. These are also the forms of a plugin's fixtures.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case", deny_unknown_fields)]
pub enum Action {
    Ask { topic: String, messages: Vec<Message>, one_line: bool },
    Offer(String),
    ProposeMutant(Mutant),
    Submit(String),
    Report { kind: FindingKind, property: String, evidence: String, test: String },
    Reject { id: u32, why: String },
    Retitle { id: u32, title: String },
}

/// All that one refiner asked for in one call.
#[derive(Default)]
pub struct Advice {
    pub refiner: String,
    /// Each lineage ends in that refiner.
    pub prompts: Vec<Prompt>,
    pub actions: Vec<Action>,
}
