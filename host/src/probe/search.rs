//! The search for programs that reach the most, and the plainest for each goal.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use tokio_util::sync::CancellationToken;

use super::corpus::Corpus;
use super::schedule::Schedule;
use super::{Executor, Trace, scale};
use crate::domain::Suspicion;

/// A batch has an eighth as many programs as have run so far, within these bounds.
const BATCH: [usize; 2] = [120, 1000];

/// How many candidates of one batch get a close look for each record: of new programs, and of
/// plainer forms, where the next best is as likely to hold.
const LOOKS: [usize; 2] = [2, 6];

/// How many new programs each function gets before any is preferred.
const FIRST_TRIES: usize = 24;

/// One in so many programs is new, and not a variation.
const NEW_EVERY: usize = 6;

/// When a search ends. Only the token depends on time.
#[derive(Clone)]
pub struct Effort {
    pub max_executions: Option<usize>,
    /// How many runs may bring nothing new, or else twice as many as it took to get that far. With
    /// none, each function gets its first tries and no more.
    pub patience: usize,
    pub stop: CancellationToken,
}

pub struct Search<P: Executor> {
    pub executor: P,
    pub corpus: Corpus<P>,
    pub executions: usize,
    /// By function, the smallest program that showed the likeliest bug, with its cost.
    pub findings: BTreeMap<usize, (u32, P::Program, Suspicion)>,
    /// By function, how many programs it has had, and the first obstacle that one of them met.
    pub tries: BTreeMap<usize, (usize, Option<String>)>,
    /// The entries that reached something new, each with when.
    pub gains: Vec<(Instant, usize)>,
    /// Functions that get little time, though they may get tests.
    pub aside: HashSet<usize>,
    pub(super) schedule: Schedule,
    pub(super) random: Rng,
    /// Hashes of programs that have run. It is emptied now and then, so that memory stays flat.
    tried: HashSet<u64>,
    last_gain: usize,
    /// Whether the executor has learned something since the corpus was scored.
    is_stale: bool,
    pub(super) has_hunted: bool,
}

pub fn hash(attempt: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(attempt)
}

impl<P: Executor> Search<P> {
    pub fn new(executor: P, seed: u64) -> Self {
        Self {
            executor,
            corpus: Corpus::default(),
            executions: 0,
            findings: BTreeMap::new(),
            tries: BTreeMap::new(),
            gains: Vec::new(),
            aside: HashSet::new(),
            schedule: Schedule::default(),
            random: Rng::with_seed(seed),
            tried: HashSet::new(),
            last_gain: 0,
            is_stale: false,
            has_hunted: false,
        }
    }

    /// How many times as large as usual its rounds are.
    pub fn scale(&self) -> usize {
        scale(self.executor.functions())
    }

    pub(super) fn batch(&self) -> usize {
        (self.executions / 8).clamp(BATCH[0], BATCH[1]) * self.scale()
    }

    /// Starts from `seeds`, and may be called again with more.
    pub async fn explore(&mut self, seeds: Vec<P::Program>, effort: &Effort) -> Result<()> {
        let began = self.executions;
        self.last_gain = began;
        self.attempt(seeds, true, effort).await?;
        for round in 0..if began == 0 { 3 } else { 0 } {
            let all = 0..self.executor.functions();
            let turns =
                (0..FIRST_TRIES / 3).flat_map(|turn| all.clone().map(move |one| (turn, one)));
            let turns = turns.filter_map(|(turn, function)| match self.aside.contains(&function) {
                true => (round + turn == 0).then_some(function),
                false => (round == 0 || self.executor.is_wanted(function)).then_some(function),
            });
            let programs =
                turns.filter_map(|function| self.executor.generate(function, &mut self.random));
            let programs = programs.collect();
            self.attempt(programs, false, effort).await?;
        }
        // Batches in which every program had been tried before count too.
        let (mut repeats, mut rescored) = (0, 0);
        while !self.is_spent(effort)
            && self.executions - self.last_gain + repeats
                < effort.patience.max(2 * (self.last_gain - began))
            && effort.patience > 0
        {
            self.take_news(effort).await?;
            // It costs a close look at the whole corpus, so it waits for more to be learned.
            if self.executions >= 2 * rescored {
                rescored = self.executions;
                self.rescore(effort).await?;
            }
            let (batch, before) = (self.batch(), self.executions);
            let programs = self.breed(batch);
            self.attempt(programs, false, effort).await?;
            repeats += batch.saturating_sub(self.executions - before) / 4;
            repeats *= usize::from(self.last_gain <= before);
            // Plain parents have plain children.
            let smaller = self.corpus.take_unshrunk(batch / 6, false, |_| true);
            self.simplify(&smaller, false, effort).await?;
            let plainer = self.corpus.take_unshrunk(batch / 120, true, |_| true);
            self.simplify(&plainer, true, effort).await?;
            if self.schedule.is_complete()
                && self.executions - self.last_gain > effort.patience / 20
            {
                break;
            }
        }
        Ok(())
    }

    /// Not where runs are counted, since such a search must repeat, and news comes when it will.
    pub(super) async fn take_news(&mut self, effort: &Effort) -> Result<()> {
        if effort.max_executions.is_none() {
            let news = effort.stop.run_until_cancelled(self.executor.news()).await;
            self.attempt(news.transpose()?.unwrap_or_default(), true, effort).await?;
        }
        Ok(())
    }

