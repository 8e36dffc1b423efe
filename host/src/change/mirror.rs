//! A copy of the working tree in the cache. With a change undone, it is the code as the base has it.
//! So it has what git does not, such as generated files, and it borrows the installed dependencies.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::FileChange;
use super::base::SUBMODULE;
use crate::domain::text::{decode, digest};
use crate::language::{Private, StandIn, holds_home};
use crate::sandbox::Grants;
use crate::tools::{Cache, git, lock};

const LINK: u32 = 0o120_000;

/// A larger file is data, and is left out unless it has changed.
const LARGEST: u64 = 16 << 20;

/// What tools keep among the dependencies, and would write to.
const SCRATCH: [&str; 3] = [".cache", ".tmp", ".vite"];

enum Entry {
    Folder,
    Copy(PathBuf),
    Bytes(Vec<u8>),
    Link(PathBuf),
}

pub struct Mirror {
    /// What stands for `/`. It is the same each time, so that what was compiled there is of use again.
    tree: PathBuf,
    /// The real folders of dependencies, which its code must be able to read.
    borrowed: Vec<PathBuf>,
    _lock: File,
}

/// What the mirror is to hold, by real path.
struct Plan<'a> {
    entries: BTreeMap<PathBuf, Entry>,
    folders: &'a [PathBuf],
    /// What the user lets tests read, private or not. Both sides must find the same there.
    granted: &'a [PathBuf],
    private: Private,
    stand_ins: BTreeMap<PathBuf, String>,
}

impl Mirror {
    /// Of these folders, for the package at `root`, kept under `shelf`. It waits for another user of the
    /// first. `grants` gain what its code must read.
    pub async fn of(
        undone: &[&FileChange],
        root: &Path,
        folders: &[PathBuf],
        grants: &mut Grants,
        cache: &Cache,
        shelf: &Path,
    ) -> Result<Self> {
        let slot =
            shelf.join(&digest(folders.iter().take(1).map(|one| one.as_os_str().as_bytes()))[..12]);
        let _lock = lock(&slot.join("lock")).await?;
        fs::set_permissions(&slot, fs::Permissions::from_mode(0o700))?;
        let mut mirror = Self { tree: slot.join("tree"), borrowed: Vec::new(), _lock };
        let paths = Vec::from_iter(folders.iter().map(PathBuf::as_path));
        let private = Private::find(&paths, root.join(".testwright"));
        let stand_ins = private.stand_ins(StandIn::Close);
        let granted = &Vec::from_iter(grants.read.iter().filter_map(|one| one.canonicalize().ok()));
        let top = git(root, &["rev-parse", "--show-toplevel"]).ok();
        let top = top.and_then(|top| Path::new(top.trim_end_matches('\n')).canonicalize().ok());
        let mut plan = Plan { entries: BTreeMap::new(), folders, granted, private, stand_ins };
        for folder in folders {
            plan.copy(folder, &mut mirror, &cache.path(""));
            folder
                .ancestors()
                .skip(1)
                .for_each(|above| plan.copy_settings(above, top.as_deref(), &mut mirror));
        }
        plan.undo(undone);
        let problem = || format!("cannot copy the code to {}", mirror.tree.display());
        mirror.fill(plan.entries).with_context(problem)?;
        top.iter().try_for_each(|top| mirror.tell_what_is_ignored(top)).with_context(problem)?;
        let mirrored = granted.iter().map(|path| mirror.path(path)).filter(|path| path.exists());
        grants.read.extend(mirrored.chain(mirror.borrowed.clone()));
        Ok(mirror)
    }

    pub fn path(&self, real: &Path) -> PathBuf {
        self.tree.join(real.strip_prefix("/").unwrap_or(real))
    }

    /// What stands for a path that the user gave.
    pub fn package(&self, given: &Path) -> Result<PathBuf> {
        Ok(match given.ends_with("...") {
            true => self
                .path(&Path::new(".").join(given).with_file_name("").canonicalize()?)
                .join("..."),
            false => self.path(&given.canonicalize()?),
        })
    }

    /// A message about the mirror, with the paths that the user knows.
    pub fn explain(&self, message: &str) -> String {
        message.replace(&self.tree.display().to_string(), "")
    }

