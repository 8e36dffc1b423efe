//! Prints tests as one file of the suite, and reads such a file back into its tests.

mod fixtures;
mod framework;
mod group;
mod idiom;
mod merge;
mod polish;
mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use oxc::span::{GetSpan, Span};

use super::imports::{Import, What};
use super::native::JsxRuntime;
use super::package::layout::Place;
use super::syntax::{self, Edit, quote};
use super::{JavaScript, imports, jsx, nest};
use crate::language::{Placed, Printed, Printer};
pub(super) use fixtures::{Fixtures, Kind as FixtureKind, kind_of as fixture_kind};
use group::Group;
pub(super) use merge::merge;

impl JavaScript {
    pub(super) fn title_of(&self, source: &str) -> String {
        syntax::parse(source, self.package.style.typescript, |tree| {
            let nests = nest::nests(tree, &Vec::from_iter(&tree.program.body));
            nests.into_iter().next().map(|nest| nest.title).unwrap_or_default()
        })
    }

    pub(super) fn retitled(&self, source: &str, title: &str) -> Option<String> {
        syntax::parse(source, self.package.style.typescript, |tree| {
            let (call, _) = tree.cases().find(|(call, _)| syntax::title_of(call).is_some())?;
            Some(syntax::apply(source, vec![Edit::replace(&call.arguments[0], quote(title))]))
        })
    }
}

#[async_trait(?Send)]
impl Printer for JavaScript {
    fn suite_file(&self, source: &str) -> (String, String) {
        // A function that a dependency has made goes with the package's first module.
        let (layout, first) = (self.layout(), self.package.targets().next());
        let first = first.and_then(|one| self.package.relative(&one.file));
        let first = first.filter(|_| matches!(layout.place, Place::Beside(_)));
        let (stem, ending) = layout.file(if source.is_empty() {
            first.as_deref().unwrap_or("index")
        } else {
            source
        });
        let theirs = self.package.root.join(format!("{stem}{ending}")).with_extension("");
        let is_twin =
            |file: &PathBuf| file.with_extension("").as_os_str().eq_ignore_ascii_case(&theirs);
        let is_taken = self.package.tree.files.iter().any(is_twin);
        let stem = if is_taken { stem + ".generated" } else { stem };
        let is_begun = self.package.root.join(format!("{stem}{ending}")).exists();
        match self.jsx().filter(|_| !is_begun && self.package.is_of_react(source)) {
            Some(_) => (stem, format!("{}.{}", layout.suffix, self.package.style.jsx_extension())),
            None => (stem, ending),
        }
    }

    /// One for the whole package, where the tests of its first module go.
    fn suspects_file(&self, _source: &str) -> (String, String) {
        let first = self.package.modules.first().and_then(|one| self.package.relative(&one.file));
        let top = first.as_deref().and_then(|name| name.split_once('/')).map(|(top, _)| top);
        let layout = self.layout();
        let top = top.filter(|_| matches!(layout.place, Place::Beside(_))).unwrap_or(".");
        layout.file(format!("{top}/suspected-bugs.js").trim_start_matches("./"))
    }

