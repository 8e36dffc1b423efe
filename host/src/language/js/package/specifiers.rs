//! How a test file imports the package's modules, and which module such an import means.

use std::path::Path;

use super::conventions::{Ending, module_name};
use super::{Framework, Package, is_typescript, roles};
use crate::domain::text::path_between;

/// As an import gives it.
fn path_from(folder: &Path, to: &Path) -> String {
    match path_between(folder, to) {
        path if path.starts_with("..") => path.display().to_string(),
        path if path.as_os_str().is_empty() => ".".to_owned(),
        path => format!("./{}", path.display()),
    }
}

impl Package {
    /// Whether an import may end in `.ts`, as it must where Node strips the types itself.
    fn allows_real_endings(&self) -> bool {
        let flags = ["allowImportingTsExtensions", "rewriteRelativeImportExtensions"];
        let settings = self.read(&self.root.join("tsconfig.json"));
        settings.is_ok_and(|text| flags.iter().any(|flag| text.contains(flag)))
    }

    /// What a test at `file` imports in place of a candidate's specifier.
    pub(in crate::language::js) fn written_specifier(
        &self,
        file: &Path,
        specifier: &str,
    ) -> Option<String> {
        let subpath = specifier
            .strip_prefix(&self.name)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        let (style, theirs, folder) = (self.style, &self.conventions, file.parent()?);
        let module = self.resolve(specifier, &self.root, style.esm)?;
        let (name, entry) = (self.relative(&module)?, self.entry_named(specifier));
        let published = entry.map_or(!roles::serves_tests(&name), |entry| entry.published);
        let is_public = entry.is_none() || self.entries.iter().any(|one| one.file == module);
        let has_own_name = !self.manifest["exports"].is_null() && self.manifest["name"].is_string();
        let by_name = match theirs.imported.len() {
            0 => !theirs.subpaths.is_empty() || published && has_own_name,
            _ => !theirs.subpaths.is_empty() && !theirs.imported.contains(&module),
        };
        if by_name && is_public && specifier != self.file_specifier(&module) {
            return Some(specifier.to_owned());
        }
        let usual_root = theirs.imported.is_empty() && !style.esm;
        if published && subpath.is_empty() && (theirs.import_root || usual_root) {
            return Some(path_from(folder, &self.root));
        }
        // TypeScript wants the name that the file would have once built. Jest wants none.
        let is_bare = style.framework == Framework::Jest && self.is_esm(&module) != Some(true);
        let usual = match is_typescript(&module) {
            true if is_bare => Ending::None,
            true if style.framework == Framework::Node && self.allows_real_endings() => {
                Ending::Real
            }
            _ => Ending::Built,
        };
        // Node's own `import` guesses no ending, and it stands in for a runner that is not installed.
        let lacks_runner = matches!(style.framework, Framework::Jest | Framework::Vitest)
            && self.installed(style.framework.name()).is_none();
        let is_strict = self.is_esm(&module) == Some(true)
            && (published && theirs.imported.is_empty() || lacks_runner && !is_typescript(&module));
        let (stem, extension) = name.rsplit_once('.')?;
        let ended =
            match theirs.ending.filter(|one| !is_strict || *one == Ending::Real).unwrap_or(usual) {
                Ending::None if extension.starts_with(['m', 'c']) && !is_typescript(&module) => {
                    name.clone()
                }
                Ending::None if name.contains('/') => module_name(&name).to_owned(),
                Ending::None => stem.to_owned(),
                Ending::Built if is_typescript(&module) => {
                    format!("{stem}.{}", extension.replace("ts", "js").replace('x', ""))
                }
                Ending::Built | Ending::Real => name.clone(),
            };
        let aliased = theirs.aliases.iter().filter_map(|(alias, start)| {
            Some(format!("{alias}{}", ended.strip_prefix(start.as_str())?))
        });
        let relative = match path_from(folder, &self.root.join(&ended)) {
            // As a bare dot, it could be taken for the package.
            here if here == "." || here == ".." => format!("{here}/index"),
            path => path,
        };
        let is_near = relative.matches("../").count() < 2;
        Some(aliased.min_by_key(String::len).filter(|_| !is_near).unwrap_or(relative))
    }

    /// The reverse, whichever runner and conventions the test was written for.
    pub(in crate::language::js) fn candidate_specifier(
        &self,
        file: &Path,
        written: &str,
    ) -> Option<String> {
        let mut aliased = self.conventions.aliases.iter().filter_map(|(alias, start)| {
            let path = format!("./{start}{}", written.strip_prefix(alias.as_str())?);
            self.beside(&self.root.join("any"), &path)
        });
        let module = self.beside(file, written).or_else(|| aliased.next())?;
        let is_meant = |entry: &&super::Entry| {
            entry.file == module
                || self.resolve(&entry.specifier, &self.root, !self.style.esm).as_ref()
                    == Some(&module)
        };
        let mut entries = self.entries.iter().chain(&self.modules);
        let is_helper = || self.relative(&module).is_some_and(|name| roles::serves_tests(&name));
        let of_entry = entries.find(is_meant).map(|entry| entry.specifier.clone());
        of_entry.or_else(|| is_helper().then(|| self.file_specifier(&module)))
    }
}
