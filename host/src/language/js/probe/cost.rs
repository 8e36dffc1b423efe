//! How hard a program is to read, and the rules that its text alone shows to apply.
//!
//! The plainest value is the one that the docs show for its place. Failing that, it is the one that
//! a person would choose, such as 2, 'apple' or [1, 2, 3], and not the smallest, such as '' or [].

use std::rc::Rc;

use super::builtins::{self, MAKERS};
use super::callbacks::FUNCTIONS;
use super::evidence::{Evidence, Slot};
use super::generate::KEYS;
use super::hints::KINDS;
use super::knowledge::Knowledge;
use super::outside::Act;
use super::parameter::{self, Parameter};
use super::program::{Callee, Program, Step};
use super::types::Type;
use super::value::{Text, Then, Value};
use crate::probe::text::is_out_of_form;
use crate::probe::{Grade, Rule, Rules, number};

/// A small number costs 16.
const STEP: u32 = 40;
const EMPTY: u32 = 56;
const REPEAT: u32 = 8;

/// For a value of another kind than its place seems to be for.
const MISFIT: u32 = 72;

/// The same where the code looks for that kind.
const UNUSUAL: u32 = 24;

fn repeats(values: &[Value]) -> u32 {
    (1..values.len()).filter(|&place| values[..place].contains(&values[place])).count() as u32
}

impl Evidence {
    pub fn cost(&self, value: &Value, slot: Slot, rules: &mut Rules) -> u32 {
        if let Some((_, overrides)) = self.factory_of(value) {
            return if overrides.fields().is_empty() {
                12
            } else {
                self.spelling(&overrides, slot, rules)
            };
        }
        let mut inner = Rules::default();
        let own = self.spelling(value, slot, &mut inner);
        if !value.parts().is_empty() && self.shows(value) {
            return own.min(20 + own / 4);
        } else if self.shown(slot).contains(value) && !self.is_file(slot) {
            return own.min(15 + own / 8);
        }
        let is_unlike = self.is_unlike(slot, value) && !value.is_stub();
        let is_expected = is_unlike && self.may_take(slot, value.kind());
        // The docs show too few items of a map, or of what a function takes whatever its kind, to go by.
        let is_sure = !slot.is_item || slot.is_listed && self.shown(slot).len() > 1;
        inner.note(Rule::UnlikeExamples, is_unlike && is_sure && !is_expected);
        inner.note(Rule::Misfit, self.is_file(slot) && matches!(value, Value::Text(_)));
        *rules = rules.and(inner);
        let is_folder = slot.is_folder && matches!(value, Value::File { content: Some(_), .. });
        rules.note(Rule::Misfit, is_folder);
        let is_nested = slot.is_item || slot.is_field();
        own + MISFIT
            * u32::from(is_nested && (builtins::is_unusual(value) || *value == Value::Done))
            + if is_expected { UNUSUAL } else { MISFIT * u32::from(is_unlike) }
    }

