//! What a parameter is for: by its declared type, or else by its default and its name.

use heck::ToSnakeCase;
use oxc::ast::ast::{TSLiteral, TSSignature, TSType};
use oxc::span::GetSpan;

use super::program::{Text, Then, Value};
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
        "n num number count index idx length len size start min max limit depth width height offset precision digits radix ms delay wait interval timeout seed seconds milliseconds minutes hours days bytes bits decimals places spaces times retries",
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
                let spies = [(1, Then::Nothing), (2, Then::Nothing), (3, Then::Next)]
                    .map(|(arity, then)| Value::Spy { arity, then });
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

    pub fn of_type(tree: &Tree, written: &TSType) -> Self {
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

    pub fn of_members(tree: &Tree, members: &[TSSignature]) -> Self {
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
    pub fn parse(text: &str) -> Self {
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

/// For a type that has no name, such as `A & B`: its words alone, which any layout keeps.
pub fn name_of(tree: &Tree, written: &impl GetSpan) -> String {
    let code = tree.text(written).lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    code.flat_map(str::chars).filter(|c| c.is_alphanumeric()).collect()
}
