//! JavaScript's side of the probe: values, running, and printing.

mod alarms;
mod author;
mod code;
mod conditions;
mod contrast;
mod controls;
mod declared;
mod examples;
mod grade;
mod guess;
mod habits;
mod hints;
mod job;
mod knowledge;
mod layout;
mod lessons;
mod oddness;
mod parameter;
mod plainness;
mod program;
mod promises;
mod proof;
mod reproduction;
mod ring;
mod seen;
mod sequences;
mod shrink;
mod stalls;
mod table;
#[cfg(test)]
mod tests;
mod title;
mod types;
mod values;
mod vary;
mod vocabulary;
mod worker;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;

use super::{JavaScript, fences};
use crate::domain::{Coverage, Function};
use crate::language::{Goals, Prober, Trace};
pub(super) use code::{number, object};
use knowledge::{Knowledge, Role, Shape, Target};
use program::{Program, Value};
use proof::Proof;
pub use ring::Ring;
use seen::Observation;
pub(super) use seen::near;
use values::{Supply, pick};
use worker::{Ledger, Look, Pair};

/// Loading so many bytes of the package again costs about as much as one run.
const BYTES_PER_RUN: usize = 200;

/// A package that takes longer, as with a page around it, would use up a short time limit.
const SLOW_LOAD: std::time::Duration = std::time::Duration::from_millis(500);

const FEW: usize = 8;

const FRESH_WORDS: [&str; 12] = [
    "gizmo", "widget", "sprocket", "gadget", "doodad", "trinket", "gimbal", "grommet", "tappet",
    "spigot", "gasket", "ratchet",
];

#[derive(Default)]
pub struct Notes {
    hits: Rc<[u32]>,
    hints: Vec<hints::Hint>,
    /// Of each step's result.
    shapes: Vec<Option<Rc<Shape>>>,
    kinds: Vec<String>,
    varies: bool,
    is_silent: bool,
    /// Whether the last call gave something.
    gave: bool,
    /// What it gave, if a short literal says that.
    result: Option<String>,
}

/// A program's test.
pub struct Draft {
    pub source: String,
    /// The same as a row of a table, if it can be one.
    pub row: Option<table::Row>,
}

pub struct Probe<'a> {
    js: &'a JavaScript,
    known: Knowledge,
    ledger: Ledger,
    workers: Pair<'a>,
    stalls: stalls::Stalls,
    alarms: alarms::Alarms,
    /// How many programs have run since the package was loaded. Any of them may have changed it.
    since_load: usize,
    /// Whether one of those was of a function that shows nothing, and so is likely to have.
    is_doubtful: bool,
    runs: usize,
    /// The functions that have shown what they did.
    telling: BTreeSet<usize>,
    /// Those that have returned something, so that `undefined` from them says something too.
    giving: BTreeSet<usize>,
    /// Those that no test has taken yet.
    fresh_words: std::array::IntoIter<&'static str, 12>,
}

