//! Finds the functions through which a package reaches the outside, and which a test can replace.

use std::path::Path;

use heck::{ToLowerCamelCase, ToSnakeCase};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::uses::{Use, Uses, is_driver, own};
use super::{Kit, Manner, Outside};
use crate::language::js::imports::{Import, What};
use crate::language::js::package::Package;
use crate::language::js::probe::generate::Generator;
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::{self, is_identifier};
use crate::probe::text::is_among;

/// How the names begin of those of a driver's functions that do so.
const VERBS: &str = "get post put patch delete del request send query exec execute spawn lookup \
    find create update insert save remove upsert count aggregate set publish";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The package exports it. Unless it is the package's code too, it is a driver's.
    Own,
    /// The same, where nothing says that it reaches the outside by itself.
    Passage,
    Outside,
    /// It may well run.
    Harmless,
    Missing,
}

#[derive(Clone)]
pub struct Seam {
    /// The expression that names it in a test.
    pub code: String,
    /// None for a global.
    pub import: Option<Import>,
    /// From the module, or the global object, to the function.
    keys: Vec<String>,
    pub kind: Kind,
    pub manner: Manner,
    /// Whether its callers take hold of it, so that only a mock of its module replaces it.
    pub is_mocked: bool,
    /// None where that goes by its name.
    pub is_effect: Option<bool>,
}

impl Seam {
    fn global(code: &str) -> Self {
        let (kind, manner) = match code {
            "fetch" => (Kind::Outside, Manner::Resolves),
            "Math.random" => (Kind::Harmless, Manner::Returns),
            _ if code.ends_with("Observer") => (Kind::Missing, Manner::Constructs),
            _ => (Kind::Missing, Manner::Returns),
        };
        let (keys, is_effect) =
            (code.split('.').map(String::from).collect(), Some(code == "fetch"));
        Self { code: code.into(), import: None, keys, kind, manner, is_mocked: false, is_effect }
    }

    pub fn for_worker(&self) -> Json {
        let module = self.import.as_ref().map(|import| &import.module);
        json!({ "code": self.code, "module": module, "keys": self.keys, "kind": self.kind })
    }

    pub fn name(&self) -> &str {
        &self.keys[self.keys.len() - 1]
    }
}

impl Outside {
    pub fn seam(&self, code: &str) -> Option<&Seam> {
        self.seams.iter().find(|seam| seam.code == code)
    }

    pub fn is_of_page(&self, code: &str) -> bool {
        self.seam(code).is_some_and(|seam| seam.kind == Kind::Missing)
    }

    /// `is_taken` says whether tests use a name for something else.
    pub fn find_seams(
        &mut self,
        uses: &Uses,
        package: &Package,
        is_taken: impl Fn(&Import) -> bool,
    ) {
        let (leading, mut found) = (uses.leading_out(package), Vec::new());
        for (file, (_, calls)) in &uses.files {
            for call in calls {
                let target = own(package, file, &call.import.module);
                let depth = leading.iter().position(|one| Some(one) == target.as_ref());
                let module = match package.candidate_specifier(file, &call.import.module) {
                    Some(module) if depth.is_some() => module,
                    None if is_driver(&call.import.module) => call.import.module.clone(),
                    _ => continue,
                };
                found.push((depth, module, call));
            }
        }
        // A module may take hold of another's functions as it loads.
        found.sort_by_key(|(depth, ..)| *depth);
        for (depth, module, call) in found {
            let seam = self.seam_for(&module, call, depth.is_some(), &is_taken);
            self.seams.extend(seam.filter(|seam| self.seam(&seam.code).is_none()));
        }
        let globals = uses.globals.iter().map(|code| Seam::global(code));
        let globals = globals.filter(|seam| seam.kind != Kind::Missing || self.has_react);
        self.seams.splice(..0, Vec::from_iter(globals));
    }

