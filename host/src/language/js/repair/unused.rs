//! Removes variables, functions and last parameters that nothing reads.

use oxc::ast::AstKind;
use oxc::ast::ast::{BindingPattern, Expression};
use oxc::span::{GetSpan, Span};

use super::Context;
use crate::language::js::imports::required_module;
use crate::language::js::syntax::{Edit, Tree};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let unused = |pattern: &BindingPattern| {
        let names = pattern.get_binding_identifiers();
        !names.is_empty()
            && names.iter().all(|name| tree.references(name.symbol_id()).next().is_none())
    };
    let edit = |kind: AstKind| match kind {
        AstKind::VariableDeclaration(_)
            if !matches!(
                tree.parent(kind.node_id()),
                AstKind::Program(_) | AstKind::FunctionBody(_) | AstKind::BlockStatement(_)
            ) =>
        {
            None
        }
        AstKind::VariableDeclaration(declaration) if declaration.declarations.len() > 1 => {
            let each = declaration.declarations.iter().map(|declarator| {
                format!("{} {};\n", declaration.kind.as_str(), tree.text(declarator))
            });
            Some(Edit::replace(declaration, each.collect::<String>().trim_end()))
        }
        AstKind::ObjectPattern(pattern) if pattern.rest.is_none() => {
            let used: Vec<_> = pattern
                .properties
                .iter()
                .filter(|property| !unused(&property.value))
                .map(|property| tree.text(property))
                .collect();
            (1..pattern.properties.len())
                .contains(&used.len())
                .then(|| Edit::replace(pattern, format!("{{ {} }}", used.join(", "))))
        }
        AstKind::VariableDeclaration(declaration) => {
            let declarator =
                declaration.declarations.first().filter(|declarator| unused(&declarator.id))?;
            let acts = |value: &&Expression| {
                matches!(
                    value,
                    Expression::CallExpression(_)
                        | Expression::NewExpression(_)
                        | Expression::AwaitExpression(_)
                ) && required_module(value).is_none()
            };
            let inert = |value: &Expression| {
                value.is_function()
                    || required_module(value).is_some()
                    || !tree.inside(value.node_id()).any(|node| {
                        matches!(
                            node.kind(),
                            AstKind::CallExpression(_)
                                | AstKind::NewExpression(_)
                                | AstKind::StaticMemberExpression(_)
                        )
                    })
            };
            match &declarator.init {
                Some(value) if acts(&value) && !tree.text(value).starts_with(['(', '[', '`']) => {
                    Some(Edit::replace(declaration, format!("{};", tree.text(value))))
                }
                Some(value) if !inert(value) => None,
                _ => Some(Edit::remove(tree, kind.node_id())),
            }
        }
        AstKind::Function(function) if function.is_declaration() => tree
            .references(function.id.as_ref()?.symbol_id())
            .next()
            .is_none()
            .then(|| Edit::remove(tree, kind.node_id())),
        AstKind::CatchClause(clause) if unused(&clause.param.as_ref()?.pattern) => {
            Some(Edit::replace(&Span::new(clause.span.start, clause.body.span.start), "catch "))
        }
        AstKind::FormalParameters(list) if list.rest.is_none() => {
            let (last, others) = list.items.split_last()?;
            let setter =
                matches!(
                    tree.ancestors(kind.node_id()).nth(1),
                    Some(AstKind::MethodDefinition(_) | AstKind::ObjectProperty(_))
                ) && tree.text(&tree.ancestors(kind.node_id()).nth(1)?.span()).starts_with("set ");
            let rest: Vec<_> = others.iter().map(|parameter| tree.text(parameter)).collect();
            // Express tells a handler of errors by its four parameters.
            (unused(&last.pattern) && !setter && list.items.len() != 4)
                .then(|| Edit::replace(list, format!("({})", rest.join(", "))))
        }
        _ => None,
    };
    tree.nodes().filter_map(|node| edit(node.kind())).collect()
}
