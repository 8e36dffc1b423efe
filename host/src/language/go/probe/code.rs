//! Writes the statements and expressions that make a call's arguments.

use std::collections::{HashMap, HashSet};

use heck::ToLowerCamelCase;

use super::encode::{CHANNEL_ROOM, FILE_NAME};
use super::kinds::{Callee, Form, Style};
use super::literal::{Context, composite, converted};
use super::supply::{Site, Supply};
use super::value::{Body, Shape, Value};

/// Go's keywords, and the names that a test uses for other things.
const TAKEN: &str = "break case chan const continue default defer else fallthrough for func go goto if \
    import interface map package range return select struct switch type var \
    any append bool byte close complex error false int len make new nil recover rune string true uint \
    assert broken calls custom echo err found got name next ok old out require start stored t tests tt want written";

/// The variable for a buffer inside an argument.
pub const SINK: &str = "out";

/// A cell of a table's row, with its heading.
pub struct Column {
    pub name: String,
    pub kind: String,
    pub cell: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Each value stands where it is used.
    Inline,
    /// Each value that is one expression stands in a table's row.
    Table,
    /// For a person to read, with no handling of errors.
    Brief,
}

pub struct Writer<'s, 'a> {
    pub supply: &'s Supply<'a>,
    pub manner: Manner,
    pub statements: Vec<String>,
    pub columns: Vec<Column>,
    /// Whether the test checks what is written to the empty buffer inside an argument.
    pub has_sink: bool,
    /// By the name of its type, the variable of each fake whose calls the test checks.
    pub fakes: HashMap<String, String>,
    variables: HashSet<String>,
}

/// A variable that an expression is, or takes the address of, or follows.
pub fn bare(expression: &str) -> &str {
    expression.trim_start_matches(['&', '*'])
}

impl<'s, 'a> Writer<'s, 'a> {
    pub fn new(supply: &'s Supply<'a>, manner: Manner) -> Self {
        Self {
            supply,
            manner,
            statements: Vec::new(),
            columns: Vec::new(),
            has_sink: false,
            fakes: HashMap::new(),
            variables: HashSet::new(),
        }
    }

    fn variable(&mut self, value: &Value, site: Site) -> String {
        let label = self.supply.kinds()[self.supply.base(value.kind)].label.to_lower_camel_case();
        self.first_free(site.name.to_lower_camel_case(), label)
    }

    /// For a new variable.
    pub fn name(&mut self, wanted: &str) -> String {
        self.first_free(wanted.to_owned(), format!("{wanted}2"))
    }

