//! One run of test files in a fresh, confined process, and what the runner says of it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::disturb::Conditions;
use super::marks::Facts;
use crate::language::hidden::{Sight, Variables};
use crate::language::js::JavaScript;
use crate::language::js::compiler::Counts;
use crate::language::js::session::{Job, Script, Session};
use crate::sandbox::Guest;

pub const LOAD_LIMIT: Duration = Duration::from_secs(10);

const HASHER: BuildHasherDefault<DefaultHasher> = BuildHasherDefault::new();

/// A test file that is ready to run.
pub struct Prepared {
    pub script: Script,
    /// As it was written.
    pub source: String,
    pub facts: Facts,
}

pub type Run = Session<Done>;

#[derive(Deserialize)]
pub struct Done {
    /// A failure that mocha did not put down to any case.
    pub stray: Option<Thrown>,
    pub uncaught: bool,
    /// What it left that would keep a runner from ending.
    pub open: Option<String>,
    /// Whether it uses `.only`.
    pub only: bool,
    /// What happened outside the cases: loading, and hooks for a whole group.
    pub shared: Part,
    pub cases: Vec<Part>,
    pub touched: Vec<Source>,
    pub variables: Variables,
    /// Whether it looked for a file that another machine may have.
    pub missed: bool,
    /// A folder that it listed, which is empty only in the sandbox.
    pub listed: Option<String>,
    /// While pinning: each comparison that failed, with the value that it got if that is plain data.
    pub observed: Vec<(usize, Option<serde_json::Value>)>,
}

#[derive(Deserialize)]
pub struct Part {
    pub state: Option<State>,
    pub failure: Option<Thrown>,
    /// The telling assertions that ran and held.
    pub sites: Vec<u32>,
    pub called: bool,
    /// An error of its own that it caught.
    pub mistake: Option<String>,
    pub counts: Counts,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Passed,
    Failed,
    Pending,
}

#[derive(Deserialize)]
pub struct Thrown {
    pub kind: ThrownKind,
    pub message: String,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThrownKind {
    Assertion,
    Timeout,
    Error,
}

/// What can differ from one run of a test to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Chance,
    /// Chance that no range of draws could steer, such as that of a UUID.
    Id,
    Clock,
    /// The clock, where only React or the page has read it, to stamp an event or to plan its work.
    Stamp,
    Zone,
    Locale,
    Folder,
    Machine,
}

impl Run {
    /// Whether mocha, left to run to the end, would be content with a case.
    pub fn is_green(&self, case: usize) -> bool {
        let passed = |done: &Done| {
            done.cases.get(case).is_some_and(|part| part.state == Some(State::Passed))
        };
        self.done.as_ref().is_some_and(|done| passed(done) && done.stray.is_none())
    }

    /// Of these cases.
    pub fn sight(&self, cases: impl Iterator<Item = usize>) -> Sight {
        let path = |case: usize| {
            let counts = &self.done.as_ref().filter(|_| self.is_green(case))?.cases[case].counts;
            let places = counts.iter().flat_map(|(file, rises)| {
                rises.iter().step_by(2).map(move |place| HASHER.hash_one((file, place)))
            });
            Some(Vec::from_iter(BTreeSet::from_iter(places)))
        };
        Sight {
            // A guest that ends after this has failed its cases.
            loaded: !self.titles.is_empty() || self.timed_out,
            has_ended: !self.timed_out,
            paths: cases.map(path).collect(),
            variables: self.done.as_ref().map(|done| done.variables.clone()).unwrap_or_default(),
            report: self.report.clone(),
            ..Sight::default()
        }
    }

    /// Whether one case may have suffered for what another did.
    pub fn is_tangled(&self) -> bool {
        let report = &self.report;
        let troubled = |done: &Done| {
            done.stray.is_some()
                || done.uncaught
                || done.listed.is_some()
                || done.cases.iter().any(|part| part.state.is_none())
        };
        self.done.as_ref().is_none_or(troubled)
            || report.breach.is_some()
            || report.denied.is_some()
            || report.stray_write.is_some()
    }
}

impl JavaScript {
    pub(super) async fn run(&self, tests: &[Prepared], conditions: &Conditions) -> Result<Run> {
        let scripts: Vec<_> = tests.iter().map(|test| test.script.clone()).collect();
        let variant = conditions.variant.clone().unwrap_or_default();
        let mut details = serde_json::to_value(conditions)?;
        details["pretend"] = variant.pretend.into();
        details["variables"] = serde_json::to_value(&variant.variables)?;
        let once = async || {
            let job = Job {
                scripts: &scripts,
                cover: true,
                stand_in: variant.stand_in,
                load_limit: LOAD_LIMIT,
                details: details.clone(),
            };
            self.converse(self.runner(conditions).await?, job).await
        };
        let run: Run = once().await?;
        // Mocha's clock ran on while a file that a case required was first instrumented.
        if run.waited > Duration::from_millis(200) { once().await } else { Ok(run) }
    }

    async fn runner(&self, conditions: &Conditions) -> Result<Guest> {
        let command = self.toolbox.command("runner/start.js");
        if conditions.locale.is_some() || conditions.variant.is_some() {
            let mut policy =
                self.hidden().policy_for(&conditions.variant.clone().unwrap_or_default());
            policy
                .env
                .extend(conditions.locale.map(|locale| ("LC_ALL".to_owned(), locale.to_owned())));
            return self.mode.spawn(&policy, &command).await;
        }
        let next = self.mode.spawn(&self.policy, &command).await?;
        let started = self.spare.replace(Some(next));
        match started {
            Some(guest) => Ok(guest),
            None => self.mode.spawn(&self.policy, &command).await,
        }
    }
}
