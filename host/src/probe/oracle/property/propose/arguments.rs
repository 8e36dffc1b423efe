//! A function that leaves an argument alone on most paths does so on all.

use super::{COPYING, Question, has_word};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::Style;
use crate::probe::oracle::property::law::{Ground, Property, Relation, Term};

/// A function with one of these in its name may well change what it gets, if only now and then.
const CHANGING: &str = "set add remove delete del push pop shift unshift splice insert append put \
    sort shuffle swap reverse fill assign extend update apply mutate place into next read write \
    take consume pull drain flush reset clear unmarshal scan register attach ensure select \
    extract dequeue enqueue poll split cut detach move flip inplace populate inject";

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

const ADMISSIONS: [&str; 7] =
    ["sets ", "in place", "in-place", "mutates", "modifies", "is modified", "be modified"];

/// An argument with one of these in its name is there to be filled or used up.
pub const OUTPUTS: &str = "buf buffer dst dest destination out output target result results acc \
    accumulator status state ctx context cache memo seen visited stack stream reader writer \
    errors errs warnings diagnostics issues";

const ORDINALS: [&str; 4] = ["first", "second", "third", "fourth"];

pub fn propose(Question { subject, .. }: &Question) -> Vec<Property> {
    let (name, first) = (&subject.name, usize::from(subject.style == Style::Method));
    let is_named =
        |input: usize, words| subject.parameters.get(input).is_some_and(|one| has_word(one, words));
    let ground = |input| match () {
        // No caller expects its options to change.
        _ if is_named(input, "options opts opt settings") => Some(Ground::Always),
        _ if is_named(input, OUTPUTS) => None,
        // An object may take over the list that it is made from.
        _ if subject.style == Style::Maker && name.starts_with(char::is_uppercase) => None,
        _ if subject.says(&PROMISES) => Some(Ground::Docs),
        _ if input == first && has_word(name, "set unset del delete") => None,
        _ if input > 0 && has_word(name, "copy into fill read scan") => None,
        _ if subject.says(&ADMISSIONS) || input == 0 && has_word(name, CHANGING) => None,
        _ => (input >= first || subject.derives).then_some(Ground::Runs),
    };
    let each = (0..first + ORDINALS.len()).filter_map(|input| {
        let what = input.checked_sub(first).map(|place| format!("{} argument", ORDINALS[place]));
        let statement = format!("{name} leaves its {} alone", what.unwrap_or("receiver".into()));
        let law = Term::Used(input).is(Relation::Stays, Term::Input(input));
        Some(Property::new(FindingKind::Argument, law, ground(input)?, statement))
    });
    let apart = has_word(name, COPYING).then(|| {
        let (law, statement) = (
            Term::Result.is(Relation::Apart, Term::Used(0)),
            format!("{name} copies all that its argument holds"),
        );
        Property::new(FindingKind::Argument, law, Ground::Names, statement)
    });
    each.chain(apart).collect()
}
