//! Follows code that calls the package, and turns its calls into steps.

use std::collections::HashMap;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression, ObjectPropertyKind, UnaryOperator};
use oxc::span::{GetSpan, Span};

use super::builtins::{self, MAKERS};
use super::evidence::is_placeholder;
use super::knowledge::Knowledge;
use super::mutate::bounded_example;
use super::program::{Access, Callee, Program, Step};
use super::target::Target;
use super::value::Value;
use crate::language::js::imports::{self, What};
use crate::language::js::jsx;
use crate::language::js::syntax::{self, Chain, Tree};
use crate::probe::Role;

/// Of one page or file.
const MOST_STEPS: usize = 2000;

/// A call is taken to have to do with so many before it in the same block or test.
const NEIGHBOURS: usize = 12;

/// What the blocks of one page have in common.
#[derive(Default)]
pub struct Page {
    pub steps: Vec<Step>,
    /// For each step, the first of its block or test.
    firsts: Vec<usize>,
    variables: HashMap<String, Value>,
    /// By the name that it imports, the name of the function. None for one of another package.
    pub(super) aliases: HashMap<String, Option<String>>,
    /// Each call of a target that is not meant to fail, with the arguments that can be followed.
    pub calls: Vec<(usize, Vec<Option<Value>>)>,
}

pub struct Reader<'t, 'a> {
    pub(super) known: &'t Knowledge,
    pub(super) tree: &'t Tree<'a>,
    pub page: &'t mut Page,
    /// The function that the code is an example of, which wins a name that several have.
    about: Option<usize>,
    /// Whether a field that cannot be followed is left out, and does not spoil its object.
    is_lenient: bool,
    first: usize,
    /// Up to here, the code is expected to throw.
    failing_until: u32,
    /// Up to here, elements are part of one that has been rendered.
    pub(super) rendered_until: u32,
    /// The calls that have been read, so that each is one step.
    calls: HashMap<Span, Option<Value>>,
}

impl Page {
    pub fn read(&mut self, known: &Knowledge, code: &str, about: Option<usize>) {
        let is_code = syntax::parse(&jsx::lower(code), true, |tree| {
            let mut reader = Reader { is_lenient: true, ..Reader::new(known, tree, self, about) };
            tree.nodes().for_each(|node| reader.visit(node.kind()));
            tree.error.as_ref().is_none_or(|error| !error.fatal)
        });
        // Docs often mix calls with their output, and then single lines may still parse.
        for line in code.lines().filter(|line| !is_code && *line != code && line.contains('(')) {
            self.read(known, line.trim_start_matches("> "), about);
        }
    }

    /// One for each call whose arguments can be followed.
    pub fn programs(&self) -> impl Iterator<Item = Program> {
        self.firsts.iter().enumerate().filter_map(|(end, &first)| {
            let from = |first| bounded_example(Program::part(&self.steps, (first..=end).collect()));
            from(first.max(end.saturating_sub(NEIGHBOURS))).or_else(|| from(end))
        })
    }
}

impl<'t, 'a> Reader<'t, 'a> {
    pub fn new(
        known: &'t Knowledge,
        tree: &'t Tree<'a>,
        page: &'t mut Page,
        about: Option<usize>,
    ) -> Self {
        let main = known.main().map(|target| target.name().to_owned());
        for (_, import) in imports::read(tree).into_iter().flat_map(|one| one.bindings) {
            let is_foreign = import.module.starts_with("node:")
                || ["fs", "path", "util"].contains(&&*import.module);
            let name = if let What::Named(name) = import.what { Some(name) } else { main.clone() };
            page.aliases
                .insert(import.local.clone(), name.or(Some(import.local)).filter(|_| !is_foreign));
        }
        let (first, calls) = (page.steps.len(), HashMap::new());
        Self {
            known,
            tree,
            page,
            about,
            is_lenient: false,
            first,
            failing_until: 0,
            rendered_until: 0,
            calls,
        }
    }

    fn bind(&mut self, name: Option<&str>, value: Option<&'a Expression<'a>>) {
        // A transcript of a session assigns to a global.
        if let (Some(name), Some(Expression::CallExpression(call))) = (name, value)
            && call.is_require_call()
        {
            let main = self.known.main().map(|target| target.name().to_owned());
            self.page.aliases.entry(name.to_owned()).or_insert(main.or(Some(name.to_owned())));
        }
        match (name, value.and_then(|value| self.value(value))) {
            (Some(name), Some(value)) => _ = self.page.variables.insert(name.to_owned(), value),
            (Some(name), None) => _ = self.page.variables.remove(name),
            _ => {}
        }
    }

