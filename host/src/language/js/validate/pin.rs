//! Puts the values that a test was seen to get in place of those that it wrongly expected.

use anyhow::Result;
use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression};
use oxc::span::{GetSpan, Span};
use serde_json::Value;

use super::disturb::Conditions;
use crate::domain::Disagreement;
use crate::domain::text::clip;
use crate::language::Pinned;
use crate::language::js::assertion::Assertion;
use crate::language::js::syntax::{self, Chain, Edit, Tree, quote};
use crate::language::js::{JavaScript, probe, repair};

/// A reader cannot check a longer value.
const LONGEST: usize = 260;

/// What an input turns into when it is taken for something that it is not.
const JUNK: [&str; 4] = ["undefined", "NaN", "[object ", "Invalid Date"];

const MARK: &str = "// Records present behaviour.";

/// An assertion that something equals a literal.
struct Comparison<'a> {
    call: &'a CallExpression<'a>,
    actual: &'a Expression<'a>,
    /// As the call has it.
    named: &'a Expression<'a>,
    /// The literal, which may stand in the declaration of a constant.
    expected: &'a Expression<'a>,
}

fn comparisons<'a>(tree: &Tree<'a>) -> Vec<Comparison<'a>> {
    let comparison = |call: &'a CallExpression<'a>| {
        let Assertion { actual, expected: named, .. } =
            Assertion::of(call).filter(Assertion::is_equality)?;
        let named = named?;
        let symbol = named.get_identifier_reference().and_then(|name| tree.symbol(name));
        let declared =
            symbol.filter(|&symbol| tree.references(symbol).count() == 1).and_then(|symbol| {
                match tree.semantic.symbol_declaration(symbol).kind() {
                    AstKind::VariableDeclarator(one) if one.id.is_binding_identifier() => {
                        one.init.as_ref()
                    }
                    _ => None,
                }
            });
        let expected = declared.unwrap_or(named);
        let mut names = tree.names_in(expected.node_id());
        let is_literal =
            names.all(|name| ["undefined", "NaN", "Infinity"].contains(&name.name.as_str()));
        is_literal.then_some(Comparison { call, actual, named, expected })
    };
    tree.calls().filter_map(comparison).collect()
}

/// The test with no comparison that can stop it.
fn observing(source: &str, typescript: bool) -> Option<String> {
    syntax::parse(source, typescript, |tree| {
        let edits =
            (0..).zip(comparisons(tree)).map(|(number, Comparison { call, actual, .. })| {
                let [before, after] =
                    [(call.span.start, actual.span().start), (actual.span().end, call.span.end)]
                        .map(|(start, end)| tree.text(&Span::new(start, end)));
                let (actual, check) =
                    (tree.text(actual), format!("($actual) => {before}$actual{after}"));
                Edit::replace(call, format!("__testwright.observe({number}, {actual}, {check})"))
            });
        let edits: Vec<_> = edits.collect();
        (!edits.is_empty()).then(|| syntax::apply(source, edits))
    })
}

/// None if it holds a number whose last digits are not worth pinning.
fn literal(value: &Value) -> Option<String> {
    Some(match value {
        Value::String(text) => quote(text),
        Value::Number(number) => {
            let number = number.as_f64()?;
            let is_exact = number.fract() == 0.0 || format!("{number:.7e}").parse() == Ok(number);
            is_exact.then(|| probe::number(number))?
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| Some((key, literal(value)?)));
            probe::object(fields.collect::<Option<Vec<_>>>()?.into_iter())
        }
        other => other.to_string(),
    })
}