    fn spelling(&self, value: &Value, slot: Slot, rules: &mut Rules) -> u32 {
        let mut of_part =
            |part, key: Option<&str>| self.cost(part, self.inside(slot, key), &mut *rules);
        match value {
            Value::Undefined => 72,
            Value::Null => 48,
            Value::Bool(_) if slot.is_field() => 12,
            Value::Bool(_) | Value::Member { .. } | Value::Done | Value::Fresh { .. } => 24,
            Value::Number(bits) => {
                // Few options are below zero or without end.
                rules.note(
                    Rule::UnlikeExamples,
                    slot.is_field() && !(0.0..f64::INFINITY).contains(&f64::from_bits(*bits)),
                );
                rules.note(Rule::ExtremeNumber, number::is_extreme(f64::from_bits(*bits)));
                number::cost(f64::from_bits(*bits))
            }
            Value::Text(text) => {
                rules.note(Rule::OutOfForm, is_out_of_form(text, self.examples(slot)));
                // The code has such a text in order to tell kinds apart.
                let is_kind = text.starts_with("[object ") || KINDS.contains(&&**text);
                self.lexicon.cost(text, self.examples(slot)) + MISFIT * u32::from(is_kind)
            }
            Value::Array(items) => {
                // A list in an option is of names, unless something says otherwise.
                let is_blind = slot.is_field() && self.shown(slot).is_empty();
                let has_number = items.iter().any(|one| one.kind() == "number");
                let is_mixed = items.iter().any(|item| item.kind() != items[0].kind());
                let are_plain =
                    items.iter().all(|item| matches!(item, Value::Number(_) | Value::Text(_)));
                let frame = match items.len() as u32 {
                    0 => EMPTY,
                    length @ 1..=3 if are_plain => [40, 24, 16][length as usize - 1],
                    length => 16 * length,
                };
                let inside = items.iter().map(|item| of_part(item, None).saturating_sub(16));
                let inside: u32 = inside.sum();
                rules.note(Rule::UnlikeExamples, is_blind && has_number);
                frame
                    + inside
                    + REPEAT * repeats(items)
                    + MISFIT * u32::from(is_mixed)
                    + REPEAT * u32::from(!items.is_sorted_by_key(Value::as_number))
            }
            Value::Object(fields) if fields.is_empty() => EMPTY,
            Value::Object(fields) => {
                let of_key = |key: &str| match key {
                    _ if KEYS.contains(&key) => 0,
                    // Every object has these, so they are for a test of just that.
                    "__proto__" | "constructor" | "prototype" => 2 * MISFIT,
                    "" => 2 * MISFIT,
                    _ if self.is_field(key) => 12,
                    _ => self.lexicon.cost(key, [].into_iter()) / 2,
                };
                24 + fields
                    .iter()
                    .map(|(key, one)| of_key(key) + of_part(one, Some(key)))
                    .sum::<u32>()
            }
            _ if value.is_wrapped() => 0,
            Value::Code { code, .. } => match FUNCTIONS.iter().position(|one| **one == **code) {
                Some(0 | 1) => 32,
                turn => 40 + code.len() as u32 / 2 + turn.unwrap_or(0) as u32 / 3,
            },
            Value::Made { from, maker, .. } => {
                let cost = 40 + of_part(from, None);
                let takes =
                    MAKERS.iter().find(|(_, one, _)| one == maker).map_or("", |(.., kind)| kind);
                let are = |fits: fn(&Value) -> bool| {
                    from.kind() == "array" && from.parts().into_iter().all(fits)
                };
                let fits = match takes {
                    "entries" => are(|one| matches!(one, Value::Array(pair) if pair.len() == 2)),
                    "bytes" => {
                        are(|one| one.as_number().is_some_and(|one| one == f64::from(one as u8)))
                    }
                    "array" => are(|_| true),
                    "texts" => are(|one| ["string", "object"].contains(&one.kind())),
                    "string" => from.kind() == "string" || are(|one| one.kind() == "number"),
                    "null" => ["null", "object"].contains(&from.sort()),
                    _ => true,
                };
                rules.note(Rule::Misfit, !fits);
                cost
            }
            Value::Element { props, .. } if props.parts().is_empty() => 24,
            Value::Element { props, .. } => self.cost(props, Slot::default(), rules),
            Value::Spy { arity, then } => {
                32 + 8 * (u32::from(*arity) / 3 + u32::from(*then != Then::Nothing))
            }
            Value::File { content: None, name } => 24 + name.len() as u32,
            Value::File { content: Some(text), .. } => {
                24 + of_part(&Value::Text(text.clone()), None)
            }
            Value::Folder(files) => [56, 40, 40, 48, 64][usize::from(*files).min(4)],
            Value::Var(_) | Value::Graft(..) => 8,
            Value::Stub { answers, .. } => {
                let mut of_answer = |one: &Value| match one {
                    Value::Undefined | Value::Null => 12,
                    _ if one.is_error() => 64,
                    _ => self.cost(one, Slot::default(), rules),
                };
                24 + answers.iter().map(&mut of_answer).sum::<u32>()
            }
            Value::Reply { status, body } if **body == Value::Null => {
                12 + 16 * u32::from(*status != 200) + u32::from(*status > 500)
            }
            Value::Reply { status, body } => {
                self.cost(body, Slot::default(), rules) + if *status == 200 { 8 } else { 32 }
            }
            Value::Moment { ahead, .. } => super::outside::cost_of_time(*ahead),
        }
    }
}

