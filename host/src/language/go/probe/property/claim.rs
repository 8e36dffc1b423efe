//! Gives the terms of a claim their types, and leaves out those that Go would not compile.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::language::go::probe::Probe;
use crate::language::go::probe::kinds::{Callee, Form, Kind, Style};
use crate::language::go::probe::supply::Supply;
use crate::language::go::probe::value::{Program, Shape, Value};
use crate::probe::{self, Claim, Law, Relation, Term};

/// Which kind of [`Term`] one is.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Input,
    Used,
    Result,
    #[default]
    Literal,
    Count,
    Items,
    /// Its literal is the operator.
    Sign,
    Call,
}

/// As the guest takes it.
#[derive(Clone, Default, Serialize)]
pub struct Typed {
    pub form: Part,
    /// The place of an input, or that of a callee.
    pub number: usize,
    pub literal: Json,
    pub terms: Vec<Typed>,
    /// The type of a new variable that the call decodes into, and its place among the arguments.
    pub fills: Option<usize>,
    pub into: usize,
    /// None for a constant that has no type yet.
    #[serde(skip)]
    pub kind: Option<usize>,
}

/// The type by which a test holds an input.
fn held(value: &Value) -> usize {
    match value.history().0 {
        Value { shape: Shape::Boxed, parts, .. } => parts[0].kind,
        _ => value.kind,
    }
}

impl Supply<'_> {
    /// The exported methods of a type.
    pub(super) fn methods(&self, kind: usize) -> impl Iterator<Item = usize> {
        (0..self.package.analysis.callees.len()).filter(move |&one| {
            let own = self.callee(one);
            own.style == Style::Method
                && self.base(own.parameters[0]) == self.base(kind)
                && self.declared(one).is_some_and(|one| one.exported)
        })
    }

    /// Whether it decodes a text into its receiver or its last argument.
    pub(super) fn is_filler(&self, callee: &Callee) -> bool {
        let [first, second] = callee.parameters[..] else { return false };
        let [first, second] = [first, second].map(|one| &self.kinds()[one]);
        self.can_fail(callee)
            && self.values(callee) == 0
            && ["Unmarshal", "Decode", "Parse"].iter().any(|verb| callee.code.contains(verb))
            && match callee.style {
                Style::Method => first.form == Form::Pointer && self.is_text(second),
                _ => self.is_text(first) && second.open,
            }
    }

    /// Whether a test can pass one for the other, with at most a conversion, `&` or `*`.
    fn passes(&self, term: &Typed, wanted: usize) -> bool {
        let kind = &self.kinds()[wanted];
        let Some(own) = term.kind else { return term.literal.is_string() && kind.name == "string" };
        let is_text = |one: usize| ["string", "[]byte"].contains(&self.kinds()[one].name.as_str());
        self.base(own) == self.base(wanted)
            || is_text(own) && is_text(wanted)
            || kind.form == Form::Interface && (kind.open || kind.implementers.contains(&own))
    }
}

