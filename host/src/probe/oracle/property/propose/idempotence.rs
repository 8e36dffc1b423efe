//! What normalises has nothing left to do a second time.

use super::{Question, has_word};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::Style;
use crate::probe::oracle::property::law::{Callee, Ground, Property, Term};

const NORMALISING: &str = "normalize normalise normalized canonical canonicalize clean sanitize \
    sanitise slug slugify trim dedupe uniq unique simplify tidy compact minify beautify prettify repair \
    deburr collapse squish condense distinct sorted transliterate";

const DESCRIPTIONS: [&str; 9] = [
    "normaliz",
    "normalis",
    "sanitiz",
    "canonical",
    "slugif",
    "to a valid",
    "to a safe",
    "to be safe",
    "repair",
];

pub fn propose(Question { subject, .. }: &Question) -> Vec<Property> {
    let opening = String::from_iter(subject.doc.chars().take(60)).to_lowercase();
    let ground = match () {
        _ if subject.name.ends_with("Error") => return Vec::new(),
        _ if subject.says(&["idempotent"]) => Ground::Docs,
        _ if has_word(&subject.name, NORMALISING) => Ground::Names,
        _ if subject.style != Style::Method
            && DESCRIPTIONS.iter().any(|one| opening.contains(one))
            && !has_word(&subject.name, "escape encode quote") =>
        {
            Ground::Names
        }
        _ => return Vec::new(),
    };
    let law = Term::call(&Callee::Same, [Term::Result, Term::Rest(1)]).equals(Term::Result);
    let statement = format!("{} leaves its own result as it is", subject.name);
    vec![Property::new(FindingKind::Idempotence, law, ground, statement)]
}
