//! What one function writes, another reads back.

use super::{COPYING, Question, has_word, is_named, name_of, words};
use crate::domain::FindingKind;
use crate::probe::oracle::property::examiner::{Style, Subject};
use crate::probe::oracle::property::law::{Callee, Ground, Property, Term};
use crate::probe::text::is_among;

/// A verb that writes, and those that read what it wrote.
const VERBS: [(&str, &str); 10] = [
    ("stringify serialize serialise format print unparse build compose generate render", "parse"),
    ("dump", "load parse"),
    ("marshal", "parse"),
    ("write", "read parse"),
    ("encode", "decode parse"),
    ("encrypt", "decrypt"),
    ("deflate", "inflate"),
    ("join", "split"),
    ("quote", "split parse"),
    ("to", "from parse"),
];

/// The members by which an object says what it is.
const PRINTERS: &str = "tostring string tojson format serialize stringify href canonical";

const DIFFERING: &str = "diff delta compare patch";

/// So many partners are tried for one function.
const MOST_PARTNERS: usize = 6;

fn undoes(reading: &str, writing: &str) -> bool {
    VERBS.iter().any(|(writes, reads)| is_among(writes, writing) && is_among(reads, reading))
        || writing != "parse"
            && ["un", "de"].iter().any(|prefix| reading.strip_prefix(prefix) == Some(writing))
}

/// If the names are those of a writer and its reader: whether they say so in full, as `hexToRgb`
/// and `rgbToHex` do, or `encodeBase64` and `decodeBase64`, and unlike `encodePath` and `decode`.
fn pair_up(writer: &str, reader: &str) -> Option<bool> {
    // What follows `with` only says how.
    let [ours, theirs] = [writer, reader].map(|name| {
        Vec::from_iter(
            words(&name.replace('2', "_to_")).into_iter().take_while(|word| word != "with"),
        )
    });
    let turned = ours.iter().position(|word| word == "to").filter(|at| *at > 0);
    let turned = turned.map(|at| [&ours[at + 1..], &ours[at..=at], &ours[..at]].concat());
    if turned.as_ref() == Some(&theirs) && ours != theirs {
        return Some(true);
    } else if theirs.len() > 1 && theirs[0] == "parse" && ours.starts_with(&theirs[1..]) {
        return Some(ours.len() < theirs.len() && !has_word(writer, "with"));
    }
    let less = |all: &[String], at: usize| {
        let rest = all.iter().enumerate().filter(|(place, _)| *place != at);
        let rest = rest.map(|(_, word)| word.clone());
        Vec::from_iter(rest.filter(|word| !is_among("to from string parsed", word)))
    };
    let verbs = (0..ours.len()).flat_map(|one| (0..theirs.len()).map(move |other| (one, other)));
    let verbs = verbs.filter(|&(one, other)| undoes(&theirs[other], &ours[one]));
    let each = verbs.filter_map(|(one, other)| {
        let (ours, theirs) = (less(&ours, one), less(&theirs, other));
        (ours == theirs || ours.len() + theirs.len() == 1).then_some(ours == theirs)
    });
    each.max()
}

/// Whether it may make an object of a text.
fn is_reader(one: &Subject) -> bool {
    one.style == Style::Maker
        || one.style == Style::Function && has_word(&one.name, "parse new from")
}

fn is_writer_for(writer: &Subject, reader: &Subject, all: &[Subject]) -> bool {
    let has_own_partner = || {
        all.iter().any(|other| {
            [pair_up(&other.name, &reader.name), pair_up(&writer.name, &other.name)]
                .contains(&Some(true))
        })
    };
    match (writer.style, reader.style) {
        (_, Style::Method) => false,
        _ if let Some(is_full) = pair_up(&writer.name, &reader.name) => {
            is_full || has_word(&writer.name, "with") || !has_own_partner()
        }
        (Style::Method, _) => is_named(&writer.name, PRINTERS) && is_reader(reader),
        // The package itself may be either, or both.
        (Style::Maker, Style::Maker) => writer.function == reader.function && writer.converts,
        (Style::Maker, _) => is_named(&reader.name, "parse decode") && !has_own_partner(),
        (_, Style::Maker) => {
            is_named(&writer.name, "stringify format serialize") && !has_own_partner()
        }
        _ => false,
    }
}

