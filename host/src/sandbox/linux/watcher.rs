//! Answers the guest's watched system calls, and notes those that a kept test must not make.

use std::ffi::OsStr;
use std::fs;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::calls::{self, Call, NEW_NAMESPACES, Name};
use super::files::{Files, Use};
use super::network::{self, Address};
use super::processes;
use crate::sandbox::{Breach, Policy, Report};

/// A guest looks for this path when its runtime has started and untrusted code is next.
/// What the runtime was refused before that is not held against the test.
const ARM: &str = "/.testwright-arm";

/// And for this one when the package has loaded, and its tests are next.
const LOADED: &str = "/.testwright-loaded";

pub type Verdict = Result<(), Refusal>;

/// One way of stopping the guest's watched calls.
pub trait Source {
    /// Readable when `answer` has work.
    fn signal(&self) -> BorrowedFd<'_>;
    /// Lets a call that waits go on as `judge` says.
    fn answer(&mut self, judge: &mut dyn FnMut(&Caller) -> Verdict);
}

/// Why a call does not go ahead.
pub struct Refusal {
    pub errno: i32,
    /// None when the guest would have been told the same outside the sandbox.
    pub what: Option<String>,
    /// What the guest gets in place of the file that it wanted to open.
    pub instead: Option<fs::File>,
}

impl Refusal {
    pub fn new(errno: i32, what: String) -> Self {
        Self { what: Some(what), ..Self::quiet(errno) }
    }

    pub fn quiet(errno: i32) -> Self {
        Self { errno, what: None, instead: None }
    }

    pub fn instead(file: Option<fs::File>) -> Self {
        Self { instead: file, ..Self::quiet(libc::ENOENT) }
    }
}

pub struct Watcher {
    pub files: Files,
    pub armed: bool,
    network: bool,
    /// Whether `/proc` is the machine's own, of which Landlock allows only the first process's part.
    shares_proc: bool,
    processes: usize,
}

impl Watcher {
    pub fn new(files: Files, policy: &Policy, shares_proc: bool) -> Self {
        let (network, processes) = (policy.network, policy.limits.processes);
        Self { files, armed: false, network, shares_proc, processes }
    }

    pub fn judge(&mut self, caller: &Caller, report: &mut Report) -> Verdict {
        let kind = calls::kind(caller.call).ok_or(Refusal::quiet(libc::ENOSYS))?;
        self.decide(kind, caller, report).inspect_err(|refusal| {
            report.denied = report.denied.take().or(refusal.what.clone());
        })
    }

    fn decide(&mut self, call: Call, caller: &Caller, report: &mut Report) -> Verdict {
        let argument = |index: usize| caller.arguments[index];
        match call {
            Call::Open(name, flags) => {
                let changing = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
                let purpose =
                    if argument(flags) as i32 & changing == 0 { Use::Read } else { Use::Change };
                self.named(name, purpose, caller, report)
            }
            Call::Look(name) => self.named(name, Use::Look, caller, report),
            Call::Execute(name) => {
                let program = caller.path(argument(name.path))?;
                report.started.get_or_insert(program);
                self.named(name, Use::Look, caller, report)
            }
            Call::Change(name) => self.named(name, Use::Change, caller, report),
            Call::ChangeBoth(from, to) => {
                self.named(from, Use::Change, caller, report)?;
                self.named(to, Use::Change, caller, report)
            }
            Call::ChangeOpen => match caller.open_path(argument(0) as i32) {
                Ok(path) => self.files.check(&path, false, Use::Change, report),
                Err(_) => Ok(()),
            },
            Call::MakeFolder(name, mode) => {
                let purpose = Use::MakeFolder { private: argument(mode) & 0o777 == 0o700 };
                self.named(name, purpose, caller, report)
            }
            Call::Bind => match caller.address(argument(1), argument(2))? {
                Address::Path(path) => {
                    let path = caller.open_path(libc::AT_FDCWD)?.join(path);
                    self.files.check(&path, false, Use::Change, report)
                }
                _ => Ok(()),
            },
            Call::Reach(at) => {
                self.reach(caller.address(argument(at), argument(at + 1))?, caller, report)
            }
            Call::SendMessage => {
                let header = caller.read(argument(1), 12)?;
                let (pointer, length) = header.split_at(8);
                let pointer = u64::from_ne_bytes(pointer.try_into().unwrap_or_default());
                let length = u32::from_ne_bytes(length.try_into().unwrap_or_default());
                self.reach(caller.address(pointer, length.into())?, caller, report)
            }
            Call::Signal if argument(1) == 0 || processes::may_signal(argument(0) as i32) => Ok(()),
            Call::Signal => {
                Err(Refusal::new(libc::EPERM, "signal a process that it did not start".into()))
            }
            Call::Fork if processes::descendants().len() > self.processes => {
                report.breach = Some(Breach::Processes(self.processes));
                Err(Refusal::quiet(libc::EAGAIN))
            }
            Call::Clone if argument(0) as i32 & NEW_NAMESPACES != 0 => {
                Err(Refusal::quiet(libc::EPERM))
            }
            Call::Clone => self.decide(Call::Fork, caller, report),
            Call::Fork => Ok(()),
            Call::Socket => match argument(0) as i32 {
                libc::AF_UNIX | libc::AF_INET | libc::AF_INET6 | libc::AF_NETLINK => Ok(()),
                _ => Err(Refusal::new(libc::EAFNOSUPPORT, "open an unusual kind of socket".into())),
            },
        }
    }

