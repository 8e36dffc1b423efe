//! How hard a program is to read.
//!
//! The plainest value is the one that a person would choose, such as 2, 'apple' or [1, 2, 3].
//! It is not the smallest, such as 0, '' or [].

use std::rc::Rc;

use super::knowledge::Knowledge;
use super::parameter::{self, Parameter};
use super::program::{Callee, Program, Step, Then, Value};
use super::types::Type;
use super::values::{FUNCTIONS, KEYS, WORDS};
use super::vocabulary::Vocabulary;

const STEP: u32 = 5;

/// For an argument that is not what its parameter seems to be for.
pub const MISFIT: u32 = 9;

/// For a text that is no URL, say, where the name asks for one. It outweighs the length of a sample.
const OUT_OF_FORMAT: u32 = 12;

fn repeats(values: &[Value]) -> u32 {
    (1..values.len()).filter(|&place| values[..place].contains(&values[place])).count() as u32
}

/// The places in a text where a reader expects a word and finds none, as on both sides of `=`.
pub fn gaps(text: &str) -> Vec<usize> {
    let is_divider = |c: char| "=&,;:|./?#".contains(c);
    let is_gap = |&at: &usize| {
        let (before, after) = text.split_at(at);
        let piece = after.split(|c| is_divider(c) || c == '[').next().unwrap_or_default();
        before.ends_with(is_divider) && !piece.contains(char::is_alphanumeric)
            || before.is_empty() && piece.is_empty()
    };
    let places = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    places.filter(is_gap).filter(|_| !text.is_empty() && !text.contains("://")).collect()
}

/// What the docs show is easier to read than its length says.
pub fn cost(value: &Value, words: &Vocabulary) -> u32 {
    let own = written_cost(value, words);
    let is_blank = value.parts().is_empty() && matches!(value, Value::Array(_) | Value::Object(_));
    let may_be_shown =
        own > 3 && !is_blank && matches!(value.kind(), "string" | "array" | "object");
    if may_be_shown && words.shows(value) { 3 + own / 4 } else { own }
}

fn written_cost(value: &Value, words: &Vocabulary) -> u32 {
    let cost = |part| cost(part, words);
    match value {
        Value::Undefined => 9,
        Value::Null => 6,
        Value::Bool(_) | Value::Member { .. } => 3,
        Value::Number(bits) => match f64::from_bits(*bits) {
            number if !number.is_finite() => 8,
            number if number.fract() == 0.0 && (1.0..=10.0).contains(&number) => 2,
            number => {
                2 + super::code::number(number).len().clamp(2, 24) as u32
                    - u32::from(number != 0.0 && number.abs() <= 100.0)
            }
        },
        Value::Text(text) if WORDS.contains(&&**text) => 2 + text.len() as u32 / 8,
        Value::Text(text) if words.has(text) => 3,
        Value::Text(text) => {
            let odd = text.chars().filter(|c| !c.is_ascii_alphanumeric()).count();
            let is_mixed = text.chars().skip(1).any(char::is_uppercase);
            // So that no number is plainer as a text.
            let digits = text.chars().filter(char::is_ascii_digit).count().min(4);
            let runs = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|run| !run.is_empty());
            let spelling = runs.map(|run| {
                if WORDS.contains(&run) || words.has(run) { 1 } else { 3 + run.len() / 2 }
            });
            let marks =
                odd + digits + usize::from(is_mixed) + text.len() / 16 + 2 * gaps(text).len();
            (if text.is_empty() { 6 } else { 4 + spelling.sum::<usize>() / 2 + marks }) as u32
        }
        Value::Array(items) => {
            let is_mixed = items.iter().any(|item| item.kind() != items[0].kind());
            let are_plain =
                items.iter().all(|item| matches!(item, Value::Number(_) | Value::Text(_)));
            let bits = |item: &Value| {
                if let Value::Number(bits) = item { f64::from_bits(*bits) } else { 0.0 }
            };
            let frame = match items.len() as u32 {
                0 => 7,
                length @ 1..=3 if are_plain => [5, 3, 2][length as usize - 1],
                length => 2 * length,
            };
            let inside: u32 = items.iter().map(|item| cost(item).saturating_sub(2)).sum();
            frame
                + inside
                + repeats(items)
                + 10 * u32::from(is_mixed)
                + u32::from(!items.is_sorted_by_key(bits))
        }
        Value::Object(fields) if fields.is_empty() => 6,
        Value::Object(fields) => {
            3 + fields
                .iter()
                .map(|(key, value)| match (KEYS.contains(&&**key), value.kind()) {
                    (true, _) => cost(value),
                    (_, "boolean") => 3,
                    _ => 2 + cost(value),
                })
                .sum::<u32>()
        }
        Value::Code { code, .. } if FUNCTIONS[..2].contains(&&**code) => 4,
        Value::Code { code, .. } => 5 + code.len() as u32 / 16,
        Value::Made { from, .. } => 5 + cost(from),
        Value::Spy { arity, then } => 4 + u32::from(*arity) / 3 + u32::from(*then != Then::Nothing),
        Value::Done | Value::Fresh { .. } => 3,
        Value::File { content, .. } => {
            4 + content
                .as_ref()
                .map_or(0, |text| 1 + u32::from(text.is_empty() || text.contains('\n')))
        }
        Value::Folder(files) => [7, 5, 5, 6, 8][usize::from(*files)],
        Value::Var(_) | Value::Graft(..) => 1,
    }
}

