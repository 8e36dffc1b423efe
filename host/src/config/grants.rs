//! What the user has agreed to: the permissions of plugins, and the models that packages choose.
//! It is kept with the user, since anything in a package may have come from a stranger.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::document;
use crate::domain::Problem;
use crate::tools::write_atomically;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Granted {
    version: u32,
    pub grants: Vec<Grant>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub name: String,
    /// Of the one component that it is for.
    pub digest: String,
    /// Where that was fetched from, unless only a lockfile said so.
    pub origin: Option<String>,
    pub permissions: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trusted {
    version: u32,
    /// By a package's folder, a digest of the settings that were agreed to there.
    packages: BTreeMap<String, String>,
}

const GRANTS: &str = "grants.toml";
const TRUSTED: &str = "trusted.toml";

fn read<T: Default + DeserializeOwned>(name: &str) -> Result<T> {
    let file = file(name)?;
    if file.exists() { document::read(&file) } else { Ok(T::default()) }
}

fn file(name: &str) -> Result<PathBuf> {
    let usual = || Some(directories_next::BaseDirs::new()?.config_dir().join("testwright"));
    let folder = std::env::var_os("TESTWRIGHT_CONFIG_DIR").map(PathBuf::from).or_else(usual);
    let problem = Problem::environment("cannot find your home folder", "set TESTWRIGHT_CONFIG_DIR");
    Ok(folder.context(problem)?.join(name))
}

impl Granted {
    pub fn read() -> Result<Self> {
        read(GRANTS)
    }

    pub fn add(new: Vec<Grant>) -> Result<()> {
        let mut grants = Self::read()?.grants;
        grants.retain(|old| new.iter().all(|grant| grant.digest != old.digest));
        let all = Self { version: document::VERSION, grants: [grants, new].concat() };
        write_atomically(&file(GRANTS)?, toml::to_string(&all)?.as_bytes())
    }
}

impl Trusted {
    pub fn holds(folder: &str, digest: &str) -> Result<bool> {
        Ok(read::<Self>(TRUSTED)?.packages.get(folder).is_some_and(|known| known == digest))
    }

    pub fn add(folder: String, digest: String) -> Result<()> {
        let mut all = Self { version: document::VERSION, ..read(TRUSTED)? };
        all.packages.insert(folder, digest);
        write_atomically(&file(TRUSTED)?, toml::to_string(&all)?.as_bytes())
    }
}
