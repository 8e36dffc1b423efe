//! Gives a test a title that says its case and its result.

use super::code::Names;
use super::contrast::Contrast;
use super::knowledge::Knowledge;
use super::program::{Access, Callee, Program, Step, Value};
use super::seen::{How, Observation, SORTED, Seen};
use crate::domain::text::{clip, count};
use crate::language::js::syntax::is_identifier;

/// A value that is longer than its room is described, not written out. A title gives its values
/// the most of these rooms with which it fits.
const ROOMS: [usize; 3] = [72, 48, BRIEF];
pub const BRIEF: usize = 32;
const LONGEST_TITLE: usize = 110;

fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

pub fn a(noun: &str) -> String {
    format!(
        "{} {noun}",
        if noun.starts_with(['a', 'e', 'i', 'o', 'u', 'A', 'E', 'I', 'O']) { "an" } else { "a" }
    )
}

/// Double quotes need no escaping in a title.
fn short(code: String, room: usize) -> Option<String> {
    (code.len() <= room
        && !code.contains("folder")
        && !code.contains("calls.push")
        && !code.contains(['\\', '\n']))
    .then(|| code.replace('\'', "\""))
}

fn with_keys<'a>(keys: impl Iterator<Item = &'a str>) -> String {
    let shown = |key: &str| if is_identifier(key) { key.to_owned() } else { format!("{key:?}") };
    format!("an object with {}", list(&keys.take(3).map(shown).collect::<Vec<_>>()))
}

fn noun(object: &Seen) -> String {
    let class = if let Seen::Instance(class, ..) = object { class.as_deref() } else { None };
    a(class.and_then(|class| class.rsplit('.').next()).unwrap_or("object"))
}

pub fn result(seen: &Seen, room: usize) -> String {
    let field =
        |fields: &[(String, Seen)], name: &str| match fields.iter().find(|(key, _)| key == name) {
            Some((_, Seen::Text(text))) => Some(text.clone()),
            _ => None,
        };
    match (seen, seen.literal().and_then(|code| short(code, room))) {
        (_, Some(code)) => code,
        (Seen::Near(0.0), _) => "0".into(),
        (Seen::Near(number), _) if number.abs() < 1e-12 => "about 0".into(),
        (Seen::Near(number), _) => format!(
            "about {}",
            super::code::number(format!("{number:.3e}").parse().unwrap_or(*number))
        ),
        (Seen::Text(text), _) => {
            format!("\"{}\"", clip(&text.replace('\n', "↵").replace(char::is_control, " "), room))
        }
        (Seen::Ends(start, _), _) => {
            format!("a text that begins {}", result(&Seen::Text(start.clone()), room))
        }
        (Seen::Date(..), _) => "a Date".into(),
        (Seen::Path(_), _) => "the path".into(),
        (Seen::Type(kind), _) => a(kind),
        (Seen::List(_, length, _), _) => count(*length, "item"),
        (Seen::Error(fields), _) => match (field(fields, "message"), field(fields, "code")) {
            (Some(message), _) if !message.is_empty() => {
                format!("\"{}\"", clip(message.lines().next().unwrap_or(""), 60))
            }
            (_, code) => code
                .or(field(fields, "name").filter(|name| name != "Error"))
                .unwrap_or("an error".into()),
        },
        (Seen::Made(maker, _), _) => a(maker.trim_start_matches("new ").trim_end_matches(".from")),
        (Seen::Instance(None, fields, Some((form, view))), _) if fields.is_empty() => {
            result(view, room) + if form == SORTED { " in some order" } else { "" }
        }
        (Seen::Instance(_, fields, _), _) => {
            let noun = noun(seen);
            let parts = fields.iter().map(|(key, seen)| match result(seen, room) {
                items if items.ends_with(" item") || items.ends_with(" items") => {
                    format!("{items} in {key}")
                }
                value => format!("{key} {value}"),
            });
            let parts = list(&parts.collect::<Vec<_>>());
            if parts.is_empty() || parts.len() > room + 8 {
                noun
            } else {
                format!("{noun} with {parts}")
            }
        }
        (Seen::Record(fields, _), _) if !fields.is_empty() => {
            with_keys(fields.iter().map(|(key, _)| key.as_str()))
        }
        _ => "a value".into(),
    }
}

impl Knowledge {
    fn name(&self, step: &Step) -> String {
        match &step.callee {
            Callee::Function { target, .. } => self.targets[*target].name().to_owned(),
            Callee::Member { key, .. } => key.to_string(),
            Callee::Invoke => "a call".to_owned(),
        }
    }

