//! Limits the guest's files with Landlock: alone, or as a second wall behind the namespaces.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};

use super::DEVICES;
use crate::sandbox::{Mode, Policy};

const VERSION: ABI = ABI::V6;

/// The parts of a shared `/proc` that say nothing about other processes.
const PROC: [&str; 7] = [
    "/proc/self",
    "/proc/cpuinfo",
    "/proc/loadavg",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/uptime",
    "/proc/version",
];

pub fn restrict(policy: &Policy, scratch: &Path, mode: Mode) -> Result<()> {
    let alone = mode == Mode::Landlock;
    let (mut read, mut write, mut list) = (Vec::new(), vec![scratch.to_owned()], Vec::new());
    write.extend(DEVICES.map(PathBuf::from));
    if alone {
        policy.read.iter().for_each(|root| go_around(root, &policy.hide, &mut read, &mut list));
        policy.write.iter().for_each(|root| go_around(root, &policy.hide, &mut write, &mut list));
        read.extend(PROC.map(PathBuf::from));
    } else {
        // The mounts have already left out all that may not be read.
        read.push("/".into());
        write.extend_from_slice(&policy.write);
    }
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .scope(Scope::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(read, AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(write, AccessFs::from_all(VERSION)))?
        .add_rules(path_beneath_rules(list, AccessFs::ReadDir))?
        .restrict_self()?;
    ensure!(!alone || status.ruleset != RulesetStatus::NotEnforced, "the kernel has no Landlock");
    Ok(())
}

/// Landlock can only allow, so a folder that holds a secret is allowed entry by entry.
fn go_around(path: &Path, hide: &[PathBuf], allow: &mut Vec<PathBuf>, list: &mut Vec<PathBuf>) {
    if !hide.iter().any(|secret| secret.starts_with(path)) {
        allow.push(path.to_owned());
    } else if !hide.iter().any(|secret| secret == path) {
        list.push(path.to_owned());
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            // A rule on a link would be a rule on whatever it points at.
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                go_around(&entry.path(), hide, allow, list);
            }
        }
    }
}
