//! Asks a language model: a hosted one, or the one that runs on this machine.

mod http;
mod local;
mod openai;
mod spec;

use anyhow::Result;

use crate::domain::{Answer, Progress, Request};
use crate::tools::{Cache, Node};
pub use http::Endpoint;
pub use spec::Spec;

pub enum Provider {
    OpenAi(openai::Client),
    Embedded(local::Embedded),
}

/// What a provider may need of the machine.
pub struct Means<'a> {
    pub endpoint: &'a Endpoint,
    pub cache: &'a Cache,
    pub node: &'a Node,
    pub threads: usize,
    pub progress: &'a Progress,
}

impl Provider {
    /// Fetches what the first request will need. None for [`Spec::None`].
    pub async fn prepare(spec: &Spec, means: &Means<'_>) -> Result<Option<Self>> {
        Ok(Some(match spec {
            Spec::None => return Ok(None),
            Spec::Local(weights) => Self::Embedded(local::Embedded::prepare(weights, means).await?),
            Spec::Chat(name) => Self::OpenAi(openai::Client::new(openai::Protocol::Chat, name, means)?),
            Spec::Completions(name) => Self::OpenAi(openai::Client::new(openai::Protocol::Completions, name, means)?),
        }))
    }

    /// Stored answers are reused for as long as this stays the same.
    pub fn identity(&self) -> &str {
        match self {
            Self::OpenAi(client) => &client.identity,
            Self::Embedded(model) => &model.identity,
        }
    }

    /// The answer leaves out any lead-in. An error means that no later request could succeed.
    pub async fn ask(&self, request: &Request) -> Result<Answer> {
        match self {
            Self::OpenAi(client) => client.ask(request).await,
            Self::Embedded(model) => model.ask(request).await,
        }
    }
}
