//! The literals of a call, and whether a user would make it.

use fastrand::Rng;

use crate::language::go::probe::kinds::Form;
use crate::language::go::probe::scalars::float_bits;
use crate::language::go::probe::supply::{ROOT, Site, Supply};
use crate::language::go::probe::value::{Shape, Value};
use crate::probe::{Edit, Leaf, Plainness, Rule};

impl Supply<'_> {
    /// Whether a crash would be the package's fault, whatever the values of the literals.
    fn is_vouched(&self, call: &Value) -> bool {
        let warns = call
            .callee()
            .and_then(|one| self.declared(one))
            .is_some_and(|one| one.doc.contains("panic"));
        let given = call.parts.iter().skip(usize::from(self.overwrites(call)));
        let is_sound = |value: &Value| match (&value.shape, self.kind(value)) {
            (Shape::Zero, kind) => kind.form == Form::Slice,
            (Shape::Int(_), kind) => !kind.own || self.members(value.kind) == 0,
            // Bytes under a name of the package's have a format, which only its own code writes.
            (Shape::Text(_), kind) => !(kind.own && kind.form == Form::Slice),
            (Shape::Record, kind) => {
                let is_optional = ["Opt", "Config"].iter().any(|word| kind.label.contains(word));
                let is_filled = is_optional || !value.parts.iter().any(Value::is_zero);
                kind.own && !kind.has_private_fields() && is_filled
            }
            (Shape::Boxed, kind) if kind.open => {
                ["int", "string"].contains(&&*self.kind(&value.parts[0]).name)
            }
            (Shape::Boxed, _) => !self.is_smuggled(value),
            (Shape::Callback(_), _) => false,
            (Shape::Call(callee) | Shape::Step(callee), _) => {
                self.declared(*callee).is_none_or(|one| one.exported)
                    && !self.overwrites(value)
                    && !value.has_length()
            }
            _ => true,
        };
        !warns && given.flat_map(Value::all).all(is_sound)
    }

    pub(super) fn plainness(&self, call: &Value) -> Option<Plainness> {
        let is_outside = |one: &Value| {
            let name = &self.kind(one).name;
            matches!(one.shape, Shape::Path { .. } | Shape::Channel { .. })
                || self.fake(one).is_some()
                || ["http.", "httptest.", "testing."].iter().any(|of| name.contains(of))
                || one
                    .callee()
                    .map(|one| self.callee(one))
                    .is_some_and(|one| one.is_timed || !one.scenes.is_empty())
        };
        // The root has no type of its own.
        let is_outside = call.parts.iter().flat_map(Value::all).any(is_outside)
            || self.callee(call.callee()?).is_timed
            || !self.callee(call.callee()?).scenes.is_empty();
        if is_outside || self.is_misfit(call) || self.is_impossible(call) {
            return None;
        }
        let rules = self.lexicon.rules(self.prose(call));
        let tunes = |one: &&Value| matches!(one.shape, Shape::Bool(true) | Shape::Callback(_));
        Some(Plainness {
            is_typed: true,
            is_strange: rules.has(Rule::StrangeText),
            has_options: false,
            is_tuned: call.all().iter().any(tunes),
            cost: self.cost(call),
            is_example: false,
            is_entangled: false,
            is_vouched: self.is_vouched(call),
            is_garbled: rules.has(Rule::GarbledText),
        })
    }

    /// Each with the way to it.
    pub(super) fn leaves(&self, call: &Value) -> Vec<(Vec<usize>, Leaf)> {
        let (mut all, mut next) = (Vec::new(), vec![(Vec::new(), call, false)]);
        while let Some((way, value, is_key)) = next.pop() {
            let kind = self.kind(value);
            let leaf = match &value.shape {
                Shape::Text(text) => str::from_utf8(text).ok().map(|text| match is_key {
                    true => Leaf::Key(text.into()),
                    false => Leaf::Text(text.into()),
                }),
                Shape::Int(number) => Some(Leaf::Integer(*number)),
                Shape::Float(bits) => Some(Leaf::Number(f64::from_bits(*bits))),
                Shape::Zero if self.is_text(kind) => Some(Leaf::Text(String::new())),
                Shape::List | Shape::Zero if kind.form == Form::Slice => {
                    Some(Leaf::List(value.parts.len()))
                }
                Shape::Map => Some(Leaf::Record(value.parts.len() / 2)),
                _ => None,
            };
            for (place, part) in value.parts.iter().enumerate().rev() {
                let is_key = value.shape == Shape::Map && place % 2 == 0;
                let is_unset = value.shape == Shape::Record && part.is_zero();
                next.extend((!is_unset).then(|| ([&way[..], &[place]].concat(), part, is_key)));
            }
            all.extend(leaf.map(|leaf| (way, leaf)));
        }
        all
    }

    pub(super) fn edited(&self, call: &Value, leaf: usize, edit: &Edit) -> Option<Value> {
        let (mut changed, (way, _)) = (call.clone(), self.leaves(call).into_iter().nth(leaf)?);
        let value = way.iter().fold(&mut changed, |value, &place| &mut value.parts[place]);
        let kind = self.kind(value);
        let draw =
            |kind, seed| self.draw(kind, Site { depth: 3, ..ROOT }, &mut Rng::with_seed(seed));
        (value.shape, value.parts) = match edit {
            Edit::Set(Leaf::Text(text) | Leaf::Key(text)) if self.is_text(kind) => {
                (Shape::Text(text.clone().into()), Vec::new())
            }
            Edit::Set(Leaf::Integer(number))
                if matches!(value.shape, Shape::Int(_))
                    && (kind.limits().0..=kind.limits().1).contains(number) =>
            {
                (Shape::Int(*number), Vec::new())
            }
            Edit::Set(Leaf::Number(number)) if kind.form == Form::Float => {
                (Shape::Float(float_bits(number + 0.0, kind.size)), Vec::new())
            }
            Edit::Set(Leaf::List(length)) if kind.form == Form::Slice => {
                (Shape::List, (0..*length as u64).map(|seed| draw(kind.element, seed)).collect())
            }
            Edit::Set(Leaf::Record(0)) if kind.form == Form::Map => (Shape::Map, Vec::new()),
            Edit::Set(Leaf::Record(_)) if kind.form == Form::Map => {
                (Shape::Map, vec![draw(kind.key, 1), draw(kind.element, 1)])
            }
            Edit::Pick(places)
                if value.shape == Shape::List
                    && places.iter().all(|at| *at < value.parts.len()) =>
            {
                (Shape::List, places.iter().map(|&at| value.parts[at].clone()).collect())
            }
            Edit::Pump(pump) if kind.form != Form::Array => {
                value.shape = Shape::Text(pump.text().into());
                return Some(changed);
            }
            _ => return None,
        };
        self.within_bounds(changed)
    }
}
