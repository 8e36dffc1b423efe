//! The types of parameters, as a graph, and which values each allows.

use std::collections::HashMap;

use serde::Deserialize;

use super::callbacks;
use super::outside::MARKUP;
use super::value::{Text, Then, Value};

/// The key of a field that may have any name.
pub const ANY_KEY: &str = "";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Type {
    Any,
    Undefined,
    Bool,
    Number,
    Text,
    Path,
    Function,
    /// One of React's.
    Element,
    /// A function that gets so many arguments, and must give a value of this type.
    Callback(u8, Box<Type>),
    /// A function of an interface, with the type of its result. A stub stands in for it.
    Method(Box<Type>),
    List(Box<Type>),
    Tuple(Vec<Type>),
    /// Each field with whether it may be left out. With none, it is any object.
    Record(Vec<(Text, Type, bool)>),
    /// An object with any keys, and values of this type.
    Dictionary(Box<Type>),
    /// A built-in class, and what it is made from.
    Holding(String, Box<Type>),
    OneOf(Vec<Type>),
    Exactly(#[serde(deserialize_with = "literal")] Value),
    /// Of an enum: its module, its name, the member's name, and the member's value.
    Member(String, String, String, #[serde(deserialize_with = "literal")] Value),
    /// A class, or else a record among the [`Types`].
    Named(String),
}

fn literal<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    serde_json::Value::deserialize(from).map(|json| Value::of_json(&json))
}

impl Type {
    /// From what `typeof` says, or the name of a class.
    pub fn of_kind(kind: &str) -> Self {
        match kind.to_lowercase().as_str() {
            "boolean" => Self::Bool,
            "number" => Self::Number,
            "string" => Self::Text,
            "path" => Self::Path,
            "function" => Self::Function,
            "array" => Self::List(Self::Any.into()),
            "object" => Self::Record(Vec::new()),
            "null" => Self::Exactly(Value::Null),
            "undefined" => Self::Undefined,
            "bigint" => Self::Named("BigInt".into()),
            "symbol" => Self::Named("Symbol".into()),
            "" | "result" => Self::Any,
            _ => Self::Named(kind.to_owned()),
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Self::Function | Self::Callback(..) | Self::Method(_))
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Undefined | Self::Exactly(Value::Null))
    }

    /// For what may be left out, where nobody writes `undefined`.
    pub fn defined(self) -> Self {
        let Self::OneOf(mut choices) = self else { return self };
        choices.retain(|one| *one != Self::Undefined);
        if choices.len() == 1 { choices.remove(0) } else { Self::OneOf(choices) }
    }

    /// The one value that it has, if that is all.
    pub fn only(&self) -> Option<Value> {
        match self {
            Self::Undefined => Some(Value::Undefined),
            Self::Exactly(value) => Some(value.clone()),
            Self::Member(_, owner, key, value) => Some(Value::Member {
                code: format!("{owner}{}", crate::language::js::syntax::member(key)).into(),
                value: value.clone().into(),
            }),
            _ => None,
        }
    }

    /// The values that a person would reach for first.
    pub fn plainest(&self) -> Vec<Value> {
        match self {
            Self::Bool => vec![Value::Bool(true), Value::Bool(false)],
            Self::Number | Self::Any => vec![Value::number(2.0), Value::number(5.0)],
            Self::Text => vec![Value::text("apple")],
            Self::Function | Self::Callback(..) => {
                let spies = [(1, Then::Nothing), (2, Then::Nothing), (3, Then::Next)]
                    .map(|(arity, then)| Value::Spy { arity, then });
                ["() => {}", "(x) => x"]
                    .map(|code| Value::code("Function", code))
                    .into_iter()
                    .chain(spies)
                    .collect()
            }
            Self::List(item) if **item == Self::Any || **item == Self::Number => {
                vec![Value::Array([1.0, 2.0, 3.0].map(Value::number).into())]
            }
            Self::Record(_) => vec![Value::Object(Vec::new())],
            Self::OneOf(choices) => choices.iter().flat_map(Self::plainest).collect(),
            other => other.only().into_iter().collect(),
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Callback(_, one)
            | Self::Method(one)
            | Self::List(one)
            | Self::Dictionary(one)
            | Self::Holding(_, one) => vec![one],
            Self::Tuple(all) | Self::OneOf(all) => all.iter_mut().collect(),
            Self::Record(fields) => fields.iter_mut().map(|(_, one, _)| one).collect(),
            _ => Vec::new(),
        }
    }
}

/// The records that go by a name. Such a one has no fields but those that it lists.
#[derive(Default, Deserialize)]
pub struct Types(pub HashMap<String, Type>);

fn field<'a>(fields: &'a [(Text, Type, bool)], key: &str) -> Option<&'a Type> {
    let named = |key: &str| fields.iter().find(|(name, ..)| **name == *key);
    named(key).or_else(|| named(ANY_KEY)).map(|(_, one, _)| one)
}

impl Types {
    /// What a name stands for, as far as that is known.
    pub fn open<'a>(&'a self, ty: &'a Type) -> &'a Type {
        if let Type::Named(name) = ty { self.0.get(name).unwrap_or(ty) } else { ty }
    }

    /// Of a union, the first choice that allows the value.
    pub fn narrowed<'a>(&'a self, ty: &'a Type, value: &Value) -> &'a Type {
        let Type::OneOf(choices) = ty else { return self.open(ty) };
        choices
            .iter()
            .find(|one| self.allows(one, value))
            .map_or(ty, |one| self.narrowed(one, value))
    }

