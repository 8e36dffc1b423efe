//! A reader expects each part of a test to matter. A control is the same program without one part.

use super::knowledge::Knowledge;
use super::parameter::{self, Parameter};
use super::program::{Program, Step, Value};
use super::seen::Observation;
use super::types::Type;

/// The part that a control lacks. If nothing changes without it, the later ones are the worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// An option with a value that the package knows.
    Option,
    /// Any other option, or an argument that may be left out.
    Filler,
    /// A call whose result is not used, or a spare argument of an earlier call.
    Call,
    /// Such a call that earns goals.
    SetUp,
}

impl Part {
    /// Much input gives the same error or the same truth value, so those say nothing of a value.
    pub fn is_idle(self, whole: &Observation, control: &Observation) -> bool {
        let is_coarse = whole.threw || whole.value.kind() == Some("boolean");
        whole == control && (self >= Self::Call || !is_coarse)
    }
}

impl Knowledge {
    /// Only a close look is worth more than one control.
    pub fn controls(&self, program: &Program, closely: bool) -> Vec<(Part, Program)> {
        let mut all = Vec::from_iter(program.without_set_up().map(|less| (Part::SetUp, less)));
        if !closely || self.whole_examples.contains(program) {
            return all;
        }
        let last = program.0.len() - 1;
        for step in (0..last).filter(|&step| !program.is_used(step) && !program.is_set_up(step)) {
            all.push((Part::Call, program.without(step, &Value::Undefined)));
        }
        for (site, value) in program.sites().into_iter().filter(|(site, _)| site.len() == 2) {
            let (step, place) = (&program.0[site[0]], site[1]);
            let parameters = self.parameters_of(step, &[]).unwrap_or_default();
            let parameter = parameter::at(&parameters, place);
            match value {
                Value::Object(fields) if place > 0 || parameter.is_some_and(|one| one.optional) => {
                    for (gone, (key, field)) in fields.iter().enumerate().take(4) {
                        let less = Value::Object([&fields[..gone], &fields[gone + 1..]].concat());
                        all.push((self.part(field, Some(key)), program.with(&site, less)));
                    }
                }
                // Nothing else says how many arguments an unlisted method takes.
                Value::Var(_) if place > 1 && step.target().is_none() => {
                    all.push((Part::Filler, program.with(&site, Value::Undefined).settle()));
                }
                _ if is_filler(step, place, parameter) => {
                    let part = if site[0] == last { self.part(value, None) } else { Part::Call };
                    all.push((part, program.with(&site, Value::Undefined)));
                }
                _ => {}
            }
        }
        all
    }

    /// `key` is that of the option which has the value.
    fn part(&self, value: &Value, key: Option<&str>) -> Part {
        // A word that the package knows may be another option's.
        let is_stray =
            value.kind() == "string" && key.is_some_and(|key| !self.words.gives(key, value));
        let is_known = matches!(value, Value::Bool(_))
            || self.words.shows(value) && !matches!(value, Value::Undefined | Value::Number(_))
            || value.kind() == "string" && self.constants.contains(value);
        if is_known && !is_stray { Part::Option } else { Part::Filler }
    }
}

/// Whether it is a literal that nothing asks for.
fn is_filler(step: &Step, place: usize, parameter: Option<&Parameter>) -> bool {
    let value = &step.arguments[place];
    let is_literal =
        matches!(value, Value::Number(_) | Value::Text(_) | Value::Bool(_) | Value::Array(_));
    let is_spare = parameter.is_none_or(|one| one.ty == Type::Any);
    let keeps_a_place =
        place + 1 < step.arguments.len() && parameter.is_some_and(|one| !one.optional);
    let is_subject = place == 0 && step.receiver == Value::Undefined;
    step.target().is_some()
        && !is_subject
        && value.stands_alone()
        && is_literal
        && is_spare
        && !keeps_a_place
}
