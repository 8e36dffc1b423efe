//! What the probe knows of the package: its functions, and what runs have shown so far.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;
use oxc::ast::AstKind;
use oxc::ast::ast::FormalParameters;
use oxc::span::GetSpan;
use serde::Deserialize;

use super::declared::{Declared, Form};
use super::parameter::{self, Parameter};
use super::program::{Callee, Program, SHARED, Step, Text, Value};
use super::types::{Type, Types};
use super::values::pick;
use super::vocabulary::Vocabulary;
use crate::domain::Function;
pub use crate::language::Role;
use crate::language::js::imports::Import;
use crate::language::js::syntax;
use crate::probe::formats::Format;

/// How many values are kept for a name.
const MOST_KEPT: usize = 40;

/// The names that a program's own code uses.
pub const RESERVED: [&str; 14] = [
    "reason", "calls", "folder", "result", "fs", "os", "path", "assert", "Readable", "events",
    SHARED, "resolve", "printed", "original",
];

pub struct Target {
    pub function: Rc<Function>,
    pub role: Role,
    pub import: Import,
    /// The expression that names it, from the import.
    pub code: String,
    /// The parameters of each overload. Never empty.
    pub forms: Vec<Rc<[Parameter]>>,
    pub returns: Type,
    /// Whether it reads `arguments`.
    pub variadic: bool,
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
}

impl Shape {
    pub fn member(&self, target: usize) -> Option<&Member> {
        self.members.iter().find(|member| member.target == Some(target))
    }
}

#[derive(PartialEq, Eq, Deserialize)]
pub struct Member {
    pub key: Text,
    pub target: Option<usize>,
    /// For a method.
    pub signature: Option<Text>,
    pub settable: bool,
    /// For a field that holds an object with methods.
    pub inner: Option<Rc<Shape>>,
}

/// Each with its cost.
type Grafts = Vec<(u32, Value)>;

pub struct Knowledge {
    pub targets: Vec<Target>,
    /// By name, the numbers of the targets.
    by_own_name: HashMap<String, Vec<usize>>,
    /// By local name, the imports of the targets.
    pub imports: HashMap<String, Import>,
    pub types: Types,
    /// By name, the overloads of the methods that are declared and not listed.
    pub methods: HashMap<Text, Vec<Rc<[Parameter]>>>,
    pub words: Vocabulary,
    pub constants: Vec<Value>,
    pub keys: Vec<Text>,
    pub hooks: HashSet<Text>,
    /// By function, lists of arguments that made sound calls.
    pub worked: BTreeMap<usize, Vec<Vec<Value>>>,
    /// By the names of their parameters, the functions that are in `worked`, in order.
    twins: HashMap<Vec<String>, Vec<usize>>,
    /// The functions that give a function, each with its shape.
    pub curried: HashMap<usize, Rc<Shape>>,
    /// By their first call, programs that go on to use its result.
    pub sequels: HashMap<Callee, Vec<Rc<Program>>>,
    /// Values that have served as a parameter or a field of this name.
    pub by_name: BTreeMap<Text, Vec<Value>>,
    /// The calls that the docs and the package's tests make, less their receivers.
    pub examples: HashSet<(Callee, Vec<Value>)>,
    pub whole_examples: HashSet<Program>,
    /// What the docs say that a program gives.
    pub promises: HashMap<Program, Value>,
    /// The functions that have never shown what they did. They may be changing the package's state.
    pub mute: BTreeSet<usize>,
    /// Of functions that are not listed, by signature.
    unlisted: RefCell<HashMap<String, Rc<[Parameter]>>>,
    /// For each shape, grafts that give one, the cheapest first.
    makers: Vec<(Rc<Shape>, Grafts)>,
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
        let mut forms = all_of(Vec::new());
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
                forms.iter_mut().flatten().for_each(|one| super::habits::note(tree, one));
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
        Self {
            function: function.clone().into(),
            role,
            import,
            code,
            forms: forms.into_iter().map(Rc::from).collect(),
            returns: match declared {
                [only] => only.result.clone(),
                _ => Type::Any,
            },
            variadic: body.contains("arguments"),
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
        matches!(self.kind(), "function" | "class") && self.role != Role::Excluded
    }

