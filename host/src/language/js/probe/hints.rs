//! Changes a program towards what the package was seen to look for.

use serde::Deserialize;
use serde_json::Value as Json;

use super::builtins;
use super::evidence::Reading;
use super::generate::{Generator, pick};
use super::program::{Program, Site};
use super::types::Type;
use super::value::{Text, Then, Value};
use crate::domain::Clue;
use crate::probe::text::{Format, is_among, patterns};

pub const KINDS: [&str; 8] =
    ["undefined", "boolean", "number", "string", "function", "object", "bigint", "symbol"];

/// Its kind, what the package had in hand, what it wanted, and whether it meant to call that.
#[derive(Deserialize)]
pub struct Hint(
    pub String,
    #[serde(default)] pub Json,
    #[serde(default)] pub Json,
    #[serde(default)] pub bool,
);

impl Hint {
    /// A text, and what the code has read it as.
    pub fn reading(&self) -> Option<(&str, Reading)> {
        let reading = match self.2.as_str().filter(|_| self.0 == "format")? {
            "file" => Reading::File,
            name => Reading::Text(Format::named(name)),
        };
        Some((self.1.as_str()?, reading))
    }

    /// Where the program has a text that the code puts in lower case, though it is so already.
    pub fn idle_case(&self, program: &Program) -> Option<Site> {
        let seen = self.1.as_str().filter(|seen| {
            self.0 == "case" && seen.starts_with(|one: char| one.is_ascii_lowercase())
        })?;
        let is_it = |value: &Value| value.as_text().is_some_and(|text| text.trim() == seen);
        program.sites().into_iter().find(|(_, value)| is_it(value)).map(|(site, _)| site)
    }

    pub fn of_clue(clue: &Clue, random: &mut fastrand::Rng) -> Self {
        let (kind, had, wanted) = match clue {
            Clue::Text(text) if random.u8(..5) == 0 => {
                ("key", "object".into(), text.as_str().into())
            }
            Clue::Text(text) if random.bool() => ("equal", Json::Null, text.as_str().into()),
            Clue::Text(text) => ("part", "".into(), text.as_str().into()),
            Clue::Pattern(source) => ("pattern", "".into(), source.as_str().into()),
            Clue::Number(number) => ("equal", Json::Null, (*number).into()),
        };
        Self(kind.into(), had, wanted, false)
    }
}

fn text_in(value: &Value) -> Option<&Text> {
    match value {
        Value::Text(text) | Value::File { content: Some(text), .. } => Some(text),
        _ => None,
    }
}

/// What `typeof` or `Object.prototype.toString` says, as a type.
fn as_type(text: &str) -> Option<Type> {
    let class = text.strip_prefix("[object ").map(|rest| rest.trim_end_matches(']'));
    let bare = ["Array", "String", "Function", "Number"].contains(&text)
        || KINDS.contains(&text)
        || builtins::has_class(text);
    class.or(bare.then_some(text)).map(Type::of_kind)
}

