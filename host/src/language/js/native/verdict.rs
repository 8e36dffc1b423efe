//! The verdict of the package's own runner on one test file.

use std::path::Path;

use anyhow::Result;

use super::results::{self, Results, gist};
use super::survey::tally;
use super::{Copy, REHEARSAL_LIMIT};
use crate::domain::{Case, Coverage, Failure, FailureKind, Outcome, Verdict};
use crate::language::js::JavaScript;

impl JavaScript {
    /// None if it has no runner, or that does not take the file for a test.
    pub(in crate::language::js) async fn verdict_of_runner(
        &self,
        file: &Path,
        source: &str,
    ) -> Result<Option<Outcome>> {
        let Some(launch) = self.launch() else { return Ok(None) };
        let copy = Copy::without_tests(self)?;
        self.instrument(&copy).await?;
        copy.write(file, source)?;
        let report = copy
            .run_in(self, &launch.folder, &launch.reported(self, &copy, false), REHEARSAL_LIMIT)
            .await?;
        let Some(Results { passed, skipped, failed, error }) =
            results::read(self, &copy, &report).remove(file)
        else {
            return Ok(None);
        };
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
