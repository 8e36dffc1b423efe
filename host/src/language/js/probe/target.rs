//! A function that the probe may call, and what can be done with the objects that it gives.

use std::collections::BTreeSet;
use std::rc::Rc;

use oxc::ast::AstKind;
use oxc::ast::ast::FormalParameters;
use oxc::span::GetSpan;
use serde::Deserialize;

use super::declared::Form;
use super::outside::{Act, Server};
use super::parameter::{self, Parameter};
use super::types::Type;
use super::value::{Text, Value};
use crate::domain::Function;
use crate::language::js::imports::Import;
use crate::language::js::syntax;
use crate::probe::Role;
use crate::probe::text::Format;

pub struct Target {
    pub function: Rc<Function>,
    pub role: Role,
    /// For a method that only a call has shown, the listed function that was called.
    pub maker: Option<usize>,
    pub import: Import,
    /// The expression that names it, from the import.
    pub code: String,
    /// The parameters of each overload. Never empty.
    pub forms: Vec<Rc<[Parameter]>>,
    pub returns: Type,
    /// What it is declared to resolve to.
    pub promised: Option<Type>,
    /// For one that a test does not call itself, the step that takes the place of a call.
    pub act: Option<Act>,
    /// Whether it reads `arguments`.
    pub variadic: bool,
    pub calls_itself: bool,
    /// Whether it seems to be there for the package's own use.
    pub is_undocumented: bool,
    /// Whether its author has stated any of its types.
    pub is_declared: bool,
    pub constants: Vec<Value>,
    /// The names of the properties that it reads.
    pub keys: Vec<Text>,
    /// Those of them that it also calls, as it would an optional hook.
    pub hooks: Vec<Text>,
}

/// What can be done with an object or a function that the package gave.
#[derive(PartialEq, Eq, Deserialize)]
pub struct Shape {
    pub name: String,
    /// For a function.
    pub signature: Option<Text>,
    pub members: Vec<Member>,
    pub server: Option<Server>,
}

