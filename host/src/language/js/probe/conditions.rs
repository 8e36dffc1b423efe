//! Says in words what a function's code asks of its parameters, for the title of a test that meets it.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use oxc::ast::AstKind;
use oxc::ast::ast::{BinaryExpression, CallExpression, Expression, Statement};
use oxc::span::{GetSpan, Span};

use crate::language::js::syntax::{self, Tree};
use crate::probe::title::a;

const LONGEST_PHRASE: usize = 70;

/// In a file with longer lines, the names are a minifier's.
const LONGEST_LINES: usize = 200;

/// One way that a choice can go, or the body of a function.
#[derive(Default)]
pub struct Arm {
    /// Where the function that holds it begins.
    pub function_line: u32,
    /// Whether it throws at once, or returns with no further comparison, so that its condition is the whole cause.
    pub ends: bool,
    /// What must be so of that function's parameters.
    pub phrase: Option<String>,
    /// What a short comment says of it.
    pub remark: Option<String>,
    /// For the body of a function such as `skipComment`, what that deals with.
    pub topic: Option<String>,
}

struct Speaker<'t, 'a> {
    tree: &'t Tree<'a>,
    function: Span,
}

/// By the line and column of the first statement in each.
pub fn arms(source: &str, typescript: bool) -> BTreeMap<[u32; 2], Arm> {
    let starts = Vec::from_iter(
        [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at as u32 + 1)),
    );
    let line_of = |offset: u32| starts.partition_point(|start| *start <= offset);
    let place = |offset: u32| {
        let line = line_of(offset);
        let column = source[starts[line - 1] as usize..offset as usize].encode_utf16().count();
        [line as u32, column as u32]
    };
    let mut all = BTreeMap::new();
    syntax::parse(source, typescript, |tree| {
        for node in tree.nodes().filter(|_| source.len() < LONGEST_LINES * starts.len()) {
            if let AstKind::Function(function) = node.kind()
                && let Some(first) =
                    function.body.as_ref().and_then(|body| first_in(body.statements.first()?))
                && let topic @ Some(_) = function.name().and_then(|name| topic(&name))
            {
                all.insert(place(first), Arm { topic, ..Arm::default() });
            }
            let Some(function) = tree.function_around(node.id()) else { continue };
            let is_nested =
                tree.ancestors(node.id()).filter(|one| one.is_function_like()).count() > 1;
            let speaker = Speaker { tree, function: function.span() };
            for (turn, (offset, phrase)) in speaker.arms(node.kind()).into_iter().enumerate() {
                let (line, is_first) =
                    (line_of(offset), turn == 0 && node.kind().as_if_statement().is_some());
                let before = || remark(tree, node.span().start).filter(|_| is_first);
                // A callback inside a function is written on a later line than that.
                let is_callback =
                    is_nested && tree.parent(function.node_id()).as_call_expression().is_some();
                let first = source[offset as usize..].lines().next().unwrap_or("");
                let arm = Arm {
                    ends: first.starts_with("throw")
                        || first.starts_with("return") && !first.contains("=="),
                    function_line: if is_callback {
                        0
                    } else {
                        line_of(function.span().start) as u32
                    },
                    phrase: phrase.filter(|phrase| phrase.len() <= LONGEST_PHRASE),
                    remark: remark(tree, starts[line - 1].max(node.span().start + 1).min(offset))
                        .or_else(before),
                    topic: None,
                };
                all.insert(place(offset), arm);
            }
        }
    });
    all
}

/// The comment that stands alone just before an offset, if it is a few words of prose.
fn remark(tree: &Tree, offset: u32) -> Option<String> {
    let comments = &tree.program.comments;
    let place = comments.partition_point(|one| one.span.end <= offset).checked_sub(1)?;
    let is_next = |from: u32, to: u32| tree.text(&Span::new(from, to)).trim().is_empty();
    let comment = &comments[place];
    let is_continued = place > 0 && is_next(comments[place - 1].span.end, comment.span.start);
    let text = tree.text(&comment.content_span()).trim().trim_end_matches(['.', ':']);
    let is_prose = text.len() <= 60
        && text.contains(' ')
        && text.chars().all(|one| one.is_alphanumeric() || " ,-'\"".contains(one))
        && !["todo", "fixme", "check", "lint", "ignore n", "ignore e", "ignore i"]
            .iter()
            .any(|mark| text.to_lowercase().contains(mark));
    let line = tree.source[..comment.span.start as usize].rsplit('\n').next()?;
    let is_own = line.trim().is_empty() || line.trim_end().ends_with('{');
    let (first, rest) = text.split_at_checked(1)?;
    let first =
        if rest.starts_with(char::is_uppercase) { first.into() } else { first.to_lowercase() };
    (is_next(comment.span.end, offset) && !is_continued && is_own && is_prose).then(|| first + rest)
}