impl Probe<'_> {
    pub fn function(&self, number: usize) -> &Function {
        &self.known.targets[number].function
    }

    /// The programs in the docs and the existing tests.
    pub fn examples(&mut self) -> Vec<Program> {
        let texts =
            self.known.targets.iter().enumerate().flat_map(|(about, Target { function, .. })| {
                let doc = function.doc.as_deref().unwrap_or("");
                let tagged = doc.split("@example").skip(1).map(|rest| {
                    rest.split("\n@").next().unwrap_or("").replace("```js", "").replace("```", "")
                });
                let all = function
                    .usages
                    .iter()
                    .cloned()
                    .chain(tagged)
                    .chain(fences::code_blocks(doc, true));
                all.map(move |text| (about, text))
            });
        let texts: Vec<_> = texts.collect();
        let programs = texts.iter().flat_map(|(about, text)| self.known.programs_in(text, *about));
        let programs: Vec<_> = programs.collect();
        let promises = texts
            .iter()
            .filter(|(about, text)| !self.known.may_be_of_a_namesake(text, *about))
            .flat_map(|(about, text)| self.known.promises_in(text, *about));
        self.known.promises = promises.collect();
        programs.iter().for_each(|one| self.known.words.note_example(one, &self.known.keys));
        self.known.whole_examples.extend(programs.iter().cloned());
        self.known.examples.extend(
            programs
                .iter()
                .map(|program| (program.last().callee.clone(), program.last().arguments.clone())),
        );
        programs
    }

    /// The programs in pieces of code, each with the path of the function that it is about.
    pub fn read<'a>(&self, pieces: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Program> {
        let paths = self.known.targets.iter().map(|target| target.function.path.as_str());
        let numbers = HashMap::<_, _>::from_iter(paths.zip(0..));
        pieces
            .filter_map(|(path, code)| Some(self.known.programs_in(code, *numbers.get(path)?)))
            .flatten()
            .collect()
    }

    /// What these goals, and those that need no test, amount to.
    pub fn coverage(&self, goals: impl Iterator<Item = u32>) -> Coverage {
        self.js.coverage([&self.ledger.counts(goals.chain(self.ledger.goals.free.iter().copied()))])
    }

    /// Of the functions that a program calls, the one that holds most of these goals.
    pub fn most_concerned(
        &self,
        program: &Program,
        usual: usize,
        goals: impl Iterator<Item = u32>,
    ) -> &Function {
        let mut counts = self.ledger.counts(goals);
        counts.retain(|(_, rises)| !rises.is_empty());
        let coverage = self.js.coverage([&counts]);
        let called = program
            .0
            .iter()
            .filter_map(program::Step::target)
            .filter(|&one| self.known.targets[one].role == Role::Wanted)
            // A class's span holds all of its members.
            .filter(|&one| self.known.targets[one].kind() != "class");
        let holds = |function: &&Function| {
            function.location.as_ref().map_or(0, |span| coverage.within(span).covered)
        };
        called
            .chain([usual])
            .map(|one| self.function(one))
            .max_by_key(holds)
            .unwrap_or(self.function(usual))
    }

    /// A test for each program that does the same in another order, twice over, and elsewhere.
    pub async fn tests(
        &mut self,
        programs: &[(&Program, &Notes, Vec<&Proof>)],
    ) -> Result<Vec<Option<Draft>>> {
        let times = |notes: &Notes| if notes.varies { 6 } else { 2 };
        let mut order: Vec<_> =
            (0..programs.len()).flat_map(|one| vec![one; times(programs[one].1)]).collect();
        let mut agreed: Vec<Option<Option<Observation>>> = vec![None; programs.len()];
        let needs_word = |program: &Program| program.has(Value::is_fresh);
        let words = programs
            .iter()
            .map(|(program, ..)| needs_word(program).then(|| self.fresh_words.next()).flatten());
        let words: Vec<_> = words.map(|word| word.unwrap_or(FRESH_WORDS[0])).collect();
        for elsewhere in [false, true] {
            let texts: Vec<_> = order
                .iter()
                .map(|&one| self.known.for_worker(programs[one].0, words[one]))
                .collect();
            let mut workers = Pair::new(self.js, self.js.probe_job(&self.known, elsewhere), false);
            let [runs, _] =
                workers.run(&mut self.ledger, [&texts, &[]], Look::Quick, false).await?;
            for (&one, ran) in order.iter().zip(runs) {
                let seen = ran.ok().filter(|ran| ran.fault.is_none()).map(|ran| ran.seen);
                agreed[one] = Some(match (agreed[one].take(), seen) {
                    (None, seen) => seen,
                    (Some(Some(before)), Some(seen))
                        if programs[one].1.varies || before.is_like(&seen) =>
                    {
                        before.and(&seen)
                    }
                    _ => None,
                });
            }
            order.reverse();
        }
        let (esm, agreed) =
            (self.js.package.style.esm, Vec::from_iter(agreed.into_iter().map(Option::flatten)));
        let tests = programs
            .iter()
            .zip(&agreed)
            .map(|((program, notes, _), seen)| (*program, *notes, seen.as_ref()));
        let contrasts = self.contrasts(&Vec::from_iter(tests));
        Ok(programs
            .iter()
            .zip(agreed)
            .zip(words.into_iter().zip(contrasts))
            .map(|(((program, notes, proofs), seen), (word, contrast))| {
                // A proof holds the word that its own run used.
                let proofs = if needs_word(program) { &[][..] } else { proofs };
                // What it showed at first may have been a matter of timing.
                let seen = seen
                    .filter(|seen| seen.tells() || !seen.value.is_undefined() || notes.is_silent)?;
                let source = self.known.test(
                    &program.with_fresh(word),
                    notes,
                    &seen,
                    proofs,
                    &contrast,
                    esm,
                )?;
                Some(Draft { source, row: self.known.row(program, &seen, proofs) })
            })
            .collect())
    }

    async fn execute(&mut self, programs: &[Program], look: Look) -> Result<Vec<(Trace, Notes)>> {
        // One that gets a second look has ended before.
        let closely = look != Look::Quick;
        let mut may_run = self.stalls.ration();
        let mut order =
            Vec::from_iter((0..programs.len()).filter(|&one| closely || may_run(&programs[one])));
        // Those that may change the package go last, so that they mislead no others.
        let is_mute = |one: &Program| {
            one.last().target().is_some_and(|target| self.known.mute.contains(&target))
        };
        order.sort_by_key(|&one| is_mute(&programs[one]));
        let controls =
            Vec::from_iter(order.iter().map(|&one| self.known.controls(&programs[one], closely)));
        // A few are not worth a second worker's loading.
        let lane = |turn: usize| if programs.len() < FEW { 0 } else { turn % 2 };
        let mut halves = [Vec::new(), Vec::new()];
        for (turn, &one) in order.iter().enumerate() {
            let word = format!("g{:07}o", self.runs + turn);
            let both = controls[turn].iter().map(|(_, control)| control).chain([&programs[one]]);
            halves[lane(turn)].extend(both.map(|program| self.known.for_worker(program, &word)));
        }
        let worth = self.since_load * BYTES_PER_RUN * if closely { 4 } else { 1 };
        let afresh = !programs.is_empty()
            && (worth >= 4 * self.ledger.bytes()
                || closely && self.is_doubtful
                || look == Look::Patient);
        self.is_doubtful = self.is_doubtful && !afresh || programs.iter().any(is_mute);
        self.since_load = programs.len() + if afresh { 0 } else { self.since_load };
        self.runs += programs.len();
        let runs =
            self.workers.run(&mut self.ledger, halves.each_ref().map(Vec::as_slice), look, afresh);
        let mut runs = runs.await?.map(Vec::into_iter);
        let mut results = Vec::from_iter(programs.iter().map(|_| Err(None)));
        for (turn, one) in order.into_iter().enumerate() {
            let runs = &mut runs[lane(turn)];
            let others = Vec::from_iter(controls[turn].iter().zip(&mut *runs));
            let Some(mut ran) = runs.next() else { break };
            if let Ok(ran) = &mut ran {
                let idle = others.into_iter().filter(|((part, _), other)| {
                    other.as_ref().is_ok_and(|other| part.is_idle(&ran.seen, &other.seen))
                });
                ran.needless = idle.map(|((part, _), _)| *part).max();
            }
            self.stalls.note(&programs[one], ran.as_ref().map_or(true, |ran| ran.lingers));
            results[one] = ran.map_err(Some);
        }
        Ok(programs.iter().zip(results).map(|(program, ran)| self.judge(program, ran)).collect())
    }
}

