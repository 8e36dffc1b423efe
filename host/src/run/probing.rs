//! Runs the probe's searches, for coverage and for kills, each within its slice of the budgets.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use super::clock::within;
use super::results::Percentages;
use super::setup::Setup;
use super::untested::{brief, ran_out};
use crate::config::Settings;
use crate::domain::text::count;
use crate::domain::{Coverage, Event, Observation, Progress};
use crate::generate::Trail;
use crate::language::Language;
use crate::probe::{Author, Effort, Examination, Examiner, Gaps, Grade, Hunt, Search};
use crate::store::{Record, Store};

/// How many runs may bring nothing new: where the time has no other use, and where it has.
const PATIENCE: [usize; 2] = [600_000, 100_000];

/// For a run whose only budget is of requests.
const USUAL_EXECUTIONS: usize = 300_000;

/// Of one function, for the refiners.
const MOST_OBSERVATIONS: usize = 100;

pub type Observations = HashMap<String, Vec<Observation>>;

pub struct Probing<'a, P: Examiner> {
    pub(super) language: &'a Language,
    pub(super) search: Search<P>,
    pub(super) hunt: Hunt<P::Mutants>,
    pub(super) examination: Examination<P>,
    pub(super) settings: &'a Settings,
    caught: &'a SetOnce<BTreeSet<u32>>,
    /// Where the corpus is kept. None for a run that must give the same suite each time.
    pub(super) store: Option<&'a Store>,
    /// False once the hunt has failed.
    hunts: bool,
    side_by_side: bool,
    max_executions: Option<usize>,
    patience: usize,
    /// When the run did.
    pub(super) began: Instant,
    pub(super) searched: Duration,
    /// What ended the search for coverage early, as a reason for having no test.
    pub(super) shortage: Option<String>,
    /// By function, why its first test was refused.
    pub(super) refusals: HashMap<usize, String>,
    /// The entries that the checker has seen.
    pub(super) typed: BTreeSet<usize>,
    /// The calls of tests that fail for a suspected bug.
    pub(super) disputed: HashSet<String>,
    pub(super) progress: &'a Progress,
}

/// What one search may use.
pub struct Slice {
    pub time: Option<Duration>,
    /// A share of the runs that are left.
    pub runs: f64,
}

/// From the docs, the package's own tests and the last run.
async fn first_seeds<P: Author>(
    executor: &mut P,
    store: Option<&Store>,
    stop: &CancellationToken,
) -> Result<Vec<P::Program>> {
    let examples = stop.run_until_cancelled(executor.examples()).await.transpose()?;
    let saved = store.map(|store| store.record(Record::Corpus)).transpose()?.flatten();
    let saved = saved.map(|saved| executor.restore(saved));
    Ok(saved.into_iter().chain(examples).flatten().collect())
}

/// None where only the time bounds the probe.
pub fn most_executions(setup: &Setup) -> Option<usize> {
    let usual = setup.clock.left().is_none().then_some(USUAL_EXECUTIONS);
    setup.choices.settings.max_executions.or(usual)
}

impl<'a, P: Examiner> Probing<'a, P> {
    pub fn new(probe: P, setup: &'a Setup, progress: &'a Progress) -> Self {
        Self {
            language: &setup.workbench.language,
            hunt: Hunt::new(probe.mutants(), setup.jobs > 1),
            search: Search::new(probe, setup.plan.seed),
            examination: Examination::default(),
            settings: &setup.choices.settings,
            caught: &setup.caught,
            hunts: setup.mutates,
            side_by_side: setup.jobs > 1,
            max_executions: most_executions(setup),
            store: most_executions(setup).is_none().then_some(&setup.store),
            patience: PATIENCE[usize::from(setup.plan.has_model || setup.mutates)],
            began: setup.began,
            searched: Duration::ZERO,
            shortage: None,
            refusals: HashMap::new(),
            typed: BTreeSet::new(),
            disputed: HashSet::new(),
            progress,
        }
    }

