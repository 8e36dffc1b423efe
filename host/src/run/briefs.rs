//! Gathers what the probe and the tests so far have shown of each function.

use std::collections::HashMap;

use super::probing::Probing;
use super::setup::Setup;
use crate::domain::text::clip;
use crate::domain::{Coverage, Evidence, Function, Line, Mutant};
use crate::generate::{Brief, Pass, Trail};
use crate::probe::Examiner;

/// By path.
pub fn briefs(
    setup: &Setup,
    probing: Option<&Probing<impl Examiner>>,
    trails: &[Trail],
    pass: Pass,
) -> HashMap<String, Brief> {
    let (mut coverage, mut calls) = probing.map(Probing::achieved).unwrap_or_default();
    let passing =
        trails.iter().flat_map(|trail| &trail.tests).filter(|test| test.outcome.keepable());
    passing.for_each(|test| coverage.add(&test.outcome.coverage));
    let survivors =
        probing.filter(|_| pass == Pass::Gaps).map(Probing::survivors).unwrap_or_default();
    let briefs = setup.functions.iter().map(|function| {
        let calls = calls.remove(&function.path);
        let is_covered =
            function.location.as_ref().is_none_or(|span| coverage.missed(span).is_empty());
        let is_finished = calls.is_some() && is_covered;
        let evidence =
            Evidence { calls: calls.unwrap_or_default(), ..gaps(function, &coverage, &survivors) };
        (function.path.clone(), Brief { evidence, is_finished })
    });
    briefs.collect()
}

fn gaps(function: &Function, coverage: &Coverage, survivors: &[Mutant]) -> Evidence {
    let Some(span) = &function.location else { return Evidence::default() };
    let missed = coverage.missed(span);
    let lines = (span.first_line..).zip(function.body.as_deref().unwrap_or("").lines());
    let uncovered = lines.filter(|(number, _)| missed.contains(number));
    let survivors = survivors
        .iter()
        .filter(|one| span.holds(&one.path, one.range[0]) && !missed.contains(&one.range[0]));
    Evidence {
        calls: Vec::new(),
        uncovered: uncovered
            .map(|(number, text)| Line { number, text: clip(text.trim(), 300) })
            .collect(),
        survivors: survivors.cloned().collect(),
    }
}