    /// Whether it is the method `wrap(value).name(…)` for the other's `name(value, …)`.
    pub fn wraps(&self, other: &Self) -> bool {
        !self.is_free() && other.is_free() && other.name() == self.name()
    }

    fn parameter_names(&self) -> Vec<String> {
        self.forms[0].iter().map(|one| one.name.clone()).collect()
    }

    pub fn parameter(&self, place: usize) -> Option<&Parameter> {
        parameter::at(&self.forms[0], place)
    }
}

impl Knowledge {
    pub fn new(
        targets: Vec<Target>,
        declared: Declared,
        enums: Vec<Import>,
        words: Vocabulary,
    ) -> Self {
        let mut by_own_name = HashMap::<_, Vec<_>>::new();
        for (number, target) in targets.iter().enumerate() {
            by_own_name.entry(target.name().to_owned()).or_default().push(number);
        }
        let imports = targets.iter().map(|one| one.import.clone()).chain(enums);
        let methods = declared
            .methods
            .iter()
            .map(|(key, forms)| (key.clone(), forms.iter().map(Form::unlisted).collect()));
        Self {
            by_own_name,
            imports: imports.map(|one| (one.local.clone(), one)).collect(),
            methods: methods.collect(),
            twins: HashMap::new(),
            constants: targets.iter().flat_map(|target| target.constants.clone()).collect(),
            keys: targets.iter().flat_map(|target| target.keys.clone()).collect(),
            hooks: targets.iter().flat_map(|target| target.hooks.clone()).collect(),
            worked: BTreeMap::new(),
            curried: HashMap::new(),
            sequels: HashMap::new(),
            targets,
            types: declared.named,
            words,
            by_name: BTreeMap::new(),
            examples: HashSet::new(),
            whole_examples: HashSet::new(),
            promises: HashMap::new(),
            mute: BTreeSet::new(),
            unlisted: RefCell::default(),
            makers: Vec::new(),
        }
    }

