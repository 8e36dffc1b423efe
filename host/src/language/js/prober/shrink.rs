//! The programs that are one step plainer than a given one.

use std::rc::Rc;

use super::knowledge::{Knowledge, Role, Shape};
use super::parameter::Parameter;
use super::plainness::{cost, gaps, letters, number_in};
use super::program::{Access, Callee, Program, Step, Then, Value};
use super::values::{DATES, FIRST_ANSWERING, FUNCTIONS, KEYS, WORDS};
use super::vocabulary::Vocabulary;
use crate::probe::formats::Format;

const MOST_LOOKS: usize = 6;

impl Knowledge {
    /// Each has a plain value of the right kind in place of an argument that is wrong or missing.
    pub fn mended(&self, program: &Program, kinds: &[String]) -> Vec<Program> {
        let mut all = Vec::new();
        for (number, step) in program.0.iter().enumerate() {
            for (place, Parameter { ty, optional, format, .. }) in
                self.parameters_of(step, kinds).iter().flat_map(|all| all.iter()).enumerate()
            {
                let is_wrong = step
                    .arguments
                    .get(place)
                    .map_or(place == step.arguments.len() && !optional, |value| {
                        !self.types.allows(ty, value)
                    });
                let is_unlike = |format: &&Format| matches!(step.arguments.get(place), Some(Value::Text(text)) if *text != format.samples[0].into());
                let samples = format.filter(is_unlike).into_iter().flat_map(|one| one.samples);
                let plainest = ty.plainest().into_iter().filter(|_| is_wrong);
                all.extend(plainest.chain(samples.map(|one| Value::text(one))).map(|value| {
                    let mut mended = program.clone();
                    mended.0[number]
                        .arguments
                        .splice(place..step.arguments.len().min(place + 1), [value]);
                    mended.settle()
                }));
            }
        }
        for (site, value) in program.sites() {
            match value {
                Value::Object(fields) if fields.is_empty() => all.extend(
                    self.words
                        .objects
                        .iter()
                        .take(6)
                        .map(|shown| program.with(&site, shown.clone())),
                ),
                Value::Object(fields) => {
                    for (place, (key, field)) in fields.iter().enumerate() {
                        let (inner, shown) =
                            ([&site[..], &[place]].concat(), self.words.instead(key, field));
                        all.extend(
                            shown.iter().map(|one| program.with(&inner, one.clone()).settle()),
                        );
                    }
                }
                Value::Spy { arity, then: Then::Nothing } => {
                    let others = (0..3).filter(|other| other != arity);
                    all.extend(others.map(|arity| {
                        program.with(&site, Value::Spy { arity, then: Then::Nothing })
                    }));
                }
                _ => {}
            }
        }
        all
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
        all.into_iter().filter_map(super::vary::bounded).collect()
    }
}

/// For a last call that is a method's and shows nothing: each way to look at its receiver afterwards.
pub fn observed(
    known: &Knowledge,
    program: &Program,
    shapes: &[Option<Rc<Shape>>],
) -> Vec<Program> {
    let Value::Var(receiver) = program.last().receiver else { return Vec::new() };
    let members = shapes.get(receiver).into_iter().flatten().flat_map(|shape| &shape.members);
    let is_allowed = |target: usize| known.targets[target].role != Role::Excluded;
    let fields = members.filter(|one| one.signature.is_none() && one.target.is_none_or(is_allowed));
    let looks = fields.take(MOST_LOOKS).map(|one| Step {
        callee: Callee::Member { key: one.key.clone(), access: Access::Get, target: one.target },
        receiver: Value::Var(receiver),
        arguments: Vec::new(),
    });
    looks
        .filter_map(|look| super::vary::bounded(Program([&program.0[..], &[look]].concat())))
        .collect()
}

/// With a plain word for each run of letters.
fn reworded(text: &[char]) -> String {
    let mut words = WORDS[..3].iter().cycle();
    let runs = text.chunk_by(|one, next| one.is_ascii_alphabetic() == next.is_ascii_alphabetic());
    runs.map(|run| match run[0].is_ascii_alphabetic().then(|| words.next()).flatten() {
        Some(word) => (*word).to_owned(),
        None => String::from_iter(run),
    })
    .collect()
}

