//! Has a pool of tests meet the mutants, for the choice of tests and for the score.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::clock::within;
use super::{Gate, Machine, Workbench};
use crate::config::Settings;
use crate::domain::text::decode;
use crate::domain::{Coverage, Event, Fate, Mutant, Problem, Share};
use crate::language::{self, Language, Scope, Specimen};
use crate::mutation::{Fates, Score, analyse, combine};
use crate::suite::earlier::{self, Regression};
use crate::suite::{File, journal};

/// More labs than this spend their time on loading the suite.
const MOST_LABS: usize = 8;

#[derive(Serialize)]
pub struct Mutation {
    #[serde(flatten)]
    pub score: Score,
    pub seconds: f64,
    /// In the order of the source, those that a test reaches first.
    pub survivors: Vec<Judged>,
    #[serde(rename = "files", serialize_with = "files_of")]
    pub all: Vec<Judged>,
}

fn files_of<S: serde::Serializer>(all: &[Judged], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(BTreeSet::from_iter(all.iter().map(|one| &one.mutant.path)))
}

/// What `mutate` finds.
#[derive(Serialize)]
pub struct Scored {
    #[serde(flatten)]
    pub mutation: Mutation,
    /// The tests that fail with no mutant, and so have no part in the score.
    pub regressions: Vec<Regression>,
    #[serde(skip)]
    pub gate: Option<Gate>,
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
    /// What the package's own tests do, where they have met the mutants apart.
    theirs: Fates,
    spent: Duration,
}

impl Mutation {
    /// What a gate goes by. For a sample, that is the least that the whole is likely to have.
    pub fn assured(&self) -> f64 {
        let Score { score, killed, timeout, survived, no_coverage, skipped, .. } = self.score;
        least_share(killed + timeout, killed + timeout + survived + no_coverage, skipped).min(score)
    }
}

/// In percent, the lower end of Wilson's interval at 95%, unless the untried cannot bring it so low.
fn least_share(caught: usize, tried: usize, untried: usize) -> f64 {
    const Z: f64 = 1.645;
    let (share, count) = (caught as f64 / tried as f64, tried as f64);
    let spread = Z * (share * (1.0 - share) / count + Z * Z / (4.0 * count * count)).sqrt();
    let likely = (share + Z * Z / (2.0 * count) - spread) / (1.0 + Z * Z / count);
    Share { covered: caught, total: tried + untried }.percent().max((likely * 1e4).floor() / 100.0)
}

/// What the package's own tests do to the mutants, and how long that took to find.
#[derive(Default)]
pub struct Theirs(Fates, Duration);

impl Theirs {
    /// None if `stop` came before the tests had run once.
    pub async fn of(
        language: &Language,
        jobs: usize,
        tests: &[PathBuf],
        stop: &CancellationToken,
    ) -> Result<Option<Self>> {
        let tests = tests.iter().map(|path| (Specimen::File(path.clone()), 0)).collect();
        let analysis =
            Analysis::of(language, jobs, &Scope::default(), tests, Self::default(), stop).await?;
        Ok(analysis.map(|all| Self(all.fates, all.spent)))
    }

    pub fn caught(&self) -> BTreeSet<u32> {
        let dead =
            self.0.iter().filter(|(_, (fate, _))| matches!(fate, Fate::Killed | Fate::Timeout));
        dead.map(|(mutant, _)| *mutant).collect()
    }
}

