//! Which files a coverage figure is of: all of the package's source, whether or not a test loads it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::JavaScript;
use super::bundles::other_forms;
use super::package::roles::is_aside;
use crate::domain::{Coverage, Event, Progress};
use crate::language::Scope;

/// Folders that hold another form of the source.
const BUILT: &[&str] = &["dist", "build", "out", "umd", "bundles"];

/// Folders that may hold the source or a build of it.
const ROOTS: &[&str] = &["src", "source", "lib", "es", "esm", "cjs"];

/// Empty for a file in none.
fn top_folder(name: &str) -> &str {
    name.split_once('/').map_or("", |(folder, _)| folder)
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The same for `src/a/b.ts`, `lib/a/b.js` and `dist/esm/a/b.mjs`.
fn module_of(mut name: &str) -> &str {
    while BUILT.iter().chain(ROOTS).any(|folder| *folder == top_folder(name)) {
        name = &name[top_folder(name).len() + 1..];
    }
    stem(name)
}

/// Tells the form of the source that tests load from the others that a package holds.
struct Forms<'a> {
    /// Whether they load its build, which no map leads back from.
    by_build: bool,
    stems: HashSet<&'a str>,
    /// The top folders that hold a twin of a loaded file, as a `src` does beside a `lib` that is built from it.
    copies: HashSet<&'a str>,
}

impl<'a> Forms<'a> {
    fn of(loaded: &[&'a str], all: &'a BTreeSet<String>) -> Self {
        let tops = HashSet::<_>::from_iter(loaded.iter().map(|name| top_folder(name)));
        // An `index.js` at the top only leads to the others.
        let nested = loaded.iter().filter(|name| !top_folder(name).is_empty());
        let modules = HashSet::<_>::from_iter(nested.map(|name| module_of(name)));
        let twins = all.iter().filter(|name| modules.contains(module_of(name)));
        Self {
            by_build: !tops.is_empty() && tops.iter().all(|folder| BUILT.contains(folder)),
            stems: loaded.iter().map(|name| stem(name)).collect(),
            copies: twins
                .map(|name| top_folder(name))
                .filter(|top| !top.is_empty() && !tops.contains(top))
                .collect(),
        }
    }

    fn is_another(&self, name: &str) -> bool {
        BUILT.contains(&top_folder(name)) != self.by_build
            || self.copies.contains(top_folder(name))
            || self.stems.contains(stem(name))
    }
}

impl JavaScript {
    /// `loaded` has the files that any test has loaded.
    pub async fn scope(&self, loaded: &Coverage, progress: &Progress) -> Result<Scope> {
        let (package, seen) =
            (&self.package, Vec::from_iter(loaded.shapes().map(|(name, _)| name)));
        let own = package.tree.files.iter().filter(|file| {
            !package.is_one_file || package.entries.iter().any(|entry| entry.file == **file)
        });
        let names = own
            .filter_map(|file| package.covered(file))
            .chain(seen.iter().map(|&name| name.into()));
        let (names, are_named) = self.counted(names.collect(), progress).await?;

        let forms = Forms::of(&seen, &names);
        let is_source = |name: &str| {
            let file = package.root.join(name);
            !is_aside(name)
                && !forms.is_another(name)
                && (forms.by_build || !package.private.is_ignored(&file))
                && !package.is_nested(&file)
        };
        let files = loaded.blank().only(|name| names.contains(name));
        let mut scope = Scope { files, ..Scope::default() };
        let others = names.iter().filter(|name| loaded.shape(name).is_none());
        let mut others = Vec::from_iter(others.filter(|name| are_named || is_source(name)));
        if package.is_library() && !are_named && !others.is_empty() {
            let read = |name: &str| package.read(&package.root.join(name)).unwrap_or_default();
            let texts = others.iter().map(|name| read(name));
            let mut copies = other_forms(seen.iter().map(|name| read(name)), texts).into_iter();
            others.retain(|_| copies.next() != Some(true));
        }
        for name in others {
            match self.blank(&package.root.join(name)).await? {
                Ok(blank) => {
                    let blank = blank.only(|source| loaded.shape(source).is_none());
                    scope.unloaded.extend((blank.statements().total > 0).then(|| name.clone()));
                    scope.files.add(&blank);
                }
                Err(why) => scope.unread.push(format!("{name}: {why}")),
            }
        }
        Ok(scope)
    }

    /// Its counters, all at zero.
    async fn blank(&self, file: &Path) -> Result<Result<Coverage, String>> {
        let text = match self.package.read(file) {
            Ok(text) => text,
            Err(error) => return Ok(Err(error.to_string())),
        };
        self.compile_file(file, true).await?;
        let blank = self.coverage([&vec![(file.to_owned(), Vec::new())]]);
        if blank.is_empty()
            && let Err(why) = self.compile_text(file, &text, true).await?
        {
            let why = why.replace(&format!("{}: ", file.display()), "");
            return Ok(Err(why.lines().next().unwrap_or_default().to_owned()));
        }
        Ok(Ok(blank))
    }

    /// Those that the package's coverage settings allow, and whether they name them.
    async fn counted(
        &self,
        names: BTreeSet<String>,
        progress: &Progress,
    ) -> Result<(BTreeSet<String>, bool)> {
        let package = &self.package;
        let request = json!({ "root": package.root, "manifest": package.manifest.as_object().cloned().unwrap_or_default(), "runner": package.framework().name(), "files": names });
        let why = match self
            .recall_or(&request, self.ask_compiler::<(BTreeSet<_>, _)>(json!({ "scope": request })))
            .await?
        {
            Ok(counted) if !counted.0.is_empty() || names.is_empty() => return Ok(counted),
            Ok(_) => "they leave no file".to_owned(),
            Err(why) => why,
        };
        progress(Event::Note(format!("The package's coverage settings are passed over: {why}")));
        Ok((names, false))
    }
}
