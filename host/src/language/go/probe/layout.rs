//! Lays a program out as a test: a row of a table, or a subtest of its own.

use heck::ToUpperCamelCase;

use super::assertion::Subject;
use super::check::{Check, How};
use super::code::{Column, Manner, SINK, Writer, bare};
use super::kinds::Style;
use super::literal::{Context, quote};
use super::supply::{ROOT, Supply};
use super::value::{Shape, Value};
use crate::language::go::guest::Reply;
use crate::language::go::package::Analysis;

/// A row with more cells than this is harder to read than the statements that it stands for.
const MOST_COLUMNS: usize = 6;

/// What a test is to do.
pub struct Plan<'p> {
    pub call: &'p Value,
    pub checks: Vec<Check>,
    /// Its first statements.
    pub guards: &'p [String],
    /// Whether it runs with a fake clock.
    pub is_timed: bool,
}

/// The statements of a test, and the cells that they read.
pub struct Layout {
    columns: Vec<Column>,
    body: String,
}

impl Layout {
    pub fn of(body: String) -> Self {
        Self { columns: Vec::new(), body }
    }

    /// What rows must share to stand in one table. None where a row would be empty or too wide.
    pub fn frame(&self) -> Option<String> {
        let headings =
            self.columns.iter().map(|column| format!("{} {}\n", column.name, column.kind));
        (1..=MOST_COLUMNS)
            .contains(&self.columns.len())
            .then(|| String::from_iter(headings) + &self.body)
    }

    /// The inside of a test function.
    fn text(&self, title: &str) -> String {
        let (title, body) = (quote(title), &self.body);
        if self.columns.is_empty() {
            return format!("t.Run({title}, func(t *$testing.T) {{\n{body}\n}})");
        }
        let headings = String::from_iter(
            self.columns.iter().map(|one| format!("{} {}\n", one.name, one.kind)),
        );
        let cells = Vec::from_iter(self.columns.iter().map(|one| one.cell.as_str())).join(", ");
        let row = if title.len() + cells.len() < 100
            && self.columns.len() <= 5
            && !cells.contains('\n')
        {
            format!("{title}, {cells}")
        } else {
            let keyed = self.columns.iter().map(|one| format!("{}: {},\n", one.name, one.cell));
            format!("\nname: {title},\n{}", String::from_iter(keyed))
        };
        format!(
            "tests := []struct {{\nname string\n{headings}}}{{\n{{{row}}},\n}}\n\
             for _, tt := range tests {{\nt.Run(tt.name, func(t *$testing.T) {{\n{body}\n}})\n}}"
        )
    }
}

impl<'a> Supply<'a> {
    /// Statements that put back the variables which a run changed, and give it its own of those
    /// that it changed inside.
    pub fn guards(&self, reply: &Reply) -> Vec<String> {
        let Analysis { globals, renewals, .. } = &self.package.analysis;
        let guard = |name: &String| {
            Some(format!("defer func(old {}) {{ {name} = old }}({name})", globals.get(name)?))
        };
        let renewal =
            |name: &String| Some(format!("{}\n{name} = {}", guard(name)?, renewals.get(name)?));
        let changed = reply
            .changed
            .iter()
            .filter(|name| !reply.touched.contains(name) || !renewals.contains_key(*name));
        changed.filter_map(guard).chain(reply.touched.iter().filter_map(renewal)).collect()
    }

