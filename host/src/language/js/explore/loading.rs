//! Loads the modules that are to get tests, and says of one that does not load what would help.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::json;

use super::{Found, Reached};
use crate::domain::text::{clip, shell_word};
use crate::domain::{Event, Problem, Progress};
use crate::language::js::JavaScript;
use crate::language::js::package::Entry;
use crate::language::js::session::{Job, Script, Session};
use crate::language::js::syntax::quote;
use crate::language::private::StandIn;
use crate::sandbox::Report;

/// For one module.
pub(super) const LOAD_LIMIT: Duration = Duration::from_secs(30);

/// How many modules may end or stall Node before the rest are given up.
const MOST_RESTARTS: usize = 8;

const OF_A_PAGE: &[&str] =
    &["window", "document", "self", "navigator", "HTMLElement", "localStorage"];

#[derive(Clone, Deserialize)]
pub(super) struct Failure {
    message: String,
    /// The package's file that it came from.
    file: Option<PathBuf>,
}

struct Loaded<'a> {
    /// None if no module loads.
    found: Option<Found>,
    failures: Vec<(&'a Entry, Failure)>,
    report: Report,
}

impl JavaScript {
    /// A library's entries. Where those cannot be loaded safely or give nothing, each source module.
    pub(super) async fn load_targets(&self, progress: &Progress) -> Result<Found> {
        let package = &self.package;
        let mut loaded = self.load(package.entries.iter().collect()).await?;
        let is_unsafe = |(_, failure): &(_, Failure)| failure.message.ends_with("as it loads");
        let gives_nothing = match &loaded.found {
            Some(found) => found.functions.iter().all(|function| function.location.is_none()),
            None => !package.is_library() || loaded.failures.iter().any(is_unsafe),
        };
        if gives_nothing && !package.is_one_file {
            let mut each = self.load(package.exporting_modules()).await?;
            if let Some(found) = &mut each.found {
                found.keep_own();
            }
            if each.found.as_ref().is_some_and(|found| !found.functions.is_empty())
                || package.entries.is_empty()
            {
                let is_new = |(entry, _): &(&Entry, _)| {
                    !each.failures.iter().any(|(other, _)| other.file == entry.file)
                };
                loaded.failures.retain(is_new);
                each.failures.splice(..0, loaded.failures);
                loaded = each;
            }
        }

        let Loaded { found, failures, report } = loaded;
        let Some(found) = found else {
            let problem =
                |hint| Problem::input(format!("cannot load package `{}`", package.name), hint);
            return Err(match failures.first() {
                Some((entry, failure)) => anyhow!(self.cause(entry, failure))
                    .context(problem(self.hint(entry, failure, &report))),
                None => anyhow!("no module exports anything")
                    .context(problem("name a source file that does".to_owned())),
            });
        };
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for (entry, failure) in &failures {
            let name = package.relative(&entry.file).unwrap_or_default();
            by_cause.entry(self.cause(entry, failure)).or_default().push(name);
        }
        for (cause, names) in by_cause {
            let own = cause.strip_prefix(&format!("{}: ", names[0])).filter(|_| names.len() == 1);
            let (verb, cause) =
                (if names.len() == 1 { "is" } else { "are" }, own.unwrap_or(&cause));
            progress(Event::Warning(format!("{} {verb} left out: {cause}", names.join(", "))));
        }
        if let Some(file) = self.stood_in(&report) {
            progress(Event::Note(format!(
                "{file} is private, so the package gets a stand-in for it, and no test that depends on it is kept"
            )));
        }
        if let Some(what) = &report.denied {
            progress(Event::Warning(format!(
                "the package tries to {} as it loads, so its tests will be refused; see the --allow flags",
                self.without_paths(what, &report)
            )));
        }
        Ok(found)
    }

