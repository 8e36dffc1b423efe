//! Writes the terms of a claim as JavaScript.

use serde_json::{Value as Json, json};

use crate::language::js::probe::code::Names;
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::program::{Callee, Program, Step};
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::member;
use crate::probe::{self, Builtin, Claim, Law, Term};

/// What stands for the parts of a program's last call.
pub struct Parts {
    pub inputs: Vec<String>,
    pub before: Vec<String>,
    pub used: Vec<String>,
    pub result: String,
    /// Whether a call that gives a promise is awaited where it stands.
    pub awaits: bool,
}

pub fn has_receiver(step: &Step) -> bool {
    !matches!(step.callee, Callee::Function { .. })
}

impl Knowledge {
    /// Whether each earlier result is used just once, so that an expression can make any input anew.
    pub(super) fn is_tree(&self, program: &Program) -> bool {
        (0..program.0.len() - 1).all(|step| {
            program.0.iter().flat_map(Step::uses).filter(|used| *used == step).count() == 1
                && !self.is_awaited(program, step)
        })
    }

    /// None if the call lacks an input that it names.
    pub(super) fn term(&self, last: &Step, term: &Term, parts: &Parts) -> Option<String> {
        let (callee, terms) = match term {
            Term::Input(place) => return parts.inputs.get(*place).cloned(),
            Term::Before(place) => return parts.before.get(*place).cloned(),
            Term::Used(place) => return parts.used.get(*place).cloned(),
            Term::Result => return Some(parts.result.clone()),
            Term::Literal(json) => return Some(Names::NONE.value(&Value::of_json(json))),
            Term::Count(of) => return Some(format!("[...{}].length", self.term(last, of, parts)?)),
            Term::Items(getter, count) => {
                let (count, of) = (self.term(last, count, parts)?, parts.used.first()?);
                let getter = member(getter);
                return Some(format!(
                    "Array.from({{ length: {count} }}, (_, i) => {of}{getter}(i))"
                ));
            }
            Term::Sign(of, operator) => {
                let strict = if operator.ends_with('=') && !operator.starts_with(['<', '>']) {
                    "="
                } else {
                    ""
                };
                return Some(format!("{} {operator}{strict} 0", self.term(last, of, parts)?));
            }
            Term::Rest(_) => return None,
            Term::Call(callee, terms) => (callee, terms),
        };
        let (mut given, mut named) = (Vec::new(), 0);
        for term in terms {
            match term {
                Term::Rest(from) => given.extend(parts.inputs.iter().skip(*from).cloned()),
                _ => (given.push(self.term(last, term, parts)?), named += 1).0,
            }
        }
        let (code, target) = match callee {
            probe::Callee::Same if has_receiver(last) => {
                let (receiver, rest) = given.split_first()?;
                (self.call(&last.callee, receiver, rest), last.target())
            }
            probe::Callee::Same => (self.call(&last.callee, "", &given), last.target()),
            &probe::Callee::Function(target) => {
                let own = &self.targets[target];
                if !own.variadic && own.forms.iter().flat_map(|all| all.iter()).all(|one| !one.rest)
                {
                    given.truncate(own.forms.iter().map(|all| all.len()).max()?.max(named));
                }
                let callee = Callee::Function { target, construct: own.kind() == "class" };
                (self.call(&callee, "", &given), Some(target))
            }
            probe::Callee::Method(name) => {
                let (receiver, rest) = given.split_first()?;
                (format!("{receiver}{}({})", member(name), rest.join(", ")), None)
            }
            probe::Callee::Builtin(builtin) => {
                let given = given.join(", ");
                let code = match builtin {
                    Builtin::ReadJson => format!("JSON.parse({given})"),
                    Builtin::WriteJson => format!("JSON.stringify({given})"),
                    Builtin::Evaluate => format!("new Function(`return (${{{given}}})`)()"),
                    Builtin::DeepEqual => format!("util.isDeepStrictEqual({given})"),
                };
                (code, None)
            }
            probe::Callee::Field(name) => (format!("{}{}", given.first()?, member(name)), None),
        };
        let is_awaited = parts.awaits && target.is_some_and(|one| self.promising.contains(&one));
        Some(if is_awaited { format!("(await {code})") } else { code })
    }

    /// As a worker takes it. It is the same for all programs whose last calls have one form.
    pub(super) fn encode_law(&self, program: &Program, law: &Law) -> Json {
        let (last, claim @ Claim { given, left, relation, right }) = match law {
            Law::Ends => return "ends".into(),
            Law::Answers => return "answers".into(),
            Law::MakesSense => return "sense".into(),
            Law::KeepsPrototypes => return "prototypes".into(),
            Law::Claim(claim) => (program.last(), claim),
        };
        let places = 0..last.arguments.len() + usize::from(has_receiver(last));
        let parts = Parts {
            inputs: places.clone().map(|place| format!("$anew()[{place}]")).collect(),
            before: places.clone().map(|place| format!("$anew(true)[{place}]")).collect(),
            used: places.map(|place| format!("$used[{place}]")).collect(),
            result: "$result".to_owned(),
            awaits: true,
        };
        let side = |term| {
            let code = self.term(last, term, &parts)?;
            let manner = if code.contains("(await ") { "async " } else { "" };
            Some(format!("{manner}($result, $anew, $used) => {code}"))
        };
        let needs_result =
            claim.terms().any(|term| *term == Term::Result) || *relation == probe::Relation::Stays;
        match side(left).zip(side(right)).filter(|_| last.target().is_some()) {
            Some((left, right)) => {
                json!([relation, left, right, needs_result, given.as_deref().and_then(side)])
            }
            None => Json::Null,
        }
    }
}
