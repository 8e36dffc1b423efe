//! The `mutate` command, and a mutation score in words.

use std::path::Path;

use anyhow::Result;

use super::flags::Mutate;
use super::gaps;
use super::output::{Exit, print, print_json};
use super::summary::{failure, listed, unmet};
use crate::config::Settings;
use crate::domain::Progress;
use crate::domain::text::count;
use crate::mutation::Score;
use crate::run::{self, Scored, Shelf, Workspace};

pub async fn mutate(flags: &Mutate, progress: Progress) -> Result<Exit> {
    let Mutate { jobs, time_limit, min_mutation, .. } = *flags;
    let (functions, probe) = (flags.functions.clone(), flags.no_calls.then_some(false));
    let given =
        Settings { jobs, time_limit, min_mutation, functions, probe, ..Settings::default() };
    let machine = &flags.machine.machine(progress);
    if let Some(workspace) = Workspace::find(&flags.path, machine).await? {
        return super::members::conclude_mutation(
            &workspace.mutate(&given, machine).await?,
            flags.json,
        );
    }
    let scored = run::mutate(&flags.path, given, machine, &Shelf::default()).await?;
    if flags.json {
        print_json(&scored)?;
    } else {
        print(&describe(&scored, usize::MAX))?;
    }
    Ok(exit_for(&scored))
}

pub fn describe(
    Scored { mutation, uncovered, regressions, has_calls, gate }: &Scored,
    most: usize,
) -> String {
    let heading = format!(
        "Failing with no mutant, and left out of the score: {}",
        count(regressions.len(), "test")
    );
    let failing = listed(&heading, regressions.iter().map(|one| failure(one, Path::new(""))), most);
    let (uncovered, survivors) = (
        gaps::uncovered("No test runs these lines:", uncovered, most),
        gaps::survivors(&mutation.survivors, *has_calls, most),
    );
    let lines = [vec![score(&mutation.score)], uncovered, survivors, failing].concat();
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
