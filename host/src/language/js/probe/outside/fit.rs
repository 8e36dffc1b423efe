//! The search changes programs with no regard to what acts need. This mends or refuses the result.

use super::requests::{BODY, HEADERS, PARAMETERS, parameters_in};
use super::stubs::MOST_ANSWERS;
use super::{Act, CHILDREN, MARKUP, Manner, react, seams};
use crate::language::js::probe::code::FOLDER;
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::program::{Callee, Program, Step};
use crate::language::js::probe::value::{Then, Value};

/// In milliseconds.
const LONGEST_WAIT: f64 = 400.0 * 86_400_000.0;

fn is_json(value: &Value) -> bool {
    let is_plain = matches!(
        value,
        Value::Null | Value::Bool(_) | Value::Text(_) | Value::Array(_) | Value::Object(_)
    );
    (is_plain || value.as_number().is_some_and(f64::is_finite))
        && !value.is_fresh()
        && value.parts().into_iter().all(is_json)
}

fn is_request(route: &str, arguments: &[Value]) -> bool {
    let [Value::Object(parameters), Value::Object(query), Value::Object(headers), body @ ..] =
        arguments
    else {
        return false;
    };
    let is_word =
        |value: &Value| is_json(value) && ["number", "string", "boolean"].contains(&value.kind());
    let is_segment = |value: &Value| {
        matches!(value, Value::Var(_))
            || is_word(value)
                && value.kind() != "boolean"
                && value.as_text().is_none_or(|text| !text.trim_matches('.').is_empty())
    };
    let is_token = |text: &str| {
        !text.is_empty() && text.bytes().all(|one| one == b'-' || one.is_ascii_lowercase())
    };
    let is_line =
        |text: &str| text.trim() == text && text.bytes().all(|one| (b' '..=b'~').contains(&one));
    // A client sets these itself.
    let is_free = |name: &str| {
        !["host", "connection", "content-length", "content-type", "user-agent"].contains(&name)
    };
    parameters.iter().map(|(key, _)| &**key).eq(parameters_in(route))
        && parameters.iter().all(|(_, value)| is_segment(value))
        && query.iter().all(|(key, value)| is_word(value) && key.parse::<u32>().is_err())
        && headers.iter().all(|(name, value)| {
            is_token(name) && is_free(name) && value.as_text().is_some_and(|one| is_line(one))
        })
        && arguments.len()
            == HEADERS + 1 + usize::from(arguments.len() > BODY && !route.starts_with("GET"))
        && body.iter().all(|one| is_json(one) && ["object", "array"].contains(&one.kind()))
}

impl Knowledge {
    /// None if it makes no sense.
    pub fn fit(&self, mut program: Program) -> Option<Program> {
        for step in &mut program.0 {
            if let Callee::Function { target, .. } = step.callee
                && let Some(act) = self.targets[target].act
            {
                step.callee = Callee::Outside { act, key: "".into(), target: Some(target) };
                step.arguments.truncate(if act == Act::Hook {
                    usize::MAX
                } else {
                    usize::from(act == Act::Render)
                });
            }
        }
        let has_element = program.has(|one| [react::ELEMENT.0, MARKUP].contains(&one.sort()));
        if has_element && program.rendering().is_none() {
            return None;
        } else if !program.is_staged() {
            return Some(program);
        }
        let needs_clock =
            program.does(Act::Wait) || program.has(|one| matches!(one, Value::Moment { .. }));
        if needs_clock && !program.does(Act::Clock) {
            program.insert(0, Act::Clock.step("", Value::Undefined, Vec::new()));
        }
        // A mock function is the usual way to listen, wherever a test has fakes of another kind.
        if program.does(Act::Clock) || program.rendering().is_some() {
            for site in Vec::from_iter(program.sites().into_iter().map(|(site, _)| site)) {
                if matches!(
                    program.get(&site),
                    Value::Done | Value::Spy { then: Then::Nothing, .. }
                ) {
                    *program.at(&site) = Value::SILENT_STUB;
                }
            }
        }
        let scenes = program.0.iter().take_while(|step| step.is_scene()).count();
        let is_new =
            |at: usize| program.0[..at].iter().all(|one| one.callee != program.0[at].callee);
        let is_sound = scenes < program.0.len()
            && (0..scenes).all(is_new)
            && (0..program.0.len()).all(|step| self.is_sound(&program, step, scenes))
            && !program.has(|value| !is_sound_value(value))
            && (program.rendering().is_none() || self.has_sound_elements(&program))
            && (!program.does(Act::Request) || is_exchange(&program))
            // A server and its client need the real timers.
            && !(program.does(Act::Clock) && program.does(Act::Request))
            && !(program.has(|one| *one == Value::Done) && program.0[scenes..].iter().any(|one| one.act().is_some()));
        is_sound.then_some(program)
    }

