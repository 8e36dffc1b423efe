//! Guesses properties from names and docs. A wrong guess costs little, since each must first hold
//! for ordinary input.

mod arguments;
mod builtins;
mod comparison;
mod idempotence;
mod invariant;
mod promise;
mod round_trip;
#[cfg(test)]
mod tests;
mod twins;

use heck::ToSnakeCase;

use super::examiner::Subject;
use super::law::{Callee, Ground, Law, Property};
use crate::domain::FindingKind;
use crate::probe::text::is_among;
pub use arguments::OUTPUTS;
pub use builtins::BUILT_IN;

pub const ENDS: &str = "ends with a result or an error of its own";

const COPYING: &str = "clone copy klona";

/// What one oracle is asked about.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub subject: &'a Subject,
    /// All the package's functions.
    pub all: &'a [Subject],
    /// Texts that ordinary calls of the subject have.
    pub texts: &'a [String],
}

const ORACLES: [fn(&Question) -> Vec<Property>; 8] = [
    promise::propose,
    round_trip::propose,
    idempotence::propose,
    comparison::propose,
    twins::propose,
    builtins::propose,
    invariant::propose,
    arguments::propose,
];

/// The first is [`Law::Ends`].
pub fn propose(question: &Question) -> Vec<Property> {
    let name = &question.subject.name;
    let always = [
        (FindingKind::Crash, Law::Ends, ENDS),
        (
            FindingKind::Garbage,
            Law::MakesSense,
            "gives no stray undefined, NaN or inherited member",
        ),
        (FindingKind::Pollution, Law::KeepsPrototypes, "leaves Object.prototype alone"),
    ];
    let always = always.map(|(kind, law, what)| {
        Property::new(kind, law, Ground::Always, format!("{name} {what}"))
    });
    always.into_iter().chain(ORACLES.iter().flat_map(|oracle| oracle(question))).collect()
}

impl Property {
    fn new(kind: FindingKind, law: Law, ground: Ground, statement: String) -> Self {
        Self { kind, law, ground, topic: statement.clone(), statement }
    }

    fn about(self, topic: String) -> Self {
        Self { topic, ..self }
    }
}

/// In lower case.
fn words(name: &str) -> Vec<String> {
    let name = name.replace("ify", "ify_").to_snake_case();
    name.split('_').filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Whether one of a name's words is among these.
pub fn has_word(name: &str, among: &str) -> bool {
    words(name).iter().any(|word| is_among(among, word))
}

/// Whether all of a name, in any case, is among these.
fn is_named(name: &str, among: &str) -> bool {
    is_among(among, &words(name).concat())
}

fn name_of(member: &Callee) -> &str {
    match member {
        Callee::Method(name) | Callee::Field(name) => name,
        Callee::Same | Callee::Function(_) | Callee::Builtin(_) => "",
    }
}

/// Those of an object's members that have one of these names, each with its name.
fn members_named<'a>(members: &'a [Callee], among: &str) -> Vec<(Callee, &'a str)> {
    let each = members.iter().map(|one| (one.clone(), name_of(one)));
    each.filter(|(_, name)| is_named(name, among)).collect()
}

impl Subject {
    /// Its doc on one line, in lower case.
    fn prose(&self) -> String {
        Vec::from_iter(self.doc.split_whitespace()).join(" ").to_lowercase()
    }

    fn says(&self, phrases: &[&str]) -> bool {
        let doc = self.prose();
        phrases.iter().any(|phrase| doc.contains(phrase))
    }
}

impl<'a> Question<'a> {
    /// What can be called on the subject's first input: the members of that, or else the
    /// functions beside the subject. Each comes with its name.
    fn siblings(&self) -> Vec<(Callee, &'a str)> {
        let Self { subject, all, .. } = *self;
        if !subject.peers.is_empty() {
            return subject.peers.iter().map(|one| (one.clone(), name_of(one))).collect();
        }
        let beside = all.iter().filter(|one| {
            one.owner == subject.owner && one.style == subject.style && one.name != subject.name
        });
        beside.map(|one| (Callee::Function(one.function), one.name.as_str())).collect()
    }

    fn siblings_named(&self, among: &str) -> Vec<(Callee, &'a str)> {
        self.siblings().into_iter().filter(|(_, name)| is_named(name, among)).collect()
    }

    /// Those with the subject's name but for its verb, as `getItem` is to `setItem`.
    fn counterparts(&self, own: &str, theirs: &str) -> Vec<(Callee, &'a str)> {
        let rest = |name: &str, verbs: &str| {
            let all = words(name);
            all.split_first()
                .filter(|(verb, _)| is_among(verbs, verb))
                .map(|(_, rest)| rest.concat())
        };
        let ours = rest(&self.subject.name, own);
        let mut all = self.siblings();
        all.retain(|(_, name)| ours.is_some() && rest(name, theirs) == ours);
        all
    }
}
