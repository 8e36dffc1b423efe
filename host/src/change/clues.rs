//! The constants that a change has added or taken out. One of them is often the input that shows it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

use super::{FileChange, is_code};
use crate::domain::Clue;
use crate::language::MASK;
use crate::probe::text::{self, patterns};

const MOST_CLUES: usize = 200;
const LONGEST_TEXT: usize = 200;

/// How many texts are tried on two forms of a pattern, and how many that tell them apart are kept.
const SAMPLES: (usize, usize) = (600, 12);

/// In either language: a text, a pattern, or a number.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let texts = r#"'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"|`([^`]*)`"#;
    let pattern = r"(?m:^|[(,=:!&|?\[]|return)\s*/((?:[^/\\\n\[*]|\\.|\[(?:[^\]\\\n]|\\.)*\])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\])*)/";
    Regex::new(&format!(r"{texts}|{pattern}|\b(\d+(?:\.\d+)?)\b|//.*")).expect("it is fixed")
});

/// Code that is there for the sake of some inputs which it does not spell out, and those inputs.
const IDIOMS: [(&[&str], &[&str]); 7] = [
    (
        &["create(null)", "hasOwn", "__proto__", "new Map"],
        &["constructor", "__proto__", "toString"],
    ),
    (&["trim", "Trim", "Fields", "\\s"], &[" ", "\t", "\n", "\r\n", "\u{a0}"]),
    (
        &["odePoint", "harCode", "rune", "Rune", "utf8.", "0xD8", "\\p{", "byteLength"],
        &["é", "😀", "日本"],
    ),
    (&["LowerCase", "UpperCase", "ToLower", "ToUpper", "EqualFold", "/i"], &["A", "Ab", "É", "ß"]),
    (
        &["parseInt", "parseFloat", "Number(", "strconv."],
        &["0x1f", "010", "1e3", "1.5", "-0", "+1", "1x"],
    ),
    (&["URI", "scape"], &["%", "%20", "%2F", "+", "&", "\\", "\""]),
    (&[".replace", "RegExp(", "QuoteMeta"], &["$&", "$1", ".", "("]),
];

fn unescaped(text: &str) -> String {
    let json =
        format!("\"{}\"", text.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\""));
    serde_json::from_str(&json).unwrap_or_else(|_| text.to_owned())
}

fn literals(code: &str) -> Vec<Clue> {
    let mut all = Vec::new();
    for found in LITERAL.captures_iter(code) {
        let part = |group| found.get(group).map(|one| one.as_str());
        if let Some(text) = part(1).or(part(2)).map(unescaped).or(part(3).map(String::from)) {
            let is_pattern = ["\\d", "\\w", "\\s", "]+", "]*", "]{", "(?"]
                .iter()
                .any(|sign| text.contains(sign))
                || text.starts_with('^') && text.len() > 4;
            all.push(if is_pattern { Clue::Pattern(text) } else { Clue::Text(text) });
        }
        all.extend(part(4).map(|source| Clue::Pattern(source.to_owned())));
        all.extend(part(5).and_then(|digits| digits.parse().ok()).map(Clue::Number));
    }
    all
}

/// Texts that only one of two patterns matches, or of which they match other parts.
fn telling_apart(sources: [&str; 2], random: &mut Rng) -> BTreeSet<String> {
    let [Ok(old), Ok(new)] = sources.map(|source| Regex::new(&source.replace("\\/", "/"))) else {
        return BTreeSet::new();
    };
    let samples = (0..SAMPLES.0).filter_map(|turn| {
        let sample = patterns::sample(sources[turn % 2], random)?;
        Some(if turn % 3 == 2 { text::mutate(&sample, "", random) } else { sample })
    });
    let part = |pattern: &Regex, text: &str| pattern.find(text).map(|found| found.range());
    let mut found = Vec::from_iter(samples.filter(|one| part(&old, one) != part(&new, one)));
    found.sort_by_key(String::len);
    found.dedup();
    found.into_iter().take(SAMPLES.1).collect()
}