impl Probe<'_> {
    fn typed(&self, program: &Program, term: &Term) -> Option<Typed> {
        let (supply, inputs) = (self.supply(program), &program.call.parts);
        let own = program.call.callee()?;
        let of = |form, number, kind| Typed { form, number, kind, ..Typed::default() };
        // With only an error to give, a call counts as true.
        let result =
            |callee: &Callee| callee.results.first().copied().filter(|_| supply.values(callee) > 0);
        // An argument that is passed for its methods, as a reader is, may well change.
        let is_for_use = |at: usize, value| {
            let (kind, is_receiver) =
                (supply.kind(value), at == 0 && supply.callee(own).style == Style::Method);
            kind.form == Form::Interface && !kind.open && !is_receiver
        };
        let (callee, terms) = match term {
            Term::Input(at) | Term::Before(at) => {
                return Some(of(Part::Input, *at, Some(held(inputs.get(*at)?))));
            }
            Term::Used(at) if is_for_use(*at, inputs.get(*at)?) => return None,
            Term::Used(at) => return Some(of(Part::Used, *at, Some(held(inputs.get(*at)?)))),
            Term::Result if supply.callee(own).results.is_empty() => return None,
            Term::Result => return Some(of(Part::Result, 0, result(supply.callee(own)))),
            Term::Literal(json) => {
                return Some(Typed { literal: json.clone(), ..of(Part::Literal, 0, None) });
            }
            Term::Count(items) => {
                let items = self.typed(program, items)?;
                let has_length =
                    matches!(supply.kinds()[items.kind?].form, Form::Slice | Form::Map);
                return has_length
                    .then(|| Typed { terms: vec![items], ..of(Part::Count, 0, None) });
            }
            Term::Items(getter, count) => {
                let (count, of) =
                    (self.typed(program, count)?, self.typed(program, &Term::Used(0))?);
                let number =
                    supply.methods(of.kind?).find(|&one| supply.callee(one).code == *getter)?;
                let Callee { parameters, results, .. } = supply.callee(number);
                let is_list =
                    |one: &Kind| one.form == Form::Slice && Some(&one.element) == results.first();
                let kind =
                    supply.kinds().iter().position(|one| is_list(one) && one.label.is_empty());
                let is_int = |kind: usize| supply.kinds()[kind].name == "int";
                return (parameters.len() == 2 && is_int(parameters[1]) && is_int(count.kind?))
                    .then_some(Typed {
                        form: Part::Items,
                        number,
                        terms: vec![of, count],
                        kind: Some(kind?),
                        ..Typed::default()
                    });
            }
            Term::Sign(number, operator) => {
                let number = self.typed(program, number)?;
                (supply.kinds()[number.kind?].form == Form::Int).then_some(())?;
                let truth = supply.kinds().iter().position(|one| one.name == "bool")?;
                let sign = of(Part::Sign, 0, Some(truth));
                return Some(Typed { literal: json!(operator), terms: vec![number], ..sign });
            }
            Term::Rest(_) => return None,
            Term::Call(callee, terms) => (callee, terms),
        };
        let (mut given, mut rest) = (Vec::new(), 0..0);
        for term in terms {
            match term {
                Term::Rest(from) => rest = *from..inputs.len(),
                _ => given.push(self.typed(program, term)?),
            }
        }
        let named = given.len().max(1);
        given.extend(rest.filter_map(|at| self.typed(program, &Term::Input(at))));
        let number = match callee {
            probe::Callee::Same => own,
            probe::Callee::Builtin(_) => return None,
            &probe::Callee::Function(function) => {
                let (package, place) = self.targets[function];
                (package == supply.package.number).then_some(())?;
                supply.package.analysis.functions[place].callee?
            }
            probe::Callee::Method(name) | probe::Callee::Field(name) => supply
                .methods(given.first()?.kind?)
                .find(|&one| supply.callee(one).code == *name)?,
        };
        let (callee, mut made) = (supply.callee(number), of(Part::Call, number, None));
        let mut parameters = callee.parameters.clone();
        if supply.is_filler(callee) && number != own {
            made.into = usize::from(callee.style != Style::Method);
            let into = parameters.remove(made.into);
            made.fills =
                Some(supply.base(if made.into == 0 { into } else { held(inputs.first()?) }));
        }
        let fitting =
            given.iter().zip(&parameters).take_while(|(one, kind)| supply.passes(one, **kind));
        given.truncate(fitting.count());
        let is_whole = given.len() >= named.max(parameters.len() - usize::from(callee.variadic));
        (is_whole && callee.scenes.is_empty() && !callee.is_timed && !callee.results.is_empty())
            .then(|| Typed { terms: given, kind: made.fills.or(result(callee)), ..made })
    }

    /// Its two sides, if they can be compared.
    pub(super) fn sides(&self, program: &Program, claim: &Claim) -> Option<[Typed; 2]> {
        let (left, right) = (self.typed(program, &claim.left)?, self.typed(program, &claim.right)?);
        let supply = self.supply(program);
        let form = |one: &Typed| one.kind.map(|kind| supply.kinds()[kind].form);
        let is_number = |one: &Typed| matches!(form(one), Some(Form::Int | Form::Uint));
        let is_truth = |one: &Typed| form(one).is_none_or(|form| form == Form::Bool);
        let fits = match (claim.relation, left.kind, right.kind) {
            (Relation::Apart, ..) => false,
            (Relation::Follows, ..) => is_truth(&right),
            (Relation::AtMost, ours, theirs) => {
                let is_whole =
                    |one: &Typed| one.literal.as_f64().is_none_or(|number| number.fract() == 0.0);
                let form = form(&left).or(form(&right));
                (ours == theirs || ours.is_none() || theirs.is_none())
                    && (form == Some(Form::Float)
                        || form == Some(Form::Int) && is_whole(&left) && is_whole(&right))
            }
            (Relation::Opposes | Relation::Chains, ..) => form(&left) == Some(Form::Int),
            (_, Some(ours), Some(theirs)) => {
                supply.passes(&left, theirs) || supply.passes(&right, ours)
            }
            _ if right.literal.is_boolean() => is_truth(&left),
            _ => is_number(&left),
        };
        fits.then_some([left, right])
    }

    pub(super) fn encode_law(&self, program: &Program, law: &Law) -> Json {
        match law {
            Law::Ends => json!({ "relation": "ends" }),
            Law::MakesSense => json!({ "relation": "sense" }),
            Law::Claim(claim) if let Some([left, right]) = self.sides(program, claim) => {
                let given = claim.given.as_ref().and_then(|term| self.typed(program, term));
                json!({ "relation": claim.relation, "given": given, "left": left, "right": right })
            }
            _ => json!({}),
        }
    }
}
