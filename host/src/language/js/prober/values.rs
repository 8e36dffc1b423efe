//! Makes values: ordinary ones mostly, and now and then a corner case or one that was seen before.

use fastrand::Rng;

use super::knowledge::Knowledge;
use super::program::{FILES, Text, Then, Value};
use super::wish::Wish;

pub const WORDS: [&str; 6] = ["apple", "pear", "plum", "hello world", "Hello", "name"];

/// For an object that is only data.
pub const KEYS: [&str; 4] = ["a", "b", "name", "id"];

const TEXTS: [&str; 28] = [
    "",
    "a",
    "A",
    " ",
    "42",
    "-1.5",
    "0",
    "a b c",
    "a,b",
    "a.b.c",
    "a/b",
    "a-b_c",
    "fooBar",
    "ABC",
    "a=1&b=2",
    "one\ntwo",
    "  padded  ",
    "café",
    "😀",
    "<b>&\"",
    r#"<a href="/docs">Read more</a>"#,
    "One two.\n\nThree, four!",
    "true",
    r#"{"id":1}"#,
    "2020-01-02",
    "1.2.3",
    "https://example.com/a?b=1#c",
    "ada@example.com",
];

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

pub const FUNCTIONS: [&str; 25] = [
    "() => {}",
    "(x) => x",
    "(x) => x * 2",
    "() => true",
    "() => false",
    "(x) => x > 2",
    "(x) => x < 3",
    "(a, b) => a + b",
    "(a, b) => a - b",
    "(a, b) => b - a",
    "(a, b) => b",
    "(...given) => given",
    "(x) => [x, x]",
    "() => 0.5",
    "() => 'done'",
    "() => { throw new Error('failed'); }",
    "async (x) => x",
    "function* () { return yield 1; }",
    "function* () { yield Promise.reject(new Error('failed')); }",
    "() => (a, b) => b",
    "(resolve) => resolve('done')",
    "(resolve, reject) => reject(new Error('failed'))",
    "(callback) => callback(null, 'done')",
    "(x, callback) => callback(null, x)",
    "(x, callback) => callback(new Error('failed'))",
];

/// From here on, each of those calls a function that it is handed.
pub const FIRST_ANSWERING: usize = 20;

/// Each moment in UTC, then in local time, which suits a function that reads a date's local parts.
pub const DATES: [[&str; 2]; 2] = [
    ["new Date('2020-01-02T03:04:05Z')", "new Date(2020, 0, 2, 3, 4, 5)"],
    ["new Date('2021-12-31T12:00:00Z')", "new Date(2021, 11, 31, 12)"],
];

const INSTANCES: [(&str, &str); 14] = [
    ("Error", "new Error('failed')"),
    ("TypeError", "new TypeError('failed')"),
    ("Date", DATES[0][0]),
    ("Date", DATES[0][1]),
    ("Date", DATES[1][0]),
    ("Date", DATES[1][1]),
    ("RegExp", "/a/"),
    ("RegExp", "/^p/"),
    ("RegExp", r"/\d+/g"),
    ("BigInt", "10n"),
    ("Symbol", "Symbol('id')"),
    ("URL", "new URL('https://example.com/a?b=1')"),
    ("EventEmitter", "new events.EventEmitter()"),
    ("Object", "((loop) => Object.assign(loop, { loop }))({})"),
];

/// Each with the kind of its argument.
pub const MAKERS: [(&str, &str, &str); 9] = [
    ("Promise", "Promise.resolve", ""),
    ("Promise", "Promise.reject", "Error"),
    ("Set", "new Set", "array"),
    ("Map", "new Map", "entries"),
    ("Buffer", "Buffer.from", "string"),
    ("Uint8Array", "Uint8Array.from", "bytes"),
    ("Readable", "Readable.from", "array"),
    ("Iterator", "Array.prototype.values.call", "array"),
    ("Object", "Object.create", "null"),
];

const CONTENTS: [&str; 4] = [r#"{"id":1}"#, "apple", "", "one\ntwo\n"];

/// Whether it is one of ours that calls no function that it is handed.
pub fn is_deaf(code: &str) -> bool {
    FUNCTIONS[..FIRST_ANSWERING].contains(&code)
}

pub fn is_built_in(class: &str) -> bool {
    INSTANCES.iter().any(|(known, _)| *known == class)
        || MAKERS.iter().any(|(known, ..)| *known == class)
}

pub fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> Option<&'a T> {
    (!items.is_empty()).then(|| &items[random.usize(..items.len())])
}

fn one<T: Copy>(items: &[T], random: &mut Rng) -> T {
    items[random.usize(..items.len())]
}

/// Makes the values for a call of one function.
pub struct Supply<'a> {
    pub known: &'a Knowledge,
    pub function: Option<usize>,
    pub random: &'a mut Rng,
}

