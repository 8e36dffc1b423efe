//! What a component says about itself, read without compiling it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{Parser, Payload};

use super::Permission;
use crate::domain::Problem;
use crate::domain::text::nearest;

/// The version of `wit/plugin.wit`.
pub const API: Version = Version::new(0, 1, 1);

const SECTION: &str = "testwright-manifest";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Refiner,
    Template,
    Collector,
    Evaluator,
}

/// Unknown keys are passed over, so that a newer plugin can be told by its `api`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub version: Version,
    pub kind: Kind,
    pub api: Version,
    pub description: Option<String>,
    #[serde(default = "after_failure")]
    pub stages: Vec<String>,
    #[serde(default)]
    pub permissions: BTreeSet<Permission>,
    #[serde(default)]
    pub settings: BTreeMap<String, Setting>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    pub default: Value,
    pub description: Option<String>,
}

pub(super) fn after_failure() -> Vec<String> {
    vec!["failed".to_owned()]
}

impl Manifest {
    /// The last section counts, since `plugin build` adds one after any that the SDK embedded.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        ensure!(!Parser::is_core_wasm(bytes), "it is a core WebAssembly module, not a component");
        ensure!(Parser::is_component(bytes), "it is not a WebAssembly component");
        let mut text = None;
        for payload in Parser::new(0).parse_all(bytes) {
            if let Payload::CustomSection(section) =
                payload.context("it is damaged or cut short")?
                && section.name() == SECTION
            {
                text = Some(section.data());
            }
        }
        let text = text.with_context(|| format!("it has no `{SECTION}` section"))?;
        let table: toml::Table = toml::from_slice(text).context("its manifest cannot be read")?;
        if let Some(api) = table.get("api").and_then(|api| api.as_str()?.parse::<Version>().ok()) {
            ensure!(
                (api.major, api.minor) == (API.major, API.minor) && api <= API,
                "it was built for plugin API {api}, and this Testwright has {API}"
            );
        }
        let manifest: Self = table.try_into().context("its manifest cannot be read")?;
        check_name(&manifest.name).map(|()| manifest)
    }

    pub(super) fn stamp(&self, component: &mut Vec<u8>) -> Result<()> {
        let data = toml::to_string(self)?.into_bytes().into();
        CustomSection { name: SECTION.into(), data }.append_to_component(component);
        Ok(())
    }

    /// Every setting's value: the chosen one, or else its default.
    pub fn settle(
        &self,
        chosen: Option<&BTreeMap<String, Value>>,
    ) -> Result<BTreeMap<String, Value>> {
        let defaults =
            self.settings.iter().map(|(name, setting)| (name.clone(), setting.default.clone()));
        let mut values: BTreeMap<_, _> = defaults.collect();
        for (name, value) in chosen.into_iter().flatten() {
            let Some(slot) = values.get_mut(name) else {
                let known: Vec<_> = self.settings.keys().map(String::as_str).collect();
                let hint = match nearest(name, known.iter().copied()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None if known.is_empty() => "it has no settings".to_owned(),
                    None => format!("its settings are: {}", known.join(", ")),
                };
                bail!(Problem::input(
                    format!("plugin `{}` has no setting `{name}`", self.name),
                    hint
                ));
            };
            ensure!(
                std::mem::discriminant(slot) == std::mem::discriminant(value),
                Problem::input(
                    format!("setting `{name}` of plugin `{}` cannot be {value}", self.name),
                    format!("give it a value of the same type as its default, {slot}"),
                )
            );
            *slot = value.clone();
        }
        Ok(values)
    }
}

/// The name becomes a folder and a key in config files.
pub(super) fn check_name(name: &str) -> Result<()> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    ensure!(
        (1..=64).contains(&name.len()) && name.chars().all(plain),
        "its name must be 1 to 64 lower-case letters, digits, `-` and `_`"
    );
    Ok(())
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
