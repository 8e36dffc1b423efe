//! Decides how good a test a run would make, and whether it shows a fault of the package.

use std::rc::Rc;

use super::controls::Part;
use super::program::{Program, Then, Value};
use super::seen::{How, Seen};
use super::worker::{Fault, Ran};
use super::{Notes, Probe, plainness};
use crate::domain::{FindingKind, Suspicion};
use crate::language::{Grade, Prober, Trace};

/// Whether its square overflows or vanishes. A NaN that comes of that is an accident.
fn is_extreme(value: &Value) -> bool {
    let number = match value {
        Value::Number(bits) => f64::from_bits(*bits),
        Value::Text(text) => plainness::number_in(text).unwrap_or(1.0),
        _ => return false,
    };
    number.is_normal() && !(number * number).is_normal()
}

/// Types allow it, though a function that wants a count or a matrix hardly does.
fn is_suspect(value: &Value) -> bool {
    match value {
        Value::Number(bits) => f64::from_bits(*bits).fract() != 0.0 || f64::from_bits(*bits) < 0.0,
        Value::Array(rows) => rows.iter().any(|row| row.parts().len() != rows[0].parts().len()),
        _ => false,
    }
}

/// An order with no lines has the same total whatever else is so of it.
fn has_blank_part(value: &Value) -> bool {
    value.parts().contains(&&Value::Array(Vec::new()))
}

fn suspect(kind: FindingKind, message: impl Into<String>) -> Option<Suspicion> {
    Some(Suspicion { kind, message: message.into(), expected: None, place: None })
}

