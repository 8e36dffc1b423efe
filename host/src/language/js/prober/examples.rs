//! Reads programs out of code that calls the package: its docs, its tests, and a model's answers.

use std::collections::HashMap;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression, ObjectPropertyKind, Statement, UnaryOperator};
use oxc::span::{GetSpan, Span};

use super::knowledge::{Knowledge, Role, Target};
use super::program::{Access, Callee, Program, Step, Value};
use super::values::MAKERS;
use super::vary::{bounded, bounded_example};
use crate::language::js::syntax::{self, Chain, Tree};

const MOST_STEPS: usize = 200;

struct Reader<'t, 'a> {
    known: &'t Knowledge,
    tree: &'t Tree<'a>,
    /// The function that the code is an example of, which wins a name that several have.
    about: usize,
    steps: Vec<Step>,
    variables: HashMap<&'a str, Value>,
    /// The calls that have been read, so that each is one step.
    calls: HashMap<Span, Option<Value>>,
}

impl Knowledge {
    /// A program for each call in it whose arguments can be followed.
    pub fn programs_in(&self, code: &str, about: usize) -> Vec<Program> {
        let steps = syntax::parse(code, true, |tree| {
            let mut reader = Reader::new(self, tree, about);
            tree.nodes().for_each(|node| reader.visit(node.kind()));
            reader.steps
        });
        (1..=steps.len())
            .filter_map(|end| bounded_example(Program(steps[..end].to_vec())))
            .collect()
    }

    /// The calls whose results a comment gives, up to the first statement that cannot be followed.
    pub fn promises_in(&self, code: &str, about: usize) -> Vec<(Program, Value)> {
        syntax::parse(code, true, |tree| {
            let (mut reader, mut promises) = (Reader::new(self, tree, about), Vec::new());
            for statement in &tree.program.body {
                let expression = match statement {
                    Statement::ExpressionStatement(one) => &one.expression,
                    Statement::VariableDeclaration(all)
                        if let [one] = &all.declarations[..]
                            && let Some(init) = &one.init =>
                    {
                        reader.visit(AstKind::VariableDeclarator(one));
                        init
                    }
                    Statement::ImportDeclaration(_) => continue,
                    _ => break,
                };
                let shown = match expression {
                    Expression::CallExpression(call)
                        if tree.text(&call.callee) == "console.log"
                            && call.arguments.len() == 1 =>
                    {
                        call.arguments[0].as_expression().unwrap_or(expression)
                    }
                    other => other,
                };
                let step = match reader.value(shown) {
                    Some(Value::Var(step)) if step + 1 == reader.steps.len() => step,
                    None if Chain::of(shown).name() != "require" => break,
                    _ => continue,
                };
                let (end, comments) = (statement.span().end, &tree.program.comments);
                let comment = comments.iter().find(|one| one.span.start >= end);
                let between = comment.map(|one| tree.text(&Span::new(end, one.span.start)));
                let is_next = between
                    .is_some_and(|gap| gap.trim().is_empty() && gap.matches('\n').count() < 2);
                let promised = comment.filter(|_| is_next).and_then(|one| {
                    self.literal(super::promises::promised_in(tree.text(&one.content_span())))
                });
                let is_declaration = matches!(statement, Statement::VariableDeclaration(_));
                match (promised, bounded(Program(reader.steps[..=step].to_vec()))) {
                    (Some(promised), Some(program)) => promises.push((program, promised)),
                    // It is there for an effect, which the programs after it would lack.
                    _ if !is_declaration && reader.steps[step].uses().count() == 0 => break,
                    _ => {}
                }
            }
            promises
        })
    }

    fn literal(&self, text: &str) -> Option<Value> {
        syntax::parse(&format!("({text})"), false, |tree| {
            let [Statement::ExpressionStatement(only)] = &tree.program.body[..] else {
                return None;
            };
            let is_data = tree.error.is_none() && tree.calls().next().is_none();
            let value = Reader::new(self, tree, 0).value(&only.expression);
            value.filter(|value| is_data && value.stands_alone() && value.kind() != "function")
        })
    }
}

