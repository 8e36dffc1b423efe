//! Asks git where the work branched off, and which files differ from there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Changes, FileChange};
use crate::domain::Problem;
use crate::domain::text::shell_word;
use crate::tools::{git, git_bytes};

/// Where no reference is named, the first of these that exists is meant.
const USUAL: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

pub const SUBMODULE: u32 = 0o160_000;

pub struct Base {
    /// Of the working tree.
    pub top: PathBuf,
    pub reference: String,
    /// The merge base of that and `HEAD`.
    pub commit: String,
    listed: Vec<Listed>,
}

/// A file that differs.
struct Listed {
    /// Its path, mode and blob in the base.
    old: Option<(PathBuf, u32, String)>,
    new: Option<PathBuf>,
}

fn exists(top: &Path, reference: &str) -> bool {
    git(top, &["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")])
        .is_ok()
}

/// What gets a clone its merge base with `reference`.
fn remedy(top: &Path, reference: &str) -> String {
    let is_shallow =
        git(top, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.trim() == "true");
    let branch = reference.strip_prefix("origin/").unwrap_or(reference);
    let is_branch = !reference.contains(['~', '^', '@', ':'])
        && !reference.starts_with("HEAD")
        && !reference.chars().all(|c| c.is_ascii_hexdigit());
    let wanted = match is_branch && !exists(top, reference) {
        true if branch == reference => {
            format!(" origin {}", shell_word(&format!("{branch}:{branch}")))
        }
        true => format!(" origin {}", shell_word(&format!("{branch}:refs/remotes/{reference}"))),
        false => String::new(),
    };
    let other = if branch == "main" { "master" } else { "main" };
    let trunk = Some(other).filter(|other| !wanted.is_empty() && exists(top, other));
    match format!("origin/{reference}") {
        _ if is_shallow => format!(
            "this clone is shallow; run `git fetch --unshallow{wanted}`, or give actions/checkout `fetch-depth: 0`"
        ),
        remote if !wanted.is_empty() && exists(top, &remote) => format!("did you mean `{remote}`?"),
        _ if let ("main" | "master", Some(usual)) = (branch, trunk) => {
            format!("did you mean `{usual}`?")
        }
        _ if wanted.is_empty() => {
            "name a branch, tag or commit that shares history with HEAD".into()
        }
        _ => format!(
            "name a branch, tag or commit; `git fetch{wanted}` gets a branch that this clone lacks"
        ),
    }
}

impl Base {
    pub fn find(folder: &Path, reference: Option<&str>) -> Result<Self> {
        let problem = |hint: &str| {
            let since = reference.map(|one| format!(" since `{one}`")).unwrap_or_default();
            Problem::input(format!("cannot find what changed{since}"), hint)
        };
        let top = git(folder, &["rev-parse", "--show-toplevel"])
            .and_then(|top| Ok(Path::new(top.trim_end_matches('\n')).canonicalize()?))
            .with_context(|| problem("the package must be in a git repository"))?;
        let reference = reference
            .or_else(|| USUAL.into_iter().find(|one| exists(&top, one)))
            .with_context(|| problem("name a branch, tag or commit with --since"))?;
        let commit = git(&top, &["merge-base", "--end-of-options", reference, "HEAD"])
            .with_context(|| problem(&remedy(&top, reference)))?;
        let commit = commit.trim().to_owned();
        let listed = list(&top, &commit).with_context(|| problem("check that `git diff` works"))?;
        Ok(Self { top, reference: reference.to_owned(), commit, listed })
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.listed.iter().flat_map(Listed::paths)
    }

    /// Those in these folders, and those right in a folder above, where settings are.
    pub fn changes(&self, folders: &[PathBuf]) -> Result<Changes> {
        let is_near = |file: &PathBuf| {
            folders.iter().any(|folder| {
                file.starts_with(folder) || file.parent().is_some_and(|own| folder.starts_with(own))
            })
        };
        let mut files = Vec::new();
        for Listed { old, new } in self.listed.iter().filter(|one| one.paths().any(is_near)) {
            let old = old.clone().map(|(path, mode, blob)| match mode {
                SUBMODULE => anyhow::Ok((path, mode, blob.into_bytes())),
                _ => Ok((path, mode, git_bytes(&self.top, &["cat-file", "blob", &blob])?)),
            });
            files.extend(FileChange::of(old.transpose()?, new.clone()));
        }
        Ok(Changes { files })
    }
}

impl Listed {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.old.iter().map(|(path, ..)| path).chain(&self.new)
    }
}

fn list(top: &Path, commit: &str) -> Result<Vec<Listed>> {
    let flags = ["--raw", "-z", "--no-abbrev", "--no-ext-diff", "--find-renames", "--no-relative"];
    let raw = git(top, &[&["diff"], &flags[..], &[commit, "--"]].concat())?;
    let (mut words, mut all) = (raw.split_terminator('\0'), Vec::new());
    // Each is `:MODE MODE BLOB BLOB STATUS`, a path, and for a renamed file another.
    while let Some((head, path)) = words.next().zip(words.next()) {
        let [mode, _, blob, _, status] = Vec::from_iter(head[1..].split(' '))[..] else { continue };
        let new = if status.starts_with('R') { words.next() } else { Some(path) };
        let mode = u32::from_str_radix(mode, 8)?;
        all.push(Listed {
            old: (mode != 0).then(|| (top.join(path), mode, blob.to_owned())),
            new: new.filter(|_| status != "D").map(|path| top.join(path)),
        });
    }
    let others = ["ls-files", "--others", "--exclude-standard", "--exclude=node_modules", "-z"];
    for path in git(top, &others)?.split_terminator('\0').map(|path| top.join(path)) {
        match all.iter_mut().find(|one| one.new.is_none() && one.paths().any(|own| *own == path)) {
            // It was only taken out of the index.
            Some(known) => known.new = Some(path),
            None => all.push(Listed { old: None, new: Some(path) }),
        }
    }
    Ok(all)
}
