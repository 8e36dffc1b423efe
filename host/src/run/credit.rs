//! Works out what each plugin added to a run.

use std::collections::HashSet;

use serde::Serialize;

use super::results::Ledger;
use crate::domain::Coverage;
use crate::generate::{Asked, Trail};
use crate::plugin::Standing;

/// A prompt is the work of its template, and of each refiner on the first path that led to it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Credit {
    #[serde(flatten)]
    pub standing: Standing,
    /// The prompts that were sent.
    pub sent: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Of the tests that this run added.
    pub kept: usize,
    /// What the passing tests would not have reached without it.
    pub sole_statements: usize,
    pub sole_branches: usize,
}

impl Ledger<'_> {
    pub fn credit(&self, standing: Standing) -> Credit {
        let involves = |asked: &&Asked| {
            let lineage = asked.origins.first().into_iter().flat_map(|origin| &origin.lineage);
            lineage.chain([&asked.template]).any(|name| *name == standing.name)
        };
        let prompts = || self.trails.iter().flat_map(|trail| &trail.prompts).filter(involves);
        let answers = || prompts().flat_map(|asked| &asked.answers);
        let (mut all, mut without, mut kept) =
            (Coverage::default(), Coverage::default(), HashSet::new());
        // One that had no part in any prompt has none in any test.
        let trails = if prompts().next().is_some() { self.trails } else { &[] };
        for Trail { prompts, tests, .. } in trails {
            for test in tests.iter().filter(|test| test.outcome.keepable()) {
                let sources = || test.prompts.iter().map(|&place| &prompts[place]);
                all.add(&test.outcome.coverage);
                if test.prompts.is_empty() || !sources().all(|asked| involves(&asked)) {
                    without.add(&test.outcome.coverage);
                }
                if sources().take(1).any(|first| involves(&first))
                    && self.written.contains(test.source.as_str())
                {
                    kept.insert(&test.source);
                }
            }
        }
        Credit {
            sent: prompts().count(),
            input_tokens: answers().map(|answer| answer.input_tokens).fold(0, u64::saturating_add),
            output_tokens: answers()
                .map(|answer| answer.output_tokens)
                .fold(0, u64::saturating_add),
            kept: kept.len(),
            sole_statements: all.statements().covered - without.statements().covered,
            sole_branches: all.branches().covered - without.branches().covered,
            standing,
        }
    }
}
