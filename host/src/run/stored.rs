//! What can be made of a finished run: reports, and a file of its answers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::setup::{Choices, Setup};
use crate::config::Settings;
use crate::domain::{Coverage, Problem, Progress};
use crate::language;
use crate::plugin::{Consent, Kind, Scene, Sources, Standing, Team};
use crate::store::{Record, Recording, Store, last_results, recording};
use crate::tools::Cache;

/// Stores a run, and hands it to the collectors. Gives their files, from the package's folder.
pub(super) async fn publish(
    setup: &Setup,
    document: &Value,
    coverage: &Coverage,
) -> Result<Vec<String>> {
    let Setup { store, team, workbench, .. } = setup;
    let (package, sources) = (&workbench.language, workbench.language.sources());
    let covered = sources.iter().filter(|(path, _)| coverage.shape(path).is_some());
    store.keep(Record::Sources, &std::collections::BTreeMap::from_iter(covered))?;
    store.keep(Record::Results, document)?;
    // Those of an earlier run would pass for this one's.
    let reports = store.open_reports(true)?;
    let written = team.collect(document.to_string().into(), sources.into(), &reports).await?;
    Ok(written.iter().filter_map(|path| package.relative(path)).collect())
}

/// Those that the package at `root` has, and no other plugins.
pub async fn collectors(
    root: &Path,
    given: Settings,
    language: Option<&str>,
    consent: &Consent,
    cache: &Cache,
    progress: &Progress,
) -> Result<Team> {
    let mut roster = Choices::settle(root, given)?.roster(root, false, cache, progress).await?;
    roster.members.retain(|member| member.manifest.kind == Kind::Collector);
    consent.obtain(&roster.members, false)?;
    let scene = Scene {
        dialect: language::dialect(language)?,
        model_continues: false,
        sources: Arc::default(),
    };
    Team::load(&roster.members, &scene, cache, progress)
}

/// Runs the collectors on the last run. Gives their files, and how each of them fared.
pub async fn report(
    path: &Path,
    given: Settings,
    consent: &Consent,
    cache: &Cache,
    progress: &Progress,
) -> Result<(Vec<PathBuf>, Vec<Standing>)> {
    let root = language::root_of(path)?;
    let (document, store) = (last_results(&root)?, Store::open(&root)?);
    let team =
        collectors(&root, given, document["language"].as_str(), consent, cache, progress).await?;
    // Coverage is of the files as they were. The package may not even load by now.
    let mut sources = language::sources(path).unwrap_or_default();
    sources.extend(store.record::<Sources>(Record::Sources)?.unwrap_or_default());
    let _lock = store.lock().await?;
    let written = team
        .collect(document.to_string().into(), sources.into(), &store.open_reports(false)?)
        .await?;
    Ok((written, team.standings()))
}

/// Writes the answers of the last run, or `all` that are stored. Gives the file, and how many.
pub fn export(path: &Path, output: Option<&Path>, all: bool) -> Result<(PathBuf, usize)> {
    let root = language::root_of(path)?;
    let store = Store::open(&root)?;
    let mut answers = store.answers()?;
    if !all {
        let used: std::collections::HashSet<String> =
            store.record(Record::Used)?.unwrap_or_default();
        answers.0.retain(|key, _| used.contains(key));
    }
    ensure!(
        !answers.0.is_empty(),
        Problem::input(
            format!("the last run in {} used no answers", root.display()),
            "run `testwright generate` with a model first, or pass --all"
        )
    );
    let usual = Settings::of_package(&root)?.answers.unwrap_or(root.join(recording::USUAL_FILE));
    ensure!(
        output.is_some()
            || usual
                .parent()
                .and_then(|folder| folder.canonicalize().ok())
                .is_some_and(|folder| folder.starts_with(&root)),
        Problem::input(
            "`answers` in testwright.toml is in no folder of the package",
            "name the file to write with --output"
        )
    );
    let is_free = || usual.symlink_metadata().is_err() || Recording::read(&usual).is_ok();
    let mut inside = usual.strip_prefix(&root).into_iter().flatten();
    ensure!(
        output.is_some() || is_free() && !inside.any(|name| name.eq_ignore_ascii_case(".git")),
        Problem::input(
            format!("{} is no file of answers, and is left as it is", usual.display()),
            "name the file to write with --output, or another as `answers` in testwright.toml"
        )
    );
    let file = output.map_or(usual, Path::to_owned);
    answers.write(&file).map(|()| (file, answers.0.len()))
}
