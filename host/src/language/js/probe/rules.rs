//! Says which rules apply to a run, and whether it shows a fault of the package.

use std::rc::Rc;

use super::builtins;
use super::code::{self, Names};
use super::knowledge::Knowledge;
use super::observation::{How, Observation};
use super::program::{Callee, Program, Step};
use super::reply::{Fault, Reply, Sign};
use super::seen::Seen;
use super::target::Shape;
use super::value::{Then, Value};
use crate::domain::{FindingKind, Suspicion};
use crate::probe::{Role, Rule, Rules, Trace};

/// After so many close looks that showed nothing, a glance need not be followed by another.
const SILENCES: u32 = 4;

const PRIMITIVES: [&str; 5] = ["undefined", "null", "boolean", "number", "string"];

/// The types allow it, though a function that wants a count, a size or a matrix hardly does.
fn is_corner(value: &Value) -> bool {
    match value {
        Value::Array(rows) => rows.iter().any(|row| row.parts().len() != rows[0].parts().len()),
        _ => value.as_number().is_some_and(|one| one.fract() != 0.0 || one < 0.0),
    }
}

/// Whether the language made it, so that no test may pin its message.
fn is_leaked(error: &Seen) -> bool {
    matches!(error, Seen::Error(fields) if fields.len() == 1)
}

/// Whether it may be the error of a guard against a value of the wrong kind.
fn speaks_of_kinds(error: &Seen) -> bool {
    let words = "type must expect invalid valid requir missing should need only not cannot unknown unsupported";
    let text = error.matcher().unwrap_or_default().to_lowercase();
    words.split(' ').any(|word| text.contains(word))
}

fn is_too_large(seen: &Seen) -> bool {
    matches!(seen, Seen::Text(_) | Seen::Made(..)) && seen.short_literal().is_none()
}

pub fn suspect(kind: FindingKind, message: impl Into<String>) -> Option<Suspicion> {
    Some(Suspicion { kind, message: message.into(), expected: None })
}

impl Knowledge {
    /// Of a program that has not come to an end.
    pub fn unfinished(&self, program: &Program) -> Trace {
        Trace {
            rules: Rules::only(Rule::Unfinished),
            reading: self.read(program, &[]).cost,
            function: self.subject(program, program.0.len() - 1),
            ..Trace::default()
        }
    }

