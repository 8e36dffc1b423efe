//! Functions that stand in for the outside: their answers, their names, and whether calls to them
//! are effects.

use heck::ToSnakeCase;
use serde::{Deserialize, Serialize};

use super::Act;
use crate::language::js::probe::code::Names;
use crate::language::js::probe::generate::{Generator, one};
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::parameter;
use crate::language::js::probe::program::{Program, Site};
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::Value;
use crate::probe::text::is_among;

pub const MOST_ANSWERS: usize = 4;

/// How the names begin of functions that change nothing, or only write a log. To assert their calls
/// would tie a test to the way in which the code works.
const READERS: &str = "get find load read fetch list is has count select search lookup exists now \
    random render match should can compare format parse validate check resolve to \
    log debug info warn error trace";

/// The last words of the names of what an application is handed.
const COLLABORATORS: &str = "store repo repository db database client service logger mailer api \
    gateway cache queue bus notifier sender deps dependencies clock pool";

/// How a stub gives its answers. An error among them is thrown, or whatever takes the place of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Manner {
    Returns,
    Constructs,
    Resolves,
    CallsBack,
    /// As `http.request` does.
    Responds,
}

impl Manner {
    /// The code for a function that gives this answer.
    pub fn function(self, answer: &Value) -> String {
        let (code, start) =
            (Names::NONE.value(answer), if self == Self::Resolves { "async " } else { "" });
        match self {
            Self::Responds => format!("replyWith({code})"),
            Self::Constructs => format!("function () {{ return {code}; }}"),
            Self::CallsBack if answer.is_error() => format!("(...args) => args.at(-1)({code})"),
            Self::CallsBack => format!("(...args) => args.at(-1)(null, {code})"),
            _ if answer.is_error() => format!("{start}() => {{ throw {code}; }}"),
            _ if code.starts_with('{') => format!("{start}() => ({code})"),
            _ => format!("{start}() => {code}"),
        }
    }

    pub fn stub(self, answer: Value) -> Value {
        Value::Stub { manner: self, answers: vec![answer] }
    }
}

impl Value {
    pub const SILENT_STUB: Self = Self::Stub { manner: Manner::Returns, answers: Vec::new() };

    pub fn failure() -> Self {
        Self::code("Error", "new Error('failed')")
    }

    pub fn is_error(&self) -> bool {
        self.sort().ends_with("Error")
    }

    /// What makes a response with this for its body.
    pub fn reply_maker(&self) -> &'static str {
        if matches!(self, Self::Text(_) | Self::Null) { "new Response" } else { "Response.json" }
    }

    pub fn is_stub(&self) -> bool {
        matches!(self, Self::Stub { .. })
    }

    /// Whether it is an object of nothing but stubs, none of which is a listener.
    pub fn is_fake(&self) -> bool {
        matches!(self, Self::Object(fields) if !fields.is_empty()
            && fields.iter().all(|(key, one)| one.is_stub() && !key.to_snake_case().starts_with("on_")))
    }
}

impl Type {
    /// For the result of a function: how a stub gives it, and what that then is.
    pub fn as_answer(&self) -> (Manner, &Self) {
        match self {
            Self::Holding(class, inner) if class == "Promise" => (Manner::Resolves, inner),
            other => (Manner::Returns, other),
        }
    }
}

