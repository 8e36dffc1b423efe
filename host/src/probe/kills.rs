//! Which entries kill which mutants, and the choice of few entries that hold every kill.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashSet};

use super::Corpus;
use crate::language::Prober;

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

    pub fn count(&self) -> usize {
        self.killers.len()
    }

    pub fn proofs(&self, Choice { entry, mutants, .. }: &Choice) -> Vec<&Proof> {
        mutants.iter().filter_map(|mutant| self.by_entry.get(entry)?.get(mutant)).collect()
    }

    /// The entries that hold the coverage, then others, each of which kills the most that is left.
    pub fn choose<P: Prober>(&self, corpus: &Corpus<P>, covering: Vec<usize>) -> Vec<Choice> {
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
        let others = self.by_entry.iter().filter(|(entry, _)| corpus.is_usable(**entry));
        // A count in the heap may be too high, and is put right when its entry comes up.
        let mut heap: BinaryHeap<_> = others
            .map(|(&entry, kills)| {
                (
                    !self.replaced.contains(&entry),
                    kills.len(),
                    Reverse(corpus.entries[entry].trace.cost),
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
    pub fn weed<P: Prober>(
        &self,
        chosen: &mut Vec<Choice>,
        corpus: &Corpus<P>,
        free: &BTreeSet<u32>,
    ) {
        let trace = |entry: usize| &corpus.entries[entry].trace;
        let mut poor = Vec::from_iter(chosen.iter().map(|one| one.entry));
        poor.retain(|&entry| trace(entry).is_poor());
        poor.sort_by_key(|&entry| Reverse(trace(entry).rank()));
        for entry in poor {
            let Some(place) = chosen.iter().position(|one| one.entry == entry) else { continue };
            let others = || chosen.iter().map(|one| one.entry).filter(|&other| other != entry);
            let held: HashSet<_> = others().flat_map(|other| trace(other).goals()).collect();
            let is_spare = others().any(|other| trace(other).function == trace(entry).function)
                && trace(entry).goals().all(|goal| held.contains(&goal) || free.contains(&goal));
            let heir = |mutant: &u32| {
                let kills = |other: &usize| {
                    self.by_entry.get(other).is_some_and(|all| all.contains_key(mutant))
                };
                Some((others().find(kills)?, *mutant))
            };
            let heirs = chosen[place].mutants.iter().map(heir).collect::<Option<Vec<_>>>();
            let Some(heirs) = heirs.filter(|_| is_spare) else { continue };
            chosen.remove(place);
            for one in chosen.iter_mut() {
                let own = heirs.iter().filter(|(heir, _)| *heir == one.entry);
                one.mutants.extend(own.map(|(_, mutant)| mutant));
            }
        }
    }
}