/// For an earlier result, a literal of its kind if there is one.
fn like(value: &Value, kinds: &[String]) -> Option<Value> {
    let Value::Var(step) = value else { return None };
    Some(match kinds.get(*step).map_or("object", String::as_str) {
        signature if signature.starts_with('(') => Value::Done,
        "array" => Value::Array(Vec::new()),
        "arrays" => Value::Array(vec![Value::Array(Vec::new())]),
        "number" => Value::number(1.0),
        "string" => Value::text(""),
        "boolean" => Value::Bool(true),
        "object" | "instance" => return None,
        _ => Value::Undefined,
    })
}

/// The steps whose results it gets as arguments, where those are plain data.
fn data_in(step: &Step, kinds: &[String]) -> impl Iterator<Item = usize> {
    let is_data = |kind: &String| ["string", "array", "arrays", "object"].contains(&&**kind);
    step.uses().filter(move |&used| {
        step.receiver != Value::Var(used) && kinds.get(used).is_some_and(is_data)
    })
}

/// What the text of a program shows.
#[derive(Default)]
pub struct Reading {
    pub cost: u32,
    pub rules: Rules,
    /// How many arguments of the last call break the types or do not fit. A guard may explain one.
    pub wrong: u32,
    /// Whether one of those is wrong by the declared types, or by what the body does with it.
    pub breaks_types: bool,
    /// Whether every argument has a declared type, and keeps to it.
    pub is_typed: bool,
}

impl Knowledge {
    /// `kinds` are those of the steps' results.
    pub fn read(&self, program: &Program, kinds: &[String]) -> Reading {
        let mut all = Reading { is_typed: true, ..Reading::default() };
        for (number, step) in program.0.iter().enumerate() {
            // No test of a guard explains what is wrong with an earlier call.
            all.rules.note(Rule::BreaksTypes, std::mem::take(&mut all.breaks_types));
            all.rules.note(Rule::Misfit, std::mem::take(&mut all.wrong) > 0);
            let target = step.target().map(|target| &self.targets[target]);
            let is_miscalled = matches!((&step.callee, target), (Callee::Function { construct, .. }, Some(target))
                if *construct != (target.kind() == "class"));
            all.cost += if step.is_call() || !program.does(Act::Request) || step.act().is_some() {
                STEP
            } else {
                0
            } + REPEAT * repeats(&step.arguments)
                + 32 * u32::from(is_miscalled)
                + if number + 1 < program.0.len() { self.detour(step) } else { 0 };
            let is_twice = |(at, one): (usize, &Value)| {
                matches!(one, Value::File { .. } | Value::Folder(_))
                    && step.arguments[..at].contains(one)
            };
            all.rules.note(Rule::Misfit, step.arguments.iter().enumerate().any(is_twice));
            all.cost += 32 * u32::from(step.is_given_itself());
            if step.act() == Some(Act::Render) {
                // A test cannot tell which of two equal texts the page shows.
                let texts = step.values().into_iter().filter(|one| one.kind() == "string");
                all.cost += MISFIT * repeats(&Vec::from_iter(texts.cloned()));
            }
            for maker in data_in(step, kinds).filter(|_| step.act() != Some(Act::Request)) {
                // A reader must work out what an earlier call gave, and its own function is no help.
                all.cost += MISFIT;
                all.rules.note(Rule::Misfit, program.0[maker].callee == step.callee);
            }
            let parameters = self.parameters_of(step, kinds);
            // A wrapper that hands on its arguments says nothing of them.
            all.is_typed &= target.zip(parameters.as_ref()).is_some_and(|(target, parameters)| {
                !(is_miscalled || parameters.is_empty() && target.variadic)
            });
            let count = parameters.as_ref().map_or(0, |all| all.len());
            for place in 0..step.arguments.len().max(count) {
                self.read_argument(step, place, parameters.as_deref(), kinds, &mut all);
            }
        }
        let (mut ends, mut spies, mut has_fresh, mut is_hidden) = (0, Vec::new(), false, false);
        let mut texts = Vec::new();
        program.visit(|value| match value {
            Value::Text(text) | Value::File { content: Some(text), .. } => texts.push(&**text),
            Value::Done => ends += 1,
            Value::Spy { .. } => spies.push(value),
            // A reader cannot see what number an earlier call gave.
            Value::Var(_) => {
                is_hidden |= matches!(
                    like(value, kinds),
                    Some(Value::Number(_) | Value::Bool(_) | Value::Undefined)
                )
            }
            other => has_fresh |= other.is_fresh(),
        });
        all.rules = all.rules.and(self.evidence.lexicon.rules(texts));
        all.rules.note(Rule::Misfit, is_hidden && !program.does(Act::Request));
        let is_looked_up = program.0[..program.0.len() - 1].iter().any(Step::registers);
        // One callback may go to several calls of one object, or of one function.
        let is_one = spies.len() < 2 || spies.iter().all(|spy| Some(*spy) == program.shared());
        all.rules.note(Rule::Garbage, has_fresh && !is_looked_up || ends > 1 || !is_one);
        if self.examples.contains(program) {
            let rules = Rules::of([(
                Rule::Misfit,
                program.sites().iter().any(|(site, value)| {
                    value.as_text().is_some() && self.evidence.is_file(self.slot_at(program, site))
                }),
            )]);
            return Reading {
                cost: all.cost.min(STEP + all.cost / 2),
                rules,
                ..Reading::default()
            };
        }
        all
    }

