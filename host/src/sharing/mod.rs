//! Installs, lists and publishes plugins and strategies. A refusal leaves every file as it was.

mod publish;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::config::{self, Lock, Reference, Settings, lock};
use crate::domain::{Problem, Progress};
use crate::language;
use crate::plugin::share::{Artifact, Shelf};
use crate::plugin::{Consent, Manifest, Member, Roster, Scene, Team, builtin};
use crate::tools::Cache;

/// What these commands need of the machine.
pub struct Desk {
    pub cache: Cache,
    pub progress: Progress,
}

/// A plugin or a strategy, as the user is told of it.
#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub about: About,
    pub reference: String,
    /// Where this very content is.
    pub source: String,
    pub digest: String,
    pub size: usize,
    pub pinned: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum About {
    Plugin(Manifest),
    Strategy { name: String, kind: &'static str },
}

fn listed(shelf: &Shelf, about: About, artifact: &Artifact) -> Listed {
    let reference = shelf.key(&artifact.reference);
    Listed {
        about,
        pinned: shelf.lock.contains_key(&reference),
        reference,
        source: shelf.key(&artifact.source),
        digest: artifact.digest.clone(),
        size: artifact.bytes.len(),
    }
}

fn list(shelf: &Shelf, roster: &Roster) -> Vec<Listed> {
    let strategies = roster.strategies.iter().map(|(name, artifact)| {
        listed(shelf, About::Strategy { name: name.clone(), kind: "strategy" }, artifact)
    });
    let plugins = roster
        .members
        .iter()
        .map(|one| listed(shelf, About::Plugin(one.manifest.clone()), &one.artifact));
    strategies.chain(plugins).collect()
}

/// Either kind of thing.
async fn get(shelf: &Shelf<'_>, reference: &Reference) -> Result<Artifact> {
    let is_strategy = builtin::STRATEGIES.iter().any(|(name, _)| *name == reference.to_string());
    shelf.get(reference, if is_strategy { builtin::STRATEGIES } else { builtin::PLUGINS }).await
}

async fn of_strategy(shelf: &Shelf<'_>, reference: &Reference) -> Result<Roster> {
    Roster::gather(
        shelf,
        &Settings { strategy: Some(reference.clone()), ..Settings::default() },
        false,
    )
    .await
}

impl Desk {
    fn shelf<'a>(&'a self, root: &'a Path, lock: Lock) -> Shelf<'a> {
        Shelf::new(root, lock, &self.cache, &self.progress)
    }

    /// Compiles them, which finds what a manifest cannot show. None is called.
    fn check(&self, members: &[Member]) -> Result<()> {
        let scene = Scene {
            dialect: language::dialect(None)?,
            model_continues: false,
            sources: Default::default(),
        };
        Team::load(members, &scene, &self.cache, &self.progress).map(drop)
    }

    pub async fn list(&self, package: &Path) -> Result<Vec<Listed>> {
        let root = language::root_of(package)?;
        let shelf = self.shelf(&root, lock::read(&root)?);
        Ok(list(&shelf, &Roster::gather(&shelf, &Settings::of_package(&root)?, false).await?))
    }

    /// A plugin, or a strategy and all that it uses.
    pub async fn inspect(&self, reference: &Reference) -> Result<Vec<Listed>> {
        let here = std::env::current_dir()?;
        if let Reference::BuiltIn(name) = reference
            && lock::read(&here)?.values().any(|pin| pin.name == *name)
        {
            let mut added = self.list(&here).await?;
            added.retain(|one| match &one.about {
                About::Plugin(Manifest { name: own, .. }) | About::Strategy { name: own, .. } => {
                    own == name
                }
            });
            return Ok(added);
        }
        let shelf = self.shelf(&here, Lock::new());
        let artifact = get(&shelf, reference).await?;
        if artifact.is_strategy() {
            return Ok(list(&shelf, &of_strategy(&shelf, reference).await?));
        }
        let Member { artifact, manifest, .. } = Member::of(artifact)?;
        Ok(vec![listed(&shelf, About::Plugin(manifest), &artifact)])
    }

    /// It takes the place of the strategy, or of a plugin with its name. Gives what it brought.
    pub async fn add(
        &self,
        package: &Path,
        reference: &Reference,
        consent: &Consent,
    ) -> Result<Vec<Listed>> {
        let root = language::root_of(package)?;
        let (mut settings, mut shelf) =
            (Settings::of_package(&root)?, self.shelf(&root, lock::read(&root)?));
        let key = shelf.key(reference);
        // A file is added as it is now. A tag that has moved waits for `update`.
        shelf.lock.retain(|pinned, _| *pinned != key || reference.is_shared());
        let artifact = get(&shelf, reference).await?;
        let (members, brought) = if artifact.is_strategy() {
            settings.strategy = Some(reference.clone());
            let roster = of_strategy(&shelf, reference).await?;
            let brought = list(&shelf, &roster);
            ([roster.members, roster.reserves].concat(), brought)
        } else {
            let member = Member::of(artifact)?;
            let mut older = Vec::new();
            for old in &settings.plugins {
                older.push(
                    shelf.key(old) == key
                        || name_of(&shelf, old).await.as_ref() == Some(&member.manifest.name),
                );
            }
            match older.iter().position(|&is_older| is_older) {
                Some(place) => settings.plugins[place] = reference.clone(),
                None => settings.plugins.push(reference.clone()),
            }
            let brought = listed(&shelf, About::Plugin(member.manifest.clone()), &member.artifact);
            (vec![member], vec![brought])
        };
        let roster = Roster::gather(&shelf, &settings, false).await?;
        self.check(&members)?;
        consent.obtain(&members, true)?;
        save(&root, &settings, &roster.pins).map(|()| brought)
    }

    pub async fn remove(&self, package: &Path, name: &str) -> Result<()> {
        let root = language::root_of(package)?;
        let (mut settings, shelf) =
            (Settings::of_package(&root)?, self.shelf(&root, lock::read(&root)?));
        let (key, mut names, mut found) = (shelf.key(&name.to_owned().into()), Vec::new(), None);
        for reference in settings.plugins.iter().chain(&settings.strategy) {
            let known = name_of(&shelf, reference).await.unwrap_or(shelf.key(reference));
            if known == name || shelf.key(reference) == key {
                found = Some((reference.clone(), known));
                break;
            }
            names.push(known);
        }
        let hint = match names.join(", ") {
            none if none.is_empty() => "nothing has been added".to_owned(),
            some => format!("what has been added is: {some}"),
        };
        let (gone, name) = found
            .context(Problem::input(format!("testwright.toml does not name `{name}`"), hint))?;
        settings.plugins.retain(|plugin| *plugin != gone);
        settings.strategy.take_if(|strategy| *strategy == gone);
        let chosen = settings.settings.remove(&name);
        let roster = Roster::gather(&shelf, &settings, false).await?;
        // The strategy may have a plugin of that name too.
        if roster.members.iter().any(|member| member.manifest.name == name) {
            settings.settings.extend(chosen.map(|chosen| (name, chosen)));
        }
        save(&root, &settings, &roster.pins)
    }

    /// Pins what the references lead to now: all, or those with these names. Gives what changed.
    pub async fn update(
        &self,
        package: &Path,
        names: &[String],
        consent: &Consent,
    ) -> Result<Vec<Listed>> {
        let root = language::root_of(package)?;
        let (settings, old) = (Settings::of_package(&root)?, lock::read(&root)?);
        for name in names {
            ensure!(
                old.values().any(|pin| pin.name == *name),
                Problem::input(
                    format!("testwright.lock does not pin `{name}`"),
                    "`testwright plugin list` shows the names"
                )
            );
        }
        let mut kept = old.clone();
        kept.retain(|_, pin| !names.is_empty() && !names.contains(&pin.name));
        let shelf = self.shelf(&root, kept);
        let roster = Roster::gather(&shelf, &settings, false).await?;
        let mut changed = list(&shelf, &roster);
        changed.retain(|one| {
            old.get(&one.reference).map(|pin| &pin.digest)
                != roster.pins.get(&one.reference).map(|pin| &pin.digest)
        });
        let members = [roster.members, roster.reserves].concat();
        self.check(&members)?;
        consent.obtain(&members, true)?;
        lock::write(&root, &roster.pins).map(|()| changed)
    }
}

/// From the lockfile if it can be, since what is being replaced or removed may be broken.
async fn name_of(shelf: &Shelf<'_>, reference: &Reference) -> Option<String> {
    match shelf.lock.get(&shelf.key(reference)) {
        Some(pin) => Some(pin.name.clone()),
        None => Some(Member::of(get(shelf, reference).await.ok()?).ok()?.manifest.name),
    }
}

/// A pin that nothing uses does no harm, so the lockfile goes first.
fn save(root: &Path, settings: &Settings, pins: &Lock) -> Result<()> {
    lock::write(root, pins)?;
    config::write_plugins(root, settings)
}
