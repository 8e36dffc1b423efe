//! The literals of a program, and whether each is of a kind that its place is for.

use std::collections::HashSet;

use crate::language::js::probe::builtins;
use crate::language::js::probe::code::{self, Names};
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::parameter::{self, Parameter};
use crate::language::js::probe::program::{Program, Site, Step};
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::{Then, Value};
use crate::probe::text::WORDS;
use crate::probe::{Edit, INHERITED, Leaf, Plainness, Rule};

/// With one of these, a call is a misuse.
const MISUSES: [Rule; 5] =
    [Rule::BreaksTypes, Rule::Misfit, Rule::MissingArgument, Rule::UnusedInput, Rule::Garbage];

const BARE: &str = "Object.assign(Object.create(null), ";
const NO_DATE: &str = "new Date(NaN)";

const MOST_ITEMS: usize = 40;
const LONGEST_TEXT: usize = 600;

impl Knowledge {
    /// Whether examples pass values of so many kinds there that any data will do.
    fn is_open(&self, program: &Program, site: &[usize]) -> bool {
        let parameters = self.parameters_of(&program.0[site[0]], &[]).unwrap_or_default();
        let shown = self.evidence.shown(self.slot_at(program, site));
        let kinds = HashSet::<_>::from_iter(shown.iter().map(Value::sort));
        kinds.len() > 2
            || parameter::at(&parameters, site[1])
                .is_some_and(|one| one.declared && one.ty == Type::Any)
            || site.len() > 2 && self.is_open(program, &site[..site.len() - 1])
    }

    /// Whether the types or the examples let a value of this kind stand there.
    fn vouches(&self, program: &Program, site: &[usize], value: &Value) -> bool {
        let (slot, step) = (self.slot_at(program, site), &program.0[site[0]]);
        let (shown, declared) = (self.evidence.shown(slot), self.type_at(program, site));
        let plain = if is_bare(value) { &Value::Object(Vec::new()) } else { value };
        match (value, &declared) {
            (Value::Var(maker), Some(ty)) => {
                let is_ours = |one: &Type| match self.types.open(one) {
                    Type::Named(class) => !builtins::has_class(class),
                    other => matches!(other, Type::Record(_)),
                };
                let choices =
                    if let Type::OneOf(all) = ty { &all[..] } else { std::slice::from_ref(ty) };
                return program.0[*maker].target().is_some()
                    && choices.iter().any(is_ours)
                    && !self.types.wants_data(ty);
            }
            // A method often takes another of its own kind.
            (Value::Var(maker), None) => {
                let Value::Var(own) = step.receiver else {
                    return self.passes_result(step, site[1]);
                };
                return program.0[own].callee == program.0[*maker].callee && site.len() == 2;
            }
            (Value::Code { class: "Object", .. }, _) if !is_bare(value) => {
                return shown.contains(value);
            }
            _ if value.kind() == "function" => {
                let calls_on = matches!(value, Value::Spy { then: Then::Next, .. })
                    || matches!(value, Value::Code { code, .. } if code.starts_with("(resolve"));
                let is_typed = declared.is_some_and(|ty| {
                    matches!(&ty, Type::Callback(_, result) if matches!(**result, Type::Bool | Type::Undefined))
                        && self.types.allows(&ty, value)
                });
                return shown.contains(value) || is_typed && !calls_on;
            }
            (_, Some(ty)) => return self.types.allows(ty, plain),
            _ if self.evidence.shows_kind(slot, plain.kind())
                && shown.iter().any(|one| one.sort() == plain.sort()) =>
            {
                return true;
            }
            // What suits another parameter of that name is no proof against the function's own body.
            (Value::Null | Value::Number(_) | Value::Bool(_), _)
                if site.len() == 2
                    && (*value == Value::Null || self.wants_fields(step, site[1])) =>
            {
                return false;
            }
            _ if shown.iter().any(|one| one.sort() == plain.sort()) => return true,
            _ if self.is_open(program, site) => return *value != Value::Undefined,
            // Code that asks for the class of a value is ready for the language's own.
            _ if matches!(value, Value::Code { class: "Date", .. }) => {
                return self.evidence.may_take(self.slot_at(program, &site[..2]), "");
            }
            _ => {}
        }
        let parameters = self.parameters_of(step, &[]).unwrap_or_default();
        let guess = parameter::at(&parameters, site[1]).map(|one| &one.ty);
        let is_scalar = matches!(value, Value::Text(_) | Value::Number(_));
        match (guess, site.len()) {
            // A record that is only data may hold more than its example does.
            (_, 3..) if slot.is_item && !slot.is_listed => {
                is_scalar || ["object", "boolean"].contains(&plain.kind())
            }
            _ if !shown.is_empty() => false,
            (_, 3..) if slot.is_field() => slot.kind == Some(value.kind()),
            (Some(Type::Any), 3) => value.kind() == "string" && self.is_unexplained(step),
            (Some(Type::Any), 2) if value.kind() == "array" => self.is_unexplained(step),
            (Some(Type::List(item)), 3) => {
                is_scalar && self.types.allows(item, value) && self.is_unexplained(step)
            }
            (Some(ty), 2) => {
                *value != Value::Null
                    && (*ty != Type::Any && self.types.allows(ty, plain)
                        || *ty == Type::Any
                            && value.kind() == "string"
                            && self.is_unexplained(step))
            }
            _ => false,
        }
    }