/// What follows a verb that takes one kind of input.
fn topic(function: &str) -> Option<String> {
    let name = function.to_snake_case();
    let (verb, rest) = name.split_once('_')?;
    let verbs = ["parse", "skip", "scan", "consume", "extract", "handle", "print", "stringify"];
    verbs.contains(&verb).then(|| rest.replace('_', " "))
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
            let owner = around().find(|one| one.is_function_like());
            (declaration.as_formal_parameter().is_some() && owner?.span() == self.function)
                .then_some(symbol)
        };
        match expression.get_inner_expression() {
            Expression::Identifier(name) => parameter(name)
                .filter(|one| !scoping.symbol_is_mutated(*one))
                .map(|_| name.name.to_string()),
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

    /// An input, a short literal, a constant, or the size of what its object holds.
    fn operand(&self, expression: &Expression) -> Option<String> {
        let text = self.tree.text(expression);
        let is_constant =
            text.len() > 2 && text.starts_with(char::is_uppercase) && !text.contains(['(', '[']);
        let is_literal =
            expression.is_literal() || expression.is_undefined() || text.parse::<f64>().is_ok();
        let is_short = text.len() <= 24 && !text.contains(['\\', '\n']);
        let is_size =
            text.starts_with("this.") && [".length", ".size"].iter().any(|end| text.ends_with(end));
        self.input(expression)
            .or(is_size.then(|| "its length".to_owned()))
            .or(((is_literal || is_constant) && is_short).then(|| text.replace('\'', "\"")))
    }

    fn phrase(&self, test: &Expression, holds: bool) -> Option<String> {
        match test.get_inner_expression() {
            Expression::UnaryExpression(not) if not.operator.is_not() => {
                self.phrase(&not.argument, !holds)
            }
            // Of two that would each do, it is not known which one a test meets.
            Expression::LogicalExpression(both)
                if !both.operator.is_coalesce() && both.operator.is_and() == holds =>
            {
                let (left, right) =
                    (self.phrase(&both.left, holds)?, self.phrase(&both.right, holds)?);
                // That an object is there goes without saying, beside something about it.
                let is_implied = left.ends_with(" is set")
                    && (right.contains(" option ") || right.starts_with(&left[..left.len() - 7]));
                Some(if is_implied { right } else { format!("{left} and {right}") })
            }
            // Either bound of a range says what a test of the other is about too.
            Expression::LogicalExpression(either) if either.operator.is_or() && holds => {
                let (left, right) =
                    (self.phrase(&either.left, true)?, self.phrase(&either.right, true)?);
                let (name, low) = left.split_once(" is less than ")?;
                let high = right.strip_prefix(name)?.strip_prefix(" is ")?;
                Some(format!("{name} is less than {low} or {high}"))
            }
            Expression::BinaryExpression(comparison) => self.comparison(comparison, holds),
            Expression::CallExpression(call) => self.question(call, holds),
            other => {
                let name = self.input(other)?;
                Some(match name.strip_prefix("the length of ") {
                    Some(list) => format!("{list} {}", is(!holds, "empty")),
                    None if holds => format!("{name} is set"),
                    None => format!("{name} is falsy"),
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
            let kind =
                if kind.value == "undefined" { "undefined".to_owned() } else { a(&kind.value) };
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
            ("instanceof", _) => is(holds, &a(&other)),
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
                _ if quality.ends_with("na n") => "NaN".to_owned(),
                "array" | "integer" | "object" | "plain object" | "string" | "number"
                | "function" | "buffer" => a(quality),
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
            ("n == null || Number.isNaN(n)", None),
            ("!name.startsWith('.')", Some("name does not start with \".\"")),
            ("!(n == null || Number.isNaN(n))", Some("n is given and n is not NaN")),
            ("n < 0 || n > this.text.length", Some("n is less than 0 or greater than its length")),
            ("local > 1", None),
            ("changed === 1", None),
        ] {
            let source = format!(
                "function f(n, low, name, options, changed) {{\n  let local = changed++;\n  if ({test}) {{\n    return 1;\n  }}\n}}\n"
            );
            let found = arms(&source, false)
                .pop_first()
                .and_then(|(place, arm)| Some((place, arm.phrase?)));
            assert_eq!(found, expected.map(|phrase| ([4, 4], phrase.to_owned())), "{test}");
        }
    }

    #[test]
    fn a_function_that_deals_with_one_kind_of_input_names_it() {
        let all = arms(
            "function skipLineComment(at) {\n  return at;\n}\nfunction go() {\n  return 1;\n}",
            false,
        );
        let topics = Vec::from_iter(all.into_iter().map(|(place, arm)| (place, arm.topic)));
        assert_eq!(topics, [([2, 2], Some("line comment".to_owned()))]);
    }

    #[test]
    fn a_few_words_before_a_branch_or_at_its_start_are_its_remark() {
        for (before, inside, expected) in [
            ("// Weak match.", "", Some("weak match")),
            ("// weak match", "// ETags differ", Some("ETags differ")),
            ("// as the rule\n// has it", "", None),
            ("// TODO mend", "// was: f(x);", None),
        ] {
            let source =
                format!("function f(x) {{\n{before}\nif (x) {{\n{inside}\nreturn 1;\n}}\n}}");
            let remark = arms(&source, false).pop_first().unwrap().1.remark;
            assert_eq!(remark.as_deref(), expected, "{source}");
        }
    }
}
