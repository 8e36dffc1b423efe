//! Puts the store in front of the model and the validator, and shares the cores between them.

use std::cell::Cell;

use anyhow::{Context, Result};
use serde::Serialize;
use tokio::sync::Semaphore;

use crate::domain::text::digest;
use crate::domain::{Answer, Function, Outcome, Request};
use crate::generate::Model;
use crate::language::js::JavaScript;
use crate::language::{Candidate, Pinned, Tester};
use crate::model::Provider;
use crate::store::Store;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Those that the model answered in this run.
    pub requests: u64,
    /// Those that the store answered.
    pub cached: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

pub struct RememberedModel<'a> {
    pub provider: Option<&'a Provider>,
    pub continues: bool,
    pub store: &'a Store,
    pub cores: &'a Semaphore,
    /// The embedded model takes them all: its threads stall when they share a core.
    pub cores_needed: u32,
    pub usage: Cell<Usage>,
}

impl Model for RememberedModel<'_> {
    async fn ask(&self, request: &Request) -> Result<Answer> {
        let provider = self.provider.context("there is no model")?;
        let key = digest([provider.identity(), &serde_json::to_string(request)?]);
        let answer = if let Some(answer) = self.store.answer(&key)? {
            self.usage.update(|usage| Usage { cached: usage.cached + 1, ..usage });
            answer
        } else {
            let _cores = self.cores.acquire_many(self.cores_needed).await?;
            let answer = provider.ask(request).await?;
            self.usage.update(|usage| Usage {
                requests: usage.requests + 1,
                input_tokens: usage
                    .input_tokens
                    .saturating_add(answer.as_ref().map_or(0, |answer| answer.input_tokens)),
                output_tokens: usage
                    .output_tokens
                    .saturating_add(answer.as_ref().map_or(0, |answer| answer.output_tokens)),
                ..usage
            });
            // A rejection is not stored, since another run may be set up better.
            let Some(answer) = answer else { return Ok(Answer::default()) };
            self.store.keep_answer(&key, &answer)?;
            answer
        };
        let lead_in = if self.continues { request.lead_in() } else { "" };
        Ok(Answer { text: format!("{lead_in}{}", answer.text), ..answer })
    }
}

pub struct RememberedTester<'a> {
    pub js: &'a JavaScript,
    pub fingerprint: String,
    pub store: &'a Store,
    pub cores: &'a Semaphore,
}

impl Tester for RememberedTester<'_> {
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate> {
        self.js.repair(function, code)
    }

    /// A test that passed before runs again, for its coverage and because it may be kept.
    async fn validate(&self, source: &str) -> Result<Outcome> {
        let key = digest([&self.fingerprint, source]);
        let stored = self.store.verdict(&key)?.map(|(verdict, failure)| Outcome {
            verdict,
            failure,
            ..Outcome::default()
        });
        if let Some(outcome) = stored.filter(|outcome| !outcome.keepable()) {
            return Ok(outcome);
        }
        let _core = self.cores.acquire().await?;
        let outcome = self.js.validate(source).await?;
        self.store.keep_verdict(&key, outcome.verdict, outcome.failure.as_ref())?;
        Ok(outcome)
    }

    async fn pin(&self, source: &str) -> Result<Option<Pinned>> {
        let _core = self.cores.acquire().await?;
        self.js.pin(source).await
    }
}
