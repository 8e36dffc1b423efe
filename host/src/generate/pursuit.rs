//! The loop for one function: prompt, ask, test, refine.

use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::try_join_all;

use super::trail::{Asked, Ending, Origin, Trail, Tried};
use super::turns::Turn;
use super::{Generator, Model, Shared};
use crate::domain::text::digest;
use crate::domain::{Attempt, Coverage, Event, Function, Outcome, Prompt, Request};
use crate::language::{Candidate, Tester};
use crate::plugin::{Plugins, Rendered};

/// Why a function's loop was left before its end.
enum Halt {
    Early(Ending),
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

const STOPPED: Halt = Halt::Early(Ending::Stopped);

struct Pursuit<'a, P, M, T> {
    generator: &'a Generator<'a, P, M, T>,
    shared: &'a Shared,
    number: usize,
    trail: Trail,
    executions_left: Option<usize>,
    /// Taken ahead of its request.
    turn: Option<Turn<'a>>,
}

/// The newest proposal is taken first.
type Worklist = Vec<(Prompt, Option<(usize, usize)>)>;

impl<P: Plugins, M: Model, T: Tester> Generator<'_, P, M, T> {
    pub(super) async fn pursue(
        &self,
        shared: &Shared,
        number: usize,
        function: Arc<Function>,
        executions_left: Option<usize>,
    ) -> Trail {
        let trail = Trail::new(function);
        let mut pursuit =
            Pursuit { generator: self, shared, number, trail, executions_left, turn: None };
        let ending = match pursuit.try_temperatures().await {
            Ok(()) => Ending::Complete,
            Err(Halt::Early(ending)) => ending,
            Err(Halt::Error(error)) => {
                shared.error.borrow_mut().get_or_insert(error);
                self.brake.asking.cancel();
                Ending::Stopped
            }
        };
        shared.turns.close(number);
        (self.progress)(Event::Finished);
        Trail { ending, ..pursuit.trail }
    }
}

impl<'a, P: Plugins, M: Model, T: Tester> Pursuit<'a, P, M, T> {
    async fn try_temperatures(&mut self) -> Result<(), Halt> {
        let Generator { plugins, plan, brake, needless, .. } = self.generator;
        // The first goes ahead, so that a model that cannot be reached is found out at once.
        if self.number > 0 {
            let needless =
                brake.asking.run_until_cancelled(needless.wait()).await.ok_or(STOPPED)?;
            if needless.contains(&self.trail.function.path) {
                return Ok(());
            }
        }
        // So that thousands of functions do not all render their prompts before the first request.
        self.turn = Some(self.take_turn().await?);
        for &temperature in &plan.temperatures {
            let first = plugins.start(Prompt::bare(self.trail.function.clone())).await?;
            let mut worklist = vec![(first, None)];
            while let Some((prompt, parent)) = worklist.pop() {
                self.try_prompt(&prompt, parent, temperature, &mut worklist).await?;
            }
            if self.trail.tests.iter().any(|test| test.outcome.keepable()) {
                break;
            }
        }
        Ok(())
    }

