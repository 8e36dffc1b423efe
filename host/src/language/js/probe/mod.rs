//! JavaScript's side of the probe: values, running, and printing.

mod author;
mod builtins;
mod callbacks;
mod claims;
mod code;
mod conditions;
mod confirm;
mod contrast;
mod controls;
mod cost;
mod declared;
mod encode;
mod evidence;
mod examples;
mod factories;
mod generate;
mod guess;
mod hints;
mod job;
mod knowledge;
mod layout;
mod learn;
mod ledger;
mod legibility;
mod manual;
mod markup;
mod methods;
mod mutants;
mod mutate;
mod observation;
mod outside;
mod parameter;
mod program;
mod promises;
mod proof;
mod property;
mod reader;
mod recorded;
mod reply;
mod reproduction;
mod revision;
mod rules;
mod seen;
mod sequences;
mod shrink;
mod stalls;
mod summary;
mod survey;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod title;
mod types;
mod usage;
mod value;
mod wording;
mod worker;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;

use super::JavaScript;
use super::native::Call;
use crate::domain::FindingKind;
use crate::probe::{Executor, Goals, Grade, Lanes, Role, Rule, Rules, Trace};
pub(super) use claims::near;
pub(super) use code::{number, object};
use encode::Look;
use generate::{Generator, pick};
use knowledge::Knowledge;
use observation::How;
use outside::Act;
use program::{Program, Step};
use reply::{Reply, Sign};
use seen::Seen;
use stalls::Loss;
use target::Shape;
use value::Value;
use worker::{Pool, Reload};

#[derive(Default)]
pub struct Notes {
    hits: Rc<[u32]>,
    hints: Vec<hints::Hint>,
    /// Of each step's result.
    shapes: Vec<Option<Rc<Shape>>>,
    kinds: Vec<String>,
    literals: Vec<Option<String>>,
    calls: Vec<Vec<Call>>,
    varies: bool,
    /// Whether it would take another call to show what it did.
    is_opaque: bool,
    /// Whether the last call gave something, and whether it gave its receiver.
    gave: bool,
    gave_itself: bool,
    /// Whether its test would wait, or go through an iterator.
    defers: bool,
    /// What it gave, if a short literal says that.
    result: Option<String>,
    /// All that it did, if it meets the outside.
    staged: Option<Box<observation::Observation>>,
}

pub struct Probe<'a> {
    js: &'a JavaScript,
    known: Knowledge,
    /// The blocks of code in the docs and the tests, until they have been read.
    unread: Vec<Vec<String>>,
    manual: manual::Manual,
    definitions: HashMap<String, Vec<survey::Definition>>,
    ledger: ledger::Ledger,
    lanes: Lanes,
    workers: Pool<'a>,
    stalls: stalls::Stalls,
    alarms: confirm::Alarms,
    /// Whether a function that shows nothing has run since the package was loaded, and so is likely
    /// to have changed it.
    is_changed: bool,
    /// Whether an example has shown a rule to be too strict since that was last asked.
    has_learned: bool,
    /// Whether the calls that the package's own tests made have been taken.
    has_replayed: bool,
    /// The functions that have had a close look for their needs.
    scouted: HashSet<usize>,
    runs: usize,
    /// How many tests have had a fresh word.
    words_taken: usize,
}

