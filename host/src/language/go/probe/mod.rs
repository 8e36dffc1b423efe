//! The probe's programs for Go: making them, running them and grading what they do.

mod assertion;
mod author;
mod check;
mod code;
mod cost;
mod echo;
mod encode;
mod examples;
mod fakes;
mod generate;
mod kinds;
mod layout;
mod literal;
mod misuse;
mod mutants;
mod mutate;
mod property;
mod revision;
mod rules;
mod scalars;
mod shrink;
mod stalls;
mod supply;
mod title;
mod value;
mod web;
mod wording;
mod worker;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;

use super::Go;
use super::guest::{End, Reply};
use crate::domain::{Function, Progress};
use crate::probe::{Executor, Goals, Grade, Hunter, Lanes, Role, Rule, Trace};
pub use check::Check;
pub use examples::Written;
pub use kinds::{Callee, Condition, Kind, Words, obstacles};
use mutate::Operand;
use stalls::Stalls;
use supply::Supply;
use value::{Program, Value};
pub use web::{Route, Served, Web};
use worker::{Binaries, Death, Pool, Worker};

/// How often a program that is studied runs again, with the clock moved.
const STUDY_REPEATS: usize = 6;

/// How many runs may be given all the time there is, to see whether they ever end.
const MOST_VIGILS: usize = 3;

pub struct Probe<'a> {
    go: &'a Go,
    /// By package.
    supplies: Vec<Supply<'a>>,
    stalls: Vec<Stalls>,
    /// The functions to test: each one's package, and its place there.
    targets: Vec<(usize, usize)>,
    /// By package and callee, the place among those.
    numbers: HashMap<(usize, usize), usize>,
    goals: Goals,
    binaries: Rc<Binaries<'a>>,
    pool: Pool<'a>,
    /// The functions that have had a run with no bound on its steps.
    vigils: HashSet<usize>,
    /// By function, how many of its tests have had each frame of a table.
    frames: HashMap<(usize, String), usize>,
    /// By function, those that its tests have.
    titles: HashMap<usize, HashSet<String>>,
    /// Whether the constructors that take nothing have been tried.
    is_warm: bool,
}

#[derive(Default)]
pub struct Notes {
    checks: Vec<Check>,
    compared: Vec<[Operand; 2]>,
    /// The statements that keep a test from changing the package's variables for others.
    guards: Vec<String>,
    /// The counters that its last call raised.
    path: Vec<u32>,
    end: End,
    is_dull: bool,
    /// Whether it uses a fake clock.
    is_timed: bool,
    contrast: web::Contrast,
}

/// None for a program that was not run.
type Ran = Option<Result<Reply, Death>>;

impl Go {
    pub fn probe<'a, 'f>(
        &'a self,
        roles: impl Iterator<Item = (&'f Function, Role)>,
        lanes: Lanes,
        progress: &'a Progress,
    ) -> Probe<'a> {
        let roles = HashMap::<_, _>::from_iter(roles.map(|(one, role)| (&one.path, role)));
        let (mut goals, mut targets, mut supplies, mut shunned) =
            (Goals::default(), Vec::new(), Vec::new(), Vec::new());
        for package in &self.packages {
            let role = |place: usize| roles.get(&package.functions[place].path).copied();
            let having = |wanted| {
                (0..package.functions.len()).filter(move |&place| role(place) == Some(wanted))
            };
            package.analysis.groups.iter().for_each(|&arms| goals.add(arms));
            targets.extend(having(Role::Wanted).map(|place| (package.number, place)));
            shunned.push(
                having(Role::Excluded)
                    .map(|place| package.analysis.functions[place].name.clone())
                    .collect(),
            );
            let has_surface =
                having(Role::Wanted).any(|place| package.analysis.functions[place].exported);
            supplies.push(Supply::new(package, has_surface, |place| {
                role(place) != Some(Role::Excluded)
            }));
        }
        let numbers = targets.iter().enumerate().flat_map(|(number, &(package, place))| {
            let callees = self.packages[package].analysis.functions[place].callees();
            callees.map(move |callee| ((package, callee), number))
        });
        let binaries = Rc::new(Binaries::new(self, shunned, progress));
        Probe {
            go: self,
            numbers: numbers.collect(),
            stalls: supplies.iter().map(|_| Stalls::default()).collect(),
            supplies,
            targets,
            goals,
            pool: Pool::new(&binaries, lanes, false),
            binaries,
            titles: HashMap::new(),
            vigils: HashSet::new(),
            frames: HashMap::new(),
            is_warm: false,
        }
    }
}

