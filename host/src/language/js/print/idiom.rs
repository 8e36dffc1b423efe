//! Rewrites a test's `node:assert` in the style of the package's own tests. What has no match there
//! is left.

use oxc::ast::ast::{CallExpression, Expression, ObjectPropertyKind};

use crate::language::js::imports::{self, Import, What};
use crate::language::js::package::{Assertions, Style};
use crate::language::js::syntax::{self, Callback, Chain, Edit, Tree};

const ERRORS: &[&str] = &["TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError"];

/// What is claimed of a subject, in the words of Jest and Vitest, and in chai's.
struct Claim {
    subject: String,
    expect: String,
    chai: Option<String>,
}

pub fn restyle(source: &str, style: Style) -> String {
    let edits = syntax::parse(source, style.typescript, |tree| {
        let mut bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
        let is_nodes =
            bindings.any(|(_, one)| one.local == "assert" && one.module == "node:assert");
        let is_taken = tree.semantic.scoping().symbol_names().any(|name| name == "expect");
        let calls = tree.calls().filter(|_| is_nodes && !is_taken);
        Vec::from_iter(
            calls.filter_map(|call| Some(Edit::replace(call, rewritten(tree, call, style)?))),
        )
    });
    let (changes, source) = (!edits.is_empty(), syntax::apply(source, edits));
    match style.assertions {
        Assertions::Chai if changes => {
            let import = Import::new("chai", What::Named("expect".into()), "expect");
            imports::print(&[import].into(), style.esm) + &source
        }
        Assertions::Strict => super::read::respecify(&source, style.typescript, |module| {
            (module == "node:assert").then(|| "node:assert/strict".to_owned())
        }),
        _ => source,
    }
}

fn rewritten<'a>(tree: &Tree<'a>, call: &'a CallExpression<'a>, style: Style) -> Option<String> {
    let chain = Chain::of(&call.callee);
    let is_whole = call.callee.is_member_expression() && chain.words.len() == 1;
    let given: Vec<_> =
        call.arguments.iter().map(|one| one.as_expression()).collect::<Option<_>>()?;
    let word = Some(chain.last()).filter(|_| chain.name() == "assert" && is_whole)?;
    match style.assertions {
        Assertions::Node => None,
        Assertions::Strict => {
            let short = word.replace("strictE", "e").replace("Strict", "");
            (short != word).then(|| tree.text(call).replacen(word, &short, 1))
        }
        Assertions::Expect => {
            claim(tree, word, &given).map(|one| format!("expect({}).{}", one.subject, one.expect))
        }
        Assertions::Chai => claim(tree, word, &given)
            .and_then(|one| Some(format!("expect({}).{}", one.subject, one.chai?))),
    }
}

fn claim<'a>(tree: &Tree<'a>, word: &str, given: &[&'a Expression<'a>]) -> Option<Claim> {
    let text = |one: &Expression| tree.text(one).to_owned();
    let of = |subject: String, expect: String, chai: String| {
        Some(Claim { subject, expect, chai: Some(chai) })
    };
    let (not, chai_not) = if word.starts_with("not") || word.starts_with("doesNot") {
        ("not.", "to.not")
    } else {
        ("", "to")
    };
    match (word, given) {
        ("strictEqual" | "notStrictEqual", [actual, expected]) => {
            let value = text(expected);
            let expect = match value.as_str() {
                "undefined" => "toBeUndefined()".to_owned(),
                "null" => "toBeNull()".to_owned(),
                "NaN" => "toBeNaN()".to_owned(),
                _ => format!("toBe({value})"),
            };
            let chai = if value == "NaN" {
                format!("{chai_not}.deep.equal(NaN)")
            } else {
                format!("{chai_not}.equal({value})")
            };
            match actual {
                Expression::StaticMemberExpression(member)
                    if member.property.name == "length"
                        && expected.is_number_literal()
                        && !member.optional =>
                {
                    of(
                        text(&member.object),
                        format!("{not}toHaveLength({value})"),
                        format!("{chai_not}.have.lengthOf({value})"),
                    )
                }
                _ => of(text(actual), format!("{not}{expect}"), chai),
            }
        }
        ("deepStrictEqual", [actual, expected]) => of(
            text(actual),
            format!("toStrictEqual({})", text(expected)),
            format!("to.deep.equal({})", text(expected)),
        ),
        ("match" | "doesNotMatch", [actual, expected]) => of(
            text(actual),
            format!("{not}toMatch({})", text(expected)),
            format!("{chai_not}.match({})", text(expected)),
        ),
        ("ok", [Expression::BinaryExpression(binary)]) => {
            let (expect, chai) = match binary.operator.as_str() {
                "instanceof" => ("toBeInstanceOf", "instanceOf"),
                "<" => ("toBeLessThan", "below"),
                ">" => ("toBeGreaterThan", "above"),
                "<=" => ("toBeLessThanOrEqual", "at.most"),
                ">=" => ("toBeGreaterThanOrEqual", "at.least"),
                _ => return of(text(given[0]), "toBe(true)".into(), "to.equal(true)".into()),
            };
            let right = text(&binary.right);
            of(text(&binary.left), format!("{expect}({right})"), format!("to.be.{chai}({right})"))
        }
        ("ok", [Expression::CallExpression(call)])
            if let Expression::StaticMemberExpression(member) = &call.callee =>
        {
            match (member.property.name.as_str(), &call.arguments[..]) {
                ("includes", [part]) => of(
                    text(&member.object),
                    format!("toContain({})", tree.text(part)),
                    format!("to.include({})", tree.text(part)),
                ),
                ("startsWith" | "endsWith" | "isArray", _) => {
                    of(text(given[0]), "toBe(true)".into(), "to.equal(true)".into())
                }
                _ => Some(Claim {
                    subject: text(given[0]),
                    expect: "toBeTruthy()".into(),
                    chai: None,
                }),
            }
        }
        ("ok", [value]) => {
            Some(Claim { subject: text(value), expect: "toBeTruthy()".into(), chai: None })
        }
        ("doesNotThrow", [work]) => of(text(work), "not.toThrow()".into(), "to.not.throw()".into()),
        ("throws", [work, rest @ ..]) => {
            let (expect, chai) = thrown(tree, rest)?;
            of(text(work), expect, chai)
        }
        ("rejects", [work, rest @ ..]) => {
            let bare = Callback::of(work).filter(|callback| callback.block.is_none());
            let subject = bare.map_or(text(work), |callback| tree.text(&callback.body).to_owned());
            Some(Claim {
                subject,
                expect: format!("rejects.{}", thrown(tree, rest)?.0),
                chai: None,
            })
            .filter(|one| !one.subject.contains("await "))
        }
        _ => None,
    }
}

