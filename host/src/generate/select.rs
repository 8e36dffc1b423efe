//! Chooses which passing tests are worth a place in the suite.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Trail;
use crate::domain::{Coverage, Function};

/// How many tests a function may have before each further one must reach new code.
const PLENTY: usize = 5;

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
    pub source: &'a str,
    pub is_observed: bool,
}

/// `essence` is the same for two tests that differ only in their titles and layout.
pub fn select<'a>(
    trails: &'a [Trail],
    mut known: Known,
    essence: impl Fn(&str) -> String,
) -> Vec<Chosen<'a>> {
    let (mut chosen, mut counts) = (Vec::new(), HashMap::<&str, usize>::new());
    for trail in trails {
        for test in trail.tests.iter().filter(|test| test.outcome.keepable()) {
            let coverage = &test.outcome.coverage;
            let is_probed = test.prompts.is_empty();
            let function = if is_probed {
                &trail.function
            } else {
                subject(&trail.function, &test.source, coverage, trails)
            };
            let count = counts.entry(&function.path).or_default();
            let has_room = *count < (if is_probed { 1 } else { PLENTY })
                && !known.hand_written
                && !known.groups.contains(&function.title);
            if (has_room || known.coverage.gain(coverage) > 0)
                && known.essences.insert(essence(&test.source))
            {
                *count += 1;
                known.coverage.add(coverage);
                chosen.push(Chosen { function, source: &test.source, is_observed: is_probed });
            }
        }
    }
    chosen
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
