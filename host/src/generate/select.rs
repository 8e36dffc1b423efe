//! Chooses which passing tests are worth a place in the suite.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Basis, Trail, Tried};
use crate::domain::{Coverage, Function};

/// How many tests a function may have before each further one must reach new code or kill a mutant.
const PLENTY: usize = 5;

/// A kill always earns a place in a suite with fewer tests than this.
const SMALL_SUITE: usize = 12;

/// What the package's tests do already.
#[derive(Default)]
pub struct Known {
    pub coverage: Coverage,
    /// Of each test that the suite has.
    pub essences: HashSet<String>,
    /// The titles of the functions that the suite has tests for.
    pub groups: HashSet<String>,
    /// Whether people have written tests for it. Then only new coverage earns a place.
    pub hand_written: bool,
}

pub struct Chosen<'a> {
    pub function: &'a Function,
    /// The title of its group.
    pub group: &'a str,
    pub source: &'a str,
    pub is_observed: bool,
}

/// `essence` is the same for two tests that differ only in their titles and layout. `kills` counts
/// the mutants that a test kills and no test before it does. It is None where that is not known.
/// `leave` hears why each other passing test is left out.
pub fn select<'a>(
    trails: &'a [Trail],
    mut known: Known,
    essence: impl Fn(&str) -> String,
    kills: impl Fn(&str) -> Option<usize>,
    mut leave: impl FnMut(&Tried, &'static str),
) -> Vec<Chosen<'a>> {
    let all = trails.iter().flat_map(|trail| trail.tests.iter().map(move |test| (trail, test)));
    let mut pool: Vec<_> = all.filter(|(_, test)| test.outcome.keepable()).enumerate().collect();
    let is_hunted = |test: &Tried| test.basis == Basis::Hunted;
    pool.sort_by_key(|(_, (_, test))| {
        (test.basis.tier(), Reverse(kills(&test.source).filter(|_| is_hunted(test))))
    });

    let (mut chosen, mut counts) = (Vec::new(), HashMap::<_, usize>::new());
    for (place, (trail, test)) in pool {
        let coverage = &test.outcome.coverage;
        let function = if test.prompts.is_empty() {
            &trail.function
        } else {
            subject(&trail.function, &test.source, coverage, trails)
        };
        let group = test.group.as_deref().unwrap_or(&function.title);
        let count = counts.entry((&function.path, group)).or_default();
        let has_room = *count < (if test.basis == Basis::Expected { PLENTY } else { 1 })
            && !known.hand_written
            && !known.groups.contains(group);
        let has_room = has_room || test.basis == Basis::Property && !known.groups.contains(group);
        let is_intended = test.basis.tier() == Basis::Expected.tier();
        let killed = kills(&test.source);
        let may_kill = killed.map_or(is_hunted(test), |kills| kills > 0)
            && (is_intended || known.essences.len() < known.coverage.parts().max(SMALL_SUITE));
        if !(has_room
            || may_kill
            || test.basis == Basis::Aimed
            || known.coverage.gain(coverage) > 0)
        {
            let why = match killed {
                Some(_) => "it reaches no code and kills no mutant that the tests before it do not",
                None => "it reaches no new code, and no mutants were tried on it",
            };
            leave(test, why);
        } else if !known.essences.insert(essence(&test.source)) {
            leave(test, "the suite has the same test");
        } else {
            *count += 1;
            known.coverage.add(coverage);
            chosen.push((
                place,
                Chosen { function, group, source: &test.source, is_observed: !is_intended },
            ));
        }
    }
    chosen.sort_by_key(|(place, _)| *place);
    chosen.into_iter().map(|(_, chosen)| chosen).collect()
}

/// A model that is asked about one function sometimes tests another.
fn subject<'a>(
    asked: &'a Function,
    source: &str,
    coverage: &Coverage,
    trails: &'a [Trail],
) -> &'a Function {
    let ran = |function: &Function| function.location.as_ref().map(|span| coverage.enters(span));
    if ran(asked) != Some(false) {
        return asked;
    }
    let others = trails
        .iter()
        .map(|trail| Arc::as_ref(&trail.function))
        .filter(|other| ran(other) == Some(true));
    let mentions =
        others.filter_map(|other| Some((source.rfind(other.path.rsplit('.').next()?)?, other)));
    mentions.max_by_key(|(at, _)| *at).map_or(asked, |(_, other)| other)
}
