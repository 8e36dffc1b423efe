//! Writes a program as the data from which a worker makes its values and calls.

use std::fmt::Write;

use serde::Serialize;

use super::callbacks::answers;
use super::code::{self, Names};
use super::knowledge::Knowledge;
use super::outside::{Act, ELEMENT};
use super::program::{Access, Callee, Program};
use super::value::{Then, Value};

/// How much a worker is to say of a run.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    /// Only what it reached, and the signs that come for free.
    Glance,
    /// Also what a test would assert.
    Observe,
    /// Also hints and the shapes of results, once all its work has ended.
    Close,
    /// The same with no controls, for the shapes alone.
    #[serde(rename = "close")]
    Trial,
    /// The same, with the calls that the package makes of itself.
    Record,
    /// The same, with fuel for far more work than a test may do.
    Patient,
}

struct Encoder<'a> {
    text: String,
    /// The function that several steps pass.
    shared: Option<&'a Value>,
    /// The stubs that are still to come: the number of each, and whether its calls are effects.
    stubs: std::vec::IntoIter<(usize, bool)>,
}

impl Encoder<'_> {
    fn json(&mut self, part: &(impl Serialize + ?Sized)) -> &mut Self {
        self.text += &serde_json::to_string(part).unwrap_or_default();
        self
    }

    fn raw(&mut self, part: &str) -> &mut Self {
        self.text += part;
        self
    }

    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.raw("[");
        items.into_iter().for_each(|item| (write(self, item), self.raw(",")).0);
        self.text.truncate(self.text.trim_end_matches(',').len());
        self.raw("]");
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => _ = self.raw("null"),
            Value::Bool(truth) => _ = self.json(truth),
            Value::Number(bits) if f64::from_bits(*bits).is_finite() => {
                _ = self.json(&f64::from_bits(*bits))
            }
            Value::Text(text) => _ = self.json(&**text),
            Value::Member { value, .. } => self.value(value),
            _ => self.tagged(value),
        }
    }

    fn tagged(&mut self, value: &Value) {
        match value {
            Value::Array(items) => self.raw(r#"["list","#).each(items, Self::value),
            Value::Object(fields) => self.raw(r#"["record","#).each(fields, |to, (key, field)| {
                to.raw("[").json(&**key).raw(",").value(field);
                to.raw("]");
            }),
            Value::Var(step) => _ = write!(self.text, r#"["result",{step}"#),
            Value::Done => _ = self.raw(r#"["done""#),
            Value::Stub { manner, answers } => {
                let (number, is_effect) = self.stubs.next().unwrap_or_default();
                self.json(&("stub", number, manner, is_effect)).text.pop();
                answers.iter().for_each(|one| self.raw(",").value(one));
            }
            Value::Reply { status, body } => {
                let maker = body.reply_maker();
                let code = format!("{maker}($[0], {{ status: {status} }})");
                self.raw(r#"["code","#).json(&code).raw(",").value(body)
            }
            Value::Element { .. } if value.is_broken() => _ = self.raw(r#"["broken""#),
            Value::Element { tag, props } => {
                self.raw(r#"["markup","#).json(&**tag).raw(",").value(props)
            }
            _ if value.is_wrapped() => _ = self.raw(r#"["wrapped""#),
            _ if value.sort() == ELEMENT.0 => _ = self.raw(r#"["element""#),
            Value::File { name, .. } => _ = self.raw(r#"["path","#).json(name),
            Value::Folder(_) => _ = self.raw(r#"["path","#).json(code::FOLDER),
            Value::Made { maker, from, .. } => {
                self.raw(r#"["code","#).json(&format!("{maker}(...$)")).raw(",").value(from)
            }
            _ if value.kind() == "function" => {
                let manner = match value {
                    Value::Spy { then: Then::Next, .. } => "continues",
                    Value::Code { code, .. } if code.starts_with("(resolve") => "settles",
                    Value::Code { code, .. } if answers(code) => "answers",
                    Value::Code { .. } => "plain",
                    _ => "spy",
                };
                self.json(&(
                    "function",
                    Names::NONE.value(value),
                    manner,
                    self.shared == Some(value),
                ));
                return;
            }
            _ => _ = self.raw(r#"["code","#).json(&Names::NONE.value(value)),
        }
        self.raw("]");
    }
}

impl Knowledge {
    /// `fresh` gives its fresh word, if it needs one.
    pub fn encode(&self, program: &Program, look: Look, fresh: impl FnOnce() -> String) -> String {
        let named = program.has(Value::is_fresh).then(|| program.with_fresh(&fresh()));
        let program = named.as_ref().unwrap_or(program);
        let is_staged = program.is_staged();
        let stubs = if is_staged { program.stubs() } else { Vec::new() };
        let stubs =
            Vec::from_iter(stubs.iter().map(|site| self.is_effect(program, site)).enumerate());
        let (text, shared) = (String::with_capacity(256), program.shared());
        let mut encoder = Encoder { text, shared, stubs: stubs.into_iter() };
        encoder.raw("[").json(&look).raw(",").json(&code::files(program)).raw(",").json(&is_staged);
        for (number, step) in program.0.iter().enumerate() {
            encoder.raw(",[");
            match &step.callee {
                Callee::Outside { act, key, target } => {
                    let own = target.filter(|_| act.renders() || *act == Act::Server);
                    encoder.json(&(act, own.map_or(&**key, |one| &self.targets[one].code)))
                }
                // What an assignment gives is the language's doing.
                Callee::Member { access: Access::Set, .. } => encoder
                    .json(&format!("void ({})", self.call(&step.callee, "$r", &["$[0]".into()]))),
                _ => encoder.json(&self.call(&step.callee, "$r", &["...$".into()])),
            };
            let is_act = step.act().is_some_and(|act| !act.is_scene() && act != Act::Server);
            let is_awaited =
                is_act && number + 1 < program.0.len() || self.is_awaited(program, number);
            encoder.raw(",").json(&is_awaited);
            [&step.receiver]
                .into_iter()
                .chain(&step.arguments)
                .for_each(|one| encoder.raw(",").value(one));
            encoder.raw("]");
        }
        encoder.text + "]"
    }
}
