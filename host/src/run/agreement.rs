//! A file that came with the package may choose a hosted model only once the user has agreed.

use anyhow::{Result, ensure};

use super::setup::Choices;
use crate::config::{self, Settings, Trusted};
use crate::domain::Problem;
use crate::domain::text::digest;
use crate::model::Spec;
use crate::plugin::{Consent, Roster};

/// All of a file that says where code goes and how much is spent, as its lines would read.
fn terms(file: &Settings) -> Vec<String> {
    let time = |limit| humantime::format_duration(limit).to_string();
    let all = [
        ("model", file.model.clone()),
        (
            "base-url",
            file.base_url.as_deref().map(|url| url.split('?').next().unwrap_or(url).into()),
        ),
        ("time-limit", file.time_limit.map(time)),
        ("max-requests", file.max_requests.map(|most| most.to_string())),
        ("max-tokens", file.max_tokens.map(|most| most.to_string())),
        ("max-cost", file.max_cost.map(|most| most.0.to_string())),
        ("max-executions", file.max_executions.map(|most| most.to_string())),
    ];
    all.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}", value?))).collect()
}

impl Choices {
    /// The agreement is to these terms in this folder, so a change to them asks again. Where nobody
    /// can be asked, it gives the error for the first request: stored answers cost nothing.
    pub fn obtain_agreement(&self, roster: &Roster, consent: &Consent) -> Result<Option<Problem>> {
        let is_named = self.model_given || self.endpoint.base_url.is_some();
        let is_users = is_named && !self.endpoint.from_package;
        if !matches!(self.spec, Spec::Hosted(..)) || is_users || consent.trusts_settings {
            return Ok(None);
        }
        let (file, root) = &self.file;
        let (terms, strategy) = (terms(file), &roster.strategy);
        let rest = (&file.base_url, file.price, file.max_answer_tokens, file.concurrency);
        let rest = format!("{rest:?} {:?}", (strategy.samples(), strategy.temperatures()));
        let (folder, key) = (root.display().to_string(), digest(terms.iter().chain([&rest])));
        if Trusted::holds(&folder, &key)? {
            return Ok(None);
        }
        let wants = format!(
            "{} would send the package's code to {}, which may cost money ({})",
            config::FILE,
            self.model,
            terms.join(", ")
        );
        let question = format!("{wants}. Agree, for this folder?");
        let hint = "if you agree, pass --trust-settings, or run it once in a terminal; --model none asks no model";
        let Some(ask) = consent.ask else { return Ok(Some(Problem::input(wants, hint))) };
        ensure!(ask(&question), Problem::input(wants, hint));
        Trusted::add(folder, key).map(|()| None)
    }
}
