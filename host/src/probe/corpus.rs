//! The best program so far for each goal, and the choice of those that become tests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::language::{Goals, Grade, Prober, Trace};

/// Of a suite, the share that may be tests of these grades, in percent, and the fewest that always may.
const SHARES: [(Grade, usize, usize); 2] = [(Grade::Odd, 5, 3), (Grade::Weak, 1, 1)];

pub struct Entry<P: Prober> {
    pub program: P::Program,
    pub trace: Trace,
    pub notes: P::Notes,
    /// Whether its smaller forms have been tried, and whether its plainer values have.
    shrunk: [bool; 2],
}

/// What a program can be the best at.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Title {
    /// A goal, and how often it is reached.
    Hit(u32),
    /// The ordinary use of a function.
    Ordinary(usize),
}

type Rank = (Grade, u32);

pub struct Corpus<P: Prober> {
    pub entries: Vec<Entry<P>>,
    holders: HashMap<Title, (Rank, usize)>,
    /// By goal: its best entry, however often that reaches it.
    pub best: BTreeMap<u32, usize>,
    /// Entries whose tests were refused.
    barred: HashSet<usize>,
}

impl<P: Prober> Default for Corpus<P> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            holders: HashMap::new(),
            best: BTreeMap::new(),
            barred: HashSet::new(),
        }
    }
}

fn titles(trace: &Trace) -> impl Iterator<Item = (Title, Rank)> {
    // The cheapest call is often one that leaves at the first guard, so work done counts for it.
    let idleness = 3 * (6 - trace.hits.len().min(36).isqrt() as u32);
    let ordinary =
        (Title::Ordinary(trace.function), (trace.grade, trace.cost + Trace::UNIT * idleness));
    let hits = trace.hits.iter().map(|&hit| (Title::Hit(hit), trace.rank()));
    hits.chain((trace.succeeded && trace.grade <= Grade::Weak).then_some(ordinary))
}

impl<P: Prober> Corpus<P> {
    fn beats(&self, (title, rank): (Title, Rank)) -> bool {
        self.holders.get(&title).is_none_or(|(held, _)| rank < *held)
    }

    /// Those that would take a title. `traced` has the best first.
    pub fn promising(&self, traced: Vec<(&P::Program, Trace)>) -> Vec<P::Program> {
        let mut claimed = HashSet::new();
        let mut claims = |trace: &Trace| {
            titles(trace).filter(|&title| self.beats(title) && claimed.insert(title.0)).count() > 0
        };
        traced
            .into_iter()
            .filter(|(_, trace)| claims(trace))
            .map(|(program, _)| program.clone())
            .collect()
    }

    /// Whether it reached a goal for the first time, or for the first time at its grade.
    pub fn admit(&mut self, program: P::Program, trace: Trace, notes: P::Notes) -> bool {
        let (place, won) =
            (self.entries.len(), Vec::from_iter(titles(&trace).filter(|&title| self.beats(title))));
        if won.is_empty() {
            return false;
        }
        self.holders.extend(won.into_iter().map(|(title, rank)| (title, (rank, place))));
        let mut gained = false;
        for goal in trace.goals() {
            let held = self
                .best
                .get(&goal)
                .and_then(|&entry| self.entries.get(entry))
                .map(|entry| entry.trace.rank());
            if held.is_none_or(|held| trace.rank() < held) {
                gained |= held.is_none_or(|(grade, _)| trace.grade < grade);
                self.best.insert(goal, place);
            }
        }
        self.push(program, trace, notes);
        gained
    }

    /// Adds an entry that holds no title.
    pub fn push(&mut self, program: P::Program, trace: Trace, notes: P::Notes) -> usize {
        self.entries.push(Entry { program, trace, notes, shrunk: [false; 2] });
        self.entries.len() - 1
    }

    /// Whether it may become a test outside the shares, or for its kills alone. Where all of a
    /// function's input looks odd, it is our idea of that function that is wrong.
    pub fn is_fair(&self, trace: &Trace) -> bool {
        let is_excused = trace.grade == Grade::Odd && !self.has_ordinary(trace.function);
        (trace.grade == Grade::Sound || is_excused) && !trace.is_misuse
    }