fn of_edit(old: &str, new: &str, random: &mut Rng) -> Vec<Clue> {
    let [old, new] =
        [old, new].map(|text| Vec::from_iter(text.lines().filter(|line| is_code(line))).join("\n"));
    let (before, after) = (literals(&old), literals(&new));
    let only = |ours: &[Clue], theirs: &[Clue]| {
        Vec::from_iter(ours.iter().filter(|one| !theirs.contains(one)).cloned())
    };
    let (gone, added) = (only(&before, &after), only(&after, &before));
    let mut all = Vec::new();
    for pair in gone.iter().zip(&added) {
        let (Clue::Pattern(old) | Clue::Text(old), Clue::Pattern(new) | Clue::Text(new)) = pair
        else {
            continue;
        };
        if matches!(pair.0, Clue::Pattern(_)) {
            all.extend(telling_apart([old, new], random).into_iter().map(Clue::Text));
        }
        let [old, new] = [old, new].map(|one| BTreeSet::from_iter(text::tokens(one)));
        all.extend(old.symmetric_difference(&new).map(|word| Clue::Text((*word).to_owned())));
    }
    for (signs, inputs) in IDIOMS {
        let uses = |code: &str| {
            Vec::from_iter(code.lines().filter(|line| signs.iter().any(|sign| line.contains(sign))))
                .concat()
        };
        let [old, new] = [&old, &new].map(|code| uses(code).replace(char::is_whitespace, ""));
        all.extend(inputs.iter().filter(|_| old != new).map(|one| Clue::Text((*one).to_owned())));
    }
    // What has changed comes twice, and what stands beside it once.
    [all, gone, added, before, after].concat()
}

/// The keys under which these lines put something in a table. An input may choose it by that name.
pub fn keys(text: &str, is_meant: impl Fn(u32) -> bool) -> Vec<Clue> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*(?:case )?['"]?([\w./-]+)['"]?:"#).expect("it is fixed")
    });
    let lines = text.lines().zip(1..).filter(|(_, number)| is_meant(*number));
    let found = lines.filter_map(|(line, _)| Some(Clue::Text(KEY.captures(line)?[1].to_owned())));
    found.take(MOST_CLUES / 10).collect()
}

/// Each file gets its turn, so that a long table in one does not crowd out the rest.
pub fn clues<'a>(files: impl Iterator<Item = &'a FileChange>) -> Vec<Clue> {
    let random = &mut Rng::with_seed(0);
    let mut all = Vec::new();
    for file in files {
        let edits =
            file.edits().take(MOST_CLUES).filter(|(_, old, new)| old.len() + new.len() < 1 << 16);
        let own = edits.flat_map(|(_, old, new)| of_edit(&old, &new, random));
        let is_fit = |clue: &Clue| match clue {
            Clue::Text(text) => text.len() <= LONGEST_TEXT && !text.contains(MASK),
            _ => true,
        };
        all.extend(own.filter(is_fit).enumerate());
    }
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, clue)| clue).take(MOST_CLUES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::diff::tests::change;

    #[test]
    fn a_word_that_left_a_pattern_gives_texts_that_only_the_old_one_matches() {
        let file = change(
            "a.js",
            "const SAFE = /^(https?|ftp):/;",
            "const SAFE = /^(https?):/; // it's 3",
        );
        let all = clues([&file].into_iter());
        assert!(all.contains(&Clue::Text("ftp:".into())), "{all:?}");
        assert!(!all.contains(&Clue::Number(3.0)));
    }

    #[test]
    fn a_guard_gives_what_it_guards_against() {
        let all = |new| clues([&change("a.js", "const all = {};", new)].into_iter());
        let inherited = Clue::Text("constructor".into());
        assert!(all("const all = Object.create(null);").contains(&inherited));
        assert!(!all("let all = {};").contains(&inherited));
    }

    #[test]
    fn a_row_of_a_table_gives_its_key() {
        let table = "const all = {\n  'pl-PL': check,\n  de: /a/,\n  fr: other,\n};";
        assert_eq!(keys(table, |line| line < 4), ["pl-PL", "de"].map(|one| Clue::Text(one.into())));
    }

    #[test]
    fn texts_and_numbers_are_read_and_a_division_is_no_pattern() {
        let all = literals(r#"f('it\'s', "a\n", `b`, 2.5, a / b / c)"#);
        let texts = ["it's", "a\n", "b"].map(|text| Clue::Text(text.into()));
        assert_eq!(all, [&texts[..], &[Clue::Number(2.5)]].concat());
    }
}