impl Probe<'_> {
    /// An error says how the worker ended, and nothing for a program that was not run.
    pub(super) fn judge(
        &self,
        program: &Program,
        ran: Result<Ran, Option<String>>,
    ) -> (Trace, Notes) {
        let kinds = ran.as_ref().map_or(&[][..], |ran| &ran.kinds);
        let (plainness, function) = (
            self.known.plainness(program, kinds),
            self.known.subject(program, program.0.len() - 1),
        );
        let is_corner = |value: &Value| matches!(value, Value::Number(bits) if !f64::from_bits(*bits).is_finite() || f64::from_bits(*bits).abs() > 999.0);
        let allowed = plainness.is_typed
            && !plainness.breaks_types
            && !program.has(|value| is_corner(value) || is_extreme(value) || value.kind() == "function")
            // Nothing checks the class of an earlier result against a declared one.
            && program.0.iter().all(|step| step.arguments.iter().all(Value::stands_alone));
        let mut trace = Trace {
            hits: Rc::default(),
            grade: Grade::Unfit,
            cost: plainness.cost,
            function,
            succeeded: false,
            is_inner: false,
            is_padded: false,
            is_misuse: false,
            finding: None,
            obstacle: None,
        };
        let Ran {
            hits,
            fault,
            message,
            nonsense,
            needless,
            twins,
            doubtful,
            spelled,
            miscast,
            idle,
            curt,
            printed,
            busy,
            copies,
            has_nan,
            varies,
            wavers,
            seen,
            hints,
            shapes,
            kinds,
            variables,
            ..
        } = match ran {
            Ok(ran) => ran,
            Err(how) => {
                return (
                    Trace { finding: how.and_then(|how| suspect(FindingKind::Hang, how)), ..trace },
                    Notes::default(),
                );
            }
        };
        trace.obstacle = self.js.hidden().of_reading(&variables);
        trace.finding = match fault {
            // It may have gone wrong only for want of that variable.
            _ if !variables.is_empty() && fault.is_none() || trace.obstacle.is_some() => None,
            Some(Fault::Exit) => suspect(FindingKind::Hang, "calls process.exit()"),
            Some(Fault::Endless) if allowed => suspect(FindingKind::Hang, "does not end"),
            Some(Fault::Engine) if allowed && kinds.len() + 1 == program.0.len() => message
                .filter(|message| !message.contains("$r"))
                .filter(|message| {
                    // A built-in function that refuses a locale or a count of digits does its job.
                    message.contains("call stack")
                        || !message.starts_with("RangeError") && !program.has(is_suspect)
                })
                .map(|message| {
                    message.replace("__probe.read(...)", "(…)").replace("__probe.index(...)", "(…)")
                })
                .and_then(|message| suspect(FindingKind::Crash, format!("throws {message}"))),
            None if !varies => self.known.broken_promise(program, &seen, allowed),
            _ => None,
        };
        let is_guard = seen.threw
            && !plainness.breaks_early
            && plainness.misfits < 2
            && !program
                .has(|value| matches!(value, Value::Code { code, .. } if code.contains("Error")));
        // A function that the package goes on to call was no mistake, whatever its parameter's name.
        let pardoned = if idle == 0 { plainness.unasked_functions } else { 0 };
        let misfits = plainness.misfits - pardoned;
        trace.cost = trace.cost.saturating_sub(plainness::MISFIT * pardoned);
        let is_silent = !seen.tells() && seen.value.is_undefined();
        // A callback that is handed a function is meant to call it, and not only to record it.
        let plays_a_part = seen.calls.holds_function()
            && !program.has(|value| matches!(value, Value::Spy { then: Then::Next, .. }));
        let is_own_function = |value: &Value| {
            matches!(value, Value::Code { class: "Function", .. } | Value::Spy { .. })
        };
        let is_misuse =
            miscast || needless > Some(Part::Option) || doubtful && program.has(is_own_function);
        trace.grade = match fault {
            _ if trace.obstacle.is_some() => Grade::Unfit,
            Some(Fault::Endless | Fault::Exit | Fault::Unfit) => Grade::Unfit,
            Some(Fault::Engine) => Grade::Nonsense,
            // A test of it would hold the package to its bug.
            None if trace.finding.is_some() => Grade::Unfit,
            None if nonsense
                || needless == Some(Part::SetUp)
                || program.mistakes_a_method(&shapes)
                || plainness.wastes_result
                || plainness.breaks_types && !is_guard && (spelled || miscast)
                || !self.is_wanted(function) =>
            {
                Grade::Nonsense
            }
            None if seen.threw
                && (seen.value.matcher().is_none() || doubtful && seen.has_hole()) =>
            {
                Grade::Nonsense
            }
            None if busy => Grade::Silent,
            None if is_silent && seen.how == How::Awaited && !doubtful => Grade::Weak,
            None if seen.same.is_some_and(|place| place > 0) && seen.value.holds_function() => {
                Grade::Silent
            }
            None if is_silent
                && (doubtful
                    || !self.giving.contains(&function)
                    || program.last().target().is_none()) =>
            {
                Grade::Silent
            }
            None if !seen.tells() && !is_silent
                || plainness.breaks_types && !is_guard
                || has_nan && program.has(is_extreme)
                || seen.is_hollow(program)
                || plays_a_part =>
            {
                Grade::Weak
            }
            None if misfits > 0 && !is_guard
                || is_misuse
                || program.has_alias(&twins)
                || program.has(is_extreme)
                || self.known.takes_a_detour(program, &shapes, &twins)
                || seen.has_hole() && !program.last().arguments.is_empty()
                || has_nan && program.0.len() > 2
                || seen.fails_with_a_result()
                || seen.succeeds_with_an_error()
                || self.known.reads_oddly(program, &kinds) =>
            {
                Grade::Odd
            }
            None => Grade::Sound,
        };
        let idle_spy = matches!(seen.calls, Seen::List(_, 0, _))
            && program.has(|value| matches!(value, Value::Spy { .. }));
        let faults = [
            (doubtful, 14),
            (needless.is_some(), 12),
            (printed, 8),
            (varies, 2),
            (wavers, 14),
            (idle_spy, 6),
            (curt, 12),
            (seen.threw || seen.is_error(), 8),
            (is_silent, 6),
            (spelled, 4),
            (idle > 0, 3),
            (twins.iter().any(|&(_, second)| program.is_used(second)), 3),
            (has_nan, 4),
            (program.has(has_blank_part), 8),
            (copies || seen.is_dull(program.last()), 6),
        ];
        trace.cost += faults.iter().map(|&(has, fine)| u32::from(has) * fine).sum::<u32>();
        trace.cost = Trace::UNIT * trace.cost
            + program.sites().iter().map(|(_, value)| plainness::letters(value)).sum::<u32>();
        (
            Trace {
                hits: hits.clone(),
                succeeded: !seen.threw && fault.is_none(),
                is_padded: needless.is_some() || is_silent || program.has(has_blank_part),
                is_misuse,
                ..trace
            },
            Notes {
                hits,
                hints,
                shapes,
                kinds,
                varies,
                is_silent,
                result: seen
                    .value
                    .short_literal()
                    .filter(|_| seen.how == How::Returned && !seen.threw && !varies),
                gave: seen.how == How::Returned && !seen.threw && seen.value.tells(),
            },
        )
    }
}
