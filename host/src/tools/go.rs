//! The user's Go tool chain.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::process::Command;

use crate::domain::Problem;

/// The minor version.
const OLDEST: u32 = 23;

#[derive(Clone, Debug, Deserialize)]
pub struct Golang {
    #[serde(rename = "GOROOT")]
    pub root: PathBuf,
    /// Such as `go1.26.3`.
    #[serde(rename = "GOVERSION")]
    pub version: String,
    /// Where downloaded modules are.
    #[serde(rename = "GOMODCACHE")]
    pub modules: PathBuf,
    /// The `go.work` file, or else nothing or `off`.
    #[serde(rename = "GOWORK")]
    pub workspace: PathBuf,
}

impl Golang {
    /// Asks in `folder`, since a module may name its own tool chain.
    pub async fn find(chosen: Option<&Path>, folder: &Path) -> Result<Self> {
        let problem = |what: &str| {
            Problem::environment(
                what,
                format!(
                    "install Go 1.{OLDEST} or later, and put `go` on PATH or name it with --go"
                ),
            )
        };
        let name = chosen.unwrap_or(Path::new("go"));
        let launcher = which::which(name).ok();
        let launcher =
            launcher.with_context(|| problem(&format!("cannot find `{}`", name.display())))?;
        let go: Self = ask(
            &launcher,
            folder,
            &["env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOWORK"],
        )
        .await
        .with_context(|| problem(&format!("cannot run {}", launcher.display())))?;
        let minor = go.version.split_once("go1.").map_or("", |(_, rest)| rest);
        let minor = minor
            .split(|c: char| !c.is_ascii_digit())
            .next()
            .and_then(|digits| digits.parse().ok());
        ensure!(minor >= Some(OLDEST), problem(&format!("{} is too old", go.version)));
        Ok(go)
    }

    pub fn binary(&self) -> PathBuf {
        self.root.join("bin/go")
    }

    /// For a command that only reads settings, and prints JSON.
    pub async fn ask<T: DeserializeOwned>(&self, folder: &Path, arguments: &[&str]) -> Result<T> {
        ask(&self.binary(), folder, arguments).await
    }
}

async fn ask<T: DeserializeOwned>(go: &Path, folder: &Path, arguments: &[&str]) -> Result<T> {
    let mut command = Command::new(go);
    let output = command.args(arguments).env("GOPROXY", "off").current_dir(folder).output().await?;
    ensure!(output.status.success(), String::from_utf8_lossy(&output.stderr).trim().to_owned());
    Ok(serde_json::from_slice(&output.stdout)?)
}
