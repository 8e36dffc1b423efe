//! Sees one job through with a confined Node process, answering its requests for modules.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use oxc::span::GetSpan;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::{Instant, timeout_at};

use super::JavaScript;
use super::print::{FixtureKind, fixture_kind};
use super::syntax::{self, Edit};
use crate::language::private::StandIn;
use crate::language::private::keys::redact;
use crate::sandbox::{Guest, Report};

/// How long one case may block. Mocha's own limit cannot interrupt a loop.
pub const CASE_LIMIT: Duration = Duration::from_secs(5);

/// A test file as a guest loads it. It need not exist on disk.
#[derive(Clone, Serialize)]
pub struct Script {
    #[serde(skip)]
    pub path: PathBuf,
    pub source: String,
    pub esm: bool,
    /// Its calls of `vi.mock` and `jest.mock`, which are to run before it imports anything.
    pub mocks: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said<Done> {
    Load(PathBuf),
    Resolve {
        specifier: String,
        from: PathBuf,
        esm: bool,
    },
    /// For each case, the titles of its groups and then its own.
    Titles(Vec<Vec<String>>),
    Begin(i64),
    /// The explorer has come to this one of its scripts.
    Loading(usize),
    Done(Done),
}

pub struct Session<Done> {
    /// None if the guest died, or was stopped.
    pub done: Option<Done>,
    pub titles: Vec<Vec<String>>,
    /// The case or the script that began last.
    pub current: Option<usize>,
    pub timed_out: bool,
    /// How long the guest was kept waiting by the host once its cases had begun.
    pub waited: Duration,
    pub report: Report,
}

pub struct Job<'a> {
    pub scripts: &'a [Script],
    pub cover: bool,
    pub stand_in: StandIn,
    /// For all that comes before the first case.
    pub load_limit: Duration,
    /// The rest of what this kind of guest is told.
    pub details: Value,
}

/// The source without its imports of types and the mocks of modules that need nothing else of it,
/// and those mocks. Lines keep their numbers.
pub fn hoist_mocks(source: String, typescript: bool) -> (String, String) {
    if !source.contains(".mock(") && !source.contains("import type") {
        return (source, String::new());
    }
    syntax::parse(&source, typescript, |tree| {
        let mocks = tree.program.body.iter().filter(|one| {
            let is_inner =
                |symbol| one.span().contains_inclusive(tree.semantic.scoping().symbol_span(symbol));
            let mut names =
                tree.names_in(one.node_id()).filter(|name| !["vi", "jest"].contains(&&*name.name));
            fixture_kind(tree, one) == Some(FixtureKind::Mock)
                && names.all(|name| tree.symbol(name).is_none_or(is_inner))
        });
        let mocks = Vec::from_iter(mocks);
        let all = tree.program.body.iter();
        let types = all.filter(|one| fixture_kind(tree, one) == Some(FixtureKind::Type));
        let blank = |one| Edit::replace(one, "\n".repeat(tree.text(one).matches('\n').count()));
        let edits = types.chain(mocks.iter().copied()).map(blank).collect();
        let texts = Vec::from_iter(mocks.iter().map(|one| tree.text(*one)));
        (syntax::apply(&source, edits), texts.join("\n"))
    })
}

impl JavaScript {
    /// What a guest can run, from what a user would save at `path`.
    pub(super) async fn script(
        &self,
        path: &Path,
        source: String,
        esm: bool,
    ) -> Result<Result<Script, String>> {
        let (converts, typescript) =
            (self.takes_commonjs(path), super::package::is_typescript(path));
        let (source, mocks) = hoist_mocks(source, typescript);
        let needs_it = converts && (esm || source.contains("import("));
        let source = if typescript || needs_it {
            self.compile_text(path, &source, false).await?.map(|output| output.code)
        } else {
            Ok(source)
        };
        // Under Vite it is CommonJS too, but loads as slowly as a module.
        let esm = esm && !converts || self.is_under_vite();
        let mocks = match mocks {
            typed if !typed.is_empty() && typescript => {
                self.compile_text(path, &typed, false).await?.map(|output| output.code)
            }
            plain => Ok(plain),
        };
        Ok(source
            .and_then(|source| Ok(Script { path: path.to_owned(), source, esm, mocks: mocks? })))
    }

