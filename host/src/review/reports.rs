//! Hands a review to the collectors, as a results document that has no generated tests in it.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Failing, Review};
use crate::config::Settings;
use crate::domain::text::digest;
use crate::plugin::{Consent, Team};
use crate::run::{Machine, Percentages, Summary, VERSION, stored};
use crate::suite::earlier::Regression;
use crate::tools::Cache;

/// Where reports go, and who writes them.
pub struct Reports {
    /// None for a folder in the cache, since a review changes nothing in the project.
    pub folder: Option<PathBuf>,
    pub settings: Settings,
    pub consent: Consent,
}

fn document(review: &Review) -> Value {
    let context = &review.context;
    let regressions =
        review.failing.iter().cloned().map(|Failing { file, title, message, .. }| Regression {
            file,
            title,
            message,
            removed: false,
        });
    let mut summary = json!(Summary {
        version: VERSION,
        package: review.package.clone(),
        framework: context.runner,
        functions: context.functions.len(),
        coverage: Percentages::of(&context.coverage),
        regressions: regressions.collect(),
        unchecked: review.unchecked.clone(),
        seconds: review.seconds,
        ..Summary::default()
    });
    (summary["mutation"], summary["unmetGates"]) =
        (json!(review.mutation), json!(review.unmet_gates));
    summary["model"]["name"] = "none".into();
    let functions = context.functions.iter().map(|one| {
        let mut function = json!(one);
        (function["call"], function["opening"]) = (json!(one.call), json!(one.opening));
        (function["kept"], function["untested"]) = (0.into(), Value::Null);
        function
    });
    json!({
        "version": VERSION, "summary": summary, "folder": review.folder, "review": review, "functions": Vec::from_iter(functions),
        "prompts": [], "tests": [], "loads": [], "suite": [], "timeline": { "model": [], "probe": [] },
        "coverage": context.coverage, "places": BTreeMap::from_iter(context.coverage.shapes()),
        "mutants": review.mutation.as_ref().map_or(&[][..], |one| &one.all),
        "language": context.language.unwrap_or("javascript"), "modelContinues": false,
    })
}

impl Reports {
    async fn team(
        &self,
        root: &Path,
        language: Option<&str>,
        cache: &Cache,
        machine: &Machine,
    ) -> Result<Team> {
        // Which model the package names is no concern of a review's.
        let settings = Settings { model: Some("none".into()), ..self.settings.clone() };
        stored::collectors(root, settings, language, &self.consent, cache, &machine.progress).await
    }

    /// Gives their files.
    pub async fn write(&self, review: &Review, machine: &Machine) -> Result<Vec<PathBuf>> {
        let (cache, context) = (Cache::open(machine.cache.as_deref())?, &review.context);
        let team = self.team(&context.root, context.language, &cache, machine).await?;
        let usual = || {
            cache
                .path("compiled/reviews")
                .join(&digest([context.root.as_os_str().as_bytes()])[..12])
        };
        let folder = self.folder.clone().unwrap_or_else(usual);
        team.collect(document(review).to_string().into(), context.sources.clone().into(), &folder)
            .await
    }
}
