//! The programs that are one step plainer than a given one.

use std::rc::Rc;

use super::builtins::DATES;
use super::callbacks::{FIRST_ANSWERING, FUNCTIONS};
use super::evidence::Slot;
use super::generate::KEYS;
use super::knowledge::Knowledge;
use super::mutate::bounded;
use super::program::{Access, Callee, Program, Step};
use super::target::Shape;
use super::value::{Text, Then, Value};
use crate::probe::text::WORDS;
use crate::probe::{Role, Rules, number};

/// Of an object's members, so many are asked what a call did.
const MOST_QUESTIONS: usize = 24;

/// Of the values that are known to suit a place, so many are tried there.
const MOST_SUGGESTIONS: usize = 4;

/// A list or a record with one part less or one plain key more, and each of its parts alone.
fn smaller(value: &Value) -> Vec<Value> {
    fn less<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
        (0..items.len()).map(|gone| [&items[..gone], &items[gone + 1..]].concat())
    }
    let mut all = Vec::from_iter(value.parts().into_iter().cloned());
    match value {
        Value::Stub { .. } | Value::Reply { .. } => all.clear(),
        Value::Element { props, .. } => all = props.children().into(),
        Value::Array(items) => all.extend(less(items).map(Value::Array)),
        Value::Object(fields) => {
            let free = KEYS.into_iter().find(|key| fields.iter().all(|(used, _)| **used != **key));
            let renamed = (0..fields.len()).filter_map(|place| {
                let mut fields = fields.clone();
                fields[place].0 = free?.into();
                Some(fields)
            });
            all.extend(less(fields).chain(renamed).map(Value::Object))
        }
        _ => {}
    }
    all
}

/// Where two arguments have one shape, each with the same change in both.
fn smaller_in_step(program: &Program) -> Vec<Program> {
    let (sites, mut all) = (program.sites(), Vec::new());
    for (site, value) in sites.iter().filter(|(site, one)| site[1] == 0 && !one.parts().is_empty())
    {
        let twin = [&[site[0], 1], &site[2..]].concat();
        if let Some((_, other)) = sites.iter().find(|(at, _)| *at == twin)
            && (other.sort(), other.parts().len()) == (value.sort(), value.parts().len())
        {
            let both = smaller(value).into_iter().zip(smaller(other));
            all.extend(both.map(|(one, next)| program.with(site, one).with(&twin, next)));
        }
    }
    all
}

