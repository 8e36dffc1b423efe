//! Asks git about a package.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// What a command that only reads has printed.
pub fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git_bytes(folder, arguments)?).into_owned())
}

pub fn git_bytes(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    // A repository's own settings can name programs for git to run.
    let safely = ["-c", "core.fsmonitor=false", "--literal-pathspecs"];
    let mut command = Command::new("git");
    command.args(safely).args(arguments).current_dir(folder);
    let output = command.output().context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git {}: {}", arguments[0], complaint.trim());
    Ok(output.stdout)
}
