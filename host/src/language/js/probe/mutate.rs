//! Makes new programs, and variations of known ones.

use std::rc::Rc;

use super::evidence::Slot;
use super::generate::{Generator, one, pick};
use super::parameter::{self, Parameter};
use super::program::{Access, Callee, Program, Site, Step};
use super::target::{Member, Shape};
use super::types::Type;
use super::value::{FRESH_KEY, Then, Value};
use crate::probe::{Role, text};

const MOST_STEPS: usize = 9;
const MOST_VALUES: usize = 60;
const LONGEST_TEXT: usize = 300;

/// An example may be so many times as large.
const ROOM_FOR_EXAMPLES: usize = 4;

impl Generator<'_> {
    pub fn generate(&mut self, target: usize) -> Option<Program> {
        let mut program = self.call_of(target)?;
        if let Some(borrowed) = self.chance(20).then(|| self.borrow(&program)).flatten() {
            program = borrowed;
        }
        // What such a function makes of its arguments shows only once its result is called.
        if let Some(shape) = self.known.curried.get(&target).filter(|_| self.chance(60)) {
            program.0.push(self.use_result(program.0.len() - 1, shape)?);
        }
        Some(self.staged(program))
    }

    pub fn call_of(&mut self, target: usize) -> Option<Program> {
        let (known, own) = (self.known, &self.known.targets[target]);
        let step = if own.role == Role::Excluded {
            return None;
        } else if own.is_free() {
            let callee = Callee::Function { target, construct: own.kind() == "class" };
            Step { arguments: self.arguments(&callee, ""), callee, receiver: Value::Undefined }
        } else {
            let (shape, receiver) =
                known.make(|shape| shape.member(target).is_some(), self.random)?;
            self.use_member(receiver, shape.member(target)?)?
        };
        Some(Program(vec![step]).settle())
    }

    /// The parameters of one overload. `signature` is for a function that is not listed.
    fn form(&mut self, callee: &Callee, signature: &str) -> Rc<[Parameter]> {
        self.function = callee.target().or(self.function);
        pick(self.known.forms(callee), self.random)
            .cloned()
            .unwrap_or_else(|| self.known.parameters(signature))
    }

    pub fn argument(&mut self, callee: &Callee, signature: &str, place: usize) -> Value {
        let parameters = self.form(callee, signature);
        self.suiting(callee, &parameters, place)
    }

    fn suiting(&mut self, callee: &Callee, parameters: &[Parameter], place: usize) -> Value {
        let parameter = parameter::at(parameters, place);
        let (name, ty) = parameter.map_or(("", &Type::Any), |one| (&one.name, &one.ty));
        self.named(name, Slot::parameter(callee.target(), place, parameter), ty, 0)
    }

    pub fn arguments(&mut self, callee: &Callee, signature: &str) -> Vec<Value> {
        let parameters = self.form(callee, signature);
        let open = callee.target().is_some_and(|target| self.known.targets[target].variadic)
            || parameters.iter().any(|one| one.rest);
        let (least, most) = (
            parameters.iter().take_while(|one| !one.optional).count(),
            parameters.len() + 2 * usize::from(open),
        );
        let count = match self.random.u8(..10) {
            0..2 => self.random.usize(..=most),
            2..6 => self.random.usize(least..=most),
            _ => least,
        };
        (0..count.min(8)).map(|place| self.suiting(callee, &parameters, place)).collect()
    }

    fn use_member(&mut self, receiver: Value, member: &Member) -> Option<Step> {
        if member.target.is_some_and(|target| self.known.targets[target].role == Role::Excluded) {
            return None;
        } else if let Some(act) = member.act {
            return Some(self.act(act, receiver, member));
        }
        let callee =
            |access| Callee::Member { key: member.key.clone(), access, target: member.target };
        let (access, arguments) = match &member.signature {
            Some(_)
                if &*member.key == "on"
                    && let Some(event) = pick(&self.known.evidence.events, self.random)
                    && self.chance(70) =>
            {
                let spy = Value::Spy { arity: self.random.u8(..2), then: Then::Nothing };
                (
                    Access::Call,
                    vec![event.clone(), if self.random.bool() { Value::Done } else { spy }],
                )
            }
            Some(signature) => (Access::Call, self.arguments(&callee(Access::Call), signature)),
            None if member.settable && self.random.bool() => {
                (Access::Set, vec![self.field(member.key.clone(), 0).1])
            }
            None => (Access::Get, Vec::new()),
        };
        Some(Step { callee: callee(access), receiver, arguments })
    }

    /// Calls a step's result, or one of its members.
    pub fn use_result(&mut self, step: usize, shape: &Shape) -> Option<Step> {
        match &shape.signature {
            Some(signature) if shape.members.is_empty() || self.random.bool() => Some(Step {
                callee: Callee::Invoke,
                receiver: Value::Var(step),
                arguments: self.arguments(&Callee::Invoke, signature),
            }),
            _ => {
                let member = pick(&shape.members, self.random)?;
                self.use_member(Value::Var(step), member)
            }
        }
    }

    /// `shapes` are those of the results of the parent's steps. None if the change does not apply.
    pub fn mutate(
        &mut self,
        parent: &Program,
        shapes: &[Option<Rc<Shape>>],
        donor: &Program,
    ) -> Option<Program> {
        let (mut program, last) = (parent.clone(), parent.0.len() - 1);
        if parent.is_staged() && self.chance(45) {
            return bounded(self.vary_outside(parent, shapes)?);
        }
        let step = if self.random.bool() { last } else { self.random.usize(..=last) };
        self.function = Some(self.known.subject(parent, step));
        let shape = |step: usize| shapes.get(step)?.as_deref();
        let signature = |step: usize| match parent.0[step] {
            Step { callee: Callee::Invoke, receiver: Value::Var(maker), .. } => {
                shape(maker).and_then(|shape| shape.signature.as_deref()).unwrap_or("")
            }
            _ => "",
        };
        match self.random.u8(..100) {
            0..2 if !self.known.mute.is_empty() => {
                match program.0[last].arguments.first_mut()? {
                    Value::Object(fields) => {
                        fields.insert(0, (FRESH_KEY.into(), Value::text(text::WORDS[0])))
                    }
                    other => *other = Value::Fresh { is_pattern: false },
                }
                program.insert(0, self.registration(30)?);
            }
            2 => program.0.push(parent.last().clone()),
            3..7 if let Some(borrowed) = self.borrow(parent) => program = borrowed,
            7..13 if let Some(joined) = self.join(parent) => program = joined,
            13..17 if let Some(heard) = self.listen(parent, step, shapes) => program = heard,
            0..55 => {
                let sites = parent.sites();
                let (site, _) = pick(&sites, self.random)?;
                *program.at(site) = self.change(parent, site, signature(site[0]), donor);
            }
            55..65 if parent.0[step].is_call() => {
                let count = parent.0[step].arguments.len();
                let place = if self.chance(75) { count } else { self.random.usize(..=count) };
                let value = self.argument(&parent.0[step].callee, signature(step), place);
                program.0[step].arguments.insert(place, value);
            }
            65..68 if parent.0[step].is_call() => {
                let count = parent.0[step].arguments.len().checked_sub(1)?;
                program.0[step].arguments.remove(self.random.usize(..=count));
            }
            68..70 => self.random.shuffle(&mut program.0[step].arguments),
            70..79 => {
                let added = self.use_result(step, shape(step)?)?;
                program.0.push(self.echoing(added, parent));
            }
            79..87 => {
                let earlier = self.random.usize(..last.max(1));
                let added = self.use_result(earlier, shape(earlier).filter(|_| earlier < last)?)?;
                let added = self.echoing(added, parent);
                let place =
                    if self.random.bool() { last } else { self.random.usize(earlier + 1..=last) };
                program.insert(place, added);
                // In a chain, the call that was added takes the place of its receiver.
                if self.chance(30) && program.0[place + 1].receiver == Value::Var(earlier) {
                    program.0[place + 1].receiver = Value::Var(place);
                }
            }
            87..92 => {
                let target = self.random.usize(..self.known.targets.len());
                let mut next = self.generate(target)?;
                let sites = next.sites();
                let site = pick(&sites, self.random).filter(|_| shape(last).is_some())?.0.clone();
                *next.at(&site) = Value::Graft(program.into(), last);
                program = next;
            }
            92..96 => match (&mut program.0[step], &parent.0[step].receiver) {
                (Step { callee: Callee::Function { target, construct }, .. }, _) => {
                    let other = self.random.usize(..self.known.targets.len());
                    if self.known.targets[*target].kind() == "class" {
                        *construct = !*construct;
                    } else if self.known.targets[other].is_free() {
                        (*target, *construct) =
                            (other, self.known.targets[other].kind() == "class");
                    }
                }
                (old, Value::Var(receiver)) => {
                    let new = self.use_result(*receiver, shape(*receiver)?)?;
                    let arguments = if old.is_call() && new.is_call() {
                        old.arguments.clone()
                    } else {
                        new.arguments
                    };
                    *old = Step { arguments, ..new };
                }
                _ => return None,
            },
            _ => {
                let Value::Var(old) = parent.0[step].receiver else { return None };
                let Shape { name, signature, .. } = shape(old)?;
                program.0[step].receiver = self.known.graft(
                    |shape| shape.name == *name && shape.signature == *signature,
                    self.random,
                )?;
            }
        }
        bounded(program)
    }

    /// Another value for a site.
    fn change(
        &mut self,
        program: &Program,
        site: &Site,
        signature: &str,
        donor: &Program,
    ) -> Value {
        let (old, depth) = (program.get(site).clone(), site.len() as u8 - 2);
        let (slot, ty) = (self.known.slot_at(program, site), self.known.type_at(program, site));
        if old.is_stub() && ty.is_none() && self.chance(80) {
            return self.tweak(old, depth);
        } else if self.chance(15)
            && let Some(value) = self.suggested(slot, ty.as_ref().unwrap_or(&Type::Any))
        {
            return value;
        } else if slot.is_field() && self.chance(10) {
            return self.naming(old, program);
        } else if let Value::Text(old) = &old
            && self.chance(45)
            && ty.as_ref().is_none_or(|ty| *ty == Type::Text)
        {
            // Texts in one program often have to do with each other, as a pattern has with its input.
            let sites = program.sites();
            let others = Vec::from_iter(sites.iter().filter_map(|(_, one)| one.as_text()).cloned());
            let other = match self.random.u8(..4) {
                0 => self.random.choice(others),
                1 => self
                    .random
                    .choice(Vec::from_iter(self.known.evidence.examples(slot)))
                    .map(Into::into),
                _ => None,
            };
            let other = other.unwrap_or_else(|| self.text());
            let (text, other) = if self.chance(85) { (old, &other) } else { (&other, old) };
            return Value::text(&text::mutate(text, other, self.random));
        } else if let Some(ty) = ty.filter(|_| self.chance(90)) {
            return self.within_type(old, &ty, depth);
        }
        match self.random.u8(..100) {
            0..8 if let Some((_, value)) =
                pick(&donor.sites(), self.random).filter(|(_, value)| value.stands_alone()) =>
            {
                (*value).clone()
            }
            8..16
                if let Some((_, value)) = pick(&program.sites(), self.random)
                    .filter(|(other, _)| other[0] <= site[0]) =>
            {
                (*value).clone()
            }
            16..19 if site[0] > 0 => Value::Var(self.random.usize(..site[0])),
            19..22 => Value::Array(vec![old]),
            22..25 if let Some(part) = pick(&old.parts(), self.random) => (*part).clone(),
            22..40 if depth == 0 => self.argument(&program.0[site[0]].callee, signature, site[1]),
            22..40 if let Value::Object(fields) = program.get(&site[..site.len() - 1]) => {
                self.field(fields[site[site.len() - 1]].0.clone(), depth).1
            }
            // Another argument may name a field or a method of this one.
            45..52
                if old.kind() == "object"
                    && let Some((_, Value::Text(key))) = pick(&program.sites(), self.random) =>
            {
                let ty = if self.random.bool() { Type::Function } else { Type::Any };
                Value::Object(vec![(key.clone(), self.value(&ty, depth + 1))])
            }
            22..45 => self.value(&Type::Any, depth),
            _ => self.tweak(old, depth),
        }
    }

    /// Another value that a declared type allows, mostly one like the old.
    fn within_type(&mut self, old: Value, ty: &Type, depth: u8) -> Value {
        let types = &self.known.types;
        match (types.narrowed(ty, &old), old) {
            _ if self.chance(30) => self.value(ty, depth),
            (Type::Record(known), Value::Object(mut fields))
                if let Some((key, ty, optional)) = pick(known, self.random) =>
            {
                let (key, value) = self.listed_field(key, ty, depth);
                match fields.iter().position(|(other, _)| *other == key) {
                    Some(place) if *optional && self.chance(50) => _ = fields.remove(place),
                    Some(place) => fields[place].1 = value,
                    None => fields.push((key, value)),
                }
                Value::Object(fields)
            }
            (Type::List(item), Value::Array(mut items)) if self.chance(40) => {
                items.insert(self.random.usize(..=items.len()), self.value(item, depth + 1));
                Value::Array(items)
            }
            (_, old) => match self.tweak(old, depth) {
                tweaked if types.allows(ty, &tweaked) => tweaked,
                _ => self.value(ty, depth),
            },
        }
    }

    /// A value of the same kind.
    pub fn tweak(&mut self, old: Value, depth: u8) -> Value {
        match old {
            Value::Bool(truth) => Value::Bool(!truth),
            Value::Number(bits) if self.chance(40) => {
                let number = f64::from_bits(bits);
                let near = [
                    number + 1.0,
                    number - 1.0,
                    -number,
                    number * 2.0,
                    number / 2.0,
                    number * 10.0,
                    number / 10.0,
                ];
                Value::number(near[self.random.usize(..near.len())] + 0.0)
            }
            Value::Text(text) if self.chance(60) => {
                let other = self.text();
                Value::text(&text::mutate(&text, &other, self.random))
            }
            Value::Array(mut items) if !items.is_empty() && self.chance(85) => {
                let place = self.random.usize(..items.len());
                match self.random.u8(..6) {
                    0 => _ = items.remove(place),
                    1 => items.insert(place, items[place].clone()),
                    2 => self.random.shuffle(&mut items),
                    3 => {
                        items = items.into_iter().map(|item| self.tweak(item, depth + 1)).collect()
                    }
                    _ => items.insert(
                        self.random.usize(..=items.len()),
                        self.tweak(items[place].clone(), depth + 1),
                    ),
                }
                Value::Array(items)
            }
            Value::Object(mut fields) => {
                let key = self.key();
                let gone = (!fields.is_empty() && self.chance(45))
                    .then(|| fields.remove(self.random.usize(..fields.len())));
                if fields.iter().all(|(known, _)| *known != key) && self.chance(80) {
                    // Options often come in pairs that take the same, such as `include` and `exclude`.
                    fields.push(match gone.filter(|_| self.chance(40)) {
                        Some((_, value)) => (key, value),
                        None => self.field(key, depth),
                    });
                }
                Value::Object(fields)
            }
            Value::Element { tag, props } if self.chance(70) => {
                Value::Element { tag, props: self.tweak(*props, depth).into() }
            }
            Value::Element { .. } => self.element(depth),
            Value::Stub { manner, answers } => self.tweak_stub(manner, answers, depth),
            Value::Reply { status, body } => self.tweak_reply(status, body, depth),
            Value::Moment { ahead, form } => Value::Moment {
                ahead: one(&[-ahead, ahead * 2, ahead / 2, ahead + 1, ahead - 1], self.random),
                form,
            },
            Value::File { name, .. } if self.chance(30) => {
                Value::File { name, content: Some(self.text()) }
            }
            Value::File { .. } | Value::Folder(_) => self.path(),
            Value::Code { class, .. } | Value::Made { class, .. } if class != "Function" => {
                self.instance(Some(class), depth).unwrap_or(Value::Null)
            }
            Value::Var(_) => self.known.graft(|_| true, self.random).unwrap_or(old),
            other => self.value(&Type::of_kind(other.kind()), depth),
        }
    }
}

/// Settled, unless it is too large to be a test.
pub fn bounded(program: Program) -> Option<Program> {
    within(program, 1)
}

/// The same for an example, which will be made smaller.
pub fn bounded_example(program: Program) -> Option<Program> {
    within(program, ROOM_FOR_EXAMPLES)
}

fn within(program: Program, room: usize) -> Option<Program> {
    let program = program.settle();
    let values = || program.0.iter().flat_map(Step::values);
    let is_long =
        |value: &Value| matches!(value, Value::Text(text) if text.len() > room * LONGEST_TEXT);
    (program.0.len() <= MOST_STEPS
        && values().count() <= room * MOST_VALUES
        && !values().any(is_long))
    .then_some(program)
}
