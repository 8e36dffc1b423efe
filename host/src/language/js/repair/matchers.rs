//! Rewrites for `node:assert` the assertions of a library that the package's tests do not use.
//!
//! Where the two differ, the result claims more and never less. What has no such match is left.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression};
use oxc::span::GetSpan;

use super::Context;
use crate::domain::Framework;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::package::{Assertions, Style};
use crate::language::js::syntax::{self, Chain, Edit, Tree};

/// Words that chai lets a sentence have, and that mean nothing.
const FILLERS: &[&str] =
    &["to", "be", "been", "is", "that", "which", "has", "have", "with", "at", "of", "does"];

enum Claim {
    /// The function of `assert` if it holds and if it is negated, and the arguments.
    Call(&'static str, &'static str, Vec<String>),
    Condition(String),
}

/// For a test that uses the `expect` of a runner which the package no longer has.
pub fn with_assert(source: &str, style: Style) -> String {
    let (edits, has_assert) = syntax::parse(source, style.typescript, |tree| {
        let has_assert = tree.semantic.scoping().symbol_names().any(|name| name == "assert");
        (
            if tree.globals().any(|name| name.name == "expect") {
                rewrites(tree, style, false)
            } else {
                Vec::new()
            },
            has_assert,
        )
    });
    let import =
        Import::new("node:assert", if style.esm { What::Default } else { What::Whole }, "assert");
    let needed = (!has_assert && !edits.is_empty()).then_some(import);
    imports::print(&needed.into_iter().collect(), style.esm) + &syntax::apply(source, edits)
}

pub fn edits(tree: &Tree, context: &Context) -> Vec<Edit> {
    rewrites(tree, context.style, context.has_expect)
}

fn rewrites(tree: &Tree, style: Style, has_expect: bool) -> Vec<Edit> {
    let bindings: Vec<_> = imports::read(tree)
        .into_iter()
        .flat_map(|statement| statement.bindings)
        .map(|(_, import)| import)
        .collect();
    let is_from_chai = bindings.iter().any(|one| one.module == "chai");
    let is_at_home = |sentence: &Expression| {
        let chain = Chain::of(sentence);
        let is_for_chai = chain.words.contains(&"to");
        match chain.name() {
            "assert" => style.assertions == Assertions::Strict && !is_from_chai,
            _ if style.assertions == Assertions::Chai => is_for_chai,
            _ => {
                has_expect
                    && !is_from_chai
                    && (!is_for_chai || style.framework == Framework::Vitest)
            }
        }
    };
    let rewrite = |kind: AstKind| {
        let text = match kind {
            AstKind::CallExpression(call) if !is_at_home(&call.callee) => {
                of_assert(tree, call, &bindings)
                    .or_else(|| of_expect(tree, &call.callee, Some(call)))
            }
            AstKind::ExpressionStatement(statement)
                if statement.expression.is_member_expression()
                    && !is_at_home(&statement.expression) =>
            {
                Some(of_expect(tree, &statement.expression, None)? + ";")
            }
            _ => None,
        };
        let text = text?;
        let span = match tree.parent(kind.node_id()) {
            AstKind::AwaitExpression(wait) if !text.starts_with("assert.rejects") => wait.span,
            _ => kind.span(),
        };
        Some(Edit::replace(&span, text))
    };
    let whole = tree
        .nodes()
        .filter(|node| !matches!(tree.parent(node.id()), AstKind::StaticMemberExpression(_)));
    whole.filter_map(|node| rewrite(node.kind())).collect()
}

/// As operands: in brackets unless they bind tightly.
fn operands(tree: &Tree, call: &CallExpression) -> Option<Vec<String>> {
    let each = call.arguments.iter().map(|argument| {
        let value = argument.as_expression()?;
        let loose = matches!(
            value,
            Expression::BinaryExpression(_)
                | Expression::LogicalExpression(_)
                | Expression::ConditionalExpression(_)
                | Expression::AwaitExpression(_)
                | Expression::UnaryExpression(_)
                | Expression::AssignmentExpression(_)
                | Expression::TSAsExpression(_)
        );
        Some(if loose { format!("({})", tree.text(value)) } else { tree.text(value).to_owned() })
    });
    each.collect()
}

