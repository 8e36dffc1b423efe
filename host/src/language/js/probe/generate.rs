//! Makes values: ordinary ones mostly, and now and then a corner case or one that was seen before.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::builtins::MAKERS;
use super::evidence::Slot;
use super::factories::Factory;
use super::knowledge::Knowledge;
use super::outside::{CHILDREN, ELEMENT};
use super::types::{ANY_KEY, Type};
use super::value::{FILES, Text, Value};
use crate::probe::text::{ASSORTED, WORDS, map_named};

/// For an object that is only data.
pub const KEYS: [&str; 4] = ["a", "b", "name", "id"];

const NUMBERS: [f64; 25] = [
    0.0,
    0.0,
    1.0,
    -1.0,
    -2.0,
    0.5,
    0.25,
    0.75,
    0.1,
    0.9,
    -0.5,
    1.5,
    2.5,
    20.0,
    100.0,
    1000.0,
    -100.0,
    1e6,
    1e-6,
    1e-200,
    -1e-200,
    1e200,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
];

/// By depth, how many fields a record may require.
const MOST_FIELDS: [usize; 5] = [40, 20, 12, 8, 4];

const CONTENTS: [&str; 4] = [r#"{"id":1}"#, "apple", "", "one\ntwo\n"];

pub fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> Option<&'a T> {
    (!items.is_empty()).then(|| &items[random.usize(..items.len())])
}

pub fn one<T: Copy>(items: &[T], random: &mut Rng) -> T {
    items[random.usize(..items.len())]
}

/// Makes the values for a call of one function.
pub struct Generator<'a> {
    pub known: &'a Knowledge,
    pub function: Option<usize>,
    pub random: &'a mut Rng,
}

