//! What the probe knows of the package: its functions, and what runs have shown so far.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;

use super::declared::{Declared, Form};
use super::evidence::{Evidence, Slot};
use super::generate::pick;
use super::outside::Outside;
use super::parameter::{self, Parameter};
use super::program::{Callee, Program, Step};
use super::target::{Shape, Target};
use super::types::{Type, Types};
use super::value::{SHARED, Text, Value};
use crate::language::js::imports::{Import, What};

/// How many lists of arguments are kept for a function.
const MOST_KEPT: usize = 40;

/// The names that a program's own code uses.
pub const RESERVED: [&str; 15] = [
    "util", "reason", "calls", "folder", "result", "fs", "os", "path", "assert", "Readable",
    "events", SHARED, "resolve", "printed", "original",
];

/// Each with its cost.
type Grafts = Vec<(u32, Value)>;

#[derive(Default)]
pub struct Knowledge {
    pub targets: Vec<Target>,
    /// By name, the numbers of the targets.
    by_own_name: HashMap<String, Vec<usize>>,
    /// By local name, the imports of the targets.
    pub imports: HashMap<String, Import>,
    pub types: Types,
    /// By name, the overloads of the methods that are declared and not listed.
    pub declared_methods: HashMap<Text, Vec<Form>>,
    /// By class, name and signature, the target that each method without one has been given.
    pub adopted: HashMap<(String, Text, Text), Option<usize>>,
    /// Of the types that are only methods: what each is called, and the module and name of its export.
    pub labels: HashMap<String, (String, Option<(String, String)>)>,
    /// By a hook's path and the keys into its result, the overloads of a function there.
    pub declared_actions: HashMap<(String, Text), Vec<Form>>,
    pub outside: Outside,
    pub evidence: Evidence,
    pub constants: Vec<Value>,
    pub keys: Vec<Text>,
    pub hooks: HashSet<Text>,
    /// The names of the later parameters that some function does without.
    pub omissible: HashSet<String>,
    /// By function, lists of arguments that made sound calls.
    pub worked: BTreeMap<usize, Vec<Vec<Value>>>,
    /// By the names of their parameters, the functions that are in `worked`, in order.
    twins: HashMap<Vec<String>, Vec<usize>>,
    /// The functions that give a function, each with its shape.
    pub curried: HashMap<usize, Rc<Shape>>,
    /// By their first call, programs that go on to use its result.
    pub sequels: HashMap<Callee, Vec<Rc<Program>>>,
    /// The calls that the docs and the package's tests make.
    pub examples: HashSet<Program>,
    /// The miscasts that those have, which are therefore the package's way, and the functions whose
    /// examples compute with what is not there.
    pub usual_miscasts: HashSet<String>,
    pub doubtful: HashSet<usize>,
    /// What the docs say that a program gives.
    pub promises: HashMap<Program, Value>,
    /// The functions that have never shown what they did. They may be changing the package's state.
    pub mute: BTreeSet<usize>,
    /// Those that have.
    pub telling: HashSet<usize>,
    /// Those that have returned something, so that `undefined` from them says something too.
    pub giving: HashSet<usize>,
    /// Those whose work has gone on after their call.
    pub deferring: HashSet<usize>,
    /// Those that give a promise with nothing added to it.
    pub promising: HashSet<usize>,
    /// By function, how often it has shown nothing.
    pub silences: HashMap<usize, u32>,
    /// The methods that have returned their receiver.
    pub chaining: HashSet<usize>,
    /// Of functions that are not listed, by signature.
    unlisted: RefCell<HashMap<String, Rc<[Parameter]>>>,
    /// For each shape, grafts that give one, the cheapest first.
    makers: Vec<(Rc<Shape>, Grafts)>,
}

impl Knowledge {
    pub fn new(
        targets: Vec<Target>,
        declared: Declared,
        enums: Vec<Import>,
        evidence: Evidence,
        outside: Outside,
    ) -> Self {
        let imports = targets.iter().map(|one| one.import.clone()).chain(enums);
        let imports = imports.chain(outside.imports.values().cloned());
        let actions = declared.functions.into_iter().flat_map(|(path, forms)| {
            let all = forms.into_iter().flat_map(|form| form.actions);
            all.map(move |(keys, forms)| ((path.clone(), keys), forms))
        });
        let mut known = Self {
            imports: imports.map(|one| (one.local.clone(), one)).collect(),
            declared_methods: declared.methods.into_iter().collect(),
            declared_actions: actions.collect(),
            types: declared.named,
            labels: declared.labels,
            evidence,
            outside,
            ..Self::default()
        };
        targets.into_iter().for_each(|target| _ = known.add(target));
        known
    }

