//! The best program so far for each goal.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::observe::Rank;
use super::{Executor, Grade, Rule, Trace};

/// What the ordinary use of a function costs more for each step by which it reaches less code.
const IDLENESS: u32 = 24;

/// After so many candidates for a record have failed a close look, every other one is passed over.
const DISAPPOINTMENTS: u32 = 4;

pub struct Entry<P: Executor> {
    pub program: P::Program,
    pub trace: Trace,
    pub notes: P::Notes,
    /// Whether its smaller forms have been tried, and whether its plainer values have.
    shrunk: [bool; 2],
}

/// What a program can be the best at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Record {
    /// A goal, and how often it is reached.
    Hit(u32),
    /// The ordinary use of a function.
    Ordinary(usize),
}

#[derive(Clone, Copy, Default)]
struct Standing {
    holder: Option<(Rank, usize)>,
    offers: u32,
    disappointments: u32,
}

pub struct Corpus<P: Executor> {
    pub entries: Vec<Entry<P>>,
    /// By [`Record::place`].
    standings: Vec<Standing>,
    /// By goal: its best entry, however often that reaches it.
    pub best: BTreeMap<u32, usize>,
    /// Entries whose tests were refused.
    pub(super) barred: HashSet<usize>,
    /// By rule, how many programs would have held a record but for it.
    pub turned_away: BTreeMap<Rule, usize>,
}

impl<P: Executor> Default for Corpus<P> {
    fn default() -> Self {
        let (standings, best, barred, turned_away) = Default::default();
        Self { entries: Vec::new(), standings, best, barred, turned_away }
    }
}

impl Record {
    fn place(self) -> usize {
        match self {
            Self::Hit(hit) => 2 * hit as usize,
            Self::Ordinary(function) => 2 * function + 1,
        }
    }
}

/// Each that it may hold, with its rank there.
pub(super) fn records(trace: &Trace) -> impl Iterator<Item = (Record, Rank)> {
    let (grade, cost) = trace.rank();
    // The cheapest call is often one that leaves at the first guard, so work done counts for it.
    let work = trace.hits.len() / (1 + 2 * trace.preparations);
    let idleness = IDLENESS * (6 - work.min(36).isqrt() as u32);
    let is_use = trace.succeeded && grade <= Grade::Weak && !trace.rules.has(Rule::PrivateHelper);
    let functions = [trace.function].into_iter().chain(trace.effect).filter(move |_| is_use);
    let hits = trace.hits.iter().map(move |&hit| (Record::Hit(hit), (grade, cost)));
    hits.chain(functions.map(move |one| (Record::Ordinary(one), (grade, cost + idleness))))
}

impl<P: Executor> Corpus<P> {
    fn held(&self, record: Record) -> Option<Rank> {
        Some(self.standings.get(record.place())?.holder?.0)
    }

    fn standing(&mut self, record: Record) -> &mut Standing {
        if self.standings.len() <= record.place() {
            self.standings.resize(record.place() + 1, Standing::default());
        }
        &mut self.standings[record.place()]
    }

    fn beats(&self, (record, rank): (Record, Rank)) -> bool {
        self.held(record).is_none_or(|held| rank < held)
    }

    pub fn would_win(&self, trace: &Trace) -> bool {
        records(trace).any(|record| self.beats(record))
    }

    /// Whether it would take a record. If not, it counts for each rule that alone is why.
    pub fn is_promising(&mut self, trace: &Trace) -> bool {
        if self.would_win(trace) {
            return true;
        } else if let Some(worst) =
            trace.hits.iter().filter_map(|&hit| self.held(Record::Hit(hit))).max()
        {
            let decisive = trace.rules.iter().filter(|&rule| trace.rank_without(rule) < worst);
            decisive.for_each(|rule| *self.turned_away.entry(rule).or_default() += 1);
        }
        false
    }

