//! Checks TypeScript tests with the package's own `tsc`, and marks the lines that break its types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::Copy;
use super::results::gist;
use crate::domain::text::line_ending;
use crate::language::Unchecked;
use crate::language::js::JavaScript;
use crate::language::js::package::{is_declaration, read_source};
use crate::sandbox::Report;

/// A test often passes a value of the wrong type on purpose.
const EXCUSE: &str = "@ts-expect-error: the declared types do not allow this";

/// An empty list that a callback fills has no type that `tsc` can infer.
const UNTYPED_LIST: &str = "error TS7034";

/// Each one's line and message, from text such as `test/a.test.ts(7,20): error TS2345: …`.
fn errors<'a>(printed: &'a str, file: &str) -> Vec<(usize, &'a str)> {
    let read = |error: &'a str| {
        let (line, rest) = error.strip_prefix(file)?.strip_prefix('(')?.split_once(',')?;
        Some((line.parse().ok()?, rest))
    };
    printed.lines().filter_map(read).collect()
}

fn with_typed_lists(text: &str, errors: Vec<(usize, &str)>) -> String {
    let is_untyped =
        |number| errors.iter().any(|(line, what)| *line == number && what.contains(UNTYPED_LIST));
    let typed = |(line, number): (&str, usize)| match is_untyped(number) {
        true => line.replacen(" = []", ": unknown[] = []", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').zip(1..).map(typed).collect()
}

impl JavaScript {
    pub(super) fn has_tsc(&self) -> bool {
        self.package.installed("typescript").is_some() && self.settings_for_tests().is_some()
    }

    /// The settings that are likeliest to hold for a test.
    pub(super) fn settings_for_tests(&self) -> Option<PathBuf> {
        let (root, first) = (&self.package.root, self.sample_file(&self.layout()));
        let beside = first
            .ancestors()
            .skip(1)
            .take_while(|folder| folder != root)
            .map(|folder| folder.join("tsconfig.json"));
        let names = ["test.", "spec.", "vitest.", "jest.", "app.", ""];
        let named = names.map(|name| root.join(format!("tsconfig.{name}json")));
        let of_workspace = self.package.top.join("tsconfig.json");
        beside.chain(named).chain([of_workspace]).find(|file| read_source(file).is_ok())
    }

    /// What it cannot mark is left for the package's own commands to refuse.
    pub(super) async fn excuse_types(
        &self,
        copy: &Copy,
        files: &mut [(PathBuf, String)],
    ) -> Result<()> {
        let package = &self.package;
        let Some(settings) =
            self.settings_for_tests().filter(|_| package.style.typescript && self.has_tsc())
        else {
            return Ok(());
        };
        let declarations = package.tree.files.iter().filter(|file| {
            is_declaration(file) && !package.private.is_ignored(file) && !package.is_nested(file)
        });
        let setup =
            package.setup_files.iter().filter(|file| super::super::package::is_typescript(file));
        let named = files.iter().map(|(path, _)| path).chain(declarations).chain(setup);
        let options = json!({ "noEmit": true, "composite": false, "incremental": false, "emitDeclarationOnly": false, "declaration": false, "declarationMap": false, "isolatedDeclarations": null, "skipLibCheck": true, "rootDir": "/" });
        let mut config = json!({ "extends": copy.mirror(&settings), "compilerOptions": options, "include": [], "files": Vec::from_iter(named.map(|file| copy.mirror(file))) });
        // An older `tsc` refuses an option that it does not know.
        if !read_source(&settings)?.contains("isolatedDeclarations") {
            config["compilerOptions"].as_object_mut().map(|all| all.remove("isolatedDeclarations"));
        }
        copy.write(&package.root.join("tsconfig.suite.json"), &config.to_string())?;
        let compile = async |files: &[(PathBuf, String)]| {
            files.iter().try_for_each(|(path, text)| copy.write(path, text))?;
            anyhow::Ok(
                copy.capture(self, &package.root, "tsc --pretty false -p tsconfig.suite.json")
                    .await?
                    .1,
            )
        };
        let mut printed = compile(files).await?;
        // From TypeScript 6, Node's types count only where something asks for them.
        if printed.contains("error TS2591") && package.installed("@types/node").is_some() {
            for (_, text) in files.iter_mut().filter(|(_, text)| {
                text.contains("node:") || text.contains("Buffer") || text.contains("process.")
            }) {
                let ending = line_ending(text);
                text.insert_str(0, &format!("/// <reference types=\"node\" />{ending}"));
            }
            printed = compile(files).await?;
        }
        let name = |path: &Path| package.relative(path).unwrap_or_default();
        if printed.contains(UNTYPED_LIST) {
            for (path, text) in files.iter_mut() {
                *text = with_typed_lists(text, errors(&printed, &name(path)));
            }
            printed = compile(files).await?;
        }
        for (path, text) in files {
            let marked = errors(&printed, &name(path)).into_iter();
            let comments = BTreeMap::from_iter(marked.map(|(line, _)| (line, EXCUSE.to_owned())));
            // With a module or the runner's names missing, the rest would be noise.
            let (annotated, outside) = self.annotate(text, comments);
            if outside.is_empty() {
                *text = annotated;
            }
        }
        Ok(())
    }
}

/// An error in its settings keeps it from looking at any file.
pub fn verdict_of_tsc(report: &Report, printed: String) -> Result<String, Unchecked> {
    let is_of_code = |line: &str| {
        line.contains("error TS6059")
            || line.split_once("): error TS").is_some_and(|(place, _)| !place.contains(".json("))
    };
    match Unchecked::stopped("tsc", report) {
        Some(stopped) => Err(stopped),
        None if report.exit == Some(0) || printed.lines().any(is_of_code) => Ok(printed),
        None => Err(Unchecked::failed(
            "tsc",
            format!("it ends with: {}", gist(&(printed + &report.output))),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_list_that_tsc_cannot_type_gets_a_type() {
        let printed = "a.ts(2,7): error TS7034: Variable\nb.ts(1,7): error TS7034: Variable\na.ts(1,7): error TS2322: Type";
        assert_eq!(
            with_typed_lists("const items = [];\r\nconst calls = [];\r\n", errors(printed, "a.ts")),
            "const items = [];\r\nconst calls: unknown[] = [];\r\n"
        );
    }
}
