//! Takes a file that we printed apart again, so that a later run can keep its tests as they are.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression};

use crate::language::Placed;
use crate::language::js::repair::BUILT_IN;
use crate::language::js::syntax::{self, Callback, Edit, call_in, quote};
use crate::language::js::{JavaScript, imports};

impl JavaScript {
    pub fn is_for_this_runner(&self, text: &str) -> bool {
        syntax::parse(text, self.package.style.typescript, |tree| {
            let bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
            let runner = bindings.map(|(_, one)| one.module).find(|one| imports::is_runner(one));
            runner.as_deref() == super::framework::runner(self.package.style)
        })
    }

    pub fn read_printed(&self, text: &str) -> Vec<Placed> {
        let style = self.package.style;
        let entries = &self.package.entries;
        let by_name = |written: &str| {
            let entry = entries.iter().find(|entry| {
                self.package.written_specifier(&entry.specifier).as_deref() == Some(written)
            });
            let of_node = || BUILT_IN.contains(&written).then(|| format!("node:{written}"));
            entry.map(|entry| entry.specifier.clone()).or_else(of_node)
        };
        syntax::parse(
            &respecify(&text.replace("\r\n", "\n"), style.typescript, by_name),
            style.typescript,
            |tree| {
                let top = imports::read(tree)
                    .into_iter()
                    .filter(|statement| tree.parent(statement.id).as_program().is_some());
                let bindings: Vec<_> = top
                    .flat_map(|statement| statement.bindings)
                    .filter(|(_, import)| !imports::is_runner(&import.module))
                    .collect();
                let mut tests = Vec::new();
                for call in tree.program.body.iter().filter_map(call_in) {
                    let (Some(Argument::StringLiteral(group)), Some(callback)) =
                        (call.arguments.first(), Callback::last_of(call))
                    else {
                        continue;
                    };
                    for block in callback.statements() {
                        let symbols: Vec<_> = tree
                            .names_in(block.node_id())
                            .filter_map(|name| tree.symbol(name))
                            .collect();
                        let used: BTreeSet<_> = bindings
                            .iter()
                            .filter(|(symbol, _)| symbols.contains(symbol))
                            .map(|(_, import)| import.clone())
                            .collect();
                        let source =
                            format!("{}\n{}\n", imports::print(&used, style.esm), tree.text(block));
                        tests.push(Placed { group: group.value.to_string(), source });
                    }
                }
                tests
            },
        )
    }
}

/// Changes the modules that a text imports, wherever it does so.
pub fn respecify(
    source: &str,
    typescript: bool,
    change: impl Fn(&str) -> Option<String>,
) -> String {
    let edits = syntax::parse(source, typescript, |tree| {
        let literals = tree.nodes().filter_map(|node| match node.kind() {
            AstKind::CallExpression(call) => call.common_js_require(),
            AstKind::ImportDeclaration(declaration) => Some(&declaration.source),
            AstKind::ImportExpression(oxc::ast::ast::ImportExpression {
                source: Expression::StringLiteral(literal),
                ..
            }) => Some(&**literal),
            _ => None,
        });
        literals
            .filter_map(|literal| Some(Edit::replace(literal, quote(&change(&literal.value)?))))
            .collect()
    });
    syntax::apply(source, edits)
}
