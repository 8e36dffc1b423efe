//! What the command line changes in every scenario.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use super::discover::overlay;
use crate::config::{Reference, Settings, document};
use crate::domain::Problem;
use crate::model::{Spec, Weights};
use crate::plugin::{Manifest, builtin};

#[derive(Clone, Default)]
pub struct Variant {
    pub name: String,
    pub settings: Table,
}

impl Variant {
    /// Each word is `KEY=VALUE` with a key of `testwright.toml`, or else a model, a plugin's file
    /// or a strategy.
    pub fn and<'a>(mut self, words: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        for word in words {
            let is_model = Spec::parse(word, Path::new(".")).is_ok();
            let is_plugin = word.to_lowercase().ends_with(".wasm")
                || builtin::PLUGINS.iter().any(|(name, _)| *name == word);
            let usual = if is_model {
                "model"
            } else if is_plugin {
                "plugin"
            } else {
                "strategy"
            };
            let (key, text) = word.split_once('=').unwrap_or((usual, word));
            if key == "plugin" {
                let all = self.settings.entry("plugins").or_insert(Value::Array(Vec::new()));
                all.as_array_mut().context("`plugins` is no list")?.push(plugin(text)?.into());
                continue;
            }
            let value = match key {
                "model" => model(text)?.into(),
                "strategy" => strategy(text)?.into(),
                _ => text.parse::<Value>().unwrap_or(text.into()),
            };
            let line = format!("{key} = {value}");
            document::parse_bytes::<Settings>(line.as_bytes(), &format!("`{word}`"))?;
            overlay(&mut self.settings, &line.parse()?);
        }
        Ok(self)
    }
}

/// A run has another working folder, so a file is named by its real path.
fn model(text: &str) -> Result<String> {
    Ok(match Spec::parse(text, Path::new("."))? {
        Spec::Local(Weights::File(file)) => {
            format!("local:{}", std::path::absolute(file)?.display())
        }
        _ => text.to_owned(),
    })
}

fn plugin(text: &str) -> Result<String> {
    let Reference::File(file) = Reference::from(text.to_owned()) else {
        return Ok(text.to_owned());
    };
    let check = || {
        Manifest::of(&std::fs::read(&file)?)?;
        anyhow::Ok(file.canonicalize()?.display().to_string())
    };
    check().with_context(|| {
        Problem::input(
            format!("cannot load plugin `{text}`"),
            "name a component from `testwright plugin build`",
        )
    })
}

fn strategy(text: &str) -> Result<String> {
    let problem = || {
        Problem::input(
            format!("`{text}` names no model, plugin or strategy"),
            "use the name or the file of a strategy or a plugin, or what --model takes",
        )
    };
    Ok(match Reference::from(text.to_owned()) {
        Reference::File(file) => file.canonicalize().with_context(problem)?.display().to_string(),
        Reference::BuiltIn(name) => {
            ensure!(builtin::STRATEGIES.iter().any(|(known, _)| *known == name), problem());
            name
        }
        shared => shared.to_string(),
    })
}
