//! Keeps the files of skipped tests, one test for each suspected bug.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Suite;
use crate::domain::{Finding, Function};
use crate::language::{Language, Placed, Reopened};

/// What is to become of those files.
#[derive(Default)]
pub struct Suspects {
    /// The new text of each that changes.
    pub files: Vec<(PathBuf, String)>,
    pub gone: Vec<PathBuf>,
}

fn file(language: &Language, suite: &Suite, function: &Function) -> PathBuf {
    let source = function.location.as_ref().map_or("", |span| &span.path);
    let (stem, ending) = language.suspects_file(source);
    suite.place(&stem, &ending)
}

/// Whether it is one of these files, for any runner.
pub fn is_file(language: &Language, path: &Path) -> bool {
    let (stem, _) = language.suspects_file("");
    let stem = stem.rsplit('/').next().unwrap_or(&stem);
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(stem))
}

/// The finding behind a skipped test, if that test still fails.
async fn reproduced(
    language: &Language,
    function: &Function,
    test: &Placed,
    old: Reopened,
) -> Result<Option<Finding>> {
    let outcome = language.validate(&old.source).await?;
    // One that could not even start is about code that is gone.
    let fails = outcome.ran_and_failed();
    Ok(fails.then(|| Finding::recalled(function, &test.source, old.reproduction, old.message)))
}

/// What an earlier run found stays for as long as it reproduces and is not dismissed. It joins the
/// `findings`, in place of another call for the same bug.
pub async fn draft(
    language: &Language,
    functions: &[Arc<Function>],
    suite: &Suite,
    findings: &mut Vec<Finding>,
    dismissed: &[String],
) -> Result<Suspects> {
    let mut suspects = Suspects::default();
    let notice = format!(
        "// Each test here shows a suspected bug. Once the bug is mended, take out `{}`.",
        language.skip()
    );
    let by_title = HashMap::<_, _>::from_iter(functions.iter().map(|one| (&one.title, one)));
    let by_path = HashMap::<_, _>::from_iter(functions.iter().map(|one| (&one.path, one)));
    for path in BTreeSet::from_iter(functions.iter().map(|one| file(language, suite, one))) {
        // A change of runner may have changed the ending of its name.
        let olds =
            suite.files.iter().filter(|one| one.path.with_extension("") == path.with_extension(""));
        let olds =
            Vec::from_iter(olds.filter_map(|one| Some((&one.path, one.generated.as_deref()?))));
        let (mut tests, mut kept) = (Vec::new(), Vec::new());
        for test in olds.iter().flat_map(|(path, body)| language.read_printed(path, body)) {
            let Some((function, old)) =
                by_title.get(&test.group).zip(language.reopen(&test.source))
            else {
                tests.push(test);
                continue;
            };
            if let Some(old) = reproduced(language, function, &test, old).await?
                && !dismissed.contains(&old.id)
            {
                findings.retain(|new| new.id != old.id || kept.contains(&new.test));
                kept.push(old.test.clone());
                findings.push(old);
            }
        }
        findings.sort_by_key(|finding| finding.rank());
        tests.extend(findings.iter().filter_map(|finding| {
            let function = by_path.get(&finding.function)?;
            (file(language, suite, function) == path && finding.doubt.is_none()).then(|| Placed {
                group: function.title.clone(),
                source: language.restyle(&finding.test),
            })
        }));
        let gone = olds.iter().filter(|(old, _)| tests.is_empty() || **old != path);
        suspects.gone.extend(gone.map(|(old, _)| (*old).clone()));
        // The package's formatter may have changed its text, so it is its tests that are compared.
        let essences = |tests: &[Placed]| {
            Vec::from_iter(tests.iter().map(|test| language.essence(&test.source)))
        };
        let is_same = |(old, body): &(&PathBuf, &str)| {
            **old == path
                && language.is_for_this_runner(old, body)
                && essences(&language.read_printed(old, body)) == essences(&tests)
        };
        if !tests.is_empty() && !olds.iter().any(is_same) {
            let text = format!("{notice}\n{}", language.draft(&path, &tests).text);
            suspects.files.push((path.clone(), language.format(&path, &text).await?));
        }
    }
    Ok(suspects)
}
