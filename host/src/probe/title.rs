//! The wording that the titles of all languages share.

use heck::ToSnakeCase;

use super::text::{common_ends, tokens};

/// Those with which a function's name or its docs may start, and which then say what it does.
const VERBS: &str = "add append apply build calculate capitalize clean clear clone coerce collect \
    combine compare compile compute convert copy count create decode define delete emit encode \
    escape expand extract fill filter find flatten format generate indent insert join load marshal \
    match merge move normalise normalize overwrite pad parse prepend print read register remove \
    render replace reset resolve reverse sanitize save serialise serialize set sort split store \
    stringify strip tokenize transform trim truncate unescape unflatten unmarshal update validate \
    wrap write";

/// The most that a doc comment or a message takes.
const LONGEST_PHRASE: usize = 72;

/// The most that is quoted of what a function has taken out of a text, or put in.
const LONGEST_PIECE: usize = 20;

type Test = fn(&str) -> bool;

/// What may be special about a text, the most telling first.
const QUIRKS: [(&str, Test); 12] = [
    ("a blank string", |text| !text.is_empty() && text.trim().is_empty()),
    ("a CRLF line ending", |text| text.contains("\r\n")),
    ("a control character", |text| text.contains(|one: char| one.is_control() && one > '\r')),
    ("a NUL", |text| text.contains('\0')),
    ("a trailing newline", |text| text.ends_with('\n')),
    ("leading whitespace", |text| text.starts_with([' ', '\t', '\n'])),
    ("trailing whitespace", |text| text.ends_with([' ', '\t'])),
    ("a backslash", |text| text.contains('\\')),
    ("a non-ASCII character", |text| !text.is_ascii()),
    ("a tab", |text| text.contains('\t')),
    ("repeated spaces", |text| text.contains("  ") && !text.contains('\n')),
    ("a lone CR", |text| text.contains('\r')),
];

/// As in "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

pub fn a(noun: &str) -> String {
    let is_vowel = |letter: char| "aeiou".contains(letter.to_ascii_lowercase());
    let is_spelt = ["URI", "URL", "UUID", "Uint", "uint"].iter().any(|one| noun.starts_with(one));
    format!("{} {noun}", if noun.starts_with(is_vowel) && !is_spelt { "an" } else { "a" })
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

/// What a doc comment such as "Push adds an item." or "Add an item." says that a function does,
/// if one test can show that.
pub fn promise(name: &str, doc: &str) -> Option<String> {
    let doc = doc.split("\n\n").next()?.split("\n@").next()?;
    let doc = Vec::from_iter(doc.split_whitespace()).join(" ") + " ";
    let rest = doc.strip_prefix(&format!("{name} ")).unwrap_or(&doc);
    // A comma may also stand between two adjectives.
    let starts_clause = |(at, _): &(usize, &str)| {
        let word = rest[at + 2..].split(' ').next().unwrap_or("");
        word.ends_with("ing") || ["and", "but", "if", "or", "so", "unless", "which"].contains(&word)
    };
    let ends = [". ", "; ", ": ", " (", " - "].iter().filter_map(|mark| rest.find(mark));
    let end = ends.chain(rest.match_indices(", ").find(starts_clause).map(|(at, _)| at)).min();
    let (first, object) = rest[..end.unwrap_or(rest.len())].trim_end().split_once(' ')?;
    let first =
        Some(first.to_lowercase()).filter(|one| one.bytes().all(|b| b.is_ascii_lowercase()))?;
    let says_nothing = ["is", "has", "this", "alias", "implements", "satisfies", "mirrors"];
    let deed =
        Some(first.clone()).filter(|one| one.ends_with('s') && !says_nothing.contains(&&**one));
    let is_choice =
        |word: &str| ["if", "or", "whether", "when", "unless", "true", "error"].contains(&word);
    Some(format!("{} {object}", verb(&first).or(deed)?))
        .filter(|text| text.len() <= LONGEST_PHRASE && !text.split(' ').any(is_choice))
}

/// The cause that a message ends with, less what is in brackets and any of the `inputs` at its end.
pub fn gist<'m>(message: &'m str, inputs: &[&[u8]]) -> Option<&'m str> {
    let parts = message.lines().next()?.split(" (").next()?.rsplit(": ");
    let mut text =
        parts.into_iter().find(|part| part.contains(' ') && !inputs.contains(&part.as_bytes()))?;
    if let Some((before, last)) = text.rsplit_once(", ")
        && inputs.contains(&last.as_bytes())
    {
        text = before;
    }
    let last = |marks: &[&str]| {
        let ends = marks.iter().flat_map(|mark| text.match_indices(mark)).map(|(at, _)| at);
        ends.filter(|&at| at <= LONGEST_PHRASE).max()
    };
    let end = Some(text.len()).filter(|&all| all <= LONGEST_PHRASE);
    let end = end.or(last(&[", ", ". ", "; ", " {", " ["])).or(last(&[" "]))?;
    Some(text[..end].trim_end_matches(['.', ' '])).filter(|text| !text.contains('\\'))
}

