//! Runs one confined process.
//!
//! Each launch starts this same binary again as a helper (see [`helper`]), which confines the
//! guest, watches it and reports. The helper's standard input is the control socket: the launch
//! goes in, the report comes out, and its closing, for whatever reason, ends everything.

#![allow(unsafe_code)]

mod detect;
mod disk;
pub mod helper;
#[cfg(target_os = "linux")]
mod linux;
mod policy;
mod portable;
mod report;

use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

pub use policy::{Grants, Limits, Policy};
use report::Breach;
pub use report::Report;

/// The first argument that makes this binary a helper.
pub const HELPER_ARGUMENT: &str = "__sandbox";

/// The longest line that a guest may send.
const LINE_LIMIT: u64 = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Private mount, network, process and IPC namespaces, with Landlock and seccomp on top.
    Namespaces,
    /// Landlock and seccomp alone.
    Landlock,
    /// The macOS system sandbox.
    Seatbelt,
    /// No confinement.
    None,
}

#[derive(Serialize, Deserialize)]
struct Launch {
    mode: Mode,
    policy: Policy,
    command: Vec<String>,
}

/// A running guest. Dropping it ends the guest and all that it started.
pub struct Guest {
    helper: Child,
    control: UnixStream,
    /// The guest's file descriptor 3.
    channel: BufReader<UnixStream>,
}

impl Mode {
    /// What holds in this mode, for `doctor`.
    pub fn guarantees(self) -> &'static [&'static str] {
        match self {
            Mode::Namespaces => &[
                "tests see only the package, its dependencies and the runtime, less any secrets",
                "they write only to a scratch folder, and have a loopback network of their own",
                "time, memory, output, disk and processes are capped, and nothing outlives a test",
            ],
            Mode::Landlock => &[
                "tests read only the package, its dependencies and the runtime, less any secrets",
                "they write only to a scratch folder, and connect only to servers that they start",
                "time, memory, output, disk and processes are capped, and nothing outlives a test",
                "weaker than namespaces: a test's server is reachable from outside, ports are shared with the machine, and native code could race the checks on connect, stat and chmod",
            ],
            Mode::Seatbelt => &[
                "the macOS system sandbox limits reading, writing and the network; it has not been tested",
                "loopback is the machine's own, memory and processes are not capped, and a refused read goes unnoticed",
            ],
            Mode::None => &[
                "nothing is confined: tests can read, change and send whatever you can",
                "only time, output and the scratch folder's size are capped",
            ],
        }
    }

    pub async fn spawn(self, policy: &Policy, command: &[String]) -> Result<Guest> {
        let (mut control, their_control) = socket_pair()?;
        let (channel, their_channel) = socket_pair()?;
        let helper = Command::new(own_binary()?)
            .arg(HELPER_ARGUMENT)
            .env_clear()
            .env("TMPDIR", disk::parent())
            .stdin(their_control)
            .stdout(their_channel)
            .stderr(Stdio::null())
            // Ctrl-C is for the host, which lets running tests finish.
            .process_group(0)
            .spawn()
            .context("cannot start the sandbox helper")?;
        let launch = Launch { mode: self, policy: policy.clone(), command: command.to_vec() };
        control.write_all(format!("{}\n", serde_json::to_string(&launch)?).as_bytes()).await?;
        Ok(Guest { helper, control, channel: BufReader::new(channel) })
    }
}

/// On Linux, a path that still works after an upgrade has replaced the file.
fn own_binary() -> std::io::Result<std::path::PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

fn socket_pair() -> Result<(UnixStream, OwnedFd)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((UnixStream::from_std(ours)?, theirs.into()))
}

impl Guest {
    /// Sends a line. That the guest has died shows at the next `receive`.
    pub async fn send(&mut self, line: &str) {
        let _ = self.channel.write_all(format!("{line}\n").as_bytes()).await;
    }

    /// The guest's next line, or None once it has ended or has sent too long a one.
    pub async fn receive(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.channel).take(LINE_LIMIT).read_until(b'\n', &mut line).await.ok()?;
        (line.pop() == Some(b'\n')).then_some(line)
    }

    /// Ends the guest and all that it started.
    pub async fn stop(self) -> Result<Report> {
        self.finish(Duration::ZERO).await
    }

    /// Waits for the guest to end by itself, and stops it at the limit.
    pub async fn finish(mut self, limit: Duration) -> Result<Report> {
        let mut reply = Vec::new();
        if limit.is_zero()
            || tokio::time::timeout(limit, self.control.read_to_end(&mut reply)).await.is_err()
        {
            let _ = self.control.shutdown().await;
        }
        self.control.read_to_end(&mut reply).await?;
        let status = self.helper.wait().await?;
        match serde_json::from_slice::<Result<Report, String>>(&reply) {
            Ok(report) => report.map_err(|error| anyhow!(error)),
            Err(_) => bail!("the sandbox helper ended with no report ({status})"),
        }
    }
}
