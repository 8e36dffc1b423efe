//! Gives a test a title that says its case and its result.

use std::cell::Cell;

use super::code::Names;
use super::contrast::Contrast;
use super::knowledge::Knowledge;
use super::observation::{How, Observation};
use super::program::{Access, Callee, Program};
use super::seen::Seen;
use super::value::Value;
use super::wording::{BRIEF, exactly, noun, result, short};
use crate::domain::text::count;
use crate::probe::title::{a, list, verb};

/// A value that is longer than its room is described, not written out. A title gives its values
/// the most of these rooms with which it fits.
const ROOMS: [usize; 3] = [90, 56, BRIEF];
const LONGEST_TITLE: usize = 128;

/// A title that spells out its values is no longer than this, if words can say the same.
const LONGEST_LITERAL: usize = 84;

/// For a title that another test has too.
const WIDEST_ROOM: usize = 160;

/// Says one program in words, with so much room for each value.
pub struct Speaker<'a> {
    pub known: &'a Knowledge,
    pub program: &'a Program,
    pub seen: &'a Observation,
    pub contrast: &'a Contrast,
    pub room: usize,
    /// Whether it has had to say of a value no more than its kind or its size.
    is_vague: Cell<bool>,
    /// For each step, its call.
    pub steps: Vec<String>,
}

impl Knowledge {
    /// The best first. A later one may set it apart from a test that has the same title.
    pub fn titles(
        &self,
        program: &Program,
        seen: &Observation,
        contrast: &Contrast,
    ) -> Vec<String> {
        let speaker = |contrast, room| {
            let (steps, is_vague) = Default::default();
            let mut speaker =
                Speaker { known: self, program, seen, contrast, room, steps, is_vague };
            (0..program.0.len()).for_each(|step| speaker.steps.push(speaker.step(step)));
            speaker.is_vague.set(false);
            speaker
        };
        let [fuller @ .., briefest] = ROOMS.map(|room| {
            let speaker = speaker(contrast, room);
            (speaker.title(), speaker.is_vague.get())
        });
        let (best, is_vague) =
            fuller.into_iter().find(|(title, _)| title.len() <= LONGEST_TITLE).unwrap_or(briefest);
        let is_dense = best.len() > LONGEST_LITERAL || best.matches(['↵', '\\', '…']).count() > 2;
        let brief = speaker(contrast, BRIEF);
        let summary = brief
            .summary()
            .filter(|_| (is_vague || is_dense) && !seen.threw && seen.outside.is_none());
        let best = match brief
            .quirk()
            .filter(|_| contrast.condition.is_none() && seen.outside.is_none())
        {
            Some(quirk) => format!("{best} ({quirk})"),
            None => best,
        };
        // A truth value, or nothing, says little of why it is given.
        let is_coarse = matches!(&seen.value, Seen::Code(code) if code.parse::<f64>().is_err());
        let remarked = contrast
            .remark
            .as_ref()
            .filter(|_| contrast.condition.is_none() && is_coarse && program.rendering().is_none());
        let remarked = remarked.map(|remark| format!("{best} ({remark})"));
        let remarked =
            remarked.filter(|title| title.len() <= LONGEST_TITLE && !best.ends_with(')'));
        let literal = Contrast { condition: None, starts_as_usual: false, ..contrast.clone() };
        summary
            .into_iter()
            .chain(remarked)
            .chain([best, speaker(&literal, WIDEST_ROOM).title()])
            .collect()
    }
}

