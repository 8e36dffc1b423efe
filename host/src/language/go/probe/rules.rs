//! What a run reached, which rules apply to it, and whether it shows a bug.

use std::rc::Rc;

use super::check::{self, Check, How, PRIMARY, SECONDARY};
use super::cost::is_blank;
use super::kinds::Form;
use super::supply::{ROOT, Supply};
use super::value::{Program, Shape, Value};
use super::{Probe, Ran};
use crate::domain::text::clip;
use crate::domain::{FindingKind, Suspicion};
use crate::language::go::Package;
use crate::language::go::guest::{End, Reply};
use crate::probe::{Rule, Rules, Trace};

/// What a call that shows nothing happening costs more, so that one with a step before it can win.
const DULLNESS: u32 = 48;

/// A test with more calls before its last is too long to be worth a mutant: if it shows something
/// happening, and if not.
const MOST_PREPARATIONS: [usize; 2] = [5, 2];

/// For one program.
const MOST_CONTROLS: usize = 8;

/// As a [`Trace`] has them.
pub fn hits(package: &Package, reply: &Reply) -> Rc<[u32]> {
    let hits = reply.hits().filter(|&(counter, _)| counter < package.counters());
    let class = |count: u32| count.saturating_sub(1).min(2) + u32::from(count > 7);
    hits.map(|(counter, count)| (package.first_goal + counter) * 4 + class(count)).collect()
}

impl Probe<'_> {
    pub(super) fn trace(&self, program: &Program, ran: &Ran) -> Trace {
        let (supply, call) = (self.supply(program), &program.call);
        let trace = Trace {
            rules: Rules::only(Rule::Unfinished),
            reading: supply.cost(call),
            function: program.function,
            preparations: call
                .preparations()
                .filter(|one| one.callee().is_some_and(|one| supply.declared(one).is_some()))
                .count(),
            effect: self.effect(program),
            ..Trace::default()
        };
        let reply = match ran {
            Some(Ok(reply)) => reply,
            Some(Err(death)) if !death.is_exit && !death.is_hasty => {
                let finding = supply.suspect(call, FindingKind::Hang, death.message.clone());
                return Trace { finding, ..trace };
            }
            _ => return trace,
        };
        let (package, hits) = (supply.package, hits(supply.package, reply));
        if let obstacle @ Some(_) = self.go.hidden(package).of_reading(&reply.variables.running) {
            return Trace { hits, rules: Rules::only(Rule::Outside), obstacle, ..trace };
        }
        Trace {
            hits,
            rules: supply.rules(call, reply),
            reading: trace.reading + DULLNESS * u32::from(reply.dull),
            succeeded: reply.end == End::Well && reply.status < 400,
            finding: if reply.end == End::Crash { supply.crash(call, reply) } else { None },
            ..trace
        }
    }

    /// The method that last changed its first argument, if that gives nothing to assert and the call does.
    pub(super) fn effect(&self, program: &Program) -> Option<usize> {
        let (supply, receiver) = (self.supply(program), program.call.parts.first()?);
        let callee = receiver.history().1.last()?.callee()?;
        let [step, last] = [callee, program.call.callee()?].map(|one| supply.callee(one));
        let is_silent = supply.values(step) == 0 || step.results == [receiver.kind];
        let number = self.numbers.get(&(self.targets[program.function].0, callee));
        number.copied().filter(|_| is_silent && supply.values(last) > 0)
    }
}

/// The same call without one of its steps, options or fields, each with the rule for one that does not matter.
pub fn controls(supply: &Supply, value: &Value) -> Vec<(Rule, Value)> {
    let mut all = Vec::new();
    for (place, part) in value.parts.iter().enumerate() {
        let with = |part: Value| {
            let mut whole = value.clone();
            whole.parts[place] = part;
            whole
        };
        match (&value.shape, &part.shape) {
            (Shape::Used, Shape::Step(step)) if supply.callee(*step).code != "SetPathValue" => {
                let mut less = value.clone();
                less.parts.remove(place);
                all.push((
                    Rule::IdleStep,
                    if less.parts.len() == 1 { less.parts.remove(0) } else { less },
                ));
            }
            (Shape::List, Shape::Call(_))
                if supply.kind(part).form == Form::Func
                    || supply.kind(part).label.contains("Opt") =>
            {
                let mut less = value.clone();
                less.parts.remove(place);
                all.push((Rule::IdleOption, less));
            }
            (Shape::Record, _) if !part.is_zero() && !supply.is_transport(value) => {
                all.push((Rule::UnusedInput, with(part.with(Shape::Zero))))
            }
            _ => {}
        }
        all.extend(controls(supply, part).into_iter().map(|(rule, less)| (rule, with(less))));
    }
    all.truncate(MOST_CONTROLS);
    all
}

