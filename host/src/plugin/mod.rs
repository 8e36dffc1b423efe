//! Loads WebAssembly components and calls them. One that misbehaves is stopped and named.

mod api;
pub mod author;
pub mod builtin;
mod component;
mod manifest;
mod permission;
mod roster;
pub mod share;
mod sources;
mod state;
mod supplied;
mod team;
mod turn;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use crate::domain::{Advice, Dialect, Event, Message, Progress, Prompt, Stage, Turn};
use component::{Compiled, Fault};
pub use manifest::{Kind, Manifest};
pub use permission::{Consent, Permission};
pub use roster::{Member, Roster};
use state::{State, Surroundings};
pub use team::Team;

/// The package's source files, by path.
pub type Sources = BTreeMap<String, String>;

/// What the plugins of a run are told, apart from their settings.
pub struct Scene {
    pub dialect: Dialect,
    pub model_continues: bool,
    /// Only for those with the permission.
    pub sources: Arc<Sources>,
}

pub struct Rendered {
    pub template: String,
    pub messages: Vec<Message>,
}

/// All that the generator loop needs of plugins. An error is the host's fault, never a plugin's.
pub trait Plugins {
    /// The first prompt of a function, once the refiners have had their say on the bare one.
    async fn start(&self, bare: Prompt) -> Result<Prompt>;

    /// Whether any refiner is called at this stage.
    fn minds(&self, stage: Stage) -> bool;

    /// What each refiner asks for at a stage after the start, in their order.
    async fn consult(&self, turn: &Turn) -> Result<Vec<Advice>>;

    /// None when no template is left to render it.
    async fn render(&self, prompt: &Prompt) -> Result<Option<Rendered>>;

    async fn extract(&self, prompt: &Prompt, answer: &str) -> Result<Vec<String>>;
}

/// How a plugin fared in a run.
#[derive(Serialize)]
pub struct Standing {
    pub name: String,
    version: semver::Version,
    pub kind: Kind,
    /// Why it was stopped.
    pub stopped: Option<String>,
    /// How many prompts, repeats included.
    pub proposed: usize,
}

struct Plugin {
    manifest: Manifest,
    compiled: Compiled,
    surroundings: Arc<Surroundings>,
    stopped: OnceCell<String>,
    proposed: Cell<usize>,
    progress: Progress,
}

impl Plugin {
    fn new(
        manifest: &Manifest,
        settings: BTreeMap<String, serde_json::Value>,
        compiled: Compiled,
        scene: &Scene,
        progress: &Progress,
    ) -> Self {
        let may_read = manifest.permissions.contains(&Permission::Sources);
        let surroundings = Surroundings {
            dialect: scene.dialect.clone(),
            model_continues: scene.model_continues,
            sources: if may_read { scene.sources.clone() } else { Arc::default() },
            settings,
            permissions: manifest.permissions.clone(),
        };
        Self {
            manifest: manifest.clone(),
            compiled,
            surroundings: Arc::new(surroundings),
            stopped: OnceCell::new(),
            proposed: Cell::new(0),
            progress: progress.clone(),
        }
    }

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
        Standing {
            name,
            version,
            kind,
            stopped: self.stopped.get().cloned(),
            proposed: self.proposed.get(),
        }
    }
}
