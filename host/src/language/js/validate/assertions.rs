//! Finds the places where a test checks something that can depend on the package.

use std::collections::HashSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression, Statement};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

use super::independent::Independent;
use crate::language::js::imports;
use crate::language::js::syntax::{Callback, Chain, Tree};

pub enum Site {
    /// An expression. It counts once it has been evaluated without throwing.
    Around(Span),
    /// The start of a block. It counts once it is reached.
    At(u32),
}

/// The names through which a file asserts.
struct Asserters<'t, 'a> {
    tree: &'t Tree<'a>,
    symbols: HashSet<SymbolId>,
}

impl<'t, 'a> Asserters<'t, 'a> {
    fn of(tree: &'t Tree<'a>) -> Self {
        let libraries =
            ["assert", "assert/strict", "chai", "expect", "expect.js", "should", "power-assert"];
        let bindings = imports::read(tree).into_iter().flat_map(|statement| statement.bindings);
        let imported = bindings
            .filter(|(_, import)| libraries.contains(&import.module.trim_start_matches("node:")));
        let mut asserters = Self { tree, symbols: imported.map(|(symbol, _)| symbol).collect() };
        // As in `const { equal } = assert`.
        for declarator in tree.nodes().filter_map(|node| node.kind().as_variable_declarator()) {
            let aliases = |init: &'a Expression<'a>| {
                !matches!(init, Expression::CallExpression(_)) && asserters.starts(&Chain::of(init))
            };
            if declarator.init.as_ref().is_some_and(aliases) {
                asserters.symbols.extend(
                    declarator.id.get_binding_identifiers().iter().map(|name| name.symbol_id()),
                );
            }
        }
        asserters
    }

    fn starts(&self, chain: &Chain) -> bool {
        let known =
            |name| self.tree.symbol(name).is_some_and(|symbol| self.symbols.contains(&symbol));
        matches!(chain.name(), "assert" | "expect")
            || matches!(chain.root, Expression::Identifier(name) if known(name))
    }

    /// The chain, if this node is a whole assertion rather than a part of one.
    fn assertion(&self, kind: AstKind<'a>) -> Option<Chain<'a>> {
        let statement = matches!(self.tree.parent(kind.node_id()), AstKind::ExpressionStatement(_));
        let chain = match kind {
            AstKind::CallExpression(call) => Chain::of(&call.callee),
            // As in `expect(x).to.be.true`.
            AstKind::StaticMemberExpression(member) if statement => Chain::of(&member.object),
            _ => return None,
        };
        let continued = match self.tree.parent(kind.node_id()) {
            AstKind::StaticMemberExpression(member) => {
                !["then", "catch", "finally"].contains(&member.property.name.as_str())
            }
            _ => false,
        };
        let inline = kind.as_call_expression().is_some()
            && chain.name() == "require"
            && !chain.words.is_empty()
            && self
                .tree
                .text(&kind)
                .split(')')
                .next()
                .is_some_and(|start| start.contains("assert"));
        let bare_expect = chain.name() == "expect" && chain.words.is_empty();
        let asserts = self.starts(&chain) && !bare_expect
            || inline
            || chain.words.contains(&"should") && chain.name() != "chai";
        (asserts && !continued && !chain.words.contains(&"then")).then_some(chain)
    }

    /// Whether a node fails the test whenever it runs.
    fn is_failure(&self, kind: AstKind<'a>) -> bool {
        let AstKind::CallExpression(call) = kind else {
            return matches!(kind, AstKind::ThrowStatement(_));
        };
        let chain = Chain::of(&call.callee);
        let never = call.arguments.first().is_some_and(|first| self.tree.text(first) == "false")
            && matches!(chain.last(), "ok" | "assert");
        self.starts(&chain) && (chain.last() == "fail" || never)
            || matches!(chain.last(), "done" | "reject") && !call.arguments.is_empty()
    }

    fn fails_in(&self, id: NodeId) -> impl Iterator<Item = AstKind<'a>> {
        self.tree.inside(id).map(|node| node.kind()).filter(|&kind| self.is_failure(kind))
    }
}

/// Whether the file has any assertion at all, and those that can tell something.
pub fn find(tree: &Tree) -> (bool, Vec<Site>) {
    let asserters = Asserters::of(tree);
    let assertions: Vec<_> = tree
        .nodes()
        .filter_map(|node| Some((node.kind(), asserters.assertion(node.kind())?)))
        .collect();
    let spans = assertions.iter().map(|(kind, _)| kind.span()).collect();
    let independent = Independent::of(tree, &asserters.symbols, spans);
    let telling = assertions.iter().filter(|(kind, chain)| tells(tree, *kind, chain, &independent));
    let mut sites: Vec<_> = telling.map(|(kind, _)| Site::Around(kind.span())).collect();

    for node in tree.nodes() {
        let in_case = || {
            tree.function_around(node.id())
                .is_some_and(|function| tree.cases().any(|(_, case)| case.id == function.node_id()))
        };
        let fails_directly = |branch: &Statement| {
            asserters.fails_in(branch.node_id()).any(|failure| {
                !matches!(failure, AstKind::ThrowStatement(_))
                    || in_case()
                    || is_in_helper(tree, node.id())
            })
        };
        match node.kind() {
            // `if (sum !== 3) throw new Error(…)`
            AstKind::IfStatement(branch)
                if !independent.holds(branch.test.node_id())
                    && std::iter::once(&branch.consequent)
                        .chain(&branch.alternate)
                        .any(fails_directly) =>
            {
                sites.push(Site::Around(branch.test.span()));
            }
            // A throw is expected: not to reach the `catch` is to fail, in a way that it cannot catch.
            AstKind::TryStatement(attempt) => {
                let Some((handler, function)) =
                    attempt.handler.as_ref().zip(tree.function_around(node.id()))
                else {
                    continue;
                };
                let uncatchable = |failure: AstKind| {
                    let reports = failure
                        .as_call_expression()
                        .is_some_and(|call| matches!(call.callee_name(), Some("done" | "reject")));
                    failure.span().start >= attempt.span.end
                        && tree
                            .inside(handler.node_id())
                            .any(|inner| inner.kind().as_return_statement().is_some())
                        || reports && attempt.block.span.contains_inclusive(failure.span())
                };
                if asserters.fails_in(function.node_id()).any(uncatchable) {
                    sites.push(Site::At(handler.body.span.start + 1));
                }
            }
            AstKind::CallExpression(call) => sites.extend(expected_rejection(&asserters, call)),
            _ => {}
        }
    }
    (!assertions.is_empty() || !sites.is_empty(), sites)
}