/// The rule that a control shows to apply, where it was run for this one.
pub fn shown(rule: Rule, whole: &Reply, control: &Reply) -> Option<Rule> {
    let checks = check::choose(&whole.checks, &[]);
    let is_same = (whole.end, whole.dull) == (control.end, control.dull)
        && checks.iter().all(|one| control.checks.contains(one));
    // Many ways lead to an error, to nothing or to a truth value.
    let is_coarse =
        whole.end != End::Well || whole.dull || checks.iter().all(|one| one.kind == "bool");
    match rule {
        _ if !is_same => None,
        Rule::IdleStep if whole.path != control.path && is_coarse => Some(Rule::IdleOption),
        // All that a handler's setting is for shows in its response.
        Rule::UnusedInput if whole.path != control.path => {
            (whole.status > 0).then_some(Rule::IdleOption)
        }
        _ => Some(rule),
    }
}

/// Whether a response shows that the data behind it was left out.
fn is_blank_body(check: &Check) -> bool {
    let body = check.want.replace('\\', "");
    check.is_body() && body.contains("\":\"\"")
}

/// Whether bytes are a text with a stray byte in it, and neither one nor plain data.
fn is_mangled(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_err()
        && 3 * bytes
            .iter()
            .filter(|one| one.is_ascii_graphic() || one.is_ascii_whitespace())
            .count()
            >= 2 * bytes.len()
}

