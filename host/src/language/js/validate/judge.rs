//! Turns what happened in one run into verdicts, with messages that can be acted on.

use super::run::{Done, LOAD_LIMIT, Part, Prepared, Run, State, Thrown, ThrownKind};
use crate::domain::text::clip;
use crate::domain::{Case, Failure, FailureKind, Outcome, Verdict};
use crate::language::js::JavaScript;
use crate::language::js::session::CASE_LIMIT;
use crate::language::js::syntax::quote_line;

pub const SWALLOWED: &str = "it cannot fail, because it catches the failure of its own assertions";

type Finding = (Verdict, Option<FailureKind>, String);

/// Gives a file the verdict of its worst case.
pub fn conclude(outcome: &mut Outcome) {
    if let Some(worst) =
        outcome.cases.iter().rev().max_by_key(|case| (case.verdict, case.failure.is_some()))
    {
        (outcome.verdict, outcome.failure) = (worst.verdict, worst.failure.clone());
    }
}

impl JavaScript {
    pub(super) fn judge(&self, run: &Run, test: &Prepared, only: Option<usize>) -> Outcome {
        let clean = |(verdict, kind, message): Finding| {
            (verdict, Some(Failure { kind, message: self.without_paths(&message, &run.report) }))
        };
        let (whole, hazard) = (trouble(run, test), self.hazard(run, test));
        let mut outcome = Outcome { runs: 1, ..Outcome::default() };
        let loading = run.done.as_ref().map(|done| self.loading(&done.shared.counts));
        let loading = loading.unwrap_or_default();
        for (index, titles) in run
            .titles
            .iter()
            .enumerate()
            .filter(|(index, _)| only.is_none_or(|only| only == *index))
        {
            let parts = run.done.as_ref().and_then(|done| Some((done, done.cases.get(index)?)));
            let finding = whole
                .clone()
                .or_else(|| parts.and_then(|(done, part)| fault(done, part, test)))
                .or_else(|| Some((Verdict::Passed, Some(FailureKind::Hazard), hazard.clone()?)));
            let (verdict, failure) = finding.map_or((Verdict::Passed, None), clean);
            let coverage =
                parts.map(|(_, part)| self.raised(&loading, [&part.counts])).unwrap_or_default();
            outcome.cases.push(Case { titles: titles.clone(), verdict, failure, coverage });
        }
        let empty = (
            Verdict::Trivial,
            None,
            "it defines no test: put the checks inside `it(…)`".to_owned(),
        );
        (outcome.verdict, outcome.failure) = clean(whole.unwrap_or(empty));
        conclude(&mut outcome);
        if let Some(done) = &run.done {
            outcome.coverage = self.raised(&loading, done.cases.iter().map(|part| &part.counts));
            let open = done.open.iter().map(|what| {
                format!("it leaves {what} open, which keeps mocha from ending unless it has --exit")
            });
            outcome.warnings.extend(open);
            if done.only && outcome.verdict != Verdict::Failed {
                (outcome.verdict, outcome.failure) = clean((
                    Verdict::Failed,
                    Some(FailureKind::Error),
                    "it uses `.only`, which would switch off the rest of the suite".into(),
                ));
            }
        }
        outcome
    }

    /// What makes a run unfit to repeat with no sandbox, whichever of its cases did it.
    pub(super) fn hazard(&self, run: &Run, test: &Prepared) -> Option<String> {
        let (report, done) = (&run.report, run.done.as_ref()?);
        let writes = report.stray_write.as_ref().map(|path| {
format!(
"it writes to {}, outside any temporary folder of its own: use one from fs.mkdtempSync",
report.scratch.join(path).display()
)
});
        let lists = done.listed.as_ref().map(|folder| {
            format!(
                "it lists {folder}, which holds the user's files: use a folder from fs.mkdtempSync"
            )
        });
        let hidden = self.hidden();
        let reaches = || hidden.in_run(&test.source, &done.variables, report);
        writes.or(lists).or_else(reaches).or_else(|| hidden.in_text(&test.source))
    }
}

fn thrown(thrown: &Thrown, test: &Prepared) -> Finding {
    let message =
        format!("{}{}", thrown.message, quote_line(&test.source, thrown.line.unwrap_or(0)));
    match thrown.kind {
        ThrownKind::Assertion => (Verdict::Failed, Some(FailureKind::Assertion), message),
        ThrownKind::Error => (Verdict::Failed, Some(FailureKind::Error), message),
        ThrownKind::Timeout => (Verdict::Timeout, None, message),
    }
}

/// What went wrong for the process as a whole.
fn trouble(run: &Run, test: &Prepared) -> Option<Finding> {
    let (report, failed) =
        (&run.report, |kind, message| Some((Verdict::Failed, Some(kind), message)));
    if let Some(breach) = report.breach {
        return failed(FailureKind::Limit, format!("it {breach}, which is over the limit"));
    } else if let Some(what) = &report.denied {
        return failed(
            FailureKind::Denied,
            format!(
                "it tried to {what}; a test may use only the package, a folder from fs.mkdtempSync and servers that it starts"
            ),
        );
    }
    let Some(done) = &run.done else {
        if run.timed_out {
            let limit = if run.current.is_some() { CASE_LIMIT } else { LOAD_LIMIT };
            return Some((
                Verdict::Timeout,
                None,
                format!(
                    "it was still running after {} s: look for an endless loop, or too large an input",
                    limit.as_secs()
                ),
            ));
        }
        let said = clip(report.output.trim(), 300);
        return failed(FailureKind::Error, format!("the process ended before the test did: a promise may never settle, or done() never be called. {said}").trim_end().to_owned());
    };
    if let Some(failure) = &done.shared.failure {
        return Some(thrown(failure, test));
    }
    let (verdict, kind, message) = thrown(done.stray.as_ref()?, test);
    let late = if message.contains("process.exit(") {
        ""
    } else {
        "something that it did not wait for failed: "
    };
    Some((verdict, kind, format!("{late}{message}")))
}

fn fault(done: &Done, part: &Part, test: &Prepared) -> Option<Finding> {
    let trivial = |message: &str| Some((Verdict::Trivial, None, message.to_owned()));
    match (&part.failure, part.state) {
        (Some(failure), _) => Some(thrown(failure, test)),
        (None, Some(State::Pending)) => {
            Some((Verdict::Pending, None, "it is skipped, or has no body".into()))
        }
        (None, Some(State::Failed) | None) => Some((
            Verdict::Failed,
            Some(FailureKind::Error),
            "it did not run, since something before it failed".into(),
        )),
        _ if !test.facts.asserts => trivial("it has no assertion: check the result with `assert`"),
        _ if !part.called && !done.shared.called => {
            trivial("it never calls a function of the package")
        }
        _ if !test.facts.tells => {
            trivial("its assertions compare only constants: check what the package returns")
        }
        _ if let Some(mistake) = &part.mistake => {
            trivial(&format!("what it catches does not come from the package: {mistake}"))
        }
        _ if !part.sites.is_empty() => None,
        _ if test.facts.catches => {
            trivial("no assertion held: one that failed was caught, or none was reached")
        }
        _ => trivial(
            "no assertion about the package ran before it ended: check the result, and wait for it",
        ),
    }
}