    async fn try_prompt(
        &mut self,
        prompt: &Prompt,
        parent: Option<(usize, usize)>,
        temperature: f64,
        worklist: &mut Worklist,
    ) -> Result<(), Halt> {
        let Generator { plugins, model, plan, brake, progress, .. } = self.generator;
        if brake.asking.is_cancelled() {
            return Err(STOPPED);
        }
        let Rendered { template, messages } =
            plugins.render(prompt).await?.ok_or(Halt::Early(Ending::Unrendered))?;
        let origin = Origin { parent, lineage: prompt.lineage.clone() };
        let same =
            |asked: &&mut Asked| asked.temperature == temperature && asked.messages == messages;
        if let Some(asked) = self.trail.prompts.iter_mut().find(same) {
            if !asked.origins.contains(&origin) {
                asked.origins.push(origin);
            }
            return Ok(());
        }
        let place = self.trail.prompts.len();
        for sample in 0..plan.samples {
            let seed = seed(plan.seed, sample, temperature);
            let request = Request {
                messages: messages.clone(),
                temperature,
                seed,
                max_tokens: plan.max_answer_tokens,
            };
            let turn = self.take_turn().await?;
            let answer =
                brake.asking.run_until_cancelled(model.ask(&request)).await.ok_or(STOPPED)??;
            drop(turn);
            if sample == 0 {
                self.trail.prompts.push(Asked {
                    temperature,
                    sections: prompt.sections.clone(),
                    template: template.clone(),
                    messages: request.messages,
                    origins: vec![origin.clone()],
                    answers: Vec::new(),
                });
            }
            self.trail.prompts[place].answers.push(answer.clone());

            let (tests, cut_short) = self.try_answer(prompt, place, &answer.text).await?;
            let failed: Vec<_> = tests
                .iter()
                .copied()
                .filter(|&test| !self.trail.tests[test].outcome.keepable())
                .collect();
            progress(Event::Answered {
                function: prompt.function.path.clone(),
                passed: tests.len() - failed.len(),
                tried: tests.len(),
            });
            if let Some(ending) = cut_short {
                return Err(Halt::Early(ending));
            }
            for test in failed {
                let Tried { source, outcome, .. } = &self.trail.tests[test];
                let attempt = Attempt {
                    answer: answer.text.clone(),
                    source: source.clone(),
                    verdict: outcome.verdict,
                    failure: outcome.failure.clone(),
                };
                let proposals = plugins.refine(prompt, &attempt).await?;
                worklist
                    .extend(proposals.into_iter().map(|proposal| (proposal, Some((place, test)))));
            }
        }
        Ok(())
    }

    async fn take_turn(&mut self) -> Result<Turn<'a>, Halt> {
        if self.executions_left == Some(0) {
            return Err(Halt::Early(Ending::OutOfExecutions));
        }
        if let Some(turn) = self.turn.take() {
            return Ok(turn);
        }
        let turn = self
            .generator
            .brake
            .asking
            .run_until_cancelled(self.shared.turns.take(self.number))
            .await;
        turn.ok_or(STOPPED)?.ok_or(Halt::Early(Ending::OutOfRequests))
    }

    /// The places in the trail of the answer's tests, and why some are missing if they are.
    async fn try_answer(
        &mut self,
        prompt: &Prompt,
        place: usize,
        answer: &str,
    ) -> Result<(Vec<usize>, Option<Ending>), Halt> {
        let mut pieces = self.generator.plugins.extract(prompt, answer).await?;
        if pieces.is_empty() {
            pieces.push(String::new());
        }
        let (mut tests, mut fresh, mut cut_short) = (Vec::new(), Vec::<Candidate>::new(), None);
        for candidate in
            pieces.iter().flat_map(|code| self.generator.tester.repair(&prompt.function, code))
        {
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
        let outcomes =
            try_join_all(fresh.iter().map(|candidate| self.outcome_of(candidate))).await?;
        for (Candidate { source, .. }, outcome) in fresh.into_iter().zip(outcomes) {
            let Some(outcome) = outcome else {
                cut_short = Some(Ending::Stopped);
                continue;
            };
            tests.push(self.trail.tests.len());
            self.trail.tests.push(Tried { source, outcome, prompts: Vec::new() });
        }
        for &test in &tests {
            self.trail.tests[test].prompts.push(place);
            self.trail.tests[test].prompts.dedup();
        }
        Ok((tests, cut_short))
    }

    /// None if the run was stopped first. A test runs once, whichever functions arrive at it.
    async fn outcome_of(&self, candidate: &Candidate) -> anyhow::Result<Option<Rc<Outcome>>> {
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

/// It fits the signed 32 bits that some servers take.
fn seed(of_run: u64, sample: u8, temperature: f64) -> u32 {
    // Nothing is left to chance at 0, so another seed can reuse the stored answer.
    let of_run = if temperature == 0.0 { 0 } else { of_run };
    (of_run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 34) as u32 + u32::from(sample)
}
