//! Has a pool of tests meet the mutants, for the choice of tests and for the score.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::domain::{Coverage, Fate, Lines, Mutant, Share};
use crate::language::{Language, Scope, Specimen, Witness};
use crate::mutation::{Fates, Score, analyse, analyse_cases, combine};
use crate::probe::Killer;

/// More labs than this spend their time on loading the suite.
const MOST_LABS: usize = 8;

#[derive(Serialize)]
pub struct Mutation {
    #[serde(flatten)]
    pub score: Score,
    /// How many of those that are caught the package's own tests were seen to miss.
    #[serde(skip)]
    pub added: usize,
    pub seconds: f64,
    /// In the order of the source. Those with a call come first, and of either kind those that a test reaches.
    pub survivors: Vec<Judged>,
    #[serde(rename = "files", serialize_with = "files_of")]
    pub all: Vec<Judged>,
}

fn files_of<S: serde::Serializer>(all: &[Judged], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(BTreeSet::from_iter(all.iter().map(|one| &one.mutant.path)))
}

#[derive(Clone, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub mutant: Mutant,
    pub fate: Fate,
    #[serde(flatten)]
    pub killer: Option<Killer>,
    #[serde(skip)]
    pub number: u32,
}

impl Judged {
    pub fn of(language: &Language, number: u32, fate: Fate) -> Option<Self> {
        Some(Self { mutant: language.mutant(number)?, fate, killer: None, number })
    }
}

/// What some cases do to a mutant.
pub struct Meeting {
    pub judged: Judged,
    /// The file and the title of the one that caught it.
    pub case: Option<(PathBuf, String)>,
}

/// Has some cases of these files meet the mutants. None if `stop` came before they had run once.
pub async fn meet_cases(
    language: &Language,
    jobs: usize,
    files: &[PathBuf],
    is_kept: impl Fn(&PathBuf, &str) -> bool,
    wanted: impl Fn(&Mutant) -> bool,
    stop: &CancellationToken,
) -> Result<Option<Vec<Meeting>>> {
    let specimens = Vec::from_iter(files.iter().cloned().map(Specimen::File));
    let is_kept = |case: &Witness| case.title.is_empty() || is_kept(&files[case.test], &case.title);
    let wanted = |number| language.mutant(number).is_some_and(|one| wanted(&one));
    let count = jobs.min(MOST_LABS);
    let found = match language {
        Language::JavaScript(js) => {
            analyse_cases(&mut js.labs(&specimens, count).await?, is_kept, wanted, stop).await?
        }
        Language::Go(go) => {
            analyse_cases(&mut go.labs(&specimens, count).await?, is_kept, wanted, stop).await?
        }
    };
    let Some((fates, cases)) = found else { return Ok(None) };
    let all = fates.into_iter().filter_map(|(number, (fate, case))| {
        let case = case.map(|at| (files[cases[at].test].clone(), cases[at].title.clone()));
        Some(Meeting { judged: Judged::of(language, number, fate)?, case })
    });
    Ok(Some(all.collect()))
}

/// Those of the `open` mutants that none of these tests is seen to kill. None if `stop` came before
/// they had run once.
pub async fn left_alive(
    language: &Language,
    jobs: usize,
    sources: Vec<String>,
    is_open: impl Fn(u32) -> bool,
    stop: &CancellationToken,
) -> Result<Option<Vec<u32>>> {
    let tests = sources.into_iter().map(|source| (Specimen::Source(source), 0)).collect();
    let (fates, theirs, spent) = Default::default();
    let mut analysis = Analysis { language, jobs, tests, fates, theirs, spent };
    let has_run = analysis.judge(&is_open, stop).await?;
    let alive = analysis.fates.iter().filter(|(one, (fate, _))| is_open(**one) && fate.is_alive());
    Ok(has_run.then(|| BTreeSet::from_iter(alive.map(|(one, _)| *one)).into_iter().collect()))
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
    pub fn sort(&mut self) {
        self.survivors.sort_by_key(|one| (one.killer.is_none(), one.fate != Fate::Survived));
    }

    /// Puts first the survivors in the functions that the run was about.
    pub fn lead_with(&mut self, lines: &Lines) {
        let is_other = |one: &Mutant| !lines.holds(&one.path, one.range[0]);
        self.survivors.sort_by_key(|one| is_other(&one.mutant));
    }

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
        let dead = self.0.iter().filter(|(_, (fate, _))| fate.is_caught());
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
        if stop
            .run_until_cancelled(language.add_mutants(&scope.unloaded))
            .await
            .transpose()?
            .is_none()
        {
            return Ok(None);
        }
        let mut seen = HashSet::new();
        tests.sort_by_key(|(_, tier)| *tier);
        tests.retain(|(test, _)| seen.insert(test.clone()));
        let counts = |mutant: u32| language.mutant(mutant).is_some_and(|one| scope.holds(&one));
        let theirs = Fates::from_iter(theirs.into_iter().filter(|(mutant, _)| counts(*mutant)));
        let is_open = |mutant: u32| match theirs.get(&mutant) {
            Some((fate, _)) => fate.is_alive(),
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
        let missed = self.theirs.iter().filter(|(_, (fate, _))| fate.is_alive());
        let now = missed.filter_map(|(mutant, _)| self.fates.get(mutant));
        let added = now.filter(|(fate, _)| fate.is_caught()).count();
        self.fates = combine(self.theirs, self.fates);
        let judged = self
            .fates
            .iter()
            .filter_map(|(&number, &(fate, _))| Judged::of(self.language, number, fate));
        let mut all: Vec<_> = judged.collect();
        all.sort_by_cached_key(|one| (one.mutant.path.clone(), one.mutant.range));
        let of = |fate| all.iter().filter(move |one| one.fate == fate).cloned();
        Some(Mutation {
            score: Score::of(&self.fates)?,
            added,
            seconds: (self.spent.as_secs_f64() * 10.0).round() / 10.0,
            survivors: of(Fate::Survived).chain(of(Fate::NoCoverage)).collect(),
            all,
        })
    }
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
