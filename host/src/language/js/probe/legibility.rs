//! How hard a program is to read, and the rules that its text alone shows to apply.

use std::rc::Rc;

use super::cost::{EMPTY, MISFIT, REPEAT, repeats};
use super::evidence::Slot;
use super::knowledge::Knowledge;
use super::outside::Act;
use super::parameter::{self, Parameter};
use super::program::{Callee, Program, Step};
use super::types::Type;
use super::value::{Text, Value};
use crate::probe::{Grade, Rule, Rules};

const STEP: u32 = 40;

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