impl<'t, 'a> Reader<'t, 'a> {
    fn new(known: &'t Knowledge, tree: &'t Tree<'a>, about: usize) -> Self {
        let (steps, variables, calls) = Default::default();
        Self { known, tree, about, steps, variables, calls }
    }

    fn visit(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::VariableDeclarator(declarator) => {
                let value = declarator.init.as_ref().and_then(|init| self.value(init));
                let name = declarator.id.get_identifier_name().map(|name| name.as_str());
                self.variables.extend(name.zip(value));
            }
            AstKind::CallExpression(call) => {
                _ = self.call(call.span, &call.callee, &call.arguments, false)
            }
            AstKind::NewExpression(new) => {
                _ = self.call(new.span, &new.callee, &new.arguments, true)
            }
            _ => {}
        }
    }

    fn value(&mut self, expression: &'a Expression<'a>) -> Option<Value> {
        let text = self.tree.text(expression);
        Some(match expression.get_inner_expression() {
            Expression::NullLiteral(_) => Value::Null,
            Expression::BooleanLiteral(truth) => Value::Bool(truth.value),
            Expression::NumericLiteral(number) => Value::number(number.value),
            Expression::StringLiteral(text) if !text.lone_surrogates => Value::text(&text.value),
            Expression::TemplateLiteral(template) => Value::text(&template.single_quasi()?),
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
                name => self.variables.get(name)?.clone(),
            },
            Expression::ArrayExpression(array) => Value::Array(
                array
                    .elements
                    .iter()
                    .map(|item| self.value(item.as_expression()?))
                    .collect::<Option<_>>()?,
            ),
            Expression::ObjectExpression(object) => {
                let mut fields: Vec<(super::program::Text, _)> = Vec::new();
                for property in &object.properties {
                    let ObjectPropertyKind::ObjectProperty(property) = property else {
                        return None;
                    };
                    let key = property.key.static_name()?.as_ref().into();
                    fields.retain(|(known, _)| *known != key);
                    fields.push((key, self.value(&property.value)?));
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

    fn push(&mut self, step: Step) -> Option<Value> {
        (self.steps.len() < MOST_STEPS).then(|| self.steps.push(step))?;
        Some(Value::Var(self.steps.len() - 1))
    }

    fn find(&self, name: &str, fits: impl Fn(&Target) -> bool) -> Option<usize> {
        let named = |&target: &usize| {
            self.known.targets[target].name() == name && fits(&self.known.targets[target])
        };
        [self.about].into_iter().chain(self.known.named(name)).find(named)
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
            let value = self.first_call(callee, arguments, construct);
            self.calls.insert(span, value);
        }
        self.calls[&span].clone()
    }

    fn first_call(
        &mut self,
        callee: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
        construct: bool,
    ) -> Option<Value> {
        let chain = Chain::of(callee);
        if ["assert", "expect", "console", "Math", "JSON", "Object", "t", "describe", "it", "test"]
            .contains(&chain.name())
        {
            return None;
        }
        let is_result = |value: &Value| matches!(value, Value::Var(_));
        let receiver = match callee {
            Expression::StaticMemberExpression(member) => self.value(&member.object),
            other => self.value(other),
        };
        let arguments: Vec<_> = arguments
            .iter()
            .map(|argument| self.argument(argument.as_expression()?))
            .collect::<Option<_>>()?;
        let written = format!("{}{}", if construct { "new " } else { "" }, self.tree.text(callee));
        let step = match (receiver, callee) {
            (Some(receiver), _) if !is_result(&receiver) => return None,
            (Some(receiver), Expression::StaticMemberExpression(_)) => {
                Step { callee: self.member(chain.last(), Access::Call)?, receiver, arguments }
            }
            (Some(receiver), _) => Step { callee: Callee::Invoke, receiver, arguments },
            _ if let Some(target) = self.find(chain.last(), Target::is_free) => Step {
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
                let (class, maker, _) =
                    MAKERS.into_iter().chain(fixed).find(|(_, maker, _)| *maker == written)?;
                let [from] = <[Value; 1]>::try_from(arguments).ok()?;
                return Some(Value::Made { class, maker, from: from.into() });
            }
        };
        self.push(step)
    }
}