    fn first_free(&mut self, own: String, label: String) -> String {
        let is_free = |name: &String| {
            !["", "_"].contains(&name.as_str())
                && !TAKEN.split_whitespace().any(|taken| taken == name)
                && !self.supply.package.analysis.reserved.contains(name)
                && !self.variables.contains(name)
        };
        let stem = if own.is_empty() { "v" } else { &own };
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let name = [own.clone(), label, "v".to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        self.variables.insert(name.clone());
        name
    }

    /// Gives the expression that reads it.
    pub fn column(&mut self, name: &str, kind: &str, cell: String) -> String {
        let name = match name {
            "" | "_" => "in".to_owned(),
            _ if name == "name" || TAKEN.split_whitespace().take(25).any(|word| word == name) => {
                format!("{name}Arg")
            }
            _ => name.to_owned(),
        };
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let is_free = |name: &String| self.columns.iter().all(|column| column.name != *name);
        let name = [name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.variables.insert(format!("tt.{name}"));
        self.columns.push(Column { name: name.clone(), kind: kind.to_owned(), cell });
        format!("tt.{name}")
    }

    fn is_composite(&self, value: &Value) -> bool {
        matches!(value.shape, Shape::Record | Shape::List | Shape::Map)
            || matches!(value.shape, Shape::Zero | Shape::Text(_))
                && matches!(self.supply.kind(value).form, Form::Struct | Form::Array)
    }

    /// Whether a call gives what is wanted, or a pointer to it.
    fn needs_address(&self, value: &Value, callee: &Callee) -> bool {
        callee.results[0] != value.kind && self.supply.base(value.kind) == callee.results[0]
    }

    fn is_watched(&self, pointer: &Value) -> bool {
        self.fakes.contains_key(&self.supply.kind(&pointer.parts[0]).label)
    }

    /// Whether it needs no statement.
    fn is_expression(&self, value: &Value) -> bool {
        let own = match value.shape {
            Shape::Used | Shape::Channel { .. } | Shape::Path { .. } => false,
            Shape::Pointer => self.is_composite(&value.parts[0]) && !self.is_watched(value),
            Shape::Call(number) => {
                let callee = self.supply.callee(number);
                let is_chained = callee.style != Style::Method || self.can_receive(&value.parts[0]);
                let is_read_later = self.has_sink && callee.makes_buffer();
                callee.results.len() == 1
                    && !is_read_later
                    && callee.scenes.is_empty()
                    && !callee.code.contains('\n')
                    && !self.needs_address(value, callee)
                    && is_chained
            }
            _ => true,
        };
        own && value.parts.iter().all(|part| self.is_expression(part))
    }

    /// Whether a method's name can follow its expression.
    fn can_receive(&self, value: &Value) -> bool {
        matches!(value.shape, Shape::Call(number) if self.supply.callee(number).results[0] == value.kind && !self.supply.callee(number).code.starts_with('&'))
    }

    pub fn put(&mut self, value: &Value, site: Site<'a>, context: Context) -> String {
        let is_fixture = value.parts.is_empty()
            && value.callee().is_some_and(|callee| {
                self.supply.declared(callee).is_some()
                    || self.supply.callee(callee).code.ends_with([')', '}'])
            });
        if self.manner != Manner::Table || is_fixture || !self.is_expression(value) {
            return self.build(value, site, context);
        }
        let cell = Writer::new(self.supply, Manner::Inline).build(value, site, Context::Typed);
        self.column(&site.name.to_lower_camel_case(), &self.supply.kind(value).name, cell)
    }

    /// An expression whose `bare` form is a variable, of the value's own type and no interface.
    pub fn hold(&mut self, value: &Value, site: Site<'a>) -> String {
        if value.shape == Shape::Boxed {
            return self.hold(&value.parts[0], site);
        }
        let expression = self.put(value, site, Context::Untyped);
        if self.variables.contains(bare(&expression)) {
            return expression;
        }
        let name = self.variable(value, site);
        // What a constructor points to is not copied.
        if let Some(pointer) = expression.strip_prefix('*') {
            self.statements.push(format!("{name} := {pointer}"));
            return format!("*{name}");
        }
        self.statements.push(match value.shape {
            Shape::Zero => format!("var {name} {}", self.supply.kind(value).name),
            _ => format!("{name} := {expression}"),
        });
        name
    }

    fn parts(&mut self, value: &Value, site: Site<'a>, context: Context) -> Vec<String> {
        let parts = value.parts.iter().enumerate();
        parts
            .map(|(place, part)| self.put(part, self.supply.inside(value, place, site), context))
            .collect()
    }

    fn build(&mut self, value: &Value, site: Site<'a>, context: Context) -> String {
        let (supply, kind) = (self.supply, self.supply.kind(value));
        match value.shape {
            Shape::List => composite(kind, &self.parts(value, site, Context::Element), context),
            Shape::Map => {
                let entries = value.entries().into_iter();
                let entries = entries.map(|entry| {
                    entry.each_ref().map(|one| self.put(one, site, Context::Element)).join(": ")
                });
                composite(kind, &Vec::from_iter(entries), context)
            }
            Shape::Record => {
                let fields = supply.set_fields(value).map(|(field, part)| {
                    format!(
                        "{}: {}",
                        field.name,
                        self.put(
                            part,
                            Site { name: &field.name, is_wire: supply.is_transport(value), ..site },
                            Context::Typed
                        )
                    )
                });
                composite(kind, &Vec::from_iter(fields), context)
            }
            Shape::Pointer => self.pointer(value, site, context),
            Shape::Boxed => self.put(&value.parts[0], site, Context::Untyped),
            Shape::Call(number) if self.has_sink && supply.callee(number).makes_buffer() => {
                self.statements.push(format!("{SINK} := {}", supply.callee(number).code));
                SINK.to_owned()
            }
            Shape::Call(number) => self.made(value, supply.callee(number), site),
            Shape::Used => {
                let held = self.hold(&value.parts[0], site);
                for step in &value.parts[1..] {
                    let call = self.call(step, site, Some(&held), &[]);
                    let callee = supply.callee(step.callee().unwrap_or(0));
                    self.assign(&vec!["_"; callee.results.len()], supply.can_fail(callee), &call);
                }
                held
            }
            Shape::Callback(body) => self.callback(value, body, site, context, false),
            Shape::Channel { closed } => {
                let (items, name) =
                    (self.parts(value, site, Context::Typed), self.variable(value, site));
                let (element, room) =
                    (&supply.kinds()[kind.element].name, items.len() + CHANNEL_ROOM);
                self.statements.push(format!("{name} := make(chan {element}, {room})"));
                self.statements.extend(items.iter().map(|item| format!("{name} <- {item}")));
                self.statements.extend(closed.then(|| format!("close({name})")));
                name
            }
            Shape::Path { is_folder } => self.path(value, site, is_folder),
            Shape::Int(code) if site.is_wire => supply.status(&code.to_string()),
            _ => supply.scalar(value, context),
        }
    }

    fn path(&mut self, value: &Value, site: Site<'a>, is_folder: bool) -> String {
        let (os, filepath) = (self.supply.alias("os"), self.supply.alias("path/filepath"));
        let within = |folder: &str| format!("{filepath}.Join({folder}, \"{FILE_NAME}\")");
        let name = self.variable(value, site);
        let (made, file) = match is_folder {
            true => ("t.TempDir()".to_owned(), within(&name)),
            false => (within("t.TempDir()"), name.clone()),
        };
        self.statements.push(format!("{name} := {made}"));
        if let Some(content) = self.parts(value, site, Context::Typed).first() {
            self.assign(&["_"], true, &format!("{os}.WriteFile({file}, []byte({content}), 0600)"));
        }
        name
    }

    fn pointer(&mut self, value: &Value, site: Site<'a>, context: Context) -> String {
        let target = &value.parts[0];
        if self.is_watched(value) {
            let (made, name) =
                (self.build(target, site, Context::Typed), self.variable(value, site));
            self.statements.push(format!("{name} := &{made}"));
            self.fakes.insert(self.supply.kind(target).label.clone(), name.clone());
            return name;
        } else if self.is_composite(target) {
            return match context {
                Context::Element => self.build(target, site, context),
                _ => format!("&{}", self.build(target, site, Context::Typed)),
            };
        }
        let kind = self.supply.kind(target);
        if *target == self.supply.zero(target.kind) {
            let name = self.variable(value, site);
            self.statements.push(format!("var {name} {}", kind.name));
            return format!("&{name}");
        }
        if matches!(kind.form, Form::Interface | Form::Chan | Form::Pointer) {
            let (expression, name) =
                (self.put(target, site, Context::Typed), self.variable(value, site));
            self.statements.push(format!("var {name} {} = {expression}", kind.name));
            return format!("&{name}");
        }
        let held = self.hold(target, site);
        held.strip_prefix('*').map_or(format!("&{held}"), str::to_owned)
    }

    /// The result of a constructor.
    fn made(&mut self, value: &Value, callee: &Callee, site: Site<'a>) -> String {
        let mut expression = self.call(value, site, None, &[]);
        let needs_address = self.needs_address(value, callee);
        if callee.results.len() > 1 || needs_address {
            let name = self.variable(value, site);
            let mut names = vec!["_"; callee.results.len()];
            names[0] = &name;
            self.assign(&names, self.supply.can_fail(callee), &expression);
            expression = name;
        }
        match (needs_address, callee.results[0] == value.kind) {
            (true, _) => format!("&{expression}"),
            (_, false) => {
                expression.strip_prefix('&').map_or(format!("*{expression}"), str::to_owned)
            }
            _ => expression,
        }
    }

    /// A call that prepares for the one under test. An error from it ends the test.
    pub fn assign(&mut self, names: &[&str], has_error: bool, call: &str) {
        let (is_kept, last) =
            (names.first().is_some_and(|name| *name != "_"), names.len().saturating_sub(1));
        let can_fail = has_error && names[last] == "_";
        let with_error = [&names[..last], &["err"]].concat().join(", ");
        self.statements.push(
            match (is_kept, can_fail && self.manner != Manner::Brief, self.supply.package.testify) {
                (true, false, _) => format!("{} := {call}", names.join(", ")),
                (false, false, _) => call.to_owned(),
                (true, true, true) => format!("{with_error} := {call}\nrequire.NoError(t, err)"),
                (true, true, false) => {
                    format!("{with_error} := {call}\nif err != nil {{\nt.Fatal(err)\n}}")
                }
                (false, true, true) if last == 0 => format!("require.NoError(t, {call})"),
                (false, true, _) => {
                    format!("if {with_error} := {call}; err != nil {{\nt.Fatal(err)\n}}")
                }
            },
        );
    }

    /// `written` has those arguments that are in hand already, by their places.
    pub fn call(
        &mut self,
        value: &Value,
        site: Site<'a>,
        receiver: Option<&str>,
        written: &[Option<String>],
    ) -> String {
        let callee = self.supply.callee(value.callee().unwrap_or(0));
        let mut arguments = Vec::from_iter(receiver.map(str::to_owned));
        for (place, part) in value.parts.iter().enumerate() {
            let site = self.supply.inside(value, place, site);
            let is_rest = callee.variadic && place + 1 == value.parts.len();
            let is_receiver = callee.style == Style::Method && arguments.is_empty();
            let is_spread = is_rest
                && matches!(part.shape, Shape::List | Shape::Zero)
                && (self.manner != Manner::Table
                    || !self.is_expression(part)
                    || part.is_empty_list());
            let argument = match written.get(place).cloned().flatten() {
                Some(argument) => argument,
                None if is_spread => {
                    arguments.extend(self.parts(part, site, Context::Typed));
                    continue;
                }
                None if is_receiver && (!self.can_receive(part) || callee.code == "ServeHTTP") => {
                    self.hold(part, site)
                }
                None => self.put(part, site, Context::Typed),
            };
            arguments.push(argument + if is_rest { "..." } else { "" });
        }
        let given = arguments.split_off(arguments.len() - callee.scenes.len());
        let scenes = callee.scenes.iter().zip(given);
        self.statements.extend(scenes.map(|(scene, value)| scene.replace('$', &value)));
        match callee.style {
            Style::Function => format!("{}({})", callee.code, arguments.join(", ")),
            Style::Method => {
                format!("{}.{}({})", bare(&arguments[0]), callee.code, arguments[1..].join(", "))
            }
            Style::Expression => {
                let mut pieces = callee.code.split('$');
                let first = pieces.next().unwrap_or("").to_owned();
                let text = pieces.fold(first, |text, piece| {
                    text + &arguments[usize::from(piece.as_bytes()[0] - b'0')] + &piece[1..]
                });
                let Some((before, made)) =
                    text.rsplit_once('\n').filter(|_| callee.code.contains('\n'))
                else {
                    return text;
                };
                if self.variables.insert(made.to_owned()) {
                    self.statements.push(before.to_owned());
                }
                made.to_owned()
            }
        }
    }

    /// One that records adds its first argument to `calls`, or else counts.
    pub fn callback(
        &mut self,
        value: &Value,
        body: Body,
        site: Site<'a>,
        context: Context,
        records: bool,
    ) -> String {
        let (kind, kinds) = (self.supply.kind(value), self.supply.kinds());
        let named = match body {
            Body::Less => &["a", "b"][..],
            _ if records || body == Body::Same => &["x"],
            _ => &[],
        };
        let parameters = kind.parameters.iter().enumerate().map(|(place, &parameter)| {
            let name = if named.is_empty() { "" } else { named.get(place).unwrap_or(&"_") };
            match kind.variadic && place + 1 == kind.parameters.len() {
                true => format!("{name} ...{}", kinds[kinds[parameter].element].name),
                false => format!("{name} {}", kinds[parameter].name),
            }
        });
        let parameters = Vec::from_iter(parameters).join(",");
        let results =
            Vec::from_iter(kind.results.iter().map(|&result| kinds[result].name.as_str()))
                .join(", ");
        let returned = match body {
            Body::Less if kinds[kind.parameters[0]].open => "a.(int) < b.(int)".to_owned(),
            Body::Less => "a < b".to_owned(),
            Body::Same => "x".to_owned(),
            Body::Fixed => {
                self.parts(value, Site { name: "result", ..site }, Context::Typed).join(", ")
            }
        };
        let mut lines = Vec::new();
        if records {
            let (of, noting) = match kind.parameters.first() {
                Some(&first) => (format!("[]{}", kinds[first].name), "calls = append(calls, x)"),
                None => ("int".to_owned(), "calls++"),
            };
            self.statements.push(format!("var calls {of}"));
            lines.push(noting.to_owned());
        }
        lines.extend((!returned.is_empty()).then(|| format!("return {returned}")));
        let results = if kind.results.len() > 1 { format!("({results})") } else { results };
        let gap = if lines.len() > 1 { "\n" } else { " " };
        let text =
            format!("func({}) {results} {{{gap}{}{gap}}}", parameters.trim(), lines.join("\n"));
        if context == Context::Untyped && !kind.label.is_empty() {
            converted(&kind.name, &text)
        } else {
            text
        }
    }
}