    /// Whether its text gives no reason to doubt it.
    pub fn is_fair(&self, program: &Program) -> bool {
        self.read(program, &[]).rules.grade() == Grade::Sound
    }

    /// `parameters` are None where nothing is known of them.
    fn read_argument(
        &self,
        step: &Step,
        place: usize,
        parameters: Option<&[Parameter]>,
        kinds: &[String],
        all: &mut Reading,
    ) {
        let (target, given) = (step.target().map(|one| &self.targets[one]), &step.arguments);
        let parameter = parameters.and_then(|all| parameter::at(all, place));
        let slot = Slot::of(step, place, parameter);
        let is_declared = parameter.is_some_and(|one| one.declared);
        let mut rules = Rules::default();
        let mut spelling = || given.get(place).map(|one| self.evidence.cost(one, slot, &mut rules));
        all.cost += step.cost_of(place).or_else(&mut spelling).unwrap_or(0);
        let is_exact = parameter.is_some_and(|one| one.declared && self.types.is_exact(&one.ty));
        all.rules =
            all.rules.and(if is_exact { rules.without(Rule::UnlikeExamples) } else { rules });
        let Some(parameters) = parameters else { return };
        // Where options may be left out, the callback comes earlier.
        let callback = given.len().checked_sub(1).filter(|&last| {
            given[last].kind() == "function"
                && parameters.last().is_some_and(|one| one.ty.is_function())
        });
        let Some(parameter) = parameter else {
            let is_spare = !target.is_some_and(|one| one.variadic);
            all.is_typed = false;
            all.cost += MISFIT * u32::from(is_spare);
            // Nothing but its code says what an unlisted function takes.
            return all
                .rules
                .note(if target.is_some() { Rule::UnusedInput } else { Rule::Misfit }, is_spare);
        };
        let value = match given.get(place) {
            None | Some(Value::Undefined) if parameter.optional => {
                all.is_typed &= !parameter.presumed;
                return;
            }
            _ if callback.is_some_and(|at| place >= at && given.len() < parameters.len())
                && callback
                    .is_some_and(|at| parameters[at].may_lack || parameters[at].optional) =>
            {
                all.is_typed = false;
                return;
            }
            None => {
                // Typed tests must keep to the types, whatever the examples do.
                let is_usual = self.is_often_omitted(step, place, parameter)
                    && !(is_declared && self.outside.style.typescript);
                let is_provided = is_usual || parameter.may_lack && !is_declared;
                all.is_typed = false;
                all.breaks_types |= is_declared && !is_provided;
                all.wrong += u32::from(!is_provided && (place == 0 || parameter.firm));
                all.rules.note(Rule::MissingArgument, !is_provided);
                all.cost += if place == 0 || !is_usual { 2 * EMPTY } else { 8 };
                return;
            }
            Some(value) => value,
        };
        // One who has nothing for the last argument leaves it out.
        all.rules.note(Rule::MissingArgument, place > 0 && given[place..] == [Value::Undefined]);
        // What only the function itself passes, such as a depth, comes after what examples do.
        let most = step.target().and_then(|one| self.evidence.most.get(&one));
        all.rules.note(
            Rule::Misfit,
            most.is_some_and(|most| place > *most || place == *most && !parameter.optional)
                && !is_declared
                && target.is_some_and(|one| one.calls_itself),
        );
        let stand_in = like(value, kinds);
        let (plain, ty) = (stand_in.as_ref().unwrap_or(value), &parameter.ty);
        let is_instance =
            matches!(value, Value::Var(at) if kinds.get(*at).is_some_and(|one| one == "instance"));
        let is_shown = !is_declared && self.evidence.shows_kind(slot, plain.kind());
        let fits = match value {
            Value::Done => {
                place + 1 == given.len() && parameter.may_end() && self.types.allows(ty, plain)
            }
            Value::Null if !is_declared => !ty.is_function(),
            Value::File { .. } | Value::Folder(_) if self.evidence.is_file(slot) => true,
            _ => is_shown || self.types.allows(ty, plain),
        };
        let is_sure = parameter.firm || *value == Value::Done;
        let is_no_setting = |(key, field): &(Text, Value)| {
            let number = field.as_number().filter(|one| *one < 0.0 || one.fract() > 0.0);
            number.is_some_and(|one| Parameter::named(key, false).is_no_amount(one))
        };
        let is_no_amount = value.as_number().is_some_and(|one| parameter.is_no_amount(one))
            || matches!(value, Value::Object(fields) if fields.iter().any(is_no_setting));
        let is_mute = parameter.wants_answer && value.gives_nothing();
        all.breaks_types |= !fits && is_sure;
        all.wrong += u32::from(!fits || is_no_amount);
        let is_too_grand =
            is_instance && self.types.wants_data(ty) && !self.evidence.may_take(slot, "object");
        // Of a record that no example shows, the body reads certain fields, and this has none of them.
        let is_unread = !is_declared
            && !parameter.optional
            && self.evidence.shown(slot).is_empty()
            && matches!((ty, value), (Type::Record(read), Value::Object(given))
                if !read.is_empty() && !given.is_empty()
                    && given.iter().all(|(key, _)| read.iter().all(|(name, ..)| name != key)));
        all.rules.note(Rule::Misfit, is_mute || is_too_grand || is_unread);
        let is_second_best =
            parameter.usual().is_some_and(|usual| !self.types.allows(usual, plain));
        all.cost += MISFIT * u32::from(!fits) + 24 * u32::from(is_second_best && !is_shown);
        // Arrays and other iterables are one type, and one such as `object` says nothing of the fields.
        let is_vague = matches!(value, Value::Made { .. })
            && self.types.allows(ty, &Value::Array(Vec::new()))
            || *self.types.open(ty) == Type::Record(Vec::new()) && !value.parts().is_empty();
        all.is_typed &= is_declared && fits && !is_vague && value.stands_alone();
    }

