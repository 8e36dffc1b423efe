//! Takes a file that we printed apart again, so that a later run can keep its tests as they are.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, CallExpression, Expression, Statement};
use oxc::semantic::SymbolId;
use oxc::span::GetSpan;

use super::fixtures::{self, Kind};
use crate::language::js::explore::Module;
use crate::language::js::imports::{Import, What};
use crate::language::js::package::{Assertions, is_source, is_typescript};
use crate::language::js::repair::{BUILT_IN, with_assert};
use crate::language::js::syntax::{self, Callback, Edit, Tree, call_in, quote};
use crate::language::js::{JavaScript, imports, jsx};
use crate::language::{Placed, Reader, Reopened};

fn groups<'a>(tree: &Tree<'a>) -> impl Iterator<Item = &'a CallExpression<'a>> {
    tree.program
        .body
        .iter()
        .filter(|one| fixtures::kind_of(tree, one).is_none())
        .filter_map(call_in)
}

impl JavaScript {
    /// The lines of each test in a printed file, and its whole title.
    pub(in crate::language::js) fn tests_by_line(
        &self,
        text: &str,
    ) -> Vec<(RangeInclusive<usize>, String)> {
        let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
        let title = |call: &CallExpression| syntax::title_of(call).unwrap_or_default();
        syntax::parse(text, self.package.style.typescript, |tree| {
            let tests = groups(tree).flat_map(|group| {
                let blocks = Callback::last_of(group).into_iter().flat_map(|all| all.statements());
                blocks.filter_map(call_in).map(move |test| {
                    (
                        line(test.span.start)..=line(test.span.end),
                        format!("{} {}", title(group), title(test)),
                    )
                })
            });
            tests.collect()
        })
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
}

impl Reader for JavaScript {
    fn suite(&self) -> (Option<PathBuf>, Vec<PathBuf>) {
        (Some(self.package.suite_folder()), self.package.scattered_suite())
    }

    fn is_test_file(&self, file: &Path) -> bool {
        is_source(file) && file.is_file()
    }

    fn is_for_this_runner(&self, file: &Path, text: &str) -> bool {
        let style = self.package.style;
        let is_in_folder = file.starts_with(self.package.suite_folder());
        let is_named_well = match file.extension().filter(|_| is_in_folder) {
            Some(extension) => extension == style.extension || extension == style.jsx_extension(),
            None => is_typescript(file) == style.typescript,
        };
        is_named_well
            && syntax::parse(text, style.typescript, |tree| {
                let bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
                match bindings.map(|(_, one)| one).find(Import::is_given) {
                    Some(import) => import.module == style.framework.module(),
                    None => !style.imports_runner,
                }
            })
    }

    fn suspend(&self, source: &str, message: &str, comment: &str) -> Option<String> {
        syntax::parse(source, self.package.style.typescript, |tree| {
            let (case, callback) = tree.cases().next()?;
            let edits = vec![
                Edit::replace(&case.callee, "it.skip"),
                Edit::replace(
                    case.arguments.first()?,
                    quote(&format!("suspected bug: it {message}")),
                ),
                Edit::insert(callback.block?.span.start + 1, format!("\n{comment}")),
            ];
            Some(syntax::apply(source, edits))
        })
    }

    fn reopen(&self, source: &str) -> Option<Reopened> {
        syntax::parse(source, self.package.style.typescript, |tree| {
            let case = tree.calls().find(|call| tree.text(&call.callee) == "it.skip")?;
            let title = syntax::title_of(case)?;
            let (check, set_up) = Callback::last_of(case)?.statements().split_last()?;
            let calls =
                tree.inside(check.node_id()).filter_map(|node| node.kind().as_call_expression());
            let expect = calls.into_iter().find(|call| call.callee.is_specific_id("expect"));
            let checked = expect.or(call_in(check)).and_then(|call| call.arguments.first());
            let checked = checked.map_or(tree.text(check), |one| tree.text(one));
            let call = checked.trim_start_matches("() =>").trim_start_matches("typeof ");
            let words = set_up
                .iter()
                .map(|one| tree.text(one))
                .chain([call])
                .flat_map(str::split_whitespace);
            Some(Reopened {
                source: syntax::apply(source, vec![Edit::replace(&case.callee, "it")]),
                message: title.strip_prefix("suspected bug: it ")?.to_owned(),
                reproduction: Vec::from_iter(words).join(" "),
            })
        })
    }

