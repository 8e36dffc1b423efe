//! A finding, with what tells whether another has the same cause.

use std::collections::BTreeSet;

use super::examiner::Examiner;
use super::traits::Trait;
use crate::domain::Finding;

/// Of one property.
const MOST_CAUSES: usize = 3;

/// What a finding is about, and what is special about its input.
#[derive(Clone, Default)]
pub struct Cause(pub(super) String, pub(super) BTreeSet<Trait>);

impl Cause {
    /// Whether it may come of the same mistake as one of these. After a few about one thing, all do.
    pub fn is_among(&self, others: &[Self]) -> bool {
        let near = Vec::from_iter(others.iter().filter(|other| other.0 == self.0));
        let is_within = |one: &Self, other: &Self| one.1.is_subset(&other.1);
        near.len() >= MOST_CAUSES
            || near.iter().any(|other| is_within(self, other) || is_within(other, self))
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
