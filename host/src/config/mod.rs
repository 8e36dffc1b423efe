//! Settings, from flags and `testwright.toml`, and the other TOML files that users keep.

pub mod document;
mod edit;
mod grants;
pub mod lock;
mod percent;
mod price;
mod reference;
mod strategy;

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Deserializer};

use crate::domain::Framework;
pub use edit::write_plugins;
pub use grants::{Grant, Granted, Trusted};
pub use lock::{Lock, Pin};
pub use percent::Percent;
pub use price::{Dollars, Price};
pub use reference::Reference;
pub use strategy::Strategy;

pub const FILE: &str = "testwright.toml";

/// By plugin, then by setting.
pub type PluginSettings = BTreeMap<String, BTreeMap<String, serde_json::Value>>;

/// What one source of settings says. Nothing here can widen the sandbox, since a package's
/// own file is one of the sources.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub version: u32,
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// These may hold secrets, so no file gives them.
    #[serde(skip)]
    pub headers: Vec<String>,
    #[serde(deserialize_with = "written_duration")]
    pub request_timeout: Option<Duration>,
    pub context_tokens: Option<NonZeroU32>,
    pub price: Option<Price>,
    /// A file of recorded ones.
    pub answers: Option<PathBuf>,
    pub strategy: Option<Reference>,
    pub plugins: Vec<Reference>,
    pub functions: Vec<String>,
    pub exclude: Vec<String>,
    pub framework: Option<Framework>,
    pub build_tags: Vec<String>,
    #[serde(deserialize_with = "written_duration")]
    pub call_limit: Option<Duration>,
    #[serde(deserialize_with = "written_duration")]
    pub time_limit: Option<Duration>,
    pub max_requests: Option<usize>,
    pub max_tokens: Option<u64>,
    pub max_cost: Option<Dollars>,
    pub max_executions: Option<usize>,
    pub max_answer_tokens: Option<NonZeroU32>,
    pub probe: Option<bool>,
    pub pin: Option<bool>,
    pub mutation: Option<bool>,
    pub all_findings: Option<bool>,
    /// The ids of findings that are no bugs.
    pub dismissed: Vec<String>,
    pub min_coverage: Option<Percent>,
    pub min_mutation: Option<Percent>,
    pub seed: Option<u64>,
    pub jobs: Option<NonZeroU16>,
    pub concurrency: Option<NonZeroU16>,
    pub settings: PluginSettings,
}

impl Settings {
    /// Those of the package's `testwright.toml`, if it has one.
    pub fn of_package(root: &Path) -> Result<Self> {
        let file = document::find(root, FILE)?;
        let mut settings: Self =
            if file.exists() { document::read(&file)? } else { Self::default() };
        for reference in settings.strategy.iter_mut().chain(&mut settings.plugins) {
            *reference = reference.clone().within(root);
        }
        settings.answers = settings.answers.map(|file| root.join(file));
        Ok(settings)
    }

    /// These, and `weaker` where these say nothing. Plugins add up.
    pub fn or(self, weaker: Self) -> Self {
        let either = |ours: Vec<String>, theirs| if ours.is_empty() { theirs } else { ours };
        Self {
            version: weaker.version,
            model: self.model.or(weaker.model),
            base_url: self.base_url.or(weaker.base_url),
            headers: self.headers,
            request_timeout: self.request_timeout.or(weaker.request_timeout),
            context_tokens: self.context_tokens.or(weaker.context_tokens),
            price: self.price.or(weaker.price),
            answers: self.answers.or(weaker.answers),
            strategy: self.strategy.or(weaker.strategy),
            plugins: [weaker.plugins, self.plugins].concat(),
            functions: either(self.functions, weaker.functions),
            exclude: either(self.exclude, weaker.exclude),
            framework: self.framework.or(weaker.framework),
            build_tags: either(self.build_tags, weaker.build_tags),
            call_limit: self.call_limit.or(weaker.call_limit),
            time_limit: self.time_limit.or(weaker.time_limit),
            max_requests: self.max_requests.or(weaker.max_requests),
            max_tokens: self.max_tokens.or(weaker.max_tokens),
            max_cost: self.max_cost.or(weaker.max_cost),
            max_executions: self.max_executions.or(weaker.max_executions),
            max_answer_tokens: self.max_answer_tokens.or(weaker.max_answer_tokens),
            probe: self.probe.or(weaker.probe),
            pin: self.pin.or(weaker.pin),
            mutation: self.mutation.or(weaker.mutation),
            all_findings: self.all_findings.or(weaker.all_findings),
            dismissed: [weaker.dismissed, self.dismissed].concat(),
            min_coverage: self.min_coverage.or(weaker.min_coverage),
            min_mutation: self.min_mutation.or(weaker.min_mutation),
            seed: self.seed.or(weaker.seed),
            jobs: self.jobs.or(weaker.jobs),
            concurrency: self.concurrency.or(weaker.concurrency),
            settings: overlay(weaker.settings, self.settings),
        }
    }
}

pub fn overlay(mut under: PluginSettings, over: PluginSettings) -> PluginSettings {
    over.into_iter().for_each(|(plugin, values)| under.entry(plugin).or_default().extend(values));
    under
}

/// Such as `90s` or `1h 30m`, of at most a year.
pub fn duration(text: &str) -> Result<Duration, String> {
    let parsed = humantime::parse_duration(text)
        .ok()
        .filter(|duration| duration.as_secs() <= 366 * 24 * 3600);
    parsed.ok_or_else(|| {
        "write a time with its unit, such as 30s, 10m or 2h, of at most a year".to_owned()
    })
}

pub fn written_duration<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    duration(value.as_str().unwrap_or("")).map(Some).map_err(serde::de::Error::custom)
}
