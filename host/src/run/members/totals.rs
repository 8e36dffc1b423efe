//! Adds the members' results up to one, with its paths from the root.

use std::time::Duration;

use super::{Member, Workspace};
use crate::domain::Share;
use crate::domain::text::from_outside;
use crate::mutation::Score;
use crate::run::credit::Credit;
use crate::run::probed::Figures;
use crate::run::results::{Existing, ModelUse, Tests, VERSION};
use crate::run::{Mutation, Percentages, Summary};

/// Each member counts by its size.
fn add_coverage(total: &mut Percentages, more: Percentages) {
    let add = |one: Share, other: Share| Share {
        covered: one.covered + other.covered,
        total: one.total + other.total,
    };
    let shares = [0, 1].map(|kind| add(total.shares[kind], more.shares[kind]));
    if shares[0].total > 0 {
        *total = Percentages::of_shares(shares);
    }
}

fn nothing_of(coverage: Percentages) -> Percentages {
    Percentages::of_shares(coverage.shares.map(|share| Share { covered: 0, ..share }))
}

fn tenths(seconds: f64) -> f64 {
    (seconds * 10.0).round() / 10.0
}

fn add_score(total: &mut Score, more: Score) {
    let Score { score: _, killed, timeout, survived, no_coverage, invalid, skipped } = more;
    total.killed += killed;
    total.timeout += timeout;
    total.survived += survived;
    total.no_coverage += no_coverage;
    total.invalid += invalid;
    total.skipped += skipped;
    let covered = total.killed + total.timeout;
    total.score = Share { covered, total: covered + total.survived + total.no_coverage }.percent();
}

pub fn add_mutation(total: &mut Option<Mutation>, member: &Member, mut more: Mutation) {
    let judged = more.survivors.iter_mut().chain(&mut more.all);
    judged.for_each(|one| member.locate(&mut one.mutant.path));
    let Some(total) = total else { return *total = Some(more) };
    let Mutation { score, added, seconds, survivors, all } = more;
    total.added += added;
    add_score(&mut total.score, score);
    total.seconds = tenths(total.seconds + seconds);
    total.survivors.extend(survivors);
    total.sort();
    total.all.extend(all);
}

/// What the members' mutation scores assure of the whole.
#[derive(Default)]
pub struct Scores {
    /// The least that are likely to be caught, and how many there are.
    caught: f64,
    mutants: usize,
    lacks_one: bool,
}

impl Scores {
    pub fn add(&mut self, mutation: Option<&Mutation>) {
        let Some(mutation) = mutation else { return self.lacks_one = true };
        let Score { killed, timeout, survived, no_coverage, skipped, .. } = mutation.score;
        let mutants = killed + timeout + survived + no_coverage + skipped;
        self.caught += mutation.assured() * mutants as f64;
        self.mutants += mutants;
    }

    /// Samples of different depths cannot be pooled, so each then counts by its member's size.
    pub fn assured(&self, total: Option<&Mutation>) -> Option<f64> {
        let score = total.filter(|_| !self.lacks_one)?.score;
        let weighed = || (self.caught / self.mutants as f64 * 100.0).floor() / 100.0;
        Some(if score.skipped == 0 { score.score } else { weighed() })
    }
}

fn add_credit(all: &mut Vec<Credit>, more: Credit) {
    let Some(total) = all.iter_mut().find(|one| one.standing.name == more.standing.name) else {
        return all.push(more);
    };
    total.standing.proposed += more.standing.proposed;
    total.standing.stopped = total.standing.stopped.take().or(more.standing.stopped);
    total.sent += more.sent;
    total.input_tokens = total.input_tokens.saturating_add(more.input_tokens);
    total.output_tokens = total.output_tokens.saturating_add(more.output_tokens);
    total.kept += more.kept;
    total.sole_statements += more.sole_statements;
    total.sole_branches += more.sole_branches;
}

pub struct Totals {
    summary: Summary,
    /// A member with no tests of its own counts here too.
    existing: Existing,
    has_existing: bool,
    commands: Vec<String>,
}

impl Totals {
    pub fn new(workspace: &Workspace, model: String) -> Self {
        let summary = Summary {
            version: VERSION,
            package: workspace.name(),
            root: workspace.root.clone(),
            model: ModelUse { name: model, usage: Default::default() },
            ..Summary::default()
        };
        let existing = Existing { before: Default::default(), after: Default::default() };
        Self { summary, existing, has_existing: false, commands: Vec::new() }
    }