    /// `shapes` are those of the steps' results, if the look was close.
    pub fn judge(&self, program: &Program, reply: &Reply, shapes: &[Option<Rc<Shape>>]) -> Trace {
        let (reading, last) = (self.read(program, &reply.kinds), program.0.len() - 1);
        let (function, threw) = (self.subject(program, last), reply.shows(Sign::Threw));
        let is_wild = |value: &Value| {
            matches!(value, Value::Code { class: "Object", .. })
                || value.kind() == "function"
                || value
                    .as_number()
                    .is_some_and(|one| !(one == 0.0 || (1e-9..1e3).contains(&one.abs())))
        };
        // A method of nothing is the program's own mistake.
        let is_astray = program.0.iter().any(|step| {
            matches!(step.receiver, Value::Var(maker)
                if reply.kinds.get(maker).is_some_and(|kind| PRIMITIVES.contains(&&**kind)))
        });
        let is_allowed = reading.is_typed && !program.has(is_wild) && !is_astray;
        // What a stub or a framework has a part in may be that one's doing.
        let finding = self.suspicion(program, reply, is_allowed).filter(|_| !program.is_staged());
        let error = reply.seen.as_ref().filter(|_| threw).map(|seen| &seen.value);
        // An error that the program brought along is no guard's.
        let is_guard = threw
            && error.is_none_or(|error| !is_leaked(error))
            && (!reading.breaks_types || error.is_none_or(speaks_of_kinds))
            && reading.wrong < 2
            && !(reading.breaks_types && program.rendering().is_some())
            && !program
                .has(|value| matches!(value, Value::Code { code, .. } if code.contains("Error")));
        let is_own_function = |value: &Value| value.kind() == "function" && *value != Value::Done;
        // One that an earlier step hands over may only be kept for later.
        let expects_a_call = program.has(|value| matches!(value, Value::Spy { .. }))
            || program.last().values().into_iter().any(is_own_function);
        let rules = Rules::of([
            (
                Rule::Unfinished,
                matches!(reply.fault, Some(Fault::Endless | Fault::Exit | Fault::Loose)),
            ),
            (Rule::Outside, reply.fault == Some(Fault::Outside)),
            (Rule::ShowsBug, finding.is_some() && reply.fault.is_none()),
            (Rule::Crash, reply.fault == Some(Fault::Engine)),
            (Rule::Garbage, reply.shows(Sign::Garbage)),
            (Rule::WrongFunction, self.targets[function].role != Role::Wanted),
            (Rule::WrongFunction, mistakes_a_method(program, shapes)),
            (Rule::BreaksTypes, reading.breaks_types && !is_guard),
            (Rule::IdleStep, reply.shows(Sign::Unheard)),
            (Rule::ShowsNothing, reply.shows(Sign::Busy)),
            (Rule::ShowsNothing, reply.shows(Sign::Quiet) && self.is_known_silent(program)),
            (Rule::Miscast, reply.shows(Sign::Miscast)),
            (Rule::Miscast, reply.miscasts.iter().any(|one| !self.usual_miscasts.contains(one))),
            (
                Rule::Miscast,
                reply.shows(Sign::Doubtful)
                    && program.has(is_own_function)
                    && reply.shows(Sign::Nan),
            ),
            (Rule::Misfit, reading.wrong > 0 && !is_guard),
            (Rule::PrivateHelper, self.targets[function].is_undocumented),
            (Rule::LeakedError, error.is_some_and(is_leaked)),
            (
                Rule::Doubtful,
                reply.shows(Sign::Doubtful) && !threw && !self.doubtful.contains(&function),
            ),
            (
                Rule::IdleCase,
                reply
                    .close
                    .iter()
                    .flat_map(|one| &one.hints)
                    .any(|one| one.idle_case(program).is_some()),
            ),
            (Rule::Unsteady, reply.shows(Sign::Wavers)),
            (Rule::Fails, threw),
            (Rule::SideEffect, reply.shows(Sign::Printed)),
            (Rule::DullResult, reply.shows(Sign::Nan)),
            (Rule::IdleCallback, reply.shows(Sign::Uncalled) && expects_a_call),
        ]);
        let of_text =
            [Rule::UnlikeExamples, Rule::MissingArgument, Rule::StrangeText, Rule::OutOfForm]
                .into_iter()
                .filter(|_| is_guard);
        let of_text = of_text.fold(reading.rules, Rules::without);
        // Examples seldom show what the outside answers.
        let of_text =
            if program.is_staged() { of_text.without(Rule::UnlikeExamples) } else { of_text };
        let of_result = reply.seen.as_ref().map(|seen| self.of_result(program, reply, seen));
        Trace {
            hits: reply.hits.clone(),
            rules: rules.and(of_text).and(of_result.unwrap_or_default()),
            reading: reading.cost,
            preparations: last,
            function,
            effect: self.effect(program).and_then(|step| program.0[step].target()),
            succeeded: !threw
                && reply.fault.is_none()
                && reply.seen.as_ref().is_none_or(|seen| seen.sight().status() < Some(400)),
            finding,
            obstacle: None,
        }
    }

    /// Whether its last call has often shown nothing and never more, and has nobody to tell.
    fn is_known_silent(&self, program: &Program) -> bool {
        let Some(target) = program.last().target() else { return false };
        self.silences.get(&target).is_some_and(|count| *count >= SILENCES)
            && !self.telling.contains(&target)
            && self.effect(program).is_none()
            && !program.has(|value| value.kind() == "function")
    }

    fn of_result(&self, program: &Program, reply: &Reply, seen: &Observation) -> Rules {
        let (last, is_doubtful) = (program.last(), reply.shows(Sign::Doubtful));
        let is_silent = seen.is_silent();
        // Where a function may give something, that it gives nothing says something too.
        let is_refusal = seen.value.is_undefined()
            && !is_doubtful
            && last.target().is_some_and(|target| self.giving.contains(&target));
        // A callback that is handed a function is meant to call it, and not only to record it.
        let plays_a_part = seen.calls.holds_function()
            && !program.has(|value| matches!(value, Value::Spy { then: Then::Next, .. }));
        let is_pattern = matches!(&seen.value, Seen::Code(code) if code.starts_with('/'));
        let is_table = (is_pattern || matches!(seen.value, Seen::List(_, 25.., _)))
            && last.arguments.is_empty();
        let is_toolbox = matches!(&seen.value, Seen::List(items, 1.., _) if items.iter().all(|one| one.kind() == Some("function")));
        Rules::of([
            (
                Rule::Garbage,
                seen.threw && (seen.value.matcher().is_none() || is_doubtful && seen.has_hole()),
            ),
            (Rule::ShowsNothing, is_silent && !is_refusal && seen.how != How::Awaited),
            (Rule::ShowsLittle, !seen.tells() && !is_refusal),
            (Rule::ShowsLittle, plays_a_part || is_table || is_toolbox || is_hollow(seen, program)),
            // A field that holds an object with workings of its own is only a way to that.
            (
                Rule::ShowsLittle,
                !last.is_call() && last.arguments.is_empty() && seen.value.tells_only_fields(),
            ),
            // Of such input, a result that cannot be said whole says nothing.
            (
                Rule::ShowsLittle,
                !seen.threw
                    && seen.same.is_none()
                    && seen.value.literal().is_none()
                    && seen.value.is_data()
                    && program.has(builtins::is_unusual),
            ),
            // And a method that is not the package's is then that input's own.
            (
                Rule::WrongFunction,
                matches!(last.callee, Callee::Member { target: None, .. })
                    && program.has(builtins::is_unusual),
            ),
            // No control can show that a number which varies owes nothing to an earlier call.
            (
                Rule::IdleStep,
                reply.shows(Sign::Wavers)
                    && seen.value.number().is_some()
                    && self.effect(program).is_some(),
            ),
            (Rule::Hole, seen.has_hole() && !last.arguments.is_empty()),
            (
                Rule::TooLarge,
                is_too_large(&seen.value)
                    || seen.changes.iter().any(|(at, _, now)| *at > 0 && is_too_large(now)),
            ),
            (Rule::Fails, seen.is_error()),
            (Rule::Unsteady, seen.waits > Some(0)),
            (Rule::DullResult, is_silent || is_dull(seen, last)),
        ])
        .and(
            seen.outside
                .as_ref()
                .map(|sight| self.of_outside(program, seen, sight))
                .unwrap_or_default(),
        )
    }

