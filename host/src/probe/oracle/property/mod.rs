//! Compares what the package does with what its properties say, where a difference may be a bug.
//!
//! Properties are proposed from names and docs, believed if they hold for ordinary input, and then
//! attacked with edge cases. What breaks one is shrunk and weighed.

mod attack;
mod believe;
mod breed;
mod case;
mod doubt;
mod edge_values;
mod edges;
mod examiner;
mod file;
mod growth;
mod law;
mod propose;
mod report;
mod suspects;
mod table;
mod traits;
mod weigh;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use crate::domain::{Finding, FindingKind};
use crate::probe::{Effort, Search};
use case::Case;
pub use edge_values::INHERITED;
pub use examiner::{
    Checked, Edit, Examiner, Hope, Leaf, Pace, Plainness, Purpose, Shown, Style, Subject, Table,
};
use file::File;
pub use law::{Breach, Builtin, Callee, Claim, Law, Loss, Relation, Term, Verdict};

/// The most properties of a package that become tests.
const MOST_TABLES: usize = 8;

/// The search for bugs in one package.
pub struct Examination<P: Examiner> {
    files: BTreeMap<usize, File<P>>,
    /// The plainest first.
    pub cases: Vec<Case<P>>,
    /// One for each topic.
    tables: Vec<Table<P::Program>>,
}

impl<P: Examiner> Default for Examination<P> {
    fn default() -> Self {
        Self { files: BTreeMap::new(), cases: Vec::new(), tables: Vec::new() }
    }
}

impl<P: Examiner> Search<P> {
    /// Nothing once the effort is spent.
    async fn check(
        &mut self,
        cases: &[(&P::Program, &[Law])],
        pace: Pace,
        effort: &Effort,
    ) -> Result<Vec<Checked>> {
        let room =
            effort.max_executions.map_or(usize::MAX, |most| most.saturating_sub(self.executions));
        let cases = &cases[..cases.len().min(room)];
        let all = effort.stop.run_until_cancelled(self.executor.check(cases, pace)).await;
        let all = all.transpose()?.unwrap_or_default();
        self.executions += all.len();
        Ok(all)
    }
}

impl<P: Examiner> Examination<P> {
    /// `effort` gives a share of what is left, for a search that has had so many runs.
    pub async fn conduct(
        &mut self,
        search: &mut Search<P>,
        effort: impl Fn(f64, usize) -> Effort,
    ) -> Result<()> {
        self.files = believe::open_files(search, &effort(0.4, search.executions)).await?;
        let slow = growth::find_slow(search, &self.files, &effort(0.2, search.executions)).await?;
        let slow = slow.iter().map(|one| report::of_slow(search, &self.files, one));
        self.cases.extend(Vec::from_iter(slow));
        let finds =
            attack::attack(search, &mut self.files, &effort(0.7, search.executions)).await?;
        let keeping = effort(0.25, search.executions);
        self.tabulate(search, &keeping).await?;
        search.evaluate(&finds, false, &keeping).await?;
        self.weigh(search, &effort(1.0, search.executions)).await
    }

    async fn tabulate(&mut self, search: &mut Search<P>, effort: &Effort) -> Result<()> {
        let all =
            self.files.values().flat_map(|file| (0..file.beliefs.len()).map(move |at| (file, at)));
        let mut all =
            Vec::from_iter(all.filter(|(file, at)| table::is_worth_a_test(&file.beliefs[*at])));
        all.sort_by_key(|(file, at)| file.beliefs[*at].property.kind);
        for (file, at) in all {
            let topic = &file.beliefs[at].property.topic;
            if self.tables.len() < MOST_TABLES
                && self.tables.iter().all(|one| one.property.topic != *topic)
            {
                self.tables.extend(table::table(search, file, at, effort).await?);
            }
        }
        Ok(())
    }

    /// Those of the properties that no case is about.
    pub fn tables(&self) -> impl Iterator<Item = &Table<P::Program>> {
        let broken = self.cases.iter().filter_map(|one| one.broken);
        let broken =
            Vec::from_iter(broken.map(|(of, at)| &self.files[&of].beliefs[at].property.topic));
        self.tables.iter().filter(move |one| !broken.contains(&&one.property.topic))
    }

    /// With what the search for coverage has come upon.
    pub fn take_cases(&mut self, search: &Search<P>) -> Vec<Case<P>> {
        let mut all = std::mem::take(&mut self.cases);
        let mut met = Vec::from_iter(search.findings.values());
        met.sort_by_key(|(cost, ..)| *cost);
        for (_, program, suspicion) in met {
            let case = report::of_suspicion(search, program, suspicion);
            let Finding { id, kind, doubt, .. } = &case.finding;
            // The search has let it run to its end, and so knows how it ends.
            all.retain(|one| {
                one.finding.id != *id || *kind != FindingKind::Hang || doubt.is_some()
            });
            if doubt.is_none() || all.iter().all(|one| one.finding.id != *id) {
                all.push(case);
            }
        }
        all
    }

    /// For each program, whether it breaks a property that one of the cases is about.
    pub async fn show_bugs(&self, executor: &mut P, programs: &[&P::Program]) -> Result<Vec<bool>> {
        let broken = HashSet::<_>::from_iter(self.cases.iter().filter_map(|one| one.broken));
        let (mut owners, mut checks) = (Vec::new(), Vec::new());
        for (number, program) in programs.iter().enumerate() {
            let function = executor.function_of(program);
            for &(_, place) in broken.iter().filter(|(of, _)| *of == function) {
                let file = &self.files[&function];
                owners.push((number, &file.beliefs[place]));
                checks.push((*program, &file.laws[place..=place]));
            }
        }
        let mut shown = vec![false; programs.len()];
        for ((number, belief), ran) in
            owners.into_iter().zip(executor.check(&checks, Pace::Usual).await?)
        {
            shown[number] |= belief.breach(&ran, 0).is_some();
        }
        Ok(shown)
    }

    /// One line for each property that is believed for a reason of its own.
    pub fn beliefs(&self) -> impl Iterator<Item = String> {
        let all = self.files.values().flat_map(|file| &file.beliefs);
        all.filter(|one| !matches!(one.property.ground, law::Ground::Always | law::Ground::Runs))
            .filter(|one| one.held + one.breaches() > 0)
            .map(|one| {
                format!("{}: held {}, broke {}", one.property.statement, one.held, one.breaches())
            })
    }
}
