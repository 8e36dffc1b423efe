//! Finds out how the suite that an earlier run left is faring.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::drafts::{self, Draft};
use super::whole_suite_check::{Titles, failed_cases};
use super::{File, Suite, suspects};
use crate::domain::text::decode;
use crate::domain::{Case, Coverage, FailureKind, Outcome, Verdict};
use crate::generate::select::Known;
use crate::language::{Language, Placed, Rehearsal, Survey};

/// How many tests are validated in one process.
const BATCH: usize = 128;

/// A test of the suite that no longer passes.
#[derive(Clone, Serialize)]
pub struct Regression {
    pub file: String,
    pub title: String,
    pub message: String,
    /// Whether `--update` took it out of the suite.
    pub removed: bool,
}

#[derive(Default)]
pub struct Earlier {
    /// The files that are ours to add to, with the tests that still pass.
    pub drafts: Vec<Draft>,
    /// Files that keep a failing test, and the groups of such tests. They get no new ones.
    pub frozen: (Vec<PathBuf>, HashSet<String>),
    /// The passing tests in frozen and edited files, and what they reach.
    pub left_alone: (usize, Coverage),
    /// Those files.
    pub untouched: Vec<PathBuf>,
    /// Those of them in which every test passes, with their text.
    pub companions: Vec<(PathBuf, String)>,
    pub regressions: Vec<Regression>,
    /// By source, what each passing test in the drafts reaches.
    pub reached: HashMap<String, Coverage>,
    pub known: Known,
    pub warnings: Vec<String>,
}

/// A file that is as we wrote it.
struct Generated<'a> {
    path: &'a Path,
    body: &'a str,
    /// Each with what it reaches, or else why it fails.
    tests: Vec<(Placed, Result<Coverage, String>)>,
}

/// The files that hold tests which are meant to pass.
pub fn test_files<'a>(language: &Language, suite: &'a Suite) -> impl Iterator<Item = &'a File> {
    suite.files.iter().filter(|File { path, generated }| {
        language.is_test_file(path) && !(generated.is_some() && suspects::is_file(language, path))
    })
}

fn message_of(outcome: &Outcome) -> String {
    outcome.failure.as_ref().map_or(outcome.verdict.to_string(), |failure| failure.message.clone())
}

impl Generated<'_> {
    fn draft(&self, language: &Language) -> Draft {
        let passing = self.tests.iter().filter(|(_, result)| result.is_ok());
        let passing = passing.map(|(test, _)| test.clone()).collect();
        let mut draft = Draft::of_file(self.path, self.body, self.tests.len(), passing);
        draft.is_outdated = !language.is_for_this_runner(self.path, self.body);
        draft
    }
}

impl Earlier {
    /// `update` holds the groups whose failing tests are to stay all the same.
    pub async fn examine(
        language: &Language,
        suite: &Suite,
        update: Option<&HashSet<String>>,
        cores: &Semaphore,
    ) -> Result<Self> {
        let (mut earlier, mut printed, mut edited) = (Self::default(), Vec::new(), Vec::new());
        for File { path, generated } in test_files(language, suite) {
            let read = generated.as_deref().map(|body| (body, language.read_printed(path, body)));
            // One that cannot be taken apart could not be put together again.
            match read.filter(|(_, tests)| !tests.is_empty()) {
                Some((body, tests)) => printed.push((path.as_path(), body, tests)),
                None => edited.push(path),
            }
        }
        let sources = printed.iter().flat_map(|(.., tests)| tests).map(|test| test.source.as_str());
        let sources = Vec::from_iter(sources);
        language.expect(sources.iter().copied());
        let outcomes = try_join_all(sources.chunks(BATCH).map(async |batch| {
            let _core = cores.acquire().await?;
            language.validate_batch(batch).await
        }));
        let mut results = outcomes.await?.into_iter().flatten().map(|outcome| {
            if outcome.keepable() { Ok(outcome.coverage) } else { Err(message_of(&outcome)) }
        });
        let mut files = Vec::from_iter(printed.into_iter().map(|(path, body, tests)| Generated {
            path,
            body,
            tests: tests.into_iter().zip(&mut results).collect(),
        }));
        let _core = cores.acquire().await?;
        for path in edited {
            earlier.note_edited(language, path).await?;
        }
        earlier.run_together(language, suite, &mut files).await?;
        files.iter().for_each(|file| earlier.note_generated(language, file, update));
        drafts::rename_outdated(language, suite, &mut earlier.drafts);
        Ok(earlier)
    }