/// `observed` has the value that each failed comparison got.
fn pinned(source: &str, typescript: bool, observed: &[(usize, Value)]) -> Option<Pinned> {
    let (mut edits, mut disagreements) = (Vec::new(), Vec::new());
    syntax::parse(source, typescript, |tree| {
        let all = comparisons(tree);
        for (number, value) in observed {
            let &Comparison { call, actual, named, expected } = all.get(*number)?;
            let (subject, is_deep) = (tree.text(actual), value.is_array() || value.is_object());
            let chain = Chain::of(&call.callee);
            let equals = |expected: &str| match (chain.name(), chain.words.contains(&"to"), is_deep)
            {
                ("assert", _, true) => format!("assert.deepStrictEqual({subject}, {expected})"),
                ("assert", _, false) => format!("assert.strictEqual({subject}, {expected})"),
                (_, true, true) => format!("expect({subject}).to.deep.equal({expected})"),
                (_, true, false) => format!("expect({subject}).to.equal({expected})"),
                (_, false, true) => format!("expect({subject}).toEqual({expected})"),
                (_, false, false) => format!("expect({subject}).toBe({expected})"),
            };
            let is_inline = call.span.contains_inclusive(expected.span());
            let assertion =
                match (literal(value).filter(|text| text.len() <= LONGEST), value.as_f64()) {
                    (Some(text), _) if is_inline => equals(&text),
                    (Some(text), _) => {
                        edits.push(Edit::replace(expected, text));
                        equals(tree.text(named))
                    }
                    (None, Some(number)) if is_inline && chain.name() == "assert" => {
                        probe::near(subject, number).trim_end_matches(';').to_owned()
                    }
                    _ => return None,
                };
            edits.push(Edit::replace(call, assertion));
            let short = |text: &str| clip(&Vec::from_iter(text.split_whitespace()).join(" "), 120);
            disagreements.push(Disagreement {
                expression: short(tree.text(repair::written(tree, actual))),
                expected: short(tree.text(expected)),
                observed: short(&literal(value).unwrap_or(value.to_string())),
            });
        }
        Some(())
    })?;
    let source = syntax::apply(source, edits);
    // The old title may well state the value that was wrong.
    let edits = syntax::parse(&source, typescript, |tree| {
        let (call, case) = tree.cases().next()?;
        let Some(Argument::StringLiteral(title)) = call.arguments.first() else { return None };
        let telling = repair::describe(tree, case).unwrap_or("gives what it gives now".into());
        Some(vec![
            Edit::replace(&**title, quote(&telling)),
            Edit::insert(case.block?.span.start + 1, format!("\n{MARK}\n")),
        ])
    })?;
    Some(Pinned {
        source: syntax::apply(&source, edits).replace(&format!("{MARK}\n\n"), &format!("{MARK}\n")),
        disagreements,
    })
}

impl JavaScript {
    pub(in crate::language::js) async fn pin_candidate(
        &self,
        source: &str,
    ) -> Result<Option<Pinned>> {
        let typescript = self.package.style.typescript;
        let Some(observing) = observing(source, typescript) else { return Ok(None) };
        let Ok(test) = self.prepare(&self.candidate_path(), &observing).await? else {
            return Ok(None);
        };
        let run = self.run(&[test], &Conditions::default()).await?;
        let Some(done) = run.done.as_ref().filter(|done| done.cases.len() == 1 && run.is_green(0))
        else {
            return Ok(None);
        };
        let is_fit = |value: &Value| {
            let text = value.to_string();
            self.without_paths(&text, &run.report) == text
                && !JUNK.iter().any(|junk| text.contains(junk))
        };
        let observed = done
            .observed
            .iter()
            .map(|(number, value)| Some((*number, value.clone().filter(is_fit)?)));
        let mut observed = observed.collect::<Option<Vec<_>>>().unwrap_or_default();
        observed.sort_by_key(|(number, _)| *number);
        observed.dedup_by_key(|(number, _)| *number);
        Ok(pinned(source, typescript, &observed).filter(|_| !observed.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(body: &str, observed: Value) -> Option<String> {
        let source = format!("it('should be 5', () => {{ {body} }});");
        Some(pinned(&source, false, &[(0, observed)])?.source)
    }

    #[test]
    fn only_the_expected_value_and_the_title_change() {
        assert_eq!(
            check("assert.equal(add(1, 2), 5, 'is 5');", json!(3)).unwrap(),
            "it('returns 3 for 1 and 2', () => {\n// Records present behaviour.\n assert.strictEqual(add(1, 2), 3); });"
        );
        let named = check("const want = []; assert.equal(f(), want);", json!([{ "a-b": "'" }]));
        assert!(
            named.unwrap().contains(r"want = [{ 'a-b': '\'' }]; assert.deepStrictEqual(f(), want)")
        );
        assert!(
            check("assert.equal(f(), 1);", json!(1.0 / 3.0))
                .unwrap()
                .contains("f() - 0.3333333333) < 1e-9")
        );
    }

    #[test]
    fn an_expectation_stays_in_its_own_idiom() {
        for (given, observed, wanted) in [
            ("expect(f(1)).toBe(5);", json!(3), "'returns 3 for 1'"),
            ("expect(f()).toBe(null);", json!([3]), "expect(f()).toEqual([3]);"),
            ("expect(f()).to.be.eql([]);", json!("a"), "expect(f()).to.equal('a');"),
        ] {
            assert!(check(given, observed).unwrap().contains(wanted), "{given}");
        }
        assert_eq!(check("expect(f()).not.toBe(3);", json!(3)), None);
    }

    #[test]
    fn a_computed_expectation_and_a_list_of_inexact_numbers_are_left_alone() {
        assert_eq!(check("assert.equal(f(1), g(1));", json!(3)), None);
        assert_eq!(check("assert.deepEqual(f(), []);", json!([1.0 / 3.0])), None);
    }
}
