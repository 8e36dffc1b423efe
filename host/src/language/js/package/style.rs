//! How the package's tests are written: runner, module system and language.

use super::{Package, is_typescript, read_manifest};
use crate::domain::Framework;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub framework: Framework,
    /// Whether tests are written with `import`.
    pub esm: bool,
    pub typescript: bool,
    pub extension: &'static str,
}

impl Framework {
    pub(in crate::language::js) fn is_run_by(self, script: &str) -> bool {
        let word = if self == Self::Node { "--test" } else { self.name() };
        script
            .split([' ', '/', '"', ';', '&'])
            .any(|part| part.trim_start_matches('_').trim_end_matches(".js") == word)
    }

    /// By the `test` script, then the other scripts, then the dependencies, then the workspace's.
    fn of(package: &Package) -> Self {
        let all = Self::ALL;
        let of_workspace = read_manifest(&package.top).ok().flatten();
        let manifests = std::iter::once(package.manifest.clone()).chain(of_workspace);
        let mut found = manifests.filter_map(|manifest| {
            let scripts =
                manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.values());
            let scripts = std::iter::once(&manifest["scripts"]["test"])
                .chain(scripts)
                .filter_map(|script| script.as_str());
            let scripted = scripts
                .flat_map(|script| {
                    all.into_iter().filter(move |framework| framework.is_run_by(script))
                })
                .next();
            scripted.or_else(|| {
                all.into_iter().find(|framework| {
                    super::dependencies::declared(&manifest, true)
                        .any(|(name, _)| name == framework.name())
                })
            })
        });
        found.next().unwrap_or_default()
    }
}

impl Style {
    pub(super) fn of(package: &Package, chosen: Option<Framework>) -> Self {
        let framework = chosen.unwrap_or_else(|| Framework::of(package));
        let typescript = package.entries.iter().any(|entry| is_typescript(&entry.file));
        let here = package.is_esm(&package.suite_folder().join("test.js")) == Some(true);
        let module = package.manifest["type"] == "module"
            || package.entries.first().is_some_and(|entry| !entry.requirable);
        // Vitest cannot be required.
        let runs_as_esm = module || framework == Framework::Vitest && !typescript;
        let extension = match (typescript, runs_as_esm, here) {
            (true, true, false) => "mts",
            (true, ..) => "ts",
            (false, true, false) => "mjs",
            (false, false, true) => "cjs",
            (false, ..) => "js",
        };
        Self { framework, esm: runs_as_esm || typescript, typescript, extension }
    }
}
