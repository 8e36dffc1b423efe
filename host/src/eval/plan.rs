//! Which scenarios are to run, and in which variants.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::discover::{self, Scenario};
use super::format::Glob;
use super::{Options, Variant};
use crate::domain::Problem;
use crate::domain::text::digest;

pub struct Plan {
    pub root: PathBuf,
    /// Whether `scenarios` are all that the root has.
    is_whole: bool,
    pub scenarios: Vec<Scenario>,
    pub variants: Vec<Variant>,
}

impl Plan {
    pub fn new(options: &Options) -> Result<Self> {
        let place = options.place.canonicalize().with_context(|| {
            Problem::input(
                format!("cannot open {}", options.place.display()),
                "name a folder of scenarios, or one scenario's file",
            )
        })?;
        let (root, common) = (
            discover::root_of(&place)?,
            Variant::default().and(options.set.iter().map(String::as_str))?,
        );
        let variants = options
            .compare
            .iter()
            .map(|name| Variant { name: name.clone(), ..common.clone() }.and(name.split(',')));
        let mut variants = variants.collect::<Result<Vec<_>>>()?;
        let differs =
            |one: &Variant, key: &str| one.settings.get(key) != variants[0].settings.get(key);
        ensure!(
            variants.iter().all(|one| differs(one, "model") || !differs(one, "base-url")),
            Problem::input(
                "answers are recorded under a model's name, so variants cannot differ only in `base-url`",
                "give the model on each server a name of its own"
            )
        );
        variants.extend(variants.is_empty().then_some(common));
        Ok(Self {
            scenarios: discover::scenarios(&root, &place)?,
            is_whole: root == place,
            root,
            variants,
        })
    }

    pub fn is_gone(&self, name: &str) -> bool {
        self.is_whole && self.scenarios.iter().all(|scenario| scenario.name != name)
    }

    pub fn chosen(&self, options: &Options) -> Result<Vec<&Scenario>> {
        let Options { filters, tags, shard, .. } = options;
        let globs = filters.iter().map(|filter| {
            Glob::try_from(filter.clone()).with_context(|| {
                Problem::input(format!("`{filter}` is not a pattern"), "use * for any text")
            })
        });
        let globs = globs.collect::<Result<Vec<_>>>()?;
        let is_chosen = |Scenario { name, file, given, .. }: &&Scenario| {
            let is_named = filters.iter().any(|part| name.contains(part))
                || globs.iter().any(|glob| glob.holds(name) || glob.holds(file));
            let is_tagged = tags.iter().any(|tag| {
                given.tags.contains(tag) || given.language.is_some_and(|one| one.name() == tag)
            });
            let is_asked_for = is_named
                || tags.iter().any(|tag| given.tags.contains(tag))
                || self.root.join(file).ends_with(&options.place);
            !given.skip
                && (is_named || filters.is_empty())
                && (is_tagged || tags.is_empty())
                && (is_asked_for || !given.optional)
        };
        let chosen = Vec::from_iter(self.scenarios.iter().filter(is_chosen));
        ensure!(
            !chosen.is_empty(),
            Problem::input(
                "no scenario is chosen",
                "check --filter and --tag; one that has `skip` never runs"
            )
        );
        for scenario in chosen.iter().filter(|_| options.require_cache) {
            let mut tables = scenario
                .steps
                .iter()
                .map(|(_, own)| own)
                .chain([&scenario.given.settings])
                .chain(self.variants.iter().map(|one| &one.settings));
            if tables.any(|settings| settings.contains_key("time-limit")) {
                bail!(Problem::input(
                    format!("{} has a time-limit, so it cannot be replayed exactly", scenario.file),
                    "give it max-requests or max-executions in place of that"
                ));
            }
        }
        Ok(shard.map_or(chosen.clone(), |shard| shard.of(chosen)))
    }

    /// Changes with anything that could change an outcome.
    pub fn digest(&self, options: &Options, chosen: &[&Scenario]) -> Result<String> {
        let is_ours = |one: &walkdir::DirEntry| {
            one.depth() == 0
                || ![".testwright", ".git", "answers.jsonl", "baseline.json"]
                    .iter()
                    .any(|name| one.file_name() == *name)
        };
        let files = WalkDir::new(&self.root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_ours)
            .flatten();
        let named = self.variants.iter().flat_map(|Variant { settings, .. }| {
            let plugins =
                settings.get("plugins").and_then(toml::Value::as_array).into_iter().flatten();
            plugins.chain(settings.get("strategy")).filter_map(|one| Some(one.as_str()?.into()))
        });
        let files = files
            .map(walkdir::DirEntry::into_path)
            .chain(named)
            .chain([std::env::current_exe()?])
            .filter(|path| path.is_file());
        let stamps = files.map(|path| {
            format!(
                "{path:?} {:?}",
                path.metadata().ok().map(|file| (file.len(), file.modified().ok()))
            )
        });
        let flags = format!(
            "{:?}",
            (options.runs, &options.set, &options.compare, options.require_cache, options.keep)
        );
        Ok(digest(chosen.iter().map(|one| one.name.clone()).chain(stamps).chain([flags])))
    }
}
