//! All that one call of a plugin can reach, and the caps on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{ResourceLimiter, Result};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView};

use crate::domain::{Action, Dialect, Prompt};

const MEMORY_MIB: usize = 256;
const TABLE_ENTRIES: usize = 1 << 20;
const HANDLES: usize = 10_000;
const LOG_KIB: usize = 64;

/// The same for every call of one plugin.
#[derive(Clone)]
pub struct Surroundings {
    pub dialect: Dialect,
    pub model_continues: bool,
    pub sources: Arc<super::Sources>,
    pub settings: BTreeMap<String, Value>,
    pub permissions: BTreeSet<super::Permission>,
}

/// Why the host ended a call, worded to follow "it".
#[derive(Debug)]
pub struct Offence(pub String);

pub struct State {
    pub surroundings: Arc<Surroundings>,
    pub table: ResourceTable,
    pub proposals: Vec<Prompt>,
    pub actions: Vec<Action>,
    pub files: BTreeMap<String, Vec<u8>>,
    pub notes: Vec<String>,
    log: String,
    printed: MemoryOutputPipe,
    wasi: WasiCtx,
    memory: usize,
    handles: usize,
}

impl State {
    pub fn new(surroundings: Arc<Surroundings>) -> Self {
        let printed = MemoryOutputPipe::new(LOG_KIB << 10);
        let noise = || {
            wasmtime_wasi::Deterministic::new(
                (0..8_u8).flat_map(|block| Sha256::digest([block])).collect(),
            )
        };
        let wasi = WasiCtx::builder()
            .stdout(printed.clone())
            .stderr(printed.clone())
            .wall_clock(StoppedClock)
            .monotonic_clock(StoppedClock)
            .secure_random(noise())
            .insecure_random(noise())
            .insecure_random_seed(0)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut table = ResourceTable::new();
        // WASI's own handles count here too.
        table.set_max_capacity(2 * HANDLES);
        Self {
            surroundings,
            table,
            proposals: Vec::new(),
            actions: Vec::new(),
            files: BTreeMap::new(),
            notes: Vec::new(),
            log: String::new(),
            printed,
            wasi,
            memory: 0,
            handles: 0,
        }
    }

    pub fn hand_out<T: Send + 'static>(&mut self, value: T) -> Result<Resource<T>> {
        self.handles += 1;
        offend_if(self.handles > HANDLES, || {
            format!("asked for more than {HANDLES} handles in one call")
        })?;
        Ok(self.table.push(value)?)
    }

    /// Counts bytes against the cap, whether they are the guest's or the host holds them for it.
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.memory = self.memory.saturating_add(bytes);
        offend_if(self.memory > MEMORY_MIB << 20, || {
            format!("used more than {MEMORY_MIB} MiB of memory")
        })
    }

    pub fn write_log(&mut self, line: &str) -> Result<()> {
        offend_if(self.log.len() + line.len() >= LOG_KIB << 10, flooded)?;
        self.log.extend([line, "\n"]);
        Ok(())
    }

    /// What it logged and printed, unless that was too much.
    pub fn read_log(&self) -> Result<String> {
        let printed = self.printed.contents();
        offend_if(printed.len() >= LOG_KIB << 10, flooded)?;
        Ok(self.log.clone() + &String::from_utf8_lossy(&printed))
    }
}

fn flooded() -> String {
    format!("logged more than {LOG_KIB} KiB in one call")
}

pub fn offend_if(offends: bool, what: impl FnOnce() -> String) -> Result<()> {
    if offends { Err(Offence(what()).into()) } else { Ok(()) }
}

impl std::fmt::Display for Offence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Offence {}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.charge(desired - current).map(|()| true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.charge((desired - current).saturating_mul(size_of::<usize>()))
            .map(|()| desired <= TABLE_ENTRIES)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

struct StoppedClock;

impl HostWallClock for StoppedClock {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

impl HostMonotonicClock for StoppedClock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        0
    }
}
