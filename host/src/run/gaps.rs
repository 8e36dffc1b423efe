//! What the tests miss, each with a call that would not: lines that none runs, and mutants that survive.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::Judged;
use crate::domain::{Coverage, Share};
use crate::language::Language;
use crate::probe::{Effort, Grade, Narrator, Script, Search, killers};

/// So many stretches of lines get a call.
const MOST_CALLS: usize = 100;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Uncovered {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
    /// One that reaches the first of them.
    #[serde(flatten)]
    pub script: Option<Script>,
}

/// Of these lines, which are in order: how many with code have run, and the stretches that have not.
pub fn uncovered<'a>(
    coverage: &Coverage,
    lines: impl Iterator<Item = (&'a str, u32)>,
) -> (Share, Vec<Uncovered>) {
    let lines = Vec::from_iter(
        lines.filter_map(|(path, line)| Some((path, line, coverage.ran_line(path, line)?))),
    );
    let stretches =
        lines.chunk_by(|one, next| (one.0, one.2) == (next.0, next.2) && next.1 <= one.1 + 3);
    let missed = stretches.filter(|all| !all[0].2).map(|all| Uncovered {
        path: all[0].0.to_owned(),
        first_line: all[0].1,
        last_line: all[all.len() - 1].1,
        script: None,
    });
    (
        Share { covered: lines.iter().filter(|one| one.2).count(), total: lines.len() },
        missed.collect(),
    )
}

/// `starts` are programs that are known to come near them. The `efforts` are for finding calls, and
/// for making them plain.
pub async fn find_calls<P: Narrator>(
    search: &mut Search<P>,
    language: &Language,
    (mut survivors, uncovered): (Vec<&mut Judged>, &mut [Uncovered]),
    starts: Vec<P::Program>,
    jobs: usize,
    efforts: [&Effort; 2],
) -> Result<()> {
    if !survivors.is_empty() {
        let mutants = survivors.iter().map(|one| one.number).collect();
        let found = killers(search, mutants, starts, jobs > 1, efforts).await?;
        for survivor in &mut survivors {
            survivor.killer = found.get(&survivor.number).cloned();
            survivor.killer.iter_mut().for_each(|one| one.test = language.standalone(&one.test));
        }
    }
    let paths = BTreeSet::from_iter(uncovered.iter().map(|one| one.path.clone()));
    let places = search.executor.places(&|path| paths.contains(path));
    for one in uncovered.iter_mut().take(MOST_CALLS) {
        // Of `if (full) return;`, it is the second statement that is meant.
        let own = places
            .iter()
            .filter(|place| place.path == one.path && place.range[0] == one.first_line);
        let entry = own
            .max_by_key(|place| (!place.is_function, place.range[1]))
            .and_then(|place| search.corpus.best.get(&place.goal));
        let entry = entry
            .map(|&entry| &search.corpus.entries[entry])
            .filter(|entry| entry.trace.grade() < Grade::Nonsense);
        if let Some(program) = entry.map(|entry| entry.program.clone()) {
            one.script = Some(search.executor.script(&program).await?);
        }
    }
    Ok(())
}
