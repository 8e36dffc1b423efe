//! Signs that a program is not one that a person would write, though it is no nonsense.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::knowledge::{Knowledge, Shape};
use super::parameter;
use super::program::{Callee, Program, Step, Then, Value};
use super::seen::{How, Observation, Seen};
use super::types::Type;
use super::values::FUNCTIONS;

/// Whether it is a function that leaves a caller who wants an answer with `undefined`.
fn gives_nothing(value: &Value) -> bool {
    matches!(value, Value::Spy { then: Then::Nothing, .. } | Value::Done)
        || matches!(value, Value::Code { code, .. } if **code == *FUNCTIONS[0])
}

/// Whether chance has put into it what nobody types: an invisible character, or a bracket that
/// closes none, among other things.
fn is_garbled(text: &str) -> bool {
    let is_invisible = |c: char| (c.is_control() || c.is_whitespace()) && !" \n\r\t".contains(c);
    let closes_none = [('(', ')'), ('[', ']'), ('{', '}')].iter().any(|&(opening, closing)| {
        text.find(closing).is_some_and(|at| !text[..at].contains(opening))
    });
    let kinds = BTreeSet::from_iter(text.chars().filter(|c| !c.is_alphanumeric())).len();
    (text.contains(is_invisible) || closes_none) && kinds > 1
}

fn listens_for_no_name(step: &Step) -> bool {
    matches!(&step.callee, Callee::Member { key, target: None, .. } if &**key == "on")
        && !matches!(step.arguments[..], [Value::Text(_), _])
}

impl Knowledge {
    /// `kinds` are those of the steps' results.
    pub fn reads_oddly(&self, program: &Program, kinds: &[String]) -> bool {
        let is_function = |value: &Value| match value {
            Value::Var(step) => kinds.get(*step).is_some_and(|kind| kind.starts_with('(')),
            other => matches!(other, Value::Spy { .. } | Value::Done),
        };
        let has_odd_part = |value: &Value| match value {
            Value::Text(text) => {
                is_garbled(text) && !self.words.shows(value) && !self.constants.contains(value)
            }
            _ if value.parts().contains(&&Value::Object(Vec::new())) => true,
            Value::Array(items) => {
                items.iter().any(|one| is_function(one) || self.words.is_hybrid(one))
            }
            Value::Object(fields) => fields.iter().any(|(key, field)| {
                !self.words.instead(key, field).is_empty()
                    || parameter::wants_answer(key) && gives_nothing(field)
            }),
            _ => false,
        };
        let passed = Vec::from_iter(program.0.iter().flat_map(|step| &step.arguments));
        let is_called = |value: &Value| {
            program.0.iter().any(|step| step.callee == Callee::Invoke && step.receiver == *value)
        };
        let is_passed_twice = (1..passed.len()).any(|place| {
            is_function(passed[place])
                && matches!(passed[place], Value::Var(_))
                && (passed[..place].contains(&passed[place]) || is_called(passed[place]))
        });
        let is_for_effect = |step| step + 1 < program.0.len() && !program.is_used(step);
        // A test that waits for an earlier call's callback reads out of order.
        let waits_early = (0..program.0.len())
            .any(|step| is_for_effect(step) && program.0[step].arguments.contains(&Value::Done));
        let suits_badly = |(number, step): (usize, &Step)| {
            let parameters = self.parameters_of(step, kinds).unwrap_or_default();
            parameters.iter().enumerate().any(|(place, one)| match step.arguments.get(place) {
                None if one.ty.is_function() && is_for_effect(number) => {
                    !one.optional && !one.may_lack
                }
                None => {
                    (one.wants_answer || self.words.is_called(one) && !one.may_lack)
                        && !one.optional
                        && place == 0
                }
                Some(value) if gives_nothing(value) => one.wants_answer,
                Some(value) if self.words.is_called(one) => {
                    !is_function(value) && value.kind() != "function" && !one.may_lack
                }
                Some(Value::Code { class, .. } | Value::Made { class, .. }) => {
                    *class != "Object" && matches!(self.types.open(&one.ty), Type::Record(_))
                }
                _ => false,
            })
        };
        let is_odd = program.has(has_odd_part)
            || program.0.iter().any(listens_for_no_name)
            || is_passed_twice
            || waits_early
            || program.0.iter().enumerate().any(suits_badly);
        is_odd && !self.whole_examples.contains(program)
    }

    /// Whether an object comes about in a way that no doc shows: from another, though it could be
    /// made outright, or from its constructor, though the docs have a function for that.
    pub fn takes_a_detour(
        &self,
        program: &Program,
        shapes: &[Option<Rc<Shape>>],
        twins: &[(usize, usize)],
    ) -> bool {
        let class = |step: usize| Some(&shapes.get(step)?.as_ref()?.name);
        let is_shown = |step: &Step| {
            step.target().is_some_and(|one| !self.targets[one].function.usages.is_empty())
        };
        let is_factory = |maker: &Value| matches!(maker, Value::Graft(made, 0) if made.0.len() == 1 && is_shown(made.last()));
        program.0.iter().enumerate().any(|(number, step)| {
            if let (Callee::Function { construct: true, .. }, Some(Some(shape))) =
                (&step.callee, shapes.get(number))
            {
                return program.is_used(number)
                    && !is_shown(step)
                    && self.makers_like(shape).any(is_factory);
            }
            let (Value::Var(maker), Some(_)) = (&step.receiver, step.target()) else {
                return false;
            };
            program.is_used(number)
                && !program.0[*maker].arguments.is_empty()
                && class(number).is_some_and(|name| Some(name) == class(*maker))
                && twins.iter().all(|(_, second)| *second != number)
                && !is_shown(step)
                && !self.whole_examples.is_empty()
        })
    }
}

