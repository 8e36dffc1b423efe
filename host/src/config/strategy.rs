//! A strategy: which plugins run, in what order, and how the model is sampled.

use std::num::NonZeroU8;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::{PluginSettings, document};
use crate::domain::Problem;

const BUILT_IN: [(&str, &str); 2] = [
    ("classic", include_str!("../../strategies/classic.toml")),
    ("default", include_str!("../../strategies/default.toml")),
];

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Strategy {
    version: u32,
    template: Option<String>,
    completion_template: Option<String>,
    pub refiners: Vec<String>,
    pub collectors: Vec<String>,
    pub temperatures: Vec<f64>,
    pub samples: NonZeroU8,
    pub settings: PluginSettings,
}

impl Default for Strategy {
    fn default() -> Self {
        Self {
            version: 1,
            template: None,
            completion_template: None,
            refiners: Vec::new(),
            collectors: vec!["json-report".to_owned(), "markdown-summary".to_owned()],
            temperatures: vec![0.0],
            samples: NonZeroU8::MIN,
            settings: PluginSettings::new(),
        }
    }
}

impl Strategy {
    pub fn load(reference: &str) -> Result<Self> {
        if let Some((name, text)) =
            BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(reference))
        {
            return document::parse(text, name);
        }
        let file = Path::new(reference);
        if !file.exists() {
            bail!(Problem::input(
                format!("there is no strategy `{reference}`"),
                "name `default`, `classic` or a TOML file"
            ));
        }
        let mut strategy: Self = document::read(file)?;
        ensure!(
            !strategy.temperatures.is_empty()
                && strategy.temperatures.iter().all(|degrees| (0.0..=2.0).contains(degrees)),
            Problem::input(
                format!("cannot use the temperatures in {reference}"),
                "list one or more numbers from 0 to 2"
            )
        );
        let templates = strategy.template.iter_mut().chain(&mut strategy.completion_template);
        for plugin in templates.chain(&mut strategy.refiners).chain(&mut strategy.collectors) {
            document::beside(file.parent().unwrap_or(file), plugin);
        }
        Ok(strategy)
    }

    pub fn template(&self, for_completions: bool) -> &str {
        let special = self.completion_template.as_deref().filter(|_| for_completions);
        special.or(self.template.as_deref()).unwrap_or(if for_completions {
            "completion"
        } else {
            "chat"
        })
    }
}
