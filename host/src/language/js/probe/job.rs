//! Names the functions that the probe may call, and tells a worker about them.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use serde::Deserialize;
use serde_json::json;

use super::declared::Declared;
use super::knowledge::{Knowledge, RESERVED};
use super::manual::Manual;
use super::outside::Outside;
use super::survey::Survey;
use super::target::Target;
use super::worker::Pool;
use super::{Probe, layout};
use crate::domain::Function;
use crate::language::js::JavaScript;
use crate::language::js::explore::Module;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::syntax::is_identifier;
use crate::probe::{Lanes, Role};

impl JavaScript {
    pub fn probe<'a>(
        &self,
        functions: impl Iterator<Item = (&'a Function, Role)>,
        lanes: Lanes,
    ) -> Probe<'_> {
        let functions = Vec::from_iter(functions);
        let Survey { evidence, examples, mut manual, definitions, uses, routes, factories } =
            Survey::of(&self.package);
        let role_of =
            |function: &'a Function| function.facts.get("js/role").map_or("", String::as_str);
        let has_app = functions.iter().any(|(function, role)| {
            function.facts.get("js/kind").is_some_and(|kind| kind == "server")
                && role_of(function) != "router"
                && *role == Role::Wanted
        });
        let mut outside = Outside::new(self, routes, has_app);
        let (surface, mut imports) = (self.surface(), BTreeMap::new());
        let mut locals = BTreeSet::from_iter(outside.imports.keys().cloned());
        let declared = self.checker.get().map(|checker| Declared::deserialize(&checker.declared));
        let mut declared = declared.and_then(Result::ok).unwrap_or_default();
        let enums = declared.settle(|import| {
            surface.routes.values().any(|(one, _)| one.local == import.local && one != import)
        });
        let targets = functions.into_iter().filter_map(|(function, role)| {
            let role = match role_of(function) {
                _ if function.obstacle.is_some() => Role::Excluded,
                "inner method" => Role::Excluded,
                "router" | "handler" | "inner handler" if has_app => Role::Excluded,
                _ => role,
            };
            let (import, code) = surface.routes.get(&function.path)?;
            // Two modules may export the same name.
            let import_as = imports.entry((&import.module, &import.what)).or_insert_with(|| {
                let module = import.module.trim_end_matches(|c| c != '/');
                let stem = import.module[module.len()..].split('.').next().unwrap_or("");
                let qualified = format!("{stem} {}", import.local).to_lower_camel_case();
                // In JSX, a tag in lower case is one of the page's.
                let own = match role_of(function) == "component"
                    && *code == import.local
                    && !code.starts_with(char::is_uppercase)
                {
                    true => code.to_upper_camel_case(),
                    false => import.local.clone(),
                };
                let mut names = [own, qualified]
                    .into_iter()
                    .chain((2..).map(|number| format!("{}{number}", import.local)));
                let is_free = |name: &String| {
                    is_identifier(name)
                        && !RESERVED.contains(&name.as_str())
                        && locals.insert(name.clone())
                };
                Import { local: names.find(is_free).unwrap_or_default(), ..import.clone() }
            });
            let code = code.trim_start_matches("new ").replacen(&import.local, &import_as.local, 1);
            let forms = declared.functions.get(&function.path).map_or(&[][..], Vec::as_slice);
            Some(Target::new(function, role, import_as.clone(), code, forms))
        });
        let mut targets: Vec<_> = targets.collect();
        outside.find_seams(&uses, &self.package, |import| {
            RESERVED.contains(&&*import.local)
                || imports.values().any(|one| one.local == import.local && one != import)
        });
        manual.is_there = targets.iter().any(|one| !one.function.usages.is_empty());
        if targets.iter().any(|one| one.role == Role::Wanted && !manual.omits(one)) {
            targets.iter_mut().for_each(|one| one.is_undocumented = manual.omits(one));
        }
        let is_private = |one: &Target| {
            let mut names = one.code.split('.').skip(1).chain([one.name()]);
            names.any(|name| {
                name.len() > 1 && name.starts_with('_') && !manual.marked.contains(name)
            })
        };
        if targets.iter().any(|one| one.role == Role::Wanted && !is_private(one)) {
            targets
                .iter_mut()
                .filter(|one| is_private(one))
                .for_each(|one| one.role = Role::Excluded);
        }
        let mut known = Knowledge::new(targets, declared, enums, evidence, outside);
        known.note_factories(factories);
        Probe {
            js: self,
            workers: Pool::new(
                self,
                &self.probe_job(
                    &known,
                    &manual,
                    known.targets.iter().map(|one| &one.import),
                    false,
                ),
                lanes,
            ),
            known,
            unread: examples,
            manual,
            definitions,
            ledger: Default::default(),
            lanes,
            stalls: Default::default(),
            alarms: Default::default(),
            is_changed: false,
            has_learned: false,
            has_replayed: false,
            scouted: Default::default(),
            runs: 0,
            words_taken: 0,
        }
    }

    /// `imports` are those that give the targets their names.
    pub(super) fn probe_job<'i>(
        &self,
        known: &Knowledge,
        manual: &Manual,
        imports: impl Iterator<Item = &'i Import>,
        elsewhere: bool,
    ) -> serde_json::Value {
        let (esm, surface) = (self.scripts_are_modules(), self.surface());
        let imports = imports.map(|import| {
            // To `require`, the default export of a CommonJS module is the whole of it.
            let is_plain = |one: &Module| one.specifier == import.module && !one.has_default;
            let is_whole =
                !esm && import.what == What::Default && surface.modules.iter().any(is_plain);
            Import {
                what: if is_whole { What::Whole } else { import.what.clone() },
                ..import.clone()
            }
        });
        let of_react = known.outside.imports.get("createElement").cloned();
        let all: BTreeSet<_> = imports.chain(layout::of_node(esm)).chain(of_react).collect();
        let export = if esm { "export const $compile" } else { "exports.$compile" };
        let source = format!("{}{export} = ($text) => eval($text);", imports::print(&all, esm));
        let targets =
            known.targets.iter().filter(|target| target.maker.is_none()).map(|target| match target
                .code
                .rsplit_once('.')
                .filter(|_| target.kind() == "accessor")
            {
                Some((owner, key)) => (
                    format!(
                        "{owner}.__lookupGetter__('{key}') ?? {owner}.__lookupSetter__('{key}')"
                    ),
                    false,
                ),
                None => (target.code.clone(), target.kind() == "class"),
            });
        let file = self.package.suite_folder().join("probe.js").display().to_string();
        let (mut job, modules) = known.outside.job();
        let mut tests = json!({ &file: { "source": source, "esm": esm } });
        job["modules"] = json!({});
        for (module, script) in modules.iter().zip(self.importers(modules.iter().copied())) {
            job["modules"][module] = json!(script.path);
            tests[script.path.display().to_string()] = json!(script);
        }
        let mut setup = self.setup(true, tests);
        setup["reloads"] = true.into();
        json!({
            "nonce": "",
            "file": file,
            "modules": job["modules"],
            "tools": job["tools"],
            "seams": job["seams"],
            "servers": job["servers"],
            "setup": setup,
            "targets": targets.collect::<Vec<_>>(),
            "documented": manual.is_there.then_some(&manual.fields),
            "marked": manual.marked,
            "hidden": self.surface().private,
            "chance": { "seed": u8::from(elsewhere), "low": 0, "high": 1 },
            "clock": { "date": elsewhere.then_some("2041-12-31T23:30:41Z"), "step": u8::from(elsewhere), "hold": 0 },
            "zone": elsewhere.then_some("America/St_Johns"),
            "elsewhere": elsewhere,
        })
    }
}

impl Probe<'_> {
    /// `elsewhere` is another time, place, machine and luck.
    pub(super) fn job(&self, elsewhere: bool) -> serde_json::Value {
        let imports = self.known.targets.iter().map(|one| &one.import);
        self.js.probe_job(&self.known, &self.manual, imports, elsewhere)
    }
}
