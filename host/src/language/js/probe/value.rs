//! A value that a program passes.

use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};

use super::outside::{Form, MARKUP, Manner};
use super::program::Program;

pub type Text = Rc<str>;

/// One of our own few names, such as that of a built-in class.
type Name = &'static str;

/// Stored programs are read once, so the names in them may last.
fn name<'de, D: Deserializer<'de>>(from: D) -> Result<Name, D::Error> {
    String::deserialize(from).map(|name| &*name.leak())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Undefined,
    Null,
    Bool(bool),
    /// The bits of a float.
    Number(u64),
    Text(Text),
    Array(Vec<Value>),
    Object(Vec<(Text, Value)>),
    /// An expression that needs nothing around it, and the class of its value.
    Code {
        #[serde(deserialize_with = "name")]
        class: Name,
        code: Text,
    },
    /// Of an enum, with the value that it stands for.
    Member {
        code: Text,
        value: Box<Value>,
    },
    /// A built-in function, such as `new Set`, and its one argument.
    Made {
        #[serde(deserialize_with = "name")]
        class: Name,
        #[serde(deserialize_with = "name")]
        maker: Name,
        from: Box<Value>,
    },
    /// One of React's. Its tag is code, and its children are among its props.
    Element {
        tag: Text,
        props: Box<Value>,
    },
    /// A callback that records its arguments.
    Spy {
        arity: u8,
        then: Then,
    },
    /// A mock function, with an answer for one call after another. The last is for all the rest.
    Stub {
        manner: Manner,
        answers: Vec<Value>,
    },
    /// A response from the network. Its body is a text, or else JSON.
    Reply {
        status: u16,
        body: Box<Value>,
    },
    /// A time that is so many milliseconds after that of the fake clock.
    Moment {
        ahead: i64,
        form: Form,
    },
    /// The callback that the test waits for.
    Done,
    /// A name in the test's temporary folder, and what is written there first.
    File {
        #[serde(deserialize_with = "name")]
        name: Name,
        content: Option<Text>,
    },
    /// A folder in that, with so many of [`FILES`] in it.
    Folder(u8),
    /// A word that no other program uses, or a pattern for it. What one step registers under it,
    /// a later one can look up, and no other test is affected.
    Fresh {
        is_pattern: bool,
    },
    /// The result of an earlier step.
    Var(usize),
    /// The result of a step of another program. [`Program::settle`] turns it into a `Var`.
    #[serde(skip)]
    Graft(Rc<Program>, usize),
}

/// What a callback does once it has recorded its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Then {
    Nothing,
    /// It calls the last, which it does not record.
    Next,
    /// It returns `false`, as to end a loop.
    Stop,
}

/// The variable for a function that several steps share.
pub const SHARED: &str = "listener";

/// Stands for the word of a [`Value::Fresh`] among an object's keys.
pub const FRESH_KEY: &str = "\0fresh";