impl Generator<'_> {
    /// True in so many cases of a hundred.
    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    /// One that is known to suit a slot, if chance will have it.
    pub fn suggested(&mut self, slot: Slot, ty: &Type) -> Option<Value> {
        let Knowledge { evidence, types, .. } = self.known;
        let value = match self.random.u8(..10) {
            0..8 if evidence.is_file(slot) => return Some(self.path()),
            0..4 if let Some(shown) = pick(evidence.shown(slot), self.random) => shown.clone(),
            0..6 if let Some(sample) = pick(evidence.samples(slot), self.random) => {
                Value::text(sample)
            }
            6 | 7 => pick(evidence.worked(slot), self.random)?.clone(),
            _ => return None,
        };
        (types.allows(ty, &value)
            || evidence.shown(slot).contains(&value)
            || value.kind() == "result")
            .then_some(value)
    }

    /// For a parameter or a field of this name.
    pub fn named(&mut self, name: &str, slot: Slot, ty: &Type, depth: u8) -> Value {
        match self.suggested(slot, ty) {
            Some(value) => value,
            _ if self.chance(6) => self.value(&Type::Any, depth),
            _ if matches!(ty, Type::Dictionary(_))
                && let Some(entries) = map_named(name)
                && self.chance(50) =>
            {
                let some = entries[..self.random.usize(1..=entries.len())].iter();
                Value::Object(
                    some.map(|(key, value)| ((*key).into(), Value::text(value))).collect(),
                )
            }
            _ if *ty == Type::Any
                && let Some(shown) = pick(self.known.evidence.shown(slot), self.random)
                && self.chance(70) =>
            {
                self.value(&Type::of_kind(shown.kind()), depth)
            }
            _ => self.value(ty, depth),
        }
    }

    /// A field that a type lists.
    pub fn listed_field(&mut self, key: &Text, ty: &Type, depth: u8) -> (Text, Value) {
        if let (Type::Method(result), Some(function)) = (ty, self.function) {
            let body = self.known.targets[function].function.body.as_deref().unwrap_or("");
            let is_named = body.contains(&format!(".{key}(")) || self.chance(10);
            return (
                key.clone(),
                if is_named { self.stub(result, depth) } else { Value::SILENT_STUB },
            );
        }
        let key = if **key == *ANY_KEY { self.key() } else { key.clone() };
        let suggested = self.suggested(self.known.evidence.inside(Slot::default(), Some(&key)), ty);
        (key, suggested.unwrap_or_else(|| self.value(ty, depth + 1)))
    }

    pub fn value(&mut self, ty: &Type, depth: u8) -> Value {
        let known = self.known;
        if let Type::Named(name) = ty
            && let Some(made) = known.graft(|shape| shape.name == *name, self.random)
            && self.chance(85)
        {
            return made;
        }
        match known.types.open(ty) {
            Type::Record(_) | Type::Any
                if let Some(Factory { defaults, .. }) =
                    pick(&known.evidence.factories, self.random)
                    && !defaults.is_fake()
                    && known.types.allows(ty, defaults)
                    && self.chance(if *ty == Type::Any { 15 } else { 60 }) =>
            {
                defaults.clone()
            }
            Type::Any if depth > 3 => self.number(),
            _ if depth > 6 => self.number(),
            Type::Any => self.any(depth),
            Type::Bool => Value::Bool(self.random.bool()),
            Type::Number => self.number(),
            Type::Text => Value::Text(self.text()),
            Type::Path => self.path(),
            Type::Function => self.function(),
            Type::Element => self.element(depth),
            ty @ Type::Callback(_, result) => self.callback(ty, result, depth),
            Type::Method(result) => self.stub(result, depth),
            Type::List(item) => self.list(item, depth),
            Type::Dictionary(item) => {
                let keys = BTreeSet::from_iter((0..self.random.u8(1..=3)).map(|_| self.key()));
                Value::Object(
                    keys.into_iter().map(|key| (key, self.value(item, depth + 1))).collect(),
                )
            }
            Type::Holding(class, from) => match MAKERS.iter().find(|(known, ..)| known == class) {
                Some((class, maker, _)) => {
                    Value::Made { class, maker, from: self.value(from, depth + 1).into() }
                }
                None => Value::Null,
            },
            Type::Tuple(items) => {
                Value::Array(items.iter().map(|item| self.value(item, depth + 1)).collect())
            }
            Type::Record(fields) if fields.is_empty() => self.object(depth),
            // No test writes out such a one, and to make it could take minutes.
            Type::Record(fields)
                if fields.iter().filter(|(.., optional)| !optional).count()
                    > MOST_FIELDS.get(usize::from(depth)).copied().unwrap_or(2) =>
            {
                Value::Object(Vec::new())
            }
            Type::Record(fields)
                if self.chance(
                    if fields.iter().any(|(_, ty, optional)| ty.is_function() && !optional) {
                        80
                    } else {
                        25
                    },
                ) && let Some(made) = known.graft(
                    |shape| {
                        let has = |key: &Text| shape.members.iter().any(|one| one.key == *key);
                        fields.iter().any(|(key, ..)| has(key))
                            && fields.iter().all(|(key, _, optional)| *optional || has(key))
                    },
                    self.random,
                ) =>
            {
                made
            }
            Type::Record(fields) => {
                let share = (150 / fields.len()).clamp(5, 50) as u8 >> depth.saturating_sub(1);
                let mut given: Vec<(Text, Value)> = Vec::new();
                for (key, ty, optional) in fields {
                    let field = (!optional || self.chance(share))
                        .then(|| self.listed_field(key, ty, depth));
                    given.extend(
                        field.filter(|(key, _)| given.iter().all(|(other, _)| other != key)),
                    );
                }
                Value::Object(given)
            }
            Type::OneOf(choices) => {
                let [first, second] =
                    [(); 2].map(|()| pick(choices, self.random).unwrap_or(&Type::Any));
                // Deep down, nothing is what ends a type that holds itself.
                let ty = if first.is_nothing() == (depth > 2) { first } else { second };
                self.value(ty, depth)
            }
            one @ (Type::Undefined | Type::Exactly(_) | Type::Member(..)) => {
                one.only().unwrap_or(Value::Null)
            }
            Type::Named(class) if class == ELEMENT.0 => Value::code(ELEMENT.0, ELEMENT.1),
            Type::Named(class) if class == "Response" => {
                Value::Reply { status: 200, body: self.object(depth).into() }
            }
            Type::Named(class) => {
                self.instance(Some(class), depth).unwrap_or_else(|| self.any(depth))
            }
        }
    }

    fn any(&mut self, depth: u8) -> Value {
        match self.random.u8(..100) {
            0..22 => self.number(),
            22..42 => Value::Text(self.text()),
            42..54 => self.list(&Type::Any, depth),
            54..64 => self.object(depth),
            64..74 => self.function(),
            74..80 => Value::Bool(self.random.bool()),
            80..82 => Value::Null,
            82..83 => Value::Undefined,
            83..88 => self.instance(None, depth).unwrap_or(Value::Null),
            _ => self.known.graft(|_| true, self.random).unwrap_or_else(|| self.number()),
        }
    }

    fn constant(&mut self, kind: &str) -> Option<Value> {
        let own = self.function.map_or(&[][..], |function| &self.known.targets[function].constants);
        let pool = if self.chance(70) { own } else { &self.known.constants };
        (0..4).filter_map(|_| pick(pool, self.random)).find(|value| value.kind() == kind).cloned()
    }

    pub fn number(&mut self) -> Value {
        match self.random.u8(..100) {
            0..50 => Value::number(self.random.u8(1..=10).into()),
            50..58 => Value::number(-f64::from(self.random.u8(1..=10))),
            58..70 if let Some(constant) = self.constant("number") => constant,
            _ => Value::number(one(&NUMBERS, self.random)),
        }
    }

    pub fn text(&mut self) -> Text {
        match self.random.u8(..100) {
            0..25 if let Some(Value::Text(constant)) = self.constant("string") => constant,
            0..45 if let Some(text) = pick(&self.known.evidence.texts, self.random) => text.clone(),
            0..72 => one(&WORDS, self.random).into(),
            _ => one(ASSORTED, self.random).into(),
        }
    }

    pub fn key(&mut self) -> Text {
        let own = self.function.map_or(&[][..], |function| &self.known.targets[function].keys);
        let pool = match self.random.u8(..3) {
            0 if !self.known.evidence.options.is_empty() => &self.known.evidence.options,
            _ if self.chance(50) => own,
            _ => &self.known.keys,
        };
        pick(pool, self.random)
            .cloned()
            .filter(|_| self.chance(60))
            .unwrap_or_else(|| one(&KEYS, self.random).into())
    }

    pub fn field(&mut self, key: Text, depth: u8) -> (Text, Value) {
        let slot = self.known.evidence.inside(Slot::default(), Some(&key));
        let ty = match Type::by_name(&key) {
            guess
                if let Some(kind) =
                    slot.kind.filter(|_| !matches!(guess, Type::Path | Type::Dictionary(_))) =>
            {
                if kind == "array" {
                    Type::List(Type::Text.into())
                } else {
                    Type::of_kind(kind)
                }
            }
            _ if &*key == CHILDREN && self.known.outside.has_react => Type::markup(),
            _ if self.known.hooks.contains(&key) && self.chance(85) => Type::Function,
            Type::Any if self.chance(25) => Type::Bool,
            guess => guess,
        };
        let value = self.named(&key, slot, &ty, depth + 1);
        (key, value)
    }

    fn object(&mut self, depth: u8) -> Value {
        let mut fields: Vec<(Text, Value)> = Vec::new();
        for _ in 0..one(&[0, 1, 1, 1, 2, 2, 3], self.random) {
            let key = self.key();
            if fields.iter().all(|(known, _)| *known != key) {
                fields.push(self.field(key, depth));
            }
        }
        Value::Object(fields)
    }

    /// Its items are of one kind.
    fn list(&mut self, item: &Type, depth: u8) -> Value {
        let item = match item {
            Type::Any if self.chance(50) => Type::Number,
            Type::Any => Type::of_kind(self.any(3).kind()),
            known => known.clone(),
        };
        let length = one(&[0, 1, 2, 2, 3, 3, 3, 3, 4, 5, 8], self.random);
        if item == Type::Number && self.chance(40) {
            return Value::Array((1..=length).map(|number| Value::number(number.into())).collect());
        }
        Value::Array((0..length.min(8 >> depth)).map(|_| self.value(&item, depth + 1)).collect())
    }

    pub fn path(&mut self) -> Value {
        match self.random.u8(..10) {
            0..3 => Value::Folder(self.random.u8(..=FILES.len() as u8)),
            3 => Value::File { name: "target", content: None },
            4..7 => {
                Value::File { name: "data.json", content: Some(one(&CONTENTS, self.random).into()) }
            }
            7..9 => Value::File { name: "new.json", content: None },
            _ => Value::File { name: "missing/new.json", content: None },
        }
    }
}
