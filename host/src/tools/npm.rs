//! Installs pinned npm packages into the cache, through the user's own npm and its registry.

use std::fs;
use std::path::{Path, PathBuf};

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
            install(folder, self.native.as_deref().as_slice()).await
        });
        installed.await.with_context(|| {
            Problem::environment(
                format!("cannot install {}", self.description),
                "check that `npm` is on PATH and that `npm ping` reaches your registry",
            )
        })
    }
}

/// Whether it is `NAME@VERSION`, and so can only mean one release in the registry.
pub fn is_pinned(package: &str) -> bool {
    let Some((name, version)) = package.rsplit_once('@') else { return false };
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let parts = name.strip_prefix('@').map_or(vec![name], |scoped| scoped.splitn(2, '/').collect());
    parts.into_iter().all(is_word) && semver::Version::parse(version).is_ok()
}

/// The folder of a pinned package, with its dependencies inside it. None of their scripts is run.
pub async fn fetch(package: &str, cache: &Cache) -> Result<PathBuf> {
    let name = format!("packages/{}", &digest([package])[..16]);
    let fetched = cache.folder(&name, async |folder| {
        fs::write(folder.join("package.json"), "{}")?;
        // npm builds a dependency from git even where it is told to run no script.
        install(
            folder,
            &["--install-strategy=shallow", "--legacy-peer-deps", "--git=false", package],
        )
        .await
    });
    let folder = fetched.await.with_context(|| format!("cannot fetch {package}"))?;
    Ok(folder.join("node_modules").join(package.rsplit_once('@').map_or(package, |(name, _)| name)))
}

async fn install(folder: &Path, more: &[&str]) -> Result<()> {
    let output = Command::new("npm")
        .args(["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"])
        .args(["--global=false", "--workspaces=false", "--package-lock", "--loglevel=error"])
        .arg("--prefix")
        .arg(folder)
        .args(more)
        .current_dir(folder)
        .kill_on_drop(true)
        .output()
        .await
        .context("cannot run npm")?;
    ensure!(output.status.success(), clip(String::from_utf8_lossy(&output.stderr).trim(), 600));
    Ok(())
}
