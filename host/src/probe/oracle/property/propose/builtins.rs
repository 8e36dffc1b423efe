//! What does the job of one of the language's own functions agrees with that.

use serde_json::json;

use super::{Question, has_word, is_named, members_named};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::Style;
use crate::probe::oracle::property::law::{Builtin, Callee, Ground, Property, Relation, Term};

/// How an object gives its contents, and the methods that those have too.
const CONTENTS: [(&str, &str); 2] = [
    ("toarray", "slice splice pop shift indexof lastindexof includes join at reverse"),
    ("tostring", "trim trimstart trimend"),
];

/// Ends the topic of each property that is proposed here.
pub const BUILT_IN: &str = "built in";

const WRITING: &str = "stringify serialize serialise uneval source literal jsesc";

pub fn propose(question: &Question) -> Vec<Property> {
    let (subject, mut found) = (question.subject, Vec::new());
    let own = &subject.name;
    let mut add = |kind, law, statement: String| {
        let property = Property::new(kind, law, Ground::Names, statement);
        found.push(property.about(format!("{own} {BUILT_IN}")));
    };
    let call = |builtin, terms: &[Term]| Term::call(&Callee::Builtin(builtin), terms);
    for (views, _) in CONTENTS.into_iter().filter(|(_, methods)| is_named(own, methods)) {
        for (view, name) in members_named(&subject.peers, views) {
            let contents = Term::call(&view, [Term::Before(0)]);
            let model = Term::call(&Callee::Method(own.clone()), [contents, Term::Rest(1)]);
            for result in [Term::Result, Term::call(&view, [Term::Result])] {
                let statement = format!("{own} agrees with the {own} of what {name} gives");
                add(FindingKind::Twins, result.equals(model.clone()), statement);
            }
        }
    }
    if subject.style == Style::Method {
        return found;
    }
    let read = call(Builtin::ReadJson, &[Term::Result]);
    let is_read_back = question.all.iter().any(|one| is_named(&one.name, "parse deserialize"));
    if has_word(own, WRITING) && !is_read_back {
        let theirs = call(Builtin::ReadJson, &[call(Builtin::WriteJson, &[Term::Input(0)])]);
        let back = call(Builtin::Evaluate, &[Term::Result]).equals(Term::Input(0));
        let mut laws = [
            (FindingKind::Twins, read.equals(theirs), format!("{own} agrees with JSON.stringify")),
            (FindingKind::RoundTrip, back, format!("{own} writes code for its argument")),
        ];
        laws.rotate_left(usize::from(subject.says(&["javascript", "eval", "source code"])));
        laws.into_iter().for_each(|(kind, law, statement)| add(kind, law, statement));
    } else if subject.says(&["valid json"]) {
        let law =
            call(Builtin::WriteJson, &[read]).is(Relation::Follows, Term::Literal(json!(true)));
        add(FindingKind::Docs, law, format!("{own} gives JSON"));
    }
    let name = own.to_lowercase();
    if name.contains("equal") && (name.contains("deep") || subject.says(&["deep"])) {
        let law = Term::Result.equals(call(Builtin::DeepEqual, &[Term::Input(0), Term::Input(1)]));
        add(FindingKind::Comparison, law, format!("{own} agrees with util.isDeepStrictEqual"));
    }
    found
}
