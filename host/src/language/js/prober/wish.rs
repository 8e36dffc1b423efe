//! What a parameter is for: by its declared type, or else by its default and its name.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;
use oxc::ast::AstKind;
use oxc::ast::ast::{TSLiteral, TSSignature, TSType};
use oxc::span::GetSpan;

use super::program::{Text, Value};
use crate::language::js::package::{Package, is_typescript, read_source};
use crate::language::js::syntax::{self, Tree};

#[derive(Clone, Debug, PartialEq)]
pub enum Wish {
    Any,
    Bool,
    Number,
    Text,
    Path,
    Function,
    List(Box<Wish>),
    Tuple(Vec<Wish>),
    /// Each field with whether it may be left out.
    Record(Vec<(Text, Wish, bool)>),
    OneOf(Vec<Wish>),
    Exactly(Value),
    /// A class, or a type that the package declares.
    Named(String),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub wish: Wish,
    /// Whether the wish is the author's word, and not our guess.
    pub declared: bool,
    /// Whether a value of another kind is surely a misuse.
    pub firm: bool,
    pub optional: bool,
    pub rest: bool,
    /// Whether the body looks to see if it was given, or of what kind it is.
    pub may_lack: bool,
    /// Whether the result of a function passed for it is used.
    pub wants_answer: bool,
}

/// By the name of a parameter or a field.
pub fn wants_answer(name: &str) -> bool {
    let names = "predicate test filter reducer map mapper comparator compare sort iteratee replacer reviver";
    let words = name.to_snake_case();
    names.split(' ').any(|known| words.rsplit('_').next() == Some(known))
}

impl Parameter {
    /// Whether it says how many.
    pub fn is_amount(&self) -> bool {
        let name = self.name.to_snake_case();
        matches!(name.rsplit('_').next(), Some("count" | "size" | "length" | "len" | "times"))
    }

    /// Whether a function passed for it may be the one that is called at the end.
    pub fn may_end(&self) -> bool {
        let name = self.name.to_snake_case();
        self.rest
            || "cb callback done complete end finish next x success fulfilled rejected"
                .split(' ')
                .any(|known| name.rsplit('_').next() == Some(known))
    }
}

pub fn at(parameters: &[Parameter], place: usize) -> Option<&Parameter> {
    parameters.get(place).or(parameters.last().filter(|last| last.rest))
}

#[derive(Default)]
pub struct Types {
    /// The package's interfaces and aliases.
    named: HashMap<String, Wish>,
    /// The interfaces that list all of their fields.
    closed: HashSet<String>,
    classes: Vec<String>,
}

/// How far up a chain of `extends` fields are looked for.
const GENERATIONS: usize = 4;

/// By the last word of a name.
const GUESSES: [(&str, &str); 6] = [
    (
        "function",
        "cb callback fn func function handler listener predicate iteratee comparator compare mapper reducer done complete transform replacer reviver",
    ),
    ("path", "file filename filepath dir directory dirname folder"),
    ("object", "options opts config settings params obj object attributes attrs props"),
    ("array", "array arr list items values args elements entries numbers"),
    (
        "string",
        "str string text name word message msg key prefix suffix separator sep title label char url encoding type kind format unit locale",
    ),
    (
        "number",
        "n num number count index idx length len size start min max limit depth width height offset precision digits radix ms delay timeout seed seconds milliseconds minutes hours days bytes bits decimals places spaces times retries",
    ),
];

impl Wish {
    pub fn of_kind(kind: &str) -> Self {
        match kind.to_lowercase().as_str() {
            "boolean" | "bool" => Self::Bool,
            "number" | "integer" | "int" | "float" => Self::Number,
            "string" => Self::Text,
            "path" | "pathlike" => Self::Path,
            "function" => Self::Function,
            "array" | "readonlyarray" | "iterable" | "arraylike" => Self::List(Self::Any.into()),
            "object" | "record" => Self::Record(Vec::new()),
            "null" => Self::Exactly(Value::Null),
            "undefined" => Self::Exactly(Value::Undefined),
            "bigint" => Self::Named("BigInt".into()),
            "symbol" => Self::Named("Symbol".into()),
            // A type parameter.
            _ if kind.len() < 2 || kind == "result" => Self::Any,
            _ => Self::Named(kind.to_owned()),
        }
    }

