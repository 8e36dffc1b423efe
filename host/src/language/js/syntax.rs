//! Parses source with oxc, asks common questions of the tree, and edits the text by span.

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{
    CallExpression, Expression, FormalParameters, FunctionBody, IdentifierReference, Program,
    Statement,
};
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::{AstNode, NodeId, Semantic, SemanticBuilder, SymbolId};
use oxc::span::{GetSpan, SourceType, Span};
use oxc::syntax::{identifier, keyword};

pub struct Tree<'a> {
    pub source: &'a str,
    pub program: &'a Program<'a>,
    pub semantic: Semantic<'a>,
    pub error: Option<SyntaxError>,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub offset: usize,
    /// Whether the parser gave up, leaving an empty tree.
    pub fatal: bool,
}

pub fn parse<T>(source: &str, typescript: bool, read: impl for<'a> FnOnce(&Tree<'a>) -> T) -> T {
    let allocator = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: true,
        ..Default::default()
    };
    let kind = SourceType::unambiguous().with_typescript(typescript);
    let attempt = |kind| Parser::new(&allocator, source, kind).with_options(options).parse();
    let mut parsed = attempt(kind);
    // `<T>value` is a cast in one kind of file and an element in the other.
    if parsed.diagnostics.errors().next().is_some()
        && (source.contains("</") || source.contains("/>"))
    {
        parsed = Some(attempt(kind.with_jsx(true))).filter(|with| !with.panicked).unwrap_or(parsed);
    }
    let program = allocator.alloc(parsed.program);
    let built =
        SemanticBuilder::new().with_build_nodes(true).with_check_syntax_error(true).build(program);
    let worst = if parsed.panicked {
        parsed.diagnostics.errors().last()
    } else {
        parsed.diagnostics.errors().next()
    };
    let error = worst.or(built.diagnostics.errors().next()).map(|error| SyntaxError {
        message: error.message.to_string(),
        offset: error
            .labels
            .iter()
            .map(|label| label.offset() as usize)
            .max()
            .unwrap_or(source.len()),
        fatal: parsed.panicked,
    });
    read(&Tree { source, program, semantic: built.semantic, error })
}

impl SyntaxError {
    pub fn describe(&self, source: &str) -> String {
        let before = &source[..source.floor_char_boundary(self.offset)];
        format!("SyntaxError: {}{}", self.message, quote_line(source, before.split('\n').count()))
    }
}

/// The end of a message that points at a line, counted from 1.
pub fn quote_line(source: &str, line: usize) -> String {
    let text = source.lines().nth(line.wrapping_sub(1)).unwrap_or("").trim();
    if text.is_empty() {
        return String::new();
    }
    format!("\nat line {line}: {}", crate::domain::text::clip(text, 160))
}

impl<'a> Tree<'a> {
    pub fn text(&self, node: &impl GetSpan) -> &'a str {
        node.span().source_text(self.source)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &AstNode<'a>> {
        self.semantic.nodes().iter()
    }

    /// A node and all that is inside it, in order.
    pub fn inside(&self, id: NodeId) -> impl Iterator<Item = &AstNode<'a>> {
        let nodes = self.semantic.nodes();
        let below = (id.index() + 1..nodes.len()).map(NodeId::from_usize);
        let below = below.take_while(move |&next| nodes.parent_id(next) >= id);
        std::iter::once(id).chain(below).map(|id| nodes.get_node(id))
    }

    /// The nearest first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = AstKind<'a>> + Clone {
        self.semantic.nodes().ancestor_kinds(id)
    }

    pub fn parent(&self, id: NodeId) -> AstKind<'a> {
        self.semantic.nodes().parent_kind(id)
    }

    pub fn calls(&self) -> impl Iterator<Item = &'a CallExpression<'a>> {
        self.nodes().filter_map(|node| node.kind().as_call_expression())
    }

    /// None for a global.
    pub fn symbol(&self, name: &IdentifierReference) -> Option<SymbolId> {
        self.semantic.scoping().get_reference(name.reference_id.get()?).symbol_id()
    }

    pub fn references(&self, symbol: SymbolId) -> impl Iterator<Item = NodeId> {
        self.semantic.scoping().get_resolved_references(symbol).map(|reference| reference.node_id())
    }

    /// The names that are used within a node.
    pub fn names_in(&self, id: NodeId) -> impl Iterator<Item = &'a IdentifierReference<'a>> {
        self.inside(id).filter_map(|node| node.kind().as_identifier_reference())
    }

    pub fn globals(&self) -> impl Iterator<Item = &'a IdentifierReference<'a>> {
        self.names_in(NodeId::ROOT).filter(|name| self.symbol(name).is_none())
    }

    pub fn span(&self, id: NodeId) -> Span {
        self.semantic.nodes().kind(id).span()
    }

    /// The innermost function around a node.
    pub fn function_around(&self, id: NodeId) -> Option<AstKind<'a>> {
        self.ancestors(id).find(|kind| kind.is_function_like())
    }

    /// The function of each test case.
    pub fn cases(&self) -> impl Iterator<Item = (&'a CallExpression<'a>, Callback<'a>)> {
        self.calls()
            .filter(|call| is_case(call))
            .filter_map(|call| Some((call, Callback::last_of(call)?)))
    }
}

