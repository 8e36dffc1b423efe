//! Brings a package's last run to the author of a plugin.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::domain::Problem;
use crate::language;
use crate::plugin::Kind;
use crate::plugin::author::Project;
use crate::store::{Record, Store};

/// The results document that collectors got.
pub fn last_results(package: &Path) -> Result<Value> {
    let root = language::root_of(package)?;
    Store::open(&root)?.record(Record::Results)?.with_context(|| {
        Problem::input(
            format!("{} has no finished run", root.display()),
            "run `testwright generate` there first",
        )
    })
}

pub fn record(project: &Project, package: &Path, turn: &str) -> Result<PathBuf> {
    if project.manifest.kind == Kind::Evaluator {
        let read =
            || anyhow::Ok(serde_json::from_slice(&std::fs::read(package.join("step.json"))?)?);
        let step = read().with_context(|| {
            Problem::input(
                format!("{} is no step of a scenario", package.display()),
                "for an evaluator, name a folder such as step-1 that `testwright eval` has left",
            )
        })?;
        return project.record(&step, turn, || Ok(Default::default()));
    }
    project.record(&last_results(package)?, turn, || language::sources(package))
}
