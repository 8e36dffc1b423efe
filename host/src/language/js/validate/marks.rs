//! Marks a test's assertions, so that its run shows which of them held. Lines keep their numbers.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::span::{GetSpan, Span};

use super::assertions::{self, Site};
use super::mistakes;
use crate::language::js::assertion::Assertion;
use crate::language::js::imports;
use crate::language::js::syntax::{self, Callback, Chain, Edit, Tree};

#[derive(Clone, Copy)]
pub struct Facts {
    pub asserts: bool,
    /// Whether any assertion can depend on the package.
    pub tells: bool,
    /// Whether anything in it could swallow a failure.
    pub catches: bool,
}

pub struct Marked {
    pub source: String,
    pub esm: bool,
    pub facts: Facts,
}

/// `esm` is None to go by the syntax. The error is a syntax error.
pub fn mark(source: &str, typescript: bool, esm: Option<bool>) -> Result<Marked, String> {
    syntax::parse(source, typescript, |tree| {
        if let Some(error) = &tree.error {
            return Err(error.describe(source));
        }
        let esm = esm.unwrap_or(tree.program.source_type.is_module());
        let (asserts, sites) = assertions::find(tree);
        let facts = Facts { asserts, tells: !sites.is_empty(), catches: catches(tree) };
        let mut edits = use_running_interface(tree);
        edits.extend(mistakes::edits(tree));
        if esm {
            let start = tree
                .program
                .hashbang
                .as_ref()
                .map_or(0, |line| (line.span.end + 1).min(source.len() as u32));
            edits.push(Edit::insert(start, "__testwright.loaded();"));
        }
        // That a promise is there says nothing of what it gives.
        for one in tree
            .calls()
            .filter_map(Assertion::of)
            .filter(|one| ["ok", "assert"].contains(&one.verb))
        {
            edits.insert(0, Edit::insert(one.actual.span().start, "__testwright.truthy("));
            edits.push(Edit::insert(one.actual.span().end, ")"));
        }
        for (number, site) in sites.into_iter().enumerate() {
            match site {
                Site::Around(Span { start, end, .. }) => edits.extend([
                    Edit::insert(start, format!("__testwright.site({number}, ")),
                    Edit::insert(end, ")"),
                ]),
                Site::At(offset) => {
                    edits.push(Edit::insert(offset, format!("__testwright.site({number});")))
                }
            }
        }
        Ok(Marked { source: syntax::apply(source, edits), esm, facts })
    })
}

/// A test that runs under our mocha with nothing else changed, and whether it is an ES module.
pub fn adapt(source: &str, typescript: bool, esm: Option<bool>) -> (String, bool) {
    syntax::parse(source, typescript, |tree| {
        let esm = esm.unwrap_or(tree.program.source_type.is_module());
        (syntax::apply(source, use_running_interface(tree)), esm)
    })
}

fn catches(tree: &Tree) -> bool {
    tree.nodes().any(|node| match node.kind() {
        AstKind::TryStatement(_) => true,
        AstKind::CallExpression(call) => match Chain::of(&call.callee).last() {
            "catch" | "allSettled" | "any" | "race" | "finally" => true,
            "then" => call.arguments.len() > 1,
            _ => false,
        },
        _ => false,
    })
}

/// Whatever runner a file imports `describe` and `it` from, it gets those of the running mocha,
/// and a context where it takes one.
fn use_running_interface(tree: &Tree) -> Vec<Edit> {
    let mut edits = Vec::new();
    let calls = tree.calls().filter(|call| syntax::calls_one_of(call, &imports::INTERFACE[1..]));
    for Callback { span, .. } in
        calls.filter_map(Callback::last_of).filter(|one| one.takes_context(tree))
    {
        edits.push(Edit::insert(span.start, "__testwright.mocha.withContext("));
        edits.push(Edit::insert(span.end, ")"));
    }
    for statement in imports::read(tree) {
        if statement.bindings.is_empty()
            || !statement.bindings.iter().all(|(_, import)| imports::is_runner(&import.module))
        {
            continue;
        }
        let span = tree.span(statement.id);
        let lines = statement.bindings.into_iter().map(|(_, import)| match &import.what {
            imports::What::Named(name) => {
                format!("const {} = __testwright.mocha{};", import.local, syntax::member(name))
            }
            _ if import.module == "node:test" => format!(
                "const {} = Object.assign(__testwright.mocha.it, __testwright.mocha);",
                import.local
            ),
            _ => format!("const {} = __testwright.mocha;", import.local),
        });
        let breaks = "\n".repeat(tree.text(&span).matches('\n').count());
        edits.push(Edit::replace(
            &span,
            lines.collect::<BTreeSet<_>>().into_iter().collect::<String>() + &breaks,
        ));
    }
    edits
}