    fn effort(&self, slice: &Slice, share: f64, stop: &CancellationToken) -> Effort {
        let before = self.search.executions;
        let runs = |most: usize| {
            before + (most.saturating_sub(before) as f64 * slice.runs * share) as usize
        };
        Effort {
            max_executions: self.max_executions.map(runs),
            patience: self.patience,
            stop: within(slice.time.map(|time| time.mul_f64(share)), stop),
        }
    }

    /// From the docs and the package's own tests at first, and later from the model's tests and
    /// what refiners offer.
    pub async fn search(
        &mut self,
        trails: Option<&[Trail]>,
        slice: &Slice,
        stop: &CancellationToken,
    ) {
        let (began, executor) = (Instant::now(), &mut self.search.executor);
        let answered = trails.map(|trails| {
            executor.read(
                trails.iter().flat_map(|trail| {
                    let pieces = trail.tests.iter().map(|test| &test.source).chain(&trail.offers);
                    pieces.map(|code| (trail.function.path.as_str(), code.as_str()))
                }),
                Gaps::Fill,
            )
        });
        match &answered {
            None => (self.progress)(Event::Note("Searching for inputs".into())),
            Some(seeds) if seeds.is_empty() => return,
            Some(_) => {}
        }
        let (exploring, shrinking) =
            (self.effort(slice, 0.75, stop), self.effort(slice, 1.0, stop));
        let search = async {
            let seeds = match answered {
                Some(seeds) => seeds,
                None => first_seeds(&mut self.search.executor, self.store, &exploring.stop).await?,
            };
            self.search.explore(seeds, &exploring).await?;
            self.shortage = match exploring.max_executions {
                _ if exploring.stop.is_cancelled() => Some(ran_out("time", "time-limit")),
                Some(most) if self.search.executions >= most => {
                    Some(ran_out("execution budget", "max-executions"))
                }
                _ => None,
            };
            self.search.shrink(&shrinking).await
        };
        // Putting the mutants in is slow, and another core can do it meanwhile. The hunt reports a failure.
        let prepare = async {
            if self.hunts && self.side_by_side {
                let _ = self.hunt.open().await;
            }
            std::future::pending::<Result<()>>().await
        };
        let searched = tokio::select! { biased; ended = search => ended, ended = prepare => ended };
        if let Err(error) = &searched {
            self.shortage = Some(format!("the probe stopped: {}", brief(&format!("{error:#}"))));
        }
        (self.progress)(match searched {
            Ok(()) => {
                let (Percentages { statements, branches, .. }, runs) =
                    (Percentages::of(&self.coverage()), count(self.search.executions, "run"));
                Event::Note(format!(
                    "{runs} reached {statements}% of statements, {branches}% of branches, in the files that load"
                ))
            }
            Err(error) => Event::Warning(format!("the probe stopped: {error:#}")),
        });
        self.searched += began.elapsed();
    }

    pub async fn examine(&mut self, slice: &Slice, stop: &CancellationToken) {
        if stop.is_cancelled() {
            return;
        }
        (self.progress)(Event::Note("Looking for bugs".into()));
        let (began, whole) = (Instant::now(), self.effort(slice, 1.0, stop));
        let effort = |share: f64, runs: usize| {
            let part = |most: usize| runs + (most.saturating_sub(runs) as f64 * share) as usize;
            let time = slice.time.map(|time| time.saturating_sub(began.elapsed()).mul_f64(share));
            Effort {
                max_executions: whole.max_executions.map(part),
                patience: whole.patience,
                stop: within(time, stop),
            }
        };
        if let Err(error) = self.examination.conduct(&mut self.search, effort).await {
            (self.progress)(Event::Warning(format!("the search for bugs stopped: {error:#}")));
        }
        self.examination.beliefs().for_each(|line| (self.progress)(Event::Detail(line)));
        self.searched += began.elapsed();
    }

