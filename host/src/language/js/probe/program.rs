//! A program: a few calls, each of which may use the results of those before it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::outside::Act;
use super::value::{FILES, FRESH_KEY, SHARED, Text, Then, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    Call,
    Get,
    Set,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    Function {
        target: usize,
        construct: bool,
    },
    /// `target` is the listed function that it is, if any.
    Member {
        key: Text,
        access: Access,
        target: Option<usize>,
    },
    /// The receiver is itself a function.
    Invoke,
    Outside {
        act: Act,
        key: Text,
        target: Option<usize>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    pub callee: Callee,
    /// `Undefined` for a function that has none.
    pub receiver: Value,
    pub arguments: Vec<Value>,
}

/// Never empty. Its test is about the last step.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program(pub Vec<Step>);

/// A step, then the argument in it, then the item in that, and so on.
pub type Site = Vec<usize>;

impl Callee {
    pub fn target(&self) -> Option<usize> {
        match *self {
            Self::Function { target, .. } => Some(target),
            Self::Member { target, .. } | Self::Outside { target, .. } => target,
            Self::Invoke => None,
        }
    }
}

impl Step {
    pub fn target(&self) -> Option<usize> {
        self.callee.target()
    }

    pub fn constructs(&self) -> bool {
        matches!(self.callee, Callee::Function { construct: true, .. })
    }

    /// Whether arguments may be added and taken away.
    pub fn is_call(&self) -> bool {
        !matches!(self.callee, Callee::Member { access: Access::Get | Access::Set, .. })
            && self.act().is_none_or(|act| act.renders() || act == Act::Invoke)
    }

    /// Whether it hands the package something under a fresh word.
    pub fn registers(&self) -> bool {
        self.receiver == Value::Undefined && matches!(self.arguments[..], [Value::Fresh { .. }, ..])
    }

    pub fn is_given_itself(&self) -> bool {
        let is_receiver =
            |value: &&Value| matches!(value, Value::Var(_)) && **value == self.receiver;
        self.values().into_iter().filter(is_receiver).count() > 1
    }

    /// Every value in it, at any depth.
    pub fn values(&self) -> Vec<&Value> {
        let mut all = Vec::new();
        self.arguments
            .iter()
            .chain([&self.receiver])
            .for_each(|value| value.visit(&mut |one| all.push(one)));
        all
    }

    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.values()
            .into_iter()
            .filter_map(|value| if let Value::Var(step) = value { Some(*step) } else { None })
    }

    fn change(&mut self, mut change: impl FnMut(&mut Value)) {
        self.arguments
            .iter_mut()
            .chain([&mut self.receiver])
            .for_each(|value| value.change(&mut change));
    }

    fn renumber(&mut self, number: impl Fn(usize) -> usize) {
        self.change(|value| {
            if let Value::Var(step) = value {
                *step = number(*step);
            }
        });
    }
}

impl Program {
    pub fn last(&self) -> &Step {
        &self.0[self.0.len() - 1]
    }

    /// Calls `see` on every value in it, at any depth.
    pub fn visit<'a>(&'a self, mut see: impl FnMut(&'a Value)) {
        let values = self.0.iter().flat_map(|step| step.arguments.iter().chain([&step.receiver]));
        values.for_each(|value| value.visit(&mut see));
    }

    pub fn has(&self, test: impl Fn(&Value) -> bool) -> bool {
        let mut is_found = false;
        self.visit(|value| is_found = is_found || test(value));
        is_found
    }

    pub fn get(&self, site: &[usize]) -> &Value {
        let argument = &self.0[site[0]].arguments[site[1]];
        site[2..].iter().fold(argument, |value, &place| value.parts()[place])
    }

    pub fn sites(&self) -> Vec<(Site, &Value)> {
        let arguments = self.0.iter().enumerate().flat_map(|(number, step)| {
            step.arguments
                .iter()
                .enumerate()
                .map(move |(place, value)| (vec![number, place], value))
        });
        let (mut all, mut next): (Vec<_>, _) = (arguments.collect(), 0);
        while let Some((site, value)) = all.get(next).cloned() {
            let parts = value.parts().into_iter().enumerate();
            all.extend(parts.map(|(place, part)| ([&site[..], &[place]].concat(), part)));
            next += 1;
        }
        all
    }

