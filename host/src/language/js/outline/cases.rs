//! The tests that a file has, whichever runner it is for, and which of them cannot fail. What might
//! be a check, such as the call of a helper, is taken for one.

use std::collections::HashMap;
use std::sync::LazyLock;

use oxc::ast::AstKind;
use oxc::ast::ast::{CallExpression, Expression, Statement};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::GetSpan;
use regex::Regex;

use super::Starts;
use crate::language::WrittenTest;
use crate::language::js::imports;
use crate::language::js::syntax::{Callback, Chain, Tree, title_of};
use crate::language::private::keys::pattern;
use crate::probe::text::is_among;

const CASES: &str = "it test specify xit xtest fit";
const GROUPS: &str = "describe context suite xdescribe xcontext";
const MODIFIERS: &str =
    "only skip todo each for concurrent serial sequential skipIf runIf failing fails";

/// Beside the names in [`ASSERTS`], the globals that are known to check nothing.
const HARMLESS: &str = "console JSON Object Array String Number Math Promise Date Symbol Buffer vi jest require setTimeout structuredClone";

static ASSERTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)assert|expect|should|verif|check|ensure|must|throws|equal|snapshot|^(get|find)(All)?By",
    )
});

/// As Jest and Vitest name them. Chai's are in lower case, and check as they are read.
static MATCHER: LazyLock<Regex> = LazyLock::new(|| pattern("^to[A-Z]"));

static ALWAYS: LazyLock<Regex> = LazyLock::new(|| {
    let (truth, size) =
        (r"(\|\| true|\.length >= 0)\)", r"\.length\)\.toBeGreaterThanOrEqual\(0\)");
    pattern(&format!(
        r"^assert(\.ok)?\([^&]*{truth}$|^[^&]*{truth}\.toBe(Truthy\(|\(true)\)$|{size}$"
    ))
});

/// Such a test is meant to pass as long as nothing throws.
static OF_SMOKE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)throw|crash|hang|error|fail|\btypes?\b|compile"));

struct Reader<'t, 'a> {
    tree: &'t Tree<'a>,
    /// For each name that is imported, whether it is from the package's own source.
    imported: HashMap<SymbolId, bool>,
}

/// `is_own` says whether a specifier leads to the package's source.
pub fn read(tree: &Tree, is_own: &dyn Fn(&str) -> bool) -> Vec<WrittenTest> {
    let bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
    let imported = bindings.map(|(symbol, import)| (symbol, is_own(&import.module))).collect();
    let (reader, starts) = (Reader { tree, imported }, Starts::of(tree.source));
    let is_skip = |chain: &Chain| {
        chain.name().starts_with('x')
            || chain.words.iter().any(|one| is_among("skip todo skipIf", one))
    };
    let is_case = |call: &&CallExpression| {
        let chain = Chain::of(&call.callee);
        // As in `t.test('…', …)`.
        let is_nested =
            chain.last() == "test" && call.arguments.len() > 1 && Callback::last_of(call).is_some();
        let is_whole = tree
            .parent(call.node_id())
            .as_call_expression()
            .is_none_or(|outer| outer.callee.span() != call.span);
        is_whole
            && (is_nested
                || is_among(CASES, chain.name())
                    && chain.words.iter().all(|one| is_among(MODIFIERS, one)))
    };
    let all = tree.calls().filter(is_case).map(|call| {
        let (chain, [first, _, last, _]) = (Chain::of(&call.callee), starts.range(call.span));
        let groups = tree
            .ancestors(call.node_id())
            .filter_map(|one| Some(Chain::of(&one.as_call_expression()?.callee)));
        let is_skipped = is_skip(&chain)
            || groups.into_iter().any(|one| is_among(GROUPS, one.name()) && is_skip(&one));
        let title =
            title_of(call).filter(|_| !chain.words.iter().any(|one| is_among("each for", one)));
        let is_smoke = title.as_ref().is_some_and(|title| OF_SMOKE.is_match(title));
        let body = Callback::last_of(call)
            .filter(|_| !is_skipped && !is_among("failing fails", chain.last()));
        let flaw = body.and_then(|body| reader.flaw(body, is_smoke)).map(String::from);
        WrittenTest { title, lines: [first, last], is_skipped, flaw }
    });
    all.collect()
}