    pub fn by_name(name: &str) -> Self {
        let words = name.to_snake_case();
        let (first, last) = (words.split('_').next(), words.rsplit('_').next().unwrap_or(""));
        match GUESSES.iter().find(|(_, names)| names.split(' ').any(|known| known == last)) {
            _ if words.contains('_')
                && matches!(first, Some("is" | "has" | "should" | "allow")) =>
            {
                Self::Bool
            }
            _ if words.contains('_') && first == Some("on") => Self::Function,
            _ if ["err", "error", "reason"].contains(&last) => {
                Self::OneOf(vec![Self::Named("Error".into()), Self::Text])
            }
            _ if last == "event" => {
                Self::OneOf(vec![Self::Text, Self::Text, Self::of_kind("object")])
            }
            _ if ["abort", "ended"].contains(&last) => {
                Self::OneOf(vec![Self::Bool, Self::Named("Error".into())])
            }
            Some((kind, _)) => Self::of_kind(kind),
            None if last.len() > 4
                && last.ends_with('s')
                && !last.ends_with("ss")
                && !last.ends_with("us") =>
            {
                Self::OneOf(vec![
                    Self::of_kind("array"),
                    Self::of_kind("array"),
                    Self::of_kind("object"),
                    Self::Bool,
                ])
            }
            None => Self::Any,
        }
    }

    /// The values that a person would reach for first.
    pub fn plainest(&self) -> Vec<Value> {
        match self {
            Self::Bool => vec![Value::Bool(true), Value::Bool(false)],
            Self::Number | Self::Any => vec![Value::number(2.0), Value::number(5.0)],
            Self::Text => vec![Value::text("apple")],
            Self::Function => {
                let spies = [(1, false), (2, false), (3, true)]
                    .map(|(arity, next)| Value::Spy { arity, next });
                ["() => {}", "(x) => x"]
                    .map(|code| Value::code("Function", code))
                    .into_iter()
                    .chain(spies)
                    .collect()
            }
            Self::List(item) if **item == Self::Any || **item == Self::Number => {
                vec![Value::Array([1.0, 2.0, 3.0].map(Value::number).into())]
            }
            Self::Record(_) => vec![Value::Object(Vec::new())],
            Self::OneOf(wishes) => wishes.iter().flat_map(Self::plainest).collect(),
            Self::Exactly(value) => vec![value.clone()],
            _ => Vec::new(),
        }
    }

    fn of_type(tree: &Tree, written: &TSType) -> Self {
        let of = |inner| Self::of_type(tree, inner);
        match written {
            TSType::TSArrayType(list) => Self::List(of(&list.element_type).into()),
            TSType::TSTupleType(tuple) => Self::Tuple(
                tuple
                    .element_types
                    .iter()
                    .map(|item| item.as_ts_type().map_or(Self::Any, of))
                    .collect(),
            ),
            TSType::TSUnionType(union) => Self::OneOf(union.types.iter().map(of).collect()),
            TSType::TSIntersectionType(_) => Self::Named(name_of(tree, written)),
            TSType::TSParenthesizedType(inner) => of(&inner.type_annotation),
            TSType::TSTypeOperatorType(inner) if tree.text(written).starts_with("readonly") => {
                of(&inner.type_annotation)
            }
            TSType::TSFunctionType(_) => Self::Function,
            TSType::TSTypeLiteral(literal) => Self::of_members(tree, &literal.members),
            TSType::TSLiteralType(literal) => match &literal.literal {
                TSLiteral::StringLiteral(text) => Self::Exactly(Value::text(&text.value)),
                TSLiteral::NumericLiteral(number) => Self::Exactly(Value::number(number.value)),
                TSLiteral::BooleanLiteral(truth) => Self::Exactly(Value::Bool(truth.value)),
                _ => Self::Any,
            },
            TSType::TSTypeReference(reference) => {
                let name = tree.text(&reference.type_name).rsplit('.').next().unwrap_or("");
                let first = reference.type_arguments.as_ref().and_then(|all| all.params.first());
                match (Self::of_kind(name), first) {
                    (Self::List(_), Some(item)) => Self::List(of(item).into()),
                    (_, Some(inner)) if ["Partial", "Readonly", "Required"].contains(&name) => {
                        of(inner)
                    }
                    (wish, _) => wish,
                }
            }
            _ => match tree.text(written) {
                word @ ("boolean" | "number" | "string" | "object" | "null" | "undefined"
                | "bigint" | "symbol") => Self::of_kind(word),
                _ => Self::Any,
            },
        }
    }

    fn of_members(tree: &Tree, members: &[TSSignature]) -> Self {
        if members.iter().any(|member| matches!(member, TSSignature::TSCallSignatureDeclaration(_)))
        {
            return Self::Function;
        }
        let fields = members.iter().filter_map(|member| match member {
            TSSignature::TSPropertySignature(field) => {
                let wish = field
                    .type_annotation
                    .as_ref()
                    .map_or(Self::Any, |it| Self::of_type(tree, &it.type_annotation));
                Some((field.key.static_name()?.as_ref().into(), wish, field.optional))
            }
            TSSignature::TSMethodSignature(method) => {
                Some((method.key.static_name()?.as_ref().into(), Self::Function, method.optional))
            }
            _ => None,
        });
        Self::Record(fields.collect())
    }