    pub fn at(&mut self, site: &[usize]) -> &mut Value {
        let argument = &mut self.0[site[0]].arguments[site[1]];
        site[2..].iter().fold(argument, |value, &place| value.parts_mut().swap_remove(place))
    }

    pub fn with(&self, site: &[usize], value: Value) -> Self {
        let mut changed = self.clone();
        *changed.at(site) = value;
        changed
    }

    pub fn with_fresh(&self, word: &str) -> Self {
        let mut named = self.clone();
        for step in &mut named.0 {
            step.change(|value| match value {
                Value::Fresh { is_pattern: true } => {
                    *value = Value::code("RegExp", &format!("/{word}/"))
                }
                Value::Fresh { .. } => *value = Value::text(word),
                other => other.rename_key(FRESH_KEY, word),
            });
        }
        named
    }

    /// With the fresh word for this text, as a value and as a key.
    pub fn freshened(&self, text: &str) -> Self {
        let mut changed = self.clone();
        for step in &mut changed.0 {
            step.change(|value| match value {
                Value::Text(own) if **own == *text => *value = Value::Fresh { is_pattern: false },
                other => other.rename_key(text, FRESH_KEY),
            });
        }
        changed
    }

    /// A function that several calls of one object get is one function, so that `off` can undo `on`.
    pub fn shared(&self) -> Option<&Value> {
        self.0.iter().enumerate().find_map(|(number, step)| {
            let is_alike = |other: &&Step| {
                other.receiver == step.receiver && step.receiver != Value::Undefined
            };
            let later = self.0[number + 1..].iter().filter(is_alike);
            later.flat_map(|other| &other.arguments).find(|one| {
                one.kind() == "function"
                    && **one != Value::Done
                    && !one.is_stub()
                    && step.arguments.contains(one)
            })
        })
    }

    /// Whether it hands one object over twice, or on the way to its last step changes a part that
    /// it has taken from an object which it goes on using.
    pub fn is_entangled(&self) -> bool {
        let mut given = Vec::new();
        for argument in self.0.iter().flat_map(|step| &step.arguments) {
            argument.visit(&mut |one| given.extend(matches!(one, Value::Var(_)).then_some(one)));
        }
        let meddles = |(at, step): (usize, &Step)| {
            let Value::Var(part) = step.receiver else { return false };
            let whole = &self.0[part].receiver;
            matches!(whole, Value::Var(_))
                && !self.is_used(at)
                && self.0[at + 1..].iter().any(|later| later.receiver == *whole)
        };
        given.iter().enumerate().any(|(at, one)| given[..at].contains(one))
            || self.0.iter().enumerate().any(meddles)
    }

    /// Whether two steps get equal lists or records, which the docs may have meant to be one.
    pub fn repeats_an_object(&self) -> bool {
        self.0.iter().enumerate().any(|(at, step)| {
            let mut objects = step
                .arguments
                .iter()
                .filter(|one| matches!(one, Value::Object(_) | Value::Array(_)));
            objects.any(|one| self.0[..at].iter().any(|earlier| earlier.arguments.contains(one)))
        })
    }

    /// With [`SHARED`] in the places of that function.
    pub fn with_shared(&self) -> Self {
        let (mut named, shared) = (self.clone(), self.shared());
        for step in &mut named.0 {
            step.change(|value| {
                if Some(&*value) == shared {
                    *value = Value::code("Name", SHARED);
                }
            });
        }
        named
    }

