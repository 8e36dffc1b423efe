//! One walk over the package's own files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::{SUITE_FOLDER, is_source, is_typescript};
use crate::domain::Problem;
use crate::domain::text::digest;
use crate::language::secrets::is_secret;

const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 64;

#[derive(Default)]
pub struct Tree {
    /// Sorted. Without dependencies, secrets, hidden folders and the generated suite.
    pub files: Vec<PathBuf>,
    pub secrets: Vec<PathBuf>,
    pub has_typescript: bool,
    /// Changes when a file does.
    pub fingerprint: String,
}

impl Tree {
    /// `siblings` are other folders that tests may read.
    pub fn walk<'a>(root: &'a Path, siblings: impl Iterator<Item = &'a PathBuf>) -> Result<Self> {
        // The store may not exist yet, and must be hidden all the same.
        let mut tree = Self { secrets: vec![root.join(".testwright")], ..Self::default() };
        let (suite, mut stamps) = (root.join(SUITE_FOLDER), Vec::new());
        for folder in std::iter::once(root).chain(siblings.map(PathBuf::as_path)) {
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
                let secret = is_secret(&name);
                if secret {
                    tree.secrets.extend(path.canonicalize().into_iter().chain([path.to_owned()]));
                }
                if entry.file_type().is_dir() && (secret || name == "node_modules" || path == suite)
                {
                    entries.skip_current_dir();
                } else if entry.file_type().is_file() && !secret {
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
        tree.secrets.sort();
        tree.secrets.dedup();
        tree.fingerprint = digest(stamps);
        Ok(tree)
    }
}
