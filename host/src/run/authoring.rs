//! Brings a package's last run to the author of a plugin.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::domain::Problem;
use crate::language::js::Package;
use crate::plugin::author::Project;
use crate::store::{Record, Store};

/// The results document that collectors got.
pub fn last_results(package: &Path) -> Result<Value> {
    let root = Package::root_of(package)?;
    Store::open(&root)?.record(Record::Results)?.with_context(|| {
        Problem::input(
            format!("{} has no finished run", root.display()),
            "run `testwright generate` there first",
        )
    })
}

pub fn record(project: &Project, package: &Path, turn: &str) -> Result<PathBuf> {
    project.record(&last_results(package)?, turn, || Ok(Package::open(package, None)?.sources()))
}
