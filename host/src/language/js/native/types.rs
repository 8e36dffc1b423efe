//! Checks a TypeScript suite with the package's own `tsc`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::copy::Copy;
use super::{REHEARSAL_LIMIT, last_words};
use crate::domain::text::{clip, shell_word};
use crate::language::Unchecked;
use crate::language::js::JavaScript;
use crate::language::js::package::{SUITE_FOLDER, is_declaration};
use crate::sandbox::Report;

/// A test often passes a value of the wrong type on purpose.
const EXCUSE: &str = "@ts-expect-error: the declared types do not allow this";

impl JavaScript {
    /// Marks the lines of tests that break the declared types. Gives an error that the
    /// package's own `tsc` would still report, if any.
    pub async fn check_types(
        &self,
        files: &mut [(PathBuf, String)],
    ) -> Result<Result<Option<String>, Unchecked>> {
        let package = &self.package;
        if files.is_empty()
            || !package.style.typescript
            || !package.root.join("tsconfig.json").is_file()
            || !self.is_installed("typescript")
        {
            return Ok(Ok(None));
        }
        let copy = Copy::of(self)?;
        let declarations = package
            .tree
            .files
            .iter()
            .filter(|file| is_declaration(file))
            .filter_map(|file| package.relative(file));
        let options = json!({ "noEmit": true, "composite": false, "incremental": false, "emitDeclarationOnly": false, "rootDir": "/" });
        let config = json!({ "extends": "./tsconfig.json", "compilerOptions": options, "include": [SUITE_FOLDER], "exclude": [], "files": Vec::from_iter(declarations) });
        copy.write("tsconfig.suite.json", &config.to_string())?;
        let mut report = self.compile_suite(&copy, files).await?;
        let lacks_node = report.as_ref().is_ok_and(|report| report.contains("error TS2591"));
        // From TypeScript 6, Node's types count only where something asks for them.
        if lacks_node && self.is_installed("@types/node") {
            for (_, text) in files.iter_mut() {
                let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
                text.insert_str(0, &format!("/// <reference types=\"node\" />{ending}"));
            }
            report = self.compile_suite(&copy, files).await?;
        }

        let report = match report {
            Ok(report) => report,
            Err(unchecked) => return Ok(Err(unchecked)),
        };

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
        // It does no harm in a file that the package's own check leaves out.
        let is_left_out = |listed: String| !listed.contains(SUITE_FOLDER);
        if left.is_some() && self.tsc(&copy, "--listFilesOnly").await?.is_ok_and(is_left_out) {
            return Ok(Ok(None));
        }
        Ok(Ok(left))
    }

    async fn compile_suite(
        &self,
        copy: &Copy,
        files: &[(PathBuf, String)],
    ) -> Result<Result<String, Unchecked>> {
        for (path, text) in files {
            copy.write(path.strip_prefix(&self.package.root)?, text)?;
        }
        self.tsc(copy, "-p tsconfig.suite.json").await
    }

    /// What it printed, if it got through its work.
    async fn tsc(&self, copy: &Copy, options: &str) -> Result<Result<String, Unchecked>> {
        let output = shell_word(&copy.top.join("report").display().to_string());
        let report = copy
            .run(self, &format!("tsc --pretty false {options} >{output}"), REHEARSAL_LIMIT)
            .await?;
        Ok(verdict_of_tsc(&report, copy.read("report").unwrap_or_default()))
    }
}

/// An error in its settings keeps it from looking at any file.
pub fn verdict_of_tsc(report: &Report, printed: String) -> Result<String, Unchecked> {
    let is_of_code = |line: &str| {
        line.split_once("): error TS").is_some_and(|(place, _)| !place.contains(".json("))
    };
    match Unchecked::stopped("tsc", report) {
        Some(stopped) => Err(stopped),
        None if report.exit == Some(0) || printed.lines().any(is_of_code) => Ok(printed),
        None => {
            let said =
                printed.lines().next().map_or_else(|| last_words(report), |line| clip(line, 300));
            Err(Unchecked::failed("tsc", format!("it ends with: {said}")))
        }
    }
}
