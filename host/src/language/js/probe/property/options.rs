//! The options of a call: which they are, which may ask for a loss, and others in their place.

use crate::language::js::probe::generate::Generator;
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::mutate::bounded;
use crate::language::js::probe::parameter::{self, Parameter};
use crate::language::js::probe::program::Program;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;

/// An option with one of these in its name may ask for something to be lost.
const LOSSY: [&str; 26] = [
    "skip",
    "strip",
    "ignore",
    "omit",
    "trim",
    "sort",
    "safe",
    "raw",
    "loose",
    "case",
    "round",
    "precision",
    "digits",
    "decimal",
    "limit",
    "depth",
    "max",
    "length",
    "compact",
    "remove",
    "drop",
    "only",
    "parse",
    "coerce",
    "prefix",
    "suffix",
];

fn is_for_options(parameter: &Parameter) -> bool {
    let name = parameter.name.to_lowercase();
    ["opt", "config", "setting"].iter().any(|word| name.starts_with(word))
        || ["options", "opts", "config", "settings"].iter().any(|word| name.ends_with(word))
}

impl Knowledge {
    pub(super) fn is_option(&self, program: &Program, site: &[usize]) -> bool {
        let parameters = self.parameters_of(&program.0[site[0]], &[]).unwrap_or_default();
        parameter::at(&parameters, site[1]).is_some_and(|one| {
            is_for_options(one) || site[1] > 0 && one.optional && !one.rest && site.len() > 2
        })
    }

    /// Whether the value of an option may ask for a loss: it switches something off, its name says
    /// so, or it is a text that the package does not know.
    pub(super) fn is_lossy(&self, program: &Program, site: &[usize], value: &Value) -> bool {
        let key = self.field_at(program, &site[..site.len().min(3)]);
        let key = key.map(|(key, _)| key.to_lowercase()).unwrap_or_default();
        let is_known = || {
            self.evidence.shown(self.slot_at(program, site)).contains(value)
                || self.constants.contains(value)
                || self.type_at(program, site).is_some_and(|ty| ty != Type::Text)
        };
        match value {
            Value::Array(_) | Value::Object(_) => false,
            _ if LOSSY.iter().any(|word| key.contains(word)) => true,
            Value::Bool(truth) => !truth,
            Value::Number(bits) => f64::from_bits(*bits) < 1.0,
            Value::Text(_) => !is_known(),
            _ => true,
        }
    }

    pub(super) fn without_options(&self, program: &Program) -> Option<Program> {
        let mut bare = program.clone();
        for step in bare.0.iter_mut().filter(|one| one.is_call()) {
            let parameters = self.parameters_of(step, &[]).unwrap_or_default();
            let is_spare = |one: &Parameter| {
                !one.rest && (one.optional || one.may_lack && !one.declared || is_for_options(one))
            };
            let needed = parameters.iter().rposition(|one| !is_spare(one));
            step.arguments.truncate(needed.map_or(1, |last| match parameters[last].rest {
                true => usize::MAX,
                false => last + 1,
            }));
        }
        (bare != *program).then(|| bare.settle())
    }
}

impl Generator<'_> {
    pub(super) fn with_option(&mut self, program: &Program, donor: &Program) -> Option<Program> {
        let known = self.known;
        let places = program.0.iter().enumerate().filter_map(|(number, step)| {
            let parameters = known.parameters_of(step, &[])?;
            let place = parameters.iter().position(is_for_options)?;
            (place <= step.arguments.len()).then_some((number, place))
        });
        let (number, place) = self.random.choice(Vec::from_iter(places))?;
        let callee = &program.0[number].callee;
        let theirs = donor.0.iter().find(|one| one.callee == *callee);
        let Value::Object(mut fields) = (match theirs.and_then(|one| one.arguments.get(place)) {
            Some(theirs) if self.chance(70) => theirs.clone(),
            _ => self.argument(callee, "", place),
        }) else {
            return None;
        };
        fields.retain(|(_, value)| value.stands_alone() && value.kind() != "function");
        // Some options have no effect alone.
        let fields = if self.chance(25) { fields } else { vec![self.random.choice(fields)?] };
        let mut tuned = program.clone();
        match tuned.0[number].arguments.get_mut(place) {
            Some(Value::Object(own)) => {
                own.retain(|(key, _)| fields.iter().all(|(other, _)| other != key));
                own.extend(fields);
            }
            Some(_) => return None,
            None => tuned.0[number].arguments.push(Value::Object(fields)),
        }
        bounded(tuned)
    }
}
