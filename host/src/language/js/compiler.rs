//! Has each of the package's files instrumented once, and maps its counters back to the source.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::JavaScript;
use super::package::is_typescript;
use crate::domain::text::digest;
use crate::domain::{Coverage, Shape};
use crate::sandbox::{Guest, Limits};
use crate::tools::write_atomically;

const PATIENCE: Duration = Duration::from_secs(180);

pub type Slot = Rc<OnceCell<Rc<Compiled>>>;

/// For each file that ran, pairs of a counter's place and its rise.
pub type Counts = Vec<(PathBuf, Vec<u64>)>;

pub struct Compiled {
    /// The line that answers a guest's request for the file, unless the runner is to compile it too.
    reply: String,
    sources: Vec<(String, Arc<Shape>)>,
    /// For each counter of the file, the source and the counter in it that it adds to.
    targets: Vec<Option<(usize, usize)>>,
}

impl Compiled {
    /// The names of the files that its code comes from.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().map(|(name, _)| name)
    }

    /// For each of its counters that stands for one of a source: its place, that source, and that counter.
    pub fn counters(&self) -> impl Iterator<Item = (u32, &(String, Arc<Shape>), usize)> {
        (0..).zip(&self.targets).filter_map(|(place, target)| {
            target.map(|(source, counter)| (place, &self.sources[source], counter))
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Output {
    pub code: String,
    esm: bool,
    sources: Vec<Source>,
}

#[derive(Serialize, Deserialize)]
struct Source {
    path: PathBuf,
    shape: Shape,
    /// For each counter of the source, those of the compiled file that add up to it.
    counters: Vec<Vec<usize>>,
}

/// Has a guest answer one request.
pub async fn exchange<T: DeserializeOwned>(
    mut guest: Guest,
    mut request: Value,
) -> Result<(Guest, Result<T, String>)> {
    request["nonce"] = "".into();
    guest.send(&request.to_string()).await;
    let Ok(Some(line)) = tokio::time::timeout(PATIENCE, guest.receive()).await else {
        bail!("the compiler stopped: {}", guest.stop().await?.output.trim());
    };
    Ok((guest, serde_json::from_slice(&line).context("the compiler's answer makes no sense")?))
}

impl JavaScript {
    /// The inner error is about the code that was sent.
    pub(super) async fn ask_compiler<T: DeserializeOwned>(
        &self,
        request: Value,
    ) -> Result<Result<T, String>> {
        self.ask(&mut *self.compiler.lock().await, request).await
    }

    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        slot: &mut Option<Guest>,
        request: Value,
    ) -> Result<Result<T, String>> {
        // Taken out, so that a request that is given up cannot leave its answer for the next.
        let guest = match slot.take() {
            Some(guest) => guest,
            None => {
                self.mode
                    .spawn(&self.tool_policy(), &self.toolbox.command("compiler/main.js"))
                    .await?
            }
        };
        let (guest, answer) = exchange(guest, request).await?;
        *slot = Some(guest);
        Ok(answer)
    }

    pub(super) fn tool_policy(&self) -> crate::sandbox::Policy {
        crate::sandbox::Policy { limits: Limits::TOOL, ..self.policy.clone() }
    }

    pub(super) async fn compile_text(
        &self,
        file: &Path,
        source: &str,
        cover: bool,
    ) -> Result<Result<Output, String>> {
        let mut request = self.request_for(file, source, cover && self.is_for_toolchain(file));
        request["cover"] = cover.into();
        request["commonjs"] = (!cover && self.takes_commonjs(file)).into();
        self.ask_compiler(json!({ "compile": request })).await
    }

    /// With `as_written`, types and comments stay for the package's own tools.
    pub(super) fn request_for(&self, file: &Path, source: &str, as_written: bool) -> Value {
        let (typescript, esm) = (is_typescript(file), self.package.is_esm(file));
        json!({ "file": file, "source": source, "typescript": typescript, "esm": esm, "asWritten": as_written })
    }

    /// `file` is a guest's word, so nothing is read that the guest could not read itself.
    pub(super) fn may_compile(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|real| real == file && real.is_file())
            && self.policy.readable(file)
    }

    /// Changes with all that a file's compiled form depends on.
    pub(super) fn key_of(&self, file: &Path, source: &str) -> String {
        let map =
            fs::metadata(file.with_added_extension("map")).and_then(|map| map.modified()).ok();
        digest([
            source,
            &format!("{:?}", (file, self.package.is_esm(file), map, self.is_for_toolchain(file))),
        ])
    }

    pub(super) async fn compile_file(&self, file: &Path, cover: bool) -> Result<Rc<Compiled>> {
        let plain = |reply: Value| {
            Rc::new(Compiled { reply: reply.to_string(), sources: Vec::new(), targets: Vec::new() })
        };
        if cover && let Some(known) = self.compiled.borrow().get(file).and_then(|slot| slot.get()) {
            return Ok(known.clone());
        }
        let cover = cover && self.package.covered(file).is_some();
        if !(cover || is_typescript(file)) || !self.may_compile(file) {
            return Ok(plain(Value::Null));
        }
        let slot = if cover {
            self.compiled.borrow_mut().entry(file.to_owned()).or_default().clone()
        } else {
            Slot::default()
        };
        let compile = async || {
            anyhow::Ok(match self.compile_through_cache(file, cover).await? {
                Ok(output) => Rc::new(self.index(output)),
                Err(error) if is_typescript(file) => plain(json!({ "error": error })),
                // As under nyc, a file that cannot be instrumented runs as it is.
                Err(_) => plain(Value::Null),
            })
        };
        slot.get_or_try_init(compile).await.cloned()
    }

    /// A file with counters, and with its types left for the package's own tools to strip.
    pub(super) async fn instrumented(&self, file: &Path) -> Result<Option<String>> {
        if self.package.covered(file).is_none() {
            return Ok(None);
        }
        let compiled = self.compile_file(file, true).await?;
        if compiled.sources.is_empty() {
            return Ok(None);
        } else if !is_typescript(file) || self.is_for_toolchain(file) {
            return Ok(serde_json::from_str::<Value>(&compiled.reply)?["code"]
                .as_str()
                .map(String::from));
        }
        let mut request = self.request_for(file, &self.package.read(file)?, true);
        request["cover"] = true.into();
        let output = self.ask_compiler::<Output>(json!({ "compile": request })).await?;
        Ok(output.ok().map(|output| output.code))
    }

    /// The text of one of the package's TypeScript files, which is not to be checked for types.
    pub(super) fn typed_text(&self, file: &Path) -> Option<String> {
        let is_own =
            self.package.relative(file).is_some_and(|name| !name.contains("node_modules/"));
        (is_own && is_typescript(file) && self.may_compile(file))
            .then(|| self.package.read(file).ok())?
    }

    /// The line that answers a guest's request for a module.
    pub(super) async fn served(&self, file: &Path, cover: bool) -> Result<Rc<str>> {
        let key = (file.to_owned(), cover);
        if let Some(reply) = self.served.borrow().get(&key) {
            return Ok(reply.clone());
        }
        let reply = if self.is_for_toolchain(file) {
            let counted = match cover {
                true => self.instrumented(file).await?.or_else(|| self.typed_text(file)),
                false => None,
            };
            self.through_toolchain(file, counted.as_deref()).await?
        } else {
            self.compile_file(file, cover).await?.reply.as_str().into()
        };
        self.served.borrow_mut().insert(key, reply.clone());
        Ok(reply)
    }

    /// The same for the probe: its code with counters, watched.
    pub(super) async fn watched(&self, file: &Path) -> Result<String> {
        let served = self.served(file, true).await?;
        if !served.contains("__testwright.counters(") {
            return Ok(served.to_string());
        }
        let stored = self.toolbox.compiled.join(&digest(["watched", &served])[..32]);
        if let Ok(reply) = fs::read_to_string(&stored) {
            return Ok(reply);
        }
        let mut reply: Value = serde_json::from_str(&served)?;
        let request = json!({ "watch": { "source": reply["code"], "esm": reply["esm"] } });
        reply["code"] = self.ask_compiler(request).await?.unwrap_or(reply["code"].clone());
        write_atomically(&stored, reply.to_string().as_bytes()).map(|()| reply.to_string())
    }

    async fn compile_through_cache(
        &self,
        file: &Path,
        cover: bool,
    ) -> Result<Result<Output, String>> {
        let source = self.package.read(file)?;
        let key = digest([cover.to_string(), self.key_of(file, &source)]);
        let stored = self.toolbox.compiled.join(&key[..32]);
        if let Some(output) =
            fs::read(&stored).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            return Ok(Ok(output));
        }
        let output = self.compile_text(file, &source, cover).await?;
        if let Ok(output) = &output {
            write_atomically(&stored, &serde_json::to_vec(output)?)?;
        }
        Ok(output)
    }

    fn index(&self, Output { code, esm, sources }: Output) -> Compiled {
        let reply = json!({ "code": code, "esm": esm }).to_string();
        let mut compiled = Compiled { reply, sources: Vec::new(), targets: Vec::new() };
        for Source { path, shape, counters } in sources {
            let Some(name) = self.package.covered(&path) else { continue };
            for (target, parts) in counters.iter().enumerate() {
                for &part in parts {
                    compiled.targets.resize(compiled.targets.len().max(part + 1), None);
                    compiled.targets[part] = Some((compiled.sources.len(), target));
                }
            }
            compiled.sources.push((name, Arc::new(shape)));
        }
        compiled
    }

    pub(super) fn coverage<'a>(&self, counts: impl IntoIterator<Item = &'a Counts>) -> Coverage {
        self.raised(&Coverage::default(), counts)
    }

    /// Of what ran outside any case. All the tests for which that is the same share one copy.
    pub(super) fn loading(&self, counts: &Counts) -> Coverage {
        let mut known = self.loadings.borrow_mut();
        if !known.contains_key(counts) {
            known.retain(|_, coverage| coverage.is_shared());
            known.insert(counts.clone(), self.coverage([counts]).into_base());
        }
        known[counts].clone()
    }

    pub(super) fn raised<'a>(
        &self,
        loading: &Coverage,
        counts: impl IntoIterator<Item = &'a Counts>,
    ) -> Coverage {
        let (mut coverage, known) = (loading.clone(), self.compiled.borrow());
        for (file, rises) in counts.into_iter().flatten() {
            let Some(compiled) = known.get(file).and_then(|slot| slot.get()) else { continue };
            let mut by_source = vec![Vec::new(); compiled.sources.len()];
            for &[place, rise] in rises.as_chunks().0 {
                if let Some(&Some((source, counter))) = compiled.targets.get(place as usize) {
                    by_source[source].push((counter, rise));
                }
            }
            for ((name, shape), rises) in compiled.sources.iter().zip(by_source) {
                coverage.raise(name, shape, rises);
            }
        }
        coverage
    }
}