    fn skip(&self) -> &'static str {
        ".skip"
    }

    /// With its assertions as the package's own tests write them.
    fn restyle(&self, source: &str) -> String {
        idiom::restyle(source, self.package.style)
    }

    fn standalone(&self, source: &str) -> String {
        self.as_from_root(&self.restyle(source))
    }

    /// The tests of a group stay together, and groups stand in the order of their first tests.
    fn draft(&self, file: &Path, tests: &[Placed]) -> Printed {
        let style = self.package.style;
        let (mut imports, blocks) =
            merge(tests.iter().map(|test| test.source.as_str()), style.typescript);
        let (mut groups, mut places, mut fixtures) =
            (Vec::new(), BTreeMap::new(), Fixtures::default());
        for (number, (test, block)) in tests.iter().zip(blocks).enumerate() {
            let place = *places.entry(&test.group).or_insert_with(|| {
                groups.push((&test.group, Vec::new()));
                groups.len() - 1
            });
            let block = fixtures.take(&block, style.typescript);
            let nests = syntax::parse(&block, style.typescript, |tree| {
                nest::nests(tree, &Vec::from_iter(&tree.program.body))
            });
            groups[place].1.extend(nests.into_iter().map(|nest| (number, nest)));
        }
        let mut titles = vec![String::new(); tests.len()];
        let groups = groups
            .into_iter()
            .map(|(title, tests)| Group::of(title, tests).print("", &mut titles, style.typescript));
        let body = format!("{}\n{}\n", fixtures.print(), Vec::from_iter(groups).join("\n\n"));
        let body = framework::translate(&body, style, &mut imports);
        let is_for_jsx = file.extension().is_some_and(|one| one == style.jsx_extension());
        let body = match self.jsx().filter(|_| is_for_jsx) {
            Some(runtime) => with_elements(&body, runtime, &mut imports),
            None => body,
        };
        let rewrite = |specifier: &str| match specifier.strip_prefix("node:") {
            Some(bare) if style.bare_builtins && bare != "test" => Some(bare.to_owned()),
            _ => self.package.written_specifier(file, specifier),
        };
        let homes = &self.surface().homes;
        let imports = Vec::from_iter(imports.into_iter().map(|import| {
            let home = homes.get(&(import.module.clone(), import.what.clone()));
            Import { module: home.cloned().unwrap_or(import.module), ..import }
        }));
        let renders = imports.iter().any(|import| import.module.starts_with("@testing-library/"));
        let pragma = self.page_pragma().filter(|_| renders).unwrap_or_default();
        let leaders = self.leaders_of(imports.iter().map(|import| import.module.as_str()));
        let leaders = imports::print_leaders(
            leaders.into_iter().map(|leader| rewrite(&leader).unwrap_or(leader)),
            style.esm,
        );
        let imports = imports.into_iter().map(|import| Import {
            module: rewrite(&import.module).unwrap_or(import.module),
            ..import
        });
        let text = format!(
            "{pragma}{leaders}{}{}",
            imports::print(&imports.collect(), style.esm),
            read::respecify(&body, style.typescript, rewrite)
        );
        Printed { text, titles }
    }

    async fn format(&self, file: &Path, source: &str) -> Result<String> {
        let key = (file.to_owned(), source.to_owned());
        if let Some(known) = self.formatted.borrow().get(&key) {
            return Ok(known.clone());
        }
        let text = self.polish(file, source).await?;
        self.formatted.borrow_mut().insert(key, text.clone());
        Ok(text)
    }

    fn essence(&self, source: &str) -> String {
        syntax::parse(&self.restyle(source), self.package.style.typescript, |tree| {
            let tests = tree.program.body.iter().filter(|one| fixture_kind(tree, one).is_none());
            let nests = nest::nests(
                tree,
                &Vec::from_iter(tests.filter(|one| !one.is_module_declaration())),
            );
            let parts = nests.iter().flat_map(|nest| {
                nest.frames.iter().flat_map(|frame| &frame.set_up).chain([&nest.test])
            });
            let spans = Vec::from_iter(parts.map(|part| part.span));
            let names = tree.calls().filter(|call| syntax::is_test(call)).flat_map(|call| {
                let title = call.arguments.first().map(GetSpan::span);
                title.into_iter().chain([syntax::Chain::of(&call.callee).root.span()])
            });
            let names = Vec::from_iter(names);
            let is_in = |spans: &[Span], own| spans.iter().any(|one| one.contains_inclusive(own));
            let tokens = tree
                .nodes()
                .filter(|node| is_in(&spans, node.span()) && !is_in(&names, node.span()))
                .filter(|node| node.kind().as_parenthesized_expression().is_none())
                .map(|node| match node.kind() {
                    oxc::ast::AstKind::StringLiteral(text) => quote(&text.value),
                    oxc::ast::AstKind::NumericLiteral(number) => number.value.to_string(),
                    oxc::ast::AstKind::BooleanLiteral(truth) => truth.value.to_string(),
                    oxc::ast::AstKind::RegExpLiteral(pattern) => tree.text(pattern).to_owned(),
                    oxc::ast::AstKind::TemplateElement(part) => part.value.raw.to_string(),
                    kind => kind.debug_name().into_owned(),
                });
            crate::domain::text::digest(tokens)
        })
    }
}

/// The body of a file in JSX. Its imports become those that this needs.
fn with_elements(body: &str, runtime: JsxRuntime, imports: &mut BTreeSet<Import>) -> String {
    let raised = jsx::raise(body);
    if raised != body {
        syntax::parse(&raised, true, |tree| {
            let is_used = |one: &Import| tree.globals().any(|name| name.name == *one.local);
            imports.retain(|one| one.module != "react" || is_used(one));
        });
        if runtime == JsxRuntime::Classic && imports.iter().all(|one| one.local != "React") {
            imports.insert(Import::new("react", What::Whole, "React"));
        }
    }
    raised
}