impl Prober for Probe<'_> {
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

    fn invent(&self, function: usize, random: &mut Rng) -> Option<Program> {
        Supply { known: &self.known, function: Some(function), random }
            .invent(function)
            .and_then(vary::bounded)
    }

    fn vary(&self, parent: &Program, notes: &Notes, donor: &Program, random: &mut Rng) -> Program {
        let function = Some(self.known.subject(parent, parent.0.len() - 1));
        let mut supply = Supply { known: &self.known, function, random };
        let mut tries = (0..8).filter_map(|_| {
            let child = match pick(&notes.hints, supply.random).filter(|_| supply.chance(35)) {
                Some(hint) => vary::bounded(supply.follow(parent, hint)?)?,
                None => supply.vary(parent, &notes.shapes, donor)?,
            };
            // Some branches need two changes at once.
            let again = supply.chance(30).then(|| supply.vary(&child, &[], donor)).flatten();
            Some(again.unwrap_or(child))
        });
        tries.next().unwrap_or_else(|| parent.clone())
    }

    fn simpler(&self, program: &Program, notes: &Notes, values_too: bool) -> Vec<Program> {
        [
            shrink::simpler(program, &self.known.words, values_too),
            self.known.mended(program, &notes.kinds),
            if notes.is_silent {
                shrink::observed(&self.known, program, &notes.shapes)
            } else {
                Vec::new()
            },
            self.known.remade(program, &notes.shapes, if values_too { 8 } else { 2 }),
        ]
        .concat()
    }

    async fn open(&mut self) -> Result<()> {
        if self.js.load_time() > SLOW_LOAD {
            let idle = &["() => null".to_owned()][..];
            self.workers.run(&mut self.ledger, [idle, idle], Look::Quick, false).await?;
        }
        Ok(())
    }

    async fn run(&mut self, programs: &[Program]) -> Result<Vec<Trace>> {
        let judged = self.execute(programs, Look::Quick).await?;
        let mut traces = Vec::from_iter(judged.into_iter().map(|(trace, _)| trace));
        let mut plainest_first = Vec::from_iter(programs.iter().zip(&mut traces));
        plainest_first.sort_by_key(|(_, trace)| trace.cost);
        for (program, trace) in plainest_first {
            self.confirm(program, trace).await?;
        }
        Ok(traces)
    }

    async fn study(&mut self, programs: &[Program]) -> Result<Vec<(Trace, Notes)>> {
        self.execute(programs, Look::Close).await
    }

    fn learn(&mut self, program: &Program, trace: &Trace, notes: &Notes) {
        self.take_lessons(program, trace, notes);
    }
}
