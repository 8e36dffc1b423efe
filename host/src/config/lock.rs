//! `testwright.lock`: the exact content of each plugin and strategy that a package uses.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Reference, document};
use crate::tools::write_atomically;

pub const FILE: &str = "testwright.lock";

const HEADING: &str = "# Written by `testwright add`, `remove` and `update`. Commit it.\n";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: u32,
    pins: Lock,
}

/// By reference, as the package's own folder sees it.
pub type Lock = BTreeMap<String, Pin>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub name: String,
    pub version: Option<semver::Version>,
    /// Where this very content is, if the reference is one that can move.
    pub source: Option<Reference>,
    /// `sha256:` and the hash of the content.
    pub digest: String,
}

pub fn read(root: &Path) -> Result<Lock> {
    let file = document::find(root, FILE)?;
    Ok(if file.exists() { document::read::<File>(&file)?.pins } else { Lock::new() })
}

/// With no pins there is no file.
pub fn write(root: &Path, pins: &Lock) -> Result<()> {
    let file = document::find(root, FILE)?;
    if read(root)? == *pins {
        return Ok(());
    } else if pins.is_empty() {
        return Ok(std::fs::remove_file(file)?);
    }
    let text = toml::to_string(&File { version: document::VERSION, pins: pins.clone() })?;
    write_atomically(&file, format!("{HEADING}{text}").as_bytes())
}
