//! Asks a language model: a hosted one, or the one that runs on this machine.

mod address;
mod anthropic;
mod complaint;
mod hosted;
mod http;
mod local;
mod openai;
mod responses;
mod service;
mod spec;

use anyhow::Result;

use crate::domain::{Answer, Progress, Request};
use crate::tools::{Cache, Node};
pub use address::Endpoint;
pub use spec::{Spec, Weights};

pub enum Provider {
    Hosted(Box<hosted::Client>),
    Embedded(Box<local::Embedded>),
}

/// What a provider may need of the machine.
pub struct Means<'a> {
    pub endpoint: &'a Endpoint,
    pub cache: &'a Cache,
    /// None if it has yet to be looked for.
    pub node: Option<&'a Node>,
    pub threads: usize,
    pub progress: &'a Progress,
}

impl Provider {
    /// Fetches what the first request will need. None for [`Spec::None`].
    pub async fn prepare(spec: &Spec, means: &Means<'_>) -> Result<Option<Self>> {
        Ok(Some(match spec {
            Spec::None => return Ok(None),
            Spec::Local(weights) => {
                Self::Embedded(local::Embedded::prepare(weights, means).await?.into())
            }
            Spec::Hosted(service, name) => Self::Hosted(
                hosted::Client::new(service, name, means.endpoint, means.progress)?.into(),
            ),
        }))
    }

    /// Stored answers are reused for as long as this stays the same.
    pub fn identity(&self) -> &str {
        match self {
            Self::Hosted(client) => &client.identity,
            Self::Embedded(model) => &model.identity,
        }
    }

    /// The error to end with, if it has rejected requests and answered none.
    pub fn refusal(&self) -> Option<anyhow::Error> {
        if let Self::Hosted(client) = self { client.refusal() } else { None }
    }

    /// The answer leaves out any lead-in. None if this one request was rejected; an error means
    /// that no later one could succeed.
    pub async fn ask(&self, request: &Request) -> Result<Option<Answer>> {
        match self {
            Self::Hosted(client) => client.ask(request).await,
            Self::Embedded(model) => model.ask(request).await.map(Some),
        }
    }
}

/// What is known of a model without fetching it or asking it anything.
pub fn status(spec: &Spec, endpoint: &Endpoint, cache: &Cache) -> Result<String> {
    match spec {
        Spec::None => Ok("the probe will run alone".to_owned()),
        Spec::Local(weights) if local::is_ready(weights, cache)? => {
            Ok("ready, and no code leaves this machine".to_owned())
        }
        Spec::Local(_) => {
            Ok("it will be downloaded on first use, and no code leaves this machine".to_owned())
        }
        Spec::Hosted(service, name) => Ok(format!(
            "code will be sent to {}",
            address::Address::new(service, name, endpoint)?.shown()
        )),
    }
}

/// Whether a model could not be fetched only for want of a network.
pub fn is_offline(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let failed = cause.downcast_ref::<reqwest::Error>();
        failed.is_some_and(|one| one.is_connect() || one.is_timeout())
            || cause.to_string() == local::OFFLINE
    })
}
