//! The permissions that the user has given to plugins. They are kept with the user, since
//! anything in a package may have come from a stranger.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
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

fn file() -> Result<PathBuf> {
    let usual = || Some(directories_next::BaseDirs::new()?.config_dir().join("testwright"));
    let folder = std::env::var_os("TESTWRIGHT_CONFIG_DIR").map(PathBuf::from).or_else(usual);
    let problem = Problem::environment("cannot find your home folder", "set TESTWRIGHT_CONFIG_DIR");
    Ok(folder.context(problem)?.join("grants.toml"))
}

impl Granted {
    pub fn read() -> Result<Self> {
        let file = file()?;
        if file.exists() { document::read(&file) } else { Ok(Self::default()) }
    }

    pub fn add(new: Vec<Grant>) -> Result<()> {
        let mut grants = Self::read()?.grants;
        grants.retain(|old| new.iter().all(|grant| grant.digest != old.digest));
        let all = Self { version: document::VERSION, grants: [grants, new].concat() };
        write_atomically(&file()?, toml::to_string(&all)?.as_bytes())
    }
}
