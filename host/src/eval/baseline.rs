//! The scores that were last accepted, and how a run differs from them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::document;
use crate::domain::Problem;
use crate::domain::text::decode;
use crate::tools::write_atomically;

const FILE: &str = "baseline.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Written {
    version: u32,
    #[serde(default)]
    scenarios: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    score: f64,
}

/// By name.
pub struct Baseline(pub BTreeMap<String, f64>);

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Same,
    Improved,
    Worsened,
    New,
}

impl Change {
    pub fn of(baseline: Option<f64>, score: f64) -> Self {
        match baseline {
            None => Self::New,
            Some(old) if score > old => Self::Improved,
            Some(old) if score < old => Self::Worsened,
            Some(_) => Self::Same,
        }
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Baseline {
    pub fn read(root: &Path) -> Result<Self> {
        let file = document::find(root, FILE)?;
        if !file.exists() {
            return Ok(Self(BTreeMap::new()));
        }
        let read = || {
            ensure!(file.is_file(), "it is no file");
            Ok(serde_json::from_str(&decode(&std::fs::read(&file)?))?)
        };
        let Written { version, scenarios } = read().with_context(|| {
            Problem::input(
                format!("cannot read {}", file.display()),
                "mend it, or delete it and pass --update-baseline",
            )
        })?;
        ensure!(version == VERSION, Problem::version(file.display(), version, VERSION));
        Ok(Self(scenarios.into_iter().map(|Entry { name, score }| (name, score)).collect()))
    }

    pub fn write(self, root: &Path) -> Result<()> {
        let scenarios = self.0.into_iter().map(|(name, score)| Entry { name, score }).collect();
        let text = serde_json::to_string_pretty(&Written { version: VERSION, scenarios })? + "\n";
        write_atomically(&document::find(root, FILE)?, text.as_bytes())
    }
}
