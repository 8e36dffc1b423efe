//! Runs a test binary as `go test` would, confined. `host/go/runner` is the other side.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::Go;
use super::build::Binary;
use super::guest::{Tally, last_words};
use super::place::Place;
use super::toolbox::Overlay;
use crate::domain::text::clip;
use crate::language::private::StandIn;
use crate::language::private::keys::redact;
use crate::sandbox::{Guest, Report};

/// For the runner to answer in, beyond a run's own limit.
const GRACE: Duration = Duration::from_secs(10);

/// One start of a test binary.
#[derive(Default)]
pub struct Run {
    pub flags: Vec<String>,
    pub limit: Duration,
    /// By its number in the package, with how many steps the run may take.
    pub mutant: Option<(u32, u64)>,
    /// Whether its counters are wanted.
    pub is_tallied: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Ran {
    /// None if it was stopped.
    pub exit: Option<i32>,
    pub output: String,
    /// Only `-test.v` has these named.
    pub passed: Vec<String>,
    /// With subtests.
    pub failed: Vec<String>,
    pub seconds: f64,
    /// How many of those it spent on a core.
    pub busy: f64,
    #[serde(flatten)]
    pub tally: Tally,
    /// The sandbox's, if that has ended.
    #[serde(skip)]
    pub report: Report,
}

/// Keeps its sandbox from one run to the next.
pub struct Runner<'a> {
    go: &'a Go,
    binary: &'a Binary,
    place: Place,
    guest: Option<(Guest, Option<Overlay>)>,
}

impl Run {
    /// Of these test functions and no others.
    pub fn of<'a>(tests: impl IntoIterator<Item = &'a str>, limit: Duration) -> Self {
        let flags = vec![format!("-test.run=^({})$", Vec::from_iter(tests).join("|"))];
        Self { flags, limit, ..Self::default() }
    }

    pub fn with(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(|flag| (*flag).to_owned()));
        self
    }
}

impl Ran {
    pub fn is_ok(&self) -> bool {
        self.exit == Some(0)
    }

    /// What it says of a failure, without the output of the tests that came first.
    pub fn complaint(&self) -> String {
        let starts = ["--- FAIL", "panic: ", "fatal error: "];
        let is_start = |line: &str| starts.iter().any(|start| line.starts_with(start));
        self.said_from(self.output.lines().position(is_start).unwrap_or(0))
    }

    /// For `-test.v`, which prints what a test says before its verdict.
    pub fn complaint_in_full(&self) -> String {
        self.said_from(0)
    }

    fn said_from(&self, line: usize) -> String {
        let lines = self.output.lines().skip(line).filter(|line| *line != "FAIL");
        let lines = lines.take_while(|line| !line.starts_with("goroutine "));
        match Vec::from_iter(lines).join("\n").trim() {
            "" => format!("it {}", last_words(&self.report)),
            text => clip(&redact(text), 1000),
        }
    }
}

impl<'a> Runner<'a> {
    pub fn new(go: &'a Go, binary: &'a Binary, place: Place) -> Self {
        Self { go, binary, place, guest: None }
    }

    async fn launch(&self) -> Result<(Guest, Option<Overlay>)> {
        let (toolbox, package) = (&self.go.toolbox, &self.go.packages[self.binary.package]);
        let mut policy = toolbox.private.for_runner(&toolbox.tool_policy(), StandIn::Close);
        let command = [toolbox.runner.clone(), self.binary.path()];
        policy.allow_reading(command.clone());
        let command = command.map(|path| path.display().to_string());
        self.go.launch(package, self.place, policy, &command).await
    }

    pub async fn run(&mut self, run: &Run) -> Result<Ran> {
        // It is out of its place meanwhile, so that a run which is given up takes it along.
        let (mut guest, copy) = match self.guest.take() {
            Some(running) => running,
            None => self.launch().await?,
        };
        let counters = self.go.packages[self.binary.package].counters();
        let request = json!({
            "flags": run.flags, "seconds": run.limit.as_secs_f64(),
            "mutant": run.mutant.map(|(number, _)| number), "fuel": run.mutant.map(|(_, fuel)| fuel),
            "counters": if run.is_tallied { counters } else { 0 },
        });
        guest.send(&request.to_string()).await;
        let line = tokio::time::timeout(run.limit + GRACE, guest.receive()).await.ok().flatten();
        if let Some(mut ran) = line.and_then(|line| serde_json::from_slice::<Ran>(&line).ok()) {
            (ran.report.exit, ran.report.output) = (ran.exit, ran.output.clone());
            // What a run has written in a copy must not be there for the next.
            if copy.is_some() {
                ran.report.denied = guest.stop().await?.denied;
            } else {
                self.guest = Some((guest, copy));
            }
            return Ok(ran);
        }
        // A cap ends the whole sandbox, and so may a test that signals its parent.
        let report = guest.finish(Duration::from_secs(1)).await?;
        let is_ours = report.breach.is_none() && matches!(report.exit, Some(1..128));
        ensure!(!is_ours, "cannot start a Go test binary: {}", report.output.trim());
        Ok(Ran { exit: report.exit.filter(|&code| code != 0), report, ..Ran::default() })
    }
}

impl Go {
    /// What a run has said, for a summary. These runs see keys unmasked, and may print any part of one.
    pub(super) fn fit_to_report(&self, said: &str) -> String {
        let private = &self.toolbox.private;
        // Reading the code is what finds its keys.
        private.code();
        if !private.has_masked() {
            return said.to_owned();
        }
        let failed = said.lines().find_map(|line| line.strip_prefix("--- FAIL: "));
        let name = failed.and_then(|rest| rest.split([' ', '/']).next()).unwrap_or("it");
        format!("{name} fails; what it prints is left out, since the module holds keys")
    }

    /// What one test has said of its failure, out of what `-test.v` prints from its start on.
    pub(super) fn reason(&self, output: &str) -> String {
        let lines = output.lines().filter(|line| !line.starts_with("=== "));
        let own = Vec::from_iter(
            lines.take_while(|line| !line.starts_with("--- ")).map(str::trim).take(8),
        );
        let said = if own.is_empty() { output.to_owned() } else { own.join("\n") };
        self.fit_to_report(&clip(&redact(&said), 500))
    }

    /// In a sandbox of its own, so that it is known what the run was refused.
    pub(super) async fn run_once(&self, binary: &Binary, place: Place, run: &Run) -> Result<Ran> {
        let mut runner = Runner::new(self, binary, place);
        let mut ran = runner.run(run).await?;
        if let Some((guest, _)) = runner.guest {
            ran.report.denied = guest.stop().await?.denied;
        }
        Ok(ran)
    }

    /// In the package's folder, or else in a copy if it fails for want of writing there.
    pub(super) async fn run_anywhere(&self, binary: &Binary, run: &Run) -> Result<(Ran, Place)> {
        let ran = self.run_once(binary, Place::Folder, run).await?;
        let writing = format!("write to {}", self.selection.module.display());
        if ran.is_ok() || !ran.report.denied.as_ref().is_some_and(|what| what.starts_with(&writing))
        {
            return Ok((ran, Place::Folder));
        }
        Ok((self.run_once(binary, Place::Copy, run).await?, Place::Copy))
    }
}