    /// The type of one of a value's parts.
    pub fn of_part<'a>(&'a self, ty: &'a Type, value: &Value, place: usize) -> Option<&'a Type> {
        match (self.narrowed(ty, value), value) {
            (Type::List(one), Value::Array(_))
            | (Type::Dictionary(one), Value::Object(_))
            | (Type::Holding(_, one), Value::Made { .. }) => Some(one),
            (Type::Method(result) | Type::Callback(_, result), Value::Stub { .. }) => {
                Some(result.as_answer().1)
            }
            (Type::Tuple(all), Value::Array(_)) => all.get(place),
            (Type::Record(known), Value::Object(fields)) => field(known, &fields[place].0),
            _ => None,
        }
    }

    /// Whether the only object that it takes needs no method, so that an instance is not meant for it.
    pub fn wants_data(&self, ty: &Type) -> bool {
        let is_data = |one: &Type| match self.open(one) {
            Type::Record(fields) => {
                fields.iter().all(|(_, one, optional)| *optional || !one.is_function())
            }
            other => matches!(other, Type::Dictionary(_)),
        };
        match ty {
            Type::OneOf(choices) => {
                choices.iter().any(is_data)
                    && choices.iter().all(|one| is_data(one) || !self.allows(one, &Value::Var(0)))
            }
            _ => is_data(ty),
        }
    }

    pub fn has_methods(&self, ty: &Type) -> bool {
        match self.open(ty) {
            Type::Record(fields) => fields.iter().any(|(_, one, _)| one.is_function()),
            Type::OneOf(choices) => choices.iter().any(|one| self.has_methods(one)),
            _ => false,
        }
    }

    /// Whether it says of what kind each part of its values is.
    pub fn is_exact(&self, ty: &Type) -> bool {
        match self.open(ty) {
            Type::Any => false,
            Type::Record(fields) => !fields.is_empty(),
            Type::Dictionary(item) | Type::List(item) => **item != Type::Any,
            _ => true,
        }
    }

    /// In doubt, it does.
    pub fn allows(&self, ty: &Type, value: &Value) -> bool {
        match (self.open(ty), value) {
            (Type::Any, _) => true,
            (Type::OneOf(choices), _) => choices.iter().any(|one| self.allows(one, value)),
            (one @ (Type::Undefined | Type::Exactly(_) | Type::Member(..)), _) => {
                one.only().as_ref() == Some(value)
            }
            (Type::Bool, _) => value.kind() == "boolean",
            (Type::Number, _) => value.kind() == "number",
            (Type::Text | Type::Path, _) => value.kind() == "string",
            (Type::Function, _) => value.kind() == "function",
            (Type::Element, _) => value.sort() == MARKUP,
            (Type::Method(result) | Type::Callback(_, result), Value::Stub { manner, answers }) => {
                let (wanted, answer) = result.as_answer();
                let is_free = matches!(**result, Type::Any | Type::Undefined);
                (*manner == wanted || is_free)
                    && (!answers.is_empty() || is_free || matches!(ty, Type::Method(_)))
                    && answers.iter().all(|one| one.is_error() || self.allows(answer, one))
            }
            (Type::Named(name), Value::Moment { .. } | Value::Reply { .. }) => name == value.sort(),
            (Type::Callback(most, result), _) => match value {
                Value::Code { class: "Function", code } => callbacks::suits(code, *most, result),
                Value::Spy { arity, then } => {
                    let is_heard = **result == Type::Undefined && *then != Then::Stop;
                    arity <= most && (is_heard || **result == Type::Any)
                }
                _ => *value == Value::Done,
            },
            (
                Type::Record(_) | Type::Named(_) | Type::Dictionary(_) | Type::Holding(..),
                Value::Var(_),
            ) => true,
            (Type::List(item), Value::Array(items)) => {
                items.iter().all(|one| self.allows(item, one))
            }
            (Type::List(item), Value::Made { class, .. }) => {
                **item == Type::Any && !["Object", "Promise"].contains(class)
            }
            (Type::Tuple(all), Value::Array(items)) => {
                all.len() == items.len()
                    && all.iter().zip(items).all(|(ty, one)| self.allows(ty, one))
            }
            (Type::Dictionary(item), Value::Object(fields)) => {
                fields.iter().all(|(_, one)| self.allows(item, one))
            }
            (Type::Holding(name, inner), Value::Made { class, maker, from }) => {
                name == class && (*maker == "Promise.reject" || self.allows(inner, from))
            }
            (Type::Record(known), Value::Object(fields)) => {
                let is_open = known.is_empty() || !matches!(ty, Type::Named(_));
                let is_given = |key: &Text| fields.iter().any(|(name, _)| name == key);
                known.iter().all(|(key, _, optional)| *optional || is_given(key))
                    && fields.iter().all(|(key, one)| {
                        field(known, key).map_or(is_open, |ty| self.allows(ty, one))
                    })
            }
            (Type::Record(known), _) => known.is_empty() && value.kind() == "object",
            (Type::Named(name), Value::Code { class, .. } | Value::Made { class, .. }) => {
                class.ends_with(name) || (&**name, *class) == ("Uint8Array", "Buffer")
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_named_record_has_the_fields_that_it_lists_and_may_hold_itself() {
        let fields = json!([["id", "number", false], ["next", { "named": "#0" }, true]]);
        let types: Types = serde_json::from_value(json!({ "#0": { "record": fields } })).unwrap();
        for (value, is_allowed) in [
            (json!({ "id": 1, "next": { "id": 2 } }), true),
            (json!({ "id": 1, "next": { "id": "two" } }), false),
            (json!({ "id": 1, "other": 2 }), false),
            (json!({}), false),
            (json!([1]), false),
        ] {
            assert_eq!(
                types.allows(&Type::Named("#0".into()), &Value::of_json(&value)),
                is_allowed,
                "{value}"
            );
        }
    }
}
