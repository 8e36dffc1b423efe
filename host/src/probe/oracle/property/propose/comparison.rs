//! The laws of equality and of order.

use serde_json::json;

use super::{Question, has_word, is_named};
use crate::domain::FindingKind;
use crate::probe::oracle::property::law::{Callee, Ground, Property, Relation, Term};

/// So many texts stand in for the third of three values.
const MOST_THIRDS: usize = 3;

/// Each is the other with its inputs swapped.
const MIRRORS: [[&str; 2]; 2] = [
    ["lt lessthan islessthan isbefore before", "gt greaterthan isgreaterthan isafter after"],
    ["lte le lessthanorequal lessthanorequalto", "gte ge greaterthanorequal greaterthanorequalto"],
];

pub fn propose(question: &Question) -> Vec<Property> {
    let (name, mut found) = (&question.subject.name, Vec::new());
    let pair = |callee: &Callee, one, other| Term::call(callee, [one, other, Term::Rest(2)]);
    let of = |one, other| pair(&Callee::Same, Term::Input(one), Term::Input(other));
    let property = |law, what: &str| {
        Property::new(FindingKind::Comparison, law, Ground::Names, format!("{name} {what}"))
    };
    if question.subject.inputs < 2 {
        return found;
    }
    if (name.to_lowercase().contains("equal")
        || has_word(name, "eq same equiv equivalent intersects overlaps distance"))
        && !has_word(name, "or than")
    {
        let reflexive = of(0, 0).equals(Term::Literal(json!(true)));
        found.push(property(of(1, 0).equals(Term::Result), "gives the same in either order"));
        found.extend(
            (!has_word(name, "intersects overlaps"))
                .then(|| property(reflexive, "finds a value equal to itself")),
        );
    }
    if name.to_lowercase().contains("compar") || has_word(name, "cmp") {
        let reflexive = of(0, 0).equals(Term::Literal(json!(0)));
        let opposite = of(1, 0).is(Relation::Opposes, Term::Result);
        found.push(property(opposite, "gives the opposite for swapped arguments"));
        found.push(property(reflexive, "gives 0 for a value and itself"));
        for third in question.texts.iter().take(MOST_THIRDS) {
            let with = |input| pair(&Callee::Same, Term::Input(input), Term::Literal(json!(third)));
            let law = with(1).is(Relation::Chains, with(0));
            found.push(property(law, "is transitive").about(format!("{name} {third}")));
        }
    }
    for [_, theirs] in MIRRORS.into_iter().filter(|[ours, _]| is_named(name, ours)) {
        for (mirror, other) in question.siblings_named(theirs) {
            let law = pair(&mirror, Term::Input(1), Term::Input(0)).equals(Term::Result);
            found.push(property(law, &format!("mirrors {other}")));
        }
    }
    found
}
