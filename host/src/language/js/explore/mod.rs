//! Lists the functions that a user of the package can reach, with what is known about each.

mod cycles;
mod definitions;
mod gone;
mod homes;
mod loading;
mod naming;
mod private;
mod revalued;
mod roles;
mod signatures;
mod usages;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::JavaScript;
use super::imports::Import;
use super::package::read_source;
use crate::domain::{Event, Function, Progress, Span};
use crate::language::private::keys::redact;
pub use cycles::Leaders;
use definitions::{Definition, Definitions};
use private::Private;

/// What loading the package showed, beyond its functions.
#[derive(Default)]
pub struct Surface {
    pub modules: Vec<Module>,
    /// Whether it starts a timer that keeps Node running.
    pub lingers: bool,
    /// About how long a process takes to load it.
    pub took: Duration,
    /// Node's own, and any that it adds.
    pub globals: HashSet<String>,
    /// By function: what a test imports, and the expression that then names the function.
    pub routes: Routes,
    /// By function: whether it is reached through the default export, and the keys from there.
    pub keys: HashMap<String, (bool, Vec<String>)>,
    pub homes: homes::Homes,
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
    /// By key, each export that is a small piece of plain data.
    pub values: std::collections::BTreeMap<String, serde_json::Value>,
    /// Whether it, or else its default export, is a function.
    pub callable: bool,
    pub has_default: bool,
    error: Option<loading::Failure>,
}

#[derive(Deserialize)]
struct Found {
    modules: Vec<Module>,
    functions: Vec<Reached>,
    truncated: bool,
    /// The text of sources that source maps hold.
    sources: HashMap<PathBuf, String>,
    lingers: bool,
    #[serde(skip)]
    took: Duration,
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
    pub(super) async fn find_functions(&self, progress: &Progress) -> Result<Vec<Function>> {
        let mut found = self.load_targets(progress).await?;
        if found.truncated {
            progress(Event::Warning(
                "exports nested more than 8 deep, or past 200,000 objects, are left out".into(),
            ));
        }
        naming::bind(&mut found.modules, &found.functions);
        let private = private::read(&self.package);
        let (functions, routes) = self.describe(&found, &private)?;
        let homes = self.homes(&functions, &routes).await?;
        let keys = found.functions.iter().filter_map(|reached| {
            let names = reached.keys.iter().map(|key| match key {
                Key::Name(name) | Key::Symbol { symbol: name } => name.clone(),
            });
            let path = naming::path(found.modules.get(reached.module)?, reached);
            Some((path, (reached.via_default, names.collect())))
        });
        let keys = keys.collect();
        found.modules.retain(|module| module.error.is_none());
        let _ = self.surface.set(Rc::new(Surface {
            modules: found.modules,
            lingers: found.lingers,
            took: found.took,
            globals: found.globals,
            routes,
            keys,
            homes,
            private,
        }));
        Ok(functions)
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
        let mut components = HashSet::new();
        for reached in &found.functions {
            let Some(module) = found.modules.get(reached.module) else { continue };
            let path = naming::path(module, reached);
            let (owner, name) = naming::owner_and_name(module, reached);
            if routes.contains_key(&path)
                || private.get(owner).is_some_and(|all| all.contains(name))
            {
                continue;
            }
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
            // A server is an object, so it goes with the file that exports it.
            let defined = defined.or_else(|| {
                let file = &self
                    .package
                    .entry_named(&module.specifier)
                    .filter(|_| reached.kind == "server")?
                    .file;
                let body = redact(&self.package.read(file).ok()?);
                let (first_line, last_line) = (1, body.lines().count().max(1) as u32);
                Some((
                    self.package.relative(file)?,
                    Definition { body, first_line, last_line, ..Definition::default() },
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
            let access = |receiver| {
                let uses_this = definition.body.contains("this");
                naming::access(module, reached, receiver, uses_this, self.package.style)
            };
            routes.insert(path.clone(), access(None));

            let declared = types.find(owner, name);
            let parameters = declared.map_or_else(
                || signatures::with_jsdoc(&definition),
                signatures::Declaration::signature,
            );
            let parameters = if ["accessor", "server"].contains(&&*reached.kind) {
                String::new()
            } else {
                parameters
            };
            let overloads = declared
                .filter(|one| !one.others.is_empty() && reached.kind != "accessor")
                .map(|one| ("js/overloads".to_owned(), one.others.join("; ")));
            classes.insert((reached.module, &reached.keys), definition.plain_parameters());
            let prototype =
                reached.keys.iter().rposition(|key| *key == Key::Name("prototype".into()));
            let receiver =
                prototype.and_then(|at| classes.get(&(reached.module, &reached.keys[..at])));
            let (import, callee) = access(receiver.map(String::as_str));
            let original = reached.alias_of.and_then(|first| found.functions.get(first));
            let title = naming::title(module, reached);
            let role = match &*reached.kind {
                "server" => Some(&*reached.name),
                _ if components.contains(owner) && !name.starts_with(char::is_uppercase) => {
                    Some("inner method")
                }
                _ => {
                    let own = if reached.keys.is_empty()
                        && !reached.name.is_empty()
                        && reached.name != "default"
                    {
                        &reached.name
                    } else {
                        name
                    };
                    // A default export may have no name, as when `forwardRef` has made it.
                    let has_elements = ["</", "/>"].iter().any(|end| definition.body.contains(end));
                    let is_nameless =
                        reached.keys.is_empty() && ["", "default"].contains(&&*reached.name);
                    let own = if is_nameless && has_elements { "Component" } else { own };
                    self.role(own, &definition.plain_parameters(), &definition.body)
                }
            };
            components.extend(
                Some(name).filter(|_| role == Some("component") && reached.kind == "class"),
            );
            functions.push(Function {
                obstacle: role.and_then(|role| self.lack_for(role)),
                is_private: false,
                evidence: Default::default(),
                context: Default::default(),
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
                    .chain(role.map(|role| ("js/role".to_owned(), role.to_owned())))
                    .collect(),
                call: format!("{callee}{parameters}"),
                opening: self.opening(import, &title),
                title,
                path,
            });
        }
        Ok((functions, routes))
    }
}