    /// What it costs to make a value by this step. A reader knows the class, the package's main
    /// function, and what the docs use.
    pub fn detour(&self, step: &Step) -> u32 {
        match step.target().map(|target| &self.targets[target]) {
            _ if step.callee == Callee::Invoke || step.act().is_some() => 0,
            _ if step.target().is_some_and(|one| self.evidence.fewest.contains_key(&one)) => 0,
            Some(one) if one.is_free() && (one.kind() == "class" || !one.code.contains('.')) => 8,
            _ => 24,
        }
    }

    /// How many arguments are wrong, spare or missing.
    fn faults(&self, form: &[Parameter], step: &Step, kinds: &[String]) -> usize {
        let is_wrong =
            |&place: &usize| match (parameter::at(form, place), step.arguments.get(place)) {
                (Some(one), None | Some(Value::Undefined)) if one.optional => false,
                (Some(one), Some(value)) => {
                    !self.types.allows(&one.ty, like(value, kinds).as_ref().unwrap_or(value))
                }
                _ => true,
            };
        (0..form.len().max(step.arguments.len())).filter(is_wrong).count()
    }

    /// Those of the overload that suits the step best.
    pub fn parameters_of(&self, step: &Step, kinds: &[String]) -> Option<Rc<[Parameter]>> {
        match step {
            Step { callee: Callee::Invoke, receiver: Value::Var(maker), .. } => {
                Some(self.parameters(kinds.get(*maker)?))
            }
            _ => match Some(self.forms(&step.callee)).filter(|_| step.is_call())? {
                [only] => Some(only.clone()),
                forms => forms.iter().min_by_key(|form| self.faults(form, step, kinds)).cloned(),
            },
        }
    }
}
