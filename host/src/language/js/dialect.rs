//! What a model is told of how the package's tests are written.

use std::collections::BTreeSet;

use super::imports::{self, Import, What};
use super::package::Assertions;
use super::syntax::quote;
use super::{JavaScript, fences};
use crate::domain::{Dialect, Framework};

const CHECK: &str = "Every test calls the function and checks the result with `assert`.";
const IMPORT: &str = "Tests import only the package and Node's own modules.";
const FILES: &str = "No file exists until a test writes it, in a folder from `fs.mkdtempSync`.";

/// For a package with no runner.
pub fn in_language(language: &'static str) -> Dialect {
    Dialect {
        language,
        framework: "mocha",
        rules: vec![CHECK, IMPORT, FILES],
        find_code: fences::find_code,
    }
}

impl JavaScript {
    /// The package's own way to assert, if a test can be validated that way.
    fn assertions(&self) -> Assertions {
        match self.package.style.assertions {
            Assertions::Expect if !self.has_expect() => Assertions::Node,
            own => own,
        }
    }

    /// Mocha stands in for a runner that is not installed, and the printer translates.
    fn framework(&self) -> Framework {
        match self.package.style.framework {
            Framework::Jest | Framework::Vitest if !self.has_expect() => Framework::Mocha,
            own => own,
        }
    }

    pub(super) fn dialect_of_tests(&self) -> Dialect {
        let check = match self.assertions() {
            Assertions::Node | Assertions::Strict => CHECK,
            Assertions::Expect => {
                "Every test calls the function and checks the result with `expect`, and takes no snapshot."
            }
            Assertions::Chai => {
                "Every test calls the function and checks the result with chai's `expect`."
            }
        };
        let has_tools = self.package.depends_on("supertest") || self.lack_for_react().is_none();
        let import = match has_tools {
            true => {
                "Tests import only the package, Node's own modules, and its dev dependencies such as supertest or Testing Library."
            }
            false if check == CHECK => IMPORT,
            false => "Tests import only the package, their tools and Node's own modules.",
        };
        let language = if self.package.style.typescript { "typescript" } else { "javascript" };
        Dialect {
            framework: self.framework().name(),
            rules: vec![check, import, FILES],
            ..in_language(language)
        }
    }

    /// The imports of a test, and a first case left open. `own` leads to its function.
    pub(super) fn opening(&self, own: Import, title: &str) -> String {
        let style = self.package.style;
        let named = |module, name: &str| Import::new(module, What::Named(name.into()), name);
        let assert = |module| {
            Import::new(module, if style.esm { What::Default } else { What::Whole }, "assert")
        };
        let runner = style.runner().filter(|_| self.framework() != Framework::Mocha);
        let case = if style.says_test { "test" } else { "it" };
        let mut all = BTreeSet::from([own]);
        all.extend(
            runner.iter().flat_map(|module| ["describe", case].map(|one| named(module, one))),
        );
        all.extend(match self.assertions() {
            Assertions::Node => Some(assert("node:assert")),
            Assertions::Strict => Some(assert("node:assert/strict")),
            Assertions::Chai => Some(named("chai", "expect")),
            Assertions::Expect => runner.map(|module| named(module, "expect")),
        });
        format!(
            "{}\ndescribe({}, () => {{\n  {case}('",
            imports::print(&all, style.esm),
            quote(title)
        )
    }
}
