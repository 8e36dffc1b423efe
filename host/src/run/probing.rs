//! Runs the probe before and after the model, and turns what it found into validated tests.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::results::Percentages;
use super::setup::Setup;
use crate::domain::text::count;
use crate::domain::{Coverage, Event, Function, Outcome, Progress};
use crate::generate::Trail;
use crate::language::Prober;
use crate::language::js::{JavaScript, Probe};
use crate::probe::{Effort, Search};

/// How many runs may bring nothing new: alone, and where a model can do more with the time.
const PATIENCE: [usize; 2] = [150_000, 20_000];

/// For a run whose only budget is of requests.
const USUAL_EXECUTIONS: usize = 300_000;

/// How often a test that is refused gives way to the next best.
const ROUNDS: usize = 3;

/// How many tests are validated in one process.
const BATCH: usize = 24;

pub struct Probing<'a> {
    js: &'a JavaScript,
    search: Search<Probe<'a>>,
    max_executions: Option<usize>,
    patience: usize,
    searched: Duration,
    /// By entry of the corpus, those that have been validated.
    passed: HashMap<usize, (String, Rc<Outcome>)>,
    refused: usize,
    progress: &'a Progress,
}

/// What the probe adds to a run.
#[derive(Default)]
pub struct Probed {
    pub tests: Vec<ProbedTest>,
    pub findings: Vec<Finding>,
    pub figures: Option<Figures>,
}

pub struct ProbedTest {
    pub function: String,
    pub source: String,
    pub outcome: Rc<Outcome>,
}

#[derive(Serialize)]
pub struct Finding {
    pub function: String,
    pub reproduction: String,
    /// Worded to follow "it".
    pub message: String,
}

#[derive(Serialize)]
pub struct Figures {
    pub executions: usize,
    pub seconds: f64,
    /// By any program, however unfit for a test.
    pub reached: Percentages,
    pub tried: usize,
    pub passed: usize,
}

/// Cancelled with `parent`, or after `time`.
fn within(time: Option<Duration>, parent: &CancellationToken) -> CancellationToken {
    let token = parent.child_token();
    let timed = token.clone();
    if let Some(time) = time {
        tokio::spawn(async move { (tokio::time::sleep(time).await, timed.cancel()) });
    }
    token
}

/// Those whose turn came before `stop`.
async fn validate_all(
    js: &JavaScript,
    printed: &[(usize, String)],
    cores: &Semaphore,
    stop: &CancellationToken,
) -> Result<Vec<(usize, String, Outcome)>> {
    let validate = async |batch: &[(usize, String)]| {
        let _core = cores.acquire().await?;
        let sources: Vec<_> = batch.iter().map(|(_, source)| source.as_str()).collect();
        let tested = batch.iter().cloned().zip(js.validate_batch(&sources).await?);
        anyhow::Ok(Vec::from_iter(tested.map(|((entry, source), got)| (entry, source, got))))
    };
    let all = printed
        .chunks(BATCH)
        .map(async |batch| stop.run_until_cancelled(validate(batch)).await.transpose());
    Ok(try_join_all(all).await?.into_iter().flatten().flatten().collect())
}

impl<'a> Probing<'a> {
    pub fn new(setup: &'a Setup, progress: &'a Progress) -> Self {
        let (js, settings) = (&setup.workbench.js, &setup.choices.settings);
        let probe = js.probe(setup.roles.iter().map(|(function, role)| (function, *role)));
        Self {
            js,
            search: Search::new(probe, setup.plan.seed),
            max_executions: settings.max_executions.or(setup
                .clock
                .left()
                .is_none()
                .then_some(USUAL_EXECUTIONS)),
            patience: PATIENCE[usize::from(setup.provider.is_some())],
            searched: Duration::ZERO,
            passed: HashMap::new(),
            refused: 0,
            progress,
        }
    }

    /// From the docs and the package's own tests at first, and later from the model's tests.
    pub async fn search(
        &mut self,
        trails: Option<&[Trail]>,
        time: Option<Duration>,
        stop: &CancellationToken,
    ) {
        let (began, prober) = (Instant::now(), &mut self.search.prober);
        let seeds = match trails {
            None => prober.examples(),
            Some(trails) => prober.read(trails.iter().flat_map(|trail| {
                trail.tests.iter().map(|test| (trail.function.path.as_str(), test.source.as_str()))
            })),
        };
        if trails.is_some() && seeds.is_empty() {
            return;
        }
        let before = self.search.executions;
        // A share of each budget is left for shrinking, and half of the runs for after the model.
        let parts = if self.patience == PATIENCE[1] && trails.is_none() { 2 } else { 1 };
        let effort = |percent: usize| Effort {
            max_executions: self
                .max_executions
                .map(|most| before + most.saturating_sub(before) / parts * percent / 100),
            patience: self.patience,
            stop: within(time.map(|time| time * percent as u32 / 100), stop),
        };
        let (exploring, shrinking) = (effort(88), effort(100));
        if before == 0 {
            (self.progress)(Event::Note("Searching for inputs".into()));
        }
        let searched = async {
            self.search.explore(seeds, &exploring).await?;
            self.search.shrink(&shrinking).await
        };
        let event = match searched.await {
            Ok(()) => {
                let (Percentages { statements, branches }, runs) =
                    (self.reached(), count(self.search.executions, "run"));
                Event::Note(format!(
                    "{runs} reached {statements}% of statements, {branches}% of branches"
                ))
            }
            Err(error) => Event::Warning(format!("the probe stopped: {error:#}")),
        };
        (self.progress)(event);
        self.searched += began.elapsed();
    }

