//! What a run of a program showed, and the goals that it may reach.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::{Grade, Rule, Rules};
use crate::domain::Suspicion;

/// The less, the better the test.
pub type Rank = (Grade, u32);

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Sorted. Each is a goal times four, plus a class for how often it was reached.
    pub hits: Rc<[u32]>,
    /// Those that apply to it.
    pub rules: Rules,
    /// How hard its values and calls are to read. A small number costs 16.
    pub reading: u32,
    /// How many calls it makes before its last.
    pub preparations: usize,
    /// The function that it calls last.
    pub function: usize,
    /// The function that it calls before that for its effect, if any.
    pub effect: Option<usize>,
    /// Whether it ended with a result, and not with an error.
    pub succeeded: bool,
    pub finding: Option<Suspicion>,
    /// Why no test may do what it did, where the user can do something about that.
    pub obstacle: Option<String>,
}

impl Trace {
    pub fn grade(&self) -> Grade {
        self.rules.grade()
    }

    pub fn cost(&self) -> u32 {
        self.reading + self.rules.fine()
    }

    pub fn rank(&self) -> Rank {
        (self.grade(), self.cost())
    }

    pub(super) fn rank_without(&self, rule: Rule) -> Rank {
        let others = self.rules.without(rule);
        (others.grade(), self.reading + others.fine())
    }

    pub fn goals(&self) -> impl Iterator<Item = u32> {
        self.hits.chunk_by(|one, next| one / 4 == next / 4).map(|same| same[0] / 4)
    }
}

/// The statements, functions and arms of the code that has loaded so far, numbered from 0.
#[derive(Default)]
pub struct Goals {
    /// For each goal, the arms of its branch, or else itself.
    groups: Vec<Range<u32>>,
    /// Those that need no test: loading reaches them.
    pub free: BTreeSet<u32>,
}

impl Goals {
    pub fn count(&self) -> usize {
        self.groups.len()
    }

    /// Adds a goal that stands alone, or the arms of one branch.
    pub fn add(&mut self, arms: u32) {
        let first = self.groups.len() as u32;
        self.groups.extend((0..arms).map(|_| first..first + arms));
    }

    pub fn arms_with(&self, goal: u32) -> Range<u32> {
        self.groups[goal as usize].clone()
    }
}
