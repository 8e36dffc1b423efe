//! Which files a coverage figure is of: all of the package's source, whether or not a test loads it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::JavaScript;
use crate::domain::{Coverage, Event, Progress};
use crate::language::Scope;

/// Folders that hold another form of the source.
const BUILT: &[&str] = &["dist", "build", "out", "umd", "bundles"];

/// How the paths start of code that is no part of the package itself.
const ASIDE: &[&str] = &[
    "scripts/",
    "tools/",
    "example",
    "demo",
    "bench",
    "perf",
    "doc/",
    "docs/",
    "website/",
    "vendor/",
    "gulpfile.",
    "gruntfile.",
];

/// Parts of the paths of tests and settings.
const NO_SOURCE: &[&str] = &[
    "config",
    "conf",
    "spec",
    "test",
    "tests",
    "fixtures",
    "__mocks__",
    "stories",
    "bench",
    "min",
];

fn is_built(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, _)| BUILT.contains(&folder))
}

/// The same for `src/a/b.ts`, `lib/a/b.js` and `lib/a/b.mjs`.
fn module_of(name: &str) -> &str {
    let is_top = |folder| {
        BUILT.contains(&folder) || ["src", "source", "lib", "es", "esm", "cjs"].contains(&folder)
    };
    let mut inside = name;
    while let Some((_, rest)) = inside.split_once('/').filter(|(folder, _)| is_top(*folder)) {
        inside = rest;
    }
    inside.split('.').next().unwrap_or(inside)
}

fn is_aside(name: &str) -> bool {
    let name = name.to_lowercase();
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", &name));
    // `config.js` and `config/` are the application's own, where `vite.config.js` is a tool's.
    let folders = folders.split('/').filter(|folder| !folder.starts_with("conf"));
    ASIDE.iter().any(|start| name.starts_with(start))
        || folders.chain(file.split('.').skip(1)).any(|part| NO_SOURCE.contains(&part))
}

impl JavaScript {
    /// `loaded` has the files that any test has loaded.
    pub async fn scope(&self, loaded: &Coverage, progress: &Progress) -> Result<Scope> {
        let package = &self.package;
        let own = package.tree.files.iter().filter(|_| !package.is_one_file);
        let names = own.filter_map(|file| package.covered(file)).chain(loaded.0.keys().cloned());
        let (names, are_named) = self.counted(names.collect(), progress).await?;

        // A package whose tests load its build is measured by that, and any other by its source.
        let by_build = !loaded.0.is_empty() && loaded.0.keys().all(|name| is_built(name));
        let top = |name: &str| name.split_once('/').map(|(folder, _)| folder.to_owned());
        let loaded_tops = HashSet::<_>::from_iter(loaded.0.keys().map(|name| top(name)));
        let modules = HashSet::<_>::from_iter(loaded.0.keys().map(|name| module_of(name)));
        // A folder of twins, such as `src` beside a `lib` that is built from it, is a copy throughout.
        let twins = names.iter().filter(|name| modules.contains(module_of(name)));
        let copies = twins
            .filter_map(|name| top(name))
            .map(Some)
            .filter(|folder| !loaded_tops.contains(folder));
        let copies = HashSet::<_>::from_iter(copies.filter(|folder| {
            folder.as_deref() != Some("src") || loaded_tops.iter().any(Option::is_some)
        }));
        let is_source = |name: &str| {
            let file = package.root.join(name);
            let stem = name.split('.').next().unwrap_or(name);
            let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != package.root);
            is_built(name) == by_build
                && !is_aside(name)
                && !copies.contains(&top(name))
                && !loaded.0.keys().any(|other| other.split('.').next() == Some(stem))
                && (by_build || !package.private.is_ignored(&file))
                && !folders.any(|folder| package.is_package(folder))
        };

        let mut scope = Scope { files: loaded.blank(), ..Scope::default() };
        scope.files.0.retain(|name, _| names.contains(name));
        let others = names.iter().filter(|name| !loaded.0.contains_key(*name));
        for name in others.filter(|name| are_named || is_source(name)) {
            match self.blank(&package.root.join(name)).await? {
                Ok(mut blank) => {
                    blank.0.retain(|source, _| !loaded.0.contains_key(source));
                    scope.unloaded.extend((!blank.0.is_empty()).then(|| name.clone()));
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
        if blank.0.is_empty()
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
        let why = match self.ask_compiler::<(BTreeSet<_>, _)>(json!({ "scope": request })).await? {
            Ok(counted) if !counted.0.is_empty() || names.is_empty() => return Ok(counted),
            Ok(_) => "they leave no file".to_owned(),
            Err(why) => why,
        };
        progress(Event::Warning(format!("the package's coverage settings are passed over: {why}")));
        Ok((names, false))
    }
}
