//! Takes a file that we printed apart again, so that a later run can keep its tests as they are.

use std::collections::BTreeSet;
use std::path::Path;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression};

use crate::domain::Framework;
use crate::language::js::explore::Module;
use crate::language::js::imports::{Import, What};
use crate::language::js::package::{Entry, Style};
use crate::language::js::repair::BUILT_IN;
use crate::language::js::syntax::{self, Callback, Edit, call_in, quote};
use crate::language::js::{JavaScript, imports};
use crate::language::{Placed, Reopened};

impl JavaScript {
    pub fn is_for_this_runner(&self, file: &Path, text: &str) -> bool {
        file.extension().is_some_and(|ending| ending == self.package.style.extension)
            && syntax::parse(text, self.package.style.typescript, |tree| {
                let bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
                let runner =
                    bindings.map(|(_, one)| one.module).find(|one| imports::is_runner(one));
                runner.as_deref() == super::framework::runner(self.package.style)
            })
    }

    pub fn reopen(&self, source: &str) -> Option<Reopened> {
        syntax::parse(source, self.package.style.typescript, |tree| {
            let case = tree.calls().find(|call| tree.text(&call.callee) == "it.skip")?;
            let Argument::StringLiteral(title) = case.arguments.first()? else { return None };
            let (check, set_up) = Callback::last_of(case)?.statements().split_last()?;
            let checked = tree.text(call_in(check)?.arguments.first()?);
            let call = checked.trim_start_matches("() =>").trim_start_matches("typeof ");
            let words = set_up
                .iter()
                .map(|one| tree.text(one))
                .chain([call])
                .flat_map(str::split_whitespace);
            Some(Reopened {
                source: syntax::apply(source, vec![Edit::replace(&case.callee, "it")]),
                message: title.value.strip_prefix("suspected bug: it ")?.to_owned(),
                reproduction: Vec::from_iter(words).join(" "),
            })
        })
    }

    /// The entry that a file of the suite means by a specifier, whichever runner it was written for.
    fn entry_for(&self, written: &str) -> Option<&Entry> {
        let package = &self.package;
        let is_written = |entry: &&Entry| {
            [false, true].into_iter().any(|esm| {
                Framework::ALL.into_iter().any(|framework| {
                    let style = Style { esm, framework, ..package.style };
                    package.specifier_in(style, &entry.specifier).as_deref() == Some(written)
                })
            })
        };
        package.entries.iter().find(is_written).filter(|_| !BUILT_IN.contains(&written))
    }

    /// What `require` gives of a CommonJS module is its default export to `import`.
    fn converted(&self, import: Import, was_esm: bool) -> Import {
        let (surface, is_esm) = (self.surface(), self.package.style.esm);
        // One that was compiled from an ES module keeps that module's shape.
        let is_compiled = |one: &Module| one.keys.iter().any(|key| key == "__esModule");
        let is_plain = import.module.starts_with("node:")
            || surface
                .modules
                .iter()
                .any(|one| one.specifier == import.module && !is_compiled(one));
        let what = match import.what {
            What::Whole if is_plain && is_esm && !was_esm => What::Default,
            What::Default if is_plain && !is_esm && was_esm => What::Whole,
            same => same,
        };
        Import { what, ..import }
    }

    pub fn read_printed(&self, text: &str) -> Vec<Placed> {
        let style = self.package.style;
        let by_name = |written: &str| {
            let entry = self.entry_for(written);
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
                            .map(|(_, import)| {
                                self.converted(import.clone(), tree.program.source_type.is_module())
                            })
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
