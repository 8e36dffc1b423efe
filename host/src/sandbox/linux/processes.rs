//! The helper's descendants: making, finding, measuring and ending them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions, kill_process};

/// What a process may read about itself in `/proc`. None of these leads anywhere else.
const OWN_ENTRIES: &[&str] = &[
    "auxv",
    "cgroup",
    "cmdline",
    "comm",
    "fd",
    "limits",
    "maps",
    "mountinfo",
    "smaps",
    "stat",
    "statm",
    "status",
    "task",
];

/// Like `fork`, with more `clone` flags. None in the child.
pub fn fork(flags: i32) -> io::Result<Option<Pid>> {
    // SAFETY: with no stack given, the child runs on a copy of this one. The helper has one
    // thread, so no lock is held in that copy.
    match unsafe { libc::syscall(libc::SYS_clone, flags | libc::SIGCHLD, 0, 0, 0, 0) } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid as i32)),
    }
}

/// Leaves a forked process without running the helper's destructors.
pub fn exit(code: i32) -> ! {
    // SAFETY: takes no pointers.
    unsafe { libc::_exit(code) }
}

/// For a forked process that will never again use the descriptors it closes.
pub fn close_from(first: u32) {
    // SAFETY: both callers go on to execute, or to wait and exit.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) };
}

/// Waits for a child. Gives its exit code, or 128 and the signal, and its peak memory in KiB.
pub fn wait(child: Pid) -> Option<(i32, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        (libc::wait4(child.as_raw_pid(), &mut status, 0, &mut usage) > 0).then_some(usage)?
    };
    Some((exit_code(status), usage.ru_maxrss as u64))
}

fn exit_code(status: i32) -> i32 {
    if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { 128 + libc::WTERMSIG(status) }
}

/// Reaps orphans until the guest ends. The kernel then kills the rest of the namespace.
pub fn be_init(guest: Pid) -> ! {
    close_from(0);
    loop {
        match rustix::process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == guest => exit(exit_code(status.as_raw())),
            Err(rustix::io::Errno::CHILD) => exit(1),
            _ => {}
        }
    }
}

/// Parents come before their children. The helper is a subreaper, so none can slip away.
pub fn descendants() -> Vec<Pid> {
    let mut found = vec![rustix::process::getpid()];
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        for task in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            let pids = children.split_whitespace().filter_map(|pid| pid.parse().ok());
            found.extend(pids.filter_map(Pid::from_raw));
        }
        next += 1;
    }
    found.split_off(1)
}

/// The last number on a line of a process's status.
fn status(pid: Pid, field: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = text.lines().find_map(|line| line.strip_prefix(field))?;
    line.split_whitespace().rev().find_map(|word| word.parse().ok())
}

/// Where the helper finds an entry of `/proc` that a thread asks for, if it is of its own process.
pub fn own_entry(thread: u32, path: &Path) -> Option<PathBuf> {
    let (owner, entry) = path.strip_prefix("/proc").ok()?.to_str()?.split_once('/')?;
    OWN_ENTRIES.contains(&entry).then_some(())?;
    let process = status(Pid::from_raw(thread as i32)?, "Tgid:")?.to_string();
    (owner == "self" || owner == process).then(|| format!("/proc/{process}/{entry}").into())
}

/// Memory that is not backed by a file, so that processes do not each count Node's own binary.
pub fn resident_bytes() -> u64 {
    let pages = |pid| {
        let text = fs::read_to_string(format!("/proc/{pid}/statm")).ok()?;
        let mut numbers = text.split(' ').skip(1).map(str::parse::<u64>);
        numbers.next()?.ok()?.checked_sub(numbers.next()?.ok()?)
    };
    descendants().into_iter().filter_map(pages).sum::<u64>() * rustix::param::page_size() as u64
}

/// The most that any one living process has held.
pub fn peak_kib() -> u64 {
    descendants().into_iter().filter_map(|pid| status(pid, "VmHWM:")).max().unwrap_or(0)
}

/// Whether this target of `kill`, as the guest numbers processes, is its own to signal.
pub fn may_signal(target: i32) -> bool {
    let pids: Vec<_> = descendants().into_iter().filter_map(|pid| status(pid, "NSpid:")).collect();
    let mut own = pids.iter().filter(|&&pid| pid != 1);
    // Outside the sandbox, the first one's group also holds npm and the user's shell.
    let first = own.next();
    let target_pid = u64::from(target.unsigned_abs());
    (target > 0 && first == Some(&target_pid)) || own.any(|&pid| pid == target_pid)
}

pub fn kill_all() {
    loop {
        // Children first, so that a namespace's init still passes on what its guest used.
        for pid in descendants().into_iter().rev() {
            let _ = kill_process(pid, Signal::KILL);
        }
        if rustix::process::wait(WaitOptions::empty()).is_err() {
            return;
        }
    }
}
