//! What a name suggests of a parameter or a field that has no declared type.

use heck::ToSnakeCase;

use super::types::Type;
use crate::probe::text::{Format, is_among, map_named};

/// By the last word of a name.
const GUESSES: [(&str, &str); 6] = [
    (
        "function",
        "cb callback fn func function handler listener predicate iteratee comparator compare mapper reducer done complete transform replacer reviver",
    ),
    ("path", "file filename filepath dir directory dirname folder cwd"),
    ("object", "options opts config settings params obj object attributes attrs props"),
    ("array", "array arr list items values args elements entries numbers"),
    (
        "string",
        "str string text name word message msg key prefix suffix separator sep title label char url encoding type kind format unit locale",
    ),
    (
        "number",
        "n num number count index idx length len size start min max limit depth width height offset precision digits radix ms delay wait interval timeout seed seconds milliseconds minutes hours days bytes bits decimals places spaces times retries",
    ),
];

impl Type {
    pub fn by_name(name: &str) -> Self {
        let words = name.to_snake_case();
        let (first, last) = (words.split('_').next(), words.rsplit('_').next().unwrap_or(""));
        match GUESSES.iter().find(|(_, names)| is_among(names, last)) {
            _ if words.contains('_')
                && matches!(first, Some("is" | "has" | "should" | "allow")) =>
            {
                Self::Bool
            }
            _ if words.contains('_') && first == Some("on") => Self::Function,
            _ if ["err", "error", "reason"].contains(&last) => {
                Self::OneOf(vec![Self::Named("Error".into()), Self::Text])
            }
            _ if ["stream", "readable"].contains(&last) => Self::Named("Readable".into()),
            _ if last == "event" => {
                Self::OneOf(vec![Self::Text, Self::Text, Self::of_kind("object")])
            }
            Some((kind, _)) => Self::of_kind(kind),
            None if map_named(name).is_some() => Self::Dictionary(Self::Text.into()),
            None if Format::named(name).is_some() => {
                Self::OneOf(vec![Self::Text, Self::Text, Self::Any])
            }
            None if last.len() > 4
                && last.ends_with('s')
                && !last.ends_with("ss")
                && !last.ends_with("us") =>
            {
                Self::OneOf(vec![
                    Self::of_kind("array"),
                    Self::of_kind("array"),
                    Self::of_kind("object"),
                    Self::Bool,
                ])
            }
            None => Self::Any,
        }
    }
}