    /// Writes only what differs, so that what goes by a file's time finds it unchanged.
    fn fill(&self, entries: BTreeMap<PathBuf, Entry>) -> Result<()> {
        let mut wanted =
            BTreeMap::from_iter(entries.into_iter().map(|(real, one)| (self.path(&real), one)));
        let above = wanted.keys().flat_map(|path| path.ancestors().skip(1));
        for folder in
            Vec::from_iter(above.filter(|one| one.starts_with(&self.tree)).map(Path::to_owned))
        {
            wanted.entry(folder).or_insert(Entry::Folder);
        }
        // All else goes first, so that nothing is written through a link.
        let mut found = WalkDir::new(&self.tree).into_iter();
        while let Some(Ok(one)) = found.next() {
            let (path, kind) = (one.path(), one.file_type());
            let fits = match wanted.get(path) {
                Some(Entry::Folder) => kind.is_dir(),
                Some(Entry::Link(target)) => fs::read_link(path).is_ok_and(|now| now == *target),
                Some(_) => kind.is_file(),
                None => false,
            };
            if !fits && kind.is_dir() {
                found.skip_current_dir();
                if one.file_name() != ".git" {
                    fs::remove_dir_all(path)?;
                }
            } else if !fits {
                fs::remove_file(path)?;
            }
        }
        for (path, entry) in &wanted {
            let is_folder =
                |above: &Path| wanted.get(above).is_none_or(|one| matches!(one, Entry::Folder));
            let write = |bytes: &[u8]| match fs::read(path) {
                Ok(now) if now == bytes => Ok(()),
                _ => fs::write(path, bytes),
            };
            match entry {
                _ if !path.ancestors().skip(1).all(is_folder) => {}
                Entry::Folder => fs::create_dir_all(path)?,
                Entry::Link(_) if path.is_symlink() => {}
                Entry::Link(target) => symlink(target, path)?,
                Entry::Bytes(bytes) => write(bytes)?,
                // One that cannot be read fails only a test that wants it.
                Entry::Copy(real) => {
                    if let Ok(bytes) = fs::read(real) {
                        write(&bytes)?;
                        let mode = real.metadata()?.permissions().mode() | 0o600;
                        fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// What is private depends on what git ignores, so the mirror gets a repository that knows that.
    fn tell_what_is_ignored(&self, top: &Path) -> Result<()> {
        let own = self.path(top).join(".git");
        ["objects", "refs", "info"]
            .iter()
            .try_for_each(|name| fs::create_dir_all(own.join(name)))?;
        fs::write(own.join("HEAD"), "ref: refs/heads/main\n")?;
        for name in ["index", "info/exclude"] {
            let real = top.join(git(top, &["rev-parse", "--git-path", name])?.trim_end());
            if real.is_file() {
                fs::write(own.join(name), fs::read(real)?)?;
            }
        }
        Ok(())
    }
}

impl Plan<'_> {
    fn copy(&mut self, folder: &Path, mirror: &mut Mirror, cache: &Path) {
        let mut entries = WalkDir::new(folder).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
            let is_modules = entry.file_name() == "node_modules";
            let is_shut = path == cache || self.private.hides(path) && !self.is_granted(path);
            if is_folder && (is_modules || is_shut) {
                entries.skip_current_dir();
            }
            if is_modules {
                self.borrow(path, mirror);
            } else if is_folder && !is_shut {
                self.entries.insert(path.to_owned(), Entry::Folder);
            } else {
                self.copy_file(path);
            }
        }
    }

    fn is_granted(&self, path: &Path) -> bool {
        self.granted.iter().any(|one| path.starts_with(one) && self.private.hides(one))
    }

    /// Nothing that is private is written to the cache, unless it is granted.
    fn copy_file(&mut self, path: &Path) {
        let Ok(about) = path.symlink_metadata() else { return };
        let entry = match self.stand_ins.get(path) {
            _ if about.is_file() && self.is_granted(path) => Entry::Copy(path.to_owned()),
            Some(text) => Entry::Bytes(text.clone().into()),
            None if self.private.hides(path) => return,
            None if let Ok(target) = fs::read_link(path) => Entry::Link(target),
            None if !about.is_file() || about.len() > LARGEST => return,
            None if self.private.is_ignored(path)
                && let Ok(bytes) = fs::read(path)
                && !bytes.contains(&0) =>
            {
                Entry::Bytes(self.private.mask(path, decode(&bytes)).into())
            }
            None => Entry::Copy(path.to_owned()),
        };
        self.entries.insert(path.to_owned(), entry);
    }

    /// What tools look for in a folder above the package.
    fn copy_settings(&mut self, above: &Path, top: Option<&Path>, mirror: &mut Mirror) {
        self.borrow(&above.join("node_modules"), mirror);
        if !top.is_some_and(|top| above.starts_with(top)) || holds_home(above) {
            return;
        }
        let starts = ["package.json", "tsconfig", "go.work", ".gitignore", "pnpm-workspace"];
        for entry in above.read_dir().into_iter().flatten().flatten() {
            if starts.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
                self.copy_file(&entry.path());
            }
        }
    }

    /// Links each dependency. One that is a folder of the user's leads to its mirror.
    fn borrow(&mut self, modules: &Path, mirror: &mut Mirror) {
        let Ok(real) = modules.canonicalize() else { return };
        if real.ends_with("node_modules") && !mirror.borrowed.contains(&real) {
            mirror.borrowed.push(real);
        }
        for entry in modules.read_dir().into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let Ok(target) = path.canonicalize() else { continue };
            let is_own = self
                .folders
                .iter()
                .filter_map(|one| target.strip_prefix(one).ok())
                .any(|inside| inside.iter().all(|part| part != "node_modules"));
            if name.starts_with('@') {
                self.borrow(&path, mirror);
            } else if !SCRATCH.iter().any(|start| name.starts_with(start)) {
                self.entries
                    .insert(path, Entry::Link(if is_own { mirror.path(&target) } else { target }));
            }
        }
    }

    fn undo(&mut self, files: &[&FileChange]) {
        let is_meant = |path: &&PathBuf| {
            let is_inside = self.folders.iter().any(|folder| path.starts_with(folder));
            // What the old rules did not ignore may be a secret all the same.
            (is_inside || self.entries.contains_key(*path))
                && !path.ends_with(".gitignore")
                && !self.private.hides(path)
        };
        let files = files.iter().filter(|file| file.blob.0 != SUBMODULE);
        let gone =
            Vec::from_iter(files.clone().filter_map(|file| file.new.as_ref().filter(is_meant)));
        let back = Vec::from_iter(
            files.filter_map(|file| Some((file.old.as_ref().filter(is_meant)?, &file.blob))),
        );
        gone.into_iter().for_each(|path| _ = self.entries.remove(path));
        for (path, (mode, bytes)) in back {
            let entry = match *mode {
                LINK => Entry::Link(OsStr::from_bytes(bytes).into()),
                _ => Entry::Bytes(bytes.clone()),
            };
            self.entries.insert(path.clone(), entry);
        }
    }
}
