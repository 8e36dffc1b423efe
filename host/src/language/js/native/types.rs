//! Checks a TypeScript suite with the package's own `tsc`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::REHEARSAL_LIMIT;
use super::copy::Copy;
use crate::domain::text::shell_word;
use crate::language::js::JavaScript;
use crate::language::js::package::{SUITE_FOLDER, is_declaration};

/// A test often passes a value of the wrong type on purpose.
const EXCUSE: &str = "@ts-expect-error: the declared types do not allow this";

impl JavaScript {
    /// Marks the lines of tests that break the declared types. Gives an error that is left, if any.
    pub async fn check_types(&self, files: &mut [(PathBuf, String)]) -> Result<Option<String>> {
        let package = &self.package;
        if files.is_empty()
            || !package.style.typescript
            || !package.root.join("tsconfig.json").is_file()
            || !self.is_installed("typescript")
        {
            return Ok(None);
        }
        let copy = Copy::of(self)?;
        for (path, text) in files.iter() {
            copy.write(path.strip_prefix(&package.root)?, text)?;
        }
        let declarations = package
            .tree
            .files
            .iter()
            .filter(|file| is_declaration(file))
            .filter_map(|file| package.relative(file));
        let options = json!({ "noEmit": true, "composite": false, "incremental": false, "emitDeclarationOnly": false, "rootDir": "/" });
        let config = json!({ "extends": "./tsconfig.json", "compilerOptions": options, "include": [SUITE_FOLDER], "exclude": [], "files": Vec::from_iter(declarations) });
        copy.write("tsconfig.suite.json", &config.to_string())?;
        let output = shell_word(&copy.top.join("report").display().to_string());
        copy.run(
            self,
            &format!("tsc --pretty false -p tsconfig.suite.json >{output}"),
            REHEARSAL_LIMIT,
        )
        .await?;
        let report = copy.read("report").unwrap_or_default();

        let mut left = None;
        for (path, text) in files {
            // As in `test/generated/a.test.ts(7,20): error TS2345: …`.
            let start = format!("{}(", package.relative(path).unwrap_or_default());
            let errors = report.lines().filter_map(|error| {
                Some((error.strip_prefix(&start)?.split_once(',')?.0.parse().ok()?, error))
            });
            let errors: BTreeMap<usize, &str> = errors.collect();
            // With a module or the runner's names missing, the rest would be noise.
            let (annotated, outside) =
                self.annotate(text, errors.keys().map(|&line| (line, EXCUSE.to_owned())).collect());
            match outside.first() {
                Some(line) => left = left.or(Some(errors[line].to_owned())),
                None => *text = annotated,
            }
        }
        Ok(left)
    }
}
