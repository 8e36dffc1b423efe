//! Finds out how the suite that an earlier run left is faring.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::drafts::Draft;
use crate::domain::{Coverage, Outcome, Verdict};
use crate::generate::select::Known;
use crate::language::{Language, Tester};
use crate::suite::{File, Suite};

/// A generated test that no longer passes.
#[derive(Serialize)]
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
    /// Files with a regression. They get no new tests, which might record the bug.
    pub frozen: Vec<PathBuf>,
    /// The passing tests in frozen and edited files, and what they reach.
    pub left_alone: (usize, Coverage),
    /// Those files.
    pub untouched: Vec<PathBuf>,
    pub regressions: Vec<Regression>,
    pub known: Known,
    pub warnings: Vec<String>,
}

impl Earlier {
    /// `update` holds the groups whose failing tests are to stay all the same.
    pub async fn examine(
        language: &Language,
        suite: &Suite,
        update: Option<&HashSet<String>>,
        cores: &Semaphore,
    ) -> Result<Self> {
        let mut earlier = Self::default();
        let files = suite.files.iter().filter(|File { path, .. }| {
            let name = language.relative(path).unwrap_or_default();
            language.is_test_file(path) && *path != super::suspects::file(language, suite, &name)
        });
        let files = Vec::from_iter(files.map(|file| {
            let tests = file.generated.as_ref().map(|body| language.read_printed(&file.path, body));
            (file, tests.unwrap_or_default())
        }));
        language.expect(files.iter().flat_map(|(_, tests)| tests).map(|test| test.source.as_str()));
        for (File { path, generated }, tests) in files {
            let name = language.relative(path).unwrap_or_default();
            let Some(body) = generated else {
                let _core = cores.acquire().await?;
                earlier.note_edited(
                    language,
                    path,
                    &name,
                    language.validate_file(path, false).await?,
                );
                continue;
            };
            let outcomes = try_join_all(tests.iter().map(async |test| {
                let _core = cores.acquire().await?;
                language.validate(&test.source).await
            }));
            let outcomes = outcomes.await?;
            let mut failing = tests.iter().zip(&outcomes).filter(|(_, one)| !one.keepable());
            let spared =
                failing.find(|(test, _)| update.is_some_and(|all| all.contains(&test.group)));
            earlier.warnings.extend(spared.map(|(test, _)| {
                format!("{name} is not updated: a test of {} fails too, and this run leaves that function out", test.group)
            }));
            let update = update.is_some() && spared.is_none();
            let (mut passing, mut reached) = (Vec::new(), Coverage::default());
            for (test, outcome) in tests.iter().zip(outcomes) {
                if outcome.keepable() {
                    reached.add(&outcome.coverage);
                    earlier.known.essences.insert(language.essence(&test.source));
                    passing.push(test.clone());
                } else {
                    let title = language.draft(path, std::slice::from_ref(test)).titles.concat();
                    let message = outcome
                        .failure
                        .map_or(outcome.verdict.to_string(), |failure| failure.message);
                    earlier.regressions.push(Regression {
                        file: name.clone(),
                        title,
                        message,
                        removed: update,
                    });
                }
            }
            let lost = |group: &String| {
                tests.iter().any(|test| test.group == *group && !passing.contains(test))
            };
            earlier
                .known
                .groups
                .extend(passing.iter().map(|test| test.group.clone()).filter(|group| !lost(group)));
            earlier.known.coverage.add(&reached);
            if passing.len() == tests.len() || update {
                let mut draft = Draft::of_file(path, body, tests.len(), passing);
                if !language.is_for_this_runner(body) {
                    draft.is_outdated = name.ends_with(&language.suite_file("").1);
                    earlier.warnings.extend((!draft.is_outdated).then(|| {
                        format!("{name} is written for another test runner; delete it to have it written anew")
                    }));
                }
                earlier.drafts.push(draft);
            } else {
                earlier.frozen.push(path.clone());
                earlier.untouched.push(path.clone());
                earlier.left_alone.0 += passing.len();
                earlier.left_alone.1.add(&reached);
            }
        }
        Ok(earlier)
    }

    fn note_edited(
        &mut self,
        language: &Language,
        path: &std::path::Path,
        name: &str,
        outcome: Outcome,
    ) {
        if let (Verdict::Failed | Verdict::Timeout, Some(failure)) =
            (outcome.verdict, &outcome.failure)
        {
            self.warnings.push(format!(
                "{name} is yours and is left alone, but it fails: {}",
                failure.message
            ));
        }
        self.untouched.extend(
            outcome
                .cases
                .iter()
                .any(|case| case.verdict == Verdict::Passed)
                .then(|| path.to_owned()),
        );
        let text = std::fs::read(path)
            .map(|bytes| crate::domain::text::decode(&bytes))
            .unwrap_or_default();
        self.known.essences.extend(
            language.read_printed(path, &text).iter().map(|test| language.essence(&test.source)),
        );
        self.known
            .groups
            .extend(outcome.cases.iter().filter_map(|case| case.titles.first().cloned()));
        self.known.coverage.add(&outcome.coverage);
        self.left_alone.0 +=
            outcome.cases.iter().filter(|case| case.verdict == Verdict::Passed).count();
        self.left_alone.1.add(&outcome.coverage);
    }
}