    /// `scenes` is how many steps at the start are such.
    fn is_sound(&self, program: &Program, number: usize, scenes: usize) -> bool {
        let step = &program.0[number];
        let maker = if let Value::Var(maker) = step.receiver { program.0.get(maker) } else { None };
        let rendering = program.rendering();
        // Of an act's results, only a response is a value, and only for an id.
        let gives = |used: usize| program.0[used].act().is_none();
        let mut handed = step.arguments.iter().flat_map(|one| {
            let mut all = Vec::new();
            one.visit(&mut |part| {
                all.extend(if let Value::Var(used) = part { Some(*used) } else { None })
            });
            all
        });
        if !handed.all(gives) {
            return false;
        }
        let Some((act, key)) = step.outside() else {
            let is_read = !step.is_call() && number + 1 < program.0.len();
            return rendering.is_none_or(|at| number < at)
                && maker.and_then(Step::act).is_none_or(|act| act == Act::Request && is_read);
        };
        let is_alone = step.receiver == Value::Undefined;
        let is_on_view = rendering.is_some_and(|at| step.receiver == Value::Var(at));
        let is_mounted =
            is_on_view && !program.0[..number].iter().any(|one| one.act() == Some(Act::Unmount));
        match (act, &step.arguments[..]) {
            _ if act.is_scene() && (number >= scenes || !is_alone || step.uses().count() > 0) => {
                false
            }
            (Act::Clock, []) => true,
            (Act::Variable, [Value::Undefined]) => true,
            (Act::Variable, [Value::Text(text)]) => !text.contains('\0'),
            (Act::File, [content]) => {
                let holds = |one: &Value| match one {
                    Value::Folder(_) => key.starts_with(FOLDER),
                    Value::File { name: "target", content: None } => key.starts_with("target/"),
                    _ => false,
                };
                is_json(content) && program.has(holds)
            }
            (Act::Stored, [content]) => is_json(content) && rendering.is_some(),
            (Act::Provider, [Value::Element { tag, .. }]) => {
                let is_first = program.0[..number].iter().all(|one| one.act() != Some(act));
                rendering.is_some() && is_first && tag == key && self.component(tag).is_some()
            }
            // A test of the stand-in would be none of the package.
            (Act::Stub, _)
                if self.outside.seam(key).is_some_and(|seam| {
                    seam.kind == seams::Kind::Own
                        && program
                            .last()
                            .target()
                            .is_some_and(|one| self.targets[one].name() == seam.name())
                }) =>
            {
                false
            }
            (Act::Stub, [value]) => self.outside.seam(key).is_some_and(|seam| match value {
                Value::Stub { answers, .. } if seam.kind == seams::Kind::Harmless => {
                    !answers.is_empty()
                        && answers
                            .iter()
                            .all(|one| one.as_number().is_some_and(|one| (0.0..1.0).contains(&one)))
                }
                Value::Stub { manner, answers } => {
                    let is_web = seam.code == "fetch" || seam.manner == Manner::Responds;
                    let is_reply = |one: &Value| {
                        matches!(one, Value::Reply { .. }) == is_web || one.is_error()
                    };
                    (*manner == seam.manner
                        || *manner == Manner::Resolves && seam.manner == Manner::Returns)
                        && !answers.is_empty()
                        && answers.iter().all(is_reply)
                }
                other => seam.name() == "clipboard" && other.is_fake(),
            }),
            (Act::Wait, [time]) => {
                is_alone
                    && number > scenes
                    && time
                        .as_number()
                        .is_some_and(|one| (1.0..LONGEST_WAIT).contains(&one) && one.fract() == 0.0)
            }
            (Act::Server, []) => {
                is_alone
                    && step.target().is_some()
                    && (program.is_used(number) || program.0.len() == 1)
            }
            (Act::Request, given) => {
                let has_written = program.0[..number].iter().any(Step::writes);
                // Only a response can say which id a new thing has got.
                let guesses_id = || {
                    has_written
                        && given[PARAMETERS]
                            .parts()
                            .last()
                            .is_some_and(|one| one.as_number().is_some())
                };
                maker.is_some_and(|one| one.act().is_none_or(|act| act == Act::Server))
                    && is_request(key, given)
                    && !guesses_id()
            }
            (Act::Hook, _) | (Act::Render, [] | [Value::Object(_)]) => {
                is_alone && rendering == Some(number) && step.target().is_some()
            }
            (Act::Invoke, _) => is_mounted && maker.and_then(Step::act) == Some(Act::Hook),
            (Act::Unmount, []) => is_mounted,
            (Act::Rerender, [value]) => {
                is_mounted
                    && program.origin(key).is_some_and(|site| {
                        let (old, ty) = (program.get(&site), self.type_at(program, &site));
                        // Several children in one variable would each need a key.
                        let is_list = [old, value].iter().any(|one| one.kind() == "array");
                        old != value
                            && !(is_list && &**key == CHILDREN)
                            && value.stands_alone()
                            && ty.map_or(old.kind() == value.kind(), |ty| {
                                self.types.allows(&ty, value)
                            })
                    })
            }
            (Act::Notify, [entry @ Value::Object(_)]) => {
                let is_stubbed = |one: &Step| one.outside() == Some((Act::Stub, key));
                is_mounted && is_json(entry) && program.0.iter().any(is_stubbed)
            }
            (Act::Fire, given @ ([] | [Value::Text(_)])) => {
                let text = given.first().and_then(Value::as_text);
                is_on_view
                    && react::event(key).is_some_and(|(name, ..)| {
                        !name.starts_with("key") || text.is_some_and(|one| react::is_key(one))
                    })
            }
            _ => false,
        }
    }
}