    async fn load<'a>(&self, mut entries: Vec<&'a Entry>) -> Result<Loaded<'a>> {
        let (mut failures, mut last) = (Vec::new(), Report::default());
        self.find_leaders(&entries).await?;
        while !entries.is_empty() && failures.len() <= MOST_RESTARTS {
            let began = Instant::now();
            let Session { done, timed_out, report, current, waited, .. } =
                self.load_once(&entries).await?;
            if let Some(mut found) = done {
                found.took = began.elapsed().saturating_sub(waited);
                for (module, &entry) in found.modules.iter_mut().zip(&entries) {
                    module.specifier = entry.specifier.clone();
                    failures.extend(module.error.clone().map(|failure| {
                        let message = self.without_paths(&failure.message, &report);
                        (entry, Failure { message, ..failure })
                    }));
                }
                let loads = found.modules.iter().any(|module| module.error.is_none());
                return Ok(Loaded { found: loads.then_some(found), failures, report });
            }
            let message = match report.breach {
                _ if timed_out => format!("it was still loading after {} s", LOAD_LIMIT.as_secs()),
                Some(breach) => format!("it {breach}"),
                None => {
                    format!("Node ended before it had loaded. {}", clip(report.output.trim(), 600))
                }
            };
            let failure = Failure { message: self.without_paths(&message, &report), file: None };
            last = report;
            match current.filter(|&at| at < entries.len()) {
                Some(at) => failures.push((entries.remove(at), failure)),
                None => failures.extend(entries.drain(..).map(|entry| (entry, failure.clone()))),
            }
        }
        Ok(Loaded { found: None, failures, report: last })
    }

    /// For each module, a script that exports it as `loaded`.
    pub(in crate::language::js) fn importers<'a>(
        &self,
        modules: impl Iterator<Item = &'a str>,
    ) -> Vec<Script> {
        let esm = self.scripts_are_modules();
        let scripts = modules.enumerate().map(|(number, module)| {
            let from = quote(module);
            let source = if esm {
                format!("export * as loaded from {from};")
            } else {
                format!("exports.loaded = require({from});")
            };
            Script {
                path: self.package.suite_folder().join(format!("module-{number}.js")),
                source,
                esm,
                mocks: String::new(),
            }
        });
        scripts.collect()
    }

    async fn load_once(&self, entries: &[&Entry]) -> Result<Session<Found>> {
        let guest =
            self.mode.spawn(&self.tool_policy(), &self.toolbox.command("explorer/main.js")).await?;
        let job = Job {
            scripts: &self.importers(entries.iter().map(|entry| entry.specifier.as_str())),
            cover: false,
            stand_in: StandIn::Blank,
            load_limit: LOAD_LIMIT,
            details: json!({ "root": self.package.root }),
        };
        self.converse(guest, job).await
    }

    fn stood_in(&self, report: &Report) -> Option<String> {
        let files = report.missing.iter().filter(|file| self.policy.stand_ins.contains_key(*file));
        files.filter_map(|file| self.package.relative(file)).next()
    }

    fn cause(&self, entry: &Entry, Failure { message, file }: &Failure) -> String {
        let file = file.as_ref().filter(|file| file.is_file()).unwrap_or(&entry.file);
        let name = self.package.relative(file).unwrap_or_default();
        if message.contains(&format!("{name}:")) {
            message.clone()
        } else {
            format!("{name}: {message}")
        }
    }

    fn hint(&self, entry: &Entry, Failure { message, .. }: &Failure, report: &Report) -> String {
        let (package, node) = (&self.package, &self.toolbox.node.version);
        let runner = package.framework().name();
        let sought = ["Cannot find module '", "Cannot find package '"]
            .iter()
            .find_map(|start| message.split_once(start)?.1.split('\'').next());
        let installable = sought.filter(|name| !name.starts_with(['.', '/'])).map(|name| {
            let parts = name.split('/').take(1 + usize::from(name.starts_with('@')));
            Vec::from_iter(parts).join("/")
        });
        match (installable, &report.denied) {
            (Some(name), _) if package.depends_on(&name) && package.installed(&name).is_none() => {
                format!("`{name}` is not installed; install the package's dependencies")
            }
            (_, Some(what)) => format!(
                "the sandbox did not let it {}; see --allow-read, --allow-write and --allow-net",
                self.without_paths(what, report)
            ),
            _ if let Some(file) = self.stood_in(report) => format!(
                "{file} is private, and the package got a stand-in for it; if tests may hold its values, pass --allow-read {}",
                shell_word(&file)
            ),
            _ if let Some(why) = &self.toolchain.failure => format!("mend its runner, which would compile it: {why}"),
            _ if package.depends_on(runner) && package.installed(runner).is_none() => {
                format!("`{runner}`, which would compile it, is not installed; install the package's dependencies")
            }
            _ if let Some(wanted) = package.wants_other_node(node) => {
                format!("it asks for Node {wanted}, and this is {node}")
            }
            (Some(name), _) if !package.depends_on(&name) => format!(
                "`{name}` is no dependency; add it, or if it is an alias, give it to the test runner's settings"
            ),
            _ if sought.is_some() => "if a build or a generator makes that file, run it first".to_owned(),
            _ if OF_A_PAGE.iter().any(|name| message.contains(&format!(": {name} is not defined"))) => {
                "it needs a page; have Vitest or Jest use the environment jsdom or happy-dom".to_owned()
            }
            _ if message.starts_with("SyntaxError") && self.toolchain.manner.is_none() => {
                "Node cannot read this syntax; set up a test runner that compiles it, such as Vitest".to_owned()
            }
            _ if message.ends_with("as it loads") => {
                "move the logic that you want tested into a module that does not".to_owned()
            }
            _ if self.leaders.borrow().contains_key(&entry.specifier) => {
                "it is in an import cycle, and loads in no order; if that is the cause, break the cycle".to_owned()
            }
            _ => "if it needs a variable, pass --allow-env or set it in the runner's set-up file; or name a source file that loads".to_owned(),
        }
    }
}

impl Found {
    /// An application's modules export many a framework's object, whose functions are not its own.
    fn keep_own(&mut self) {
        let is_own = |function: &Reached| {
            (function.location.is_some() || function.kind == "server") && function.keys.len() <= 3
        };
        let places = Vec::from_iter(self.functions.iter().scan(0, |next, function| {
            *next += usize::from(is_own(function));
            Some(is_own(function).then(|| *next - 1))
        }));
        self.functions.retain(is_own);
        for function in &mut self.functions {
            function.alias_of = function.alias_of.and_then(|first| *places.get(first)?);
        }
        self.truncated = false;
    }
}