    pub fn lay_out(&self, plan: &Plan, manner: Manner) -> Layout {
        let Plan { call, checks, guards, is_timed } = plan;
        let (mut writer, callee) =
            (Writer::new(self, manner), self.callee(call.callee().unwrap_or(0)));
        writer.statements.extend_from_slice(guards);
        let is_checked = |of: &str| checks.iter().any(|check| check.of == of);
        writer.has_sink = is_checked("written");
        let fakes = checks.iter().filter_map(|check| check.of.strip_prefix('f'));
        writer.fakes.extend(fakes.map(|name| (name.to_owned(), String::new())));
        let mut written = Vec::new();
        for (place, part) in call.parts.iter().enumerate() {
            let site = self.inside(call, place, ROOT);
            let is_rest = callee.variadic && place + 1 == call.parts.len();
            written.push(match part.shape {
                Shape::Callback(body)
                    if is_checked("calls") && self.recorder(call) == Some(place) =>
                {
                    // A receiver must have its own type.
                    let is_receiver = place == 0 && callee.style == Style::Method;
                    let context = if is_receiver { Context::Untyped } else { Context::Typed };
                    Some(writer.callback(part, body, site, context, true))
                }
                _ if is_checked(&format!("a{place}")) => Some(writer.hold(part, site)),
                _ if is_rest || place == 0 => None,
                // In their order, since making one may change the package's variables.
                _ if written.contains(&None) => None,
                _ => Some(writer.put(part, site, Context::Typed)),
            });
        }
        let expression = writer.call(call, ROOT, None, &written);

        let name = format!("{}()", callee.name());
        let (values, time) = (self.values(callee), self.alias("time"));
        let result = |place: usize| match place {
            _ if place == values => ("err".to_owned(), format!("{name} error"), "Err".to_owned()),
            _ if values > 1
                && let Some(own) = callee
                    .outputs
                    .get(place)
                    .filter(|own| !["", "_", "ok"].contains(&own.as_str())) =>
            {
                let suffix = own.to_upper_camel_case();
                (format!("got{suffix}"), format!("{name} {own}"), suffix)
            }
            0 => ("got".to_owned(), name.clone(), String::new()),
            _ if place + 1 == values && self.kinds()[callee.results[place]].name == "bool" => {
                ("ok".to_owned(), format!("{name} ok"), "Ok".to_owned())
            }
            _ => (
                format!("got{}", place + 1),
                format!("result {} of {name}", place + 1),
                (place + 1).to_string(),
            ),
        };
        let assertions = Vec::from_iter(checks.iter().map(|check| {
            let place = check.of[1..].parse().unwrap_or(0);
            let (expression, label, suffix) = match check.of.split_at(1) {
                ("r", _) => result(place),
                ("a", _) => {
                    let held = written[place].clone().unwrap_or_default();
                    let own = bare(&held).trim_start_matches("tt.").to_owned();
                    let suffix = if check.path == "$"
                        || is_checked("r0") && values > 0 && check.before.is_empty()
                    {
                        own.to_upper_camel_case()
                    } else {
                        String::new()
                    };
                    (held, own, suffix)
                }
                ("g", variable) => {
                    (variable.to_owned(), variable.to_owned(), variable.to_upper_camel_case())
                }
                ("f", fake) => {
                    let name = writer.fakes[fake].clone();
                    let suffix = if writer.fakes.len() > 1 {
                        name.to_upper_camel_case()
                    } else {
                        String::new()
                    };
                    (name.clone(), name, suffix)
                }
                ("e", _) => (
                    format!("{time}.Since(start)"),
                    "elapsed time".to_owned(),
                    "Elapsed".to_owned(),
                ),
                ("w", _) => (SINK.to_owned(), SINK.to_owned(), "Out".to_owned()),
                ("c", _) => ("calls".to_owned(), "calls".to_owned(), "Calls".to_owned()),
                _ => ("got".to_owned(), format!("the panic of {name}"), "Panic".to_owned()),
            };
            let key = written.get(1).cloned().flatten().unwrap_or_default();
            let named = check
                .is_status()
                .then(|| Check { want: self.status(&check.want), ..check.clone() });
            writer.assertion(
                named.as_ref().unwrap_or(check),
                &Subject { expression, label, suffix, key },
            )
        }));
        let targets = (0..callee.results.len()).map(|place| {
            if is_checked(&format!("r{place}")) { result(place).0 } else { "_".to_owned() }
        });
        let targets = Vec::from_iter(targets);
        let mut lines = writer.statements;
        lines.extend(is_checked("elapsed").then(|| format!("start := {time}.Now()")));
        let is_new = |name: &String| {
            name != "_"
                && (name != "err"
                    || !lines
                        .iter()
                        .any(|line| line.contains("err := ") && !line.starts_with("if ")))
        };
        let assigned = match targets.iter().any(is_new) {
            _ if targets.is_empty() => expression,
            true => format!("{} := {expression}", targets.join(", ")),
            false => format!("{} = {expression}", targets.join(", ")),
        };
        if is_checked("panic") {
            lines.extend([
                format!("defer func() {{\ngot := recover()\n{}\n}}()", assertions.join("\n")),
                assigned,
            ]);
        } else {
            lines.extend([assigned].into_iter().chain(assertions));
        }
        let body = match lines.join("\n") {
            body if *is_timed => {
                format!(
                    "{}.Test(t, func(t *$testing.T) {{\n{body}\n}})",
                    self.alias("testing/synctest")
                )
            }
            body => body,
        };
        Layout { columns: writer.columns, body }
    }

    /// A file with one test in it, and no imports but testify's. `hint` follows the function's name.
    pub fn file(&self, function: usize, hint: &str, title: &str, layout: &Layout) -> String {
        let package = self.package;
        let (name, testing) =
            (package.test_name(&package.functions[function].title), self.alias("testing"));
        let inside =
            layout.text(title).replace("(t *$testing.T) {\n", &format!("(t *{testing}.T) {{\n"));
        self.around(&format!("func {name}{hint}(t *{testing}.T) {{\n{inside}\n}}\n"), function)
    }

    /// The same around a whole test function.
    pub fn around(&self, test: &str, function: usize) -> String {
        let imports = ["assert", "require"]
            .map(|one| format!("import \"github.com/stretchr/testify/{one}\"\n"));
        let imports = if self.package.testify { imports.concat() } else { String::new() };
        self.with_fakes(format!("package p\n{imports}\n{test}"), function)
    }

    pub fn reproduction(&self, call: &Value) -> String {
        let mut writer = Writer::new(self, Manner::Brief);
        let expression = writer.call(call, ROOT, None, &[]);
        on_one_line(&[writer.statements, vec![expression]].concat())
    }
}

pub fn on_one_line(statements: &[String]) -> String {
    statements.join("\n").replace("{\n", "{ ").replace("\n}", " }").replace('\n', "; ")
}

impl Plan<'_> {
    /// What tells its test function from those for the ordinary cases.
    pub fn hint(&self) -> &'static str {
        match self.checks.first() {
            Some(check) if check.of == "panic" => "_panic",
            Some(check) if matches!(check.how, How::Is | How::Fails | How::Message) => "_error",
            _ => "",
        }
    }
}
