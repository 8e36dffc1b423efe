//! Says which rules apply to a run that has met the outside.

use super::requests::{PARAMETERS, UNKNOWN_ID};
use super::{Act, Fact, Sight, time};
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::observation::Observation;
use crate::language::js::probe::program::{Program, Site, Step};
use crate::language::js::probe::seen::Seen;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;
use crate::probe::{Rule, Rules};

/// What a text or a number in a path, or a header, costs.
const PLAIN: u32 = 16;

impl Step {
    /// What an act's argument costs, where that is not what it would in a call.
    pub fn cost_of(&self, place: usize) -> Option<u32> {
        match (self.act()?, self.arguments.get(place)?) {
            (Act::Request | Act::Render, Value::Object(fields)) if fields.is_empty() => Some(0),
            (Act::Request, Value::Object(fields)) if place == PARAMETERS => {
                let is_usual = |one: &Value| {
                    matches!(one, Value::Var(_))
                        || [Some(1.0), Some(UNKNOWN_ID)].contains(&one.as_number())
                };
                fields.iter().all(|(_, one)| is_usual(one)).then_some(PLAIN)
            }
            (Act::Variable, Value::Undefined) => Some(PLAIN),
            (Act::Variable, Value::Text(text)) if text.contains(['{', '\n']) => Some(8 * PLAIN),
            (Act::Wait, time) => Some(time::cost(time.as_number()? as i64)),
            _ => None,
        }
    }
}

impl Knowledge {
    pub fn of_outside(&self, program: &Program, seen: &Observation, sight: &Sight) -> Rules {
        let (last, stubs) = (program.last(), program.stubs());
        let status = sight.status().unwrap_or(0);
        let is_unanswered = |(number, site): (usize, &Vec<usize>)| {
            sight.calls(number) > 0
                && program.get(site).parts().is_empty()
                && matches!(self.type_at(program, site), Some(Type::Method(result)) if *result != Type::Undefined)
        };
        let is_idle = |(number, site): (usize, &Vec<usize>)| {
            sight.calls(number) == 0
                && (site.len() == 2 || !program.get(&site[..site.len() - 1]).is_fake())
        };
        // A hook wants a value of a function that it calls as it renders.
        let is_mute = |(number, site): (usize, &Vec<usize>)| {
            let is_asked = match program.0[site[0]].act() {
                Some(Act::Hook) => sight.asked.get(number).is_some_and(|asked| asked.1.is_none()),
                // So does a setter, of the function that it is given.
                Some(Act::Invoke) => sight.shown.iter().any(|(_, seen)| seen.is_undefined()),
                _ => false,
            };
            sight.calls(number) > 0
                && is_asked
                && site.len() == 2
                && program.get(site).parts().is_empty()
        };
        let is_shared =
            matches!(last.receiver, Value::Var(at) if program.0[at].act() == Some(Act::Server));
        // What a test has not made itself, other tests may need.
        let harms = |step: &Step| {
            step.writes()
                && step.arguments[PARAMETERS].parts().last().is_some_and(|id| id.stands_alone())
        };
        let is_harm = is_shared
            && stubs.is_empty()
            && program
                .0
                .iter()
                .enumerate()
                .any(|(at, step)| harms(step) && (status < 400 || at + 1 < program.0.len()));
        let is_quiet = sight.is_quiet();
        // That nothing comes of a wait, or of an event after the end, is worth knowing.
        let is_deed = match last.act() {
            Some(Act::Fire) => !program.does(Act::Unmount),
            Some(act) => act > Act::Render,
            None => program.does(Act::Wait) && !seen.value.tells(),
        };
        let is_nan = |(_, seen): &(Fact, Seen)| matches!(seen, Seen::Code(code) if code == "NaN");
        // That a callback's error comes out again says nothing, unless the code has tried once more.
        let is_passed_on = |(number, site): (usize, &Vec<usize>)| {
            site.len() == 2
                && !program.0[site[0]].is_scene()
                && sight.calls(number) == 1
                && program.get(site).parts().iter().any(|one| one.is_error())
        };
        let fails = |site: &Site| program.get(site).parts().iter().any(|one| one.is_error());
        let is_hasty = |(site, value): &(Site, &Value)| {
            value.as_number().is_some_and(|time| time < time::SHORTEST || time.fract() != 0.0)
                && time::is_span(&self.name_at(program, site))
        };
        Rules::of([
            (Rule::Garbage, seen.threw && stubs.iter().enumerate().any(is_passed_on)),
            (Rule::Garbage, seen.threw && program.rendering().is_some() && stubs.iter().any(fails)),
            (Rule::OutOfForm, program.sites().iter().any(is_hasty)),
            (Rule::Outside, is_harm),
            (Rule::Misfit, self.is_misnested(program)),
            (Rule::BreaksTypes, stubs.iter().enumerate().any(is_unanswered)),
            (Rule::Garbage, sight.shown.iter().any(is_nan)),
            (Rule::Doubtful, status >= 500 && !program.has(Value::is_error)),
            (Rule::Fails, status >= 400),
            (Rule::DullResult, is_quiet && last.act().is_some()),
            (Rule::IdleAct, is_quiet && is_deed),
            (Rule::Miscast, stubs.iter().enumerate().any(is_mute)),
            (Rule::IdleCallback, stubs.iter().enumerate().any(is_idle)),
        ])
    }
}
