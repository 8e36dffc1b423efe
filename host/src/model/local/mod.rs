//! The embedded model: llama.cpp in a Node process of its own, on the user's CPU.

mod convert;
mod gguf;
mod hub;
mod quantise;
mod weights;
mod worker;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::Mutex;

use super::Means;
use super::spec::Weights;
use crate::domain::text::digest;
use crate::domain::{Answer, Problem, Request};
use crate::tools::npm::Pinned;
use crate::tools::{Cache, Node, write_atomically};
pub use hub::OFFLINE;
use worker::Worker;

const SCRIPT: &str = include_str!("../../../node/llama.mjs");

/// Of the native packages, which the manifest cannot list: each platform needs a different one.
const RUNTIME_VERSION: &str = "3.22.3";

/// As in `llama.mjs`.
pub const CONTEXT: u32 = 4096;

const ANSWER_TOKENS: u32 = 400;
const LINE_TOKENS: u32 = 48;

/// More threads than this wait on memory, and on each other.
const MOST_THREADS: usize = 8;

pub struct Embedded {
    pub identity: String,
    node: PathBuf,
    arguments: [String; 3],
    /// Started by the first request that the store cannot answer.
    worker: Mutex<Option<Worker>>,
}

impl Embedded {
    pub async fn prepare(weights: &Weights, means: &Means<'_>) -> Result<Self> {
        require_file(weights)?;
        let node = match means.node {
            Some(node) => node.clone(),
            None => Node::find(Path::new(".")).await?,
        };
        let runtime = runtime()?;
        let file = weights::obtain(weights, means).await?;
        let identity = fingerprint(&file).with_context(|| {
            Problem::input(
                format!("cannot use {} as a model", file.display()),
                "name a whole GGUF file",
            )
        })?;
        let script = runtime
            .install(means.cache, means.progress)
            .await?
            .join(format!("llama-{}.mjs", &digest([SCRIPT])[..12]));
        if !script.exists() {
            write_atomically(&script, SCRIPT.as_bytes())?;
        }
        let arguments = [
            script.display().to_string(),
            file.display().to_string(),
            means.threads.min(MOST_THREADS).to_string(),
        ];
        Ok(Self { identity, node: node.binary, arguments, worker: Mutex::default() })
    }

    pub async fn ask(&self, request: &Request) -> Result<Answer> {
        let usual = if request.one_line { LINE_TOKENS } else { ANSWER_TOKENS };
        let request = Request { max_tokens: request.max_tokens.or(Some(usual)), ..request.clone() };
        let mut slot = self.worker.lock().await;
        // Out of its slot, the worker ends with a request that is cancelled.
        let asked = async {
            slot.take()
                .map_or_else(|| Worker::start(&self.node, &self.arguments), Ok)?
                .ask(&request)
                .await
        };
        let (answer, worker) = asked.await.with_context(|| {
            Problem::environment("the embedded model failed", "it needs memory of about twice the size of its file; or choose another with --model")
        })?;
        *slot = Some(worker);
        Ok(answer)
    }
}

/// Whether a run would download nothing.
pub fn is_ready(weights: &Weights, cache: &Cache) -> Result<bool> {
    require_file(weights)?;
    Ok(runtime()?.is_installed(cache) && weights::is_at_hand(weights, cache)?)
}

fn require_file(weights: &Weights) -> Result<()> {
    match weights {
        Weights::File(file) if !file.is_file() => bail!(Problem::input(
            format!("there is no model file {}", file.display()),
            "name a .gguf file, or a repository on the model hub as OWNER/REPO or OWNER/REPO/FILE.gguf",
        )),
        _ => Ok(()),
    }
}

fn runtime() -> Result<Pinned> {
    let platform = match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => "linux-x64",
        ("linux", "aarch64") => "linux-arm64",
        ("macos", "x86_64") => "mac-x64",
        ("macos", "aarch64") => "mac-arm64-metal",
        (system, processor) => bail!(Problem::environment(
            format!("the embedded model does not run on {system} on {processor}"),
            "use a model server, with --model openai:NAME --base-url URL",
        )),
    };
    Ok(Pinned {
        name: "llama",
        description: "the model's runtime, node-llama-cpp (about 50 MB)",
        manifest: include_str!("../../../node/packages/llama/package.json"),
        lockfile: include_str!("../../../node/packages/llama/package-lock.json"),
        native: Some(format!("@node-llama-cpp/{platform}@{RUNTIME_VERSION}")),
    })
}

/// Tells models apart by their size and a few samples, wherever their files lie.
fn fingerprint(path: &Path) -> Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut samples = vec![[0; 4096]; 16];
    for (number, sample) in (0..).zip(&mut samples) {
        file.read_exact_at(sample, size / 16 * number).context("it is too short")?;
    }
    ensure!(samples[0].starts_with(b"GGUF"), "it is not in the GGUF format");
    Ok(format!("local {size} {}", digest(samples)))
}
