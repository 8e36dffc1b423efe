//! What a review has found. `docs/review.md` describes its JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::change::{Base, name_in};
use crate::config::Settings;
use crate::domain::{Coverage, Function, Share};
use crate::language::Unchecked;
use crate::probe::Difference;
use crate::run::{Gate, Judged, Member, Mutation, Uncovered, VERSION, add_mutation};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub version: u32,
    pub package: String,
    /// The package's folder, from the top of the repository.
    pub folder: String,
    pub since: String,
    pub base: String,
    pub changed_files: usize,
    pub differences: Vec<Difference>,
    /// Each has a caveat.
    pub minor_differences: Vec<Difference>,
    /// Where there is no difference: the changed tests that fail on the earlier code, and how.
    pub newly_passing: Vec<Failing>,
    /// None if no code was compared.
    pub compared: Option<Extent>,
    /// The changed lines with code, and how many of them the tests run. None if that is not known.
    pub lines: Option<Share>,
    pub uncovered: Vec<Uncovered>,
    pub survivors: Vec<Judged>,
    #[serde(serialize_with = "score_of")]
    pub mutation: Option<Mutation>,
    pub weakened: Vec<Weakened>,
    pub failing: Vec<Failing>,
    /// Those that fail on the base too.
    pub failing_before: Vec<Failing>,
    pub dependencies: Vec<String>,
    pub unchecked: Vec<Unchecked>,
    pub unmet_gates: Vec<Gate>,
    /// The kinds of finding that there are, and that the user has asked to fail on.
    pub failed_on: Vec<Finding>,
    pub reports: Vec<String>,
    pub seconds: f64,
    #[serde(skip)]
    pub has_sought_calls: bool,
    #[serde(skip)]
    pub context: Context,
}

/// What only collectors get.
#[derive(Default)]
pub struct Context {
    pub root: PathBuf,
    pub language: Option<&'static str>,
    pub runner: &'static str,
    /// Those that the change reaches.
    pub functions: Vec<Function>,
    /// Both are of the changed files.
    pub coverage: Coverage,
    pub sources: BTreeMap<String, String>,
}

/// How much of the change the comparison has run.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Extent {
    /// Those that ran on both sides, and those of them that reached the change.
    pub calls: usize,
    pub reaching: usize,
    pub lines: Share,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    Differences,
    Survivors,
    Weakened,
}

#[derive(Clone, Serialize)]
pub struct Failing {
    /// Empty where the runner does not say, as is the title.
    pub file: String,
    pub line: Option<u32>,
    pub title: String,
    pub message: String,
}

#[derive(Serialize)]
pub struct Weakened {
    pub file: String,
    /// None for one that is gone.
    pub line: Option<u32>,
    pub title: String,
    /// `deleted`, `skipped`, `loosened` or `cannot-fail`.
    pub kind: &'static str,
    /// Worded to follow its title.
    pub message: String,
    /// Those that it killed, and that no test does now.
    pub mutants: Vec<Judged>,
}

fn score_of<S: Serializer>(mutation: &Option<Mutation>, serializer: S) -> Result<S::Ok, S::Error> {
    mutation.as_ref().map(|one| one.score).serialize(serializer)
}

fn sum(one: Share, other: Share) -> Share {
    Share { covered: one.covered + other.covered, total: one.total + other.total }
}

impl Review {
    pub(super) fn of(package: String, root: PathBuf, base: &Base) -> Self {
        Self {
            version: VERSION,
            package,
            folder: name_in(&base.top, &root),
            since: base.reference.clone(),
            base: base.commit.clone(),
            context: Context { root, ..Context::default() },
            ..Self::default()
        }
    }

    /// Takes in a member's, with its paths from the root.
    pub(super) fn add(&mut self, member: &Member, mut own: Self) {
        let of_differences = own
            .differences
            .iter_mut()
            .chain(&mut own.minor_differences)
            .flat_map(|one| &mut one.path);
        let of_tests = [&mut own.failing, &mut own.failing_before, &mut own.newly_passing]
            .into_iter()
            .flatten()
            .map(|one| &mut one.file);
        let of_weakened = own.weakened.iter_mut().flat_map(|Weakened { file, mutants, .. }| {
            mutants.iter_mut().map(|one| &mut one.mutant.path).chain([file])
        });
        let of_functions = own
            .context
            .functions
            .iter_mut()
            .flat_map(|one| &mut one.location)
            .map(|span| &mut span.path);
        let paths = of_differences.chain(of_tests).chain(of_weakened).chain(of_functions);
        paths
            .chain(own.uncovered.iter_mut().map(|one| &mut one.path))
            .for_each(|path| member.locate(path));
        own.unchecked
            .iter_mut()
            .for_each(|one| one.check = format!("{} of {}", one.check, member.name));
        let located = |path: &str| {
            let mut path = path.to_owned();
            (member.locate(&mut path), path).1
        };

        self.differences.extend(own.differences);
        self.minor_differences.extend(own.minor_differences);
        self.newly_passing.extend(own.newly_passing);
        self.has_sought_calls |= own.has_sought_calls;
        self.uncovered.extend(own.uncovered);
        self.weakened.extend(own.weakened);
        self.failing.extend(own.failing);
        self.failing_before.extend(own.failing_before);
        self.unchecked.extend(own.unchecked);
        own.dependencies.retain(|one| !self.dependencies.contains(one));
        self.dependencies.extend(own.dependencies);
        own.mutation.into_iter().for_each(|one| add_mutation(&mut self.mutation, member, one));
        self.lines = self.lines.into_iter().chain(own.lines).reduce(sum);
        self.compared = self.compared.into_iter().chain(own.compared).reduce(|one, other| Extent {
            calls: one.calls + other.calls,
            reaching: one.reaching + other.reaching,
            lines: sum(one.lines, other.lines),
        });
        let context = &mut self.context;
        (context.language, context.runner) = (own.context.language, own.context.runner);
        context.functions.extend(own.context.functions);
        context.coverage.add(&own.context.coverage.renamed(located));
        context
            .sources
            .extend(own.context.sources.into_iter().map(|(path, text)| (located(&path), text)));
    }

    /// Applies the gates, which are about the changed lines.
    pub(super) fn conclude(&mut self, settings: &Settings, fail_on: &[Finding], took: Duration) {
        self.mutation.iter_mut().for_each(Mutation::sort);
        self.survivors = self.mutation.iter().flat_map(|one| one.survivors.clone()).collect();
        // Where no code has changed there is nothing to miss.
        let is_idle = self.lines.is_some_and(|lines| lines.total == 0) || self.changed_files == 0;
        let figures =
            [self.lines.map(Share::percent), self.mutation.as_ref().map(Mutation::assured)];
        let [coverage, score] = figures.map(|one| one.or(is_idle.then_some(100.0)));
        let gates = [
            Gate::unmet("min-coverage", settings.min_coverage, coverage),
            Gate::unmet("min-mutation", settings.min_mutation, score),
        ];
        self.unmet_gates = gates.into_iter().flatten().collect();
        let has = |kind: &Finding| match kind {
            Finding::Differences => !self.differences.is_empty() || !self.newly_passing.is_empty(),
            Finding::Survivors => self.survivors.iter().any(|one| one.killer.is_some()),
            Finding::Weakened => !self.weakened.is_empty(),
        };
        self.failed_on = fail_on.iter().copied().filter(has).collect();
        self.seconds = (took.as_secs_f64() * 10.0).round() / 10.0;
    }
}
