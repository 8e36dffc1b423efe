//! Takes a file's tests apart, each with the groups around it and the set-up that it needs of them.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::Statement;
use oxc::span::{GetSpan, Span};

use super::syntax::{Callback, Chain, Tree, call_in, calls_one_of, is_test, quote, title_of};

/// One statement, with the comments that go with it.
#[derive(Clone, Default)]
pub struct Part {
    pub text: String,
    pub span: Span,
    /// None for a statement that is there for its effect, such as a hook.
    pub declares: Option<Vec<String>>,
    /// The names that it takes from around it.
    pub uses: BTreeSet<String>,
    /// The same for statements that differ only in how a formatter has written them.
    pub gist: String,
}

/// A `describe`, less its tests.
#[derive(Clone, Default)]
pub struct Frame {
    /// Empty for set-up that belongs to the group of the test's function.
    pub title: String,
    pub set_up: Vec<Part>,
}

/// A case, a table of cases or a loop that defines some.
#[derive(Clone, Default)]
pub struct Nest {
    /// The outermost first.
    pub frames: Vec<Frame>,
    pub test: Part,
    /// A computed one is shown as a template would hold it.
    pub title: String,
}

pub fn gist(text: &str) -> String {
    text.replace('"', "'").replace([' ', '\n', '\t', ';', ',', '(', ')'], "")
}

pub fn describe(title: &str, body: &str) -> String {
    format!("describe({}, () => {{\n{body}\n}});", quote(title))
}

/// A blank line stands between all but short declarations.
pub fn print_set_up(parts: &[Part]) -> String {
    let is_short = |part: &Part| part.declares.is_some() && !part.text.contains('\n');
    let runs = parts.chunk_by(|one, next| is_short(one) && is_short(next));
    runs.map(|run| String::from_iter(run.iter().map(|one| one.text.clone() + "\n")) + "\n")
        .collect()
}

impl Part {
    pub fn of(tree: &Tree, statement: &Statement) -> Self {
        let bare = Self::bare(tree, statement);
        let (before, after) = comments(tree, bare.span);
        Self { text: format!("{before}{}{after}", bare.text), ..bare }
    }

    /// Without its comments.
    pub fn bare(tree: &Tree, statement: &Statement) -> Self {
        let (span, scoping) = (statement.span(), tree.semantic.scoping());
        let is_outer = |symbol| !span.contains_inclusive(scoping.symbol_span(symbol));
        let names = tree.names_in(statement.node_id());
        let uses = names.filter(|name| tree.symbol(name).is_none_or(is_outer));
        let code = tree.text(statement);
        let is_open = !code.ends_with(';')
            && matches!(
                statement,
                Statement::ExpressionStatement(_) | Statement::VariableDeclaration(_)
            );
        Self {
            text: format!("{code}{}", if is_open { ";" } else { "" }),
            span,
            declares: declared_by(statement),
            uses: uses.map(|name| name.name.to_string()).collect(),
            gist: gist(code),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.declares.iter().flatten()
    }
}

/// Those on the lines right above a statement, and one at the end of its last line.
fn comments<'a>(tree: &Tree<'a>, span: Span) -> (&'a str, &'a str) {
    let (all, between) = (&tree.program.comments, |from, to| tree.text(&Span::new(from, to)));
    let (above, below) = all.split_at(all.partition_point(|one| one.span.end <= span.start));
    let mut start = span.start;
    for comment in above.iter().rev() {
        let (gap, ahead) = (between(comment.span.end, start), between(0, comment.span.start));
        let is_alone = ahead.trim_end_matches([' ', '\t']).ends_with('\n') || ahead.is_empty();
        if !is_alone || !gap.trim().is_empty() || gap.matches('\n').count() > 1 {
            break;
        }
        start = comment.span.start;
    }
    let next = below.iter().find(|one| one.span.start >= span.end).filter(|one| {
        one.is_line() && between(span.end, one.span.start).trim_matches([' ', '\t']).is_empty()
    });
    (between(start, span.start), next.map_or("", |one| between(span.end, one.span.end)))
}

fn declared_by(statement: &Statement) -> Option<Vec<String>> {
    let names = match statement {
        Statement::VariableDeclaration(all) => {
            all.declarations.iter().flat_map(|one| one.id.get_binding_identifiers()).collect()
        }
        Statement::ImportDeclaration(import) => {
            import.specifiers.as_ref()?.iter().map(|one| one.local()).collect()
        }
        other => Vec::from_iter(other.as_declaration()?.id()),
    };
    Some(names.into_iter().map(|name| name.name.to_string()).collect())
}