impl Speaker<'_> {
    pub fn name(&self, step: usize) -> &str {
        match &self.program.0[step].callee {
            Callee::Function { target, .. } => self.known.targets[*target].name(),
            Callee::Member { key, .. } => key,
            Callee::Invoke => "",
            Callee::Outside { target, .. } => {
                target.map_or("", |one| self.known.targets[one].name())
            }
        }
    }

    fn step(&self, number: usize) -> String {
        let (step, name) = (&self.program.0[number], self.name(number));
        let inputs = Vec::from_iter(step.arguments.iter().map(|one| self.input(one))).join(", ");
        let inputs = if inputs.len() <= self.room + BRIEF / 2 { &inputs } else { "…" };
        match (&step.callee, &step.receiver) {
            (Callee::Outside { .. }, _) => self.act(step),
            (Callee::Invoke, Value::Var(maker)) => format!("{}({inputs})", self.steps[*maker]),
            (Callee::Member { access: Access::Get, .. }, _) => name.to_owned(),
            (Callee::Member { access: Access::Set, .. }, _) => {
                format!("setting {name} to {inputs}")
            }
            (Callee::Function { construct: true, .. }, _) => format!("new {name}({inputs})"),
            _ => format!("{name}({inputs})"),
        }
    }

    fn result(&self, seen: &Seen) -> String {
        self.is_vague.set(self.is_vague.get() || exactly(seen, self.room).is_none());
        result(seen, self.room)
    }

    pub fn input(&self, value: &Value) -> String {
        let names = Names { results: &self.steps, done: "callback" };
        match value {
            Value::File { content: None, name } if name.contains('/') => {
                "a path in a missing folder".into()
            }
            Value::File { content: None, .. } => "a path that does not exist".into(),
            Value::File { content: Some(text), .. } => match &**text {
                "" => "an empty file".into(),
                _ if text.starts_with('\u{feff}') => "a file with a byte order mark".into(),
                _ => format!("a file of {}", result(&Seen::Text(text.to_string()), BRIEF)),
            },
            Value::Folder(0) => "an empty folder".into(),
            Value::Folder(1) => "a folder".into(),
            Value::Folder(_) => "nested folders".into(),
            Value::Spy { .. } | Value::Done | Value::Stub { .. } => "a callback".into(),
            Value::Moment { ahead, .. } => Value::moment_in_words(*ahead),
            _ if value.is_fake() => "a fake".into(),
            _ if let Some((factory, overrides)) = self.known.evidence.factory_of(value) => {
                match overrides.fields() {
                    [] => format!("{}()", factory.name),
                    _ => self.input(&overrides),
                }
            }
            _ if value.is_broken() => "a child that throws".into(),
            Value::Element { tag, .. } => format!("<{}>", tag.trim_matches('\'')),
            Value::Code { code, .. } if code.contains("new Error") && code.contains("=>") => {
                "a function that fails".into()
            }
            Value::Code { code, .. } if code.contains("{ loop }") => "a circular object".into(),
            Value::Code { class: "Function", code } if code.len() > BRIEF => "a function".into(),
            Value::Made { maker: "Promise.reject", .. } => "a rejected promise".into(),
            _ if let Some(code) = short(names.value(value), self.room) => code,
            Value::Var(step) => format!("the result of {}", self.name(*step)),
            Value::Text(text) => self.result(&Seen::Text(text.to_string())),
            Value::Array(items) => {
                self.is_vague.set(true);
                count(items.len(), "item")
            }
            Value::Object(fields) => {
                let keys = Vec::from_iter(fields.iter().take(4).map(|(key, _)| &**key));
                format!("{{ {}{} }}", keys.join(", "), if fields.len() > 4 { ", …" } else { "" })
            }
            Value::Code { class, .. } | Value::Made { class, .. } => a(class),
            other => a(other.kind()),
        }
    }

    /// The name of the parameter whose very value a call of several gives back.
    fn echoed(&self) -> Option<String> {
        let last = self.program.last();
        let (literal, parameters) =
            (self.seen.value.literal()?, self.known.parameters_of(last, &[])?);
        let is_same = |one: &&Value| {
            one.stands_alone()
                && !matches!(one, Value::Bool(_) | Value::Null | Value::Undefined)
                && Names::NONE.value(one) == literal
        };
        let same = parameters.iter().zip(&last.arguments).filter(|(_, one)| is_same(one));
        let [(only, _)] = Vec::from_iter(same)[..] else { return None };
        Some(only.name.clone()).filter(|name| name.len() > 1 && !only.rest)
    }

    /// What it does beside giving a result, where that is the point.
    fn effect(&self) -> Option<String> {
        let (seen, room) = (self.seen, self.room);
        if let Some((name, _)) = seen.patches.first() {
            return Some(format!("sets {name}"));
        }
        // A folder that is left beside other changes is not the point.
        let mut files = seen.files.clone();
        files.retain(|(_, now)| seen.files.len() == 1 || !matches!(now, Some(Seen::Type(_))));
        let is_receipt =
            seen.value.literal().as_deref() == Some("true") && !seen.changes.is_empty();
        match &files[..] {
            [] if seen.value.tells()
                && seen.same.is_none()
                && seen.how != How::Called
                && !is_receipt =>
            {
                return None;
            }
            [] => {}
            [(_, Some(Seen::Type(_)))] => return Some("makes the folder".into()),
            [(_, Some(text))] if let Some(text) = exactly(text, BRIEF) => {
                return Some(format!("writes {text}"));
            }
            all if all.iter().all(|(_, now)| now.is_none()) => {
                return Some(format!("removes {}", count(all.len(), "file")));
            }
            all => return Some(format!("writes {}", count(all.len(), "file"))),
        }
        Some(match (seen.changes.first(), &seen.calls, &seen.printed) {
            _ if seen.how == How::Called => return None,
            (_, Seen::List(calls, length @ 1.., _), _) => match &calls[..] {
                [Seen::Text(mark)] if mark == "called" => "calls the callback".into(),
                [only] => format!("passes {} to the callback", result(only, room)),
                _ if let Some(all) = exactly(&seen.calls, room) => {
                    format!("passes {all} to the callback in turn")
                }
                _ => format!("calls the callback {length} times"),
            },
            (Some((place, before, after)), ..) => {
                let changed = if *place == 0 { "itself" } else { "its argument" };
                match after.difference(before).filter(|_| after.short_literal().is_none()) {
                    Some((path, now)) => format!("sets {path} to {}", self.result(now)),
                    None if let Seen::Instance(_, _, Some((form, view))) = after
                        && let Some(view) = exactly(view, room) =>
                    {
                        let what = match form.strip_prefix("$.") {
                            None if form == "String($)" => "its text",
                            method => method.unwrap_or("its contents"),
                        };
                        format!("changes {what} to {view}")
                    }
                    None if *place == 0 && exactly(after, room).is_none() => {
                        self.is_vague.set(true);
                        format!("{} {}", self.verb().unwrap_or("takes".into()), self.inputs())
                    }
                    None => format!("changes {changed} to {}", self.result(after)),
                }
            }
            (.., Some((_, Seen::List(lines, ..)))) => {
                let Seen::List(parts, ..) = lines.first()? else { return None };
                format!("prints {}", result(parts.first()?, room))
            }
            _ => return None,
        })
    }

    /// None where the result is too large to be said, and the function's own verb says more.
    pub fn outcome(&self) -> Option<String> {
        let (seen, last, room) = (self.seen, self.program.last(), self.room);
        let verb = match seen.how {
            How::Awaited if seen.threw => "rejects with",
            _ if seen.threw => "throws",
            _ if let Some(effect) = self.effect() => return Some(effect),
            How::Called => "calls back with",
            How::Awaited => "resolves to",
            How::Spread | How::Streamed => "yields",
            _ if last.constructs() && matches!(seen.value, Seen::Error(_)) => "makes the error",
            _ if last.constructs() => "makes",
            _ if !last.is_call() => "is",
            _ if matches!(seen.value, Seen::Error(_)) && seen.same.is_none() => "returns the error",
            _ => "returns",
        };
        let usual = self.contrast.usual.as_ref();
        let what = match &seen.value {
            Seen::List(items, ..) if seen.how == How::Called => {
                let is_told =
                    |item: &&Seen| item.tells() && item.literal().as_deref() != Some("null");
                match items.iter().find(is_told) {
                    Some(Seen::List(errors, ..)) if let [error @ Seen::Error(_)] = &errors[..] => {
                        result(error, room)
                    }
                    told => told.map_or("no error".into(), |item| result(item, room)),
                }
            }
            _ if seen.same == Some(0) => "itself".into(),
            _ if seen.same.is_some() => "its argument as it is".into(),
            _ if seen.copy.is_some() && seen.how == How::Returned => "a copy".into(),
            _ if let Some(name) = self.contrast.condition.as_ref().and(self.echoed()) => name,
            value
                if let Some((path, now)) = usual.and_then(|usual| value.difference(usual))
                    && let Some(now) = exactly(now, room) =>
            {
                format!("{} with {path} {now}", noun(value))
            }
            value if let Some(what) = exactly(value, room) => what,
            _ if self.verb().is_some() => {
                self.is_vague.set(true);
                return None;
            }
            value => self.result(value),
        };
        Some(format!("{verb} {what}"))
    }

    fn verb(&self) -> Option<String> {
        let has_input =
            self.program.last().arguments.first().is_some_and(|one| one.kind() != "function");
        verb(self.name(self.program.0.len() - 1))
            .filter(|_| has_input && self.seen.outside.is_none() && self.contrast.step.is_none())
    }

    /// Such as `"a" and 2 with { strict: true }`.
    pub fn inputs(&self) -> String {
        let is_told = matches!(self.seen.calls, Seen::List(_, 1.., _)) && !self.seen.value.tells();
        let is_said =
            |one: &Value| *one == Value::Done || is_told && matches!(one, Value::Spy { .. });
        let last = self.program.last();
        let parameters = self.known.parameters_of(last, &[]).unwrap_or_default();
        let (mut given, mut extras) = (Vec::new(), Vec::new());
        for (place, value) in last.arguments.iter().enumerate().filter(|(_, one)| !is_said(one)) {
            let parameter = parameters.get(place).filter(|one| one.name.len() > 2 && !one.rest);
            let is_extra = !given.is_empty()
                && parameter.is_some_and(|one| {
                    one.optional || self.known.is_often_omitted(last, place, one)
                });
            let (name, text) = (parameter.map_or("", |one| &one.name), self.input(value));
            match value {
                Value::Object(fields)
                    if !given.is_empty()
                        && (is_extra || last.arguments[0].kind() != "object")
                        && fields.iter().all(|(key, _)| self.known.evidence.is_field(key)) =>
                {
                    extras.push(text)
                }
                _ if name.is_empty() => given.push(text),
                _ if is_extra && ["a function", "a callback"].contains(&&*text) => {
                    extras.push(a(name))
                }
                _ if is_extra && value.stands_alone() => extras.push(format!("{name} {text}")),
                Value::Bool(_) if !self.seen.threw => given.push(format!("{name} {text}")),
                _ => given.push(text),
            }
        }
        match &extras[..] {
            [] => list(&given),
            _ => format!("{} with {}", list(&given), list(&extras)),
        }
    }

    /// How its receiver came to be as it is, where that is not the plain way.
    fn context(&self) -> String {
        let (program, last) = (self.program, self.program.last());
        let effects =
            (0..program.0.len() - 1).filter(|&step| self.known.is_for_effect(program, step));
        let effects = Vec::from_iter(effects.map(|step| self.steps[step].clone()));
        let mut maker = &last.receiver;
        while let Value::Var(step) = maker
            && self.known.is_for_effect(program, *step)
        {
            maker = &program.0[*step].receiver;
        }
        let is_bare = effects.is_empty() && last.arguments.is_empty();
        let is_miss = effects.is_empty()
            && !last.arguments.is_empty()
            && last.callee != Callee::Invoke
            && self.seen.changes.is_empty()
            && (self.seen.value.is_blank() || self.seen.value.is_undefined());
        let is_empty = program.0[0].arguments.iter().all(|one| one.kind() == "function");
        let on = match maker {
            Value::Var(0) if is_miss && is_empty => " on a new instance".into(),
            Value::Var(0)
                if self.contrast.starts_as_usual && last.callee != Callee::Invoke && !is_bare =>
            {
                String::new()
            }
            // An object that only holds another says nothing more than that one.
            Value::Var(step)
                if let [Value::Object(fields)] = &program.0[*step].arguments[..]
                    && !fields.is_empty()
                    && program.0[*step].receiver == Value::Undefined =>
            {
                match &fields[..] {
                    [(key, inner @ Value::Object(_))] => {
                        format!(" with {key} {}", self.input(inner))
                    }
                    _ => format!(" with {}", self.input(&program.0[*step].arguments[0])),
                }
            }
            Value::Var(step)
                if !program.0[*step].arguments.is_empty()
                    || program.0[*step].receiver != Value::Undefined =>
            {
                format!(" on {}", self.steps[*step])
            }
            Value::Var(_) if is_bare => " by default".into(),
            _ => String::new(),
        };
        let after = list(&effects[effects.len().saturating_sub(2)..]);
        if after.is_empty() { on } else { format!("{on} after {after}") }
    }

    /// The parameter for want of which it throws.
    fn missing(&self) -> Option<String> {
        let last = self.program.last();
        let parameters = self.known.parameters_of(last, &[])?;
        let first = parameters.get(last.arguments.len()).filter(|one| !one.optional)?;
        Some(first.name.clone()).filter(|name| name.len() > 1 && self.seen.threw)
    }

    fn title(&self) -> String {
        if let Some(sight) = &self.seen.outside {
            return self.staged_title(sight);
        }
        let (last, number) = (self.program.last(), self.program.0.len() - 1);
        let (inputs, context) = (self.inputs(), self.context());
        let Some(outcome) = self.outcome() else {
            let when =
                self.contrast.condition.as_ref().map(|condition| format!(" when {condition}"));
            return format!(
                "{} {inputs}{}",
                self.verb().unwrap_or_default(),
                when.unwrap_or(context)
            );
        };
        match (&last.callee, &last.arguments[..], &self.contrast.condition) {
            (Callee::Member { access: Access::Set, .. }, ..) if !self.seen.threw => outcome,
            (
                Callee::Member { key, target: None, .. },
                [event @ Value::Text(_), Value::Done],
                _,
            ) if &**key == "on" => {
                let told =
                    outcome.strip_prefix("calls back").filter(|rest| *rest != " with no error");
                format!("emits {}{}{context}", self.input(event), told.unwrap_or(""))
            }
            _ if self.contrast.step.is_some()
                || last.target().is_none() && last.callee != Callee::Invoke =>
            {
                let owner = if last.is_call() { "" } else { "its " };
                format!("{owner}{} {outcome}{context}", self.steps[number])
            }
            _ if let Some(name) = self.missing() => format!("{outcome} when no {name} is given"),
            (.., Some(condition)) => format!("{outcome} when {condition}"),
            (_, [], _) if last.receiver == Value::Undefined && context.is_empty() => {
                format!("{outcome} when given no arguments")
            }
            _ if outcome == format!("returns {inputs}") && context.is_empty() => {
                outcome + " as it is"
            }
            _ if inputs.is_empty() || outcome.ends_with(&format!("s {inputs}")) => {
                outcome + &context
            }
            _ => format!("{outcome} for {inputs}{context}"),
        }
    }
}
