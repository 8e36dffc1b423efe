//! Has Stryker's instrumenter put every mutant into each file once, and numbers them.

mod lab;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::JavaScript;
use super::package::is_typescript;
use crate::domain::Mutant;
use crate::domain::text::digest;
use crate::sandbox::Guest;
use crate::tools::write_atomically;

/// Node never frees an ES module, so a guest that has loaded the package so often is replaced.
pub const MOST_LIVES: usize = 300;

/// A constant in or beside a mutant.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clue {
    Text(String),
    Pattern(String),
    Number(f64),
}

#[derive(Serialize, Deserialize)]
pub struct Described {
    #[serde(flatten)]
    pub mutant: Mutant,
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
    /// By number. None for one that does not count.
    all: Vec<Option<Rc<Described>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    Load(PathBuf),
    Resolve { specifier: String, from: PathBuf, esm: bool },
}

impl JavaScript {
    pub fn mutant(&self, number: u32) -> Option<Mutant> {
        Some(self.described(number)?.mutant.clone())
    }

    pub(super) fn described(&self, number: u32) -> Option<Rc<Described>> {
        self.mutants.borrow().all.get(number as usize)?.clone()
    }

    /// Those of files that no test loads count against the score too.
    pub async fn add_mutants(&self, files: &[String]) -> Result<()> {
        for file in files {
            self.mutated(&self.package.root.join(file)).await?;
        }
        Ok(())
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
                    json!(self.package.resolve(&specifier, &from, esm)).to_string().into()
                }
                Err(_) => return Ok(serde_json::from_slice(&line).ok()),
            };
            guest.send(&reply).await;
        }
        Ok(None)
    }

    async fn mutated(&self, file: &Path) -> Result<Rc<str>> {
        let mut mutator = self.mutator.lock().await;
        if let Some(reply) = self.mutants.borrow().replies.get(file) {
            return Ok(reply.clone());
        }
        let is_own = self.package.covered(file).is_some() && self.may_compile(file);
        let mutated =
            if is_own { self.mutate_through_cache(file, &mut mutator).await? } else { None };
        let reply: Rc<str> = match mutated {
            Some(Mutated { code, esm, mutants }) => {
                let all = &mut self.mutants.borrow_mut().all;
                let code = code.replace("__firstMutant", &all.len().to_string());
                all.extend(mutants.into_iter().map(|one| {
                    let mut one = one?;
                    one.mutant.path = self.package.covered(Path::new(&one.mutant.path))?;
                    Some(Rc::new(one))
                }));
                json!({ "code": code, "esm": esm }).to_string().into()
            }
            None => self.compile_file(file, false).await?.reply.as_str().into(),
        };
        self.mutants.borrow_mut().replies.insert(file.to_owned(), reply.clone());
        Ok(reply)
    }

    /// None for a file that the instrumenter cannot handle, which then runs as it is.
    async fn mutate_through_cache(
        &self,
        file: &Path,
        mutator: &mut Option<Guest>,
    ) -> Result<Option<Mutated>> {
        let source = self.package.read(file)?;
        let stored =
            self.toolbox.compiled.join(&digest(["mutated", &self.key_of(file, &source)])[..32]);
        if let Some(known) =
            fs::read(&stored).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            return Ok(known);
        }
        let (typescript, esm) = (is_typescript(file), self.package.is_esm(file));
        let request =
            json!({ "file": file, "source": source, "typescript": typescript, "esm": esm });
        let mutated = self.ask(mutator, json!({ "mutate": request })).await?.ok();
        write_atomically(&stored, &serde_json::to_vec(&mutated)?)?;
        Ok(mutated)
    }
}
