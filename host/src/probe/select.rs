//! Chooses the programs that become tests for their coverage, and the function that each is about.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::corpus::{Corpus, Record, records};
use super::{Executor, Goals, Grade};

/// Of a suite, the share that may be tests of these grades in percent, and how many may be in any case.
const SHARES: [(Grade, usize, usize); 4] =
    [(Grade::Flawed, 10, 2), (Grade::Odd, 3, 0), (Grade::Misused, 1, 0), (Grade::Weak, 1, 0)];

/// A test that is harder to read than this, and than twice its function's first, counts as odd.
const BULKY: u32 = 300;

/// One that is as hard to read as this is never kept.
const UNREADABLE: u32 = 3 * BULKY;

impl<P: Executor> Corpus<P> {
    /// Each function's ordinary use, then few others that together hold every goal.
    pub fn choose(&self, goals: &Goals) -> Vec<usize> {
        let trace = |entry: usize| &self.entries[entry].trace;
        let usable =
            |entry: &usize| !self.barred.contains(entry) && trace(*entry).grade() <= Grade::Weak;
        let (mut best, mut ordinary) = (BTreeMap::new(), BTreeMap::new());
        for entry in (0..self.entries.len()).filter(usable) {
            for (record, rank) in records(trace(entry)) {
                let held = match record {
                    Record::Hit(hit) => best.entry(hit / 4).or_insert((rank, entry)),
                    Record::Ordinary(function) => ordinary.entry(function).or_insert((rank, entry)),
                };
                *held = (*held).min((rank, entry));
            }
        }
        let mut taken = HashSet::new();
        let firsts = ordinary.into_values().filter(|&((grade, _), entry)| {
            grade <= Grade::Odd && trace(entry).reading < UNREADABLE
        });
        let mut chosen =
            Vec::from_iter(firsts.map(|(_, entry)| entry).filter(|entry| taken.insert(*entry)));
        let fixed = chosen.len();

        // A program for a hard goal meets easy ones on its way, so those are taken first.
        let mut counts: HashMap<u32, usize> = goals.free.iter().map(|&goal| (goal, 1)).collect();
        let mut wanted: Vec<_> = best.into_iter().collect();
        wanted.sort_by_key(|(_, ((grade, cost), _))| (*grade, Reverse(*cost)));
        let count = |counts: &mut HashMap<_, _>, entry| {
            trace(entry).goals().for_each(|goal| *counts.entry(goal).or_insert(0) += 1)
        };
        chosen.iter().for_each(|&entry| count(&mut counts, entry));
        // Tests of one grade are thinned before a worse one may stand in for any of them.
        for alike in wanted.chunk_by(|(_, (one, _)), (_, (next, _))| one.0 == next.0) {
            let mut added = Vec::new();
            for (goal, (_, entry)) in alike {
                if !counts.contains_key(goal) {
                    count(&mut counts, *entry);
                    added.push(*entry);
                }
            }
            added.retain(|&entry| {
                let is_needed = trace(entry).goals().any(|goal| counts[&goal] == 1);
                let freed = trace(entry).goals().filter(|_| !is_needed);
                freed.for_each(|goal| *counts.entry(goal).or_default() -= 1);
                is_needed
            });
            chosen.extend(added.into_iter().rev());
        }
        let grade = |entry: usize| {
            let usual = self.ordinary_cost(trace(entry).function);
            let is_bulky = usual.is_some_and(|usual| trace(entry).reading > BULKY.max(2 * usual));
            let own = trace(entry).grade();
            let is_poor = own > Grade::Sound && !self.is_fair(trace(entry));
            (is_poor || is_bulky).then_some(if is_bulky { own.max(Grade::Odd) } else { own })
        };
        let is_poor = |entry: &mut usize| grade(*entry).is_some();
        let mut poor = Vec::from_iter(chosen.extract_if(fixed.., is_poor));
        poor.retain(|&entry| trace(entry).reading < UNREADABLE);
        poor.sort_by_key(|&entry| {
            Reverse(trace(entry).goals().filter(|goal| counts[goal] == 1).count())
        });
        let allowed = SHARES.map(|(poorness, share, least)| {
            let all = poor.iter().copied().filter(|&entry| grade(entry) == Some(poorness));
            // A poor test is better than none.
            let least = least.max(usize::from(chosen.is_empty()));
            Vec::from_iter(all.take((chosen.len() * share / 100).max(least)))
        });
        [chosen, allowed.concat()].concat()
    }
}

/// The function that a test calls last, and the one that it calls before that for its effect.
pub type Calls = (usize, Option<usize>);

/// The function that each test is about. One that shows nothing by itself gets the tests in which
/// another shows what it did, unless that other would be left with none.
pub fn subjects(tests: &[Calls]) -> Vec<usize> {
    let mut counts = HashMap::<usize, usize>::new();
    tests.iter().for_each(|(last, _)| *counts.entry(*last).or_default() += 1);
    let subject = |&(last, effect): &Calls| match effect {
        Some(effect) if !counts.contains_key(&effect) && counts[&last] > 1 => {
            counts.entry(last).and_modify(|count| *count -= 1);
            effect
        }
        _ => last,
    };
    let mut all = Vec::from_iter(tests.iter().rev().map(subject));
    all.reverse();
    all
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_silent_function_gets_the_tests_that_another_can_spare() {
        let (add, has, pop) = (0, 1, 2);
        let tests = [(has, Some(add)), (has, Some(add)), (pop, Some(add)), (has, Some(pop))];
        assert_eq!(super::subjects(&tests), [add, add, pop, has]);
    }
}