    /// State that one call leaves for the next shows only when the tests share a process.
    async fn run_together(
        &mut self,
        language: &Language,
        suite: &Suite,
        files: &mut [Generated<'_>],
    ) -> Result<()> {
        let mut drafts = Vec::from_iter(files.iter().map(|file| file.draft(language)));
        drafts::rename_outdated(language, suite, &mut drafts);
        let texts = [drafts::texts(language, &drafts).await?, self.companions.clone()].concat();
        if texts.is_empty() {
            return Ok(());
        }
        let outcome = language.validate_together(&texts, 0).await?;
        let (failed, titles) = (failed_cases(&outcome), Titles::of(language, &drafts));
        let mut messages = HashMap::new();
        for (title, message) in failed {
            match titles.find(&title) {
                Some((file, test)) => {
                    _ = messages.insert(&drafts[file].tests[test].test.source, message)
                }
                None => self.regress(language, &suite.folder, title, message),
            }
        }
        for (test, result) in files.iter_mut().flat_map(|file| &mut file.tests) {
            if let Some(message) = messages.get(&test.source) {
                *result = Err(format!("after the tests before it: {message}"));
            }
        }
        Ok(())
    }

    fn regress(&mut self, language: &Language, path: &Path, title: String, message: String) {
        let file = language.relative(path).unwrap_or_default();
        self.regressions.push(Regression { file, title, message, removed: false });
    }

    fn note_generated(
        &mut self,
        language: &Language,
        file: &Generated,
        update: Option<&HashSet<String>>,
    ) {
        let (name, mut reached) =
            (language.relative(file.path).unwrap_or_default(), Coverage::default());
        let failing = file.tests.iter().filter(|(_, result)| result.is_err());
        let lost = HashSet::<_>::from_iter(failing.map(|(test, _)| test.group.clone()));
        let spared = update.and_then(|others| lost.intersection(others).min());
        self.warnings.extend(spared.map(|group| {
            format!("{name} is not updated: a test of {group} fails too, and this run leaves that function out")
        }));
        let removed = update.is_some() && spared.is_none();
        for (test, result) in &file.tests {
            match result {
                Ok(coverage) => {
                    reached.add(coverage);
                    self.reached.insert(test.source.clone(), coverage.clone());
                    self.known.essences.insert(language.essence(&test.source));
                    self.known
                        .groups
                        .extend((!lost.contains(&test.group)).then(|| test.group.clone()));
                }
                Err(message) => self.regressions.push(Regression {
                    file: name.clone(),
                    title: language.draft(file.path, std::slice::from_ref(test)).titles.concat(),
                    message: message.clone(),
                    removed,
                }),
            }
        }
        self.known.coverage.add(&reached);
        let draft = file.draft(language);
        if lost.is_empty() || removed {
            self.drafts.push(draft);
        } else {
            self.frozen.0.push(file.path.to_owned());
            self.frozen.1.extend(lost);
            self.untouched.push(file.path.to_owned());
            self.left_alone.0 += draft.tests.len();
            self.left_alone.1.add(&reached);
        }
    }

    /// The file is the user's, and a test in it that fails is a regression like any other.
    async fn note_edited(&mut self, language: &Language, path: &Path) -> Result<()> {
        let outcome = language.validate_file(path).await?;
        let (name, text) =
            (language.relative(path).unwrap_or_default(), decode(&std::fs::read(path)?));
        let is_denied = |case: &Case| {
            case.failure.as_ref().is_some_and(|one| one.kind == Some(FailureKind::Denied))
        };
        let mut judged = outcome.clone();
        if let Some(case) = outcome.cases.iter().find(|case| is_denied(case)) {
            let why = case.failure.as_ref().map_or("", |failure| &failure.message);
            self.warnings.push(format!(
                "a test in {name} cannot run in the sandbox, so it does not count: {why}"
            ));
            judged.cases.retain(|case| !is_denied(case));
            judged.verdict = judged.cases.iter().map(|case| case.verdict).max().unwrap_or_default();
        }
        let file = [(path.to_owned(), text)];
        for (title, message) in confirmed(language, &file, failed_cases(&judged)).await? {
            self.regress(language, path, title, message);
        }
        let [(_, text)] = &file;
        let tests = language.read_printed(path, text);
        self.known.essences.extend(tests.iter().map(|test| language.essence(&test.source)));
        let mut count = 0;
        for case in &outcome.cases {
            let group = case.titles.first().cloned();
            if case.verdict >= Verdict::Timeout {
                self.frozen.1.extend(group.filter(|_| !self.regressions.is_empty()));
            } else if case.verdict == Verdict::Passed {
                count += 1;
                self.known.groups.extend(group);
                self.known.coverage.add(&case.coverage);
                self.left_alone.1.add(&case.coverage);
            }
        }
        self.left_alone.0 += count;
        self.untouched.extend((count > 0).then(|| path.to_owned()));
        self.companions.extend(file.into_iter().filter(|_| outcome.keepable()));
        Ok(())
    }
}

/// Those of the failures in these files that the package's runner has nothing to say against. A
/// test that the user wrote may need that runner, and fail only in the validator.
async fn confirmed(
    language: &Language,
    files: &[(PathBuf, String)],
    failed: Vec<(String, String)>,
) -> Result<Vec<(String, String)>> {
    if failed.is_empty() {
        return Ok(failed);
    }
    Ok(match language.rehearse(files, &Survey::default()).await? {
        Rehearsal::Passed => Vec::new(),
        Rehearsal::Failed(cases) => Vec::from_iter(cases.into_iter().map(|(title, why)| {
            // Go's validator names a test function, where its runner names a row of the table.
            let group = title.split(' ').next();
            let same = failed.iter().find(|(own, _)| *own == title);
            let known = same.or(failed.iter().find(|(own, _)| own.split(' ').next() == group));
            let message = known.map_or(why, |(_, message)| message.clone());
            (title, message)
        })),
        Rehearsal::Unchecked(_) => failed,
    })
}

/// What the files of a suite reach as they are on disk, and their tests that fail.
pub async fn failures(
    language: &Language,
    suite: &Suite,
    files: &[(PathBuf, String)],
) -> Result<(Coverage, Vec<Regression>)> {
    let outcome = language.validate_together(files, 0).await?;
    let failed = confirmed(language, files, failed_cases(&outcome)).await?;
    let mut found = Earlier::default();
    for (title, message) in failed {
        let holds = |(path, text): &&(PathBuf, String)| {
            let titles = language.draft(path, &language.read_printed(path, text)).titles;
            titles.iter().any(|start| title.starts_with(start))
        };
        let path = files.iter().find(holds).map_or(&suite.folder, |(path, _)| path);
        found.regress(language, path, title, message);
    }
    Ok((outcome.coverage, found.regressions))
}
