//! Has a pool of tests meet the mutants, for the choice of tests and for the score.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::clock::within;
use super::{Gate, Machine, Workbench, journal};
use crate::config::Settings;
use crate::domain::{Coverage, Event, Fate, Mutant, Problem};
use crate::language::{self, Language, Specimen};
use crate::mutation::{Fates, Score, analyse};

/// More labs than this spend their time on loading the suite.
const MOST_LABS: usize = 8;

#[derive(Serialize)]
pub struct Mutation {
    #[serde(flatten)]
    pub score: Score,
    pub seconds: f64,
    /// In the order of the source, those that a test reaches first.
    pub survivors: Vec<Judged>,
    #[serde(skip)]
    pub all: Vec<Judged>,
}

#[derive(Clone, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub mutant: Mutant,
    pub fate: Fate,
}

pub struct Analysis<'a> {
    language: &'a Language,
    jobs: usize,
    /// Each with its tier.
    tests: Vec<(Specimen, u32)>,
    fates: Fates,
    spent: Duration,
}

impl<'a> Analysis<'a> {
    /// None if `stop` came before the tests had run once.
    pub async fn of(
        language: &'a Language,
        jobs: usize,
        mut tests: Vec<(Specimen, u32)>,
        stop: &CancellationToken,
    ) -> Result<Option<Self>> {
        let mut seen = HashSet::new();
        tests.sort_by_key(|(_, tier)| *tier);
        tests.retain(|(test, _)| seen.insert(test.clone()));
        let mut analysis =
            Self { language, jobs, tests, fates: Fates::new(), spent: Duration::ZERO };
        Ok(analysis.judge(|_| true, stop).await?.then_some(analysis))
    }

    async fn judge(
        &mut self,
        wanted: impl Fn(u32) -> bool,
        stop: &CancellationToken,
    ) -> Result<bool> {
        let began = Instant::now();
        let (specimens, tiers): (Vec<_>, Vec<_>) = self.tests.iter().cloned().unzip();
        let count = self.jobs.min(MOST_LABS);
        let fates = match self.language {
            Language::JavaScript(js) => {
                analyse(&mut js.labs(&specimens, count).await?, &tiers, wanted, stop).await?
            }
            Language::Go(go) => {
                analyse(&mut go.labs(&specimens, count).await?, &tiers, wanted, stop).await?
            }
        };
        self.spent += began.elapsed();
        Ok(fates.map(|fates| self.fates.extend(fates)).is_some())
    }

    /// For a test's source, how many mutants it has the credit for, less those in code that the
    /// package's `own` tests run. None for one with no credit while some mutants are untried.
    pub fn credits(&self, own: Option<&Coverage>) -> impl Fn(&str) -> Option<usize> + use<> {
        let mut credits = HashMap::<String, usize>::new();
        for (&number, (_, killer)) in &self.fates {
            if let Some((Specimen::Source(source), _)) = killer.map(|test| &self.tests[test])
                && let Some(mutant) = self.language.mutant(number)
                && !own.is_some_and(|own| own.runs(&mutant.path, mutant.range))
            {
                *credits.entry(source.clone()).or_default() += 1;
            }
        }
        let is_whole = own.is_some() || self.fates.values().all(|(fate, _)| *fate != Fate::Skipped);
        move |source| credits.get(source).copied().or(is_whole.then_some(0))
    }

    /// Tries again, on the tests that are `kept`, each mutant whose killer is not among them.
    pub async fn narrow(
        &mut self,
        kept: &HashSet<Specimen>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let is_lost = |test: usize| !kept.contains(&self.tests[test].0);
        let lost = self.fates.iter().filter(|(_, (_, killer))| killer.is_some_and(is_lost));
        let lost: HashSet<_> = lost.map(|(&mutant, _)| mutant).collect();
        self.tests.retain(|(test, _)| kept.contains(test));
        // One that there is no time for must not raise the score.
        self.fates.extend(lost.iter().map(|&mutant| (mutant, (Fate::Survived, None))));
        if !lost.is_empty() {
            self.judge(|mutant| lost.contains(&mutant), stop).await?;
        }
        let untried = self
            .fates
            .iter_mut()
            .filter(|(mutant, (fate, _))| lost.contains(mutant) && *fate == Fate::Skipped);
        untried.for_each(|(_, (fate, _))| *fate = Fate::Survived);
        Ok(())
    }

    pub fn report(self) -> Option<Mutation> {
        let judged = self.fates.iter().filter_map(|(&number, &(fate, _))| {
            Some(Judged { mutant: self.language.mutant(number)?, fate })
        });
        let mut all: Vec<_> = judged.collect();
        all.sort_by_cached_key(|one| (one.mutant.path.clone(), one.mutant.range));
        let of = |fate| all.iter().filter(move |one| one.fate == fate).cloned();
        Some(Mutation {
            score: Score::of(&self.fates)?,
            seconds: (self.spent.as_secs_f64() * 10.0).round() / 10.0,
            survivors: of(Fate::Survived).chain(of(Fate::NoCoverage)).collect(),
            all,
        })
    }
}

/// Scores the suite as it is on disk, and gives the gate if that is not met.
pub async fn mutate(
    path: &Path,
    given: Settings,
    machine: &Machine,
) -> Result<(Mutation, Option<Gate>)> {
    let settings = given.or(Settings::of_package(&language::root_of(path)?)?);
    let Workbench { language, .. } = Workbench::open(path, settings.framework, machine).await?;
    let suite = journal::read(&language)?;
    let files = suite.files.into_iter().filter(|file| language.is_test_file(&file.path));
    let tests: Vec<_> = files.map(|file| (Specimen::File(file.path), 0)).collect();
    ensure!(
        !tests.is_empty(),
        Problem::input("the package has no generated suite", "run `testwright generate` first")
    );
    (machine.progress)(Event::Note("Trying mutants".into()));
    let limit = within(settings.time_limit, &CancellationToken::new());
    let analysis = Analysis::of(&language, super::jobs(settings.jobs), tests, &limit).await;
    let analysis = analysis.with_context(|| {
        Problem::input(
            "cannot try mutants on the suite",
            "`testwright validate` says what is wrong with a test file",
        )
    })?;
    let mutation = analysis.and_then(Analysis::report).with_context(|| {
        Problem::input("the time ran out before any mutant was tried", "give a longer --time-limit")
    })?;
    let gate = Gate::unmet("min-mutation", settings.min_mutation, Some(mutation.score.score));
    Ok((mutation, gate))
}
