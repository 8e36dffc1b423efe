//! Lists the functions that a user of the package can reach, with what is known about each.

mod definitions;
mod naming;
mod private;
mod signatures;
mod usages;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde_json::json;

use super::JavaScript;
use super::imports::Import;
use super::package::read_source;
use super::session::{Job, Session};
use super::syntax::quote;
use crate::domain::text::{clip, shell_word};
use crate::domain::{Event, Function, Problem, Progress, Span};
use crate::language::private::StandIn;
use crate::language::private::keys::redact;
use definitions::{Definition, Definitions};
use private::Private;

const LOAD_LIMIT: Duration = Duration::from_secs(60);

/// What loading the package showed, beyond its functions.
#[derive(Default)]
pub struct Surface {
    pub modules: Vec<Module>,
    /// Whether it starts a timer that keeps Node running.
    pub lingers: bool,
    /// Node's own, and any that it adds.
    pub globals: HashSet<String>,
    /// By function: what a test imports, and the expression that then names the function.
    pub routes: Routes,
    pub private: Private,
}

type Routes = HashMap<String, (Import, String)>;

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Module {
    pub specifier: String,
    /// What tests call it.
    pub binding: String,
    pub keys: Vec<String>,
    /// Whether it, or else its default export, is a function.
    pub callable: bool,
    pub has_default: bool,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Found {
    modules: Vec<Module>,
    functions: Vec<Reached>,
    truncated: bool,
    /// The text of sources that source maps hold.
    sources: HashMap<PathBuf, String>,
    listens: bool,
    lingers: bool,
    globals: HashSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reached {
    module: usize,
    via_default: bool,
    keys: Vec<Key>,
    kind: String,
    name: String,
    /// In its source if it has one, then as it runs.
    location: Option<Vec<Place>>,
    /// For one with no location.
    text: Option<String>,
    alias_of: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
enum Key {
    Name(String),
    Symbol { symbol: String },
}

/// Both numbers count from 0, and the column counts UTF-16 units.
#[derive(Deserialize)]
struct Place {
    file: PathBuf,
    line: usize,
    column: usize,
}

impl JavaScript {
    pub async fn explore(&self, progress: &Progress) -> Result<Vec<Function>> {
        let mut found = self.load(progress).await?;
        for (module, entry) in found.modules.iter_mut().zip(&self.package.entries) {
            module.specifier = entry.specifier.clone();
            if let Some(error) = &module.error {
                progress(Event::Warning(format!(
                    "`{}` does not load, and is left out: {error}",
                    entry.specifier
                )));
            }
        }
        if found.truncated {
            progress(Event::Warning(
                "exports nested more than 8 deep, or past 200,000 objects, are left out".into(),
            ));
        }
        naming::bind(&mut found.modules, &found.functions);
        let private = private::read(&self.package);
        let (functions, routes) = self.describe(&found, &private)?;
        found.modules.retain(|module| module.error.is_none());
        let _ = self.surface.set(Rc::new(Surface {
            modules: found.modules,
            lingers: found.lingers,
            globals: found.globals,
            routes,
            private,
        }));
        Ok(functions)
    }

    async fn load(&self, progress: &Progress) -> Result<Found> {
        let package = &self.package;
        let esm = package.is_esm(&self.candidate_path()) == Some(true);
        let scripts = package.entries.iter().enumerate().map(|(number, entry)| {
            let from = quote(&entry.specifier);
            let source = if esm {
                format!("export * as loaded from {from};")
            } else {
                format!("exports.loaded = require({from});")
            };
            super::session::Script {
                path: package.suite_folder().join(format!("module-{number}.js")),
                source,
                esm,
            }
        });
        let scripts: Vec<_> = scripts.collect();
        let guest =
            self.mode.spawn(&self.tool_policy(), &self.toolbox.command("explorer/main.js")).await?;
        let job = Job {
            scripts: &scripts,
            cover: false,
            stand_in: StandIn::Blank,
            load_limit: LOAD_LIMIT,
            details: json!({ "root": package.root }),
        };
        let Session { done, timed_out, report, .. } = self.converse::<Found>(guest, job).await?;

        let denied = report.denied.as_ref().map(|what| self.without_paths(what, &report));
        let stood_in =
            report.missing.iter().filter(|file| self.policy.stand_ins.contains_key(*file));
        let stood_in = stood_in.filter_map(|file| package.relative(file)).next();
        let cause = match done {
            Some(found) if found.listens => bail!(self.is_an_application()),
            Some(mut found) if found.modules.iter().any(|module| module.error.is_none()) => {
                if let Some(file) = stood_in {
                    progress(Event::Note(format!(
                        "{file} is private, so the package gets a stand-in for it, and no test that depends on it is kept"
                    )));
                }
                if let Some(what) = denied {
                    progress(Event::Warning(format!(
                        "the package tries to {what} as it loads, so its tests will be refused; see the --allow flags"
                    )));
                }
                found
                    .modules
                    .iter_mut()
                    .flat_map(|module| &mut module.error)
                    .for_each(|error| *error = self.without_paths(error, &report));
                return Ok(found);
            }
            Some(found) => {
                found.modules.into_iter().find_map(|module| module.error).unwrap_or_default()
            }
            None if timed_out => format!("it was still loading after {} s", LOAD_LIMIT.as_secs()),
            None => match report.breach {
                Some(breach) => format!("it {breach}"),
                None => {
                    format!("Node ended before it had loaded. {}", clip(report.output.trim(), 600))
                }
            },
        };
        let cause = self.without_paths(&cause, &report);
        let browser = ["window", "document", "self", "navigator", "HTMLElement"]
            .iter()
            .any(|name| cause.contains(&format!(": {name} is not defined")));
        let node = &self.toolbox.node.version;
        let hint = match (&package.dependencies.missing[..], denied) {
            ([first, ..], _) => {
                format!("`{first}` is not installed; run `npm install` in the package")
            }
            (_, Some(what)) => format!(
                "the sandbox did not let it {what}; see --allow-read, --allow-write and --allow-net"
            ),
            _ if let Some(file) = stood_in => format!(
                "{file} is private, and the package got a stand-in for it; if tests may hold its values, pass --allow-read {}",
                shell_word(&file)
            ),
            _ if let Some(wanted) = package.wants_other_node(node) => {
                format!("it asks for Node {wanted}, and this is {node}")
            }
            _ if browser => {
                "code that needs a browser is not supported; name a source file that runs on Node"
                    .to_owned()
            }
            _ => "check that Node can load it; it may need `npm install` or `npm run build`"
                .to_owned(),
        };
        Err(anyhow!(cause)
            .context(Problem::input(format!("cannot load package `{}`", package.name), hint)))
    }

    fn is_an_application(&self) -> Problem {
        let package = &self.package;
        let other = package
            .own_modules()
            .find(|file| package.entries.first().is_none_or(|entry| entry.file != **file));
        let example = other.map_or("FILE".to_owned(), |file| shell_word(&file.to_string_lossy()));
        Problem::input(
            format!("`{}` starts a server as it loads", package.name),
            format!("name a module that does not, as in `testwright generate {example}`"),
        )
    }

    fn describe(&self, found: &Found, private: &Private) -> Result<(Vec<Function>, Routes)> {
        let mut parsed: HashMap<&PathBuf, Definitions> = HashMap::new();
        for Place { file, .. } in
            found.functions.iter().flat_map(|reached| &reached.location).flatten()
        {
            if parsed.contains_key(file) || self.package.relative(file).is_none() {
                continue;
            }
            let readable = file.canonicalize().is_ok_and(|real| self.policy.readable(&real));
            let text = match found.sources.get(file) {
                Some(text) => text.clone(),
                None if readable => read_source(file)?,
                None => String::new(),
            };
            let text = self.package.private.mask(file, text);
            parsed.insert(file, Definitions::of(text, super::package::is_typescript(file)));
        }
        let types = signatures::Declared::read(&self.package);
        let usages = usages::Usages::mine(&self.package, &found.modules);

        let mut classes: HashMap<(usize, &[Key]), String> = HashMap::new();
        let (mut functions, mut routes) = (Vec::new(), Routes::new());
        for reached in &found.functions {
            let Some(module) = found.modules.get(reached.module) else { continue };
            let path = naming::path(module, reached);
            let (owner, name) = naming::owner_and_name(module, reached);
            if routes.contains_key(&path)
                || private.get(owner).is_some_and(|all| all.contains(name))
            {
                continue;
            }
            routes.insert(path.clone(), naming::access(module, reached, None, self.package.style));
            let mut places = reached.location.iter().flatten();
            let defined = places.find_map(|place| {
                Some((
                    self.package.relative(&place.file)?,
                    parsed.get(&place.file)?.at(
                        place.line,
                        place.column,
                        reached.kind == "class",
                    )?,
                ))
            });
            let location = defined.as_ref().map(|(path, found)| Span {
                path: path.clone(),
                first_line: found.first_line,
                last_line: found.last_line,
            });
            let definition = defined.map_or_else(
                || Definition::of_text(&redact(reached.text.as_deref().unwrap_or(""))),
                |(_, definition)| definition,
            );

            let declared = types.find(owner, name);
            let parameters = declared.map_or_else(
                || signatures::with_jsdoc(&definition),
                signatures::Declaration::signature,
            );
            let parameters = if reached.kind == "accessor" { String::new() } else { parameters };
            let overloads = declared
                .filter(|one| !one.others.is_empty() && reached.kind != "accessor")
                .map(|one| ("js/overloads".to_owned(), one.others.join("; ")));
            classes.insert((reached.module, &reached.keys), definition.plain_parameters());
            let prototype =
                reached.keys.iter().rposition(|key| *key == Key::Name("prototype".into()));
            let receiver =
                prototype.and_then(|at| classes.get(&(reached.module, &reached.keys[..at])));
            let (import, callee) =
                naming::access(module, reached, receiver.map(String::as_str), self.package.style);
            let original = reached.alias_of.and_then(|first| found.functions.get(first));
            let title = naming::title(module, reached);
            functions.push(Function {
                obstacle: None,
                is_private: false,
                evidence: Default::default(),
                module: module.specifier.clone(),
                signature: format!("{name}{parameters}"),
                doc: definition.doc.or_else(|| declared?.doc.clone()),
                body: Some(definition.body)
                    .filter(|body| !body.is_empty() && !body.ends_with("[native code] }")),
                location,
                usages: usages.of(owner, name),
                alias_of: original
                    .and_then(|first| Some(naming::path(found.modules.get(first.module)?, first))),
                facts: [("js/kind".to_owned(), reached.kind.clone())]
                    .into_iter()
                    .chain(overloads)
                    .collect(),
                call: format!("{callee}{parameters}"),
                opening: naming::opening(import, &title, self.package.style),
                title,
                path,
            });
        }
        Ok((functions, routes))
    }
}
