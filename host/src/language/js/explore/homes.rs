//! Where a package's tests import each function from its own module, and not from the entry.

use std::collections::HashMap;

use anyhow::Result;

use super::Routes;
use crate::domain::Function;
use crate::language::js::JavaScript;
use crate::language::js::imports::What;
use crate::language::js::syntax;

/// By an entry's specifier and one of its exports, the specifier of the module that declares that.
pub type Homes = HashMap<(String, What), String>;

impl JavaScript {
    pub(super) async fn homes(&self, functions: &[Function], routes: &Routes) -> Result<Homes> {
        let (package, theirs) = (&self.package, &self.package.conventions);
        let of_entries = |file: &&_| package.entries.iter().any(|entry| entry.file == **file);
        let by_entry = theirs.imported.iter().filter(of_entries).count() + theirs.subpaths.len();
        if 2 * by_entry >= theirs.imported.len() {
            return Ok(Homes::new());
        }
        let (mut homes, mut modules) = (Homes::new(), Vec::new());
        for function in functions {
            let Some(((import, _), span)) =
                routes.get(&function.path).zip(function.location.as_ref())
            else {
                continue;
            };
            let (file, key) =
                (package.root.join(&span.path), (import.module.clone(), import.what.clone()));
            let home = package.modules.iter().find(|module| module.file == file);
            let (Some(home), What::Named(name)) = (home, &import.what) else { continue };
            // A build of it would be another copy, with other classes.
            let is_source = package.entry_named(&import.module).is_some_and(|entry| {
                entry.file != file && package.modules.iter().any(|one| one.file == entry.file)
            });
            if is_source && !homes.contains_key(&key) && self.exports(&file, name) {
                homes.insert(key, home.specifier.clone());
                modules.push(home);
            }
        }
        self.find_leaders(&modules).await?;
        Ok(homes)
    }

    fn exports(&self, file: &std::path::Path, name: &str) -> bool {
        let text = self.package.read(file).unwrap_or_default();
        syntax::parse(&text, super::super::package::is_typescript(file), |tree| {
            tree.nodes().filter_map(|node| node.kind().as_export_declaration()).any(|export| {
                let mut names = tree.inside(export.node_id());
                let first = names.find_map(|node| node.kind().as_binding_identifier());
                first.is_some_and(|one| one.name == name)
            })
        })
    }
}