    /// What a guest's loader is told. `tests` are scripts by path.
    pub(super) fn setup(&self, cover: bool, mut tests: Value) -> Value {
        tests.as_object_mut().into_iter().flatten().for_each(|(_, script)| self.lead(script));
        let (linked, typescript) = (self.package.linked_names(), self.package.tree.has_typescript);
        json!({ "root": self.package.root, "linked": linked, "typescript": typescript, "cover": cover, "tests": tests, "manner": self.toolchain.manner })
    }

    pub(super) async fn converse<Done: DeserializeOwned>(
        &self,
        mut guest: Guest,
        job: Job<'_>,
    ) -> Result<Session<Done>> {
        let nonce = format!("{:016x}", RandomState::new().hash_one(0));
        let tests: Map<_, _> = job
            .scripts
            .iter()
            .map(|script| (script.path.display().to_string(), json!(script)))
            .collect();
        let mut message = job.details;
        message["nonce"] = nonce.as_str().into();
        message["setup"] = self.setup(job.cover, tests.into());
        guest.send(&message.to_string()).await;

        let (mut done, mut titles, mut current, mut waited) =
            (None, Vec::new(), None, Duration::ZERO);
        let mut deadline = Instant::now() + job.load_limit;
        let timed_out = loop {
            let line = match timeout_at(deadline, guest.receive()).await {
                Ok(Some(line))
                    if Instant::now() < deadline || line.starts_with(nonce.as_bytes()) =>
                {
                    line
                }
                Ok(None) => break false,
                _ => break true,
            };
            let said = line
                .strip_prefix(nonce.as_bytes())
                .and_then(|json| serde_json::from_slice(json).ok());
            match said {
                Some(Said::Load(file)) => {
                    let started = Instant::now();
                    guest.send(&job.stand_in.remask(&self.served(&file, job.cover).await?)).await;
                    deadline += started.elapsed();
                    waited += started.elapsed() * u32::from(current.is_some());
                }
                Some(Said::Resolve { specifier, from, esm }) => {
                    let started = Instant::now();
                    guest
                        .send(&json!(self.locate(&specifier, &from, esm).await?).to_string())
                        .await;
                    deadline += started.elapsed();
                    waited += started.elapsed() * u32::from(current.is_some());
                }
                Some(Said::Titles(listed)) => titles = listed,
                Some(Said::Begin(case)) => {
                    current = usize::try_from(case).ok().or(current);
                    deadline = Instant::now() + CASE_LIMIT;
                }
                Some(Said::Loading(script)) => {
                    (current, deadline) = (Some(script), Instant::now() + job.load_limit);
                }
                Some(Said::Done(said)) => {
                    done = Some(said);
                    break false;
                }
                None => {}
            }
        };
        Ok(Session { done, titles, current, timed_out, waited, report: guest.stop().await? })
    }

    /// A message with keys, and the paths of this machine and this run, taken out.
    pub(super) fn without_paths(&self, message: &str, report: &Report) -> String {
        let (root, scratch) = (self.package.root.display(), report.scratch.display());
        let replacements = [
            (format!("{scratch}/work/"), "./"),
            (format!("{scratch}/work"), "."),
            (format!("{scratch}/home"), "~"),
            (format!("{scratch}/tmp"), "$TMPDIR"),
            (scratch.to_string(), ".."),
            (format!("file://{root}/"), ""),
            (format!("{root}/"), ""),
        ];
        replacements
            .iter()
            .fold(redact(message), |message, (path, short)| message.replace(path, short))
    }
}
