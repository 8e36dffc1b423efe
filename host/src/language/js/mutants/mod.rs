//! Has Stryker's instrumenter put every mutant into each file once, and numbers them.

mod lab;
mod plan;

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::JavaScript;
use crate::domain::text::digest;
use crate::domain::{Clue, Mutant};
use crate::sandbox::Guest;
use crate::tools::write_atomically;

/// Node never frees an ES module, so a guest that has loaded the package so often is replaced.
pub const MOST_LIVES: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Described {
    #[serde(flatten)]
    pub mutant: Mutant,
    /// The constants in and beside it.
    pub clues: Vec<Clue>,
}

#[derive(Serialize, Deserialize)]
struct Mutated {
    code: String,
    esm: bool,
    /// Their paths are absolute. None for one that a comment in the source switches off.
    mutants: Vec<Option<Described>>,
}

#[derive(Default)]
pub struct Register {
    /// By file, the line that answers a guest's request for it.
    replies: HashMap<PathBuf, Rc<str>>,
    /// By file, the number of its first mutant.
    firsts: HashMap<PathBuf, usize>,
    /// By number. None for one that does not count.
    all: Vec<Option<Rc<Described>>>,
    /// The only sources that get mutants from now on, if not all do.
    only: Option<BTreeSet<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    Load(PathBuf),
    Resolve { specifier: String, from: PathBuf, esm: bool },
}

impl JavaScript {
    pub(super) fn described(&self, number: u32) -> Option<Rc<Described>> {
        self.mutants.borrow().all.get(number as usize)?.clone()
    }

    /// Putting mutants in is slow, so work on a few sources leaves the others as they are.
    pub fn mutate_only(&self, sources: Option<BTreeSet<String>>) {
        self.mutants.borrow_mut().only = sources;
    }

    async fn is_spared(&self, file: &Path) -> Result<bool> {
        if self.mutants.borrow().only.is_none() {
            return Ok(false);
        }
        let compiled = self.compile_file(file, true).await?;
        let only = &self.mutants.borrow().only;
        Ok(only.as_ref().is_some_and(|only| compiled.sources().all(|name| !only.contains(name))))
    }

    /// Those of files that no test loads count against the score too, whether or not the probe has.
    pub async fn add_mutants(&self, files: &[String]) -> Result<()> {
        let served =
            self.served.borrow().keys().filter(|(_, cover)| *cover).cloned().collect::<Vec<_>>();
        // A review probes the source even where the tests take a build of it.
        let probed = served.into_iter().filter(|_| !self.package.prefers_source);
        let probed = BTreeSet::from_iter(probed.map(|(file, _)| file));
        for file in probed.into_iter().chain(files.iter().map(|file| self.package.root.join(file)))
        {
            self.with_mutants(&file, self.is_for_toolchain(&file)).await?;
        }
        Ok(())
    }

    /// They get no numbers yet. What fails here fails again when it is needed.
    pub async fn prepare_mutants(&self, sources: &[String]) {
        let files = sources.iter().map(|name| self.package.root.join(name));
        for file in
            files.filter(|file| self.package.covered(file).is_some() && self.may_compile(file))
        {
            let mutator = &mut *self.mutator.lock().await;
            let _ = self.mutate_through_cache(&file, self.is_for_toolchain(&file), mutator).await;
        }
    }

