//! The exported constants that have another value than in an earlier revision.

use serde_json::Value;

use crate::domain::Clue;
use crate::language::js::JavaScript;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::syntax::member;
use crate::probe::text::excerpts;
use crate::probe::{Difference, Script};

/// Whether the change spells out some part of it. Any other may come of chance or of the machine.
fn is_spelt(value: &Value, clues: &[Clue]) -> bool {
    match value {
        Value::String(text) => clues.contains(&Clue::Text(text.clone())),
        Value::Number(number) => {
            number.as_f64().is_some_and(|one| clues.contains(&Clue::Number(one)))
        }
        Value::Array(all) => all.iter().any(|one| is_spelt(one, clues)),
        Value::Object(all) => all.values().any(|one| is_spelt(one, clues)),
        _ => false,
    }
}

/// The way to the first field that surely differs, and its two values.
fn first_change([old, new]: [&Value; 2], clues: &[Clue]) -> Option<(String, [String; 2])> {
    let is_sure = match (old, new) {
        _ if old == new => false,
        (Value::Object(ours), Value::Object(theirs)) => {
            return ours.iter().find_map(|(key, was)| {
                let (way, both) = match theirs.get(key) {
                    Some(now) => first_change([was, now], clues)?,
                    None => (String::new(), [was.to_string(), "undefined".into()]),
                };
                Some((member(key) + &way, both))
            });
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            let has_own = |all: &[Value], others: &[Value]| {
                all.iter().any(|one| !others.contains(one) && is_spelt(one, clues))
            };
            has_own(ours, theirs) || has_own(theirs, ours)
        }
        _ => is_spelt(old, clues) || is_spelt(new, clues),
    };
    is_sure.then(|| (String::new(), [old, new].map(Value::to_string)))
}

impl JavaScript {
    pub fn revalued_since(&self, earlier: &Self, clues: &[Clue]) -> Vec<Difference> {
        let (old, new, mut all) = (earlier.surface(), self.surface(), Vec::<Difference>::new());
        for module in &old.modules {
            let now = new.modules.iter().find(|one| one.specifier == module.specifier);
            let whole = Import::new(&module.specifier, What::Whole, "exported");
            let imports = imports::print(&[whole].into(), self.package.style.esm);
            let file = self.package.entry_named(&module.specifier).map(|entry| &entry.file);
            all.extend(module.values.iter().filter_map(|(key, was)| {
                let (way, [before, after]) = first_change([was, now?.values.get(key)?], clues)?;
                let [before, after] = excerpts([&before, &after], 140);
                Some(Difference {
                    function: format!("{}.{key}", module.specifier),
                    script: Script {
                        call: format!("exported{}{way}", member(key)),
                        imports: self.as_from_root(imports.trim()),
                    },
                    before,
                    after,
                    path: file.and_then(|file| self.package.relative(file)),
                    line: None,
                    caveat: (!self.package.is_library())
                        .then_some("only the package's own code may import it"),
                })
            }));
        }
        all
    }
}
