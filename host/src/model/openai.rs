//! OpenAI's chat and completions protocols, which most servers speak.

use std::cell::{Cell, RefCell};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::http::{Endpoint, Http, Reply};
use crate::domain::text::clip;
use crate::domain::{Answer, Event, Problem, Progress, Request};

const USUAL_URL: &str = "https://api.openai.com/v1";

/// A completion model's own default is a few words.
const COMPLETION_TOKENS: u32 = 512;

/// After so many rejections with no answer between, the fault is not in any one prompt.
const MOST_REJECTIONS: u32 = 3;

/// What some models refuse to be told.
const OPTIONAL: [&str; 4] = ["temperature", "seed", "stop", "max_tokens"];

#[derive(Clone, Copy)]
pub enum Protocol {
    Chat,
    Completions,
}

pub struct Client {
    pub identity: String,
    http: Http,
    protocol: Protocol,
    name: String,
    unwanted: RefCell<Vec<&'static str>>,
    /// None once there has been an answer.
    rejections: Cell<Option<u32>>,
    progress: Progress,
}

impl Client {
    pub fn new(
        protocol: Protocol,
        name: &str,
        endpoint: &Endpoint,
        progress: &Progress,
    ) -> Result<Self> {
        let path = match protocol {
            Protocol::Chat => "chat/completions",
            Protocol::Completions => "completions",
        };
        let http = Http::new(endpoint, USUAL_URL, path, "OPENAI_API_KEY", progress)?;
        let identity = format!("{} {name}", http.address());
        Ok(Self {
            identity,
            http,
            protocol,
            name: name.to_owned(),
            unwanted: RefCell::default(),
            rejections: Some(0).into(),
            progress: progress.clone(),
        })
    }

    pub fn address(&self) -> String {
        self.http.address()
    }

    pub async fn ask(&self, request: &Request) -> Result<Option<Answer>> {
        loop {
            let body = self.body(request);
            let (message, parameter) = match self.http.post(&body).await? {
                Reply::Accepted(reply) => return self.read(&reply).map(Some),
                Reply::Rejected { message, parameter } => (message, parameter),
            };
            let blamed = |name: &&str| {
                body.get(name).is_some()
                    && parameter
                        .as_deref()
                        .map_or(message.contains(&format!("\"{name}\"")), |parameter| {
                            parameter == *name
                        })
            };
            if let Some(name) = OPTIONAL.into_iter().find(blamed) {
                self.unwanted.borrow_mut().push(name);
                continue;
            }
            self.rejections.set(self.rejections.get().map(|count| count + 1));
            if self.rejections.get().is_some_and(|count| count >= MOST_REJECTIONS) {
                return Err(anyhow!(message).context(self.misfit("rejects every request")));
            }
            (self.progress)(Event::Warning(format!("the model rejected a request: {message}")));
            return Ok(None);
        }
    }

    fn body(&self, request: &Request) -> Value {
        let mut body = json!({ "model": self.name, "temperature": request.temperature, "seed": request.seed, "max_tokens": request.max_tokens });
        match self.protocol {
            Protocol::Chat => {
                body["messages"] = request
                    .messages
                    .iter()
                    .map(|message| json!({ "role": message.role, "content": message.text }))
                    .collect();
                // Reasoning models know the limit only by this name, and some servers only by the other.
                if self.unwanted.borrow().contains(&"max_tokens") {
                    body["max_completion_tokens"] = request.max_tokens.into();
                }
            }
            Protocol::Completions => {
                body["prompt"] = request
                    .messages
                    .iter()
                    .map(|message| message.text.as_str())
                    .collect::<Vec<_>>()
                    .join("\n")
                    .into();
                body["max_tokens"] = request.max_tokens.unwrap_or(COMPLETION_TOKENS).into();
                // The end of the outermost block, past which it would wander on.
                body["stop"] = json!(["\n});", "\n```"]);
            }
        }
        let fields = body.as_object().into_iter().flatten();
        fields
            .filter(|(name, value)| {
                !value.is_null() && !self.unwanted.borrow().contains(&name.as_str())
            })
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    fn read(&self, reply: &Value) -> Result<Answer> {
        if !reply["choices"].is_array() {
            return Err(anyhow!(clip(&reply.to_string(), 200))
                .context(self.misfit("does not answer in OpenAI's format")));
        }
        self.rejections.set(None);
        let choice = &reply["choices"][0];
        let tokens = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
        Ok(Answer {
            text: choice["message"]["content"]
                .as_str()
                .or(choice["text"].as_str())
                .unwrap_or("")
                .to_owned(),
            cut_off: choice["finish_reason"] == "length",
            input_tokens: tokens("prompt_tokens"),
            output_tokens: tokens("completion_tokens"),
        })
    }

    fn misfit(&self, what: &str) -> Problem {
        Problem::environment(
            format!("the model at {} {what}", self.http.address()),
            "check the model's name, the key and --base-url",
        )
    }
}
