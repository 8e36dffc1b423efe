//! Declares with `const` what is given a value only once.

use oxc::ast::AstKind;
use oxc::ast::ast::VariableDeclaration;
use oxc::span::{GetSpan, Span};

use super::Context;
use crate::language::js::syntax::{Edit, Tree};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let declarations = tree.nodes().filter_map(|node| node.kind().as_variable_declaration());
    let changeable = declarations.filter(|declaration| {
        !declaration.kind.is_const()
            && matches!(
                tree.parent(declaration.node_id()),
                AstKind::FunctionBody(_) | AstKind::BlockStatement(_)
            )
    });
    changeable.flat_map(|declaration| tighten(tree, declaration).unwrap_or_default()).collect()
}

fn tighten(tree: &Tree, declaration: &VariableDeclaration) -> Option<Vec<Edit>> {
    let [declarator] = &declaration.declarations[..] else { return None };
    let (scoping, block) = (tree.semantic.scoping(), tree.parent(declaration.node_id()));
    let name = declarator.id.get_binding_identifier()?;
    let symbol = name.symbol_id();
    // A `var` can be used before it is declared, outside its block, and be declared twice.
    let used_only_after = |start: u32| {
        tree.references(symbol).all(|at| {
            tree.span(at).start >= start && block.span().contains_inclusive(tree.span(at))
        })
    };
    if !scoping.symbol_redeclarations(symbol).is_empty() {
        return None;
    } else if declarator.init.is_some() {
        let keyword = Span::new(declaration.span.start, declarator.span.start);
        return (!scoping.symbol_is_mutated(symbol) && used_only_after(declaration.span.start))
            .then(|| vec![Edit::replace(&keyword, "const ")]);
    }
    // `let stack;` and then `stack = new Stack();`, as a hook leaves them.
    let writes: Vec<_> =
        scoping.get_resolved_references(symbol).filter(|reference| reference.is_write()).collect();
    let [write] = writes[..] else { return None };
    let mut around = tree.ancestors(write.node_id());
    let assignment = around
        .next()?
        .as_assignment_expression()
        .filter(|assignment| assignment.operator.is_assign())?;
    around.next()?.as_expression_statement()?;
    (around.next()?.node_id() == block.node_id() && used_only_after(assignment.span.start)).then(
        || {
            vec![
                Edit::remove(tree, declaration.node_id()),
                Edit::replace(&assignment.left, format!("const {}", tree.text(declarator))),
            ]
        },
    )
}
