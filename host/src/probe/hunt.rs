//! Looks for programs that tell the package from the mutants that no program has yet.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use tokio::sync::SetOnce;

use super::kills::Kills;
use super::{Effort, Search};
use crate::language::{Aim, Arena, Challenger, Duel};

/// In one round: so many mutants get so many programs each.
const TARGETS: usize = 24;
const CHILDREN: usize = 8;

/// In one round, so many programs go after coverage, and so many entries have their first duel.
const OTHERS: usize = 60;

/// How many entries are kept as starting points for a mutant, and how few are too few.
const MOST_LEADS: usize = 16;
const FEW_LEADS: usize = 4;

/// After so many runs that infected a mutant in vain, it joins half as many duels of others.
const HALF_LIFE: f64 = 20.0;

/// Of the mutants that are alive, so many around a target may join its duels.
const NEIGHBOURS: usize = 2000;

/// How many mutants the arena has loaded at once.
const COPIES: usize = 24;

/// A mutant that is still alive.
#[derive(Default)]
struct Quarry {
    /// Entries that reach it, and entries that it infects.
    leads: [Vec<usize>; 2],
    rounds: usize,
    misses: usize,
}

/// A program, its entry if it has one, and the place of its aim.
pub(super) type Bout<Program> = (Program, Option<usize>, usize);

pub struct Hunt<A: Arena> {
    pub(super) arena: A,
    pub kills: Kills<A::Proof>,
    /// Whether the arena may work while the prober does.
    side_by_side: bool,
    alive: BTreeMap<u32, Quarry>,
    /// The mutants that loading the package meets. None until the arena is open.
    at_load: Option<BTreeSet<u32>>,
    /// Entries that have had a duel.
    dueled: BTreeSet<usize>,
}

impl<A: Arena> Hunt<A> {
    pub fn new(arena: A, side_by_side: bool) -> Self {
        let (alive, dueled) = Default::default();
        Self { arena, kills: Kills::default(), side_by_side, alive, at_load: None, dueled }
    }

