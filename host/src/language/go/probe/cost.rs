//! How hard a call is to read.

use super::kinds::{Form, Style};
use super::scalars::{DURATIONS, MODES, usual_range};
use super::supply::{ROOT, Site, Supply};
use super::value::{Body, Shape, Value};
use crate::probe::number::spelling;

/// A small number costs 16. Empty things cost more than ordinary ones, so that they are not a
/// function's first test.
const EMPTY: u32 = 48;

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

    pub fn cost(&self, value: &Value) -> u32 {
        self.cost_at(value, ROOT) + self.emptiness(value)
    }

    /// Whether it is where a call that gives only an error is to put its result.
    pub fn is_outlet(&self, call: &Value, part: &Value) -> bool {
        let gives_nothing = call.callee().is_some_and(|one| self.values(self.callee(one)) == 0);
        gives_nothing
            && part.shape == Shape::Boxed
            && self.kind(part).open
            && is_blank(&part.parts[0])
    }

    /// What a call with nothing to work on costs more: no items, or a container with none in it.
    fn emptiness(&self, call: &Value) -> u32 {
        let fills = |callee: usize| {
            let callee = self.callee(callee);
            callee.parameters.len() > 1 && self.values(callee) == 0
        };
        let is_unfilled = |part: &&Value| {
            matches!(part.shape, Shape::Call(number) if self.callee(number).style == Style::Function)
                && !call.parts.iter().any(|one| self.is_request(one.kind))
                && part.parts.iter().all(Value::is_empty_list)
                && self.changers[part.kind].iter().copied().any(fills)
        };
        // A receiver that is given something to work on may need no more.
        let first = usize::from(
            call.parts.len() > 1
                && call.callee().is_some_and(|one| self.callee(one).style == Style::Method),
        );
        let unfilled = call.parts.iter().skip(first).filter(is_unfilled).count();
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
                _ if site.depth == 0 && self.is_outlet(value, part) => 16,
                // A callback gives a value, or else an error.
                Shape::Callback(_) if self.kind(&value.parts[count - 1]).name == "error" => {
                    let (is_last, works) = (place + 1 == count, value.parts[count - 1].is_zero());
                    match part.is_zero() {
                        true => EMPTY * u32::from(works && !is_last),
                        false => {
                            self.cost_at(part, self.inside(value, place, site))
                                + 2 * EMPTY * u32::from(is_last)
                        }
                    }
                }
                // A fake fails with a known error only where that matters.
                Shape::Record if kind.fake.is_some() && self.kind(part).name == "error" => {
                    EMPTY
                        + self.cost_at(part, site)
                        + EMPTY
                            * u32::from(
                                part.callee().is_some_and(|one| self.callee(one).is_named_value()),
                            )
                }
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
            Shape::Text(_) | Shape::Int(_) if site.is_wire => {
                self.wire_cost(value, site).unwrap_or(4 * EMPTY)
            }
            Shape::Zero | Shape::Record if let Some(fake) = &kind.fake => {
                16 + parts + 3 * EMPTY * u32::from(fake.is_spare)
            }
            Shape::Boxed if self.fake(&value.parts[0]).is_some() => parts,
            Shape::Call(_) | Shape::Step(_) if self.is_wire(value) => parts + 8,
            Shape::Zero => EMPTY + 12,
            Shape::Bool(_) => 12,
            Shape::Int(_) | Shape::Text(_) if self.members(value.kind) > 1 => 2 * EMPTY,
            Shape::Int(1..) | Shape::Float(1..)
                if self.passed(site).any(|one| *one == value.shape) =>
            {
                12
            }
            Shape::Int(number) if kind.is_file_mode() => MODES
                .iter()
                .position(|one| one == number)
                .map_or(2 * EMPTY, |turn| 12 + turn as u32),
            &Shape::Int(number) => match usual_range(site.name) {
                Some((low, high)) if (low..=high).contains(&number) => 4 + u32::from(number != low),
                Some(_) => 30 + spelling(number),
                None if number == kind.limits().1 || number < 0 && number == kind.limits().0 => 60,
                None if kind.name == "rune" || kind.name == "byte" => match u8::try_from(number) {
                    Ok(b'a'..=b'z') => 14,
                    _ => 8 + spelling(number),
                },
                None if kind.is_duration() => {
                    let unit = DURATIONS.iter().find(|(unit, _)| number % unit == 0 && number != 0);
                    unit.map_or(20 + spelling(number), |(unit, _)| spelling(number / unit))
                }
                None => spelling(number) + [5, 2, 0, 0].get(number as usize).unwrap_or(&1),
            },
            &Shape::Float(bits) => match f64::from_bits(bits) {
                0.25 | 0.5 | 0.75 if self.has_fractions => 12,
                x if self.has_fractions && !(0.0..=1.0).contains(&x) => 24 + spelling(x),
                1.5 | 2.5 => 15,
                x if kind.size == 32 => spelling(x as f32) + 5 * u32::from(x == 0.0),
                x => spelling(x) + 5 * u32::from(x == 0.0),
            },
            &Shape::Complex(real, imaginary) => [real, imaginary]
                .map(f64::from_bits)
                .map(|x| if x == 0.0 { 24 } else { spelling(x) })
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
            Shape::Text(text) => {
                self.lexicon.cost(&String::from_utf8_lossy(text), self.examples(site))
            }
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
            Shape::Boxed if kind.open && self.kind(&value.parts[0]).name == "[]byte" => {
                parts + EMPTY
            }
            Shape::Boxed => parts + 2 * value.parts[0].kind.min(5) as u32,
            Shape::Used => parts,
            &Shape::Path { is_folder } => {
                parts + 8 + 4 * u32::from(is_folder) + EMPTY * u32::from(site.depth > 1)
            }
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
                let length = callee.code.len().min(40) as u32 / 8
                    + 24 * u32::from(callee.manner.contains("echoes"))
                    + 16 * u32::from(callee.manner.contains("custom"))
                    + 30 * callee.code.matches('\n').count() as u32
                        * u32::from(!callee.manner.contains("handler"));
                // Where two constructors would do, all tests take the same one, and so share a table.
                let turn = self.makers[value.kind].iter().position(|&maker| maker == number);
                let as_argument = turn.unwrap_or(0).min(3) as u32
                    + 16 * u32::from(callee.results.len() > 1)
                    // A copy of another package's struct shows its fields wherever it is printed.
                    + 80 * u32::from(!kind.own && kind.form == Form::Struct && callee.results.first() != Some(&value.kind))
                    // A literal shows what a slice holds.
                    + 80 * u32::from(kind.form == Form::Slice && self.kinds()[kind.element].form != Form::Uint)
                    + EMPTY * u32::from(is_void || self.overwrites(value))
                    + 2 * EMPTY * u32::from(["broken", "closed", "cancelled"].iter().any(|word| callee.manner.contains(word)))
                    + 200 * u32::from(self.fickle.contains(&number));
                parts
                    + 10
                    + length
                    + 80 * u32::from(is_chained)
                    + 400 * u32::from(is_private)
                    + 6 * u32::from(!is_usual)
                    + as_argument * u32::from(site.depth > 0)
            }
        }
    }
}