    fn input(&self, value: &Value, names: &Names, room: usize) -> String {
        match value {
            Value::File { content: None, name } if name.contains('/') => {
                "a file in a missing folder".into()
            }
            Value::File { content: None, .. } => "a file that does not exist".into(),
            Value::File { content: Some(text), .. } if text.is_empty() => "an empty file".into(),
            Value::File { content: Some(text), .. } if text.starts_with('\u{feff}') => {
                "a file with a byte order mark".into()
            }
            Value::File { content: Some(text), .. } => {
                format!("a file that holds {}", clip(text.replace('\n', " ").trim(), 20))
            }
            Value::Folder(0) => "an empty folder".into(),
            Value::Folder(1) => "a folder".into(),
            Value::Folder(_) => "nested folders".into(),
            Value::Spy { .. } | Value::Done => "a callback".into(),
            Value::Var(step) => names.results[*step].clone(),
            Value::Code { code, .. } if code.contains("callback(new Error") => {
                "a function that fails".into()
            }
            Value::Code { code, .. } if code.contains("throw") => "a function that throws".into(),
            Value::Code { code, .. } if code.contains("{ loop }") => "a circular object".into(),
            Value::Code { class, .. } if !matches!(*class, "Function" | "RegExp" | "BigInt") => {
                a(class)
            }
            Value::Made { maker: "Promise.reject", .. } => "a rejected promise".into(),
            _ if let Some(code) = short(names.value(value), room) => code,
            Value::Text(text) if &**text == "\n" => "a line break".into(),
            Value::Text(text) if text.contains('\n') && text.len() > room => "several lines".into(),
            Value::Text(text) => result(&Seen::Text(text.to_string()), room),
            Value::Array(items) => count(items.len(), "item"),
            Value::Object(fields) => with_keys(fields.iter().map(|(key, _)| &**key)),
            Value::Made { class, .. } => a(class),
            other => a(other.kind()),
        }
    }

    pub fn title(&self, program: &Program, seen: &Observation, contrast: &Contrast) -> String {
        let [fuller @ .., briefest] =
            ROOMS.map(|room| self.title_within(program, seen, contrast, room));
        fuller.into_iter().find(|title| title.len() <= LONGEST_TITLE).unwrap_or(briefest)
    }

    /// The name of the parameter whose very value a call of several gives back.
    fn echoed(&self, last: &Step, value: &Seen) -> Option<String> {
        let (literal, parameters) = (value.literal()?, self.parameters_of(last, &[])?);
        let is_same = |one: &&Value| {
            one.stands_alone()
                && !matches!(one, Value::Bool(_) | Value::Null | Value::Undefined)
                && Names { results: &[], done: "" }.value(one) == literal
        };
        let same = parameters.iter().zip(&last.arguments).filter(|(_, one)| is_same(one));
        let [(only, _)] = Vec::from_iter(same)[..] else { return None };
        Some(only.name.clone()).filter(|name| !name.is_empty() && !only.rest)
    }