pub const FILES: [(&str, &str); 4] =
    [("a.txt", "apple"), ("sub/b.txt", "pear"), ("c.json", r#"{"id":1}"#), ("sub/deep/.d", "")];

impl Value {
    pub fn number(number: f64) -> Self {
        Self::Number(number.to_bits())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn code(class: &'static str, code: &str) -> Self {
        Self::Code { class, code: code.into() }
    }

    pub fn of_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::number(number.as_f64().unwrap_or(0.0)),
            Json::String(text) => Self::text(text),
            Json::Array(items) => Self::Array(items.iter().map(Self::of_json).collect()),
            Json::Object(fields) => Self::Object(
                fields.iter().map(|(key, one)| (key.as_str().into(), Self::of_json(one))).collect(),
            ),
        }
    }

    /// What JSON cannot hold is null.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Bool(truth) => (*truth).into(),
            Self::Number(_) => super::code::Names::NONE.value(self).parse().unwrap_or_default(),
            Self::Text(text) => (**text).into(),
            Self::Array(items) => items.iter().map(Self::to_json).collect(),
            Self::Object(fields) => {
                fields.iter().map(|(key, one)| (&**key, one.to_json())).collect()
            }
            _ => serde_json::Value::Null,
        }
    }

    /// As `typeof` has it, but for `null`, arrays, and results, which may be anything.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Undefined => "undefined",
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Moment { form: Form::Date, .. } | Self::Reply { .. } | Self::Element { .. } => {
                "object"
            }
            Self::Number(_) | Self::Moment { .. } => "number",
            Self::Stub { .. } => "function",
            Self::Text(_)
            | Self::File { .. }
            | Self::Folder(_)
            | Self::Fresh { is_pattern: false } => "string",
            Self::Member { value, .. } => value.kind(),
            Self::Array(_) => "array",
            Self::Code { class: "Function", .. } | Self::Spy { .. } | Self::Done => "function",
            Self::Code { class: "BigInt", .. } => "bigint",
            Self::Code { class: "Symbol", .. } => "symbol",
            Self::Object(_) | Self::Code { .. } | Self::Made { .. } | Self::Fresh { .. } => {
                "object"
            }
            Self::Var(_) | Self::Graft(..) => "result",
        }
    }

    /// The same, but for the class of a built-in object.
    pub fn sort(&self) -> &'static str {
        match self {
            Self::Code { class, .. } | Self::Made { class, .. }
                if self.kind() == "object" && *class != "Object" =>
            {
                class
            }
            Self::Moment { form: Form::Date, .. } => "Date",
            Self::Reply { .. } => "Response",
            Self::Element { .. } => MARKUP,
            other => other.kind(),
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Array(items) | Self::Stub { answers: items, .. } => items.iter().collect(),
            Self::Object(fields) => fields.iter().map(|(_, value)| value).collect(),
            Self::Made { from, .. }
            | Self::Reply { body: from, .. }
            | Self::Element { props: from, .. } => vec![from],
            _ => Vec::new(),
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Array(items) | Self::Stub { answers: items, .. } => items.iter_mut().collect(),
            Self::Object(fields) => fields.iter_mut().map(|(_, value)| value).collect(),
            Self::Made { from, .. }
            | Self::Reply { body: from, .. }
            | Self::Element { props: from, .. } => vec![from],
            _ => Vec::new(),
        }
    }

    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Self)) {
        see(self);
        match self {
            Self::Array(items) | Self::Stub { answers: items, .. } => {
                items.iter().for_each(|item| item.visit(see))
            }
            Self::Object(fields) => fields.iter().for_each(|(_, field)| field.visit(see)),
            Self::Made { from, .. }
            | Self::Reply { body: from, .. }
            | Self::Element { props: from, .. } => from.visit(see),
            _ => {}
        }
    }

    pub fn change(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.parts_mut().into_iter().for_each(|part| part.change(change));
        change(self);
    }

    /// That of one of its parts, if it is a record.
    pub fn key(&self, place: usize) -> Option<&str> {
        if let Self::Object(fields) = self { Some(&fields.get(place)?.0) } else { None }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(*bits)) } else { None }
    }

    /// Whether it is a function that leaves a caller who wants an answer with `undefined`.
    pub fn gives_nothing(&self) -> bool {
        matches!(self, Self::Spy { then: Then::Nothing, .. } | Self::Done)
            || *self == Self::SILENT_STUB
            || matches!(self, Self::Code { code, .. } if &**code == "() => {}")
    }

    /// Whether it is the fresh word, or has that for a key.
    pub fn is_fresh(&self) -> bool {
        match self {
            Self::Object(fields) => fields.iter().any(|(key, _)| **key == *FRESH_KEY),
            other => matches!(other, Self::Fresh { .. }),
        }
    }

    pub fn rename_key(&mut self, old: &str, new: &str) {
        if let Self::Object(fields) = self {
            fields
                .iter_mut()
                .filter(|(key, _)| **key == *old)
                .for_each(|(key, _)| *key = new.into());
        }
    }

    /// Whether it means the same in any program.
    pub fn stands_alone(&self) -> bool {
        !matches!(self, Self::Var(_))
            && !self.is_fresh()
            && self.parts().into_iter().all(Self::stands_alone)
    }
}
