//! Runs tests under the package's own runner and settings, in a confined copy of the package.

mod checkers;
mod commands;
mod copy;
mod types;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::JavaScript;
use super::compiler::Counts;
use super::package::{SUITE_FOLDER, read_source};
use super::syntax::quote;
use crate::domain::Framework;
use crate::domain::text::{clip, shell_word};
use crate::language::{Advice, Placed, Rehearsal, Survey, Unchecked};
use crate::sandbox::Report;
use copy::Copy;

const TALLY: &str = include_str!("../../../../node/native/tally.js");

const REHEARSAL_LIMIT: Duration = Duration::from_secs(120);

impl JavaScript {
    pub async fn survey(&self, limit: Duration) -> Result<Survey> {
        let has_tests = self.package.existing_tests().next().is_some();
        let Some(command) = self.own_command() else { return Ok(Survey::default()) };
        if !has_tests && !self.package.framework().is_run_by(&command) {
            return Ok(Survey::default());
        }
        let copy = Copy::of(self)?;
        if has_tests {
            self.instrument(&copy).await?;
        }
        self.add_canary(&copy)?;

        let report = copy.run(self, &command, limit).await?;
        let counts: Counts = copy
            .read("tally")
            .unwrap_or_default()
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect();
        let coverage =
            Some(self.coverage([&merged(counts)])).filter(|coverage| coverage.reached() > 0);
        let trouble = match (report.exit, &coverage) {
            _ if !has_tests => None,
            (Some(0), Some(_)) => None,
            (Some(0), None) => Some(format!(
                "`{command}` reaches none of the package's code, so its tests do not count"
            )),
            (None, _) => Some(format!(
                "`{command}` was stopped after {} s, so only part of its coverage counts",
                limit.as_secs()
            )),
            (Some(_), Some(_)) => Some(format!(
                "`{command}` fails in the sandbox; what it reaches counts all the same"
            )),
            (Some(_), None) => Some(format!(
                "`{command}` cannot be run, so the package's own tests do not count: {}",
                last_words(&report)
            )),
        };
        let (troubles, reaches_suite) = (Vec::from_iter(trouble), copy.read("reached").is_some());
        Ok(Survey { coverage, troubles, reaches_suite, ..Survey::default() })
    }

    /// A test in the suite's folder that needs nothing of the package, and leaves a mark.
    fn add_canary(&self, copy: &Copy) -> Result<()> {
        let (style, mark) =
            (self.package.style, quote(&copy.top.join("reached").display().to_string()));
        let fs = if style.esm {
            "import * as fs from 'node:fs';"
        } else {
            "const fs = require('node:fs');"
        };
        let source = format!("{fs}\nit('runs', () => {{ fs.writeFileSync({mark}, ''); }});");
        let canary = self.draft(&[Placed { group: "canary".to_owned(), source }]).text;
        copy.write(format!("{SUITE_FOLDER}/canary.test.{}", style.extension), &canary)
    }

    /// Whether the runner can pass any test at all in the sandbox.
    async fn runner_works(&self, command: &str) -> Result<bool> {
        let copy = Copy::of(self)?;
        self.add_canary(&copy)?;
        Ok(copy.run(self, command, REHEARSAL_LIMIT).await?.exit == Some(0))
    }

    async fn instrument(&self, copy: &Copy) -> Result<()> {
        let tests: std::collections::HashSet<_> = self.package.existing_tests().collect();
        let call =
            format!("__testwrightTally({},", quote(&copy.top.join("tally").display().to_string()));
        for file in self.package.tree.files.iter().filter(|file| !tests.contains(file)) {
            let Some(name) = self.package.covered(file).filter(|name| !name.contains(".config."))
            else {
                continue;
            };
            let Ok(source) = read_source(file) else { continue };
            if let Some(code) = self.instrumented(file, &source).await? {
                let code = code.replace("__testwright.counters(", &call);
                // Counters do not type-check, and nothing may come before a `#!` line.
                let start = if code.starts_with("#!") { "" } else { "// @ts-nocheck\n" };
                copy.write(name, &format!("{start}{code}\n{TALLY}"))?;
            }
        }
        Ok(())
    }

