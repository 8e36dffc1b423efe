//! What a runner says of each file and each case. Every runner is made to report as Jest does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Copy;
use crate::domain::text::clip;
use crate::language::js::JavaScript;
use crate::language::{CaseRun, Ending};
use crate::sandbox::Report;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Written {
    test_results: Vec<WrittenFile>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct WrittenFile {
    name: PathBuf,
    status: String,
    message: Option<String>,
    assertion_results: Vec<WrittenCase>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct WrittenCase {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub passed: Vec<String>,
    pub skipped: Vec<String>,
    /// Each whole title, with why.
    pub failed: Vec<(String, String)>,
    /// Why the file fails, where no case does.
    pub error: Option<String>,
}

/// By the path that the file has in the real package.
pub type ByFile = BTreeMap<PathBuf, Results>;

pub fn read(js: &JavaScript, copy: &Copy, report: &Report) -> ByFile {
    let written: Written =
        copy.read("report").and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let (mut files, clean) =
        (ByFile::new(), |text: &str| clip(&copy.clean(js, text, report), 4000));
    for file in written.test_results {
        let own = files.entry(copy.original(&file.name)).or_default();
        for WrittenCase { mut ancestor_titles, title, status, failure_messages } in
            file.assertion_results
        {
            ancestor_titles.push(title);
            ancestor_titles.retain(|title| !title.is_empty());
            let title = ancestor_titles.join(" ");
            match status.as_str() {
                "passed" => own.passed.push(title),
                // What an assertion shows may be a piece of a key, which nothing would know for one.
                "failed" if js.package.private.has_masked() => own.failed.push((
                    title,
                    "its message is kept back, since the package holds keys".to_owned(),
                )),
                "failed" => {
                    own.failed.push((title, clean(&failure_messages.unwrap_or_default().concat())))
                }
                _ => own.skipped.push(title),
            }
        }
        if file.status == "failed" && own.failed.is_empty() {
            own.error = Some(clean(&file.message.unwrap_or_default()));
        }
    }
    files
}

/// The cases that fail, the files that do not load, and an empty name for a failure of the whole.
pub fn failing(files: &ByFile, report: &Report) -> BTreeSet<String> {
    let mut failing = BTreeSet::from_iter(files.iter().flat_map(|(file, own)| {
        let whole = own.error.as_ref().map(|_| file.display().to_string());
        own.failed.iter().map(|(title, _)| title.clone()).chain(whole)
    }));
    failing.extend((failing.is_empty() && report.exit != Some(0)).then(String::new));
    failing
}

/// A run that fails with no case to blame gets one with no title.
pub fn cases(js: &JavaScript, files: &ByFile, report: &Report) -> Vec<CaseRun> {
    let mut all = Vec::new();
    for (file, Results { passed, skipped, failed, error }) in files {
        let passed = passed.iter().map(|title| (title.clone(), Ending::Passed));
        let skipped = skipped.iter().map(|title| (title.clone(), Ending::Skipped));
        let failed = failed.iter().cloned().chain(error.clone().map(|why| (String::new(), why)));
        let failed = failed.map(|(title, why)| (title, Ending::Failed(reason(&why))));
        let file = js.package.relative(file).unwrap_or_default();
        let each = passed.chain(skipped).chain(failed);
        all.extend(each.map(|(title, ending)| CaseRun { file: file.clone(), title, ending }));
    }
    if failing(files, report).contains("") && report.exit.is_some() {
        let ending = Ending::Failed(first_failure(js, files, report));
        all.push(CaseRun { file: String::new(), title: String::new(), ending });
    }
    all
}

/// What a case's failure says, without its stack.
fn reason(message: &str) -> String {
    let lines = message.lines().take_while(|line| !line.trim_start().starts_with("at "));
    clip(&Vec::from_iter(lines.filter(|line| !line.trim().is_empty()).take(8)).join("\n"), 500)
}

/// The first thing that went wrong in a run.
pub fn first_failure(js: &JavaScript, files: &ByFile, report: &Report) -> String {
    let failure = files.iter().find_map(|(file, Results { failed, error, .. })| {
        let of_case = failed.first().map(|(title, why)| format!("{title}: {}", gist(why)));
        let name = js.package.relative(file).unwrap_or_else(|| file.display().to_string());
        Some(format!("{name}: {}", of_case.or(error.as_deref().map(gist))?))
    });
    failure.unwrap_or_else(|| gist(&report.output))
}

/// The line of a tool's output that says what is wrong, and not the banner above it.
pub fn gist(output: &str) -> String {
    let is_banner = |line: &str| {
        line.trim_start_matches(|c: char| c.is_ascii_digit() || "> ".contains(c))
            .starts_with(['|', '⎯', '━', '─', '=', '●', '^'])
            || ["throw ", "JSON report", "Force exiting", "Test results written"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    let lines = output.lines().map(str::trim);
    let lines = Vec::from_iter(
        lines.filter(|line| !line.is_empty() && !line.starts_with("at ") && !is_banner(line)),
    );
    let tells = |line: &&str| {
        ["Error:", "error:", "Error [", "error ", "ERROR", "ERR_", " threshold ", "× ", "✖ "]
            .iter()
            .any(|sign| line.contains(sign))
    };
    let Some(at) = lines.iter().position(tells).or(lines.len().checked_sub(1)) else {
        return "no output".to_owned();
    };
    // Such a line only announces the next.
    let count = if lines[at].ends_with(':') { 2 } else { 1 };
    clip(&Vec::from_iter(lines[at..].iter().copied().take(count)).join(" "), 300)
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn a_banner_gives_way_to_the_error_under_it() {
        let output = "failed to load config\n\n⎯⎯⎯ Startup Error ⎯⎯⎯\nError: Build failed with 1 error:\nvite.config.ts:1:7: Expected \";\"\n    at build (x.js:1:1)\n";
        assert_eq!(
            gist(output),
            "Error: Build failed with 1 error: vite.config.ts:1:7: Expected \";\""
        );
        let short = "Jest: \"global\" coverage threshold for lines (70%) not met: 50%";
        assert_eq!(gist(&format!("{short}\nTests: 2 passed\nForce exiting Jest\n")), short);
        assert_eq!(gist("sh: 1: ava: not found\n"), "sh: 1: ava: not found");
    }
}
