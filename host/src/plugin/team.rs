//! The plugins of one run, and the order in which they are asked.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::api::{PROMPT_KIB, Run, Turn, types};
use super::component::Compiler;
use super::manifest::{Kind, Manifest};
use super::state::{State, Surroundings};
use super::{Plugin, Plugins, Standing, source};
use crate::domain::text::nearest;
use crate::domain::{Attempt, Dialect, Event, Message, Problem, Progress, Prompt};
use crate::tools::{Cache, write_atomically};

/// How often one refiner may stand in a prompt's lineage.
const LONGEST_CHAIN: usize = 8;

/// How many pieces of code a template may find in one answer.
const MOST_PIECES: usize = 16;

/// Each plugin is the name of a built-in one, or a path.
pub struct Lineup<'a> {
    pub template: &'a str,
    pub refiners: &'a [String],
    pub collectors: &'a [String],
    /// Of any kind. Each takes the place of one with its name; a template, of the template.
    pub added: &'a [String],
    pub settings: &'a BTreeMap<String, BTreeMap<String, Value>>,
}

pub struct Team(Vec<Plugin>);

impl Team {
    pub fn load(
        lineup: &Lineup,
        dialect: &Dialect,
        model_continues: bool,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Self> {
        let compiler = Compiler::new(cache)?;
        let listed = [(lineup.template, Some(Kind::Template))].into_iter();
        let lists = [
            (lineup.refiners, Some(Kind::Refiner)),
            (lineup.collectors, Some(Kind::Collector)),
            (lineup.added, None),
        ];
        let listed = listed.chain(
            lists
                .into_iter()
                .flat_map(|(list, kind)| list.iter().map(move |name| (name.as_str(), kind))),
        );
        let mut plugins: Vec<Plugin> = Vec::new();
        for (reference, wanted) in listed {
            let problem = || {
                Problem::input(
                    format!("cannot load plugin `{reference}`"),
                    "a plugin is a component built with the Testwright SDK; see docs/plugins.md",
                )
            };
            let bytes = source::read(reference)?;
            let manifest = Manifest::of(&bytes).with_context(problem)?;
            let kind = manifest.kind;
            if let Some(wanted) = wanted {
                ensure!(
                    kind == wanted,
                    Problem::input(
                        format!("plugin `{reference}` is a {kind}, not a {wanted}"),
                        format!("list it as a {kind} in the strategy")
                    )
                );
            }
            let settings = manifest.settle(lineup.settings.get(&manifest.name))?;
            let plugin = Plugin {
                compiled: compiler.compile(&bytes, kind).with_context(problem)?,
                surroundings: Arc::new(Surroundings {
                    dialect: dialect.clone(),
                    model_continues,
                    settings,
                }),
                manifest,
                stopped: OnceCell::new(),
                progress: progress.clone(),
            };
            match plugins.iter_mut().find(|known| {
                known.manifest.name == plugin.manifest.name && known.manifest.kind == kind
            }) {
                Some(known) => *known = plugin,
                None => plugins.push(plugin),
            }
        }
        let names = || plugins.iter().map(|plugin| plugin.manifest.name.as_str());
        if let Some(stray) = lineup.settings.keys().find(|name| names().all(|known| known != *name))
        {
            let Some(meant) = nearest(stray, names()) else {
                progress(Event::Warning(format!(
                    "there are settings for `{stray}`, but no plugin of that name is in use"
                )));
                return Ok(Self(plugins));
            };
            bail!(Problem::input(
                format!("there are settings for `{stray}`, which is no plugin in use"),
                format!("did you mean `{meant}`?")
            ));
        }
        Ok(Self(plugins))
    }

    pub fn standings(&self) -> Vec<Standing> {
        self.0.iter().map(Plugin::standing).collect()
    }

    /// Runs the collectors, each into its own folder inside `reports`, and lists what they wrote.
    pub async fn collect(&self, results: Arc<str>, reports: &Path) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for collector in self.of(Kind::Collector) {
            let run = Run(results.clone());
            let Some(((), state)) =
                collector.call("collect", |state| Ok((state.hand_out(run)?,))).await?
            else {
                continue;
            };
            let folder = reports.join(&collector.manifest.name);
            // This removes a link by that name too, so that nothing is written through one.
            let _ = fs::remove_dir_all(&folder);
            for (path, contents) in state.files {
                let path = folder.join(path);
                if let Err(error) = write_atomically(&path, &contents) {
                    collector.stop(format!("emitted a file that could not be written: {error:#}"));
                    break;
                }
                written.push(path);
            }
        }
        Ok(written)
    }

