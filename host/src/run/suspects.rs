//! Keeps the file of skipped tests, one for each suspected bug.

use std::path::PathBuf;

use anyhow::Result;

use super::setup::Setup;
use crate::domain::Finding;
use crate::language::Placed;
use crate::language::js::JavaScript;
use crate::suite::{Change, Suite};

const NOTICE: &str =
    "// Each test here shows a suspected bug. Once the bug is mended, take out `.skip`.";

pub fn file(js: &JavaScript, suite: &Suite) -> PathBuf {
    let (stem, ending) = js.suite_file("suspected-bugs");
    suite.place(&stem, &ending)
}

/// What an earlier run found stays, for the functions that this one is not about.
pub async fn change(setup: &Setup, suite: &Suite, findings: &[Finding]) -> Result<Option<Change>> {
    let js = &setup.workbench.js;
    let path = file(js, suite);
    let old = suite
        .files
        .iter()
        .find(|file| file.path == path)
        .and_then(|file| file.generated.as_deref());
    let mut tests = js.read_printed(old.unwrap_or(""));
    tests.retain(|test| setup.functions.iter().all(|function| function.title != test.group));
    tests.extend(findings.iter().filter_map(|finding| {
        let function = setup.functions.iter().find(|function| function.path == finding.function)?;
        Some(Placed { group: function.title.clone(), source: finding.test.clone() })
    }));
    if tests.is_empty() {
        return Ok(old.map(|_| suite.change(&path, None)));
    }
    let text = js.format(&path, &format!("{NOTICE}\n{}", js.draft(&tests).text)).await?;
    Ok((old != Some(&text)).then(|| suite.change(&path, Some(text))))
}