/// With a word in each of these gaps. Those before the same mark get the same one.
fn filled(text: &str, gaps: &[usize]) -> String {
    let (mut whole, mark) = (text.to_owned(), |at: usize| text[at..].chars().next());
    let mut marks = Vec::new();
    for &at in gaps {
        if !marks.contains(&mark(at)) {
            marks.push(mark(at));
        }
    }
    for &at in gaps.iter().rev() {
        let turn = marks.iter().position(|one| *one == mark(at)).unwrap_or(0);
        whole.insert_str(at, WORDS[turn % 3]);
    }
    whole
}

fn plainer(value: &Value, words: &Vocabulary) -> Vec<Value> {
    fn less<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
        (0..items.len()).map(|gone| [&items[..gone], &items[gone + 1..]].concat())
    }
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
            let number = f64::from_bits(*bits);
            let round = [
                number.round(),
                (number * 10.0).round() / 10.0,
                number.abs(),
                (number / 10.0).round(),
                1.0,
                5.0,
                10.0,
                -1.0,
                0.5,
            ];
            others.extend(round.map(|near| Value::number(near + 0.0)));
        }
        Value::Text(text) => {
            let chars: Vec<_> = text.chars().collect();
            let (first, second) = chars.split_at(chars.len() / 2);
            let shorter =
                [first.to_vec(), second.to_vec()].into_iter().chain(less(&chars).take(24));
            others.extend(shorter.map(|chars| Value::text(&String::from_iter(chars))));
            // Of a long text, whole lines or tags go first.
            let pieces = Vec::from_iter(text.split_inclusive(['\n', '>']));
            others.extend(
                less(&pieces)
                    .filter(|_| pieces.len() > 2)
                    .take(24)
                    .map(|rest| Value::text(&rest.concat())),
            );
            let lower = text.to_lowercase();
            others.extend(words.like(&lower).map(Value::text));
            others.extend([&lower, "utf8"].map(Value::text));
            others.push(Value::text(&reworded(&chars)));
            let gaps = gaps(text);
            let before_same_mark = |at: &usize| {
                let is_alike =
                    |other: &usize| text[*other..].chars().next() == text[*at..].chars().next();
                Vec::from_iter(gaps.iter().copied().filter(is_alike))
            };
            let some = gaps.iter().take(4).map(before_same_mark).chain([gaps.clone()]);
            others.extend(some.map(|gaps| Value::text(&filled(text, &gaps))));
            others.push(counting(3));
            others.extend(number_in(text).map(Value::number));
        }
        Value::Array(items) => {
            others.extend(less(items).map(Value::Array).chain([items.len(), 3].map(counting)))
        }
        Value::Object(fields) => {
            let free = KEYS.into_iter().find(|key| fields.iter().all(|(used, _)| **used != **key));
            let renamed = (0..fields.len()).filter_map(|place| {
                let mut fields = fields.clone();
                fields[place].0 = free?.into();
                Some(fields)
            });
            let usual = vec![("name".into(), Value::text(WORDS[0]))];
            others.extend(less(fields).chain(renamed).chain([usual]).map(Value::Object))
        }
        Value::File { name, content: Some(_) } => others
            .extend([None, Some(WORDS[0].into())].map(|content| Value::File { name, content })),
        Value::Code { class: "Date", .. } => {
            others.extend(DATES.as_flattened().iter().map(|code| Value::code("Date", code)))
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
    others.extend(value.parts().into_iter().cloned());
    let measure = |value: &Value| (cost(value, words), letters(value));
    others.retain(|other| {
        measure(other) < measure(value)
            // What the package does with it counts for more than how it is written.
            || matches!(value, Value::Var(_))
            || value.kind() == "function" && other.kind() == "function"
            || matches!(other, Value::Code { class: "Date", .. }) && other != value
            || value.kind() == "string" && other.kind() == "array"
            || *other == Value::Bool(true) && other != value
    });
    others
}

pub fn simpler(program: &Program, words: &Vocabulary, values_too: bool) -> Vec<Program> {
    let (mut all, last) = (Vec::new(), program.0.len() - 1);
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
        for place in (0..step.arguments.len()).filter(|_| step.is_call()) {
            let mut shorter = program.clone();
            shorter.0[number].arguments.remove(place);
            all.push(shorter);
        }
    }
    for (site, value) in program.sites() {
        let is_less = |other: &Value| {
            value.kind() == "object" && other.kind() == "object"
                || value.kind() == "result" && other.kind() == "number"
        };
        all.extend(
            plainer(value, words)
                .into_iter()
                .filter(|other| values_too || is_less(other))
                .map(|other| program.with(&site, other)),
        );
    }
    all.into_iter().map(Program::settle).collect()
}
