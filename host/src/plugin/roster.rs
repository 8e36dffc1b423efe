//! Works out which plugins a run uses, from its strategy and settings. None of them is compiled.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::builtin;
use super::manifest::{Kind, Manifest};
use super::share::{Artifact, Shelf};
use crate::config::{Lock, Pin, PluginSettings, Reference, Settings, Strategy, overlay};
use crate::domain::text::nearest;
use crate::domain::{Event, Problem};

const LONGEST_EXTENSION: usize = 8;

#[derive(Clone)]
pub struct Member {
    pub artifact: Artifact,
    pub manifest: Manifest,
    pub settings: BTreeMap<String, Value>,
}

pub struct Roster {
    /// With all that it extends worked in.
    pub strategy: Strategy,
    /// That one, then each that it extends, with their names.
    pub strategies: Vec<(String, Artifact)>,
    /// In the order in which they are asked.
    pub members: Vec<Member>,
    /// The template for the other kind of model, and any whose place a later one took.
    pub reserves: Vec<Member>,
    /// What the lockfile should hold.
    pub pins: Lock,
}

pub(super) fn unloadable(reference: &Reference) -> Problem {
    Problem::input(
        format!("cannot load plugin `{reference}`"),
        "a plugin is a component from `testwright plugin build`; see docs/plugins.md",
    )
}

impl Member {
    pub fn of(artifact: Artifact) -> Result<Self> {
        let manifest =
            Manifest::of(&artifact.bytes).with_context(|| unloadable(&artifact.reference))?;
        Ok(Self { settings: manifest.settle(None)?, artifact, manifest })
    }
}

impl Roster {
    pub async fn gather(shelf: &Shelf<'_>, settings: &Settings, completions: bool) -> Result<Self> {
        let chosen = settings.strategy.clone().unwrap_or(Reference::BuiltIn("default".into()));
        let mut roster = Self::of_strategy(shelf, chosen).await?;
        let strategy = roster.strategy.clone();
        let lists = [
            (vec![strategy.template(completions)], Some(Kind::Template)),
            (strategy.refiners.clone().unwrap_or_default(), Some(Kind::Refiner)),
            (strategy.collectors(), Some(Kind::Collector)),
            ([strategy.plugins.clone(), settings.plugins.clone()].concat(), None),
        ];
        for (references, kind) in lists {
            for reference in references {
                let member = roster.fetch(shelf, &reference, kind).await?;
                let namesake = |known: &&mut Member| known.manifest.name == member.manifest.name;
                match roster.members.iter_mut().find(namesake) {
                    Some(known) if known.manifest.kind != member.manifest.kind => {
                        let Manifest { name, kind, .. } = &known.manifest;
                        bail!(Problem::input(
                            format!(
                                "plugin `{reference}` is called `{name}`, and so is a {kind} that is in use"
                            ),
                            "a plugin can only replace one of its own kind; give it another name"
                        ))
                    }
                    Some(known) => roster.reserves.push(std::mem::replace(known, member)),
                    None => roster.members.push(member),
                }
            }
        }
        let other = strategy.template(!completions);
        if other != strategy.template(completions) {
            let member = roster.fetch(shelf, &other, Some(Kind::Template)).await?;
            roster.reserves.push(member);
        }
        roster.settle(shelf, &overlay(strategy.settings, settings.settings.clone()))?;
        Ok(roster)
    }

