//! Joins the imports of several tests, renaming where two would collide.

use std::collections::{BTreeSet, HashSet};

use oxc::ast::AstKind;

use crate::language::js::imports::{self, Import};
use crate::language::js::syntax::{self, Edit, Tree};

/// The imports, and each test without its own.
pub fn merge<'a>(sources: impl Iterator<Item = &'a str> + Clone, typescript: bool) -> (BTreeSet<Import>, Vec<String>) {
    let globals = |source| syntax::parse(source, typescript, |tree| tree.globals().map(|name| name.name.to_string()).collect::<Vec<_>>());
    let mut taken: HashSet<_> = sources.clone().flat_map(globals).collect();
    let mut merged = BTreeSet::new();
    let blocks = sources.map(|source| syntax::parse(source, typescript, |tree| block(tree, &mut merged, &mut taken))).collect();
    (merged, blocks)
}

fn block(tree: &Tree, merged: &mut BTreeSet<Import>, taken: &mut HashSet<String>) -> String {
    let own: HashSet<_> = tree.semantic.scoping().symbol_names().collect();
    let mut edits = Vec::new();
    for statement in imports::read(tree).into_iter().filter(|statement| tree.parent(statement.id).as_program().is_some()) {
        edits.push(Edit::remove(tree, statement.id));
        for (symbol, import) in statement.bindings {
            let usable = |name: &String| *name == import.local || !own.contains(name.as_str());
            let same = merged.iter().filter(|known| known.module == import.module && known.what == import.what);
            let local = same.map(|known| known.local.clone()).find(usable).unwrap_or_else(|| {
                let mut names = [import.local.clone()].into_iter().chain((2..).map(|number| format!("{}{number}", import.local)));
                names.find(|name| usable(name) && taken.insert(name.clone())).unwrap_or_default()
            });
            for at in tree.references(symbol).filter(|_| local != import.local) {
                let shorthand = matches!(tree.parent(at), AstKind::ObjectProperty(property) if property.shorthand);
                edits.push(Edit::replace(&tree.span(at), if shorthand { format!("{}: {local}", import.local) } else { local.clone() }));
            }
            merged.insert(Import { local, ..import });
        }
    }
    syntax::apply(tree.source, edits).trim().to_owned()
}
