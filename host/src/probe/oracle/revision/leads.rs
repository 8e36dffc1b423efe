//! The programs that reach a change, from which others are bred.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use fastrand::Rng;

use super::marks::Mark;
use super::{Compared, Reviser, choose};
use crate::domain::Clue;
use crate::probe::observe::Rank;
use crate::probe::search::hash;
use crate::probe::{Grade, Search};

/// Of programs that take the same way through the change: how many that we made, and how many examples.
const ALIKE: [usize; 2] = [3, 30];

/// One in so many others is kept too, so that changes can add up where no new goal rewards them.
const DRIFT: u8 = 100;

/// For one mark.
const MOST_LEADS: usize = 48;

/// Of one batch, so many get a close look.
const MOST_STUDIED: usize = 8;

pub struct Lead<P: Reviser> {
    program: P::Program,
    notes: P::Notes,
    rank: Rank,
    marks: Vec<Mark>,
}

pub struct Leads<P: Reviser> {
    all: Vec<Lead<P>>,
    by_mark: BTreeMap<Mark, Vec<usize>>,
    /// By way through the change: how many have been kept, and the best rank among them.
    ways: HashMap<u64, (usize, Rank)>,
    clues: Vec<Clue>,
}

impl<P: Reviser> Lead<P> {
    pub fn new(program: P::Program, compared: &Compared, marks: Vec<Mark>) -> Self {
        Self { program, notes: P::Notes::default(), rank: choose::rank(&compared.traces), marks }
    }
}

impl<P: Reviser> Leads<P> {
    pub fn new(clues: Vec<Clue>) -> Self {
        Self { all: Vec::new(), by_mark: BTreeMap::new(), ways: HashMap::new(), clues }
    }

    pub fn has_reached(&self, mark: &Mark) -> bool {
        self.by_mark.contains_key(mark)
    }

    pub fn programs(&self) -> impl Iterator<Item = P::Program> {
        let mut all = Vec::from_iter(&self.all);
        all.sort_by_key(|lead| lead.rank);
        all.into_iter().map(|lead| lead.program.clone())
    }

    pub fn wants(
        &mut self,
        compared: &Compared,
        marks: &[Mark],
        is_example: bool,
        random: &mut Rng,
    ) -> bool {
        let (rank, [before, after]) = (choose::rank(&compared.traces), &compared.traces);
        let way = (
            marks,
            after.function,
            before.succeeded,
            after.succeeded,
            compared.divergence.is_some(),
        );
        let (count, best) = self.ways.entry(hash(&way)).or_insert((0, rank));
        let is_wanted = *count == 0
            || rank < *best
            || rank.0 <= best.0
                && (*count < ALIKE[usize::from(is_example)] || random.u8(..DRIFT) == 0)
            || is_example && *count < ALIKE[1];
        (*count, *best) = (*count + usize::from(is_wanted), rank.min(*best));
        is_wanted && !marks.is_empty()
    }

    pub async fn admit(
        &mut self,
        executor: &mut P,
        earlier: &mut P::Earlier,
        mut new: Vec<Lead<P>>,
    ) -> Result<()> {
        new.sort_by_key(|lead| (lead.marks.iter().all(|mark| self.has_reached(mark)), lead.rank));
        let studied = new.iter().take(MOST_STUDIED).take_while(|lead| lead.rank.0 < Grade::Unfit);
        let programs = Vec::from_iter(studied.map(|lead| lead.program.clone()));
        let mut notes = executor.notes(earlier, &programs).await?.into_iter();
        for mut lead in new {
            lead.notes = notes.next().unwrap_or_default();
            for mark in &lead.marks {
                let own = self.by_mark.entry(*mark).or_default();
                // The first stay, since those are the examples.
                if own.len() == MOST_LEADS {
                    own.remove(MOST_LEADS / 2);
                }
                own.push(self.all.len());
            }
            self.all.push(lead);
        }
        Ok(())
    }

    /// The search's own programs, half of them with a clue, which may be what leads to the change.
    pub fn scouts(&self, search: &mut Search<P>, count: usize) -> Vec<P::Program> {
        let (bred, Search { executor, random, .. }) = (search.breed(count), search);
        let each = bred.into_iter().map(|program| {
            let clue = random.choice(&self.clues).filter(|_| random.bool());
            clue.and_then(|clue| executor.follow(&program, clue, random)).unwrap_or(program)
        });
        each.collect()
    }

    /// Most go to the parts that are not yet `explained`.
    pub fn breed(
        &self,
        search: &mut Search<P>,
        explained: &BTreeSet<usize>,
        count: usize,
    ) -> Vec<P::Program> {
        let (Search { executor, random, .. }, all) = (search, Vec::from_iter(&self.by_mark));
        let open =
            Vec::from_iter(all.iter().copied().filter(|(mark, _)| !explained.contains(&mark.part)));
        let child = |_| {
            let among = if open.is_empty() || random.u8(..4) == 0 { &all } else { &open };
            let (_, own) = random.choice(among)?;
            let [one, other] = [0; 2].map(|_| &self.all[own[random.usize(..own.len())]]);
            let parent = if one.rank.0 <= other.rank.0 { one } else { other };
            let donor = &self.all[random.usize(..self.all.len())].program;
            let clue = random.choice(&self.clues).filter(|_| random.u8(..3) == 0);
            match clue.and_then(|clue| executor.follow(&parent.program, clue, random)) {
                Some(child) if random.u8(..3) > 0 => Some(child),
                Some(child) => Some(executor.mutate(&child, &P::Notes::default(), donor, random)),
                None => Some(executor.mutate(&parent.program, &parent.notes, donor, random)),
            }
        };
        (0..count).filter_map(child).collect()
    }
}
