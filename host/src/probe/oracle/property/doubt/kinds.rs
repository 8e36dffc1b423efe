//! The doubts that only one kind of property has.

use super::{Doubt, Evidence, OUT_OF_RANGE, UNKNOWN_KIND, first};
use crate::domain::FindingKind::{RoundTrip, Twins};
use crate::probe::oracle::property::examiner::{Examiner, Leaf, Purpose, Style};
use crate::probe::oracle::property::law::{Breach, Builtin, Callee, Ground, Law, Loss, Term};
use crate::probe::oracle::property::propose::{OUTPUTS, has_word};
use crate::probe::oracle::property::traits::Trait;
use crate::probe::oracle::property::weigh::Neighbour;

/// A function with one of these in its name takes a place in a list.
const INDEXING: &str = "at index get set swap less nth insert remove delete slice range between";

/// Whether it takes a bracket that is never closed.
fn leaves_open<P: Examiner>(near: &Neighbour<P>) -> bool {
    let (Leaf::Text(text) | Leaf::Key(text)) = &near.leaf else { return false };
    [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')].into_iter().any(|(open, close)| {
        near.is(Trait::Mark(open)) && text.matches(open).count() > text.matches(close).count()
    })
}

impl<P: Examiner> Evidence<'_, P> {
    pub(super) fn of_crash(&self, near: &Neighbour<P>) -> Doubt {
        let lists = self.leaves.iter().filter(|one| matches!(one, Leaf::List(_))).count();
        let has_index = self.leaves.iter().any(|one| matches!(one, Leaf::Integer(_)))
            && (has_word(&self.file.name, INDEXING) || near.is_number() && near.breaks_often(3));
        // As a path does that leads nowhere.
        let names_the_part = |leaf: &Leaf| {
            matches!(leaf, Leaf::Text(text) if text.split(['.', '/']).skip(1).any(|part| {
                part.len() > 1 && self.breach.got.ends_with(&format!("ing '{part}')"))
            }))
        };
        first([
            (
                lists > 1
                    && (matches!(near.leaf, Leaf::List(_))
                        || self.breach.got.contains("out of range")),
                "its lists may have to fit each other",
            ),
            (
                self.has(Trait::Fraction) && has_word(&self.file.name, INDEXING),
                "the caller has given a fraction for an index",
            ),
            (has_index && self.breach.got.contains("out of range"), OUT_OF_RANGE),
            (self.has_fields && !near.gave, "the record may lack a part that its tag calls for"),
            (near.is(Trait::Inherited) && !near.worked, "input like it is refused"),
            (self.leaves.iter().any(names_the_part), "the input names a part that is not there"),
        ])
    }

    pub(super) fn of_round_trip(&self, near: &Neighbour<P>) -> Doubt {
        let (Breach { loss, got, wanted, .. }, plainness) = (self.breach, self.suspect.plainness);
        // Such a claim is about whatever a lenient reader makes of a text, well-formed or not.
        let is_of_reading = matches!(&self.belief.property.law, Law::Claim(claim) if claim.right.all().contains(&&Term::Result));
        let has_printer =
            self.has_term(|one| matches!(one, Term::Call(Callee::Method(_) | Callee::Field(_), _)));
        let is_checked = self.has_term(|one| matches!(one, Term::Literal(_)));
        let number = |code: &str| code.trim_matches(['"', '\'']).parse::<f64>().ok();
        let numbers = number(got).zip(number(wanted)).filter(|(got, wanted)| got != wanted);
        let is_rounded = match numbers {
            Some((got, wanted)) => (0.5..=2.0).contains(&(got / wanted)) || wanted.abs() < 1.0,
            None if near.is(Trait::Fraction)
                || near.is(Trait::Lookalike) && near.is(Trait::Mark('.')) =>
            {
                *loss != Loss::Kind
            }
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
            (
                self.kind == RoundTrip && is_beyond,
                "the format may have no way to hold such a value",
            ),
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
            (
                is_of_reading && near.is_any([Trait::Empty, Trait::Mark('%')]),
                "the two texts may say the same",
            ),
            (
                near.is(Trait::NegativeZero) && self.belief.property.statement.contains("toString"),
                "the language's own toString drops the sign of a zero",
            ),
            (
                is_of_reading && ["NaN", "Infinity"].iter().any(|one| wanted.contains(one)),
                UNKNOWN_KIND,
            ),
            (
                is_of_reading && got.replace(' ', "") == wanted.replace(' ', ""),
                "the two texts may say the same",
            ),
            (is_of_reading && self.belief.shown.contains(loss), "an example loses as much"),
            (
                is_of_reading && has_printer && self.leaves.len() > 1,
                "the reader's other arguments may not suit what is written",
            ),
            ((is_of_reading || is_checked) && leaves_open(near), "the text may not be well-formed"),
            (
                !self.breach.path.is_empty()
                    && self.file.style == Style::Method
                    && near.is_number()
                    && near.is_any([Trait::Large, Trait::Fraction]),
                "the format may round",
            ),
            (*loss == Loss::Misread && !(plainness.is_vouched && near.is_text()), UNKNOWN_KIND),
            (is_rounded && !near.is(Trait::NegativeZero), "the format may round"),
            (
                is_of_reading
                    && (plainness.has_options || plainness.is_strange || near.breaks_often(15)),
                "the text may not be well-formed",
            ),
        ])
    }

    pub(super) fn of_twins(&self, near: &Neighbour<P>) -> Doubt {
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

    pub(super) fn of_argument(&self) -> Doubt {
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
}