impl<'a> Probe<'a> {
    fn supply(&self, program: &Program) -> &Supply<'a> {
        &self.supplies[self.targets[program.function].0]
    }

    /// `settings` are the rest of the guest's request. With no `pool`, it is the usual one.
    async fn execute(
        &mut self,
        programs: &[Program],
        settings: serde_json::Value,
        pool: Option<&mut Pool<'a>>,
    ) -> Result<Vec<Ran>> {
        self.execute_with(programs, &[], settings, pool).await
    }

    /// If there are `laws`, each program is held to those at its place.
    async fn execute_with(
        &mut self,
        programs: &[Program],
        laws: &[serde_json::Value],
        settings: serde_json::Value,
        pool: Option<&mut Pool<'a>>,
    ) -> Result<Vec<Ran>> {
        let (mut all, pool) =
            (Vec::from_iter(programs.iter().map(|_| None)), pool.unwrap_or(&mut self.pool));
        let is_first = settings == json!({}) || laws.len() > 1;
        for (supply, stalls) in self.supplies.iter().zip(&mut self.stalls) {
            let package = supply.package;
            let own = programs
                .iter()
                .enumerate()
                .filter(|(_, one)| self.targets[one.function].0 == package.number);
            let mut left = Vec::from_iter(own.map(|(place, one)| (place, &one.call)));
            // Each round takes each worker as far as the first call that ends its process.
            let work = async |worker: &mut Worker, own: Vec<(usize, &Value)>| {
                let mut request = settings.clone();
                request["programs"] = own.iter().map(|(_, call)| supply.wire(call)).collect();
                request["laws"] = own.iter().filter_map(|(at, _)| laws.get(*at).cloned()).collect();
                let (replies, death) =
                    worker.ask(package, &request, own.len()).await?.unwrap_or_default();
                let ends = replies.into_iter().map(Ok).chain(death.map(Err));
                Ok(Vec::from_iter(own.iter().map(|(place, _)| *place).zip(ends)))
            };
            while !left.is_empty() {
                // Only a first run can come as a surprise.
                left.retain(|(_, call)| !is_first || !stalls.forbids(supply, call));
                let before = left.len();
                for (place, end) in pool.share(&left, &work).await?.into_iter().flatten() {
                    match &end {
                        Ok(reply) => stalls.ended(supply, &programs[place].call, reply),
                        Err(death) => stalls.died(supply, &programs[place].call, death.silence),
                    }
                    all[place] = Some(end);
                }
                left.retain(|(place, _)| all[*place].is_none());
                if left.len() == before {
                    break;
                }
            }
            let loading = pool
                .workers
                .iter_mut()
                .filter_map(|one| one.loading.remove(&package.number))
                .flatten();
            self.goals.free.extend(
                loading.filter(|&one| one < package.counters()).map(|one| one + package.first_goal),
            );
        }
        Ok(all)
    }

    /// Finds the constructors that give another value each time.
    async fn warm_up(&mut self) -> Result<()> {
        let mut programs = Vec::new();
        for (function, &(package, place)) in self.targets.iter().enumerate() {
            let call = self.supplies[package].generate(place, &mut Rng::with_seed(0));
            let call = call.filter(|call| call.parts.is_empty());
            programs.extend(call.map(|call| Program { function, call }));
        }
        let all = self.execute(&programs, json!({ "repeats": STUDY_REPEATS }), None).await?;
        for (Program { function, call }, ran) in programs.into_iter().zip(all) {
            if matches!(ran, Some(Ok(Reply { varies: true, .. }))) {
                self.supplies[self.targets[function].0].fickle.extend(call.callee());
            }
        }
        self.is_warm = true;
        Ok(())
    }
}

