//! Reads the package's source for its names, and its test files for their tests.

mod cases;
mod names;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use oxc::ast::AstKind;
use oxc::span::{GetSpan, Span};

use super::JavaScript;
use super::package::{Package, is_source, read_source, roles};
use super::syntax;
use crate::domain::Range;
use crate::language::{Definition, Mention, Outline, Outliner, WrittenTest};
use names::{Name, Names};

/// A larger file is a bundle or a table.
const LARGEST: usize = 2 << 20;

/// Where each line of a text starts.
struct Starts(Vec<u32>);

impl Starts {
    fn of(text: &str) -> Self {
        Self([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect())
    }

    fn range(&self, span: Span) -> Range {
        let [(first, start), (last, end)] =
            [span.start, span.end.max(span.start + 1) - 1].map(|offset| {
                let line = self.0.partition_point(|start| *start <= offset);
                (line as u32, offset - self.0[line - 1])
            });
        [first, start, last, end]
    }
}

/// The whole of each function in a file, with the name of a method.
pub fn function_ranges(file: &Path) -> Vec<Range> {
    let text = read_source(file).unwrap_or_default();
    let starts = Starts::of(&text);
    syntax::parse(&text, true, |tree| {
        let is_function = |kind: &AstKind| match kind {
            AstKind::ObjectProperty(one) => one.value.is_function(),
            AstKind::Function(_)
            | AstKind::ArrowFunctionExpression(_)
            | AstKind::MethodDefinition(_) => true,
            _ => false,
        };
        let all = tree.nodes().map(|node| node.kind()).filter(is_function);
        all.map(|one| starts.range(one.span())).collect()
    })
}

impl Package {
    /// The source that an import leads to, even by an alias that only a tool knows.
    fn source_of(&self, specifier: &str, from: &Path, files: &[&PathBuf]) -> Option<PathBuf> {
        let local = self.dependencies.local.iter().chain([(&self.name, &self.root)]);
        let of_neighbour = local.into_iter().find_map(|(name, folder)| {
            let subpath = specifier
                .strip_prefix(name)
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            self.unbuilt(folder, subpath)
        });
        let by_alias = || {
            let inside =
                ["@/", "~/", "#"].iter().find_map(|start| specifier.strip_prefix(start))?;
            let is_it = |file: &&&PathBuf| {
                let stem = file.with_extension("");
                [&stem, &stem.with_file_name("")][..1 + usize::from(stem.ends_with("index"))]
                    .iter()
                    .any(|one| one.ends_with(Path::new(inside).with_extension("")))
            };
            files.iter().find(is_it).map(|file| file.to_path_buf())
        };
        let found = of_neighbour.or_else(|| self.beside(from, specifier));
        found.or_else(|| self.resolve(specifier, from, true)).or_else(by_alias)
    }

    fn is_of_tests(&self, file: &Path) -> bool {
        self.relative(file).is_some_and(|name| roles::serves_tests(&name))
    }