impl Shape {
    pub fn member(&self, target: usize) -> Option<&Member> {
        self.members.iter().filter(|one| one.target == Some(target)).min_by_key(|one| one.key.len())
    }
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Member {
    /// For something that is done to a server, a hook or a component.
    pub act: Option<Act>,
    pub key: Text,
    pub target: Option<usize>,
    /// For a method.
    pub signature: Option<Text>,
    pub settable: bool,
    /// For a field that holds an object with methods.
    pub inner: Option<Rc<Shape>>,
}

impl Target {
    pub fn new(
        function: &Function,
        role: Role,
        import: Import,
        code: String,
        declared: &[Form],
    ) -> Self {
        let body = function.body.as_deref().unwrap_or("");
        let wrapped = [body.to_owned(), format!("class A {{ {body} }}"), format!("({{ {body} }})")];
        let all_of = |written: Vec<Parameter>| match declared {
            [] => vec![written],
            _ => declared.iter().map(|form| form.parameters(&written)).collect(),
        };
        let listed = function.signature.find('(').map_or("", |at| &function.signature[at..]);
        let mut forms = all_of(if body.is_empty() && !listed.contains(':') {
            parameter::listed(listed)
        } else {
            Vec::new()
        });
        let is_class = function.facts.get("js/kind").is_some_and(|kind| kind == "class");
        let mined = wrapped.iter().find_map(|form| {
            syntax::parse(form, true, |tree| {
                if tree.error.as_ref().is_some_and(|error| error.fatal) {
                    return None;
                }
                // Of a class, they are its constructor's.
                let is_method = |list: &&FormalParameters| {
                    let around = || tree.ancestors(list.node_id());
                    let owner = around().nth(1).and_then(|one| one.as_method_definition());
                    is_class
                        && around().any(|one| one.as_class().is_some())
                        && owner.is_none_or(|one| !one.kind.is_constructor())
                };
                let mut lists = tree.nodes().filter_map(|node| node.kind().as_formal_parameters());
                forms = all_of(
                    lists.find(|list| !is_method(list)).map(parameter::written).unwrap_or_default(),
                );
                forms.iter_mut().flatten().for_each(|one| super::usage::note(tree, one));
                let mut constants = Vec::new();
                let (mut keys, mut called) = (BTreeSet::new(), BTreeSet::new());
                for node in tree.nodes() {
                    let in_throw = || {
                        tree.ancestors(node.id()).any(|kind| kind.as_throw_statement().is_some())
                    };
                    match node.kind() {
                        AstKind::NumericLiteral(number) => {
                            constants.push(Value::number(number.value))
                        }
                        AstKind::StringLiteral(text)
                            if text.value.len() < 40
                                && !super::hints::KINDS.contains(&text.value.as_str())
                                && !text.lone_surrogates
                                && !in_throw() =>
                        {
                            constants.push(Value::text(&text.value));
                        }
                        AstKind::StaticMemberExpression(read) => {
                            let call = tree.parent(node.id()).as_call_expression();
                            let is_called =
                                call.is_some_and(|call| call.callee.span() == read.span);
                            let all = if is_called { &mut called } else { &mut keys };
                            all.insert(read.property.name.as_str().into());
                        }
                        AstKind::ComputedMemberExpression(read) => {
                            keys.extend(read.static_property_name().map(|key| key.as_str().into()))
                        }
                        _ => {}
                    }
                }
                keys.retain(|key: &Text| {
                    !["length", "prototype", "exports"].contains(&&**key) && !key.starts_with('_')
                });
                Some((constants, keys, called))
            })
        });
        let (constants, keys, called) = mined.unwrap_or_default();
        let name = function.signature.split(['(', '<']).next().unwrap_or("");
        for first in forms.iter_mut().filter_map(|form| form.first_mut()) {
            first.format = first.format.or(Format::taken_by(name));
        }
        let (head, rest) = body.split_once('(').unwrap_or_default();
        let own = head.split_whitespace().last().filter(|_| head.contains("function "));
        let own = own.filter(|own| *own != "function");
        Self {
            function: function.clone().into(),
            role,
            maker: None,
            import,
            code,
            forms: forms.into_iter().map(Rc::from).collect(),
            returns: match declared {
                [only] => only.result.clone(),
                _ => Type::Any,
            },
            promised: declared.first().and_then(|form| form.promised.clone()),
            act: match function.facts.get("js/role").map(String::as_str) {
                Some("hook") => Some(Act::Hook),
                Some("component") => Some(Act::Render),
                Some("inner handler" | "inner method") | None => None,
                Some(_) => Some(Act::Server),
            },
            variadic: body.contains("arguments"),
            calls_itself: rest.contains(&format!("{}(", own.unwrap_or(name))),
            is_undocumented: false,
            is_declared: declared.iter().any(Form::is_stated),
            constants,
            hooks: keys.intersection(&called).cloned().collect(),
            keys: keys.into_iter().collect(),
        }
    }

    pub fn kind(&self) -> &str {
        self.function.facts.get("js/kind").map_or("", String::as_str)
    }

    pub fn name(&self) -> &str {
        self.function.signature.split(['(', '<']).next().unwrap_or("")
    }

    /// Whether it is called with no receiver of the test's making.
    pub fn is_free(&self) -> bool {
        matches!(self.kind(), "function" | "class" | "server") && self.role != Role::Excluded
    }

    /// Whether it is the method `wrap(value).name(…)` for the other's `name(value, …)`.
    pub fn wraps(&self, other: &Self) -> bool {
        !self.is_free() && other.is_free() && other.name() == self.name()
    }

    pub fn parameter_names(&self) -> Vec<String> {
        self.forms[0].iter().map(|one| one.name.clone()).collect()
    }

    pub fn parameter(&self, place: usize) -> Option<&Parameter> {
        parameter::at(&self.forms[0], place)
    }
}
