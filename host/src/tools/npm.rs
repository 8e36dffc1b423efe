//! Installs pinned npm packages into the cache, through the user's own npm and its registry.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use super::Cache;
use crate::domain::text::{clip, digest};
use crate::domain::{Event, Problem, Progress};

/// A manifest and its lockfile, embedded in the binary.
pub struct Pinned {
    pub name: &'static str,
    /// What the user is told is being fetched.
    pub description: &'static str,
    pub manifest: &'static str,
    pub lockfile: &'static str,
    /// The one optional package that this platform needs, with its version.
    pub native: Option<String>,
}

impl Pinned {
    fn folder(&self) -> String {
        let hash = digest([self.lockfile, self.native.as_deref().unwrap_or("")]);
        format!("npm/{}-{}", self.name, &hash[..12])
    }

    pub fn is_installed(&self, cache: &Cache) -> bool {
        cache.path(&self.folder()).exists()
    }

    /// The folder that holds their `node_modules`.
    pub async fn install(&self, cache: &Cache, progress: &Progress) -> Result<PathBuf> {
        let name = self.folder();
        let installed = cache.folder(&name, async |folder| {
            progress(Event::Note(format!("Installing {}, once", self.description)));
            fs::write(folder.join("package.json"), self.manifest)?;
            fs::write(folder.join("package-lock.json"), self.lockfile)?;
            let output = Command::new("npm")
                .args(["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"])
                .args([
                    "--global=false",
                    "--workspaces=false",
                    "--package-lock",
                    "--loglevel=error",
                ])
                .arg("--prefix")
                .arg(folder)
                .args(&self.native)
                .current_dir(folder)
                .kill_on_drop(true)
                .output()
                .await
                .context("cannot run npm")?;
            ensure!(
                output.status.success(),
                clip(String::from_utf8_lossy(&output.stderr).trim(), 600)
            );
            Ok(())
        });
        installed.await.with_context(|| {
            Problem::environment(
                format!("cannot install {}", self.description),
                "check that `npm` is on PATH and that `npm ping` reaches your registry",
            )
        })
    }
}