    fn named(&mut self, name: Name, purpose: Use, caller: &Caller, report: &mut Report) -> Verdict {
        let mut path = caller.path(caller.arguments[name.path])?;
        if !self.armed && path == Path::new(ARM) {
            self.armed = true;
            *report = Report { scratch: report.scratch.clone(), ..Report::default() };
            return Err(Refusal::quiet(libc::ENOENT));
        }
        if !self.files.has_loaded && path == Path::new(LOADED) {
            self.files.has_loaded = true;
            (report.missing_at_load, report.started) = (std::mem::take(&mut report.missing), None);
            return Err(Refusal::quiet(libc::ENOENT));
        }
        if self.shares_proc
            && purpose == Use::Read
            && let Some(own) = processes::own_entry(caller.pid, &path)
        {
            return Err(Refusal::instead(fs::File::open(own).ok()));
        }
        if path.is_relative() {
            let folder = name.folder.map_or(libc::AT_FDCWD, |index| caller.arguments[index] as i32);
            // An empty path means the descriptor itself, or else is an error of the kernel's.
            if path.as_os_str().is_empty() && folder == libc::AT_FDCWD {
                return Ok(());
            }
            path = caller.open_path(folder)?.join(path);
        }
        self.files.check(&path, name.follow, purpose, report)
    }

    fn reach(&mut self, address: Address, caller: &Caller, report: &mut Report) -> Verdict {
        match address {
            Address::Path(path) => {
                let path = caller.open_path(libc::AT_FDCWD)?.join(path);
                self.files.check(&path, true, Use::Connect, report)
            }
            Address::Abstract => {
                Err(Refusal::new(libc::EPERM, "connect to an abstract socket".into()))
            }
            Address::Internet(to) if !self.network && !network::is_own(to, caller.pid) => {
                Err(Refusal::new(libc::ENETUNREACH, format!("connect to {to}")))
            }
            Address::Internet(_) | Address::Other => Ok(()),
        }
    }
}

/// A thread of the guest, stopped in a system call.
pub struct Caller {
    pub pid: u32,
    pub call: libc::c_long,
    pub arguments: [u64; 6],
}

impl Caller {
    /// A call whose arguments cannot be read does not go ahead.
    fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, Refusal> {
        let mut bytes = vec![0_u8; length];
        let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: length };
        // SAFETY: `local` describes `bytes`, and the kernel checks `remote`.
        let read = unsafe { libc::process_vm_readv(self.pid as i32, &local, 1, &remote, 1, 0) };
        if read == length as isize { Ok(bytes) } else { Err(Refusal::quiet(libc::EFAULT)) }
    }

    pub fn path(&self, address: u64) -> Result<PathBuf, Refusal> {
        // Small aligned pieces never run from a mapped page into one that is not.
        const PIECE: u64 = 256;
        let mut bytes = Vec::new();
        while address != 0 && !bytes.contains(&0) {
            if bytes.len() > libc::PATH_MAX as usize {
                return Err(Refusal::quiet(libc::ENAMETOOLONG));
            }
            let next = address.wrapping_add(bytes.len() as u64);
            bytes.extend(self.read(next, (PIECE - next % PIECE) as usize)?);
        }
        Ok(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into())
    }

    fn address(&self, pointer: u64, length: u64) -> Result<Address, Refusal> {
        if pointer == 0 {
            return Ok(Address::Other);
        }
        Ok(Address::parse(&self.read(pointer, (length as u32).min(128) as usize)?))
    }

    /// The file behind a descriptor, or the working folder. Pipes and sockets have none.
    fn open_path(&self, fd: i32) -> Result<PathBuf, Refusal> {
        let link = if fd == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{fd}") };
        let path = fs::read_link(format!("/proc/{}/{link}", self.pid));
        path.ok().filter(|path| path.is_absolute()).ok_or(Refusal::quiet(libc::EBADF))
    }
}