impl<'a> Reader<'_, 'a> {
    fn flaw(&self, body: Callback<'a>, is_smoke: bool) -> Option<&'static str> {
        let checks = Vec::from_iter(
            self.tree
                .inside(body.id)
                .map(|node| node.kind())
                .filter(|one| self.may_check(*one, body)),
        );
        let flaws: Vec<_> =
            checks.iter().map(|check| self.void(*check, body)).collect::<Option<_>>()?;
        let calls = self.tree.inside(body.id).any(|node| {
            matches!(node.kind(), AstKind::CallExpression(_) | AstKind::NewExpression(_))
                && !self.may_check(node.kind(), body)
                && !self.is_swallowed(node.kind(), body)
        });
        match flaws.first() {
            _ if is_smoke && calls => None,
            Some(flaw) => Some(flaw),
            None if calls => Some("asserts nothing, so it fails only if the code throws"),
            None => Some("asserts nothing"),
        }
    }

    /// Whether it is a `throw`, or a whole chain that might fail the test.
    fn may_check(&self, kind: AstKind<'a>, body: Callback<'a>) -> bool {
        let chain = match kind {
            AstKind::ThrowStatement(_) => return true,
            AstKind::CallExpression(call) => Chain::of(&call.callee),
            AstKind::StaticMemberExpression(read) => {
                let mut chain = Chain::of(&read.object);
                chain.words.push(read.property.name.as_str());
                let is_statement =
                    matches!(self.tree.parent(kind.node_id()), AstKind::ExpressionStatement(_));
                return is_statement && self.asserts(&chain);
            }
            // A callback that is handed on must be called in time, and a context may be asked to check.
            AstKind::IdentifierReference(name) => {
                return self.is_parameter(self.tree.symbol(name), body)
                    && self.tree.parent(kind.node_id()).as_static_member_expression().is_none();
            }
            _ => return false,
        };
        if self.tree.parent(kind.node_id()).as_static_member_expression().is_some()
            && self.asserts(&chain)
        {
            return false;
        }
        let Expression::Identifier(root) = chain.root else {
            return self.asserts(&chain) || chain.name() == "this";
        };
        let Some(symbol) = self.tree.symbol(root) else {
            return self.asserts(&chain) || !is_among(HARMLESS, chain.name());
        };
        let declaration = self.tree.semantic.symbol_declaration(symbol).kind();
        let is_local = body.body.contains_inclusive(declaration.span());
        match self.imported.get(&symbol) {
            _ if self.asserts(&chain) => true,
            Some(is_own) => !is_own && !is_among(HARMLESS, chain.name()),
            // What the test has made itself is looked at where it is made.
            None => {
                !is_local
                    && (chain.words.is_empty()
                        || !matches!(declaration, AstKind::VariableDeclarator(_)))
            }
        }
    }

    fn asserts(&self, chain: &Chain) -> bool {
        chain.words.iter().chain([&chain.name()]).any(|word| ASSERTS.is_match(word))
    }

    fn is_parameter(&self, symbol: Option<SymbolId>, body: Callback) -> bool {
        symbol.is_some_and(|one| {
            body.parameters.span.contains_inclusive(self.tree.semantic.scoping().symbol_span(one))
        })
    }

    /// Whether a `catch` that checks nothing is around it.
    fn is_swallowed(&self, kind: AstKind<'a>, body: Callback<'a>) -> bool {
        let around = self.tree.ancestors(kind.node_id()).take_while(|one| one.node_id() != body.id);
        around.filter_map(|one| one.as_try_statement()).any(|attempt| {
            let is_quiet = |id| {
                !self.tree.inside(id).any(|node| {
                    self.may_check(node.kind(), body)
                        || matches!(
                            node.kind(),
                            AstKind::AssignmentExpression(_) | AstKind::ReturnStatement(_)
                        )
                })
            };
            attempt.block.span.contains_inclusive(kind.span())
                && attempt.handler.as_ref().is_some_and(|one| is_quiet(one.node_id()))
        })
    }

    fn is_constant(&self, id: NodeId) -> bool {
        self.tree.inside(id).all(|node| match node.kind() {
            AstKind::IdentifierReference(name) => is_among("undefined NaN Infinity", &name.name),
            other => !matches!(other, AstKind::ThisExpression(_)),
        })
    }

    /// Why a check can never fail.
    fn void(&self, check: AstKind<'a>, body: Callback<'a>) -> Option<&'static str> {
        let statements = body.statements();
        let earlier = Vec::from_iter(
            statements.iter().take_while(|one| one.span().end <= check.span().start),
        );
        if earlier.iter().any(|one| matches!(one, Statement::ReturnStatement(_))) {
            return Some("returns before it asserts anything");
        } else if self.is_swallowed(check, body) {
            return Some("catches the failure of its own assertions");
        }
        if let AstKind::StaticMemberExpression(read) = check {
            let is_uncalled =
                Chain::of(&read.object).name() == "expect" && MATCHER.is_match(&read.property.name);
            return is_uncalled.then_some("names a matcher and never calls it");
        }
        let last = check.as_call_expression()?;
        let chain = Chain::of(&last.callee);
        if chain.name() == "expect"
            && chain.words.is_empty()
            && self.tree.parent(check.node_id()).as_expression_statement().is_some()
        {
            return Some("calls `expect` with no matcher");
        }
        // One that is reached only at times, such as `assert.fail()`, checks that it is not.
        let is_sure = statements.iter().any(|one| one.span().start == check.span().start)
            && !earlier.iter().any(|one| {
                self.tree
                    .inside(one.node_id())
                    .any(|node| node.kind().as_return_statement().is_some())
            })
            || body.block.is_none() && body.body == check.span();
        let is_plain = is_among("expect assert t", chain.name())
            && !is_among("assertions hasAssertions plan end test", chain.last());
        let calls =
            self.tree.inside(check.node_id()).filter_map(|node| node.kind().as_call_expression());
        let values = Vec::from_iter(
            calls
                .filter(|call| call.span.start == last.span.start)
                .flat_map(|call| &call.arguments),
        );
        let is_inert = |id| {
            !self.tree.inside(id).any(|node| {
                matches!(node.kind(), AstKind::CallExpression(_) | AstKind::NewExpression(_))
            })
        };
        match values[..] {
            _ if !is_sure || !is_plain => None,
            _ if ALWAYS.is_match(self.tree.text(last)) => Some("asserts what always holds"),
            _ if values.iter().all(|one| self.is_constant(one.node_id())) => {
                Some("asserts only constants")
            }
            [one, other]
                if self.tree.text(one) == self.tree.text(other) && is_inert(one.node_id()) =>
            {
                Some("compares a value with itself")
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::language::js::syntax;

    fn flaw(test: &str) -> Option<String> {
        let text = format!(
            "import {{ add }} from './own'; import {{ look }} from './helpers'; function same() {{}}\n{test}"
        );
        syntax::parse(&text, true, |tree| super::read(tree, &|module| module == "./own"))
            .remove(0)
            .flaw
    }

    #[test]
    fn a_test_that_cannot_fail_is_told_why() {
        for (body, why) in [
            ("", "asserts nothing"),
            ("const sum = add(1, 2); console.log(sum.toFixed());", "only if the code throws"),
            ("add(1, 2); expect(true).toBe(true);", "only constants"),
            ("const sum = add(1, 2); assert.equal(sum, sum);", "with itself"),
            ("const sum = add(1, 2); expect(sum).toEqual(sum);", "with itself"),
            ("expect(add(1, 2));", "no matcher"),
            ("expect(add(1, 2)).not.toBeNull;", "never calls it"),
            ("assert.ok(add(1, 2) || true);", "always holds"),
            ("expect(add('a', 'b').length).toBeGreaterThanOrEqual(0);", "always holds"),
            ("try { expect(add(1, 2)).toBe(4); } catch {}", "catches"),
            ("return; assert.equal(add(1, 2), 4);", "returns before"),
        ] {
            let found = flaw(&format!("it('adds', () => {{ {body} }});"));
            assert!(found.as_ref().is_some_and(|found| found.contains(why)), "{body}: {found:?}");
        }
    }

    #[test]
    fn whatever_might_check_is_left_alone() {
        for test in [
            "it('a', () => expect(add(1, 2)).toBe(3))",
            "it('a', () => { add(1, 2).should.be.ok; })",
            "it('a', () => { expect(add(1, 2)).to.be.true; })",
            "it('a', () => { same(add(1, 2), 3); })",
            "it('a', () => { look(add); })",
            "it('a', (done) => { add(1, done); })",
            "test('a', (t) => { t.is(add(1, 2), 3); })",
            "it('a', () => { if (add(1, 2) !== 3) throw new Error(); })",
            "it('a', () => { try { add(); } catch { return; } assert.fail(); })",
            "it('a', () => { try { add(); assert.fail(); } catch (error) { assert.ok(error.code); } })",
            "it('a', () => { assert.equal(add(), add()); })",
            "it('does not throw', () => { add(); })",
            "it.skip('a', () => {})",
            "it.each([1])('a %s', (one) => { expect(add(one)).toBe(1); })",
        ] {
            assert_eq!(flaw(test), None, "{test}");
        }
    }
}
