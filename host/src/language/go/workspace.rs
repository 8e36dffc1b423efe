//! The modules that a `go.work` joins.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::domain::Problem;
use crate::tools::Golang;

/// Those in a folder, sorted. Empty if it is under no `go.work`, or inside one of the modules.
pub async fn members(folder: &Path, binary: Option<&Path>) -> Result<Vec<PathBuf>> {
    let holds = |name: &str| folder.ancestors().find(|above| above.join(name).is_file());
    if holds("go.work").is_none_or(|top| top != folder && holds("go.mod").is_some()) {
        return Ok(Vec::new());
    }
    let go = Golang::find(binary, folder).await?;
    let Some(top) = go.workspace.parent().filter(|_| go.workspace.is_absolute()) else {
        return Ok(Vec::new());
    };
    let manifest: Value = go.ask(folder, &["work", "edit", "-json"]).await.with_context(|| {
        Problem::input("cannot read go.work", "mend it, until `go build` works")
    })?;
    let used = manifest["Use"].as_array().into_iter().flatten();
    let used = used.filter_map(|one| top.join(one["DiskPath"].as_str()?).canonicalize().ok());
    let mut members = Vec::from_iter(used.filter(|module| module.starts_with(folder)));
    members.sort();
    members.dedup();
    Ok(members)
}