    /// Does the slow part ahead of need.
    pub async fn open(&mut self) -> Result<()> {
        if self.at_load.is_none() {
            self.at_load = Some(self.arena.open().await?.infected.into_iter().collect());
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
    pub async fn pursue<P: Challenger>(
        &mut self,
        search: &mut Search<P>,
        caught: &SetOnce<BTreeSet<u32>>,
        effort: &Effort,
    ) -> Result<()> {
        effort.stop.run_until_cancelled(self.open()).await.transpose()?;
        self.take_stock(caught.get());
        let mut chosen = search.corpus.choose(search.prober.goals());
        chosen.retain(|entry| !self.dueled.contains(entry));
        self.sweep(search, &chosen, self.survivors().collect(), effort).await?;

        let (mut aims, mut bouts) = (Vec::new(), Vec::new());
        // Rounds count, and not runs, since a round may find that it has tried everything before.
        let (mut round, mut last_gain, scale) = (0, 0, search.scale());
        while !search.is_spent(effort)
            && !self.alive.is_empty()
            && (round - last_gain) * TARGETS * CHILDREN
                < effort.patience.max(last_gain * TARGETS * CHILDREN)
        {
            let (next_aims, children) = self.breed(search);
            let programs: Vec<_> = children.iter().map(|(program, _)| program.clone()).collect();
            let challenges = challenges(search, &bouts);
            let duels = effort.stop.run_until_cancelled(self.arena.duel(aims, &challenges));
            let (duels, traces) = if self.side_by_side {
                tokio::join!(duels, search.evaluate(&programs, effort))
            } else {
                (duels.await, search.evaluate(&programs, effort).await)
            };
            let before = self.alive.len();
            self.record(search, bouts, duels.transpose()?.unwrap_or_default(), effort).await?;
            round += scale;
            if self.alive.len() < before {
                last_gain = round;
            }
            self.take_stock(caught.get());

            let mut sound: Vec<_> = children
                .into_iter()
                .zip(traces?)
                .filter(|(_, trace)| search.corpus.is_fair(trace))
                .collect();
            sound.sort_by_key(|(_, trace)| trace.cost);
            let entries = &search.corpus.entries;
            let waiting =
                search.corpus.live().into_iter().filter(|entry| {
                    search.corpus.is_usable(*entry) && !self.dueled.contains(entry)
                });
            bouts = waiting
                .take(OTHERS * scale)
                .map(|entry| (entries[entry].program.clone(), Some(entry), 0))
                .collect();
            bouts.extend(sound.into_iter().map(|((program, aim), _)| (program, None, aim)));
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
    fn take_stock(&mut self, caught: Option<&BTreeSet<u32>>) {
        for mutant in self.arena.mutants() {
            if caught.is_some_and(|all| all.contains(&mutant)) {
                self.alive.remove(&mutant);
            } else if self.kills.killer(mutant).is_none() {
                self.alive.entry(mutant).or_default();
            }
        }
    }

    /// Finds for each of these mutants the first of these entries that kills it.
    pub(super) async fn sweep<P: Challenger>(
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
    async fn sweep_with<P: Challenger>(
        &mut self,
        search: &mut Search<P>,
        entries: &[usize],
        mut aim: Aim,
        effort: &Effort,
    ) -> Result<BTreeSet<u32>> {
        for part in entries.chunks(16 * search.scale()) {
            let bout =
                |&entry: &usize| (search.corpus.entries[entry].program.clone(), Some(entry), 0);
            let bouts: Vec<_> = part.iter().map(bout).collect();
            let challenges = challenges(search, &bouts);
            let duels =
                effort.stop.run_until_cancelled(self.arena.duel(vec![aim.clone()], &challenges));
            let Some(duels) = duels.await.transpose()? else { break };
            let dead: BTreeSet<_> =
                duels.iter().flat_map(|duel| &duel.kills).map(|(one, _)| *one).collect();
            self.record(search, bouts, duels, effort).await?;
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
    fn breed<P: Challenger>(
        &mut self,
        search: &mut Search<P>,
    ) -> (Vec<Aim>, Vec<(P::Program, usize)>) {
        let mut children: Vec<_> =
            search.breed(OTHERS * search.scale()).into_iter().map(|program| (program, 0)).collect();
        let has_leads = |quarry: &Quarry| quarry.leads.iter().any(|leads| !leads.is_empty());
        let mut targets: Vec<_> = self
            .survivors()
            .filter(|one| has_leads(&self.alive[one]) || self.is_at_load(*one))
            .collect();
        search.random.shuffle(&mut targets);
        // One that many programs infect is tried by those anyway, and one that acts at load is dear.
        targets.sort_by_cached_key(|one| {
            let Quarry { rounds, misses, .. } = self.alive[one];
            (rounds * CHILDREN * if self.is_at_load(*one) { 4 } else { 1 }).max(misses)
        });
        targets.truncate(TARGETS * search.scale());

        let (mut aims, alive) = (Vec::new(), self.alive.iter());
        let alive = Vec::from_iter(alive.map(|(&one, quarry)| (one, quarry.misses)));
        for target in [None].into_iter().chain(targets.into_iter().map(Some)) {
            let near = target.map_or(&alive[..], |target| around(&alive, target));
            let joins = near.iter().filter(|&&(one, misses)| {
                Some(one) == target || search.random.f64() * (HALF_LIFE + misses as f64) < HALF_LIFE
            });
            let running = joins.map(|(one, _)| *one).collect();
            let loading = target.into_iter().filter(|&one| self.is_at_load(one)).collect();
            for _ in 0..CHILDREN {
                children.extend(
                    target
                        .and_then(|target| self.child(search, target))
                        .map(|child| (child, aims.len())),
                );
            }
            target
                .into_iter()
                .for_each(|one| _ = self.alive.entry(one).and_modify(|quarry| quarry.rounds += 1));
            aims.push(Aim { running, loading, whole: false });
        }
        children.retain(|(program, aim)| search.is_new(&(program, &aims[*aim].loading)));
        (aims, children)
    }

    fn child<P: Challenger>(&self, search: &mut Search<P>, target: u32) -> Option<P::Program> {
        let Search { prober, corpus, random, schedule, .. } = search;
        let [reaching, infected] = &self.alive[&target].leads;
        let leads = if infected.is_empty() || random.u8(..4) == 0 { reaching } else { infected };
        // Mutants are numbered in the order of the source, so those near in number are alike.
        let neighbour = self.kills.killer(target.saturating_add_signed(random.i32(-8..=8)));
        let lead =
            random.choice(leads).copied().filter(|_| neighbour.is_none() || random.u8(..4) > 0);
        let parent = &corpus.entries[lead.or(neighbour).or_else(|| schedule.parent(random))?];
        let aimed = match random.u8(..6) {
            0 | 1 => prober.steer(&parent.program, target, random),
            2 => prober.invent(parent.trace.function, random),
            _ => None,
        };
        aimed.or_else(|| {
            let donor = &corpus.entries[schedule.parent(random)?].program;
            Some(prober.vary(&parent.program, &parent.notes, donor, random))
        })
    }

    /// Keeps the programs that kill, and those that come closer to a mutant than most before them.
    async fn record<P: Challenger>(
        &mut self,
        search: &mut Search<P>,
        bouts: Vec<Bout<P::Program>>,
        duels: Vec<Duel<A::Proof>>,
        effort: &Effort,
    ) -> Result<()> {
        let mut wanted = BTreeSet::new();
        let mut useful: Vec<_> = bouts.into_iter().zip(duels).collect();
        useful.retain(|((_, entry, _), Duel { contact, kills })| {
            contact
                .infected
                .iter()
                .for_each(|one| _ = self.alive.entry(*one).and_modify(|quarry| quarry.misses += 1));
            let mut is_short = |kind: usize, one: &u32| {
                self.alive.get(one).is_some_and(|quarry| quarry.leads[kind].len() < FEW_LEADS)
                    && wanted.insert((kind, *one))
            };
            let leads = contact.infected.iter().filter(|one| is_short(1, one)).count()
                + contact.reached.iter().filter(|one| is_short(0, one)).count();
            entry.is_some() || leads > 0 || !kills.is_empty()
        });
        let new = useful.iter().filter(|((_, entry, _), _)| entry.is_none());
        let new = new.map(|((program, ..), _)| program.clone()).collect();
        let mut entered = search.enter(new, effort).await?.into_iter();
        for ((_, entry, _), Duel { contact, kills }) in useful {
            let Some(entry) = entry.or_else(|| entered.next().flatten()) else { continue };
            let is_first = self.dueled.insert(entry);
            for (kind, mutants) in [contact.reached, contact.infected].into_iter().enumerate() {
                for mutant in mutants.into_iter().filter(|_| is_first) {
                    let Some(quarry) = self.alive.get_mut(&mutant) else { continue };
                    let leads = &mut quarry.leads[kind];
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

pub(super) fn challenges<P: Challenger>(
    search: &Search<P>,
    bouts: &[Bout<P::Program>],
) -> Vec<(String, usize)> {
    bouts.iter().map(|(program, _, aim)| (search.prober.challenge(program), *aim)).collect()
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
