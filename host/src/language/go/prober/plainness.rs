//! How hard a call is to read.

use super::kinds::{Callee, Form, Style};
use super::scalars::{DURATIONS, FORMATS, PLAIN_TEXTS, WORDS, usual_range};
use super::supply::{ROOT, Site, Supply, outline};
use super::value::{Body, Shape, Value};

/// A small number costs 16. Empty things cost more than ordinary ones, so that they are not a
/// function's first test.
const EMPTY: u32 = 48;

const NOT_FINITE: u32 = 60;

fn of_digits(number: impl std::fmt::LowerExp) -> u32 {
    let text = format!("{number:e}");
    let Some((digits, exponent)) = text.split_once('e') else { return NOT_FINITE };
    let exponent = exponent.parse::<i32>().map_or(0, i32::unsigned_abs).min(30);
    12 + 4 * digits.bytes().filter(u8::is_ascii_digit).count() as u32
        + 2 * exponent
        + 8 * u32::from(text.starts_with('-'))
}

/// How many pieces of a text no writer would leave so: stray letters, padded numbers, runs of marks.
fn scraps(text: &[u8]) -> u32 {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let is_scrap = |piece: &&[u8]| match class(&piece[0]) {
        (true, _) => piece.len() > 1 && piece[0] == b'0',
        (_, true) => !WORDS.iter().any(|word| word.as_bytes() == *piece),
        _ => piece.len() > 1,
    };
    text.chunk_by(|one, next| class(one) == class(next)).filter(is_scrap).count() as u32
}

/// Whether a word or an item comes twice in a row.
fn stutters(text: &[u8]) -> bool {
    let items = text.split(|byte| b" ,|".contains(byte)).filter(|item| !item.is_empty());
    items.clone().zip(items.skip(1)).any(|(one, next)| one == next)
}

/// Whether it is a zero struct or array, or points to one.
pub fn is_blank(value: &Value) -> bool {
    value.shape == Shape::Pointer && value.parts[0].is_zero()
}

impl<'a> Supply<'a> {
    /// Whether it calls a method that fills in its receiver.
    pub fn overwrites(&self, call: &Value) -> bool {
        matches!(call.shape, Shape::Call(number) | Shape::Step(number) if self.callee(number).style == Style::Method
            && ["Unmarshal", "Scan", "GobDecode"].iter().any(|verb| self.callee(number).code.starts_with(verb)))
    }

    /// Whether a call gives nothing for a variadic parameter that is not its whole point.
    fn omits_rest(&self, call: &Value) -> bool {
        let Some(callee) = call.callee().map(|number| self.callee(number)) else { return false };
        let others = callee.parameters.len() > 1 + usize::from(callee.style == Style::Method);
        let are_options = |&rest: &usize| {
            let item = &self.kinds()[self.kinds()[rest].element];
            item.form == Form::Func || item.label.contains("Opt")
        };
        self.lacks_rest(call)
            && (others
                || callee.code.starts_with("New")
                || callee.parameters.last().is_some_and(are_options))
    }

    /// Whether an interface holds a value of an unexported type, which users get only from a function.
    pub fn is_smuggled(&self, boxed: &Value) -> bool {
        let mut inner = self.kind(&boxed.parts[0]);
        while inner.label.is_empty() && [Form::Pointer, Form::Slice].contains(&inner.form) {
            inner = &self.kinds()[inner.element];
        }
        inner.own && !inner.label.starts_with(char::is_uppercase)
    }

    /// Whether a text looks like what the site's function makes of its input.
    pub fn suits(&self, text: &[u8], site: Site) -> bool {
        self.forms_at(site).iter().any(|form| outline(form).eq(outline(text)))
    }

    pub fn cost(&self, value: &Value) -> u32 {
        self.cost_at(value, ROOT) + self.emptiness(value)
    }

