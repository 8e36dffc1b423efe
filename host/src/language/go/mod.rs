//! Go, on the user's own tool chain. Nothing is written into the module: builds go through an overlay.

mod build;
mod gone;
mod guest;
mod helper;
mod lab;
mod listing;
mod native;
mod outline;
mod own;
mod package;
mod pin;
mod place;
mod preparation;
mod print;
mod probe;
mod rehearsal;
mod repeat;
mod runner;
mod selection;
mod toolbox;
mod validate;
mod workspace;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::fences::Marks;
use super::hidden::Hidden;
use super::interface::{Backend, Candidate, Pinned, Scope, Tester};
use crate::domain::text::{decode, digest};
use crate::domain::{Coverage, Dialect, Event, FailureKind, Function, Mutant, Outcome, Progress};
use crate::sandbox::{Grants, Mode};
use crate::tools::Cache;
use helper::Helper;
use package::Package;
pub use selection::Selection;
use toolbox::Toolbox;
pub use workspace::members;

const MARKS: Marks = Marks {
    languages: &["", "go", "golang"],
    openings: &["package ", "import ", "func ", "t.Run("],
    signs: &[&["func Test", "t.Run("], &["t.Error", "t.Fatal"]],
};

pub fn dialect() -> Dialect {
    Dialect {
        language: "go",
        framework: "`go test`",
        rules: vec![
            "Every test calls the function, and reports a wrong result with `t.Errorf`.",
            "Tests are inside the package, and import only the standard library.",
            "No file exists until a test writes it, in `t.TempDir()`.",
        ],
        find_code: |answer| MARKS.find_code(answer),
    }
}

#[derive(Clone, Default)]
pub struct Options {
    /// None for the one on PATH.
    pub binary: Option<PathBuf>,
    pub tags: Vec<String>,
    pub call_limit: Option<Duration>,
}

/// Some packages of one module, and the means to run code against them.
pub struct Go {
    /// The import path, or the pattern that names them all.
    pub name: String,
    pub selection: Selection,
    packages: Vec<Package>,
    toolbox: Toolbox,
    helper: Helper,
    call_limit: Duration,
    builds: RefCell<build::Shelf>,
    /// Held while tests compile, so that those which wait find themselves built.
    building: tokio::sync::Mutex<()>,
    schedule: own::Schedule,
    /// Digests of the suites that have passed their rehearsal.
    rehearsed: RefCell<HashSet<String>>,
    /// The packages that were named and cannot be built, each with why.
    unbuilt: Vec<String>,
    progress: Progress,
}

#[derive(Deserialize)]
struct Repaired {
    source: String,
    kind: Option<FailureKind>,
    message: String,
}

impl Go {
    pub async fn open(
        selection: Selection,
        options: Options,
        cache: &Cache,
        mode: Mode,
        grants: &Grants,
        progress: &Progress,
    ) -> Result<Self> {
        let toolbox = Toolbox::install(&selection, &options, cache, mode, grants, progress).await?;
        let helper = Helper::start(&toolbox.helper)?;
        let (packages, unbuilt) = listing::load(&selection, &toolbox, &helper).await?;
        unbuilt.iter().for_each(|why| progress(Event::Warning(why.clone())));
        Ok(Self {
            name: match &packages[..] {
                [only] => only.path.clone(),
                _ => format!("{}/...", selection.import_path(&toolbox.module)),
            },
            selection,
            packages,
            toolbox,
            helper,
            call_limit: options.call_limit.unwrap_or(Duration::from_secs(1)),
            builds: RefCell::default(),
            building: ().into(),
            schedule: own::Schedule::default(),
            rehearsed: RefCell::default(),
            unbuilt,
            progress: progress.clone(),
        })
    }

    /// The sandbox's working folder stands for the package's own.
    fn hidden<'a>(&'a self, package: &'a Package) -> Hidden<'a> {
        let Toolbox { policy, private, .. } = &self.toolbox;
        Hidden {
            root: &package.folder,
            top: &self.selection.root,
            policy,
            private,
            memo: &package.memo,
            linked: Some(&package.linked),
        }
    }

