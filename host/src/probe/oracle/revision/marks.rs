//! Which goals stand for each part of a change, on either side.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Place;
use crate::probe::{Goals, Trace};

/// A hunk, or a line that reads a value which has changed.
#[derive(Clone)]
pub struct Part {
    /// A file and its lines: as they were, and as they are.
    pub sides: [Option<(String, RangeInclusive<u32>)>; 2],
    pub is_hunk: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    /// 0 is the earlier one.
    pub side: usize,
    pub goal: u32,
    pub part: usize,
    /// Whether it is only the function that the part is in.
    pub is_around: bool,
}

pub struct Marks {
    pub parts: Vec<Part>,
    by_goal: [BTreeMap<u32, Vec<Mark>>; 2],
    /// For each side, how many goals it is known to have, and how many it had when they were marked.
    counts: [(usize, usize); 2],
}

/// The goals that start on these lines, and the innermost around a line that only continues one.
fn marks_of(places: &[&Place], lines: &RangeInclusive<u32>) -> Vec<(u32, bool)> {
    let (first, last) = (*lines.start(), *lines.end());
    let inside = places.iter().filter(|one| lines.contains(&one.range[0]));
    let mut all = Vec::from_iter(inside.map(|one| (one.goal, false)));
    let around =
        places.iter().filter(|one| one.range[0] < first && one.range[2] >= first.min(last + 1));
    let start = |one: &&&Place| (one.range[0], one.range[1]);
    if !places.iter().any(|one| one.range[0] == first && first <= last) {
        let innermost = around.clone().map(|one| start(&one)).max();
        all.extend(
            around.clone().filter(|one| Some(start(one)) == innermost).map(|one| (one.goal, false)),
        );
    }
    all.extend(around.filter(|one| one.is_function).max_by_key(start).map(|one| (one.goal, true)));
    all
}

impl Marks {
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, by_goal: Default::default(), counts: Default::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.by_goal.iter().all(BTreeMap::is_empty)
    }

    /// Only its runs show that the earlier side has loaded more.
    pub fn note_earlier<'a>(&mut self, traces: impl Iterator<Item = &'a Trace>) {
        let highest = traces.filter_map(|trace| trace.goals().last()).max();
        self.counts[0].0 = self.counts[0].0.max(highest.map_or(0, |goal| goal as usize + 1));
    }

    pub fn refresh(
        &mut self,
        goals: &Goals,
        places: impl Fn(usize, &dyn Fn(&str) -> bool) -> Vec<Place>,
    ) {
        self.counts[1].0 = goals.count() + goals.free.len();
        for side in
            (0..2).filter(|&side| self.counts[side].0 != self.counts[side].1).collect::<Vec<_>>()
        {
            self.counts[side].1 = self.counts[side].0;
            let own = self
                .parts
                .iter()
                .enumerate()
                .filter_map(|(at, one)| Some((at, one.sides[side].as_ref()?)));
            let all = places(side, &|path| own.clone().any(|(_, (own, _))| own == path));
            self.by_goal[side].clear();
            for (part, (path, lines)) in own {
                let places = Vec::from_iter(all.iter().filter(|one| one.path == *path));
                for (goal, is_around) in marks_of(&places, lines) {
                    self.by_goal[side].entry(goal).or_default().push(Mark {
                        side,
                        goal,
                        part,
                        is_around,
                    });
                }
            }
        }
    }

    /// Of a run on the new side.
    pub fn is_near(&self, trace: &Trace) -> bool {
        self.by_goal[1].is_empty() || trace.goals().any(|goal| self.by_goal[1].contains_key(&goal))
    }

    pub fn touched(&self, traces: &[Trace; 2]) -> Vec<Mark> {
        let sides = traces.iter().zip(&self.by_goal);
        sides
            .flat_map(|(trace, all)| trace.goals().filter_map(|goal| all.get(&goal)))
            .flatten()
            .copied()
            .collect()
    }

    /// A line that reads a changed value counts only where no function has changed.
    pub fn is_reached_by(&self, touched: &[Mark]) -> bool {
        let mut parts =
            touched.iter().filter(|mark| !mark.is_around).map(|mark| &self.parts[mark.part]);
        parts.any(|part| {
            part.is_hunk || !self.parts_in_functions().any(|one| self.parts[one].is_hunk)
        })
    }

    /// The others run only as the package loads, or are no code.
    pub fn parts_in_functions(&self) -> impl Iterator<Item = usize> {
        let all = self.by_goal.iter().flat_map(BTreeMap::values).flatten();
        all.filter(|mark| mark.is_around).map(|mark| mark.part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_marked_by_what_starts_on_it_or_else_by_what_is_around_it() {
        // A function of lines 1 to 9, with a statement on 2 and one on 4 to 6.
        let places = [[1, 0, 9, 1], [2, 2, 2, 9], [4, 2, 6, 4]].into_iter().zip(0..);
        let places = places.map(|(range, goal)| Place {
            goal,
            path: String::new(),
            range,
            is_function: goal == 0,
        });
        let places = Vec::from_iter(places);
        let marks = |first, last| marks_of(&Vec::from_iter(&places), &(first..=last));
        assert_eq!(marks(2, 2), [(1, false), (0, true)]);
        assert_eq!(marks(5, 5), [(2, false), (0, true)]);
        assert_eq!(marks(4, 3), [(0, false), (0, true)], "lines that were taken out");
        assert_eq!(marks(11, 12), []);
    }
}
