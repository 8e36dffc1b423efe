//! What the prose of a function's docs says of its results and its errors.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::{Question, is_named, words};
use crate::domain::FindingKind;
use crate::probe::oracle::property::law::{Ground, Law, Property, Relation, Term};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is sound")
}

/// The least and the greatest result.
fn bounds(doc: &str) -> [Option<f64>; 2] {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"`?(-?\d+(?:\.\d+)?)`?";
        pattern(&format!(
            r"return[^.@]*?(?:between {number} and {number}|from {number} to {number}|\[{number}, ?{number}\])"
        ))
    });
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"returns (?:\{\w+\} )?(?:an? |the )?non-?negative|(?:is|result) never negative")
    });
    let numbers = RANGE.captures(doc).into_iter().flat_map(|found| {
        Vec::from_iter(found.iter().skip(1).flatten().filter_map(|one| one.as_str().parse().ok()))
    });
    match Vec::from_iter(numbers)[..] {
        [least, most] => [Some(least), Some(most)],
        _ => [SIGN.is_match(doc).then_some(0.0), None],
    }
}

/// Whether bad input is to get an answer, and no error.
fn never_throws(name: &str, doc: &str) -> bool {
    static DENIAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:never|not|n't|instead of|without) (?:throw|panic)"));
    static ANSWER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:null|undefined|false)`? (?:is returned )?(?:if|when|for|on) [^.]*?(?:invalid|malformed|not valid|not a valid|cannot be parsed|can't be parsed|fail)",
        )
    });
    let is_check =
        is_named(name, "valid canparse") || words(name).starts_with(&["is".into(), "valid".into()]);
    DENIAL.is_match(doc) || (is_check || ANSWER.is_match(doc)) && !doc.contains("throw")
}

pub fn propose(Question { subject, .. }: &Question) -> Vec<Property> {
    let doc = subject.prose();
    let (name, [least, most]) = (&subject.name, bounds(&doc));
    let literal = |number: f64| Term::Literal(json!(number));
    let all = [
        least.map(|least| {
            (literal(least).is(Relation::AtMost, Term::Result), format!("gives at least {least}"))
        }),
        most.map(|most| {
            (Term::Result.is(Relation::AtMost, literal(most)), format!("gives at most {most}"))
        }),
        never_throws(name, &doc)
            .then(|| (Law::Answers, "answers bad input, and does not throw".to_owned())),
    ];
    let each = all.into_iter().flatten();
    each.map(|(law, what)| {
        Property::new(FindingKind::Docs, law, Ground::Docs, format!("{name} {what}"))
    })
    .collect()
}
