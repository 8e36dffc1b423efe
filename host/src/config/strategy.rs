//! A strategy: which plugins run, in what order, and how the model is sampled.

use std::num::NonZeroU8;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{PluginSettings, Reference, document, overlay};
use crate::domain::Problem;

/// Strangers write these, so it has no key for an endpoint, a command, a path or a grant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Strategy {
    version: u32,
    pub name: Option<String>,
    pub description: Option<String>,
    pub extends: Option<Reference>,
    pub template: Option<Reference>,
    pub completion_template: Option<Reference>,
    pub refiners: Option<Vec<Reference>>,
    pub collectors: Option<Vec<Reference>>,
    /// Of any kind, after those above and those of the strategy that it extends.
    pub plugins: Vec<Reference>,
    temperatures: Option<Vec<f64>>,
    samples: Option<NonZeroU8>,
    probe: Option<bool>,
    pin: Option<bool>,
    ask_for_tests: Option<bool>,
    pub settings: PluginSettings,
}

impl Strategy {
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let strategy: Self = document::parse_bytes(bytes, name)?;
        let temperatures = strategy.temperatures();
        ensure!(
            !temperatures.is_empty()
                && temperatures.iter().all(|degrees| (0.0..=2.0).contains(degrees)),
            Problem::input(
                format!("cannot use the temperatures in {name}"),
                "list one or more numbers from 0 to 2"
            )
        );
        Ok(Self { version: document::VERSION, ..strategy })
    }

    /// This one, and `base` where this says nothing.
    pub fn over(self, base: Self) -> Self {
        let own_template = self.template.is_some();
        Self {
            extends: base.extends,
            template: self.template.or(base.template),
            completion_template: self
                .completion_template
                .or(base.completion_template.filter(|_| !own_template)),
            refiners: self.refiners.or(base.refiners),
            collectors: self.collectors.or(base.collectors),
            plugins: [base.plugins, self.plugins].concat(),
            temperatures: self.temperatures.or(base.temperatures),
            samples: self.samples.or(base.samples),
            probe: self.probe.or(base.probe),
            pin: self.pin.or(base.pin),
            ask_for_tests: self.ask_for_tests.or(base.ask_for_tests),
            settings: overlay(base.settings, self.settings),
            ..self
        }
    }

    pub fn references(&mut self) -> impl Iterator<Item = &mut Reference> {
        let lists = self.refiners.iter_mut().chain(&mut self.collectors).flatten();
        let single = [&mut self.extends, &mut self.template, &mut self.completion_template];
        single.into_iter().flatten().chain(lists).chain(&mut self.plugins)
    }

    pub fn template(&self, for_completions: bool) -> Reference {
        let special = self.completion_template.clone().filter(|_| for_completions);
        let usual = if for_completions { "completion" } else { "chat" };
        special.or(self.template.clone()).unwrap_or(Reference::BuiltIn(usual.into()))
    }

    pub fn collectors(&self) -> Vec<Reference> {
        let usual = ["html-report", "json-report", "markdown-summary"]
            .map(|name| Reference::BuiltIn(name.into()));
        self.collectors.clone().unwrap_or(usual.into())
    }

    pub fn temperatures(&self) -> Vec<f64> {
        self.temperatures.clone().unwrap_or(vec![0.0])
    }

    pub fn probes(&self) -> bool {
        self.probe.unwrap_or(true)
    }

    pub fn pins(&self) -> bool {
        self.pin.unwrap_or(true)
    }

    /// If not, the model gets only what refiners send it.
    pub fn asks_for_tests(&self) -> bool {
        self.ask_for_tests.unwrap_or(true)
    }

    pub fn samples(&self) -> u8 {
        self.samples.map_or(1, NonZeroU8::get)
    }
}