impl Probe<'_> {
    async fn execute(&mut self, programs: &[Program], look: Look) -> Result<Vec<(Trace, Notes)>> {
        // One that gets a second look has ended before.
        let (closely, known) = (look != Look::Glance, &self.known);
        let mut may_run = self.stalls.ration();
        let mut order = Vec::from_iter((0..programs.len()).filter(|&one| {
            let program = &programs[one];
            closely
                || may_run(program)
                || self.stalls.grants_a_hearing(program, |one| known.is_fair(one))
        }));
        // Those that may change the package go last, so that they mislead no others.
        let is_mute =
            |one: &Program| one.last().target().is_some_and(|one| known.mute.contains(&one));
        order.sort_by_key(|&one| is_mute(&programs[one]));
        let (mut encoded, mut parts) = (Vec::new(), Vec::new());
        for program in order.iter().map(|&one| &programs[one]) {
            self.runs += 1;
            let word = || format!("g{:07}o", self.runs);
            let controls = if look == Look::Close { known.controls(program) } else { Vec::new() };
            // A control that registers the program's word would spoil it.
            let own = |one: &Program| if one.0.iter().any(Step::registers) { "x" } else { "" };
            encoded.extend(
                controls
                    .iter()
                    .map(|(_, one)| known.encode(one, Look::Observe, || word() + own(one))),
            );
            parts.push(Vec::from_iter(controls.into_iter().map(|(part, _)| part)));
            let needs_more =
                program.last().target().is_some_and(|one| known.deferring.contains(&one))
                    || !known.promises.is_empty() && known.promises.contains_key(program);
            let look = if look == Look::Glance && needs_more { Look::Observe } else { look };
            encoded.push(known.encode(program, look, word));
        }
        let reload = match look {
            Look::Glance | Look::Trial | Look::Record => Reload::Never,
            Look::Close if !self.is_changed => Reload::IfCheap,
            _ => Reload::Always,
        };
        self.is_changed =
            self.is_changed && (!closely || programs.is_empty()) || programs.iter().any(is_mute);
        let mut runs = self.workers.run(&mut self.ledger, &encoded, reload).await?.into_iter();
        let mut results = Vec::from_iter(programs.iter().map(|_| None));
        for (one, parts) in order.into_iter().zip(parts) {
            let controls = Vec::from_iter(parts.into_iter().zip(&mut runs));
            let (program, Some(ran)) = (&programs[one], runs.next()) else { break };
            self.stalls.note(program, self.loss(&ran));
            results[one] = Some(match ran {
                Ok(reply) => {
                    let ended =
                        controls.iter().filter_map(|(part, ran)| Some((*part, ran.as_ref().ok()?)));
                    let verdict = controls::verdict(program, &reply, &Vec::from_iter(ended));
                    self.conclude(program, reply, verdict)
                }
                Err(how) => {
                    let finding = how
                        .filter(|_| self.known.is_fair(program))
                        .and_then(|how| rules::suspect(FindingKind::Hang, how));
                    (Trace { finding, ..self.known.unfinished(program) }, Notes::default())
                }
            });
        }
        let unrun = |program| (self.known.unfinished(program), Notes::default());
        Ok(programs
            .iter()
            .zip(results)
            .map(|(one, ran)| ran.unwrap_or_else(|| unrun(one)))
            .collect())
    }

    fn loss(&self, ran: &worker::Ran) -> Loss {
        match ran {
            Ok(reply) if reply.shows(Sign::Spoils) => Loss::Reload(self.ledger.bytes()),
            Ok(reply) if !reply.shows(Sign::Lingers) => Loss::None,
            _ => Loss::Worker,
        }
    }

    /// Finds out what a function needs of the outside, though another may hold all of its goals.
    async fn scout(&mut self, programs: &[Program], traces: &[Trace]) -> Result<()> {
        let stuck = programs.iter().zip(traces).filter(|(program, trace)| {
            let is_stuck = trace.rules.has(Rule::Outside)
                || program.rendering().is_some() && trace.grade() > Grade::Weak;
            is_stuck && !trace.rules.has(Rule::BreaksTypes) && self.scouted.insert(trace.function)
        });
        let programs = Vec::from_iter(stuck.map(|(program, _)| program.clone()));
        for (program, (trace, notes)) in
            programs.iter().zip(self.execute(&programs, Look::Trial).await?)
        {
            self.learn_values(program, &trace, &notes);
        }
        Ok(())
    }

    fn conclude(
        &mut self,
        program: &Program,
        mut reply: Reply,
        verdict: controls::Verdict,
    ) -> (Trace, Notes) {
        if let Some(sight) = reply.seen.as_mut().and_then(|seen| seen.outside.as_mut()) {
            sight.stressed = verdict.stressed;
        }
        let shapes = reply.close.as_mut().map(|close| std::mem::take(&mut close.shapes));
        let shapes = self.adopt(program, shapes.unwrap_or_default());
        if reply.close.is_some()
            && !reply.shows(Sign::Threw)
            && self.known.examples.contains(program)
        {
            let known = &mut self.known;
            let before = known.usual_miscasts.len() + known.doubtful.len();
            known.usual_miscasts.extend(reply.miscasts.iter().cloned());
            known.doubtful.extend(program.last().target().filter(|_| reply.shows(Sign::Doubtful)));
            // What one function prints, another often reads.
            if let Some(Seen::Text(text)) = reply.seen.as_ref().map(|seen| &seen.value) {
                known.evidence.note_text(text);
            }
            self.has_learned |= known.usual_miscasts.len() + known.doubtful.len() > before;
        }
        // It may only hand back a promise that the program gave it.
        let promises = |value: &Value| match value {
            Value::Code { code, .. } => code.contains("async") || code.contains("Promise"),
            other => other.sort() == "Promise",
        };
        if let Some(target) = program.last().target().filter(|_| reply.shows(Sign::Promised))
            && !program.has(promises)
        {
            self.has_learned |= self.known.promising.insert(target);
        }
        let mut trace = self.known.judge(program, &reply, &shapes);
        let is_set = |name: &str| {
            program.0.iter().any(|step| {
                step.outside().is_some_and(|(act, key)| act == Act::Variable && **key == *name)
            })
        };
        for name in reply.variables.iter().filter(|name| !is_set(name) && *name != "*") {
            let obstacle = self.js.hidden().of_reading([name]);
            let hints = reply.close.iter_mut().filter(|_| obstacle.is_some());
            hints.for_each(|close| close.hints.push(hints::Hint::of_variable(name)));
        }
        if !reply.variables.is_empty() {
            trace.obstacle =
                self.js.hidden().of_reading(reply.variables.iter().filter(|name| !is_set(name)));
            trace.finding.take_if(|_| trace.obstacle.is_some());
        }
        if verdict.is_held_back {
            trace.rules = trace.rules.without(Rule::IdleAct);
        }
        trace.rules = trace
            .rules
            .and(verdict.rules)
            .and(Rules::of([(Rule::Outside, trace.obstacle.is_some())]));
        // A server's answers may depend on what other tests have asked of it.
        let varies = reply.shows(Sign::Varies) || program.does(Act::Request);
        let Some((seen, close)) = reply.seen.zip(reply.close) else {
            return (trace, Notes::default());
        };
        let has_returned = seen.how == How::Returned && !seen.threw;
        let notes = Notes {
            hits: reply.hits,
            hints: close.hints,
            shapes,
            kinds: reply.kinds,
            literals: close.literals,
            calls: close.calls,
            varies,
            is_opaque: !seen.tells(),
            gave: has_returned && seen.value.tells() && seen.same != Some(0),
            defers: seen.how != How::Returned || seen.waits.is_some(),
            gave_itself: seen.same == Some(0),
            result: seen.value.short_literal().filter(|_| has_returned && !varies),
            staged: Some(seen).filter(|seen| seen.outside.is_some()),
        };
        (trace, notes)
    }
}

