//! The helper process: starts the guest, holds it to its caps, and ends it.

use std::io::{self, BufRead, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Breach, Launch, Limits, Mode, Report, portable};

/// How much of the guest's output the report keeps. Go names a fatal error before all of its stacks.
const OUTPUT_TAIL: usize = 32 << 10;

/// One way of confining a guest, while that guest runs.
pub trait Keeper {
    /// Descriptors that are readable when `attend` has work.
    fn signals(&self) -> Vec<BorrowedFd<'_>>;
    /// Deals with what `signals` announced. `ready` has a flag for each.
    fn attend(&mut self, ready: &[bool], report: &mut Report);
    /// How long the guest may go between two calls of `measure`.
    fn patience(&self) -> Duration;
    /// Notes any cap that the guest is over.
    fn measure(&mut self, report: &mut Report);
    /// Ends all that is left.
    fn finish(self: Box<Self>, report: &mut Report);
}

/// The guest's ends of its connections.
pub struct Streams {
    /// Becomes descriptors 1 and 2.
    pub output: OwnedFd,
    /// Becomes descriptor 3.
    pub channel: OwnedFd,
}

pub fn main() -> io::Result<()> {
    let mut control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let report = serve(&control).map_err(|error| format!("{error:#}"));
    control.write_all(&serde_json::to_vec(&report)?)
}

fn serve(control: &UnixStream) -> Result<Report> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let launch: Launch = serde_json::from_str(&line)?;
    let (output, guest_output) = io::pipe()?;
    let channel = io::stdout().as_fd().try_clone_to_owned()?;
    let streams = Streams { output: guest_output.into(), channel };

    let mut report = Report::default();
    let mut keeper = match launch.mode {
        #[cfg(target_os = "linux")]
        Mode::Namespaces | Mode::Landlock => super::linux::start(&launch, streams, &mut report)?,
        _ => portable::start(&launch, streams, &mut report)?,
    };
    let mut output = Output { pipe: Some(output), tail: Vec::new(), total: 0 };
    let watched = watch(&mut *keeper, control, &mut output, launch.policy.limits, &mut report);
    keeper.finish(&mut report);
    report.output = String::from_utf8_lossy(&output.tail).into_owned();
    watched.map(|()| report)
}

fn watch(
    keeper: &mut dyn Keeper,
    control: &UnixStream,
    output: &mut Output,
    limits: Limits,
    report: &mut Report,
) -> Result<()> {
    let mut measured = Instant::now();
    while report.breach.is_none() {
        // Once the guest has ended, only what it has already printed is waited for.
        let wait = if report.exit.is_some() { Duration::ZERO } else { keeper.patience() };
        let own = [control.as_fd(), output.pipe.as_ref().map_or(control.as_fd(), AsFd::as_fd)];
        let signals = own.into_iter().chain(keeper.signals());
        let mut fds: Vec<_> =
            signals.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let timeout = Timespec::try_from(wait)?;
        rustix::io::retry_on_intr(|| poll(&mut fds, Some(&timeout)))?;
        let ready: Vec<_> = fds.iter().map(|fd| !fd.revents().is_empty()).collect();

        if ready[1] && output.pipe.is_some() {
            output.take_some()?;
            if output.total > limits.output_mib << 20 {
                report.breach = Some(Breach::Output(limits.output_mib));
            }
        } else if report.exit.is_some() {
            break;
        }
        keeper.attend(&ready[2..], report);
        if ready[0] {
            break;
        }
        if measured.elapsed() >= keeper.patience() {
            keeper.measure(report);
            measured = Instant::now();
        }
    }
    Ok(())
}

struct Output {
    pipe: Option<PipeReader>,
    tail: Vec<u8>,
    total: u64,
}

impl Output {
    fn take_some(&mut self) -> io::Result<()> {
        let mut chunk = [0; 64 << 10];
        let length = self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut chunk))?;
        if length == 0 {
            self.pipe = None;
        }
        self.total += length as u64;
        self.tail.extend_from_slice(&chunk[..length]);
        self.tail.drain(..self.tail.len().saturating_sub(OUTPUT_TAIL));
        Ok(())
    }
}

impl Streams {
    /// Puts them in their places. For the guest's own process, just before it executes.
    pub fn install(&self) -> io::Result<()> {
        use std::os::fd::AsRawFd;
        let null = std::fs::File::open("/dev/null")?;
        let sources =
            [null.as_fd(), self.output.as_fd(), self.output.as_fd(), self.channel.as_fd()];
        for (target, source) in (0..).zip(sources) {
            // SAFETY: `source` is open, and this process has no further use for what it replaces.
            // Descriptor 3 is the helper's copy of the control socket, never one of the sources.
            if unsafe { libc::dup2(source.as_raw_fd(), target) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }
}
