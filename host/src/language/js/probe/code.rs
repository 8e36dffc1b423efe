//! Writes a program's values and calls as JavaScript.

use std::collections::BTreeSet;

use super::knowledge::Knowledge;
use super::outside::Act;
use super::program::{Access, Callee, Program, Step};
use super::value::{FILES, SHARED, Then, Value};
use crate::language::js::syntax::{field, member, quote};

/// The name of the folder that a program is given, inside the test's own.
pub const FOLDER: &str = "source";

/// What differs between the places where a program is written.
pub struct Names<'a> {
    /// For each step so far, what stands for its result.
    pub results: &'a [String],
    pub done: &'a str,
}

pub fn number(number: f64) -> String {
    match number.abs() {
        f64::INFINITY => number.to_string().replace("inf", "Infinity"),
        size if size >= 1e21 || size >= 1e15 && size % 1e12 == 0.0 || size > 0.0 && size < 1e-4 => {
            format!("{number:e}")
        }
        _ => number.to_string(),
    }
}

pub fn object(fields: impl Iterator<Item = (impl AsRef<str>, String)>) -> String {
    match fields.map(|(key, value)| field(key.as_ref(), value)).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "{}".to_owned(),
        some => format!("{{ {some} }}"),
    }
}

pub fn in_folder(name: &str) -> String {
    if name.is_empty() {
        "folder".to_owned()
    } else {
        format!("path.join(folder, {})", quote(name))
    }
}

impl Names<'_> {
    /// For a value that stands alone.
    pub const NONE: Self = Self { results: &[], done: "" };

    pub fn value(&self, value: &Value) -> String {
        match value {
            Value::Undefined | Value::Graft(..) | Value::Fresh { .. } => "undefined".into(),
            Value::Null => "null".into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Number(bits) => number(f64::from_bits(*bits)),
            Value::Text(text) => quote(text),
            Value::Array(items) => format!("[{}]", self.values(items).join(", ")),
            Value::Object(fields) => {
                object(fields.iter().map(|(key, value)| (key, self.value(value))))
            }
            Value::Code { code, .. } | Value::Member { code, .. } => code.to_string(),
            Value::Made { class: "Iterator", from, .. } if from.kind() == "array" => {
                format!("{}.values()", self.value(from))
            }
            Value::Made { maker, from, .. } => format!("{maker}({})", self.value(from)),
            Value::Element { tag, props } => self.element(tag, props),
            Value::Spy { arity, then } => {
                let (last, then) = match then {
                    Then::Nothing => (&[][..], ""),
                    Then::Next => (&["next"][..], " next();"),
                    Then::Stop => (&[][..], " return false;"),
                };
                let recorded = &["a", "b", "c", "d"][..usize::from(*arity) - last.len()];
                let (parameters, record) = match recorded {
                    [] => (Vec::new(), "'called'".to_owned()),
                    [_] => (vec!["value"], "value".to_owned()),
                    _ => (recorded.to_vec(), format!("[{}]", recorded.join(", "))),
                };
                format!(
                    "({}) => {{ calls.push({record});{then} }}",
                    [&parameters, last].concat().join(", ")
                )
            }
            Value::Stub { manner, answers } => {
                answers.last().map_or("() => {}".into(), |answer| manner.function(answer))
            }
            Value::Reply { status, body } => {
                let maker = body.reply_maker();
                match (status, self.value(body)) {
                    (200, body) => format!("{maker}({body})"),
                    (_, body) => format!("{maker}({body}, {{ status: {status} }})"),
                }
            }
            Value::Moment { ahead, form } => form.code(*ahead),
            Value::Done => self.done.to_owned(),
            Value::File { name, .. } => in_folder(name),
            Value::Folder(_) => in_folder(FOLDER),
            Value::Var(step) => self.results[*step].clone(),
        }
    }

    pub fn values(&self, values: &[Value]) -> Vec<String> {
        values.iter().map(|value| self.value(value)).collect()
    }
}

/// The statement that declares a function which several steps share, and the program that uses it.
pub fn declared(program: &Program) -> (Option<String>, Program) {
    let code = program.shared().map(|function| Names::NONE.value(function));
    (code.map(|code| format!("const {SHARED} = {code};")), program.with_shared())
}

