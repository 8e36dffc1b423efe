//! Makes programs of the calls that people have written, and remembers what each parameter was given.

use fastrand::Rng;
use serde::Deserialize;

use super::kinds::{Form, Style};
use super::scalars::float_bits;
use super::supply::{ROOT, Site, Supply};
use super::value::{Shape, Value};
use crate::probe::Gaps;

/// How many literals are kept for the parameters and fields of one name.
const MOST_PASSED: usize = 400;

/// The helper's `written`: an expression, as far as its text shows.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Written {
    form: Syntax,
    value: String,
    parts: Vec<Written>,
    key: Option<Box<Written>>,
    receiver: Option<Box<Written>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Syntax {
    Text,
    Number,
    Name,
    Call,
    Composite,
    #[default]
    Unknown,
}

/// Gives written values the types of their places, and makes up what they leave open.
struct Reader<'s, 'a> {
    supply: &'s Supply<'a>,
    random: Rng,
    literals: Vec<(Site<'a>, Shape)>,
    has_guessed: bool,
}

impl<'a> Supply<'a> {
    /// A call for each function that an example fits.
    pub fn read(&mut self, examples: &[Written], gaps: Gaps) -> Vec<Value> {
        let (random, literals) = (Rng::with_seed(0), Vec::new());
        let mut reader = Reader { supply: self, random, literals, has_guessed: false };
        let mut calls = Vec::new();
        for example in examples {
            let callees = self.package.analysis.functions.iter().filter_map(|one| one.callee);
            for callee in callees {
                reader.has_guessed = false;
                let call = reader.call(example, 0, callee, ROOT);
                calls.extend(call.filter(|_| gaps == Gaps::Fill || !reader.has_guessed));
            }
        }
        for (site, shape) in reader.literals {
            if let Shape::Text(text) = &shape {
                self.lexicon.note_text(&String::from_utf8_lossy(text));
            }
            let (known, literal) =
                (self.passed.entry(site.name).or_default(), (site.function, shape));
            if known.len() < MOST_PASSED && !known.contains(&literal) {
                known.push(literal);
            }
        }
        calls
    }
}

impl<'a> Reader<'_, 'a> {
    fn call(
        &mut self,
        call: &Written,
        kind: usize,
        number: usize,
        site: Site<'a>,
    ) -> Option<Value> {
        let callee = self.supply.callee(number);
        if callee.name() != call.value || (callee.style == Style::Method) != call.receiver.is_some()
        {
            return None;
        }
        let mut given =
            Vec::from_iter(call.receiver.as_deref().into_iter().chain(&call.parts).cloned());
        if callee.variadic {
            let parts = given.split_off(given.len().min(callee.parameters.len() - 1));
            given.push(Written { form: Syntax::Composite, parts, ..Written::default() });
        }
        let whole = Value::leaf(kind, Shape::Call(number));
        let (own, scenes) =
            callee.parameters.split_at(callee.parameters.len() - callee.scenes.len());
        (given.len() == own.len()).then_some(())?;
        let mut whole = self.fill(whole, given.iter().zip(own.iter().copied()), site);
        whole.parts.extend(scenes.iter().map(|&kind| self.supply.zero(kind)));
        Some(whole)
    }

    fn fill<'w>(
        &mut self,
        mut whole: Value,
        parts: impl Iterator<Item = (&'w Written, usize)>,
        site: Site<'a>,
    ) -> Value {
        for (written, kind) in parts {
            let site = self.supply.inside(&whole, whole.parts.len(), site);
            let part = self.value(written, kind, site);
            self.has_guessed |= part.is_none();
            whole
                .parts
                .push(part.unwrap_or_else(|| self.supply.draw(kind, site, &mut self.random)));
        }
        whole
    }

