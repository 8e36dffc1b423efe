//! Says in words what a function's code asks of its parameters, for the title of a test that meets it.

use heck::ToSnakeCase;
use oxc::ast::AstKind;
use oxc::ast::ast::{BinaryExpression, CallExpression, Expression, Statement};
use oxc::span::{GetSpan, Span};

use crate::domain;
use crate::language::js::syntax::{self, Tree};

const LONGEST_PHRASE: usize = 70;

/// Code that runs only when a condition holds.
pub struct Condition {
    /// Its line, from 1, and its column.
    pub place: [u32; 2],
    pub phrase: String,
}

struct Speaker<'t, 'a> {
    tree: &'t Tree<'a>,
    /// Of the function's lines.
    within: Span,
    /// Of the parameters that callers know. A minifier leaves others.
    names: &'t [String],
}

/// In the order of the source.
pub fn conditions(
    source: &str,
    typescript: bool,
    function: &domain::Span,
    names: &[String],
) -> Vec<Condition> {
    let starts = Vec::from_iter(
        [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at as u32 + 1)),
    );
    let start_of = |line: u32| starts.get(line as usize).copied().unwrap_or(source.len() as u32);
    let within = Span::new(start_of(function.first_line - 1), start_of(function.last_line));
    syntax::parse(source, typescript, |tree| {
        let speaker = Speaker { tree, within, names };
        let nodes = tree.nodes().filter(|node| within.contains_inclusive(node.span()));
        let arms = nodes.flat_map(|node| speaker.arms(node.kind()));
        let placed = arms.filter_map(|(offset, phrase)| {
            let line = starts.partition_point(|start| *start <= offset);
            let column = source[starts[line - 1] as usize..offset as usize].encode_utf16().count();
            let phrase = phrase.filter(|phrase| phrase.len() <= LONGEST_PHRASE)?;
            Some(Condition { place: [line as u32, column as u32], phrase })
        });
        placed.collect()
    })
}

fn first_in(statement: &Statement) -> Option<u32> {
    match statement {
        Statement::BlockStatement(block) => first_in(block.body.first()?),
        // A declaration's counter is on its value.
        Statement::VariableDeclaration(all) => {
            Some(all.declarations.first()?.init.as_ref()?.span().start)
        }
        other => Some(other.span().start),
    }
}

fn is(holds: bool, what: &str) -> String {
    format!("is {}{what}", if holds { "" } else { "not " })
}

