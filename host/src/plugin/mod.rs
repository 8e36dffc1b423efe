//! Loads WebAssembly components and calls them. One that misbehaves is stopped and named.

mod api;
mod component;
mod manifest;
mod source;
mod state;
mod team;

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use crate::domain::{Attempt, Event, Message, Progress, Prompt};
use component::{Compiled, Fault};
use manifest::{Kind, Manifest};
use state::{State, Surroundings};
pub use team::{Lineup, Team};

/// All that the generator loop needs of plugins. An error is the host's fault, never a plugin's.
pub trait Plugins {
    /// The first prompt of a function, once the refiners have had their say on the bare one.
    async fn start(&self, bare: Prompt) -> Result<Prompt>;

    /// What the refiners propose after a failure, in their order. Each lineage ends in its proposer.
    async fn refine(&self, prompt: &Prompt, attempt: &Attempt) -> Result<Vec<Prompt>>;

    /// None when no template is left to render it.
    async fn render(&self, prompt: &Prompt) -> Result<Option<Vec<Message>>>;

    async fn extract(&self, prompt: &Prompt, answer: &str) -> Result<Vec<String>>;
}

/// How a plugin fared in a run.
#[derive(Serialize)]
pub struct Standing {
    pub name: String,
    version: semver::Version,
    kind: Kind,
    /// Why it was stopped.
    pub stopped: Option<String>,
}

struct Plugin {
    manifest: Manifest,
    compiled: Compiled,
    surroundings: Arc<Surroundings>,
    stopped: OnceCell<String>,
    progress: Progress,
}

impl Plugin {
    /// None if it has been stopped, by this call or an earlier one.
    async fn call<Arguments, Value>(
        &self,
        name: &'static str,
        arguments: impl FnOnce(&mut State) -> wasmtime::Result<Arguments> + Send + 'static,
    ) -> Result<Option<(Value, State)>>
    where
        Arguments: ComponentNamedList + Lower + Send + Sync + 'static,
        Value: Lift + Send + Sync + 'static,
    {
        if self.stopped.get().is_some() {
            return Ok(None);
        }
        let (result, state) =
            self.compiled.call(name, self.surroundings.clone(), arguments).await?;
        let result = state.read_log().map_err(|flood| flood.to_string()).and_then(|log| {
            log.lines().for_each(|line| {
                (self.progress)(Event::Detail(format!("{}: {line}", self.manifest.name)))
            });
            result
        });
        Ok(result.map_err(|fault| self.stop(fault)).ok().map(|value| (value, state)))
    }

    fn stop(&self, fault: Fault) {
        if self.stopped.set(format!("it {fault}")).is_ok() {
            (self.progress)(Event::Warning(format!(
                "stopped {} `{}`: it {fault}",
                self.manifest.kind, self.manifest.name
            )));
        }
    }

    fn standing(&self) -> Standing {
        let Manifest { name, version, kind, .. } = self.manifest.clone();
        Standing { name, version, kind, stopped: self.stopped.get().cloned() }
    }
}
