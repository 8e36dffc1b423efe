//! Drops statements that have no place in a suite: printing, and setting up the runner.

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;

use super::Context;
use crate::language::js::syntax::{Chain, Edit, Tree};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let statements = tree.nodes().filter_map(|node| node.kind().as_expression_statement());
    let noise = statements.filter(|statement| match &statement.expression {
        Expression::CallExpression(call) => {
            let chain = Chain::of(&call.callee);
            let has_effect = |id| {
                tree.inside(id).any(|node| {
                    node.kind().is_function_like()
                        || matches!(
                            node.kind(),
                            AstKind::CallExpression(_)
                                | AstKind::AwaitExpression(_)
                                | AstKind::UpdateExpression(_)
                                | AstKind::AssignmentExpression(_)
                        )
                })
            };
            let idle = matches!(
                (chain.name(), chain.last()),
                ("console", "log" | "info" | "debug" | "warn" | "error")
                    | ("this", "timeout" | "slow" | "retries")
                    | ("jest", "setTimeout")
                    | ("mocha", "run" | "setup")
            );
            idle && !call.arguments.iter().any(|argument| has_effect(argument.node_id()))
        }
        Expression::AssignmentExpression(assignment) => {
            tree.text(&assignment.left) == "module.exports"
        }
        _ => false,
    });
    noise.map(|statement| Edit::remove(tree, statement.node_id())).collect()
}
