//! Runs a command, the suite, `tsc` or ESLint on a confined copy of the package with its suite.

use anyhow::{Result, anyhow, ensure};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::REHEARSAL_LIMIT;
use super::copy::Copy;
use super::results::gist;
use super::types::verdict_of_tsc;
use crate::domain::text::shell_word;
use crate::domain::{Problem, Progress};
use crate::language::js::JavaScript;
use crate::language::js::checker::TYPESCRIPT;
use crate::language::{Advice, Checker, Commands};
use crate::sandbox::Report;
use crate::tools::Cache;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Linted {
    file_path: String,
    messages: Vec<Remark>,
}

#[derive(Deserialize)]
struct Remark {
    message: String,
}

#[async_trait(?Send)]
impl Commands for JavaScript {
    fn advise(&self) -> Advice {
        self.advice()
    }

    async fn shell(&self, command: &str) -> Result<Report> {
        Copy::with_suite(self)?.run_in(self, &self.package.root, command, REHEARSAL_LIMIT).await
    }

    async fn run_suite(&self) -> Result<Report> {
        let is_reached = self.placing().await?.is_reached;
        let Some(launch) = self.launch().filter(|_| is_reached) else {
            return self.shell(&self.suite_command()).await;
        };
        let copy = Copy::with_suite(self)?;
        copy.drop_tests(self, |_| true)?;
        copy.run_in(self, &launch.folder, &launch.bare().text(), REHEARSAL_LIMIT).await
    }

    async fn diagnostics(
        &self,
        checker: Checker,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        ensure!(
            checker != Checker::GoVet,
            Problem::input("go-vet does not check an npm package", "use tsc or eslint")
        );
        let mut copy = Copy::with_suite(self)?;
        let root = &self.package.root;
        if checker == Checker::Eslint {
            let ours = format!(
                "--config {}",
                shell_word(&self.toolbox.command("native/eslint.config.js")[1])
            );
            let has_own = self.package.installed("eslint").is_some()
                && !self.settings_of("eslintConfig", &["eslint.config"]).is_empty();
            let command = format!("eslint {} --format json .", if has_own { "" } else { &ours });
            let (report, printed) = copy.capture(self, root, &command).await?;
            let files: Vec<Linted> = serde_json::from_str(&printed)
                .map_err(|_| anyhow!("ESLint failed: {}", gist(&report.output)))?;
            let remarks = files.iter().flat_map(|file| {
                file.messages.iter().map(|one| format!("{}: {}", file.file_path, one.message))
            });
            return Ok(remarks.collect());
        }
        let tools = TYPESCRIPT.install(cache, progress).await?.join("node_modules");
        let mut config = json!({ "include": ["**/*"], "compilerOptions": {
            "noEmit": true, "composite": false, "incremental": false, "skipLibCheck": true, "rootDir": "/",
            "typeRoots": [tools.join("@types")], "types": ["node", "mocha"],
        } });
        if self.package.root.join("tsconfig.json").is_file() {
            config["extends"] = "./tsconfig.json".into();
        } else {
            let options = &mut config["compilerOptions"];
            (options["checkJs"], options["strict"], options["module"]) =
                (true.into(), false.into(), "preserve".into());
        }
        copy.write(&root.join("tsconfig.all.json"), &config.to_string())?;
        let tsc = shell_word(&tools.join("typescript/bin/tsc").display().to_string());
        copy.tools.push(tools);
        let command = format!("node {tsc} --pretty false -p tsconfig.all.json");
        let (report, printed) = copy.capture(self, root, &command).await?;
        let text = verdict_of_tsc(&report, printed);
        let text = text.map_err(|unchecked| anyhow!("tsc failed: {}", unchecked.reason))?;
        let errors = text.lines().filter_map(|line| line.split_once("error TS"));
        Ok(errors
            .map(|(place, rest)| {
                format!("{}: TS{rest}", place.rsplit_once('(').map_or("", |(file, _)| file))
            })
            .collect())
    }
}
