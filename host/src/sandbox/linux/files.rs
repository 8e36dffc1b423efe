//! Judges each use of a path: allowed, refused, or allowed here but unsafe outside the sandbox.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{MemfdFlags, memfd_create};

use super::DEVICES;
use super::watcher::Refusal;
use crate::sandbox::policy::within;
use crate::sandbox::{Policy, Report};

/// The C library, Node and makers of unique ids look here of their own accord, and do as well without.
const OPTIONAL: &[&str] = &[
    "/sys",
    "/dev/tty",
    "/run/nscd",
    "/run/systemd",
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/ld.so.preload",
    "/etc/locale.alias",
    "/etc/machine-id",
    "/var/lib/dbus/machine-id",
    "/etc/localtime",
    "/etc/pki",
    "/etc/resolv.conf",
    "/etc/selinux",
    "/etc/timezone",
];

const STREAMS: [&str; 4] = ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// How many missing paths are reported.
const MISSING_LIMIT: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Look,
    Read,
    Change,
    /// `private` is the mode that `mkdtemp` asks for.
    MakeFolder {
        private: bool,
    },
    Connect,
}

pub struct Files {
    policy: Policy,
    scratch: PathBuf,
    /// Where the helper finds the scratch folder.
    view: PathBuf,
    /// The temporary folders that the guest made.
    own: HashSet<PathBuf>,
    /// Readable folders that are known to have no link on the way to them.
    real: HashSet<PathBuf>,
    /// Whether it may list the folders above what it may read, as linters do to find their settings.
    pub lists_above: bool,
    pub has_written: bool,
    /// Whether the guest has said that its package has loaded.
    pub has_loaded: bool,
}

impl Files {
    pub fn new(policy: Policy, scratch: PathBuf, view: PathBuf) -> Self {
        Self {
            policy,
            scratch,
            view,
            own: HashSet::new(),
            real: HashSet::new(),
            lists_above: false,
            has_written: false,
            has_loaded: false,
        }
    }

    pub fn check(
        &mut self,
        path: &Path,
        follow: bool,
        purpose: Use,
        report: &mut Report,
    ) -> Result<(), Refusal> {
        let reading = matches!(purpose, Use::Look | Use::Read);
        // Most calls are the runtime loading modules, and need no more than this.
        let plain = !path.components().any(|part| part == Component::ParentDir);
        if reading && plain && self.policy.readable(path) && self.has_no_link(path) {
            return Ok(());
        }
        let path = self.resolve(path, follow);
        let exists = fs::symlink_metadata(self.seen(&path)).is_ok();
        let purpose = match purpose {
            Use::MakeFolder { .. } if exists => Use::Look,
            other => other,
        };
        if path.starts_with(&self.scratch) {
            self.in_scratch(&path, exists, purpose, report);
            return Ok(());
        }
        let is_masked = self.policy.masked.contains(&path);
        if reading && self.policy.hides(&path) && exists && !is_masked {
            note_missing(&path, report);
        }
        let stand_in = self.policy.stand_ins.get(&path).filter(|_| is_masked || !self.has_loaded);
        match (self.policy.decoys.get(&path).or(stand_in), purpose) {
            (Some(_), Use::Look) => return Ok(()),
            (Some(text), Use::Read) => return Err(Refusal::instead(in_memory(text))),
            _ => {}
        }
        let shown = path.display();
        let stream = within(&path, &DEVICES) || is_stream(&path);
        match purpose {
            Use::Look | Use::Read if stream || path.starts_with("/proc") => Ok(()),
            Use::Look | Use::Read if self.policy.readable(&path) => Ok(()),
            Use::Look if self.leads_to_readable(&path) => Ok(()),
            Use::Read if self.lists_above && self.leads_to_readable(&path) => Ok(()),
            _ if self.policy.writable(&path) => Ok(()),
            Use::Change if stream => Ok(()),
            _ if within(&path, OPTIONAL) && (reading || purpose == Use::Connect) => {
                Err(Refusal::quiet(libc::ENOENT))
            }
            Use::Change | Use::MakeFolder { .. } => {
                Err(Refusal::new(libc::EACCES, format!("write to {shown}")))
            }
            _ if !exists => {
                note_missing(&path, report);
                Err(Refusal::quiet(libc::ENOENT))
            }
            Use::Connect => Err(Refusal::new(libc::EACCES, format!("connect to {shown}"))),
            // Tools look for these by name on their way up to a project's root.
            Use::Look if self.policy.hides(&path) => Err(Refusal::quiet(libc::ENOENT)),
            // A bundler lists each folder above a file, and gives up on one that it is told is not there.
            Use::Read if self.leads_to_readable(&path) => {
                Err(Refusal::new(libc::EACCES, format!("read {shown}")))
            }
            Use::Look | Use::Read => Err(Refusal::new(libc::ENOENT, format!("read {shown}"))),
        }
    }

