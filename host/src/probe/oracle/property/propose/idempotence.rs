//! What normalises has nothing left to do a second time.

use super::{Question, has_word};
use crate::domain::FindingKind;
use crate::probe::oracle::property::law::{Callee, Ground, Property, Term};

const NORMALISING: &str = "normalize normalise normalized canonical canonicalize clean sanitize \
    sanitise slug slugify trim dedupe uniq unique simplify tidy compact";

const DESCRIPTIONS: [&str; 6] =
    ["normaliz", "normalis", "sanitiz", "canonical", "to a valid", "to a safe"];

pub fn propose(Question { subject, .. }: &Question) -> Vec<Property> {
    let opening = String::from_iter(subject.doc.chars().take(40)).to_lowercase();
    let ground = match () {
        _ if subject.says(&["idempotent"]) => Ground::Docs,
        _ if has_word(&subject.name, NORMALISING) => Ground::Names,
        _ if subject.inputs == 1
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
