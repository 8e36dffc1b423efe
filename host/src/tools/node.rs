//! The user's Node.js.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use crate::domain::Problem;

const OLDEST: semver::Version = semver::Version::new(20, 6, 0);

#[derive(Clone, Debug)]
pub struct Node {
    /// The binary itself, past any version manager's shim.
    pub binary: PathBuf,
    pub version: semver::Version,
}

impl Node {
    /// Asks in `folder`, since version managers choose by it.
    pub async fn find(folder: &Path) -> Result<Self> {
        let problem = |what: &str| {
            Problem::environment(
                what,
                format!("install Node.js {OLDEST} or later, and put `node` on PATH"),
            )
        };
        let launcher = which::which("node").ok().with_context(|| problem("cannot find Node.js"))?;
        let output = Command::new(&launcher)
            .args(["-p", "process.versions.node + ' ' + process.execPath"])
            .env_remove("NODE_OPTIONS")
            .env_remove("NODE_EXTRA_CA_CERTS")
            .current_dir(folder)
            .output()
            .await;
        let read = || {
            let output = output?;
            let text = String::from_utf8(output.stdout)?;
            let said = || String::from_utf8_lossy(&output.stderr).trim().to_owned();
            let (version, binary) = text.trim_end().split_once(' ').with_context(said)?;
            anyhow::Ok(Self {
                binary: Path::new(binary).canonicalize()?,
                version: version.parse()?,
            })
        };
        let node =
            read().with_context(|| problem(&format!("cannot run {}", launcher.display())))?;
        ensure!(node.version >= OLDEST, problem(&format!("Node.js {} is too old", node.version)));
        Ok(node)
    }

    /// The binary, and where builds that use shared libraries keep them.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.binary.clone()];
        files.extend(self.binary.ancestors().nth(2).map(|prefix| prefix.join("lib")));
        let cellar = self.binary.ancestors().find(|folder| folder.ends_with("Cellar"));
        if let Some(homebrew) = cellar.and_then(Path::parent) {
            files.extend(["Cellar", "opt", "lib"].map(|name| homebrew.join(name)));
        }
        files
    }
}
