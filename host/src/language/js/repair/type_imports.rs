//! Gives each type that is imported a statement of its own, which only the tests that use it take.

use oxc::ast::ast::{ImportDeclarationSpecifier, Statement};

use super::Context;
use crate::language::js::syntax::{Edit, Tree};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let split = |statement: &Statement| {
        let Statement::ImportDeclaration(import) = statement else { return None };
        let (from, all) = (tree.text(&import.source), import.specifiers.as_ref()?);
        let is_type = |one: &ImportDeclarationSpecifier| {
            import.import_kind.is_type()
                || matches!(one, ImportDeclarationSpecifier::ImportSpecifier(one) if one.import_kind.is_type())
        };
        let lines = all.iter().map(|one| {
            let (kind, text) = (if is_type(one) { "type " } else { "" }, tree.text(one));
            match one {
                ImportDeclarationSpecifier::ImportSpecifier(_) => {
                    format!("import {kind}{{ {} }} from {from};", text.trim_start_matches("type "))
                }
                _ => format!("import {kind}{text} from {from};"),
            }
        });
        all.iter().any(is_type).then(|| Edit::replace(statement, Vec::from_iter(lines).join("\n")))
    };
    tree.program.body.iter().filter_map(split).collect()
}
