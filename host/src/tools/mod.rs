//! Finds Node and Go, and installs pinned helpers into the user's cache.

pub mod clean;
pub mod download;
mod git;
mod go;
mod node;
pub mod npm;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::domain::Problem;
pub use git::{git, git_bytes};
pub use go::Golang;
pub use node::Node;

/// How the name of a file starts while it is being written.
pub const UNFINISHED: &str = ".testwright-unfinished-";

/// Marks a folder that we made, or found empty. Backup programs know it too.
const TAG: (&str, &str) =
    ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n# Testwright's cache\n");

/// Holds what can be fetched or built again: tools, compiled plugins and converted models.
#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    pub fn open(chosen: Option<&Path>) -> Result<Self> {
        let problem = || {
            Problem::environment(
                "cannot use the cache folder",
                "set TESTWRIGHT_CACHE_DIR to a folder that you can write to",
            )
        };
        let usual = || Some(directories_next::BaseDirs::new()?.cache_dir().join("testwright"));
        let root = chosen.map(Path::to_owned).or_else(usual).with_context(problem)?;
        let made = fs::create_dir_all(&root).and_then(|()| {
            let (tag, is_ours) =
                (root.join(TAG.0), chosen.is_none() || root.read_dir()?.next().is_none());
            if is_ours && !tag.exists() {
                fs::write(tag, TAG.1)?;
            }
            root.canonicalize()
        });
        made.map(Self).with_context(|| root.display().to_string()).with_context(problem)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// A folder that `fill` makes once. It appears whole or not at all, whoever else is running.
    pub async fn folder(
        &self,
        name: &str,
        fill: impl AsyncFnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.path(name);
        if folder.exists() {
            return Ok(folder);
        }
        let _lock = lock(&folder.with_added_extension("lock")).await?;
        if !folder.exists() {
            let unfinished = folder.with_added_extension("unfinished");
            let _ = fs::remove_dir_all(&unfinished);
            fs::create_dir_all(&unfinished)?;
            fill(&unfinished).await?;
            fs::rename(&unfinished, &folder)?;
        }
        Ok(folder)
    }
}

/// Waits for the lock on a file, which is held until the result is dropped.
pub async fn lock(path: &Path) -> Result<File> {
    let opened = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    let file = opened.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??)
}

/// Replaces a file in one step, so that no reader sees half of it.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // The mode of an ordinary new file, rather than that of a private temporary one.
        let usual = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file =
            tempfile::Builder::new().prefix(UNFINISHED).permissions(usual).tempfile_in(folder)?;
        std::io::Write::write_all(&mut file, contents)?;
        file.persist(path).map_err(|error| error.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
