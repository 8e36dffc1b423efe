//! Takes a file that we printed apart again, so that a later run can keep its tests as they are.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression};
use oxc::span::{GetSpan, Span};

use super::fixtures;
use crate::language::js::explore::Module;
use crate::language::js::imports::{Import, What};
use crate::language::js::nest::{self, Nest, Part};
use crate::language::js::package::{Assertions, is_source, is_typescript};
use crate::language::js::repair::{BUILT_IN, with_assert};
use crate::language::js::syntax::{self, Callback, Chain, Edit, Tree, call_in, quote};
use crate::language::js::{JavaScript, imports, jsx};
use crate::language::{Placed, Reader, Reopened};

/// The tests of a printed file. The first frame of each is its function's group.
fn nests(tree: &Tree) -> Vec<Nest> {
    let groups = tree.program.body.iter().filter(|one| fixtures::kind_of(tree, one).is_none());
    let mut all = nest::nests(tree, &Vec::from_iter(groups.filter(|one| call_in(one).is_some())));
    all.iter_mut().for_each(|nest| _ = nest.frames.remove(0));
    all.retain(|nest| !nest.frames.is_empty());
    all
}

impl JavaScript {
    /// The lines of each test in a printed file and of its set-up, with its whole title.
    pub(in crate::language::js) fn tests_by_line(
        &self,
        text: &str,
    ) -> Vec<(RangeInclusive<usize>, String)> {
        let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
        let all = syntax::parse(text, self.package.style.typescript, nests);
        let parts = all.iter().flat_map(|nest| {
            let set_up = nest.frames.iter().flat_map(|frame| &frame.set_up);
            set_up.chain([&nest.test]).map(|part| (part.span, nest.whole_title()))
        });
        parts.map(|(span, title)| (line(span.start)..=line(span.end), title)).collect()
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
            let case = tree.calls().find(|call| syntax::is_test(call))?;
            let body = Callback::last_of(case)?;
            let edits = vec![
                Edit::replace(Chain::of(&case.callee).root, "it.skip"),
                Edit::replace(
                    case.arguments.first()?,
                    quote(&format!("suspected bug: it {message}")),
                ),
                Edit::replace(
                    &body.body,
                    format!("{{\n{comment}\n{}\n}}", body.inner_text(tree).trim()),
                ),
            ];
            Some(syntax::apply(source, edits))
        })
    }

    fn reopen(&self, source: &str) -> Option<Reopened> {
        syntax::parse(source, self.package.style.typescript, |tree| {
            let is_skip = |one: &&Span| ["it.skip", "test.skip"].contains(&tree.text(*one));
            let skip = *Vec::from_iter(tree.nodes().map(GetSpan::span)).iter().find(is_skip)?;
            let case = tree.calls().find(|call| call.span.start == skip.start)?;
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
                source: syntax::apply(source, vec![Edit::replace(&skip, "it")]),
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
                let top = Vec::from_iter(top);
                let bindings = top.iter().flat_map(|one| &one.bindings).map(|(_, import)| import);
                let bindings = Vec::from_iter(bindings.filter(|import| !import.is_given()));
                let fixtures = tree.program.body.iter().filter(|one| {
                    fixtures::kind_of(tree, one).is_some()
                        && top.iter().all(|import| import.id != one.node_id())
                });
                let fixtures = Vec::from_iter(fixtures.map(|one| Part::bare(tree, one)));
                let place = |mut nest: Nest| {
                    let (group, mut names) =
                        (std::mem::take(&mut nest.frames[0].title), nest.uses());
                    let around = nest::needed(&fixtures, &mut names).into_iter();
                    let around = String::from_iter(around.map(|one| one.text + "\n\n"));
                    let used = bindings.iter().filter(|import| names.contains(&import.local));
                    let was_esm = tree.program.source_type.is_module();
                    let used = used.map(|import| self.converted((*import).clone(), was_esm));
                    let imports = imports::print(&used.collect(), style.esm);
                    let source = format!("{imports}\n{around}{}\n", nest.tidied().print());
                    // After a change of runner, there may be no `expect`.
                    let has_expect = self.has_expect() || style.assertions == Assertions::Expect;
                    Placed {
                        group,
                        source: if has_expect { source } else { with_assert(&source, style) },
                    }
                };
                nests(tree).into_iter().map(place).collect()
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
