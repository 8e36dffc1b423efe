//! Reads a package's source and docs once, for what they say of its inputs and its public members.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression};
use oxc::semantic::AstNode;
use oxc::span::{GetSpan, Span};
use regex::Regex;

use super::evidence::Evidence;
use super::factories;
use super::manual::Manual;
use super::outside::{Routes, Uses};
use super::usage;
use super::value::Value;
use crate::language::js::fences;
use crate::language::js::package::{Package, is_declaration, is_source, is_typescript, roles};
use crate::language::js::syntax::{self, Chain, Tree};
use crate::language::private::keys::pattern;

const MOST_FILES: usize = 200;

/// A longer constant is a message or a table, and no input.
const LONGEST_CONSTANT: usize = 40;

/// How the names of objects of options end.
const OPTIONS: [&str; 5] = ["opts", "options", "config", "configuration", "settings"];

/// A function that goes by a name somewhere in the source.
pub struct Definition {
    pub file: PathBuf,
    pub source: Rc<str>,
    pub span: Span,
    pub is_member: bool,
}

#[derive(Default)]
pub struct Survey {
    pub evidence: Evidence,
    /// The blocks of code of each page of the docs, and each test file as one block.
    pub examples: Vec<Vec<String>>,
    pub manual: Manual,
    pub definitions: HashMap<String, Vec<Definition>>,
    pub uses: Uses,
    pub routes: Routes,
    pub factories: Vec<factories::Written>,
}

/// The last word of `value` or `options.value`.
fn name_of<'a>(expression: &'a Expression<'a>) -> &'a str {
    Chain::of(expression).last()
}

/// The name under which it defines a function, and whether as a member.
fn defined(node: &AstNode) -> Option<(String, bool)> {
    Some(match node.kind() {
        AstKind::MethodDefinition(method) => (method.key.static_name()?.into(), true),
        AstKind::PropertyDefinition(field) if field.value.as_ref()?.is_function() => {
            (field.key.static_name()?.into(), true)
        }
        AstKind::ObjectProperty(field) if field.value.is_function() => {
            (field.key.static_name()?.into(), true)
        }
        AstKind::AssignmentExpression(change) if change.right.is_function() => {
            (change.left.as_member_expression()?.static_property_name()?.into(), true)
        }
        AstKind::VariableDeclarator(one) if one.init.as_ref()?.is_function() => {
            (one.id.get_identifier_name()?.to_string(), false)
        }
        AstKind::Function(function) if function.is_declaration() && function.body.is_some() => {
            (function.name()?.to_string(), false)
        }
        _ => return None,
    })
}

