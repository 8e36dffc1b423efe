//! Compares what the package does with what an earlier revision of it does.

mod choose;
mod leads;
mod marks;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use serde::Serialize;

use crate::domain::{Clue, Function, Range};
use crate::probe::{Author, Effort, Rule, Search, Trace};
pub use choose::Difference;
use choose::{Candidate, Key};
use leads::Leads;
use marks::Marks;
pub use marks::Part;

/// How many programs one round makes.
const ROUND: usize = 400;

/// How many are compared at once. The time limit loses no more than these.
const BATCH: usize = 200;

/// The most examples and corpus entries that are compared though they seem not to reach the change.
const MOST_BYSTANDERS: usize = 400;

/// So many programs that end their worker are compared, since each takes long.
const MOST_DEADLY: usize = 3;

/// With so many kinds of difference, another is no reason to go on.
const PLENTY: usize = 12;

/// How the patience shrinks once a difference is found, and once every part of the change has one.
const HASTE: [usize; 2] = [10, 40];

/// Where a goal is in the source.
pub struct Place {
    pub goal: u32,
    pub path: String,
    pub range: Range,
    pub is_function: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    Quick,
    /// On a fresh load, where nothing that earlier batches have left can play a part.
    Again,
    /// Each on a load of its own, several times, and at another time and place. What varies is left out.
    Alone,
}

/// One program's runs on both sides.
pub struct Compared {
    /// The earlier one first.
    pub traces: [Trace; 2],
    pub divergence: Option<Divergence>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    /// What differs, such as one field of the result. Two with the same aspect may have one cause.
    pub aspect: String,
    pub before: String,
    pub after: String,
    /// Why it may not matter.
    pub caveat: Option<&'static str>,
}

/// A program, for a person to run.
#[derive(Clone, Default, Serialize)]
pub struct Script {
    /// Statements, of which the last is the call.
    pub call: String,
    /// What must come before them, in a file at the top of the package.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub imports: String,
}

/// An author that can say where its goals are, and what its programs do.
pub trait Narrator: Author {
    fn places(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place>;

    async fn script(&mut self, program: &Self::Program) -> Result<Script>;

    /// What each gives, in a few words.
    async fn outcomes(&mut self, programs: &[Self::Program]) -> Result<Vec<Option<String>>>;
}

/// One whose programs can also run on an earlier revision.
pub trait Reviser: Narrator {
    type Earlier;

    fn earlier_places(earlier: &Self::Earlier, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place>;

    /// Starts whatever runs programs there, if that is slow and cannot be helped.
    async fn open_earlier(earlier: &mut Self::Earlier) -> Result<()>;

    /// None for a program that the earlier code has no way to run.
    async fn compare(
        &mut self,
        earlier: &mut Self::Earlier,
        programs: &[Self::Program],
        care: Care,
    ) -> Result<Vec<Option<Compared>>>;

    /// With what the code of either side was seen to look for.
    async fn notes(
        &mut self,
        earlier: &mut Self::Earlier,
        programs: &[Self::Program],
    ) -> Result<Vec<Self::Notes>>;

    /// A variation that has the clue in it.
    fn follow(
        &self,
        parent: &Self::Program,
        clue: &Clue,
        random: &mut Rng,
    ) -> Option<Self::Program>;
}

pub struct Revision<P: Reviser> {
    earlier: P::Earlier,
    marks: Marks,
    leads: Leads<P>,
    /// For each kind of difference, ever better programs that show it.
    found: BTreeMap<Key, Vec<Candidate<P>>>,
    /// Those that people wrote, whose input is realistic whatever it looks like.
    examples: HashSet<u64>,
    deadly: usize,
    /// How many programs have been made since anything new came of one.
    quiet: usize,
    last_news: Instant,
    /// Once the change is reached, and after so long with no news, a small share of the patience will do.
    lull: Duration,
    /// How many ran on both sides, and how many of those reached the change.
    pub calls: [usize; 2],
    /// The goals that they reached.
    pub reached: BTreeSet<u32>,
}

/// Whether its input is of another kind than the function is for.
fn is_unusual(trace: &Trace) -> bool {
    let rules = [Rule::BreaksTypes, Rule::Misfit, Rule::UnlikeExamples, Rule::Miscast];
    rules.into_iter().any(|rule| trace.rules.has(rule))
}

impl<P: Reviser> Revision<P> {
    pub fn new(earlier: P::Earlier, parts: Vec<Part>, clues: Vec<Clue>, lull: Duration) -> Self {
        Self {
            earlier,
            marks: Marks::new(parts),
            leads: Leads::new(clues),
            found: BTreeMap::new(),
            examples: HashSet::new(),
            deadly: 0,
            quiet: 0,
            last_news: Instant::now(),
            lull,
            calls: [0; 2],
            reached: BTreeSet::new(),
        }
    }

