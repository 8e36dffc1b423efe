//! How the package's own tests are named, placed and written, so that ours can be the same.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::layout::{Layout, Place};
use super::{Package, is_source, is_typescript};
use crate::domain::Framework;
use crate::language::private::keys::pattern;

/// So many files are read, from all over the package.
const MOST_FILES: usize = 60;

/// In bytes.
const LONGEST_SAMPLE: usize = 8000;

/// How an import of a file ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    None,
    /// As the file would be named once built.
    Built,
    Real,
}

/// Each part is what most of the files do. It is empty where there are none.
#[derive(Default)]
pub struct Conventions {
    pub layout: Option<Layout>,
    /// The runner that they import.
    pub runner: Option<Framework>,
    /// The text of some of them.
    texts: Vec<String>,
    pub ending: Option<Ending>,
    /// How an import starts, and the folder that this stands for.
    pub aliases: BTreeMap<String, String>,
    /// What follows the package's name, where they import it by that.
    pub subpaths: BTreeSet<String>,
    /// The package's files that they import.
    pub imported: Vec<PathBuf>,
    pub import_root: bool,
}

/// The modules that a text imports, in either module system.
pub fn specifiers(text: &str) -> impl Iterator<Item = &str> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\b(?:from|import|require\()\s*['"]([^'"\n]+)['"]"#));
    IMPORT.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

pub fn has_cases(text: &str) -> bool {
    static CASE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)(^|[;{]|=>)\s*(await )?(it|test|describe|suite)(\.\w+)*\("));
    CASE.is_match(text)
}

/// Whether it imports a runner that we do not write for.
pub fn is_for_other_runner(text: &str) -> bool {
    const OTHERS: &[&str] = &[
        "ava",
        "tap",
        "tape",
        "uvu",
        "brittle",
        "qunit",
        "bun:test",
        "@japa/runner",
        "@playwright/test",
    ];
    specifiers(text).any(|module| OTHERS.contains(&module))
}

pub fn has_module_syntax(text: &str) -> bool {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\s*(import\s*[\w{*'\x22]|export\s*[\w{*]+\s)|import\.meta")
    });
    SYNTAX.is_match(text)
}

/// The earliest of those that are the most common.
fn most_common<T: PartialEq + Clone>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let all = Vec::from_iter(items);
    let count = |one: &&T| all.iter().filter(|other| other == one).count();
    all.iter().rev().max_by_key(count).cloned()
}

/// Without its extension, and without `/index`.
pub fn module_name(path: &str) -> &str {
    let stem = path.rsplit_once('.').filter(|_| is_source(Path::new(path)));
    let stem = stem.map_or(path, |(stem, _)| stem);
    stem.strip_suffix("/index").unwrap_or(stem)
}

fn ending_of(specifier: &str, file: &Path) -> Ending {
    match Path::new(specifier) {
        written if !is_source(written) => Ending::None,
        written if is_typescript(file) && is_typescript(written) => Ending::Real,
        _ => Ending::Built,
    }
}

impl Conventions {
    pub(super) fn of(package: &Package) -> Self {
        let all = Vec::from_iter(package.existing_tests());
        let spread = all.iter().step_by(all.len() / MOST_FILES + 1);
        let tests = spread.filter_map(|&file| Some((file, package.read(file).ok()?)));
        let tests = Vec::from_iter(tests.filter(|(_, text)| has_cases(text)));
        let sources = Vec::from_iter(package.own_modules().filter_map(|one| package.relative(one)));

        let (mut found, mut endings, mut runners) = (Self::default(), Vec::new(), Vec::new());
        for (test, specifier) in
            tests.iter().flat_map(|(test, text)| specifiers(text).map(move |one| (*test, one)))
        {
            runners.extend(Framework::ALL.into_iter().find(|one| one.module() == specifier));
            if format!("{specifier}/").starts_with(&format!("{}/", package.name)) {
                found.subpaths.insert(specifier[package.name.len()..].to_owned());
            } else if let Some(file) = package.beside(test, specifier) {
                let is_root = specifier.trim_end_matches('/').rsplit('/').all(|part| part == "..")
                    && test.ancestors().nth(specifier.matches("..").count() + 1)
                        == Some(&package.root);
                found.import_root |= is_root;
                if package.covered(&file).is_some() {
                    endings.extend((!is_root).then(|| ending_of(specifier, &file)));
                    found.imported.push(file);
                }
            } else if let Some((alias, folder, source)) = alias_in(specifier, &sources, package) {
                let file = package.root.join(source);
                found.aliases.insert(alias, folder);
                endings.push(ending_of(specifier, &file));
                found.imported.push(file);
            }
        }
        found.runner = most_common(runners);
        found.ending = most_common(endings).or_else(|| ending_in_sources(package));
        let names = tests.iter().filter_map(|(test, _)| package.relative(test));
        let layouts = Vec::from_iter(names.map(|name| Layout::of_test(&name, &sources)));
        let places = || layouts.iter().map(|layout| layout.place.clone());
        found.layout = most_common(places().map(Place::flattened)).and_then(|flat| {
            // A folder inside the tests' own is for one kind of them.
            let is_around = |one: &Place| matches!((one, &flat), (Place::Folder(outer), Place::Folder(inner)) if inner.starts_with(&format!("{outer}/")));
            let flat = places().find(is_around).unwrap_or(flat.clone());
            let mirrors = places().find(|one| *one != flat && one.clone().flattened() == flat);
            let suffix = most_common(layouts.iter().map(|layout| layout.suffix.clone()))?;
            let extension = most_common(layouts.iter().map(|layout| layout.extension))?;
            Some(Layout { place: mirrors.unwrap_or(flat), suffix, extension })
        });
        found.texts = tests.into_iter().map(|(_, text)| text).collect();
        found
    }

    /// What holds for a neighbour too.
    pub(super) fn of_any_package(self) -> Self {
        let Self { layout, runner, texts, ending, .. } = self;
        Self { layout, runner, texts, ending, ..Self::default() }
    }

    /// The longest of them that is quick to format, or else the shortest.
    pub fn sample(&self) -> Option<&String> {
        self.texts
            .iter()
            .min_by_key(|text| (text.len() > LONGEST_SAMPLE, text.len().abs_diff(LONGEST_SAMPLE)))
    }

    /// How many of them have something that matches.
    pub(super) fn count(&self, sign: &str) -> usize {
        let sign = pattern(sign);
        self.texts.iter().filter(|text| sign.is_match(text)).count()
    }

    /// None if there are no tests.
    pub(super) fn mostly(&self, holds: impl Fn(&str) -> bool) -> Option<bool> {
        most_common(self.texts.iter().map(|text| holds(text)))
    }
}

/// For `@/api/user` where there is a `src/api/user.ts`: `@/`, `src/` and that file.
fn alias_in<'a>(
    specifier: &str,
    sources: &'a [String],
    package: &Package,
) -> Option<(String, String, &'a str)> {
    let (first, rest) = specifier.split_once('/').filter(|(first, _)| !first.starts_with('.'))?;
    let is_installed = |name: &str| super::dependencies::installed(&package.root, name).is_some();
    if first.len() > 1 && is_installed(first) {
        return None;
    }
    let fits = sources.iter().filter_map(|source| {
        let folder = module_name(source).strip_suffix(module_name(rest))?;
        (folder.is_empty() || folder.ends_with('/')).then_some((folder, source))
    });
    let (folder, source) = fits.min_by_key(|(folder, _)| folder.len())?;
    Some((format!("{first}/"), folder.to_owned(), source))
}

/// Where the source is compiled, the way in which it imports itself is sure to work.
fn ending_in_sources(package: &Package) -> Option<Ending> {
    let endings = package.own_modules().take(MOST_FILES).flat_map(|source| {
        let text = package.read(source).ok().filter(|text| has_module_syntax(text));
        let imports = specifiers(text.as_deref().unwrap_or("")).filter_map(|specifier| {
            let file = package.beside(source, specifier).filter(|file| is_source(file))?;
            Some(ending_of(specifier, &file))
        });
        Vec::from_iter(imports)
    });
    most_common(endings)
}
