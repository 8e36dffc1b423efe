//! Writes a broken property for a person to read: on one line, and as a skipped test.

use super::claim::{Part, Typed};
use crate::language::go::print::skip;
use crate::language::go::probe::Probe;
use crate::language::go::probe::code::{Manner, Writer, bare};
use crate::language::go::probe::kinds::{Form, Style};
use crate::language::go::probe::layout::{Layout, on_one_line};
use crate::language::go::probe::literal::{Context, converted, quote};
use crate::language::go::probe::supply::ROOT;
use crate::language::go::probe::value::{Program, Shape, Value};
use crate::probe::{Claim, Edit, Hope, Law, Leaf, Relation, Shown, Term};

/// Stands in a call for a long text, until its code is known.
const LONG_TEXT: &str = "a long text";

/// Writes the terms of one claim.
struct Scribe<'s, 'a> {
    writer: Writer<'s, 'a>,
    call: &'s Value,
    /// What stands for each input that the call has used, and for its result.
    used: Vec<String>,
    result: String,
}

impl Scribe<'_, '_> {
    fn input(&mut self, place: usize, is_held: bool) -> String {
        let (part, site) =
            (&self.call.parts[place], self.writer.supply.inside(self.call, place, ROOT));
        match is_held {
            true => self.writer.hold(part, site),
            false => self.writer.put(part, site, Context::Untyped),
        }
    }

    /// The first result of a call. Unless it `is_kept`, a call with no other stays an expression.
    fn result_of(&mut self, number: usize, call: String, name: &str, is_kept: bool) -> String {
        let supply = self.writer.supply;
        let (callee, mut names) =
            (supply.callee(number), vec!["_"; supply.callee(number).results.len()]);
        if supply.values(callee) == 0 {
            self.writer.assign(&names, supply.can_fail(callee), &call);
            return "true".to_owned();
        } else if names.len() == 1 && !is_kept {
            return call;
        }
        let name = self.writer.name(name);
        names[0] = &name;
        self.writer.assign(&names, supply.can_fail(callee), &call);
        name
    }

    /// As a value of the wanted type.
    fn fitted(&mut self, term: &Typed, wanted: usize) -> String {
        let (code, kinds) = (self.term(term), self.writer.supply.kinds());
        let own = term.kind.filter(|own| *own != wanted).map(|own| kinds[own].form);
        match (own, kinds[wanted].form) {
            (None, _) | (_, Form::Interface) | (Some(Form::Interface), _) => code,
            (Some(Form::Pointer), _) => {
                code.strip_prefix('&').map_or(format!("*{code}"), String::from)
            }
            (_, Form::Pointer) => format!("&{}", self.held(code)),
            _ => converted(&kinds[wanted].name, &code),
        }
    }

    /// A variable with this value.
    fn held(&mut self, code: String) -> String {
        if bare(&code).chars().all(|one| one.is_alphanumeric())
            && code.starts_with(|one: char| !one.is_numeric())
        {
            return code;
        }
        let name = self.writer.name("value");
        self.writer.statements.push(format!("{name} := {code}"));
        name
    }

    fn term(&mut self, term: &Typed) -> String {
        match term.form {
            Part::Input => return self.input(term.number, false),
            Part::Used => return self.used[term.number].clone(),
            Part::Result => return self.result.clone(),
            Part::Count => return format!("len({})", self.term(&term.terms[0])),
            Part::Items => {
                let [of, count] = [0, 1].map(|at| self.term(&term.terms[at]));
                let (supply, items) = (self.writer.supply, self.writer.name("items"));
                let (getter, kind) =
                    (supply.callee(term.number), &supply.kinds()[term.kind.unwrap_or(0)].name);
                let (others, of, getter) =
                    (", _".repeat(getter.results.len() - 1), bare(&of), &getter.code);
                self.writer.statements.push(format!(
                    "{items} := make({kind}, {count})\nfor i := range {items} {{\n{items}[i]{others} = {of}.{getter}(i)\n}}"
                ));
                return items;
            }
            Part::Literal => return term.literal.as_str().map_or(term.literal.to_string(), quote),
            Part::Sign => {
                let operator = term.literal.as_str().unwrap_or_default();
                return format!("{} {operator} 0", self.term(&term.terms[0]));
            }
            Part::Call => {}
        }
        let supply = self.writer.supply;
        let (callee, mut arguments) = (supply.callee(term.number), Vec::new());
        let places =
            (0..callee.parameters.len()).filter(|at| term.fills.is_none() || *at != term.into);
        for (one, place) in term.terms.iter().zip(places) {
            let is_rest = callee.variadic && place + 1 == callee.parameters.len();
            arguments.push(match callee.style {
                Style::Method if place == 0 => {
                    let receiver = self.term(one);
                    self.held(receiver)
                }
                _ if is_rest
                    && one.form == Part::Input
                    && self.call.parts[one.number].is_empty_list() =>
                {
                    continue;
                }
                _ => self.fitted(one, callee.parameters[place]) + if is_rest { "..." } else { "" },
            });
        }
        let filled = term.fills.map(|kind| {
            let name = self.writer.name("decoded");
            self.writer.statements.push(format!("var {name} {}", supply.kinds()[kind].name));
            arguments.insert(term.into, format!("&{name}"));
            name
        });
        let call = match callee.style {
            Style::Method => {
                format!("{}.{}({})", bare(&arguments[0]), callee.code, arguments[1..].join(", "))
            }
            _ => format!("{}({})", callee.code, arguments.join(", ")),
        };
        let result = self.result_of(term.number, call, "again", false);
        filled.unwrap_or(result)
    }
}

