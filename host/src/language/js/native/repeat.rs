//! Runs some test files several times under the package's runner, in other orders and time zones.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::launch::{Launch, reporting};
use super::{Copy, REHEARSAL_LIMIT, results};
use crate::domain::text::{decode, shell_word};
use crate::domain::{Framework, Problem};
use crate::language::js::JavaScript;
use crate::language::js::package::scripts::Step;
use crate::language::{CaseRun, Ending, Unchecked};

/// For the turns after the first: the two ends of the world's clocks, and half an hour off.
const ZONES: [&str; 3] = ["Pacific/Kiritimati", "Pacific/Pago_Pago", "America/St_Johns"];

impl JavaScript {
    pub(super) async fn repeat(
        &self,
        files: &[PathBuf],
        turns: usize,
    ) -> Result<Vec<Vec<CaseRun>>> {
        let (copy, package) = (Copy::of(self)?, &self.package);
        let names = Vec::from_iter(files.iter().filter_map(|file| package.relative(file)));
        let is_apart = files.iter().all(|file| file.starts_with(package.suite_folder()));
        let launch = self.own_launch().filter(|_| {
            !is_apart
                || package.existing_tests().next().is_some() && package.runner != Framework::Mocha
        });
        if launch.as_ref().is_none_or(|one| one.runner.is_some()) {
            copy.drop_tests(self, |file| !files.contains(file))?;
        }
        for file in files {
            copy.write(file, &decode(&std::fs::read(file)?))?;
        }
        let (folder, command) = match &launch {
            Some(launch) => (&launch.folder, launch.reported(self, &copy, false)),
            None => {
                let words =
                    Vec::from_iter(names.iter().map(|name| shell_word(&format!("./{name}"))));
                let step = Step::of(&format!("mocha {}", words.join(" ")));
                (&package.root, reporting(self, &copy, Framework::Mocha, &step))
            }
        };
        let mut all = Vec::new();
        for turn in 0..turns {
            let order =
                match launch.as_ref().and_then(|one: &Launch| one.runner).filter(|_| turn > 0) {
                    Some(Framework::Vitest) => {
                        format!(" --sequence.shuffle.tests --sequence.seed={turn}")
                    }
                    Some(Framework::Jest) if package.major_version_of("jest") >= Some(30) => {
                        format!(" --randomize --seed={turn}")
                    }
                    _ => String::new(),
                };
            let zone = turn
                .checked_sub(1)
                .map(|turn| format!("export TZ={}\n", ZONES[turn % ZONES.len()]));
            let command = format!("{}{command}{order}", zone.unwrap_or_default());
            let report = copy.run_in(self, folder, &command, REHEARSAL_LIMIT).await?;
            if let Some(Unchecked { reason, .. }) = Unchecked::stopped("", &report) {
                let problem =
                    Problem::environment("the tests did not end", "check fewer of them at a time");
                return Err(anyhow::anyhow!(reason)).context(problem);
            }
            let mut cases = results::cases(self, &results::read(self, &copy, &report), &report);
            cases.retain(|case| case.file.is_empty() || names.contains(&case.file));
            // Its exit code is all that an unknown runner tells.
            if cases.is_empty() && launch.as_ref().is_some_and(|one| one.runner.is_none()) {
                cases.push(CaseRun {
                    file: String::new(),
                    title: String::new(),
                    ending: Ending::Passed,
                });
            }
            all.push(cases);
        }
        Ok(all)
    }
}
