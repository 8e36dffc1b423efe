//! Runs each of a package's own tests alone, to see how it ends and what it reaches.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::Own;
use crate::language::go::guest::Tally;
use crate::language::go::place::Place;
use crate::language::go::runner::{Ran, Run, Runner};
use crate::language::go::{Go, Package};

/// The next test starts once this one has run for so long.
const HEAD_START: Duration = Duration::from_millis(100);

/// In seconds. A test that takes longer is not run more often than it must be.
const SLOW: f64 = 1.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    Skipped,
    Failed(String),
    /// It failed after the sandbox had refused it this.
    Refused(String),
    Stopped,
}

#[derive(Serialize, Deserialize)]
pub struct Observed {
    pub name: String,
    pub ending: Ending,
    /// The tests without which it fails.
    pub after: Vec<String>,
    /// Whether it failed at first.
    pub is_shaky: bool,
    pub place: Place,
    pub seconds: f64,
    pub busy: f64,
    pub tally: Tally,
}

impl Observed {
    fn of(name: &str, ran: Ran, place: Place) -> Self {
        let ending = match (ran.exit, &ran.report.denied, ran.report.breach) {
            (Some(0), ..) if ran.passed.iter().any(|one| one == name) => Ending::Passed,
            (Some(0), ..) => Ending::Skipped,
            (.., Some(breach)) => Ending::Refused(format!("it {breach}")),
            (None, ..) => Ending::Stopped,
            (_, Some(what), _) => Ending::Refused(format!("it tried to {what}")),
            _ => Ending::Failed(ran.complaint_in_full()),
        };
        let Ran { seconds, busy, tally, .. } = ran;
        let (name, after) = (name.to_owned(), Vec::new());
        Self { name, ending, after, is_shaky: false, place, seconds, busy, tally }
    }

    pub fn is_slow(&self) -> bool {
        self.seconds > SLOW
    }

    /// All that must be run for it to pass.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.after.iter().chain([&self.name]).map(String::as_str)
    }

    fn has_failed(&self) -> bool {
        matches!(self.ending, Ending::Failed(_) | Ending::Refused(_))
    }
}

impl Own {
    fn known(&self, name: &str, limit: Duration) -> Option<Rc<Observed>> {
        let known = self.observed.borrow().get(name).cloned();
        known.or_else(|| {
            let kept: Observed = self.memory.get(name)?;
            let deserves_more =
                kept.ending == Ending::Stopped && kept.seconds * 1.5 < limit.as_secs_f64();
            (!deserves_more).then(|| self.note(kept))
        })
    }

    fn note(&self, observed: Observed) -> Rc<Observed> {
        let observed = Rc::new(observed);
        self.observed.borrow_mut().insert(observed.name.clone(), observed.clone());
        observed
    }

    /// A failure may be chance, so it is kept only where another try would be dear.
    fn keep(&self, observed: Observed) {
        if !observed.has_failed() || observed.is_slow() {
            self.memory.keep(&observed.name, &observed);
        }
        self.note(observed);
    }
}

impl Go {
    /// In the order of the names, less those that the deadline has come before.
    pub(in crate::language::go) async fn observe(
        &self,
        package: &Package,
        own: &Own,
        names: &[&str],
    ) -> Result<Vec<Rc<Observed>>> {
        let (schedule, idle) = (&self.schedule, RefCell::new(Vec::new()));
        let limit = schedule.test_limit.get();
        let is_late = || schedule.deadline.get().is_some_and(|deadline| deadline < Instant::now());
        let new = names.iter().filter(|name| own.known(name, limit).is_none());
        let failures = try_join_all(new.map(async |name| {
            let _lane = schedule.lanes.acquire().await?;
            let turn = schedule.starting.acquire().await?;
            if is_late() {
                return anyhow::Ok(None);
            }
            let spare = idle.borrow_mut().pop();
            let mut runner = spare.unwrap_or_else(|| Runner::new(self, &own.binary, own.place));
            let run = self.telling([*name]);
            let ran = tokio::select! {
                ran = runner.run(&run) => ran?,
                never = async {
                    tokio::time::sleep(HEAD_START).await;
                    drop(turn);
                    std::future::pending::<std::convert::Infallible>().await
                } => match never {},
            };
            idle.borrow_mut().push(runner);
            let observed = Observed::of(name, ran, own.place);
            if observed.has_failed() {
                return Ok(Some(observed));
            }
            own.keep(observed);
            Ok(None)
        }));
        let failures = failures.await?;
        idle.take();
        for first in failures.into_iter().flatten() {
            if is_late() {
                own.note(first);
            } else {
                own.keep(self.observe_again(package, own, &first.name).await?);
            }
        }
        Ok(names.iter().filter_map(|name| own.known(name, limit)).collect())
    }

    fn telling<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Run {
        let run = Run::of(names, self.schedule.test_limit.get()).with(&["-test.v"]);
        Run { is_tallied: true, ..run }
    }

    /// A test may have failed for want of a folder to write in, or of the tests before it.
    async fn observe_again(&self, package: &Package, own: &Own, name: &str) -> Result<Observed> {
        let (ran, place) = self.run_anywhere(&own.binary, &self.telling([name])).await?;
        let alone = Observed { is_shaky: true, ..Observed::of(name, ran, place) };
        let may_pass = |other: &&str| {
            let known = own.known(other, Duration::ZERO);
            known.is_none_or(|known| known.ending == Ending::Passed && !known.is_slow())
        };
        let before = package.own_tests().into_iter().take_while(|other| *other != name);
        let before = Vec::from_iter(before.filter(may_pass));
        if !matches!(alone.ending, Ending::Failed(_)) || before.is_empty() {
            return Ok(alone);
        }
        let run = self.telling(before.iter().copied().chain([name]));
        let (ran, place) = self.run_anywhere(&own.binary, &run).await?;
        let after = before.into_iter().map(str::to_owned).collect();
        let together = Observed { after, is_shaky: true, ..Observed::of(name, ran, place) };
        Ok(if together.ending == Ending::Passed { together } else { alone })
    }
}
