//! The exports that an earlier revision of the package has, and this one has not.

use std::collections::HashMap;

use crate::domain::Function;
use crate::language::js::JavaScript;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::syntax::{member, quote};
use crate::probe::{Difference, Script};

impl JavaScript {
    /// `functions` are the earlier revision's, and `moved` has the earlier path of each that has another now.
    pub fn gone_from(
        &self,
        earlier: &Self,
        functions: &[Function],
        moved: &HashMap<String, String>,
    ) -> Vec<Difference> {
        let (old, new, esm) = (earlier.surface(), self.surface(), self.package.style.esm);
        let mut all = Vec::new();
        for module in &old.modules {
            let own = functions.iter().filter(|one| one.module == module.specifier);
            let own = Vec::from_iter(own.filter_map(|one| Some((one, old.keys.get(&one.path)?))));
            let has_moved = |function: &Function| moved.values().any(|path| *path == function.path);
            let caveat = (!earlier.package.is_library())
                .then_some("only the package's own code may import it");
            let mut note =
                |function: String, call: String, imports: String, [before, after]: [&str; 2]| {
                    let file =
                        earlier.package.entry_named(&module.specifier).map(|entry| &entry.file);
                    let path = file.and_then(|file| earlier.package.relative(file));
                    let script = Script {
                        call: earlier.as_from_root(&call),
                        imports: earlier.as_from_root(imports.trim()),
                    };
                    all.push(Difference {
                        function,
                        script,
                        before: before.into(),
                        after: after.into(),
                        path,
                        line: None,
                        caveat,
                    });
                };
            let Some(now) = new.modules.iter().find(|one| one.specifier == module.specifier) else {
                let file = earlier
                    .package
                    .entry_named(&module.specifier)
                    .and_then(|one| earlier.package.relative(&one.file));
                let is_there = self.package.entry_named(&module.specifier).is_some();
                if is_there
                    || !own.iter().all(|(one, _)| has_moved(one))
                        && (caveat.is_none()
                            || file.is_none_or(|file| !self.package.root.join(file).exists()))
                {
                    let call = format!(
                        "{}({})",
                        if esm { "await import" } else { "require" },
                        quote(&module.specifier)
                    );
                    note(
                        module.specifier.clone(),
                        call,
                        String::new(),
                        ["loads", if is_there { "throws as it loads" } else { "is not there" }],
                    );
                }
                continue;
            };
            let whole = Import::new(&module.specifier, What::Whole, "exported");
            let mut note_key = |function: String, via_default: bool, keys: &[String]| {
                let Some((last, holders)) = keys.split_last() else { return };
                let start = if via_default { ".default" } else { "" };
                let holder = String::from_iter(holders.iter().map(|key| member(key)));
                let call = format!("{} in exported{start}{holder}", quote(last));
                note(
                    function,
                    call,
                    imports::print(&[whole.clone()].into(), esm),
                    ["true", "false"],
                );
            };
            for key in module.keys.iter().filter(|key| !now.keys.contains(key)) {
                let function = own.iter().find(|(_, (_, keys))| keys[..] == [key.clone()]);
                if function.is_none_or(|(one, _)| !has_moved(one)) {
                    let path = function
                        .map_or(format!("{}.{key}", module.specifier), |(one, _)| one.path.clone());
                    note_key(
                        path,
                        function.is_some_and(|(_, (via_default, _))| *via_default),
                        std::slice::from_ref(key),
                    );
                }
            }
            // A method of a class that is still there. One that has only become private is, too.
            for (function, (via_default, keys)) in &own {
                let [.., holder, name] = &keys[..] else { continue };
                let class = function.path.rsplit_once(".prototype").map(|(class, _)| class);
                if holder == "prototype"
                    && function.alias_of.is_none()
                    && !name.starts_with('_')
                    && !function.path.ends_with(']')
                    && class.is_some_and(|class| new.routes.contains_key(class))
                    && !new.keys.values().any(|(_, keys)| keys.last() == Some(name))
                    && !new.private.values().any(|all| all.contains(name))
                {
                    note_key(function.path.clone(), *via_default, keys);
                }
            }
        }
        all
    }
}