    pub async fn rehearse(
        &self,
        files: &[(PathBuf, String)],
        survey: &Survey,
    ) -> Result<Rehearsal> {
        let (command, runner) =
            (self.suite_command(survey.reaches_suite), self.package.framework().name());

        // Our own mocha stands in for the package's.
        if let Some(tool) = self.missing_tools(&command).into_iter().find(|tool| *tool != "mocha") {
            return Ok(Rehearsal::Unchecked(Unchecked::left_out(
                runner,
                format!("{tool} is not installed"),
            )));
        }
        let copy = Copy::of(self)?;
        for (path, text) in files {
            copy.write(path.strip_prefix(&self.package.root)?, text)?;
        }
        let output = shell_word(&copy.top.join("report").display().to_string());
        let commands = match self.package.framework() {
            Framework::Mocha => vec![format!("{command} --reporter json --reporter-option output={output}")],
            Framework::Node => {
                let reporter = shell_word(&self.toolbox.command("native/reporter.js")[1]);
                vec![command.replacen("--test", &format!("--test --test-reporter={reporter} --test-reporter-destination={output}"), 1)]
            }
            Framework::Vitest => ["", " --sequence.shuffle.tests --sequence.seed=1"].map(|order| format!("{command} --coverage.enabled=false --reporter=json --outputFile={output}{order}")).into(),
            Framework::Jest => ["", " --randomize --seed=1"].map(|order| format!("{command} --json --outputFile={output}{order}")).into(),
        };
        for (number, reporting) in commands.iter().enumerate() {
            let report =
                copy.run(self, &format!("rm -f {output}\n{reporting}"), REHEARSAL_LIMIT).await?;
            let cases = cases(
                &copy
                    .read("report")
                    .and_then(|text| serde_json::from_str(&text).ok())
                    .unwrap_or(json!({})),
            );
            let failed: Vec<_> = cases
                .iter()
                .filter(|(_, passed)| !passed)
                .map(|(title, _)| title.clone())
                .collect();
            if !failed.is_empty()
                && (failed.len() < cases.len() || self.runner_works(&command).await?)
            {
                return Ok(Rehearsal::Failed(failed));
            } else if let Some(stopped) = Unchecked::stopped(runner, &report) {
                return Ok(Rehearsal::Unchecked(stopped));
            }
            // An old runner may not know how to shuffle, and then runs nothing.
            if (number == 0 || !cases.is_empty()) && (cases.is_empty() || report.exit != Some(0)) {
                let why = format!("it ends with: {}", last_words(&report));
                return Ok(Rehearsal::Unchecked(Unchecked::failed(runner, why)));
            }
        }
        Ok(Rehearsal::Passed)
    }

    pub fn advise(&self, survey: &Survey) -> Advice {
        let plain = self.suite_command(survey.reaches_suite);
        let missing = self.missing_tools(&plain);
        // npx can fetch mocha by itself.
        let install = if missing.iter().all(|tool| *tool == "mocha") {
            String::new()
        } else {
            format!("npm install --save-dev {} && ", missing.join(" "))
        };
        let added = if missing.is_empty() { plain.clone() } else { commands::typed(&plain) };
        let old = self.own_command().and(self.package.manifest["scripts"]["test"].as_str());
        let script = old.map_or(added.clone(), |old| format!("{old} && {added}"));
        let reached = survey.reaches_suite || old.is_some_and(|old| old.contains(SUITE_FOLDER));
        Advice {
            command: install + &commands::typed(&plain),
            script: (!reached).then(|| format!("\"test\": {}", json!(script))),
        }
    }
}

/// One entry for each file.
fn merged(counts: Counts) -> Counts {
    let mut files = std::collections::BTreeMap::<_, Vec<_>>::new();
    counts.into_iter().for_each(|(file, rises)| files.entry(file).or_default().extend(rises));
    files.into_iter().collect()
}

/// Each case's whole title, and whether it passed, from a report in mocha's shape or in Jest's.
fn cases(report: &Value) -> Vec<(String, bool)> {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let mocha = [("passes", true), ("failures", false)].into_iter().flat_map(|(list, passed)| {
        items(&report[list])
            .filter_map(move |case| Some((case["fullTitle"].as_str()?.to_owned(), passed)))
    });
    let jest = items(&report["testResults"]).flat_map(|file| items(&file["assertionResults"])).map(
        |case| {
            let titles: Vec<_> = items(&case["ancestorTitles"])
                .chain([&case["title"]])
                .filter_map(Value::as_str)
                .filter(|title| !title.is_empty())
                .collect();
            (titles.join(" "), case["status"] != "failed")
        },
    );
    mocha.chain(jest).collect()
}

fn last_words(report: &Report) -> String {
    let lines: Vec<_> = report
        .output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("at "))
        .collect();
    let telling = lines.iter().find(|line| line.contains("Error")).or(lines.last());
    clip(telling.unwrap_or(&"no output"), 300)
}