fn of_assert<'a>(
    tree: &Tree<'a>,
    call: &'a CallExpression<'a>,
    bindings: &[Import],
) -> Option<String> {
    let chain = Chain::of(&call.callee);
    let import = bindings.iter().find(|import| import.local == chain.name());
    let from = |module: &str| {
        import.is_some_and(|import| import.module.trim_start_matches("node:") == module)
    };
    let strict = from("assert/strict")
        || from("assert")
            && import.is_some_and(|import| import.what == What::Named("strict".into()));
    let (word, arguments) = (chain.last(), operands(tree, call)?);
    if chain.name() != "assert" || chain.words.len() != 1 {
        return None;
    }
    let renamed = match word {
        "equal" if strict => "strictEqual",
        "notEqual" if strict => "notStrictEqual",
        "deepEqual" if strict || from("chai") => "deepStrictEqual",
        "notDeepEqual" if strict => "notDeepStrictEqual",
        _ => {
            let negation = ["isNot", "not"].iter().find_map(|start| word.strip_prefix(start));
            let word = heck::ToLowerCamelCase::to_lower_camel_case(
                negation.or(word.strip_prefix("is")).unwrap_or(word),
            );
            let is_nodes = negation.is_none()
                && !chain.last().starts_with("is")
                && ["ok", "equal", "match", "throws"].contains(&word.as_str());
            let (subject, rest) = arguments
                .split_first()
                .filter(|_| !is_nodes && !word.to_lowercase().contains("equal"))?;
            return Some(spell(claim(&word, false, subject, rest)?, negation.is_some()));
        }
    };
    Some(format!(
        "assert.{renamed}({})",
        call.arguments.iter().map(|argument| tree.text(argument)).collect::<Vec<_>>().join(", ")
    ))
}

fn of_expect<'a>(
    tree: &Tree<'a>,
    mut sentence: &'a Expression<'a>,
    call: Option<&CallExpression>,
) -> Option<String> {
    let mut words = Vec::new();
    while let Expression::StaticMemberExpression(member) = sentence {
        words.push(member.property.name.as_str());
        sentence = &member.object;
    }
    let Expression::CallExpression(expect) = sentence else { return None };
    let subject = operands(tree, expect)?
        .into_iter()
        .next()
        .filter(|_| matches!(tree.text(&expect.callee), "expect" | "chai.expect"))?;
    let (word, modifiers) = words.split_first()?;
    let has = |word: &str| modifiers.contains(&word);
    if !modifiers.iter().all(|word| {
        FILLERS.contains(word) || ["not", "deep", "a", "an", "resolves", "rejects"].contains(word)
    }) {
        return None;
    }
    let arguments = call.map_or(Some(Vec::new()), |call| operands(tree, call))?;
    // Jest passes over fields that are undefined, and no negation of Node's does.
    let is_plain = |value: &Argument| value.as_expression().is_some_and(Expression::is_literal);
    if *word == "toEqual" && has("not") && !call?.arguments.iter().all(is_plain) {
        return None;
    }
    let subject = if has("resolves") { format!("(await {subject})") } else { subject };
    let claim = claim(word, has("deep"), &subject, &arguments)?;
    match claim {
        Claim::Call("throws", _, arguments) if has("rejects") && !has("not") => {
            Some(format!("assert.rejects({})", arguments.join(", ")))
        }
        _ if has("rejects") => None,
        claim => Some(spell(claim, has("not"))),
    }
}

