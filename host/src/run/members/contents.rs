//! What a member holds, as its files show without loading it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use crate::domain::text::{decode, is_marked};

const SCRIPTS: &[&str] = &["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"];

const RUNNERS: &[&str] = &["vitest", "jest", "mocha", "ava", "tap", "uvu"];

/// Folders whose code is seldom what a repository is for.
const ASIDES: &[&str] = &[
    "example",
    "examples",
    "_examples",
    "demo",
    "demos",
    "docs",
    "playground",
    "website",
    "tools",
];

pub struct Contents {
    /// Of its source, less its tests.
    pub bytes: u64,
    /// Whether it has tests, or a runner for them.
    pub is_tested: bool,
    /// When a run last ended there.
    pub last_run: Option<SystemTime>,
}

/// Null if there is none.
pub fn manifest(folder: &Path) -> Value {
    let text = decode(&fs::read(folder.join("package.json")).unwrap_or_default());
    serde_json::from_str(&text).unwrap_or_default()
}

/// Those with these extensions that git does not ignore, outside the `others` folders.
fn files(folder: &Path, extensions: &[&str], others: &[PathBuf]) -> Vec<PathBuf> {
    let others = others.to_vec();
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.filter_entry(move |entry| {
        let is_foreign = ["node_modules", "vendor"].iter().any(|name| entry.file_name() == *name);
        !is_foreign && !others.iter().any(|other| other == entry.path())
    });
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path);
    let is_code =
        |path: &PathBuf| extensions.iter().any(|one| path.extension() == Some(one.as_ref()));
    paths.filter(is_code).collect()
}

/// Whether a folder is an npm package with code, and not just a home for tools and scripts.
pub fn has_own_source(folder: &Path, members: &[PathBuf]) -> bool {
    let manifest = manifest(folder);
    let is_own = |file: &Path| file.is_file() && !members.iter().any(|one| file.starts_with(one));
    let entries = ["main", "module"].iter().filter_map(|field| manifest[field].as_str());
    let entries = entries.chain(["index"]).flat_map(|entry| {
        let endings = SCRIPTS.iter().map(|ending| format!(".{ending}"));
        endings.chain([String::new()]).map(move |ending| folder.join(format!("{entry}{ending}")))
    });
    let inside = ["src", "lib", "source"].iter().map(|name| folder.join(name));
    let mut all = entries.chain(inside.flat_map(|inner| files(&inner, SCRIPTS, members)));
    let has_entry = !manifest["exports"].is_null() || !manifest["bin"].is_null();
    manifest.is_object() && (has_entry || all.any(|file| is_own(&file)))
}

fn is_test(inside: &Path) -> bool {
    let name = inside.to_string_lossy();
    name.split(['/', '.', '_']).any(|word| ["test", "tests", "spec"].contains(&word))
}

fn has_runner(manifest: &Value) -> bool {
    let script = manifest["scripts"]["test"].as_str();
    script.is_some_and(|script| !script.starts_with("echo ") && !script.starts_with("exit "))
        || RUNNERS.iter().any(|name| !manifest["devDependencies"][name].is_null())
}

impl Contents {
    /// `all` has every member's folder, since one may be inside another.
    pub fn of(root: &Path, folder: &Path, is_go: bool, all: &[PathBuf]) -> Self {
        let files = files(folder, if is_go { &["go"] } else { SCRIPTS }, all);
        let (tests, sources): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| file.strip_prefix(folder).is_ok_and(is_test));
        let mut names = folder.strip_prefix(root).into_iter().flatten();
        // Every Go module has a runner, so only its place can tell that it is an example.
        let has_runner = match is_go {
            true => !names.any(|name| ASIDES.iter().any(|aside| name == *aside)),
            false => has_runner(&manifest(folder)),
        };
        // What we wrote in an earlier run says nothing of the member.
        let is_theirs =
            |file: &&PathBuf| fs::read_to_string(file).is_ok_and(|text| !is_marked(&text));
        let last_run =
            fs::metadata(folder.join(".testwright/reports")).and_then(|it| it.modified());
        Self {
            bytes: sources.iter().filter_map(|file| Some(fs::metadata(file).ok()?.len())).sum(),
            is_tested: has_runner || tests.iter().any(is_theirs),
            last_run: last_run.ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    }

    #[test]
    fn a_root_is_a_package_only_with_code_of_its_own() {
        for (manifest, file, is_package) in [
            (r#"{"main": "index.js"}"#, "scripts/release.js", false),
            ("{}", "vitest.config.ts", false),
            ("{}", "src/member/index.js", false),
            (r#"{"main": "src/member/index.js"}"#, "src/member/index.js", false),
            ("{}", "src/parse.ts", true),
            ("{}", "index.js", true),
            (r#"{"main": "./calc"}"#, "calc.js", true),
        ] {
            let root = tree(&[("package.json", manifest), (file, "")]);
            let members = [root.path().join("src/member")];
            assert_eq!(has_own_source(root.path(), &members), is_package, "{manifest} {file}");
        }
    }

    #[test]
    fn tests_or_a_runner_mark_a_member_as_tested() {
        let no_test = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        for (member, file, text, is_tested) in [
            ("a", "package.json", no_test, false),
            ("a", "package.json", r#"{"scripts": {"test": "vitest"}}"#, true),
            ("a", "src/a.spec.ts", "", true),
            ("a", "test/generated/a.test.js", crate::domain::text::MARK, false),
            ("a", "a.go", "", true),
            ("examples/a", "a.go", "", false),
            ("examples/a", "a_test.go", "", true),
        ] {
            let root = tree(&[(&format!("{member}/{file}"), text)]);
            let folder = root.path().join(member);
            let contents = Contents::of(root.path(), &folder, file.ends_with(".go"), &[]);
            assert_eq!(contents.is_tested, is_tested, "{member}/{file}");
        }
    }
}
