//! Why a counterexample may be no bug. One with no such reason is shown by default.

use super::examiner::{Examiner, Leaf, Purpose};
use super::file::{Belief, File, Suspect};
use super::law::{Breach, Builtin, Callee, Ground, Law, Loss, Term};
use super::propose::{OUTPUTS, has_word};
use super::traits::{Trait, traits};
use super::weigh::Neighbour;
use crate::domain::FindingKind::{
    self, Argument, Comparison, Crash, Docs, Garbage, Idempotence, Invariant, Pollution, RoundTrip,
    Twins,
};

/// A function with one of these in its name takes a place in a list.
const INDEXING: &str = "at index get set swap less nth insert remove delete slice range between";

const UNKNOWN_KIND: &str = "nothing says that it takes such input";
const BEYOND_FORMAT: &str = "the format may have no way to hold such a value";

type Doubt = Option<&'static str>;

pub struct Evidence<'a, P: Examiner> {
    file: &'a File<P>,
    belief: &'a Belief,
    kind: FindingKind,
    suspect: &'a Suspect<P>,
    breach: &'a Breach,
    neighbour: Option<&'a Neighbour<P>>,
    leaves: Vec<Leaf>,
}

impl<P: Examiner> Neighbour<P> {
    /// Whether more than one in so many of the edge cases at its leaf break the property.
    fn breaks_often(&self, one_in: usize) -> bool {
        one_in * self.broke > self.held + self.broke
    }

    fn is_text(&self) -> bool {
        matches!(self.leaf, Leaf::Text(_) | Leaf::Key(_))
    }

    fn is_odd_number(&self) -> bool {
        self.is_number() && self.is_any([Trait::Negative, Trait::Fraction, Trait::Large])
    }

    fn is_any<const COUNT: usize>(&self, all: [Trait; COUNT]) -> bool {
        all.into_iter().any(|one| self.is(one))
    }
}

impl<'a, P: Examiner> Evidence<'a, P> {
    pub fn new(
        executor: &P,
        file: &'a File<P>,
        place: usize,
        suspect: &'a Suspect<P>,
        neighbour: Option<&'a Neighbour<P>>,
    ) -> Self {
        let (belief, leaves) = (&file.beliefs[place], executor.leaves(&suspect.program));
        let (kind, breach) = (belief.property.kind, &suspect.breach);
        Self { file, belief, kind, suspect, breach, neighbour, leaves }
    }

    fn has(&self, special: Trait) -> bool {
        self.leaves.iter().flat_map(traits).any(|one| one == special)
    }

    /// Whether it is an invariant with one of these topics.
    fn is_about<const COUNT: usize>(&self, topics: [&str; COUNT]) -> bool {
        self.kind == Invariant && topics.iter().any(|one| self.belief.property.topic.ends_with(one))
    }

    fn has_term(&self, fits: fn(&Term) -> bool) -> bool {
        matches!(&self.belief.property.law, Law::Claim(claim) if claim.terms().any(fits))
    }

    /// Whether it breaks in this way for less than one call in so many.
    fn is_rare(&self, calls: usize) -> bool {
        self.belief.broke.get(&self.breach.way()).unwrap_or(&0) * calls < self.belief.held
    }

    /// Whether the kind of the input may be all that is wrong. A claim that holds for like input
    /// says that it is not.
    fn rests_on_kinds(&self) -> bool {
        !matches!(self.belief.property.law, Law::Claim(_)) || self.kind == Docs
    }