    fn title_within(
        &self,
        program: &Program,
        seen: &Observation,
        Contrast { condition, usual }: &Contrast,
        room: usize,
    ) -> String {
        let (last, mut results) = (program.last(), Vec::new());
        for step in &program.0 {
            let names = Names { results: &results, done: "callback" };
            let argument = |value: &Value| match value {
                Value::Spy { .. } => "callback".to_owned(),
                other => names.value(other),
            };
            let arguments = Vec::from_iter(step.arguments.iter().map(argument)).join(", ");
            let name = self.name(step);
            results.push(match step.callee {
                Callee::Invoke if let Value::Var(maker) = step.receiver => {
                    let made = String::clone(&results[maker]);
                    short(format!("{made}({arguments})"), room).unwrap_or(made)
                }
                Callee::Member { access: Access::Get, .. } | Callee::Invoke => name,
                Callee::Member { access: Access::Set, .. } => {
                    short(format!("setting {name} to {arguments}"), room)
                        .unwrap_or(format!("setting {name}"))
                }
                Callee::Function { construct: true, .. } if arguments.is_empty() => {
                    format!("a new {name}")
                }
                Callee::Member { .. }
                    if let Value::Var(maker) = step.receiver
                        && !str::starts_with(&results[maker], "a new ") =>
                {
                    short(format!("{}.{name}({arguments})", results[maker]), room)
                        .or_else(|| short(format!("….{name}({arguments})"), room))
                        .unwrap_or(format!("….{name}(…)"))
                }
                _ => short(format!("{name}({arguments})"), room).unwrap_or(format!("{name}(…)")),
            });
        }
        let names = Names { results: &results, done: "callback" };
        let place = |place: usize| if place == 0 { "itself" } else { "its argument" };
        let outcome = match (seen.how, &seen.value) {
            (How::Awaited, error) if seen.threw => format!("rejects with {}", result(error, room)),
            (_, error) if seen.threw => format!("throws {}", result(error, room)),
            (How::Called, Seen::List(items, ..)) => match items
                .iter()
                .find(|item| item.tells() && item.literal().as_deref() != Some("null"))
            {
                Some(item) => format!("calls back with {}", result(item, room)),
                None => "calls back with no error".to_owned(),
            },
            _ if let Some((name, _)) = seen.patches.first() => format!("sets {name}"),
            _ if !seen.files.is_empty() => {
                if seen.files[0].1.is_some() { "writes the file" } else { "removes the file" }
                    .to_owned()
            }
            (_, value)
                if (seen.same.is_some() || !value.tells())
                    && let Some((changed, before, after)) = seen.changes.first() =>
            {
                match after.difference(before).filter(|_| after.short_literal().is_none()) {
                    Some((path, now)) => format!("sets {path} to {}", result(now, room)),
                    None => format!("changes {} to {}", place(*changed), result(after, room)),
                }
            }
            (How::Awaited, _) if let Some(same) = seen.same => {
                format!("resolves to {}", place(same))
            }
            _ if let Some(same) = seen.same => format!("returns {}", place(same)),
            (_, value)
                if !value.tells()
                    && let Seen::List(calls, length @ 1.., _) = &seen.calls =>
            {
                match calls[..] {
                    [Seen::Text(ref mark)] if mark == "called" => "calls the callback".into(),
                    [ref only] => format!("passes {} to the callback", result(only, room)),
                    _ => format!("calls the callback {length} times"),
                }
            }
            (_, value)
                if !value.tells()
                    && let Some((_, Seen::List(lines, ..))) = &seen.printed
                    && let Some(Seen::List(parts, ..)) = lines.first()
                    && let Some(first) = parts.first() =>
            {
                format!("prints {}", result(first, room))
            }
            (How::Awaited, Seen::Error(_)) => "resolves to an Error".into(),
            (How::Returned, Seen::Error(_))
                if !matches!(last.callee, Callee::Function { construct: true, .. }) =>
            {
                format!("returns the error {}", result(&seen.value, room))
            }
            (how, value)
                if let Some((path, now)) =
                    usual.as_ref().and_then(|usual| value.difference(usual)) =>
            {
                let verb = if how == How::Awaited { "resolves to" } else { "gives" };
                format!("{verb} {} with {path} {}", noun(value), result(now, room))
            }
            (How::Awaited, value) => format!("resolves to {}", result(value, room)),
            (How::Spread | How::Streamed, value) => format!("yields {}", result(value, room)),
            (_, value) if matches!(last.callee, Callee::Function { construct: true, .. }) => {
                format!("makes {}", result(value, room))
            }
            (_, value) if !last.is_call() => format!("is {}", result(value, room)),
            (_, value)
                if let Some(name) = condition.as_ref().and_then(|_| self.echoed(last, value)) =>
            {
                format!("returns {name}")
            }
            (_, value) => format!("returns {}", result(value, room)),
        };
        if matches!(last.callee, Callee::Member { access: Access::Set, .. }) && seen.tells() {
            return outcome;
        } else if let Some(condition) = condition {
            return format!("{outcome} when {condition}");
        }
        if let (
            Callee::Member { key, .. },
            [event @ Value::Text(_), Value::Done],
            Value::Var(receiver),
        ) = (&last.callee, &last.arguments[..], &last.receiver)
            && &**key == "on"
        {
            let told = outcome.strip_prefix("calls back").filter(|rest| *rest != " with no error");
            let event = self.input(event, &names, room);
            return format!("emits {event}{} on {}", told.unwrap_or(""), results[*receiver]);
        }
        let inputs = last
            .arguments
            .iter()
            .filter(|value| **value != Value::Done)
            .map(|value| self.input(value, &names, room));
        let mut title = match list(&inputs.collect::<Vec<_>>()) {
            none if none.is_empty()
                && last.receiver == Value::Undefined
                && last.arguments.is_empty() =>
            {
                format!("{outcome} when given no arguments")
            }
            none if none.is_empty() => outcome,
            some => format!("{outcome} for {some}"),
        };
        let is_set_up =
            |&step: &usize| !program.is_used(step) && program.0[step].receiver == Value::Undefined;
        if last.receiver == Value::Undefined
            && let Some(step) = (0..program.0.len() - 1).rfind(is_set_up)
        {
            title += &format!(" after {}", results[step]);
        }
        if let Value::Var(receiver) = last.receiver {
            let is_part = |value: &Value| matches!(value, Value::Var(read) if !program.0[*read].is_call() && program.0[*read].receiver == last.receiver);
            let later = (receiver + 1..program.0.len() - 1).rfind(|&step| {
                let step = &program.0[step];
                step.receiver == last.receiver || is_part(&step.receiver)
            });
            let is_new = results[receiver].starts_with("a new ");
            title += &match later {
                Some(step) => format!(" after {}", results[step]),
                None if is_new && !last.arguments.is_empty() => String::new(),
                None => format!(" on {}", results[receiver]),
            };
            if last.target().is_none() && last.callee != Callee::Invoke {
                title = format!("{} {title}", self.name(last));
            }
        }
        title
    }
}
