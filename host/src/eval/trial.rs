//! One run of one scenario: its steps, their checks, and the folder that it leaves.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use toml::Table;

use super::checks::{Check, Seen, check, figures};
use super::discover::{Scenario, overlay};
use super::format::{Action, Command, Figure, Step};
use super::outcome::{Annotation, Kind, Outcome, Touched, mean};
use super::workspace::{self, Snapshot, Workspace, changes};
use super::{Runner, Variant};
use crate::domain::text::{clip, decode};
use crate::language::Checker;
use crate::run::Workbench;
use crate::store::{Record, Store};
use crate::tools::{npm, write_atomically};

pub const OUTCOME: &str = "outcome.json";

struct Trial<'a> {
    runner: &'a Runner<'a>,
    scenario: &'a Scenario,
    variant: &'a Variant,
    number: usize,
    workspace: &'a Workspace,
    folder: PathBuf,
    outcome: Outcome,
}

impl Runner<'_> {
    /// None if it was interrupted. `place` is its folder, from that of the whole evaluation.
    pub(super) async fn run(
        &self,
        scenario: &Scenario,
        variant: &Variant,
        number: usize,
        place: String,
        interrupt: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        let folder = self.folder.join(&place);
        let _ = fs::remove_dir_all(&folder);
        write_atomically(&folder.join("log.txt"), b"")?;
        let mut outcome = Outcome { folder: place, ..Outcome::default() };
        let Some(prepared) = interrupt.run_until_cancelled(self.prepare(scenario)).await else {
            return Ok(None);
        };
        let error = match prepared {
            Err(error) => Some(error),
            Ok(workspace) => {
                let mut trial = Trial {
                    runner: self,
                    scenario,
                    variant,
                    number,
                    workspace: &workspace,
                    folder: folder.clone(),
                    outcome,
                };
                let ended = interrupt
                    .run_until_cancelled(tokio::time::timeout(scenario.timeout(), trial.steps()))
                    .await;
                outcome = trial.outcome;
                if let Ok(answers) = Store::open(&workspace.root).and_then(|store| store.answers())
                {
                    self.answers.add(answers).await?;
                }
                if self.options.keep {
                    workspace::copy(&workspace.root, &folder.join("workspace"))?;
                }
                let Some(ended) = ended else { return Ok(None) };
                ended
                    .unwrap_or_else(|_| {
                        Err(anyhow!(
                            "it did not end within {}",
                            humantime::format_duration(scenario.timeout())
                        ))
                    })
                    .err()
            }
        };
        match error {
            Some(error) => {
                (outcome.kind, outcome.error) = (Kind::Failed, Some(format!("{error:#}")))
            }
            None => outcome.score = mean(outcome.annotations.iter().map(|one| one.score)),
        }
        write_atomically(&folder.join(OUTCOME), &serde_json::to_vec_pretty(&outcome)?)?;
        Ok(Some(outcome))
    }

    async fn prepare(&self, scenario: &Scenario) -> Result<Workspace> {
        let Some((written, folder)) = &scenario.given.workspace else {
            bail!("it has no workspace")
        };
        let fetched = match &written.npm {
            Some(package) => Some(npm::fetch(package.get_ref(), &self.cache).await?),
            None => None,
        };
        let workspace = Workspace::new(fetched.as_deref().or(folder.as_deref()), &self.scratch)?;
        workspace.change(&written.remove, &written.files, &[]).map(|()| workspace)
    }
}

