//! The wording that the titles of all languages share.

use heck::ToSnakeCase;

/// Those with which a function's name may start, and which then say what it does to its input.
const VERBS: &str = "add append apply build clean clone coerce compare compile convert copy decode \
    encode escape expand extract filter flatten format join load marshal match merge normalise \
    normalize parse read remove render replace resolve sanitize serialise serialize sort split \
    stringify strip tokenize transform trim unescape unflatten unmarshal validate wrap write";

/// As in "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

pub fn a(noun: &str) -> String {
    let is_vowel = |letter: char| "aeiou".contains(letter.to_ascii_lowercase());
    format!("{} {noun}", if noun.starts_with(is_vowel) { "an" } else { "a" })
}

/// Such as "parses" for `parseLine`.
pub fn verb(function: &str) -> Option<String> {
    let name = function.to_snake_case();
    let verb = VERBS.split(' ').find(|verb| name.split('_').next() == Some(verb))?;
    Some(match verb.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if verb.ends_with("ch") => format!("{verb}es"),
        None => format!("{verb}s"),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_gives_a_verb_only_if_it_starts_with_one() {
        let verbs = ["parseLine", "Stringify", "match_all", "parser"].map(super::verb);
        assert_eq!(verbs.map(Option::unwrap_or_default), ["parses", "stringifies", "matches", ""]);
    }
}
