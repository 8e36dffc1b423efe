//! Tries mutants on a package's own tests. Each run has a new process, so none spoils the next.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Semaphore;

use super::{Observed, Own};
use crate::domain::Fate;
use crate::domain::text::digest;
use crate::language::go::place::Place;
use crate::language::go::runner::{Ran, Run, Runner};
use crate::language::go::{Go, Package};

/// A run has timed out once it has taken so many times its usual steps, and so many more.
const FUEL: (u64, u64) = (100, 1_000_000);

/// The same, for seconds.
const TIME: (f64, f64) = (3.0, 1.0);

/// Tests whose seconds lie between two of these share a process. The quickest go first.
const PACES: [f64; 3] = [0.05, 0.3, 1.5];

/// One test function that passes with no mutant.
#[derive(Clone)]
pub struct OwnCase<'a> {
    pub package: &'a Package,
    pub own: &'a Own,
    pub observed: Rc<Observed>,
}

pub struct Trials<'a> {
    go: &'a Go,
    /// By package.
    runners: HashMap<(usize, bool), Runner<'a>>,
    /// All labs share these. A test that only waits needs none.
    cores: Rc<Semaphore>,
}

impl OwnCase<'_> {
    fn pace(&self) -> usize {
        PACES.iter().filter(|&&bound| self.observed.seconds > bound).count()
    }

    /// Whether it spends most of its time asleep.
    pub fn waits(&self) -> bool {
        self.pace() > 1 && self.observed.busy < self.observed.seconds / 4.0
    }
}

fn fate_of(ran: &Ran) -> Fate {
    match ran.exit {
        Some(0) => Fate::Survived,
        None if ran.report.breach.is_none() => Fate::Timeout,
        _ if ran.output.contains("(trace.Halt)") => Fate::Timeout,
        _ => Fate::Killed,
    }
}

impl<'a> Trials<'a> {
    pub fn new(go: &'a Go, cores: Rc<Semaphore>) -> Self {
        Self { go, runners: HashMap::new(), cores }
    }

    /// The cases are all of the mutant's package. Gives the place of the one that caught it.
    pub async fn judge(
        &mut self,
        mutant: u32,
        cases: &[&OwnCase<'a>],
    ) -> Result<(Fate, Option<usize>)> {
        let Some(OwnCase { package, own, .. }) = cases.first() else {
            return Ok((Fate::Survived, None));
        };
        let (mutant, mut sorted) = (mutant - package.first_mutant, cases.to_vec());
        sorted.sort_by_key(|case| (case.pace(), &case.observed.name));
        let names = sorted.iter().map(|case| &case.observed.name);
        let key = format!("mutant {mutant} {}", &digest(names)[..16]);
        let caught = match own.memory.get(&key) {
            Some(known) => known,
            None => {
                let caught = self.find_killer(mutant, &sorted).await?;
                own.memory.keep(&key, &caught);
                caught
            }
        };
        Ok(caught.map_or((Fate::Survived, None), |(name, is_timeout)| {
            let fate = if is_timeout { Fate::Timeout } else { Fate::Killed };
            (fate, cases.iter().position(|case| case.observed.name == name))
        }))
    }

    /// Gives its name, and whether it timed out.
    async fn find_killer(
        &mut self,
        mutant: u32,
        cases: &[&OwnCase<'a>],
    ) -> Result<Option<(String, bool)>> {
        for batch in cases.chunk_by(|one, next| one.pace() == next.pace()) {
            let ran = self.run(batch, Some(mutant), 1.0).await?;
            if ran.is_ok() {
                continue;
            }
            // A failure may be the doing of a busy machine, so it counts only if a test fails alone too.
            let mut suspects = batch.to_vec();
            suspects.sort_by_key(|case| !ran.failed.contains(&case.observed.name));
            for case in suspects {
                let fate = fate_of(&self.run(&[case], Some(mutant), 2.0).await?);
                let is_doubtful =
                    fate == Fate::Timeout || case.observed.is_shaky || case.pace() > 0;
                if fate != Fate::Survived
                    && (!is_doubtful || self.run(&[case], None, 2.0).await?.is_ok())
                {
                    return Ok(Some((case.observed.name.clone(), fate == Fate::Timeout)));
                }
            }
        }
        Ok(None)
    }

    async fn run(
        &mut self,
        cases: &[&OwnCase<'a>],
        mutant: Option<u32>,
        slack: f64,
    ) -> Result<Ran> {
        let (OwnCase { package, own, .. }, all) =
            (cases[0], cases.iter().map(|case| &case.observed));
        let seconds: f64 = all.clone().map(|one| one.seconds).sum();
        let steps = all.clone().flat_map(|one| one.tally.hits()).map(|(_, count)| u64::from(count));
        let fuel = steps.sum::<u64>().saturating_mul(FUEL.0).saturating_add(FUEL.1);
        let limit = Duration::from_secs_f64(seconds * TIME.0 + TIME.1 * slack);
        let run = Run::of(all.clone().flat_map(|one| one.names()), limit).with(&["-test.failfast"]);
        let place = all.map(|one| one.place).fold(own.place, Ord::max);
        let runner = self.runners.entry((package.number, place == Place::Copy));
        let runner = runner.or_insert_with(|| Runner::new(self.go, &own.binary, place));
        let _core =
            self.cores.acquire_many(u32::from(!cases.iter().all(|case| case.waits()))).await?;
        runner.run(&Run { mutant: mutant.map(|number| (number, fuel)), ..run }).await
    }
}
