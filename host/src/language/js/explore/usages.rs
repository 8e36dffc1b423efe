//! Mines calls of the package's functions from its docs and its existing tests.

use std::collections::{BTreeSet, HashMap};

use oxc::ast::AstKind;
use oxc::semantic::NodeId;
use oxc::span::GetSpan;

use super::Module;
use crate::language::js::fences;
use crate::language::js::imports::{self, What};
use crate::language::js::package::{Package, is_typescript};
use crate::language::js::syntax::{self, Chain, Tree};

const MOST_LINES: usize = 20;
const MOST_BYTES: usize = 1200;
const MOST_USAGES: usize = 5;
const MOST_FILES: usize = 300;

struct Usage {
    /// The name before the function's own, if any.
    owner: String,
    from_tests: bool,
    code: String,
}

/// By the name that is called.
#[derive(Default)]
pub struct Usages(HashMap<String, Vec<Usage>>);

impl Usages {
    pub fn mine(package: &Package, modules: &[Module]) -> Self {
        let mut usages = Self::default();
        let is_doc = |name: &str| {
            (name.ends_with(".md") || name.ends_with(".markdown"))
                && !["change", "history", "release"].iter().any(|log| name.starts_with(log))
        };
        let mut docs: Vec<_> = package
            .tree
            .files
            .iter()
            .filter_map(|file| Some((package.relative(file)?.to_lowercase(), file)))
            .filter(|(name, _)| is_doc(name))
            .collect();
        docs.sort_by_key(|(name, _)| !name.starts_with("readme"));
        for text in docs.iter().take(MOST_FILES).filter_map(|(_, file)| package.read(file).ok()) {
            for block in fences::code_blocks(&text.replace("\r\n", "\n"), true) {
                // Docs often mix calls with their output, and then single lines may still parse.
                if !usages.add(&block, true, false, modules) {
                    block.lines().for_each(|line| {
                        _ = usages.add(line.trim_start_matches("> "), true, false, modules)
                    });
                }
            }
        }
        for file in package.existing_tests().take(MOST_FILES) {
            if let Ok(text) = package.read(file) {
                usages.add(&text.replace("\r\n", "\n"), is_typescript(file), true, modules);
            }
        }
        usages
    }

    /// Whether the code parsed.
    fn add(&mut self, code: &str, typescript: bool, from_tests: bool, modules: &[Module]) -> bool {
        syntax::parse(code, typescript, |tree| {
            let bindings: Vec<_> =
                imports::read(tree).into_iter().flat_map(|statement| statement.bindings).collect();
            for node in tree.nodes() {
                let callee = match node.kind() {
                    AstKind::CallExpression(call)
                        if !matches!(call.callee, oxc::ast::ast::Expression::CallExpression(_)) =>
                    {
                        &call.callee
                    }
                    AstKind::NewExpression(new) => &new.callee,
                    _ => continue,
                };
                let chain = Chain::of(callee);
                // The docs may import a function under another name than ours.
                let imported = bindings
                    .iter()
                    .map(|(_, import)| import)
                    .find(|import| chain.words.is_empty() && import.local == chain.name());
                let name = match imported.map(|import| {
                    (&import.what, modules.iter().find(|module| module.specifier == import.module))
                }) {
                    Some((What::Named(name), _)) => name,
                    Some((_, Some(module))) => &module.binding,
                    _ => chain.last(),
                };
                let known = self.0.entry(name.to_owned()).or_default();
                if known.len() < 4 * MOST_USAGES
                    && let Some(code) = excerpt(tree, node.id(), from_tests)
                    && known.iter().all(|usage| usage.code != code)
                {
                    let owner = chain.words.iter().rev().nth(1).copied().unwrap_or(chain.name());
                    known.push(Usage { owner: owner.to_owned(), from_tests, code });
                }
            }
            tree.error.as_ref().is_none_or(|error| !error.fatal)
        })
    }

    /// The best first.
    pub fn of(&self, owner: &str, name: &str) -> Vec<String> {
        let mut found: Vec<_> = self.0.get(name).into_iter().flatten().collect();
        found.sort_by_key(|usage| (usage.from_tests, !usage.owner.eq_ignore_ascii_case(owner)));
        found.into_iter().take(MOST_USAGES).map(|usage| usage.code.clone()).collect()
    }
}

/// The whole example if it is short, or else the statement of the call with what that needs.
fn excerpt(tree: &Tree, call: NodeId, from_tests: bool) -> Option<String> {
    let short = |code: &str| {
        (code.len() <= MOST_BYTES && code.lines().count() <= MOST_LINES)
            .then(|| code.trim().to_owned())
    };
    if from_tests {
        let case = tree
            .ancestors(call)
            .find_map(|kind| kind.as_call_expression().filter(|call| syntax::is_case(call)))?;
        return short(tree.text(case));
    }
    if let Some(whole) = short(tree.source) {
        return Some(whole);
    }
    let statement_of =
        |offset: u32| tree.program.body.partition_point(|statement| statement.span().end <= offset);
    let mut needed = BTreeSet::new();
    let mut left = vec![statement_of(tree.span(call).start)];
    while let Some(index) = left.pop() {
        if needed.insert(index)
            && let Some(statement) = tree.program.body.get(index)
        {
            let symbols = tree.names_in(statement.node_id()).filter_map(|name| tree.symbol(name));
            left.extend(
                symbols
                    .map(|symbol| statement_of(tree.semantic.scoping().symbol_span(symbol).start)),
            );
        }
    }
    let statements =
        needed.into_iter().filter_map(|index| tree.program.body.get(index)).map(|statement| {
            // A comment after a call is usually its result.
            let rest = tree.source[statement.span().end as usize..].lines().next().unwrap_or("");
            format!(
                "{}{}",
                tree.text(statement),
                if rest.trim_start().starts_with("//") { rest } else { "" }
            )
        });
    short(&statements.collect::<Vec<_>>().join("\n"))
}
