//! What has changed since a commit: the lines, what they reach, and the code as it was.

mod base;
mod clues;
mod dependencies;
mod diff;
mod mirror;
mod reach;

use std::path::Path;

pub use base::Base;
pub use clues::{clues, keys};
pub use diff::FileChange;
pub use mirror::Mirror;
pub use reach::Reach;

use crate::domain::Lines;
use crate::domain::text::path_between;
use diff::Hunk;

/// All that differs from the base, committed or not.
pub struct Changes {
    pub files: Vec<FileChange>,
}

/// As [`Lines`] and spans name a file.
pub fn name_in(root: &Path, file: &Path) -> String {
    path_between(root, file).display().to_string()
}

/// A folder's path from the top of its repository. Empty at the top, and where there is none.
pub fn folder_in_repository(folder: &Path) -> String {
    let top = folder.ancestors().find(|above| above.join(".git").exists());
    name_in(top.unwrap_or(folder), folder)
}

impl Changes {
    /// As they are numbered now.
    pub fn lines(&self, root: &Path) -> Lines {
        let mut all = Lines::default();
        for file in &self.files {
            let Some(name) = file.new.as_ref().map(|path| name_in(root, path)) else { continue };
            file.hunks.iter().for_each(|hunk| all.add(&name, hunk.new_lines()));
        }
        all
    }

    /// Less blank lines, comments and lone brackets.
    pub fn code_lines(&self, root: &Path) -> Lines {
        let mut all = Lines::default();
        for file in &self.files {
            let Some(path) = &file.new else { continue };
            let (name, text) = (name_in(root, path), Vec::from_iter(file.after.lines()));
            let lines = file.hunks.iter().flat_map(Hunk::new_lines);
            for line in
                lines.filter(|&line| text.get(line as usize - 1).is_some_and(|one| is_code(one)))
            {
                all.add(&name, line..=line);
            }
        }
        all
    }
}

pub fn is_code(line: &str) -> bool {
    let line = line.trim();
    let is_comment = ["//", "/*", "* ", "*/"].iter().any(|start| line.starts_with(start));
    !is_comment && line.contains(|c: char| !"()[]{};,* ".contains(c))
}