    /// A stored program, with today's numbers for its targets. None if one is gone, or it is damaged.
    pub fn retargeted(mut self, number: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        for (place, step) in self.0.iter_mut().enumerate() {
            let is_sound = |value: &&Value| match value {
                Value::Var(used) => *used < place,
                Value::Spy { arity, then } => *arity <= 4 && (*arity > 0 || *then != Then::Next),
                Value::Folder(files) => usize::from(*files) <= FILES.len(),
                _ => true,
            };
            step.values().iter().all(is_sound).then_some(())?;
            if let Callee::Function { target, .. }
            | Callee::Member { target: Some(target), .. }
            | Callee::Outside { target: Some(target), .. } = &mut step.callee
            {
                *target = number(*target)?;
            }
        }
        (!self.0.is_empty()).then_some(self)
    }

    /// These of its steps, and those whose results they use.
    pub fn part(steps: &[Step], mut kept: BTreeSet<usize>) -> Self {
        let mut next = Vec::from_iter(kept.iter().copied());
        while let Some(step) = next.pop() {
            next.extend(steps[step].uses().filter(|used| kept.insert(*used)));
        }
        let places = Vec::from_iter(kept);
        let mut part = Vec::from_iter(places.iter().map(|&step| steps[step].clone()));
        part.iter_mut()
            .for_each(|step| step.renumber(|old| places.partition_point(|at| *at < old)));
        Self(part)
    }

    pub fn is_used(&self, step: usize) -> bool {
        self.0.iter().flat_map(Step::uses).any(|used| used == step)
    }

    pub fn insert(&mut self, place: usize, step: Step) {
        self.0[place..]
            .iter_mut()
            .for_each(|later| later.renumber(|old| old + usize::from(old >= place)));
        self.0.insert(place, step);
    }

    /// With the later steps of a program that begins alike, before its own last. They get the
    /// result of its own first step.
    pub fn joined(&self, other: &Self) -> Self {
        let (mut joined, first) = (self.clone(), self.0.len() - 1);
        for (place, mut step) in (first..).zip(other.0[1..].iter().cloned()) {
            step.renumber(|old| if old == 0 { 0 } else { first + old - 1 });
            joined.insert(place, step);
        }
        joined
    }

    /// Those that used the step use `instead`, which is earlier than it, or stands alone.
    pub fn without(&self, gone: usize, instead: &Value) -> Self {
        let mut steps = self.0.clone();
        steps.remove(gone);
        for step in &mut steps {
            step.change(|value| match value {
                Value::Var(used) if *used == gone => *value = instead.clone(),
                Value::Var(used) if *used > gone => *used -= 1,
                _ => {}
            });
        }
        Self(steps)
    }

    /// Brings in the steps of each graft, and drops those that cannot bear on the last.
    pub fn settle(self) -> Self {
        if self.0.len() == 1 && !self.has(|value| matches!(value, Value::Graft(..))) {
            return self;
        }
        let (mut steps, mut places) = (Vec::<Step>::new(), Vec::new());
        for mut step in self.0 {
            step.renumber(|old| places[old]);
            step.change(|value| {
                let Value::Graft(other, result) = value.clone() else { return };
                let first = steps.len();
                steps.extend(other.0.iter().cloned());
                steps[first..].iter_mut().for_each(|step| step.renumber(|old| old + first));
                *value = Value::Var(first + result);
            });
            places.push(steps.len());
            steps.push(step);
        }
        // A step bears on those that it uses too, since it may change their results.
        let last = steps.iter().rfind(|step| !step.is_ambient()).unwrap_or(&steps[0]);
        let looks_up = steps.iter().any(|step| {
            (step == last || !step.registers()) && step.values().into_iter().any(Value::is_fresh)
        });
        let mut linked: Vec<_> = steps
            .iter()
            .map(|step| step == last || step.is_ambient() || looks_up && step.registers())
            .collect();
        for _ in 0..3 {
            for (number, step) in steps.iter().enumerate().rev() {
                if linked[number] || step.uses().any(|used| linked[used]) {
                    linked[number] = true;
                    step.uses().for_each(|used| linked[used] = true);
                }
            }
        }
        Self::part(&steps, (0..steps.len()).filter(|&step| linked[step]).collect())
    }
}