    fn has_no_link(&mut self, path: &Path) -> bool {
        let Some(folder) = path.parent() else { return true };
        if !self.real.contains(folder) && self.resolve(folder, true) == folder {
            self.real.insert(folder.to_owned());
        }
        self.real.contains(folder) && !path.is_symlink()
    }

    fn in_scratch(&mut self, path: &Path, exists: bool, purpose: Use, report: &mut Report) {
        let changing = matches!(purpose, Use::Change | Use::MakeFolder { .. });
        self.has_written |= changing;
        if path.ancestors().any(|folder| self.own.contains(folder)) {
            return;
        }
        let inside = path.strip_prefix(&self.scratch).unwrap_or(path);
        report.used_work |= inside.starts_with("work") || inside.as_os_str().is_empty();
        if purpose == (Use::MakeFolder { private: true }) && has_random_ending(path) {
            self.own.insert(path.to_owned());
        } else if changing {
            report.stray_write.get_or_insert_with(|| inside.to_owned());
        } else if !exists || purpose == Use::Read && (inside == "home" || inside == "work") {
            // To list one of these folders is to look for all that the user has in it.
            note_missing(inside, report);
        }
    }

    /// Whether it is a folder on the way to something that the guest may read.
    fn leads_to_readable(&self, path: &Path) -> bool {
        let roots = self.policy.read.iter().chain(self.policy.links.keys()).chain([&self.scratch]);
        path == Path::new("/dev") || roots.into_iter().any(|root| root.starts_with(path))
    }

    fn seen(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.scratch).map_or(path.to_owned(), |inside| self.view.join(inside))
    }

    /// The path with `..` and links worked out as they would be with no sandbox.
    fn resolve(&self, path: &Path, follow: bool) -> PathBuf {
        let parts = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<_>>();
        let (mut resolved, mut left, mut links) = (PathBuf::new(), parts(path), 0);
        while let Some(part) = left.pop() {
            if part == ".." {
                resolved.pop();
                continue;
            } else if part != "." {
                resolved.push(part);
            }
            // In the helper, these links would lead to the helper's own files.
            let magic = resolved.starts_with("/proc") || within(&resolved, &STREAMS);
            if (follow || !left.is_empty())
                && !magic
                && links < 40
                && let Ok(target) = fs::read_link(self.seen(&resolved))
            {
                links += 1;
                resolved.pop();
                left.extend(parts(&target));
            }
        }
        resolved
    }
}

fn in_memory(text: &str) -> Option<fs::File> {
    let file = fs::File::from(memfd_create("stand-in", MemfdFlags::CLOEXEC).ok()?);
    file.write_all_at(text.as_bytes(), 0).ok().map(|()| file)
}

/// One of the three standard streams, by any of its names.
fn is_stream(path: &Path) -> bool {
    let numbered = ["/dev/fd", "/proc/self/fd"].iter().any(|folder| {
        path.strip_prefix(folder).is_ok_and(|rest| matches!(rest.to_str(), Some("0" | "1" | "2")))
    });
    numbered || STREAMS[1..].iter().any(|name| path == Path::new(name))
}

fn has_random_ending(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.last_chunk::<6>().is_some_and(|ending| ending.iter().all(u8::is_ascii_alphanumeric))
}

/// Module lookups miss all the time, and never delete what they find.
fn note_missing(path: &Path, report: &mut Report) {
    let lookup = ["node_modules", ".node_modules", ".node_libraries", "package.json"];
    if report.missing.len() < MISSING_LIMIT
        && path.to_str().is_some()
        && !within(path, &["/usr", "/etc"])
        && !path.iter().any(|part| lookup.iter().any(|name| part == *name))
    {
        report.missing.insert(path.to_owned());
    }
}