pub fn propose(question: &Question) -> Vec<Property> {
    let Question { subject, all, .. } = *question;
    let nearest = |fits: &dyn Fn(&Subject) -> bool| {
        let mut some = Vec::from_iter(all.iter().filter(|one| fits(one)));
        let distance = |one: &Subject| words(&one.name).len().abs_diff(words(&subject.name).len());
        some.sort_by_key(|one| (one.owner != subject.owner, distance(one)));
        some.into_iter().take(MOST_PARTNERS)
    };
    let apply = |callee: &Callee, term| match callee {
        Callee::Method(_) | Callee::Field(_) => Term::call(callee, [term]),
        _ => Term::call(callee, [term, Term::Rest(1)]),
    };
    let (own, mut found) = (&subject.name, Vec::new());
    let mut add = |law, statement, [writer, reader]: [&str; 2]| {
        let property = Property::new(FindingKind::RoundTrip, law, Ground::Names, statement);
        found.push(property.about(format!("{writer} {reader}")));
    };
    for reader in nearest(&|one| is_writer_for(subject, one, all)) {
        let (name, back) = (&reader.name, apply(&Callee::Function(reader.function), Term::Result));
        add(back.clone().equals(Term::Input(0)), format!("{name} undoes {own}"), [own, name]);
        // A writer that rounds should still write again what it wrote.
        let statement = format!("{own} writes again what {name} reads of its output");
        add(apply(&Callee::Same, back).equals(Term::Result), statement, [own, name]);
    }
    // A codec may be an object, with a method for each way.
    for reader in subject.peers.iter().filter(|one| pair_up(own, name_of(one)).is_some()) {
        let (name, back) = (name_of(reader), Term::call(reader, [Term::Input(0), Term::Result]));
        add(back.equals(Term::Input(1)), format!("{name} undoes {own}"), [own, name]);
    }
    for (patch, name) in question.siblings().into_iter().filter(|_| has_word(own, DIFFERING)) {
        let orders = [[Term::Input(0), Term::Result], [Term::Result, Term::Input(0)]];
        for terms in orders.into_iter().filter(|_| has_word(name, "apply patch")) {
            let statement = format!("{name} leads to the second argument of {own}");
            add(Term::call(&patch, terms).equals(Term::Input(1)), statement, [own, name]);
        }
    }
    let writers = nearest(&|one| one.style != Style::Method && is_writer_for(one, subject, all));
    let writers = writers.map(|one| (Callee::Function(one.function), one.name.as_str()));
    let members = subject.offers.iter().map(|one| (one.clone(), name_of(one)));
    let members = members.filter(|(_, name)| is_reader(subject) && is_named(name, PRINTERS));
    for (writer, name) in writers.chain(members) {
        let written = apply(&writer, Term::Result);
        let again = apply(&Callee::Same, written.clone());
        let statement = format!("{own} reads back what {name} writes of its result");
        add(
            again.clone().equals(Term::Result).given(written.clone()),
            statement.clone(),
            [name, own],
        );
        add(apply(&writer, again).equals(written), statement, [name, own]);
    }
    let is_check = |one: &Subject| one.style == Style::Function && has_word(&one.name, "valid");
    let is_writer = is_named(own, PRINTERS);
    for check in nearest(&|one| is_writer && is_check(one)) {
        let law = Term::call(&Callee::Function(check.function), [Term::Result]);
        let (law, name) = (law.equals(Term::Literal(true.into())), &check.name);
        add(
            law,
            format!("{name} accepts what {own} writes"),
            [own, &format!("{name} {}", check.owner)],
        );
    }
    if has_word(own, COPYING) && subject.inputs == 1 {
        add(Term::Result.equals(Term::Input(0)), format!("{own} gives an equal value"), [own, own]);
    }
    found
}