impl Trial<'_> {
    async fn steps(&mut self) -> Result<()> {
        for (number, (step, settings)) in (1..).zip(&self.scenario.steps) {
            self.log(&format!("== step {number}"))?;
            let checks = self
                .step(number, step, settings)
                .await
                .map_err(|error| error.context(format!("step {number}")))?;
            for (check, score, message) in checks {
                self.log(&format!("{check}: scored {score:.3} {message}"))?;
                self.outcome.annotations.push(Annotation { step: number, check, score, message });
            }
        }
        Ok(())
    }

    async fn step(
        &mut self,
        number: usize,
        step: &Step,
        settings: &Table,
    ) -> Result<Vec<(String, f64, String)>> {
        let (expect, folder) = (&step.expect, self.folder.join(format!("step-{number}")));
        let start = self.workspace.snapshot()?;
        self.workspace.change(&step.remove, &step.files, &step.edits)?;
        let before = self.workspace.snapshot()?;
        let old_diagnostics = self.diagnostics(&expect.no_new_diagnostics).await?;
        let (exit, output, results) = match step.run {
            Some(Action::Generate) => self.generate(step, settings, &folder).await?,
            Some(Action::Suite) => {
                let (exit, output) = self.bench().await?.run_suite().await?;
                self.log(&output)?;
                (exit, output, Value::Null)
            }
            None => (0, String::new(), Value::Null),
        };
        let after = self.workspace.snapshot()?;
        self.keep_files(number, &folder, &start, &after)?;
        let changes = changes(&before, &after);
        if !changes.is_empty() {
            self.outcome.kind = Kind::Edit;
        }

        let mut checks =
            Seen { exit, changes: &changes, files: &after, results: &results }.checks(expect);
        for command in &expect.commands {
            checks.push(self.command(command).await?);
        }
        for (mut old, new) in
            old_diagnostics.into_iter().zip(self.diagnostics(&expect.no_new_diagnostics).await?)
        {
            let fresh = new.into_iter().find(|one| {
                old.iter().position(|known| known == one).map(|at| old.swap_remove(at)).is_none()
            });
            checks.push(check("no-new-diagnostics", fresh));
        }
        let mut checks = Vec::from_iter(
            checks.into_iter().map(|(key, score, message)| (key.to_owned(), score, message)),
        );

        let text = |files: &Snapshot, path: &str| files.get(path).map(|bytes| decode(bytes));
        let files = changes.iter().map(|(path, tag)| json!({ "path": path, "tag": tag, "before": text(&before, path), "after": text(&after, path) }));
        let document = json!({
            "version": 1, "scenario": self.scenario.name, "step": number, "run": step.run, "exit": exit,
            "output": output, "files": Vec::from_iter(files), "results": results,
        });
        write_atomically(&folder.join("step.json"), document.to_string().as_bytes())?;
        for evaluator in &expect.evaluators {
            checks.push(self.runner.evaluators.evaluate(evaluator, &document, &after).await?);
        }
        Ok(checks)
    }

    async fn generate(
        &mut self,
        step: &Step,
        own: &Table,
        folder: &Path,
    ) -> Result<(i32, String, Value)> {
        let (root, mut settings) = (&self.workspace.root, self.scenario.given.settings.clone());
        [own, &self.variant.settings].into_iter().for_each(|more| overlay(&mut settings, more));
        let first = settings.get("seed").and_then(toml::Value::as_integer).unwrap_or(0);
        settings.insert("seed".into(), first.saturating_add(self.number as i64).into());
        if root.join(".testwright").exists() {
            Store::open(root)?.forget(Record::Results)?;
        }
        let (exit, output) = self
            .runner
            .generate(
                root,
                &settings,
                &self.variant.settings,
                step.update,
                &self.folder.join("log.txt"),
            )
            .await?;
        let Some(exit) = exit.filter(|exit| *exit <= 1 || *exit == step.expect.exit) else {
            self.outcome.environment = exit == Some(3);
            bail!("{}", clip(&failure(exit, &output), 4000));
        };
        let results = Store::open(root)?.record(Record::Results)?.unwrap_or(Value::Null);
        if let Some((wanted, found)) =
            self.scenario.given.language.zip(results["language"].as_str())
        {
            ensure!(
                wanted.name() == found,
                "the workspace is {found}, and the scenario says {}",
                wanted.name()
            );
        }
        self.outcome.probed |= results["summary"]["probe"].is_object();
        for (figure, value) in figures(&results) {
            let adds_up = !figure.is_percentage() && figure != Figure::Tests;
            let known = self.outcome.figures.entry(figure).or_default();
            *known = value + if adds_up { *known } else { 0.0 };
        }
        let reports = root.join(".testwright/reports");
        if !results.is_null() && reports.is_dir() {
            workspace::copy(&reports, &folder.join("reports"))?;
            let page =
                Some(folder.join("reports/html-report/index.html")).filter(|page| page.exists());
            self.outcome.reports.extend(page.and_then(|page| {
                Some(page.strip_prefix(&self.runner.folder).ok()?.to_str()?.to_owned())
            }));
        }
        Ok((exit, output, results))
    }

    async fn bench(&self) -> Result<Workbench> {
        let framework = self
            .scenario
            .given
            .settings
            .get("framework")
            .and_then(|name| name.clone().try_into().ok());
        Workbench::open(&self.workspace.root, framework, self.runner.machine).await
    }

    async fn command(&self, Command { run, exit: wanted, prints }: &Command) -> Result<Check> {
        let (exit, output) = self.bench().await?.shell(run).await?;
        self.log(&format!("$ {run}\n{output}"))?;
        let silent = prints
            .iter()
            .find(|part| !output.contains(*part))
            .map(|part| format!("`{run}` did not print `{part}`"));
        Ok(check(
            "commands",
            (exit != *wanted)
                .then(|| format!("`{run}` exited with {exit}, not {wanted}"))
                .or(silent),
        ))
    }

    async fn diagnostics(&self, checkers: &[Checker]) -> Result<Vec<Vec<String>>> {
        let mut all = Vec::new();
        for checker in checkers {
            all.push(
                self.bench().await?.diagnostics(*checker, &self.runner.machine.progress).await?,
            );
        }
        Ok(all)
    }

    fn keep_files(
        &mut self,
        step: usize,
        folder: &Path,
        before: &Snapshot,
        after: &Snapshot,
    ) -> Result<()> {
        for (path, tag) in changes(before, after) {
            for (side, files) in [("before", before), ("after", after)] {
                files
                    .get(path)
                    .into_iter()
                    .try_for_each(|bytes| write_atomically(&folder.join(side).join(path), bytes))?;
            }
            self.outcome.files.push(Touched { step, path: path.to_owned(), tag });
        }
        Ok(())
    }

    fn log(&self, text: &str) -> Result<()> {
        let shown = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}");
        Ok(writeln!(
            File::options().append(true).open(self.folder.join("log.txt"))?,
            "{}",
            shown.trim_end()
        )?)
    }
}

/// Why `generate` ended as it did, from what it printed.
fn failure(exit: Option<i32>, output: &str) -> String {
    let output = format!("\n{}", output.trim_end());
    let last = |kind: &str| Some(output.rsplit_once(&format!("\n{kind}: "))?.1);
    match (last("error"), exit, last("warning")) {
        (Some(error), ..) => error.to_owned(),
        (_, Some(3), Some(warning)) => format!("`generate` exited with 3: {warning}"),
        _ => "`generate` crashed".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_that_could_not_be_confirmed_is_no_crash() {
        let warned = "Trying mutants\nwarning: not confirmed\n";
        assert_eq!(failure(Some(3), warned), "`generate` exited with 3: not confirmed");
        assert_eq!(failure(Some(3), "error: no model\n"), "no model");
        assert_eq!(failure(None, warned), "`generate` crashed");
    }
}