impl<'a> Speaker<'_, 'a> {
    fn arms(&self, node: AstKind<'a>) -> Vec<(u32, Option<String>)> {
        let arms = match node {
            AstKind::IfStatement(choice) => {
                let other = choice
                    .alternate
                    .as_ref()
                    .filter(|one| !matches!(one, Statement::IfStatement(_)));
                vec![
                    (first_in(&choice.consequent), self.phrase(&choice.test, true)),
                    (other.and_then(first_in), self.phrase(&choice.test, false)),
                ]
            }
            AstKind::ConditionalExpression(choice) => {
                vec![(Some(choice.consequent.span().start), self.phrase(&choice.test, true))]
            }
            AstKind::SwitchStatement(choice) => {
                // A case that another falls into is met by either.
                let mut before = None;
                Vec::from_iter(choice.cases.iter().map(|case| {
                    let is_alone = before.replace(case.consequent.is_empty()) != Some(true);
                    let value =
                        case.test.as_ref().filter(|_| is_alone).and_then(|one| self.operand(one));
                    let phrase = self.input(&choice.discriminant).zip(value);
                    (
                        case.consequent.first().and_then(first_in),
                        phrase.map(|(name, value)| format!("{name} is {value}")),
                    )
                }))
            }
            _ => Vec::new(),
        };
        arms.into_iter().filter_map(|(offset, phrase)| Some((offset?, phrase))).collect()
    }

    /// A parameter of the function itself that is still what was passed, or a field of a parameter.
    fn input(&self, expression: &Expression) -> Option<String> {
        let scoping = self.tree.semantic.scoping();
        let parameter = |name| {
            let symbol = self.tree.symbol(name)?;
            let around = || self.tree.ancestors(scoping.symbol_declaration(symbol));
            let declaration = self.tree.semantic.nodes().kind(scoping.symbol_declaration(symbol));
            let functions = around()
                .filter(|one| one.is_function_like() && self.within.contains_inclusive(one.span()));
            (declaration.as_formal_parameter().is_some() && functions.count() == 1)
                .then_some(symbol)
        };
        match expression.get_inner_expression() {
            Expression::Identifier(name) => parameter(name)
                .filter(|one| !scoping.symbol_is_mutated(*one))
                .map(|_| name.name.to_string())
                .filter(|name| self.names.contains(name)),
            Expression::ChainExpression(chain) => {
                self.field(chain.expression.as_member_expression()?, parameter)
            }
            other => self.field(other.as_member_expression()?, parameter),
        }
    }

    fn field<'e, T>(
        &self,
        read: &'e oxc::ast::ast::MemberExpression<'e>,
        parameter: impl Fn(&'e oxc::ast::ast::IdentifierReference<'e>) -> Option<T>,
    ) -> Option<String> {
        let key = read
            .static_property_name()
            .filter(|key| syntax::is_identifier(key) && !key.starts_with('_'))?;
        match read.object().get_inner_expression() {
            _ if key == "length" => Some(format!("the length of {}", self.input(read.object())?)),
            Expression::Identifier(name) if name.name.to_lowercase().starts_with("opt") => {
                parameter(name).map(|_| format!("the {key} option"))
            }
            holder => Some(format!("{}.{key}", self.input(holder)?)),
        }
    }

    /// An input, a short literal, or a constant.
    fn operand(&self, expression: &Expression) -> Option<String> {
        let text = self.tree.text(expression);
        let is_constant =
            text.len() > 2 && text.starts_with(char::is_uppercase) && !text.contains(['(', '[']);
        let is_literal =
            expression.is_literal() || expression.is_undefined() || text.parse::<f64>().is_ok();
        let is_short = text.len() <= 24 && !text.contains(['\\', '\n']);
        self.input(expression)
            .or(((is_literal || is_constant) && is_short).then(|| text.replace('\'', "\"")))
    }

    fn phrase(&self, test: &Expression, holds: bool) -> Option<String> {
        match test.get_inner_expression() {
            Expression::UnaryExpression(not) if not.operator.is_not() => {
                self.phrase(&not.argument, !holds)
            }
            Expression::LogicalExpression(both) if !both.operator.is_coalesce() => {
                let (left, right) =
                    (self.phrase(&both.left, holds)?, self.phrase(&both.right, holds)?);
                let word = if both.operator.is_and() == holds { "and" } else { "or" };
                // That an object is there goes without saying, beside something about it.
                let is_implied = word == "and"
                    && left.ends_with(" is set")
                    && (right.contains(" option ") || right.starts_with(&left[..left.len() - 7]));
                Some(if is_implied { right } else { format!("{left} {word} {right}") })
            }
            Expression::BinaryExpression(comparison) => self.comparison(comparison, holds),
            Expression::CallExpression(call) => self.question(call, holds),
            other => {
                let name = self.input(other)?;
                Some(match name.strip_prefix("the length of ") {
                    Some(list) => format!("{list} {}", is(!holds, "empty")),
                    None => format!("{name} {}", is(holds, "set")),
                })
            }
        }
    }

    fn comparison(&self, test: &BinaryExpression, holds: bool) -> Option<String> {
        let operator = test.operator.as_str();
        let is_equal = operator.starts_with("==") == holds;
        if let (Expression::UnaryExpression(unary), Expression::StringLiteral(kind)) =
            (&test.left, &test.right)
            && unary.operator.is_typeof()
        {
            let kind = if kind.value == "undefined" {
                "undefined".to_owned()
            } else {
                super::title::a(&kind.value)
            };
            return Some(format!("{} {}", self.input(&unary.argument)?, is(is_equal, &kind)));
        }
        let (name, other) = (self.input(&test.left)?, self.operand(&test.right)?);
        let list = name.strip_prefix("the length of ").filter(|_| other == "0");
        let said = match (operator, holds) {
            ("==" | "===" | "!=" | "!==", _) if let Some(list) = list => {
                return Some(format!("{list} {}", is(is_equal, "empty")));
            }
            (">", _) if let Some(list) = list => {
                return Some(format!("{list} {}", is(!holds, "empty")));
            }
            ("==" | "!=", _) if other == "null" => is(!is_equal, "given"),
            ("==" | "===" | "!=" | "!==", _) => is(is_equal, &other),
            ("instanceof", _) => is(holds, &super::title::a(&other)),
            ("<", true) | (">=", false) => format!("is less than {other}"),
            (">", true) | ("<=", false) => format!("is greater than {other}"),
            ("<=", true) | (">", false) => format!("is at most {other}"),
            (">=", true) | ("<", false) => format!("is at least {other}"),
            _ => return None,
        };
        Some(format!("{name} {said}"))
    }

    /// Such as `Array.isArray(items)` and `name.startsWith('.')`.
    fn question(&self, call: &CallExpression, holds: bool) -> Option<String> {
        let [only] = &call.arguments[..] else { return None };
        let (only, words) =
            (only.as_expression()?, call.callee_name()?.to_snake_case().replace('_', " "));
        if let Some(quality) = words.strip_prefix("is ") {
            let quality = match quality {
                "na n" => "NaN".to_owned(),
                "array" | "integer" | "object" | "plain object" | "string" | "number"
                | "function" | "buffer" => super::title::a(quality),
                other => other.to_owned(),
            };
            return Some(format!("{} {}", self.input(only)?, is(holds, &quality)));
        }
        let verb = match (words.as_str(), holds) {
            ("starts with" | "ends with" | "includes", true) => words,
            ("starts with" | "ends with" | "includes", false) => {
                format!("does not {}", words.replacen("s ", " ", 1).replace("includes", "include"))
            }
            _ => return None,
        };
        Some(format!(
            "{} {verb} {}",
            self.input(call.callee.as_member_expression()?.object())?,
            self.operand(only)?
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_on_the_inputs_is_put_in_words() {
        for (test, expected) in [
            ("n < low", Some("n is less than low")),
            ("!(n >= 0)", Some("n is less than 0")),
            ("typeof name !== 'string'", Some("name is not a string")),
            ("!name.length", Some("name is empty")),
            ("options && options.strict", Some("the strict option is set")),
            ("n == null || Number.isNaN(n)", Some("n is not given or n is NaN")),
            ("!name.startsWith('.')", Some("name does not start with \".\"")),
            ("local > 1", None),
            ("changed === 1", None),
        ] {
            let source = format!(
                "function f(n, low, name, options, changed) {{\n  let local = changed++;\n  if ({test}) {{\n    return 1;\n  }}\n}}\n"
            );
            let span = domain::Span { path: String::new(), first_line: 1, last_line: 6 };
            let found = conditions(
                &source,
                false,
                &span,
                &["n", "low", "name", "options", "changed"].map(String::from),
            )
            .into_iter()
            .map(|one| (one.place, one.phrase))
            .next();
            assert_eq!(found, expected.map(|phrase| ([4, 4], phrase.to_owned())), "{test}");
        }
    }
}