    /// Sets aside the functions that are not `affected`, and compares what the first programs do.
    pub async fn begin(
        &mut self,
        search: &mut Search<P>,
        examples: Vec<P::Program>,
        is_affected: impl Fn(&Function) -> bool,
        effort: &Effort,
    ) -> Result<()> {
        let all = 0..search.executor.functions();
        let aside = HashSet::from_iter(
            all.clone().filter(|&one| !is_affected(search.executor.function(one))),
        );
        if aside.len() < all.len() {
            search.aside = aside;
        }
        self.take_examples(search, examples, effort).await?;
        search.explore(Vec::new(), &Effort { patience: 0, ..effort.clone() }).await?;
        self.refresh(search);
        let entries = search.corpus.live().into_iter().map(|entry| &search.corpus.entries[entry]);
        let (near, others): (Vec<_>, Vec<_>) =
            entries.partition(|one| self.marks.is_near(&one.trace));
        let all = near.into_iter().chain(others.into_iter().take(MOST_BYSTANDERS));
        let programs = Vec::from_iter(
            all.filter(|one| !one.trace.hits.is_empty()).map(|one| one.program.clone()),
        );
        self.compare(search, programs, effort).await
    }

    /// Only those that have to do with the change are worth the search's close look.
    pub async fn take_examples(
        &mut self,
        search: &mut Search<P>,
        mut examples: Vec<P::Program>,
        effort: &Effort,
    ) -> Result<()> {
        examples.retain(|one| self.examples.insert(crate::probe::search::hash(one)));
        let traces = effort.stop.run_until_cancelled(search.executor.run(&examples)).await;
        let ran = examples.into_iter().zip(traces.transpose()?.unwrap_or_default());
        self.refresh(search);
        let (near, mut others): (Vec<_>, Vec<_>) =
            ran.partition(|(_, trace)| self.marks.is_near(trace));
        near.iter().for_each(|(_, trace)| _ = search.aside.remove(&trace.function));
        let mut functions = HashSet::new();
        others.retain(|(_, trace)| {
            trace.succeeded
                && (!search.aside.contains(&trace.function) || functions.insert(trace.function))
        });
        others.truncate(MOST_BYSTANDERS);
        let programs = Vec::from_iter(near.into_iter().chain(others).map(|(program, _)| program));
        self.compare(search, programs.clone(), effort).await?;
        search.evaluate(&programs, false, effort).await.map(drop)
    }

    /// Goes on until nothing new has come for long. It may be called again.
    pub async fn pursue(&mut self, search: &mut Search<P>, effort: &Effort) -> Result<()> {
        while !search.is_spent(effort) && self.quiet < self.patience(effort) {
            let news = search.executor.news().await?;
            if !news.is_empty() {
                self.take_examples(search, news, effort).await?;
            }
            let explained = self.explained();
            let mut programs = self.leads.breed(search, &explained, ROUND * 3 / 4);
            programs.extend(self.leads.scouts(search, ROUND - programs.len()));
            programs.retain(|program| search.is_new(program));
            self.quiet += ROUND;
            let traces = search.evaluate(&programs, false, effort).await?;
            self.refresh(search);
            let is_worth = |(_, trace): &(_, Trace)| match trace.hits.is_empty() {
                true if trace.finding.is_some() && self.deadly < MOST_DEADLY => {
                    (self.deadly += 1, true).1
                }
                _ if trace.rules.has(Rule::Outside) => false,
                _ => {
                    self.marks.is_near(trace) && (!is_unusual(trace) || search.random.u8(..4) == 0)
                }
            };
            let worthy = programs.into_iter().zip(traces).filter(is_worth);
            let worthy = Vec::from_iter(worthy.map(|(program, _)| program));
            self.compare(search, worthy, effort).await?;
        }
        Ok(())
    }