fn has(terms: &[Typed], form: Part, number: usize) -> bool {
    terms
        .iter()
        .any(|one| (one.form, one.number) == (form, number) || has(&one.terms, form, number))
}

/// The code of a call and of a claim about it.
#[derive(Default)]
pub(super) struct Written {
    pub statements: Vec<String>,
    /// How many of those come before the claim's own.
    pub premise: usize,
    /// How many the left side needs.
    before_right: usize,
    pub left: String,
    pub right: String,
    /// The condition on which the claim is broken.
    fails: String,
}

impl Written {
    /// The statement that fails a test.
    pub fn assertion(&self) -> String {
        format!("if {} {{\nt.Errorf(\"got %v, want %v\", got, want)\n}}", self.fails)
    }
}

impl Probe<'_> {
    /// `path` leads to the part of each side that is compared.
    pub(super) fn written(
        &self,
        program: &Program,
        claim: &Claim,
        path: &str,
        manner: Manner,
    ) -> Written {
        let (supply, call) = (self.supply(program), &program.call);
        let Some(sides) = self.sides(program, claim) else { return Written::default() };
        let mut scribe = Scribe {
            writer: Writer::new(supply, manner),
            call,
            used: Vec::new(),
            result: String::new(),
        };
        let held = (0..call.parts.len())
            .map(|at| has(&sides, Part::Used, at).then(|| scribe.input(at, true)));
        let held = Vec::from_iter(held);
        scribe.used = held.iter().map(|one| one.clone().unwrap_or_default()).collect();
        let (code, number) =
            (scribe.writer.call(call, ROOT, None, &held), call.callee().unwrap_or(0));
        if has(&sides, Part::Result, 0) || claim.relation == Relation::Chains {
            let is_twice =
                sides.iter().all(|side| has(std::slice::from_ref(side), Part::Result, 0));
            scribe.result = scribe.result_of(number, code, "result", is_twice);
        } else if held.iter().all(Option::is_none) {
            // The claim makes its own calls.
            scribe.writer.statements.clear();
        } else {
            let callee = supply.callee(number);
            scribe.writer.assign(&vec!["_"; callee.results.len()], supply.can_fail(callee), &code);
        }
        let ([left, right], premise) = (&sides, scribe.writer.statements.len());
        let is_equality = matches!(claim.relation, Relation::Equals | Relation::Stays);
        let mut write = |side: &Typed, wanted: Option<usize>| {
            let code = match wanted {
                _ if !path.is_empty() => {
                    let whole = scribe.term(side);
                    format!("{}{path}", bare(&scribe.held(whole)))
                }
                Some(kind) if is_equality => scribe.fitted(side, kind),
                None if right.form == Part::Count
                    && side.kind.is_some_and(|one| supply.kinds()[one].name != "int") =>
                {
                    converted("int", &scribe.term(side))
                }
                _ => scribe.term(side),
            };
            (code, scribe.writer.statements.len())
        };
        let ((left_code, before_right), (right_code, _)) =
            (write(left, right.kind), write(right, None));
        let is_basic = |side: &Typed| side.kind.is_none_or(|kind| supply.kinds()[kind].is_basic());
        let fails = match claim.relation {
            _ if is_equality && (is_basic(left) && is_basic(right) || path.ends_with(')')) => {
                "got != want".into()
            }
            Relation::Equals | Relation::Stays | Relation::Apart => {
                format!("!{}.DeepEqual(got, want)", supply.alias("reflect"))
            }
            Relation::Opposes => "(got < 0) != (want > 0) || (got > 0) != (want < 0)".into(),
            Relation::AtMost if left.kind == right.kind => "got > want".into(),
            Relation::AtMost => "float64(got) > float64(want)".into(),
            Relation::Follows => {
                format!("want && {}.ValueOf(got).IsZero()", supply.alias("reflect"))
            }
            Relation::Chains => format!("{} <= 0 && got <= 0 && want > 0", scribe.result),
        };
        Written {
            premise,
            before_right,
            statements: scribe.writer.statements,
            left: left_code,
            right: right_code,
            fails,
        }
    }

    /// The call with a mark for the long text, and a function that puts the code for that in its place.
    fn pumped(&self, program: &Program, hope: Hope) -> (Value, impl Fn(String) -> String) {
        let (supply, mut call, mut code) =
            (self.supply(program), program.call.clone(), String::new());
        if let Hope::Quick(leaf, pump, _) = hope {
            let strings = supply.alias("strings");
            code = pump.code(
                |text| quote(text),
                |piece| format!("{strings}.Repeat({piece}, {})", pump.times),
            );
            call = supply
                .edited(&call, leaf, &Edit::Set(Leaf::Text(LONG_TEXT.into())))
                .unwrap_or(call);
        }
        let is_marked = call.all().iter().any(|one| one.shape == Shape::Text(LONG_TEXT.into()));
        (
            call,
            move |text: String| {
                if is_marked { text.replace(&quote(LONG_TEXT), &code) } else { text }
            },
        )
    }

    pub(super) fn shown(&self, program: &Program, hope: Hope) -> Shown {
        let Hope::Law(Law::Claim(claim), breach) = hope else {
            let (call, finish) = self.pumped(program, hope);
            return Shown {
                reproduction: finish(self.supply(program).reproduction(&call)),
                other: String::new(),
            };
        };
        let Written { mut statements, mut left, right, before_right, premise, .. } =
            self.written(program, claim, &breach.path, Manner::Brief);
        if breach.wanted.is_empty() || matches!(claim.right, Term::Input(_)) {
            statements.truncate(before_right);
        }
        if matches!(claim.left, Term::Literal(_)) {
            left = right.clone();
        }
        // A call that fails comes last.
        if breach.wanted.is_empty() && !left.ends_with(')') && statements.len() > premise {
            let last = statements.pop().unwrap_or_default();
            left = last.split_once(", _ := ").map_or(last.clone(), |(_, call)| call.to_owned());
        }
        Shown { reproduction: on_one_line(&[statements, vec![left]].concat()), other: right }
    }

    pub(super) fn failing_test(
        &self,
        program: &Program,
        hope: Hope,
        message: &str,
        comment: &str,
    ) -> String {
        let (supply, (call, finish)) = (self.supply(program), self.pumped(program, hope));
        let mut writer = Writer::new(supply, Manner::Inline);
        let (callee, code) =
            (supply.callee(call.callee().unwrap_or(0)), writer.call(&call, ROOT, None, &[]));
        let (time, strings) = (supply.alias("time"), supply.alias("strings"));
        let (title, check) = match hope {
            Hope::Law(Law::Claim(claim), breach) => {
                let own = self.written(program, claim, &breach.path, Manner::Inline);
                let check =
                    format!("got, want := {}, {}\n{}", own.left, own.right, own.assertion());
                writer.statements = own.statements;
                ("keeps its property", check)
            }
            Hope::Law(Law::MakesSense, _) => {
                let others = ", _".repeat(callee.results.len() - 1);
                let check = format!(
                    "if got{others} := {code}; {strings}.Contains(got, \"%!\") {{\nt.Errorf(\"got %q\", got)\n}}"
                );
                ("gives a sound text", check)
            }
            Hope::Law(..) | Hope::Cleared(_) if message.starts_with("panics") => {
                ("does not panic", code)
            }
            Hope::Law(..) | Hope::Cleared(_) => ("returns", code),
            Hope::Quick(.., limit) => (
                "is quick",
                format!(
                    "start := {time}.Now()\n{code}\nif took := {time}.Since(start); took > {}*{time}.Millisecond {{\nt.Errorf(\"took %v\", took)\n}}",
                    limit.as_millis()
                ),
            ),
        };
        let skip = skip(message);
        let body =
            [vec![skip, comment.to_owned()], writer.statements, vec![check]].concat().join("\n");
        let title = format!("{title} {}", supply.circumstances(&program.call, None, true));
        let place = self.targets[program.function].1;
        let text = supply.file(place, "_suspectedBug", title.trim_end(), &Layout::of(finish(body)));
        self.completed(program, &text).unwrap_or(text)
    }
}
