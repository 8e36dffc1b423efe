//! The words and values of the package's docs. They stand in for fragments such as 'f' and `{}`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use oxc::ast::ast::Argument;
use oxc::span::GetSpan;

use super::parameter::Parameter;
use super::program::{Program, Step, Text, Value};
use super::types::Type;
use crate::language::js::package::{Package, is_source};
use crate::language::js::syntax::{self, Chain, Tree};
use crate::probe::formats::Format;

const MOST_FILES: usize = 200;

#[derive(Default)]
pub struct Vocabulary {
    words: BTreeSet<String>,
    /// Of the common formats.
    samples: HashSet<&'static str>,
    /// Every value in an example.
    values: HashSet<Value>,
    /// The objects among them, and by key the values of the fields that the package reads.
    pub objects: Vec<Value>,
    fields: BTreeMap<Text, Vec<Value>>,
    /// The keys of each sort of object that they have in a list.
    items: BTreeSet<BTreeSet<Text>>,
    /// What the package emits.
    pub events: Vec<Value>,
    /// By a parameter's name: how many functions have one, and how many of those call it.
    callers: BTreeMap<String, (usize, usize)>,
}

/// Each parameter's name, with whether its function calls it.
fn parameters_in(tree: &Tree) -> Vec<(String, bool)> {
    let parameters = tree.nodes().filter_map(|node| node.kind().as_formal_parameter());
    let is_callee = |used| {
        let call = tree.parent(used).as_call_expression();
        call.is_some_and(|call| call.callee.span() == tree.span(used))
    };
    let names = parameters.filter_map(|one| one.pattern.get_binding_identifier());
    names
        .map(|one| (one.name.to_string(), tree.references(one.symbol_id()).any(is_callee)))
        .collect()
}

fn events_in(tree: &Tree) -> Vec<String> {
    let calls = tree.nodes().filter_map(|node| node.kind().as_call_expression());
    let emits = calls.filter(|call| Chain::of(&call.callee).last() == "emit");
    let name = |first: &Argument| match first {
        Argument::StringLiteral(name) if !name.lone_surrogates => Some(name.value.to_string()),
        _ => None,
    };
    emits.filter_map(|call| name(call.arguments.first()?)).collect()
}

fn keys(value: &Value) -> Option<BTreeSet<Text>> {
    let Value::Object(fields) = value else { return None };
    Some(fields.iter().map(|(key, _)| key.clone()).collect())
}

/// Finer than its kind.
fn sort(value: &Value) -> (&str, &str) {
    match value {
        Value::Code { class, .. } | Value::Made { class, .. } if value.kind() == "object" => {
            (class, "")
        }
        Value::Array(items) => ("array", items.first().map_or("", Value::kind)),
        _ => (value.kind(), ""),
    }
}

impl Vocabulary {
    pub fn read(package: &Package) -> Self {
        let mut words = BTreeSet::new();
        let is_doc = |file: &&std::path::PathBuf| {
            file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
        };
        let docs = package
            .tree
            .files
            .iter()
            .filter(is_doc)
            .take(MOST_FILES)
            .filter_map(|file| package.read(file).ok());
        let sources = package.tree.files.iter().filter(|file| is_source(file)).take(MOST_FILES);
        let (mut callers, mut events) = (BTreeMap::<_, (usize, usize)>::new(), BTreeSet::new());
        let prose = sources.filter_map(|file| package.read(file).ok()).map(|text| {
            syntax::parse(&text, true, |tree| {
                for (name, is_called) in parameters_in(tree) {
                    let (all, calling) = callers.entry(name).or_default();
                    (*all, *calling) = (*all + 1, *calling + usize::from(is_called));
                }
                events.extend(events_in(tree));
                let texts = tree.nodes().filter_map(|node| node.kind().as_string_literal());
                let texts = texts.map(|text| text.value.as_str());
                let comments = tree.program.comments.iter().map(|one| tree.text(&one.span));
                Vec::from_iter(comments.chain(texts)).join(" ")
            })
        });
        for text in docs.chain(prose) {
            let is_word = |word: &&str| {
                (4..=12).contains(&word.len())
                    && word.bytes().all(|letter| letter.is_ascii_lowercase())
            };
            words.extend(
                text.split([' ', '\n', '\r', ',', '\'', '"']).filter(is_word).map(String::from),
            );
        }
        let events = events.iter().map(|name| Value::text(name)).collect();
        Self { words, samples: Format::all_samples().collect(), events, callers, ..Self::default() }
    }

    pub fn note_example(&mut self, program: &Program, keys_read: &[Text]) {
        let values = program.0.iter().flat_map(Step::values).filter(|one| one.stands_alone());
        for value in values.filter(|&one| self.values.insert(one.clone())) {
            if let Value::Array(items) = value {
                self.items.extend(items.iter().filter_map(keys));
            }
            let Value::Object(fields) = value else { continue };
            self.objects.extend((!fields.is_empty()).then(|| value.clone()));
            for (key, field) in fields.iter().filter(|(key, _)| keys_read.contains(key)) {
                self.fields.entry(key.clone()).or_default().push(field.clone());
            }
        }
    }

    pub fn shows(&self, value: &Value) -> bool {
        self.values.contains(value)
    }

    /// Whether an example gives this value to a field of this name.
    pub fn gives(&self, key: &str, value: &Value) -> bool {
        self.fields.get(key).is_some_and(|shown| shown.contains(value))
    }

    /// Whether, as an item of a list, it has two keys that the examples have only in different sorts.
    pub fn is_hybrid(&self, item: &Value) -> bool {
        let Some(own) = keys(item) else { return false };
        let shown = own.iter().filter(|key| self.items.iter().any(|sort| sort.contains(*key)));
        let shown = Vec::from_iter(shown);
        shown.len() > 1
            && !self.items.iter().any(|sort| shown.iter().all(|key| sort.contains(*key)))
    }

    /// What the examples give a field, if this value is of another sort than all of those.
    pub fn instead(&self, key: &str, value: &Value) -> &[Value] {
        let shown = self.fields.get(key).map_or(&[][..], Vec::as_slice);
        let is_alike = |one: &Value| sort(one) == sort(value);
        let is_free = matches!(value, Value::Bool(false) | Value::Null | Value::Var(_));
        if is_free || shown.iter().any(is_alike) { &[] } else { &shown[..shown.len().min(4)] }
    }

    /// Whether nothing else is known of it, and most functions that have one of its name call that.
    pub fn is_called(&self, parameter: &Parameter) -> bool {
        let (all, calling) = self.callers.get(&parameter.name).copied().unwrap_or_default();
        parameter.ty == Type::Any && parameter.name.len() > 2 && calling > 1 && 2 * calling > all
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word) || self.samples.contains(word)
    }

    /// Some that end or begin as this text does.
    pub fn like<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let ends = [text, &text[text.floor_char_boundary(text.len().saturating_sub(1))..]];
        let ending = ends
            .into_iter()
            .flat_map(|end| self.words.iter().filter(move |word| word.ends_with(end)).take(6));
        ending
            .chain(self.words.iter().filter(move |word| word.starts_with(text)).take(2))
            .map(String::as_str)
    }
}
