//! What a function's own body shows of its parameters, beyond their declared types.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{BinaryOperator, Expression, UnaryOperator};
use oxc::semantic::{AstNode, NodeId};
use oxc::span::GetSpan;

use super::parameter::Parameter;
use super::types::Type;
use crate::language::js::syntax::Tree;
use crate::probe::text::is_among;

const OF_TEXT: &str = "split replace replaceAll trim match charAt charCodeAt toLowerCase toUpperCase startsWith endsWith substring";

const OF_LIST: &str = "forEach map filter some every reduce join";

const LISTERS: &[&str] = &["Object.keys", "Object.values", "Object.entries"];

/// Whether its truth or its kind is tested, or it is compared with `undefined` or `null`.
fn is_looked_at(tree: &Tree, node: &AstNode) -> bool {
    match tree.parent(node.id()) {
        AstKind::IfStatement(_) | AstKind::LogicalExpression(_) => true,
        AstKind::ConditionalExpression(choice) => choice.test.span() == node.span(),
        AstKind::UnaryExpression(unary) => !unary.operator.is_arithmetic(),
        AstKind::BinaryExpression(test) => {
            test.operator.is_equality()
                && [&test.left, &test.right]
                    .iter()
                    .any(|side| side.is_null_or_undefined() || side.is_void())
        }
        _ => false,
    }
}

/// Whether the result of a call decides something or goes into a sum.
fn is_computed_with(tree: &Tree, call: NodeId) -> bool {
    match tree.parent(call) {
        AstKind::IfStatement(_) | AstKind::BinaryExpression(_) => true,
        AstKind::ConditionalExpression(choice) => choice.test.span() == tree.span(call),
        AstKind::UnaryExpression(unary) => unary.operator == UnaryOperator::LogicalNot,
        _ => false,
    }
}

/// The one kind of value that an expression's place calls for.
pub fn kind_by_use(tree: &Tree, node: &AstNode) -> Option<&'static str> {
    match tree.parent(node.id()) {
        // As in `options.alias || {}`.
        AstKind::LogicalExpression(choice) if choice.left.span() == node.span() => {
            match choice.right {
                _ if choice.operator.is_and() => None,
                Expression::ObjectExpression(_) => Some("object"),
                Expression::ArrayExpression(_) => Some("array"),
                Expression::StringLiteral(_) => Some("string"),
                Expression::NumericLiteral(_) => Some("number"),
                Expression::BooleanLiteral(_) => Some("boolean"),
                _ if choice.right.is_function() => Some("function"),
                _ => None,
            }
        }
        AstKind::CallExpression(call) if call.callee.span() == node.span() => Some("function"),
        AstKind::CallExpression(call) if LISTERS.contains(&tree.text(&call.callee)) => {
            Some("object")
        }
        AstKind::CallExpression(call) if tree.text(&call.callee) == "[].concat" => Some("array"),
        AstKind::ForInStatement(_) => Some("object"),
        AstKind::ForOfStatement(_) => Some("array"),
        AstKind::StaticMemberExpression(read) if is_among(OF_TEXT, &read.property.name) => {
            Some("string")
        }
        AstKind::StaticMemberExpression(read) if is_among(OF_LIST, &read.property.name) => {
            Some("array")
        }
        AstKind::BinaryExpression(sum) if sum.operator.is_compare() => Some("number"),
        _ => None,
    }
}

