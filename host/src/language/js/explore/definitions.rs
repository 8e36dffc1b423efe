//! The functions that are written in one source file, found by where they start.

use std::collections::HashMap;

use oxc::ast::AstKind;
use oxc::ast::ast::{ClassElement, FormalParameters, MethodDefinitionKind, TSTypeAnnotation};
use oxc::semantic::AstNode;
use oxc::span::{GetSpan, Span};

use crate::language::js::syntax::{self, Tree};

#[derive(Clone, Default)]
pub struct Definition {
    pub parameters: Vec<Parameter>,
    /// With its colon.
    pub returns: String,
    pub doc: Option<String>,
    pub body: String,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// With its type and default.
    pub text: String,
}

struct Written {
    /// From the start of a method's name.
    span: Span,
    /// With the declaration or assignment that holds it.
    statement: Span,
    is_class: bool,
    /// Without its body, which is cut out only for those that are reached.
    definition: Definition,
}

pub struct Definitions {
    text: String,
    line_starts: Vec<usize>,
    /// By where they start.
    written: Vec<Written>,
}

impl Definition {
    /// From what `toString` gives.
    pub fn of_text(text: &str) -> Self {
        let forms = [format!("({text})"), format!("({{{text}}})")];
        let first = forms
            .into_iter()
            .find_map(|form| Definitions::of(form, false).written.into_iter().next());
        Self {
            body: text.to_owned(),
            ..first.map(|written| written.definition).unwrap_or_default()
        }
    }

