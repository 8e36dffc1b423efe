//! Asks our own copy of the TypeScript checker, which runs none of the package's code.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::JavaScript;
use super::compiler::exchange;
use super::imports::{Import, What};
use super::package::{is_declaration, is_typescript};
use crate::domain::{Function, Progress};
use crate::language::private::keys::redact;
use crate::sandbox::{Grants, Guest};
use crate::tools::Cache;
use crate::tools::npm::Pinned;

/// The package's own may be missing, or one with no API.
pub const TYPESCRIPT: Pinned = Pinned {
    name: "typescript",
    description: "TypeScript",
    manifest: include_str!("../../../node/packages/typescript/package.json"),
    lockfile: include_str!("../../../node/packages/typescript/package-lock.json"),
    native: None,
};

pub struct Checker {
    /// The folder of the pinned packages.
    tools: PathBuf,
    job: Value,
    /// Whether TypeScript states the types, and not only comments.
    is_strict: bool,
    guest: tokio::sync::Mutex<Option<Guest>>,
    /// What it says of the functions, by their paths.
    pub declared: Value,
}

impl JavaScript {
    /// Does nothing for a package that declares no types.
    pub async fn read_types(
        &self,
        functions: &[&Function],
        cache: &Cache,
        progress: &Progress,
    ) -> Result<()> {
        if self.checker.get().is_some() {
            return Ok(());
        }
        let (package, surface) = (&self.package, self.surface());
        let described =
            format!("@types/{}", package.name.trim_start_matches('@').replace('/', "__"));
        let is_strict = package.installed(&described).is_some()
            || package.tree.files.iter().any(|file| is_declaration(file))
            || package.targets().any(|entry| is_typescript(&entry.file));
        let has_comment = |one: &&Function| one.doc.as_ref().is_some_and(|doc| doc.contains(" {"));
        if !is_strict && !functions.iter().any(has_comment) {
            return Ok(());
        }
        let modules = surface.modules.iter().map(|module| {
            let file = package.entry_named(&module.specifier).map(|entry| &entry.file);
            json!({ "specifier": module.specifier, "file": file, "isMain": module.specifier == package.name })
        });
        let (paths, places): (Vec<_>, Vec<_>) = functions
            .iter()
            .filter_map(|function| {
                let (via_default, keys) = surface.keys.get(&function.path)?;
                let span = function.location.as_ref();
                let place = json!({
                    "module": surface.modules.iter().position(|one| one.specifier == function.module)?,
                    "viaDefault": via_default,
                    "keys": keys,
                    "isClass": function.facts.get("js/kind").is_some_and(|kind| kind == "class"),
                    "isHook": function.facts.get("js/role").is_some_and(|role| role == "hook"),
                    "file": span.map(|span| package.root.join(&span.path)),
                    "firstLine": span.map(|span| span.first_line),
                    "lastLine": span.map(|span| span.last_line),
                });
                Some((function.path.clone(), place))
            })
            .unzip();
        let tools = TYPESCRIPT.install(cache, progress).await?;
        let job = json!({
            "typescript": tools.join("node_modules/typescript"),
            "root": package.root,
            "hasPage": self.page().is_some(),
            "name": package.name,
            "modules": Vec::from_iter(modules),
            "functions": places,
        });
        let mut checker =
            Checker { tools, job, is_strict, guest: None.into(), declared: Value::Null };
        let ask = async {
            let told: Value = self.ask_checker(&checker, json!({ "describe": null })).await?;
            // A constant's type is its text, which may be a key.
            Ok(serde_json::from_str::<Value>(&redact(&told.to_string()))?)
        };
        let mut declared = self.recall_or(&checker.job, ask).await?;
        let forms = declared["functions"].as_array().cloned().unwrap_or_default();
        declared["functions"] = Map::from_iter(paths.into_iter().zip(forms)).into();
        checker.declared = declared;
        let _ = self.checker.set(checker);
        Ok(())
    }

    async fn ask_checker<T: DeserializeOwned>(
        &self,
        checker: &Checker,
        request: Value,
    ) -> Result<T> {
        let mut slot = checker.guest.lock().await;
        // Taken out, so that a request that is given up cannot leave its answer for the next.
        let guest = match slot.take() {
            Some(guest) => guest,
            None => {
                let mut policy = self.tool_policy();
                policy.grant(&Grants { read: vec![checker.tools.clone()], ..Grants::default() });
                let guest =
                    self.mode.spawn(&policy, &self.toolbox.command("types/main.js")).await?;
                exchange::<()>(guest, checker.job.clone()).await?.0
            }
        };
        let (guest, answer) = exchange(guest, request).await?;
        *slot = Some(guest);
        answer.map_err(|why| anyhow!(why))
    }

    /// The lines of a TypeScript file that break the package's types, counted from 0.
    pub(super) async fn type_errors(&self, text: &str) -> Result<Vec<usize>> {
        match self.checker.get().filter(|checker| checker.is_strict) {
            Some(checker) => self.ask_checker(checker, json!({ "check": text })).await,
            None => Ok(Vec::new()),
        }
    }

    /// As TypeScript imports it, where a function that `require` gives is a default export.
    pub(super) fn as_typed(&self, import: Import) -> Import {
        let is_callable = |one: &super::explore::Module| {
            one.specifier == import.module && one.callable && !one.has_default
        };
        match import.what {
            What::Whole if self.surface().modules.iter().any(is_callable) => {
                Import { what: What::Default, ..import }
            }
            _ => import,
        }
    }
}
