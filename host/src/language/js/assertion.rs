//! Reads an assertion, whether it is written with `assert` or with the `expect` of any library.

use oxc::ast::ast::{CallExpression, Expression};

use super::syntax::Chain;

pub struct Assertion<'a> {
    /// The function of `node:assert` that comes nearest to it.
    pub verb: &'a str,
    pub actual: &'a Expression<'a>,
    pub expected: Option<&'a Expression<'a>>,
}

impl<'a> Assertion<'a> {
    /// None for a matcher that `node:assert` has no word for.
    pub fn of(call: &'a CallExpression<'a>) -> Option<Self> {
        let chain = Chain::of(&call.callee);
        let given = |place: usize| call.arguments.get(place)?.as_expression();
        if chain.name() == "assert" {
            return Some(Self { verb: chain.last(), actual: given(0)?, expected: given(1) });
        }
        let mut start = &call.callee;
        while let Expression::StaticMemberExpression(member) = start {
            start = &member.object;
        }
        let Expression::CallExpression(expect) = start else { return None };
        let has = |word| chain.words.contains(&word);
        let verb = match chain.last() {
            _ if !expect.callee.is_specific_id("expect") || has("not") || has("resolves") => None,
            _ if has("rejects") => Some("rejects"),
            "toBe" | "equal" | "equals" | "eq" if !has("deep") => Some("strictEqual"),
            "toEqual" | "toStrictEqual" | "eql" | "equal" | "equals" => Some("deepStrictEqual"),
            "toThrow" | "toThrowError" | "throw" => Some("throws"),
            "toBeTruthy" | "toBeDefined" => Some("ok"),
            _ => None,
        };
        let actual = expect.arguments.first()?.as_expression()?;
        Some(Self { verb: verb?, actual, expected: given(0) })
    }

    pub fn is_equality(&self) -> bool {
        ["equal", "strictEqual", "deepEqual", "deepStrictEqual"].contains(&self.verb)
    }
}
