//! Marks where a test catches errors, so that its run shows whether it caught one of its own.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Statement};
use oxc::span::GetSpan;

use crate::language::js::syntax::{Callback, Chain, Edit, Tree};

pub fn edits(tree: &Tree) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in tree.nodes() {
        match node.kind() {
            AstKind::TryStatement(attempt) => {
                let Some(handler) = &attempt.handler else { continue };
                let name = match &handler.param {
                    Some(parameter) => parameter.pattern.get_identifier_name().map(Into::into),
                    None => {
                        edits.push(Edit::insert(handler.body.span.start, "(__error) "));
                        Some("__error")
                    }
                };
                let note = name.map(|name: &str| format!("__testwright.caught({name});"));
                edits.extend(note.map(|note| Edit::insert(handler.body.span.start + 1, note)));
                // With nothing before it, a `throw` is a way to make an error for the package.
                edits.extend(own_throw(attempt.block.body.get(1..).unwrap_or_default()));
            }
            AstKind::CallExpression(call) => {
                let chain = Chain::of(&call.callee);
                let (place, mark) = match chain.last() {
                    "catch" => (0, "handler"),
                    "then" => (1, "handler"),
                    "throws" | "rejects" if chain.name() == "assert" => (0, "attempt"),
                    _ => continue,
                };
                let Some(given) = call.arguments.get(place).and_then(Argument::as_expression)
                else {
                    continue;
                };
                edits.push(Edit::insert(given.span().start, format!("__testwright.{mark}(")));
                edits.push(Edit::insert(given.span().end, ")"));
                let attempt = Callback::of(given).filter(|_| mark == "attempt");
                edits.extend(attempt.and_then(|attempt| own_throw(attempt.statements())));
            }
            _ => {}
        }
    }
    edits
}

fn own_throw(statements: &[Statement]) -> Option<Edit> {
    let throw = statements.iter().find(|one| matches!(one, Statement::ThrowStatement(_)))?;
    Some(Edit::insert(throw.span().start, ";__testwright.thrown();"))
}