    pub fn add(&mut self, member: &Member, summary: Summary) {
        // With no `..` here, a new field of the summary cannot be forgotten.
        let Summary {
            version: _,
            package: _,
            root: _,
            framework,
            functions,
            tests: Tests { kept, new, tried, passed },
            coverage,
            existing_tests,
            model,
            probe,
            mutation,
            unmet_gates,
            mut findings,
            disagreements,
            plugins,
            mut files,
            mut bug_files,
            mut reports,
            untested,
            mut regressions,
            mut unchecked,
            mut failing_before,
            mut unloaded,
            stopped,
            command,
            script_to_add: _,
            seconds: _,
        } = summary;
        let paths = files.iter_mut().chain(&mut bug_files).chain(&mut reports).chain(&mut unloaded);
        let paths = paths.chain(regressions.iter_mut().map(|one| &mut one.file));
        let places = findings.iter_mut().filter_map(|one| one.location.as_mut());
        paths.chain(places.map(|at| &mut at.path)).for_each(|path| member.locate(path));
        for check in unchecked.iter_mut().chain(&mut failing_before) {
            check.reason = format!("{}: {}", member.name, check.reason);
        }

        let total = &mut self.summary;
        let is_same = ["", framework].contains(&total.framework);
        total.framework = if is_same { framework } else { "mixed" };
        total.functions += functions;
        total.tests.kept += kept;
        total.tests.new += new;
        total.tests.tried += tried;
        total.tests.passed += passed;
        add_coverage(&mut total.coverage, coverage);
        self.has_existing |= existing_tests.is_some();
        let Existing { before, after } =
            existing_tests.unwrap_or(Existing { before: nothing_of(coverage), after: coverage });
        add_coverage(&mut self.existing.before, before);
        add_coverage(&mut self.existing.after, after);
        total.model.usage = total.model.usage.and(model.usage);
        total.probe = total.probe.take().into_iter().chain(probe).reduce(|all, more| {
            let mut reached = all.reached;
            add_coverage(&mut reached, more.reached);
            Figures { reached, ..all.and(more) }
        });
        mutation.into_iter().for_each(|more| add_mutation(&mut total.mutation, member, more));
        plugins.into_iter().for_each(|credit| add_credit(&mut total.plugins, credit));
        total.unmet_gates.extend(unmet_gates);
        total.findings.extend(findings);
        total.disagreements.extend(disagreements);
        total.files.extend(files);
        total.bug_files.extend(bug_files);
        total.reports.extend(reports);
        total.untested.extend(untested);
        total.regressions.extend(regressions);
        total.unchecked.extend(unchecked);
        total.failing_before.extend(failing_before);
        total.unloaded.extend(unloaded);
        total.stopped = stopped.or(total.stopped);
        let command = format!("({})", from_outside(member.name.as_ref(), &command));
        self.commands.extend((kept > 0).then_some(command));
    }

    pub fn finish(mut self, took: Duration) -> Summary {
        self.commands.sort();
        self.summary.files.sort();
        self.summary.findings.sort_by_key(|finding| finding.rank());
        Summary {
            existing_tests: self.has_existing.then_some(self.existing),
            command: self.commands.join(" && "),
            seconds: tenths(took.as_secs_f64()),
            ..self.summary
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coverage_is_of_all_statements_and_not_a_mean_of_members() {
        let of = |covered, total| Percentages::of_shares([Share { covered, total }; 2]);
        let mut total = Percentages::default();
        [of(10, 10), Percentages::default(), of(0, 90)]
            .into_iter()
            .for_each(|more| add_coverage(&mut total, more));
        assert_eq!((total.statements, total.branches), (10.0, 10.0));
    }

    #[test]
    fn a_shallow_sample_of_a_large_member_is_not_outweighed() {
        let mutation = |killed, survived, skipped| {
            let mut score = Score::default();
            add_score(&mut score, Score { killed, survived, skipped, ..Score::default() });
            Mutation { score, added: 0, seconds: 0.0, survivors: Vec::new(), all: Vec::new() }
        };
        let mut scores = Scores::default();
        scores.add(Some(&mutation(100, 0, 0)));
        scores.add(Some(&mutation(0, 10, 890)));
        let pooled = mutation(100, 10, 890);
        assert_eq!(scores.assured(Some(&pooled)), Some(10.0));
        scores.add(None);
        assert_eq!(scores.assured(Some(&pooled)), None);
    }
}
