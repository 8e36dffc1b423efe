//! Whether a person would make a call.

use super::cost::is_blank;
use super::kinds::{Form, Kind, Style};
use super::scalars::{MODES, usual_range};
use super::supply::{Site, Supply};
use super::value::{Body, Shape, Value};
use crate::probe::text::is_out_of_form;

/// With more arguments than these, only its callers know what they mean to a helper.
const MOST_HELPER_ARGUMENTS: usize = 3;

/// A person writes no longer number, unless the package has it.
const MOST_DIGITS: usize = 10;

impl<'a> Supply<'a> {
    /// Whether a function may be the one that a test is about. What else a helper takes than
    /// numbers and texts is the package's inner state, which a test could only make up.
    pub fn can_test(&self, number: usize) -> bool {
        let is_plain = |&kind: &usize| {
            let kind = &self.kinds()[kind];
            kind.is_basic() || kind.form == Form::Slice && self.kinds()[kind.element].is_basic()
        };
        let callee = self.callee(number);
        self.declared(number).is_none_or(|function| !self.is_helper(function))
            || callee.parameters.len() <= MOST_HELPER_ARGUMENTS
                && callee.parameters.iter().all(is_plain)
    }

    /// Whether it has a value that nobody would think of.
    pub fn has_odd_value(&self, value: &Value, site: Site<'a>) -> bool {
        let (kind, words) = (self.kind(value), &self.package.analysis.words);
        let is_odd = match value.shape {
            _ if site.is_wire => false,
            Shape::Int(number) if kind.is_file_mode() => !MODES.contains(&number),
            // Where anything will do, an error is meant only if the code looks for one.
            Shape::Boxed if kind.open && self.kind(&value.parts[0]).name == "error" => {
                let mut functions = self.package.analysis.functions.iter();
                !functions.any(|one| one.asserted.contains(&value.parts[0].kind))
            }
            Shape::Text(ref text) => !text.is_empty() && self.is_path(kind, site),
            Shape::Int(number) if kind.is_duration() => number < 0 || number % 1_000_000 != 0,
            Shape::Int(number) => {
                let is_named = || {
                    words
                        .integers
                        .iter()
                        .filter_map(|one| one.parse::<i128>().ok())
                        .any(|one| one.abs_diff(number) < 2)
                };
                number.abs() >= 10_i128.pow(MOST_DIGITS as u32)
                    && ![kind.limits().0, kind.limits().1].contains(&number)
                    && !is_named()
            }
            Shape::Float(bits) => {
                let x = f64::from_bits(bits);
                let text = if kind.size == 32 { (x as f32).to_string() } else { x.to_string() };
                text.len() > MOST_DIGITS && !words.floats.contains(&x.abs())
            }
            _ => false,
        };
        is_odd && self.passed(site).all(|one| *one != value.shape)
            || value
                .parts
                .iter()
                .enumerate()
                .any(|(place, part)| self.has_odd_value(part, self.inside(value, place, site)))
    }

    fn is_path(&self, kind: &Kind, site: Site) -> bool {
        self.package.analysis.functions[site.function].uses_files
            && kind.name == "string"
            && ["file", "filename", "path", "dir"]
                .iter()
                .any(|end| site.name.to_lowercase().ends_with(end))
    }

    pub fn is_out_of_form(&self, value: &Value, site: Site<'a>) -> bool {
        let is_out = |(place, part)| self.is_out_of_form(part, self.inside(value, place, site));
        match &value.shape {
            _ if site.is_wire => false,
            Shape::Text(text) => {
                is_out_of_form(&String::from_utf8_lossy(text), self.examples(site))
            }
            _ => value.parts.iter().enumerate().any(is_out),
        }
    }

    /// Whether a text shows that a field of a struct in the call was left blank.
    pub fn has_hole(&self, call: &Value, text: &str) -> bool {
        let is_partial = |one: &Value| {
            self.kind(one).form == Form::Struct
                && (one.is_zero()
                    || one.shape == Shape::Record && one.parts.iter().any(Value::is_zero))
        };
        let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or("");
        ["\"\"", "''", "<nil>", " []"].iter().any(|hole| inside.contains(hole))
            && !inside.starts_with(['{', '['])
            && call.all().into_iter().any(is_partial)
    }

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

