//! Names the functions that the probe may call, and tells a worker about them.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToLowerCamelCase;
use serde::Deserialize;
use serde_json::json;

use super::declared::Declared;
use super::knowledge::{Knowledge, RESERVED, Role, Target};
use super::vocabulary::Vocabulary;
use super::worker::{Ledger, Pair};
use super::{FRESH_WORDS, Probe, layout};
use crate::domain::Function;
use crate::language::js::JavaScript;
use crate::language::js::explore::Module;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::syntax::is_identifier;

impl JavaScript {
    pub fn probe<'a>(
        &self,
        functions: impl Iterator<Item = (&'a Function, Role)>,
        side_by_side: bool,
    ) -> Probe<'_> {
        let (surface, mut imports, mut locals) = (self.surface(), BTreeMap::new(), BTreeSet::new());
        let declared = self.checker.get().map(|checker| Declared::deserialize(&checker.declared));
        let mut declared = declared.and_then(Result::ok).unwrap_or_default();
        let enums = declared.settle(|import| {
            surface.routes.values().any(|(one, _)| one.local == import.local && one != import)
        });
        let targets = functions.filter_map(|(function, role)| {
            let (import, code) = surface.routes.get(&function.path)?;
            // Two modules may export the same name.
            let import_as = imports.entry((&import.module, &import.what)).or_insert_with(|| {
                let module = import.module.trim_end_matches(|c| c != '/');
                let stem = import.module[module.len()..].split('.').next().unwrap_or("");
                let qualified = format!("{stem} {}", import.local).to_lower_camel_case();
                let mut names = [import.local.clone(), qualified]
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
        let targets: Vec<_> = targets.collect();
        let known = Knowledge::new(targets, declared, enums, Vocabulary::read(&self.package));
        let workers = Pair::new(self, self.probe_job(&known, false), side_by_side);
        Probe {
            js: self,
            known,
            ledger: Ledger::default(),
            workers,
            since_load: 0,
            stalls: Default::default(),
            alarms: Default::default(),
            is_doubtful: false,
            runs: 0,
            telling: BTreeSet::new(),
            giving: BTreeSet::new(),
            fresh_words: FRESH_WORDS.into_iter(),
        }
    }

    /// `elsewhere` is another time, place, machine and luck.
    pub(super) fn probe_job(&self, known: &Knowledge, elsewhere: bool) -> serde_json::Value {
        let (esm, surface) = (self.scripts_are_modules(), self.surface());
        let imports = known.targets.iter().map(|Target { import, .. }| {
            // To `require`, the default export of a CommonJS module is the whole of it.
            let is_plain = |one: &Module| one.specifier == import.module && !one.has_default;
            let is_whole =
                !esm && import.what == What::Default && surface.modules.iter().any(is_plain);
            Import {
                what: if is_whole { What::Whole } else { import.what.clone() },
                ..import.clone()
            }
        });
        let all: BTreeSet<_> = imports.chain(layout::of_node(esm)).collect();
        let export = if esm { "export const compile" } else { "exports.compile" };
        let source = format!("{}{export} = ($text) => eval($text);", imports::print(&all, esm));
        let targets = known.targets.iter().map(|target| {
            match target.code.rsplit_once('.').filter(|_| target.kind() == "accessor") {
                Some((owner, key)) => (
                    format!(
                        "{owner}.__lookupGetter__('{key}') ?? {owner}.__lookupSetter__('{key}')"
                    ),
                    false,
                ),
                None => (target.code.clone(), target.kind() == "class"),
            }
        });
        let file = self.package.suite_folder().join("probe.js").display().to_string();
        let mut setup = self.setup(true, json!({ file: { "source": source, "esm": esm } }));
        setup["reloads"] = true.into();
        json!({
            "nonce": "",
            "setup": setup,
            "targets": targets.collect::<Vec<_>>(),
            "scale": crate::language::scale(known.targets.len()),
            "hidden": self.surface().private,
            "chance": { "seed": u8::from(elsewhere), "low": 0, "high": 1 },
            "clock": { "date": elsewhere.then_some("2041-12-31T23:30:41Z"), "step": u8::from(elsewhere), "hold": 0 },
            "zone": elsewhere.then_some("America/St_Johns"),
            "elsewhere": elsewhere,
        })
    }
}