    fn read_printed(&self, file: &Path, text: &str) -> Vec<Placed> {
        let style = self.package.style;
        let by_name = |written: &str| {
            let of_node = BUILT_IN
                .contains(&written.trim_end_matches("/strict"))
                .then(|| format!("node:{written}"));
            of_node.or_else(|| self.package.candidate_specifier(file, written))
        };
        syntax::parse(
            &respecify(&jsx::lower(&text.replace("\r\n", "\n")), style.typescript, by_name),
            style.typescript,
            |tree| {
                let top = imports::read(tree)
                    .into_iter()
                    .filter(|statement| tree.parent(statement.id).as_program().is_some());
                let bindings: Vec<_> = top
                    .flat_map(|statement| statement.bindings)
                    .filter(|(_, import)| !import.is_given())
                    .collect();
                let mut tests = Vec::new();
                for call in groups(tree) {
                    let (Some(group), Some(callback)) =
                        (syntax::title_of(call), Callback::last_of(call))
                    else {
                        continue;
                    };
                    for block in callback.statements() {
                        let (around, symbols) = fixtures_of(tree, block);
                        let used: BTreeSet<_> = bindings
                            .iter()
                            .filter(|(symbol, _)| symbols.contains(symbol))
                            .map(|(_, import)| {
                                self.converted(import.clone(), tree.program.source_type.is_module())
                            })
                            .collect();
                        let is_test = tree.text(block).starts_with("test(")
                            || tree.text(block).starts_with("test.");
                        let block = tree.text(block).replacen("test", "it", usize::from(is_test));
                        let source =
                            format!("{}\n{around}{block}\n", imports::print(&used, style.esm));
                        // After a change of runner, there may be no `expect`.
                        let source = if style.assertions == Assertions::Expect {
                            source
                        } else {
                            with_assert(&source, style)
                        };
                        tests.push(Placed { group: group.clone(), source });
                    }
                }
                tests
            },
        )
    }
}

/// The statements at the top of its file that a test may need, and the symbols that they and it use.
fn fixtures_of(tree: &Tree, test: &Statement) -> (String, Vec<SymbolId>) {
    let uses = |one: &Statement| {
        Vec::from_iter(tree.names_in(one.node_id()).filter_map(|name| tree.symbol(name)))
    };
    let is_import =
        |one: &Statement| imports::read(tree).iter().any(|import| import.id == one.node_id());
    let all = tree.program.body.iter().filter_map(|one| Some((fixtures::kind_of(tree, one)?, one)));
    let mut left = Vec::from_iter(all.filter(|(_, one)| !is_import(one)));
    let (mut symbols, mut taken) = (uses(test), Vec::new());
    while let Some(place) = left.iter().position(|(kind, one)| {
        let mut declared =
            tree.inside(one.node_id()).filter_map(|node| node.kind().as_binding_identifier());
        matches!(kind, Kind::Mock | Kind::Undoing)
            || declared.any(|name| symbols.contains(&name.symbol_id()))
    }) {
        let (_, one) = left.remove(place);
        symbols.extend(uses(one));
        taken.push(one);
    }
    taken.sort_by_key(|one| one.span().start);
    (taken.iter().map(|one| format!("{}\n\n", tree.text(*one))).collect(), symbols)
}

/// Changes the modules that a text imports, wherever it does so.
pub fn respecify(
    source: &str,
    typescript: bool,
    change: impl Fn(&str) -> Option<String>,
) -> String {
    let edits = syntax::parse(source, typescript, |tree| {
        let literals = tree.nodes().filter_map(|node| match node.kind() {
            AstKind::CallExpression(call) => match call.arguments.first() {
                Some(Argument::StringLiteral(module))
                    if ["vi.mock", "jest.mock"].contains(&tree.text(&call.callee)) =>
                {
                    Some(&**module)
                }
                _ => call.common_js_require(),
            },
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
