//! What is sent to a model, and what comes back.

use serde::{Deserialize, Serialize};

use super::{Message, Role};

const BYTES_PER_TOKEN: u64 = 3;

/// A request for one completion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The path of the function that it is about.
    pub function: String,
    pub messages: Vec<Message>,
    pub temperature: f64,
    /// Differs between the samples of one prompt.
    pub seed: u32,
    /// None leaves the length to the model's own default.
    pub max_tokens: Option<u32>,
    /// Whether the answer may end with its first line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_line: bool,
}

impl Request {
    /// The start of the answer that the template wrote for the model to go on from.
    pub fn lead_in(&self) -> &str {
        self.messages.last().filter(|last| last.role == Role::Assistant).map_or("", |m| &m.text)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Answer {
    pub text: String,
    /// Whether the token limit ended it.
    pub cut_off: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In dollars, where it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Whether the model refused the prompt for its length.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub too_long: bool,
}

/// What some answers came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spend {
    pub tokens: u64,
    pub cost: Option<f64>,
}

/// On the high side, for code.
pub fn tokens_in(messages: &[Message]) -> u64 {
    messages.iter().map(|message| message.text.len() as u64 / BYTES_PER_TOKEN + 4).sum()
}

impl Answer {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// Whether it stands for a request that was turned down, and cost nothing.
    pub fn is_refusal(&self) -> bool {
        self.text.is_empty() && self.tokens() == 0
    }

    /// The tokens in and out, by their length.
    pub fn estimate(request: &Request, text: &str) -> (u64, u64) {
        (tokens_in(&request.messages), text.len() as u64 / BYTES_PER_TOKEN)
    }
}

impl Spend {
    pub fn and(self, answer: &Answer) -> Self {
        self.plus(Self { tokens: answer.tokens(), cost: answer.cost })
    }

    pub fn plus(self, other: Self) -> Self {
        let cost = self.cost.into_iter().chain(other.cost).reduce(|sum, cost| sum + cost);
        Self { tokens: self.tokens.saturating_add(other.tokens), cost }
    }
}

impl std::fmt::Display for Spend {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} tokens", self.tokens)?;
        self.cost.map_or(Ok(()), |cost| {
            write!(formatter, ", ${cost:.*}", if cost < 1.0 { 4 } else { 2 })
        })
    }
}
