//! Runs a plugin on its fixtures, through the same calls and limits as a real run.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use similar::TextDiff;

use super::fixture::{Behaviour, Fixture, Proposal};
use super::{Built, Project};
use crate::config::document;
use crate::domain::text::decode;
use crate::domain::{Advice, Dialect, Problem, Progress, Stage};
use crate::plugin::component::Compiled;
use crate::plugin::{Kind, Plugin, Plugins, Scene, Team};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trials {
    /// To compile the component, or to get it from the cache.
    pub load_seconds: f64,
    pub results: Vec<Trial>,
}

#[derive(Serialize)]
pub struct Trial {
    pub file: String,
    /// From what was expected to what it did. None if they are the same.
    pub diff: Option<String>,
    /// Inside the plugin's calls.
    pub seconds: f64,
}

impl Project {
    /// With `update`, what it did becomes what is expected.
    pub async fn test(
        &self,
        Built { compiled, load_seconds }: Built,
        update: bool,
        dialect: fn(Option<&str>) -> Result<Dialect>,
        progress: &Progress,
    ) -> Result<Trials> {
        let entries = walkdir::WalkDir::new(self.folder.join("tests")).sort_by_file_name();
        let files = entries.into_iter().flatten().map(walkdir::DirEntry::into_path);
        let files: Vec<_> = files
            .filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")))
            .collect();
        ensure!(
            !files.is_empty(),
            Problem::input(
                "there are no .toml files in tests/",
                "`testwright plugin record` saves one from a run"
            )
        );
        let mut trials = Trials { load_seconds, results: Vec::new() };
        for file in files {
            let name = file.strip_prefix(&self.folder)?.display().to_string();
            let fixture: Fixture = document::read(&file)?;
            let tried = async {
                let dialect = dialect(fixture.function.language.as_deref())?;
                self.try_one(&fixture, &file, (&compiled, dialect), progress).await
            };
            let (done, seconds) = tried.await.with_context(|| format!("cannot use {name}"))?;
            let written =
                |behaviour| toml::to_string(&Fixture { expected: behaviour, ..Fixture::default() });
            let same = fixture.expected.as_ref() == Some(&done);
            let (old, new) = (written(fixture.expected)?, written(Some(done))?);
            if update && !same {
                let mut new: toml_edit::DocumentMut = new.parse()?;
                document::edit(&file, |document| {
                    document.remove("expected");
                    new.remove("version");
                    // As text at the end, since a moved table would keep its old place.
                    let comments = document.trailing().as_str().unwrap_or("").trim_end();
                    document.set_trailing(format!("{comments}\n{}", new.to_string().trim_start()));
                })?;
            }
            let body = |text: &str| {
                text.split_once('\n').map_or("", |(_, rest)| rest.trim_start()).to_owned()
            };
            let diff = || TextDiff::from_lines(body(&old), body(&new)).unified_diff().to_string();
            trials.results.push(Trial { file: name, diff: (!same).then(diff), seconds });
        }
        Ok(trials)
    }

    async fn try_one(
        &self,
        fixture: &Fixture,
        file: &Path,
        (compiled, dialect): (&Compiled, Dialect),
        progress: &Progress,
    ) -> Result<(Behaviour, f64)> {
        let sources = Arc::new(fixture.sources.clone());
        let scene = Scene { dialect, model_continues: fixture.prompt.model_continues, sources };
        let settings = self.manifest.settle(Some(&fixture.settings))?;
        let team =
            Team(vec![Plugin::new(&self.manifest, settings, compiled.clone(), &scene, progress)]);
        let (plugin, prompt, attempt) = (&team.0[0], fixture.prompt(), fixture.attempt());
        let (mut done, began) = (Behaviour::default(), Instant::now());
        match self.manifest.kind {
            Kind::Refiner => {
                let usual = if attempt.is_some() { "failed" } else { "start" };
                let stage = fixture.stage.as_deref().unwrap_or(usual);
                let stage =
                    Stage::named(stage).filter(|one| plugin.minds(*one)).with_context(|| {
                        Problem::input(
                            format!("the plugin is never called at the stage `{stage}`"),
                            "add it to `stages` in plugin.toml, or give the fixture an [attempt]",
                        )
                    })?;
                let Advice { prompts, actions, .. } = plugin.advise(&fixture.turn(stage)).await?;
                done.proposals =
                    prompts.iter().map(|next| Proposal::between(&prompt, next)).collect();
                done.actions = actions;
            }
            Kind::Template => {
                done.messages =
                    team.render(&prompt).await?.map(|all| all.messages).unwrap_or_default();
                if let Some(attempt) = attempt {
                    done.code = team.extract(&prompt, &attempt.answer).await?;
                }
            }
            Kind::Evaluator => {
                (done.score, done.annotations) =
                    team.evaluate(beside(file, "step", &fixture.step)?.into()).await?
            }
            Kind::Collector => {
                let results = beside(file, "results", &fixture.results)?;
                let files = plugin.collect(results.into(), None).await?.into_iter().flatten();
                let text = |bytes: Vec<u8>| {
                    String::from_utf8(bytes)
                        .unwrap_or_else(|odd| crate::plugin::share::sha256(odd.as_bytes()))
                };
                done.files = files.map(|(path, bytes)| (path, text(bytes))).collect();
            }
        }
        done.stopped = plugin.stopped.get().cloned();
        Ok((done, began.elapsed().as_secs_f64()))
    }
}

/// The text of the file that a fixture names under `key`.
fn beside(fixture: &Path, key: &str, name: &Option<String>) -> Result<String> {
    let problem = || {
        Problem::input(
            format!("cannot read its {key}"),
            format!("set `{key}` to a JSON file beside it"),
        )
    };
    let file = fixture.with_file_name(name.as_ref().with_context(problem)?);
    Ok(decode(&fs::read(file).with_context(problem)?))
}
