//! The members that TypeScript keeps from a class's users, and that are there at run time.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::ast::ast::TSAccessibility;

use crate::language::js::package::{Package, is_typescript};
use crate::language::js::syntax::{self, Tree};

/// By the name of the class.
pub type Private = BTreeMap<String, BTreeSet<String>>;

pub fn read(package: &Package) -> Private {
    let mut private = Private::new();
    let files = package.tree.files.iter().filter(|file| is_typescript(file));
    for text in files.filter_map(|file| package.read(file).ok()) {
        if text.contains("private") || text.contains("protected") {
            syntax::parse(&text, true, |tree| add(tree, &mut private));
        }
    }
    private
}

fn add(tree: &Tree, private: &mut Private) {
    for node in tree.nodes() {
        let (access, name) = match node.kind() {
            AstKind::MethodDefinition(method) => (method.accessibility, method.key.static_name()),
            AstKind::PropertyDefinition(field) => (field.accessibility, field.key.static_name()),
            AstKind::FormalParameter(field) => {
                (field.accessibility, field.pattern.get_identifier_name().map(Into::into))
            }
            _ => continue,
        };
        if let Some(TSAccessibility::Private | TSAccessibility::Protected) = access
            && let Some(name) = name
            && let Some(class) = tree.ancestors(node.id()).find_map(AstKind::as_class)
            && let Some(class) = &class.id
        {
            private.entry(class.name.to_string()).or_default().insert(name.into_owned());
        }
    }
}