    pub async fn hunt(&mut self, slice: &Slice, stop: &CancellationToken) {
        if !self.hunts || stop.is_cancelled() {
            return;
        }
        (self.progress)(Event::Note("Looking for tests that kill mutants".into()));
        let (began, effort) =
            (Instant::now(), Effort { patience: PATIENCE[1] * 2, ..self.effort(slice, 1.0, stop) });
        // The package's own tests need the same cores, and what they kill needs no new test.
        within(slice.time.map(|time| time / 2), stop).run_until_cancelled(self.caught.wait()).await;
        let hunted = self.hunt.pursue(&mut self.search, self.caught, &effort).await;
        self.end_hunt(hunted, began);
    }

    /// Makes what the hunt has found fit for a suite.
    pub async fn trim(&mut self, slice: &Slice, stop: &CancellationToken) {
        if !self.hunts || stop.is_cancelled() {
            return;
        }
        let (began, [shrinking, thinning, simplifying]) =
            (Instant::now(), [0.4, 0.6, 1.0].map(|share| self.effort(slice, share, stop)));
        let trimmed = async {
            self.search.shrink(&shrinking).await?;
            self.hunt.thin(&mut self.search, &thinning).await?;
            self.hunt.simplify(&mut self.search, &simplifying).await
        };
        let trimmed = trimmed.await;
        self.end_hunt(trimmed, began);
    }

    fn end_hunt(&mut self, ended: Result<()>, began: Instant) {
        self.searched += began.elapsed();
        self.hunts = ended.is_ok();
        let (dead, alive, runs) =
            (self.hunt.kills.count(), self.hunt.survivors().count(), self.search.executions);
        (self.progress)(match ended {
            Ok(()) => Event::Detail(format!(
                "{dead} mutants are dead and {alive} alive, after {runs} runs in {:.1?}",
                self.searched
            )),
            Err(error) => {
                Event::Warning(format!("the search for tests that kill mutants stopped: {error:#}"))
            }
        });
    }

    /// About how long it will take to check the tests that it would write now.
    pub fn checking(&self) -> Duration {
        P::CHECKING * self.hunt.choose(&self.search).len() as u32
    }

    /// Of all its programs, however unfit for a test.
    pub(super) fn coverage(&self) -> Coverage {
        self.search.executor.coverage(self.search.corpus.best.keys().copied())
    }

    /// What the tests that it would write now reach, and by path the calls that work among them.
    pub fn achieved(&self) -> (Coverage, HashMap<String, Vec<String>>) {
        let Search { executor, corpus, .. } = &self.search;
        let chosen = Vec::from_iter(
            corpus.choose(executor.goals()).into_iter().map(|entry| &corpus.entries[entry]),
        );
        let mut calls = HashMap::<_, Vec<_>>::new();
        for entry in &chosen {
            let own =
                calls.entry(executor.function(entry.trace.function).path.clone()).or_default();
            own.extend(
                entry.trace.succeeded.then(|| executor.working_call(&entry.program, &entry.notes)),
            );
        }
        (executor.coverage(chosen.iter().flat_map(|entry| entry.trace.goals())), calls)
    }

    /// By path, the cheapest of the calls that it has kept.
    pub fn observations(&self) -> Observations {
        let Search { executor, corpus, .. } = &self.search;
        let mut entries =
            Vec::from_iter(corpus.entries.iter().filter(|one| one.trace.grade() < Grade::Unfit));
        entries.sort_by_cached_key(|one| one.trace.cost());
        let mut all = Observations::new();
        for entry in entries {
            let own = all.entry(executor.function(entry.trace.function).path.clone()).or_default();
            if own.len() < MOST_OBSERVATIONS {
                let (call, gives) =
                    (executor.reproduction(&entry.program), P::result(&entry.notes));
                let seen = Observation { call, succeeded: entry.trace.succeeded, gives };
                own.extend((!own.contains(&seen)).then_some(seen));
            }
        }
        all
    }
}