impl Executor for Probe<'_> {
    type Program = Program;
    type Notes = Notes;

    fn functions(&self) -> usize {
        self.known.targets.len()
    }

    fn is_wanted(&self, function: usize) -> bool {
        self.known.targets[function].role == Role::Wanted
    }

    fn goals(&self) -> &Goals {
        &self.ledger.goals
    }

    fn generate(&self, function: usize, random: &mut Rng) -> Option<Program> {
        let mut generator = Generator { known: &self.known, function: Some(function), random };
        self.known.fit(generator.generate(function).and_then(mutate::bounded)?)
    }

    fn mutate(
        &self,
        parent: &Program,
        notes: &Notes,
        donor: &Program,
        random: &mut Rng,
    ) -> Program {
        let function = Some(self.known.subject(parent, parent.0.len() - 1));
        let mut generator = Generator { known: &self.known, function, random };
        let mut tries = (0..8).filter_map(|_| {
            let child = match pick(&notes.hints, generator.random).filter(|_| generator.chance(35))
            {
                Some(hint) => mutate::bounded(generator.follow(parent, hint)?)?,
                None => generator.mutate(parent, &notes.shapes, donor)?,
            };
            // Some branches need two changes at once.
            let child = self.known.fit(child)?;
            let again =
                generator.chance(30).then(|| generator.mutate(&child, &[], donor)).flatten();
            let child = again.unwrap_or(child);
            self.known.fit(generator.mirror(parent, &child).unwrap_or(child))
        });
        tries.next().unwrap_or_else(|| parent.clone())
    }

    fn shrink(&self, program: &Program, notes: &Notes, values_too: bool) -> Vec<Program> {
        let known = &self.known;
        let asked = notes.is_opaque.then(|| known.with_question(program, &notes.shapes));
        let function = Some(known.subject(program, program.0.len() - 1));
        let random = &mut Rng::with_seed(u64::from(values_too));
        let sequels = Generator { known, function, random }.sequels(program, notes);
        let all = [
            sequels.into_iter().filter_map(mutate::bounded).collect(),
            known.simpler(program, values_too),
            known.mended(program, &notes.kinds),
            known.inlined(program, &notes.literals),
            asked.unwrap_or_default(),
            if notes.is_opaque { known.with_setup(program) } else { Vec::new() },
            known.remade(program, &notes.shapes, if values_too { 8 } else { 2 }),
        ];
        all.into_iter().flatten().filter_map(|one| known.fit(one)).collect()
    }

    async fn run(&mut self, programs: &[Program]) -> Result<Vec<Trace>> {
        let judged = self.execute(programs, Look::Glance).await?;
        let mut traces = Vec::from_iter(judged.into_iter().map(|(trace, _)| trace));
        self.scout(programs, &traces).await?;
        self.confirm(programs.iter().zip(&mut traces)).await?;
        Ok(traces)
    }

    async fn study(&mut self, programs: &[Program]) -> Result<Vec<(Trace, Notes)>> {
        let mut judged = self.execute(programs, Look::Close).await?;
        self.confirm(programs.iter().zip(judged.iter_mut().map(|(trace, _)| trace))).await?;
        Ok(judged)
    }

    async fn news(&mut self) -> Result<Vec<Program>> {
        match self.js.own_tests.get() {
            Some(own) if !std::mem::replace(&mut self.has_replayed, true) => {
                self.replay(&own.calls).await
            }
            _ => Ok(Vec::new()),
        }
    }

    fn learn(&mut self, program: &Program, trace: &Trace, notes: &Notes) -> bool {
        self.learn_values(program, trace, notes);
        self.learn_readings(program, notes) | std::mem::take(&mut self.has_learned)
    }
}
