//! How hard a program is to read, and the programs that are one step plainer.
//!
//! The plainest value is the one that a person would choose, such as 2, 'apple' or [1, 2, 3].
//! It is not the smallest, such as 0, '' or [].

use super::knowledge::Knowledge;
use super::program::{Callee, Program, Value};
use super::values::{FUNCTIONS, WORDS};

const STEP: u32 = 5;

fn repeats(values: &[Value]) -> u32 {
    (1..values.len()).filter(|&place| values[..place].contains(&values[place])).count() as u32
}

fn cost(value: &Value) -> u32 {
    match value {
        Value::Undefined => 9,
        Value::Null => 8,
        Value::Bool(_) => 3,
        Value::Number(bits) => match f64::from_bits(*bits) {
            number if !number.is_finite() => 12,
            number if number.fract() == 0.0 && (1.0..=10.0).contains(&number) => 2,
            number => 2 + number.to_string().len().clamp(2, 24) as u32 - u32::from(number != 0.0 && number.abs() <= 100.0),
        },
        Value::Text(text) if WORDS.contains(&&**text) => 2 + text.len() as u32 / 8,
        Value::Text(text) => {
            let odd = text.chars().filter(|c| !c.is_ascii_alphanumeric()).count();
            let is_mixed = text.chars().skip(1).any(char::is_uppercase);
            (if text.is_empty() { 5 } else { 3 + text.len() / 4 + odd + usize::from(is_mixed) }) as u32
        }
        Value::Array(items) => {
            let is_mixed = items.iter().any(|item| item.kind() != items[0].kind());
            let are_plain = items.iter().all(|item| matches!(item, Value::Number(_) | Value::Text(_)));
            let bits = |item: &Value| if let Value::Number(bits) = item { f64::from_bits(*bits) } else { 0.0 };
            let frame = match items.len() as u32 {
                0 => 7,
                length @ 1..=3 if are_plain => [5, 3, 2][length as usize - 1],
                length => 2 * length,
            };
            let inside: u32 = items.iter().map(|item| cost(item).saturating_sub(2)).sum();
            frame + inside + repeats(items) + 10 * u32::from(is_mixed) + u32::from(!items.is_sorted_by_key(bits))
        }
        Value::Object(fields) if fields.is_empty() => 4,
        Value::Object(fields) => 3 + fields.iter().map(|(_, value)| if value.kind() == "boolean" { 2 } else { 1 + cost(value) }).sum::<u32>(),
        Value::Code { code, .. } => 5 + code.len() as u32 / 16,
        Value::Made { from, .. } => 5 + cost(from),
        Value::Spy { arity, next } => 4 + u32::from(*arity) / 3 + u32::from(*next),
        Value::Done | Value::Fresh { .. } => 3,
        Value::File { content, .. } => 4 + content.as_ref().map_or(1, |text| text.len() as u32 / 10),
        Value::Folder(files) => [7, 5, 5, 6, 8][usize::from(*files)],
        Value::Var(_) | Value::Graft(..) => 1,
    }
}

/// Decides between values of the same cost.
pub fn letters(value: &Value) -> u32 {
    match value {
        Value::Text(text) if !WORDS.contains(&&**text) => text.len() as u32,
        _ => 0,
    }
}

#[derive(Default)]
pub struct Plainness {
    pub cost: u32,
    /// Whether an argument is missing or wrong by the declared types.
    pub breaks_types: bool,
    /// Whether every argument has a declared type.
    pub is_typed: bool,
}