impl Program {
    /// Whether one object goes by two names. `twins` are the steps that gave the same one.
    pub fn has_alias(&self, twins: &[(usize, usize)]) -> bool {
        twins.iter().any(|&(first, second)| {
            self.is_used(second)
                && self.0[second + 1..].iter().flat_map(Step::uses).any(|used| used == first)
        })
    }

    /// Whether a step took its method from another class than its receiver's, or from the language.
    pub fn mistakes_a_method(&self, shapes: &[Option<Rc<Shape>>]) -> bool {
        self.0.iter().any(|step| match (&step.callee, &step.receiver) {
            (Callee::Member { key, target: meant, .. }, Value::Var(maker))
                if let Some(Some(shape)) = shapes.get(*maker) =>
            {
                match shape.members.iter().find(|member| member.key == *key) {
                    Some(member) => member.target.zip(*meant).is_some_and(|(a, b)| a != b),
                    None => shape.signature.is_some(),
                }
            }
            _ => false,
        })
    }
}

impl Observation {
    /// Whether an error's message, or a list that was given back, changed or recorded, holds `undefined`.
    pub fn has_hole(&self) -> bool {
        fn in_list(seen: &Seen) -> bool {
            match seen {
                Seen::List(items, ..) => items.iter().any(|one| one.is_undefined() || in_list(one)),
                Seen::Instance(_, _, Some((_, view))) => in_list(view),
                _ => false,
            }
        }
        match &self.value {
            Seen::Error(fields) => fields
                .iter()
                .any(|(_, one)| matches!(one, Seen::Text(text) if text.contains("undefined"))),
            other => {
                self.how != How::Called && in_list(other)
                    || in_list(&self.calls)
                    || self.changes.iter().any(|(.., after)| in_list(after))
            }
        }
    }

    /// Whether what one of our functions gave as its result was taken for an error.
    pub fn fails_with_a_result(&self) -> bool {
        self.threw && self.value == Seen::Text("done".into())
    }

    /// Whether an error that the program made comes back as a result, which reads as a failure.
    pub fn succeeds_with_an_error(&self) -> bool {
        let result = match (&self.value, self.how) {
            (Seen::List(items, ..), How::Called) => items.get(1),
            (value, How::Awaited) if !self.threw => Some(value),
            _ => None,
        };
        matches!(result, Some(Seen::Error(fields)) if fields.iter().any(|(_, one)| *one == Seen::Text("failed".into())))
    }

    /// Whether all that it shows is that a callback of an earlier step was called, with nothing.
    pub fn is_hollow(&self, program: &Program) -> bool {
        let is_blank = |seen: &Seen| match seen {
            Seen::List(items, ..) => items.iter().all(|one| {
                matches!(one.literal().as_deref(), Some("null" | "undefined" | "'called'"))
            }),
            _ => false,
        };
        let (last, is_spy) = (program.last(), |one: &&Value| matches!(one, Value::Spy { .. }));
        let is_quiet = match self.how {
            How::Called => is_blank(&self.value),
            // To call a wrapper shows that it calls what it wraps, unless its answer is thrown away.
            _ => {
                let drops_answer = last.arguments.iter().any(gives_nothing);
                !self.value.tells() && (last.callee != Callee::Invoke || drops_answer)
            }
        };
        is_quiet
            && is_blank(&self.calls)
            && self.changes.is_empty()
            && program.has(|one| is_spy(&one))
            && !last.values().iter().any(is_spy)
    }

    /// Whether all that it shows is an empty list, or one of the last call's own literals.
    pub fn is_dull(&self, last: &Step) -> bool {
        fn is_empty(seen: &Seen) -> bool {
            matches!(seen, Seen::List(items, length, _) if items.len() == *length && items.iter().all(is_empty))
        }
        let told = match (&self.value, self.how) {
            (Seen::List(items, ..), How::Called) => items.iter().rfind(|one| one.tells()),
            (value, _) => Some(value),
        };
        let names = super::code::Names { results: &[], done: "" };
        let is_echo = |seen: &Seen| {
            let given = last
                .arguments
                .iter()
                .filter(|one| matches!(one, Value::Number(_) | Value::Text(_) | Value::Bool(_)));
            last.arguments.len() > 1
                && seen
                    .number()
                    .map(super::code::number)
                    .or_else(|| seen.literal())
                    .is_some_and(|code| given.map(|one| names.value(one)).any(|one| one == code))
        };
        !self.threw && told.is_some_and(|seen| is_empty(seen) || is_echo(seen))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_odd_character_is_an_edge_case_and_a_heap_of_them_is_not() {
        let texts = ["a\0b", "apple)", "at f (a.js:1:2)", "apple)(:4:3)", "<=\u{3000} 1"];
        assert_eq!(texts.map(super::is_garbled), [false, false, false, true, true]);
    }
}
