//! Finds an assertion that holds for the package and fails for a mutant.

use super::claims::tolerance;
use super::observation::{How, Observation};
use super::outside::Fact;
use super::seen::Seen;
use crate::language::js::syntax::member;

/// Stands for an expression in a claim. No literal holds it, since `quote` escapes it.
pub const HOLE: &str = "\0";

/// How many assertions a test may have about one subject for the sake of mutants alone.
const MOST_PROOFS: usize = 3;

/// Beside a result, a longer assertion about the receiver pins its workings.
const LONGEST_ASIDE: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Result,
    /// An argument of the callback that the test waits for.
    Told(usize),
    Calls,
    Printed,
    /// A place, as an [`Observation`] counts them.
    Given(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// What the program's test asserts anyway will do.
    Any,
    Claim(Subject, String),
    /// The calls of the stub with this number.
    Asked(usize),
    /// With a claim that tells, should the whole be too large to assert.
    Fact(Fact, String),
}

/// `claims`, and after them those that the proofs add about this subject.
pub fn with_proofs(
    mut claims: Vec<String>,
    proofs: &[&Proof],
    subject: Subject,
    of: &str,
) -> Vec<String> {
    let most = claims.len() + MOST_PROOFS;
    for proof in proofs {
        if let Proof::Claim(about, claim) = proof
            && *about == subject
            && let claim = claim.replace(HOLE, of)
            && !claims.contains(&claim)
            && claims.len() < most
        {
            claims.push(claim);
        }
    }
    claims
}

impl Seen {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Near(number) => Some(*number),
            Self::Code(code) => code.parse().ok(),
            _ => None,
        }
    }

    /// One of this value's claims that is false of the rival.
    pub fn against(&self, rival: &Self, of: &str) -> Option<String> {
        let first = || self.claims(of, None).into_iter().next();
        let of_fields = |ours: &[(String, Self)], theirs: &[(String, Self)]| {
            ours.iter().filter(|(_, one)| one.tells()).find_map(|(key, one)| {
                let other = theirs.iter().find(|(same, _)| same == key).map(|(_, other)| other);
                one.against(
                    other.unwrap_or(&Self::Code("undefined".into())),
                    &format!("{of}{}", member(key)),
                )
            })
        };
        match (self, rival) {
            _ if self == rival || *rival == Self::Unknown => None,
            _ if self.short_literal().is_some() => first(),
            (Self::Near(ours), _) => {
                let is_near =
                    |theirs: f64| (ours - theirs).abs() < 2.0 * 10f64.powi(tolerance(*ours));
                first().filter(|_| !rival.number().is_some_and(is_near))
            }
            (Self::Text(_), Self::Text(_)) => {
                let theirs = rival.claims(of, None);
                self.claims(of, None).into_iter().find(|claim| !theirs.contains(claim))
            }
            (Self::Type(_), _) => first().filter(|_| self.kind() != rival.kind()),
            (Self::List(ours, length, _), Self::List(theirs, same, _)) if length == same => (0..)
                .zip(ours.iter().zip(theirs))
                .find_map(|(place, (one, other))| one.against(other, &format!("{of}[{place}]"))),
            (
                Self::Record(ours, _) | Self::Error(ours),
                Self::Record(theirs, _) | Self::Error(theirs) | Self::Instance(_, theirs, _),
            )
            | (Self::Instance(_, ours, None), Self::Record(theirs, _)) => of_fields(ours, theirs),
            (Self::Instance(_, ours, view), Self::Instance(_, theirs, other)) => {
                of_fields(ours, theirs).or_else(|| {
                    let ((form, view), (_, other)) = view.as_ref().zip(other.as_ref())?;
                    view.against(other, &form.replace('$', of))
                })
            }
            (Self::Made(_, ours), Self::Made(_, theirs)) => {
                ours.against(theirs, &format!("[...{of}]"))
            }
            _ => first(),
        }
    }
}

impl Observation {
    /// None if no test that we would write tells the two apart. `after` has, for each place, the
    /// JSON of its value once the call was over.
    pub fn against(&self, rival: &Self, after: &[String]) -> Option<Proof> {
        let claim = |subject, ours: &Seen, theirs: &Seen| {
            Some(Proof::Claim(subject, ours.against(theirs, HOLE)?))
        };
        let watches = !self.threw && self.how != How::Called;
        if self.threw != rival.threw
            || watches && self.same.is_some() && self.same != rival.same
            || watches && self.copy.is_some() && self.copy == rival.same
            || self.files.iter().any(|file| !rival.files.contains(file))
            || self.patches.iter().any(|patch| !rival.patches.contains(patch))
            || self.threw && self.value.against(&rival.value, HOLE).is_some()
        {
            return Some(Proof::Any);
        }
        let of_result = match (&self.value, &rival.value) {
            _ if self.threw => None,
            (Seen::List(ours, ..), Seen::List(theirs, ..)) if self.how == How::Called => {
                let missing = Seen::Code("undefined".into());
                (0..3).zip(ours).filter(|(place, one)| *place == 0 || !one.is_undefined()).find_map(
                    |(place, one)| {
                        claim(Subject::Told(place), one, theirs.get(place).unwrap_or(&missing))
                    },
                )
            }
            (ours, theirs) if self.same.is_none() => claim(Subject::Result, ours, theirs),
            _ => None,
        };
        let of_place = |place: usize| {
            let change = |of: &Self| of.changes.iter().find(|(at, ..)| *at == place).cloned();
            let (ours, theirs) = match (change(self), change(rival)) {
                (Some((_, before, now)), theirs) => (now, theirs.map_or(before, |(.., now)| now)),
                (None, theirs) => (serde_json::from_str(after.get(place)?).ok()?, theirs?.2),
            };
            let is_aside = place == 0 && self.value.tells() && self.same.is_none();
            claim(Subject::Given(place), &ours, &theirs).filter(|proof| {
                !is_aside || matches!(proof, Proof::Claim(_, text) if text.len() <= LONGEST_ASIDE)
            })
        };
        let of_print = || match (self.printed.as_ref()?, &rival.printed) {
            ((method, ours), Some((same, theirs))) if method == same => {
                claim(Subject::Printed, ours, theirs)
            }
            _ => Some(Proof::Any),
        };
        // The test would be over before the rival's callbacks are called.
        if self.waits.is_none() && rival.waits.is_some() {
            return of_result.or_else(of_print);
        }
        of_result
            .or_else(of_print)
            .or_else(|| self.outside.as_ref()?.against(&rival.sight()))
            .or_else(|| claim(Subject::Calls, &self.calls, &rival.calls))
            .or_else(|| (0..after.len()).filter(|_| watches).find_map(of_place))
    }
}