impl Survey {
    pub fn of(package: &Package) -> Self {
        let (mut survey, tests) = (Self::default(), BTreeSet::from_iter(package.existing_tests()));
        let read = |is_wanted: &dyn Fn(&PathBuf) -> bool| {
            let files = package.tree.files.iter().filter(|file| is_wanted(file)).take(MOST_FILES);
            Vec::from_iter(
                files.filter_map(|file| {
                    Some((file, package.read(file).ok()?.replace("\r\n", "\n")))
                }),
            )
        };
        let is_doc = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_log = ["change", "history", "release"].iter().any(|log| name.starts_with(log));
            [".md", ".mdx", ".markdown"].iter().any(|end| name.ends_with(end)) && !is_log
        };
        read(&is_doc).iter().for_each(|(_, text)| survey.note_page(text));
        for (_, text) in read(&|file| tests.contains(file)) {
            survey.note_code(&text);
            survey.manual.note_mentions(&text, false);
            survey.examples.push(vec![text]);
        }
        let is_helper = |file: &PathBuf| {
            let name = package.relative(file).unwrap_or_default();
            is_source(file)
                && roles::serves_tests(&name)
                && !package.private.is_ignored(file)
                && !package.is_nested(file)
        };
        for (file, text) in read(&is_helper) {
            let found =
                syntax::parse(&text, true, |tree| factories::written_in(tree, package, file));
            survey.factories.extend(found);
        }
        // Components show how they go together in a demo more often than on a page.
        let is_demo = |file: &PathBuf| {
            let name = package.relative(file).unwrap_or_default();
            name.ends_with("sx") && roles::is_aside(&name) && !roles::is_of_tests(&name)
        };
        survey.examples.extend(read(&is_demo).into_iter().map(|(_, text)| vec![text]));
        let is_own = |file: &PathBuf| is_source(file) && package.covered(file).is_some();
        for (file, text) in read(&|file| is_own(file) || is_declaration(file)) {
            let source: Rc<str> = text.into();
            syntax::parse(&source, true, |tree| survey.note_source(tree, file, &source));
        }
        survey
    }

    fn note_page(&mut self, page: &str) {
        static INLINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^`\n]+)`"));
        static FENCED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```[^\n]*\n(.*?)\n *```"));
        self.evidence.lexicon.note_prose(page);
        self.manual.note_mentions(page, true);
        for (_, [span]) in INLINE.captures_iter(page).map(|found| found.extract()) {
            self.manual.note_fields(span);
            // Anything else is code about the package, and no input for it.
            if span.len() <= LONGEST_CONSTANT && !span.contains(['(', '\'']) {
                self.evidence.note_text(span);
            }
        }
        // A block that is no code may be a sample of what the package reads.
        for (_, [block]) in FENCED.captures_iter(page).map(|found| found.extract()) {
            if !block.contains("npm ") && syntax::parse(block, true, |tree| tree.error.is_some()) {
                [block]
                    .into_iter()
                    .chain(block.lines())
                    .for_each(|text| self.evidence.note_text(text));
            }
        }
        let blocks = fences::code_blocks(page, true);
        blocks.iter().for_each(|block| self.note_code(block));
        self.examples.push(blocks);
    }

    /// Of an example or a test.
    fn note_code(&mut self, code: &str) {
        self.manual.note_fields(code);
        syntax::parse(code, true, |tree| {
            for node in tree.nodes() {
                let is_input = match tree.parent(node.id()) {
                    AstKind::CallExpression(call) => !["require", "describe", "it", "test"]
                        .contains(&Chain::of(&call.callee).name()),
                    parent => parent.as_import_declaration().is_none(),
                };
                if let AstKind::StringLiteral(text) = node.kind()
                    && is_input
                    && !text.lone_surrogates
                {
                    self.evidence.note_text(&text.value);
                }
            }
        });
    }

    fn note_source(&mut self, tree: &Tree, file: &Path, source: &Rc<str>) {
        self.evidence.lexicon.note_code(source);
        if !is_declaration(file) {
            self.uses.note(tree, file);
            self.routes.note(tree);
        }
        for comment in &tree.program.comments {
            self.evidence.lexicon.note_prose(tree.text(&comment.span));
            if comment.is_jsdoc() {
                self.manual.note_fields(tree.text(&comment.span));
            }
        }
        for node in tree.nodes() {
            if let Some((name, is_member)) = defined(node).filter(|_| !is_declaration(file)) {
                let (file, source, span) = (file.to_owned(), source.clone(), node.span());
                let one = Definition { file, source, span, is_member };
                self.definitions.entry(name).or_default().push(one);
            }
            let declared = match node.kind() {
                AstKind::PropertyDefinition(field) => field.key.static_name(),
                AstKind::TSPropertySignature(field) => field.key.static_name(),
                AstKind::FormalParameter(one) if one.has_modifier() => {
                    one.pattern.get_identifier_name().map(|name| name.as_str().into())
                }
                _ => None,
            };
            self.manual.fields.extend(declared.filter(|_| is_typescript(file)).map(String::from));
            self.note_use(tree, node);
        }
    }

    fn note_use<'a>(&mut self, tree: &Tree<'a>, node: &AstNode<'a>) {
        let evidence = &mut self.evidence;
        match node.kind() {
            AstKind::StringLiteral(text) if !text.lone_surrogates => {
                if let AstKind::ComputedMemberExpression(_) = tree.parent(node.id()) {
                    evidence.note_field(&text.value);
                } else if text.value.len() <= LONGEST_CONSTANT && !text.value.contains("\\\\") {
                    evidence.lexicon.note_constant(&text.value);
                }
            }
            AstKind::StaticMemberExpression(read) if read.property.name == "constructor" => {
                evidence.note_test(name_of(&read.object), "")
            }
            AstKind::StaticMemberExpression(read) => {
                let (holder, key) = (name_of(&read.object).to_lowercase(), &read.property.name);
                let is_option = OPTIONS.iter().any(|name| holder.ends_with(name));
                evidence.note_field(key);
                if is_option {
                    evidence.note_option(key, usage::kind_by_use(tree, node));
                }
            }
            AstKind::BindingProperty(field) => {
                field.key.static_name().iter().for_each(|key| evidence.note_field(key))
            }
            AstKind::TSPropertySignature(field) => {
                field.key.static_name().iter().for_each(|key| evidence.note_field(key))
            }
            AstKind::UnaryExpression(unary) if unary.operator.is_typeof() => {
                let test = tree.parent(node.id()).as_binary_expression();
                let sides = test.into_iter().flat_map(|test| [&test.left, &test.right]);
                let kind =
                    sides.filter(|side| side.is_string_literal()).map(|side| tree.text(side));
                let kind = kind.last().unwrap_or("").trim_matches(['"', '\'']);
                evidence.note_test(name_of(&unary.argument), kind);
            }
            AstKind::BinaryExpression(test) if test.operator.is_instance_of() => {
                evidence.note_test(name_of(&test.left), "object")
            }
            AstKind::CallExpression(call) => {
                self.manual.used.insert(name_of(&call.callee).to_owned());
                match (name_of(&call.callee), call.arguments.first()) {
                    ("emit", Some(Argument::StringLiteral(name))) if !name.lone_surrogates => {
                        evidence.events.push(Value::text(&name.value))
                    }
                    (test, Some(first)) if let Some(first) = first.as_expression() => match test {
                        "isArray" => evidence.note_test(name_of(first), "array"),
                        _ if test.starts_with("is")
                            || tree.text(&call.callee).ends_with("tring.call") =>
                        {
                            evidence.note_test(name_of(first), "")
                        }
                        _ => {}
                    },
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
