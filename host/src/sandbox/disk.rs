//! The scratch folder: the only place where a guest writes.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use super::Policy;

pub const FOLDERS: [&str; 3] = ["work", "home", "tmp"];

/// How a scratch folder's name starts. Its length varies, so that no test can rely on that either.
pub fn prefix() -> String {
    format!("testwright-{}", "x".repeat(std::process::id() as usize % 7))
}

/// Where scratch folders go. The usual place on macOS leaves a socket's path, of 104 bytes, no room.
pub fn parent() -> PathBuf {
    if cfg!(target_os = "macos") { "/tmp".into() } else { std::env::temp_dir() }
}

/// A scratch folder on the real disk, for the modes that have no private one.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn create(policy: &Policy) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(&prefix()).tempdir()?;
        let scratch = Self(folder.keep().canonicalize()?);
        furnish(&scratch.0, policy)?;
        Ok(scratch)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        unlock(&self.0);
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// A guest can take away its own right to list a folder.
fn unlock(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}

pub fn furnish(scratch: &Path, policy: &Policy) -> io::Result<()> {
    FOLDERS.iter().try_for_each(|name| fs::create_dir(scratch.join(name)))?;
    plant(scratch, policy.decoys.iter().filter(|(decoy, _)| decoy.is_relative()));
    Ok(())
}

/// The deepest go first, so that a decoy with another inside it becomes a folder.
pub fn plant<'a>(
    root: &Path,
    decoys: impl DoubleEndedIterator<Item = (impl AsRef<Path>, &'a String)>,
) {
    for (decoy, text) in decoys.rev().map(|(decoy, text)| (root.join(decoy), text)) {
        let _ = decoy.parent().map(fs::create_dir_all);
        let _ = fs::File::create_new(decoy).and_then(|mut file| file.write_all(text.as_bytes()));
    }
}

/// The guest's command, with a clean environment that points into the scratch folder.
pub fn command(words: &[String], scratch: &Path, policy: &Policy) -> Command {
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .current_dir(scratch.join("work"))
        .env_clear()
        .envs([("PATH", "/usr/bin:/bin"), ("LANG", "C.UTF-8"), ("TZ", "UTC")])
        // Each build of Node has its own place for this file, and dies if it is refused there.
        .env("OPENSSL_CONF", "/dev/null")
        .envs([("HOME", scratch.join("home")), ("TMPDIR", scratch.join("tmp"))])
        .envs(&policy.env);
    command
}

/// Bytes in use. An empty file counts too, so that many of them also reach the cap.
pub fn used(scratch: &Path) -> u64 {
    let entries = WalkDir::new(scratch).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.blocks().max(8) * 512).sum()
}
