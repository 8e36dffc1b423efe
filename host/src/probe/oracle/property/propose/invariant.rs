//! What holds of an object after any sequence of calls.

use serde_json::json;

use super::{Question, has_word, is_named};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::Style;
use crate::probe::oracle::property::law::{Callee, Ground, Property, Relation, Term};

const SIZES: &str = "size length len count itemcount cardinality";
const CONTENTS: &str = "keys values entries toarray items toslice elements members";
const LIMITS: &str = "max maxsize capacity cap limit";
const INDEXING: &str = "get at peekat";
/// These may hold an item twice, and may take a place for a key.
const REPEATING: &str = "list array heap queue deque stack multi bag path vector buffer filter";
const STORING: &str = "set put add store insert";
const FETCHING: &str = "get peek load";
const FINDING: &str = "has contains includes exists";
const REMOVING: &str = "delete del remove unset";
const CLEARING: &str = "clear purge removeall";

pub fn propose(question: &Question) -> Vec<Property> {
    let (subject, mut found) = (question.subject, Vec::new());
    let (own, is_method) = (&subject.name, subject.style == Style::Method);
    let mut add = |law, statement: String, topic: &str| {
        let property = Property::new(FindingKind::Invariant, law, Ground::Names, statement);
        found.push(property.about(format!("{} {topic}", subject.owner)));
    };
    let ask = |callee: &Callee| Term::call(callee, [Term::Used(0)]);
    let ask_for_key = |callee: &Callee| Term::call(callee, [Term::Used(0), Term::Used(1)]);
    for (size, name) in question.siblings_named(SIZES).into_iter().filter(|_| is_method) {
        let listed = question.siblings_named(CONTENTS).into_iter();
        // A field may be a store with room to spare.
        let listed = listed.filter(|(contents, _)| !matches!(contents, Callee::Field(_)));
        let listed = listed.map(|(contents, name)| (ask(&contents), name));
        for (limit, most) in question.siblings_named(LIMITS) {
            let law = ask(&size).is(Relation::AtMost, ask(&limit));
            add(law, format!("{name} is at most {most} after {own}"), "limit");
        }
        for (contents, what) in listed.chain([(Term::Used(0), "items")]) {
            for (_, getter) in question.siblings_named(INDEXING) {
                let law = Term::Items(getter.into(), ask(&size).into()).equals(contents.clone());
                add(law, format!("{getter} agrees with {what} after {own}"), "items");
            }
            let law = ask(&size).equals(Term::Count(contents.into()));
            add(law, format!("{name} counts the {what} after {own}"), "size");
        }
        if is_named(own, CLEARING) {
            let law = ask(&size).equals(Term::Literal(json!(0)));
            add(law, format!("{name} is 0 after {own}"), "empty");
        }
    }
    for (fetch, name) in question.siblings_named(FETCHING) {
        if is_named(own, STORING) && subject.inputs > 2 {
            let law = ask_for_key(&fetch).equals(Term::Used(2));
            add(law, format!("{name} gives what {own} has stored"), "stored");
        }
    }
    let is_set = !has_word(&subject.owner, REPEATING);
    for (find, name) in question.siblings_named(FINDING).into_iter().filter(|_| is_method && is_set)
    {
        for (verbs, is_there) in [(STORING, true), (REMOVING, false)] {
            if is_named(own, verbs) && subject.inputs > 1 {
                let law = ask_for_key(&find).equals(Term::Literal(json!(is_there)));
                add(law, format!("{name} gives {is_there} after {own}"), "found");
            }
        }
    }
    found
}