    pub fn plain_parameters(&self) -> String {
        self.parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Definitions {
    pub fn of(text: String, typescript: bool) -> Self {
        let text = text.replace("\r\n", "\n");
        let mut written: Vec<_> = syntax::parse(&text, typescript, |tree| {
            let docs = Docs::of(tree);
            tree.nodes().filter_map(|node| read(tree, &docs, node)).collect()
        });
        written.sort_by_key(|one| one.span.start);
        let breaks =
            text.match_indices(['\n', '\u{2028}', '\u{2029}']).map(|(at, mark)| at + mark.len());
        Self { line_starts: std::iter::once(0).chain(breaks).collect(), written, text }
    }

    /// The innermost function or class around a place.
    pub fn at(&self, line: usize, column: usize, is_class: bool) -> Option<Definition> {
        let start = *self.line_starts.get(line)?;
        let ahead =
            self.text.get(start..start + column).filter(|ahead| ahead.is_ascii()).map(str::len);
        let offset = start
            + ahead.unwrap_or_else(|| {
                let mut units = 0;
                let before = self.text[start..].chars().take_while(|c| {
                    units += c.len_utf16();
                    units <= column
                });
                before.map(char::len_utf8).sum()
            });
        let started =
            &self.written[..self.written.partition_point(|one| one.span.start as usize <= offset)];
        let mut around = started.iter().rev().filter(|one| offset < one.span.end as usize);
        // A coarse source map leads to the start of the statement.
        let end = self.line_starts.get(line + 1).copied().unwrap_or(usize::MAX);
        let next = self.written.get(started.len()).filter(|one| (one.span.start as usize) < end);
        let inner = around.next().or(next)?;
        // A class is found at its constructor.
        let constructor = is_class
            && self.text[inner.span.start as usize..]
                .trim_start_matches("public ")
                .starts_with("constructor");
        let found =
            if constructor { around.find(|one| one.is_class).unwrap_or(inner) } else { inner };
        let line_of = |offset: u32| {
            self.line_starts.partition_point(|&start| start <= offset as usize) as u32
        };
        let (first_line, last_line) =
            (line_of(found.statement.start), line_of(found.statement.end - 1));
        let line = &self.text[self.line_starts[first_line as usize - 1]..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let body = found.statement.source_text(&self.text).replace(&format!("\n{indent}"), "\n");
        Some(Definition { body, first_line, last_line, ..found.definition.clone() })
    }
}

fn read<'a>(tree: &Tree<'a>, docs: &Docs, node: &AstNode<'a>) -> Option<Written> {
    let (parameters, returns) = match node.kind() {
        AstKind::Function(function) if function.body.is_some() => {
            (Some(&*function.params), function.return_type.as_deref())
        }
        AstKind::ArrowFunctionExpression(arrow) => {
            (Some(&*arrow.params), arrow.return_type.as_deref())
        }
        AstKind::Class(class) => {
            let constructor = class.body.body.iter().find_map(|element| match element {
                ClassElement::MethodDefinition(method)
                    if method.kind == MethodDefinitionKind::Constructor =>
                {
                    Some(&*method.value.params)
                }
                _ => None,
            });
            (constructor, None)
        }
        _ => return None,
    };
    let own = node.kind().span();
    let span = match tree.parent(node.id()) {
        AstKind::MethodDefinition(method) => method.span,
        AstKind::ObjectProperty(property)
            if property.method || property.kind != oxc::ast::ast::PropertyKind::Init =>
        {
            property.span
        }
        _ => own,
    };
    let mut holders = vec![span];
    for holder in tree.ancestors(node.id()) {
        match holder {
            AstKind::VariableDeclaration(declaration) if declaration.declarations.len() > 1 => {
                break;
            }
            AstKind::VariableDeclarator(_)
            | AstKind::VariableDeclaration(_)
            | AstKind::AssignmentExpression(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::ObjectProperty(_)
            | AstKind::PropertyDefinition(_)
            | AstKind::ParenthesizedExpression(_)
            | AstKind::ExportDeclaration(_)
            | AstKind::ExportDefaultDeclaration(_) => holders.push(holder.span()),
            _ => break,
        }
    }
    let definition = Definition {
        parameters: parameters.map(|list| read_parameters(tree, list)).unwrap_or_default(),
        returns: read_type(tree, returns),
        doc: holders.iter().find_map(|holder| docs.before(holder.start)),
        ..Definition::default()
    };
    Some(Written {
        span,
        statement: *holders.last()?,
        is_class: node.kind().as_class().is_some(),
        definition,
    })
}

fn one_line(text: &str) -> String {
    crate::domain::text::clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 200)
}

pub fn read_type(tree: &Tree, annotation: Option<&TSTypeAnnotation>) -> String {
    annotation.map_or(String::new(), |annotation| one_line(tree.text(annotation)))
}

pub fn read_parameters(tree: &Tree, list: &FormalParameters) -> Vec<Parameter> {
    let each = list.items.iter().map(|item| (item.pattern.span(), item.span));
    let rest = list.rest.iter().map(|rest| (rest.rest.span, rest.span));
    each.chain(rest)
        .map(|(name, whole)| Parameter {
            name: one_line(tree.text(&name)),
            text: one_line(tree.text(&whole)),
        })
        .collect()
}

/// A file's doc comments, by where the code that follows each begins.
pub struct Docs(HashMap<u32, String>);

impl Docs {
    pub fn of(tree: &Tree) -> Self {
        let mut docs = HashMap::new();
        for group in tree.program.comments.chunk_by(|a, b| {
            a.is_line()
                && b.is_line()
                && tree.text(&Span::new(a.span.end, b.span.start)).trim_matches([' ', '\t']) == "\n"
        }) {
            let (first, last) = (group[0], group[group.len() - 1]);
            let after = &tree.source[last.span.end as usize..];
            let gap = &after[..after.len() - after.trim_start().len()];
            let alone = tree.source[..first.span.start as usize]
                .trim_end_matches([' ', '\t'])
                .chars()
                .next_back()
                .is_none_or(|c| c == '\n');
            if !last.is_jsdoc() && (!alone || gap.matches('\n').count() > 1) {
                continue;
            }
            let lines = group.iter().flat_map(|comment| tree.text(&comment.content_span()).lines());
            let lines = lines
                .map(|line| line.trim().trim_start_matches('*'))
                .map(|line| line.strip_prefix(' ').unwrap_or(line));
            let text = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
            let directive = ["eslint", "istanbul ", "c8 ", "@ts-", "prettier-", "#__", "@__"]
                .iter()
                .any(|start| text.starts_with(start));
            // These stand for themselves, whatever follows them.
            if ["@typedef", "@callback", "@import", "@license"]
                .iter()
                .any(|tag| text.lines().any(|line| line.starts_with(tag)))
            {
                continue;
            }
            // A comment for a tool may stand between a doc comment and its function.
            let text = if directive { docs.remove(&first.span.start) } else { Some(text) };
            docs.extend(
                text.filter(|text| !text.is_empty())
                    .map(|text| (last.span.end + gap.len() as u32, text)),
            );
        }
        Self(docs)
    }

    pub fn before(&self, offset: u32) -> Option<String> {
        self.0.get(&offset).cloned()
    }
}
