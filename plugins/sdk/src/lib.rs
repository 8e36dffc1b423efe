//! Write a Testwright plugin in Rust: implement [`Refiner`], [`Template`], [`Collector`] or
//! [`Evaluator`], then name the type in [`export!`].

#[doc(hidden)]
pub mod bindings;
#[doc(hidden)]
pub mod export;

pub use bindings::host::{Attempt, Prompt, Run, Step, Target, log};
pub use bindings::types::{
    Finding, Line, Message, Mutant, Observation, Question, Reply, Role, Section, Span, Test,
};

/// The package's source files. Needs `permissions = ["sources"]` in `plugin.toml`.
pub mod sources {
    pub use crate::bindings::sources::{files, read, search};
}

/// Any error converts with `?`, and its text is shown to the user.
pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Decides what to ask the model next.
pub trait Refiner {
    /// Proposes any number of prompts through [`Turn::propose`].
    fn refine(turn: &Turn) -> Result<()>;
}

/// Turns prompts into messages, and answers into test files.
pub trait Template {
    /// The messages to send.
    fn render(prompt: &Prompt) -> Result<Vec<Message>>;

    /// The test files in an answer; by default, the code that the host finds in it.
    fn extract(prompt: &Prompt, answer: &str) -> Result<Vec<String>> {
        Ok(prompt.target().find_code(answer))
    }
}

/// Writes reports.
pub trait Collector {
    /// Reads [`Run::json`] and writes files with [`Run::emit`].
    fn collect(run: &Run) -> Result<()>;
}

/// Checks a step of a scenario.
pub trait Evaluator {
    /// Reads [`Step::json`], and gives a score from 0 to 1.
    fn evaluate(step: &Step) -> Result<f64>;
}

/// The value of a setting that `plugin.toml` declares.
pub fn setting<T: serde::de::DeserializeOwned>(name: &str) -> Result<T> {
    let json = bindings::host::setting(name)
        .ok_or_else(|| format!("plugin.toml declares no setting `{name}`"))?;
    serde_json::from_str(&json).map_err(|error| format!("setting `{name}`: {error}").into())
}

/// One call of a refiner.
pub struct Turn(bindings::host::Turn);

impl Turn {
    /// Why the refiner is called: one of the `stages` in its manifest.
    pub fn stage(&self) -> String {
        self.0.stage()
    }

    /// Whether a test of this prompt has just been refused.
    pub fn failed(&self) -> bool {
        self.stage() == "failed"
    }

    /// The prompt to refine.
    pub fn prompt(&self) -> Prompt {
        self.0.prompt()
    }

    /// The function under test.
    pub fn target(&self) -> Target {
        self.prompt().target()
    }

    /// The test that the stage "failed", "pinned" or "passed" is about.
    pub fn attempt(&self) -> Option<Attempt> {
        self.0.attempt()
    }

    /// Queues a prompt.
    pub fn propose(&self, prompt: Prompt) {
        self.0.propose(&prompt);
    }

    /// Queues a question for the model. The answer comes in a later call, as `reply`.
    pub fn ask(&self, question: Question) {
        self.0.ask(&question);
    }
}

/// The rest of a turn's methods are the generated ones.
impl std::ops::Deref for Turn {
    type Target = bindings::host::Turn;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Question {
    /// One message, for an answer of any length.
    pub fn new(topic: impl Into<String>, text: impl Into<String>) -> Self {
        Self { topic: topic.into(), messages: vec![Message::user(text)], one_line: false }
    }
}

impl Prompt {
    /// Whether it has a section of this kind.
    pub fn has(&self, kind: &str) -> bool {
        self.sections().iter().any(|section| section.kind == kind)
    }

    /// This prompt and one more section.
    pub fn with(&self, section: Section) -> Prompt {
        self.with_section(&section)
    }

    /// This prompt less the failed test and its error.
    pub fn without_retry(&self) -> Prompt {
        self.without_kind("failed-test").without_kind("failure")
    }
}

impl Section {
    /// A section of prose.
    pub fn text(kind: &str, title: &str, text: impl Into<String>) -> Self {
        Self { kind: kind.into(), title: title.into(), text: text.into(), is_code: false }
    }

    /// A section of source code.
    pub fn code(kind: &str, title: &str, text: impl Into<String>) -> Self {
        Self { is_code: true, ..Self::text(kind, title, text) }
    }
}

impl Message {
    /// Standing instructions.
    pub fn system(text: impl Into<String>) -> Self {
        Self { role: Role::System, text: text.into() }
    }

    /// The request.
    pub fn user(text: impl Into<String>) -> Self {
        Self { role: Role::User, text: text.into() }
    }

    /// Words of the model; as the last message, the start of its answer.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self { role: Role::Assistant, text: text.into() }
    }
}
