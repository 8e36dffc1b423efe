//! Writes a broken property for a person to read: on one line, and as a skipped test.

use super::claim::{Parts, has_receiver};
use crate::domain::text::clip;
use crate::domain::{FindingKind, Suspicion};
use crate::language::js::probe::author::FRESH_WORDS;
use crate::language::js::probe::code::{Names, declared};
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::program::{Program, Step};
use crate::language::js::probe::reproduction::{needs, subject};
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::quote;
use crate::probe::{Breach, Claim, Hope, Law, Loss, Relation, Shown, Term};

/// The code of a program and of a claim about it.
#[derive(Default)]
pub struct Written {
    pub statements: Vec<String>,
    pub call: String,
    pub left: String,
    pub right: String,
}

impl Knowledge {
    pub(super) fn write(&self, program: &Program, claim: Option<&Claim>, awaits: bool) -> Written {
        let (shared, program) = declared(&program.with_fresh(FRESH_WORDS[0]));
        let mut statements = [needs(&program), Vec::from_iter(shared)].concat();
        let done = "() => {}";
        let has = |wanted: &dyn Fn(&Term) -> bool| claim.is_some_and(|one| one.terms().any(wanted));
        // A step that a claim repeats must not change what the first call of it has used.
        let (is_tree, mut results) = (self.is_tree(&program), Vec::new());
        for number in 0..program.0.len() - 1 {
            let call = self.expression(&program, number, &Names { results: &results, done });
            results.push(if is_tree { call.clone() } else { subject(number) });
            statements.extend((!is_tree).then(|| match program.is_used(number) {
                true => format!("const {} = {call};", subject(number)),
                false => format!("{call};"),
            }));
        }
        let (last, names) = (program.last(), Names { results: &results, done });
        let Step { receiver, arguments, .. } = last;
        let values = has_receiver(last).then_some(receiver).into_iter().chain(arguments);
        let inputs = Vec::from_iter(values.clone().map(|value| names.value(value)));
        let mut used = inputs.clone();
        for (place, value) in values.enumerate() {
            let is_shared = matches!(value, Value::Var(_)) && !is_tree;
            let is_object = ["object", "array", "result", "function"].contains(&value.kind());
            if has(&|term| *term == Term::Used(place)) && is_object && !is_shared {
                let name = match (place, value) {
                    (0, Value::Var(_)) => subject(0),
                    (0, _) => "input".to_owned(),
                    _ => format!("input{}", place + 1),
                };
                statements.push(format!("const {name} = {};", used[place]));
                used[place] = name;
            }
        }
        let same =
            Term::Call(crate::probe::Callee::Same, (0..used.len()).map(Term::Used).collect());
        let mut parts =
            Parts { before: inputs.clone(), inputs, used, result: String::new(), awaits };
        let call = self.term(last, &same, &parts).unwrap_or_default();
        let Some(claim) = claim else { return Written { statements, call, ..Written::default() } };
        parts.result = call.clone();
        if has(&|term| matches!(term, Term::Used(_))) && !has(&|term| *term == Term::Result) {
            statements.push(format!("{call};"));
        }
        let [left, right] = [&claim.left, &claim.right].map(|term| self.term(last, term, &parts));
        Written {
            statements,
            call,
            left: left.unwrap_or_default(),
            right: right.unwrap_or_default(),
        }
    }

    fn write_for(&self, program: &Program, hope: Hope) -> Written {
        match hope {
            Hope::Law(Law::Claim(claim), breach) => {
                let mut written = self.write(program, Some(claim), breach.waits);
                written.left += &breach.path;
                written.right = match claim.right {
                    Term::Input(_) if !breach.path.is_empty() && written.right.starts_with('{') => {
                        format!("({}){}", written.right, breach.path)
                    }
                    _ => written.right + &breach.path,
                };
                written
            }
            Hope::Law(_, breach) => self.write(program, None, breach.waits),
            Hope::Cleared(_) => self.write(program, None, false),
            Hope::Quick(leaf, pump, _) => {
                let code = pump.code(quote, |piece| format!("{piece}.repeat({})", pump.times));
                let site = &self.leaves(program)[leaf].0;
                self.write(&program.with(site, Value::code("String", &code)), None, false)
            }
        }
    }