    /// Gives its number.
    pub fn add(&mut self, target: Target) -> usize {
        self.by_own_name.entry(target.name().to_owned()).or_default().push(self.targets.len());
        self.constants.extend(target.constants.iter().cloned());
        self.keys.extend(target.keys.iter().cloned());
        let later = target.forms.iter().flat_map(|form| form.iter().skip(1));
        let spared =
            later.filter(|one| one.optional && one.name.len() > 2 && !one.ty.is_function());
        self.omissible.extend(spared.map(|one| one.name.clone()));
        self.hooks.extend(target.hooks.iter().cloned());
        self.targets.push(target);
        self.targets.len() - 1
    }

    /// The numbers of the targets with this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_own_name.get(name).into_iter().flatten().copied()
    }

    /// The function that the package itself is, if it is one.
    pub fn main(&self) -> Option<&Target> {
        let is_whole = |one: &&Target| {
            one.code == one.import.local && !matches!(one.import.what, What::Named(_))
        };
        self.targets.first().filter(is_whole)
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
        callee.target().map_or(&[], |target| &self.targets[target].forms)
    }

    pub fn slot_at(&self, program: &Program, site: &[usize]) -> Slot {
        let (step, place) = (&program.0[site[0]], site[1]);
        let parameters = self.parameters_of(step, &[]).unwrap_or_default();
        let start = Slot::of(step, place, parameter::at(&parameters, place));
        let inner =
            site[2..].iter().fold((start, &step.arguments[place]), |(slot, value), &place| {
                (self.evidence.inside(slot, value.key(place)), value.parts()[place])
            });
        inner.0
    }

    /// Takes in a call that a person has made, with the arguments that are known.
    pub fn note_call(&mut self, target: usize, arguments: &[Option<Value>]) {
        let fewest = self.evidence.fewest.entry(target).or_insert(usize::MAX);
        *fewest = arguments.len().min(*fewest);
        let most = self.evidence.most.entry(target).or_default();
        *most = arguments.len().max(*most);
        let omitted = self.targets[target].forms[0].iter().skip(arguments.len().max(1));
        self.omissible.extend(omitted.map(|one| one.name.clone()).filter(|name| name.len() > 2));
        for (place, value) in arguments.iter().enumerate() {
            for form in &self.targets[target].forms {
                let slot = Slot::parameter(Some(target), place, parameter::at(form, place));
                value.iter().for_each(|value| self.evidence.note_shown(slot, value));
            }
        }
    }

    /// Whether examples show that a call may end before this argument, or others of its name do.
    pub fn is_often_omitted(&self, step: &Step, place: usize, parameter: &Parameter) -> bool {
        let fewest = step.target().and_then(|one| self.evidence.fewest.get(&one));
        fewest.is_some_and(|&fewest| fewest <= place)
            || place > 0 && !parameter.declared && self.omissible.contains(&parameter.name)
    }

    /// Whether a step before the last is there for what it changes, and not for what it gives.
    pub fn is_for_effect(&self, program: &Program, step: usize) -> bool {
        program.0[step].target().is_some_and(|one| self.chaining.contains(&one))
            || !program.is_used(step)
    }

    /// Whether a step before the last is waited for. One that is handed a function and whose result
    /// is not used is left running, as it must be for a queue to fill up.
    pub fn is_awaited(&self, program: &Program, step: usize) -> bool {
        let own = &program.0[step];
        step + 1 < program.0.len()
            && own.act().is_none()
            && own.target().is_some_and(|one| self.promising.contains(&one))
            && !program.has(|value| *value == Value::Done)
            && (program.is_used(step) || own.arguments.iter().all(|one| one.kind() != "function"))
    }

    /// The last step that calls a target for its effect.
    pub fn effect(&self, program: &Program) -> Option<usize> {
        (0..program.0.len() - 1)
            .rfind(|&step| program.0[step].target().is_some() && self.is_for_effect(program, step))
    }

    /// The type that is declared for a value in a program.
    pub fn type_at(&self, program: &Program, site: &[usize]) -> Option<Type> {
        let step = &program.0[site[0]];
        let parameters = self.parameters_of(step, &[]);
        let declared = parameters.as_deref().and_then(|all| parameter::at(all, site[1]));
        let start =
            (declared.filter(|one| one.declared).map(|one| &one.ty), &step.arguments[site[1]]);
        let (ty, _) = site[2..].iter().fold(start, |(ty, value), &place| {
            let inner = match value {
                Value::Element { tag, .. } => self.props_of(tag),
                _ => ty.and_then(|ty| self.types.of_part(ty, value, place)),
            };
            (inner, value.parts()[place])
        });
        ty.filter(|ty| **ty != Type::Any).cloned()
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
            (own, _) if own.is_scene() && step + 1 < program.0.len() => {
                self.subject(program, step + 1)
            }
            (own, _) if own.is_ambient() && step > 0 && !program.0[step - 1].is_scene() => {
                self.subject(program, step - 1)
            }
            _ => 0,
        }
    }
}
