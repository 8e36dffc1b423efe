//! Runs the package's own test, type and lint commands with the suite in place.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Copy;
use super::conform::marked;
use super::linters::is_linter;
use super::results::gist;
use super::types::verdict_of_tsc;
use crate::domain::Framework;
use crate::language::js::JavaScript;
use crate::language::js::package::is_typescript;
use crate::language::js::package::scripts::{self, Step};
use crate::language::private::keys::pattern;
use crate::language::{Audit, Objection, Unchecked};
use crate::sandbox::Report;

const TYPE_CHECKERS: &[&str] = &["tsc", "tsgo", "vue-tsc"];

/// These run the scripts of other packages, need what the sandbox does not have, or read no test.
const ELSEWHERE: &[&str] = &[
    "turbo",
    "lerna",
    "nx",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "git",
    "docker",
    "playwright",
    "cypress",
    "karma",
    "tsd",
    "exit",
    "cd",
];

pub fn is_checker(step: &Step) -> bool {
    is_linter(step.program())
        || TYPE_CHECKERS.contains(&step.program())
        || ["tslint", "tsd"].contains(&step.program())
}

/// All but those that run the tests under a runner that we know.
fn steps(js: &JavaScript, is_typed: bool) -> Vec<Step> {
    static CHECKS: LazyLock<Regex> = LazyLock::new(|| {
        let word =
            "(lint|eslint|biome|check|types?|type-?check|tsc|format|fmt|prettier|style|js|ts)";
        pattern(&format!("^(test:)?{word}([:-]{word})?$"))
    });
    let manifest = &js.package.manifest;
    let names = manifest["scripts"].as_object().into_iter().flat_map(|all| all.keys());
    let checks =
        names.filter(|name| CHECKS.is_match(name)).flat_map(|name| scripts::steps(manifest, name));
    // A runner that we know nothing of has been run with all of its script but the checkers.
    let is_run = js.own_launch().is_some_and(|launch| launch.runner.is_none());
    let of_test = scripts::steps(manifest, "test").into_iter();
    let of_test = of_test
        .filter(|step| is_checker(step) || !is_run && !step.text().contains("no test specified"));
    let mut all = Vec::new();
    for step in of_test.chain(checks) {
        let is_runner = Framework::ALL.iter().any(|runner| runner.place_in(&step).is_some());
        let only_writes = ["prettier", "oxfmt"].contains(&step.program())
            && step.words.iter().any(|word| word == "--write" || word == "-w");
        if !(is_runner || only_writes || ELSEWHERE.contains(&step.program()) || all.contains(&step))
        {
            all.push(step);
        }
    }
    let has_settings = js.package.root.join("tsconfig.json").is_file();
    if is_typed
        && has_settings
        && js.has_tsc()
        && !all.iter().any(|step| TYPE_CHECKERS.contains(&step.program()))
    {
        all.push(Step::of("tsc --noEmit"));
    }
    all
}

