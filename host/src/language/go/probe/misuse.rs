//! Whether a person would make a call.

use super::cost::is_blank;
use super::kinds::{Form, Kind, Style};
use super::scalars::usual_range;
use super::supply::Supply;
use super::value::{Shape, Value};

impl Supply<'_> {
    /// Whether it is a duration of less than a second, at which a goroutine may be woken for ever.
    pub fn is_brief(&self, value: &Value) -> bool {
        matches!(value.shape, Shape::Int(1..1_000_000_000)) && self.kind(value).is_duration()
    }

    /// Whether it makes a struct by hand whose fields only the package sees.
    pub fn has_innards(&self, call: &Value) -> bool {
        call.all().into_iter().any(|value| {
            matches!(value.shape, Shape::Record | Shape::Zero)
                && self.kinds()[self.base(value.kind)].has_private_fields()
        })
    }

    /// Whether a struct with unexported fields has a constructor, and so is not meant to start out zero.
    fn needs_making(&self, kind: usize) -> bool {
        let is_it = |other: &Kind| other.form == Form::Pointer && other.element == kind;
        let pointers = self.kinds().iter().enumerate().filter(|(_, other)| is_it(other));
        let mut makers =
            pointers.map(|(pointer, _)| pointer).chain([kind]).flat_map(|one| &self.makers[one]);
        self.kinds()[kind].has_private_fields()
            && makers.any(|&maker| {
                self.callee(maker).code.starts_with("New") && self.declared(maker).is_some()
            })
    }

    /// Whether it sets an unexported field, passes over or undoes a constructor, calls a method on
    /// nil, gives nil for another package's interface, an unexported type where any would do, a
    /// literal for a type that has a constructor elsewhere, or a month or an hour that there is not.
    pub fn is_misfit(&self, call: &Value) -> bool {
        let fills_in = call.all().into_iter().any(|one| self.overwrites(one));
        call.all().into_iter().any(|value| match value.shape {
            Shape::Record => {
                self.set_fields(value).any(|(field, _)| !field.exported)
                    || !fills_in && value.is_zero() && self.needs_making(value.kind)
            }
            Shape::Text(_) => {
                let kind = self.kind(value);
                !kind.own && !kind.label.is_empty() && !self.makers[value.kind].is_empty()
            }
            Shape::Call(callee) if self.callee(callee).style == Style::Expression => {
                self.callee(callee).names.iter().zip(&value.parts).any(|(name, part)| {
                    let range = if name == "year" { Some((1900, 3000)) } else { usual_range(name) };
                    matches!((range, &part.shape), (Some((low, high)), Shape::Int(n)) if !(low..=high).contains(n))
                })
            }
            Shape::List => value.parts.iter().any(|item| {
                (is_blank(item) || item.is_zero())
                    && self.kinds()[self.base(item.kind)].has_private_fields()
            }),
            Shape::Boxed if self.kind(value).open => self.is_smuggled(value),
            Shape::Boxed => {
                let inner = self.kind(&value.parts[0]);
                value.parts[0].shape == Shape::Zero
                    && inner.form == Form::Pointer
                    && !self.kinds()[inner.element].own
            }
            Shape::Used => {
                value.parts[0].shape == Shape::Zero && self.kind(value).form == Form::Pointer
                    || value.parts[0].callee().is_some()
                        && value.parts[1..].iter().any(|step| self.overwrites(step))
            }
            Shape::Call(callee) if self.callee(callee).style == Style::Method => {
                value.parts[0].shape == Shape::Zero
                    && self.kind(&value.parts[0]).form == Form::Pointer
            }
            Shape::Call(callee) if self.declared(callee).is_some() => {
                value.parts.iter().any(|part| {
                    let kind = self.kind(part);
                    part.shape == Shape::Zero
                        && kind.form == Form::Interface
                        && kind.name.contains('.')
                })
            }
            _ => false,
        })
    }

    /// Whether a user of the package could make this call, and be surprised if it went wrong.
    pub fn is_reasonable(&self, call: &Value) -> bool {
        // What a constructor makes of a number may be vast, and what is decoded may be anything.
        let mut nested = call.preparations();
        let is_big = |part: &Value| matches!(part.shape, Shape::Int(11..));
        // A number beside a slice is likely to be its length.
        let has_length = |one: &Value| {
            one.parts.iter().any(|part| part.shape == Shape::List)
                && one.parts.iter().any(|part| matches!(part.shape, Shape::Int(_)))
        };
        if nested.any(|one| self.overwrites(one) || one.parts.iter().any(is_big) || has_length(one))
        {
            return false;
        }
        call.all().into_iter().all(|value| match (&value.shape, self.kind(value)) {
            (Shape::Zero, kind) => kind.form == Form::Slice,
            (Shape::Int(number), kind) => {
                (0..=100).contains(number) && !kind.own && !kind.is_duration()
            }
            (Shape::Float(bits), _) => f64::from_bits(*bits).abs() <= 1e6,
            (Shape::Text(text), _) => std::str::from_utf8(text).is_ok(),
            (Shape::Record, kind) => kind.own && !kind.has_private_fields(),
            (Shape::Boxed, kind) => !kind.open && !self.is_smuggled(value),
            (Shape::Channel { .. } | Shape::Callback(_), _) => false,
            (Shape::Call(callee) | Shape::Step(callee), _) => {
                self.declared(*callee).is_none_or(|one| one.exported && !one.doc.contains("panic"))
            }
            _ => true,
        })
    }
}
