//! The laws of equality and of order.

use serde_json::json;

use super::{Question, has_word, is_named};
use crate::domain::FindingKind;
use crate::probe::oracle::property::law::{Callee, Ground, Property, Relation, Term};

/// So many texts stand in for the third of three values.
const MOST_THIRDS: usize = 3;

/// What functions are called that ask of two values what an operator does.
const OPERATORS: [(&str, &str); 6] = [
    ("<", "lt less lessthan islessthan isbefore before"),
    (">", "gt greater greaterthan isgreaterthan isafter after"),
    ("<=", "lte le leq lessthanorequal lessthanorequalto islessthanorequalto"),
    (">=", "gte ge geq greaterthanorequal greaterthanorequalto isgreaterthanorequalto"),
    ("==", "eq equal equals isequal isequalto"),
    ("!=", "neq ne notequal notequals"),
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
        for (operator, names) in
            OPERATORS.into_iter().filter(|_| is_named(name, "compare cmp comparedto compareto"))
        {
            for (test, other) in question.siblings_named(names) {
                let asked = pair(&test, Term::Input(0), Term::Input(1));
                let law = asked.equals(Term::Sign(Term::Result.into(), operator));
                found.push(property(law, &format!("agrees with {other}")));
            }
        }
        for third in question.texts.iter().take(MOST_THIRDS) {
            let with = |input| pair(&Callee::Same, Term::Input(input), Term::Literal(json!(third)));
            let law = with(1).is(Relation::Chains, with(0));
            found.push(property(law, "is transitive").about(format!("{name} {third}")));
        }
    }
    // The first four are two pairs, each the other with its inputs swapped.
    for pair_of in OPERATORS[..4].chunks(2).filter(|two| is_named(name, two[0].1)) {
        let theirs = pair_of[1].1;
        for (mirror, other) in question.siblings_named(theirs) {
            let law = pair(&mirror, Term::Input(1), Term::Input(0)).equals(Term::Result);
            found.push(property(law, &format!("mirrors {other}")));
        }
    }
    found
}