impl Generator<'_> {
    /// For a function with this result.
    pub fn stub(&mut self, result: &Type, depth: u8) -> Value {
        match result.as_answer() {
            (manner, _) if self.chance(8) => manner.stub(Value::failure()),
            (Manner::Returns, Type::Undefined) => Value::SILENT_STUB,
            // A method may give an object with the same method, and so on for ever.
            (manner, ty) => {
                let depth = depth.max(1) + u8::from(self.known.types.has_methods(ty));
                manner.stub(self.value(ty, depth))
            }
        }
    }

    /// For a method of this name, of which no type tells.
    pub fn guessed_stub(&mut self, name: &str, manner: Manner) -> Value {
        let words = name.to_snake_case();
        let has = |all: &str| words.split('_').any(|word| is_among(all, word));
        let row = Value::Object(vec![("id".into(), Value::number(1.0))]);
        let rows = Value::Array(vec![row.clone()]);
        manner.stub(match self.random.u8(..10) {
            0 => Value::failure(),
            1 => self.value(&Type::Any, 1),
            _ if has("is has exists can") => Value::Bool(self.random.bool()),
            _ if has("count now") => self.number(),
            2..6 if has("query execute") => Value::Object(vec![("rows".into(), rows)]),
            _ if has("list all many search query") || words == "find" && self.random.bool() => rows,
            2..5 if has("find get load lookup") => Value::Null,
            _ if has("find get load lookup read fetch create") || self.chance(30) => row,
            _ => Value::Undefined,
        })
    }

    /// A stub for a method that the package has called in vain, if its object is from the outside.
    pub fn missing_method(&mut self, program: &Program, key: &str) -> Option<Value> {
        let known = self.known;
        let is_handed = program.sites().iter().any(|(site, value)| {
            let name = known.name_at(program, site).to_snake_case();
            value.is_stub() || is_among(COLLABORATORS, name.rsplit('_').next().unwrap_or(""))
        });
        let body = known.targets[self.function?].function.body.as_deref().unwrap_or("");
        let mut lines = body.lines().filter(|line| line.contains(&format!(".{key}(")));
        let is_awaited = lines.any(|line| line.contains("await ") || line.contains(".then("));
        let is_async = is_awaited || body.starts_with("async") && self.random.bool();
        (is_handed || is_awaited).then(|| {
            self.guessed_stub(key, if is_async { Manner::Resolves } else { Manner::Returns })
        })
    }

    /// The same with one answer more, less or other.
    pub fn tweak_stub(&mut self, manner: Manner, mut answers: Vec<Value>, depth: u8) -> Value {
        match (self.random.u8(..6), answers.len()) {
            (_, 0) | (0, _) => answers = vec![Value::failure()],
            (1 | 2, ..MOST_ANSWERS) => answers.insert(0, Value::failure()),
            (3, 2..) => _ = answers.remove(0),
            (3, _) => answers.insert(0, self.tweak(answers[0].clone(), depth + 1)),
            (_, count) => answers[count - 1] = self.tweak(answers[count - 1].clone(), depth + 1),
        }
        Value::Stub { manner, answers }
    }

    pub fn tweak_reply(&mut self, status: u16, body: Box<Value>, depth: u8) -> Value {
        match self.random.u8(..3) {
            0 => Value::Reply { status, body: self.value(&Type::Any, depth + 1).into() },
            _ => Value::Reply {
                status: one(&[200, 200, 401, 404, 429, 500, 503], self.random),
                body,
            },
        }
    }
}

impl Knowledge {
    /// That of the field, the parameter or the seam that holds a value.
    pub fn name_at(&self, program: &Program, site: &[usize]) -> String {
        let step = &program.0[site[0]];
        match (site, step.outside()) {
            ([holder @ .., place], _) if holder.len() > 1 => {
                match program.get(holder).key(*place) {
                    Some(key) => key.to_owned(),
                    None => self.name_at(program, holder),
                }
            }
            (_, Some((Act::Stub | Act::Rerender, key))) => {
                key.rsplit('.').next().unwrap_or("").to_owned()
            }
            _ => {
                let all = self.parameters_of(step, &[]).unwrap_or_default();
                parameter::at(&all, site[1]).map_or("callback".into(), |one| one.name.clone())
            }
        }
    }

    /// Whether a test may assert the calls of the stub there.
    pub fn is_effect(&self, program: &Program, site: &Site) -> bool {
        if let (Some((Act::Stub, code)), 2) = (program.0[site[0]].outside(), site.len())
            && let Some(is_effect) = self.outside.seam(code).and_then(|seam| seam.is_effect)
        {
            return is_effect;
        }
        let name = self.name_at(program, site);
        !name.starts_with(char::is_uppercase)
            && !name.ends_with("Listener")
            && !is_among(READERS, name.to_snake_case().split('_').next().unwrap_or(""))
    }
}
