//! Runs tests, `go vet` and commands as the user would, confined.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use async_trait::async_trait;

use super::Go;
use super::build::{Beside, Code};
use super::runner::Run;
use super::validate::uncompiled;
use crate::domain::text::shell_word;
use crate::domain::{Failure, Outcome, Problem, Progress, Verdict};
use crate::language::{Advice, Checker, Commands, Reader};
use crate::sandbox::{Grants, Report};
use crate::tools::Cache;

/// For one run of a test binary.
pub const LIMIT: Duration = Duration::from_secs(120);

/// A command's build cache is its own, so it starts by compiling the standard library.
const SHELL_LIMIT: Duration = Duration::from_secs(600);

/// The file and the line that each remark of `go vet` is about, and what it says.
pub fn remarks(complaint: &str) -> impl Iterator<Item = (&str, u32, &str)> {
    complaint.lines().filter_map(|line| {
        let (file, rest) = line.trim_start().trim_start_matches("vet: ").split_once(".go:")?;
        let (place, message) = rest.split_once(": ")?;
        Some((file.trim_start_matches("./"), place.split(':').next()?.parse().ok()?, message))
    })
}

pub fn named<'a>(files: &[&'a (PathBuf, String)]) -> Vec<(String, &'a str)> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    files.iter().map(|(path, text)| (name(path), text.as_str())).collect()
}

impl Go {
    /// As `go test` runs it, with nothing of ours but the counters.
    pub(super) async fn validate_with_go_test(&self, file: &Path) -> Result<Outcome> {
        if let Some((package, own)) = self.own_file(file) {
            return self.validate_own(package, own).await;
        }
        let (package, text) = self.read_test(file)?;
        let files = [("stock_test.go".to_owned(), text.as_str())];
        let compile = |beside| self.compile(package, Code::Counted, beside, &files, false);
        let mut binary = compile(Beside::Support).await?;
        // It may declare what they do.
        if binary.is_err() && !package.analysis.own.is_empty() {
            binary = compile(Beside::Nothing).await?;
        }
        let binary = match binary {
            Ok(binary) => binary,
            Err(why) => return Ok(uncompiled(&why)),
        };
        let flags = vec!["-test.v".to_owned()];
        let run = Run { flags, limit: LIMIT, is_tallied: true, ..Run::default() };
        let (ran, _) = self.run_anywhere(&binary, &run).await?;
        let (verdict, message) = match ran.exit {
            Some(0) if ran.passed.is_empty() => (Verdict::Pending, Some("it runs no test".into())),
            Some(0) => (Verdict::Passed, None),
            Some(_) => (Verdict::Failed, Some(ran.complaint_in_full())),
            None => (Verdict::Timeout, Some(ran.complaint_in_full())),
        };
        let failure = message.map(|message| Failure { kind: None, message });
        let coverage = package.coverage(ran.tally.hits());
        Ok(Outcome { verdict, failure, coverage, runs: 1, ..Outcome::default() })
    }
}

#[async_trait(?Send)]
impl Commands for Go {
    fn advise(&self) -> Advice {
        let tags = Some(self.toolbox.tags.join(",")).filter(|tags| !tags.is_empty());
        let tags = tags.map(|tags| format!("-tags {} ", shell_word(&tags))).unwrap_or_default();
        let command = format!("go test {tags}{}", shell_word(&self.selection.pattern()));
        Advice { command, script: None }
    }

    /// In a copy of the module. What runs there must not reach the build cache that others trust.
    async fn shell(&self, command: &str) -> Result<Report> {
        let folder = self.toolbox.overlay()?;
        self.copy_module(&folder.path("module"), |_| true)?;
        let mut policy = self.toolbox.tool_policy();
        policy.grant(&Grants { write: vec![folder.path("")], ..Grants::default() });
        policy.env.insert("GOCACHE".to_owned(), folder.path("cache").display().to_string());
        let root =
            folder.path("module").join(self.selection.root.strip_prefix(&self.selection.module)?);
        self.toolbox.run(&policy, &root, command, &[], SHELL_LIMIT).await
    }

    /// Ends as the first package to fail does.
    async fn run_suite(&self) -> Result<Report> {
        let read = |file: PathBuf| Ok((file.clone(), self.read_test(&file)?.1));
        let files = self
            .suite_files()
            .into_iter()
            .filter(|file| self.is_test_file(file))
            .map(read)
            .collect::<Result<Vec<_>>>()?;
        let mut report = Report {
            exit: Some(1),
            output: "there is no generated suite".to_owned(),
            ..Report::default()
        };
        for (package, files) in self.by_package(&files) {
            let beside = self.beside(package).await?;
            let run = Run { limit: LIMIT, ..Run::default() };
            report = match self.compile(package, Code::Plain, beside, &named(&files), false).await?
            {
                Ok(binary) => self.run_anywhere(&binary, &run).await?.0.report,
                Err(output) => Report { exit: Some(1), output, ..Report::default() },
            };
            if report.exit != Some(0) {
                break;
            }
        }
        Ok(report)
    }

    async fn diagnostics(&self, checker: Checker, _: &Cache, _: &Progress) -> Result<Vec<String>> {
        ensure!(
            checker == Checker::GoVet,
            Problem::input("tsc and eslint do not check Go", "use go-vet")
        );
        let command = ["vet", &self.selection.pattern()];
        let Err(complaint) =
            self.toolbox.go(&self.selection.root, &command, &self.toolbox.overlay()?).await?
        else {
            return Ok(Vec::new());
        };
        let all = Vec::from_iter(
            remarks(&complaint).map(|(file, _, message)| format!("{file}.go: {message}")),
        );
        ensure!(!all.is_empty(), "go vet failed: {complaint}");
        Ok(all)
    }
}