    pub fn visit(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::VariableDeclarator(one) => {
                self.bind(one.id.get_identifier_name().map(|name| name.as_str()), one.init.as_ref())
            }
            AstKind::AssignmentExpression(change)
                if change.left.as_member_expression().is_none() =>
            {
                self.bind(change.left.get_identifier_name(), Some(&change.right))
            }
            AstKind::CallExpression(call) if syntax::is_case(call) => {
                self.first = self.page.steps.len()
            }
            AstKind::CallExpression(call) => {
                let words = Chain::of(&call.callee).words.concat().to_lowercase();
                if words.contains("throw") || words.contains("reject") {
                    self.failing_until = self.failing_until.max(call.span.end);
                }
                let value = self.call(call.span, &call.callee, &call.arguments, false);
                value.into_iter().for_each(|value| self.render(call.span, &value));
            }
            AstKind::NewExpression(new) => {
                _ = self.call(new.span, &new.callee, &new.arguments, true)
            }
            _ => {}
        }
    }

    pub fn value(&mut self, expression: &'a Expression<'a>) -> Option<Value> {
        let text = self.tree.text(expression);
        Some(match expression.get_inner_expression() {
            Expression::NullLiteral(_) => Value::Null,
            Expression::BooleanLiteral(truth) => Value::Bool(truth.value),
            Expression::NumericLiteral(number) => Value::number(number.value),
            Expression::StringLiteral(text) if is_placeholder(&text.value) => return None,
            Expression::StringLiteral(text) if !text.lone_surrogates => Value::text(&text.value),
            Expression::TemplateLiteral(template) => {
                Value::text(&template.single_quasi().filter(|text| !is_placeholder(text))?)
            }
            Expression::RegExpLiteral(pattern) => Value::code("RegExp", self.tree.text(&**pattern)),
            Expression::BigIntLiteral(number) => Value::code("BigInt", self.tree.text(&**number)),
            Expression::AwaitExpression(inner) => self.value(&inner.argument)?,
            Expression::UnaryExpression(unary)
                if unary.operator == UnaryOperator::UnaryNegation =>
            {
                let Value::Number(bits) = self.value(&unary.argument)? else { return None };
                Value::number(-f64::from_bits(bits))
            }
            Expression::Identifier(name) => match name.name.as_str() {
                "undefined" => Value::Undefined,
                "NaN" => Value::number(f64::NAN),
                "Infinity" => Value::number(f64::INFINITY),
                "cb" | "callback" | "done" => Value::Done,
                known if let Some(value) = self.page.variables.get(known) => value.clone(),
                // A function that the example declares stands for any.
                _ => {
                    let declared = self.tree.semantic.symbol_declaration(self.tree.symbol(name)?);
                    declared.kind().as_function().map(|_| Value::Done)?
                }
            },
            Expression::ArrayExpression(array) => Value::Array(
                array
                    .elements
                    .iter()
                    .map(|item| self.value(item.as_expression()?))
                    .collect::<Option<_>>()?,
            ),
            Expression::ObjectExpression(object) => {
                let mut fields: Vec<(super::value::Text, _)> = Vec::new();
                for property in &object.properties {
                    let field = match property {
                        ObjectPropertyKind::ObjectProperty(one) => {
                            one.key.static_name().zip(self.value(&one.value))
                        }
                        _ => None,
                    };
                    match field.map(|(key, value)| (key.as_ref().into(), value)) {
                        Some((key, value)) => {
                            fields.retain(|(known, _)| *known != key);
                            fields.push((key, value));
                        }
                        None if self.is_lenient => {}
                        None => return None,
                    }
                }
                Value::Object(fields)
            }
            function @ (Expression::ArrowFunctionExpression(_)
            | Expression::FunctionExpression(_)) => {
                let is_own = |name| {
                    self.tree.symbol(name).is_some_and(|symbol| {
                        function
                            .span()
                            .contains_inclusive(self.tree.semantic.scoping().symbol_span(symbol))
                    })
                };
                let stands_alone = self.tree.names_in(function.node_id()).all(|name| {
                    is_own(name)
                        || ["Math", "Error", "String", "Number"].contains(&name.name.as_str())
                        || name.name == "createElement" && self.known.outside.has_react
                });
                let parses = || {
                    syntax::parse(&format!("({text})"), false, |tree| {
                        tree.error.is_none() && tree.program.comments.is_empty()
                    })
                };
                if stands_alone && text.len() < 120 && parses() {
                    Value::code("Function", text)
                } else {
                    Value::Done
                }
            }
            Expression::CallExpression(call) => {
                self.call(call.span, &call.callee, &call.arguments, false)?
            }
            Expression::NewExpression(new) => {
                self.call(new.span, &new.callee, &new.arguments, true)?
            }
            Expression::StaticMemberExpression(read) => {
                let receiver = self
                    .value(&read.object)
                    .filter(|receiver| matches!(receiver, Value::Var(_)))?;
                self.push(Step {
                    callee: self.member(&read.property.name, Access::Get)?,
                    receiver,
                    arguments: Vec::new(),
                })?
            }
            _ => return None,
        })
    }

    /// It may also be one of the package's functions.
    fn argument(&mut self, expression: &'a Expression<'a>) -> Option<Value> {
        self.value(expression).or_else(|| {
            let name = match expression {
                Expression::Identifier(name) => name.name,
                Expression::StaticMemberExpression(read) => read.property.name,
                _ => return None,
            };
            let target =
                self.find(&name, |target| target.is_free() && target.code.contains('.'))?;
            Some(Value::code("Function", &self.known.targets[target].code))
        })
    }

    pub(super) fn push(&mut self, step: Step) -> Option<Value> {
        let Page { steps, firsts, .. } = self.page;
        (steps.len() < MOST_STEPS).then(|| (steps.push(step), firsts.push(self.first)))?;
        Some(Value::Var(steps.len() - 1))
    }

    pub(super) fn find(&self, name: &str, fits: impl Fn(&Target) -> bool) -> Option<usize> {
        let named = |&target: &usize| {
            self.known.targets[target].name() == name && fits(&self.known.targets[target])
        };
        self.about.into_iter().chain(self.known.named(name)).find(named)
    }

    /// None for one that is excluded.
    fn member(&self, key: &str, access: Access) -> Option<Callee> {
        let target = self.find(key, |target| matches!(target.kind(), "method" | "accessor"));
        target
            .is_none_or(|target| self.known.targets[target].role != Role::Excluded)
            .then(|| Callee::Member { key: key.into(), access, target })
    }

    fn call(
        &mut self,
        span: Span,
        callee: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
        construct: bool,
    ) -> Option<Value> {
        if !self.calls.contains_key(&span) {
            let value = self.first_call(span, callee, arguments, construct);
            self.calls.insert(span, value);
        }
        self.calls[&span].clone()
    }

    fn first_call(
        &mut self,
        span: Span,
        callee: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
        construct: bool,
    ) -> Option<Value> {
        let chain = Chain::of(callee);
        if chain.last() == "createElement" && chain.name() != "document" {
            return self.element(arguments);
        } else if [
            "assert", "expect", "console", "Math", "JSON", "Object", "t", "describe", "it", "test",
        ]
        .contains(&chain.name())
        {
            return None;
        }
        let name = match self.page.aliases.get(chain.name()) {
            Some(None) => return None,
            Some(Some(name))
                if callee.is_identifier_reference()
                    && self.find(chain.name(), Target::is_free).is_none() =>
            {
                name.clone()
            }
            _ if chain.last() == "require" && callee.is_call_expression() => {
                self.known.main()?.name().to_owned()
            }
            _ => chain.last().to_owned(),
        };
        let is_result = |value: &Value| matches!(value, Value::Var(_));
        let receiver = match callee {
            Expression::StaticMemberExpression(member) => self.value(&member.object),
            other => self.value(other).filter(|one| *one != Value::Done),
        };
        let arguments = Vec::from_iter(
            arguments.iter().map(|argument| self.argument(argument.as_expression()?)),
        );
        let (is_member, free) = (callee.is_member_expression(), self.find(&name, Target::is_free));
        let method = self.find(&name, |one| one.kind() == "method").filter(|_| is_member);
        let target = match &receiver {
            Some(receiver) => method.filter(|_| is_result(receiver)),
            None => free.or(method),
        };
        let call =
            target.filter(|_| span.start >= self.failing_until).map(|one| (one, arguments.clone()));
        self.page.calls.extend(call);
        let arguments: Vec<_> = arguments.into_iter().collect::<Option<_>>()?;
        let written = format!("{}{}", if construct { "new " } else { "" }, self.tree.text(callee));
        let step = match (receiver, callee) {
            (Some(receiver), _) if !is_result(&receiver) => return None,
            (Some(receiver), Expression::StaticMemberExpression(_)) => {
                Step { callee: self.member(chain.last(), Access::Call)?, receiver, arguments }
            }
            (Some(receiver), _) => Step { callee: Callee::Invoke, receiver, arguments },
            _ if let Some(target) = free => Step {
                callee: Callee::Function { target, construct },
                receiver: Value::Undefined,
                arguments,
            },
            _ => {
                let fixed = [
                    ("Error", "new Error", ""),
                    ("Date", "new Date", ""),
                    ("RegExp", "new RegExp", ""),
                ];
                let made = MAKERS.into_iter().chain(fixed).find(|(_, maker, _)| *maker == written);
                return match (made, &arguments[..]) {
                    (Some((class, maker, _)), [from]) => {
                        Some(Value::Made { class, maker, from: from.clone().into() })
                    }
                    _ => builtins::made_by(&written, &arguments),
                };
            }
        };
        self.push(step)
    }
}