    fn of_input(&self) -> Doubt {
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
        let is_of_kinds =
            ["is not a function", "not iterable", "Cannot create property", "BigInt", "a Symbol"]
                .iter()
                .any(|words| breach.got.contains(words))
                && !self.has(Trait::Inherited)
                && !self.has(Trait::Exotic);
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

    fn of_loss(&self) -> Doubt {
        let Breach { loss, got, .. } = self.breach;
        let is_refused =
            ["zero", "digits", "precision", "radix", "BigInt", "locale", "count", "JSON", "URL"];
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
                    && (is_refused.iter().any(|word| got.contains(word))
                        || self.neighbour.is_some_and(|near| !near.gave)),
                "the language refuses the input, as the package might",
            ),
        ])
    }

    fn of_crash(&self, near: &Neighbour<P>) -> Doubt {
        let lists = self.leaves.iter().filter(|one| matches!(one, Leaf::List(_))).count();
        let has_index = self.leaves.iter().any(|one| matches!(one, Leaf::Integer(_)))
            && (has_word(&self.file.name, INDEXING) || near.is_number() && near.breaks_often(3));
        first([
            (
                matches!(near.leaf, Leaf::List(_)) && lists > 1,
                "its lists may have to be of one length",
            ),
            (
                has_index && self.breach.got.contains("out of range"),
                "the caller has given an index that is out of range",
            ),
        ])
    }

    fn of_round_trip(&self, near: &Neighbour<P>) -> Doubt {
        let (Breach { loss, got, wanted, .. }, plainness) = (self.breach, self.suspect.plainness);
        // Such a claim is about whatever a lenient reader makes of a text, well-formed or not.
        let is_of_reading = matches!(&self.belief.property.law, Law::Claim(claim) if claim.right.all().contains(&&Term::Result));
        let number = |code: &str| code.trim_matches(['"', '\'']).parse::<f64>().ok();
        let numbers = number(got).zip(number(wanted)).filter(|(got, wanted)| got != wanted);
        let is_rounded = match numbers {
            Some((got, wanted)) => (0.5..=2.0).contains(&(got / wanted)) || wanted.abs() < 1.0,
            None => near.is_number() && !near.is(Trait::Negative) && !self.is_rare(10),
        };
        let is_rich = self.belief.is_spotless && self.is_rare(20);
        let is_beyond = match near.leaf {
            Leaf::Null | Leaf::Bare => true,
            Leaf::List(_) | Leaf::Record(_) | Leaf::Date(_) => {
                !is_rich || *loss == Loss::Kind || ["[]", "{}"].contains(&wanted.as_str())
            }
            _ if near.is(Trait::Mark('\0')) || near.is(Trait::NegativeZero) => !near.takes_its_like,
            _ if near.is(Trait::Empty) => near.purpose == Purpose::Field,
            // Where numbers come back as texts, the reader can only guess which a text is.
            _ if *loss == Loss::Misread && near.is(Trait::Lookalike) => {
                self.belief.excused.contains(&Loss::Kind)
            }
            _ if *loss == Loss::Kind && near.is_text() => true,
            _ => near.special.is_empty() && (near.breaks_often(10) || !self.belief.is_spotless),
        };
        first([
            (self.kind == RoundTrip && is_beyond, BEYOND_FORMAT),
            (
                plainness.has_options
                    && near.special.iter().any(|one| matches!(one, Trait::Mark('\u{80}'..))),
                "an option may choose a smaller alphabet",
            ),
            (
                *loss == Loss::Part
                    && wanted.starts_with(char::is_uppercase)
                    && wanted.contains(" { "),
                "the format may leave out a field",
            ),
            (
                is_of_reading && got.matches(':').count() < wanted.matches(':').count(),
                "the writer may leave out what says nothing",
            ),
            (is_of_reading && self.belief.shown.contains(loss), "an example loses as much"),
            (is_rounded && !near.is(Trait::NegativeZero), "the format may round"),
            (
                is_of_reading
                    && (plainness.has_options || plainness.is_strange || near.breaks_often(15)),
                "the text may not be well-formed",
            ),
        ])
    }

    fn of_twins(&self, near: &Neighbour<P>) -> Doubt {
        let is_with_builtin =
            self.has_term(|one| matches!(one, Term::Call(Callee::Builtin(Builtin::DeepEqual), _)));
        let may_be_loose =
            [Trait::Zero, Trait::Exotic, Trait::Lookalike, Trait::Null, Trait::Empty];
        let are_scalars =
            !self.leaves.iter().any(|one| matches!(one, Leaf::List(_) | Leaf::Record(_)));
        let is_meant = match self.kind {
            Twins => {
                near.special.is_empty() && !self.is_rare(25)
                    || !self.is_rare(4)
                    || near.is_odd_number()
            }
            _ => {
                is_with_builtin
                    && (are_scalars
                        || may_be_loose.into_iter().any(|one| self.has(one))
                        || !self.is_rare(50))
            }
        };
        first([
            (is_meant, "the two may be meant to differ"),
            (!self.suspect.plainness.is_vouched, UNKNOWN_KIND),
        ])
    }

    fn of_neighbour(&self, near: &Neighbour<P>) -> Doubt {
        let (kind, loss) = (self.kind, self.breach.loss);
        // A whole class of input may well be forgotten, where single marks seldom are.
        let is_class = kind == Invariant
            || loss == Loss::Endless
            || kind == RoundTrip && near.is(Trait::Negative) && near.purpose == Purpose::Data
            || kind == Comparison && near.is(Trait::Exotic)
            || !near.is_text() && !near.is_number() && self.is_rare(20)
            || loss == Loss::Crash && self.suspect.plainness.is_typed && self.is_rare(20);
        let of_all = first([
            (
                near.purpose == Purpose::Option
                    && kind != Invariant
                    && self.belief.property.ground != Ground::Runs,
                "it takes an option that nobody would set so",
            ),
            (
                !near.gave && !self.rests_on_kinds() && !matches!(kind, Invariant | Comparison),
                "input like it is refused",
            ),
            (
                near.breaks_often(5) && !is_class,
                "many inputs like it break the property, so that may be meant",
            ),
            (
                matches!(kind, Crash | Garbage | Docs) && near.is_odd_number(),
                "the types allow such a number more often than authors do",
            ),
            (
                near.is(Trait::Inherited)
                    && near.has_own_branch
                    && matches!(kind, RoundTrip | Invariant),
                "the code has a branch for such a name",
            ),
        ]);
        of_all.or_else(|| match kind {
            Crash => self.of_crash(near),
            RoundTrip | Idempotence => self.of_round_trip(near),
            Twins | Comparison => self.of_twins(near),
            _ => None,
        })
    }

    fn of_argument(&self) -> Doubt {
        let is_promised = matches!(self.belief.property.ground, Ground::Docs | Ground::Always);
        first([
            (self.breach.loss == Loss::Slight, "the difference is slight"),
            (has_word(&self.breach.path, OUTPUTS), "that part is there to be filled"),
            (self.has(Trait::Inherited), "it finds in the caller's object what the language would"),
            (
                !is_promised
                    && (self.belief.held < 3 || 9 * self.belief.held < self.belief.breaches()),
                "it nearly always does, so that may be meant",
            ),
        ])
    }

    /// Whether there is a doubt that neither shrinking nor a neighbour is likely to lift.
    pub fn is_hopeless(&self) -> bool {
        match self.kind {
            Pollution | Argument => self.doubt().is_some(),
            _ if self.has(Trait::Inherited) => false,
            _ => {
                let plainness = self.suspect.plainness;
                self.rests_on_kinds() && !plainness.is_vouched
                    || !self.rests_on_kinds() && plainness.is_tuned
                    || self.has(Trait::Vast) && self.kind != Crash
            }
        }
    }

    pub fn doubt(&self) -> Doubt {
        let (loss, plainness) = (self.breach.loss, self.suspect.plainness);
        let of_neighbour = || match self.neighbour {
            // The inherited members are few, so the rate around one says nothing.
            Some(near) if loss == Loss::Inherited && near.purpose != Purpose::Option => None,
            Some(near) => self.of_neighbour(near),
            None if !plainness.is_vouched => Some("no input like it works"),
            // It takes a longer sequence, or a field less, and no leaf decides.
            None if self.kind == Invariant && self.is_rare(2) => None,
            None if loss == Loss::Garbled && plainness.is_typed && self.is_rare(20) => None,
            None => Some("no input like it works"),
        };
        match self.kind {
            Pollution => {
                (!self.has(Trait::Inherited)).then_some("it may be meant to extend the language")
            }
            Argument => self.of_argument(),
            _ => self.of_input().or_else(|| self.of_loss()).or_else(of_neighbour),
        }
    }
}

fn first<const COUNT: usize>(reasons: [(bool, &'static str); COUNT]) -> Doubt {
    reasons.into_iter().find(|(applies, _)| *applies).map(|(_, why)| why)
}
