//! Writes the statements with which a test acts on the outside, and puts around it what it needs.

use std::collections::BTreeSet;

use super::requests::Client;
use super::{Act, CHILDREN, Fact, Kit, Server, Sight, claims, react, time};
use crate::language::js::probe::Notes;
use crate::language::js::probe::code::{self, Names};
use crate::language::js::probe::layout::Page;
use crate::language::js::probe::program::Program;
use crate::language::js::probe::proof::Proof;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::{is_identifier, member, quote};

/// What a test needs around it, and the names that it has given.
#[derive(Default)]
pub struct Staging {
    /// Statements for the top of its file.
    pub(super) fixtures: BTreeSet<String>,
    /// Statements for after each test.
    pub(super) undoings: BTreeSet<String>,
    /// By number, the expression for each stub.
    pub(super) stubs: Vec<String>,
    /// By key, the variable and the value of each argument or prop that a later render changes.
    varied: Vec<(String, String, String)>,
    client: Option<Client>,
}

pub(super) fn named(name: &str) -> Value {
    Value::code("Name", name)
}

impl Page<'_> {
    /// Writes a step that is an act. Gives what stands for its result.
    pub fn act(
        &mut self,
        program: &Program,
        number: usize,
        names: &Names,
        notes: &Notes,
        sight: &Sight,
    ) -> String {
        let (step, outside) = (&program.0[number], &self.known.outside);
        let Some((act, key)) = step.outside().filter(|one| !one.0.is_scene()) else {
            return String::new();
        };
        let (given, is_last) = (names.values(&step.arguments), number + 1 == program.0.len());
        let (settles, is_rendered) =
            (sight.settling.contains(&number), program.rendering().is_some());
        // Testing Library's own functions see to `act`.
        let (code, needs_act) = match act {
            Act::Server => return self.known.expression(program, number, names),
            Act::Request => {
                let maker = if let Value::Var(maker) = step.receiver {
                    notes.shapes.get(maker)
                } else {
                    None
                };
                let server =
                    maker.and_then(|shape| shape.as_ref()?.server).unwrap_or(Server::Handler);
                let (request, client) = (
                    format!("await {}", outside.request(server, step, names)),
                    outside.client(server),
                );
                self.staging.client = Some(client);
                if !is_last && !program.is_used(number) {
                    self.lines.push(format!("{request};"));
                    return String::new();
                }
                let name = self.declare(if is_last { "response" } else { "created" }, &request);
                return match claims::subject(&Fact::Json, client, "").replace("response", &name) {
                    body if body.starts_with("await") => format!("({body})"),
                    body => body,
                };
            }
            Act::Hook | Act::Render => {
                self.mount(program, number, names);
                self.lines.extend(settles.then(|| "await act(async () => {});".to_owned()));
                return String::new();
            }
            Act::Wait => {
                let time = time::duration(step.arguments[0].as_number().unwrap_or(0.0) as i64);
                (outside.kit.advance(&time), is_rendered)
            }
            Act::Invoke => {
                match format!("result.current{}({})", react::path(key), given.join(", ")) {
                    call if is_last && sight.get(&Fact::Gives).is_some_and(|one| one.tells()) => {
                        return call;
                    }
                    call if settles
                        && step
                            .target()
                            .is_some_and(|one| self.known.targets[one].promised.is_some()) =>
                    {
                        (format!("await {call}"), true)
                    }
                    call => (call, true),
                }
            }
            Act::Rerender => {
                let changed = self.staging.varied.iter_mut().filter(|(own, ..)| *own == **key);
                changed.for_each(|(.., value)| value.clone_from(&given[0]));
                (format!("rerender({})", self.props(program, names)), false)
            }
            Act::Unmount => ("unmount()".into(), false),
            Act::Notify => {
                let stub = program.0.iter().find(|one| one.outside() == Some((Act::Stub, key)));
                let observer = stub.map(|one| names.value(&one.arguments[0])).unwrap_or_default();
                (format!("{observer}.mock.lastCall?.[0]([{}])", given[0]), true)
            }
            _ => {
                let Some((event, is_known, target)) = react::event(key) else {
                    return String::new();
                };
                let details = match given.first() {
                    Some(key) if event.starts_with("key") => {
                        let code =
                            react::key_code(step.arguments[0].as_text().map_or("", |one| one));
                        format!(", {{ key: {key}, code: {} }}", quote(&code))
                    }
                    Some(text) => format!(", {{ target: {{ value: {text} }} }}"),
                    None => String::new(),
                };
                match target.code("get") {
                    target if is_known => {
                        (format!("fireEvent{}({target}{details})", member(&event)), false)
                    }
                    target => (format!("fireEvent({target}, new Event({}))", quote(&event)), false),
                }
            }
        };
        self.lines.push(match (settles, is_rendered) {
            (true, true) => format!("await act(async () => {{\n{code};\n}});"),
            (true, false) if outside.kit == Kit::Node => {
                format!("{code};\nawait new Promise((resolve) => setImmediate(resolve));")
            }
            (true, false) => format!("await {};", code.replacen('(', "Async(", 1)),
            _ if needs_act => format!("act(() => {{\n{code};\n}});"),
            _ => format!("{code};"),
        });
        String::new()
    }

    /// What a render is given, with the values that have been changed so far.
    fn props(&self, program: &Program, names: &Names) -> String {
        let Some(view) = program.rendering() else { return String::new() };
        let (varied, mut program) = (&self.staging.varied, program.clone());
        if program.0[view].act() == Some(Act::Hook) {
            return code::object(varied.iter().map(|(_, name, value)| (name, value.clone())));
        }
        for (key, _, value) in varied {
            program.origin(key).into_iter().for_each(|site| *program.at(&site) = named(value));
        }
        self.known.expression(&program, view, names)
    }

    fn mount(&mut self, program: &Program, number: usize, names: &Names) {
        let (step, mut bare) = (&program.0[number], program.clone());
        let changes =
            program.0.iter().filter_map(|one| one.outside().filter(|one| one.0 == Act::Rerender));
        for key in BTreeSet::from_iter(changes.map(|(_, key)| key)) {
            let Some(site) = program.origin(key) else { continue };
            let name = Some(self.known.name_at(program, &site))
                .filter(|one| is_identifier(one) && !self.taken.contains(one));
            let name = name.unwrap_or(format!("argument{key}"));
            *bare.at(&site) = named(&name);
            self.staging.varied.push((key.to_string(), name, names.value(program.get(&site))));
        }
        let provider = program.0.iter().find(|one| one.act() == Some(Act::Provider));
        let mut options = Vec::from_iter(provider.map(|scene| match &scene.arguments[0] {
            Value::Element { tag, props } if props.parts() == [&Value::wrapped()] => {
                ("wrapper", tag.to_string())
            }
            element => ("wrapper", format!("({{ {CHILDREN} }}) => {}", names.value(element))),
        }));
        let is_hook = step.act() == Some(Act::Hook);
        let first = if is_hook {
            let variables = self.staging.varied.iter().map(|(_, name, _)| (name, name.clone()));
            let pattern = if self.staging.varied.is_empty() {
                String::new()
            } else {
                code::object(variables)
            };
            options.extend(
                (!pattern.is_empty()).then(|| ("initialProps", self.props(program, names))),
            );
            format!("renderHook(({pattern}) => {}", self.known.expression(&bare, number, names))
        } else {
            format!("render({}", self.props(program, names))
        };
        let call = match options.is_empty() {
            true => format!("{first})"),
            false => format!("{first}, {})", code::object(options.into_iter())),
        };
        self.staging.undoings.insert("cleanup();".into());
        self.lines.push(format!("{PARTS}{call};"));
    }

    /// Writes the last step, which is an act, and asserts how it ends.
    pub fn finish(
        &mut self,
        program: &Program,
        names: &Names,
        notes: &Notes,
        sight: &Sight,
        thrown: Option<String>,
    ) -> Vec<String> {
        let gives = self.act(program, program.0.len() - 1, names, notes, sight);
        if let Some(matcher) = thrown {
            let last = self.lines.pop().unwrap_or_default().replace(PARTS, "");
            self.lines.push(format!("assert.throws(() => {{\n{last}\n}}, {matcher});"));
            return Vec::new();
        }
        self.claim_facts(program, sight, &gives)
    }

    pub fn claim_facts(&self, program: &Program, sight: &Sight, gives: &str) -> Vec<String> {
        let client = self.staging.client.unwrap_or(Client::Fetch);
        let points = sight
            .points(program, self.usual_sight)
            .into_iter()
            .filter(|(fact, _)| *fact != Fact::Gives || !gives.is_empty());
        self.known.outside.claim_facts(sight, points.collect(), self.proofs, client, gives)
    }

    /// About the effects, and about those that a test is there to rule out.
    pub fn claim_calls(&self, sight: &Sight, is_bare: bool) -> Vec<String> {
        let all = sight.asked.iter().zip(&self.staging.stubs).enumerate();
        let told = all.filter(|(number, (asked, name))| {
            let is_wanted = asked.0 > 0
                || is_bare && sight.asked.len() < 4
                || self.proofs.contains(&&Proof::Asked(*number));
            asked.1.is_some() && is_wanted && !name.ends_with(".fn()") && !name.contains(".fn(")
        });
        told.flat_map(|(_, (asked, name))| self.known.outside.claim_calls(name, asked)).collect()
    }

    /// The case with all that it needs around it.
    pub fn surround(&self, case: String) -> String {
        let rest = case.split_once(PARTS).map_or("", |(_, rest)| rest);
        let marks =
            [("result", "result.current"), ("rerender", "rerender("), ("unmount", "unmount();")];
        let parts = Vec::from_iter(
            marks.iter().filter(|(_, mark)| rest.contains(mark)).map(|(name, _)| *name),
        );
        let parts = if parts.is_empty() {
            String::new()
        } else {
            format!("const {{ {} }} = ", parts.join(", "))
        };
        let Staging { fixtures, undoings, .. } = &self.staging;
        let mut all = Vec::from_iter(fixtures.iter().cloned());
        if !undoings.is_empty() {
            all.push(format!(
                "afterEach(() => {{\n{}\n}});",
                Vec::from_iter(undoings.iter().cloned()).join("\n")
            ));
        }
        all.push(case.replace(PARTS, &parts));
        let text = all.join("\n\n");
        self.known.outside.support(&text) + &text
    }
}

/// Stands where a test takes the parts that it uses of what it has rendered. No literal holds it.
const PARTS: &str = "\u{1}";
