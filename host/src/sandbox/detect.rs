//! Finds a kind of confinement that works here, for the package in hand.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::{Mode, Policy};
use crate::domain::Problem;

impl Mode {
    /// The strongest mode in which a guest starts and reads the package, or `wanted` if it does.
    pub async fn detect(wanted: Option<Mode>, package: Option<&Path>) -> Result<Mode> {
        let modes = match wanted {
            Some(mode) => vec![mode],
            None if cfg!(target_os = "macos") => vec![Mode::Seatbelt],
            None => vec![Mode::Namespaces, Mode::Landlock],
        };
        let sample = package.and_then(sample);
        let (mut reasons, mut starts) = (Vec::new(), false);
        for mode in modes {
            let Err(error) = mode.open(package, sample.as_deref()).await else { return Ok(mode) };
            reasons.push(format!("{mode:?}: {error:#}"));
            starts |= sample.is_some() && mode.open(None, None).await.is_ok();
        }
        let problem = if starts {
            Problem::environment(
                "the sandbox cannot read this package",
                "in Docker Desktop, copy it from the bind mount into a volume; as root, make it readable without root's privileges, which the sandbox gives up",
            )
        } else {
            Problem::environment(
                "cannot confine generated tests on this system",
                "they are untrusted code; if this machine is disposable, pass --no-sandbox",
            )
        };
        Err(anyhow!(reasons.join("; "))).context(problem)
    }

    /// Has a guest open a file, which Landlock can refuse on a file system that wraps another.
    async fn open(self, folder: Option<&Path>, file: Option<&Path>) -> Result<()> {
        let policy = Policy::new(folder.map(Path::to_owned), Vec::new());
        let file = file.and_then(Path::to_str).unwrap_or("/dev/null");
        let command = ["/bin/sh", "-c", r#": <"$1""#, "sh", file].map(String::from);
        let report = self.spawn(&policy, &command).await?.finish(Duration::from_secs(30)).await?;
        ensure!(report.exit == Some(0), "its trial run failed. {}", report.output.trim());
        Ok(())
    }
}

/// A file of the package that the host can read: its manifest, or else any that is near the top.
fn sample(package: &Path) -> Option<PathBuf> {
    let package = package.canonicalize().ok()?;
    let manifests = ["package.json", "go.mod"].map(|name| package.join(name));
    let others = WalkDir::new(&package).max_depth(2).into_iter().flatten();
    let mut files = manifests.into_iter().chain(others.map(walkdir::DirEntry::into_path));
    files.find(|file| !file.is_symlink() && file.is_file() && File::open(file).is_ok())
}
