//! A confined test binary that does what it is asked. `host/go/guest` is the other side.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::build::Binary;
use super::probe::Check;
use super::toolbox::Overlay;
use super::{Go, Package};
use crate::domain::Contact;
use crate::domain::text::clip;
use crate::language::hidden::{Variables, Variant};
use crate::probe::Checked;
use crate::sandbox::{Guest, Report};

const LOAD_LIMIT: Duration = Duration::from_secs(30);

/// How a program or a case ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    #[default]
    Well,
    Error,
    /// The package called `panic`.
    Panic,
    /// Anything else did.
    Crash,
    /// It ran out of fuel.
    Endless,
    /// All its goroutines were waiting, so the guest has given up.
    Blocked,
    /// One of its arguments could not be made.
    Unbuilt,
    Unfit,
    Failed,
    Flaky,
    Skipped,
}

/// What one run of a test binary has reached.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    hits: Vec<u32>,
    reached: Vec<u32>,
    infected: Vec<u32>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Reply {
    hits: Vec<u32>,
    /// The counters that a program's last call has raised, if it was studied.
    pub path: Vec<u32>,
    pub end: End,
    pub message: String,
    pub checks: Vec<Check>,
    /// That of its best check.
    pub rank: u8,
    /// The package's variables that it assigned to.
    pub changed: Vec<String>,
    /// Those behind which it changed a map, or what they point to.
    pub touched: Vec<String>,
    /// For a run that was held to some laws.
    pub checked: Option<Checked>,
    /// Whether it gave a text in which `fmt` complains of its arguments.
    pub garbled: bool,
    /// Whether only unexported fields show what it did.
    pub private: bool,
    /// Whether it left a goroutine behind.
    pub leaks: bool,
    pub varies: bool,
    /// Whether all that it gave or did is nothing, zero, false or what it was given.
    pub dull: bool,
    /// Whether it allocated much.
    pub heavy: bool,
    /// Whether it used a fake clock.
    pub timed: bool,
    /// That of its response, if it has one.
    pub status: u16,
    /// The names of all the headers of that.
    pub headers: Vec<String>,
    pub operands: Vec<String>,
    reached: Vec<u32>,
    infected: Vec<u32>,
    pub trying: Option<u32>,
    pub kills: Vec<Kill>,
    /// The names of the tests and subtests that failed, the innermost first.
    pub failed: Vec<String>,
    pub pins: Vec<Pin>,
    pub steps: u64,
    pub variables: Variables,
}

#[derive(Clone, Deserialize)]
pub struct Kill {
    pub mutant: u32,
    pub check: String,
}

#[derive(Clone, Deserialize)]
pub struct Pin {
    pub start: usize,
    pub end: usize,
    pub expression: String,
    pub found: String,
}

/// Each counter with its count.
fn paired(hits: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    hits.as_chunks().0.iter().map(|&[counter, count]| (counter, count))
}

/// From a package's own numbers for its mutants.
fn contact(package: &Package, reached: &[u32], infected: &[u32]) -> Contact {
    let numbered = |own: &[u32]| {
        let all = own.iter().map(|one| one.saturating_add(package.first_mutant));
        all.filter(|&one| package.mutant(one).is_some()).collect()
    };
    Contact { reached: numbered(reached), infected: numbered(infected) }
}

impl Tally {
    pub fn hits(&self) -> impl Iterator<Item = (u32, u32)> {
        paired(&self.hits)
    }

    pub fn contact(&self, package: &Package) -> Contact {
        contact(package, &self.reached, &self.infected)
    }
}

impl Reply {
    pub fn hits(&self) -> impl Iterator<Item = (u32, u32)> {
        paired(&self.hits)
    }

    pub fn contact(&self, package: &Package) -> Contact {
        contact(package, &self.reached, &self.infected)
    }
}

pub struct Process {
    guest: Guest,
    _copy: Option<Overlay>,
    /// What loading the package reached.
    pub loading: Reply,
}

/// Why a guest said nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Silence {
    Ended,
    Blocked,
}

impl Go {
    /// `elsewhere` is another time zone and host name. Gives what went wrong if the package does not load.
    pub(super) async fn start(
        &self,
        binary: &Binary,
        elsewhere: bool,
    ) -> Result<Result<Process, String>> {
        self.start_as(binary, elsewhere, &Variant::default()).await
    }

    pub(super) async fn start_as(
        &self,
        binary: &Binary,
        elsewhere: bool,
        variant: &Variant,
    ) -> Result<Result<Process, String>> {
        let package = &self.packages[binary.package];
        let mut policy = self.hidden(package).policy_for(variant);
        policy.env.extend(variant.variables.clone());
        policy.allow_reading([binary.path()]);
        // One thread is the fastest for short calls, and garbage must not count against the cap.
        let settings = [
            ("GOMAXPROCS", "1"),
            ("GOGC", "400"),
            ("GOMEMLIMIT", "256MiB"),
            ("TZ", if elsewhere { "America/St_Johns" } else { "UTC" }),
            ("TESTWRIGHT_ELSEWHERE", if elsewhere { "1" } else { "" }),
        ];
        policy.env.extend(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let command =
            [binary.path().display().to_string(), "-test.run=^TestTestwright$".to_owned()];
        let (guest, _copy) = self.launch(package, binary.place, policy, &command).await?;
        let mut process = Process { guest, _copy, loading: Reply::default() };
        Ok(match process.hear(LOAD_LIMIT).await {
            Ok(loading) => Ok(Process { loading, ..process }),
            Err(silence) => Err(format!(
                "the package does not load: it {}",
                last_words(&process.stop(silence).await?)
            )),
        })
    }
}

impl Process {
    pub async fn send(&mut self, request: &Value) {
        self.guest.send(&request.to_string()).await;
    }

    pub async fn hear(&mut self, limit: Duration) -> Result<Reply, Silence> {
        let line = tokio::time::timeout(limit, self.guest.receive())
            .await
            .map_err(|_| Silence::Blocked)?;
        line.and_then(|line| serde_json::from_slice(&line).ok()).ok_or(Silence::Ended)
    }

    /// One that has ended gets a moment for its exit code to arrive.
    pub async fn stop(self, silence: Silence) -> Result<Report> {
        self.guest.finish(Duration::from_secs(u64::from(silence == Silence::Ended))).await
    }
}

/// How a process ended, worded to follow "it".
pub fn last_words(report: &Report) -> String {
    let is_cause = |line: &&str| line.starts_with("fatal error: ") || line.starts_with("panic: ");
    match (report.breach, report.output.lines().find(is_cause), report.exit) {
        (Some(breach), ..) => breach.to_string(),
        (_, Some(cause), _) => format!("ends the process with {}", clip(cause, 200)),
        (.., Some(code)) => format!("ends the process with exit code {code}"),
        _ => "does not return".to_owned(),
    }
}
