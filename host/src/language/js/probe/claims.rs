//! The assertions that hold a value to what was seen.

use super::code;
use super::seen::{Fields, Seen};
use crate::language::js::syntax::{member, quote};

const MOST_CLAIMS: usize = 4;
const LONGEST_MESSAGE: usize = 70;

impl Seen {
    /// For a long message that goes on to dump data, a pattern for its words before that.
    fn start(&self) -> Option<String> {
        let Self::Text(text) = self else { return None };
        let end = text.find(['{', '[', '\n']).filter(|_| text.len() > LONGEST_MESSAGE)?;
        let words = text[..end].trim_end_matches(|one: char| !one.is_alphanumeric());
        let is_plain = |one: char| one.is_ascii_alphanumeric() || " :,'\"`_-".contains(one);
        let words = words.split(|one| !is_plain(one)).next()?.trim_end();
        words.contains(' ').then(|| format!("/^{words}/"))
    }

    /// What `assert.throws` is to match.
    pub fn matcher(&self) -> Option<String> {
        match self {
            Self::Error(fields) => Some(code::object(
                fields
                    .iter()
                    .filter_map(|(key, seen)| Some((key, seen.start().or(seen.literal())?))),
            )),
            Self::Code(_) | Self::Text(_) => {
                Some(format!("(reason) => reason === {}", self.literal()?))
            }
            _ => None,
        }
    }

    /// Assertions about the expression that has this value. With `before`, only about what changed.
    pub fn claims(&self, of: &str, before: Option<&Self>) -> Vec<String> {
        let mut claims = self.all_claims(of, before);
        claims.truncate(MOST_CLAIMS);
        claims
    }

    pub fn all_claims(&self, of: &str, before: Option<&Self>) -> Vec<String> {
        let equal = |of: &str, value: &str| format!("assert.strictEqual({of}, {value});");
        let old_fields = match before {
            Some(Self::Record(fields, _) | Self::Instance(_, fields, _)) => &fields[..],
            _ => &[],
        };
        let of_fields = |fields: &Fields| -> Vec<_> {
            let changed =
                fields.iter().filter(|field| field.1.tells() && !old_fields.contains(field));
            let claims = changed.flat_map(|(key, seen)| {
                let old = old_fields.iter().find(|(name, _)| name == key).map(|(_, old)| old);
                seen.all_claims(&format!("{of}{}", member(key)), old)
            });
            claims.collect()
        };
        match (self, self.short_literal()) {
            (Self::Code(_) | Self::Text(_) | Self::Path(_), Some(literal))
                if !literal.starts_with('/') =>
            {
                vec![equal(of, &literal)]
            }
            (_, Some(literal)) => vec![format!("assert.deepStrictEqual({of}, {literal});")],
            (Self::Near(number), _) => vec![near(of, *number)],
            (Self::Text(text), _) => {
                let start: String = text.chars().take(80).collect();
                vec![
                    equal(&format!("{of}.length"), &text.encode_utf16().count().to_string()),
                    format!("assert.ok({of}.startsWith({}));", quote(&start)),
                ]
            }
            (Self::Ends(start, end), _) => [("startsWith", start), ("endsWith", end)]
                .into_iter()
                .filter(|(_, part)| !part.is_empty())
                .map(|(test, part)| format!("assert.ok({of}.{test}({}));", quote(part)))
                .collect(),
            (Self::Date(..), _) => vec![format!("assert.ok({of} instanceof Date);")],
            (Self::Type(kind), _) => vec![equal(&format!("typeof {of}"), &quote(kind))],
            (Self::List(items, length, _), _) => {
                let each = items
                    .iter()
                    .take(2)
                    .enumerate()
                    .flat_map(|(place, item)| item.all_claims(&format!("{of}[{place}]"), None));
                [equal(&format!("{of}.length"), &length.to_string())]
                    .into_iter()
                    .chain(each)
                    .collect()
            }
            (Self::Record(fields, _) | Self::Error(fields), _) => of_fields(fields),
            (Self::Made(_, from), _) => from.all_claims(&format!("[...{of}]"), None),
            (Self::Instance(class, fields, view), _) => {
                let viewed = view
                    .iter()
                    .filter(|now| !matches!(before, Some(Self::Instance(_, _, Some(old))) if old == *now))
                    .flat_map(|(form, seen)| seen.all_claims(&form.replace('$', of), None));
                // Beside its contents, the links that hold them are noise.
                let is_link = |seen: &Self| view.is_some() && matches!(seen, Self::Instance(..));
                let fields = fields.iter().filter(|(_, seen)| !is_link(seen)).cloned().collect();
                let claims: Vec<_> = viewed.chain(of_fields(&fields)).collect();
                let class = class.iter().filter(|_| claims.is_empty() && before.is_none());
                class
                    .map(|class| format!("assert.ok({of} instanceof {class});"))
                    .chain(claims.clone())
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

/// A power of ten: nine significant digits, or 1e-9 for what is zero but for rounding.
pub fn tolerance(number: f64) -> i32 {
    if number.abs() < 1e-12 { -9 } else { number.abs().log10().floor() as i32 - 8 }
}

pub fn near(of: &str, number: f64) -> String {
    let rounded: f64 = format!("{:.9e}", number.abs()).parse().unwrap_or(number);
    let less = match number {
        _ if number.abs() < 1e-12 => String::new(),
        _ => format!(" {} {}", if number < 0.0 { '+' } else { '-' }, code::number(rounded)),
    };
    format!("assert.ok(Math.abs({of}{less}) < 1e{});", tolerance(number))
}
