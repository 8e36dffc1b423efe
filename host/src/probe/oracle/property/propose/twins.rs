//! Two ways to do one thing agree.

use serde_json::json;

use super::{Question, has_word, is_named, words};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::{Style, Subject};
use crate::probe::oracle::property::law::{Callee, Ground, Property, Relation, Term};
use crate::probe::text::is_among;

/// Words by which the name of one twin differs from the other's.
const MANNERS: &str = "sync async must string bytes";

const MEASURES: &str = "bytelength encodinglength encodedlength";

const VALIDATING: &str = "is valid validate can";

fn without(name: &str, these: &str) -> Vec<String> {
    words(name).into_iter().filter(|word| !is_among(these, word)).collect()
}

/// Whether the one says if the other can read a text.
fn validates(check: &Subject, parser: &Subject) -> bool {
    (has_word(&check.name, "valid") || is_named(&check.name, "validate canparse"))
        && has_word(&parser.name, "parse")
        && [check, parser].iter().all(|one| one.style == Style::Function)
        && check.owner == parser.owner
        && without(&check.name, &format!("{VALIDATING} parse")) == without(&parser.name, "parse")
}

pub fn propose(question: &Question) -> Vec<Property> {
    let (Question { subject, all, .. }, mut found) = (*question, Vec::new());
    let own = &subject.name;
    let mut add = |law, statement| {
        found.push(Property::new(FindingKind::Twins, law, Ground::Names, statement));
    };
    let takes_as_many =
        |other: &Subject| other.parameters.is_empty() || other.parameters.len() >= subject.inputs;
    for (twin, name) in question.siblings() {
        let mut those = all.iter().filter(|one| twin == Callee::Function(one.function));
        if name.len() > own.len()
            && without(name, MANNERS) == words(own)
            && those.all(takes_as_many)
        {
            let law = Term::call(&twin, [Term::Rest(0)]).equals(Term::Result);
            add(law, format!("{name} agrees with {own}"));
        }
    }
    for (find, name) in question
        .siblings_named("indexof")
        .into_iter()
        .filter(|_| is_named(own, "includes contains has"))
    {
        let law = Term::Sign(Term::call(&find, [Term::Rest(0)]).into(), ">=").equals(Term::Result);
        add(law, format!("{name} agrees with {own}"));
    }
    for (measure, name) in
        question.siblings_named(MEASURES).into_iter().filter(|_| subject.style == Style::Function)
    {
        let length = Term::call(&Callee::Field("length".into()), [Term::Result]);
        add(
            Term::call(&measure, [Term::Rest(0)]).equals(length),
            format!("{name} measures what {own} gives"),
        );
    }
    for other in all.iter().filter(|one| one.function != subject.function) {
        let (name, call) =
            (&other.name, Term::call(&Callee::Function(other.function), [Term::Rest(0)]));
        if (subject.style, other.style) == (Style::Method, Style::Function)
            && name == own
            && takes_as_many(other)
        {
            add(call.equals(Term::Result), format!("the method {own} agrees with the function"));
        } else if validates(subject, other) {
            add(
                call.is(Relation::Follows, Term::Result),
                format!("{name} reads what {own} accepts"),
            );
        } else if validates(other, subject) {
            add(
                call.equals(Term::Literal(json!(true))),
                format!("{name} accepts what {own} reads"),
            );
        }
    }
    if subject.style != Style::Method && subject.inputs > 0 {
        let law = Term::call(&Callee::Same, [Term::Rest(0)]).equals(Term::Result);
        let statement = format!("{own} gives the same when it is called again");
        found.push(Property::new(FindingKind::Twins, law, Ground::Runs, statement));
    }
    found
}