    /// What a call with nothing to work on costs more: no items, or a container with none in it.
    fn emptiness(&self, call: &Value) -> u32 {
        let callee = self.callee(call.callee().unwrap_or(0));
        let fills = |callee: &Callee| {
            callee.code == "Set"
                || ["Add", "Push", "Insert", "Put", "Enqueue"]
                    .iter()
                    .any(|verb| callee.code.starts_with(verb))
        };
        let is_unfilled = |part: &&Value| {
            let (made, steps) = part.history();
            matches!(made.shape, Shape::Call(number) if self.callee(number).style == Style::Function)
                && made.parts.iter().all(Value::is_empty_list)
                && !steps.into_iter().filter_map(Value::callee).any(|step| fills(self.callee(step)))
                && self.changers[part.kind].iter().any(|&one| fills(self.callee(one)))
        };
        let unfilled = call.parts.iter().filter(|_| !fills(callee)).filter(is_unfilled).count();
        let has_no_items = self.lacks_rest(call) && !self.omits_rest(call);
        2 * EMPTY * (unfilled as u32 + u32::from(has_no_items))
    }

    fn cost_at(&self, value: &Value, site: Site<'a>) -> u32 {
        let (kind, count) = (self.kind(value), value.parts.len());
        let parts =
            value.parts.iter().enumerate().map(|(place, part)| match value.shape {
                Shape::Record if part.is_zero() => 0,
                _ if place + 1 == count && self.omits_rest(value) => 0,
                _ if place == 0 && site.depth == 0 && self.overwrites(value) && is_blank(part) => 0,
                Shape::Record if !kind.fields[place].exported => {
                    20 + self.cost_at(part, self.inside(value, place, site))
                }
                // Arguments that are alike cannot show that they were mixed up.
                _ => {
                    self.cost_at(part, self.inside(value, place, site))
                        + 5 * u32::from(value.parts[..place].iter().any(|other| {
                            (&other.shape, &other.parts) == (&part.shape, &part.parts)
                        }))
                }
            });
        let parts: u32 = parts.sum();
        match &value.shape {
            Shape::Zero => EMPTY + 12,
            Shape::Bool(_) => 12,
            &Shape::Int(number) => match usual_range(site.name) {
                Some((low, high)) if (low..=high).contains(&number) => 4 + u32::from(number != low),
                Some(_) => 30 + of_digits(number),
                None if number == kind.limits().1 || number < 0 && number == kind.limits().0 => 60,
                None if kind.name == "rune" || kind.name == "byte" => match u8::try_from(number) {
                    Ok(b'a'..=b'z') => 14,
                    _ => 8 + of_digits(number),
                },
                None if kind.is_duration() => {
                    let unit = DURATIONS.iter().find(|(unit, _)| number % unit == 0 && number != 0);
                    unit.map_or(20 + of_digits(number), |(unit, _)| of_digits(number / unit))
                }
                None => of_digits(number) + [5, 2, 0, 0].get(number as usize).unwrap_or(&1),
            },
            &Shape::Float(bits) => match f64::from_bits(bits) {
                0.25 | 0.5 | 0.75 if self.has_fractions => 12,
                x if self.has_fractions && !(0.0..=1.0).contains(&x) => 24 + of_digits(x),
                1.5 | 2.5 => 15,
                x if kind.size == 32 => of_digits(x as f32) + 5 * u32::from(x == 0.0),
                x => of_digits(x) + 5 * u32::from(x == 0.0),
            },
            &Shape::Complex(real, imaginary) => [real, imaginary]
                .map(f64::from_bits)
                .map(|x| if x == 0.0 { 24 } else { of_digits(x) })
                .iter()
                .sum(),
            // Bytes that may be anything are plainest when they count up.
            Shape::Text(text)
                if kind.form != Form::String
                    && text.len() > 2
                    && text.iter().copied().eq(1..=text.len() as u8) =>
            {
                if kind.form == Form::Array { 4 + (kind.size - text.len()) as u32 } else { 22 }
            }
            Shape::Text(text) => self.cost_of_text(text, site),
            Shape::List | Shape::Map | Shape::Channel { .. } => {
                let few = if value.shape == Shape::Map { count / 2 } else { count };
                8 + parts * 3 / 4 + [EMPTY, 16].get(few).unwrap_or(&0)
            }
            Shape::Record
                if value.is_zero() && (count > 0 || !self.makers[value.kind].is_empty()) =>
            {
                EMPTY + 12
            }
            Shape::Record => 16 + parts,
            Shape::Pointer => parts + if self.kind(&value.parts[0]).is_basic() { 16 } else { 2 },
            Shape::Boxed if kind.label.contains("Read") && value.parts[0].parts.is_empty() => {
                parts + EMPTY
            }
            Shape::Boxed if self.is_smuggled(value) => parts + 200,
            Shape::Boxed if matches!(value.parts[0].shape, Shape::Bool(_)) => parts + 16,
            Shape::Boxed => parts + 2 * value.parts[0].kind.min(5) as u32,
            Shape::Used => parts,
            &Shape::Path { is_folder } => parts + 8 + 4 * u32::from(is_folder),
            Shape::Callback(body) => parts + if *body == Body::Fixed { 24 } else { 20 },
            &Shape::Call(number) | &Shape::Step(number) => {
                let callee = self.callee(number);
                let is_chained = callee.style == Style::Method
                    && value.shape == Shape::Call(number)
                    && site.depth > 0;
                let is_private = self.declared(number).is_some_and(|one| !one.exported);
                let is_usual = callee.code.starts_with("New") || self.declared(number).is_none();
                let is_void = count == 0
                    && ["Nil", "Zero", "Empty", "Null"]
                        .iter()
                        .any(|word| callee.code.starts_with(word));
                let length = if callee.code.contains('\n') {
                    60
                } else {
                    callee.code.len().min(40) as u32 / 8
                };
                // Where two constructors would do, all tests take the same one, and so share a table.
                let turn = self.makers[value.kind].iter().position(|&maker| maker == number);
                let as_argument = turn.unwrap_or(0).min(3) as u32
                    + 16 * u32::from(callee.results.len() > 1)
                    // A copy of another package's struct shows its fields wherever it is printed.
                    + 80 * u32::from(!kind.own && kind.form == Form::Struct && callee.results.first() != Some(&value.kind))
                    // A literal shows what a slice holds.
                    + 80 * u32::from(kind.form == Form::Slice && self.kinds()[kind.element].form != Form::Uint)
                    + EMPTY * u32::from(is_void || self.overwrites(value))
                    + 200 * u32::from(self.fickle.contains(&number));
                parts
                    + 10
                    + length
                    + 40 * u32::from(is_chained)
                    + 400 * u32::from(is_private)
                    + 6 * u32::from(!is_usual)
                    + as_argument * u32::from(site.depth > 0)
            }
        }
    }

