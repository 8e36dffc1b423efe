//! Takes from a program what later ones can use: ways to make objects, and values that worked.

use std::rc::Rc;

use super::evidence::Reading;
use super::program::{Callee, Program};
use super::value::Value;
use super::{Notes, Probe};
use crate::probe::{Grade, Role, Rule, Trace};

/// What a way to make an object costs more if its program is not sound.
const DOUBT: u32 = 160;

impl Probe<'_> {
    /// True if the code has been seen to read some parameter or field in a way that is news.
    pub(super) fn learn_readings(&mut self, program: &Program, notes: &Notes) -> bool {
        let mut is_news = false;
        for (seen, reading) in notes.hints.iter().filter_map(|hint| hint.reading()) {
            let is_it = |text: &str| match reading {
                Reading::File => text.len() > 2 && seen.starts_with(text.trim_start_matches("./")),
                Reading::Text(_) => text.len() > 2 && seen == text,
            };
            let mut sites = program.sites();
            sites.retain(|(_, value)| value.as_text().is_some_and(|text| is_it(text)));
            if let [(site, _)] = &sites[..] {
                let slot = self.known.slot_at(program, site);
                is_news |= !slot.is_item && self.known.evidence.note_reading(slot, reading);
            }
        }
        is_news
    }

    pub(super) fn learn_values(&mut self, program: &Program, trace: &Trace, notes: &Notes) {
        let (last, known) = (program.last(), &mut self.known);
        known.outside.note_needs(
            trace.function,
            known.targets[trace.function].name(),
            &notes.hints,
        );
        if let Some(seen) =
            notes.staged.as_ref().filter(|_| trace.succeeded && trace.grade() == Grade::Sound)
        {
            known.outside.note_creation(program, &seen.sight());
        }
        known.deferring.extend(last.target().filter(|_| notes.defers));
        let is_helper = known.targets[trace.function].role == Role::Helper;
        // To show nothing is no fault in a way to make or to fill an object.
        let rules = [Rule::ShowsNothing, Rule::ShowsLittle]
            .into_iter()
            .fold(trace.rules, |all, one| all.without(one));
        let grade = if is_helper { rules.without(Rule::WrongFunction) } else { rules }.grade();
        let shared = Rc::new(program.clone());
        // One that waits for ever may be waiting for another's last call.
        if grade <= Grade::Odd || grade == Grade::Unfit {
            known.note_sequel(&shared);
        }
        if grade > Grade::Misused || !trace.succeeded {
            return;
        }
        if let Some(target) = last.target() {
            if trace.grade() <= Grade::Odd {
                known.mute.remove(&target);
                known.telling.insert(target);
                self.has_learned |= notes.gave
                    && known.giving.insert(target)
                    && known.silences.get(&target) > Some(&0);
            } else if matches!(last.callee, Callee::Function { construct: false, .. })
                && notes.shapes.last() == Some(&None)
                && !known.telling.contains(&target)
            {
                known.mute.insert(target);
            }
            *known.silences.entry(target).or_default() += u32::from(notes.is_opaque);
            known.chaining.extend(notes.gave_itself.then_some(target));
            if grade == Grade::Sound && last.is_call() && !last.arguments.is_empty() {
                known.note_arguments(target, &last.arguments);
            }
            if let Some(Some(shape)) = notes.shapes.last()
                && (shape.signature.is_some() || shape.server.is_some())
            {
                known.curried.insert(target, shape.clone());
            }
        }
        let receiver = last.uses().next().filter(|step| last.receiver == Value::Var(*step));
        let receiver = receiver.filter(|_| last.act().is_none() || last.writes());
        for step in receiver.into_iter().chain([program.0.len() - 1]) {
            if let Some(Some(shape)) = notes.shapes.get(step)
                && !program.has(|value| *value == Value::Done)
            {
                let cost = trace.reading + DOUBT * grade as u32 + known.detour(last);
                known.note_maker(shape, cost, Value::Graft(shared.clone(), step));
            }
        }
        for (place, value) in last.arguments.iter().enumerate().filter(|_| grade == Grade::Sound) {
            let slot = known.slot_at(program, &[program.0.len() - 1, place]);
            match value {
                Value::Var(step) => {
                    let made = Program(program.0[..=*step].to_vec()).settle();
                    let result = made.0.len() - 1;
                    known.evidence.note_worked(slot, &Value::Graft(made.into(), result));
                }
                _ => known.evidence.note_worked(slot, value),
            }
        }
    }
}
