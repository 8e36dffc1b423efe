//! Posts JSON to a provider: retries what is temporary, bounds the reply, and keeps the key out of it.

use std::cell::Cell;
use std::time::Duration;

use anyhow::Result;
use backon::{ExponentialBuilder, Retryable};
use reqwest::{Client, Response, redirect};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::address::Address;
use super::complaint::{Complaint, Meaning};
use crate::domain::text::clip;
use crate::domain::{Event, Progress};
use crate::tools::download;

const REPLY_LIMIT_MIB: usize = 4;
const USUAL_TIMEOUT: Duration = Duration::from_secs(300);

/// A server that asks for more has no quota left for now.
const LONGEST_PAUSE: Duration = Duration::from_secs(900);

/// How often a request is tried: with no reply at all, with errors, and with errors from a server
/// that answers other requests meanwhile or says when to come back.
const MOST_TRIES: [usize; 3] = [3, 7, 20];

/// Each may be paid for.
const MOST_STALLS: u64 = 3;

pub struct Http {
    client: Client,
    pub address: Address,
    /// No request starts before this, once the server has asked for a pause.
    resume_at: Cell<Instant>,
    /// How many requests it has accepted.
    pub accepted: Cell<usize>,
    progress: Progress,
}

impl Http {
    pub fn new(address: Address, timeout: Option<Duration>, progress: &Progress) -> Result<Self> {
        let client = download::client().timeout(timeout.unwrap_or(USUAL_TIMEOUT));
        Ok(Self {
            client: client.redirect(redirect::Policy::none()).build()?,
            address,
            resume_at: Instant::now().into(),
            accepted: 0.into(),
            progress: progress.clone(),
        })
    }

    /// The reply, and how many tries stalled before it.
    pub async fn post(&self, body: &Value) -> Result<(Value, u64), Complaint> {
        let (before, mut tries, mut stalls) = (self.accepted.get(), 0, 0);
        let backoff = ExponentialBuilder::default()
            .with_min_delay(Duration::from_millis(400))
            .with_max_delay(Duration::from_secs(15))
            .with_jitter()
            .without_max_times();
        let reply = (|| self.post_once(body))
            .retry(backoff)
            .when(|complaint| {
                if complaint.meaning == Meaning::Stalled {
                    stalls += 1;
                    return stalls < MOST_STALLS;
                }
                tries += 1;
                let is_alive =
                    self.accepted.get() > before || self.resume_at.get() > Instant::now();
                let has_replied = complaint.status.is_some() || self.accepted.get() > 0;
                let patience = if is_alive { 2 } else { usize::from(has_replied) };
                complaint.meaning == Meaning::Temporary && tries < MOST_TRIES[patience]
            })
            .notify(|Complaint { message, .. }, _| {
                (self.progress)(Event::Detail(format!(
                    "the request will be tried again: {message}"
                )))
            })
            .await?;
        Ok((reply, stalls))
    }

    async fn post_once(&self, body: &Value) -> Result<Value, Complaint> {
        while self.resume_at.get() > Instant::now() {
            sleep_until(self.resume_at.get()).await;
        }
        let request =
            self.client.post(self.address.url.clone()).headers(self.address.headers.clone());
        let response = request.json(body).send().await.map_err(|error| self.broken(error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let whole = self.read(response).await?;
        let text = self.address.redact(whole.clone());
        let json = serde_json::from_str(&text).unwrap_or(Value::Null);
        let Some(mut complaint) = Complaint::of(status, &headers, &json, &text) else {
            if json.is_null() {
                let meaning =
                    if self.accepted.get() > 0 { Meaning::Temporary } else { Meaning::NoModel };
                let message = format!("its reply is not JSON: {}", clip(text.trim(), 200));
                return Err(Complaint::new(meaning, Some(status), message));
            }
            self.accepted.update(|count| count + 1);
            let answer = self.address.redact_answer(whole, &body.to_string());
            return Ok(serde_json::from_str(&answer).unwrap_or(json));
        };
        if let Some(pause) = complaint.pause.filter(|_| complaint.meaning == Meaning::Temporary) {
            let (seconds, is_new) = (pause.as_secs(), self.resume_at.get() <= Instant::now());
            if pause > LONGEST_PAUSE {
                complaint.meaning = Meaning::NoAccess;
                complaint.message += &format!(" (it asks for a pause of {} min)", seconds / 60);
                return Err(complaint);
            } else if is_new && seconds >= 5 {
                (self.progress)(Event::Note(format!("Waiting {seconds} s, as the provider asks")));
            }
            self.resume_at.update(|known| known.max(Instant::now() + pause));
        }
        Err(complaint)
    }

    async fn read(&self, mut response: Response) -> Result<String, Complaint> {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            bytes.extend(chunk);
            if bytes.len() > REPLY_LIMIT_MIB << 20 {
                let message =
                    format!("its reply is longer than the limit of {REPLY_LIMIT_MIB} MiB");
                return Err(Complaint::new(Meaning::Rejected, Some(response.status()), message));
            }
        }
        // Written anew, JSON has no escapes that would hide a key.
        let plain = serde_json::from_slice::<Value>(&bytes).map(|json| json.to_string());
        Ok(plain.unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn broken(&self, error: reqwest::Error) -> Complaint {
        if error.is_timeout() && !error.is_connect() {
            let message = "it did not answer within --request-timeout".to_owned();
            return Complaint::new(Meaning::Stalled, None, message);
        }
        let message = format!("{:#}", anyhow::Error::from(error.without_url()));
        Complaint::new(Meaning::Temporary, None, self.address.redact(message))
    }
}
