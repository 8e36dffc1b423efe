//! Declares the variables that a case assigns to without declaring them.

use super::Context;
use crate::language::js::syntax::{Edit, Tree};

pub fn edits(tree: &Tree, context: &Context) -> Vec<Edit> {
    let Some((_, case)) = tree.cases().next() else { return Vec::new() };
    let is_written = |name: &&oxc::ast::ast::IdentifierReference| {
        tree.semantic.scoping().get_reference(name.reference_id()).is_write()
    };
    let only_in_case = |name: &str| {
        tree.globals().all(|other| other.name != name || case.body.contains_inclusive(other.span))
    };
    let mut names = tree.globals().filter(is_written).map(|name| name.name.as_str());
    let name = names.find(|name| !context.is_global(name) && only_in_case(name));
    name.filter(|_| case.block.is_some())
        .map(|name| Edit::insert(case.body.start + 1, format!("\nlet {name};")))
        .into_iter()
        .collect()
}

/// A name that nothing defines. A test that expects a throw could pass because of it.
pub fn unknown_name(tree: &Tree, context: &Context) -> Option<String> {
    let is_probed =
        |id| tree.parent(id).as_unary_expression().is_some_and(|unary| unary.operator.is_typeof());
    let is_value = |name: &oxc::ast::ast::IdentifierReference| {
        tree.semantic.scoping().get_reference(name.reference_id()).is_value()
    };
    let name = tree.globals().find(|name| {
        is_value(name) && !context.is_global(&name.name) && !is_probed(name.node_id())
    })?;
    let line = tree.source[..name.span.start as usize].matches('\n').count() + 1;
    Some(format!(
        "ReferenceError: {} is not defined{}",
        name.name,
        crate::language::js::syntax::quote_line(tree.source, line)
    ))
}
