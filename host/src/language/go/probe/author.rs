//! Takes inputs from examples and the model's tests, and makes tests and findings of programs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::check::{self, How};
use super::code::Manner;
use super::examples::Written;
use super::layout::{Layout, Plan};
use super::mutants::Mutants;
use super::title::Case;
use super::value::Program;
use super::worker::Pool;
use super::{Notes, Probe};
use crate::domain::text::digest;
use crate::domain::{Coverage, Function};
use crate::language::go::guest::End;
use crate::probe::{Author, Commission, Gaps, subjects};

/// The order of a map with two entries changes one time in eight.
const LAST_REPEATS: usize = 60;

impl Probe<'_> {
    fn seeds(&mut self, package: usize, examples: &[Written], gaps: Gaps) -> Vec<Program> {
        let calls = self.supplies[package].read(examples, gaps).into_iter();
        let programs = calls.filter_map(|call| {
            let callee = call.callee().filter(|&one| self.supplies[package].can_test(one))?;
            Some(Program { function: *self.numbers.get(&(package, callee))?, call })
        });
        programs.collect()
    }

    /// Those that have functions to test.
    fn packages(&self) -> BTreeSet<usize> {
        self.targets.iter().map(|(package, _)| *package).collect()
    }

    /// Programs name types and functions by their places, so they hold only while those are the same.
    fn seal(&self, programs: &str) -> String {
        let tables = self.go.packages.iter().flat_map(|package| {
            let kinds = package.analysis.kinds.iter().map(|kind| {
                let fields =
                    Vec::from_iter(kind.fields.iter().map(|field| (field.index, field.kind)));
                format!(
                    "{} {} {} {fields:?} {:?}",
                    kind.name, kind.form as u8, kind.element, kind.results
                )
            });
            let callees = package.analysis.callees.iter();
            kinds.chain(
                callees.map(|one| format!("{} {:?} {:?}", one.code, one.parameters, one.results)),
            )
        });
        digest(tables.chain([format!("{:?}", self.targets), programs.to_owned()]))
    }

    pub(super) fn completed(&self, program: &Program, text: &str) -> Result<String> {
        self.go.helper.about(self.supply(program).package, "complete", json!({ "source": text }))
    }
}

/// One table can hold exact and inexact results, if all are compared with a tolerance.
fn share_tolerance(plans: &mut [(&Program, Option<Plan>)]) {
    let all = plans.iter().flat_map(|(program, plan)| {
        plan.iter().flat_map(|plan| &plan.checks).map(|check| (program.function, check))
    });
    let inexact = HashSet::<_>::from_iter(
        all.filter(|(_, check)| check.how == How::Near)
            .map(|(function, check)| (function, check.key())),
    );
    for (program, plan) in plans {
        for check in plan.iter_mut().flat_map(|plan| &mut plan.checks) {
            let is_number =
                check.how == How::Equal && check.want.parse().is_ok_and(|x: f64| x != 0.0);
            if is_number && inexact.contains(&(program.function, check.key())) {
                check.how = How::Near;
            }
        }
    }
}

/// A header that most of a function's responses have is asserted in the first of them, and where
/// a setting decides it or a test has nothing else to show.
fn say_headers_once<'n>(
    plans: &mut [(&Program, Option<Plan>)],
    notes: impl Iterator<Item = &'n Notes>,
) {
    let (mut counts, mut totals) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for (program, plan) in plans.iter() {
        *totals.entry(program.function).or_default() += 1;
        for check in plan.iter().flat_map(|plan| &plan.checks).filter(|one| one.is_header()) {
            *counts
                .entry((program.function, check.path.clone(), check.want.clone()))
                .or_default() += 1;
        }
    }
    let mut said = HashSet::new();
    for ((program, plan), Notes { contrast, .. }) in plans.iter_mut().zip(notes) {
        plan.iter_mut().filter(|_| !contrast.stressed.is_empty()).for_each(|plan| {
            plan.checks.retain(|check| {
                let key = (program.function, check.path.clone(), check.want.clone());
                let count = counts.get(&key).copied().unwrap_or(0);
                count < 4
                    || 2 * count <= totals[&program.function]
                    || said.insert(key)
                    || contrast.stresses(check)
            })
        });
    }
}

impl<'a> Author for Probe<'a> {
    type Mutants = Mutants<'a>;
    type Draft = String;

    const CHECKING: Duration = Duration::from_millis(16);

