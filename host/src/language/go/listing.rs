//! Asks `go list` for the packages that a selection names, and has the helper load each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::package::{Package, is_generated};
use super::{Helper, Selection, Toolbox};
use crate::domain::Problem;
use crate::domain::text::{clip, decode};
use crate::language::private::keys::redact;

/// Tests are likely to import these, so the helper must be able to.
const USUAL: &[&str] =
    &["bufio", "context", "math/big", "math/cmplx", "maps", "net/url", "testing/iotest"];

const FIELDS: &str = "-json=ImportPath,Name,Dir,Export,GoFiles,IgnoredGoFiles,TestGoFiles,XTestGoFiles,Match,Imports,Deps,Module,Error,DepsErrors";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Listed {
    pub import_path: String,
    name: String,
    pub dir: PathBuf,
    pub export: String,
    go_files: Vec<String>,
    pub ignored_go_files: Vec<String>,
    test_go_files: Vec<String>,
    x_test_go_files: Vec<String>,
    #[serde(rename = "Match")]
    patterns: Vec<String>,
    imports: Vec<String>,
    deps: Vec<String>,
    module: Module,
    error: Option<Fault>,
    deps_errors: Vec<Fault>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Module {
    path: String,
    main: bool,
    version: String,
    replace: Option<Box<Module>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Fault {
    pos: String,
    err: String,
}

impl Listed {
    /// Whether it is the user's own code, and no release of someone else's.
    fn is_local(&self) -> bool {
        self.module.main || self.module.replace.as_ref().is_some_and(|by| by.version.is_empty())
    }

    /// Whether `/...` after a folder comes upon it by accident: it is npm's, or only helps tests.
    fn is_stray(&self, folder: &Path) -> bool {
        let inside = self.dir.strip_prefix(folder).unwrap_or(Path::new(""));
        let is_helper = inside.to_string_lossy().contains("test")
            && self.imports.iter().any(|path| path == "testing")
            && self.test_go_files.is_empty()
            && self.x_test_go_files.is_empty();
        is_helper || inside.iter().any(|name| name == "node_modules")
    }

    fn complaint(&self) -> Option<String> {
        let Fault { pos, err } = self.error.iter().chain(&self.deps_errors).next()?;
        Some(redact(format!("{pos}: {err}").trim_start_matches(": ").trim()))
    }

    /// The helper's `neighbour`. Only the subject's own test files run with its tests.
    fn as_neighbour(&self, tests: Option<&[String]>) -> Value {
        let is_meant = |name: &&String| {
            !name.ends_with("_test.go") || tests.is_some() && !is_generated(&self.dir.join(name))
        };
        json!({
            "path": self.import_path, "name": self.name, "folder": self.dir,
            "files": Vec::from_iter(self.go_files.iter().chain(tests.unwrap_or_default())),
            "ignored": Vec::from_iter(self.ignored_go_files.iter().filter(is_meant)),
        })
    }
}

async fn list(
    selection: &Selection,
    toolbox: &Toolbox,
    patterns: &[&str],
) -> Result<Result<Vec<Listed>, String>> {
    let command = [&["list", "-e", "-export", "-deps", FIELDS], patterns].concat();
    Ok(match toolbox.go(&selection.root, &command, &toolbox.overlay_with_runtime()?).await? {
        Ok(text) => {
            Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
        }
        Err(complaint) => Err(complaint),
    })
}

fn unbuildable(name: &str, complaint: String) -> anyhow::Error {
    let is_missing = ["go.sum", "GOPROXY=off", "no required module", "go mod "]
        .iter()
        .any(|sign| complaint.contains(sign));
    let hint = if is_missing {
        "run `go mod tidy` or `go mod download`; Testwright downloads no modules"
    } else {
        "mend it until `CGO_ENABLED=0 go build` works, or name its tags with --build-tags"
    };
    anyhow!(complaint).context(Problem::input(format!("cannot build `{name}`"), hint))
}

/// Gives those that can be built, if any can, and why each of the others is left out.
pub async fn load(
    selection: &Selection,
    toolbox: &Toolbox,
    helper: &Helper,
) -> Result<(Vec<Package>, Vec<String>)> {
    let (pattern, runtime) = (selection.pattern(), toolbox.runtime());
    let guest = format!("{runtime}/guest");
    let listed = list(selection, toolbox, &[&[&pattern, guest.as_str()], USUAL].concat()).await?;
    let name = selection.import_path(&toolbox.module);
    let mut listed = listed.map_err(|complaint| unbuildable(&name, complaint))?;
    // It takes long to compile, so only a package that may need a request or a recorder waits for it.
    if listed.iter().any(|one| one.import_path == "net/http") {
        listed.extend(list(selection, toolbox, &["net/http/httptest"]).await?.unwrap_or_default());
    }
    let mut testify = false;
    if toolbox.has_testify {
        let parts = ["github.com/stretchr/testify/assert", "github.com/stretchr/testify/require"];
        let found = list(selection, toolbox, &parts).await?.ok();
        let found = found.filter(|all| all.iter().all(|one| one.complaint().is_none()));
        testify = found.is_some();
        listed.extend(found.unwrap_or_default());
    }
    // The first listing says which were named.
    let all = BTreeMap::from_iter(listed.iter().rev().map(|one| (&one.import_path, one)));
    let exports = BTreeMap::from_iter(all.iter().map(|(path, one)| (path, &one.export)));
    let named = all.values().filter(|one| {
        one.patterns.contains(&pattern)
            && !one.import_path.starts_with(&runtime)
            && !one.is_stray(&selection.folder)
            && (one.error.is_some()
                || one.module.path == toolbox.module && !one.go_files.is_empty())
    });
    let (mut packages, mut errors) = (Vec::<Package>::new(), Vec::new());
    for one in named {
        if let Some(complaint) = one.complaint() {
            errors.push(unbuildable(
                if one.name.is_empty() { &name } else { &one.import_path },
                complaint,
            ));
            continue;
        }
        let is_ours = |name: &String| is_generated(&one.dir.join(name));
        let tests = one.test_go_files.iter().chain(&one.x_test_go_files).cloned();
        let (mut ours, own): (Vec<_>, Vec<_>) = tests.partition(is_ours);
        let (unbuilt, ignored): (Vec<_>, Vec<_>) =
            one.ignored_go_files.iter().cloned().partition(is_ours);
        ours.extend(unbuilt);
        let names = one.go_files.iter().chain(&own).map(String::as_str).chain(["README.md"]);
        let masked = BTreeMap::from_iter(names.filter_map(|name| {
            let (file, text) = (one.dir.join(name), decode(&fs::read(one.dir.join(name)).ok()?));
            let masked = toolbox.private.mask(&file, text.clone());
            (masked != text).then_some((name, masked))
        }));
        let local = one.deps.iter().filter_map(|path| all.get(path)).filter(|dep| dep.is_local());
        let linked = Vec::from_iter(local.clone().chain([one]).map(|dep| dep.dir.clone()));
        let neighbours = local.map(|dep| dep.as_neighbour(None));
        let neighbours =
            Vec::from_iter([one.as_neighbour(Some(&own))].into_iter().chain(neighbours));
        let listing = json!({
            "path": one.import_path, "folder": one.dir, "language": toolbox.language, "files": one.go_files,
            "own": own, "ours": ours, "ignored": ignored, "neighbours": neighbours,
            "exports": exports, "runtime": runtime, "masked": masked,
        });
        let analysis = helper.ask("load", json!({ "load": listing }));
        match analysis.with_context(|| format!("cannot analyse `{}`", one.import_path)) {
            Ok(analysis) => {
                let mut package = Package::new(one, testify, analysis, &packages, &selection.root);
                package.linked = linked;
                packages.push(package);
            }
            Err(error) => errors.push(error),
        }
    }
    if packages.is_empty() && !errors.is_empty() {
        return Err(errors.swap_remove(0));
    }
    ensure!(
        !packages.is_empty(),
        Problem::input(
            format!("`{name}` has no Go package"),
            "name a folder with Go files, or its tags with --build-tags"
        )
    );
    let why = |error: &anyhow::Error| {
        format!("{error}, so it is left out: {}", clip(&error.root_cause().to_string(), 300))
    };
    Ok((packages, errors.iter().map(why).collect()))
}
