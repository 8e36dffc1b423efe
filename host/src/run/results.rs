//! The summary of a run, and what became of each function.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::credit::Credit;
use super::mutating::Mutation;
use super::probed::Figures;
use super::remembered::Usage;
use super::untested::Reasons;
use crate::config::Percent;
use crate::suite::drafts::Draft;
use crate::suite::earlier::Regression;

use crate::domain::{Coverage, Disagreement, Finding, Share};
use crate::generate::Trail;
use crate::generate::select::Chosen;
use crate::language::Unchecked;

/// Of the summary and the document. Within one version, fields are only ever added.
pub const VERSION: u32 = 1;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub version: u32,
    pub package: String,
    #[serde(skip)]
    pub root: std::path::PathBuf,
    pub framework: &'static str,
    pub functions: usize,
    pub tests: Tests,
    /// Of all the tests together, as is the mutation score.
    pub coverage: Percentages,
    pub existing_tests: Option<Existing>,
    pub model: ModelUse,
    /// None if it did not run.
    pub probe: Option<Figures>,
    /// None if it is switched off, or there was no time for it.
    pub mutation: Option<Mutation>,
    pub unmet_gates: Vec<Gate>,
    pub findings: Vec<Finding>,
    pub disagreements: Vec<Disagreeing>,
    pub plugins: Vec<Credit>,
    /// Relative to the package, as are the reports.
    pub files: Vec<String>,
    /// Those with the skipped tests of the findings.
    #[serde(skip)]
    pub bug_files: Vec<String>,
    pub reports: Vec<String>,
    pub untested: Vec<Untested>,
    pub regressions: Vec<Regression>,
    pub unchecked: Vec<Unchecked>,
    /// The package's own commands that fail in the sandbox with no file of ours.
    pub failing_before: Vec<Unchecked>,
    /// The source files that count in the figures, and that no test loads.
    pub unloaded: Vec<String>,
    pub stopped: Option<Stop>,
    /// Runs the suite, from the package's folder.
    pub command: String,
    pub script_to_add: Option<String>,
    pub seconds: f64,
}

#[derive(Default, Serialize)]
pub struct Tests {
    /// All that pass in the suite as written.
    pub kept: usize,
    pub new: usize,
    pub tried: usize,
    pub passed: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Percentages {
    pub statements: f64,
    pub branches: f64,
    /// The counts behind those two.
    #[serde(skip)]
    pub shares: [Share; 2],
}

/// The coverage of the package's own tests alone, and with the generated ones.
#[derive(Serialize)]
pub struct Existing {
    pub before: Percentages,
    pub after: Percentages,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ModelUse {
    pub name: String,
    #[serde(flatten)]
    pub usage: Usage,
}

#[derive(Serialize)]
pub struct Untested {
    pub path: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Disagreeing {
    pub function: String,
    #[serde(flatten)]
    pub disagreement: Disagreement,
}

#[derive(Serialize)]
pub struct Gate {
    pub name: &'static str,
    pub wanted: f64,
    pub got: Option<f64>,
}

impl Gate {
    pub fn unmet(name: &'static str, wanted: Option<Percent>, got: Option<f64>) -> Option<Self> {
        let Percent(wanted) = wanted?;
        (got < Some(wanted)).then_some(Self { name, wanted, got })
    }
}

/// What ended the loop while there was still more to try.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    TimeLimit,
    MaxRequests,
    MaxTokens,
    MaxCost,
    MaxExecutions,
    Interrupted,
    Error,
}

impl Percentages {
    pub fn of(coverage: &Coverage) -> Self {
        if coverage.is_empty() {
            Self::default()
        } else {
            Self::of_shares([coverage.statements(), coverage.branches()])
        }
    }

    pub fn of_shares(shares: [Share; 2]) -> Self {
        Self { statements: shares[0].percent(), branches: shares[1].percent(), shares }
    }
}

impl Summary {
    /// Whether the run was for nothing. To find that there is nothing to add is a result.
    pub fn is_fruitless(&self) -> bool {
        let has_nothing_to_add = self.existing_tests.is_some() && self.untested.is_empty();
        self.tests.kept == 0 && self.functions > 0 && !has_nothing_to_add
    }
}

/// What became of each function and each test.
pub struct Ledger<'a> {
    pub trails: &'a [Trail],
    pub written: HashSet<&'a str>,
    /// By function title: its tests in the files that are ours.
    pub counts: HashMap<&'a str, usize>,
    reasons: Reasons,
}

impl<'a> Ledger<'a> {
    pub fn new(
        trails: &'a [Trail],
        chosen: &[Chosen<'a>],
        drafts: &'a [Draft],
        mut reasons: Reasons,
    ) -> Self {
        let (mut counts, mut sources) = (HashMap::new(), HashSet::new());
        for entry in drafts.iter().flat_map(|draft| &draft.tests) {
            *counts.entry(entry.test.group.as_str()).or_default() += 1;
            sources.insert(entry.tried.as_str());
        }
        let kept = Vec::from_iter(chosen.iter().filter(|one| sources.contains(one.source)));
        let written = kept.iter().map(|one| one.source).collect();
        // The tests of a server stand in groups by route.
        reasons.tested.extend(kept.iter().map(|one| one.function.title.clone()));
        reasons.tested.extend(counts.keys().map(|&group| group.to_owned()));
        Self { trails, written, counts, reasons }
    }

    pub fn untested(&self) -> Vec<Untested> {
        self.trails
            .iter()
            .filter_map(|trail| {
                Some(Untested {
                    path: trail.function.path.clone(),
                    reason: self.why_untested(trail)?,
                })
            })
            .collect()
    }

    /// Whether or not their tests were written.
    pub fn disagreements(&self) -> Vec<Disagreeing> {
        let mut all = Vec::new();
        for Trail { function, tests, .. } in self.trails {
            let own = tests.iter().flat_map(|test| test.basis.disagreements()).cloned();
            all.extend(
                own.map(|disagreement| Disagreeing {
                    function: function.path.clone(),
                    disagreement,
                }),
            );
        }
        let mut seen = HashSet::new();
        all.retain(|one: &Disagreeing| seen.insert(one.disagreement.clone()));
        all
    }

    pub fn why_untested(&self, trail: &Trail) -> Option<String> {
        self.reasons.of(trail)
    }
}