impl Knowledge {
    /// `kinds` are those of the steps' results.
    pub fn plainness(&self, program: &Program, kinds: &[String]) -> Plainness {
        let mut all = Plainness { is_typed: true, ..Plainness::default() };
        let like = |value: &Value| match value {
            Value::Var(step) => match kinds.get(*step).map_or("object", String::as_str) {
                "function" => Value::Done,
                "array" => Value::Array(Vec::new()),
                "number" => Value::number(1.0),
                "string" => Value::text(""),
                "boolean" => Value::Bool(true),
                "object" => value.clone(),
                _ => Value::Undefined,
            },
            other => other.clone(),
        };
        for step in &program.0 {
            let of_arguments = step.arguments.iter().map(cost).sum::<u32>() + repeats(&step.arguments);
            let is_literal = !step.arguments.is_empty() && step.arguments.iter().all(Value::stands_alone);
            if is_literal && self.examples.contains(&(step.callee.clone(), step.arguments.clone())) {
                all.cost += STEP + of_arguments / 3;
                all.is_typed = false;
                continue;
            }
            all.cost += STEP + of_arguments;
            let Some(target) = step.target().map(|target| &self.targets[target]).filter(|_| step.is_call()) else {
                all.is_typed = false;
                continue;
            };
            if let Callee::Function { construct, .. } = step.callee {
                all.cost += 4 * u32::from(construct != (target.kind() == "class"));
            }
            for place in 0..step.arguments.len().max(target.parameters.len()) {
                let (parameter, argument) = (target.parameter(place), step.arguments.get(place));
                let (fits, fine) = match (parameter, argument) {
                    (Some(parameter), None | Some(Value::Undefined)) if parameter.optional => (true, 0),
                    (Some(parameter), Some(value)) => (self.types.allows(&parameter.wish, &like(value)), 9),
                    (Some(_), None) => (false, if place == 0 { 7 } else { 1 }),
                    (None, _) => (target.variadic, 8),
                };
                let declared = parameter.is_some_and(|parameter| parameter.declared);
                all.cost += u32::from(!fits) * (fine + 6 * u32::from(declared));
                all.breaks_types |= !fits && declared;
                all.is_typed &= declared || argument.is_none() && fits;
            }
        }
        all
    }
}

fn plainer(value: &Value) -> Vec<Value> {
    fn less<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
        (0..items.len()).map(|gone| [&items[..gone], &items[gone + 1..]].concat())
    }
    let counting = |length: usize| Value::Array((1..=length).map(|number| Value::number(number as f64)).collect());
    let mut others = vec![Value::number(2.0), Value::number(3.0), Value::text(WORDS[0]), Value::text(WORDS[1]), Value::Bool(true)];
    match value {
        Value::Number(bits) => {
            let number = f64::from_bits(*bits);
            let round = [number.round(), (number * 10.0).round() / 10.0, number.abs(), (number / 10.0).round(), 1.0, 5.0, 10.0, 0.0, -1.0, 0.5];
            others.extend(round.map(|near| Value::number(near + 0.0)));
        }
        Value::Text(text) => {
            let chars: Vec<_> = text.chars().collect();
            let (first, second) = chars.split_at(chars.len() / 2);
            let shorter = [first.to_vec(), second.to_vec()].into_iter().chain(less(&chars).take(24));
            others.extend(shorter.map(|chars| Value::text(&String::from_iter(chars))));
            others.push(Value::text(&text.to_lowercase()));
        }
        Value::Array(items) => others.extend(less(items).map(Value::Array).chain([items.len(), 3].map(counting))),
        Value::Object(fields) => others.extend(less(fields).map(Value::Object)),
        Value::Folder(files) => others.extend((0..*files).map(Value::Folder)),
        Value::Var(_) => others.extend([counting(3), Value::code("Function", FUNCTIONS[1])]),
        _ if value.kind() == "function" => {
            others.extend([Value::Done, Value::Spy { arity: 1, next: false }, Value::Spy { arity: 2, next: false }]);
            others.extend(FUNCTIONS[..4].iter().map(|code| Value::code("Function", code)));
        }
        _ => {}
    }
    others.extend(value.parts().into_iter().cloned());
    let measure = |value: &Value| (cost(value), letters(value));
    others.retain(|other| measure(other) < measure(value) || matches!(value, Value::Var(_)) || *other == Value::Bool(true) && other != value);
    others
}

pub fn simpler(program: &Program, values_too: bool) -> Vec<Program> {
    let (mut all, last) = (Vec::new(), program.0.len() - 1);
    for (number, step) in program.0.iter().enumerate() {
        let is_used = program.0.iter().any(|other| other.uses().any(|used| used == number));
        if number == last && last > 0 {
            all.push(Program(program.0[..last].to_vec()));
        } else if number < last {
            let earlier = step.uses().map(Value::Var);
            all.extend(earlier.chain((!is_used).then_some(Value::Undefined)).map(|instead| program.without(number, &instead)));
        }
        for place in (0..step.arguments.len()).filter(|_| step.is_call()) {
            let mut shorter = program.clone();
            shorter.0[number].arguments.remove(place);
            all.push(shorter);
        }
    }
    for (site, value) in program.sites() {
        let is_less = |other: &Value| value.kind() == "object" && other.kind() == "object" || value.kind() == "result" && other.kind() == "number";
        all.extend(plainer(value).into_iter().filter(|other| values_too || is_less(other)).map(|other| program.with(&site, other)));
    }
    all.into_iter().map(Program::settle).collect()
}