    fn patience(&self, effort: &Effort) -> usize {
        let explained = self.explained();
        match self.found.keys().any(Key::is_grave) {
            // No goal stands for the change, so there is nothing to steer by.
            _ if self.marks.is_empty() => effort.patience / HASTE[1],
            false if self.calls[1] > 0 && self.last_news.elapsed() > self.lull => {
                effort.patience / HASTE[0]
            }
            false => effort.patience,
            true if self.marks.parts_in_functions().all(|part| explained.contains(&part)) => {
                effort.patience / HASTE[1]
            }
            true => effort.patience / HASTE[0],
        }
    }

    /// The parts of the change that some difference runs through.
    fn explained(&self) -> BTreeSet<usize> {
        self.found.keys().filter(|key| key.is_grave()).flat_map(|key| &key.parts).copied().collect()
    }

    /// Files may load at any time, with more goals in them.
    fn refresh(&mut self, search: &Search<P>) {
        let (executor, earlier) = (&search.executor, &self.earlier);
        self.marks.refresh(executor.goals(), |side, is_wanted| match side {
            0 => P::earlier_places(earlier, is_wanted),
            _ => executor.places(is_wanted),
        });
    }

    async fn compare(
        &mut self,
        search: &mut Search<P>,
        programs: Vec<P::Program>,
        effort: &Effort,
    ) -> Result<()> {
        for batch in programs.chunks(BATCH) {
            effort.stop.run_until_cancelled(self.compare_batch(search, batch)).await.transpose()?;
        }
        Ok(())
    }

    async fn compare_batch(&mut self, search: &mut Search<P>, batch: &[P::Program]) -> Result<()> {
        let all = search.executor.compare(&mut self.earlier, batch, Care::Quick).await?;
        self.marks.note_earlier(all.iter().flatten().map(|one| &one.traces[0]));
        self.refresh(search);
        let (mut hopefuls, mut newcomers) = (BTreeMap::<Key, Candidate<P>>::new(), Vec::new());
        for (program, compared) in batch.iter().zip(all) {
            let Some(compared) = compared else { continue };
            let is_example = self.examples.contains(&crate::probe::search::hash(program));
            let touched = self.marks.touched(&compared.traces);
            self.calls[0] += 1;
            self.calls[1] += usize::from(self.marks.is_reached_by(&touched));
            self.reached.extend(compared.traces[1].goals());
            if touched.iter().any(|mark| !self.leads.has_reached(mark)) {
                (self.quiet, self.last_news) = (0, Instant::now());
            }
            if self.leads.wants(&compared, &touched, is_example, &mut search.random) {
                newcomers.push(leads::Lead::new(program.clone(), &compared, touched.clone()));
            }
            let Some((key, candidate)) =
                Candidate::of(search, program, compared, &touched, is_example)
            else {
                continue;
            };
            let held = hopefuls.get(&key).or(self.found.get(&key).and_then(|all| all.last()));
            if held.is_none_or(|held| candidate.rank < held.rank) {
                hopefuls.insert(key, candidate);
            }
        }
        let programs = Vec::from_iter(hopefuls.values().map(|one| one.program.clone()));
        let again = search.executor.compare(&mut self.earlier, &programs, Care::Again).await?;
        for ((key, candidate), again) in hopefuls.into_iter().zip(again) {
            if again.and_then(|one| one.divergence).as_ref() == Some(&candidate.divergence) {
                let is_news = !key.is_minor && !self.found.keys().any(|known| known.is_like(&key));
                if is_news && self.found.len() < PLENTY {
                    (self.quiet, self.last_news) = (0, Instant::now());
                }
                self.found.entry(key).or_default().push(candidate);
            }
        }
        self.leads.admit(&mut search.executor, &mut self.earlier, newcomers).await
    }

    /// Programs that reach the change, the plainest first.
    pub fn leads(&self) -> Vec<P::Program> {
        let found = self.found.values().filter_map(|all| Some(all.last()?.program.clone()));
        found.chain(self.leads.programs()).collect()
    }
}
