//! Takes inputs from examples and the model's tests, and makes tests and findings of programs.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;

use super::check::{self, How};
use super::code::Manner;
use super::kinds::{Form, Words};
use super::layout::{Layout, Plan};
use super::mutants::Mutants;
use super::value::{Program, Shape};
use super::worker::Worker;
use super::{Notes, Probe};
use crate::domain::text::digest;
use crate::domain::{Coverage, Finding, FindingKind, Function, Suspicion};
use crate::probe::{Author, Commission, Executor, subjects};

/// The order of a map with two entries changes one time in eight.
const LAST_REPEATS: usize = 60;

const MOST_SEEDS: usize = 60;

impl Probe<'_> {
    /// Calls that have each of these texts and numbers somewhere in their arguments.
    fn seeds(&self, function: usize, words: &Words) -> Vec<Program> {
        let mut random = Rng::with_seed(function as u64);
        let texts = words.texts.iter().map(|text| Shape::Text(text.clone().into()));
        let numbers =
            words.integers.iter().filter_map(|number| number.parse().ok()).map(Shape::Int);
        let seeds = texts.take(MOST_SEEDS).chain(numbers.take(MOST_SEEDS)).filter_map(|word| {
            let (mut program, mut is_placed) = (self.generate(function, &mut random)?, false);
            let supply = &self.supplies[self.targets[function].0];
            program.call.each_mut(&mut |value| {
                let kind = supply.kind(value);
                let fits = match (&value.shape, &word) {
                    (Shape::Text(_), Shape::Text(_)) => kind.form != Form::Array,
                    (Shape::Int(_), Shape::Int(n)) => {
                        (kind.limits().0..=kind.limits().1).contains(n)
                    }
                    _ => false,
                };
                if fits && !is_placed {
                    (value.shape, is_placed) = (word.clone(), true);
                }
            });
            is_placed.then_some(program)
        });
        seeds.collect()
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

    fn completed(&self, program: &Program, text: &str) -> Result<String> {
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

impl<'a> Author for Probe<'a> {
    type Mutants = Mutants<'a>;
    type Draft = String;

    const CHECKING: Duration = Duration::from_millis(16);

    fn mutants(&self) -> Mutants<'a> {
        let packages = BTreeSet::from_iter(self.targets.iter().map(|(package, _)| *package));
        Mutants {
            worker: Worker::new(self.worker.binaries.clone(), false),
            packages: packages.into_iter().map(|number| &self.go.packages[number]).collect(),
        }
    }

    fn function(&self, number: usize) -> &Function {
        let (package, place) = self.targets[number];
        &self.go.packages[package].functions[place]
    }

    async fn examples(&mut self) -> Result<Vec<Program>> {
        let all = self.targets.iter().enumerate();
        Ok(all
            .flat_map(|(function, &(package, place))| {
                self.seeds(function, &self.supplies[package].samples[place])
            })
            .collect())
    }

    fn read<'p>(&mut self, pieces: impl Iterator<Item = (&'p str, &'p str)>) -> Vec<Program> {
        let mut seeds = Vec::new();
        for (path, code) in pieces {
            let function = (0..self.targets.len()).find(|&one| self.function(one).path == path);
            let words = self.go.helper.ask::<Words>("literals", json!({ "source": code })).ok();
            let Some((function, words)) = function.zip(words) else { continue };
            seeds.extend(self.seeds(function, &words));
            let lexicon = &mut self.supplies[self.targets[function].0].lexicon;
            words.texts.iter().for_each(|text| _ = lexicon.note_text(text));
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
        let mut elsewhere = Worker::new(self.worker.binaries.clone(), true);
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
                let checks = Vec::from_iter(check::choose(&steady, proofs).into_iter().cloned());
                let plan = Plan { call: &program.call, checks, guards: &notes.guards };
                (*program, Some(plan).filter(|plan| !plan.checks.is_empty()))
            }));
        share_tolerance(&mut plans);

        let rows = plans.iter().map(|(program, plan)| {
            Some(self.supply(program).lay_out(plan.as_ref()?, Manner::Table))
        });
        let rows = Vec::from_iter(rows);
        let subjects =
            subjects(&Vec::from_iter(all.iter().map(|one| (one.function, self.effect(one)))));
        for (subject, row) in subjects.iter().zip(&rows) {
            if let Some(frame) = row.as_ref().and_then(Layout::frame) {
                *self.frames.entry((*subject, frame)).or_default() += 1;
            }
        }
        let tests =
            plans.iter().zip(rows).zip(subjects).map(|(((program, plan), row), subject)| {
                let (supply, plan) = (self.supply(program), plan.as_ref()?);
                let row = row.filter(|row| {
                    row.frame().is_some_and(|frame| self.frames[&(subject, frame)] > 1)
                });
                let layout = row.unwrap_or_else(|| supply.lay_out(plan, Manner::Inline));
                let text = supply.file(
                    self.targets[subject].1,
                    plan.hint(),
                    &supply.title(plan, subject == program.function),
                    &layout,
                );
                // Should it not parse, the validator says so.
                Some((subject, self.completed(program, &text).unwrap_or(text)))
            });
        Ok(tests.collect())
    }

    fn source(draft: &String) -> &str {
        draft
    }

    fn reproduction(&self, program: &Program) -> String {
        self.supply(program).reproduction(&program.call)
    }

    fn working_call(&self, program: &Program, notes: &Notes) -> String {
        let is_whole =
            |check: &&check::Check| check.key() == "r0 $" && (1..80).contains(&check.want.len());
        let result = notes.checks.iter().find(is_whole).map(|check| format!(" // {}", check.want));
        self.reproduction(program) + &result.unwrap_or_default()
    }

    fn finding(&self, function: usize, program: &Program, suspicion: &Suspicion) -> Finding {
        let (supply, Suspicion { kind, message, .. }) = (self.supply(program), suspicion.clone());
        let hope = if kind == FindingKind::Crash { "does not panic" } else { "returns" };
        let title = format!("{hope} {}", supply.case(&program.call));
        let layout = supply.skipped(&program.call, &format!("suspected bug: it {message}"));
        let text =
            supply.file(self.targets[function].1, "_suspectedBug", title.trim_end(), &layout);
        Finding {
            function: self.function(function).path.clone(),
            kind,
            reproduction: self.reproduction(program),
            message,
            test: self.completed(program, &text).unwrap_or(text),
        }
    }
}
