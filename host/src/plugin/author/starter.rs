//! Makes a new plugin project that builds and passes its test as it is.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use heck::ToKebabCase;

use super::{Language, manifest_file, sdk};
use crate::domain::Problem;
use crate::plugin::Kind;
use crate::plugin::manifest::check_name;
use crate::tools::write_atomically;

macro_rules! starter {
    ($($part:literal),*) => { include_str!(concat!("../../../starters/", $($part),*)) };
}

macro_rules! for_kind {
    ($kind:expr, $folder:literal, $ending:literal) => {
        match $kind {
            Kind::Refiner => starter!($folder, "/refiner", $ending),
            Kind::Template => starter!($folder, "/template", $ending),
            Kind::Collector => starter!($folder, "/collector", $ending),
            Kind::Evaluator => starter!($folder, "/evaluator", $ending),
        }
    };
}

/// Gives the plugin's name, which is its folder's as far as a name allows.
pub fn create(folder: &Path, kind: Kind, language: Language) -> Result<String> {
    let refusal = |what: &str, hint| Problem::input(format!("{} {what}", folder.display()), hint);
    let in_the_way = |entry: std::fs::DirEntry| entry.file_name() != ".git";
    ensure!(
        !folder.exists() || folder.read_dir().is_ok_and(|all| !all.flatten().any(in_the_way)),
        refusal("is not an empty folder", "name a new one")
    );
    let whole = std::path::absolute(folder)?;
    let last = whole.file_name().unwrap_or_default().to_string_lossy();
    let name = match check_name(&last) {
        Ok(()) => last.into_owned(),
        Err(_) => last.to_kebab_case().replace(|c: char| !c.is_ascii(), ""),
    };
    check_name(&name).with_context(|| refusal("cannot name a plugin", "choose another folder"))?;

    let (code, (settings, text)) = match language {
        Language::Rust => {
            (for_kind!(kind, "rust", ".rs"), ("Cargo.toml", starter!("rust/manifest.toml")))
        }
        Language::JavaScript => {
            (for_kind!(kind, "js", ".js"), ("jsconfig.json", starter!("js/settings.json")))
        }
        Language::Python => {
            (for_kind!(kind, "python", ".py"), ("pyproject.toml", starter!("python/settings.toml")))
        }
    };
    let mut files = vec![
        (language.source(), code),
        (settings, text),
        (manifest_file::NAME, for_kind!(kind, "manifests", ".toml")),
        ("tests/first.toml", for_kind!(kind, "fixtures", ".toml")),
        ("README.md", starter!("README.md")),
        (".gitignore", "/sdk\n/target\n__pycache__\n"),
    ];
    match kind {
        Kind::Collector => files.push(("tests/results.json", starter!("fixtures/results.json"))),
        Kind::Evaluator => files.push(("tests/step.json", starter!("fixtures/step.json"))),
        Kind::Refiner | Kind::Template => {}
    }
    let usage = match kind {
        Kind::Evaluator => {
            "testwright eval SCENARIOS              # with it under `evaluators` in a step"
        }
        _ => "testwright generate PACKAGE --plugin {{name}}.wasm",
    };
    for (file, text) in files {
        let text = text
            .replace("{{usage}}", usage)
            .replace("{{name}}", &name)
            .replace("{{kind}}", &kind.to_string())
            .replace("{{source}}", language.source());
        write_atomically(&whole.join(file), text.as_bytes())?;
    }
    sdk::write(&whole, language).map(|()| name)
}