    /// A test says which package it is of, in a comment after its package clause.
    fn package_of(&self, source: &str) -> &Package {
        let clause = source.lines().find(|line| line.starts_with("package ")).unwrap_or("");
        let is_named = |one: &&Package| clause.ends_with(&format!("// import \"{}\"", one.path));
        self.packages.iter().find(is_named).unwrap_or(&self.packages[0])
    }
}

#[async_trait(?Send)]
impl Backend for Go {
    fn name(&self) -> &str {
        &self.name
    }

    fn root(&self) -> &Path {
        &self.selection.root
    }

    fn sources(&self) -> BTreeMap<String, String> {
        self.selection.sources(&self.toolbox.private)
    }

    fn dialect(&self) -> Dialect {
        dialect()
    }

    fn own_tests(&self) -> Vec<(String, String)> {
        let files = self.packages.iter().flat_map(Package::files);
        let files = files.filter(|file| {
            file.to_string_lossy().ends_with("_test.go") && !package::is_generated(file)
        });
        let read = files.filter_map(|file| {
            let text = decode(&std::fs::read(&file).ok()?);
            Some((self.relative(&file)?, self.toolbox.private.mask(&file, text)))
        });
        read.collect()
    }

    fn fingerprint(&self) -> Result<String> {
        let settings = self.toolbox.identity()?;
        let compiled = self.packages.iter().map(|package| package.compiled.as_str());
        let all = self.packages.iter().map(|package| &package.analysis);
        let needing = all.filter(|one| one.borrows || one.own.iter().any(|file| file.prepares));
        let prepared = needing.flat_map(|one| &one.own);
        let compiled = compiled.chain(prepared.map(|file| file.support.as_str()));
        Ok(digest(compiled.chain([settings.as_str(), env!("CARGO_PKG_VERSION")])))
    }

    /// Those in the file that was named, or else all.
    async fn explore(&self, _: &Progress) -> Result<Vec<Function>> {
        let is_named = |function: &&Function| {
            let file = function.location.as_ref().map(|span| self.selection.root.join(&span.path));
            self.selection.file.is_none() || self.selection.file == file
        };
        let all = self.packages.iter().flat_map(|one| &one.functions);
        Ok(all.filter(is_named).cloned().collect())
    }

    async fn scope(&self, _loaded: &Coverage, _: &Progress) -> Result<Scope> {
        let mut files = Coverage::default();
        self.packages.iter().for_each(|package| files.add(&package.coverage([])));
        Ok(Scope { files, unread: self.unbuilt.clone(), ..Scope::default() })
    }

    fn mutant(&self, number: u32) -> Option<Mutant> {
        self.packages.iter().find_map(|package| package.mutant(number)).cloned()
    }
}

#[async_trait(?Send)]
impl Tester for Go {
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate> {
        let package = self.packages.iter().find(|one| one.path == function.module);
        let package = package.unwrap_or(&self.packages[0]);
        let file = function.location.as_ref().map_or("", |span| &span.path);
        let request =
            json!({ "source": code, "name": package.test_name(&function.title), "file": file });
        let repaired: Vec<Repaired> =
            self.helper.about(package, "repair", request).unwrap_or_else(|error| {
                let (source, message) = (code.to_owned(), format!("{error:#}"));
                vec![Repaired { source, kind: Some(FailureKind::Syntax), message }]
            });
        self.expect(
            repaired.iter().filter(|one| one.kind.is_none()).map(|one| one.source.as_str()),
        );
        let candidates = repaired.into_iter().map(|Repaired { source, kind, message }| Candidate {
            source,
            refusal: kind.map(|kind| Outcome::refused(kind, message)),
        });
        candidates.collect()
    }

    fn title(&self, source: &str) -> String {
        self.title_of(source)
    }

    fn retitle(&self, source: &str, title: &str) -> Option<String> {
        self.retitled(source, title)
    }

    async fn validate(&self, source: &str) -> Result<Outcome> {
        Ok(self.validate_alone(source).await?.0)
    }

    async fn pin(&self, source: &str) -> Result<Option<Pinned>> {
        self.pin_candidate(source).await
    }
}