    async fn of_strategy(shelf: &Shelf<'_>, first: Reference) -> Result<Self> {
        let (mut whole, mut strategies, mut next) = (None::<Strategy>, Vec::new(), Some(first));
        while let Some(reference) = next {
            let (artifact, key) =
                (shelf.get(&reference, builtin::STRATEGIES).await?, shelf.key(&reference));
            let refusal = |what: &str, hint: &str| Problem::input(format!("`{key}` {what}"), hint);
            ensure!(
                artifact.is_strategy(),
                refusal("is a plugin, not a strategy", "give it to --plugin")
            );
            ensure!(
                strategies.len() <= LONGEST_EXTENSION,
                refusal("extends itself, or is more than 8 strategies deep", "check `extends`")
            );
            let mut strategy = Strategy::parse(&artifact.bytes, &key)?;
            for named in strategy.references() {
                *named = named.clone().beside(&artifact.source).with_context(|| {
                    refusal(
                        "cannot be used",
                        "its author should share it with `testwright plugin push`",
                    )
                })?;
            }
            let origin = reference.origin();
            let stem = origin.rsplit('/').next().and_then(|file| file.split('.').next());
            strategies.push((strategy.name.clone().unwrap_or(stem.unwrap_or("").into()), artifact));
            next = strategy.extends.clone();
            whole = Some(whole.map_or(strategy.clone(), |own| own.over(strategy)));
        }
        let pins =
            strategies.iter().filter_map(|(name, artifact)| pin(shelf, artifact, name, None));
        let (pins, strategy) = (pins.collect(), whole.unwrap_or_default());
        Ok(Self { strategy, strategies, members: Vec::new(), reserves: Vec::new(), pins })
    }

    async fn fetch(
        &mut self,
        shelf: &Shelf<'_>,
        reference: &Reference,
        wanted: Option<Kind>,
    ) -> Result<Member> {
        let member = Member::of(shelf.get(reference, builtin::PLUGINS).await?)?;
        let Manifest { name, version, kind, .. } = &member.manifest;
        if let Some(wanted) = wanted.filter(|wanted| wanted != kind) {
            bail!(Problem::input(
                format!("plugin `{}` is a {kind}, not a {wanted}", shelf.key(reference)),
                format!("list it as a {kind} in the strategy")
            ));
        }
        ensure!(
            *kind != Kind::Evaluator,
            Problem::input(
                format!("plugin `{}` is an evaluator", shelf.key(reference)),
                "name it under `evaluators` in a scenario"
            )
        );
        self.pins.extend(pin(shelf, &member.artifact, name, Some(version)));
        Ok(member)
    }

    fn settle(&mut self, shelf: &Shelf<'_>, chosen: &PluginSettings) -> Result<()> {
        for member in &mut self.members {
            member.settings = member.manifest.settle(chosen.get(&member.manifest.name))?;
        }
        let names =
            || self.members.iter().chain(&self.reserves).map(|one| one.manifest.name.as_str());
        for stray in chosen.keys().filter(|name| names().all(|known| known != *name)) {
            let what = format!("there are settings for `{stray}`, which is no plugin in use");
            match nearest(stray, names()) {
                Some(meant) => bail!(Problem::input(what, format!("did you mean `{meant}`?"))),
                None => (shelf.progress)(Event::Warning(what)),
            }
        }
        Ok(())
    }

    /// The files that share its strategy: the text, with all that it extends, and each plugin.
    pub fn bundle(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let (mut strategy, mut files) = (self.strategy.clone(), BTreeMap::new());
        strategy.name = self.strategies.first().map(|(name, _)| name.clone());
        let all = || self.members.iter().chain(&self.reserves);
        for reference in strategy.references().filter(|one| !matches!(one, Reference::BuiltIn(_))) {
            let Member { artifact, manifest, .. } = all()
                .find(|one| one.artifact.reference == *reference)
                .context("a plugin is missing")?;
            let file =
                format!("{}-{}.wasm", manifest.name, &artifact.digest["sha256:".len()..][..8]);
            *reference = Reference::File(file.clone().into());
            files.insert(file, artifact.bytes.to_vec());
        }
        let text = ("strategy.toml".to_owned(), toml::to_string(&strategy)?.into_bytes());
        Ok([text].into_iter().chain(files).collect())
    }
}

/// None for what is built in.
fn pin(
    shelf: &Shelf<'_>,
    artifact: &Artifact,
    name: &str,
    version: Option<&semver::Version>,
) -> Option<(String, Pin)> {
    let Artifact { reference, source, digest, .. } = artifact;
    let source = (source != reference).then(|| source.clone());
    let pin =
        Pin { name: name.to_owned(), version: version.cloned(), source, digest: digest.clone() };
    (!matches!(reference, Reference::BuiltIn(_))).then(|| (shelf.key(reference), pin))
}