    /// Takes out of `waiting`, which has the best first, one candidate for each record. Unless
    /// `eagerly`, a record whose candidates keep failing gets fewer.
    pub fn candidates<'a>(
        &mut self,
        waiting: &mut Vec<(&'a P::Program, &'a Trace)>,
        eagerly: bool,
    ) -> Vec<(&'a P::Program, &'a Trace)> {
        let mut claimed = HashSet::new();
        let is_candidate = |(_, trace): &mut (_, &Trace)| {
            let won = Vec::from_iter(records(trace).filter(|&record| self.beats(record)));
            let claims = won.into_iter().filter(|(record, _)| claimed.insert(*record));
            claims.fold(false, |any, (record, _)| {
                let Standing { offers, disappointments, .. } = self.standing(record);
                *offers += 1;
                any || eagerly || *offers % (1 + *disappointments / DISAPPOINTMENTS) == 0
            })
        };
        waiting.extract_if(.., is_candidate).collect()
    }

    /// `hoped` is what a quick run of a candidate showed, once its close look has been admitted.
    pub fn note_disappointment(&mut self, hoped: &Trace) {
        for (record, _) in Vec::from_iter(records(hoped).filter(|&record| self.beats(record))) {
            self.standing(record).disappointments += 1;
        }
    }

    /// Whether it reached a goal for the first time, or for the first time at its grade.
    pub fn admit(&mut self, program: P::Program, trace: Trace, notes: P::Notes) -> bool {
        self.is_promising(&trace) && {
            let entry = self.push(program, trace, notes);
            self.compete(entry)
        }
    }

    fn compete(&mut self, entry: usize) -> bool {
        let (trace, mut gained) = (self.entries[entry].trace.clone(), false);
        for (record, rank) in records(&trace) {
            if self.beats((record, rank)) {
                self.standing(record).holder = Some((rank, entry));
            }
        }
        let rank = trace.rank();
        for goal in trace.goals() {
            let held = self.best.get(&goal).map(|&other| self.entries[other].trace.rank());
            if held.is_none_or(|held| rank < held) {
                gained |= held.is_none_or(|(grade, _)| rank.0 < grade);
                self.best.insert(goal, entry);
            }
        }
        gained
    }

    /// Gives entries other traces, and awards every record again among those. The rest are out.
    pub fn rescore(&mut self, traces: impl Iterator<Item = (usize, Trace)>) {
        (self.standings, self.best) = Default::default();
        self.barred.extend(0..self.entries.len());
        for (entry, trace) in traces {
            self.entries[entry].trace = trace;
            self.barred.remove(&entry);
            self.compete(entry);
        }
    }

    /// Adds an entry that holds no record.
    pub fn push(&mut self, program: P::Program, trace: Trace, notes: P::Notes) -> usize {
        self.entries.push(Entry { program, trace, notes, shrunk: [false; 2] });
        self.entries.len() - 1
    }

    /// Whether it may become a test for its kills alone. Where all of a function's input looks
    /// odd, it is our idea of that function that is wrong.
    pub fn is_fair(&self, trace: &Trace) -> bool {
        let usual = self.ordinary(trace.function);
        let allowed = usual.map_or(Grade::Flawed, |usual| usual.grade().min(Grade::Odd));
        let is_departure =
            |rule| trace.rules.has(rule) && usual.is_some_and(|usual| !usual.rules.has(rule));
        trace.grade() <= allowed
            && !trace.rules.has(Rule::PrivateHelper)
            && ![Rule::OutOfForm, Rule::IdleCallback].into_iter().any(is_departure)
    }

    pub fn is_usable(&self, entry: usize) -> bool {
        self.is_fair(&self.entries[entry].trace) && !self.barred.contains(&entry)
    }

    /// The entries that hold a record, oldest first.
    pub fn live(&self) -> BTreeSet<usize> {
        self.standings.iter().filter_map(|standing| Some(standing.holder?.1)).collect()
    }

    fn ordinary(&self, function: usize) -> Option<&Trace> {
        let (_, entry) = self.standings.get(Record::Ordinary(function).place())?.holder?;
        Some(&self.entries[entry].trace)
    }

    /// That of its ordinary use, if this is sound.
    pub fn ordinary_cost(&self, function: usize) -> Option<u32> {
        self.ordinary(function).filter(|usual| usual.grade() == Grade::Sound).map(Trace::cost)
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
                && self.entries[entry].trace.grade()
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
}