/// Whether all that follows its first request is another, or reads an id for one.
fn is_exchange(program: &Program) -> bool {
    let is_request = |step: &Step| step.act() == Some(Act::Request);
    let first = program.0.iter().position(is_request).unwrap_or(0);
    let is_read = |step: &Step| {
        !step.is_call() && matches!(step.receiver, Value::Var(maker) if maker >= first)
    };
    let takes_ids = |step: &Step| {
        let mut ids = step.arguments.first().into_iter().flat_map(Value::parts);
        ids.all(|id| !matches!(id, Value::Var(read) if *read <= first))
    };
    is_request(program.last())
        && program.0[first..]
            .iter()
            .all(|step| is_request(step) && takes_ids(step) || is_read(step))
}

fn is_sound_value(value: &Value) -> bool {
    match value {
        // They are written before any step.
        Value::Stub { answers, .. } => {
            let is_early = |one: &Value| {
                !matches!(
                    one,
                    Value::Done | Value::Spy { .. } | Value::File { .. } | Value::Folder(_)
                )
            };
            let mut are_early = true;
            value.visit(&mut |one| are_early &= is_early(one));
            answers.len() <= MOST_ANSWERS && value.stands_alone() && are_early
        }
        Value::Reply { status, body } => {
            is_json(body) && (200..600).contains(status) && ![204, 205, 304].contains(status)
        }
        _ => true,
    }
}
