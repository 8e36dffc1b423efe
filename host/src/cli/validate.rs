//! The `validate` command. Each result is printed as it comes, so that memory stays flat.

use std::path::Path;

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::flags::{Runner, Validate};
use super::output::{Exit, paragraph, plain, print};
use crate::domain::{Coverage, Failure, FailureKind, Outcome, Problem, Progress, Verdict};
use crate::run::{self, Workbench};

#[derive(Serialize)]
struct FileResult<'a> {
    file: String,
    #[serde(flatten)]
    judged: Judged<'a>,
    warnings: &'a [String],
    runs: u32,
    cases: Vec<CaseResult<'a>>,
}

#[derive(Serialize)]
struct CaseResult<'a> {
    title: String,
    #[serde(flatten)]
    judged: Judged<'a>,
}

#[derive(Serialize)]
struct Judged<'a> {
    verdict: Verdict,
    kind: Option<FailureKind>,
    message: Option<&'a str>,
    coverage: &'a Coverage,
}

impl<'a> Judged<'a> {
    fn new(verdict: Verdict, failure: Option<&'a Failure>, coverage: &'a Coverage) -> Self {
        Self {
            verdict,
            kind: failure.and_then(|failure| failure.kind),
            message: failure.map(|failure| failure.message.as_str()),
            coverage,
        }
    }
}

pub async fn validate(flags: &Validate, progress: Progress) -> Result<Exit> {
    for file in &flags.files {
        let readable = file.is_file() && std::fs::File::open(file).is_ok();
        ensure!(
            readable,
            Problem::input(
                format!("cannot read the test file {}", file.display()),
                "name files, not folders; a pattern such as test/*.js names many"
            )
        );
    }
    let workbench = Workbench::open(&flags.package, None, &flags.machine.machine(progress)).await?;
    let cores = Semaphore::new(run::jobs(flags.jobs));
    let mut outcomes =
        std::pin::pin!(workbench.validate(&flags.files, flags.runner == Runner::Stock, &cores));
    let mut exit = Exit::Done;
    for (number, file) in flags.files.iter().enumerate() {
        let Some(outcome) = outcomes.next().await.transpose()? else { break };
        if outcome.verdict != Verdict::Passed {
            exit = Exit::GateNotMet;
        }
        let start = if number == 0 { "{\"results\": [\n" } else { ",\n" };
        print(&if flags.json {
            start.to_owned() + &as_json(file, &outcome)?
        } else {
            as_text(file, &outcome)
        })?;
    }
    print(if flags.json { "\n]}\n" } else { "" })?;
    Ok(exit)
}

fn as_json(file: &Path, outcome: &Outcome) -> Result<String> {
    let cases = outcome.cases.iter().map(|case| CaseResult {
        title: case.titles.join(" "),
        judged: Judged::new(case.verdict, case.failure.as_ref(), &case.coverage),
    });
    Ok(serde_json::to_string(&FileResult {
        file: file.display().to_string(),
        judged: Judged::new(outcome.verdict, outcome.failure.as_ref(), &outcome.coverage),
        warnings: &outcome.warnings,
        runs: outcome.runs,
        cases: cases.collect(),
    })?)
}

fn as_text(file: &Path, outcome: &Outcome) -> String {
    let of_cases = outcome.cases.iter().filter_map(|case| {
        Some(format!(
            "{} ({}): {}",
            case.titles.join(" "),
            case.verdict,
            case.failure.as_ref()?.message
        ))
    });
    let mut notes: Vec<_> = of_cases.filter(|_| outcome.cases.len() > 1).collect();
    let of_file = outcome.failure.iter().map(|failure| failure.message.clone());
    notes.extend(
        of_file
            .filter(|message| !notes.iter().any(|note| note.ends_with(message)))
            .collect::<Vec<_>>(),
    );
    notes.extend(outcome.warnings.iter().map(|warning| format!("warning: {warning}")));
    let notes: String =
        notes.iter().map(|note| format!("{:9}{}\n", "", paragraph(note, 11))).collect();
    format!("{:8} {}\n{notes}", outcome.verdict.to_string(), plain(&file.display().to_string()))
}
