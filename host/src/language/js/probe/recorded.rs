//! Makes examples of the calls that the package's functions got while its tests or its docs'
//! examples ran. Those show what no reading can: computed arguments, and what inner functions get.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Probe;
use super::encode::Look;
use super::mutate::bounded_example;
use super::program::{Access, Callee, Program, Step};
use super::value::Value;
use crate::language::js::native::{Argument, Call};
use crate::probe::Role;

const MOST_PROGRAMS: usize = 400;

impl Probe<'_> {
    /// The one whose own counter a call has raised.
    fn target_of(&self, Call(file, counter, _): &Call) -> Option<usize> {
        let coverage = self.js.coverage([&vec![(file.clone(), vec![*counter, 1])]]);
        let mut reached = coverage.reached_by_base().chain(coverage.reached_beyond_base());
        let (path, counter) = reached.find_map(|(path, all)| Some((path, *all.first()?)))?;
        let shape = coverage.shape(path)?;
        let own = shape.functions.get(counter.checked_sub(shape.statements.len())?)?;
        let mut fitting = self.known.targets.iter().enumerate().filter(|(_, target)| {
            let function = &target.function;
            let Some(span) = function.location.as_ref().filter(|span| span.holds(path, own[0]))
            else {
                return false;
            };
            let body = function.body.as_deref().unwrap_or("");
            match body.starts_with("class") {
                true => (body.lines().nth((own[0] - span.first_line) as usize))
                    .is_some_and(|line| line.contains("constructor")),
                false => shape.functions.iter().all(|one| one[0] < span.first_line || one >= own),
            }
        });
        let (number, target) = fitting.next()?;
        // In minified code, one line holds many.
        let is_sure = fitting.all(|(_, other)| other.function.body == target.function.body);
        (is_sure && target.role != Role::Excluded).then_some(number)
    }

    fn argument(&self, argument: &Option<Argument>) -> Option<Value> {
        match argument.as_ref()? {
            // A path of the copy in which the tests ran leads nowhere.
            Argument::Literal(code) if code.contains("testwright-") => None,
            Argument::Literal(code) => self.known.value_in(code),
            Argument::Made(call) => {
                let made = self.program_of(std::slice::from_ref(call))?;
                let (is_new, last) = (made.last().constructs(), made.0.len() - 1);
                is_new.then(|| Value::Graft(made.into(), last))
            }
        }
    }

    fn arguments(&self, target: usize, Call(.., given): &Call) -> Vec<Option<Value>> {
        let mut all = Vec::from_iter(given.iter().map(|one| self.argument(one)));
        let may_go = |place| {
            self.known.targets[target]
                .parameter(place)
                .is_none_or(|one| one.optional || one.may_lack)
        };
        while all.last() == Some(&Some(Value::Undefined)) && may_go(all.len() - 1) {
            all.pop();
        }
        all
    }

    /// `calls` are those that one object got. None if the last cannot be made again.
    fn program_of(&self, calls: &[Call]) -> Option<Program> {
        let step = |call: &Call| {
            let number = self.target_of(call)?;
            let target = &self.known.targets[number];
            let arguments = self.arguments(number, call).into_iter().collect::<Option<_>>()?;
            let (callee, receiver) = match target.kind() {
                "method" => {
                    let (key, target) = (target.name().into(), Some(number));
                    (Callee::Member { key, access: Access::Call, target }, Value::Var(0))
                }
                _ if !target.is_free() => return None,
                kind => {
                    let construct = kind == "class";
                    (Callee::Function { target: number, construct }, Value::Undefined)
                }
            };
            Some(Step { callee, receiver, arguments })
        };
        let (last, earlier) = calls.split_last()?;
        let mut steps = vec![step(last)?];
        if steps[0].receiver != Value::Undefined {
            let maker = step(earlier.first()?).filter(Step::constructs)?;
            let uses = earlier[1..].iter().filter_map(step).filter(|one| !one.constructs());
            steps.splice(..0, [maker].into_iter().chain(uses));
        }
        self.known.fit(bounded_example(Program(steps))?)
    }

    /// Takes each list of calls as evidence, and gives the programs that make them again.
    pub(super) async fn replay(&mut self, recorded: &[Vec<Call>]) -> Result<Vec<Program>> {
        let lasts = recorded.iter().filter_map(|calls| {
            let last = calls.last()?;
            let target = self.target_of(last)?;
            Some((target, self.arguments(target, last), calls))
        });
        let mut lasts = Vec::from_iter(lasts);
        // What a function hands itself, such as a depth, is no caller's to pass.
        let mut first = self.known.evidence.fewest.clone();
        lasts.iter().for_each(|(target, given, _)| _ = first.entry(*target).or_insert(given.len()));
        lasts.retain(|(target, given, _)| {
            given.len() == first[target] || !self.known.targets[*target].calls_itself
        });
        // Each function's first calls go before any other's later ones.
        let mut turns = HashMap::<usize, usize>::new();
        lasts.sort_by_cached_key(|(one, ..)| {
            *turns.entry(*one).and_modify(|n| *n += 1).or_default()
        });

        let (mut programs, mut known) = (Vec::new(), HashSet::new());
        for (target, given, calls) in lasts.into_iter().take(MOST_PROGRAMS) {
            match self.program_of(calls) {
                Some(program) if known.insert(program.clone()) => programs.push(program),
                Some(_) => {}
                None => self.known.note_call(target, &given),
            }
        }
        // A test may have made a call in order to see it fail.
        let ran = self.execute(&programs, Look::Observe).await?;
        for (program, _) in programs.iter().zip(ran).filter(|(_, (trace, _))| trace.succeeded) {
            let Step { callee, arguments, .. } = program.last();
            let given = Vec::from_iter(arguments.iter().cloned().map(Some));
            callee.target().into_iter().for_each(|one| self.known.note_call(one, &given));
            self.known.examples.insert(program.clone());
            self.has_learned = true;
        }
        Ok(programs)
    }
}
