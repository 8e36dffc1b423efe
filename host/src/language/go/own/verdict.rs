//! Gives one of a package's own test files the verdict that `go test` would.

use anyhow::Result;

use super::{Ending, OwnFile, TEST_LIMITS, Unfit};
use crate::domain::{Case, Failure, FailureKind, Outcome, Verdict};
use crate::language::go::runner::Run;
use crate::language::go::validate::{conclude, reported};
use crate::language::go::{Go, Package};

impl Go {
    pub(in crate::language::go) async fn validate_own(
        &self,
        package: &Package,
        file: &OwnFile,
    ) -> Result<Outcome> {
        let own = match self.own(package).await? {
            Ok(own) => own,
            Err(Unfit::Failing(said)) => return Ok(Outcome::refused(FailureKind::Error, said)),
            Err(Unfit::Refused(why)) => {
                let message = format!("the package's tests cannot run in the sandbox: {why}");
                return Ok(Outcome::refused(FailureKind::Denied, message));
            }
        };
        if file.tests.is_empty() {
            return Ok(Outcome { runs: 1, ..Outcome::default() });
        }
        let names = Vec::from_iter(file.tests.iter().map(String::as_str));
        let all = self.observe(package, own, &names).await?;
        let does_fail = all.iter().any(|one| matches!(one.ending, Ending::Failed(_)))
            && self.complaint_of_plain(package, own, &all).await?.is_some();
        let cases = all.iter().map(|one| {
            let (titles, coverage) = (vec![one.name.clone()], package.coverage(one.tally.hits()));
            let mut case = Case { titles, verdict: Verdict::Passed, failure: None, coverage };
            match &one.ending {
                Ending::Failed(said) if does_fail => {
                    let is_crash = said.contains("panic: ") || !said.contains("--- FAIL");
                    let kind = if is_crash { FailureKind::Error } else { FailureKind::Assertion };
                    case.reject(Verdict::Failed, Some(kind), reported(said));
                }
                Ending::Passed | Ending::Failed(_) => {}
                Ending::Skipped => case.reject(Verdict::Pending, None, "it is skipped"),
                Ending::Refused(why) => {
                    case.reject(Verdict::Failed, Some(FailureKind::Denied), why)
                }
                Ending::Stopped => case.reject(Verdict::Timeout, None, "it does not return"),
            }
            case
        });
        let mut outcome = conclude(cases.collect());
        let passing = Vec::from_iter(all.iter().filter(|one| one.ending == Ending::Passed));
        if outcome.verdict > Verdict::Pending || passing.is_empty() {
            return Ok(outcome);
        }
        // `go test` has nothing against a test that is skipped.
        (outcome.verdict, outcome.failure) = (Verdict::Passed, None);
        let key = format!("together {}", file.name);
        if passing.len() > 1 && own.memory.get::<()>(&key).is_none() {
            let run = Run::of(passing.iter().flat_map(|one| one.names()), TEST_LIMITS[1]);
            let (ran, _) = self.run_anywhere(&own.binary, &run).await?;
            if ran.is_ok() {
                own.memory.keep(&key, &());
            } else {
                let message =
                    format!("its tests pass alone, but not together: {}", ran.complaint());
                outcome.verdict =
                    if ran.exit.is_some() { Verdict::Failed } else { Verdict::Timeout };
                outcome.failure = Some(Failure { kind: None, message });
            }
        }
        Ok(outcome)
    }
}
