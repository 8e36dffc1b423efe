//! Gets the plugins of a run: resolved, held to the lockfile, agreed to, and loaded.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::setup::Choices;
use super::workbench::Workbench;
use crate::config::{Reference, lock};
use crate::domain::{Event, Problem, Progress};
use crate::plugin::share::Shelf;
use crate::plugin::{Kind, Permission, Roster, Scene, Team};
use crate::tools::Cache;

impl Choices {
    pub async fn roster(
        &self,
        root: &Path,
        locked: bool,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Roster> {
        let shelf = Shelf::new(root, lock::read(root)?, cache, progress);
        let roster = Roster::gather(&shelf, &self.settings, self.spec.completes()).await?;
        let stale = |why: String| {
            Problem::input(
                format!("testwright.lock is stale: {why}"),
                "run `testwright update`, and commit the result",
            )
        };
        for key in roster.pins.keys().filter(|key| !shelf.lock.contains_key(*key)) {
            if locked {
                bail!(stale(format!("it does not pin `{key}`")));
            } else if Reference::from(key.clone()).is_shared() && !key.contains("@sha256:") {
                progress(Event::Warning(format!(
                    "`{key}` is not pinned; `testwright add` pins it"
                )));
            }
        }
        let unused = shelf.lock.keys().find(|key| !roster.pins.contains_key(*key));
        if let Some(key) = unused.filter(|_| locked && !self.strategy_given) {
            bail!(stale(format!("it pins `{key}`, which is not in use")));
        }
        Ok(roster)
    }

    pub fn team(
        &self,
        roster: &Roster,
        workbench: &Workbench,
        progress: &Progress,
    ) -> Result<Team> {
        let language = &workbench.language;
        // Collectors are handed theirs when they are called.
        let reads = roster
            .members
            .iter()
            .filter(|one| one.manifest.kind != Kind::Collector)
            .any(|one| one.manifest.permissions.contains(&Permission::Sources));
        let scene = Scene {
            dialect: language.dialect(),
            model_continues: self.spec.continues(),
            sources: Arc::new(if reads { language.sources() } else { Default::default() }),
        };
        Team::load(&roster.members, &scene, &workbench.cache, progress)
    }
}
