//! Saves a turn of a finished run as a fixture.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Project;
use super::fixture::{Asking, Fixture, Target, Tried};
use crate::config::document;
use crate::domain::Problem;
use crate::plugin::{Kind, Permission, Sources};
use crate::tools::write_atomically;

/// How much of the package's source goes into a fixture.
const SOURCE_BYTES: usize = 256 << 10;

pub struct RecordedTurn<'a> {
    /// A prompt's number, and after a dot that of a test which failed.
    pub id: String,
    pub prompt: &'a Value,
    pub test: Option<&'a Value>,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn turns(results: &Value) -> Vec<RecordedTurn<'_>> {
    let mut turns = Vec::new();
    for prompt in items(&results["prompts"]) {
        turns.push(RecordedTurn { id: prompt["id"].to_string(), prompt, test: None });
        let failed = items(&results["tests"]).filter(|test| {
            !test["failure"].is_null() && items(&test["prompts"]).any(|id| *id == prompt["id"])
        });
        turns.extend(failed.map(|test| RecordedTurn {
            id: format!("{}.{}", prompt["id"], test["id"]),
            prompt,
            test: Some(test),
        }));
    }
    turns
}

impl Project {
    /// For an evaluator. `folder` is one that `testwright eval` has left for a step.
    pub fn record_step(&self, folder: &Path) -> Result<PathBuf> {
        let read =
            || anyhow::Ok(serde_json::from_slice(&std::fs::read(folder.join("step.json"))?)?);
        let step = read().with_context(|| {
            Problem::input(
                format!("{} is no step of a scenario", folder.display()),
                "for an evaluator, name a folder such as step-1 that `testwright eval` has left",
            )
        })?;
        self.record(&step, "", || Ok(Sources::new()))
    }

    /// A collector has only one turn, the whole run, so it needs no `id`. Nor does an evaluator,
    /// for which `results` is a step's document.
    pub fn record(
        &self,
        results: &Value,
        id: &str,
        sources: impl FnOnce() -> Result<Sources>,
    ) -> Result<PathBuf> {
        let mut fixture = Fixture::default();
        let mut stem = "run".to_owned();
        if self.manifest.kind == Kind::Evaluator {
            stem = "step".to_owned();
        } else if self.manifest.kind != Kind::Collector {
            let turn =
                turns(results).into_iter().find(|turn| turn.id == id).with_context(|| {
                    Problem::input(
                        format!("the last run has no turn `{id}`"),
                        "leave it out to list them",
                    )
                })?;
            fixture = from_turn(results, &turn, self.manifest.kind)?;
            let name = fixture.function.path.rsplit('.').next().unwrap_or("");
            stem = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        }
        let files = (1..).map(|number| self.folder.join(format!("tests/{stem}-{number}.toml")));
        let file = files
            .into_iter()
            .find(|file| !file.exists() && !file.with_extension("json").exists())
            .unwrap_or_default();
        if matches!(self.manifest.kind, Kind::Collector | Kind::Evaluator) {
            let beside = file.with_extension("json");
            write_atomically(&beside, &serde_json::to_vec_pretty(results)?)?;
            *if stem == "step" { &mut fixture.step } else { &mut fixture.results } =
                beside.file_name().map(|name| name.display().to_string());
        }
        if self.manifest.permissions.contains(&Permission::Sources) {
            let name = fixture.function.path.rsplit('.').next().unwrap_or("");
            let (mut all, mut room) = (Vec::from_iter(sources()?), SOURCE_BYTES);
            all.sort_by_key(|(_, text)| !text.contains(name));
            all.retain(|(_, text)| room.checked_sub(text.len()).map(|left| room = left).is_some());
            fixture.sources = all.into_iter().collect();
        }
        fixture.version = document::VERSION;
        write_atomically(&file, toml::to_string(&fixture)?.as_bytes()).map(|()| file)
    }
}

fn from_turn(
    results: &Value,
    &RecordedTurn { prompt, test, .. }: &RecordedTurn,
    kind: Kind,
) -> Result<Fixture> {
    let function = items(&results["functions"]).find(|one| one["path"] == prompt["function"]);
    let function = function.context("its function is missing")?;
    let keys = ["path", "module", "doc", "body", "opening", "usages", "location", "facts"];
    let mut target: Value = keys.iter().map(|&key| (key, function[key].clone())).collect();
    (target["signature"], target["language"]) =
        (function["call"].clone(), results["language"].clone());

    let is_about_gaps =
        prompt["evidence"]["survivors"][0].is_object() && test.is_none() && kind == Kind::Refiner;
    let mut asking = json!({ "model-continues": results["modelContinues"] });
    // A refiner's first turn comes before any section is added.
    if test.is_some() || kind == Kind::Template {
        asking["lineage"] = prompt["provenance"][0]["lineage"].clone();
        asking["sections"] = prompt["sections"].clone();
    }
    let answer = &prompt["completions"][0]["text"];
    let attempt = match test {
        Some(test) => json!({
            "answer": answer, "source": test["source"], "verdict": test["verdict"],
            "failure-kind": test["failure"]["kind"], "failure-message": test["failure"]["message"],
        }),
        None if kind == Kind::Template => json!({ "answer": answer }),
        None => Value::Null,
    };
    Ok(Fixture {
        stage: is_about_gaps.then(|| "gaps".into()),
        function: Target::deserialize(target)?,
        prompt: Asking::deserialize(asking)?,
        evidence: Option::deserialize(&prompt["evidence"])?.unwrap_or_default(),
        attempt: Option::<Tried>::deserialize(attempt)?,
        ..Fixture::default()
    })
}