    /// Whether the body reads fields of an argument, or a method hands it on to another that may.
    fn wants_fields(&self, step: &Step, place: usize) -> bool {
        let parameters = self.parameters_of(step, &[]).unwrap_or_default();
        parameter::at(&parameters, place).is_some_and(|one| {
            matches!(one.ty, Type::Record(_))
                || one.ty == Type::Any && step.receiver != Value::Undefined
        })
    }

    /// Whether it passes as many arguments as an example does, or else as the function seems to need.
    fn is_complete(&self, step: &Step) -> bool {
        let parameters = self.parameters_of(step, &[]).unwrap_or_default();
        let is_needed = |(place, one): &(usize, &Parameter)| {
            !(one.optional || *place > 0 && one.may_lack && !one.declared)
        };
        let needed =
            parameters.iter().enumerate().rfind(is_needed).map_or(0, |(place, _)| place + 1);
        let fewest = step.target().and_then(|one| self.evidence.fewest.get(&one));
        step.arguments.len() >= fewest.map_or(needed, |fewest| needed.min(*fewest))
    }

    /// Whether it calls a function that no example shows, so that a guess is all there is.
    fn is_unexplained(&self, step: &Step) -> bool {
        step.target().is_some_and(|one| {
            self.targets[one].is_free() && !self.evidence.fewest.contains_key(&one)
        })
    }

    /// Whether an example passes an earlier call's result there.
    fn passes_result(&self, step: &Step, place: usize) -> bool {
        let mut all = self.examples.iter().map(Program::last);
        all.any(|one| {
            one.callee == step.callee && matches!(one.arguments.get(place), Some(Value::Var(_)))
        })
    }

    pub(super) fn plainness(&self, program: &Program) -> Option<Plainness> {
        let is_outside = |one: &Value| one.is_fresh() || *one == Value::Done;
        if program.is_staged() || code::files(program).is_some() || program.has(is_outside) {
            return None;
        }
        let (reading, is_example) = (self.read(program, &[]), self.examples.contains(program));
        // Such a call could bear on the last only through the state of a module.
        let is_idle = |at: usize| program.0[at].uses().count() == 0 && !program.is_used(at);
        let is_misuse = !is_example && (0..program.0.len() - 1).any(is_idle)
            || reading.breaks_types
            || reading.wrong > 0
            || MISUSES.iter().any(|rule| reading.rules.has(*rule));
        let sites = program.sites();
        let options =
            Vec::from_iter(sites.iter().filter(|(site, _)| self.is_option(program, site)));
        (!is_misuse).then(|| Plainness {
            is_typed: reading.is_typed,
            is_strange: reading.rules.has(Rule::StrangeText),
            has_options: !options.is_empty(),
            is_tuned: sites.iter().any(|(_, value)| value.kind() == "function")
                || options.iter().any(|(site, value)| self.is_lossy(program, site, value)),
            cost: reading.cost,
            is_example,
            is_entangled: !is_example && program.is_entangled(),
            is_vouched: is_example
                || program.0.iter().all(|step| self.is_complete(step))
                    && sites.iter().all(|(site, value)| self.vouches(program, site, value)),
            is_garbled: reading.rules.has(Rule::GarbledText),
        })
    }

