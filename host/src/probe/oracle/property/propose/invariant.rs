//! What holds of an object after any sequence of calls.

use serde_json::json;

use super::{Question, has_word, is_named, members_named};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::{Style, Subject};
use crate::probe::oracle::property::law::{Callee, Ground, Law, Property, Relation, Term};

const SIZES: &str = "size length len count itemcount cardinality getsize";
const CONTENTS: &str = "keys values entries toarray items toslice elements members";
const LIMITS: &str = "max maxsize capacity cap limit";
const INDEXING: &str = "at getat peekat";
/// These may hold an item twice, and may take a place for a key.
const REPEATING: &str = "list array heap queue deque stack multi bag path vector buffer filter";
const STORING: &str = "set put add store insert";
const FETCHING: &str = "get peek load";
const FINDING: &str = "has contains includes exists test";
const REMOVING: &str = "delete del remove unset";
const CLEARING: &str = "clear purge removeall";
const TAKING: &str = "pop poll dequeue shift";

/// A law, its statement and its topic.
type Invariant = (Law, String, &'static str);

/// Of the size of an object with these members.
fn of_size(subject: &Subject, object: &Term, members: &[Callee]) -> Vec<Invariant> {
    let own = &subject.name;
    let (named, mut found) = (|among| members_named(members, among), Vec::new());
    let ask = |callee: &Callee| Term::call(callee, [object.clone()]);
    for (size, name) in named(SIZES) {
        // Beside `min`, `max` gives the largest item.
        let is_of_items = |name: &str| is_named(name, "max") && !named("min").is_empty();
        for (limit, most) in named(LIMITS).into_iter().filter(|(_, name)| !is_of_items(name)) {
            let law = ask(&size).is(Relation::AtMost, ask(&limit));
            found.push((law, format!("{name} is at most {most} after {own}"), "limit"));
        }
        // A field may be a store with room to spare.
        let listed =
            named(CONTENTS).into_iter().filter(|(one, _)| !matches!(one, Callee::Field(_)));
        let listed = listed.map(|(contents, name)| (ask(&contents), name));
        let has_places = *object == Term::Used(0) && named("keys").is_empty();
        // Beside one of these, `get` takes a key.
        let getters =
            if named("getat").is_empty() { &*format!("get {INDEXING}") } else { INDEXING };
        for (contents, what) in listed.chain([(object.clone(), "items")]) {
            for (_, getter) in members_named(members, getters).into_iter().filter(|_| has_places) {
                let law = Term::Items(getter.into(), ask(&size).into()).equals(contents.clone());
                found.push((law, format!("{getter} agrees with {what} after {own}"), "items"));
            }
            let law = ask(&size).equals(Term::Count(contents.into()));
            found.push((law, format!("{name} counts the {what} after {own}"), "size"));
        }
        for (printer, what) in named("tostring") {
            let length = Term::call(&Callee::Field("length".into()), [ask(&printer)]);
            let statement = format!("{name} measures what {what} gives after {own}");
            found.push((ask(&size).equals(length), statement, "size"));
        }
        let law = Term::Literal(json!(0)).is(Relation::AtMost, ask(&size));
        found.push((law, format!("{name} is at least 0 after {own}"), "size"));
        for (is_empty, what) in named("isempty empty") {
            let law = ask(&is_empty).equals(Term::Sign(ask(&size).into(), "=="));
            found.push((law, format!("{what} agrees with {name} after {own}"), "empty"));
        }
        if is_named(own, CLEARING) && subject.inputs == 1 {
            let law = ask(&size).equals(Term::Literal(json!(0)));
            found.push((law, format!("{name} is 0 after {own}"), "cleared"));
        }
    }
    found
}

/// Of the key or the item that the call was about, in an object as the call left or gave it.
fn of_key(question: &Question, object: &Term) -> Vec<Invariant> {
    let (subject, mut found) = (question.subject, Vec::new());
    let own = &subject.name;
    let ask = |callee: &Callee| Term::call(callee, [object.clone(), Term::Used(1)]);
    for (fetch, name) in question.counterparts(STORING, FETCHING) {
        let (law, statement) =
            (ask(&fetch).equals(Term::Used(2)), format!("{name} gives what {own} has stored"));
        found.extend((subject.inputs > 2).then_some((law, statement, "stored")));
    }
    let is_set = !has_word(&subject.owner, REPEATING) && subject.inputs > 1;
    for (verbs, is_there) in [(STORING, true), (REMOVING, false)].into_iter().filter(|_| is_set) {
        for (find, name) in question.counterparts(verbs, FINDING) {
            let law = ask(&find).equals(Term::Literal(json!(is_there)));
            found.push((law, format!("{name} gives {is_there} after {own}"), "found"));
        }
    }
    found
}

pub fn propose(question: &Question) -> Vec<Property> {
    let subject = question.subject;
    let own = &subject.name;
    let mut found = of_size(subject, &Term::Used(0), &subject.peers);
    found.extend(of_key(question, &Term::Used(0)));
    if subject.derives || subject.style != Style::Method {
        found.extend(of_size(subject, &Term::Result, &subject.offers));
        found.extend(of_key(question, &Term::Result));
    }
    let tops = members_named(&subject.peers, "peek top").into_iter();
    for (peek, name) in tops.filter(|_| is_named(own, TAKING)) {
        let law = Term::Result.equals(Term::call(&peek, [Term::Before(0)]));
        found.push((law, format!("{own} gives what {name} has shown"), "top"));
    }
    let each = found.into_iter().map(|(law, statement, topic)| {
        let property = Property::new(FindingKind::Invariant, law, Ground::Names, statement);
        property.about(format!("{} {topic}", subject.owner))
    });
    each.collect()
}
