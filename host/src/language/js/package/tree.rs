//! One walk over the package's own files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::{SUITE_FOLDER, is_source, is_typescript};
use crate::domain::Problem;
use crate::domain::text::digest;
use crate::language::private::Private;

const MOST_FILES: usize = 200_000;
const MOST_DEPTH: usize = 64;

#[derive(Default)]
pub struct Tree {
    /// Sorted. Without dependencies, private files, hidden folders and the generated suite.
    pub files: Vec<PathBuf>,

    pub has_typescript: bool,
    /// Changes when a file does.
    pub fingerprint: String,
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

        tree.fingerprint = digest(stamps);
        Ok(tree)
    }
}