    /// None if it is not for the outside, or the runner has no means to replace it.
    fn seam_for(
        &mut self,
        module: &str,
        Use { import, keys, manner }: &Use,
        is_own: bool,
        is_taken: impl Fn(&Import) -> bool,
    ) -> Option<Seam> {
        let first = match &import.what {
            What::Named(name) => Some(name.clone()),
            What::Default => Some("default".to_owned()),
            What::Whole => None,
        };
        let path = Vec::from_iter(first.into_iter().chain(keys.iter().cloned()));
        let name = path.last().filter(|name| *name != "default")?.to_snake_case();
        let is_verb = is_among(VERBS, name.split('_').next()?);
        let is_builtin = is_among(
            "child_process http https dns net",
            module.trim_start_matches("node:").split('/').next()?,
        );
        // What makes a client is no more than the way to one.
        (is_own || is_verb && !name.starts_with("create") && !name.starts_with("set"))
            .then_some(())?;
        let module = &if is_builtin {
            format!("node:{}", module.trim_start_matches("node:"))
        } else {
            module.to_owned()
        };
        let is_bare = keys.is_empty();
        let is_fixed = import.what == What::Whole && path.len() == 1 && self.style.esm;
        let is_mocked = match self.kit {
            Kit::Node if is_bare || is_fixed => return None,
            Kit::Vitest => !is_own && (is_bare || is_fixed),
            _ => is_bare,
        };
        let (what, local, keys) = match (is_mocked, is_bare) {
            (true, _) => (What::Named(path[0].clone()), path[0].clone(), &[][..]),
            (false, true) => {
                let stem = Path::new(module).file_stem()?.to_str()?;
                (What::Whole, stem.to_lower_camel_case(), &path[..])
            }
            _ if import.what == What::Whole && self.style.esm && !is_own => {
                (What::Default, import.local.clone(), &keys[..])
            }
            _ => (import.what.clone(), import.local.clone(), &keys[..]),
        };
        let stem = Path::new(module.trim_start_matches("node:")).file_stem()?.to_str()?;
        let locals = [local.clone(), format!("{stem} {local}").to_lower_camel_case()];
        let import =
            locals.iter().map(|local| Import::new(module, what.clone(), local)).find(|one| {
                let is_ours = self.imports.get(&one.local).is_none_or(|known| known == one);
                is_identifier(&one.local) && is_ours && !is_taken(one)
            })?;
        self.imports.insert(import.local.clone(), import.clone());
        let is_http = module.starts_with("node:http");
        Some(Seam {
            code: keys.iter().fold(import.local.clone(), |code, key| code + &syntax::member(key)),
            import: Some(import),
            keys: path,
            kind: if !is_own {
                Kind::Outside
            } else if is_verb {
                Kind::Own
            } else {
                Kind::Passage
            },
            manner: if is_http { Manner::Responds } else { *manner },
            is_mocked,
            is_effect: (!is_own).then_some(true),
        })
    }

    /// The other seams that a mock of this one's module replaces.
    pub fn mocked_with<'a>(&'a self, seam: &'a Seam) -> impl Iterator<Item = &'a Seam> {
        let module = |one: &'a Seam| one.import.as_ref().map(|import| &import.module);
        self.seams.iter().filter(move |one| one.is_mocked && module(one) == module(seam))
    }

    /// Those that a function's code names, and that no run can ask for.
    pub fn missing_in<'a>(&'a self, body: &'a str) -> impl Iterator<Item = &'a Seam> {
        self.seams
            .iter()
            .filter(move |seam| seam.kind == Kind::Missing && body.contains(seam.name()))
    }
}

impl Knowledge {
    /// What one of the package's own is declared to resolve to.
    pub fn promised_by(&self, seam: &Seam) -> Option<&Type> {
        let module = &seam.import.as_ref()?.module;
        let named = self.named(seam.name()).map(|one| &self.targets[one]);
        named.filter(|one| one.import.module == *module).find_map(|one| one.promised.as_ref())
    }
}

impl Generator<'_> {
    pub fn stand_in(&mut self, seam: &Seam) -> Value {
        let record = |fields: Vec<(&str, Value)>| {
            Value::Object(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
        };
        let silent = |names: &'static str| names.split(' ').map(|name| (name, Value::SILENT_STUB));
        let module = seam.import.as_ref().map_or("", |import| &import.module);
        let output = Value::text("done\n");
        let promised = self.known.promised_by(seam);
        seam.manner.stub(match seam.name() {
            "random" if module.is_empty() => Value::number(f64::from(self.random.u8(..4)) / 4.0),
            "matchMedia" => {
                let listeners =
                    silent("addEventListener removeEventListener addListener removeListener");
                record(listeners.chain([("matches", Value::Bool(self.random.bool()))]).collect())
            }
            "clipboard" => {
                return record(vec![("writeText", Manner::Resolves.stub(Value::Undefined))]);
            }
            _ if seam.manner == Manner::Constructs => {
                record(silent("observe unobserve disconnect").collect())
            }
            _ if self.chance(8) => Value::failure(),
            _ if let Some(ty) = promised => return Manner::Resolves.stub(self.value(ty, 1)),
            _ if seam.code == "fetch" || seam.manner == Manner::Responds => {
                Value::Reply { status: 200, body: record(vec![("id", Value::number(1.0))]).into() }
            }
            _ if module == "axios" => {
                return Manner::Resolves.stub(record(vec![("data", record(Vec::new()))]));
            }
            _ if module == "node:child_process" && self.random.bool() => output,
            _ if module == "node:child_process" => record(vec![("stdout", output)]),
            name => return self.guessed_stub(name, seam.manner),
        })
    }
}
