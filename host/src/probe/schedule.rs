//! Gives the search's time to the programs that stand next to something not yet reached.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;

use super::corpus::Corpus;
use super::{Executor, Grade};

/// The most weight that functions which get no tests have together, as a share of the others'.
const FOR_HELPERS: f64 = 0.25;

#[derive(Default)]
pub struct Schedule {
    /// Entries and functions, each with the sum of the weights up to it.
    parents: Vec<(f64, usize)>,
    functions: Vec<(f64, usize)>,
    /// By open goal: for how many batches it has been within reach.
    ages: BTreeMap<u32, u32>,
    any_open: bool,
}

fn draw(sums: &[(f64, usize)], random: &mut Rng) -> Option<usize> {
    let point = random.f64() * sums.last()?.0;
    sums.get(sums.partition_point(|(sum, _)| *sum < point)).map(|(_, item)| *item)
}

fn summed(weights: Vec<(usize, f64)>, is_wanted: impl Fn(usize) -> bool) -> Vec<(f64, usize)> {
    let [wanted, helping] = [true, false].map(|side| {
        let own = weights.iter().filter(|(item, _)| is_wanted(*item) == side);
        own.map(|(_, weight)| weight).sum::<f64>()
    });
    let damping =
        if wanted * helping > 0.0 { (FOR_HELPERS * wanted / helping).min(1.0) } else { 1.0 };
    let add = |sum: &mut f64, (item, weight)| {
        *sum += if is_wanted(item) { weight } else { weight * damping };
        Some((*sum, item))
    };
    weights.into_iter().scan(0.0, add).collect()
}

impl Schedule {
    /// A goal is open until a sound program reaches it. Its weight is shared by the programs that
    /// reach it badly or take another arm of its branch, and it fades as it resists.
    pub fn update<P: Executor>(
        &mut self,
        corpus: &Corpus<P>,
        executor: &P,
        aside: &HashSet<usize>,
    ) {
        let is_wanted = |function| executor.is_wanted(function) && !aside.contains(&function);
        let (goals, functions) = (executor.goals(), executor.functions());
        let mut open = vec![true; goals.count()];
        let sound = corpus
            .best
            .iter()
            .filter(|(_, entry)| corpus.entries[**entry].trace.grade() == Grade::Sound);
        sound
            .map(|(goal, _)| goal)
            .chain(&goals.free)
            .for_each(|&goal| open[goal as usize] = false);

        self.any_open = open.contains(&true);
        let mut neighbours = BTreeMap::<u32, Vec<usize>>::new();
        let live = corpus.live();
        for &entry in &live {
            for goal in corpus.entries[entry].trace.goals().flat_map(|goal| goals.arms_with(goal)) {
                if open[goal as usize] {
                    neighbours.entry(goal).or_default().push(entry);
                }
            }
        }
        let mut weights: BTreeMap<_, _> =
            live.iter().map(|&entry| (entry, 2.0 / live.len() as f64)).collect();
        let worth = |entry: usize| {
            if corpus.entries[entry].trace.grade() == Grade::Sound { 3.0 } else { 1.0 }
        };
        for (goal, entries) in neighbours {
            let age = self.ages.entry(goal).or_default();
            *age += 1;
            let share = 1.0
                / (1.0 + f64::from(*age) / 30.0).sqrt()
                / entries.iter().copied().map(worth).sum::<f64>();
            entries
                .into_iter()
                .for_each(|entry| *weights.entry(entry).or_default() += share * worth(entry));
        }
        let mut needs: Vec<_> = (0..functions)
            .map(|one| if corpus.ordinary_cost(one).is_some() { 0.1 } else { 1.0 })
            .collect();
        weights.iter().for_each(|(&entry, weight)| {
            needs[corpus.entries[entry].trace.function] += weight.min(0.2)
        });
        self.parents = summed(Vec::from_iter(weights), |entry| {
            is_wanted(corpus.entries[entry].trace.function)
        });
        self.functions = summed(needs.into_iter().enumerate().collect(), is_wanted);
    }

    pub fn is_complete(&self) -> bool {
        !self.any_open
    }

    pub fn parent(&self, random: &mut Rng) -> Option<usize> {
        draw(&self.parents, random)
    }

    /// Any entry that holds a record. There must be one.
    pub fn any(&self, random: &mut Rng) -> usize {
        self.parents[random.usize(..self.parents.len())].1
    }

    pub fn function(&self, random: &mut Rng) -> usize {
        draw(&self.functions, random).unwrap_or(0)
    }
}
