//! The modules that get tests: those that a library's users import, or else each source file.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use regex::Regex;

use super::resolve::targets;
use super::{Package, is_source, is_typescript, roles};
use crate::domain::{Framework, Problem};
use crate::language::private::keys::pattern;

#[derive(Clone, Debug)]
pub struct Entry {
    /// What a candidate test imports.
    pub specifier: String,
    pub file: PathBuf,
    /// Whether Node itself leads from the specifier to the file.
    pub published: bool,
    pub requirable: bool,
}

impl Package {
    pub(super) fn find_entries(&mut self, only: Option<PathBuf>) -> Result<()> {
        self.modules = self.own_modules().map(|file| self.file_entry(file.clone())).collect();
        // A file that only gathers others comes last, so that a function is known by its own file.
        self.modules
            .sort_by_key(|module| module.file.file_stem().is_some_and(|stem| stem == "index"));
        if let Some(file) = only {
            let hint = "name the package's folder, or a JavaScript or TypeScript file";
            ensure!(
                is_source(&file),
                Problem::input(format!("{} is not source code", file.display()), hint)
            );
            self.entries = vec![self.file_entry(file)];
            return Ok(());
        } else if self.is_application() && !self.modules.is_empty() {
            return Ok(());
        }
        self.entries = self.subpaths().iter().filter_map(|subpath| self.entry(subpath)).collect();
        let declared = targets(&self.manifest["exports"])
            .into_iter()
            .chain(targets(&self.manifest["exports"]["."]))
            .chain(self.manifest["main"].as_str())
            .next();
        if self.entries.is_empty()
            && (self.modules.is_empty() || !self.tests_source() && !self.prefers_source)
            && let Some(target) = declared
        {
            let problem = Problem::input(
                format!("cannot load package `{}`", self.name),
                "run `npm run build`, or point `main` at the source",
            );
            return Err(
                anyhow!("{} does not exist", target.trim_start_matches("./")).context(problem)
            );
        }
        ensure!(
            !self.entries.is_empty() || !self.modules.is_empty(),
            Problem::input(
                format!("found no module to test in {}", self.root.display()),
                "name the folder of one package, or one source file"
            )
        );
        Ok(())
    }

    /// It is started, and says nothing of what others would import.
    fn is_application(&self) -> bool {
        let of_library = ["exports", "files", "types", "typings", "module"];
        self.manifest["scripts"]["start"].is_string()
            && of_library.iter().all(|field| self.manifest[field].is_null())
    }

    /// Whether it names an entry for others to import.
    pub(in crate::language::js) fn is_library(&self) -> bool {
        let is_named = ["main", "exports"].iter().any(|field| !self.manifest[field].is_null());
        let is_found = self.entries.iter().any(|entry| entry.published);
        (is_named || is_found) && self.manifest["private"] != true && !self.entries.is_empty()
    }

    /// Whether its tests take the source, and not a build of it.
    fn tests_source(&self) -> bool {
        let (imported, runner) = (&self.conventions.imported, self.runner);
        if imported.is_empty() {
            [Framework::Jest, Framework::Vitest].contains(&runner)
                && self.installed(runner.name()).is_some()
        } else {
            imported.iter().any(|file| self.modules.iter().any(|module| module.file == *file))
        }
    }

    /// Its source files, less tests, scripts, settings, builds and the packages that it holds.
    pub(in crate::language::js) fn own_modules(&self) -> impl Iterator<Item = &PathBuf> {
        self.tree.files.iter().filter(|file| {
            self.covered(file).is_some_and(|name| !roles::is_no_target(&name))
                && !self.private.is_ignored(file)
                && !self.is_nested(file)
        })
    }

    /// Those of its modules that give anything. Any other would only run as it loads.
    pub(in crate::language::js) fn exporting_modules(&self) -> Vec<&Entry> {
        static EXPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bexports?\b"));
        let exports = |one: &&Entry| self.read(&one.file).is_ok_and(|text| EXPORT.is_match(&text));
        self.modules.iter().filter(exports).collect()
    }

    /// Whether it belongs to another package, inside this one.
    pub(in crate::language::js) fn is_nested(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        folders.any(|folder| self.is_package(folder))
    }

    /// The test files that it has apart from the generated suite.
    pub(in crate::language::js) fn existing_tests(&self) -> impl Iterator<Item = &PathBuf> {
        self.tree.files.iter().filter(|file| {
            let name = self.relative(file).unwrap_or_default();
            let is_data =
                name.split(['/', '.']).any(|word| word.starts_with("fixture") || word == "config");
            is_source(file)
                && roles::is_of_tests(&name)
                && !is_data
                && !self.private.is_ignored(file)
                && !self.is_nested(file)
        })
    }

    pub(in crate::language::js) fn entry_named(&self, specifier: &str) -> Option<&Entry> {
        self.entries.iter().chain(&self.modules).find(|entry| entry.specifier == specifier)
    }

    pub(in crate::language::js) fn file_specifier(&self, file: &Path) -> String {
        format!("{}/{}", self.name, self.relative(file).unwrap_or_default())
    }

    fn file_entry(&self, file: PathBuf) -> Entry {
        let requirable = self.is_esm(&file) != Some(true);
        Entry { specifier: self.file_specifier(&file), requirable, file, published: false }
    }

    /// Each is empty, or starts with `/`.
    fn subpaths(&self) -> Vec<String> {
        let mut subpaths = vec![String::new()];
        for (key, value) in self.manifest["exports"].as_object().into_iter().flatten() {
            let Some(subpath) = key.strip_prefix('.').filter(|rest| rest.starts_with('/')) else {
                continue;
            };
            if !subpath.contains('*') {
                subpaths.push(subpath.to_owned());
            }
            for (before, after) in targets(value)
                .iter()
                .filter_map(|target| target.trim_start_matches("./").split_once('*'))
            {
                let files = self.tree.files.iter().filter_map(|file| self.covered(file));
                let names =
                    files.filter(|name| !roles::is_aside(name) && !name.starts_with("bin/"));
                subpaths.extend(names.filter_map(|name| {
                    Some(subpath.replace('*', name.strip_prefix(before)?.strip_suffix(after)?))
                }));
            }
        }
        // A pattern finds nothing in a build that has not been made.
        let named = self.conventions.subpaths.iter().filter(|one| !subpaths.contains(one));
        subpaths.extend(Vec::from_iter(named.cloned()));
        subpaths
    }

    fn entry(&self, subpath: &str) -> Option<Entry> {
        let prefers_import = self.manifest["type"] == "module";
        let find = |esm| self.published(&self.root, &self.name, subpath, esm);
        let built = find(prefers_import).or_else(|| find(!prefers_import));
        let is_taken = |file: &PathBuf| {
            self.conventions.imported.contains(file)
                || self.modules.iter().any(|one| one.file == *file)
                    && !file.with_added_extension("map").is_file()
        };
        let source = || self.unbuilt(&self.root, subpath);
        let preferred = built
            .as_ref()
            .filter(|file| self.tests_source() && !is_taken(file) || self.is_stale(file))
            .and_then(|_| source());
        let published = built.as_ref().is_some_and(|file| {
            !is_typescript(file) && preferred.as_ref().is_none_or(|other| other == file)
        });
        let file = preferred.or(built).or_else(source).filter(|file| is_source(file))?;
        let requirable = self.is_esm(&file) != Some(true) && (!published || find(false).is_some());
        Some(Entry { specifier: format!("{}{subpath}", self.name), file, published, requirable })
    }
}
