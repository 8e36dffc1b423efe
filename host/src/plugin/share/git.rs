//! Reads one file from a git repository. Nothing is checked out, and nothing in it is run.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use tokio::process::Command;

use super::check_size;
use crate::config::Reference;
use crate::domain::Problem;

pub async fn show(url: &str, revision: &str, path: &str) -> Result<(Reference, Vec<u8>)> {
    let folder = tempfile::tempdir()?;
    let text = async |arguments: &[&str]| {
        anyhow::Ok(String::from_utf8(git(folder.path(), arguments).await?)?.trim().to_owned())
    };
    text(&["init", "--bare", "--template="]).await?;
    let wanted = if revision.is_empty() { "HEAD" } else { revision };
    text(&["fetch", "--depth=1", "--no-tags", "--end-of-options", url, wanted]).await?;
    let commit = text(&["rev-parse", "FETCH_HEAD^{commit}"]).await?;
    let path = match path {
        "" => choose(&text(&["ls-tree", "-z", "--name-only", &commit]).await?)?,
        named => named.to_owned(),
    };
    let object = format!("{commit}:{path}");
    check_size(text(&["cat-file", "-s", &object]).await?.parse()?)?;
    let bytes = git(folder.path(), &["cat-file", "blob", &object]).await?;
    Ok((Reference::Git { url: url.to_owned(), revision: commit, path }, bytes))
}

/// Among the names at the top: the strategy, or else the only component.
fn choose(names: &str) -> Result<String> {
    let ending = |end| names.split('\0').filter(move |name| name.to_lowercase().ends_with(end));
    match (&Vec::from_iter(ending("strategy.toml"))[..], &Vec::from_iter(ending(".wasm"))[..]) {
        ([only], _) | ([], [only]) => Ok((*only).to_owned()),
        _ => bail!(Problem::input(
            "it has neither one strategy.toml nor one .wasm file at its top",
            "name the file, as in URL#main:dist/plugin.wasm; for sources, clone it and run `testwright plugin build`"
        )),
    }
}

async fn git(repository: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    // Other transports can run a command that the address names.
    git.env("GIT_ALLOW_PROTOCOL", "https:ssh:file").env("GIT_DIR", repository);
    git.env_remove("GIT_WORK_TREE").args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = git.output().await.context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
