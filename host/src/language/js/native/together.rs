//! Runs the suite together with the package's own tests. Ours have passed alone, but there they may
//! fail, break one of those, or bring its coverage under a threshold.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::audit::never_ran;
use super::conform::marked;
use super::results::{self, first_failure};
use super::{Copy, OwnTests, REHEARSAL_LIMIT};
use crate::language::js::JavaScript;
use crate::language::{Audit, Objection, Unchecked};

/// For finding which of the new files are to blame. Those that are still in doubt then go.
const MOST_RUNS: usize = 8;

type File = (PathBuf, String);

impl JavaScript {
    /// `files` are all that the suite will have, and this run writes the `new` ones.
    pub(super) async fn audit_tests(&self, files: &[File], new: &[File]) -> Result<Audit> {
        let (mut audit, own) = (Audit::default(), self.own_tests.get());
        let Some(launch) = self.own_launch() else { return Ok(audit) };
        let is_rehearsed = own.is_none() && launch.step == launch.bare();
        let cannot_run = |own: &OwnTests| {
            own.exit.is_none() || own.exit != Some(0) && own.passes.values().all(|one| *one == 0)
        };
        if is_rehearsed || own.map_or(launch.runner.is_none(), cannot_run) {
            return Ok(audit);
        }
        let command = launch.step.text();
        let limit = REHEARSAL_LIMIT + 2 * own.map(|own| own.time).unwrap_or_default();
        let run_with = async |added: &[File]| {
            let copy = Copy::of(self)?;
            for file in files.iter().filter(|file| !new.contains(file)).chain(added) {
                copy.write(&file.0, &marked(&file.1))?;
            }
            let command = launch.reported(self, &copy, true);
            let report = copy.run_in(self, &launch.folder, &command, limit).await?;
            anyhow::Ok((results::read(self, &copy, &report), report))
        };
        let (found, report) = run_with(new).await?;
        if report.exit == Some(0) {
            return Ok(audit);
        } else if let Some(unchecked) = never_ran(&command, &report, &report.output) {
            audit.unchecked.push(unchecked);
            return Ok(audit);
        }
        for file in new.iter().filter(|(path, _)| found.contains_key(path)) {
            let failures = self.failures_in(std::slice::from_ref(file), &found, &report);
            audit.objections.extend(failures.into_iter().map(|(title, why)| Objection {
                path: file.0.clone(),
                title,
                why: format!("it fails beside the package's own tests: {why}"),
            }));
        }
        let known_to_fail = own.filter(|own| own.exit != Some(0));
        let still_pass = |(file, count): (&PathBuf, &usize)| {
            found.get(file).map_or(0, |now| now.passed.len()) >= *count
        };
        if !audit.objections.is_empty()
            || known_to_fail.is_some_and(|own| own.passes.iter().all(still_pass))
        {
            return Ok(audit);
        }

        let (earlier, ending) = run_with(&[]).await?;
        let before = results::failing(&earlier, &ending);
        if known_to_fail.is_none() && !before.is_empty() {
            audit.failing.push(Unchecked::failed(&command, first_failure(self, &earlier, &ending)));
        }
        let is_worse = |now: BTreeSet<String>| {
            now.iter().any(|one| !before.contains(one) && (before.is_empty() || !one.is_empty()))
        };
        if !is_worse(results::failing(&found, &report)) {
            return Ok(audit);
        }
        // All of them go first once more, since one of theirs may fail by chance.
        let (mut kept, mut parts) = (Vec::new(), vec![new]);
        for _ in 0..MOST_RUNS {
            let Some(part) = parts.pop() else { break };
            let (found, report) = run_with(&[&kept, part].concat()).await?;
            if !is_worse(results::failing(&found, &report)) {
                kept.extend_from_slice(part);
            } else if part.len() > 1 {
                parts.extend(part.chunks(part.len().div_ceil(2)));
            }
        }
        let why = first_failure(self, &found, &report);
        for (path, text) in new.iter().filter(|file| !kept.contains(file)) {
            let titles = self.titles_named_in(path, text, "");
            audit.objections.extend(titles.into_iter().map(|title| Objection {
                path: path.clone(),
                title,
                why: format!("`{command}` fails with its file: {why}"),
            }));
        }
        Ok(audit)
    }
}
