//! Makes tests of a piece of code, runs them, and pins or disputes those that fail.

use std::rc::Rc;

use futures_util::future::try_join_all;

use super::dispute::dispute;
use super::pursuit::{Halt, Pursuit};
use super::trail::{Basis, Ending, Tried};
use super::{Generator, Model};
use crate::domain::text::digest;
use crate::domain::{Coverage, FailureKind, Outcome};
use crate::language::{Candidate, Pinned, Tester};
use crate::plugin::Plugins;

impl<P: Plugins, M: Model, T: Tester> Pursuit<'_, P, M, T> {
    /// The places in the trail of the tests in these pieces, and why some are missing if they are.
    /// `answer` is the place of the prompt and the model's whole text; a refiner's code has none.
    pub async fn try_code(
        &mut self,
        mut pieces: Vec<String>,
        answer: Option<(usize, &str)>,
    ) -> Result<(Vec<usize>, Option<Ending>), Halt> {
        if pieces.is_empty() {
            pieces.push(String::new());
        }
        let (mut tests, mut fresh, mut cut_short) = (Vec::new(), Vec::<Candidate>::new(), None);
        let (tester, function) = (self.generator.tester, self.trail.function.clone());
        for candidate in pieces.iter().flat_map(|code| tester.repair(&function, code)) {
            if let Some(known) =
                self.trail.tests.iter().position(|test| test.source == candidate.source)
            {
                tests.extend(Some(known).filter(|known| !tests.contains(known)));
            } else if candidate.refusal.is_none() && self.executions_left == Some(0) {
                cut_short = Some(Ending::OutOfExecutions);
            } else if fresh.iter().all(|other| other.source != candidate.source) {
                self.executions_left = self
                    .executions_left
                    .map(|left| left - usize::from(candidate.refusal.is_none()));
                fresh.push(candidate);
            }
        }
        let text = answer.map(|(_, text)| text);
        for tried in
            try_join_all(fresh.into_iter().map(|one| self.try_candidate(one, text))).await?
        {
            let Some(tried) = tried else {
                cut_short = Some(Ending::Stopped);
                continue;
            };
            // Two wrong guesses may be pinned to the same test.
            let known = self.trail.tests.iter().position(|test| test.source == tried.source);
            tests.extend(
                Some(known.unwrap_or(self.trail.tests.len())).filter(|one| !tests.contains(one)),
            );
            self.trail.tests.extend(known.is_none().then_some(tried));
        }
        for &test in &tests {
            self.trail.tests[test].prompts.extend(answer.map(|(place, _)| place));
            self.trail.tests[test].prompts.dedup();
        }
        Ok((tests, cut_short))
    }

    /// The test, or else its pinned form if that passes. None if the run was stopped first.
    async fn try_candidate(
        &self,
        candidate: Candidate,
        answer: Option<&str>,
    ) -> anyhow::Result<Option<Tried>> {
        let Generator { tester, plan, brake, .. } = self.generator;
        let Some(outcome) = self.outcome_of(&candidate).await? else { return Ok(None) };
        let (source, kind) = (candidate.source, outcome.failure.as_ref().and_then(|one| one.kind));
        let Some(answer) =
            answer.filter(|_| candidate.refusal.is_none() && outcome.failed_by_itself())
        else {
            return Ok(Some(Tried::new(source, outcome, Basis::Expected)));
        };
        let pinned = match plan.pins && kind == Some(FailureKind::Assertion) {
            true => {
                brake.testing.run_until_cancelled(tester.pin(&source)).await.transpose()?.flatten()
            }
            false => None,
        };
        let disagreements = pinned.as_ref().map_or(&[][..], |one| &one.disagreements);
        let test = (&*source, &*tester.title(&source));
        if let Some(dispute) = dispute(&self.trail.function, test, answer, disagreements) {
            return Ok(Some(Tried::new(source, outcome, Basis::Disputed(dispute))));
        }
        if let Some(Pinned { source: new, disagreements }) = pinned
            && let pinned = (Candidate { source: new, refusal: None })
            && let Some(outcome) = self.outcome_of(&pinned).await?.filter(|one| one.keepable())
        {
            let basis = Basis::Pinned { original: source, disagreements };
            return Ok(Some(Tried::new(pinned.source, outcome, basis)));
        }
        Ok(Some(Tried::new(source, outcome, Basis::Expected)))
    }

    /// None if the run was stopped first. A test runs once, whichever functions arrive at it.
    pub async fn outcome_of(&self, candidate: &Candidate) -> anyhow::Result<Option<Rc<Outcome>>> {
        if let Some(refusal) = &candidate.refusal {
            return Ok(Some(Rc::new(refusal.clone())));
        }
        let cell = self
            .shared
            .outcomes
            .borrow_mut()
            .entry(digest([&candidate.source]))
            .or_default()
            .clone();
        let outcome = cell.get_or_try_init(async || {
            let outcome = self.generator.tester.validate(&candidate.source).await?;
            let coverage = if outcome.keepable() { outcome.coverage } else { Coverage::default() };
            anyhow::Ok(Rc::new(Outcome { coverage, cases: Vec::new(), ..outcome }))
        });
        Ok(self.generator.brake.testing.run_until_cancelled(outcome).await.transpose()?.cloned())
    }
}
