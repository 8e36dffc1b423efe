//! Keeps packages open from one request to the next, for as long as their files stay the same.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use tokio::sync::OnceCell;
use walkdir::WalkDir;

use super::targets::{Filter, narrow};
use super::{Machine, Workbench};
use crate::config::Settings;
use crate::domain::text::digest;
use crate::domain::{Event, Function, Progress};
use crate::language::Language;
use crate::probe::Role;

/// Each holds a few processes.
const MOST_OPEN: usize = 3;

/// What stands for a package whose build git ignores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// That build, if its tests take it.
    AsTested,
    Source,
}

pub struct Opened {
    pub workbench: Workbench,
    functions: OnceCell<Vec<Function>>,
}

/// A package with its path, its form and the state of its files.
type Shelved = ((PathBuf, Form), String, Rc<Opened>);

/// The most recently used comes last.
#[derive(Default)]
pub struct Shelf(RefCell<Vec<Shelved>>);

/// A digest of the sizes and times of its files, and the latest of those times.
fn state(language: &Language) -> (String, Option<SystemTime>) {
    let (mut parts, mut latest) = (Vec::new(), None);
    for folder in language.folders() {
        let mut entries = WalkDir::new(folder).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let Some((about, entry)) = entry.ok().and_then(|one| Some((one.metadata().ok()?, one)))
            else {
                continue;
            };
            let is_modules = entry.file_name() == "node_modules";
            if about.is_dir()
                && (is_modules
                    || [".git", ".testwright"].iter().any(|name| entry.file_name() == *name))
            {
                entries.skip_current_dir();
            }
            if is_modules || !about.is_dir() {
                latest = latest.max(about.modified().ok());
                parts.push(format!(
                    "{:?} {} {:?}",
                    entry.path(),
                    about.len(),
                    about.modified().ok()
                ));
            }
        }
    }
    (digest(parts), latest)
}

impl Shelf {
    pub async fn open(
        &self,
        path: &Path,
        form: Form,
        settings: &Settings,
        machine: &Machine,
    ) -> Result<Rc<Opened>> {
        let key = (std::path::absolute(path)?, form);
        let known = self.0.borrow_mut().extract_if(.., |(own, ..)| *own == key).next();
        if let Some(known) = known.filter(|(_, was, one)| *was == state(&one.workbench.language).0)
        {
            self.0.borrow_mut().push(known.clone());
            return Ok(known.2);
        }
        let began = SystemTime::now();
        let workbench = Workbench::open_as(path, form, settings.framework, machine).await?;
        let (state, latest) = state(&workbench.language);
        let (opened, all) =
            (Rc::new(Opened { workbench, functions: OnceCell::new() }), &mut self.0.borrow_mut());
        // A file that changed meanwhile may have been read as it was before.
        all.extend((latest < Some(began)).then(|| (key, state, opened.clone())));
        let surplus = all.len().saturating_sub(MOST_OPEN);
        all.drain(..surplus);
        Ok(opened)
    }
}

impl Opened {
    pub fn language(&self) -> &Language {
        &self.workbench.language
    }

    pub async fn functions(&self, progress: &Progress) -> Result<&[Function]> {
        Ok(self.functions.get_or_try_init(|| self.language().explore(progress)).await?)
    }

    /// Each function with what the probe may do with it.
    pub async fn roles(
        &self,
        wanted: &[String],
        excluded: &[String],
        progress: &Progress,
    ) -> Result<Vec<(Function, Role)>> {
        let (filter, found) = (Filter::new(wanted, excluded)?, self.functions(progress).await?);
        if found.is_empty() {
            return Err(anyhow!("`{}` exports no functions", self.language().name()));
        }
        Ok(filter.roles(found, &narrow(filter.apply(found.to_vec())?, None)))
    }

    /// Reads the types that a probe of JavaScript goes by.
    pub async fn read_types(&self, roles: &[(Function, Role)], progress: &Progress) {
        if let Language::JavaScript(js) = self.language()
            && let Err(error) = js
                .read_types(
                    &Vec::from_iter(roles.iter().map(|(one, _)| one)),
                    &self.workbench.cache,
                    progress,
                )
                .await
        {
            progress(Event::Warning(format!(
                "the probe goes without the package's types: {error:#}"
            )));
        }
    }
}
