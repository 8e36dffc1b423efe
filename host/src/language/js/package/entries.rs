//! The modules that a user of the package can import.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use super::resolve::targets;
use super::{Package, SUITE_FOLDER, Style, is_source, is_typescript};
use crate::domain::Problem;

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
    pub(super) fn find_entries(&self, only: Option<PathBuf>) -> Result<Vec<Entry>> {
        if let Some(file) = only {
            let hint = "name the package's folder, or a JavaScript or TypeScript file";
            ensure!(
                is_source(&file),
                Problem::input(format!("{} is not source code", file.display()), hint)
            );
            return Ok(vec![self.file_entry(file)]);
        }
        let mut entries: Vec<_> =
            self.subpaths().iter().filter_map(|subpath| self.entry(subpath)).collect();
        let declared = targets(&self.manifest["exports"])
            .into_iter()
            .chain(targets(&self.manifest["exports"]["."]))
            .chain(self.manifest["main"].as_str())
            .next();
        if entries.is_empty()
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
        if entries.is_empty() && self.manifest["workspaces"].is_null() {
            entries = self.own_modules().map(|file| self.file_entry(file.clone())).collect();
        }
        if entries.is_empty() {
            bail!(Problem::input(
                format!("found no module to test in {}", self.root.display()),
                "name the folder of one package, or one source file"
            ));
        }
        Ok(entries)
    }

    /// Its source files, less tests, scripts and settings.
    pub(in crate::language::js) fn own_modules(&self) -> impl Iterator<Item = &PathBuf> {
        let aside = ["bin/", "scripts/", "example", "bench", "docs/", "spec/"];
        self.tree.files.iter().filter(move |file| {
            self.covered(file).is_some_and(|name| {
                !aside.iter().any(|start| name.starts_with(start))
                    && !name.contains(".config.")
                    && !name.contains(".spec.")
            })
        })
    }

    /// The test files that it has apart from the generated suite.
    pub(in crate::language::js) fn existing_tests(&self) -> impl Iterator<Item = &PathBuf> {
        self.tree.files.iter().filter(|file| {
            let name = self.relative(file).unwrap_or_default();
            let words: Vec<_> = name.split(['/', '.']).collect();
            let has = |signs: &[&str]| words.iter().any(|word| signs.contains(word));
            is_source(file)
                && has(&["test", "tests", "spec", "__tests__"])
                && !has(&["fixtures", "fixture", "config"])
        })
    }

    fn file_entry(&self, file: PathBuf) -> Entry {
        let specifier = format!("{}/{}", self.name, self.relative(&file).unwrap_or_default());
        Entry { specifier, requirable: self.is_esm(&file) != Some(true), file, published: false }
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
                let names = self.own_modules().filter_map(|file| self.relative(file));
                subpaths.extend(names.filter_map(|name| {
                    Some(subpath.replace('*', name.strip_prefix(before)?.strip_suffix(after)?))
                }));
            }
        }
        subpaths
    }

    fn entry(&self, subpath: &str) -> Option<Entry> {
        let prefers_import = self.manifest["type"] == "module";
        let find = |esm| self.published(&self.root, &self.name, subpath, esm);
        let built = find(prefers_import).or_else(|| find(!prefers_import));
        let published = built.as_ref().is_some_and(|file| !is_typescript(file));
        let file =
            built.or_else(|| self.unbuilt(&self.root, subpath)).filter(|file| is_source(file))?;
        let requirable = self.is_esm(&file) != Some(true) && (!published || find(false).is_some());
        Some(Entry { specifier: format!("{}{subpath}", self.name), file, published, requirable })
    }

    /// What the written suite imports in place of a candidate's specifier.
    pub(in crate::language::js) fn written_specifier(&self, specifier: &str) -> Option<String> {
        self.specifier_in(self.style, specifier)
    }

    pub(in crate::language::js) fn specifier_in(
        &self,
        style: Style,
        specifier: &str,
    ) -> Option<String> {
        let subpath = specifier
            .strip_prefix(&self.name)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        let by_name = !self.manifest["exports"].is_null() && self.manifest["name"].is_string();
        let file = self.resolve(specifier, &self.root, style.esm)?;
        let entry = self.entries.iter().find(|entry| entry.specifier == specifier);
        let published = entry.is_none_or(|entry| entry.published);
        let up = "../".repeat(SUITE_FOLDER.split('/').count());
        Some(match self.relative(&file)? {
            _ if published && by_name => specifier.to_owned(),
            _ if published && subpath.is_empty() && !style.esm => {
                up.trim_end_matches('/').to_owned()
            }
            // TypeScript wants the name that the file would have once built. Jest wants none.
            name if is_typescript(&file) => {
                let (stem, ending) = name.rsplit_once('.')?;
                let bare =
                    style.framework == super::Framework::Jest && self.is_esm(&file) != Some(true);
                if bare {
                    format!("{up}{stem}")
                } else {
                    format!("{up}{stem}.{}", ending.replace("ts", "js").replace('x', ""))
                }
            }
            name => format!("{up}{name}"),
        })
    }
}