/// Each of these that acts, and each declaration that is `wanted`, by those or from the start.
pub fn needed(parts: &[Part], wanted: &mut BTreeSet<String>) -> Vec<Part> {
    let mut is_taken = vec![false; parts.len()];
    while let Some(next) = (0..parts.len()).find(|&at| {
        let part = &parts[at];
        !is_taken[at] && (part.declares.is_none() || part.names().any(|one| wanted.contains(one)))
    }) {
        is_taken[next] = true;
        wanted.extend(parts[next].uses.iter().cloned());
    }
    let taken = Vec::from_iter(parts.iter().zip(is_taken).filter(|(_, is_taken)| *is_taken));
    wanted.retain(|name| !taken.iter().any(|(part, _)| part.names().any(|own| own == name)));
    taken.into_iter().map(|(part, _)| part.clone()).collect()
}

/// The tests among these statements. Their set-up is that of a frame with no title.
pub fn nests<'a>(tree: &Tree<'a>, statements: &[&'a Statement<'a>]) -> Vec<Nest> {
    let calls = |one: &Statement| {
        tree.inside(one.node_id()).filter_map(|node| node.kind().as_call_expression())
    };
    // A helper that defines cases is set-up, and a call of it is a test.
    let helpers = statements.iter().filter(|one| calls(one).any(is_test));
    let helpers = Vec::from_iter(helpers.filter_map(|one| declared_by(one)).flatten());
    let defines_tests = |one: &&'a Statement<'a>| {
        !one.is_declaration()
            && calls(one).any(|call| {
                is_test(call) || helpers.iter().any(|name| call.callee.is_specific_id(name))
            })
    };
    let is_stray = |one: &&'a Statement<'a>| {
        let name = call_in(one).map(|call| Chain::of(&call.callee).name());
        matches!(name, Some("assert" | "expect" | "describe" | "xit" | "xdescribe"))
            || matches!(one, Statement::EmptyStatement(_))
    };
    let (tests, others): (Vec<_>, Vec<_>) = statements.iter().copied().partition(defines_tests);
    let set_up = others.into_iter().filter(|one| !is_stray(one)).map(|one| Part::of(tree, one));
    let set_up = Vec::from_iter(set_up);

    let mut all = Vec::new();
    for statement in tests {
        let group = call_in(statement).filter(|call| calls_one_of(call, &["describe"]));
        let group = group.and_then(|call| title_of(call).zip(Callback::last_of(call)));
        match group.filter(|(_, body)| body.block.is_some()) {
            Some((title, body)) => {
                let mut inner = nests(tree, &Vec::from_iter(body.statements()));
                inner.iter_mut().for_each(|nest| nest.frames[0].title = title.clone());
                all.extend(inner);
            }
            None => all.push(Nest::of(tree, statement)),
        }
    }
    for nest in &mut all {
        let set_up = needed(&set_up, &mut nest.uses());
        nest.frames.insert(0, Frame { title: String::new(), set_up });
    }
    all
}

/// The names that a test inside these frames takes from around them.
pub fn uses(frames: &[Frame], test: &Part) -> BTreeSet<String> {
    let mut wanted = test.uses.clone();
    frames.iter().rev().for_each(|frame| _ = needed(&frame.set_up, &mut wanted));
    wanted
}

impl Nest {
    fn of<'a>(tree: &Tree<'a>, statement: &'a Statement<'a>) -> Self {
        let first = tree.inside(statement.node_id()).find_map(|node| match node.kind() {
            AstKind::CallExpression(call) if Callback::last_of(call).is_some() => {
                let is_group = Chain::of(&call.callee).name() == "describe";
                (is_test(call) || is_group).then_some(call)
            }
            _ => None,
        });
        let title = first.and_then(|call| {
            let computed = tree.text(call.arguments.first()?);
            title_of(call).or_else(|| match computed.strip_prefix('`') {
                Some(template) => Some(template.trim_end_matches('`').to_owned()),
                None => Some(format!("${{{computed}}}")),
            })
        });
        Self {
            frames: Vec::new(),
            test: Part::of(tree, statement),
            title: title.unwrap_or_default(),
        }
    }

    pub fn uses(&self) -> BTreeSet<String> {
        uses(&self.frames, &self.test)
    }

    /// With no empty frame that has no title, and with neighbours that have none joined.
    pub fn tidied(mut self) -> Self {
        self.frames.retain(|frame| !frame.title.is_empty() || !frame.set_up.is_empty());
        self.frames.dedup_by(|inner, outer| {
            let is_hidden = |name| {
                let mut parts = outer.set_up.iter();
                parts.any(|one| one.uses.contains(name) || one.names().any(|own| own == name))
            };
            let joins = inner.title.is_empty()
                && outer.title.is_empty()
                && !inner.set_up.iter().flat_map(Part::names).any(is_hidden);
            if joins {
                outer.set_up.append(&mut inner.set_up);
            }
            joins
        });
        self
    }

    /// Those of its groups and its own.
    pub fn whole_title(&self) -> String {
        let titles = self.frames.iter().map(|frame| &*frame.title).chain([&*self.title]);
        Vec::from_iter(titles.filter(|title| !title.is_empty())).join(" ")
    }

    pub fn print(&self) -> String {
        self.frames.iter().rev().fold(self.test.text.clone(), |inner, frame| {
            describe(&frame.title, &(print_set_up(&frame.set_up) + &inner))
        })
    }
}
