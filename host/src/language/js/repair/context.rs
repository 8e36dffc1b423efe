//! Rewrites the uses of the context that `node:test` passes to a case, where mocha passes `done`.

use oxc::ast::AstKind;
use oxc::ast::ast::{CallExpression, Expression};
use oxc::span::{GetSpan, Span};

use super::Context;
use crate::language::js::syntax::{Callback, Chain, Edit, Tree};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    tree.cases().flat_map(|(call, case)| mend(tree, call, case).unwrap_or_default()).collect()
}

fn mend<'a>(tree: &Tree<'a>, outer: &CallExpression, case: Callback<'a>) -> Option<Vec<Edit>> {
    let context = case.parameters.items.first()?.pattern.get_binding_identifier()?.symbol_id();
    let (mut edits, mut inner_cases) = (Vec::new(), Vec::new());
    for call in tree.inside(case.id).filter_map(|node| node.kind().as_call_expression()) {
        let chain = Chain::of(&call.callee);
        if !matches!(chain.root, Expression::Identifier(name) if tree.symbol(name) == Some(context))
        {
            continue;
        }
        match (&chain.words[..], tree.parent(call.node_id())) {
            (["assert", word], _) => {
                edits.push(Edit::replace(&call.callee, format!("assert.{word}")));
            }
            (["diagnostic"], _) => edits.push(Edit::replace(&call.callee, "console.log")),
            (["test"], AstKind::AwaitExpression(wait)) => {
                inner_cases.push(Span::new(wait.span.start, call.callee.span().end));
            }
            (["test"], _) => inner_cases.push(call.callee.span()),
            _ => {}
        }
    }
    // A group cannot wait for anything but its cases.
    let mut waits = tree.inside(case.id).filter_map(|node| node.kind().as_await_expression());
    let waits_for_more = waits.any(|wait| {
        tree.function_around(wait.node_id()).is_some_and(|around| around.node_id() == case.id)
            && inner_cases.iter().all(|inner| inner.start != wait.span.start)
    });
    if !inner_cases.is_empty() && !waits_for_more {
        edits.push(Edit::replace(&outer.callee, "describe"));
        edits.push(Edit::replace(&Span::new(case.span.start, case.body.start), "() => "));
        edits.extend(inner_cases.iter().map(|span| Edit::replace(span, "it")));
    }
    Some(edits)
}
