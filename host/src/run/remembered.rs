//! Puts the store in front of the model and the validator, and shares the cores between them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::setup::Setup;
use super::timeline::Timeline;
use crate::domain::text::{clip, digest};
use crate::domain::{Answer, Function, Outcome, Problem, Request, Spend};
use crate::generate::Model;
use crate::language::{Candidate, Language, Pinned, Tester};
use crate::model::{Provider, Spec};
use crate::store::{Exchange, Store, recording};

/// The source of an answer that came from a file.
const RECORDED: &str = "recorded";

/// Tokens and cost are of this run's own requests.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Those that the model answered in this run.
    pub requests: u64,
    /// Those that the store or a recording answered.
    pub cached: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In dollars, where it is known.
    pub cost: Option<f64>,
}

impl Usage {
    pub fn and(self, other: Self) -> Self {
        Self {
            requests: self.requests.saturating_add(other.requests),
            cached: self.cached.saturating_add(other.cached),
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cost: self.cost.into_iter().chain(other.cost).reduce(|sum, cost| sum + cost),
        }
    }

    pub fn spend(self) -> Spend {
        Spend { tokens: self.input_tokens.saturating_add(self.output_tokens), cost: self.cost }
    }
}

pub struct RememberedModel<'a> {
    setup: &'a Setup,
    cores: &'a Semaphore,
    label: String,
    pub usage: Cell<Usage>,
    /// The keys of the answers that it has given.
    pub used: RefCell<BTreeSet<String>>,
}

impl<'a> RememberedModel<'a> {
    pub fn new(setup: &'a Setup, cores: &'a Semaphore) -> Self {
        Self {
            setup,
            cores,
            label: setup.choices.spec.label(),
            usage: Cell::default(),
            used: RefCell::default(),
        }
    }

    fn recall(&self, key: &str) -> Result<Option<Answer>> {
        let Setup { store, provider, recording, .. } = self.setup;
        // The file comes first, so that everyone who has it gets the same suite.
        let is_final = |one: &&Exchange| provider.is_none() || !one.answer.is_refusal();
        if let Some(exchange) = recording.0.get(key).filter(is_final) {
            store.keep_answer(key, RECORDED, exchange)?;
            return Ok(Some(exchange.answer.clone()));
        }
        let source = provider.as_ref().map(Provider::identity);
        let stored = store.answer(key, source)?;
        // Of the answers that several servers gave, the one that was kept last is exported.
        source
            .zip(stored.as_ref())
            .map_or(Ok(()), |(source, one)| store.keep_answer(key, source, one))?;
        Ok(stored.map(|one| one.answer))
    }

    async fn buy(&self, key: &str, request: &Request) -> Result<Answer> {
        let Setup { store, provider, choices, jobs, .. } = self.setup;
        let Some(provider) = provider else { return Err(self.miss(request)?) };
        if let Some(objection) = &self.setup.objection {
            return Err(objection.clone().into());
        }
        // The embedded model takes them all: its threads stall when they share a core.
        let needed = if matches!(choices.spec, Spec::Local(_)) { *jobs as u32 } else { 0 };
        let _cores = self.cores.acquire_many(needed).await?;
        let given = provider.ask(request).await?;
        // Another run may be set up better, and so asks again after a rejection.
        let source = if given.as_ref().is_some_and(|one| !one.too_long) {
            provider.identity()
        } else {
            "rejected"
        };
        let answer = given.unwrap_or_default();
        let Answer { input_tokens, output_tokens, cost, .. } = self.priced(answer.clone());
        self.usage.update(|usage| {
            usage.and(Usage { requests: 1, cached: 0, input_tokens, output_tokens, cost })
        });
        let exchange = Exchange { model: self.label.clone(), request: request.clone(), answer };
        store.keep_answer(key, source, &exchange)?;
        Ok(exchange.answer)
    }

    fn priced(&self, answer: Answer) -> Answer {
        let price = self.setup.choices.settings.price;
        Answer { cost: price.map(|price| price.of(&answer)).or(answer.cost), ..answer }
    }

    fn miss(&self, request: &Request) -> Result<anyhow::Error> {
        let mut known = self.setup.store.answers()?;
        known.0.extend(self.setup.recording.0.clone());
        let cause = known
            .difference(&self.label, request)
            .map_or("none at all is about that function".into(), |diff| {
                format!("the nearest stored request differs like this:\n{}", clip(&diff, 3000))
            });
        Ok(anyhow!(cause).context(Problem::environment(
            format!("no stored answer fits a request about {}", request.function),
            "use the settings and budgets of the run that was recorded, or run once without --require-cache",
        )))
    }
}

impl Model for RememberedModel<'_> {
    async fn ask(&self, request: &Request) -> Result<Answer> {
        let key = recording::key(&self.label, request);
        let answer = match self.recall(&key)? {
            Some(answer) => {
                self.usage.update(|usage| usage.and(Usage { cached: 1, ..Usage::default() }));
                answer
            }
            None => self.buy(&key, request).await?,
        };
        self.used.borrow_mut().insert(key);
        let lead_in = if self.setup.choices.spec.continues() { request.lead_in() } else { "" };
        Ok(self.priced(Answer { text: format!("{lead_in}{}", answer.text), ..answer }))
    }
}

pub struct RememberedTester<'a> {
    pub language: &'a Language,
    pub fingerprint: String,
    pub store: &'a Store,
    pub cores: &'a Semaphore,
    pub timeline: Timeline,
}

impl<'a> RememberedTester<'a> {
    pub fn new(setup: &'a Setup, cores: &'a Semaphore) -> Result<Self> {
        let Setup { workbench, store, began, .. } = setup;
        let language = &workbench.language;
        Ok(Self {
            language,
            fingerprint: language.fingerprint()?,
            store,
            cores,
            timeline: Timeline::new(*began),
        })
    }
}

#[async_trait(?Send)]
impl Tester for RememberedTester<'_> {
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate> {
        self.language.repair(function, code)
    }

    fn title(&self, source: &str) -> String {
        self.language.title(source)
    }

    fn retitle(&self, source: &str, title: &str) -> Option<String> {
        self.language.retitle(source, title)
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
        let outcome = self.language.validate(source).await?;
        self.store.keep_verdict(&key, outcome.verdict, outcome.failure.as_ref())?;
        if outcome.keepable() {
            self.timeline.add(Instant::now(), &outcome.coverage);
        }
        Ok(outcome)
    }

    async fn pin(&self, source: &str) -> Result<Option<Pinned>> {
        let _core = self.cores.acquire().await?;
        self.language.pin(source).await
    }
}
