//! Writes the statements with which a test sets up the outside, and those that undo that.

use heck::ToUpperCamelCase;

use super::fact::Query;
use super::kit::Change;
use super::layout::named;
use super::seams::{Kind, Seam};
use super::{Act, BROKEN, Fact, Kit, MARKUP, Manner, Sight, react};
use crate::language::js::probe::code::{self, Names};
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::layout::Page;
use crate::language::js::probe::program::{Program, Site};
use crate::language::js::probe::proof::Proof;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::{is_identifier, member, quote};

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
        if original.has(Value::is_broken) {
            let never = if outside.style.typescript { ": never" } else { "" };
            let broken = format!("function {BROKEN}(){never} {{\nthrow new Error('failed');\n}}");
            self.staging.fixtures.insert(broken);
        }
        if sight.complains {
            let mute = format!(
                "{}.spyOn(console, 'error').mockImplementation(() => {{}});",
                outside.kit.name()
            );
            self.change((mute, outside.kit.restore()));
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
                Fact::Attribute(Query::Root, name) => {
                    Some(format!("document.documentElement.removeAttribute({});", quote(name)))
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
        let is_props = step.act() == Some(Act::Render) && site.len() == 3
            || site.len() > 3 && original.get(&site[..site.len() - 2]).sort() == MARKUP;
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
        let theirs = known.factory_of_fake(original.get(holder));
        if theirs.is_some() || label.is_some() {
            for (place, (key, stub)) in fields.iter().enumerate() {
                later.extend(kit.answer(&member(key), stub, sight.calls(number(place))));
            }
        }
        let code = match label {
            _ if let Some(factory) = theirs => format!("{factory}()"),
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
}

impl Knowledge {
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
}