    pub(super) fn show(&self, program: &Program, hope: Hope) -> Shown {
        let Written { mut statements, call, left, right } = self.write_for(program, hope);
        let is_bound =
            matches!(hope, Hope::Law(Law::Claim(Claim { left: Term::Literal(_), .. }), _));
        statements.push(match () {
            _ if left.is_empty() => call,
            _ if is_bound => right.clone(),
            _ => left,
        });
        Shown { reproduction: statements.join(" ").replace('\n', " "), other: right }
    }

    pub(super) fn failing_test(
        &self,
        program: &Program,
        hope: Hope,
        message: &str,
        comment: &str,
        esm: bool,
    ) -> String {
        let Written { statements, call, left, right } = self.write_for(program, hope);
        let check = match hope {
            Hope::Law(Law::Claim(claim), _) => assertion(claim.relation, &call, &left, &right),
            Hope::Cleared(Suspicion { kind: FindingKind::Type, expected: Some(kind), .. }) => {
                format!("assert.strictEqual(typeof {call}, {});", quote(kind))
            }
            Hope::Cleared(Suspicion { expected: Some(value), .. }) => {
                format!("assert.deepStrictEqual({call}, {value});")
            }
            Hope::Law(Law::Ends | Law::Answers, _) | Hope::Cleared(_)
                if call.contains("await ") =>
            {
                format!("await assert.doesNotReject(async () => {call});")
            }
            Hope::Law(Law::Ends | Law::Answers, _) | Hope::Cleared(_) => {
                format!("assert.doesNotThrow(() => {call});")
            }
            Hope::Law(Law::MakesSense, breach) => {
                let sign = match breach.loss {
                    Loss::Inherited => r"/\[Function|native code|null prototype\] \{\}/",
                    _ => r"/undefined|NaN|\[object |Invalid Date/",
                };
                format!("assert.doesNotMatch(util.inspect({call}, {{ depth: null }}), {sign});")
            }
            Hope::Law(Law::KeepsPrototypes, Breach { got, .. }) => {
                let owner = ["Function", "Array"].into_iter().find(|one| got.starts_with(one));
                let owner = format!("{}.prototype", owner.unwrap_or("Object"));
                format!(
                    "{call};\nconst added = Object.keys({owner});\n\
                     for (const key of added) Reflect.deleteProperty({owner}, key);\n\
                     assert.deepStrictEqual(added, []);"
                )
            }
            Hope::Quick(.., limit) => format!(
                "const start = performance.now();\ntry {{\n{call};\n}} catch {{\n// It may refuse the text.\n}}\n\
                 assert.ok(performance.now() - start < {});",
                limit.as_millis()
            ),
        };
        self.skipped(&[statements, vec![check]].concat(), message, comment, esm)
    }

    /// `message` is worded to follow "it".
    pub fn skipped(&self, lines: &[String], message: &str, comment: &str, esm: bool) -> String {
        let (title, body) =
            (quote(&format!("suspected bug: it {}", clip(message, 160))), lines.join("\n"));
        let start = if body.contains("await ") { "async ()" } else { "()" };
        self.with_imports(
            &format!("it.skip({title}, {start} => {{\n{comment}\n{body}\n}});\n"),
            esm,
        )
    }
}

pub fn assertion(relation: Relation, call: &str, left: &str, right: &str) -> String {
    match relation {
        Relation::Equals | Relation::Stays => format!("assert.deepStrictEqual({left}, {right});"),
        Relation::Apart => format!("assert.notStrictEqual({left}, {right});"),
        Relation::Opposes => {
            format!("assert.strictEqual(Math.sign({left}) + Math.sign({right}), 0);")
        }
        Relation::AtMost => format!("assert.ok({left} <= {right});"),
        Relation::Follows => format!("assert.ok(!{right} || {left} != null);"),
        Relation::Chains => format!("assert.ok({call} > 0 || {left} > 0 || {right} <= 0);"),
    }
}
