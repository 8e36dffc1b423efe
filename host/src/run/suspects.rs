//! Keeps the files of skipped tests, one test for each suspected bug.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::setup::Setup;
use crate::domain::{Finding, Function};
use crate::language::{Language, Placed};
use crate::suite::{Change, Suite};

pub fn file(language: &Language, suite: &Suite, source: &str) -> PathBuf {
    let (stem, ending) = language.suspects_file(source);
    suite.place(&stem, &ending)
}

/// What an earlier run found stays, for the functions that this one is not about.
pub async fn changes(setup: &Setup, suite: &Suite, findings: &[Finding]) -> Result<Vec<Change>> {
    let (language, mut changes) = (&setup.workbench.language, Vec::new());
    let notice = format!(
        "// Each test here shows a suspected bug. Once the bug is mended, take out `{}`.",
        language.skip()
    );
    let file_of = |function: &Function| {
        file(language, suite, function.location.as_ref().map_or("", |span| &span.path))
    };
    for path in BTreeSet::from_iter(setup.functions.iter().map(|function| file_of(function))) {
        let old = suite
            .files
            .iter()
            .find(|file| file.path == path)
            .and_then(|file| file.generated.as_deref());
        let mut tests = language.read_printed(&path, old.unwrap_or(""));
        tests.retain(|test| setup.functions.iter().all(|function| function.title != test.group));
        tests.extend(findings.iter().filter_map(|finding| {
            let function =
                setup.functions.iter().find(|function| function.path == finding.function)?;
            (file_of(function) == path)
                .then(|| Placed { group: function.title.clone(), source: finding.test.clone() })
        }));
        if tests.is_empty() {
            changes.extend(old.map(|_| suite.change(&path, None)));
            continue;
        }
        let text = format!("{notice}\n{}", language.draft(&path, &tests).text);
        let text = language.format(&path, &text).await?;
        changes.extend((old != Some(&text)).then(|| suite.change(&path, Some(text))));
    }
    Ok(changes)
}