fn claim(word: &str, deep: bool, x: &str, arguments: &[String]) -> Option<Claim> {
    let same = |left: &str, right: &str| {
        Claim::Call("strictEqual", "notStrictEqual", vec![left.to_owned(), right.to_owned()])
    };
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let is_text = |value: &str| value.starts_with(['\'', '"', '`']);
    let condition = Claim::Condition;
    Some(match (word, &arguments[..]) {
        ("equal" | "equals" | "eq" | "toBe", [y, ..]) if !deep => same(x, y),
        // The negation of the loose comparison is the stronger one.
        ("equal" | "equals" | "eq" | "eql" | "toEqual" | "toStrictEqual", [y, ..])
            if !y.contains("expect.") =>
        {
            Claim::Call("deepStrictEqual", "notDeepEqual", vec![x.to_owned(), (*y).to_owned()])
        }
        _ if deep => return None,
        ("true" | "false" | "null" | "undefined", _) => same(x, word),
        ("toBeNull", []) => same(x, "null"),
        ("toBeUndefined", []) => same(x, "undefined"),
        ("NaN" | "naN" | "toBeNaN", _) => same(x, "NaN"),
        ("defined" | "toBeDefined", _) => {
            Claim::Call("notStrictEqual", "strictEqual", vec![x.to_owned(), "undefined".into()])
        }
        ("exist" | "exists", _) => {
            Claim::Call("notEqual", "equal", vec![x.to_owned(), "null".into()])
        }
        ("ok" | "toBeTruthy", _) => condition(x.to_owned()),
        ("toBeFalsy", []) => condition(format!("!{x}")),
        ("above" | "gt" | "greaterThan" | "toBeGreaterThan", [y, ..]) => {
            condition(format!("{x} > {y}"))
        }
        ("below" | "lt" | "lessThan" | "toBeLessThan", [y, ..]) => condition(format!("{x} < {y}")),
        ("least" | "atLeast" | "gte" | "toBeGreaterThanOrEqual", [y, ..]) => {
            condition(format!("{x} >= {y}"))
        }
        ("most" | "atMost" | "lte" | "toBeLessThanOrEqual", [y, ..]) => {
            condition(format!("{x} <= {y}"))
        }
        ("closeTo" | "approximately", [y, delta, ..]) => {
            condition(format!("Math.abs({x} - {y}) <= {delta}"))
        }
        ("toBeCloseTo", [y]) => condition(format!("Math.abs({x} - {y}) < 0.005")),
        ("toBeCloseTo", [y, digits]) => {
            condition(format!("Math.abs({x} - {y}) < 10 ** -{digits} / 2"))
        }
        ("length" | "lengthOf" | "toHaveLength", [y, ..]) => same(&format!("{x}.length"), y),
        ("include" | "includes" | "contain" | "contains" | "toContain", [y, ..])
            if !y.starts_with('{') =>
        {
            condition(format!("{x}.includes({y})"))
        }
        ("match" | "toMatch", [y, ..]) if is_text(y) => condition(format!("{x}.includes({y})")),
        ("match" | "toMatch", [y, ..]) => {
            Claim::Call("match", "doesNotMatch", vec![x.to_owned(), (*y).to_owned()])
        }
        ("instanceOf" | "instanceof" | "toBeInstanceOf", [y, ..]) => {
            condition(format!("{x} instanceof {y}"))
        }
        ("a" | "an" | "typeOf", [kind, ..]) if is_text(kind) => {
            return claim(&kind[1..kind.len() - 1].to_lowercase(), false, x, &[]).filter(|_| {
                ["array", "string", "number", "boolean", "function", "object"]
                    .contains(&&kind[1..kind.len() - 1])
            });
        }
        ("array", _) => condition(format!("Array.isArray({x})")),
        ("string" | "number" | "boolean" | "function", []) => {
            same(&format!("typeof {x}"), &format!("'{word}'"))
        }
        ("object", _) => same(&format!("Object.prototype.toString.call({x})"), "'[object Object]'"),
        ("property" | "toHaveProperty", [key]) if !key.contains(['.', '[']) => {
            condition(format!("{key} in {x}"))
        }
        ("property" | "toHaveProperty", [key, value]) if !key.contains(['.', '[']) => {
            same(&format!("{x}[{key}]"), value)
        }
        ("throw" | "throws" | "toThrow" | "toThrowError", expected) => {
            let has_message = |text: &str| format!("error.message.includes({text})");
            let check = match expected {
                [] => None,
                [text] if is_text(text) => Some(format!("(error) => {}", has_message(text))),
                [one] if one.starts_with('/') => Some(format!("{{ message: {one} }}")),
                [one] if let Some(fields) = one.strip_prefix("expect.objectContaining") => {
                    Some(fields.to_owned())
                }
                [one] => Some((*one).to_owned()),
                [class, text] if is_text(text) => {
                    Some(format!("(error) => error instanceof {class} && {}", has_message(text)))
                }
                _ => return None,
            };
            Claim::Call(
                "throws",
                "doesNotThrow",
                std::iter::once(x.to_owned()).chain(check).collect(),
            )
        }
        _ => return None,
    })
}

fn spell(claim: Claim, negated: bool) -> String {
    match claim {
        Claim::Call(holds, fails, arguments) => {
            format!("assert.{}({})", if negated { fails } else { holds }, arguments.join(", "))
        }
        Claim::Condition(condition) if negated => format!("assert.ok(!({condition}))"),
        Claim::Condition(condition) => format!("assert.ok({condition})"),
    }
}