    fn cost_of_text(&self, text: &[u8], site: Site) -> u32 {
        let (length, is) = (text.len() as u32, |known: &str| known.as_bytes() == text);
        let strange = String::from_utf8_lossy(text)
            .chars()
            .map(|c| match c {
                'a'..='z' | '1'..='3' => 0,
                '0'..='9' | 'A'..='Z' | ' ' | '.' | ',' | '-' => 1,
                '!'..='~' | '\n' => 3,
                _ if c.is_alphabetic() => 6,
                _ => 10,
            })
            .sum::<u32>();
        match () {
            () if text.is_empty() => 30,
            () if self.samples[site.function].texts.iter().any(|one| is(one)) => 10 + length / 4,
            () if self.suits(text, site) => {
                10 + length / 3
                    + strange / 2
                    + 24 * u32::from(stutters(text))
                    + 3 * scraps(text) * u32::from(!FORMATS.iter().copied().any(is))
            }
            () if PLAIN_TEXTS.iter().copied().any(is) => 16 + length / 8 + strange / 2,
            () if self.familiar.contains(text) || FORMATS.iter().copied().any(is) => {
                24 + length / 3 + strange / 4
            }
            () if self.package.analysis.functions[site.function]
                .words
                .texts
                .iter()
                .any(|one| is(one)) =>
            {
                26 + length / 2 + strange / 2
            }
            () => 32 + length + strange + 5 * scraps(text) + 24 * u32::from(stutters(text)),
        }
    }
}
