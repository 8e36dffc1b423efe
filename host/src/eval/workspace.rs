//! One run's own copy of a scenario's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::format::{Edit, Glob, Inside};
use crate::domain::text::decode;
use crate::tools::write_atomically;

const SIZE_LIMIT_MIB: u64 = 1024;

/// By path.
pub type Snapshot = BTreeMap<String, Vec<u8>>;

pub struct Workspace {
    _top: TempDir,
    pub root: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tag {
    Created,
    Changed,
    Removed,
}

/// Only links that stay inside it are copied.
pub fn copy(source: &Path, target: &Path) -> Result<()> {
    let mut size = 0;
    for entry in WalkDir::new(source).into_iter().filter_entry(|one| {
        one.depth() == 0 || one.file_name() != ".testwright" && one.file_name() != ".git"
    }) {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        let copy = target.join(path.strip_prefix(source)?);
        if kind.is_dir() {
            fs::create_dir_all(copy)?;
        } else if kind.is_file() {
            size += entry.metadata()?.len();
            ensure!(
                size <= SIZE_LIMIT_MIB << 20,
                "{} holds more than {SIZE_LIMIT_MIB} MiB",
                source.display()
            );
            fs::copy(path, copy)?;
        } else if let Some(real) = path.canonicalize().ok().filter(|_| kind.is_symlink())
            && let Ok(inside) = real.strip_prefix(source)
        {
            std::os::unix::fs::symlink(
                Path::new(&"../".repeat(entry.depth() - 1)).join(inside),
                copy,
            )?;
        }
    }
    Ok(())
}

pub fn changes<'a>(before: &'a Snapshot, after: &'a Snapshot) -> BTreeMap<&'a str, Tag> {
    let tags = before.keys().chain(after.keys()).filter_map(|path| {
        let tag = match (before.get(path), after.get(path)) {
            (None, _) => Tag::Created,
            (_, None) => Tag::Removed,
            (old, new) => (old != new).then_some(Tag::Changed)?,
        };
        Some((path.as_str(), tag))
    });
    tags.collect()
}

impl Workspace {
    pub fn new(source: Option<&Path>, scratch: &Path) -> Result<Self> {
        let top = tempfile::tempdir_in(scratch)?;
        // A package with no name takes its folder's, which must be the same in each run.
        let root = top.path().canonicalize()?.join("workspace");
        fs::create_dir(&root)?;
        source.into_iter().try_for_each(|source| copy(source, &root))?;
        Ok(Self { _top: top, root })
    }

    fn files(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let is_own = |one: &walkdir::DirEntry| {
            one.file_name() != ".testwright" && one.file_name() != "node_modules"
        };
        let files = WalkDir::new(&self.root)
            .into_iter()
            .filter_entry(is_own)
            .flatten()
            .filter(|one| one.file_type().is_file());
        files.filter_map(|one| {
            Some((one.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned(), one.into_path()))
        })
    }

    /// Without dependencies and the store.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.files().map(|(name, path)| Ok((name, fs::read(path)?))).collect()
    }

    pub fn change(
        &self,
        remove: &[Glob],
        files: &BTreeMap<Inside, String>,
        edits: &[Edit],
    ) -> Result<()> {
        let doomed = self.files().filter(|(name, _)| remove.iter().any(|glob| glob.holds(name)));
        Vec::from_iter(doomed).into_iter().try_for_each(|(_, path)| fs::remove_file(path))?;
        files.iter().try_for_each(|(Inside(name), text)| {
            write_atomically(&self.root.join(name), text.as_bytes())
        })?;
        for Edit { file: Inside(name), old, new } in edits {
            let bytes =
                fs::read(self.root.join(name)).with_context(|| format!("cannot edit {name}"))?;
            let text = decode(&bytes).replace("\r\n", "\n");
            let count = text.matches(old).count();
            ensure!(count == 1, "cannot edit {name}: it holds `{old}` {count} times, and not once");
            write_atomically(&self.root.join(name), text.replace(old, new).as_bytes())?;
        }
        Ok(())
    }
}