impl Knowledge {
    fn suggestions(&self, slot: Slot) -> Vec<Value> {
        let samples = self.evidence.samples(slot).iter().map(|one| Value::text(one));
        let files = [("data.json", Some(r#"{"id":1}"#.into())), ("new.json", None)];
        let files = files.map(|(name, content)| Value::File { name, content });
        let files =
            files.into_iter().chain([Value::Folder(2)]).filter(|_| self.evidence.is_file(slot));
        let all = files.chain(self.evidence.shown(slot).iter().cloned()).chain(samples);
        all.take(MOST_SUGGESTIONS).collect()
    }

    /// Each has a value that suits its place, where one is wrong, missing or unlike the examples.
    pub fn mended(&self, program: &Program, kinds: &[String]) -> Vec<Program> {
        let mut all = Vec::new();
        for (number, step) in program.0.iter().enumerate() {
            let parameters = self.parameters_of(step, kinds).unwrap_or_default();
            for (place, one) in parameters.iter().enumerate().take(step.arguments.len() + 1) {
                if step
                    .arguments
                    .get(place)
                    .map_or(!one.optional, |value| !self.types.allows(&one.ty, value))
                {
                    let slot = Slot::parameter(step.target(), place, Some(one));
                    all.extend(
                        [self.suggestions(slot), one.ty.plainest()].concat().into_iter().map(
                            |value| {
                                let mut mended = program.clone();
                                mended.0[number]
                                    .arguments
                                    .splice(place..step.arguments.len().min(place + 1), [value]);
                                mended
                            },
                        ),
                    );
                }
            }
        }
        for (site, value) in program.sites() {
            let slot = self.slot_at(program, &site);
            let others = match value {
                Value::Spy { then: Then::Nothing, .. } | Value::Done => {
                    Vec::from_iter((0..3).map(|arity| Value::Spy { arity, then: Then::Nothing }))
                }
                Value::File { .. } | Value::Folder(_) | Value::Stub { .. } => Vec::new(),
                _ if self.evidence.shown(slot).contains(value) && !self.evidence.is_file(slot) => {
                    Vec::new()
                }
                _ => self.suggestions(slot),
            };
            all.extend(others.into_iter().map(|other| program.with(&site, other)));
            all.extend(self.replaced_everywhere(program, value, self.suggestions(slot)));
        }
        all.into_iter().map(Program::settle).collect()
    }

    /// For a text or a number that stands in several places, as a key does that is stored and then
    /// looked up. Each has another in all of them.
    fn replaced_everywhere(
        &self,
        program: &Program,
        old: &Value,
        others: Vec<Value>,
    ) -> Vec<Program> {
        let mut sites = program.sites();
        sites.retain(|(_, value)| {
            *value == old && matches!(value, Value::Text(_) | Value::Number(_))
        });
        let with = |new: Value| {
            sites.iter().fold(program.clone(), |all, (site, _)| all.with(site, new.clone()))
        };
        others.into_iter().filter(|_| sites.len() > 1).map(with).collect()
    }

    /// Each has a literal in place of a call that gave plain data.
    pub fn inlined(&self, program: &Program, literals: &[Option<String>]) -> Vec<Program> {
        let each = literals.iter().take(program.0.len() - 1).enumerate();
        let each = each.filter_map(|(step, code)| {
            let is_asked = program.0.iter().any(|one| one.receiver == Value::Var(step));
            let code = code.as_ref().filter(|_| program.is_used(step) && !is_asked)?;
            bounded(program.without(step, &self.value_in(code)?))
        });
        each.collect()
    }

    /// For a last call that shows nothing: each way to ask what it made or changed.
    pub fn with_question(&self, program: &Program, shapes: &[Option<Rc<Shape>>]) -> Vec<Program> {
        let (last, own) = (program.last(), program.0.len() - 1);
        let object = match last.receiver {
            Value::Var(receiver)
                if shapes
                    .get(own)
                    .is_none_or(|made| made.is_none() || *made == shapes[receiver]) =>
            {
                receiver
            }
            _ => own,
        };
        let Some(Some(shape)) = shapes.get(object) else { return Vec::new() };
        let members = shape.members.iter().filter(|one| {
            one.act.is_none()
                && one.target.is_some_and(|one| {
                    self.targets[one].role != Role::Excluded && !self.chaining.contains(&one)
                })
        });
        let mut all = Vec::new();
        for member in members.take(MOST_QUESTIONS) {
            let access = if member.signature.is_some() { Access::Call } else { Access::Get };
            let callee = Callee::Member { key: member.key.clone(), access, target: member.target };
            let parameters = self.forms(&callee).first().filter(|_| access == Access::Call);
            let needed =
                parameters.into_iter().flat_map(|all| all.iter()).take_while(|one| !one.optional);
            let usual = needed.enumerate().map(|(place, one)| {
                let suggested = self.suggestions(Slot::parameter(member.target, place, Some(one)));
                suggested.into_iter().chain(one.ty.plainest()).next().unwrap_or(Value::Null)
            });
            let usual = Vec::from_iter(usual);
            // What is asked about is mostly what was passed.
            let passed = last.arguments.first().filter(|_| !usual.is_empty());
            let keys = passed
                .into_iter()
                .flat_map(|one| [one.clone()].into_iter().chain(one.key(0).map(Value::text)));
            let echoing = Vec::from_iter(keys.map(|first| [&[first], &usual[1..]].concat()));
            all.extend(echoing.into_iter().chain([usual]).map(|arguments| {
                let question =
                    Step { callee: callee.clone(), receiver: Value::Var(object), arguments };
                Program([&program.0[..], &[question]].concat())
            }));
        }
        all.into_iter().filter_map(bounded).collect()
    }

    /// For a question that a new object has no answer to: each way to tell it something first.
    pub fn with_setup(&self, program: &Program) -> Vec<Program> {
        let [maker, question] = &program.0[..] else { return Vec::new() };
        let others = self.sequels.get(&maker.callee).into_iter().flatten();
        let others = others.filter(|one| one.0.len() == 2 && one.last().callee != question.callee);
        let each = others.filter_map(|other| {
            let (mut joined, key) = (program.joined(other), other.last().arguments.first()?);
            if let Some(asked) = joined.0[2].arguments.first_mut().filter(|_| key.stands_alone()) {
                *asked = key.clone();
            }
            bounded(joined)
        });
        each.take(MOST_QUESTIONS).collect()
    }

    /// Each has one earlier result made in one of the `most` plainest ways that are known.
    pub fn remade(
        &self,
        program: &Program,
        shapes: &[Option<Rc<Shape>>],
        most: usize,
    ) -> Vec<Program> {
        let others = |value: &Value| {
            let shape = if let Value::Var(step) = value { shapes.get(*step) } else { None };
            shape
                .into_iter()
                .flatten()
                .flat_map(|shape| self.makers_like(shape))
                .take(most)
                .cloned()
        };
        let mut all = Vec::new();
        for (site, value) in program.sites() {
            all.extend(others(value).map(|other| program.with(&site, other)));
        }
        for (number, step) in program.0.iter().enumerate() {
            all.extend(others(&step.receiver).map(|other| {
                let mut remade = program.clone();
                remade.0[number].receiver = other;
                remade
            }));
            // The plainest way may serve with an argument that the old way had.
            if let Value::Var(maker) = step.receiver
                && let Some(Value::Graft(plainest, 0)) = others(&step.receiver).next()
                && let [Step { callee, arguments, .. }, ..] = &plainest.0[..]
                && arguments.len() == 1
                && *callee != program.0[maker].callee
            {
                all.extend(program.0[maker].arguments.iter().map(|kept| {
                    let mut remade = program.clone();
                    remade.0[maker] =
                        Step { arguments: vec![kept.clone()], ..plainest.0[0].clone() };
                    remade
                }));
            }
        }
        all.into_iter().filter_map(bounded).collect()
    }

    fn plainer(&self, value: &Value, slot: Slot) -> Vec<Value> {
        let counting = |length: usize| {
            Value::Array((1..=length).map(|number| Value::number(number as f64)).collect())
        };
        let mut others = vec![
            Value::number(2.0),
            Value::number(3.0),
            Value::number(0.0),
            Value::text(WORDS[0]),
            Value::text(WORDS[1]),
            Value::Bool(true),
        ];
        match value {
            Value::Number(bits) => {
                others.extend(number::plainer(f64::from_bits(*bits)).map(Value::number))
            }
            Value::Text(text) => {
                let texts = self.evidence.lexicon.shrink(text, self.evidence.examples(slot));
                others.extend(texts.iter().map(|one| Value::text(one)).chain([counting(3)]));
                others.extend(text.parse().map(Value::number));
            }
            Value::Array(items) => {
                others.extend([items.len(), 3].map(counting));
                others.push(Value::Array(WORDS[..2].iter().map(|one| Value::text(one)).collect()));
            }
            Value::Object(given) => {
                others.push(Value::Object(vec![("name".into(), Value::text(WORDS[0]))]));
                // A factory's record, as it is or with one of these fields.
                for own in self.evidence.factories.iter().map(|one| one.defaults.fields()) {
                    let shared =
                        given.iter().filter(|one| own.iter().any(|other| other.0 == one.0));
                    let with = |kept: Option<&(Text, Value)>| {
                        let each = own
                            .iter()
                            .map(|one| kept.filter(|kept| kept.0 == one.0).unwrap_or(one));
                        Value::Object(each.cloned().collect())
                    };
                    let records = shared.flat_map(|one| [with(None), with(Some(one))]);
                    others.extend(records.filter(|one| !one.is_fake()));
                }
            }
            Value::File { name, content: Some(_) } => others
                .extend([None, Some(WORDS[0].into())].map(|content| Value::File { name, content })),
            Value::Code { class: "Date", .. } => {
                others.extend(DATES.as_flattened().iter().map(|code| Value::code("Date", code)))
            }
            Value::Stub { manner, answers } => {
                let less = answers
                    .split_last()
                    .map(|(_, rest)| Value::Stub { manner: *manner, answers: rest.to_vec() });
                return less
                    .into_iter()
                    .chain([Value::SILENT_STUB])
                    .filter(|one| one != value)
                    .collect();
            }
            Value::Reply { status, body } => {
                let bare =
                    [*status, 500].map(|status| Value::Reply { status, body: Value::Null.into() });
                others = [Value::Reply { status: 200, body: body.clone() }]
                    .into_iter()
                    .chain(bare)
                    .collect()
            }
            Value::Moment { ahead, form } => {
                let round = [1000, 60_000, 3_600_000, 86_400_000].map(|unit| ahead / unit * unit);
                others = round.map(|ahead| Value::Moment { ahead, form: *form }).into();
            }
            Value::Folder(files) => others.extend((0..*files).map(Value::Folder)),
            Value::Var(_) => others.extend([counting(3), Value::code("Function", FUNCTIONS[1])]),
            _ if value.kind() == "function" => {
                others.extend([
                    Value::Done,
                    Value::Spy { arity: 1, then: Then::Nothing },
                    Value::Spy { arity: 2, then: Then::Nothing },
                    Value::Spy { arity: 2, then: Then::Next },
                    Value::Spy { arity: 3, then: Then::Next },
                    Value::Spy { arity: 1, then: Then::Stop },
                ]);
                let answering = &FUNCTIONS[FIRST_ANSWERING..];
                let answers = answering.iter().any(|code| *value == Value::code("Function", code));
                let codes = FUNCTIONS[..6].iter().chain(if answers { answering } else { &[] });
                others.extend(codes.map(|code| Value::code("Function", code)));
            }
            _ => {}
        }
        others.extend(smaller(value));
        let cost = |value: &Value| self.evidence.cost(value, slot, &mut Rules::default());
        let (own, mut rules) = (cost(value), Rules::default());
        self.evidence.cost(value, slot, &mut rules);
        others.retain(|other| {
            cost(other) < own
            || rules != Rules::default() && other.kind() == value.kind()
            // What the package does with it counts for more than how it is written.
            || matches!(value, Value::Var(_))
            || value.kind() == "function" && other.kind() == "function"
            || matches!(other, Value::Code { class: "Date", .. }) && other != value
            || value.kind() == "string" && other.kind() == "array"
            || *other == Value::Bool(true) && other != value
        });
        others
    }

    pub fn simpler(&self, program: &Program, values_too: bool) -> Vec<Program> {
        let (mut all, last) = (smaller_in_step(program), program.0.len() - 1);
        for (number, step) in program.0.iter().enumerate() {
            if number == last && last > 0 {
                all.push(Program(program.0[..last].to_vec()));
            } else if number < last {
                let earlier = step.uses().map(Value::Var);
                all.extend(
                    earlier
                        .chain((!program.is_used(number)).then_some(Value::Undefined))
                        .map(|instead| program.without(number, &instead)),
                );
            }
            // A method may have given back its own receiver.
            if let Value::Var(maker) = step.receiver
                && let first @ Value::Var(_) = &program.0[maker].receiver
            {
                let mut direct = program.clone();
                direct.0[number].receiver = first.clone();
                all.push(direct);
            }
            for place in (0..step.arguments.len()).filter(|place| step.is_call() || *place > 2) {
                let mut shorter = program.clone();
                shorter.0[number].arguments.remove(place);
                all.push(shorter);
            }
        }
        for (site, value) in program.sites() {
            let slot = self.slot_at(program, &site);
            let mut others = match value {
                Value::Object(_) | Value::Array(_) | Value::Var(_) | Value::Element { .. } => {
                    self.plainer(value, slot)
                }
                _ if values_too => self.plainer(value, slot),
                _ => continue,
            };
            others.retain(|other| {
                values_too
                    || other.kind() == value.kind()
                    || other.kind() == "number" && value.kind() == "result"
            });
            all.extend(others.iter().map(|other| program.with(&site, other.clone())));
            all.extend(self.replaced_everywhere(program, value, others));
        }
        all.into_iter().map(Program::settle).collect()
    }
}
