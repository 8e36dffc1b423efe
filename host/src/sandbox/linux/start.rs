//! Forks the guest and takes its privileges away, step by step.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use rustix::process::{Pid, Resource, Rlimit, Signal, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::listener::Listener;
use super::tracer::Tracer;
use super::watcher::Source;
use super::{filter, landlock, namespaces, processes};
use crate::sandbox::helper::Streams;
use crate::sandbox::{Launch, Mode, disk};

pub struct Started {
    pub child: Pid,
    /// Where the guest's system calls are announced.
    pub source: Box<dyn Source>,
    pub scratch: File,
}

pub fn guest(launch: &Launch, streams: Streams, scratch: &Path) -> Result<Started> {
    let (mut ours, theirs) = UnixStream::pair()?;
    let owner = namespaces::Owner::current();
    let (child, mapped) = match launch.mode {
        Mode::Namespaces => namespaces::fork_into(&launch.policy)?,
        _ => (processes::fork(0)?, false),
    };
    let Some(child) = child else {
        drop(ours);
        let Err(error) = become_guest(launch, &streams, scratch, &theirs, mapped.then_some(owner));
        let _ = write!(&theirs, " {error:#}");
        processes::exit(1);
    };
    drop((theirs, streams));

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    recvmsg(&ours, &mut [IoSliceMut::new(&mut [0])], &mut ancillary, RecvFlags::CMSG_CLOEXEC)?;
    if let Some(RecvAncillaryMessage::ScmRights(mut fds)) = ancillary.drain().next()
        && let Some(scratch) = fds.next()
    {
        let source: Box<dyn Source> = match fds.next() {
            Some(listener) => Box::new(Listener::new(listener)),
            None => {
                let guest = processes::descendants().pop().unwrap_or(child);
                let tracer = Tracer::attach(guest, child)
                    .context("another program holds the seccomp listener, and tracing is denied")?;
                ours.write_all(b"!")?;
                Box::new(tracer)
            }
        };
        return Ok(Started { child, source, scratch: scratch.into() });
    }
    let mut error = String::new();
    ours.read_to_string(&mut error)?;
    processes::kill_all();
    bail!(error)
}

fn become_guest(
    launch: &Launch,
    streams: &Streams,
    scratch: &Path,
    helper: &UnixStream,
    owner: Option<namespaces::Owner>,
) -> Result<std::convert::Infallible> {
    let Launch { mode, policy, command } = launch;
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if *mode == Mode::Namespaces {
        namespaces::enter(policy, scratch, owner)?;
        if let Some(guest) = processes::fork(0)? {
            processes::be_init(guest);
        }
    }
    rustix::process::setsid()?;
    streams.install()?;
    let folder = File::open(scratch)?;
    let handover = rustix::io::fcntl_dupfd_cloexec(helper, filter::HANDOVER_FD)?;

    // Twice the cap, so that the helper sees it passed before the kernel refuses a write.
    limit(Resource::Fsize, policy.limits.disk_mib << 21)?;
    limit(Resource::Core, 0)?;
    limit(Resource::Nofile, filter::HANDOVER_FD as u64)?;
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    rustix::thread::set_capabilities(None, sets)?;
    rustix::thread::set_no_new_privs(true)?;
    landlock::restrict(policy, scratch, *mode)?;
    let listener =
        filter::install(launch.policy.limits.holds_forks).context("seccomp is not available")?;

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    let fds =
        Vec::from_iter([folder.as_fd()].into_iter().chain(listener.as_ref().map(AsFd::as_fd)));
    ancillary.push(SendAncillaryMessage::ScmRights(&fds));
    sendmsg(&handover, &[IoSlice::new(b"!")], &mut ancillary, SendFlags::empty())?;
    if listener.is_none() {
        // Until the helper traces this process, every watched call fails.
        UnixStream::from(handover).read_exact(&mut [0])?;
    }

    // Whatever the host inherited without close-on-exec must not reach the guest.
    processes::close_from(4);
    let error = disk::command(command, scratch, policy).exec();
    eprintln!("cannot run {}: {error}", command[0]);
    processes::exit(127)
}

fn limit(resource: Resource, value: u64) -> io::Result<()> {
    let value = Some(rustix::process::getrlimit(resource).maximum.map_or(value, |m| m.min(value)));
    Ok(setrlimit(resource, Rlimit { current: value, maximum: value })?)
}
