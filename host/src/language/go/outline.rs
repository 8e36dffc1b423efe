//! Has the helper read the source for its names, and test files for their tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::Go;
use crate::language::{Outline, Outliner, WrittenTest};

impl Outliner for Go {
    fn folders(&self) -> Vec<PathBuf> {
        self.toolbox.local.clone()
    }

    fn outline(&self) -> Result<Outline> {
        let folders = BTreeSet::from_iter(self.packages.iter().flat_map(|one| &one.linked));
        self.helper.ask("outline", json!({ "folders": folders }))
    }

    fn is_of_tests(&self, file: &Path) -> bool {
        file.to_string_lossy().ends_with("_test.go") || file.iter().any(|name| name == "testdata")
    }

    fn tests_in(&self, _: &Path, text: &str) -> Vec<WrittenTest> {
        self.helper.ask("tests", json!({ "source": text })).unwrap_or_default()
    }
}