    fn reached(&self) -> Percentages {
        Percentages::of(&self.search.prober.coverage(self.search.corpus.best.keys().copied()))
    }

    fn chosen(&self) -> Vec<usize> {
        self.search.corpus.choose(self.search.prober.goals())
    }

    /// The paths of the functions that have a test, and no code that none reaches.
    pub fn finished(&self) -> HashSet<String> {
        let Search { prober, corpus, .. } = &self.search;
        let traces: Vec<_> =
            self.chosen().into_iter().map(|entry| &corpus.entries[entry].trace).collect();
        let coverage: Coverage = prober.coverage(traces.iter().flat_map(|trace| trace.goals()));
        let is_covered = |function: &&Function| {
            function
                .location
                .as_ref()
                .map(|span| coverage.within(span))
                .is_none_or(|share| share.covered == share.total)
        };
        traces
            .iter()
            .map(|trace| prober.function(trace.function))
            .filter(is_covered)
            .map(|one| one.path.clone())
            .collect()
    }

    pub async fn validate(&mut self, cores: &Semaphore, time: Option<Duration>) -> Result<()> {
        let stop = within(time, &CancellationToken::new());
        for _ in 0..ROUNDS {
            let printed = self.print(&stop).await?;
            self.record(validate_all(self.js, &printed, cores, &stop).await?);
        }
        Ok(())
    }

    /// The chosen entries that have not been validated, each with its test.
    async fn print(&mut self, stop: &CancellationToken) -> Result<Vec<(usize, String)>> {
        let mut fresh = self.chosen();
        fresh.retain(|entry| !self.passed.contains_key(entry));
        let Search { prober, corpus, .. } = &mut self.search;
        let programs: Vec<_> = fresh
            .iter()
            .map(|&entry| (&corpus.entries[entry].program, &corpus.entries[entry].notes))
            .collect();
        let sources = stop.run_until_cancelled(prober.tests(&programs)).await.transpose()?;
        let mut printed = Vec::new();
        for (entry, source) in fresh.into_iter().zip(sources.unwrap_or_default()) {
            match source {
                Some(source) => printed.push((entry, source)),
                None => self.refuse(entry, "it is not steady"),
            }
        }
        Ok(printed)
    }

    fn record(&mut self, tested: Vec<(usize, String, Outcome)>) {
        for (entry, source, outcome) in tested {
            match &outcome.failure {
                _ if outcome.keepable() => {
                    _ = self
                        .passed
                        .insert(entry, (source, Rc::new(Outcome { cases: Vec::new(), ..outcome })))
                }
                failure => {
                    self.refuse(entry, failure.as_ref().map_or("", |failure| &failure.message))
                }
            }
        }
    }

    fn refuse(&mut self, entry: usize, why: &str) {
        let call = self.search.prober.reproduction(&self.search.corpus.entries[entry].program);
        (self.progress)(Event::Detail(format!("dropped the probe's test of {call}: {why}")));
        self.refused += 1;
        self.search.corpus.bar(entry);
    }

    /// Names the programs that reach code which no test does.
    fn explain_gap(&self) {
        let Search { prober, corpus, .. } = &self.search;
        let kept: HashSet<_> =
            self.passed.keys().flat_map(|&entry| corpus.entries[entry].trace.goals()).collect();
        let lost = corpus
            .best
            .iter()
            .filter(|(goal, _)| !kept.contains(goal) && !prober.goals().free.contains(goal));
        for entry in BTreeSet::from_iter(lost.map(|(_, &entry)| entry))
            .into_iter()
            .map(|entry| &corpus.entries[entry])
        {
            let (grade, call) = (
                format!("{:?}", entry.trace.grade).to_lowercase(),
                prober.reproduction(&entry.program),
            );
            (self.progress)(Event::Detail(format!(
                "reaches more, but makes no test ({grade}): {call}"
            )));
        }
    }

    pub fn finish(mut self) -> Probed {
        let figures = Figures {
            executions: self.search.executions,
            seconds: (self.searched.as_secs_f64() * 10.0).round() / 10.0,
            reached: self.reached(),
            tried: self.passed.len() + self.refused,
            passed: self.passed.len(),
        };
        self.explain_gap();
        (0..self.search.corpus.entries.len())
            .filter(|entry| !self.passed.contains_key(entry))
            .for_each(|entry| self.search.corpus.bar(entry));
        let (chosen, Search { prober, corpus, findings, .. }) = (self.chosen(), &self.search);
        let mut counts = HashMap::new();
        chosen
            .iter()
            .flat_map(|&entry| corpus.entries[entry].trace.goals())
            .for_each(|goal| *counts.entry(goal).or_insert(0) += 1);
        let mut tested = HashSet::new();
        let tests = chosen.into_iter().filter_map(|entry| {
            let ((source, outcome), entry) = (self.passed.remove(&entry)?, &corpus.entries[entry]);
            // After a function's first test, one is filed where it does the most that no other does.
            let is_first = tested.insert(entry.trace.function);
            let sole = entry.trace.goals().filter(|goal| !is_first && counts[goal] == 1);
            let function =
                prober.most_concerned(&entry.program, entry.trace.function, sole).path.clone();
            Some(ProbedTest { function, source, outcome })
        });
        let findings = findings.iter().map(|(&function, (_, program, message))| Finding {
            function: prober.function(function).path.clone(),
            reproduction: prober.reproduction(program),
            message: message.clone(),
        });
        Probed { tests: tests.collect(), findings: findings.collect(), figures: Some(figures) }
    }
}
