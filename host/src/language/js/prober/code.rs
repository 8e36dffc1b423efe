//! Writes a program as JavaScript. The worker and the test get the same values and calls.

use oxc::syntax::identifier::is_identifier_name;

use super::knowledge::Knowledge;
use super::program::{Access, Callee, FILES, Program, SHARED, Step, Then, Value};
use crate::language::js::syntax::{member, quote};

/// What differs between the worker's text and the test's.
pub struct Names<'a> {
    /// For each step so far, what stands for its result.
    pub results: &'a [String],
    pub done: &'a str,
}

pub fn number(number: f64) -> String {
    match number.abs() {
        f64::INFINITY => number.to_string().replace("inf", "Infinity"),
        size if size >= 1e15 || size > 0.0 && size < 1e-4 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

pub fn object(fields: impl Iterator<Item = (impl AsRef<str>, String)>) -> String {
    let field = |(key, value): (_, String)| match AsRef::as_ref(&key) {
        // Written plainly, it would set the prototype.
        "__proto__" => format!("['__proto__']: {value}"),
        key if is_identifier_name(key) => format!("{key}: {value}"),
        key => format!("{}: {value}", quote(key)),
    };
    match fields.map(field).collect::<Vec<_>>().join(", ") {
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
            Value::Done => self.done.to_owned(),
            Value::File { name, .. } => in_folder(name),
            Value::Folder(_) => in_folder(""),
            Value::Var(step) => self.results[*step].clone(),
        }
    }

    pub fn values(&self, values: &[Value]) -> Vec<String> {
        values.iter().map(|value| self.value(value)).collect()
    }
}

/// The statement that declares a function which several steps share, and the program that uses it.
pub fn declared(program: &Program, is_watched: bool) -> (Option<String>, Program) {
    let Some((mut function, named)) = program.sharing() else { return (None, program.clone()) };
    if is_watched {
        function.watch();
    }
    let code = Names { results: &[], done: "" }.value(&function);
    (Some(format!("const {SHARED} = {code};")), named)
}

/// The statements that fill the temporary folder. None if the program needs no folder.
pub fn furnishing(program: &Program) -> Option<Vec<String>> {
    let (mut files, mut needed) = (Vec::<(&str, &str)>::new(), false);
    for value in program.0.iter().flat_map(Step::values) {
        match value {
            Value::File { name, content } => {
                files.extend(content.as_deref().map(|content| (*name, content)))
            }
            Value::Folder(count) => files.extend(&FILES[..usize::from(*count)]),
            _ => continue,
        }
        needed = true;
    }
    files.sort();
    files.dedup_by_key(|(name, _)| *name);
    let deepest = files.iter().filter_map(|(name, _)| Some(name.rsplit_once('/')?.0)).max();
    let folders =
        deepest.map(|name| format!("fs.mkdirSync({}, {{ recursive: true }});", in_folder(name)));
    let writes = files.iter().map(|(name, content)| {
        format!("fs.writeFileSync({}, {});", in_folder(name), quote(content))
    });
    needed.then(|| folders.into_iter().chain(writes).collect())
}

impl Knowledge {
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
        }
    }

    /// A function that runs all but the last step, and gives the worker that one's parts.
    pub fn for_worker(&self, program: &Program, fresh: &str) -> String {
        let set_up = Vec::from_iter((0..program.0.len()).map(|step| program.is_set_up(step)));
        let listens = program.0[..program.0.len() - 1]
            .iter()
            .flat_map(Step::values)
            .any(|value| matches!(value, Value::Spy { .. } | Value::Done));
        let (shared, program) = declared(&program.with_fresh(fresh), true);
        let program = &program.watched();
        let (last, earlier) = (program.last(), &program.0[..program.0.len() - 1]);
        let results: Vec<_> = (0..earlier.len()).map(|step| format!("${step}")).collect();
        let (names, mut text) = (
            Names { results: &results, done: "$.done" },
            format!("($) => {{ const {{ calls }} = $; {}", shared.unwrap_or_default()),
        );
        if let Some(statements) = furnishing(program) {
            text +=
                &format!("const folder = $.makeFolder((folder) => {{ {} }});", statements.concat());
        }
        for ((step, result), set_up) in earlier.iter().zip(&results).zip(set_up) {
            let call = self.call(
                &step.callee,
                &names.value(&step.receiver),
                &names.values(&step.arguments),
            );
            text += &format!("const {result} = $.made({call}, {set_up});");
        }
        let ends = program.has(|value| *value == Value::Done);
        let formal: Vec<_> = (0..last.arguments.len()).map(|place| format!("$a{place}")).collect();
        let files =
            (1..).zip(&last.arguments).filter(|(_, value)| matches!(value, Value::File { .. }));
        format!(
            "{text} return {{ steps: [{}], given: [{}, {}], files: [{}], listens: {listens}, ends: {ends}, call: ($r, {}) => {}({}) }}; }}",
            results.join(","),
            names.value(&last.receiver),
            names.values(&last.arguments).join(","),
            files
                .map(|(place, file)| format!("[{place}, {}],", names.value(file)))
                .collect::<String>(),
            formal.join(","),
            // What an assignment gives is the language's doing.
            if matches!(last.callee, Callee::Member { access: Access::Set, .. }) {
                "void "
            } else {
                ""
            },
            self.call(&last.callee, "$r", &formal),
        )
    }
}