impl JavaScript {
    /// `files` are all that the suite will have, and this run writes the `new` ones.
    pub(super) async fn audit_files(
        &self,
        files: &[(PathBuf, String)],
        new: &[PathBuf],
    ) -> Result<Audit> {
        let new = Vec::from_iter(files.iter().filter(|(path, _)| new.contains(path)).cloned());
        let (mut audit, copy) = (self.audit_tests(files, &new).await?, Copy::of(self)?);
        files.iter().try_for_each(|(path, text)| copy.write(path, &marked(text)))?;
        let steps = steps(self, new.iter().any(|(path, _)| is_typescript(path)));
        let run = async |copy: &Copy, step: &Step| {
            let plain = if TYPE_CHECKERS.contains(&step.program())
                && !step.text().contains(" -b")
                && !step.text().contains("--build")
            {
                " --pretty false"
            } else {
                ""
            };
            copy.capture(self, &self.package.root, &format!("{}{plain} 2>&1", step.text())).await
        };
        let mut before: Option<(Copy, usize)> = None;
        for (at, step) in steps.iter().enumerate() {
            if !audit.objections.is_empty() {
                break;
            }
            let ((report, printed), command) = (run(&copy, step).await?, step.text());
            if report.exit == Some(0) {
                continue;
            } else if let Some(unchecked) = never_ran(&command, &report, &printed) {
                audit.unchecked.push(unchecked);
                continue;
            }
            let (bare, done) = match &mut before {
                Some(before) => before,
                None => before.insert((Copy::of(self)?, 0)),
            };
            // One that checks nothing may build what this one needs.
            for earlier in
                steps[std::mem::replace(done, at + 1)..at].iter().filter(|one| !is_checker(one))
            {
                run(bare, earlier).await?;
            }
            let (earlier, said) = run(bare, step).await?;
            let named = Vec::from_iter(
                new.iter()
                    .filter(|(path, _)| mentions(self, path, &printed).next().is_some())
                    .cloned(),
            );
            if earlier.exit != Some(0) {
                let verdict =
                    (step.program() == "tsc").then(|| verdict_of_tsc(&earlier, said.clone()));
                match verdict {
                    Some(Err(unchecked)) => audit.unchecked.push(unchecked),
                    _ => audit.failing.push(Unchecked::failed(&command, gist(&said))),
                }
            }
            // Where it names no file, and an older one of ours may be the cause, nothing can be said.
            let blamed = if named.is_empty() && earlier.exit == Some(0) { &new } else { &named };
            for (path, text) in blamed {
                let said = mentions(self, path, &printed).next().map_or_else(
                    || gist(&printed),
                    |(start, _)| {
                        gist(&String::from_iter(printed[start..].split_inclusive('\n').take(2)))
                    },
                );
                let titles = self.titles_named_in(path, &marked(text), &printed);
                let why = format!("`{command}` refuses it: {said}");
                audit.objections.extend(titles.into_iter().map(|title| Objection {
                    path: path.clone(),
                    title,
                    why: why.clone(),
                }));
            }
        }
        Ok(audit)
    }

    /// The whole titles of the tests at the lines that a tool names. All of them, where it names
    /// none or one outside them.
    pub(super) fn titles_named_in(&self, path: &Path, text: &str, printed: &str) -> Vec<String> {
        let tests = self.tests_by_line(text);
        let lines = Vec::from_iter(mentions(self, path, printed).flat_map(|(_, lines)| lines));
        let at = |line: &usize| {
            tests.iter().find(|(lines, _)| lines.contains(line)).map(|(_, title)| title.clone())
        };
        let named: Option<Vec<_>> = lines.iter().map(at).collect();
        named
            .filter(|named| !named.is_empty())
            .unwrap_or_else(|| tests.iter().map(|(_, title)| title.clone()).collect())
    }
}

pub(super) fn never_ran(command: &str, report: &Report, printed: &str) -> Option<Unchecked> {
    let is_missing = report.exit == Some(127);
    Unchecked::stopped(command, report)
        .or_else(|| is_missing.then(|| Unchecked::left_out(command, gist(printed))))
}

/// Each place at which a tool's output names a file, with the lines that it gives there.
fn mentions<'a>(
    js: &JavaScript,
    path: &Path,
    printed: &'a str,
) -> impl Iterator<Item = (usize, Vec<usize>)> + use<'a> {
    // As `a.ts(3,1)`, as `a.ts:3:1`, or in rows that start with `3:1` under the name.
    static LINES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A(?:[(:]\d+|(?:\r?\n[ \t]+(?:[✖⚠] +)?\d+:\d+.*)+)"));
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)(?:\A[(:]|^[ \t]+(?:[✖⚠] +)?)(\d+)"));
    let name = js.package.relative(path).unwrap_or_default();
    let starts = Vec::from_iter(printed.match_indices(&name).map(|(start, _)| start));
    starts.into_iter().map(move |start| {
        let rest = LINES.find(&printed[start + name.len()..]).map_or("", |found| found.as_str());
        (start, NUMBER.captures_iter(rest).filter_map(|one| one[1].parse().ok()).collect())
    })
}