impl Generator<'_> {
    fn site(&mut self, program: &Program, fits: impl Fn(&Value) -> bool) -> Option<Site> {
        let mut sites = program.sites();
        sites.retain(|(_, value)| fits(value));
        Some(pick(&sites, self.random)?.0.clone())
    }

    /// In place of a value that fits, or else of any, or as one more argument.
    fn put(
        &mut self,
        program: &Program,
        fits: impl Fn(&Value) -> bool,
        value: Value,
    ) -> Option<Program> {
        let site = self.site(program, fits).filter(|_| self.chance(90));
        if let Some(site) =
            site.or_else(|| self.site(program, |_| true).filter(|_| self.chance(40)))
        {
            return Some(program.with(&site, value));
        }
        let (mut program, last) = (program.clone(), program.0.len() - 1);
        let step = &mut program.0[if self.chance(70) { last } else { self.random.usize(..=last) }];
        // A callback usually stays last.
        let before = step
            .arguments
            .iter()
            .position(|one| one.kind() == "function")
            .filter(|_| self.chance(40));
        step.is_call()
            .then(|| step.arguments.insert(before.unwrap_or(step.arguments.len()), value))?;
        Some(program)
    }

    pub fn follow(&mut self, program: &Program, hint: &Hint) -> Option<Program> {
        let Hint(kind, had, wanted, called) = hint;
        let (text, seen) = (wanted.as_str().unwrap_or(""), Value::of_json(had));
        let is_of_kind = |value: &Value| {
            *had == value.kind()
                || value.kind() == "result" && (*had == "object" || *had == "function")
        };
        match kind.as_str() {
            _ if let Some(changed) = self.follow_outside(program, hint) => Some(changed),
            "need" | "timer" | "refused" | "moment" => None,
            "case" => {
                let site = hint.idle_case(program)?;
                let text = program.get(&site).as_text()?;
                let first = text.trim().get(..1)?;
                Some(
                    program
                        .with(&site, Value::text(&text.replacen(first, &first.to_uppercase(), 1))),
                )
            }
            "equal" => self.equal(program, &seen, Value::of_json(wanted)),
            "key" => self.key_wanted(program, is_of_kind, text, *called),
            "field" => {
                let value = self.near(Value::of_json(wanted));
                self.add_field(program, |_| true, (had.as_str()?.into(), value))
            }
            "field-pattern" => {
                let value = Value::text(&patterns::sample(text, self.random)?);
                self.add_field(program, |_| true, (had.as_str()?.into(), value))
            }
            "absent" => {
                let mut freshened = program.freshened(text);
                let step = self.registration(0).filter(|_| freshened != *program)?;
                freshened.insert(0, step);
                Some(freshened)
            }
            "class" => {
                let value = self.value(&Type::of_kind(text), 1);
                self.put(program, is_of_kind, value)
            }
            "next" => {
                let site = self.site(program, |value| *value == Value::Done)?;
                let arity = wanted.as_u64().filter(|count| (1..=4).contains(count))? as u8;
                let mut program = program.with(&site, Value::Spy { arity, then: Then::Next });
                program.0[site[0]].arguments.extend(self.chance(80).then_some(Value::Done));
                Some(program)
            }
            "format" => {
                let value = match Format::named(text) {
                    Some(format) => Value::text(pick(format.samples, self.random)?),
                    None if text == "file" => self.path(),
                    None => Value::Text(self.text()),
                };
                self.put(program, |value| *value == seen || had.is_null(), value)
            }
            "pattern" if let Some(changed) = self.fit_pattern(program, text, had.as_str()?) => {
                Some(changed)
            }
            _ => {
                let part = if kind == "pattern" {
                    patterns::sample(text, self.random)?
                } else {
                    text.to_owned()
                };
                self.splice(program, had.as_str()?, &part)
            }
        }
    }

    /// Where the pattern is the program's own, makes it match a word of the text that it met.
    fn fit_pattern(&mut self, program: &Program, source: &str, seen: &str) -> Option<Program> {
        let start = format!("/{source}/");
        let is_it =
            |value: &Value| matches!(value, Value::Code { code, .. } if code.starts_with(&start));
        let site = self.site(program, is_it).filter(|_| self.chance(70))?;
        let words = seen.split(|c: char| !c.is_ascii_alphanumeric()).filter(|one| !one.is_empty());
        let word = self.random.choice(Vec::from_iter(words))?;
        Some(program.with(&site, Value::code("RegExp", &format!("/{word}/"))))
    }

    /// Puts a part in place of, or into, the text that the package was looking at.
    fn splice(&mut self, program: &Program, seen: &str, part: &str) -> Option<Program> {
        let related = |value: &Value| {
            text_in(value).is_some_and(|text| text.contains(seen) || seen.contains(&**text))
        };
        let Some(site) = self
            .site(program, related)
            .or_else(|| self.site(program, |value| text_in(value).is_some()))
        else {
            return self.put(program, |_| false, Value::text(part));
        };
        let holder = program.get(&site).clone();
        let old = text_in(&holder)?;
        let at = old.floor_char_boundary(self.random.usize(..=old.len()));
        let new = match self.random.u8(..7) {
            0 => format!("{old}{part}"),
            1 => format!("{part}{old}"),
            2 => format!("{}{part}{}", &old[..at], &old[at..]),
            3 => format!("{old}{part}{}", self.text()),
            4 => part.to_owned(),
            _ if old.contains(seen) => old.replacen(seen, part, 1),
            _ => part.to_owned(),
        };
        Some(program.with(
            &site,
            match holder {
                Value::File { name, .. } => Value::File { name, content: Some(new.into()) },
                _ => Value::text(&new),
            },
        ))
    }

    /// A comparison may want a number on either side of the one that it names.
    fn near(&mut self, value: Value) -> Value {
        let Value::Number(bits) = value else { return value };
        Value::number(f64::from_bits(bits) + [0.0, 0.0, 1.0, -1.0][self.random.usize(..4)])
    }

    fn equal(&mut self, program: &Program, seen: &Value, wanted: Value) -> Option<Program> {
        let wanted = self.near(wanted);
        match (seen, &wanted) {
            (Value::Text(had), Value::Text(text))
                if let Some((old, new)) = as_type(had).zip(as_type(text)) =>
            {
                let (value, types) = (self.value(&new, 1), &self.known.types);
                self.put(program, |value| types.allows(&old, value), value)
            }
            _ if program.has(|value| value == seen) && self.chance(85) => {
                self.put(program, |value| value == seen, wanted)
            }
            (Value::Text(had), Value::Text(text)) => {
                let has_key = |value: &Value| matches!(value, Value::Object(fields) if fields.iter().any(|(key, _)| key == had) && fields.iter().all(|(key, _)| key != text));
                let Some(site) = self.site(program, has_key) else {
                    return self.splice(program, had, text);
                };
                let mut program = program.clone();
                if let Value::Object(fields) = program.at(&site) {
                    fields
                        .iter_mut()
                        .filter(|(key, _)| key == had)
                        .for_each(|(key, _)| *key = text.clone());
                }
                Some(program)
            }
            (Value::Number(had), Value::Number(bits)) if self.chance(60) => {
                self.resize(program, f64::from_bits(*had), f64::from_bits(*bits))
            }
            _ => self.put(program, |value| value.kind() == wanted.kind(), wanted.clone()),
        }
    }

    /// The number that was compared may have been a length.
    fn resize(&mut self, program: &Program, had: f64, wanted: f64) -> Option<Program> {
        let (had, length) = (had as usize, Some(wanted as usize).filter(|length| *length <= 40)?);
        let fits = |value: &Value| match value {
            Value::Array(items) => items.len() == had,
            Value::Text(text) => text.len() == had,
            Value::Spy { arity, .. } => usize::from(*arity) == had,
            _ => false,
        };
        let mut program = program.clone();
        let Some(site) = self.site(&program, fits) else {
            let step = program
                .0
                .iter_mut()
                .find(|step| step.arguments.len() == had && step.is_call() && length <= 8)?;
            step.arguments = step.arguments.iter().cycle().take(length).cloned().collect();
            return Some(program);
        };
        match program.at(&site) {
            Value::Array(items) if items.iter().all(|item| item.kind() == "number") => {
                items.extend((had..length).map(|place| Value::number(place as f64 + 1.0)));
                items.truncate(length);
            }
            Value::Array(items) => *items = items.iter().cycle().take(length).cloned().collect(),
            Value::Text(text) => {
                *text =
                    text.chars().chain(('a'..='z').cycle()).take(length).collect::<String>().into()
            }
            Value::Spy { arity, .. } => *arity = length.clamp(1, 4) as u8,
            _ => {}
        }
        Some(program)
    }

    fn key_wanted(
        &mut self,
        program: &Program,
        is_holder: impl Fn(&Value) -> bool,
        key: &str,
        called: bool,
    ) -> Option<Program> {
        if let Some(stub) = self.missing_method(program, key).filter(|_| called && self.chance(70))
        {
            return self.add_field(program, is_holder, (key.into(), stub));
        }
        let among = |names: &str| is_among(names, key);
        let built_in = match () {
            () if among("length slice concat indexOf includes") => {
                Some(if self.chance(60) { "array" } else { "string" })
            }
            () if among(
                "map forEach filter reduce push pop shift sort join some every find splice reverse",
            ) =>
            {
                Some("array")
            }
            () if among(
                "split replace trim match charAt charCodeAt toLowerCase toUpperCase startsWith endsWith substring substr",
            ) =>
            {
                Some("string")
            }
            () if among("call apply bind") => Some("function"),
            () if among("test exec source") => Some("RegExp"),
            () if among("getTime getFullYear toISOString") => Some("Date"),
            () if among("then catch") => Some("Promise"),
            () if among("on once emit") => Some("EventEmitter"),
            () if among("pipe read") => Some("Readable"),
            () if among("has get size") => Some("Map"),
            () => None,
        };
        let own = self
            .known
            .graft(|shape| shape.members.iter().any(|member| *member.key == *key), self.random);
        let whole = match (own, built_in) {
            (Some(made), _) if self.chance(if called { 70 } else { 40 }) => Some(made),
            (_, Some(kind)) if self.chance(80) => Some(self.value(&Type::of_kind(kind), 1)),
            _ => None,
        };
        if let Some(whole) = whole {
            return self.put(program, is_holder, whole);
        }
        let value = if called { self.function() } else { self.field(key.into(), 1).1 };
        let value = if self.chance(35) { self.naming(value, program) } else { value };
        self.add_field(program, is_holder, (key.into(), value))
    }

    fn add_field(
        &mut self,
        program: &Program,
        is_holder: impl Fn(&Value) -> bool,
        field: (Text, Value),
    ) -> Option<Program> {
        let lacks_it = |value: &Value| matches!(value, Value::Object(fields) if fields.iter().all(|(known, _)| *known != field.0));
        match self.site(program, lacks_it).filter(|_| self.chance(80)) {
            Some(site) => {
                let mut program = program.clone();
                if let Value::Object(fields) = program.at(&site) {
                    fields.push(field);
                }
                Some(program)
            }
            None => self.put(program, is_holder, Value::Object(vec![field])),
        }
    }
}