    fn outline(&self) -> Outline {
        let files = self.tree.all.iter().filter(|file| is_source(file) && !self.is_of_tests(file));
        let files = Vec::from_iter(files.filter(|file| !self.private.is_ignored(file)));
        let read = files.iter().filter_map(|file| {
            let text = read_source(file).ok().filter(|text| text.len() <= LARGEST)?;
            let resolve = |specifier: &str| self.source_of(specifier, file, &files);
            let names = syntax::parse(&text, true, |tree| Names::of(tree, &resolve));
            Some((Rc::from(file.as_path()), (Starts::of(&text), names)))
        });
        join(&read.collect())
    }
}

/// Gives each name the files that may define it.
fn join(files: &HashMap<Rc<Path>, (Starts, Names)>) -> Outline {
    let mut definers = HashMap::<&str, BTreeSet<&Path>>::new();
    for (file, (_, names)) in files {
        for (name, ..) in &names.definitions {
            if let Name::Member(word) = name {
                definers.entry(word).or_default().insert(file);
            }
        }
    }
    let mut closures = HashMap::<PathBuf, Rc<BTreeSet<PathBuf>>>::new();
    let mut closure = |start: &Path| {
        let imported = || {
            let (mut all, mut open) = (BTreeSet::from([start.to_owned()]), vec![start]);
            while let Some(next) = open.pop() {
                let own = files.get(next).into_iter().flat_map(|(_, names)| &names.imports);
                open.extend(own.filter(|one| all.insert(one.to_path_buf())).map(PathBuf::as_path));
            }
            Rc::new(all)
        };
        closures.entry(start.to_owned()).or_insert_with(imported).clone()
    };
    let key = |file: &Path, name: &Name| match name {
        Name::Symbol(number, word) => format!("{}#{number} {word}", file.display()),
        Name::Member(word) => format!("{} {word}", file.display()),
        Name::Module(module) => format!("{} *", module.display()),
    };
    let (mut outline, mut modules) = (Outline::default(), BTreeSet::new());
    for (file, (starts, names)) in files {
        let mention = |name, span| Mention { name, file: file.clone(), range: starts.range(span) };
        outline.definitions.extend(names.definitions.iter().map(|(name, span, is_function)| {
            Definition { mention: mention(key(file, name), *span), is_function: *is_function }
        }));
        for names::Use { member, otherwise, span } in &names.uses {
            let mut keys = Vec::new();
            if let Some((module, word)) = member
                && let Some(all) = definers.get(&**word)
            {
                let near = closure(module.as_deref().unwrap_or(file));
                let own = all.iter().filter(|one| near.contains(**one));
                keys.extend(own.map(|one| key(one, &Name::Member(word.clone()))));
            }
            if keys.is_empty() {
                keys.extend(otherwise.iter().map(|name| key(file, name)));
            }
            outline.uses.extend(keys.into_iter().map(|name| mention(name, *span)));
        }
        modules.extend(&names.imports);
    }
    outline.definitions.extend(modules.into_iter().map(|module| Definition {
        mention: Mention {
            name: key(module, &Name::Module(module.clone())),
            file: module.as_path().into(),
            range: [0, 0, u32::MAX, 0],
        },
        is_function: false,
    }));
    outline
}

impl Outliner for JavaScript {
    fn folders(&self) -> Vec<PathBuf> {
        let Package { top, dependencies, .. } = &self.package;
        let apart = dependencies.local.values().filter(|folder| !folder.starts_with(top));
        [top].into_iter().chain(apart).cloned().collect()
    }

    fn outline(&self) -> Result<Outline> {
        Ok(self.package.outline())
    }

    fn is_of_tests(&self, file: &Path) -> bool {
        self.package.is_of_tests(file)
    }

    fn tests_in(&self, file: &Path, text: &str) -> Vec<WrittenTest> {
        let is_own = |specifier: &str| {
            let source = self.package.source_of(specifier, file, &[]);
            source.is_some_and(|one| {
                !self.package.is_of_tests(&one) && self.package.covered(&one).is_some()
            })
        };
        syntax::parse(text, true, |tree| cases::read(tree, &is_own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names that a chain of uses leads to from a line of `a.js`, in `b.js`.
    fn used_in_b(a: &str, b: &str) -> BTreeSet<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("package.json", "{}"), ("index.js", ""), ("a.js", a), ("b.js", b)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let Outline { uses, .. } = Package::open(folder.path(), None).unwrap().outline();
        let own = uses.iter().filter(|one| one.file.ends_with("b.js"));
        own.filter_map(|one| Some(one.name.split_once("a.js ")?.1.to_owned())).collect()
    }

    #[test]
    fn an_import_uses_only_what_it_names() {
        for (a, b, used) in [
            ("export const x = 1, y = 2;", "import { x as z } from './a.js';", "x"),
            ("export const x = 1, y = 2;", "import * as a from './a.js'; a.y;", "* y"),
            ("export default 1;", "import a from './a.js';", "default"),
            ("exports.x = 1; exports.y = 2;", "const { y } = require('./a');", "y"),
            ("module.exports = () => 1;", "exports.f = require('./a');", "*"),
            ("export const x = 1, y = 2;", "export { x } from './a.js';", "x"),
        ] {
            assert_eq!(Vec::from_iter(used_in_b(a, b)).join(" "), used, "{b}");
        }
    }
}
