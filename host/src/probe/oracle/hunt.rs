//! Looks for programs that tell the package from the mutants that no program has yet.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use tokio::sync::SetOnce;

use super::kills::Kills;
use super::{Aim, Comparison, MutantExecutor};
use crate::probe::{Effort, Hunter, Search};

/// In one round, so many mutants get programs of their own.
const TARGETS: usize = 24;

/// What each of those gets, as a share of the search's batch. The rest goes after coverage.
const CHILDREN: usize = 32;

/// In one round, so many entries meet the mutants for the first time.
const NEWCOMERS: usize = 60;

/// How many entries are kept as starting points for a mutant, and how few are too few.
const MOST_LEADS: usize = 16;
const FEW_LEADS: usize = 4;

/// After so many runs that infected a mutant in vain, it joins half as many comparisons of others.
const HALF_LIFE: f64 = 40.0;

/// Of the mutants that are alive, so many around a target may join its comparisons.
const NEIGHBOURS: usize = 2000;

/// How many mutants the executor of mutants has loaded at once.
const COPIES: usize = 24;

/// So many rounds go by between two such sets of mutants that act at load. Each is dear, and a
/// package's tables may have enough of them to take all the time.
const ROUNDS_PER_SWEEP: usize = 3;

/// A mutant that is still alive.
#[derive(Default)]
struct Survivor {
    /// Entries that reach it, and entries that it infects.
    leads: [Vec<usize>; 2],
    rounds: usize,
    misses: usize,
}

/// A program, its entry if it has one, and the place of its aim.
pub(super) type Attempt<Program> = (Program, Option<usize>, usize);

pub struct Hunt<A: MutantExecutor> {
    pub(super) mutants: A,
    pub kills: Kills<A::Proof>,
    /// Whether the executor of mutants may work while the executor does.
    side_by_side: bool,
    alive: BTreeMap<u32, Survivor>,
    /// The mutants that loading the package meets. None until the executor of mutants is open.
    at_load: Option<BTreeSet<u32>>,
    /// The only mutants to hunt, if not all are.
    pub(super) only: Option<BTreeSet<u32>>,
    /// Entries that have had a comparison.
    pub(super) compared: BTreeSet<usize>,
}

impl<A: MutantExecutor> Hunt<A> {
    pub fn new(mutants: A, side_by_side: bool) -> Self {
        let (alive, compared) = Default::default();
        Self {
            mutants,
            kills: Kills::default(),
            side_by_side,
            alive,
            at_load: None,
            only: None,
            compared,
        }
    }

    /// Does the slow part ahead of need.
    pub async fn open(&mut self) -> Result<()> {
        if self.at_load.is_none() {
            self.at_load = Some(self.mutants.open().await?.infected.into_iter().collect());
        }
        Ok(())
    }

    pub fn survivors(&self) -> impl Iterator<Item = u32> {
        self.alive.keys().copied()
    }

    pub(super) fn is_at_load(&self, mutant: u32) -> bool {
        self.at_load.as_ref().is_some_and(|all| all.contains(&mutant))
    }

