//! The verdict of the package's own runner on one test file.

use std::path::Path;

use anyhow::Result;

use super::results::{self, Results, gist};
use super::survey::tally;
use super::{Copy, REHEARSAL_LIMIT};
use crate::domain::{Case, Coverage, Failure, FailureKind, Outcome, Verdict};
use crate::language::js::JavaScript;
use crate::language::js::package::conventions::is_for_other_runner;
use crate::language::js::toolchain::unchecked;

impl JavaScript {
    /// None if it has no runner, or that does not take the file for a test.
    pub(in crate::language::js) async fn verdict_of_runner(
        &self,
        file: &Path,
        source: &str,
        wants_coverage: bool,
    ) -> Result<Option<Outcome>> {
        let is_foreign = is_for_other_runner(source);
        let Some(launch) = (if is_foreign { self.own_launch() } else { self.launch() }) else {
            return Ok(None);
        };
        let run = async |copy: &Copy| {
            let command = launch.reported(self, copy, false);
            let report = copy.run_in(self, &launch.folder, &command, REHEARSAL_LIMIT).await?;
            // Such a runner tells no more than whether all went well.
            let of_whole = launch.runner.is_none().then(|| match report.exit {
                Some(0) => {
                    Results { passed: vec!["all its tests".to_owned()], ..Results::default() }
                }
                _ => Results { error: Some(report.output.clone()), ..Results::default() },
            });
            anyhow::Ok(of_whole.or_else(|| results::read(self, copy, &report).remove(file)))
        };
        let copy = Copy::without_tests(self)?;
        copy.write(file, source)?;
        let Some(Results { passed, skipped, failed, error }) = run(&copy).await? else {
            return Ok(None);
        };
        if wants_coverage && !passed.is_empty() {
            self.instrument(&copy).await?;
            copy.write(file, &unchecked(source))?;
            run(&copy).await?;
        }
        let coverage = self.coverage_of(&tally(&copy)).await?;
        if let Some(error) = error {
            return Ok(Some(Outcome {
                runs: 1,
                ..Outcome::refused(FailureKind::Error, gist(&error))
            }));
        }
        let case = |title, verdict, why: Option<String>| Case {
            titles: vec![title],
            verdict,
            failure: why.map(|message| Failure { kind: None, message }),
            coverage: Coverage::default(),
        };
        let passed = passed.into_iter().map(|title| case(title, Verdict::Passed, None));
        let skipped = skipped.into_iter().map(|title| {
            case(title, Verdict::Pending, Some("it is skipped, or has no body".into()))
        });
        let failed =
            failed.into_iter().map(|(title, why)| case(title, Verdict::Failed, Some(gist(&why))));
        Ok(Some(Outcome {
            cases: passed.chain(skipped).chain(failed).collect(),
            coverage,
            runs: 1,
            ..Outcome::default()
        }))
    }
}