    /// The numbers of the targets with this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_own_name.get(name).into_iter().flatten().copied()
    }

    /// The functions in `worked` whose parameters have the same names as this one's, in order.
    pub fn twins(&self, target: usize) -> &[usize] {
        self.twins.get(&self.targets[target].parameter_names()).map_or(&[], Vec::as_slice)
    }

    /// Of a function that is not listed.
    pub fn parameters(&self, signature: &str) -> Rc<[Parameter]> {
        let mut known = self.unlisted.borrow_mut();
        known
            .entry(signature.to_owned())
            .or_insert_with(|| parameter::listed(signature).into())
            .clone()
    }

    /// The overloads of what a step calls. Empty if nothing but its code says.
    pub fn forms(&self, callee: &Callee) -> &[Rc<[Parameter]>] {
        match callee {
            Callee::Function { target, .. } | Callee::Member { target: Some(target), .. } => {
                &self.targets[*target].forms
            }
            Callee::Member { key, .. } => self.methods.get(key).map_or(&[], Vec::as_slice),
            Callee::Invoke => &[],
        }
    }

    /// The type that is declared for a value in a program.
    pub fn type_at(&self, program: &Program, site: &[usize]) -> Option<Type> {
        let step = &program.0[site[0]];
        let parameters = self.parameters_of(step, &[])?;
        let start = (
            &parameter::at(&parameters, site[1]).filter(|one| one.declared)?.ty,
            &step.arguments[site[1]],
        );
        let (ty, _) = site[2..].iter().try_fold(start, |(ty, value), &place| {
            Some((self.types.of_part(ty, value, place)?, value.parts()[place]))
        })?;
        Some(ty.clone()).filter(|ty| *ty != Type::Any)
    }

    pub fn note_value(&mut self, name: &str, value: &Value) {
        let seen = self.by_name.entry(name.into()).or_default();
        if value.stands_alone() && !seen.contains(value) {
            // The oldest come from examples, and are the last to go.
            if seen.len() == MOST_KEPT {
                seen.remove(MOST_KEPT / 2);
            }
            seen.push(value.clone());
        }
    }

    pub fn note_arguments(&mut self, target: usize, arguments: &[Value]) {
        let twins = self.twins.entry(self.targets[target].parameter_names()).or_default();
        if let Err(place) = twins.binary_search(&target) {
            twins.insert(place, target);
        }
        let known = self.worked.entry(target).or_default();
        if arguments.iter().all(Value::stands_alone) && known.iter().all(|one| one != arguments) {
            if known.len() == MOST_KEPT {
                known.remove(0);
            }
            known.push(arguments.into());
        }
    }

    pub fn note_sequel(&mut self, program: &Rc<Program>) {
        let uses_first = program.0.iter().any(|step| step.receiver == Value::Var(0));
        if uses_first && program.0.len() <= 4 && !program.has(|value| *value == Value::Done) {
            let known = self.sequels.entry(program.0[0].callee.clone()).or_default();
            // Each last call keeps its newest few.
            let is_alike = |other: &Rc<Program>| other.last().callee == program.last().callee;
            if known.iter().filter(|other| is_alike(other)).count() == 3 {
                known.remove(known.iter().position(is_alike).unwrap_or(0));
            }
            known.push(program.clone());
        }
    }

    pub fn note_maker(&mut self, shape: &Rc<Shape>, cost: u32, graft: Value) {
        if shape.signature.is_none()
            && shape
                .members
                .iter()
                .all(|member| member.signature.is_none() && member.target.is_none())
        {
            return;
        }
        let place =
            self.makers.iter().position(|(known, _)| known == shape).unwrap_or(self.makers.len());
        if place == self.makers.len() {
            self.makers.push((shape.clone(), Vec::new()));
        }
        let grafts = &mut self.makers[place].1;
        let last_call = |graft: &Value| {
            if let Value::Graft(program, _) = graft {
                Some(program.last().callee.clone())
            } else {
                None
            }
        };
        let after = grafts.partition_point(|(other, _)| *other <= cost);
        grafts.insert(after, (cost, graft.clone()));
        // So that every way of making one keeps a place.
        let mut alike = 0;
        grafts.retain(|(_, other)| {
            alike += usize::from(last_call(other) == last_call(&graft));
            alike <= 8 || last_call(other) != last_call(&graft)
        });
    }

    /// A way to make a value of a shape that is wanted, with that shape. Cheap ones are likelier.
    pub fn make(
        &self,
        wanted: impl Fn(&Shape) -> bool,
        random: &mut Rng,
    ) -> Option<(&Shape, Value)> {
        let fitting: Vec<_> = self.makers.iter().filter(|(shape, _)| wanted(shape)).collect();
        let (shape, grafts) = [pick(&fitting, random)?, pick(&fitting, random)?]
            .into_iter()
            .max_by_key(|(_, grafts)| grafts.len())?;
        let place = random.usize(..grafts.len()).min(random.usize(..grafts.len()));
        Some((shape, grafts[place].1.clone()))
    }

    /// The cheapest first.
    pub fn makers_like<'a>(&'a self, shape: &'a Shape) -> impl Iterator<Item = &'a Value> {
        let alike = self.makers.iter().filter(|(one, _)| {
            (&one.name, &one.signature) == (&shape.name, &shape.signature)
                && (one.name != "Object" || **one == *shape)
        });
        let mut grafts = Vec::from_iter(alike.flat_map(|(_, grafts)| grafts));
        grafts.sort_by_key(|(cost, _)| *cost);
        grafts.into_iter().map(|(_, graft)| graft)
    }

    /// The plainest single call that makes, of one value, something with this method.
    pub fn wrapper(&self, method: usize) -> Option<&Step> {
        let having = self.makers.iter().filter(|(shape, _)| shape.member(method).is_some());
        let grafts = having.flat_map(|(_, all)| all);
        let calls = grafts.filter_map(|(cost, graft)| match graft {
            Value::Graft(program, 0) if program.0[0].arguments.len() == 1 => {
                Some((cost, &program.0[0]))
            }
            _ => None,
        });
        Some(calls.min_by_key(|(cost, _)| *cost)?.1)
    }

    pub fn graft(&self, wanted: impl Fn(&Shape) -> bool, random: &mut Rng) -> Option<Value> {
        Some(self.make(wanted, random)?.1)
    }

    /// The function that a step is about: its own, or else the one that made its receiver.
    pub fn subject(&self, program: &Program, step: usize) -> usize {
        match (&program.0[step], program.0[step].target()) {
            (_, Some(target)) => target,
            (Step { receiver: Value::Var(maker), .. }, _) => self.subject(program, *maker),
            _ => 0,
        }
    }
}
