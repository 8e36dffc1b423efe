//! Writes a program as the words that `guest/build.go` reads. Each is a letter and its operand.

use std::fmt::{Result, Write};

use super::supply::Supply;
use super::value::{Body, Shape, Value};

/// How many more values a channel can take than it holds. The guest has the same number.
pub const CHANNEL_ROOM: usize = 8;

/// That of each file that a program is given. The guest has the same name.
pub const FILE_NAME: &str = "data.txt";

impl Supply<'_> {
    /// Which argument of a call is the callback whose calls are recorded.
    pub fn recorder(&self, call: &Value) -> Option<usize> {
        call.parts.iter().position(|part| {
            let kind = self.kind(part);
            // What a comparison is asked, and in which order, is the algorithm's own affair.
            matches!(part.shape, Shape::Callback(Body::Fixed | Body::Same)) && !kind.variadic
        })
    }

    pub fn wire(&self, call: &Value) -> String {
        let is_timed =
            call.all().iter().any(|one| one.callee().is_some_and(|one| self.callee(one).is_timed));
        let mut words =
            format!("{}c{} ", if is_timed { "B " } else { "" }, call.callee().unwrap_or(0));
        let _ = self.write_parts(call, self.recorder(call), &mut words);
        words
    }

    fn write_parts(&self, value: &Value, recorder: Option<usize>, words: &mut String) -> Result {
        value.parts.iter().enumerate().try_for_each(|(place, part)| {
            // A call that lists nothing passes nil.
            if place + 1 == value.parts.len() && self.lacks_rest(value) {
                return write!(words, "z ");
            }
            self.write(part, recorder == Some(place), words)
        })
    }

    fn write(&self, value: &Value, records: bool, words: &mut String) -> Result {
        let count = value.parts.len();
        match &value.shape {
            Shape::Zero => write!(words, "z "),
            Shape::Bool(truth) => write!(words, "b{} ", u8::from(*truth)),
            Shape::Int(number) => write!(words, "i{number} "),
            Shape::Float(bits) => write!(words, "f{bits:x} "),
            Shape::Complex(real, imaginary) => write!(words, "x{real:x},{imaginary:x} "),
            Shape::Text(text) => write!(words, "s{} ", hex::encode(text)),
            Shape::List => write!(words, "l{count} "),
            Shape::Pointer => write!(words, "p "),
            Shape::Boxed => write!(words, "a{} ", value.parts[0].kind),
            Shape::Call(callee) | Shape::Step(callee) => write!(words, "c{callee} "),
            Shape::Used => write!(words, "u{} ", count - 1),
            Shape::Channel { closed } => {
                write!(words, "{}{count} ", if *closed { 'H' } else { 'h' })
            }
            Shape::Path { is_folder } => {
                write!(words, "{}{count} ", if *is_folder { 'T' } else { 't' })
            }
            Shape::Callback(body) => {
                let body = match body {
                    Body::Fixed => "",
                    Body::Same => "=",
                    Body::Less => "<",
                };
                write!(words, "{}{body} ", if records { 'K' } else { 'k' })
            }
            Shape::Map => {
                let entries = value.entries();
                write!(words, "m{} ", entries.len())?;
                return entries
                    .into_iter()
                    .flatten()
                    .try_for_each(|one| self.write(one, false, words));
            }
            Shape::Record => {
                write!(words, "r{} ", self.set_fields(value).count())?;
                return self.set_fields(value).try_for_each(|(field, part)| {
                    write!(words, "i{} ", field.index)?;
                    self.write(part, false, words)
                });
            }
        }?;
        self.write_parts(value, None, words)
    }
}
