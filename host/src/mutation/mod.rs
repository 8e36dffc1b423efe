//! Mutation analysis: which mutant meets which test, and the score.

#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::domain::{Fate, Share};
use crate::language::{Baseline, Lab, Trial, Witness};

/// By mutant: its fate, and the test that caught it.
pub type Fates = BTreeMap<u32, (Fate, Option<usize>)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    /// Killed and timed out, of those and the survived and uncovered, in percent.
    pub score: f64,
    pub killed: usize,
    pub timeout: usize,
    pub survived: usize,
    pub no_coverage: usize,
    pub invalid: usize,
    /// If there are any, the score is that of a random sample.
    pub skipped: usize,
}

impl Score {
    /// None if the time ran out before any mutant was judged.
    pub fn of(fates: &Fates) -> Option<Self> {
        let count = |fate| fates.values().filter(|(one, _)| *one == fate).count();
        let [killed, timeout, survived, no_coverage, invalid, skipped] = [
            Fate::Killed,
            Fate::Timeout,
            Fate::Survived,
            Fate::NoCoverage,
            Fate::Invalid,
            Fate::Skipped,
        ]
        .map(count);
        let covered = killed + timeout;
        let share = Share { covered, total: covered + survived + no_coverage };
        let score = share.percent();
        (share.total > 0 || skipped == 0).then_some(Self {
            score,
            killed,
            timeout,
            survived,
            no_coverage,
            invalid,
            skipped,
        })
    }
}

/// Mutants are tried in the order of this, which is as good as random and the same in every analysis.
fn turn(mutant: u32) -> u64 {
    fastrand::Rng::with_seed(mutant.into()).u64(..)
}

/// Of two analyses, where the second took up only what the first had not caught. Whichever was
/// stopped, the result is a fair sample: no mutant counts whose turn came after an untried one's.
pub fn combine(first: Fates, second: Fates) -> Fates {
    let mut all = second;
    for (mutant, (earlier, _)) in first {
        let (fate, _) = all.entry(mutant).or_insert((earlier, None));
        if *fate == Fate::NoCoverage {
            *fate = earlier;
        }
    }
    let untried = all.iter().filter(|(_, (fate, _))| *fate == Fate::Skipped);
    if let Some(end) = untried.map(|(&mutant, _)| turn(mutant)).min() {
        let late = all.iter_mut().filter(|(mutant, _)| turn(**mutant) > end);
        late.for_each(|(_, fate)| *fate = (Fate::Skipped, None));
    }
    all
}

/// Which cases to run for each mutant.
struct Docket {
    /// Every case, in the order in which they get their chance.
    cases: Vec<usize>,
    tests: HashMap<usize, usize>,
    infecting: HashMap<u32, Vec<usize>>,
    reached: HashSet<u32>,
    at_load: HashSet<u32>,
}

impl Docket {
    fn new(Baseline { loading, mut cases, .. }: Baseline, tiers: &[u32]) -> Self {
        // A case that touches few mutants is about those, and so is their likeliest killer.
        cases.sort_by_key(|case| (tiers[case.test], case.contact.reached.len()));
        let (mut infecting, mut reached) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for Witness { number, contact, .. } in &cases {
            reached.extend(&contact.reached);
            contact
                .infected
                .iter()
                .for_each(|&one| infecting.entry(one).or_default().push(*number));
        }
        reached.extend(loading.reached);
        Self {
            tests: cases.iter().map(|case| (case.number, case.test)).collect(),
            cases: cases.iter().map(|case| case.number).collect(),
            infecting,
            reached,
            at_load: loading.infected.into_iter().collect(),
        }
    }

    async fn settle(&self, mutant: u32, lab: &mut impl Lab) -> Result<(Fate, Option<usize>)> {
        let running = self.infecting.get(&mutant).map(|cases| (false, cases));
        // What loading has changed may show in any test, and loading again is the slow way.
        let loading = self.at_load.contains(&mutant).then_some((true, &self.cases));
        for (from_load, cases) in running.into_iter().chain(loading) {
            let (fate, case) =
                lab.judge(&Trial { mutant, from_load, cases: cases.clone() }).await?;
            if fate != Fate::Survived {
                return Ok((fate, case.and_then(|case| self.tests.get(&case).copied())));
            }
        }
        Ok((if self.reached.contains(&mutant) { Fate::Survived } else { Fate::NoCoverage }, None))
    }
}

/// The labs hold the same tests, and work side by side. Of the tests that kill a mutant, one of
/// the lowest tier gets the credit. None if `stop` came before the suite had run once.
pub async fn analyse(
    labs: &mut [impl Lab],
    tiers: &[u32],
    wanted: impl Fn(u32) -> bool,
    stop: &CancellationToken,
) -> Result<Option<Fates>> {
    settle_all(labs, |baseline| Docket::new(baseline, tiers), wanted, stop).await
}

/// The same with only some cases. The credit goes to a case, by its place among those that it gives.
pub async fn analyse_cases(
    labs: &mut [impl Lab],
    is_kept: impl Fn(&Witness) -> bool,
    wanted: impl Fn(u32) -> bool,
    stop: &CancellationToken,
) -> Result<Option<(Fates, Vec<Witness>)>> {
    let mut kept = Vec::new();
    let docket = |mut baseline: Baseline| {
        baseline.cases.retain(is_kept);
        kept.clone_from(&baseline.cases);
        baseline.cases.iter_mut().enumerate().for_each(|(place, case)| case.test = place);
        Docket::new(baseline, &vec![0; kept.len()])
    };
    Ok(settle_all(labs, docket, wanted, stop).await?.map(|fates| (fates, kept)))
}

async fn settle_all(
    labs: &mut [impl Lab],
    docket: impl FnOnce(Baseline) -> Docket,
    wanted: impl Fn(u32) -> bool,
    stop: &CancellationToken,
) -> Result<Option<Fates>> {
    let baselines =
        stop.run_until_cancelled(try_join_all(labs.iter_mut().map(Lab::baseline))).await;
    let Some(baseline) = baselines.transpose()?.and_then(|all| all.into_iter().next()) else {
        return Ok(None);
    };
    let mut queue: Vec<_> = baseline.mutants.iter().copied().filter(|&one| wanted(one)).collect();
    let fates =
        RefCell::new(Fates::from_iter(queue.iter().map(|&one| (one, (Fate::Skipped, None)))));
    // Wherever it is stopped, what has been judged is a fair sample.
    queue.sort_by_cached_key(|&mutant| Reverse(turn(mutant)));
    let (queue, docket) = (RefCell::new(queue), docket(baseline));
    let next = || queue.borrow_mut().pop();
    let lanes = labs.iter_mut().map(async |lab| {
        while let Some(mutant) = next() {
            let fate = docket.settle(mutant, lab).await?;
            fates.borrow_mut().insert(mutant, fate);
        }
        anyhow::Ok(())
    });
    stop.run_until_cancelled(try_join_all(lanes)).await.transpose()?;
    Ok(Some(fates.into_inner()))
}