impl Supply<'_> {
    /// True in so many cases of a hundred.
    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    /// For a parameter or a field of this name.
    pub fn named(&mut self, name: &str, wish: &Wish, depth: u8) -> Value {
        let seen = self.known.by_name.get(name).and_then(|seen| pick(seen, self.random));
        match seen {
            Some(seen) if self.chance(if *wish == Wish::Any { 50 } else { 25 }) => seen.clone(),
            _ if self.chance(8) => self.value(&Wish::Any, depth),
            _ if name == "encoding" => Value::text("utf8"),
            _ => self.value(wish, depth),
        }
    }

    pub fn value(&mut self, wish: &Wish, depth: u8) -> Value {
        let known = self.known;
        if let Wish::Named(name) = wish
            && let Some(made) = known.graft(|shape| shape.name == *name, self.random)
            && self.chance(85)
        {
            return made;
        }
        match known.types.open(wish) {
            _ if depth > 3 => self.number(),
            Wish::Any => self.any(depth),
            Wish::Bool => Value::Bool(self.random.bool()),
            Wish::Number => self.number(),
            Wish::Text => Value::Text(self.text()),
            Wish::Path => self.path(),
            Wish::Function => self.function(),
            Wish::List(item) => self.list(item, depth),
            Wish::Tuple(items) => {
                Value::Array(items.iter().map(|item| self.value(item, depth + 1)).collect())
            }
            Wish::Record(fields) if fields.is_empty() => self.object(depth),
            Wish::Record(fields)
                if self.chance(30)
                    && let Some(made) = known.graft(
                        |shape| {
                            fields
                                .iter()
                                .all(|(key, ..)| shape.members.iter().any(|one| one.key == *key))
                        },
                        self.random,
                    ) =>
            {
                made
            }
            Wish::Record(fields) => {
                let share = (150 / fields.len()).clamp(5, 50) as u8;
                let mut field = |(key, wish, optional): &(Text, Wish, bool)| {
                    (!optional || self.chance(share))
                        .then(|| (key.clone(), self.value(wish, depth + 1)))
                };
                Value::Object(fields.iter().filter_map(&mut field).collect())
            }
            Wish::OneOf(wishes) => {
                let wish = pick(wishes, self.random).unwrap_or(&Wish::Any);
                self.value(wish, depth + u8::from(depth > 0))
            }
            Wish::Exactly(value) => value.clone(),
            Wish::Named(class) => {
                self.instance(Some(class), depth).unwrap_or_else(|| self.any(depth))
            }
        }
    }

    fn any(&mut self, depth: u8) -> Value {
        match self.random.u8(..100) {
            0..22 => self.number(),
            22..42 => Value::Text(self.text()),
            42..54 => self.list(&Wish::Any, depth),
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
            0..65 => one(&WORDS, self.random).into(),
            _ => one(&TEXTS, self.random).into(),
        }
    }

    pub fn key(&mut self) -> Text {
        let own = self.function.map_or(&[][..], |function| &self.known.targets[function].keys);
        let pool = if self.chance(50) { own } else { &self.known.keys };
        pick(pool, self.random)
            .cloned()
            .filter(|_| self.chance(60))
            .unwrap_or_else(|| one(&KEYS, self.random).into())
    }

    pub fn field(&mut self, key: Text, depth: u8) -> (Text, Value) {
        let wish = match Wish::by_name(&key) {
            _ if self.known.hooks.contains(&key) && self.chance(85) => Wish::Function,
            Wish::Any if self.chance(25) => Wish::Bool,
            guess => guess,
        };
        let value = self.named(&key, &wish, depth + 1);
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
    fn list(&mut self, item: &Wish, depth: u8) -> Value {
        let item = match item {
            Wish::Any if self.chance(50) => Wish::Number,
            Wish::Any => Wish::of_kind(self.any(3).kind()),
            known => known.clone(),
        };
        let length = one(&[0, 1, 2, 2, 3, 3, 3, 3, 4, 5, 8], self.random);
        if item == Wish::Number && self.chance(40) {
            return Value::Array((1..=length).map(|number| Value::number(number.into())).collect());
        }
        Value::Array((0..length.min(8 >> depth)).map(|_| self.value(&item, depth + 1)).collect())
    }

    pub fn function(&mut self) -> Value {
        match self.random.u8(..100) {
            0..15 => Value::Done,
            15..30 => Value::Spy {
                arity: one(&[0, 1, 1, 1, 2, 2, 3, 4], self.random),
                then: Then::Nothing,
            },
            30..36 => Value::Spy { arity: self.random.u8(1..=4), then: Then::Next },
            36..39 => Value::Spy { arity: 1, then: Then::Stop },
            39..52
                if let Some(made) =
                    self.known.graft(|shape| shape.signature.is_some(), self.random) =>
            {
                made
            }
            _ => Value::code("Function", one(&FUNCTIONS, self.random)),
        }
    }

    pub fn path(&mut self) -> Value {
        match self.random.u8(..10) {
            0..4 => Value::Folder(self.random.u8(..=FILES.len() as u8)),
            4..7 => {
                Value::File { name: "data.json", content: Some(one(&CONTENTS, self.random).into()) }
            }
            7..9 => Value::File { name: "new.json", content: None },
            _ => Value::File { name: "missing/new.json", content: None },
        }
    }

    /// Of a built-in class: this one, or any.
    pub fn instance(&mut self, class: Option<&str>, depth: u8) -> Option<Value> {
        let wanted = |known: &str| class.is_none_or(|class| class == known);
        let fixed: Vec<_> = INSTANCES.into_iter().filter(|(known, _)| wanted(known)).collect();
        let made: Vec<_> = MAKERS.into_iter().filter(|(known, ..)| wanted(known)).collect();
        let place = self.random.usize(..(fixed.len() + made.len()).max(1));
        if let Some((class, code)) = fixed.get(place) {
            return Some(Value::code(class, code));
        }
        let (class, maker, kind) = *made.get(place - fixed.len())?;
        let wish = match kind {
            "entries" => Wish::List(Wish::Tuple(vec![Wish::Text, Wish::Number]).into()),
            "bytes" => Wish::List(Wish::Number.into()),
            kind => Wish::of_kind(kind),
        };
        Some(Value::Made { class, maker, from: self.value(&wish, depth + 1).into() })
    }
}