/// The number that a text holds, whatever stands around it.
pub fn number_in(text: &str) -> Option<f64> {
    text.trim_matches(|c: char| !c.is_ascii_digit() && c != '-').parse().ok()
}

/// Decides between values of the same cost.
pub fn letters(value: &Value) -> u32 {
    match value {
        Value::Text(text) if !WORDS.contains(&&**text) => text.len() as u32,
        Value::Code { code, .. } => {
            FUNCTIONS.iter().position(|one| **one == **code).unwrap_or(0) as u32 / 3
        }
        Value::Number(bits) => {
            let number = f64::from_bits(*bits);
            u32::from(number > 3.0) + u32::from(number.fract() != 0.0 && number != 0.5)
        }
        Value::Object(fields) => {
            fields.iter().filter(|(key, _)| !KEYS.contains(&&**key)).count() as u32
        }
        _ => 0,
    }
}

/// For an earlier result, a literal of its kind if there is one.
fn like(value: &Value, kinds: &[String]) -> Value {
    let Value::Var(step) = value else { return value.clone() };
    match kinds.get(*step).map_or("object", String::as_str) {
        signature if signature.starts_with('(') => Value::Done,
        "array" => Value::Array(Vec::new()),
        "arrays" => Value::Array(vec![Value::Array(Vec::new())]),
        "number" => Value::number(1.0),
        "string" => Value::text(""),
        "boolean" => Value::Bool(true),
        "object" | "instance" => value.clone(),
        _ => Value::Undefined,
    }
}

#[derive(Default)]
pub struct Plainness {
    pub cost: u32,
    /// Whether an argument is missing or wrong, by the declared types or by what is done with it.
    pub breaks_types: bool,
    /// Whether that is so of a call before the last, which no test of a guard explains.
    pub breaks_early: bool,
    /// Whether an earlier result is passed where it is of no use.
    pub wastes_result: bool,
    /// How many arguments are not what their parameters seem to be for.
    pub misfits: u32,
    /// How many of those are the program's own functions, where only a name asked for something else.
    pub unasked_functions: u32,
    /// Whether every argument has a declared type.
    pub is_typed: bool,
}

