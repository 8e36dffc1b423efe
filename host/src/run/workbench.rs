//! Gets a package ready to have code run against it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::Semaphore;

use super::Form;
use crate::config::Settings;
use crate::domain::{Event, Framework, Outcome, Problem, Progress};
use crate::language::go::{self, Go, Selection};
use crate::language::js::{JavaScript, Package, Toolbox};
use crate::language::{Checker, Language};
use crate::sandbox::{Grants, Mode, Report};
use crate::tools::{Cache, Node};

/// What only the user can choose: never a file in the package.
#[derive(Clone)]
pub struct Machine {
    pub cache: Option<PathBuf>,
    /// None for the strongest that works.
    pub sandbox: Option<Mode>,
    pub grants: Grants,
    pub go: go::Options,
    pub progress: Progress,
}

impl Machine {
    async fn mode(&self, package: &Path) -> Result<Mode> {
        let mode = Mode::detect(self.sandbox, Some(package)).await?;
        if mode == Mode::None {
            (self.progress)(Event::Warning(
                "there is no sandbox: the package and its tests can do all that you can".to_owned(),
            ));
        }
        Ok(mode)
    }
}

pub struct Workbench {
    pub language: Language,
    pub cache: Cache,
    /// None where the package needs none.
    pub node: Option<Node>,
}

impl Workbench {
    pub async fn open(
        path: &Path,
        framework: Option<Framework>,
        machine: &Machine,
    ) -> Result<Self> {
        Self::open_as(path, Form::AsTested, framework, machine).await
    }

    pub(super) async fn open_as(
        path: &Path,
        form: Form,
        framework: Option<Framework>,
        machine: &Machine,
    ) -> Result<Self> {
        for granted in machine.grants.read.iter().chain(&machine.grants.write) {
            granted.canonicalize().with_context(|| {
                Problem::input(
                    format!("cannot grant access to {}", granted.display()),
                    "name a file or folder that exists",
                )
            })?;
        }
        if let Some(selection) = Selection::of(path)? {
            let settings = Settings::of_package(&selection.root)?;
            let given = machine.go.clone();
            let options = go::Options {
                tags: if given.tags.is_empty() { settings.build_tags } else { given.tags },
                call_limit: given.call_limit.or(settings.call_limit),
                ..given
            };
            let cache = Cache::open(machine.cache.as_deref())?;
            let mode = machine.mode(&selection.module).await?;
            let go = Go::open(selection, options, &cache, mode, &machine.grants, &machine.progress);
            return Ok(Self { language: Language::Go(go.await?.into()), cache, node: None });
        }
        let package = match form {
            Form::AsTested => Package::open(path, framework)?,
            Form::Source => Package::open_source(path, framework)?,
        };
        let cache = Cache::open(machine.cache.as_deref())?;
        let (node, mode) = tokio::join!(Node::find(&package.root), machine.mode(&package.root));
        let (node, mode) = (node?, mode?);
        let toolbox = Toolbox::install(&cache, node.clone(), &machine.progress).await?;
        let mut js = JavaScript::new(package, toolbox, mode, &machine.grants);
        js.follow_runner(&machine.progress).await?;
        Ok(Self { language: Language::JavaScript(js.into()), cache, node: Some(node) })
    }

    /// Gives the exit code and the output of a command in a confined copy of the package.
    pub async fn shell(&self, command: &str) -> Result<(i32, String)> {
        self.language.shell(command).await.map(ending)
    }

    /// The same, for the generated suite under the package's runner. The code is 0 or 1.
    pub async fn run_suite(&self) -> Result<(i32, String)> {
        let (exit, output) = ending(self.language.run_suite().await?);
        Ok((i32::from(exit != 0), output))
    }

    pub async fn diagnostics(&self, checker: Checker, progress: &Progress) -> Result<Vec<String>> {
        self.language.diagnostics(checker, &self.cache, progress).await
    }

    /// The outcomes in the order of the files. `stock` is plain `nyc mocha` or `go test`.
    pub fn validate<'a>(
        &'a self,
        files: &'a [PathBuf],
        stock: bool,
        cores: &'a Semaphore,
    ) -> impl Stream<Item = Result<Outcome>> {
        let validate = async move |file: &PathBuf| {
            let _core = cores.acquire().await?;
            if stock {
                self.language.validate_stock(file).await
            } else {
                self.language.validate_file(file).await
            }
        };
        // The others run well ahead of one that is slow, but not so far that memory grows.
        stream::iter(files)
            .map(move |file| Box::pin(async move { validate(file).await }))
            .buffered(64 * cores.available_permits())
    }
}

/// One that was stopped gets the code that `timeout` gives.
fn ending(report: Report) -> (i32, String) {
    (report.exit.unwrap_or(124), report.output)
}

/// How many things run at once when the user does not say.
pub fn jobs(chosen: Option<std::num::NonZeroU16>) -> usize {
    chosen.map(Into::into).or(std::thread::available_parallelism().ok()).map_or(1, usize::from)
}
