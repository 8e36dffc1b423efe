//! The doubts that a counterexample raises by itself: by its input, and by what is lost.

use super::{Doubt, Evidence, UNKNOWN_KIND, first};
use crate::domain::FindingKind::{
    Comparison, Crash, Docs, Garbage, Idempotence, Invariant, RoundTrip, Twins,
};
use crate::probe::oracle::property::examiner::{Examiner, Leaf};
use crate::probe::oracle::property::file::Suspect;
use crate::probe::oracle::property::law::{Breach, Ground, Loss};
use crate::probe::oracle::property::traits::Trait;
use crate::probe::oracle::property::weigh::Neighbour;

impl<P: Examiner> Evidence<'_, P> {
    /// Whether the result or the error has one of these phrases.
    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.breach.got.contains(phrase))
    }

    pub(super) fn of_input(&self) -> Doubt {
        let (Suspect { plainness, breach, .. }, kind) = (self.suspect, self.kind);
        let is_from = |leaf: &Leaf, least: f64| match *leaf {
            Leaf::Number(number) => number >= least,
            Leaf::Integer(number) => number as f64 >= least,
            _ => false,
        };
        let has_word = |leaf: &Leaf| {
            matches!(leaf, Leaf::Text(text) | Leaf::Key(text)
                if ["undefined", "NaN", "[object", "Invalid"].iter().any(|word| text.contains(word)))
        };
        let is_of_kinds = self.says(&[
            "is not a function",
            "not iterable",
            "Cannot create property",
            "BigInt",
            "a Symbol",
            "interface conversion",
        ]) && !self.has(Trait::Inherited)
            && !self.has(Trait::Exotic)
            || self.says(&["'in' operator", " of string '", "[object String]"]);
        let names_a_member = self
            .neighbour
            .is_some_and(|near| near.is(Trait::Inherited) && matches!(near.leaf, Leaf::Text(_)));
        let is_vouched =
            plainness.is_vouched || names_a_member && self.neighbour.is_some_and(|near| near.gave);
        first([
            (
                self.rests_on_kinds() && (!is_vouched || is_of_kinds || self.leaves.is_empty()),
                UNKNOWN_KIND,
            ),
            (
                plainness.is_entangled,
                "it gives one object two places, or changes a part behind its holder's back",
            ),
            (
                self.is_about(["stored", "found"]) && self.leaves.contains(&Leaf::List(0)),
                "an empty path may name the whole",
            ),
            (
                kind == Crash && self.leaves.contains(&Leaf::Date(false)),
                "the language refuses an invalid date, as the package might",
            ),
            (breach.got.contains("to primitive"), "the input lacks a method that objects have"),
            (
                names_a_member
                    && self.leaves.iter().any(|one| matches!(one, Leaf::Key(_) | Leaf::Record(0))),
                "it finds in the caller's object what the language would",
            ),
            (self.is_about(["limit"]) && breach.wanted == "0", "a limit of 0 may stand for none"),
            (
                !plainness.is_vouched
                    && (plainness.is_typed && kind == RoundTrip
                        || self.is_about(["stored", "found"])),
                UNKNOWN_KIND,
            ),
            (
                self.is_about(["empty"]) && self.neighbour.is_some_and(Neighbour::is_text),
                "what is blank may count as empty",
            ),
            (
                self.belief.property.ground == Ground::Runs && !self.is_rare(10),
                "it often does, so that may be meant",
            ),
            (
                self.belief.property.ground == Ground::Runs && self.has(Trait::Inherited),
                "the first call may have changed what all objects have",
            ),
            (plainness.is_garbled, "its text is unlike any that the package shows"),
            (
                kind == Invariant
                    && (self.leaves.iter().any(|one| is_from(one, 1e6))
                        || [Trait::Fraction, Trait::Negative, Trait::Null, Trait::Exotic]
                            .into_iter()
                            .any(|one| self.has(one))),
                "the types allow such a value more often than authors do",
            ),
            (
                matches!(kind, Crash | Garbage)
                    && plainness.has_options
                    && self.has(Trait::Fraction),
                "the types allow such a number more often than authors do",
            ),
            (
                self.has(Trait::Vast)
                    && !(kind == Crash && self.neighbour.is_some_and(Neighbour::is_text)),
                "a number in it is beyond any ordinary use",
            ),
            (
                breach.loss == Loss::Garbled
                    && (self.leaves.iter().any(has_word) || self.has(Trait::Exotic)),
                "the input has that word",
            ),
            (
                breach.loss == Loss::Endless
                    && (self.has(Trait::Large)
                        || self.leaves.iter().any(|one| is_from(one, 100.0))),
                "it may only have much to do",
            ),
            (
                plainness.is_tuned
                    && matches!(kind, RoundTrip | Idempotence | Twins | Comparison | Garbage)
                    && self.belief.property.ground != Ground::Runs,
                "an option may ask for it",
            ),
        ])
    }

    pub(super) fn of_loss(&self) -> Doubt {
        let Breach { loss, got, .. } = self.breach;
        let is_refused = [
            "zero",
            "digits",
            "precision",
            "radix",
            "BigInt",
            "locale",
            "language tag",
            "time zone",
            "time value",
            "code point",
            " length",
            "regular expression",
            "count",
            "JSON",
            "URL",
        ];
        // A reader that half understands a text leaves a NaN among sound fields.
        let is_half_read = matches!(self.neighbour, Some(Neighbour { leaf: Leaf::Text(_), .. }))
            && (got != "NaN" || self.file.doc.contains("null"));
        let keeps_its_like = |near: &Neighbour<P>| near.is_number() && near.takes_its_like;
        first([
            (
                *loss == Loss::Slight && !self.neighbour.is_some_and(keeps_its_like),
                "the difference is slight",
            ),
            (*loss == Loss::Garbled && got.contains("[object"), "any object prints so"),
            (*loss == Loss::Nan && !is_half_read, "NaN may be the answer"),
            (
                self.kind == Docs && [got, &self.breach.wanted].contains(&&"NaN".into()),
                "NaN may be the answer",
            ),
            (
                *loss == Loss::Leak
                    && (self.says(&is_refused) || self.neighbour.is_some_and(|near| !near.gave)),
                "the language refuses the input, as the package might",
            ),
        ])
    }
}
