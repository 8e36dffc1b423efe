//! Confinement on Linux. Namespaces and Landlock enforce; seccomp lets the helper watch.

mod calls;
mod files;
mod filter;
mod landlock;
mod listener;
mod namespaces;
mod network;
mod processes;
mod registers;
mod start;
mod tracer;
mod watcher;

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::disk::{self, Scratch};
use super::helper::{Keeper, Streams};
use super::{Breach, Launch, Limits, Mode, Report};
use watcher::{Source, Watcher};

/// The devices that a guest may open.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

struct Linux {
    /// The guest, or the first process of its namespace.
    child: Pid,
    exited: OwnedFd,
    source: Box<dyn Source>,
    watcher: Watcher,
    limits: Limits,
    /// The scratch folder as the helper reaches it, even after the guest's mounts are gone.
    scratch: PathBuf,
    _open: File,
    _on_disk: Option<Scratch>,
}

pub fn start(launch: &Launch, streams: Streams, report: &mut Report) -> Result<Box<dyn Keeper>> {
    rustix::process::set_child_subreaper(Some(Pid::INIT))?;
    let private = launch.mode == Mode::Namespaces;
    let on_disk = (!private).then(|| Scratch::create(&launch.policy)).transpose()?;
    report.scratch = match &on_disk {
        Some(scratch) => scratch.0.clone(),
        None => format!("/{}{}", disk::prefix(), std::process::id()).into(),
    };
    let start::Started { child, source, scratch } = start::guest(launch, streams, &report.scratch)?;
    let view = PathBuf::from(format!("/proc/self/fd/{}/", scratch.as_raw_fd()));
    let files = files::Files::new(launch.policy.clone(), report.scratch.clone(), view.clone());
    Ok(Box::new(Linux {
        child,
        exited: pidfd_open(child, PidfdFlags::empty())?,
        source,
        watcher: Watcher::new(files, &launch.policy, !private),
        limits: launch.policy.limits,
        scratch: view,
        _open: scratch,
        _on_disk: on_disk,
    }))
}

impl Linux {
    fn reap(&mut self, report: &mut Report) -> Option<i32> {
        let (exit, peak_kib) = processes::wait(self.child)?;
        if peak_kib > self.limits.memory_mib << 10 {
            report.breach = Some(Breach::Memory(self.limits.memory_mib));
        }
        Some(exit)
    }

    fn measure_disk(&self, report: &mut Report) {
        if self.watcher.files.has_written && disk::used(&self.scratch) > self.limits.disk_mib << 20
        {
            report.breach = Some(Breach::Disk(self.limits.disk_mib));
        }
    }
}

impl Keeper for Linux {
    fn signals(&self) -> Vec<BorrowedFd<'_>> {
        vec![self.exited.as_fd(), self.source.signal()]
    }

    fn attend(&mut self, ready: &[bool], report: &mut Report) {
        if ready[0] && report.exit.is_none() {
            report.exit = self.reap(report);
        } else if ready[1] && report.exit.is_none() {
            self.source.answer(&mut |caller| self.watcher.judge(caller, report));
        }
    }

    fn patience(&self) -> Duration {
        // A guest that is started ahead of need should cost nothing while it waits.
        Duration::from_millis(if self.watcher.armed { 25 } else { 250 })
    }

    fn measure(&mut self, report: &mut Report) {
        if processes::resident_bytes() > self.limits.memory_mib << 20 {
            report.breach = Some(Breach::Memory(self.limits.memory_mib));
        } else if !self.limits.holds_forks && processes::descendants().len() > self.limits.processes
        {
            report.breach = Some(Breach::Processes(self.limits.processes));
        }
        self.measure_disk(report);
    }

    fn finish(self: Box<Self>, report: &mut Report) {
        // The peak of a guest that is killed inside a namespace is not passed up to `wait`.
        if processes::peak_kib() > self.limits.memory_mib << 10 {
            report.breach = Some(Breach::Memory(self.limits.memory_mib));
        }
        processes::kill_all();
        self.measure_disk(report);
    }
}