    /// Whether a user could not make the call, or never would: it sets an unexported field, passes
    /// over a constructor, hides a nil pointer or an unexported type in an interface, or
    /// names a month or an hour that there is not.
    pub fn is_impossible(&self, call: &Value) -> bool {
        let fills_in = call.all().into_iter().any(|one| self.overwrites(one));
        call.all().into_iter().any(|value| match value.shape {
            Shape::Record | Shape::Zero => {
                let is_for_users = self.has_surface && self.package.analysis.name != "main";
                is_for_users && self.set_fields(value).any(|(field, _)| !field.exported)
                    || !fills_in && value.is_zero() && self.needs_making(value.kind)
            }
            Shape::Call(callee) if self.callee(callee).style == Style::Expression => {
                self.callee(callee).names.iter().zip(&value.parts).any(|(name, part)| {
                    let range = if name == "year" { Some((1900, 3000)) } else { usual_range(name) };
                    matches!((range, &part.shape), (Some((low, high)), Shape::Int(n)) if !(low..=high).contains(n))
                })
            }
            Shape::Boxed => {
                let (held, inner) = (&value.parts[0], self.kind(&value.parts[0]));
                self.has_surface
                    && self.kind(value).open
                    && self.is_smuggled(value)
                    && held.is_literal()
                    || held.shape == Shape::Zero
                        && inner.form == Form::Pointer
                        && !self.kinds()[inner.element].label.is_empty()
            }
            _ => false,
        })
    }

    /// Whether it undoes a constructor, calls a method on nil, makes by hand what the package has
    /// ready, gives nil for another package's interface, wraps a wrapper in itself, or has a
    /// comparison that compares nothing.
    pub fn is_misfit(&self, call: &Value) -> bool {
        let is_nil = |one: &Value| one.shape == Shape::Zero && self.kind(one).form == Form::Pointer;
        call.all().into_iter().any(|value| match value.shape {
            Shape::Pointer => self.members(value.kind) > 1 || self.is_request(value.kind),
            Shape::Zero => {
                self.is_request(value.kind) || self.fake(value).is_some() && is_nil(value)
            }
            Shape::List => value.parts.iter().any(|item| {
                (is_blank(item) || item.is_zero())
                    && self.kinds()[self.base(item.kind)].has_private_fields()
            }),
            // Only another package knows what makes one of its structs valid.
            Shape::Boxed => {
                let (held, inner) =
                    (&value.parts[0], &self.kinds()[self.base(value.parts[0].kind)]);
                held.is_literal()
                    && inner.form == Form::Struct
                    && !inner.own
                    && !inner.label.is_empty()
            }
            Shape::Used => {
                is_nil(&value.parts[0])
                    || value.parts[0].callee().is_some()
                        && value.parts[1..].iter().any(|step| self.overwrites(step))
            }
            Shape::Callback(Body::Fixed) => {
                let Kind { parameters, results, .. } = self.kind(value);
                matches!((&parameters[..], &results[..]), ([one, other], [result])
                    if one == other && self.kinds()[*result].name == "bool")
            }
            Shape::Call(callee) => {
                let is_wrapped = |part: &Value| {
                    part.shape == Shape::Boxed
                        && !self.kind(part).own
                        && !self.kind(part).open
                        && part.parts[0].history().0.callee() == Some(callee)
                };
                let is_foreign =
                    |kind: &Kind| kind.form == Form::Interface && kind.name.contains('.');
                self.callee(callee).style == Style::Method && is_nil(&value.parts[0])
                    || value.parts.iter().any(is_wrapped)
                    || value
                        .parts
                        .iter()
                        .any(|part| part.shape == Shape::Zero && is_foreign(self.kind(part)))
            }
            _ => false,
        })
    }

    /// Whether a user of the package could make this call, and be surprised if it went wrong.
    pub fn is_reasonable(&self, call: &Value) -> bool {
        // What a constructor makes of a number may be vast, and what is decoded may be anything.
        let mut nested = call.preparations();
        let is_big = |part: &Value| matches!(part.shape, Shape::Int(11..));
        if nested
            .any(|one| self.overwrites(one) || one.parts.iter().any(is_big) || one.has_length())
        {
            return false;
        }
        call.all().into_iter().all(|value| match (&value.shape, self.kind(value)) {
            // What a fake or a router has a part in may be that one's doing.
            _ if self.fake(value).is_some() || self.is_request(value.kind) => false,
            (_, kind) if kind.name.contains("http.") || kind.name.contains("httptest.") => false,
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
