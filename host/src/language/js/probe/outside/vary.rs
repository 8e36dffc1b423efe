//! Variations of what a program has the outside do.

use std::rc::Rc;

use super::hints::wait;
use super::requests::{BODY, HEADERS, QUERY, UNKNOWN_ID};
use super::{Act, Form, time};
use crate::language::js::probe::Notes;
use crate::language::js::probe::generate::{Generator, one, pick};
use crate::language::js::probe::program::{Callee, Program, Step};
use crate::language::js::probe::target::{Member, Shape};
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;

/// In milliseconds.
const USUAL_SPAN: f64 = 500.0;

/// A longer program is not tried with every step that could follow.
const MOST_FOLLOWED: usize = 4;

impl Generator<'_> {
    /// A step for something that can be done to a server, a hook or a component.
    pub fn act(&mut self, act: Act, receiver: Value, member: &Member) -> Step {
        let callee = Callee::Outside { act, key: member.key.clone(), target: member.target };
        let arguments = match act {
            Act::Request => self.request(&member.key),
            Act::Invoke => self.arguments(&callee, member.signature.as_deref().unwrap_or("")),
            _ => self.details(act, &member.key),
        };
        Step { callee, receiver, arguments }
    }

    /// With most of the scenes that its functions have had a use for.
    pub fn staged(&mut self, mut program: Program) -> Program {
        let (known, called) =
            (self.known, Vec::from_iter(program.0.iter().filter_map(Step::target)));
        for function in called {
            let own = &known.targets[function];
            let body = own.function.body.as_deref().filter(|_| own.act.is_some()).unwrap_or("");
            let missing = known.outside.missing_in(body).map(|seam| (Act::Stub, &*seam.code));
            let providers = known
                .providers()
                .filter(|code| body.contains("Context") && *code != own.code)
                .take(1)
                .map(|code| (Act::Provider, code));
            let learned = known.outside.needs.get(&function).into_iter().flatten();
            for (act, key) in
                learned.map(|(act, key)| (*act, &**key)).chain(missing).chain(providers)
            {
                let is_there = program
                    .0
                    .iter()
                    .any(|step| step.outside().is_some_and(|own| (own.0, &**own.1) == (act, key)));
                if !is_there
                    && self.chance(if known.outside.is_optional(act, key) { 40 } else { 80 })
                {
                    program = self.with_scene(&program, act, key).unwrap_or(program);
                }
            }
        }
        if program.is_staged() && self.chance(80) {
            let mut spans = program.sites();
            spans.retain(|(site, one)| {
                one.kind() == "number" && time::is_span(&known.name_at(&program, site))
            });
            for site in Vec::from_iter(spans.into_iter().map(|(site, _)| site)) {
                *program.at(&site) = Value::number(USUAL_SPAN);
            }
        }
        program
    }

    /// `shapes` are those of the results of the parent's steps. None if the change does not apply.
    pub fn vary_outside(
        &mut self,
        parent: &Program,
        shapes: &[Option<Rc<Shape>>],
    ) -> Option<Program> {
        let (mut program, count) = (parent.clone(), parent.0.len());
        let place = if self.chance(70) { count } else { count - 1 };
        let shape = |step: usize| shapes.get(step)?.as_deref();
        match (self.random.u8(..100), parent.rendering()) {
            (0..8, _) => return Some(self.staged(program)),
            (8..14, _) => {
                let (act, key) =
                    pick(&parent.0, self.random)?.outside().filter(|one| one.0.is_scene())?;
                return self.with_scene(parent, act, key);
            }
            (14..24, _) if parent.does(Act::Clock) => {
                let mut numbers = Vec::new();
                parent.visit(|value| numbers.extend(value.as_number()));
                let time = self.random.choice(numbers).or(self.number().as_number())?;
                program.insert(place, wait(time * one(&[1.0, 1.0, 1.0, 2.0, 1000.0], self.random)));
            }
            (24..32, _) if parent.does(Act::Clock) => {
                let mut sites = parent.sites();
                sites.retain(|(site, value)| {
                    value.sort() == "Date"
                        || value.kind() == "number"
                            && Form::suits(&self.known.name_at(parent, site))
                });
                let (site, value) = pick(&sites, self.random)?;
                let form = if value.sort() == "Date" { Form::Date } else { Form::Milliseconds };
                let ahead = one(&[0, 1000, 60_000, 3_600_000, 86_400_000], self.random)
                    * one(&[-2, -1, 1, 3], self.random);
                *program.at(site) = Value::Moment { ahead, form };
            }
            (14..32, Some(_)) => return self.compose(parent),
            (14..72, Some(view)) => {
                let step = self.use_result(view, shape(view)?)?;
                program.insert(place, step);
            }
            (72..88, Some(_)) => {
                let step = self.rerender(parent)?;
                program.insert(place, step);
            }
            (88..94, Some(view)) => {
                program.insert(place, Act::Unmount.step("", Value::Var(view), Vec::new()))
            }
            (94.., Some(_)) => {
                let seam = pick(&self.known.outside.seams, self.random)?;
                return self.with_scene(parent, Act::Stub, &seam.code);
            }
            (14..70, _) if parent.last().act() == Some(Act::Request) => {
                let place = one(&[QUERY, HEADERS, BODY, BODY], self.random);
                self.add_to_request(&mut program.0[count - 1].arguments, place)?;
            }
            (_, _) if parent.last().act() == Some(Act::Request) => {
                return self.about_creation(parent);
            }
            _ => {
                let site = pick(&parent.stubs(), self.random)?.clone();
                *program.at(&site) = match self.known.type_at(parent, &site) {
                    Some(Type::Method(result)) if self.random.bool() => self.stub(&result, 1),
                    _ => self.tweak(parent.get(&site).clone(), 1),
                };
            }
        }
        // A step cannot come before what it acts on.
        let is_ordered =
            program.0.iter().enumerate().all(|(at, step)| step.uses().all(|used| used < at));
        is_ordered.then_some(program)
    }

    /// The programs that a close look at one calls for: each has what that lacked, or goes a step on.
    pub fn sequels(&mut self, program: &Program, notes: &Notes) -> Vec<Program> {
        let mut all = Vec::new();
        for hint in notes
            .hints
            .iter()
            .filter(|one| ["need", "timer", "refused", "case", "moment"].contains(&&*one.0))
        {
            all.extend((0..2).filter_map(|_| self.follow(program, hint)));
        }
        for site in program.stubs() {
            let Value::Stub { manner, answers } = program.get(&site).clone() else { continue };
            let others = match self.known.type_at(program, &site) {
                Some(Type::Method(result)) if answers.is_empty() => self.stub(&result, 1),
                _ if answers.len() > 1 => Value::Stub { manner, answers: answers[1..].to_vec() },
                _ => manner.stub(Value::failure()),
            };
            all.push(program.with(&site, others));
        }
        if program.rendering().is_some() && !program.does(Act::Provider) {
            let providers = self.known.providers().take(MOST_FOLLOWED);
            all.extend(providers.filter_map(|tag| self.with_scene(program, Act::Provider, tag)));
        }
        let last = program.0.len() - 1;
        if program.last().act() == Some(Act::Request) {
            all.extend(self.about_creation(program));
            let fields = QUERY..program.last().arguments.len();
            all.extend(fields.map(|place| program.with(&[last, place], Value::Object(Vec::new()))));
            let ids = program
                .sites()
                .into_iter()
                .filter(|(site, _)| site[..2] == [last, 0] && site.len() == 3);
            for (site, _) in ids {
                all.extend([1.0, UNKNOWN_ID].map(|id| program.with(&site, Value::number(id))));
            }
        }
        // A call that comes too late may do something in time.
        if let Some(wait) = program.0[..last].iter().rposition(|step| step.act() == Some(Act::Wait))
        {
            let earlier = program.without(wait, &Value::Undefined);
            all.push(earlier.with_step(earlier.0.len(), program.0[wait].clone()));
        }
        let is_quiet = notes.staged.as_ref().is_some_and(|seen| seen.sight().is_quiet());
        // A key that is pressed may have to be one that the program names.
        if let (Some(Act::Fire), [key @ Value::Text(_)]) =
            (program.last().act(), &program.last().arguments[..])
        {
            let texts = program
                .sites()
                .into_iter()
                .filter(|(site, one)| site[0] < last && one.kind() == "string");
            all.extend(texts.take(2).map(|(site, _)| program.with(&site, key.clone())));
        }
        let mut spans = program.sites();
        spans.retain(|(site, _)| time::is_span(&self.known.name_at(program, site)));
        let span = spans.iter().find_map(|(_, one)| one.as_number()).unwrap_or(2.0 * USUAL_SPAN);
        match program.last().act() {
            Some(Act::Wait) => all.push(program.with(&[last, 0], Value::number(span))),
            // It may have called something off.
            Some(_) if is_quiet && !spans.is_empty() => {
                all.push(program.with_step(last + 1, wait(span)))
            }
            _ => {}
        }
        let serves =
            notes.shapes.get(last).and_then(Option::as_ref).is_some_and(|one| one.server.is_some());
        if let Some(step) =
            program.rendering().or(serves.then_some(last)).filter(|_| last < MOST_FOLLOWED)
            && let Some(Some(shape)) = notes.shapes.get(step)
        {
            for member in &shape.members {
                let next = member.act.map(|act| self.act(act, Value::Var(step), member));
                all.extend(next.clone().map(|next| program.with_step(last + 1, next)));
                // What changes nothing may undo something else.
                all.extend(
                    next.filter(|_| is_quiet && last > step)
                        .map(|next| program.with_step(last, next)),
                );
            }
            if program.rendering().is_some() {
                let unmount = Act::Unmount.step("", Value::Var(step), Vec::new());
                all.extend(
                    [last, last + 1]
                        .into_iter()
                        .filter(|at| *at > step)
                        .map(|at| program.with_step(at, unmount.clone())),
                );
                all.extend(
                    (0..2)
                        .filter_map(|_| Some(program.with_step(last + 1, self.rerender(program)?))),
                );
            }
        }
        all
    }
}
