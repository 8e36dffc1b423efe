//! How hard a value is to read.
//!
//! The plainest value is the one that the docs show for its place. Failing that, it is the one that
//! a person would choose, such as 2, 'apple' or [1, 2, 3], and not the smallest, such as '' or [].

use super::builtins::{self, MAKERS};
use super::callbacks::FUNCTIONS;
use super::evidence::{Evidence, Slot};
use super::generate::KEYS;
use super::hints::KINDS;
use super::value::{Then, Value};
use crate::probe::text::is_out_of_form;
use crate::probe::{Rule, Rules, number};

/// A small number costs 16.
pub const EMPTY: u32 = 56;
pub const REPEAT: u32 = 8;

/// For a value of another kind than its place seems to be for.
pub const MISFIT: u32 = 72;

/// The same where the code looks for that kind.
const UNUSUAL: u32 = 24;

pub fn repeats(values: &[Value]) -> u32 {
    (1..values.len()).filter(|&place| values[..place].contains(&values[place])).count() as u32
}

impl Evidence {
    pub fn cost(&self, value: &Value, slot: Slot, rules: &mut Rules) -> u32 {
        if let Some((_, overrides)) = self.factory_of(value) {
            return if overrides.fields().is_empty() {
                12
            } else {
                self.spelling(&overrides, slot, rules)
            };
        }
        let mut inner = Rules::default();
        let own = self.spelling(value, slot, &mut inner);
        if !value.parts().is_empty() && self.shows(value) {
            return own.min(20 + own / 4);
        } else if self.shown(slot).contains(value) && !self.is_file(slot) {
            return own.min(15 + own / 8);
        }
        let is_unlike = self.is_unlike(slot, value) && !value.is_stub();
        let is_expected = is_unlike && self.may_take(slot, value.kind());
        // The docs show too few items of a map, or of what a function takes whatever its kind, to go by.
        let is_sure = !slot.is_item || slot.is_listed && self.shown(slot).len() > 1;
        inner.note(Rule::UnlikeExamples, is_unlike && is_sure && !is_expected);
        inner.note(Rule::Misfit, self.is_file(slot) && matches!(value, Value::Text(_)));
        *rules = rules.and(inner);
        let is_folder = slot.is_folder && matches!(value, Value::File { content: Some(_), .. });
        rules.note(Rule::Misfit, is_folder);
        let is_nested = slot.is_item || slot.is_field();
        own + MISFIT
            * u32::from(is_nested && (builtins::is_unusual(value) || *value == Value::Done))
            + if is_expected { UNUSUAL } else { MISFIT * u32::from(is_unlike) }
    }