    /// TypeScript's syntax, or JSDoc's.
    fn parse(text: &str) -> Self {
        if text.starts_with("function") {
            return Self::Function;
        }
        let text = text
            .trim_start_matches(['?', '!', '.'])
            .trim_end_matches('=')
            .replace(".<", "<")
            .replace('*', "any");
        syntax::parse(&format!("type T = {text}"), true, |tree| {
            let alias = tree.nodes().find_map(|node| node.kind().as_ts_type_alias_declaration());
            alias.map_or(Self::Any, |alias| Self::of_type(tree, &alias.type_annotation))
        })
    }
}

impl Types {
    pub fn read(package: &Package, classes: Vec<String>) -> Self {
        let (mut types, mut closed, mut heirs) = (HashMap::new(), HashSet::new(), Vec::new());
        let files = package.tree.files.iter().filter(|file| is_typescript(file)).take(500);
        for text in files.filter_map(|file| read_source(file).ok()) {
            syntax::parse(&text, true, |tree| {
                types.extend(tree.nodes().filter_map(|node| match node.kind() {
                    AstKind::TSIntersectionType(all) => {
                        let parts = all.types.iter().map(|part| Wish::of_type(tree, part));
                        heirs.extend(parts.map(|part| (name_of(tree, all), part)));
                        Some((name_of(tree, all), Wish::Any))
                    }
                    AstKind::TSTypeAliasDeclaration(it) => {
                        Some((it.id.name.to_string(), Wish::of_type(tree, &it.type_annotation)))
                    }
                    AstKind::TSInterfaceDeclaration(it) => {
                        let is_index = |one: &_| matches!(one, TSSignature::TSIndexSignature(_));
                        if it.extends.is_empty() && !it.body.body.iter().any(is_index) {
                            closed.insert(it.id.name.to_string());
                        }
                        heirs.extend(it.extends.iter().map(|parent| {
                            (
                                it.id.name.to_string(),
                                Wish::Named(tree.text(&parent.type_name).into()),
                            )
                        }));
                        Some((it.id.name.to_string(), Wish::of_members(tree, &it.body.body)))
                    }
                    _ => None,
                }));
            });
        }
        types.retain(|name, _| !classes.contains(name));
        let mut types = Self { named: types, closed, classes };
        for _ in 0..GENERATIONS {
            heirs.iter().for_each(|(heir, parent)| types.inherit(heir, parent));
        }
        types
    }

    /// Gives a type the fields of one that it extends, but for those that it has.
    fn inherit(&mut self, heir: &str, parent: &Wish) {
        match (self.open(parent).clone(), self.named.get_mut(heir)) {
            (Wish::Record(mut fields), Some(Wish::Record(own))) => {
                fields.retain(|(key, ..)| own.iter().all(|(known, ..)| known != key));
                own.extend(fields);
            }
            // The fields of `string & { brand: 'id' }` are for the compiler alone.
            (whole @ Wish::Record(_), Some(own @ Wish::Any))
            | (whole @ (Wish::Text | Wish::Number | Wish::Function), Some(own)) => *own = whole,
            _ => {}
        }
    }

    /// What a name stands for, as far as that is known.
    pub fn open<'a>(&'a self, wish: &'a Wish) -> &'a Wish {
        let meaning = |wish: &&'a Wish| {
            if let Wish::Named(name) = wish { self.named.get(name) } else { None }
        };
        std::iter::successors(Some(wish), meaning).take(5).last().unwrap_or(wish)
    }

    /// In doubt, it does.
    pub fn allows(&self, wish: &Wish, value: &Value) -> bool {
        self.allows_within(wish, value, 6)
    }

    fn allows_within(&self, wish: &Wish, value: &Value, depth: u8) -> bool {
        let allows = |wish, value| depth == 0 || self.allows_within(wish, value, depth - 1);
        match (self.open(wish), value) {
            (Wish::Any, _) => true,
            (Wish::OneOf(wishes), _) => wishes.iter().any(|wish| allows(wish, value)),
            (Wish::Exactly(only), _) => only == value,
            (Wish::Bool, _) => value.kind() == "boolean",
            (Wish::Number, _) => value.kind() == "number",
            (Wish::Text | Wish::Path, _) => value.kind() == "string",
            (Wish::Record(_) | Wish::Named(_), Value::Var(_)) => true,
            (Wish::Function, _) => value.kind() == "function",
            (Wish::List(item), Value::Array(items)) => items.iter().all(|one| allows(item, one)),
            (Wish::List(_), _) => matches!(value, Value::Made { .. }),
            (Wish::Tuple(wishes), Value::Array(items)) => {
                wishes.len() == items.len()
                    && wishes.iter().zip(items).all(|(wish, one)| allows(wish, one))
            }
            (Wish::Record(known), Value::Object(fields)) => {
                let given = |key: &Text| fields.iter().find(|(name, _)| name == key);
                // As in TypeScript, an object that shares no field with an interface is not one.
                let is_foreign = matches!(wish, Wish::Named(name) if self.closed.contains(name))
                    && !fields.is_empty()
                    && !known.is_empty()
                    && known.iter().all(|(key, ..)| given(key).is_none());
                !is_foreign
                    && known.iter().all(|(key, wish, optional)| {
                        given(key).map_or(*optional, |(_, one)| allows(wish, one))
                    })
            }
            (Wish::Record(known), _) => known.is_empty() && value.kind() == "object",
            (Wish::Named(name), Value::Code { class, .. } | Value::Made { class, .. })
                if name == class =>
            {
                true
            }
            (Wish::Named(name), _) => {
                !super::values::is_built_in(name) && !self.classes.contains(name)
            }
            (Wish::Tuple(_), _) => false,
        }
    }
}

