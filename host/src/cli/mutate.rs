//! The `mutate` command, and a mutation score in words.

use std::path::Path;

use anyhow::Result;

use super::flags::Mutate;
use super::output::{Exit, plain, print, print_json};
use super::summary::{failure, listed, unmet};
use crate::config::Settings;
use crate::domain::text::{clip, count};
use crate::domain::{Mutant, Progress};
use crate::mutation::Score;
use crate::run::{self, Mutation, Scored, Workspace};

pub async fn mutate(flags: &Mutate, progress: Progress) -> Result<Exit> {
    let Mutate { jobs, time_limit, min_mutation, .. } = *flags;
    let given = Settings { jobs, time_limit, min_mutation, ..Settings::default() };
    let machine = &flags.machine.machine(progress);
    if let Some(workspace) = Workspace::find(&flags.path, machine).await? {
        return super::members::conclude_mutation(
            &workspace.mutate(&given, machine).await?,
            flags.json,
        );
    }
    let scored = run::mutate(&flags.path, given, machine).await?;
    if flags.json {
        print_json(&scored)?;
    } else {
        print(&describe(&scored))?;
    }
    Ok(exit_for(&scored))
}

pub fn describe(Scored { mutation, regressions, gate }: &Scored) -> String {
    let heading = format!(
        "Failing with no mutant, and left out of the score: {}",
        count(regressions.len(), "test")
    );
    let failing =
        listed(&heading, regressions.iter().map(|one| failure(one, Path::new(""))), usize::MAX);
    let lines = [vec![score(&mutation.score)], survivors(mutation, usize::MAX), failing].concat();
    let lines = lines.into_iter().chain(gate.iter().map(unmet));
    Vec::from_iter(lines).join("\n") + "\n"
}

pub fn exit_for(Scored { regressions, gate, .. }: &Scored) -> Exit {
    if gate.is_some() || !regressions.is_empty() { Exit::GateNotMet } else { Exit::Done }
}

pub fn score(score: &Score) -> String {
    let Score { killed, timeout, survived, no_coverage, skipped, .. } = *score;
    let judged = killed + timeout + survived + no_coverage;
    let sample = format!(", a random sample; the time ran out for {skipped} more");
    format!(
        "Mutation score: {}% ({} of {} caught{})",
        score.score,
        killed + timeout,
        count(judged, "mutant"),
        if skipped > 0 { &sample } else { "" }
    )
}

pub fn survivors(mutation: &Mutation, most: usize) -> Vec<String> {
    let short = |code: &str| clip(&Vec::from_iter(code.split_whitespace()).join(" "), 50);
    let lines = mutation.survivors.iter().map(|survivor| {
        let Mutant { path, range: [line, column, ..], original, replacement, .. } =
            &survivor.mutant;
        plain(&format!(
            "{path}:{line}:{}  {}  →  {}",
            column + 1,
            short(original),
            short(replacement)
        ))
    });
    listed("No test notices these changes:", lines, most)
}