    /// Only before the hunt, whose entries hold no record.
    async fn rescore(&mut self, effort: &Effort) -> Result<()> {
        if std::mem::take(&mut self.is_stale) && !self.has_hunted {
            let live = self.corpus.live();
            let programs = live.iter().map(|&entry| self.corpus.entries[entry].program.clone());
            let studied = self.study(&Vec::from_iter(programs), effort).await?;
            if studied.len() == live.len() {
                self.corpus
                    .rescore(live.into_iter().zip(studied.into_iter().map(|(trace, _)| trace)));
            }
        }
        Ok(())
    }

    /// Makes the programs that would be chosen as plain as they can be, the cheap way first.
    pub async fn shrink(&mut self, effort: &Effort) -> Result<()> {
        self.rescore(effort).await?;
        while !self.is_spent(effort) {
            let chosen: HashSet<_> =
                self.corpus.choose(self.executor.goals()).into_iter().collect();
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
            .flat_map(|entry| self.executor.shrink(&entry.program, &entry.notes, values_too))
            .collect();
        self.attempt(simpler, true, effort).await
    }

    pub(super) fn is_spent(&self, effort: &Effort) -> bool {
        effort.stop.is_cancelled()
            || effort.max_executions.is_some_and(|most| self.executions >= most)
    }

    pub(super) fn breed(&mut self, count: usize) -> Vec<P::Program> {
        self.schedule.update(&self.corpus, &self.executor, &self.aside);
        let mut programs = Vec::new();
        for turn in 0..count {
            let random = &mut self.random;
            match self.schedule.parent(random).filter(|_| turn % NEW_EVERY != 0) {
                Some(parent) => {
                    let (parent, donor) = (&self.corpus.entries[parent], self.schedule.any(random));
                    let donor = &self.corpus.entries[donor].program;
                    programs.push(self.executor.mutate(
                        &parent.program,
                        &parent.notes,
                        donor,
                        random,
                    ));
                }
                None => {
                    programs.extend(self.executor.generate(self.schedule.function(random), random))
                }
            }
        }
        programs
    }

    pub(super) fn is_new(&mut self, attempt: &impl Hash) -> bool {
        if self.tried.len() > 1 << 20 {
            self.tried.clear();
        }
        self.tried.insert(hash(attempt))
    }

    async fn attempt(
        &mut self,
        mut programs: Vec<P::Program>,
        eagerly: bool,
        effort: &Effort,
    ) -> Result<()> {
        programs.retain(|program| self.is_new(program));
        self.evaluate(&programs, eagerly, effort).await.map(drop)
    }

    /// Nothing once the time is up.
    async fn study(
        &mut self,
        programs: &[P::Program],
        effort: &Effort,
    ) -> Result<Vec<(Trace, P::Notes)>> {
        let studied = effort.stop.run_until_cancelled(self.executor.study(programs)).await;
        Ok(studied.transpose()?.unwrap_or_default())
    }

    /// Makes entries of programs, whatever they are best at. None for one that may not hunt.
    pub(super) async fn enter(
        &mut self,
        programs: Vec<P::Program>,
        effort: &Effort,
    ) -> Result<Vec<Option<usize>>> {
        let studied = self.study(&programs, effort).await?;
        let enter = |(program, (trace, notes)): (_, (Trace, _))| {
            self.corpus.is_fair(&trace).then(|| self.corpus.push(program, trace, notes))
        };
        Ok(programs.into_iter().zip(studied).map(enter).collect())
    }

    /// Runs programs, then looks closely at those that seem to be the best at something. Gives
    /// the traces of as many as the effort allows.
    pub(super) async fn evaluate(
        &mut self,
        programs: &[P::Program],
        eagerly: bool,
        effort: &Effort,
    ) -> Result<Vec<Trace>> {
        let mut all = Vec::new();
        for batch in programs.chunks(2 * self.batch()) {
            let room = effort
                .max_executions
                .map_or(usize::MAX, |most| most.saturating_sub(self.executions));
            let batch = &batch[..batch.len().min(room)];
            let Some(traces) = effort.stop.run_until_cancelled(self.executor.run(batch)).await
            else {
                break;
            };
            self.executions += batch.len();
            let traces = traces?;
            let mut waiting = Vec::from_iter(batch.iter().zip(&traces));
            waiting.iter().for_each(|(program, trace)| self.note(program, trace));
            waiting.retain(|(_, trace)| self.corpus.is_promising(trace));
            waiting.sort_by_cached_key(|(_, trace)| trace.rank());
            for _ in 0..LOOKS[usize::from(eagerly)] {
                let candidates = self.corpus.candidates(&mut waiting, eagerly);
                let programs = Vec::from_iter(candidates.iter().map(|(one, _)| (*one).clone()));
                let studied = self.study(&programs, effort).await?;
                for (program, (trace, notes)) in programs.into_iter().zip(studied) {
                    self.note(&program, &trace);
                    self.is_stale |= self.executor.learn(&program, &trace, &notes);
                    if self.corpus.admit(program, trace, notes) {
                        self.last_gain = self.executions;
                        self.gains.push((Instant::now(), self.corpus.entries.len() - 1));
                    }
                }
                candidates.iter().for_each(|(_, hoped)| self.corpus.note_disappointment(hoped));
            }
            // Those that found no room for a close look may come again.
            for (program, _) in waiting.iter().filter(|(_, one)| self.corpus.would_win(one)) {
                self.tried.remove(&hash(program));
            }
            all.extend(traces);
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
                .is_none_or(|(cost, _, held)| (finding.kind, trace.cost()) < (held.kind, *cost))
        {
            self.findings.insert(trace.function, (trace.cost(), program.clone(), finding.clone()));
        }
    }
}
