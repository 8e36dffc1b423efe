//! What is sent to a model, and what comes back.

use serde::{Deserialize, Serialize};

use super::{Message, Role};

/// A request for one completion.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    pub messages: Vec<Message>,
    pub temperature: f64,
    /// Differs between the samples of one prompt.
    pub seed: u32,
    /// None leaves the length to the model's own default.
    pub max_tokens: Option<u32>,
}

impl Request {
    /// The start of the answer that the template wrote for the model to go on from.
    pub fn lead_in(&self) -> &str {
        self.messages.last().filter(|last| last.role == Role::Assistant).map_or("", |m| &m.text)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub text: String,
    /// Whether the token limit ended it.
    pub cut_off: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
}