/// Whether a node is in a named helper, where a `throw` is a check and not the input of a test.
fn is_in_helper(tree: &Tree, id: NodeId) -> bool {
    let Some(function) = tree.function_around(id) else { return false };
    let is_called = |at: NodeId| {
        tree.parent(at).as_call_expression().is_some_and(|call| call.callee.span() == tree.span(at))
    };
    let name = tree.parent(function.node_id()).as_variable_declarator();
    function.as_function().is_some_and(|function| function.is_declaration())
        || name
            .and_then(|declarator| declarator.id.get_binding_identifier())
            .is_some_and(|name| tree.references(name.symbol_id()).all(is_called))
}

/// `promise.then(() => assert.fail(), () => {})`
fn expected_rejection<'a>(
    asserters: &Asserters<'_, 'a>,
    call: &'a CallExpression<'a>,
) -> Option<Site> {
    let [fulfilled, rejected] = &call.arguments[..] else { return None };
    let (fulfilled, rejected) =
        (Callback::of(fulfilled.as_expression()?)?, Callback::of(rejected.as_expression()?)?);
    let expected =
        call.callee_name() == Some("then") && asserters.fails_in(fulfilled.id).next().is_some();
    expected.then(|| {
        if rejected.block.is_some() {
            Site::At(rejected.body.start + 1)
        } else {
            Site::Around(rejected.body)
        }
    })
}

fn tells<'a>(
    tree: &Tree<'a>,
    kind: AstKind<'a>,
    chain: &Chain<'a>,
    independent: &Independent,
) -> bool {
    let Some(call) = kind
        .as_call_expression()
        .filter(|_| chain.name() != "expect" && !chain.words.contains(&"should"))
    else {
        return !independent.holds(kind.node_id());
    };
    // What follows the compared values is only a message.
    let compared = match chain.last() {
        "fail" => 0,
        "ok" | "assert" | "ifError" | "throws" | "rejects" | "doesNotThrow" | "doesNotReject" => 1,
        _ => 2,
    };
    let values = &call.arguments[..compared.min(call.arguments.len())];
    let negated = chain.last().starts_with("not");
    match values {
        [left, right]
            if tree.text(left) == tree.text(right)
                && !negated
                && !identity(chain, left.as_expression()) =>
        {
            false
        }
        [only]
            if compared == 1
                && matches!(chain.last(), "ok" | "assert")
                && only.as_expression().is_some_and(always_truthy) =>
        {
            false
        }
        [one] if one.as_expression().is_some_and(|one| imported(tree, one) == Some(0)) => {
            !matches!(chain.last(), "ok" | "assert")
        }
        [Argument::UnaryExpression(kind), Argument::StringLiteral(expected)]
            if kind.operator.is_typeof() && expected.value == "function" =>
        {
            imported(tree, &kind.argument).is_none() && !independent.holds(kind.node_id())
        }
        _ => values.iter().any(|value| !independent.holds(value.node_id())),
    }
}

/// For an import or a member of one, how many members deep it is.
fn imported(tree: &Tree, value: &Expression) -> Option<usize> {
    match value {
        Expression::StaticMemberExpression(member) => Some(imported(tree, &member.object)? + 1),
        Expression::Identifier(name) => {
            let symbol = tree.symbol(name)?;
            let mut bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
            bindings.any(|(bound, _)| bound == symbol).then_some(0)
        }
        _ => None,
    }
}

/// `assert.strictEqual(get(), get())` does say something: that both calls give the same thing.
fn identity(chain: &Chain, value: Option<&Expression>) -> bool {
    !chain.last().starts_with("deep") && matches!(value, Some(Expression::CallExpression(_)))
}

fn always_truthy(value: &Expression) -> bool {
    match value.get_inner_expression() {
        Expression::BooleanLiteral(literal) => literal.value,
        Expression::ArrowFunctionExpression(_)
        | Expression::FunctionExpression(_)
        | Expression::ArrayExpression(_)
        | Expression::ObjectExpression(_) => true,
        Expression::UnaryExpression(unary) => unary.operator.is_typeof(),
        Expression::LogicalExpression(logical) => {
            logical.operator.is_or()
                && (always_truthy(&logical.left) || always_truthy(&logical.right))
        }
        _ => false,
    }
}
