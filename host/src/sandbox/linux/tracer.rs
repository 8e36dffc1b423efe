//! Hears of the guest's watched system calls as its debugger, which is slower than listening.
//!
//! A process can have only one seccomp listener above it, and WSL 2 with mirrored networking has
//! taken that place. The few calls that its listener wants, such as `bind`, never come here.

use std::fs::{self, File};
use std::io::{self, Read};
use std::mem::zeroed;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd};

use libc::{c_long, pid_t};
use rustix::process::Pid;

use super::calls::{self, Call};
use super::registers::Registers;
use super::watcher::{Caller, Refusal, Source, Verdict};

const OPTIONS: i32 = libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_EXITKILL;

/// How a stop at the end of a system call is told from a signal.
const CALL_ENDED: i32 = libc::SIGTRAP | 0x80;

pub struct Tracer {
    /// Readable once SIGCHLD has come.
    signals: File,
    /// The helper's own child, whose end is not taken here.
    child: pid_t,
}

/// A thread that has stopped or ended.
struct Change {
    thread: pid_t,
    /// The event and the signal. None if it has ended.
    stop: Option<(i32, i32)>,
}

fn request(kind: libc::c_uint, thread: pid_t, data: i32) -> c_long {
    // SAFETY: the requests that are made through here take no pointers.
    unsafe { libc::ptrace(kind as _, thread, 0_usize, data as usize) }
}

fn wait(kind: libc::idtype_t, thread: pid_t, flags: i32) -> Option<Change> {
    // SAFETY: the structure is plain numbers, and is what the call fills in.
    unsafe {
        let mut found = zeroed::<libc::siginfo_t>();
        libc::waitid(kind, thread as _, &mut found, flags | libc::__WALL);
        let (thread, status) = (found.si_pid(), found.si_status());
        let stop = (found.si_code == libc::CLD_TRAPPED).then_some((status >> 8, status & 0xff));
        (thread != 0).then_some(Change { thread, stop })
    }
}

impl Tracer {
    pub fn attach(guest: Pid, child: Pid) -> io::Result<Self> {
        // SAFETY: the set outlives the calls, and `signalfd` gives a new descriptor or -1.
        let signals = unsafe {
            let mut set = zeroed::<libc::sigset_t>();
            libc::sigaddset(&mut set, libc::SIGCHLD);
            libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
            match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                -1 => return Err(io::Error::last_os_error()),
                descriptor => File::from_raw_fd(descriptor),
            }
        };
        match request(libc::PTRACE_SEIZE as _, guest.as_raw_pid(), OPTIONS) {
            0 => Ok(Self { signals, child: child.as_raw_pid() }),
            _ => Err(io::Error::last_os_error()),
        }
    }

    fn next(&mut self) -> Option<Change> {
        let _ = self.signals.read(&mut [0; size_of::<libc::signalfd_siginfo>()]);
        let change = wait(libc::P_ALL, 0, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT)?;
        let taken = match change.stop {
            None if change.thread == self.child => return None,
            None => libc::WEXITED,
            Some(_) => libc::WSTOPPED,
        };
        // One signal may stand for several changes. They take turns with the helper's other work.
        // SAFETY: takes a number.
        unsafe { libc::raise(libc::SIGCHLD) };
        wait(libc::P_PID, change.thread, taken | libc::WNOHANG)
    }
}

impl Source for Tracer {
    fn signal(&self) -> BorrowedFd<'_> {
        self.signals.as_fd()
    }

    fn answer(&mut self, judge: &mut dyn FnMut(&Caller) -> Verdict) {
        let Some(Change { thread, stop: Some(stop) }) = self.next() else { return };
        let (next, signal) = match stop {
            (libc::PTRACE_EVENT_SECCOMP, _) => match settle(thread, judge) {
                Some(()) => (libc::PTRACE_CONT, 0),
                // A call that could not be judged must not go ahead.
                None => {
                    // SAFETY: takes numbers.
                    unsafe { libc::kill(thread, libc::SIGKILL) };
                    return;
                }
            },
            (libc::PTRACE_EVENT_STOP, signal) if signal != libc::SIGTRAP => {
                (libc::PTRACE_LISTEN, 0)
            }
            (0, signal) => (libc::PTRACE_CONT, signal),
            _ => (libc::PTRACE_CONT, 0),
        };
        request(next as _, thread, signal);
    }
}

fn settle(thread: pid_t, judge: &mut dyn FnMut(&Caller) -> Verdict) -> Option<()> {
    let registers = Registers::of(thread)?;
    let caller = registers.caller();
    match judge(&caller) {
        Ok(()) => Some(()),
        // A folder cannot be copied, so Landlock has the last word on it.
        Err(Refusal { instead: Some(file), .. }) if file.metadata().ok()?.is_dir() => Some(()),
        Err(Refusal { instead: Some(file), .. }) => hand_over(&registers, file),
        Err(Refusal { errno, .. }) => registers.skip((-errno).into()),
    }
}

/// Turns the opening of a file into the making of one in memory, and fills that.
fn hand_over(registers: &Registers, mut file: File) -> Option<()> {
    let caller = registers.caller();
    let Some(Call::Open(name, _)) = calls::kind(caller.call) else { return None };
    let (thread, path) = (caller.pid as pid_t, caller.arguments[name.path]);
    // The new file needs a name in the caller's memory, and the end of the path is an empty one.
    let empty = path + caller.path(path).ok()?.as_os_str().len() as u64;
    registers.replace(libc::SYS_memfd_create, [empty, libc::MFD_CLOEXEC.into()])?;
    request(libc::PTRACE_SYSCALL as _, thread, 0);
    wait(libc::P_PID, thread, libc::WSTOPPED).filter(|one| one.stop == Some((0, CALL_ENDED)))?;
    let descriptor = Registers::of(thread)?.result();
    if descriptor >= 0 {
        let mut text = Vec::new();
        file.read_to_end(&mut text).ok()?;
        fs::write(format!("/proc/{thread}/fd/{descriptor}"), text).ok()?;
    }
    registers.skip(descriptor)
}
