//! How tests are written for the package: runner, module system, language and idiom.

use super::conventions::{has_module_syntax, is_for_other_runner};
use super::scripts::{self, Step};
use super::{Package, is_typescript};
use crate::domain::Framework;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Assertions {
    #[default]
    Node,
    /// From `node:assert/strict`.
    Strict,
    /// The `expect` of Jest and Vitest.
    Expect,
    Chai,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub framework: Framework,
    /// Whether tests are written with `import`.
    pub esm: bool,
    pub typescript: bool,
    pub extension: &'static str,
    pub assertions: Assertions,
    /// Whether `describe` and its kin are imported, and not taken for globals.
    pub imports_runner: bool,
    /// Whether a case is a `test`, and not an `it`.
    pub says_test: bool,
    /// Whether Node's own modules go without `node:`.
    pub bare_builtins: bool,
    /// Whether functions are taken out of what `require` gives.
    pub destructures: bool,
}

impl Framework {
    /// Which of a step's words starts it.
    pub(in crate::language::js) fn place_in(self, step: &Step) -> Option<usize> {
        step.words.iter().position(|word| {
            let name = word.rsplit('/').next().unwrap_or(word).trim_start_matches('_');
            match (self, name.split('.').next().unwrap_or(name)) {
                (Self::Node, name) => name == "--test",
                (Self::Mocha, "ts-mocha") => true,
                (_, program) => program == self.name() && !name.contains(".config"),
            }
        })
    }

    /// By the `test` script, the other scripts, the tests' imports and the dependencies. The
    /// package's come before the workspace's.
    pub(super) fn of(package: &Package) -> Self {
        let mut found = package.manifests().filter_map(|(_, manifest)| {
            let names = manifest["scripts"].as_object().into_iter().flat_map(|all| all.keys());
            let names = std::iter::once("test").chain(names.map(String::as_str));
            let mut steps = names.flat_map(|name| scripts::steps(&manifest, name));
            let scripted = steps
                .find_map(|step| Self::ALL.into_iter().find(|one| one.place_in(&step).is_some()));
            scripted.or(package.conventions.runner).or_else(|| {
                Self::ALL.into_iter().find(|framework| {
                    super::dependencies::declared(&manifest, true)
                        .any(|(name, _)| name == framework.name())
                })
            })
        });
        found.next().unwrap_or_default()
    }
}

impl Style {
    /// `package` knows its own runner, and its entries.
    pub(super) fn of(package: &Package, chosen: Option<Framework>) -> Self {
        let usual = Self::usual(package, chosen.unwrap_or(package.runner));
        let theirs = &package.conventions;
        let is_theirs = usual.framework == package.runner && package.runner_is_known();
        let Some(layout) = theirs.layout.as_ref().filter(|_| is_theirs) else { return usual };
        let is_expect = usual.assertions == Assertions::Expect;
        let counts = [
            (Assertions::Chai, theirs.count(r#"(?s)['"]chai['"].*(\bexpect\(|\.should\b)"#)),
            (
                Assertions::Node,
                theirs.count(r#"(?s)['"](node:)?assert['"]|['"]chai['"].*\bassert[.(]"#),
            ),
            (Assertions::Strict, theirs.count(r#"['"](node:)?assert/strict['"]"#)),
            (Assertions::Expect, if is_expect { theirs.count(r"\bexpect\(") } else { 0 }),
        ];
        let counts = counts.into_iter().rev().filter(|(_, count)| *count > 0);
        let from_runner = format!(
            r#"(?s)\{{[^}}]*\b(it|test|describe)\b[^}}]*\}}\s*(from|= require\()\s*['"]{}['"]"#,
            usual.framework.module()
        );
        let idiom = Self {
            assertions: counts
                .max_by_key(|(_, count)| *count)
                .map_or(usual.assertions, |(one, _)| one),
            imports_runner: usual.framework == Framework::Node
                || 2 * theirs.count(&from_runner) >= theirs.count(""),
            says_test: usual.framework != Framework::Mocha
                && theirs.count(r"(?m)^\s*test[.(]") > theirs.count(r"(?m)^\s*it[.(]"),
            bare_builtins: match ["", "node:"]
                .map(|start| theirs.count(&format!(r#"['"]{start}(assert|fs|path|util)['"/]"#)))
            {
                [0, 0] => usual.bare_builtins,
                [bare, prefixed] => bare > prefixed,
            },
            destructures: 2 * theirs.count(r#"\}\s*=\s*require\(['"]\."#) > theirs.count(""),
            ..usual
        };
        let typescript = layout.extension.ends_with("ts");
        // Tests in JavaScript that take a build would be no guide to one that takes TypeScript.
        if usual.typescript
            && !typescript
            && !theirs.imported.iter().any(|file| is_typescript(file))
        {
            return idiom;
        }
        let esm = typescript || theirs.mostly(has_module_syntax) == Some(true);
        let can_import = esm || package.targets().all(|entry| entry.requirable) && !usual.esm;
        if can_import {
            Self { esm, typescript, extension: layout.extension, ..idiom }
        } else {
            idiom
        }
    }

    /// For a package with no tests to go by.
    fn usual(package: &Package, framework: Framework) -> Self {
        let typescript = package.targets().any(|entry| is_typescript(&entry.file));
        let here = package.is_esm(&package.suite_folder().join("test.js")) == Some(true);
        let first = package.targets().next();
        let module =
            package.manifest["type"] == "module" || first.is_some_and(|one| !one.requirable);
        // Vitest cannot be required.
        let runs_as_esm = module || framework == Framework::Vitest && !typescript;
        let extension = match (typescript, runs_as_esm, here) {
            (true, true, false) => "mts",
            (true, ..) => "ts",
            (false, true, false) => "mjs",
            (false, false, true) => "cjs",
            (false, ..) => "js",
        };
        let is_by_babel = framework == Framework::Jest
            && first
                .and_then(|one| package.read(&one.file).ok())
                .is_some_and(|text| has_module_syntax(&text));
        let has_expect = [Framework::Jest, Framework::Vitest].contains(&framework)
            && package.installed(framework.name()).is_some();
        Self {
            framework,
            esm: runs_as_esm || typescript || is_by_babel,
            typescript,
            extension,
            assertions: if has_expect { Assertions::Expect } else { Assertions::Node },
            // TypeScript knows of no global that it is not told of.
            imports_runner: match framework {
                Framework::Mocha => typescript,
                Framework::Jest => {
                    !typescript || package.installed("@jest/globals").is_some() || !has_expect
                }
                _ => true,
            },
            says_test: false,
            destructures: false,
            // Jest knows the prefix only from version 27.
            bare_builtins: framework == Framework::Jest,
        }
    }

    pub fn jsx_extension(self) -> &'static str {
        if self.typescript { "tsx" } else { "jsx" }
    }

    /// The module that a test imports `describe` and `it` from.
    pub fn runner(self) -> Option<&'static str> {
        self.imports_runner.then(|| self.framework.module())
    }
}

impl Package {
    pub(in crate::language::js) fn targets(&self) -> impl Iterator<Item = &super::Entry> {
        if self.entries.is_empty() { &self.modules } else { &self.entries }.iter()
    }

    /// False where its tests are for a runner that we do not write for, such as AVA.
    pub(in crate::language::js) fn runner_is_known(&self) -> bool {
        self.conventions.mostly(is_for_other_runner) != Some(true)
    }
}
