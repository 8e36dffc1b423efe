//! One walk over the package's own files.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::{SUITE_FOLDER, is_source, is_typescript, roles};
use crate::domain::Problem;
use crate::domain::text::{MARK, decode, digest, is_marked};
use crate::language::private::Private;
use crate::tools::UNFINISHED;

const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 64;

#[derive(Default)]
pub struct Tree {
    /// Sorted. Without dependencies, private files, hidden folders and the generated suite.
    pub files: Vec<PathBuf>,
    /// With those in hidden folders, and those of its neighbours that it imports.
    pub all: Vec<PathBuf>,
    pub has_typescript: bool,
    /// Changes when a file does.
    pub fingerprint: String,
}

/// Whether we wrote it, edited since or not, or were stopped while writing it.
fn is_generated(root: &Path, file: &Path) -> bool {
    let start = || {
        let mut start = Vec::new();
        fs::File::open(file).ok()?.take(MARK.len() as u64 + 64).read_to_end(&mut start).ok()?;
        Some(decode(&start))
    };
    let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
    file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED))
        || is_source(file)
            && roles::is_of_tests(&name)
            && start().is_some_and(|one| is_marked(&one))
}

/// Outside the suite's folder, and outside the packages that it holds.
pub fn generated_in(root: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(root).min_depth(1).max_depth(MOST_DEPTH).sort_by_file_name();
    let entries = entries.into_iter().filter_entry(|entry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let is_package =
            || super::read_manifest(path).ok().flatten().is_some_and(|one| one["name"].is_string());
        !entry.file_type().is_dir()
            || !(name.starts_with('.')
                || name == "node_modules"
                || path == root.join(SUITE_FOLDER)
                || is_package())
    });
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).filter(|file| is_generated(root, file)).collect()
}

impl Tree {
    /// `folders` are the package's own, and the others that tests may read.
    pub fn walk(root: &Path, folders: &[&Path], private: &Private) -> Result<Self> {
        let (mut tree, suite, mut stamps) = (Self::default(), root.join(SUITE_FOLDER), Vec::new());
        for &folder in folders {
            let mut entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
            while let Some(entry) = entries.next() {
                let Ok(entry) = entry else { continue };
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
                let hint = "name the folder of one package";
                ensure!(
                    entry.depth() <= MOST_DEPTH,
                    Problem::input(
                        format!("{} is more than {MOST_DEPTH} folders deep", path.display()),
                        hint
                    )
                );
                ensure!(
                    stamps.len() < MOST_FILES,
                    Problem::input(
                        format!("{} holds more than {MOST_FILES} files", folder.display()),
                        hint
                    )
                );
                let secret = private.hides(path);
                if entry.file_type().is_dir() && (secret || name == "node_modules" || path == suite)
                {
                    entries.skip_current_dir();
                } else if entry.file_type().is_file() && !secret && !is_generated(folder, path) {
                    tree.all.push(path.to_owned());
                    let stamp =
                        entry.metadata().ok().map(|file| (file.len(), file.modified().ok()));
                    stamps.push(format!("{path:?} {stamp:?}"));
                    tree.has_typescript |= is_source(path) && is_typescript(path);
                    let hidden = path
                        .iter()
                        .rev()
                        .take(entry.depth())
                        .any(|part| part.as_encoded_bytes().starts_with(b"."));
                    if folder == root && !hidden && path.to_str().is_some() {
                        tree.files.push(path.to_owned());
                    }
                }
            }
        }

        tree.fingerprint = digest(stamps);
        Ok(tree)
    }
}