    pub fn is_usable(&self, entry: usize) -> bool {
        self.is_fair(&self.entries[entry].trace) && !self.barred.contains(&entry)
    }

    /// The entries that hold a title, oldest first.
    pub fn live(&self) -> BTreeSet<usize> {
        self.holders.values().map(|(_, entry)| *entry).collect()
    }

    pub fn has_ordinary(&self, function: usize) -> bool {
        self.holders
            .get(&Title::Ordinary(function))
            .is_some_and(|((grade, _), _)| *grade == Grade::Sound)
    }

    /// Up to `most` entries that have not been shrunk yet, the newest first. They then count as shrunk.
    pub fn take_unshrunk(
        &mut self,
        most: usize,
        values_too: bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let fit = |&entry: &usize| {
            !self.entries[entry].shrunk[usize::from(values_too)]
                && self.entries[entry].trace.grade
                    <= if values_too { Grade::Weak } else { Grade::Nonsense }
                && wanted(entry)
        };
        let places: Vec<_> = self.live().into_iter().rev().filter(fit).take(most).collect();
        places.iter().for_each(|&entry| self.entries[entry].shrunk[usize::from(values_too)] = true);
        places
    }

    pub fn bar(&mut self, entry: usize) {
        self.barred.insert(entry);
    }

    /// Each function's ordinary use, then few others that together hold every goal.
    pub fn choose(&self, goals: &Goals) -> Vec<usize> {
        let trace = |entry: usize| &self.entries[entry].trace;
        let usable =
            |entry: &usize| !self.barred.contains(entry) && trace(*entry).grade <= Grade::Weak;
        let (mut best, mut ordinary) = (BTreeMap::new(), BTreeMap::new());
        for entry in (0..self.entries.len()).filter(usable) {
            for (title, rank) in titles(trace(entry)) {
                let held = match title {
                    Title::Hit(hit) => best.entry(hit / 4).or_insert((rank, entry)),
                    Title::Ordinary(function) => ordinary.entry(function).or_insert((rank, entry)),
                };
                *held = (*held).min((rank, entry));
            }
        }
        let firsts = ordinary
            .into_values()
            .filter(|((grade, _), entry)| *grade <= Grade::Odd && !trace(*entry).is_inner)
            .map(|(_, entry)| entry);
        let mut chosen: Vec<_> = firsts.collect();
        let fixed = chosen.len();

        // A program for a hard goal meets easy ones on its way, so those are taken first.
        let mut counts: HashMap<u32, usize> = goals.free.iter().map(|&goal| (goal, 1)).collect();
        let mut wanted: Vec<_> = best.into_iter().collect();
        wanted.sort_by_key(|(_, ((grade, cost), _))| (*grade, Reverse(*cost)));
        let count = |counts: &mut HashMap<_, _>, entry| {
            trace(entry).goals().for_each(|goal| *counts.entry(goal).or_insert(0) += 1)
        };
        chosen.iter().for_each(|&entry| count(&mut counts, entry));
        for (goal, (_, entry)) in wanted {
            if !counts.contains_key(&goal) {
                count(&mut counts, entry);
                chosen.push(entry);
            }
        }
        let mut others = chosen.split_off(fixed);
        others.sort_by_key(|&entry| Reverse(trace(entry).rank()));
        others.retain(|&entry| {
            let needed = trace(entry).goals().any(|goal| counts[&goal] == 1);
            trace(entry)
                .goals()
                .filter(|_| !needed)
                .for_each(|goal| *counts.entry(goal).or_default() -= 1);
            needed
        });
        let (mut poor, mut sound): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|&entry| !self.is_fair(trace(entry)));
        sound.reverse();
        poor.sort_by_key(|&entry| {
            Reverse(trace(entry).goals().filter(|goal| counts[goal] == 1).count())
        });
        chosen.extend(sound);
        let allowed = SHARES.map(|(grade, share, least)| {
            let all = poor.iter().copied().filter(|&entry| trace(entry).grade == grade);
            Vec::from_iter(all.take((chosen.len() * share).div_ceil(100).max(least)))
        });
        [chosen, allowed.concat()].concat()
    }
}