/// A name followed by property reads and calls, such as `expect(x).to.equal(y)`.
pub struct Chain<'a> {
    pub root: &'a Expression<'a>,
    pub words: Vec<&'a str>,
}

impl<'a> Chain<'a> {
    pub fn of(mut expression: &'a Expression<'a>) -> Self {
        let mut words = Vec::new();
        loop {
            expression = match expression.get_inner_expression() {
                Expression::CallExpression(call) => &call.callee,
                Expression::TaggedTemplateExpression(table) => &table.tag,
                Expression::StaticMemberExpression(member) => {
                    words.insert(0, member.property.name.as_str());
                    &member.object
                }
                Expression::ComputedMemberExpression(member) => &member.object,
                root => return Self { root, words },
            };
        }
    }

    pub fn name(&self) -> &'a str {
        match self.root {
            Expression::Identifier(name) => name.name.as_str(),
            Expression::ThisExpression(_) => "this",
            _ => "",
        }
    }

    pub fn last(&self) -> &'a str {
        self.words.last().copied().unwrap_or(self.name())
    }
}

const CASES: &[&str] = &["it", "test", "specify"];

/// Whether this calls one of `names`, with or without a word such as `.only`.
pub fn calls_one_of<'a>(call: &'a CallExpression<'a>, names: &[&str]) -> bool {
    let chain = Chain::of(&call.callee);
    let is_plain = |word: &&str| match *word {
        "skipIf" | "runIf" => call.callee.is_call_expression(),
        word => ["only", "concurrent", "sequential"].contains(&word),
    };
    names.contains(&chain.name()) && chain.words.iter().all(is_plain)
}

pub fn is_case<'a>(call: &'a CallExpression<'a>) -> bool {
    calls_one_of(call, CASES)
}

/// Whether this defines a case or a table of cases, skipped or not.
pub fn is_test<'a>(call: &'a CallExpression<'a>) -> bool {
    let chain = Chain::of(&call.callee);
    is_case(call)
        || CASES.contains(&chain.name())
            && match chain.last() {
                "each" | "for" => !call.callee.is_member_expression(),
                word => ["skip", "todo", "fails", "failing"].contains(&word),
            }
}

/// The text that a call is given first. A linter may have made a template of it.
pub fn title_of(call: &CallExpression) -> Option<String> {
    match call.arguments.first()?.as_expression()? {
        Expression::StringLiteral(text) => Some(text.value.to_string()),
        Expression::TemplateLiteral(text) => Some(text.single_quasi()?.to_string()),
        Expression::TaggedTemplateExpression(raw)
            if raw.tag.is_specific_member_access("String", "raw") =>
        {
            let [only] = &raw.quasi.quasis[..] else { return None };
            Some(only.value.raw.to_string())
        }
        _ => None,
    }
}

/// The call that a statement consists of.
pub fn call_in<'a>(statement: &'a Statement<'a>) -> Option<&'a CallExpression<'a>> {
    let Statement::ExpressionStatement(statement) = statement else { return None };
    let Expression::CallExpression(call) = &statement.expression else { return None };
    Some(call)
}

/// A function that is written in place, of either kind.
#[derive(Clone, Copy)]
pub struct Callback<'a> {
    pub id: NodeId,
    pub span: Span,
    pub is_async: bool,
    pub parameters: &'a FormalParameters<'a>,
    /// None when it is a bare expression.
    pub block: Option<&'a FunctionBody<'a>>,
    pub body: Span,
}