/// The matcher of each library for what `assert.throws` is given after its function.
fn thrown(tree: &Tree, given: &[&Expression]) -> Option<(String, String)> {
    let both = |expect: &str, chai: &str| {
        Some((format!("toThrow({expect})"), format!("to.throw({chai})")))
    };
    let object = match given {
        [] => return both("", ""),
        [Expression::Identifier(class)] if class.name.starts_with(char::is_uppercase) => {
            return both(&class.name, &class.name);
        }
        [Expression::ObjectExpression(object)] => object,
        _ => return None,
    };
    let fields = object.properties.iter().map(|property| match property {
        ObjectPropertyKind::ObjectProperty(one)
            if !matches!(one.value, Expression::RegExpLiteral(_)) =>
        {
            Some((one.key.static_name()?.into_owned(), tree.text(&one.value)))
        }
        _ => None,
    });
    let fields: Vec<_> = fields.collect::<Option<_>>()?;
    let field = |key: &str| fields.iter().find(|(name, _)| name == key).map(|(_, value)| *value);
    let class = field("name").map_or("Error", |name| name.trim_matches(['\'', '"']));
    let is_plain = fields
        .iter()
        .all(|(key, value)| ["name", "message"].contains(&key.as_str()) && value.len() > 2);
    match (class, field("message")) {
        ("Error", Some(message)) if is_plain => both(message, message),
        (_, Some(message)) if is_plain && ERRORS.contains(&class) => {
            both(&format!("new {class}({message})"), &format!("{class}, {message}"))
        }
        (_, None) if is_plain && ERRORS.contains(&class) => both(class, class),
        _ => {
            let object = tree.text(&**object);
            Some((
                format!("toThrow(expect.objectContaining({object}))"),
                format!("to.throw().that.deep.includes({object})"),
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_assertion_is_put_in_the_package_s_words() {
        let cases = [
            (
                "assert.strictEqual(f(), null)",
                "expect(f()).toBeNull()",
                "expect(f()).to.equal(null)",
            ),
            (
                "assert.notStrictEqual(a.length, 2)",
                "expect(a).not.toHaveLength(2)",
                "expect(a).to.not.have.lengthOf(2)",
            ),
            (
                "assert.deepStrictEqual(a, [1])",
                "expect(a).toStrictEqual([1])",
                "expect(a).to.deep.equal([1])",
            ),
            (
                "assert.ok(a instanceof B)",
                "expect(a).toBeInstanceOf(B)",
                "expect(a).to.be.instanceOf(B)",
            ),
            (
                "assert.throws(f, { name: 'TypeError', message: 'no' })",
                "expect(f).toThrow(new TypeError('no'))",
                "expect(f).to.throw(TypeError, 'no')",
            ),
            (
                "assert.throws(f, { code: 1 })",
                "expect(f).toThrow(expect.objectContaining({ code: 1 }))",
                "expect(f).to.throw().that.deep.includes({ code: 1 })",
            ),
            (
                "await assert.rejects(async () => f(), { message: 'no' })",
                "await expect(f()).rejects.toThrow('no')",
                "",
            ),
            ("assert.equal(f(), '1')", "", ""),
            ("assert.throws(f, /Error: no/)", "", ""),
        ];
        for (given, expect, chai) in cases {
            for (assertions, expected) in [(Assertions::Expect, expect), (Assertions::Chai, chai)] {
                let style = Style { assertions, esm: true, ..Style::default() };
                let once = restyle(&format!("import assert from 'node:assert';\n{given};"), style);
                let expected = if expected.is_empty() { given } else { expected };
                assert!(once.ends_with(&format!("\n{expected};")), "{once}");
                assert_eq!(restyle(&once, style), once);
            }
        }
    }
}
