//! What a run reached, how good a test it would make, and whether it shows a bug.

use std::rc::Rc;

use super::check::SECONDARY;
use super::kinds::Form;
use super::supply::Supply;
use super::value::{Program, Shape, Value};
use super::{Probe, Ran};
use crate::domain::text::clip;
use crate::domain::{FindingKind, Suspicion};
use crate::language::go::guest::{End, Reply};
use crate::language::{Grade, Trace};

/// With more than these, only its callers know what the arguments of an unexported function mean.
const MOST_INNER_ARGUMENTS: usize = 5;

impl Probe<'_> {
    pub(super) fn trace(&self, program: &Program, ran: &Ran) -> Trace {
        let (supply, call) = (self.supply(program), &program.call);
        let trace = Trace {
            hits: Rc::new([]),
            grade: Grade::Unfit,
            cost: supply.cost(call),
            function: program.function,
            succeeded: false,
            is_inner: supply.is_inner(call),
            is_padded: false,
            is_misuse: false,
            finding: None,
            obstacle: None,
        };
        let reply = match ran {
            Some(Ok(reply)) => reply,
            Some(Err(death)) if !death.is_exit => {
                let finding = supply.suspect(call, FindingKind::Hang, death.message.clone(), None);
                return Trace { finding, ..trace };
            }
            _ => return trace,
        };
        let (package, counters) = (supply.package, supply.package.counters());
        let hits = reply.hits().filter(|&(counter, _)| counter < counters);
        let class = |count: u32| count.saturating_sub(1).min(2) + u32::from(count > 7);
        let hits = hits.map(|(counter, count)| (package.first_goal + counter) * 4 + class(count));
        let burdens =
            (reply.changed.len() + reply.touched.len()) as u32 + 4 * u32::from(reply.dull);
        if let obstacle @ Some(_) = self.go.hidden(package).of_reading(&reply.variables.running) {
            return Trace { hits: hits.collect(), obstacle, ..trace };
        }
        Trace {
            hits: hits.collect(),
            grade: supply.grade(call, reply),
            cost: trace.cost + 4 * Trace::UNIT * burdens,
            succeeded: reply.end == End::Well,
            is_misuse: reply.garbled,
            finding: if reply.end == End::Crash { supply.crash(call, reply) } else { None },
            ..trace
        }
    }
}

impl Supply<'_> {
    fn grade(&self, call: &Value, reply: &Reply) -> Grade {
        let (analysis, callee) = (&self.package.analysis, call.callee().unwrap_or(0));
        let is_nameless = |name: &String| !analysis.globals.contains_key(name);
        // A function with a result may only be filling a cache, if that is all that it changes.
        let is_lasting = |name: &String| is_nameless(name) || !analysis.renewals.contains_key(name);
        let leaves_marks = reply.changed.iter().any(is_nameless)
            || reply.touched.iter().any(is_lasting)
                && (reply.touched.len() > 1 || self.callee(callee).results.is_empty())
            || reply.leaks && call.all().into_iter().any(|one| self.is_brief(one));
        // A call on an interface may go to another type's method.
        let is_entered = || {
            let own = self.declared(callee).map(|function| function.counter);
            reply.hits().any(|(counter, _)| Some(counter) == own)
        };
        let says_no = |&kind: &usize| reply.dull && self.kinds()[kind].form == Form::Bool;
        let is_refusal = reply.end != End::Well || self.callee(callee).results.iter().any(says_no);
        match reply.end {
            End::Crash => Grade::Nonsense,
            _ if leaves_marks => Grade::Unfit,
            End::Well | End::Error | End::Panic => match reply.rank {
                _ if !is_entered() => Grade::Nonsense,
                0 => Grade::Silent,
                _ if self.is_inner(call) && self.has_innards(call) => Grade::Nonsense,
                rank if rank < SECONDARY => Grade::Weak,
                // It shows only that nothing has set a variable yet.
                _ if reply.dull
                    && call.parts.is_empty()
                    && self
                        .callee(callee)
                        .results
                        .iter()
                        .all(|&kind| self.kinds()[kind].is_basic()) =>
                {
                    Grade::Weak
                }
                _ if self.is_inner(call) && call.parts.len() > MOST_INNER_ARGUMENTS => Grade::Weak,
                // Broken input may be refused, but what else comes of it is an accident.
                _ if self.has_debris(call, !is_refusal) => Grade::Odd,
                _ if reply.garbled || self.is_odd(call) => Grade::Odd,
                _ => Grade::Sound,
            },
            _ => Grade::Unfit,
        }
    }

    fn crash(&self, call: &Value, reply: &Reply) -> Option<Suspicion> {
        // An index that is out of range is the caller's fault, if the caller gave it.
        let is_given = |part: &Value| matches!(part.shape, Shape::Int(index) if reply.message.contains(&format!("range [{index}]")));
        // So is the wrong implementation of an interface.
        let is_mixed = reply.message.starts_with("interface conversion")
            && call.parts.iter().any(|part| self.kind(part).form == Form::Interface);
        if is_mixed || call.parts.iter().any(is_given) {
            return None;
        }
        let at = reply.place.as_ref().map(|place| format!(" at {}", clip(place, 80)));
        let message =
            format!("panics{} with {}", at.unwrap_or_default(), clip(&reply.message, 200));
        let place = reply.place.as_ref().map(|place| format!("{}/{place}", self.package.path));
        self.suspect(call, FindingKind::Crash, message, place)
    }

    fn suspect(
        &self,
        call: &Value,
        kind: FindingKind,
        message: String,
        place: Option<String>,
    ) -> Option<Suspicion> {
        self.is_reasonable(call).then_some(Suspicion { kind, message, expected: None, place })
    }
}
