//! A finding, with what tells whether another has the same cause.

use std::collections::BTreeSet;

use super::examiner::Examiner;
use super::traits::Trait;
use crate::domain::Finding;

/// Of one property.
const MOST_CAUSES: usize = 3;

#[derive(Clone)]
pub struct Cause {
    /// Such as a line, or a pair of functions.
    pub(super) about: String,
    /// What is special about the input.
    pub(super) special: BTreeSet<Trait>,
    /// What goes wrong, if two mistakes are unlikely to share that.
    pub(super) symptom: Option<String>,
}

impl Cause {
    pub(super) fn about(about: String) -> Self {
        Self { about, special: BTreeSet::new(), symptom: None }
    }

    /// Whether it may come of the same mistake as one of these. After a few about one thing, all do.
    pub fn is_among(&self, others: &[Self]) -> bool {
        let near = Vec::from_iter(others.iter().filter(|other| other.about == self.about));
        let is_within = |one: &Self, other: &Self| one.special.is_subset(&other.special);
        near.len() >= MOST_CAUSES
            || near.iter().any(|other| is_within(self, other) || is_within(other, self))
            || self.symptom.is_some() && others.iter().any(|other| other.symptom == self.symptom)
    }
}

/// A finding, with the program that shows it.
pub struct Case<P: Examiner> {
    pub finding: Finding,
    pub program: P::Program,
    pub cause: Cause,
    /// The function, and the place of the belief there.
    pub(super) broken: Option<(usize, usize)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_at_two_places_are_one_if_they_share_a_symptom() {
        let cause = |about: &str, symptom: Option<&str>| Cause {
            symptom: symptom.map(Into::into),
            ..Cause::about(about.into())
        };
        let told = [cause("a.js:1", Some("URI malformed")), cause("a.js:2", None)];
        assert!(cause("b.js:9", Some("URI malformed")).is_among(&told));
        assert!(cause("a.js:2", Some("no such field")).is_among(&told));
        assert!(!cause("b.js:9", Some("no such field")).is_among(&told));
        assert!(!cause("b.js:9", None).is_among(&told));
    }
}
