//! Decides whether a model's failing test speaks against the code, and not against the model.

use std::sync::LazyLock;

use regex::Regex;

use super::Dispute;
use crate::domain::text::clip;
use crate::domain::{Disagreement, FindingKind, Function};

/// A sentence with one of these says what a function gives.
const VERBS: [&str; 6] = ["return", "give", "default", "yield", "result", "become"];

/// The words in which prose may say a literal.
fn wordings(literal: &str) -> Vec<String> {
    match literal.trim() {
        "[]" => vec!["empty array".into(), "empty list".into(), "[]".into()],
        "{}" => vec!["empty object".into()],
        "''" | "\"\"" => vec!["empty string".into(), "''".into(), "\"\"".into()],
        "0" => vec!["0".into(), "zero".into()],
        other => vec![other.trim_matches(['\'', '"', '`']).to_lowercase()],
    }
}

fn mentions(prose: &str, literal: &str) -> bool {
    let is_inside =
        |next: Option<char>| next.is_some_and(|one| one.is_alphanumeric() || one == '-');
    wordings(literal).iter().filter(|words| !words.is_empty()).any(|words| {
        prose.match_indices(words).any(|(at, _)| {
            !is_inside(prose[..at].chars().next_back())
                && !is_inside(prose[at + words.len()..].chars().next())
        })
    })
}

/// The sentence of a doc comment that names the expected value, if none names the observed one.
/// Truth values say too little, and the probe runs the examples itself.
fn promise(doc: &str, Disagreement { expected, observed, .. }: &Disagreement) -> Option<String> {
    let prose = doc.split("@example").next()?.split("```").next()?;
    let prose = Vec::from_iter(prose.split_whitespace()).join(" ");
    let is_for_it = |sentence: &&str| {
        let sentence = sentence.to_lowercase();
        VERBS.iter().any(|verb| sentence.contains(verb)) && mentions(&sentence, expected)
    };
    // Such a sentence gives the value for one case, and any other may be right for the rest.
    let is_usual = |value: &str| !["undefined", "null", "nil", "NaN"].contains(&value);
    let is_special =
        ["[]", "{}", "''", "\"\"", "-1", "null", "undefined", "0"].contains(&&**expected);
    let is_open = expected.parse::<bool>().is_ok()
        || mentions(&prose.to_lowercase(), observed)
        || is_special && is_usual(observed);
    let mut sentences = prose.split(". ").flat_map(|one| one.split(" @"));
    sentences.find(is_for_it).filter(|_| !is_open).map(|one| one.trim_end_matches('.').to_owned())
}

/// The first of these remarks that calls the code wrong.
fn accusation<'a>(remarks: impl Iterator<Item = &'a str>) -> Option<String> {
    static WORDS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let accusing = r"\bbug(s|gy)?\b|\b(code|source|implementation)( \w+){0,2} (miss(es)?|ignores?|contradicts?|violates?|wrong(ly)?|incorrect(ly)?)\b";
        [accusing, r"\b(no|not a|n't a|any) (\w+ )?bugs?\b|['\x22`]bug"]
            .map(|one| Regex::new(&format!("(?i){one}")).expect("the pattern is sound"))
    });
    let mut remarks = remarks.map(|one| Vec::from_iter(one.split_whitespace()).join(" "));
    Some(clip(&remarks.find(|one| WORDS[0].is_match(one) && !WORDS[1].is_match(one))?, 300))
}

/// Each run of comment lines as one text.
fn comments(source: &str) -> Vec<String> {
    let lines = Vec::from_iter(source.lines().map(|line| {
        let start = line.trim_start();
        let whole = ["//", "/*", "* "].iter().find_map(|mark| start.strip_prefix(mark));
        whole.or_else(|| Some(line.split_once(" // ")?.1))
    }));
    let runs = lines.split(Option::is_none).filter(|run| !run.is_empty());
    runs.map(|run| Vec::from_iter(run.iter().flatten().copied()).join(" ")).collect()
}

/// `answer` is all that the model said with the test.
pub fn dispute(
    function: &Function,
    (source, title): (&str, &str),
    answer: &str,
    disagreements: &[Disagreement],
) -> Option<Dispute> {
    let doc = function.doc.as_deref();
    let promised = disagreements.iter().find_map(|one| promise(doc?, one));
    let promised = promised.map(|one| format!("the model expected it, and they say: {one}"));
    let evidence = promised.or_else(|| {
        let own = comments(source);
        // Prose does not say which test it means, so it counts only where that is plain.
        let is_plain = doc.is_some() && !disagreements.is_empty();
        let is_pointed = accusation(comments(answer).iter().map(String::as_str)).is_some();
        let prose = answer
            .split("```")
            .step_by(2)
            .filter(|_| is_plain && !is_pointed && answer.contains("```"));
        let remarks =
            own.iter().map(String::as_str).chain([title]).chain(prose.flat_map(str::lines));
        Some(format!("the model says: {}", accusation(remarks)?))
    })?;
    let what = if doc.is_some() { "its docs say" } else { "its name and its uses suggest" };
    Some(Dispute {
        kind: FindingKind::Docs,
        property: format!("{} does what {what}", function.title),
        evidence,
        disagreements: disagreements.to_vec(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docs_side_with_a_value_that_they_name() {
        for (doc, expected, observed, sides) in [
            ("Finds it. Returns -1 if it is not there.", "-1", "undefined", true),
            ("Finds it. Returns -1 if it is not there.", "-1", "2", false),
            ("Returns 0 for an empty list.", "0", "NaN", true),
            ("The size defaults to 10.", "10", "20", true),
            ("The size defaults to 100.", "10", "20", false),
            ("Returns 'low' or 'high'.", "'low'", "'high'", false),
            ("Returns true if it is even.", "true", "false", false),
            ("Adds.\n@example\nadd(1, 2) // returns 3", "3", "4", false),
            ("Returns an empty array if nothing matches.", "[]", "null", true),
        ] {
            let (expected, observed) = (expected.into(), observed.into());
            let one = Disagreement { expression: String::new(), expected, observed };
            assert_eq!(promise(doc, &one).is_some(), sides, "{doc} {one:?}");
        }
    }

    #[test]
    fn a_model_that_calls_the_code_wrong_is_heard() {
        let function = Function { doc: Some("Is it a leap year?".into()), ..Function::default() };
        let (expected, observed) = ("false".into(), "true".into());
        let seen = [Disagreement { expression: "f(1900)".into(), expected, observed }];
        for (source, answer, is_heard) in [
            ("// Bug: centuries are left out.\nf();", "", true),
            ("// Only every fourth century. The code\n// seems to miss this.\nf();", "", true),
            ("f(); // looks like a bug", "", true),
            ("f();", "```\nf();\n```\nThe implementation ignores centuries.", true),
            ("f();", "```\n// Bug: another one.\n```\nI found a bug.", false),
            ("f();", "```\nf();\n```\nI saw no obvious bugs.", false),
            ("f('bug'); // 'bug' is too short", "", false),
            ("// The docs give this.\nf(debug);", "", false),
        ] {
            let heard = dispute(&function, (source, "works"), answer, &seen);
            assert_eq!(heard.is_some(), is_heard, "{source} {answer}");
        }
    }
}