    fn mutants(&self) -> Mutants<'a> {
        Mutants {
            pool: Pool::new(&self.binaries, self.pool.lanes, false),
            packages: self.packages().into_iter().map(|number| &self.go.packages[number]).collect(),
        }
    }

    fn function(&self, number: usize) -> &Function {
        let (package, place) = self.targets[number];
        &self.go.packages[package].functions[place]
    }

    async fn open(&mut self) -> Result<()> {
        for package in self.packages() {
            self.binaries.of(&self.go.packages[package]).await?;
        }
        Ok(())
    }

    async fn examples(&mut self) -> Result<Vec<Program>> {
        let (go, packages) = (self.go, self.packages().into_iter());
        Ok(packages
            .flat_map(|one| self.seeds(one, &go.packages[one].analysis.examples, Gaps::Fill))
            .collect())
    }

    fn read<'p>(
        &mut self,
        pieces: impl Iterator<Item = (&'p str, &'p str)>,
        gaps: Gaps,
    ) -> Vec<Program> {
        let mut seeds = Vec::new();
        for (path, code) in pieces {
            let function = (0..self.targets.len()).find(|&one| self.function(one).path == path);
            let Some(package) = function.map(|one| &self.go.packages[self.targets[one].0]) else {
                continue;
            };
            let examples = self.go.helper.about::<Vec<Written>>(
                package,
                "examples",
                json!({ "source": code }),
            );
            seeds.extend(self.seeds(package.number, &examples.unwrap_or_default(), gaps));
        }
        seeds
    }

    fn save(&self, programs: &[&Program]) -> serde_json::Value {
        let text = serde_json::to_string(programs).unwrap_or_default();
        json!([self.seal(&text), text])
    }

    fn restore(&self, saved: serde_json::Value) -> Vec<Program> {
        let text = saved[1].as_str().filter(|text| saved[0] == self.seal(text));
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    fn called(&self, program: &Program) -> Vec<usize> {
        let callees = program.call.all().into_iter().filter_map(|value| value.callee());
        let package = self.targets[program.function].0;
        callees.filter_map(|callee| self.numbers.get(&(package, callee)).copied()).collect()
    }

    fn coverage(&self, goals: impl Iterator<Item = u32>) -> Coverage {
        let (goals, mut coverage) = (
            BTreeSet::from_iter(goals.chain(self.goals.free.iter().copied())),
            Coverage::default(),
        );
        for package in &self.go.packages {
            let own = goals.range(package.first_goal..package.first_goal + package.counters());
            coverage.add(&package.coverage(own.map(|goal| (goal - package.first_goal, 1))));
        }
        coverage
    }

    async fn tests(
        &mut self,
        programs: &[Commission<'_, Self>],
    ) -> Result<Vec<Option<(usize, String)>>> {
        let mut elsewhere = Pool::new(&self.binaries, self.pool.lanes, true);
        let all = Vec::from_iter(programs.iter().map(|(program, ..)| Program::clone(program)));
        let again =
            self.execute(&all, json!({ "repeats": LAST_REPEATS }), Some(&mut elsewhere)).await?;
        let mut plans =
            Vec::from_iter(programs.iter().zip(again).map(|((program, notes, proofs), ran)| {
                let mut steady =
                    ran.and_then(Result::ok).map(|reply| reply.checks).unwrap_or_default();
                steady.retain(|check| notes.checks.contains(check));
                // Nothing says that a helper with a result is meant to change its arguments.
                if self.supply(program).is_inner(&program.call)
                    && steady.iter().any(|one| one.of == "r0")
                {
                    steady.retain(|check| !check.of.starts_with('a'));
                }
                let needed = Vec::from_iter(proofs.iter().copied().chain(&notes.contrast.stressed));
                let chosen = check::choose(&steady, &needed).into_iter();
                let absent = notes.contrast.absent.iter().filter(|_| !steady.is_empty());
                let checks = Vec::from_iter(chosen.chain(absent).cloned());
                let plan = Plan {
                    call: &program.call,
                    checks,
                    guards: &notes.guards,
                    is_timed: notes.is_timed,
                };
                (*program, Some(plan).filter(|plan| !plan.checks.is_empty()))
            }));
        share_tolerance(&mut plans);
        say_headers_once(&mut plans, programs.iter().map(|(_, notes, _)| *notes));

        let rows = plans.iter().map(|(program, plan)| {
            Some(self.supply(program).lay_out(plan.as_ref()?, Manner::Table))
        });
        let rows = Vec::from_iter(rows);
        let calls = programs.iter().map(|(one, notes, _)| {
            (one.function, self.effect(one).filter(|_| notes.end == End::Well))
        });
        let subjects = subjects(&Vec::from_iter(calls));
        let mut siblings = HashMap::<_, Vec<_>>::new();
        for (program, notes, _) in programs {
            siblings.entry(program.function).or_default().push((&program.call, *notes));
        }
        let titles = Vec::from_iter(plans.iter().zip(programs).zip(&subjects).map(
            |(((program, plan), (_, notes, _)), &subject)| {
                let (supply, taken) = (
                    &self.supplies[self.targets[program.function].0],
                    self.titles.entry(subject).or_default(),
                );
                let (siblings, is_own) =
                    (&siblings[&program.function], subject == program.function);
                let mut all = supply.titles(&Case {
                    plan: plan.as_ref()?,
                    notes,
                    siblings,
                    is_own,
                    is_first: taken.is_empty(),
                });
                all.iter().find(|title| taken.insert((*title).clone())).cloned().or(all.pop())
            },
        ));
        for (subject, row) in subjects.iter().zip(&rows) {
            if let Some(frame) = row.as_ref().and_then(Layout::frame) {
                *self.frames.entry((*subject, frame)).or_default() += 1;
            }
        }
        let tests = plans.iter().zip(rows).zip(subjects).zip(titles).map(
            |((((program, plan), row), subject), title)| {
                let (supply, plan) = (self.supply(program), plan.as_ref()?);
                let row = row.filter(|row| {
                    row.frame().is_some_and(|frame| self.frames[&(subject, frame)] > 1)
                });
                let layout = row.unwrap_or_else(|| supply.lay_out(plan, Manner::Inline));
                let text = supply.file(self.targets[subject].1, plan.hint(), &title?, &layout);
                // Should it not parse, the validator says so.
                Some((subject, self.completed(program, &text).unwrap_or(text)))
            },
        );
        Ok(tests.collect())
    }

    fn source(draft: &String) -> &str {
        draft
    }

    fn reproduction(&self, program: &Program) -> String {
        self.supply(program).reproduction(&program.call)
    }

    fn result(notes: &Notes) -> Option<String> {
        let is_whole =
            |check: &&check::Check| check.key() == "r0 $" && (1..80).contains(&check.want.len());
        notes.checks.iter().find(is_whole).map(|check| check.want.clone())
    }

    fn working_call(&self, program: &Program, notes: &Notes) -> String {
        let result = Self::result(notes).map(|result| format!(" // {result}"));
        self.reproduction(program) + &result.unwrap_or_default()
    }
}
