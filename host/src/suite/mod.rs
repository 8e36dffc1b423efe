//! The generated suite: reads it, adds to it, checks it as a whole, and writes it. A file that the
//! user has edited is theirs.

pub mod drafts;
pub mod earlier;
pub mod journal;
mod mark;
pub mod suspects;
mod whole_suite_check;
pub mod writing;

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::domain::Problem;
use crate::domain::text::decode;
use crate::tools::{UNFINISHED, write_atomically};

/// The suite's files as they were at one moment.
#[derive(PartialEq, Eq)]
pub struct Suite {
    root: PathBuf,
    /// Where they are unless the package has a place for them.
    pub folder: PathBuf,
    pub files: Vec<File>,
}

#[derive(PartialEq, Eq)]
pub struct File {
    pub path: PathBuf,
    /// What follows the mark, if the file is as we wrote it.
    pub generated: Option<String>,
}

/// From one body of a generated file to another. None stands for no file.
#[derive(Serialize, Deserialize)]
pub struct Change {
    /// From the suite's folder.
    path: PathBuf,
    was: Option<String>,
    body: Option<String>,
}

impl Suite {
    /// All that `folder` holds, and the `others`. It is inside `root`, and need not exist.
    pub fn read(root: &Path, folder: &Path, others: Vec<PathBuf>) -> Result<Self> {
        for step in folder.ancestors().take_while(|step| *step != root) {
            let ours =
                step.canonicalize().is_ok_and(|real| real.starts_with(root) && real.is_dir());
            ensure!(
                ours || fs::symlink_metadata(step).is_err(),
                Problem::input(
                    format!("{} is no folder inside the package", step.display()),
                    "move it away; the suite goes in test/generated"
                )
            );
        }
        let entries = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        let inside = entries.flatten().map(walkdir::DirEntry::into_path);
        Ok(Self { folder: folder.to_owned(), ..Self::of(root, inside.chain(others))? })
    }

    /// For a suite whose files all stand among others.
    pub fn of(root: &Path, paths: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            let could_be_ours = fs::symlink_metadata(&path)
                .is_ok_and(|metadata| metadata.is_file() && metadata.len() < 16 << 20);
            let bytes = if could_be_ours {
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?
            } else {
                Vec::new()
            };
            files.push(File { generated: mark::strip(&decode(&bytes)), path });
        }
        Ok(Self { root: root.to_owned(), folder: root.to_owned(), files })
    }

    /// The first of `stem`, `stem.2` and so on that is ours to write. `stem` starts at the root.
    pub fn place(&self, stem: &str, ending: &str) -> PathBuf {
        self.places(stem, ending).next().unwrap_or_default()
    }

    /// All of those.
    pub fn places(&self, stem: &str, ending: &str) -> impl Iterator<Item = PathBuf> {
        let names = (1..).map(move |number| {
            if number == 1 { format!("{stem}{ending}") } else { format!("{stem}.{number}{ending}") }
        });
        // Some file systems ignore letter case.
        let is_taken = |path: &PathBuf| {
            let mut known = self.files.iter();
            match known.find(|file| file.path.as_os_str().eq_ignore_ascii_case(path)) {
                Some(file) => file.generated.is_none() || file.path != *path,
                None => fs::symlink_metadata(path).is_ok(),
            }
        };
        names.map(|name| self.root.join(name)).filter(move |path| !is_taken(path))
    }

    /// With no body, the file is to go.
    pub fn change(&self, path: &Path, body: Option<String>) -> Change {
        let was = self
            .files
            .iter()
            .find(|file| file.path == path)
            .and_then(|file| file.generated.clone());
        Change { path: crate::domain::text::path_between(&self.folder, path), was, body }
    }

    /// Removes what a run that was killed while writing has left.
    pub fn sweep(&self) {
        let is_unfinished = |file: &&File| {
            file.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED))
        };
        self.files.iter().filter(is_unfinished).for_each(|file| _ = fs::remove_file(&file.path));
    }

    /// Does nothing if the file is not as the change expects, or is none that we could have chosen.
    pub fn apply(&self, Change { path, was, body }: &Change) -> Result<()> {
        let ups = path.components().take_while(|part| *part == Component::ParentDir).count();
        let rest = PathBuf::from_iter(path.components().skip(ups));
        let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
        let path = &self.folder.ancestors().nth(ups).unwrap_or(Path::new("/")).join(rest);
        let name = path.strip_prefix(&self.root).map(|name| name.to_string_lossy().to_lowercase());
        let is_inside = is_plain
            && name.is_ok_and(|name| name.contains("test") || name.contains("spec"))
            && path
                .ancestors()
                .take_while(|step| *step != self.root)
                .all(|step| !step.is_symlink());
        let now = match self.files.iter().find(|file| file.path == *path) {
            Some(file) => Some(file.generated.as_ref()),
            None => path.exists().then_some(None),
        };
        if !is_inside || now != was.as_ref().map(Some) {
            return Ok(());
        }
        let problem = || {
            Problem::environment(
                "cannot write the suite",
                "make room or grant access, then run again; the model's answers are stored",
            )
        };
        match body {
            Some(body) => write_atomically(path, mark::add(body).as_bytes()).with_context(problem),
            None => fs::remove_file(path).with_context(problem),
        }
    }
}
