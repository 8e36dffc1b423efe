//! The search for inputs that needs no model. A language supplies values, running and printing.

mod corpus;
pub mod formats;
mod hunt;
mod kills;
mod schedule;
#[cfg(test)]
mod tests;
mod trim;

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use tokio_util::sync::CancellationToken;

use crate::domain::Suspicion;
use crate::language::{Prober, Trace, scale};
pub use corpus::Corpus;
pub use hunt::Hunt;
pub use kills::Choice;
use schedule::Schedule;

const BATCH: usize = 250;

/// How many new programs each function gets before any is preferred.
const FIRST_TRIES: usize = 24;

/// One in so many programs is new, and not a variation.
const NEW_EVERY: usize = 6;

/// When a search ends. Only the token depends on time.
pub struct Effort {
    pub max_executions: Option<usize>,
    /// How many runs may bring nothing new, or else twice as many as it took to get that far.
    pub patience: usize,
    pub stop: CancellationToken,
}

pub struct Search<P: Prober> {
    pub prober: P,
    pub corpus: Corpus<P>,
    pub executions: usize,
    /// By function, the smallest program that showed the likeliest bug, with its cost.
    pub findings: BTreeMap<usize, (u32, P::Program, Suspicion)>,
    /// By function, how many programs it has had, and the first obstacle that one of them met.
    pub tries: BTreeMap<usize, (usize, Option<String>)>,
    /// The entries that reached something new, each with when.
    pub gains: Vec<(Instant, usize)>,
    schedule: Schedule,
    random: Rng,
    /// Hashes of programs that have run. It is emptied now and then, so that memory stays flat.
    tried: HashSet<u64>,
    last_gain: usize,
}

impl<P: Prober> Search<P> {
    pub fn new(prober: P, seed: u64) -> Self {
        Self {
            prober,
            corpus: Corpus::default(),
            executions: 0,
            findings: BTreeMap::new(),
            tries: BTreeMap::new(),
            gains: Vec::new(),
            schedule: Schedule::default(),
            random: Rng::with_seed(seed),
            tried: HashSet::new(),
            last_gain: 0,
        }
    }

    /// How many times as large as usual its rounds are.
    pub fn scale(&self) -> usize {
        scale(self.prober.functions())
    }

    /// Starts from `seeds`, and may be called again with more.
    pub async fn explore(&mut self, seeds: Vec<P::Program>, effort: &Effort) -> Result<()> {
        let (began, functions) = (self.executions, self.prober.functions());
        self.last_gain = began;
        self.attempt(seeds, effort).await?;
        for round in 0..if began == 0 { 3 } else { 0 } {
            let turns = (0..FIRST_TRIES / 3).flat_map(|_| 0..functions);
            let turns = turns.filter(|&function| round == 0 || self.prober.is_wanted(function));
            let programs =
                turns.filter_map(|function| self.prober.invent(function, &mut self.random));
            let programs = programs.collect();
            self.attempt(programs, effort).await?;
        }
        // Batches in which every program had been tried before count too.
        let (mut repeats, scale) = (0, self.scale());
        while !self.is_spent(effort)
            && self.executions - self.last_gain + repeats
                < effort.patience.max(2 * (self.last_gain - began))
        {
            let (programs, before) = (self.breed(BATCH * scale), self.executions);
            self.attempt(programs, effort).await?;
            repeats += (BATCH * scale).saturating_sub(self.executions - before) / 4;
            repeats *= usize::from(self.last_gain <= before);
            // Plain parents have plain children.
            let smaller = self.corpus.take_unshrunk(40 * scale, false, |_| true);
            self.simplify(&smaller, false, effort).await?;
            let plainer = self.corpus.take_unshrunk(2 * scale, true, |_| true);
            self.simplify(&plainer, true, effort).await?;
            if self.schedule.is_complete()
                && self.executions - self.last_gain > effort.patience / 20
            {
                break;
            }
        }
        Ok(())
    }

    /// Makes the programs that would be chosen as plain as they can be, the cheap way first.
    pub async fn shrink(&mut self, effort: &Effort) -> Result<()> {
        while !self.is_spent(effort) {
            let chosen: HashSet<_> = self.corpus.choose(self.prober.goals()).into_iter().collect();
            let mut stages = [false, true].into_iter().map(|values_too| {
                (
                    self.corpus
                        .take_unshrunk(usize::MAX, values_too, |entry| chosen.contains(&entry)),
                    values_too,
                )
            });
            let Some((programs, values_too)) = stages.find(|(programs, _)| !programs.is_empty())
            else {
                break;
            };
            self.simplify(&programs, values_too, effort).await?;
        }
        Ok(())
    }

