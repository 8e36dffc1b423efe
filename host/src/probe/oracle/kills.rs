//! Which entries kill which mutants, and the choice of few entries that hold every kill.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

use crate::probe::corpus::Corpus;
use crate::probe::{Executor, Grade};

/// A test for kills alone may cost so much more than the ordinary use of its function.
const MOST_EXTRA_COST: u32 = 170;

/// As many claims as a test adds about one value for the sake of mutants.
const TOGETHER: usize = 3;

pub struct Kills<Proof> {
    by_entry: BTreeMap<usize, BTreeMap<u32, Proof>>,
    /// By mutant, the newest entry that kills it.
    killers: BTreeMap<u32, usize>,
    /// Entries that a plainer one has taken the place of.
    pub(super) replaced: BTreeSet<usize>,
}

/// An entry that is to be a test.
pub struct Choice {
    pub entry: usize,
    /// The mutants that it answers for.
    pub mutants: Vec<u32>,
    /// Whether it is there for those alone.
    pub is_extra: bool,
}

/// What a test does for a suite.
#[derive(PartialEq, Eq, Hash)]
enum Held {
    Function(usize),
    Goal(u32),
    Kill(u32),
}

impl<Proof> Default for Kills<Proof> {
    fn default() -> Self {
        Self { by_entry: BTreeMap::new(), killers: BTreeMap::new(), replaced: BTreeSet::new() }
    }
}

impl<Proof> Kills<Proof> {
    pub(super) fn note(&mut self, entry: usize, kills: Vec<(u32, Proof)>) {
        for (mutant, proof) in kills {
            self.killers.insert(mutant, entry);
            self.by_entry.entry(entry).or_default().insert(mutant, proof);
        }
    }

    pub(super) fn killer(&self, mutant: u32) -> Option<usize> {
        self.killers.get(&mutant).copied()
    }

    /// Each entry with the mutants whose newest killer it is. Few go together, since one test
    /// asserts only so much.
    pub(super) fn by_killer(&self) -> Vec<Choice> {
        let mut all = BTreeMap::<usize, Vec<u32>>::new();
        self.killers
            .iter()
            .for_each(|(mutant, entry)| all.entry(*entry).or_default().push(*mutant));
        let each = all.iter().flat_map(|(&entry, mutants)| {
            mutants.chunks(TOGETHER).map(move |some| Choice {
                entry,
                mutants: some.into(),
                is_extra: true,
            })
        });
        each.collect()
    }

    pub fn count(&self) -> usize {
        self.killers.len()
    }

    pub fn proofs(&self, Choice { entry, mutants, .. }: &Choice) -> Vec<&Proof> {
        mutants.iter().filter_map(|mutant| self.by_entry.get(entry)?.get(mutant)).collect()
    }

    /// The entries that hold the coverage, then others, each of which kills the most that is left.
    /// Until `is_final`, those may be as bulky as they like, since they have yet to be shrunk.
    pub fn choose<P: Executor>(
        &self,
        corpus: &Corpus<P>,
        covering: Vec<usize>,
        is_final: bool,
    ) -> Vec<Choice> {
        let mut dead = HashSet::new();
        let left = |entry: usize, dead: &HashSet<u32>| -> Vec<u32> {
            let all = self.by_entry.get(&entry).into_iter().flat_map(BTreeMap::keys);
            all.copied().filter(|mutant| !dead.contains(mutant)).collect()
        };
        let mut chosen = Vec::new();
        for entry in covering {
            let mutants = left(entry, &dead);
            dead.extend(&mutants);
            chosen.push(Choice { entry, mutants, is_extra: false });
        }
        let is_plain = |entry: usize| {
            let trace = &corpus.entries[entry].trace;
            let usual = corpus.ordinary_cost(trace.function);
            !is_final || usual.is_none_or(|usual| trace.cost() <= usual + MOST_EXTRA_COST)
        };
        let others = self
            .by_entry
            .iter()
            .filter(|(entry, _)| corpus.is_usable(**entry) && is_plain(**entry));
        // A count in the heap may be too high, and is put right when its entry comes up.
        let mut heap: BinaryHeap<_> = others
            .map(|(&entry, kills)| {
                (
                    !self.replaced.contains(&entry),
                    kills.len(),
                    Reverse(corpus.entries[entry].trace.cost()),
                    entry,
                )
            })
            .collect();
        while let Some((is_current, count, cost, entry)) = heap.pop() {
            match left(entry, &dead) {
                none if none.is_empty() => {}
                fewer if fewer.len() < count => heap.push((is_current, fewer.len(), cost, entry)),
                mutants => {
                    dead.extend(&mutants);
                    chosen.push(Choice { entry, mutants, is_extra: true });
                }
            }
        }
        chosen
    }

    /// Takes out each poor entry whose goals and kills the others hold too, the worst first.
    pub fn weed<P: Executor>(
        &self,
        chosen: &mut Vec<Choice>,
        corpus: &Corpus<P>,
        free: &BTreeSet<u32>,
    ) {
        let trace = |entry: usize| &corpus.entries[entry].trace;
        let mut poor = Vec::from_iter(0..chosen.len());
        poor.retain(|&place| trace(chosen[place].entry).grade() > Grade::Sound);
        poor.sort_by_key(|&place| Reverse(trace(chosen[place].entry).rank()));
        let mut holders = HashMap::<_, BTreeSet<usize>>::new();
        let holds = |entry: usize| {
            let kills = self.by_entry.get(&entry).into_iter().flat_map(BTreeMap::keys);
            let goals = trace(entry).goals().filter(|goal| !free.contains(goal)).map(Held::Goal);
            goals.chain(kills.copied().map(Held::Kill)).chain(
                [trace(entry).function].into_iter().chain(trace(entry).effect).map(Held::Function),
            )
        };
        for (place, one) in chosen.iter().enumerate() {
            holds(one.entry).for_each(|held| _ = holders.entry(held).or_default().insert(place));
        }
        let mut weeds = HashSet::new();
        for place in poor {
            let heir = |held| holders[&held].iter().copied().find(|&other| other != place);
            let Choice { entry, ref mutants, .. } = chosen[place];
            let is_spare =
                holds(entry).all(|held| matches!(held, Held::Kill(_)) || heir(held).is_some());
            let heirs = mutants.iter().map(|&mutant| Some((heir(Held::Kill(mutant))?, mutant)));
            let Some(heirs) = heirs.collect::<Option<Vec<_>>>().filter(|_| is_spare) else {
                continue;
            };
            heirs.into_iter().for_each(|(heir, mutant)| chosen[heir].mutants.push(mutant));
            holds(entry).for_each(|held| _ = holders.entry(held).or_default().remove(&place));
            weeds.insert(entry);
        }
        chosen.retain(|one| !weeds.contains(&one.entry));
    }
}
