//! Values of the language's own classes.

use super::code::Names;
use super::generate::Generator;
use super::types::Type;
use super::value::Value;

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
    ("Readable", "Readable.from", "texts"),
    ("Iterator", "Array.prototype.values.call", "array"),
    ("Object", "Object.create", "null"),
];

/// Few functions take these, and those mostly ask for them by name.
const RARE: [(&str, &str); 22] = [
    ("RangeError", "new RangeError('failed')"),
    ("WeakMap", "new WeakMap()"),
    ("WeakSet", "new WeakSet()"),
    ("ArrayBuffer", "new ArrayBuffer(2)"),
    ("ArrayBuffer", "Uint8Array.of(1, 2, 3).buffer"),
    ("DataView", "new DataView(new ArrayBuffer(2))"),
    ("DataView", "new DataView(Uint8Array.of(1, 2, 3).buffer)"),
    ("Int8Array", "Int8Array.of(1, 2, 3)"),
    ("Uint8ClampedArray", "Uint8ClampedArray.of(1, 2, 3)"),
    ("Int16Array", "Int16Array.of(1, 2, 3)"),
    ("Uint16Array", "Uint16Array.of(1, 2, 3)"),
    ("Int32Array", "Int32Array.of(1, 2, 3)"),
    ("Uint32Array", "Uint32Array.of(1, 2, 3)"),
    ("Float32Array", "Float32Array.of(1.5, 2)"),
    ("Float64Array", "Float64Array.of(1.5, 2)"),
    ("URLSearchParams", "new URLSearchParams('a=1&b=2')"),
    ("Generator", "(function* () { yield 1; })()"),
    ("Map Iterator", "new Map([['a', 1]]).entries()"),
    ("Set Iterator", "new Set([1, 2]).values()"),
    ("BoxedNumber", "Object(2)"),
    ("BoxedString", "Object('apple')"),
    ("Point", "new (class Point { x = 1; })()"),
];

fn classes() -> impl Iterator<Item = &'static str> {
    let fixed = INSTANCES.iter().chain(&RARE).map(|(class, _)| *class);
    fixed.chain(MAKERS.iter().map(|(class, ..)| *class)).filter(|class| *class != "Object")
}

/// Whether it is one that few callers pass, and that no literal in an assertion can equal.
pub fn is_unusual(value: &Value) -> bool {
    match value {
        Value::Code { class: "EventEmitter" | "Object", .. }
        | Value::Made { class: "Readable" | "Iterator", .. } => true,
        Value::Code { class, .. } => RARE.iter().any(|(rare, _)| rare == class),
        _ => false,
    }
}

pub fn has_class(name: &str) -> bool {
    classes().any(|class| class == name)
}

/// For code such as `new TypeError('no')` in an example. `written` stands before the arguments.
pub fn made_by(written: &str, arguments: &[Value]) -> Option<Value> {
    let name = written
        .strip_prefix("new ")
        .filter(|name| !["EventEmitter", "Readable", "Point"].contains(name))?;
    let class = classes().find(|class| *class == name)?;
    let is_plain = |one: &Value| one.stands_alone() && one.kind() != "function";
    // A date with no argument is the clock's.
    let is_steady = arguments.iter().all(is_plain) && (class != "Date" || !arguments.is_empty());
    is_steady.then(|| {
        Value::code(class, &format!("{written}({})", Names::NONE.values(arguments).join(", ")))
    })
}

impl Generator<'_> {
    /// Of a built-in class: this one, or any.
    pub fn instance(&mut self, class: Option<&str>, depth: u8) -> Option<Value> {
        let wanted = |known: &str| class.is_none_or(|class| class == known);
        let rare = if class.is_some() || self.chance(20) { &RARE[..] } else { &[] };
        let fixed = Vec::from_iter(INSTANCES.iter().chain(rare).filter(|(known, _)| wanted(known)));
        let made: Vec<_> = MAKERS.into_iter().filter(|(known, ..)| wanted(known)).collect();
        let place = self.random.usize(..(fixed.len() + made.len()).max(1));
        if let Some((class, code)) = fixed.get(place) {
            return Some(Value::code(class, code));
        }
        let (class, maker, kind) = *made.get(place - fixed.len())?;
        let ty = match kind {
            "entries" => Type::List(Type::Tuple(vec![Type::Text, Type::Number]).into()),
            "texts" => Type::List(Type::Text.into()),
            "bytes" => Type::List(Type::Number.into()),
            kind => Type::of_kind(kind),
        };
        Some(Value::Made { class, maker, from: self.value(&ty, depth + 1).into() })
    }
}