impl<'a> Analysis<'a> {
    /// The `tests` meet the mutants that `theirs` has left alive. None if `stop` came before they
    /// had run once.
    pub async fn of(
        language: &'a Language,
        jobs: usize,
        scope: &Scope,
        mut tests: Vec<(Specimen, u32)>,
        Theirs(theirs, spent): Theirs,
        stop: &CancellationToken,
    ) -> Result<Option<Self>> {
        if let Language::JavaScript(js) = language
            && stop
                .run_until_cancelled(js.add_mutants(&scope.unloaded))
                .await
                .transpose()?
                .is_none()
        {
            return Ok(None);
        }
        let mut seen = HashSet::new();
        tests.sort_by_key(|(_, tier)| *tier);
        tests.retain(|(test, _)| seen.insert(test.clone()));
        // The package's tests load its helpers and examples too.
        let counts = |mutant: u32| {
            scope.files.is_empty()
                || language.mutant(mutant).is_some_and(|one| scope.files.shape(&one.path).is_some())
        };
        let theirs = Fates::from_iter(theirs.into_iter().filter(|(mutant, _)| counts(*mutant)));
        let is_open = |mutant: u32| match theirs.get(&mutant) {
            Some((fate, _)) => matches!(fate, Fate::Survived | Fate::NoCoverage),
            None => counts(mutant),
        };
        let mut analysis =
            Self { language, jobs, tests, fates: Fates::new(), theirs: theirs.clone(), spent };
        Ok(analysis.judge(is_open, stop).await?.then_some(analysis))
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

    /// For a test's source, how many mutants it has the credit for. `own` is what the package's tests
    /// run, where a kill is new only if they were tried. None for a test with no credit while some
    /// mutants are untried.
    pub fn credits(&self, own: Option<&Coverage>) -> impl Fn(&str) -> Option<usize> + use<> {
        let mut credits = HashMap::<String, usize>::new();
        for (&number, (_, killer)) in &self.fates {
            if let Some((Specimen::Source(source), _)) = killer.map(|test| &self.tests[test])
                && let Some(mutant) = self.language.mutant(number)
                && (!self.theirs.is_empty()
                    || !own.is_some_and(|own| own.runs(&mutant.path, mutant.range)))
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

    pub fn report(mut self) -> Option<Mutation> {
        self.fates = combine(self.theirs, self.fates);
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

/// Scores the tests as they are on disk, the package's own and the generated ones.
pub async fn mutate(path: &Path, given: Settings, machine: &Machine) -> Result<Scored> {
    let settings = given.or(Settings::of_package(&language::root_of(path)?)?);
    let Workbench { language, .. } = Workbench::open(path, settings.framework, machine).await?;
    let suite = journal::read(&language)?;
    let read = |file: &File| Ok((file.path.clone(), decode(&std::fs::read(&file.path)?)));
    let files = earlier::test_files(&language, &suite).map(read).collect::<Result<Vec<_>>>()?;
    let survey = language.survey(super::SURVEY_LIMIT);
    let survey = match &language {
        Language::JavaScript(js) => js.make_mutants_during(survey).await?,
        Language::Go(_) => survey.await?,
    };
    let paths = survey.tests.iter().chain(files.iter().map(|(path, _)| path));
    let tests = Vec::from_iter(paths.map(|path| (Specimen::File(path.clone()), 0)));
    if let Some(trouble) = survey.troubles.first().filter(|_| survey.coverage.is_none()) {
        let problem = Problem::environment(
            "the package's own tests cannot be scored",
            "mend that, or grant what they need; see --allow-read, --allow-env and --allow-net",
        );
        if tests.is_empty() {
            return Err(anyhow!(trouble.clone()).context(problem));
        }
    }
    ensure!(
        !tests.is_empty(),
        Problem::input("the package has no tests", "run `testwright generate` first")
    );
    let failing = survey.failing.iter().map(|one| {
        format!(
            "`{}` fails with no mutant, and its failing tests are left out: {}",
            one.check, one.reason
        )
    });
    survey
        .troubles
        .iter()
        .cloned()
        .chain(failing)
        .for_each(|warning| (machine.progress)(Event::Warning(warning)));
    let limit = within(settings.time_limit, &CancellationToken::new());
    let (mut loaded, regressions) = if files.is_empty() {
        Default::default()
    } else {
        earlier::failures(&language, &suite, &files).await?
    };
    loaded.add(&survey.coverage.unwrap_or_default());
    let scope = language.scope(&loaded, &machine.progress).await?;
    (machine.progress)(Event::Note("Trying mutants".into()));
    let analysis = Analysis::of(
        &language,
        super::jobs(settings.jobs),
        &scope,
        tests,
        Theirs::default(),
        &limit,
    )
    .await;
    let analysis = analysis.with_context(|| {
        Problem::input(
            "cannot try mutants on the suite",
            "`testwright validate` says what is wrong with a test file",
        )
    })?;
    let mutation = analysis.and_then(Analysis::report).with_context(|| {
        Problem::input("the time ran out before any mutant was tried", "give a longer --time-limit")
    })?;
    let gate = Gate::unmet("min-mutation", settings.min_mutation, Some(mutation.assured()));
    Ok(Scored { mutation, regressions, gate })
}

#[cfg(test)]
mod tests {
    use super::least_share;

    #[test]
    fn a_small_sample_assures_little() {
        assert_eq!(least_share(9, 10, 0), 90.0);
        assert_eq!(least_share(3, 3, 1000), 52.57);
        assert_eq!(least_share(900, 1000, 5000), 88.32);
    }
}
