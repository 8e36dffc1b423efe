//! Replaces a title that says nothing with one made from the case's first assertion.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression};

use super::Context;
use crate::domain::text::clip;
use crate::language::js::syntax::{Callback, Chain, Edit, Tree, quote};

/// A title made of these, numbers and the function's own name says nothing.
const EMPTY_WORDS: &[&str] = &[
    "test",
    "tests",
    "case",
    "should",
    "work",
    "works",
    "correctly",
    "function",
    "method",
    "the",
    "prototype",
    "as",
    "expected",
];

pub fn edits(tree: &Tree, context: &Context) -> Vec<Edit> {
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    let own = words(&context.function.path);
    let retitle = |(call, case): (&CallExpression, Callback)| {
        let Some(Argument::StringLiteral(title)) = call.arguments.first() else { return None };
        let empty = words(&title.value)
            .iter()
            .all(|word| EMPTY_WORDS.contains(&word.as_str()) || own.contains(word));
        empty.then(|| {
            Edit::replace(
                &**title,
                quote(&describe(tree, case).unwrap_or_else(|| "gives the expected result".into())),
            )
        })
    };
    tree.cases().filter_map(retitle).collect()
}

pub fn describe<'a>(tree: &Tree<'a>, case: Callback) -> Option<String> {
    let calls = |id| tree.inside(id).filter_map(|node| node.kind().as_call_expression());
    let assertion = calls(case.id).find(|call| {
        Chain::of(&call.callee).name() == "assert"
            && !["ifError", "fail"].contains(&Chain::of(&call.callee).last())
    })?;
    let value =
        |place: usize| Some(written(tree, assertion.arguments.get(place)?.as_expression()?));
    let short = |value: &Expression| {
        clip(&tree.text(value).split_whitespace().collect::<Vec<_>>().join(" "), 40)
    };
    let input = |call: &CallExpression<'a>| {
        let each: Option<Vec<_>> = call
            .arguments
            .iter()
            .map(|argument| Some(short(written(tree, argument.as_expression()?))))
            .collect();
        each.filter(|each| !each.is_empty())
            .map_or(String::new(), |each| format!(" for {}", each.join(" and ")))
    };
    let subject = value(0)?;
    Some(match (Chain::of(&assertion.callee).last(), subject) {
        (verb @ ("throws" | "rejects"), _) => {
            format!("{verb}{}", calls(subject.node_id()).next().map(input).unwrap_or_default())
        }
        (
            "equal" | "strictEqual" | "deepEqual" | "deepStrictEqual",
            Expression::CallExpression(call),
        ) => format!("returns {}{}", short(value(1)?), input(call)),
        ("equal" | "strictEqual" | "deepEqual" | "deepStrictEqual", _) => {
            // A list that is filled later is known by its name.
            let is_filled = matches!(subject, Expression::ArrayExpression(_));
            let named = assertion.arguments[0].as_expression().filter(|_| is_filled);
            format!("gives {} as {}", short(value(1)?), short(named.unwrap_or(subject)))
        }
        ("ok" | "assert", _) => format!("ensures {}", short(subject)),
        _ => return None,
    })
}

/// What a constant was given, or else the expression itself.
pub fn written<'a>(tree: &Tree<'a>, value: &'a Expression<'a>) -> &'a Expression<'a> {
    let initial = || {
        let symbol = tree
            .symbol(value.get_identifier_reference()?)
            .filter(|&symbol| !tree.semantic.scoping().symbol_is_mutated(symbol))?;
        let AstKind::VariableDeclarator(declarator) =
            tree.semantic.symbol_declaration(symbol).kind()
        else {
            return None;
        };
        declarator.init.as_ref().filter(|_| declarator.id.is_binding_identifier())
    };
    match initial().unwrap_or(value) {
        Expression::AwaitExpression(awaited) => &awaited.argument,
        other => other,
    }
}