    /// Hunts until nothing has died for long. It may be called again. `caught` are the mutants
    /// that other tests kill, from when those are known.
    pub async fn pursue<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        caught: &SetOnce<BTreeSet<u32>>,
        effort: &Effort,
    ) -> Result<()> {
        effort.stop.run_until_cancelled(self.open()).await.transpose()?;
        search.has_hunted = true;
        self.take_stock(caught.get());
        let mut chosen = search.corpus.choose(search.executor.goals());
        chosen.retain(|entry| !self.compared.contains(entry));
        let running = Aim { running: self.survivors().collect(), ..Aim::default() };
        self.sweep_with(search, &chosen, running, effort).await?;
        let mut unswept = Vec::from_iter(self.survivors().filter(|one| self.is_at_load(*one)));
        let mut turns = (0..ROUNDS_PER_SWEEP).cycle();

        let (mut aims, mut attempts) = (Vec::new(), Vec::new());
        // Rounds count, and not runs, since a round may find that it has tried everything before.
        let (mut spent, mut last_gain, scale) = (0, 0, search.scale());
        while !search.is_spent(effort)
            && !self.alive.is_empty()
            && (spent - last_gain < effort.patience.max(last_gain) || !unswept.is_empty())
        {
            search.take_news(effort).await?;
            if turns.next() == Some(0) && !unswept.is_empty() {
                unswept.retain(|one| self.alive.contains_key(one));
                let loading = unswept.drain(..unswept.len().min(COPIES)).collect();
                self.sweep_with(search, &chosen, Aim { loading, ..Aim::default() }, effort).await?;
            }
            let (next_aims, children) = self.breed(search, &unswept);
            let programs: Vec<_> = children.iter().map(|(program, _)| program.clone()).collect();
            let encoded = encoded(search, &attempts);
            let comparisons = effort.stop.run_until_cancelled(self.mutants.compare(aims, &encoded));
            let (comparisons, traces) = if self.side_by_side {
                tokio::join!(comparisons, search.evaluate(&programs, false, effort))
            } else {
                (comparisons.await, search.evaluate(&programs, false, effort).await)
            };
            let before = self.alive.len();
            self.record(search, attempts, comparisons.transpose()?.unwrap_or_default(), effort)
                .await?;
            spent += search.batch();
            if self.alive.len() < before {
                last_gain = spent;
            }
            self.take_stock(caught.get());

            let mut sound: Vec<_> = children
                .into_iter()
                .zip(traces?)
                .filter(|(_, trace)| search.corpus.is_fair(trace))
                .collect();
            sound.sort_by_key(|(_, trace)| trace.cost());
            let entries = &search.corpus.entries;
            let waiting =
                search.corpus.live().into_iter().filter(|entry| {
                    search.corpus.is_usable(*entry) && !self.compared.contains(entry)
                });
            attempts = waiting
                .take(NEWCOMERS * scale)
                .map(|entry| (entries[entry].program.clone(), Some(entry), 0))
                .collect();
            attempts.extend(sound.into_iter().map(|((program, aim), _)| (program, None, aim)));
            aims = next_aims;
            for Aim { running, loading, .. } in &mut aims {
                [running, loading]
                    .into_iter()
                    .for_each(|all| all.retain(|one| self.alive.contains_key(one)));
            }
        }
        Ok(())
    }

    /// Files may load at any time, with more mutants in them.
    pub(super) fn take_stock(&mut self, caught: Option<&BTreeSet<u32>>) {
        for mutant in self.mutants.mutants() {
            if caught.is_some_and(|all| all.contains(&mutant))
                || self.only.as_ref().is_some_and(|only| !only.contains(&mutant))
            {
                self.alive.remove(&mutant);
            } else if self.kills.killer(mutant).is_none() {
                self.alive.entry(mutant).or_default();
            }
        }
    }

    /// Finds for each of these mutants the first of these entries that kills it.
    pub(super) async fn sweep<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        entries: &[usize],
        mut open: Vec<u32>,
        effort: &Effort,
    ) -> Result<()> {
        let running = Aim { running: open.clone(), ..Aim::default() };
        let left = self.sweep_with(search, entries, running, effort).await?;
        open.retain(|one| left.contains(one) && self.is_at_load(*one));
        for loading in open.chunks(COPIES) {
            let aim = Aim { loading: loading.into(), ..Aim::default() };
            self.sweep_with(search, entries, aim, effort).await?;
        }
        Ok(())
    }

    /// Gives the running mutants that are left.
    async fn sweep_with<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        entries: &[usize],
        mut aim: Aim,
        effort: &Effort,
    ) -> Result<BTreeSet<u32>> {
        let mut left = entries;
        // A batch that the time limit cuts off is lost, and the first meet the most mutants.
        while let size = (2 * self.compared.len()).clamp(2, 16) * search.scale()
            && let Some(part) = left.split_off(..size.min(left.len())).filter(|one| !one.is_empty())
        {
            let attempt =
                |&entry: &usize| (search.corpus.entries[entry].program.clone(), Some(entry), 0);
            let attempts: Vec<_> = part.iter().map(attempt).collect();
            let encoded = encoded(search, &attempts);
            let comparisons =
                effort.stop.run_until_cancelled(self.mutants.compare(vec![aim.clone()], &encoded));
            let Some(comparisons) = comparisons.await.transpose()? else { break };
            let dead: BTreeSet<_> = comparisons
                .iter()
                .flat_map(|comparison| &comparison.kills)
                .map(|(one, _)| *one)
                .collect();
            self.record(search, attempts, comparisons, effort).await?;
            [&mut aim.running, &mut aim.loading]
                .into_iter()
                .for_each(|all| all.retain(|one| !dead.contains(one)));
            if aim.running.is_empty() && aim.loading.is_empty() {
                break;
            }
        }
        Ok(aim.running.into_iter().collect())
    }

    /// New programs, each with the place of its aim. The first aim has no target of its own.
    fn breed<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        unswept: &[u32],
    ) -> (Vec<Aim>, Vec<(P::Program, usize)>) {
        let mut children: Vec<_> =
            search.breed(search.batch() / 4).into_iter().map(|program| (program, 0)).collect();
        let each = (search.batch() / search.scale() / CHILDREN).max(8);
        let has_leads = |survivor: &Survivor| survivor.leads.iter().any(|leads| !leads.is_empty());
        let mut targets: Vec<_> = self
            .survivors()
            .filter(|one| has_leads(&self.alive[one]) || self.is_at_load(*one))
            .filter(|one| unswept.binary_search(one).is_err())
            .collect();
        search.random.shuffle(&mut targets);
        // One that many programs infect is tried by those anyway, and one that acts at load is dear.
        targets.sort_by_cached_key(|one| {
            let Survivor { rounds, misses, .. } = self.alive[one];
            (rounds * each * if self.is_at_load(*one) { 4 } else { 1 }).max(misses)
        });
        targets.truncate(TARGETS * search.scale());

        let (mut aims, alive) = (Vec::new(), self.alive.iter());
        let alive = Vec::from_iter(alive.map(|(&one, survivor)| (one, survivor.misses)));
        for target in [None].into_iter().chain(targets.into_iter().map(Some)) {
            let near = target.map_or(&alive[..], |target| around(&alive, target));
            let joins = near.iter().filter(|&&(one, misses)| {
                Some(one) == target || search.random.f64() * (HALF_LIFE + misses as f64) < HALF_LIFE
            });
            let running = joins.map(|(one, _)| *one).collect();
            let loading = target.into_iter().filter(|&one| self.is_at_load(one)).collect();
            for _ in 0..each {
                children.extend(
                    target
                        .and_then(|target| self.child(search, target))
                        .map(|child| (child, aims.len())),
                );
            }
            target.into_iter().for_each(|one| {
                _ = self.alive.entry(one).and_modify(|survivor| survivor.rounds += 1)
            });
            aims.push(Aim { running, loading, whole: false });
        }
        children.retain(|(program, aim)| search.is_new(&(program, &aims[*aim].loading)));
        (aims, children)
    }

    fn child<P: Hunter>(&self, search: &mut Search<P>, target: u32) -> Option<P::Program> {
        let Search { executor, corpus, random, schedule, .. } = search;
        let [reaching, infected] = &self.alive[&target].leads;
        let leads = if infected.is_empty() || random.u8(..4) == 0 { reaching } else { infected };
        // Mutants are numbered in the order of the source, so those near in number are alike.
        let neighbour = self.kills.killer(target.saturating_add_signed(random.i32(-8..=8)));
        let lead =
            random.choice(leads).copied().filter(|_| neighbour.is_none() || random.u8(..4) > 0);
        let parent = &corpus.entries[lead.or(neighbour).or_else(|| schedule.parent(random))?];
        let aimed = match random.u8(..6) {
            0 | 1 => executor.steer(&parent.program, target, random),
            2 => executor.generate(parent.trace.function, random),
            _ => None,
        };
        aimed.or_else(|| {
            let donor = &corpus.entries[schedule.parent(random)?].program;
            Some(executor.mutate(&parent.program, &parent.notes, donor, random))
        })
    }

    /// Keeps the programs that kill, and those that come closer to a mutant than most before them.
    async fn record<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        attempts: Vec<Attempt<P::Program>>,
        comparisons: Vec<Comparison<A::Proof>>,
        effort: &Effort,
    ) -> Result<()> {
        let mut wanted = BTreeSet::new();
        let mut useful: Vec<_> = attempts.into_iter().zip(comparisons).collect();
        useful.retain(|((_, entry, _), Comparison { contact, kills })| {
            contact.infected.iter().for_each(|one| {
                _ = self.alive.entry(*one).and_modify(|survivor| survivor.misses += 1)
            });
            let mut is_short = |kind: usize, one: &u32| {
                self.alive.get(one).is_some_and(|survivor| survivor.leads[kind].len() < FEW_LEADS)
                    && wanted.insert((kind, *one))
            };
            let leads = contact.infected.iter().filter(|one| is_short(1, one)).count()
                + contact.reached.iter().filter(|one| is_short(0, one)).count();
            entry.is_some() || leads > 0 || !kills.is_empty()
        });
        let new = useful.iter().filter(|((_, entry, _), _)| entry.is_none());
        let new = new.map(|((program, ..), _)| program.clone()).collect();
        let mut entered = search.enter(new, effort).await?.into_iter();
        for ((_, entry, _), Comparison { contact, kills }) in useful {
            let Some(entry) = entry.or_else(|| entered.next().flatten()) else { continue };
            let is_first = self.compared.insert(entry);
            for (kind, mutants) in [contact.reached, contact.infected].into_iter().enumerate() {
                for mutant in mutants.into_iter().filter(|_| is_first) {
                    let Some(survivor) = self.alive.get_mut(&mutant) else { continue };
                    let leads = &mut survivor.leads[kind];
                    if leads.len() == MOST_LEADS {
                        leads.swap_remove(search.random.usize(..MOST_LEADS));
                    }
                    leads.push(entry);
                }
            }
            kills.iter().for_each(|(mutant, _)| _ = self.alive.remove(mutant));
            self.kills.note(entry, kills);
        }
        Ok(())
    }
}

/// Mutants are numbered in the order of the source, so a program for one seldom reaches a far one.
fn around(alive: &[(u32, usize)], target: u32) -> &[(u32, usize)] {
    let place = alive.partition_point(|(one, _)| *one < target);
    let end = (place.saturating_sub(NEIGHBOURS / 2) + NEIGHBOURS).min(alive.len());
    &alive[end.saturating_sub(NEIGHBOURS)..end]
}

pub(super) fn encoded<P: Hunter>(
    search: &Search<P>,
    attempts: &[Attempt<P::Program>],
) -> Vec<(String, usize)> {
    attempts.iter().map(|(program, _, aim)| (search.executor.encode(program), *aim)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_has_as_many_neighbours_however_many_mutants_are_alive() {
        let alive = Vec::from_iter((0..9000).map(|mutant| (mutant, 0)));
        let ends = |near: &[(u32, usize)]| (near[0].0, near[near.len() - 1].0);
        let all = [5, 4000, 8999].map(|target| ends(around(&alive, target)));
        assert_eq!(all, [(0, 1999), (3000, 4999), (7000, 8999)]);
        assert_eq!(ends(around(&alive[..30], 29)), (0, 29));
    }
}
