//! Adds `async` to a function that awaits.

use std::collections::BTreeSet;

use oxc::ast::AstKind;

use super::Context;
use crate::language::js::syntax::{Edit, Tree};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let awaits = tree.nodes().filter(|node| match node.kind() {
        AstKind::ForOfStatement(each) => each.r#await,
        kind => kind.as_await_expression().is_some(),
    });
    let starts = awaits.filter_map(|node| match tree.function_around(node.id())? {
        AstKind::ArrowFunctionExpression(arrow) if !arrow.r#async => Some(arrow.span.start),
        AstKind::Function(function)
            if !function.r#async && tree.text(function).starts_with("function") =>
        {
            Some(function.span.start)
        }
        _ => None,
    });
    starts.collect::<BTreeSet<_>>().into_iter().map(|start| Edit::insert(start, "async ")).collect()
}