impl Supply<'_> {
    fn rules(&self, call: &Value, reply: &Reply) -> Rules {
        let (analysis, callee) = (&self.package.analysis, call.callee().unwrap_or(0));
        let results = &self.callee(callee).results;
        let is_nameless = |name: &String| !analysis.globals.contains_key(name);
        // A function with a result may only be filling a cache, if that is all that it changes.
        let is_lasting = |name: &String| is_nameless(name) || !analysis.renewals.contains_key(name);
        let is_shared = |one: &Value| {
            one.callee().is_some_and(|one| reply.touched.contains(&self.callee(one).code))
        };
        let leaves_marks = reply.changed.iter().any(is_nameless)
            || !reply.touched.is_empty() && call.preparations().any(is_shared)
            || reply.touched.iter().any(is_lasting)
                && (reply.touched.len() > 1 || results.is_empty());
        match reply.end {
            End::Crash => return Rules::only(Rule::Crash),
            _ if leaves_marks => return Rules::only(Rule::Outside),
            End::Well | End::Error | End::Panic => {}
            _ => return Rules::only(Rule::Unfinished),
        }
        // A call on an interface may go to another type's method.
        let own = self.declared(callee).map(|function| function.counter);
        // It shows only that nothing has set a variable or a field yet.
        let is_unset = reply.dull
            && (call.parts.is_empty()
                || reply.checks.iter().any(|one| one.want == "\"\"")
                    && call.parts.iter().all(is_blank))
            && results.iter().all(|&kind| self.kinds()[kind].is_basic());
        let is_inner = self.is_inner(call);
        let has_failed = reply.end != End::Well;
        let of_texts = self.lexicon.rules(self.prose(call));
        let chosen = check::choose(&reply.checks, &[]);
        // That a change went well says nothing of what it was.
        let is_receipt = |check: &&Check| check.how == How::Ok || self.is_byte_count(call, check);
        // Its callers have not been seen to pass this, so it must at least do the helper's job.
        let is_helper = self.declared(callee).is_some_and(|one| self.is_helper(one));
        // That nothing has changed is worth a test only where the function says why.
        let is_idle = results.is_empty()
            && reply.dull
            && reply.hits().all(|(counter, _)| self.exit(callee, counter).is_none());
        // What a constructor has made of its settings shows only once that is used.
        let is_opaque = results.first().is_some_and(|&kind| {
            self.kinds()[self.base(kind)].has_private_fields()
                && self.changers[kind].iter().any(|&one| {
                    self.callee(one).parameters.iter().any(|&given| self.is_request(given))
                })
        });
        let has_callback = call.parts.iter().any(|part| matches!(part.shape, Shape::Callback(_)));
        let is_given = |one: &&Value| {
            one.callee()
                .map(|one| self.callee(one))
                .is_some_and(|one| one.is_prop || one.is_wire || one.is_adapter)
        };
        let preparations = call.preparations().filter(|one| !is_given(one));
        let rules = Rules::of([
            (Rule::Unfinished, reply.leaks && call.all().into_iter().any(|one| self.is_brief(one))),
            (Rule::WrongFunction, reply.hits().all(|(counter, _)| Some(counter) != own)),
            (Rule::Garbage, is_inner && self.has_innards(call) || self.is_impossible(call)),
            (Rule::Garbage, self.has_bad_wire(call, ROOT)),
            (Rule::WrongFunction, self.has_stray_handler(call)),
            (Rule::Misfit, self.has_twin_handlers(call)),
            (Rule::ShowsLittle, self.is_untouched(call, &chosen)),
            (Rule::Hole, chosen.iter().any(|one| one.is_body() && one.want.starts_with("\"null"))),
            (Rule::OutOfForm, !has_failed && reply.status < 400 && self.has_odd_header(call)),
            (Rule::OutOfForm, self.has_stray_body(call)),
            (Rule::ShowsNothing, reply.rank == 0),
            (Rule::ShowsLittle, reply.rank < SECONDARY || is_unset),
            (Rule::ShowsLittle, is_helper && (reply.dull || reply.end != End::Well)),
            (Rule::ShowsLittle, has_callback && reply.dull && reply.rank < PRIMARY),
            (Rule::ShowsLittle, is_idle),
            (Rule::ShowsLittle, is_opaque && !has_failed && chosen.iter().all(|one| one.is_dull())),
            (Rule::ShowsLittle, !reply.dull && !chosen.is_empty() && chosen.iter().all(is_receipt)),
            (Rule::PinsPrivate, reply.private && self.has_surface),
            (Rule::Miscast, reply.garbled || call.texts().any(is_mangled)),
            (
                Rule::Hole,
                chosen.iter().any(|one| one.kind == "string" && self.has_hole(call, &one.want)),
            ),
            // How the arguments of a helper belong together is known only to its callers.
            (Rule::Misfit, self.is_misfit(call) || is_helper && call.parts.len() > 1),
            (Rule::PrivateHelper, is_inner),
            (Rule::UnlikeExamples, self.has_odd_value(call, ROOT)),
            (Rule::TooLarge, reply.status == 0 && chosen.iter().any(|one| one.how == How::Prefix)),
            (Rule::OutOfForm, !has_failed && self.is_out_of_form(call, ROOT)),
            (Rule::Doubtful, preparations.count() > MOST_PREPARATIONS[usize::from(reply.dull)]),
            (Rule::Fails, has_failed || reply.status >= 400),
            (Rule::SideEffect, reply.changed.len() + reply.touched.len() > 0),
            (Rule::DullResult, reply.dull || chosen.iter().any(|one| is_blank_body(one))),
        ]);
        rules.and(if has_failed { of_texts.without(Rule::StrangeText) } else { of_texts })
    }

    /// Whether it says only that all of a text was taken, as the result of `Write` does.
    pub fn is_byte_count(&self, call: &Value, check: &Check) -> bool {
        let is_size = |part: &Value| matches!(&part.shape, Shape::Text(text) if check.want == text.len().to_string());
        call.callee().is_some_and(|one| self.callee(one).code.starts_with("Write"))
            && check.key() == "r0 $"
            && call.parts.iter().any(is_size)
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
        self.suspect(call, FindingKind::Crash, format!("panics with {}", clip(&reply.message, 200)))
    }

    fn suspect(&self, call: &Value, kind: FindingKind, message: String) -> Option<Suspicion> {
        self.is_reasonable(call).then_some(Suspicion { kind, message, expected: None })
    }
}
