//! Asks a model on a server, and learns which parameters it refuses.

use std::cell::{Cell, RefCell};

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::address::{Address, Endpoint};
use super::complaint::{Complaint, Meaning};
use super::http::Http;
use super::service::{Protocol, Service};
use super::{anthropic, openai, responses};
use crate::domain::text::clip;
use crate::domain::{Answer, Event, Problem, Progress, Request};

/// After so many rejections in a row, the fault is not in any one prompt: before the first
/// answer, and after it.
const MOST_REJECTIONS: [u32; 2] = [3, 10];

/// What some models refuse to be told.
const OPTIONAL: [&str; 4] = ["temperature", "seed", "stop", "max_tokens"];

pub struct Client {
    pub identity: String,
    http: Http,
    protocol: Protocol,
    name: String,
    answer_tokens: Option<u32>,
    unwanted: RefCell<Vec<&'static str>>,
    rejections: Cell<u32>,
    last_rejection: RefCell<Option<String>>,
    has_answered: Cell<bool>,
    has_overthought: Cell<bool>,
    progress: Progress,
}

/// Google says to leave the temperature alone from Gemini 3 on, whoever serves the model.
fn loops_when_cold(model: &str) -> bool {
    let model = model.to_lowercase();
    model.split_once("gemini-").is_some_and(|(_, version)| !version.starts_with(['1', '2']))
}

impl Client {
    pub fn new(
        service: &Service,
        name: &str,
        endpoint: &Endpoint,
        progress: &Progress,
    ) -> Result<Self> {
        let address = Address::new(service, name, endpoint)?;
        Ok(Self {
            identity: address.shown(),
            http: Http::new(address, endpoint.timeout, progress)?,
            protocol: service.protocol,
            name: name.to_owned(),
            answer_tokens: service.answer_tokens,
            unwanted: Vec::from_iter(loops_when_cold(name).then_some("temperature")).into(),
            rejections: 0.into(),
            last_rejection: RefCell::default(),
            has_answered: false.into(),
            has_overthought: false.into(),
            progress: progress.clone(),
        })
    }

    pub async fn ask(&self, request: &Request) -> Result<Option<Answer>> {
        let max_tokens = request.max_tokens.or(self.answer_tokens);
        let request = &Request { max_tokens, ..request.clone() };
        loop {
            let unwanted = self.unwanted.borrow().clone();
            let body = self.body(request, &unwanted);
            let complaint = match self.http.post(&body).await {
                Ok((reply, stalls)) => return self.read(request, &reply, stalls),
                Err(complaint) => complaint,
            };
            let is_blamed = |name: &&str| {
                body.get(name).is_some() && !unwanted.contains(name) && complaint.blames(name)
            };
            return match complaint.meaning {
                Meaning::Rejected if let Some(name) = OPTIONAL.into_iter().find(is_blamed) => {
                    self.unwanted.borrow_mut().push(name);
                    continue;
                }
                Meaning::Rejected => self.reject(complaint.message),
                Meaning::TooLong => Ok(Some(Answer { too_long: true, ..Answer::default() })),
                Meaning::Filtered => {
                    self.warn(&complaint.message);
                    Ok(Some(Answer::default()))
                }
                _ => Err(self.give_up(complaint)),
            };
        }
    }

    fn body(&self, request: &Request, unwanted: &[&str]) -> Value {
        let refuses_limit = unwanted.contains(&"max_tokens");
        let mut body = match self.protocol {
            Protocol::Chat => openai::chat(request, refuses_limit),
            Protocol::Completions => openai::completion(request, refuses_limit),
            Protocol::Responses => responses::body(request),
            Protocol::Messages => anthropic::body(request, refuses_limit),
        };
        body["model"] = self.name.as_str().into();
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|name, value| {
                !value.is_null() && (name == "max_tokens" || !unwanted.contains(&name.as_str()))
            });
        }
        body
    }

    fn read(&self, request: &Request, reply: &Value, stalls: u64) -> Result<Option<Answer>> {
        let read = match self.protocol {
            Protocol::Chat | Protocol::Completions => openai::read,
            Protocol::Responses => responses::read,
            Protocol::Messages => anthropic::read,
        };
        let Some(mut answer) = read(reply) else {
            let reply = clip(&reply.to_string(), 200);
            return match self.has_answered.get() {
                true => self.reject(format!("its reply holds no answer: {reply}")),
                false => {
                    Err(anyhow!(reply)
                        .context(self.misfit("does not answer in the expected format")))
                }
            };
        };
        self.has_answered.set(true);
        self.rejections.set(0);
        // A budget must hold with a server that counts nothing, too.
        if answer.tokens() == 0 {
            (answer.input_tokens, answer.output_tokens) = Answer::estimate(request, &answer.text);
        }
        if answer.cut_off && answer.text.is_empty() && !self.has_overthought.replace(true) {
            let warning = "the model used all of an answer's tokens on thinking, and wrote nothing; raise --max-answer-tokens";
            (self.progress)(Event::Warning(warning.into()));
        }
        // What a stalled try cost is never told, so each counts as much as this one.
        answer.input_tokens = answer.input_tokens.saturating_mul(1 + stalls);
        answer.output_tokens = answer.output_tokens.saturating_mul(1 + stalls);
        answer.cost = answer.cost.map(|cost| cost * (1 + stalls) as f64);
        Ok(Some(answer))
    }

    fn reject(&self, message: String) -> Result<Option<Answer>> {
        self.rejections.update(|count| count + 1);
        if self.rejections.get() >= MOST_REJECTIONS[usize::from(self.has_answered.get())] {
            return Err(anyhow!(message).context(self.misfit("rejects every request")));
        }
        self.warn(&message);
        self.last_rejection.replace(Some(message));
        Ok(None)
    }

    pub fn refusal(&self) -> Option<anyhow::Error> {
        let message = self.last_rejection.take().filter(|_| !self.has_answered.get())?;
        Some(anyhow!(message).context(self.misfit("rejects every request")))
    }

    fn warn(&self, message: &str) {
        (self.progress)(Event::Warning(format!("the model rejected a request: {message}")));
    }

    fn give_up(&self, Complaint { meaning, status, message, .. }: Complaint) -> anyhow::Error {
        let (what, hint) = match (meaning, status.map(|status| status.as_u16())) {
            (Meaning::NoAccess, Some(402 | 429 | 500..)) => (
                "got no access to",
                "check the account's quota, or try again later; the answers so far are stored",
            ),
            (Meaning::NoAccess, _) => ("got no access to", self.http.address.key_hint.as_str()),
            (Meaning::NoModel, _) if message.contains("v1/responses") => {
                ("got no answer from", "name it as responses:NAME")
            }
            (Meaning::Stalled, _) => {
                ("got no answer from", "raise --request-timeout, or lower --concurrency")
            }
            (Meaning::NoModel, _) => (
                "got no answer from",
                "check the model's name, and --base-url, which usually ends in /v1",
            ),
            (_, None) => ("cannot reach", "check that the server is running, and check --base-url"),
            _ => ("got no answer from", "try again later; the answers so far are stored"),
        };
        anyhow!(message)
            .context(Problem::environment(format!("{what} the model at {}", self.identity), hint))
    }

    fn misfit(&self, what: &str) -> Problem {
        Problem::environment(
            format!("the model at {} {what}", self.identity),
            "check the model's name, the key and --base-url",
        )
    }
}

/// A message's content: a string, or a list of parts of which only the text counts.
pub(super) fn text_of(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().filter(|part| part["type"] == "text");
    parts.map(|part| &part["text"]).chain([content]).filter_map(Value::as_str).collect()
}