    /// The key that a value stands under, and whether the code knows it by name.
    pub(super) fn field_at<'p>(
        &self,
        program: &'p Program,
        site: &[usize],
    ) -> Option<(&'p str, bool)> {
        let (place, around) = site.split_last().filter(|_| site.len() > 2)?;
        let key = program.get(around).key(*place)?;
        Some((key, key.len() > 2 && self.evidence.is_field(key) && !INHERITED.contains(&key)))
    }

    /// The site of a key is that of its value.
    pub(super) fn leaves(&self, program: &Program) -> Vec<(Site, Leaf)> {
        let mut all = Vec::new();
        for (site, value) in program.sites() {
            let leaf = match value {
                Value::Text(text) => Some(Leaf::Text(text.to_string())),
                Value::Number(bits) => Some(Leaf::Number(f64::from_bits(*bits))),
                Value::Array(items) => Some(Leaf::List(items.len())),
                Value::Object(fields) => Some(Leaf::Record(fields.len())),
                Value::Null => Some(Leaf::Null),
                _ if is_bare(value) => Some(Leaf::Bare),
                Value::Code { class: "Date", code } => Some(Leaf::Date(**code != *NO_DATE)),
                _ => None,
            };
            all.extend(leaf.map(|leaf| (site.clone(), leaf)));
            let key = self.field_at(program, &site).filter(|(_, is_known)| !is_known);
            all.extend(key.map(|(key, _)| (site, Leaf::Key(key.to_owned()))));
        }
        all
    }

    pub(super) fn edit(&self, program: &Program, leaf: usize, edit: &Edit) -> Option<Program> {
        let (site, _) = self.leaves(program).into_iter().nth(leaf)?;
        let old = program.get(&site);
        let filler = |site: &Site| {
            let item = self.evidence.inside(self.slot_at(program, site), None);
            self.evidence.shown(item).first().cloned().unwrap_or(Value::number(2.0))
        };
        let new = match edit {
            Edit::Set(Leaf::Key(key)) => {
                let (mut changed, (place, around)) = (program.clone(), site.split_last()?);
                let Value::Object(fields) = changed.at(around) else { return None };
                fields.iter().all(|(other, _)| **other != **key).then_some(())?;
                fields[*place].0 = key.as_str().into();
                return Some(changed);
            }
            Edit::Set(Leaf::Text(text)) if text.len() > LONGEST_TEXT => return None,
            Edit::Set(Leaf::Text(text)) => Value::text(text),
            Edit::Set(Leaf::Number(number)) => Value::number(*number),
            Edit::Set(Leaf::Integer(number)) => Value::number(*number as f64),
            Edit::Set(Leaf::Null) => Value::Null,
            Edit::Set(Leaf::Bare)
                if !old.stands_alone() || program.has(|one| matches!(one, Value::Spy { .. })) =>
            {
                return None;
            }
            Edit::Set(Leaf::Bare) => {
                let code = format!("{BARE}{})", Names::NONE.value(old));
                return Some(program.with(&site, Value::code("Object", &code)));
            }
            Edit::Set(Leaf::Record(1..)) if let Value::Code { code, .. } = old => {
                self.value_in(code.strip_prefix(BARE)?.strip_suffix(')')?)?
            }
            Edit::Set(Leaf::Date(is_valid)) => {
                Value::code("Date", if *is_valid { "new Date(0)" } else { NO_DATE })
            }
            Edit::Set(Leaf::List(length)) => Value::Array(vec![filler(&site); *length]),
            Edit::Set(Leaf::Record(0)) => Value::Object(Vec::new()),
            Edit::Set(Leaf::Record(_)) => Value::Object(vec![("a".into(), Value::text(WORDS[0]))]),
            Edit::Pick(places) if places.len() > MOST_ITEMS => return None,
            Edit::Pick(places) => Value::Array(
                places
                    .iter()
                    .map(|&at| old.parts().get(at).copied().cloned())
                    .collect::<Option<_>>()?,
            ),
            Edit::Nest(keys) => keys
                .iter()
                .rfold(old.clone(), |inner, key| Value::Object(vec![((*key).into(), inner)])),
            Edit::Pump(pump) => return Some(program.with(&site, Value::text(&pump.text()))),
        };
        let changed = program.with(&site, new);
        // One of a few words that a type lists is no text like any other.
        let is_allowed = match self.type_at(program, &site) {
            Some(ty) => self.types.allows(&ty, changed.get(&site)),
            None => {
                old.kind() == changed.get(&site).kind()
                    || *old == Value::Null
                    || self.vouches(&changed, &site, changed.get(&site))
            }
        };
        is_allowed.then_some(changed)
    }
}

fn is_bare(value: &Value) -> bool {
    matches!(value, Value::Code { code, .. } if code.starts_with(BARE))
}
