//! Where a model expected what the docs say, and the code gave something else, the code is suspect.

use crate::domain::{Disagreement, Finding, FindingKind, Function};
use crate::generate::{Basis, Trail};
use crate::language::Language;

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

fn finding(language: &Language, of: &Function, test: &str, one: &Disagreement) -> Option<Finding> {
    let message = format!("gives {}, where its docs say {}", one.observed, one.expected);
    let finding = Finding {
        property: format!("{} does what its docs say", of.title),
        evidence: format!(
            "the model expected it, and they say: {}",
            promise(of.doc.as_ref()?, one)?
        ),
        ..Finding::new(of, FindingKind::Docs, one.expression.clone(), message)
    };
    Some(Finding { test: language.suspend(test, &finding.message, &finding.comment())?, ..finding })
}

/// Takes each test that was pinned against the docs out of its trail.
pub fn take(language: &Language, trails: &mut [Trail], dismissed: &[String]) -> Vec<Finding> {
    let mut all = Vec::<Finding>::new();
    for Trail { function, tests, .. } in trails {
        tests.retain(|test| {
            let Basis::Pinned { original, disagreements } = &test.basis else { return true };
            let found =
                disagreements.iter().find_map(|one| finding(language, function, original, one));
            let Some(found) = found.filter(|one| !dismissed.contains(&one.id)) else { return true };
            if all.iter().all(|known| known.id != found.id) {
                all.push(found);
            }
            false
        });
    }
    all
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
}
