//! The plugins of one run, and the order in which they are asked.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::api::{PROMPT_KIB, Run, Step, types};
use super::component::Compiler;
use super::manifest::Kind;
use super::roster::{Member, unloadable};
use super::state::State;
use super::{Permission, Plugin, Plugins, Rendered, Scene, Sources, Standing, supplied};
use crate::domain::{Advice, Message, Progress, Prompt, Role, Stage, Turn};
use crate::tools::{Cache, write_atomically};

/// How often one refiner may stand in a prompt's lineage.
const LONGEST_CHAIN: usize = 8;

/// How many pieces of code a template may find in one answer.
const MOST_PIECES: usize = 16;

pub struct Team(pub(super) Vec<Plugin>);

impl Team {
    /// Each member gets the permissions that it wants, so get consent before any is called.
    pub fn load(
        members: &[Member],
        scene: &Scene,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Self> {
        let compiler = Compiler::new(cache)?;
        let plugins = members.iter().map(|member| {
            let compiled = compiler.compile(&member.artifact.bytes, &member.manifest);
            let compiled = compiled.with_context(|| unloadable(&member.artifact.reference))?;
            Ok(Plugin::new(&member.manifest, member.settings.clone(), compiled, scene, progress))
        });
        Ok(Self(plugins.collect::<Result<_>>()?))
    }

    pub fn standings(&self) -> Vec<Standing> {
        self.0.iter().map(Plugin::standing).collect()
    }

    /// Runs the collectors, each into its own folder inside `reports`, and lists what they wrote.
    pub async fn collect(
        &self,
        results: Arc<str>,
        sources: Arc<Sources>,
        reports: &Path,
    ) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for collector in self.of(Kind::Collector) {
            let Some(files) = collector.collect(results.clone(), Some(&sources)).await? else {
                continue;
            };
            let folder = reports.join(&collector.manifest.name);
            // This removes a link by that name too, so that nothing is written through one.
            let _ = fs::remove_dir_all(&folder);
            for (path, contents) in files {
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

    /// The score of its one evaluator, unless that is stopped, and its annotations.
    pub async fn evaluate(&self, step: Arc<str>) -> Result<(Option<f64>, Vec<String>)> {
        let evaluator = self.of(Kind::Evaluator).next().context("there is no evaluator")?;
        let called = evaluator
            .call::<_, f64>("evaluate", |state| Ok((state.hand_out(Step(step))?,)))
            .await?;
        let Some((score, State { notes, .. })) = called else { return Ok((None, Vec::new())) };
        let is_score = (0.0..=1.0).contains(&score);
        if !is_score {
            evaluator.stop(format!("gave {score}, which is not from 0 to 1"));
        }
        Ok((is_score.then_some(score), notes))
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
    /// `sources` take the place of those that it was loaded with.
    pub(super) async fn collect(
        &self,
        results: Arc<str>,
        sources: Option<&Arc<Sources>>,
    ) -> Result<Option<BTreeMap<String, Vec<u8>>>> {
        let sources =
            sources.filter(|_| self.manifest.permissions.contains(&Permission::Sources)).cloned();
        let arguments = |state: &mut State| {
            sources
                .into_iter()
                .for_each(|all| Arc::make_mut(&mut state.surroundings).sources = all);
            Ok((state.hand_out(Run(results))?,))
        };
        let called = self.call("collect", arguments).await?;
        Ok(called.map(|((), state)| state.files))
    }

    pub(super) fn minds(&self, stage: Stage) -> bool {
        self.manifest.kind == Kind::Refiner && self.manifest.stages.contains(&stage.name())
    }

    pub(super) async fn advise(&self, turn: &Turn) -> Result<Advice> {
        let (given, name) = (turn.clone(), &self.manifest.name);
        let called = self.call("refine", |state| Ok((state.hand_out(given)?,))).await?;
        let Some(((), State { mut proposals, actions, .. })) = called else {
            return Ok(Advice::default());
        };
        let chain = turn.prompt.lineage.iter().filter(|earlier| *earlier == name).count();
        if !proposals.is_empty() && chain >= LONGEST_CHAIN {
            self.stop(format!(
                "proposed without end, refining its own prompt more than {LONGEST_CHAIN} times"
            ));
            return Ok(Advice::default());
        }
        self.proposed.update(|count| count + proposals.len());
        proposals.iter_mut().for_each(|proposal| proposal.lineage.push(name.clone()));
        Ok(Advice { refiner: name.clone(), prompts: proposals, actions })
    }

    fn may_supply(&self) -> bool {
        self.manifest.permissions.contains(&Permission::SupplyCode)
    }
}

/// They stand before any start of the next answer.
fn with_exchanges(mut messages: Vec<Message>, prompt: &Prompt) -> Vec<Message> {
    let lead_in = messages.pop_if(|last| last.role == Role::Assistant);
    let said = prompt
        .exchanges
        .iter()
        .flat_map(|texts| [Role::Assistant, Role::User].into_iter().zip(texts));
    messages.extend(said.map(|(role, text)| Message { role, text: text.clone() }).chain(lead_in));
    messages
}

impl Plugins for Team {
    async fn start(&self, mut prompt: Prompt) -> Result<Prompt> {
        for refiner in self.0.iter().filter(|one| one.minds(Stage::Start)) {
            let turn = Turn::new(Stage::Start, prompt);
            prompt = refiner.advise(&turn).await?.prompts.pop().unwrap_or(turn.prompt);
        }
        Ok(prompt)
    }

    fn minds(&self, stage: Stage) -> bool {
        self.0.iter().any(|one| one.minds(stage))
    }

    async fn consult(&self, turn: &Turn) -> Result<Vec<Advice>> {
        let mut all = Vec::new();
        for refiner in self.0.iter().filter(|one| one.minds(turn.stage)) {
            if turn.reply.as_ref().is_none_or(|(asker, _)| *asker == refiner.manifest.name) {
                all.push(refiner.advise(turn).await?);
            }
        }
        Ok(all)
    }

    async fn render(&self, prompt: &Prompt) -> Result<Option<Rendered>> {
        for template in self.templates() {
            let given = prompt.clone();
            let called = template
                .call::<_, Vec<types::Message>>("render", |state| Ok((state.hand_out(given)?,)))
                .await?;
            let Some((messages, _)) = called else { continue };
            let messages: Vec<_> = messages.into_iter().map(Message::from).collect();
            let limited = template.surroundings.model_continues && !template.may_supply();
            match messages.iter().map(|message| message.text.len() + 1).sum() {
                0 => template.stop("rendered no message".to_owned()),
                size if size > (2 * PROMPT_KIB) << 10 => {
                    template.stop(format!("rendered more than {} KiB", 2 * PROMPT_KIB))
                }
                _ if limited && supplied::in_lead_in(&messages, prompt) => {
                    template.stop(supplied::OFFENCE.into())
                }
                _ => {
                    return Ok(Some(Rendered {
                        template: template.manifest.name.clone(),
                        messages: with_exchanges(messages, prompt),
                    }));
                }
            }
        }
        Ok(None)
    }

    async fn extract(&self, prompt: &Prompt, answer: &str) -> Result<Vec<String>> {
        for template in self.templates() {
            let (prompt, given) = (prompt.clone(), answer.to_owned());
            let called = template
                .call::<_, Vec<String>>("extract", |state| Ok((state.hand_out(prompt)?, given)))
                .await?;
            let Some((mut pieces, _)) = called else { continue };
            pieces.truncate(MOST_PIECES);
            let dialect = &template.surroundings.dialect;
            if template.may_supply() || !supplied::in_pieces(&pieces, answer, dialect) {
                return Ok(pieces);
            }
            template.stop(supplied::OFFENCE.into());
        }
        Ok(Vec::new())
    }
}
