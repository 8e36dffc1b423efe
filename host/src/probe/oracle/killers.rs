//! Finds for each of some mutants a plain call that kills it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use tokio::sync::SetOnce;

use super::{Choice, Hunt, Narrator, Script};
use crate::probe::{Effort, Search};

/// Of the programs that are known to come near the mutants, so many meet them first.
const MOST_STARTS: usize = 60;

/// How often a killer gives way to a plainer one.
const SHRINKINGS: usize = 5;

#[derive(Clone, Serialize)]
pub struct Killer {
    #[serde(flatten)]
    pub script: Script,
    /// With no mutant.
    pub gives: Option<String>,
    /// A file with one test, which makes the call and fails for the mutant.
    pub test: String,
}

/// The `efforts` are for finding the calls, and for making them plain.
pub async fn killers<P: Narrator>(
    search: &mut Search<P>,
    mutants: BTreeSet<u32>,
    mut starts: Vec<P::Program>,
    side_by_side: bool,
    [finding, trimming]: [&Effort; 2],
) -> Result<BTreeMap<u32, Killer>> {
    let mut hunt = Hunt::new(search.executor.mutants(), side_by_side);
    hunt.only = Some(mutants.clone());
    if finding.stop.run_until_cancelled(hunt.open()).await.transpose()?.is_none() {
        return Ok(BTreeMap::new());
    }
    starts.truncate(MOST_STARTS);
    let entries = Vec::from_iter(search.enter(starts, finding).await?.into_iter().flatten());
    hunt.take_stock(None);
    hunt.sweep(search, &entries, mutants.into_iter().collect(), finding).await?;
    hunt.pursue(search, &SetOnce::new(), finding).await?;

    let mut tried = BTreeSet::new();
    for _ in 0..SHRINKINGS {
        let mut open = hunt.kills.by_killer();
        open.retain(|choice| tried.insert((choice.entry, choice.mutants.clone())));
        for some in open.chunks(super::trim::AT_ONCE) {
            if !search.is_spent(trimming) {
                hunt.simplify_once(search, some, trimming).await?;
            }
        }
    }

    let (choices, Search { executor, corpus, .. }) = (hunt.kills.by_killer(), search);
    let commissions = choices.iter().map(|choice| {
        let entry = &corpus.entries[choice.entry];
        (&entry.program, &entry.notes, hunt.kills.proofs(choice))
    });
    let commissions = Vec::from_iter(commissions);
    let programs = Vec::from_iter(commissions.iter().map(|(program, ..)| (*program).clone()));
    let (drafts, outcomes) =
        (executor.tests(&commissions).await?, executor.outcomes(&programs).await?);
    let mut all = BTreeMap::new();
    for ((Choice { mutants, .. }, program), (draft, gives)) in
        choices.iter().zip(&programs).zip(drafts.into_iter().zip(outcomes))
    {
        // One that is not steady has no test.
        let Some((_, draft)) = draft else { continue };
        let killer = Killer {
            script: executor.script(program).await?,
            gives,
            test: P::source(&draft).to_owned(),
        };
        all.extend(mutants.iter().map(|mutant| (*mutant, killer.clone())));
    }
    Ok(all)
}