    fn of(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Plugin> {
        self.0.iter().filter(move |plugin| plugin.manifest.kind == kind)
    }

    /// The one added last is in charge. Those before it stand in if it is stopped.
    fn templates(&self) -> impl Iterator<Item = &Plugin> {
        self.of(Kind::Template).rev()
    }
}

impl Plugin {
    async fn propose(
        &self,
        stage: &'static str,
        prompt: &Prompt,
        attempt: Option<&Attempt>,
    ) -> Result<Vec<Prompt>> {
        if !self.manifest.stages.iter().any(|wanted| wanted == stage) {
            return Ok(Vec::new());
        }
        let turn = Turn { stage, prompt: prompt.clone(), attempt: attempt.cloned() };
        let called = self.call("refine", |state| Ok((state.hand_out(turn)?,))).await?;
        let Some(((), State { mut proposals, .. })) = called else { return Ok(Vec::new()) };
        let name = &self.manifest.name;
        if !proposals.is_empty()
            && prompt.lineage.iter().filter(|earlier| *earlier == name).count() >= LONGEST_CHAIN
        {
            self.stop(format!(
                "proposed without end, refining its own prompt more than {LONGEST_CHAIN} times"
            ));
            return Ok(Vec::new());
        }
        proposals.iter_mut().for_each(|proposal| proposal.lineage.push(name.clone()));
        Ok(proposals)
    }
}

impl Plugins for Team {
    async fn start(&self, mut prompt: Prompt) -> Result<Prompt> {
        for refiner in self.of(Kind::Refiner) {
            prompt = refiner.propose("start", &prompt, None).await?.pop().unwrap_or(prompt);
        }
        Ok(prompt)
    }

    async fn refine(&self, prompt: &Prompt, attempt: &Attempt) -> Result<Vec<Prompt>> {
        let mut proposals = Vec::new();
        for refiner in self.of(Kind::Refiner) {
            proposals.extend(refiner.propose("failed", prompt, Some(attempt)).await?);
        }
        Ok(proposals)
    }

    async fn render(&self, prompt: &Prompt) -> Result<Option<Vec<Message>>> {
        for template in self.templates() {
            let prompt = prompt.clone();
            let called = template
                .call::<_, Vec<types::Message>>("render", |state| Ok((state.hand_out(prompt)?,)))
                .await?;
            let Some((messages, _)) = called else { continue };
            match messages.iter().map(|message| message.text.len() + 1).sum() {
                0 => template.stop("rendered no message".to_owned()),
                size if size > (2 * PROMPT_KIB) << 10 => {
                    template.stop(format!("rendered more than {} KiB", 2 * PROMPT_KIB))
                }
                _ => return Ok(Some(messages.into_iter().map(Message::from).collect())),
            }
        }
        Ok(None)
    }

    async fn extract(&self, prompt: &Prompt, answer: &str) -> Result<Vec<String>> {
        for template in self.templates() {
            let (prompt, answer) = (prompt.clone(), answer.to_owned());
            let called = template
                .call::<_, Vec<String>>("extract", |state| Ok((state.hand_out(prompt)?, answer)))
                .await?;
            if let Some((mut pieces, _)) = called {
                pieces.truncate(MOST_PIECES);
                return Ok(pieces);
            }
        }
        Ok(Vec::new())
    }
}
