//! Proves that an expression cannot depend on the package. Where it is unsure, it says it can.

use std::collections::HashSet;

use oxc::ast::AstKind;
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

use crate::language::js::syntax::Tree;

/// Globals that a package is not expected to change.
const PLAIN: &[&str] = &[
    "undefined",
    "NaN",
    "Infinity",
    "Math",
    "JSON",
    "Number",
    "String",
    "Boolean",
    "BigInt",
    "Symbol",
    "Array",
    "Object",
    "Map",
    "Set",
    "Date",
    "RegExp",
    "Error",
    "TypeError",
    "RangeError",
    "Promise",
    "parseInt",
    "parseFloat",
    "isNaN",
    "assert",
    "expect",
];

pub struct Independent<'t, 'a> {
    tree: &'t Tree<'a>,
    symbols: HashSet<SymbolId>,
}

impl<'t, 'a> Independent<'t, 'a> {
    pub fn of(tree: &'t Tree<'a>, asserters: &HashSet<SymbolId>, assertions: Vec<Span>) -> Self {
        let mut known = Self { tree, symbols: asserters.clone() };
        let scoping = tree.semantic.scoping();
        for declarator in tree.nodes().filter_map(|node| node.kind().as_variable_declarator()) {
            let Some((name, init)) =
                declarator.id.get_binding_identifier().zip(declarator.init.as_ref())
            else {
                continue;
            };
            let symbol = name.symbol_id();
            // An object that is handed to anything may come back changed.
            let primitive = tree.inside(init.node_id()).all(|node| is_primitive(node.kind()));
            let only_checked = || {
                let checked_alone = |span: Span| {
                    assertions.iter().any(|assertion| assertion.contains_inclusive(span))
                };
                tree.references(symbol)
                    .all(|at| checked_alone(tree.span(at)) && !known.is_handed_over(at))
            };
            if !scoping.symbol_is_mutated(symbol)
                && known.holds(init.node_id())
                && (primitive || only_checked())
            {
                known.symbols.insert(symbol);
            }
        }
        known
    }

    /// Whether a reference is among the arguments of a call of something unknown.
    fn is_handed_over(&self, at: NodeId) -> bool {
        self.tree.ancestors(at).take_while(|kind| !kind.is_statement()).any(|kind| match kind {
            AstKind::CallExpression(call) => {
                !call.callee.span().contains_inclusive(self.tree.span(at))
                    && !self.holds(call.callee.node_id())
            }
            AstKind::NewExpression(_) => true,
            _ => false,
        })
    }

    pub fn holds(&self, id: NodeId) -> bool {
        let (scoping, span) = (self.tree.semantic.scoping(), self.tree.span(id));
        self.tree.inside(id).all(|node| match node.kind() {
            AstKind::IdentifierReference(name) => match self.tree.symbol(name) {
                Some(symbol) => {
                    self.symbols.contains(&symbol)
                        || span.contains_inclusive(scoping.symbol_span(symbol))
                }
                None => PLAIN.contains(&name.name.as_str()),
            },
            // A package may well add to a prototype.
            AstKind::StaticMemberExpression(read)
                if self.tree.text(&read.object).ends_with(".prototype") =>
            {
                self.tree.parent(node.id()).as_static_member_expression().is_some()
            }
            AstKind::ThisExpression(_) | AstKind::ImportExpression(_) => false,
            _ => true,
        })
    }
}

fn is_primitive(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::BooleanLiteral(_)
            | AstKind::NullLiteral(_)
            | AstKind::NumericLiteral(_)
            | AstKind::StringLiteral(_)
            | AstKind::BigIntLiteral(_)
            | AstKind::UnaryExpression(_)
            | AstKind::BinaryExpression(_)
            | AstKind::ParenthesizedExpression(_)
    )
}
