//! Makes a text that parses as a private file does, in any format, and holds none of its values.

use std::borrow::Cow;
use std::collections::HashSet;

use super::keys::MASK;

/// What gives JSON, YAML, TOML, INI, XML, CSV, URLs and paths their structure.
const SYNTAX: &str = "{}[]<>:;,=\"'/.-#@";

/// A test is kept only if it does the same with each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// It keeps only the names of fields. This is the one that messages and the probe come from.
    Blank,
    /// It also keeps each value that the code spells out, so that the code goes as it would.
    Close,
    /// Another blank one, with each flag turned over.
    Contrary,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The length of the word that a text starts with. An escape is part of it.
fn word_length(text: &str) -> usize {
    let mut is_escaped = false;
    let ends = |c: char| {
        let ends = c == '\n' || !is_escaped && (c.is_whitespace() || SYNTAX.contains(c));
        is_escaped = !is_escaped && c == '\\';
        ends
    };
    text.find(ends).unwrap_or(text.len())
}

impl StandIn {
    /// `public` has the words of the package's code.
    pub fn of(self, text: &str, public: &HashSet<&str>) -> String {
        let (mut made, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let word = &rest[..word_length(rest)];
            rest = &rest[word.len().max(first.len_utf8())..];
            let next = rest.trim_start_matches(['"', '\'']).trim_start_matches([' ', '\t']);
            let is_name = next.starts_with([':', '='])
                || made.ends_with("\n[")
                || made == "["
                || made.ends_with('<')
                || made.ends_with("</");
            let is_number = word.starts_with(|c: char| c.is_ascii_digit())
                && word.chars().all(|c| c.is_ascii_digit() || "eE+".contains(c));
            match (word, self) {
                ("", _) => made.push(first),
                ("true", Self::Contrary) => made += "false",
                ("false", Self::Contrary) => made += "true",
                ("true" | "false" | "null" | "export", _) => made += word,
                _ if (is_name || self == Self::Close) && public.contains(word) => made += word,
                // No two fields may have one name.
                _ if is_name && !is_number => made += &format!("x{}", made.len()),
                (_, Self::Blank) => made += if is_number { "1" } else { "x" },
                (_, Self::Close) => made += if is_number { "22" } else { "yy" },
                (_, Self::Contrary) => made += if is_number { "3" } else { "zzz" },
            }
        }
        made
    }

    /// The same, for a text whose keys are masked.
    pub fn remask(self, masked: &str) -> Cow<'_, str> {
        if self == Self::Blank { masked.into() } else { masked.replace(MASK, "withheld").into() }
    }
}
