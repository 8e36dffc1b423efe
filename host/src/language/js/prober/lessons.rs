//! Takes from a program what later ones can use: ways to make objects, and values that worked.

use std::rc::Rc;

use super::knowledge::Role;
use super::program::{Callee, Program, Value};
use super::{Notes, Probe, parameter};
use crate::language::{Grade, Trace};

impl Probe<'_> {
    pub(super) fn take_lessons(&mut self, program: &Program, trace: &Trace, notes: &Notes) {
        let (last, is_helper) =
            (program.last(), self.known.targets[trace.function].role == Role::Helper);
        let shared = Rc::new(program.clone());
        // One that waits for ever may be waiting for another's last call.
        if trace.grade != Grade::Nonsense {
            self.known.note_sequel(&shared);
        }
        if trace.grade > Grade::Silent && !(is_helper && trace.succeeded) {
            return;
        }
        if trace.grade <= Grade::Odd && trace.succeeded {
            self.telling.insert(trace.function);
            self.known.mute.remove(&trace.function);
            self.giving.extend(last.target().filter(|_| notes.gave));
        } else if let (Callee::Function { target, construct: false }, Some(None)) =
            (&last.callee, notes.shapes.last())
            && !self.telling.contains(target)
        {
            self.known.mute.insert(*target);
        }
        if let Some(target) = last.target().filter(|_| trace.succeeded) {
            if trace.grade == Grade::Sound && last.is_call() && !last.arguments.is_empty() {
                self.known.note_arguments(target, &last.arguments);
            }
            if let Some(Some(shape)) = notes.shapes.last()
                && shape.signature.is_some()
            {
                self.known.curried.insert(target, shape.clone());
            }
        }
        for step in last
            .uses()
            .take(1)
            .filter(|step| last.receiver == Value::Var(*step) && trace.succeeded)
            .chain([program.0.len() - 1])
        {
            if let Some(Some(shape)) =
                notes.shapes.get(step).filter(|_| !program.has(|value| *value == Value::Done))
            {
                let doubt = if trace.grade == Grade::Odd { 20 * Trace::UNIT } else { 0 };
                self.known.note_maker(
                    shape,
                    trace.cost + doubt + Trace::UNIT * self.known.detour(last),
                    Value::Graft(shared.clone(), step),
                );
            }
        }
        let parameters = self.known.parameters_of(last, &notes.kinds).unwrap_or_default();
        for (place, value) in last.arguments.iter().enumerate().filter(|_| trace.succeeded) {
            match (parameter::at(&parameters, place), value) {
                (Some(one), Value::Var(step))
                    if trace.grade == Grade::Sound
                        && notes.shapes.get(*step).is_some_and(Option::is_some) =>
                {
                    let made = Program(program.0[..=*step].to_vec()).settle();
                    let result = made.0.len() - 1;
                    self.known.note_value(&one.name, &Value::Graft(made.into(), result));
                }
                (Some(one), _) if self.known.types.allows(&one.ty, value) => {
                    self.known.note_value(&one.name, value)
                }
                _ => {}
            }
            value.visit(&mut |part| {
                if let Value::Object(fields) = part {
                    fields.iter().for_each(|(key, value)| self.known.note_value(key, value));
                }
            });
        }
    }
}
