//! Has every test defined by `describe`, `it` or `test`, and run: not alone, and not skipped.

use oxc::ast::ast::Expression;

use super::Context;
use crate::language::js::syntax::{Callback, Chain, Edit, Tree, is_case};

fn is_idle(body: Callback) -> bool {
    body.block.is_some() && body.statements().is_empty()
}

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let mut edits = Vec::new();
    for call in tree.calls() {
        let (chain, Some(body)) = (Chain::of(&call.callee), Callback::last_of(call)) else {
            continue;
        };
        let Expression::Identifier(root) = chain.root else { continue };
        let name = match chain.name() {
            "context" | "suite" if tree.symbol(root).is_none() => "describe",
            "specify" => "it",
            name @ ("describe" | "it" | "test") => name,
            _ => continue,
        };
        // A model may skip the test that shows a bug.
        match chain.words[..] {
            ["skip" | "todo"] if is_idle(body) => {}
            ["only" | "skip" | "todo" | "fails" | "failing"] => {
                edits.push(Edit::replace(&call.callee, name))
            }
            _ => edits.push(Edit::replace(&**root, name)),
        }
        if is_case(call) && call.arguments.len() == 1 {
            edits.push(Edit::insert(body.span.start, "'', "));
        }
    }
    let stubs =
        tree.nodes().filter_map(|node| node.kind().as_expression_statement()).filter(|one| {
            let Expression::CallExpression(call) = &one.expression else { return false };
            let chain = Chain::of(&call.callee);
            ["it", "test"].contains(&chain.name())
                && matches!(chain.words[..], ["skip" | "todo"])
                && Callback::last_of(call).is_none_or(is_idle)
        });
    edits.extend(stubs.map(|one| Edit::remove(tree, one.node_id())));
    edits
}