    async fn simplify(
        &mut self,
        entries: &[usize],
        values_too: bool,
        effort: &Effort,
    ) -> Result<()> {
        let entries = entries.iter().map(|&entry| &self.corpus.entries[entry]);
        let simpler = entries
            .flat_map(|entry| self.prober.simpler(&entry.program, &entry.notes, values_too))
            .collect();
        self.attempt(simpler, effort).await
    }

    fn is_spent(&self, effort: &Effort) -> bool {
        effort.stop.is_cancelled()
            || effort.max_executions.is_some_and(|most| self.executions >= most)
    }

    fn breed(&mut self, count: usize) -> Vec<P::Program> {
        self.schedule.update(&self.corpus, &self.prober);
        let mut programs = Vec::new();
        for turn in 0..count {
            let random = &mut self.random;
            match self.schedule.parent(random).filter(|_| turn % NEW_EVERY != 0) {
                Some(parent) => {
                    let (parent, donor) = (&self.corpus.entries[parent], self.schedule.any(random));
                    let donor = &self.corpus.entries[donor].program;
                    programs.push(self.prober.vary(&parent.program, &parent.notes, donor, random));
                }
                None => programs.extend(self.prober.invent(self.schedule.function(random), random)),
            }
        }
        programs
    }

    fn is_new(&mut self, attempt: &impl Hash) -> bool {
        if self.tried.len() > 1 << 20 {
            self.tried.clear();
        }
        self.tried.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(attempt))
    }

    async fn attempt(&mut self, mut programs: Vec<P::Program>, effort: &Effort) -> Result<()> {
        programs.retain(|program| self.is_new(program));
        self.evaluate(&programs, effort).await.map(drop)
    }

    /// Makes entries of programs, whatever they are best at. None for one that may not hunt.
    async fn enter(
        &mut self,
        programs: Vec<P::Program>,
        effort: &Effort,
    ) -> Result<Vec<Option<usize>>> {
        let studied = effort.stop.run_until_cancelled(self.prober.study(&programs)).await;
        let entries = programs.into_iter().zip(studied.transpose()?.unwrap_or_default());
        let enter = |(program, (trace, notes)): (_, (Trace, _))| {
            self.corpus.is_fair(&trace).then(|| {
                self.prober.learn(&program, &trace, &notes);
                self.corpus.push(program, trace, notes)
            })
        };
        Ok(entries.map(enter).collect())
    }

    /// Runs programs, then looks closely at those that seem to be the best at something. Gives
    /// the traces of as many as the effort allows.
    async fn evaluate(&mut self, programs: &[P::Program], effort: &Effort) -> Result<Vec<Trace>> {
        let mut all = Vec::new();
        for batch in programs.chunks(BATCH * self.scale()) {
            let room = effort
                .max_executions
                .map_or(usize::MAX, |most| most.saturating_sub(self.executions));
            let batch = &batch[..batch.len().min(room)];
            let Some(traces) = effort.stop.run_until_cancelled(self.prober.run(batch)).await else {
                break;
            };
            self.executions += batch.len();
            let traces = traces?;
            all.extend_from_slice(&traces);
            let mut traced: Vec<_> = batch.iter().zip(traces).collect();
            traced.iter().for_each(|(program, trace)| self.note(program, trace));
            traced.sort_by_key(|(_, trace)| trace.rank());
            let promising = self.corpus.promising(traced);
            let Some(studied) =
                effort.stop.run_until_cancelled(self.prober.study(&promising)).await
            else {
                break;
            };
            for (program, (trace, notes)) in promising.into_iter().zip(studied?) {
                self.prober.learn(&program, &trace, &notes);
                if self.corpus.admit(program, trace, notes) {
                    self.last_gain = self.executions;
                    self.gains.push((Instant::now(), self.corpus.entries.len() - 1));
                }
            }
        }
        Ok(all)
    }

    fn note(&mut self, program: &P::Program, trace: &Trace) {
        let (count, obstacle) = self.tries.entry(trace.function).or_default();
        (*count, *obstacle) = (*count + 1, obstacle.take().or(trace.obstacle.clone()));
        if let Some(finding) = &trace.finding
            && self
                .findings
                .get(&trace.function)
                .is_none_or(|(cost, _, held)| (finding.kind, trace.cost) < (held.kind, *cost))
        {
            self.findings.insert(trace.function, (trace.cost, program.clone(), finding.clone()));
        }
    }
}
