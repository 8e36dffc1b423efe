//! The functions that a program may pass.

use super::code::Names;
use super::generate::{Generator, one, pick};
use super::outside::Manner;
use super::types::Type;
use super::value::{Then, Value};

pub const FUNCTIONS: [&str; 23] = [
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
    "(resolve) => resolve('done')",
    "(resolve, reject) => reject(new Error('failed'))",
    "(callback) => callback(null, 'done')",
    "(x, callback) => callback(null, x)",
    "(x, callback) => callback(new Error('failed'))",
];

/// From here on, each of those calls a function that it is handed.
pub const FIRST_ANSWERING: usize = 18;

/// Whether it may call a function that it is handed.
pub fn answers(code: &str) -> bool {
    !FUNCTIONS[..FIRST_ANSWERING].contains(&code)
}

/// By the kind of their result, those of [`FUNCTIONS`] that have only one.
const GIVING: [(&str, &[&str]); 4] = [
    ("undefined", &["() => {}"]),
    ("boolean", &["() => true", "() => false", "(x) => x > 2", "(x) => x < 3"]),
    ("number", &["(x) => x * 2", "(a, b) => a - b", "(a, b) => b - a", "() => 0.5"]),
    ("string", &["() => 'done'"]),
];

/// For a prop that is a component, or renders something.
const RENDERING: &str = "() => createElement('p', null, 'plum')";

/// Whether a function may stand where one gets so many arguments and gives this. In doubt, it may.
pub fn suits(code: &str, most: u8, result: &Type) -> bool {
    let listed = code.split_once('(').and_then(|(_, rest)| rest.split_once(") =>"));
    let names =
        listed.filter(|(names, _)| !names.contains(['{', '['])).map_or("", |(names, _)| names);
    let arity = names.split(',').filter(|name| !name.is_empty() && !name.contains("...")).count();
    let kind = GIVING.iter().find(|(_, all)| all.contains(&code)).map(|(kind, _)| *kind);
    arity <= usize::from(most)
        && match (result, kind) {
            (Type::Any, _) => true,
            (Type::Element, _) => code.contains("createElement("),
            // Nobody passes a listener that works something out.
            (Type::Undefined, _) => {
                code.ends_with("=> {}") || code.contains("throw") || answers(code)
            }
            (Type::OneOf(_), kind) => kind != Some("undefined"),
            (_, kind) => kind.is_none_or(|kind| Type::of_kind(kind) == *result),
        }
}

impl Generator<'_> {
    /// One that a declared type allows, if a few tries find one.
    pub fn callback(&mut self, ty: &Type, result: &Type, depth: u8) -> Value {
        if result.as_answer().0 == Manner::Resolves && self.chance(60) {
            return self.stub(result, depth + 1);
        }
        if *result == Type::Element {
            return Value::code("Function", RENDERING);
        }
        let (types, is_free) = (&self.known.types, matches!(result, Type::Any | Type::Undefined));
        let mut tries =
            (0..6).map(|_| if is_free { self.function() } else { self.returning(result, depth) });
        tries.find(|one| types.allows(ty, one)).unwrap_or(Value::code("Function", FUNCTIONS[0]))
    }

    fn returning(&mut self, result: &Type, depth: u8) -> Value {
        let known = GIVING.iter().find(|(kind, _)| Type::of_kind(kind) == *result);
        let (start, result) = match result {
            Type::Holding(class, inner) if class == "Promise" => ("async ", &**inner),
            other => ("", other),
        };
        let plain =
            pick(&result.plainest(), self.random).filter(|one| one.kind() != "object").cloned();
        let (mut is_literal, value) =
            (true, plain.unwrap_or_else(|| self.value(result, depth + 1)));
        value.visit(&mut |part| {
            is_literal &= !matches!(
                part,
                Value::Graft(..)
                    | Value::Spy { .. }
                    | Value::Stub { .. }
                    | Value::Element { .. }
                    | Value::Code { class: "HTMLElement", .. }
                    | Value::Done
                    | Value::Member { .. }
                    | Value::File { .. }
                    | Value::Folder(_)
            )
        });
        let code = match known {
            Some((_, all)) if self.chance(70) => one(all, self.random).to_owned(),
            _ if !is_literal || self.chance(25) => format!("{start}(x) => x"),
            _ if value == Value::Undefined => format!("{start}() => {{}}"),
            _ if value.kind() == "object" => {
                format!("{start}() => ({})", Names::NONE.value(&value))
            }
            _ => format!("{start}() => {}", Names::NONE.value(&value)),
        };
        Value::code("Function", &code)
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_takes_no_more_than_it_gets_and_a_listener_gives_nothing() {
        let suited = |most, result: Type| {
            ["() => {}", "(x) => x", "(a, b) => a - b"].map(|code| suits(code, most, &result))
        };
        assert_eq!(suited(1, Type::Any), [true, true, false]);
        assert_eq!(suited(2, Type::Number), [false, true, true]);
        assert_eq!(suited(2, Type::Undefined), [true, false, false]);
    }
}