impl<'a> Callback<'a> {
    pub fn of(expression: &'a Expression<'a>) -> Option<Self> {
        let (id, is_async, parameters, block, body) = match expression.get_inner_expression() {
            Expression::ArrowFunctionExpression(f) => {
                (f.node_id(), f.r#async, &*f.params, f.body.as_function_body(), f.body.span())
            }
            Expression::FunctionExpression(f) => {
                (f.node_id(), f.r#async, &*f.params, f.body.as_deref(), f.body.as_ref()?.span)
            }
            _ => return None,
        };
        Some(Self { id, span: expression.span(), is_async, parameters, block, body })
    }

    pub fn last_of(call: &'a CallExpression<'a>) -> Option<Self> {
        call.arguments.iter().rev().find_map(|argument| Self::of(argument.as_expression()?))
    }

    pub fn statements(&self) -> &'a [Statement<'a>] {
        self.block.map_or(&[], |block| &block.statements)
    }

    /// Whether its parameter is the context that `node:test` and Vitest give, and not a `done`.
    pub fn takes_context(&self, tree: &Tree) -> bool {
        self.parameters.items.first().is_some_and(|first| {
            let Some(name) = first.pattern.get_binding_identifier() else { return true };
            let mut uses = tree.references(name.symbol_id());
            uses.any(|at| tree.parent(at).as_static_member_expression().is_some())
        })
    }

    /// Its body as statements, without the braces.
    pub fn inner_text(&self, tree: &Tree) -> String {
        match self.block {
            Some(_) => tree.text(&self.body.shrink(1)).to_owned(),
            None => format!("return {};", tree.text(&self.body)),
        }
    }
}

pub struct Edit {
    span: Span,
    text: String,
}

impl Edit {
    pub fn replace(node: &impl GetSpan, text: impl Into<String>) -> Self {
        Self { span: node.span(), text: text.into() }
    }

    pub fn insert(offset: u32, text: impl Into<String>) -> Self {
        Self { span: Span::empty(offset), text: text.into() }
    }

    /// Takes a statement out with its line. A `;` stays where the statements around it could join.
    pub fn remove(tree: &Tree, id: NodeId) -> Self {
        let span = tree.span(id);
        let (before, after) =
            (&tree.source[..span.start as usize], &tree.source[span.end as usize..]);
        let listed = matches!(
            tree.parent(id),
            AstKind::Program(_) | AstKind::FunctionBody(_) | AstKind::BlockStatement(_)
        );
        if !listed
            || after.trim_start().starts_with(['(', '[', '`', '/', '+', '-'])
                && !before.trim_end().ends_with([';', '{'])
        {
            return Self::replace(&span, ";");
        }
        let line = before.trim_end_matches([' ', '\t']).strip_suffix('\n');
        let start =
            line.filter(|_| after.starts_with('\n')).map_or(span.start, |line| line.len() as u32);
        Self::replace(&Span::new(start, span.end), "")
    }
}

/// An edit that overlaps an earlier one is left out.
pub fn apply(source: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty()));
    let (mut result, mut done) = (String::new(), 0);
    for Edit { span, text } in edits {
        if span.start as usize >= done {
            result += &source[done..span.start as usize];
            result += &text;
            done = span.end as usize;
        }
    }
    result + &source[done..]
}

pub fn is_identifier(name: &str) -> bool {
    identifier::is_identifier_name(name) && !keyword::is_reserved_keyword(name)
}

/// One of an object's, as a literal has it.
pub fn field(key: &str, value: String) -> String {
    match key {
        // Written plainly, it would set the prototype.
        "__proto__" => format!("['__proto__']: {value}"),
        key if key == value && is_identifier(key) => value,
        key if identifier::is_identifier_name(key) => format!("{key}: {value}"),
        key => format!("{}: {value}", quote(key)),
    }
}

/// Marks of no width, but for the joiner, which is part of many an emoji.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
        && c != '\u{200d}'
}

/// A string literal.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from("'");
    for c in text.chars() {
        match c {
            '\'' | '\\' => quoted.extend(['\\', c]),
            '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            c if c.is_control() || c.is_whitespace() && c != ' ' || is_invisible(c) => {
                quoted += &format!("\\u{:04x}", c as u32)
            }
            c => quoted.push(c),
        }
    }
    quoted + "'"
}

/// A property read: `.name`, or `['some-name']`.
pub fn member(key: &str) -> String {
    if identifier::is_identifier_name(key) {
        format!(".{key}")
    } else {
        format!("[{}]", quote(key))
    }
}
