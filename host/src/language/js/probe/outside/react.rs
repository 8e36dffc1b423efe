//! Makes the steps that act on a hook or a component, and writes them for Testing Library.

use std::sync::LazyLock;

use regex::Regex;

use super::Act;
use super::fact::Query;
use crate::language::js::probe::generate::{Generator, one, pick};
use crate::language::js::probe::program::{Program, Site, Step};
use crate::language::js::probe::target::Target;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::{is_identifier, member, quote};
use crate::language::private::keys::pattern;
use crate::probe::text::{Format, is_among};

pub const LIBRARY: &str = "@testing-library/react";

const KEYS: &str = "Enter Escape Tab Backspace Home End ArrowDown ArrowUp ArrowLeft ArrowRight";

/// The one that a program may pass, as for a ref.
pub const ELEMENT: (&str, &str) = ("HTMLElement", "element");

/// The key of a step that fires an event: its name, whether `fireEvent` has that, and its target.
pub fn event(key: &str) -> Option<(String, bool, Query)> {
    serde_json::from_str(key).ok()
}

/// The `code` of the event for a key. The worker's `fire` makes the same.
pub fn key_code(key: &str) -> String {
    match key.as_bytes() {
        [letter @ b'a'..=b'z'] => format!("Key{}", letter.to_ascii_uppercase() as char),
        _ => key.to_owned(),
    }
}

/// Whether a keyboard has it.
pub fn is_key(key: &str) -> bool {
    key_code(key) != key || is_among(KEYS, key)
}

/// The code for the keys that lead into a hook's result.
pub fn path(keys: &str) -> String {
    let key = |key: &str| if key.parse::<u8>().is_ok() { format!("[{key}]") } else { member(key) };
    keys.split('.').filter(|one| !one.is_empty()).map(key).collect()
}

impl Query {
    /// `verb` is `get`, `query` or `getAll`.
    pub fn code(&self, verb: &str) -> String {
        let (by, given) = match self {
            Self::Window => return "window".into(),
            Self::Body => return "document.body".into(),
            Self::Root => return "document.documentElement".into(),
            Self::Element => return ELEMENT.1.into(),
            Self::Nth(all, place) => return format!("{}[{place}]", all.code("getAll")),
            Self::Role(role, None) => ("Role", quote(role)),
            Self::Role(role, Some(name)) => {
                ("Role", format!("{}, {{ name: {} }}", quote(role), quote(name)))
            }
            Self::Label(text) => ("LabelText", quote(text)),
            Self::Placeholder(text) => ("PlaceholderText", quote(text)),
            Self::Text(text) => ("Text", quote(text)),
            Self::TestId(text) => ("TestId", quote(text)),
        };
        format!("screen.{verb}By{by}({given})")
    }

    pub fn in_words(&self) -> String {
        match self {
            Self::Window => "the window".into(),
            Self::Body | Self::Root => "the page".into(),
            Self::Element => "its element".into(),
            Self::Nth(all, _) => all.in_words(),
            Self::Role(role, None) => format!("the {role}"),
            Self::Role(role, Some(name)) => format!("the \"{name}\" {role}"),
            Self::Label(name) | Self::Placeholder(name) => format!("the \"{name}\" field"),
            Self::Text(text) | Self::TestId(text) => format!("\"{text}\""),
        }
    }
}

impl Program {
    /// Of the argument or the prop to which a step gives another value.
    pub fn origin(&self, key: &str) -> Option<Site> {
        let step = self.rendering()?;
        match (self.0[step].act()?, &self.0[step].arguments[..]) {
            (Act::Render, [Value::Object(props)]) => {
                Some(vec![step, 0, props.iter().position(|(own, _)| **own == *key)?])
            }
            (Act::Hook, given) => {
                Some(vec![step, key.parse().ok().filter(|at| *at < given.len())?])
            }
            _ => None,
        }
    }
}

impl Target {
    /// What a hook's source calls the part of its result to which these keys lead.
    pub fn part_name<'a>(&'a self, keys: &'a str) -> Option<&'a str> {
        static TUPLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"return \[([^\]]*)\]"));
        let last = keys.rsplit('.').next().filter(|last| !last.is_empty())?;
        let Ok(place) = last.parse() else { return Some(last) };
        let tuple = TUPLE.captures_iter(self.function.body.as_deref()?).last()?;
        let name = tuple.get(1)?.as_str().split(',').nth(place)?.trim();
        Some(name.trim_end_matches(".current")).filter(|name| is_identifier(name))
    }
}

impl Generator<'_> {
    /// For an event or a notice.
    pub fn details(&mut self, act: Act, key: &str) -> Vec<Value> {
        let record = |fields: &[(&str, Value)]| {
            Value::Object(
                fields.iter().map(|(key, value)| ((*key).into(), value.clone())).collect(),
            )
        };
        let size = record(&[("width", Value::number(200.0)), ("height", Value::number(100.0))]);
        match event(key) {
            _ if act == Act::Notify && key.starts_with("Resize") => {
                vec![record(&[("contentRect", size)])]
            }
            _ if act == Act::Notify => vec![record(&[
                ("isIntersecting", Value::Bool(self.chance(70))),
                ("intersectionRatio", Value::number(1.0)),
            ])],
            Some((name, ..)) if name.starts_with("key") => {
                let named = self.random.choice(Vec::from_iter(KEYS.split(' '))).unwrap_or_default();
                vec![Value::text(one(&["Enter", "Escape", "a", "a", named], self.random))]
            }
            Some((name, _, field)) if name == "change" || name == "input" => {
                let label = field.in_words();
                let format =
                    label.split('"').nth(1).and_then(Format::named).filter(|_| self.chance(60));
                vec![Value::Text(format.map_or_else(|| self.text(), |one| one.samples[0].into()))]
            }
            _ => Vec::new(),
        }
    }

    /// A step that renders again with one value changed.
    pub fn rerender(&mut self, program: &Program) -> Option<Step> {
        let step = program.rendering()?;
        let key = match (program.0[step].act()?, &program.0[step].arguments[..]) {
            (Act::Render, [Value::Object(props)]) => pick(props, self.random)?.0.to_string(),
            (_, given) => self.random.choice(0..given.len())?.to_string(),
        };
        let site = program.origin(&key)?;
        let value = match (self.known.type_at(program, &site), program.get(&site)) {
            (Some(Type::Bool), Value::Bool(truth)) => Value::Bool(!truth),
            (Some(ty), _) => self.value(&ty, 1),
            (None, old) => self.tweak(old.clone(), 1),
        };
        Some(Act::Rerender.step(&key, Value::Var(step), vec![value]))
    }
}