impl Executor for Probe<'_> {
    type Program = Program;
    type Notes = Notes;

    fn functions(&self) -> usize {
        self.targets.len()
    }

    fn is_wanted(&self, function: usize) -> bool {
        let (package, place) = self.targets[function];
        !self.supplies[package].is_helper(&self.go.packages[package].analysis.functions[place])
    }

    fn goals(&self) -> &Goals {
        &self.goals
    }

    fn generate(&self, function: usize, random: &mut Rng) -> Option<Program> {
        let &(package, place) = self.targets.get(function)?;
        Some(Program {
            function,
            call: self.supplies[package].routed(self.supplies[package].generate(place, random)?),
        })
    }

    fn mutate(
        &self,
        parent: &Program,
        notes: &Notes,
        donor: &Program,
        random: &mut Rng,
    ) -> Program {
        let is_near = self.targets[donor.function].0 == self.targets[parent.function].0;
        let call = self.supply(parent).mutate(
            &parent.call,
            &notes.compared,
            is_near.then_some(&donor.call),
            random,
        );
        Program { function: parent.function, call: self.supply(parent).routed(call) }
    }

    fn shrink(&self, program: &Program, notes: &Notes, values_too: bool) -> Vec<Program> {
        let supply = self.supply(program);
        let mended = supply.mended(&program.call).filter(|_| notes.end != End::Well);
        // A struct with nothing set costs more than one with a field that does not matter.
        let controls = rules::controls(supply, &program.call).into_iter();
        let emptier = controls.filter(|(rule, _)| *rule == Rule::UnusedInput).map(|(_, call)| call);
        let calls = mended.chain(emptier).chain(supply.simpler(&program.call, values_too));
        calls
            .map(|call| Program { function: program.function, call: supply.routed(call) })
            .collect()
    }

    async fn run(&mut self, programs: &[Program]) -> Result<Vec<Trace>> {
        if !self.is_warm {
            self.warm_up().await?;
        }
        let mut all = self.execute(programs, json!({}), None).await?;
        for (program, ran) in programs.iter().zip(&mut all) {
            // One that was given up may only have a lot to do, or a timer to wait for.
            if matches!(
                ran,
                Some(Ok(Reply { end: End::Endless, .. }) | Err(Death { is_hasty: true, .. }))
            ) && self.vigils.len() < MOST_VIGILS
                && self.supply(program).is_reasonable(&program.call)
                && self.vigils.insert(program.function)
            {
                let again = self
                    .execute(std::slice::from_ref(program), json!({ "unbounded": true }), None)
                    .await?;
                *ran = again.into_iter().flatten().find(Result::is_err);
            }
        }
        Ok(programs.iter().zip(&all).map(|(program, ran)| self.trace(program, ran)).collect())
    }

    async fn study(&mut self, programs: &[Program]) -> Result<Vec<(Trace, Notes)>> {
        let all = self.execute(programs, json!({ "repeats": STUDY_REPEATS }), None).await?;
        let (mut owners, mut controls) = (Vec::new(), Vec::new());
        for (place, (program, ran)) in programs.iter().zip(&all).enumerate() {
            let Some(Ok(reply @ Reply { rank: 1.., .. })) = ran else { continue };
            let supply = self.supply(program);
            let mended = supply.mended(&program.call).filter(|_| reply.end != End::Well);
            let plainer = supply.plainly_made(&program.call).into_iter();
            let lesser = rules::controls(supply, &program.call);
            let count = lesser.len();
            let others = plainer
                .map(|call| (Rule::UnusedInput, call))
                .chain(mended.map(|call| (Rule::IdleOption, call)));
            for (turn, (rule, call)) in lesser.into_iter().chain(others).enumerate() {
                owners.push((place, rule, turn < count));
                controls.push(Program { function: program.function, call });
            }
        }
        let mut traces =
            Vec::from_iter(programs.iter().zip(&all).map(|(one, ran)| self.trace(one, ran)));
        let others = self.execute(&controls, json!({ "repeats": 1 }), None).await?;
        let mut contrasts = Vec::from_iter(programs.iter().map(|_| web::Contrast::default()));
        for ((place, rule, is_lesser), other) in owners.into_iter().zip(others) {
            if let (Some(Ok(whole)), Some(Ok(control))) = (&all[place], other)
                && !(is_lesser && contrasts[place].note(whole, &control))
                && let Some(rule) = rules::shown(rule, whole, &control)
            {
                traces[place].rules.note(rule, true);
            }
        }
        let studied = programs.iter().zip(all).zip(traces.into_iter().zip(contrasts));
        let studied = studied.map(|((program, ran), (trace, contrast))| {
            let notes = ran.and_then(Result::ok).map(|reply| Notes {
                compared: reply.operands.iter().filter_map(|words| Operand::pair(words)).collect(),
                guards: self.supply(program).guards(&reply),
                checks: reply.checks,
                path: reply.path,
                end: reply.end,
                is_dull: reply.dull,
                is_timed: reply.timed,
                contrast,
            });
            (trace, notes.unwrap_or_default())
        });
        Ok(studied.collect())
    }

    fn learn(&mut self, program: &Program, trace: &Trace, notes: &Notes) -> bool {
        let supply = &mut self.supplies[self.targets[program.function].0];
        if trace.succeeded
            && trace.grade() <= Grade::Weak
            && notes.guards.is_empty()
            && !trace.rules.has(Rule::Misfit)
        {
            supply.keep(&program.call);
            if trace.grade() == Grade::Sound {
                supply.note_usual(&program.call, trace.cost());
            }
            let printed = notes.checks.iter().find(|check| check.key() == "r0 $.String()");
            printed
                .and_then(Check::text)
                .into_iter()
                .for_each(|text| supply.note_form(&program.call, text));
            notes.checks.iter().filter_map(Check::text).for_each(|text| supply.note_output(text));
        }
        false
    }
}

impl Hunter for Probe<'_> {
    fn encode(&self, program: &Program) -> String {
        let supply = self.supply(program);
        mutants::encode(supply.package, &supply.wire(&program.call))
    }

    fn steer(&self, parent: &Program, mutant: u32, random: &mut Rng) -> Option<Program> {
        let supply = self.supply(parent);
        let words = supply.package.mutant(mutant)?.original.split(|c: char| !c.is_alphanumeric());
        let number: i64 =
            random.choice(Vec::from_iter(words.filter_map(|word| word.parse().ok())))?;
        Some(Program {
            function: parent.function,
            call: supply.routed(supply.aim_at(&parent.call, number.into(), random)?),
        })
    }
}