/// What is special about a text, where the `usual` ones of its function are not like that. None if
/// it has marks that they lack too, since those may be the point.
pub fn quirk(text: &str, usual: &[&str]) -> Option<&'static str> {
    let is_new = |mark: char| {
        mark.is_ascii_punctuation() && mark != '\\' && !usual.iter().any(|one| one.contains(mark))
    };
    if text.contains(is_new) {
        return None;
    }
    let mut own = QUIRKS.iter().filter(|(_, holds)| holds(text));
    own.find(|(_, holds)| !usual.iter().any(|one| holds(one))).map(|(name, _)| *name)
}

/// What became of a text of which most is left, such as `replaces "&" with "&amp;"`.
pub fn change(given: &str, got: &str, quote: impl Fn(&str) -> String) -> Option<String> {
    let [ours, theirs] = [given, got].map(|text| Vec::from_iter(tokens(text)));
    let (start, end) = common_ends(&ours, &theirs);
    let [old, new] = [ours, theirs].map(|all| all[start..all.len() - end].concat());
    let is_small = old.len().max(new.len()) <= LONGEST_PIECE && 2 * old.len() <= given.len();
    Some(match (&*old, &*new) {
        _ if !is_small || given.is_empty() => return None,
        ("", "") => "leaves the text as it is".to_owned(),
        ("", _) if end == 0 => format!("appends {}", quote(&new)),
        ("", _) if start == 0 => format!("prepends {}", quote(&new)),
        ("", _) => format!("inserts {}", quote(&new)),
        (_, "") => format!("removes {}", quote(&old)),
        _ => format!("replaces {} with {}", quote(&old), quote(&new)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_a_verb_only_if_it_starts_with_one() {
        let verbs = ["parseLine", "Stringify", "match_all", "parser"].map(verb);
        assert_eq!(verbs.map(Option::unwrap_or_default), ["parses", "stringifies", "matches", ""]);
    }

    #[test]
    fn a_doc_comment_promises_its_first_clause() {
        let promise = |doc| promise("Push", doc);
        for doc in
            ["Push adds an\nitem, and more. It is fast.", "Add an item\n@param x", "Adds an item."]
        {
            assert_eq!(promise(doc).as_deref(), Some("adds an item"));
        }
        let others = ["Push is like Add.", "Adds an item if it is new.", "Push the item."];
        assert_eq!(others.map(promise), [None, None, None]);
    }

    #[test]
    fn a_message_is_known_by_its_cause() {
        let gist = |message| gist(message, &[b"a b"]);
        assert_eq!(gist("cannot load x: found no key (use quotes: 'x')"), Some("found no key"));
        assert_eq!(["bad name: a b", "bad name, a b"].map(gist), [Some("bad name"); 2]);
    }

    #[test]
    fn a_quirk_is_one_that_the_usual_texts_lack() {
        assert_eq!(quirk("a\r\nb", &["a\nb"]), Some("a CRLF line ending"));
        assert_eq!([quirk("c\td", &["a\tb"]), quirk(" (c)", &["a"])], [None, None]);
    }

    #[test]
    fn a_change_is_named_only_if_most_of_the_text_is_left() {
        let change = |got| change("salt & pepper", got, str::to_owned).unwrap_or_default();
        assert_eq!(
            ["salt and pepper", "salt & pepper!", "salt pepper", "SALT & PEPPER"].map(change),
            ["replaces & with and", "appends !", "removes & ", ""]
        );
    }
}