impl Knowledge {
    /// `kinds` are those of the steps' results.
    pub fn plainness(&self, program: &Program, kinds: &[String]) -> Plainness {
        let mut all = Plainness { is_typed: true, ..Plainness::default() };
        let like = |value: &Value| like(value, kinds);
        for step in &program.0 {
            all.breaks_early = all.breaks_types;
            let of_arguments =
                step.arguments.iter().map(|value| cost(value, &self.words)).sum::<u32>()
                    + repeats(&step.arguments)
                    + 4 * u32::from(step.is_given_itself());
            let is_literal =
                !step.arguments.is_empty() && step.arguments.iter().all(Value::stands_alone);
            if is_literal
                && std::ptr::eq(step, program.last())
                && self.examples.contains(&(step.callee.clone(), step.arguments.clone()))
            {
                all.cost += STEP + of_arguments / 3;
                all.is_typed = false;
                continue;
            }
            let target = step.target().map(|target| &self.targets[target]);
            let detour = if std::ptr::eq(step, program.last()) { 0 } else { self.detour(step) };
            let is_done_twice = matches!(step.receiver, Value::Var(maker)
                if program.0[maker].target().zip(target).is_some_and(|(first, own)| own.wraps(&self.targets[first])));
            all.cost += STEP + of_arguments + detour + 12 * u32::from(is_done_twice);
            all.is_typed &= target.is_some()
                && (step.receiver == Value::Undefined || like(&step.receiver) != Value::Undefined);
            let Some(parameters) = self.parameters_of(step, kinds) else { continue };
            if let (Callee::Function { construct, .. }, Some(target)) = (&step.callee, target) {
                let is_miscalled = *construct != (target.kind() == "class");
                all.cost += 4 * u32::from(is_miscalled);
                all.is_typed &= !is_miscalled;
            }
            // A wrapper that hands on its arguments says nothing of them.
            all.is_typed &= !(parameters.is_empty() && target.is_some_and(|one| one.variadic));
            // Where options may be left out, the callbacks come earlier.
            let is_shifted = parameters.iter().zip(&step.arguments).any(|(one, value)| {
                matches!(&one.ty, Type::OneOf(kinds) if kinds.iter().any(Type::is_function))
                    && value.kind() == "function"
            }) && parameters.last().is_some_and(Parameter::may_end);
            for place in 0..step.arguments.len().max(parameters.len()) {
                let (parameter, argument) =
                    (parameter::at(&parameters, place), step.arguments.get(place));
                let declared = parameter.is_some_and(|parameter| parameter.declared);
                let (fits, fine) = match (parameter, argument) {
                    (Some(parameter), None | Some(Value::Undefined)) if parameter.optional => {
                        (true, 0)
                    }
                    (Some(one), Some(Value::Null)) if !declared => {
                        (!one.ty.is_function() || place + 1 < step.arguments.len(), 9)
                    }
                    (_, Some(Value::Done))
                        if place + 1 < step.arguments.len()
                            || parameter.is_some_and(|one| !one.may_end() && !is_shifted) =>
                    {
                        all.breaks_types = true;
                        (false, 9)
                    }
                    (Some(_), _)
                        if is_shifted
                            && argument.is_none_or(|value| like(value).kind() == "function") =>
                    {
                        (true, 0)
                    }
                    (Some(parameter), Some(value)) => {
                        (self.types.allows(&parameter.ty, &like(value)), MISFIT)
                    }
                    (Some(_), None) if place == 0 => (false, 7),
                    (Some(one), None) => (false, if one.may_lack { 1 } else { 5 }),
                    (None, _) => (target.is_some_and(|target| target.variadic), 8),
                };
                // With no types, a listed function's later parameters are often optional.
                let is_sure = declared
                    || parameter
                        .is_some_and(|one| one.firm && (argument.is_some() || target.is_none()));
                let wants_fields = |one: &Parameter| match self.types.open(&one.ty) {
                    Type::Record(fields) => !one.optional && !fields.is_empty(),
                    other => *other == Type::Any || self.types.wants_data(other),
                };
                let is_blank = parameter.is_some_and(wants_fields)
                    && argument == Some(&Value::Object(Vec::new()));
                all.cost +=
                    u32::from(!fits) * (fine + 6 * u32::from(is_sure)) + 4 * u32::from(is_blank);
                all.breaks_types |= !fits && is_sure;
                // What the package made has a part of its own to play.
                let is_borrowed = matches!(argument, Some(Value::Var(_)))
                    && parameter.is_some_and(|one| Type::by_name(&one.name) == Type::Function);
                let holds_itself = parameter.is_some_and(|one| one.ty == Type::Any && one.firm)
                    && matches!(argument, Some(one @ Value::Var(_)) if *one == step.receiver);
                // A reader cannot see what number an earlier call gave.
                let is_hidden = argument.is_some_and(|one| {
                    one.kind() == "result" && matches!(like(one).kind(), "number" | "boolean")
                });
                let is_too_grand = parameter
                    .is_some_and(|one| one.declared && self.types.wants_data(&one.ty))
                    && matches!(argument, Some(Value::Var(step)) if kinds.get(*step).is_some_and(|kind| kind == "instance"));
                let follows_list = matches!(step.arguments.first(), Some(Value::Array(_)));
                let is_no_amount = matches!((parameter, argument), (Some(one), Some(Value::Number(bits)))
                    if one.is_no_amount(f64::from_bits(*bits), follows_list));
                let usual = parameter.and_then(Parameter::usual);
                let is_second_best = usual
                    .zip(argument)
                    .is_some_and(|(usual, value)| !self.types.allows(usual, &like(value)));
                all.cost += 4 * u32::from(is_hidden) + u32::from(is_second_best);
                all.misfits += u32::from(
                    !fits && argument.is_some()
                        || is_borrowed
                        || holds_itself
                        || is_hidden
                        || is_too_grand
                        || is_no_amount,
                );
                let is_function = argument.is_some_and(|one| one.kind() == "function");
                all.unasked_functions +=
                    u32::from(!fits && !is_sure && parameter.is_some() && is_function);
                if let (Some(format), Some(Value::Text(text))) =
                    (parameter.and_then(|one| one.format), argument)
                {
                    all.cost +=
                        if format.matches(text) || self.words.shows(&Value::Text(text.clone())) {
                            0
                        } else {
                            OUT_OF_FORMAT
                        };
                }
                // A type that allows anything leaves it to the name.
                if let (Some(one), Some(value)) = (parameter, argument)
                    && one.ty == Type::Any
                    && value.stands_alone()
                    && !one.rest
                    && !self.types.allows(&Type::by_name(&one.name), value)
                {
                    all.cost += 7;
                }
                all.wastes_result |= matches!(argument, Some(Value::Var(step)) if kinds.get(*step).is_some_and(|kind| kind == "undefined"));
                all.wastes_result |= !fits
                    && (is_sure || parameter.is_none())
                    && argument.is_some_and(|value| !value.stands_alone());
                // Arrays and other iterables are one type, so a set may not be what was declared.
                all.is_typed &= !matches!(argument, Some(Value::Made { .. }))
                    || !parameter
                        .is_some_and(|one| self.types.allows(&one.ty, &Value::Array(Vec::new())));
                // A type such as `object` says nothing of the fields.
                let is_open =
                    |one: &Parameter| *self.types.open(&one.ty) == Type::Record(Vec::new());
                let is_plain = |one: &&Value| matches!(one, Value::Text(_) | Value::Number(_));
                all.is_typed &= (declared
                    || argument.is_none() && fits && !parameter.is_some_and(|one| one.presumed))
                    && (!parameter.is_some_and(is_open)
                        || argument.is_none_or(|one| one.parts().iter().all(is_plain)));
            }
        }
        let count = |is_one: fn(&Value) -> bool| {
            program.0.iter().flat_map(Step::values).filter(|value| is_one(value)).count()
        };
        let (ends, spies) = (
            count(|value| *value == Value::Done),
            count(|value| matches!(value, Value::Spy { .. })),
        );
        let is_looked_up = (0..program.0.len() - 1).any(|step| program.0[step].registers());
        all.wastes_result |= !is_looked_up && count(Value::is_fresh) > 0;
        // One function may be called twice over, with the same callback.
        let is_repeat = |step: &&Step| step.callee == Callee::Invoke && *step == program.last();
        let is_spy = |value: &Value| matches!(value, Value::Spy { .. });
        let is_shared =
            || program.sharing().is_some_and(|(one, rest)| is_spy(&one) && !rest.has(is_spy));
        all.breaks_types |=
            ends > 1 || spies > program.0.iter().filter(is_repeat).count().max(1) && !is_shared();
        if self.whole_examples.contains(program) {
            all.cost = all.cost.min(STEP + all.cost / 3);
            (all.misfits, all.unasked_functions) = (0, 0);
        }
        all
    }

    /// What it costs to make a value by this step. A reader knows the class, the package's main
    /// function, and what the docs use.
    pub fn detour(&self, step: &Step) -> u32 {
        match step.target().map(|target| &self.targets[target]) {
            _ if step.callee == Callee::Invoke => 0,
            Some(one) if one.is_free() && (one.kind() == "class" || !one.code.contains('.')) => 0,
            Some(one) if !one.function.usages.is_empty() => 2,
            _ => 3,
        }
    }

    /// How many arguments are wrong, spare or missing.
    fn faults(&self, form: &[Parameter], step: &Step, kinds: &[String]) -> usize {
        let is_wrong =
            |&place: &usize| match (parameter::at(form, place), step.arguments.get(place)) {
                (Some(one), None | Some(Value::Undefined)) if one.optional => false,
                (Some(one), Some(value)) => !self.types.allows(&one.ty, &like(value, kinds)),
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
