//! Keeps a guest with what every Unix has: under the macOS sandbox, or with no confinement.

use std::fmt::Write;
use std::os::fd::BorrowedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use walkdir::WalkDir;

use super::disk::{self, Scratch};
use super::helper::{Keeper, Streams};
use super::{Breach, Launch, Mode, Policy, Report};

const RULES: &str = include_str!("seatbelt.sb");

struct Portable {
    guest: Child,
    mode: Mode,
    disk_mib: u64,
    scratch: Scratch,
}

pub fn start(launch: &Launch, streams: Streams, report: &mut Report) -> Result<Box<dyn Keeper>> {
    let Launch { mode, policy, command } = launch;
    let scratch = Scratch::create(policy)?;
    let mut words = match mode {
        Mode::None => Vec::new(),
        Mode::Seatbelt => {
            vec!["/usr/bin/sandbox-exec".into(), "-p".into(), profile(policy, &scratch.0)]
        }
        Mode::Namespaces | Mode::Landlock => bail!("this needs Linux"),
    };
    words.extend_from_slice(command);
    let mut command = disk::command(&words, &scratch.0, policy);
    // SAFETY: the helper has one thread, so the child of its fork may do anything.
    unsafe { command.pre_exec(move || streams.install()) };
    let guest =
        command.process_group(0).spawn().with_context(|| format!("cannot run {}", words[0]))?;
    report.scratch = scratch.0.clone();
    Ok(Box::new(Portable { guest, mode: *mode, disk_mib: policy.limits.disk_mib, scratch }))
}

/// Later rules win. A refused write or connection kills the guest, so that it cannot pass.
fn profile(policy: &Policy, scratch: &Path) -> String {
    let mut profile = RULES.to_owned();
    let mut rule = |form: &str, paths: &[PathBuf]| {
        for path in paths {
            let quoted = path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
            let _ =
                writeln!(profile, "({})", form.replace('@', &format!("(subpath \"{quoted}\")")));
        }
    };
    let scratch = [scratch.to_owned()];
    rule("allow file-read* @", &policy.read);
    rule("allow file-read* file-write* @", &[&policy.write[..], &scratch].concat());
    // tsx talks to itself through a socket in the temporary folder.
    rule("allow network* (local unix-socket @) (remote unix-socket @)", &scratch);
    rule("deny file-read* file-write* @", &policy.hide);
    if policy.network {
        profile += "(allow network* mach-lookup)\n";
    }
    profile
}

impl Keeper for Portable {
    fn signals(&self) -> Vec<BorrowedFd<'_>> {
        Vec::new()
    }

    fn attend(&mut self, _: &[bool], report: &mut Report) {
        if let Ok(Some(status)) = self.guest.try_wait() {
            report.exit = status.code().or(status.signal().map(|signal| 128 + signal));
            if self.mode == Mode::Seatbelt && status.signal() == Some(libc::SIGKILL) {
                report.denied = Some("write or connect outside the sandbox".into());
            }
        }
    }

    fn patience(&self) -> Duration {
        Duration::from_millis(25)
    }

    fn measure(&mut self, report: &mut Report) {
        if disk::used(&self.scratch.0) > self.disk_mib << 20 {
            report.breach = Some(Breach::Disk(self.disk_mib));
        }
    }

    fn finish(mut self: Box<Self>, report: &mut Report) {
        let _ = kill_process_group(Pid::from_child(&self.guest), Signal::KILL);
        let _ = self.guest.wait();
        self.measure(report);
        // Calls are not watched here, so go by what is left. Folders in `tmp` count as its own.
        let left = WalkDir::new(&self.scratch.0).min_depth(2).max_depth(2).into_iter().flatten();
        let temporary = self.scratch.0.join("tmp");
        let mut stray =
            left.filter(|e| !(e.file_type().is_dir() && e.path().starts_with(&temporary)));
        report.stray_write =
            stray.find_map(|entry| Some(entry.path().strip_prefix(&self.scratch.0).ok()?.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_add_rules_and_secrets_are_denied_last() {
        let mut policy = Policy::new([], vec!["/p/.env".into()]);
        policy.read = vec![r#"/p\"))(allow default"#.into()];
        let rules = profile(&policy, Path::new("/s")).replace(RULES, "");
        insta::assert_snapshot!(rules, @r#"
        (allow file-read* (subpath "/p\\\"))(allow default"))
        (allow file-read* file-write* (subpath "/s"))
        (allow network* (local unix-socket (subpath "/s")) (remote unix-socket (subpath "/s")))
        (deny file-read* file-write* (subpath "/p/.env"))
        "#);
    }
}
