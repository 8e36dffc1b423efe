//! Picks the language of a package, for the rooms that need not know which it is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::go::{self, Go, Selection};
use super::interface::Backend;
use super::js::{self, JavaScript, Package};
use super::private::Private;
use crate::domain::{Dialect, Problem};

/// A package in any language. It has all the methods of a [`Backend`].
pub enum Language {
    JavaScript(Box<JavaScript>),
    Go(Box<Go>),
}

impl Deref for Language {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::JavaScript(js) => &**js,
            Self::Go(go) => &**go,
        }
    }
}

impl Language {
    /// Names tests that are about to be validated, so that one build can hold them all.
    pub fn expect<'a>(&self, sources: impl Iterator<Item = &'a str>) {
        if let Self::Go(go) = self {
            go.expect(sources);
        }
    }

    /// Says which sources need mutants from now on, if not all do. It only saves time.
    pub fn mutate_only(&self, sources: Option<BTreeSet<String>>) {
        if let Self::JavaScript(js) = self {
            js.mutate_only(sources);
        }
    }

    /// Does ahead of need the slow part of making the mutants of these sources.
    pub async fn prepare_mutants(&self, sources: &[String]) {
        if let Self::JavaScript(js) = self {
            js.prepare_mutants(sources).await;
        }
    }

    /// Makes the mutants of these sources known, whether or not a test loads them.
    pub async fn add_mutants(&self, sources: &[String]) -> Result<()> {
        match self {
            Self::JavaScript(js) => js.add_mutants(sources).await,
            Self::Go(_) => Ok(()),
        }
    }
}

/// The folder that holds `testwright.toml` and the store.
pub fn root_of(path: &Path) -> Result<PathBuf> {
    Selection::of(path)?.map_or_else(|| Package::root_of(path), |selection| Ok(selection.root))
}

/// The path itself, or for a mere folder of an npm package, that package.
pub fn enclosing(path: &Path) -> PathBuf {
    let is_js = Selection::of(path).is_ok_and(|go| go.is_none());
    let Some(real) = path.canonicalize().ok().filter(|real| is_js && real.is_dir()) else {
        return path.to_owned();
    };
    let has = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let top = real.ancestors().find(|one| has(one, &["package.json", "go.mod", "go.work", ".git"]));
    top.filter(|top| *top != real && has(top, &["package.json"])).unwrap_or(path).to_owned()
}

/// The text of a package's own code, by path. It needs no tools.
pub fn sources(path: &Path) -> Result<BTreeMap<String, String>> {
    match Selection::of(path)? {
        Some(selection) => Ok(selection
            .sources(&Private::find(&[&selection.module], selection.root.join(".testwright")))),
        None => Ok(Package::open(path, None)?.sources()),
    }
}

/// For a plugin that runs with no package. None is JavaScript.
pub fn dialect(language: Option<&str>) -> Result<Dialect> {
    match language {
        None | Some("javascript") => Ok(js::in_language("javascript")),
        Some("typescript") => Ok(js::in_language("typescript")),
        Some("go") => Ok(go::dialect()),
        Some(other) => bail!(Problem::input(
            format!("there is no language `{other}`"),
            "use javascript, typescript or go"
        )),
    }
}