/// For a type that has no name, such as `A & B`: its words alone, which any layout keeps.
fn name_of(tree: &Tree, written: &impl GetSpan) -> String {
    let code = tree.text(written).lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    code.flat_map(str::chars).filter(|c| c.is_alphanumeric()).collect()
}

/// Splits at a mark that stands outside all brackets.
fn split_outside(text: &str, mark: char) -> Vec<&str> {
    let (mut depth, mut start, mut parts) = (0, 0, Vec::new());
    for (at, c) in text.char_indices() {
        let in_arrow = text[at..].starts_with("=>") || c == '>' && text[..at].ends_with('=');
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c) && !in_arrow);
        if depth < 0 {
            return [parts, vec![text[start..at].trim()]].concat();
        } else if depth == 0 && c == mark && !in_arrow {
            parts.push(text[start..at].trim());
            start = at + 1;
        }
    }
    [parts, vec![text[start..].trim()]].concat()
}

/// What a signature declares after its parameters.
pub fn result(signature: &str) -> Wish {
    match split_outside(signature, ':')[..] {
        [_, declared] => Wish::parse(declared),
        _ => Wish::Any,
    }
}

/// A signature may hold JSDoc's types, which no parser of ours reads whole.
pub fn parameters(signature: &str) -> Vec<Parameter> {
    let list = signature.split_once('(').map_or("", |(_, list)| list);
    let written = split_outside(list, ',')
        .into_iter()
        .filter(|one| !one.is_empty() && !one.starts_with("this:"));
    let read = |text: &str| {
        let halves = split_outside(text, '=');
        let (name, declared) = match split_outside(halves[0], ':')[..] {
            [name, declared, ..] => (name, Some(declared)),
            _ => (halves[0], None),
        };
        let bare = name.trim_start_matches('.').trim_end_matches('?');
        let rest = name.starts_with("...") || declared.is_some_and(|text| text.starts_with("..."));
        let guess = || match halves
            .get(1)
            .and_then(|default| default.chars().next())
            .or(bare.chars().next().filter(|c| "{[".contains(*c)))
        {
            Some('0'..='9' | '-') => Wish::Number,
            Some('\'' | '"' | '`') => Wish::Text,
            Some('{') => Wish::of_kind("object"),
            Some('[') => Wish::of_kind("array"),
            _ if matches!(halves.get(1), Some(&"true" | &"false")) => Wish::Bool,
            _ if rest => Wish::Any,
            _ => Wish::by_name(bare),
        };
        let wish = match declared.map(Wish::parse) {
            Some(Wish::List(item)) if name.starts_with("...") => *item,
            Some(Wish::Text) if Wish::by_name(bare) == Wish::Path => Wish::Path,
            Some(wish) => wish,
            None => guess(),
        };
        let is_options = declared.is_none() && ["options", "opts"].contains(&bare);
        Parameter {
            name: bare.to_owned(),
            declared: declared.is_some() && wish != Wish::Any,
            firm: wish == Wish::Function || declared.is_some(),
            optional: rest || is_options || name.ends_with('?') || halves.len() > 1,
            wish,
            rest,
            may_lack: false,
            wants_answer: wants_answer(bare),
        }
    };
    let mut all = Vec::from_iter(written.map(read));
    // With no start before it, an end is not a place. It says that something is over.
    if let [first, next, ..] = &mut all[..]
        && (first.name.as_str(), &first.wish, &next.wish) == ("end", &Wish::Any, &Wish::Function)
    {
        first.wish = Wish::by_name("ended");
    }
    all
}
