//! Joins the imports of several tests, renaming where two would collide.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxc::ast::AstKind;
use oxc::semantic::NodeId;

use crate::language::js::imports::{self, Import, What};
use crate::language::js::syntax::{self, Edit, Tree};

/// The imports, and each test without its own.
pub fn merge<'a>(
    sources: impl Iterator<Item = &'a str> + Clone,
    typescript: bool,
) -> (BTreeSet<Import>, Vec<String>) {
    let globals = |source| {
        syntax::parse(source, typescript, |tree| {
            tree.globals().map(|name| name.name.to_string()).collect::<Vec<_>>()
        })
    };
    let mut taken: HashSet<_> = sources.clone().flat_map(globals).collect();
    let mut merged = BTreeSet::new();
    let blocks: Vec<_> = sources
        .map(|source| {
            syntax::parse(source, typescript, |tree| block(tree, &mut merged, &mut taken))
        })
        .collect();
    let by_local = HashMap::from_iter(merged.iter().map(|import| (import.local.as_str(), import)));
    let blocks = blocks
        .into_iter()
        .map(|block| {
            syntax::parse(&block, typescript, |tree| through_whole(tree, &merged, &by_local))
        })
        .collect::<Vec<_>>();
    let used: HashSet<_> = blocks
        .iter()
        .flat_map(|block| {
            syntax::parse(block, typescript, |tree| {
                tree.globals().map(|name| name.name.to_string()).collect::<Vec<_>>()
            })
        })
        .collect();
    merged.retain(|import| used.contains(&import.local));
    (merged, blocks)
}

/// The imports of one thing, under whatever names.
fn alike<'a>(
    merged: &'a BTreeSet<Import>,
    module: &'a str,
    what: &'a What,
) -> impl Iterator<Item = &'a Import> {
    let rest = merged.range(Import::new(module, what.clone(), "")..);
    rest.take_while(move |one| one.module == module && one.what == *what)
}

/// Where a whole module is imported, its members are reached through it, so that it is imported once.
fn through_whole(
    tree: &Tree,
    merged: &BTreeSet<Import>,
    by_local: &HashMap<&str, &Import>,
) -> String {
    let edits = tree.globals().filter_map(|name| {
        let import = by_local.get(name.name.as_str())?;
        let What::Named(member) = &import.what else { return None };
        let whole = alike(merged, &import.module, &What::Whole).next()?;
        let shadowed = tree.semantic.scoping().symbol_names().any(|own| own == whole.local);
        (!shadowed).then(|| {
            rename(tree, name.node_id(), &format!("{}{}", whole.local, syntax::member(member)))
        })
    });
    syntax::apply(tree.source, edits.collect())
}

fn rename(tree: &Tree, at: NodeId, to: &str) -> Edit {
    let (span, shorthand) = (
        tree.span(at),
        matches!(tree.parent(at), AstKind::ObjectProperty(property) if property.shorthand),
    );
    Edit::replace(
        &span,
        if shorthand { format!("{}: {to}", tree.text(&span)) } else { to.to_owned() },
    )
}

fn block(tree: &Tree, merged: &mut BTreeSet<Import>, taken: &mut HashSet<String>) -> String {
    let own: HashSet<_> = tree.semantic.scoping().symbol_names().collect();
    let mut edits = Vec::new();
    for statement in imports::read(tree)
        .into_iter()
        .filter(|statement| tree.parent(statement.id).as_program().is_some())
    {
        edits.push(Edit::remove(tree, statement.id));
        for (symbol, import) in statement.bindings {
            let usable = |name: &String| *name == import.local || !own.contains(name.as_str());
            let same = alike(merged, &import.module, &import.what);
            let local = same.map(|known| known.local.clone()).find(usable).unwrap_or_else(|| {
                let mut names = [import.local.clone()]
                    .into_iter()
                    .chain((2..).map(|number| format!("{}{number}", import.local)));
                names.find(|name| usable(name) && taken.insert(name.clone())).unwrap_or_default()
            });
            edits.extend(
                tree.references(symbol)
                    .filter(|_| local != import.local)
                    .map(|at| rename(tree, at, &local)),
            );
            merged.insert(Import { local, ..import });
        }
    }
    syntax::apply(tree.source, edits).trim().to_owned()
}
