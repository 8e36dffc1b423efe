//! A function that leaves an argument alone on most paths does so on all.

use super::{Question, has_word};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::Style;
use crate::probe::oracle::property::law::{Ground, Property, Relation, Term};

/// A function with one of these in its name may well change what it gets, if only now and then.
const CHANGING: &str = "set add remove delete del push pop shift unshift splice insert append put \
    sort shuffle swap reverse fill assign extend update apply mutate place into next read write \
    take consume pull drain flush reset clear unmarshal scan register attach ensure select";

const PROMISES: [&str; 8] = [
    "not mutate",
    "not modif",
    "n't mutate",
    "n't modify",
    "without mutating",
    "without modifying",
    "immutabl",
    "returns a new",
];

const ADMISSIONS: [&str; 6] =
    ["in place", "in-place", "mutates", "modifies", "is modified", "be modified"];

const ORDINALS: [&str; 3] = ["first", "second", "third"];

pub fn propose(Question { subject, .. }: &Question) -> Vec<Property> {
    let (name, first) = (&subject.name, usize::from(subject.style == Style::Method));
    let ground = if subject.says(&PROMISES) { Ground::Docs } else { Ground::Runs };
    let may_change = |input: usize| {
        ground != Ground::Docs
            && (subject.says(&ADMISSIONS)
                || input < first
                || input == 0 && has_word(name, CHANGING))
    };
    let each = (0..first + ORDINALS.len()).filter(|&input| !may_change(input)).map(|input| {
        let what = input.checked_sub(first).map(|place| format!("{} argument", ORDINALS[place]));
        let statement = format!("{name} leaves its {} alone", what.unwrap_or("receiver".into()));
        let law = Term::Used(input).is(Relation::Stays, Term::Input(input));
        Property::new(FindingKind::Argument, law, ground, statement)
    });
    each.collect()
}