    fn spelling(&self, value: &Value, slot: Slot, rules: &mut Rules) -> u32 {
        let mut of_part =
            |part, key: Option<&str>| self.cost(part, self.inside(slot, key), &mut *rules);
        match value {
            Value::Undefined => 72,
            Value::Null => 48,
            Value::Bool(_) if slot.is_field() => 12,
            Value::Bool(_) | Value::Member { .. } | Value::Done | Value::Fresh { .. } => 24,
            Value::Number(bits) => {
                // Few options are below zero or without end.
                rules.note(
                    Rule::UnlikeExamples,
                    slot.is_field() && !(0.0..f64::INFINITY).contains(&f64::from_bits(*bits)),
                );
                rules.note(Rule::ExtremeNumber, number::is_extreme(f64::from_bits(*bits)));
                number::cost(f64::from_bits(*bits))
            }
            Value::Text(text) => {
                rules.note(Rule::OutOfForm, is_out_of_form(text, self.examples(slot)));
                // The code has such a text in order to tell kinds apart.
                let is_kind = text.starts_with("[object ") || KINDS.contains(&&**text);
                self.lexicon.cost(text, self.examples(slot)) + MISFIT * u32::from(is_kind)
            }
            Value::Array(items) => {
                // A list in an option is of names, unless something says otherwise.
                let is_blind = slot.is_field() && self.shown(slot).is_empty();
                let has_number = items.iter().any(|one| one.kind() == "number");
                let is_mixed = items.iter().any(|item| item.kind() != items[0].kind());
                let are_plain =
                    items.iter().all(|item| matches!(item, Value::Number(_) | Value::Text(_)));
                let frame = match items.len() as u32 {
                    0 => EMPTY,
                    length @ 1..=3 if are_plain => [40, 24, 16][length as usize - 1],
                    length => 16 * length,
                };
                let inside = items.iter().map(|item| of_part(item, None).saturating_sub(16));
                let inside: u32 = inside.sum();
                rules.note(Rule::UnlikeExamples, is_blind && has_number);
                frame
                    + inside
                    + REPEAT * repeats(items)
                    + MISFIT * u32::from(is_mixed)
                    + REPEAT * u32::from(!items.is_sorted_by_key(Value::as_number))
            }
            Value::Object(fields) if fields.is_empty() => EMPTY,
            Value::Object(fields) => {
                let of_key = |key: &str| match key {
                    _ if KEYS.contains(&key) => 0,
                    // Every object has these, so they are for a test of just that.
                    "__proto__" | "constructor" | "prototype" => 2 * MISFIT,
                    "" => 2 * MISFIT,
                    _ if self.is_field(key) => 12,
                    _ => self.lexicon.cost(key, [].into_iter()) / 2,
                };
                24 + fields
                    .iter()
                    .map(|(key, one)| of_key(key) + of_part(one, Some(key)))
                    .sum::<u32>()
            }
            _ if value.is_wrapped() => 0,
            Value::Code { code, .. } => match FUNCTIONS.iter().position(|one| **one == **code) {
                Some(0 | 1) => 32,
                turn => 40 + code.len() as u32 / 2 + turn.unwrap_or(0) as u32 / 3,
            },
            Value::Made { from, maker, .. } => {
                let cost = 40 + of_part(from, None);
                let takes =
                    MAKERS.iter().find(|(_, one, _)| one == maker).map_or("", |(.., kind)| kind);
                let are = |fits: fn(&Value) -> bool| {
                    from.kind() == "array" && from.parts().into_iter().all(fits)
                };
                let fits = match takes {
                    "entries" => are(|one| matches!(one, Value::Array(pair) if pair.len() == 2)),
                    "bytes" => {
                        are(|one| one.as_number().is_some_and(|one| one == f64::from(one as u8)))
                    }
                    "array" => are(|_| true),
                    "texts" => are(|one| ["string", "object"].contains(&one.kind())),
                    "string" => from.kind() == "string" || are(|one| one.kind() == "number"),
                    "null" => ["null", "object"].contains(&from.sort()),
                    _ => true,
                };
                rules.note(Rule::Misfit, !fits);
                cost
            }
            Value::Element { props, .. } if props.parts().is_empty() => 24,
            Value::Element { props, .. } => self.cost(props, Slot::default(), rules),
            Value::Spy { arity, then } => {
                32 + 8 * (u32::from(*arity) / 3 + u32::from(*then != Then::Nothing))
            }
            Value::File { content: None, name } => 24 + name.len() as u32,
            Value::File { content: Some(text), .. } => {
                24 + of_part(&Value::Text(text.clone()), None)
            }
            Value::Folder(files) => [56, 40, 40, 48, 64][usize::from(*files).min(4)],
            Value::Var(_) | Value::Graft(..) => 8,
            Value::Stub { answers, .. } => {
                let mut of_answer = |one: &Value| match one {
                    Value::Undefined | Value::Null => 12,
                    _ if one.is_error() => 64,
                    _ => self.cost(one, Slot::default(), rules),
                };
                24 + answers.iter().map(&mut of_answer).sum::<u32>()
            }
            Value::Reply { status, body } if **body == Value::Null => {
                12 + 16 * u32::from(*status != 200) + u32::from(*status > 500)
            }
            Value::Reply { status, body } => {
                self.cost(body, Slot::default(), rules) + if *status == 200 { 8 } else { 32 }
            }
            Value::Moment { ahead, .. } => super::outside::cost_of_time(*ahead),
        }
    }
}