/// What the temporary folder holds at first, where a folder has no content. None if it needs none.
pub fn files(program: &Program) -> Option<Vec<(String, Option<String>)>> {
    let mut all: Option<Vec<_>> = None;
    program.visit(|value| match value {
        Value::File { name, content } => {
            let file = content.as_deref().map(|content| (name.to_string(), Some(content.into())));
            all.get_or_insert_default().extend(file)
        }
        Value::Folder(0) => all.get_or_insert_default().push((FOLDER.into(), None)),
        Value::Folder(count) => all.get_or_insert_default().extend(
            FILES[..usize::from(*count)]
                .iter()
                .map(|(name, text)| (format!("{FOLDER}/{name}"), Some(text.to_string()))),
        ),
        _ => {}
    });
    let scenes =
        program.0.iter().filter_map(|step| match (step.outside()?, step.arguments.first()?) {
            ((Act::File, name), Value::Text(text)) => {
                Some((name.to_string(), Some(text.to_string())))
            }
            ((Act::File, name), data) => Some((name.to_string(), Some(data.to_json().to_string()))),
            _ => None,
        });
    all.as_mut()?.splice(..0, scenes);
    all.as_mut()?.sort_by(|one, next| one.0.cmp(&next.0));
    all.as_mut()?.dedup_by(|one, before| one.0 == before.0);
    all
}

/// The statements that fill the temporary folder. None if the program needs no folder.
pub fn furnishing(program: &Program) -> Option<Vec<String>> {
    let files = files(program)?;
    let folders = files.iter().filter_map(|(name, content)| match content {
        Some(_) => Some(name.rsplit_once('/')?.0),
        None => Some(name),
    });
    let folders = BTreeSet::from_iter(folders);
    let deepest = folders
        .iter()
        .filter(|name| folders.iter().all(|other| !other.starts_with(&format!("{name}/"))))
        .map(|name| format!("fs.mkdirSync({}, {{ recursive: true }});", in_folder(name)));
    let writes = files.iter().filter_map(|(name, content)| {
        Some(format!("fs.writeFileSync({}, {});", in_folder(name), quote(content.as_ref()?)))
    });
    Some(deepest.chain(writes).collect())
}

impl Knowledge {
    /// One of a program's steps, as an expression.
    pub fn expression(&self, program: &Program, step: usize, names: &Names) -> String {
        let Step { callee, receiver, arguments } = &program.0[step];
        let call = match (program.0[step].act(), callee.target()) {
            (Some(Act::Render), Some(own)) => {
                names.element(&self.targets[own].code, arguments.first().unwrap_or(&Value::Null))
            }
            _ => self.call(callee, &names.value(receiver), &names.values(arguments)),
        };
        if self.is_awaited(program, step) { format!("await {call}") } else { call }
    }

    pub fn awaits(&self, program: &Program) -> bool {
        (0..program.0.len()).any(|step| self.is_awaited(program, step))
    }

    pub fn call(&self, callee: &Callee, receiver: &str, arguments: &[String]) -> String {
        let list = arguments.join(", ");
        match callee {
            Callee::Function { target, construct } => {
                format!(
                    "{}{}({list})",
                    if *construct { "new " } else { "" },
                    self.targets[*target].code
                )
            }
            Callee::Member { key, access: Access::Call, .. } => {
                format!("{receiver}{}({list})", member(key))
            }
            Callee::Member { key, access: Access::Get, .. } => format!("{receiver}{}", member(key)),
            Callee::Member { key, access: Access::Set, .. } => {
                format!("{receiver}{} = {list}", member(key))
            }
            Callee::Invoke => format!("{receiver}({list})"),
            Callee::Outside { act, key, target } => {
                let own = target.map_or("", |one| &self.targets[one].code);
                match act {
                    Act::Server => own.to_owned(),
                    Act::Hook => format!("{own}({list})"),
                    Act::Invoke => format!("{receiver}{}({list})", super::outside::path(key)),
                    // No call says the others.
                    _ => format!("/* {act:?} {} */ [{list}]", key.replace('*', "")),
                }
            }
        }
    }
}
