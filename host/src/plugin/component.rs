//! Compiles a component, and calls it in a fresh instance under a deadline.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use wasmtime::component::{Component, ComponentNamedList, InstancePre, Lift, Linker, Lower};
use wasmtime::{Config, Engine, Store, Trap};

use super::manifest::{API, Kind, Manifest};
use super::state::{Offence, State, Surroundings};
use super::{Permission, api};
use crate::domain::text::clip;
use crate::tools::Cache;

/// How often a running guest lets its deadline be checked.
const TICK: Duration = Duration::from_millis(50);

/// A fault of the plugin's, worded to follow "it".
pub type Fault = String;

pub struct Compiler(Linker<State>);

#[derive(Clone)]
pub struct Compiled {
    instance: InstancePre<State>,
    kind: Kind,
}

impl Compiler {
    pub fn new(cache: &Cache) -> Result<Self> {
        let mut kept = wasmtime::CacheConfig::new();
        kept.with_directory(cache.path("components"));
        let mut config = Config::new();
        config.epoch_interruption(true).cache(Some(wasmtime::Cache::new(kept)?));
        let engine = Engine::new(&config)?;
        let weak = engine.weak();
        std::thread::spawn(move || {
            while weak.upgrade().inspect(Engine::increment_epoch).is_some() {
                std::thread::sleep(TICK);
            }
        });
        let mut linker = Linker::new(&engine);
        api::link(&mut linker)?;
        Ok(Self(linker))
    }

    pub fn compile(&self, bytes: &[u8], manifest: &Manifest) -> Result<Compiled> {
        let (component, kind) = (Component::new(self.0.engine(), bytes)?, manifest.kind);
        let shape = component.component_type();
        let mut imports = shape.imports(self.0.engine());
        ensure!(
            manifest.permissions.contains(&Permission::Sources)
                || !imports.any(|(name, _)| name.starts_with("testwright:plugin/sources")),
            "it imports `sources`, but its manifest does not ask for that permission"
        );
        component.get_export_index(None, interface(kind)).with_context(|| {
            format!("its manifest says that it is a {kind}, but it does not export one")
        })?;
        let instance = self
            .0
            .instantiate_pre(&component)
            .map_err(|error| anyhow!("it imports something that plugins do not get: {error}"))?;
        Ok(Compiled { instance, kind })
    }
}

fn interface(kind: Kind) -> String {
    format!("testwright:plugin/{kind}@{API}")
}

impl Compiled {
    /// Also gives the state that the call left, whether or not it succeeded.
    pub async fn call<Arguments, Value>(
        &self,
        name: &'static str,
        surroundings: Arc<Surroundings>,
        arguments: impl FnOnce(&mut State) -> wasmtime::Result<Arguments> + Send + 'static,
    ) -> Result<(Result<Value, Fault>, State)>
    where
        Arguments: ComponentNamedList + Lower + Send + Sync + 'static,
        Value: Lift + Send + Sync + 'static,
    {
        let Self { instance, kind } = self.clone();
        let limit = Duration::from_secs(if matches!(kind, Kind::Collector | Kind::Evaluator) {
            30
        } else {
            5
        });
        let task = tokio::spawn(async move {
            let mut store = Store::new(instance.engine(), State::new(surroundings));
            store.limiter(|state| state);
            store.set_epoch_deadline(1);
            store.epoch_deadline_async_yield_and_update(1);
            let call = async {
                let component = instance.component();
                let export = component.get_export_index(
                    component.get_export_index(None, interface(kind)).as_ref(),
                    name,
                );
                let export = export.ok_or_else(|| Offence(format!("does not export `{name}`")))?;
                let instance = instance.instantiate_async(&mut store).await?;
                let function = instance
                    .get_typed_func::<Arguments, (Result<Value, String>,)>(&mut store, export)?;
                let arguments = arguments(store.data_mut())?;
                function.call_async(&mut store, arguments).await
            };
            let result = match tokio::time::timeout(limit, call).await {
                Ok(Ok((returned,))) => {
                    returned.map_err(|message| format!("failed: {}", clip(&message, 600)))
                }
                Ok(Err(error)) => Err(explain(&error)),
                Err(_) => Err(format!("ran for more than {} s in one call", limit.as_secs())),
            };
            (result, store.into_data())
        });
        Ok(task.await?)
    }
}

fn explain(error: &wasmtime::Error) -> Fault {
    match (error.downcast_ref::<Offence>(), error.downcast_ref::<Trap>()) {
        (Some(offence), _) => offence.to_string(),
        (_, Some(trap)) => format!("crashed ({trap})"),
        _ => format!("crashed ({})", clip(&error.root_cause().to_string(), 600)),
    }
}
