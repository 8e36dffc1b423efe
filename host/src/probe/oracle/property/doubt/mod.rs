//! Why a counterexample may be no bug. One with no such reason is shown by default.

mod input;
mod kinds;

use super::examiner::{Examiner, Leaf, Purpose};
use super::file::{Belief, File, Suspect};
use super::law::{Breach, Ground, Law, Loss, Term};
use super::propose::has_word;
use super::traits::{Trait, traits};
use super::weigh::Neighbour;
use crate::domain::FindingKind::{
    self, Argument, Comparison, Crash, Docs, Garbage, Idempotence, Invariant, Pollution, RoundTrip,
    Twins,
};

const UNKNOWN_KIND: &str = "nothing says that it takes such input";
pub const OUT_OF_RANGE: &str = "the caller may have given an index that is out of range";
pub const TEMPLATE: &str = "a template is mostly the programmer's own text";

/// The text that a function with one of these in its name takes is likely to be a template.
pub const TEMPLATING: &str = "format template printf sprintf vsprintf";

type Doubt = Option<&'static str>;

pub struct Evidence<'a, P: Examiner> {
    file: &'a File<P>,
    belief: &'a Belief,
    kind: FindingKind,
    suspect: &'a Suspect<P>,
    breach: &'a Breach,
    neighbour: Option<&'a Neighbour<P>>,
    leaves: Vec<Leaf>,
    /// Whether the input has a record whose fields the code knows by name.
    has_fields: bool,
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
        let has_fields = executor.purposes(&suspect.program).contains(&Purpose::Field);
        Self { file, belief, kind, suspect, breach, neighbour, leaves, has_fields }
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
                matches!(kind, Crash | Garbage)
                    && has_word(&self.file.name, TEMPLATING)
                    && self.leaves.first() == Some(&near.leaf)
                    && traits(&near.leaf).iter().any(|one| matches!(one, Trait::Mark(_))),
                TEMPLATE,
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
