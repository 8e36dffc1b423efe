//! Checks some test files: whether their tests pass, whether they do so each time, and what they kill.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::USUAL_LIMIT;
use super::testing::written;
use crate::config::Settings;
use crate::domain::text::decode;
use crate::domain::{Event, Fate, Problem};
use crate::language::{self, CaseRun, Ending, Language};
use crate::run::{self, Form, Judged, Machine, Shelf, Tested, meet_cases, within};

/// How often the tests run.
const TURNS: usize = 4;

#[derive(Serialize)]
pub struct Checked {
    pub tests: Vec<CheckedTest>,
    pub runs: usize,
    /// How many mutants they kill. None if the time ran out first.
    pub killed: Option<usize>,
    /// Those of them that no other test kills.
    pub only: Vec<Judged>,
    /// How many mutants the time ran out for.
    pub skipped: usize,
}

#[derive(Serialize)]
pub struct CheckedTest {
    pub file: String,
    pub title: String,
    pub verdict: Standing,
    pub message: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Passed,
    Skipped,
    Failed,
    Flaky,
    CannotFail,
}

/// The package that holds them all.
fn package_of(files: &[PathBuf]) -> Result<PathBuf> {
    if files[0].extension().is_none_or(|ending| ending != "go") {
        return language::root_of(&files[0]);
    }
    let folder =
        files[0].ancestors().skip(1).find(|one| files.iter().all(|file| file.starts_with(one)));
    let folder = folder.context("the files are in no folder")?;
    Ok(if files.iter().all(|file| file.parent() == Some(folder)) {
        folder.into()
    } else {
        folder.join("...")
    })
}

fn verdicts(language: &Language, turns: &[Vec<CaseRun>]) -> Vec<CheckedTest> {
    let mut seen = HashSet::new();
    let distinct = turns.iter().flatten().filter(|case| seen.insert((&case.file, &case.title)));
    let each = distinct.map(|CaseRun { file, title, ending }| {
        let endings = turns
            .iter()
            .map(|all| all.iter().filter(|one| (&one.file, &one.title) == (file, title)));
        let failures = endings.filter_map(|mut own| {
            own.find_map(|one| if let Ending::Failed(why) = &one.ending { Some(why) } else { None })
        });
        let (failures, path) = (Vec::from_iter(failures), language.root().join(file));
        let flaw = || {
            let tests = language.tests_in(&path, &decode(&std::fs::read(&path).ok()?));
            written(&tests, title)?.flaw.clone()
        };
        let (verdict, message) = match failures[..] {
            [why, ..] if failures.len() == turns.len() => (Standing::Failed, Some(why.clone())),
            [why, ..] => (
                Standing::Flaky,
                Some(format!("it fails in {} of {} runs: {why}", failures.len(), turns.len())),
            ),
            [] if *ending == Ending::Skipped => (Standing::Skipped, None),
            [] => flaw().map_or((Standing::Passed, None), |flaw| {
                (Standing::CannotFail, Some(format!("it {flaw}")))
            }),
        };
        CheckedTest { file: file.clone(), title: title.clone(), verdict, message }
    });
    each.collect()
}

/// With a `name`, only the tests whose titles hold it count.
pub async fn check(
    files: &[PathBuf],
    name: Option<&str>,
    given: Settings,
    machine: &Machine,
    shelf: &Shelf,
) -> Result<Checked> {
    let real = |file: &PathBuf| {
        let problem = || {
            Problem::input(
                format!("cannot read the test file {}", file.display()),
                "name files that exist, and no folder",
            )
        };
        file.canonicalize().ok().filter(|real| real.is_file()).with_context(problem)
    };
    let files = files.iter().map(real).collect::<Result<Vec<_>>>()?;
    ensure!(!files.is_empty(), Problem::input("no test file is named", "name at least one"));
    let (path, limit) = (package_of(&files)?, given.time_limit.unwrap_or(USUAL_LIMIT));
    let settings = given.or(Settings::of_package(&language::root_of(&path)?)?);
    let opened = shelf.open(&path, Form::AsTested, &settings, machine).await?;
    let (language, jobs, progress) =
        (opened.language(), run::jobs(settings.jobs), &machine.progress);
    if let Some(other) =
        files.iter().find(|file| !file.starts_with(language.root()) || !language.is_of_tests(file))
    {
        let what = format!("{} is no test file of `{}`", other.display(), language.name());
        anyhow::bail!(Problem::input(what, "name test files of one package"));
    }
    progress(Event::Note(format!("Running the tests {TURNS} times")));
    language.mutate_only(None);
    let (turns, tested) =
        tokio::try_join!(language.run_files(&files, TURNS), Tested::of(language))?;
    let is_named = |title: &str| title.is_empty() || name.is_none_or(|name| title.contains(name));
    let mut tests = verdicts(language, &turns);
    tests.retain(|one| is_named(&one.title));
    ensure!(
        !tests.is_empty(),
        Problem::input(
            name.map_or("the package's runner ran no test of these files".into(), |name| format!(
                "no test has `{name}` in its title"
            )),
            "the files must be where the runner looks for tests"
        )
    );
    let mut checked = Checked { tests, runs: TURNS, killed: Some(0), only: Vec::new(), skipped: 0 };
    if checked.tests.iter().all(|one| [Standing::Failed, Standing::Skipped].contains(&one.verdict))
    {
        return Ok(checked);
    }

    progress(Event::Note("Trying mutants".into()));
    let scope = language.scope(&tested.coverage, progress).await?;
    let [first, second] =
        [0.6, 1.0].map(|share| within(Some(limit.mul_f64(share)), &CancellationToken::new()));
    let is_ours = |file: &PathBuf, title: &str| files.contains(file) && is_named(title);
    let Some(ours) =
        meet_cases(language, jobs, &files, is_ours, |one| scope.holds(one), &first).await?
    else {
        return Ok(Checked { killed: None, ..checked });
    };
    let killed = HashSet::<_>::from_iter(
        ours.iter().filter(|one| one.judged.fate.is_caught()).map(|one| &one.judged.mutant),
    );
    let others = Vec::from_iter(
        tested.files.iter().filter(|file| name.is_some() || !files.contains(file)).cloned(),
    );
    let theirs = meet_cases(
        language,
        jobs,
        &others,
        |file, title| !is_ours(file, title),
        |one| killed.contains(one),
        &second,
    )
    .await?;
    let untried =
        ours.iter().chain(theirs.iter().flatten()).filter(|one| one.judged.fate == Fate::Skipped);
    (checked.killed, checked.skipped) =
        (Some(killed.len()), untried.count() + if theirs.is_none() { killed.len() } else { 0 });
    let only = theirs.into_iter().flatten().map(|one| one.judged).filter(|one| one.fate.is_alive());
    checked.only = only.map(|one| Judged { fate: Fate::Killed, ..one }).collect();
    Ok(checked)
}