    fn value(&mut self, written: &Written, number: usize, site: Site<'a>) -> Option<Value> {
        let (supply, text) = (self.supply, written.value.as_str());
        let (kind, leaf) = (&supply.kinds()[number], |shape| Value::leaf(number, shape));
        let around = |shape, part| Value { parts: vec![part], ..leaf(shape) };
        let mut makers = supply.makers[number].iter().copied();
        let literal = match (written.form, kind.form) {
            (Syntax::Unknown, _) => return None,
            (Syntax::Name, _) if text == "nil" => {
                return kind.can_be_nil().then(|| leaf(Shape::Zero));
            }
            (Syntax::Name, Form::Bool) => return text.parse().ok().map(Shape::Bool).map(leaf),
            (Syntax::Name | Syntax::Call, _)
                if let Some(made) =
                    makers.clone().find_map(|one| self.call(written, number, one, site)) =>
            {
                return Some(made);
            }
            (_, Form::Interface) if let Some(held) = self.held(written, number, site) => {
                return Some(around(Shape::Boxed, held));
            }
            // A conversion, or a wrapper such as `strings.NewReader`.
            (Syntax::Call, _) if let [only] = &written.parts[..] => {
                return self.value(only, number, site);
            }
            (Syntax::Text, _)
                if supply.is_text(kind)
                    && kind.form != Form::Array
                    && (kind.own || makers.len() == 0 || kind.is_basic()) =>
            {
                Shape::Text(text.into())
            }
            (Syntax::Text, _) => {
                let maker = makers.find(|&one| {
                    let callee = supply.callee(one);
                    callee.style == Style::Expression
                        && callee.parameters.len() == 1
                        && supply.is_text(&supply.kinds()[callee.parameters[0]])
                })?;
                let part = self.value(written, supply.callee(maker).parameters[0], site)?;
                return Some(around(Shape::Call(maker), part));
            }
            (Syntax::Number, Form::Int | Form::Uint) => Shape::Int(
                text.parse().ok().filter(|n| (kind.limits().0..=kind.limits().1).contains(n))?,
            ),
            (Syntax::Number, Form::Float) => {
                Shape::Float(float_bits(text.parse().ok()?, kind.size))
            }
            (Syntax::Composite, _) => return self.composite(written, number, site),
            _ => return None,
        };
        self.literals.push((site, literal.clone()));
        Some(leaf(literal))
    }

    /// The first of the types that an interface may hold which suits what is written.
    fn held(&mut self, written: &Written, interface: usize, site: Site<'a>) -> Option<Value> {
        let (supply, kind) = (self.supply, &self.supply.kinds()[interface]);
        let all = if kind.open { &supply.package.analysis.basics } else { &kind.implementers };
        // The text of a composite does not say which type it has, and most would do.
        let is_told = |&&one: &&usize| {
            written.form != Syntax::Composite && supply.kinds()[one].form != Form::Interface
        };
        all.iter().filter(is_told).find_map(|&one| self.value(written, one, site))
    }

    fn composite(&mut self, written: &Written, number: usize, site: Site<'a>) -> Option<Value> {
        let (supply, parts) = (self.supply, &written.parts);
        let (kind, leaf) = (&supply.kinds()[number], |shape| Value::leaf(number, shape));
        Some(match kind.form {
            Form::Pointer => Value {
                parts: vec![self.composite(written, kind.element, site)?],
                ..leaf(Shape::Pointer)
            },
            Form::Slice | Form::Array if supply.is_text(kind) => {
                let bytes =
                    parts.iter().map(|one| one.value.parse().ok()).collect::<Option<Vec<u8>>>()?;
                Some(leaf(Shape::Text(bytes)))
                    .filter(|_| kind.form == Form::Slice || parts.len() <= kind.size)?
            }
            Form::Slice | Form::Array if kind.form == Form::Slice || parts.len() <= kind.size => {
                self.fill(leaf(Shape::List), parts.iter().map(|item| (item, kind.element)), site)
            }
            Form::Map => {
                let entries = parts.iter().filter_map(|item| {
                    Some([(item.key.as_deref()?, kind.key), (item, kind.element)])
                });
                self.fill(leaf(Shape::Map), entries.flatten(), site)
            }
            Form::Struct => {
                let mut record = leaf(Shape::Record);
                for (place, field) in kind.fields.iter().enumerate() {
                    let is_it = |(at, one): &(usize, &Written)| {
                        one.key.as_ref().map_or(*at == field.index, |key| key.value == field.name)
                    };
                    let (given, site) =
                        (parts.iter().enumerate().find(is_it), supply.inside(&record, place, site));
                    let part = given.and_then(|(_, given)| self.value(given, field.kind, site));
                    self.has_guessed |= given.is_some() && part.is_none();
                    record.parts.push(part.unwrap_or(supply.zero(field.kind)));
                }
                record
            }
            _ => return None,
        })
    }
}
