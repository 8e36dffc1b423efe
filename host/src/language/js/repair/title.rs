//! Replaces a title that says nothing with one made from the case's first assertion.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression};

use super::Context;
use crate::domain::text::clip;
use crate::language::js::assertion::Assertion;
use crate::language::js::syntax::{Callback, Edit, Tree, quote};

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

pub fn says_nothing(title: &str, context: &Context) -> bool {
    let words = |text: &str| {
        let all = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        Vec::from_iter(all.map(str::to_lowercase))
    };
    let own = words(&format!("{} {}", context.function.path, context.function.title));
    words(title).iter().all(|word| EMPTY_WORDS.contains(&word.as_str()) || own.contains(word))
}

pub fn edits(tree: &Tree, context: &Context) -> Vec<Edit> {
    let retitle = |(call, case): (&CallExpression, Callback)| {
        let Some(Argument::StringLiteral(title)) = call.arguments.first() else { return None };
        says_nothing(&title.value, context).then(|| {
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
    let mut all = calls(case.id).filter_map(Assertion::of);
    let assertion = all.find(|one| !["ifError", "fail"].contains(&one.verb))?;
    let expected = || Some(written(tree, assertion.expected?));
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
    let subject = written(tree, assertion.actual);
    Some(match (assertion.verb, subject) {
        (verb @ ("throws" | "rejects"), _) => {
            format!("{verb}{}", calls(subject.node_id()).next().map(input).unwrap_or_default())
        }
        (_, Expression::CallExpression(call)) if assertion.is_equality() => {
            format!("returns {}{}", short(expected()?), input(call))
        }
        _ if assertion.is_equality() => {
            // A list that is filled later is known by its name.
            let is_filled = matches!(subject, Expression::ArrayExpression(_));
            let named = Some(assertion.actual).filter(|_| is_filled);
            format!("gives {} as {}", short(expected()?), short(named.unwrap_or(subject)))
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
