//! Tells a text that a search has broken from one that a person could have written.

use super::scalars::FORMATS;
use super::supply::Supply;
use super::value::{Shape, Value};

/// What nested data is made of, in any order that is balanced.
const NESTING: &[u8] = b"{}[]()\":,";

/// Whether each bracket and double quote has its partner.
fn is_balanced(text: &[u8]) -> bool {
    let (mut open, mut bytes) = (Vec::new(), text.iter());
    while let Some(&byte) = bytes.next() {
        match (byte, open.last()) {
            (b'\\', _) => _ = bytes.next(),
            (b'"', Some(b'"')) | (b')', Some(b'(')) | (b']', Some(b'[')) | (b'}', Some(b'{')) => {
                _ = open.pop()
            }
            (_, Some(b'"')) => {}
            (b'"' | b'(' | b'[' | b'{', _) => open.push(byte),
            (b')' | b']' | b'}', _) => return false,
            _ => {}
        }
    }
    open.is_empty()
}

impl Supply<'_> {
    /// Whether a call has such a text anywhere, or else only in the making of its arguments.
    pub fn has_debris(&self, call: &Value, anywhere: bool) -> bool {
        let wholes = if anywhere { vec![call] } else { call.preparations().collect() };
        wholes.into_iter().flat_map(Value::all).any(|one| match &one.shape {
            Shape::Text(text) => std::str::from_utf8(text).is_ok_and(|text| self.is_debris(text)),
            _ => false,
        })
    }

    /// It has a rare letter or breaks off at a mark. Or its marks are not balanced, or follow each
    /// other as they do in no text that the package has.
    fn is_debris(&self, text: &str) -> bool {
        let words = &self.package.analysis.words;
        let samples = || self.samples.iter().flat_map(|words| &words.texts).map(String::as_str);
        let is_known = |run: &str| {
            let own = words.texts.iter().chain(&words.patterns).map(String::as_str);
            own.chain(samples()).chain(["://"]).any(|known| known.contains(run))
        };
        let is_rare = |letter: char| {
            (letter > '\u{3ff}' || letter.is_control() && !letter.is_whitespace())
                && !samples().chain(FORMATS.iter().copied()).any(|known| known.contains(letter))
        };
        let is_stray = |run: &str| {
            run.bytes().filter(|mark| !NESTING.contains(mark)).count() > 1 && !is_known(run)
        };
        let is_broken = text.ends_with(['-', '+', ',']) || !is_balanced(text.as_bytes());
        text.chars().any(is_rare)
            || text.len() > 1 && is_broken && !is_known(text)
            || !FORMATS.contains(&text)
                && text.split(|letter: char| !letter.is_ascii_punctuation()).any(is_stray)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn brackets_and_quotes_pair_up_outside_quotes() {
        for text in [r#"{"a":[1,"]"]}"#, r#""a\"b""#, r"\(", ""] {
            assert!(super::is_balanced(text.as_bytes()), "{text}");
        }
        for text in [r#"{"a":"b"#, "(]", "1)"] {
            assert!(!super::is_balanced(text.as_bytes()), "{text}");
        }
    }
}
