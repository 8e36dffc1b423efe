//! Writes the statements with which a test sets up the outside, acts on it, and undoes that.

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;

use super::kit::Change;
use super::requests::Client;
use super::seams::{Kind, Seam};
use super::{Act, Fact, Kit, Manner, Server, Sight, claims, react, time};
use crate::language::js::probe::Notes;
use crate::language::js::probe::code::{self, Names};
use crate::language::js::probe::layout::Page;
use crate::language::js::probe::program::{Program, Site};
use crate::language::js::probe::proof::Proof;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::{is_identifier, member, quote};

/// What a test needs around it, and the names that it has given.
#[derive(Default)]
pub struct Staging {
    /// Statements for the top of its file.
    fixtures: BTreeSet<String>,
    /// Statements for after each test.
    undoings: BTreeSet<String>,
    /// By number, the expression for each stub.
    stubs: Vec<String>,
    /// By key, the variable and the value of each argument or prop that a later render changes.
    varied: Vec<(String, String, String)>,
    client: Option<Client>,
}

fn named(name: &str) -> Value {
    Value::code("Name", name)
}

impl Page<'_> {
    fn change(&mut self, (statement, undoing): Change) {
        self.lines.push(statement);
        self.staging.undoings.insert(undoing);
    }

    /// Writes its scenes and its stubs. Gives the program with names in the places of those.
    pub fn stage(&mut self, original: &Program, sight: &Sight) -> Program {
        let (outside, mut program) = (&self.known.outside, original.clone());
        for step in &original.0 {
            match (step.outside(), step.arguments.first()) {
                (Some((Act::Clock, _)), _) => self.change(outside.kit.clock()),
                (Some((Act::Variable, name)), Some(value)) => {
                    self.change(outside.kit.variable(name, &Names::NONE.value(value)))
                }
                (Some((Act::Stored, entry)), Some(value)) => {
                    let (area, key) = entry.split_once(' ').unwrap_or_default();
                    let text = match Names::NONE.value(value) {
                        code if value.kind() == "string" => code,
                        code => format!("JSON.stringify({code})"),
                    };
                    self.change((
                        format!("{area}.setItem({}, {text});", quote(key)),
                        format!("{area}.clear();"),
                    ));
                }
                _ => {}
            }
        }
        if original.has(|one| *one == Value::code(react::ELEMENT.0, react::ELEMENT.1)) {
            self.declare(react::ELEMENT.1, "document.createElement('div')");
        }
        let sites = original.stubs();
        self.staging.stubs = vec![String::new(); sites.len()];
        // One that is part of another's answer comes first.
        let mut order = Vec::from_iter(0..sites.len());
        order.sort_by_key(|&one| {
            std::cmp::Reverse(sites.iter().filter(|outer| sites[one].starts_with(outer)).count())
        });
        for number in order {
            if self.staging.stubs[number].is_empty() {
                self.write_stub(original, &mut program, &sites, number, sight);
            }
        }
        for step in &program.0 {
            if let Some((Act::Stub, code)) = step.outside()
                && let Some(seam) = outside.seam(code).filter(|seam| seam.kind == Kind::Missing)
            {
                let (value, name) = (Names::NONE.value(&step.arguments[0]), seam.name());
                let holder = code.rsplit_once('.').map_or("window", |(holder, _)| holder);
                self.change(match outside.kit {
                    Kit::Vitest if holder == "window" => (
                        format!("vi.stubGlobal({}, {value});", quote(name)),
                        "vi.unstubAllGlobals();".into(),
                    ),
                    _ => (
                        format!(
                            "Object.assign({holder}, {});",
                            code::object([(name, value)].into_iter())
                        ),
                        format!("Reflect.deleteProperty({holder}, {});", quote(name)),
                    ),
                });
            }
        }
        let earlier = sight.earlier.iter().flat_map(|one| &one.shown);
        for (fact, _) in sight.shown.iter().chain(earlier) {
            self.staging.undoings.extend(match fact {
                Fact::Stored(entry) => {
                    entry.split(' ').next().map(|area| format!("{area}.clear();"))
                }
                Fact::Title => Some("document.title = '';".into()),
                _ => None,
            });
        }
        if self.proofs.iter().any(|proof| matches!(proof, Proof::Fact(Fact::Elapsed, _))) {
            self.declare("start", "Date.now()");
        }
        program
    }

    fn write_stub(
        &mut self,
        original: &Program,
        program: &mut Program,
        sites: &[Site],
        number: usize,
        sight: &Sight,
    ) {
        let (known, site, calls) = (self.known, &sites[number], sight.calls(number));
        let (kit, holder) = (known.outside.kit, &site[..site.len() - 1]);
        let (make, name) = (format!("{}.fn(", kit.name()), known.name_at(original, site));
        let step = &original.0[site[0]];
        let seam = step
            .outside()
            .filter(|one| one.0 == Act::Stub && site.len() == 2)
            .and_then(|(_, code)| known.outside.seam(code));
        let is_props = step.act() == Some(Act::Render) && site.len() == 3;
        let is_inner = sites.iter().any(|outer| outer != site && site.starts_with(outer));
        let is_asserted = sight.asked.get(number).is_some_and(|asked| asked.1.is_some());
        let (code, more) = kit.mock(&make, program.get(site), calls);
        let own = match seam {
            Some(seam) if seam.kind != Kind::Missing => {
                self.write_seam(seam, program.get(site), calls, is_asserted)
            }
            None if site.len() > 2 && !is_props && !is_inner && original.get(holder).is_fake() => {
                return self.write_fake(original, program, sites, holder, sight);
            }
            None if more.is_empty() && (is_inner && (!is_asserted || calls == 0)) => code,
            _ => {
                let own = self.declare(
                    if name.len() > 2 && is_identifier(&name) { &name } else { "callback" },
                    &code,
                );
                self.lines.extend(more.iter().map(|rest| format!("{own}{rest}")));
                own
            }
        };
        *program.at(site) = named(&own);
        self.staging.stubs[number] = own;
    }

    /// Gives the name by which its calls can be asserted.
    fn write_seam(&mut self, seam: &Seam, stub: &Value, calls: usize, is_asserted: bool) -> String {
        let outside = &self.known.outside;
        let (kit, typescript) = (outside.kit, outside.style.typescript);
        // A driver's results have far more to them than the code reads.
        let is_loose = typescript && seam.import.is_some() && !self.known.promises_result(seam);
        let loosen = |code: String| match code.strip_suffix(')') {
            Some(start)
                if is_loose && !start.ends_with('(') && !code.contains("RejectedValue(") =>
            {
                let start = start.replace("(...args) =>", "((...args: any[]) =>");
                format!("{start}{} as never)", if start.contains("any[]") { ")" } else { "" })
            }
            _ => code,
        };
        if let Some(import) = seam.import.as_ref().filter(|_| seam.is_mocked) {
            let fields =
                outside.mocked_with(seam).map(|one| (one.name(), format!("{}.fn()", kit.name())));
            let factory = match seam.kind {
                Kind::Outside => format!(", () => ({})", code::object(fields)),
                _ => String::new(),
            };
            self.staging.fixtures.insert(format!(
                "{}.mock({}{factory});",
                kit.name(),
                quote(&import.module)
            ));
            let name = if typescript {
                format!("{}.mocked({})", kit.name(), seam.code)
            } else {
                seam.code.clone()
            };
            let (answers, _) = kit.mock("", stub, calls.max(1));
            self.change((
                format!("{name}{};", &loosen(answers)[1..]),
                format!("{name}.mockReset();"),
            ));
            return name;
        }
        let holder = seam.code.strip_suffix(&member(seam.name())).unwrap_or("globalThis");
        let verb = if kit == Kit::Node { "method" } else { "spyOn" };
        let (code, more) = kit.mock(
            &format!("{}.{verb}({holder}, {}", kit.name(), quote(seam.name())),
            stub,
            calls.max(1),
        );
        let code = if kit == Kit::Node { code } else { loosen(code) };
        self.staging.undoings.insert(kit.restore());
        if !is_asserted && more.is_empty() {
            self.lines.push(format!("{code};"));
            return seam.code.clone();
        }
        let is_plain = seam.import.is_some()
            && is_identifier(seam.name())
            && !self.known.imports.contains_key(seam.name());
        let name =
            self.declare(&format!("{}{}", seam.name(), if is_plain { "" } else { " mock" }), &code);
        self.lines.extend(more.iter().map(|rest| format!("{name}{rest}")));
        name
    }

    /// For an object of stubs. One with a type of its own is made by a function of the file's.
    fn write_fake(
        &mut self,
        original: &Program,
        program: &mut Program,
        sites: &[Site],
        holder: &[usize],
        sight: &Sight,
    ) {
        let (known, Value::Object(fields)) = (self.known, program.get(holder).clone()) else {
            return;
        };
        let (kit, typescript) = (known.outside.kit, known.outside.style.typescript);
        let number = |place: usize| {
            sites.iter().position(|one| *one == [holder, &[place]].concat()).unwrap_or(0)
        };
        let ty = known.type_at(original, holder);
        let label = ty.as_ref().and_then(|ty| known.label(ty, original.get(holder)));
        let (make, mut later) = (format!("{}.fn(", kit.name()), Vec::new());
        let code = match label {
            Some((title, home)) => {
                let home = home.as_ref().filter(|_| typescript);
                let methods = fields.iter().map(|(key, _)| match home {
                    Some((_, name)) if kit == Kit::Node => {
                        (key, format!("mock.fn<{name}[{}]>()", quote(key)))
                    }
                    _ => (key, format!("{make})")),
                });
                let check = home.map(|(_, name)| format!(" satisfies {name}")).unwrap_or_default();
                let (maker, object) =
                    (format!("fake{}", title.to_upper_camel_case()), code::object(methods));
                let import = home.map(|(module, name)| {
                    format!("import type {{ {name} }} from {};", quote(module))
                });
                self.staging.fixtures.extend(import);
                self.staging
                    .fixtures
                    .insert(format!("function {maker}() {{\nreturn {object}{check};\n}}"));
                for (place, (key, stub)) in fields.iter().enumerate() {
                    later.extend(kit.answer(&member(key), stub, sight.calls(number(place))));
                }
                format!("{maker}()")
            }
            None => code::object(fields.iter().enumerate().map(|(place, (key, stub))| {
                let (code, more) = kit.mock(&make, stub, sight.calls(number(place)));
                later.extend(more.iter().map(|rest| format!("{}{rest}", member(key))));
                (key, code)
            })),
        };
        let name = self.declare(&known.name_at(original, holder), &code);
        self.lines.extend(later.iter().map(|rest| format!("{name}{rest}")));
        for (place, (key, _)) in fields.iter().enumerate() {
            self.staging.stubs[number(place)] = format!("{name}{}", member(key));
        }
        *program.at(holder) = named(&name);
    }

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
                    call if settles && self.known.promises_action(step) => {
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
                    Some(key) if event.starts_with("key") => format!(", {{ key: {key} }}"),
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
        let provider =
            program.0.iter().filter_map(|one| one.outside().filter(|one| one.0 == Act::Provider));
        let mut options =
            Vec::from_iter(provider.take(1).map(|(_, code)| ("wrapper", code.to_string())));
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

impl crate::language::js::probe::knowledge::Knowledge {
    /// Of a type that is only methods: what it is called, and where a test can import it from.
    fn label(&self, ty: &Type, fake: &Value) -> Option<&(String, Option<(String, String)>)> {
        match ty {
            Type::Named(name) => self.labels.get(name).filter(|_| self.types.allows(ty, fake)),
            Type::OneOf(choices) => choices.iter().find_map(|one| self.label(one, fake)),
            _ => None,
        }
    }

    /// Whether its result has a declared type, which its stand-ins keep to.
    fn promises_result(&self, seam: &Seam) -> bool {
        seam.kind != Kind::Outside
            && seam.manner == Manner::Resolves
            && self.promised_by(seam).is_some()
    }

    fn promises_action(&self, step: &crate::language::js::probe::program::Step) -> bool {
        step.target().is_some_and(|one| self.targets[one].promised.is_some())
    }
}
