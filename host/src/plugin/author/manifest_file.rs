//! An author's `plugin.toml`. It is read more strictly than a manifest inside a component.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::config::document;
use crate::domain::{Problem, Stage};
use crate::plugin::manifest::{API, Setting, after_failure, check_name};
use crate::plugin::{Kind, Manifest, Permission};

pub const NAME: &str = "plugin.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    version: semver::Version,
    kind: Kind,
    /// For a Rust plugin that is built without us.
    #[serde(rename = "api")]
    _api: Option<semver::Version>,
    description: Option<String>,
    #[serde(default = "after_failure")]
    stages: Vec<String>,
    #[serde(default)]
    permissions: BTreeSet<Permission>,
    #[serde(default)]
    settings: BTreeMap<String, Setting>,
}

pub fn read(file: &Path) -> Result<Manifest> {
    let Written { name, version, kind, description, stages, permissions, settings, .. } =
        document::read(file)?;
    let problem = |hint: String| Problem::input(format!("cannot use {}", file.display()), hint);
    check_name(&name).with_context(|| problem("change `name`".into()))?;
    if let Some(stage) = stages.iter().find(|stage| Stage::named(stage).is_none()) {
        bail!(problem(format!(
            "there is no stage `{stage}`; they are: {}",
            Stage::ALL.map(Stage::name).join(", ")
        )));
    }
    Ok(Manifest { name, version, kind, api: API, description, stages, permissions, settings })
}
