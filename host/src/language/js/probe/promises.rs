//! What the docs and the declared types promise of a result, and whether a run keeps to that.

use super::code::{self, Names};
use super::knowledge::Knowledge;
use super::observation::{How, Observation};
use super::program::{Callee, Program};
use super::seen::Seen;
use super::target::Target;
use super::types::Type;
use super::value::Value;
use super::wording;
use crate::domain::{FindingKind, Suspicion};

/// The value that a comment such as `// => 3` gives. Without a mark, it must be all of the comment.
/// None for a text with a backslash, which docs may show as it prints and not as it is written.
pub fn promised_in(comment: &str) -> Option<&str> {
    let marks = ["=>", "->", "→", "⇒", "=", "returns:", "returns", "Returns:", "Returns"];
    let text = comment.trim();
    let value = marks.iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
    Some(value.trim().trim_end_matches(';')).filter(|value| !value.contains('\\'))
}

/// Whether an excerpt is from this block, and lacks an earlier call that is there for its effect:
/// one that stands alone, with no comment on what it gives.
pub fn omits_an_effect(excerpt: &str, block: &str) -> bool {
    let last = excerpt.lines().last().filter(|_| !block.trim().starts_with(excerpt));
    let Some((before, _)) = last.and_then(|last| block.split_once(last)) else { return false };
    let lines = Vec::from_iter(before.lines());
    lines.iter().enumerate().any(|(at, line)| {
        let callee = line.split_once('(').map_or("", |(callee, _)| callee);
        let is_told =
            line.contains("//") || lines.get(at + 1).is_some_and(|next| next.starts_with("//"));
        callee.contains('.')
            && callee.chars().all(|one| one.is_alphanumeric() || "._$".contains(one))
            && !callee.starts_with("console.")
            && !is_told
            && !excerpt.contains(line)
    })
}

/// Docs round numbers, leave fields out and show objects as they print, so in doubt it does not.
fn contradicts(seen: &Seen, promised: &Value) -> bool {
    match (seen, promised) {
        (_, Value::Number(bits)) if let Some(number) = seen.number() => {
            let promised = f64::from_bits(*bits);
            let digits = code::number(promised).split_once('.').map_or(2, |(_, rest)| rest.len());
            let slack = 10f64.powi(-(digits as i32)).max(promised.abs() * 1e-9);
            (number - promised).abs() > slack || number.is_nan() != promised.is_nan()
        }
        (Seen::Text(text), Value::Text(promised)) => {
            **text != **promised && !promised.contains("...") && !promised.contains('…')
        }
        (Seen::Code(code), Value::Bool(truth)) => *code != truth.to_string(),
        (Seen::Code(code), Value::Null | Value::Undefined) => {
            !["null", "undefined"].contains(&&**code)
        }
        (Seen::Code(code), _) => ["null", "undefined"].contains(&&**code),
        (Seen::List(items, length, _), Value::Array(promised)) => {
            *length != promised.len()
                || items.iter().zip(promised).any(|(one, other)| contradicts(one, other))
        }
        (Seen::Record(fields, _), Value::Object(promised)) => {
            promised.iter().any(|(key, value)| {
                fields.iter().any(|(known, seen)| **known == **key && contradicts(seen, value))
            })
        }
        (Seen::Instance(None, _, Some((_, view))), Value::Object(_)) => contradicts(view, promised),
        _ => false,
    }
}

impl Knowledge {
    /// Usages are found by name, so one that two functions share says nothing sure of either.
    pub fn may_be_of_a_namesake(&self, usage: &str, about: usize) -> bool {
        let own = &self.targets[about];
        let shares = |other: &&Target| {
            other.is_free() && other.function.usages.iter().any(|one| one == usage)
        };
        self.named(own.name()).map(|other| &self.targets[other]).filter(shares).count() > 1
    }

    /// `is_allowed` says whether the declared types allow every argument.
    pub fn broken_promise(
        &self,
        program: &Program,
        seen: &Observation,
        is_allowed: bool,
    ) -> Option<Suspicion> {
        if seen.threw || seen.how != How::Returned {
            return None;
        }
        // The comment after a call that works in place shows its argument.
        if seen.value.is_undefined() && !seen.changes.is_empty() {
            return None;
        }
        let gives = |rest: String| {
            format!("gives {}, {rest}", wording::result(&seen.value, wording::BRIEF))
        };
        if let Some(promised) =
            self.promises.get(program).filter(|one| contradicts(&seen.value, one))
        {
            let expected = Names::NONE.value(promised);
            let message = gives(format!("where its docs say {expected}"));
            return Some(Suspicion { kind: FindingKind::Docs, message, expected: Some(expected) });
        }
        let last = program.last();
        let is_plain_call =
            last.is_call() && !matches!(last.callee, Callee::Function { construct: true, .. });
        let own = &self.targets[last.target().filter(|_| is_allowed && is_plain_call)?];
        let (kind, what) = match &own.returns {
            Type::Bool => ("boolean", "a boolean"),
            Type::Number => ("number", "a number"),
            Type::Text => ("string", "a string"),
            Type::Named(_) | Type::List(_) | Type::Record(_) if seen.value.is_undefined() => {
                ("object", "an object")
            }
            _ => return None,
        };
        (seen.value != Seen::Unknown && seen.value.kind() != Some(kind)).then(|| Suspicion {
            kind: FindingKind::Type,
            message: gives(format!("though it is declared to give {what}")),
            expected: Some(kind.to_owned()),
        })
    }
}
