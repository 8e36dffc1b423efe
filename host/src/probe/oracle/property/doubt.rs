//! Why a counterexample may be no bug. One with no such reason is shown by default.

use super::examiner::{Examiner, Leaf, Purpose};
use super::file::{Belief, Suspect};
use super::law::{Breach, Ground, Law, Loss, Property, Term};
use super::traits::{Trait, traits};
use super::weigh::Neighbour;
use crate::domain::FindingKind::{
    Argument, Comparison, Crash, Docs, Garbage, Idempotence, Invariant, Pollution, RoundTrip, Twins,
};

/// If more than this share of the edge cases around it break a property, the code does not try.
const MOST_BROKEN: f64 = 0.2;

pub struct Evidence<'a, P: Examiner> {
    pub belief: &'a Belief,
    pub suspect: &'a Suspect<P>,
    pub neighbour: Option<&'a Neighbour<P>>,
    pub leaves: Vec<Leaf>,
    pub has_options: bool,
    pub doc: &'a str,
}

impl<P: Examiner> Evidence<'_, P> {
    fn has(&self, special: Trait) -> bool {
        self.leaves.iter().flat_map(traits).any(|one| one == special)
    }

    /// Whether it breaks for less than one call in so many.
    fn is_rare(&self, calls: usize) -> bool {
        self.belief.broke * calls < self.belief.held
    }

    /// Whether the kind of the input may be all that is wrong. A claim that holds for like input
    /// says that it is not.
    fn rests_on_kinds(&self) -> bool {
        !matches!(self.belief.property.law, Law::Claim(_)) || self.belief.property.kind == Docs
    }

    fn of_input(&self) -> Option<&'static str> {
        let (Suspect { plainness, breach, .. }, kind) = (self.suspect, self.belief.property.kind);
        let is_big = |leaf: &Leaf| matches!(leaf, Leaf::Number(100.0..) | Leaf::Integer(100..));
        let has_word = |leaf: &Leaf| {
            matches!(leaf, Leaf::Text(text) | Leaf::Key(text)
                if ["undefined", "NaN", "[object", "Invalid"].iter().any(|word| text.contains(word)))
        };
        let is_of_kinds = ["is not a function", "not iterable", "Cannot create property"]
            .iter()
            .any(|words| breach.got.contains(words))
            && !self.has(Trait::Inherited)
            && !self.has(Trait::Exotic);
        first([
            (
                self.rests_on_kinds()
                    && (!plainness.is_vouched
                        && !self.neighbour.is_some_and(|near| {
                            near.gave
                                && near.is(Trait::Inherited)
                                && matches!(near.leaf, Leaf::Text(_))
                        })
                        || is_of_kinds
                        || self.leaves.is_empty()),
                "nothing says that it takes such input",
            ),
            (
                breach.got.contains("to primitive") && !self.has(Trait::Exotic),
                "the input hides a method of its own",
            ),
            (
                kind == Invariant
                    && breach.wanted == "0"
                    && self.belief.property.topic.ends_with("limit"),
                "a limit of 0 may stand for none",
            ),
            (plainness.is_garbled, "its text is unlike any that the package shows"),
            (
                kind == Invariant
                    && [Trait::Fraction, Trait::Negative, Trait::Null, Trait::Exotic]
                        .into_iter()
                        .any(|one| self.has(one)),
                "the types allow such a value more often than authors do",
            ),
            (self.has(Trait::Vast), "a number in it is beyond any ordinary use"),
            (
                breach.loss == Loss::Garbled
                    && (self.leaves.iter().any(has_word) || self.has(Trait::Exotic)),
                "the input has that word",
            ),
            (
                breach.loss == Loss::Endless
                    && (self.has(Trait::Large) || self.leaves.iter().any(is_big)),
                "it may only have much to do",
            ),
            (
                plainness.is_tuned
                    && matches!(kind, RoundTrip | Idempotence | Twins)
                    && self.belief.property.ground != Ground::Runs,
                "an option may ask for it",
            ),
        ])
    }

    fn of_loss(&self) -> Option<&'static str> {
        let Breach { loss, got, .. } = &self.suspect.breach;
        let is_refused =
            ["zero", "digits", "precision", "radix", "BigInt", "locale", "count", "JSON", "URL"];
        // A reader that half understands a text leaves a NaN among sound fields.
        let is_half_read = matches!(self.neighbour, Some(Neighbour { leaf: Leaf::Text(_), .. }))
            && (got != "NaN" || self.doc.contains("null"));
        first([
            (
                *loss == Loss::Slight && !self.neighbour.is_some_and(|near| near.takes_infinity),
                "the difference is slight",
            ),
            (*loss == Loss::Garbled && got.contains("[object"), "any object prints so"),
            (*loss == Loss::Nan && !is_half_read, "NaN may be the answer"),
            (
                *loss == Loss::Leak
                    && (is_refused.iter().any(|word| got.contains(word))
                        || self.neighbour.is_some_and(|near| !near.gave)),
                "the language refuses the input, as the package might",
            ),
        ])
    }

    fn of_round_trip(&self, near: &Neighbour<P>) -> Option<&'static str> {
        let property = &self.belief.property;
        // Such a claim is about whatever a lenient reader makes of a text, well-formed or not.
        let is_of_reading = matches!(&property.law, Law::Claim(claim) if claim.right.all().contains(&&Term::Result));
        let Breach { loss, got, wanted, .. } = &self.suspect.breach;
        let numbers = got.parse::<f64>().ok().zip(wanted.parse::<f64>().ok());
        let is_close = numbers.is_some_and(|(got, wanted)| (got / wanted - 1.0).abs() < 0.05);
        let is_beyond = near.special.is_empty()
            || matches!(near.leaf, Leaf::List(_) | Leaf::Record(_) | Leaf::Null | Leaf::Bare)
            || near.is(Trait::Mark('\0'))
            || near.is(Trait::NegativeZero) && !near.takes_infinity
            || near.is(Trait::Empty) && near.purpose == Purpose::Field
            || *loss == Loss::Kind && !near.is_number() && !wanted.starts_with(['\'', '"']);
        first([
            (
                property.kind == RoundTrip && is_beyond,
                "the format may have no way to hold such a value",
            ),
            (
                near.is_number() && !near.is(Trait::Negative) && !self.is_rare(10)
                    || is_of_reading && is_close,
                "the format may round",
            ),
            (
                is_of_reading
                    && (self.has_options || self.suspect.plainness.is_strange || !self.is_rare(25)),
                "the text may not be well-formed",
            ),
        ])
    }

    fn of_neighbour(&self, near: &Neighbour<P>) -> Option<&'static str> {
        let Property { kind, ground, .. } = self.belief.property;
        let is_odd_number = near.is_number()
            && [Trait::Negative, Trait::Fraction, Trait::Large].into_iter().any(|one| near.is(one));
        // A whole class of input may well be forgotten, where single marks seldom are.
        let is_class = matches!(kind, Argument | Invariant)
            || self.suspect.breach.loss == Loss::Endless
            || kind == RoundTrip && near.is(Trait::Negative) && near.purpose == Purpose::Data;
        let lists = self.leaves.iter().filter(|one| matches!(one, Leaf::List(_))).count();
        let of_all = first([
            (
                kind == Crash && matches!(near.leaf, Leaf::List(_)) && lists > 1,
                "its lists may have to be of one length",
            ),
            (
                near.purpose == Purpose::Option && kind != Invariant && ground != Ground::Runs,
                "it takes an option that nobody would set so",
            ),
            (
                !near.gave && !self.rests_on_kinds() && !matches!(kind, Invariant | Comparison),
                "input like it is refused",
            ),
            (
                near.broke as f64 > MOST_BROKEN * (near.held + near.broke) as f64 && !is_class,
                "many inputs like it break the property, so that may be meant",
            ),
            (
                matches!(kind, Crash | Garbage | Docs) && is_odd_number,
                "the types allow such a number more often than authors do",
            ),
            (
                kind == Crash
                    && near.is_number()
                    && self.suspect.breach.got.contains("out of range"),
                "the caller has given an index that is out of range",
            ),
            (
                kind == Twins && near.special.is_empty() && !self.is_rare(25),
                "the two may be meant to differ",
            ),
            (
                matches!(kind, Argument | Comparison | Twins) && !self.suspect.plainness.is_vouched,
                "nothing says that it takes such input",
            ),
        ]);
        of_all.or_else(|| {
            self.of_round_trip(near).filter(|_| matches!(kind, RoundTrip | Idempotence))
        })
    }

    pub fn doubt(&self) -> Option<&'static str> {
        let (loss, kind) = (self.suspect.breach.loss, self.belief.property.kind);
        if kind == Pollution {
            return (!self.has(Trait::Inherited))
                .then_some("it may be meant to extend the language");
        }
        let of_neighbour = || match self.neighbour {
            // The inherited members are few, so the rate around one says nothing.
            Some(near) if loss == Loss::Inherited && near.purpose != Purpose::Option => None,
            Some(near) => self.of_neighbour(near),
            None if !self.suspect.plainness.is_vouched => Some("no input like it works"),
            // It takes a longer sequence, or a field less, and no leaf decides.
            None if kind == Invariant && self.is_rare(2) => None,
            None if loss == Loss::Garbled
                && self.suspect.plainness.is_typed
                && self.is_rare(20) =>
            {
                None
            }
            None => Some("no input like it works"),
        };
        self.of_input().or_else(|| self.of_loss()).or_else(of_neighbour)
    }
}

fn first<const COUNT: usize>(reasons: [(bool, &'static str); COUNT]) -> Option<&'static str> {
    reasons.into_iter().find(|(applies, _)| *applies).map(|(_, why)| why)
}