    /// For work that leaves a core free.
    pub async fn make_mutants_during<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let is_done = Cell::new(false);
        let make = async {
            let modules = self.package.modules.iter().map(|module| &module.file);
            let files = self.package.conventions.imported.iter().chain(modules);
            for file in files.take_while(|_| !is_done.get()) {
                self.mutated(file).await?;
            }
            anyhow::Ok(())
        };
        // What fails here fails again when it is needed.
        tokio::join!(work.inspect(|_| is_done.set(true)), make).0
    }

    /// Of the files that have loaded so far.
    pub(super) fn mutant_numbers(&self) -> Vec<u32> {
        (0..)
            .zip(&self.mutants.borrow().all)
            .filter_map(|(at, one)| one.as_ref().and(Some(at)))
            .collect()
    }

    /// Gives a guest files with mutants in them until it has something to tell. None if it is
    /// silent or makes no sense.
    pub(super) async fn hear_with_mutants<Said: DeserializeOwned>(
        &self,
        guest: &mut Guest,
        limit: Duration,
    ) -> Result<Option<Said>> {
        while let Ok(Some(line)) = tokio::time::timeout(limit, guest.receive()).await {
            let reply = match serde_json::from_slice(&line) {
                Ok(Question::Load(file)) => self.mutated(&file).await?,
                Ok(Question::Resolve { specifier, from, esm }) => {
                    json!(self.locate(&specifier, &from, esm).await?).to_string().into()
                }
                Err(_) => return Ok(serde_json::from_slice(&line).ok()),
            };
            guest.send(&reply).await;
        }
        Ok(None)
    }

    async fn mutated(&self, file: &Path) -> Result<Rc<str>> {
        if let Some(reply) = self.mutants.borrow().replies.get(file) {
            return Ok(reply.clone());
        }
        let is_theirs = self.is_for_toolchain(file);
        let reply = match self.with_mutants(file, is_theirs).await? {
            Some((code, _)) if is_theirs => self.through_toolchain(file, Some(&code)).await?,
            Some((code, esm)) => json!({ "code": code, "esm": esm }).to_string().into(),
            None if is_theirs => {
                self.through_toolchain(file, self.typed_text(file).as_deref()).await?
            }
            None => self.served(file, false).await?,
        };
        if !self.is_spared(file).await? {
            self.mutants.borrow_mut().replies.insert(file.to_owned(), reply.clone());
        }
        Ok(reply)
    }

    /// With its types left for the package's own tools to strip.
    pub(super) async fn mutated_as_written(&self, file: &Path) -> Result<Option<String>> {
        Ok(self.with_mutants(file, true).await?.map(|(code, _)| code))
    }

    /// Its code, and whether that is an ES module. Its mutants get their numbers the first time.
    async fn with_mutants(&self, file: &Path, as_written: bool) -> Result<Option<(String, bool)>> {
        if self.package.covered(file).is_none()
            || !self.may_compile(file)
            || self.is_spared(file).await?
        {
            return Ok(None);
        }
        let mutator = &mut *self.mutator.lock().await;
        let Some(Mutated { code, esm, mutants }) =
            self.mutate_through_cache(file, as_written, mutator).await?
        else {
            return Ok(None);
        };
        let Register { firsts, all, .. } = &mut *self.mutants.borrow_mut();
        let first = *firsts.entry(file.to_owned()).or_insert_with(|| {
            let first = all.len();
            all.extend(mutants.into_iter().map(|one| {
                let mut one = one?;
                one.mutant.path = self.package.covered(Path::new(&one.mutant.path))?;
                Some(Rc::new(one))
            }));
            first
        });
        Ok(Some((code.replace("__firstMutant", &first.to_string()), esm)))
    }

    /// None for a file that the instrumenter cannot handle, which then runs as it is.
    async fn mutate_through_cache(
        &self,
        file: &Path,
        as_written: bool,
        mutator: &mut Option<Guest>,
    ) -> Result<Option<Mutated>> {
        let source = self.package.read(file)?;
        let key = digest(["mutated", &as_written.to_string(), &self.key_of(file, &source)]);
        let stored = self.toolbox.compiled.join(&key[..32]);
        if let Some(known) =
            fs::read(&stored).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            return Ok(known);
        }
        let request = self.request_for(file, &source, as_written);
        let mutated = self.ask(mutator, json!({ "mutate": request })).await?.ok();
        write_atomically(&stored, &serde_json::to_vec(&mutated)?)?;
        Ok(mutated)
    }
}
