//! Finds today's types and callees in an earlier revision's tables, by how a test writes them.

use std::collections::HashMap;

use crate::language::go::package::Analysis;
use crate::language::go::probe::kinds::{Callee, Field};
use crate::language::go::probe::value::{Shape, Value};

pub struct Dictionary<'a> {
    new: &'a Analysis,
    old: &'a Analysis,
    /// By today's place, the earlier one.
    kinds: Vec<Option<usize>>,
    callees: Vec<Option<usize>>,
}

/// Two that have the same can be called alike.
fn signature(analysis: &Analysis, callee: &Callee) -> String {
    let names =
        |kinds: &[usize]| Vec::from_iter(kinds.iter().map(|&kind| &analysis.kinds[kind].name));
    let Callee { code, style, parameters, results, variadic, scenes, .. } = callee;
    format!(
        "{code} {} {variadic} {:?} {:?} {scenes:?}",
        *style as u8,
        names(parameters),
        names(results)
    )
}

fn places(
    new: impl Iterator<Item = String>,
    old: impl DoubleEndedIterator<Item = String> + ExactSizeIterator,
) -> Vec<Option<usize>> {
    let old = HashMap::<_, _>::from_iter(old.enumerate().rev().map(|(place, name)| (name, place)));
    new.map(|name| old.get(&name).copied()).collect()
}

impl<'a> Dictionary<'a> {
    pub fn new(new: &'a Analysis, old: &'a Analysis) -> Self {
        let kinds = |of: &'a Analysis| {
            of.kinds.iter().map(|one| format!("{} {} {}", one.name, one.form as u8, one.size))
        };
        let callees = |of: &'a Analysis| of.callees.iter().map(move |one| signature(of, one));
        Self {
            new,
            old,
            kinds: places(kinds(new), kinds(old)),
            callees: places(callees(new), callees(old)),
        }
    }

    /// None if it uses what the earlier revision lacks, or has with another type.
    pub fn translate(&self, value: &Value) -> Option<Value> {
        // A call with no result has no type of its own.
        let kind = self.kinds[value.kind].or(value.callee().map(|_| 0))?;
        let shape = match value.shape {
            Shape::Call(callee) => Shape::Call(self.callees[callee]?),
            Shape::Step(callee) => Shape::Step(self.callees[callee]?),
            ref other => other.clone(),
        };
        let (new, old) = (&self.new.kinds[value.kind], &self.old.kinds[kind]);
        if shape != Shape::Record {
            let parts: Vec<_> =
                value.parts.iter().map(|part| self.translate(part)).collect::<Option<_>>()?;
            let is_alike =
                !matches!(shape, Shape::List | Shape::Map | Shape::Pointer | Shape::Channel { .. })
                    || self.kinds[new.element] == Some(old.element);
            return is_alike.then_some(Value { kind, shape, parts });
        }
        let mut parts =
            Vec::from_iter(old.fields.iter().map(|field| Value::leaf(field.kind, Shape::Zero)));
        for (field, part) in new.fields.iter().zip(&value.parts).filter(|(_, part)| !part.is_zero())
        {
            let is_it = |other: &Field| {
                other.name == field.name && self.kinds[field.kind] == Some(other.kind)
            };
            parts[old.fields.iter().position(is_it)?] = self.translate(part)?;
        }
        Some(Value { kind, shape, parts })
    }
}