    /// `is_allowed` says whether the declared types allow every argument.
    fn suspicion(&self, program: &Program, reply: &Reply, is_allowed: bool) -> Option<Suspicion> {
        match reply.fault {
            Some(Fault::Exit) => suspect(FindingKind::Hang, "calls process.exit()"),
            Some(Fault::Endless) if is_allowed => suspect(FindingKind::Hang, "does not end"),
            Some(Fault::Engine) if is_allowed => {
                // Only a close look has the message.
                let message =
                    reply.close.as_ref().map_or(Some(""), |one| one.message.as_deref())?;
                // A built-in function that refuses a locale or a count of digits does its job.
                let is_fault = message.contains("call stack")
                    || !message.starts_with("RangeError") && !program.has(is_corner);
                let shown = message
                    .replace("__probe.read(...)", "(…)")
                    .replace("__probe.index(...)", "(…)");
                suspect(FindingKind::Crash, format!("throws {shown}"))
                    .filter(|_| is_fault && !message.contains("$r"))
            }
            // It may have gone wrong only for want of a variable.
            None if !reply.shows(Sign::Varies) && reply.variables.is_empty() => {
                self.broken_promise(program, reply.seen.as_ref()?, is_allowed)
            }
            _ => None,
        }
    }
}

/// Whether a step took its method from another class than its receiver's, or from the language.
fn mistakes_a_method(program: &Program, shapes: &[Option<Rc<Shape>>]) -> bool {
    program.0.iter().any(|step| match (&step.callee, &step.receiver) {
        (Callee::Member { key, target: meant, .. }, Value::Var(maker))
            if let Some(Some(shape)) = shapes.get(*maker) =>
        {
            match shape.members.iter().find(|member| member.key == *key) {
                Some(member) => member.target.zip(*meant).is_some_and(|(a, b)| a != b),
                None => shape.signature.is_some() || meant.is_some(),
            }
        }
        _ => false,
    })
}

/// Whether all that it shows is that a callback was called, with nothing, by a call that was not
/// given that callback or was given no file.
fn is_hollow(seen: &Observation, program: &Program) -> bool {
    let is_blank = |seen: &Seen| match seen {
        Seen::List(items, ..) => {
            items.iter().all(|one| matches!(one.literal().as_deref(), Some("null" | "undefined")))
        }
        _ => false,
    };
    let has_other_effects = !seen.changes.is_empty() || !seen.files.is_empty();
    seen.how == How::Called
        && is_blank(&seen.value)
        && is_blank(&seen.calls)
        && !has_other_effects
        && program.last().arguments.len() > 1
}

/// Whether all that it shows is an empty list, or one of the last call's own literals.
fn is_dull(seen: &Observation, last: &Step) -> bool {
    fn is_empty(seen: &Seen) -> bool {
        matches!(seen, Seen::List(items, length, _) if items.len() == *length && items.iter().all(is_empty))
    }
    let told = match (&seen.value, seen.how) {
        (Seen::List(items, ..), How::Called) => items.iter().rfind(|one| one.tells()),
        (value, _) => Some(value),
    };
    let is_echo = |seen: &Seen| {
        let code = seen.number().map(code::number).or_else(|| seen.literal());
        let mut given = last.arguments.iter().filter(|one| one.stands_alone());
        code.is_some_and(|code| {
            ["''", "null", "{}", "false"].contains(&&*code)
                || given.any(|one| Names::NONE.value(one) == code)
        })
    };
    !seen.threw && seen.copy.is_none() && told.is_some_and(|seen| is_empty(seen) || is_echo(seen))
}
