//! The evaluators that are plugins. All are fetched and checked before any scenario runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::discover::Scenario;
use super::format::Evaluator;
use super::workspace::Snapshot;
use crate::config::lock;
use crate::domain::text::decode;
use crate::domain::{Problem, Progress};
use crate::language;
use crate::plugin::share::Shelf;
use crate::plugin::{Consent, Kind, Member, Scene, Team, builtin};
use crate::tools::Cache;

pub struct Evaluators {
    /// By reference.
    members: BTreeMap<String, Member>,
    cache: Cache,
    progress: Progress,
}

impl Evaluators {
    pub async fn gather(
        root: &Path,
        scenarios: &[&Scenario],
        consent: &Consent,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Self> {
        let (shelf, mut members) =
            (Shelf::new(root, lock::read(root)?, cache, progress), BTreeMap::new());
        for scenario in scenarios {
            for Evaluator { plugin, settings } in
                scenario.steps.iter().flat_map(|(step, _)| &step.expect.evaluators)
            {
                let checked = async {
                    let member = Member::of(shelf.get(plugin.get_ref(), builtin::PLUGINS).await?)?;
                    let kind = member.manifest.kind;
                    ensure!(
                        kind == Kind::Evaluator,
                        Problem::input(
                            format!("`{}` is a {kind}", member.manifest.name),
                            "name an evaluator"
                        )
                    );
                    member.manifest.settle(Some(settings)).map(|_| member)
                };
                members.insert(
                    plugin.get_ref().to_string(),
                    checked.await.with_context(|| format!("cannot use {}", scenario.file))?,
                );
            }
        }
        consent.obtain(&Vec::from_iter(members.values().cloned()), false)?;
        Ok(Self { members, cache: cache.clone(), progress: progress.clone() })
    }

    /// Its name, its score, and what it said. One that is stopped scores 0.
    pub async fn evaluate(
        &self,
        evaluator: &Evaluator,
        step: &Value,
        files: &Snapshot,
    ) -> Result<(String, f64, String)> {
        let mut member = self.members[&evaluator.plugin.get_ref().to_string()].clone();
        member.settings = member.manifest.settle(Some(&evaluator.settings))?;
        let shown =
            files.iter().filter(|(path, _)| !path.split('/').any(|part| part.starts_with('.')));
        let sources = Arc::new(
            shown
                .map(|(path, bytes)| (path.clone(), decode(bytes).replace("\r\n", "\n")))
                .collect(),
        );
        let scene = Scene {
            dialect: language::dialect(step["results"]["language"].as_str())?,
            model_continues: false,
            sources,
        };
        let team = Team::load(std::slice::from_ref(&member), &scene, &self.cache, &self.progress)?;
        let (score, notes) = team.evaluate(step.to_string().into()).await?;
        let stopped = team.standings().into_iter().filter_map(|one| one.stopped);
        Ok((
            member.manifest.name,
            score.unwrap_or(0.0),
            Vec::from_iter(notes.into_iter().chain(stopped)).join("; "),
        ))
    }
}