/// Improves the guess for a parameter. `tree` is the function.
pub fn note(tree: &Tree, parameter: &mut Parameter) {
    let (mut used_as, mut tested_for, mut is_tested) = (None, Vec::new(), false);
    let (mut fields, mut is_indexed, mut has_length) = (BTreeSet::new(), false, false);
    let (mut takes_any, mut is_map) = (false, false);
    let is_it = |kind: AstKind| {
        kind.as_identifier_reference().is_some_and(|name| name.name == parameter.name.as_str())
    };
    for node in tree.nodes().filter(|node| is_it(node.kind())) {
        parameter.may_lack |= is_looked_at(tree, node);
        match tree.parent(node.id()) {
            AstKind::CallExpression(call) if call.callee.span() == node.span() => {
                parameter.wants_answer |= is_computed_with(tree, call.node_id());
                used_as = Some(Type::Function)
            }
            AstKind::CallExpression(call) if LISTERS.contains(&tree.text(&call.callee)) => {
                is_map = true
            }
            AstKind::ForInStatement(each) => is_map |= each.right.span() == node.span(),
            AstKind::ComputedMemberExpression(read) if read.expression.is_string_literal() => {
                is_map = true
            }
            AstKind::CallExpression(call) => {
                is_tested |= tree
                    .text(&call.callee)
                    .rsplit('.')
                    .next()
                    .is_some_and(|name| name.starts_with("is"))
            }
            AstKind::StaticMemberExpression(read)
                if OF_TEXT.split(' ').any(|name| read.property.name == name) =>
            {
                used_as = Some(Type::Text);
            }
            AstKind::StaticMemberExpression(read)
                if ["apply", "call"].contains(&read.property.name.as_str()) =>
            {
                used_as = Some(Type::Function);
            }
            AstKind::StaticMemberExpression(read) if read.property.name == "constructor" => {
                is_tested = true
            }
            AstKind::StaticMemberExpression(read) => {
                let call = tree.parent(read.node_id()).as_call_expression();
                let is_called = call.is_some_and(|call| call.callee.span() == read.span);
                has_length |= read.property.name == "length";
                fields.insert(
                    Some(read.property.name.as_str())
                        .filter(|name| !is_called && *name != "length" && !name.starts_with('_')),
                );
            }
            AstKind::ComputedMemberExpression(read) => {
                is_indexed |= read.object.span() == node.span()
            }
            AstKind::BinaryExpression(sum) if sum.operator == BinaryOperator::Instanceof => {
                is_tested = true
            }
            AstKind::BinaryExpression(sum)
                if sum.operator.is_arithmetic() && sum.operator != BinaryOperator::Addition
                    || sum.operator.is_compare() && sum.right.is_number_literal() =>
            {
                used_as = used_as.or(Some(Type::Number));
            }
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof => {
                let sides = tree
                    .parent(unary.node_id())
                    .as_binary_expression()
                    .map(|test| [&test.left, &test.right]);
                let kind = sides.into_iter().flatten().find_map(|side| match side {
                    Expression::StringLiteral(kind) => Some(Type::of_kind(&kind.value)),
                    _ => None,
                });
                is_tested |= kind.is_none();
                takes_any |= tree.parent(unary.node_id()).as_switch_statement().is_some();
                tested_for.extend(kind);
            }
            // What is used after this may not be what was passed.
            AstKind::AssignmentExpression(change) => is_tested |= change.left.span() == node.span(),
            _ => {}
        }
    }
    // What is read by names is an object, whatever else would not crash.
    if is_map && !has_length && !is_tested && tested_for.is_empty() {
        used_as = used_as.or(Some(Type::of_kind("object")));
    }
    if parameter.declared {
        // Types in comments often leave out an overload that the body tests for.
        tested_for.retain(|kind| {
            !parameter.ty.is_function()
                && *kind != parameter.ty
                && matches!(kind, Type::Function | Type::Text)
        });
        is_tested = false;
    }
    // A name such as `points` leaves much open, and the body knows better.
    let is_vague = match &parameter.ty {
        Type::OneOf(_) => !parameter.declared,
        ty => *ty == Type::Any,
    };
    let usual = used_as.clone().filter(|_| is_vague).unwrap_or(parameter.ty.clone());
    parameter.firm = (parameter.firm || used_as.as_ref() == Some(&usual))
        && !is_tested
        && tested_for.iter().all(|kind| *kind == usual);
    // What is only ever asked for plain fields is a record.
    let field = |name: Option<&str>| Some((name?.into(), Type::by_name(name?), true));
    let record = fields.into_iter().map(field).collect::<Option<Vec<_>>>();
    parameter.ty = match usual {
        Type::Any if is_indexed && has_length && !is_tested && tested_for.is_empty() => {
            Type::OneOf(vec![Type::of_kind("array"), Type::of_kind("array"), Type::Text])
        }
        Type::Any
            if !is_tested
                && tested_for.is_empty()
                && let Some(fields) = record.filter(|all| !all.is_empty()) =>
        {
            Type::Record(fields)
        }
        _ if takes_any && !parameter.declared => Type::OneOf(vec![usual, Type::Any]),
        _ if tested_for.is_empty() => usual,
        Type::Any => Type::OneOf([tested_for, vec![Type::Any]].concat()),
        _ => Type::OneOf([vec![usual.clone(), usual], tested_for].concat()),
    };
}
