//! Gathers what the probe and the tests so far have shown of each function.

use std::collections::HashMap;
use std::sync::Arc;

use super::probing::{Observations, Probing};
use super::setup::Setup;
use crate::domain::{Coverage, Evidence, Line, Mutant};
use crate::generate::{Brief, Trail};
use crate::probe::Examiner;

/// What is known of the package, apart from its trails.
#[derive(Clone, Default)]
pub struct Knowledge {
    pub coverage: Coverage,
    /// By path.
    calls: HashMap<String, Vec<String>>,
    observations: Observations,
    pub survivors: Vec<Mutant>,
}

impl Knowledge {
    pub fn of(probing: Option<&Probing<impl Examiner>>) -> Self {
        let Some(probing) = probing else { return Self::default() };
        let (coverage, calls) = probing.achieved();
        Self { coverage, calls, observations: probing.observations(), survivors: Vec::new() }
    }

    /// By path.
    pub fn briefs(self, setup: &Setup, trails: &[Trail]) -> HashMap<String, Brief> {
        let Self { mut coverage, mut calls, mut observations, survivors } = self;
        let passing =
            trails.iter().flat_map(|trail| &trail.tests).filter(|test| test.outcome.keepable());
        passing.for_each(|test| coverage.add(&test.outcome.coverage));
        let coverage = Arc::new(coverage);
        let briefs = setup.functions.iter().map(|function| {
            let (calls, span) = (calls.remove(&function.path), function.location.as_ref());
            let missed = span.map(|span| coverage.missed(span)).unwrap_or_default();
            let is_own = |one: &&Mutant| {
                span.is_some_and(|span| span.holds(&one.path, one.range[0]))
                    && !missed.contains(&one.range[0])
            };
            let brief = Brief {
                is_finished: calls.is_some() && missed.is_empty(),
                evidence: Evidence {
                    calls: calls.unwrap_or_default(),
                    uncovered: Line::uncovered(function, &coverage),
                    survivors: survivors.iter().filter(is_own).cloned().collect(),
                },
                coverage: coverage.clone(),
                observations: observations.remove(&function.path).unwrap_or_default().into(),
            };
            (function.path.clone(), brief)
        });
        briefs.collect()
    }
}
