//! The loop for one function: prompt, ask, test, refine.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::try_join_all;

use super::fit::fit;
use super::trail::{Asked, Basis, Ending, Origin, Trail, Tried};
use super::turns::Turn;
use super::{Brief, Generator, Model, Pass, Shared};
use crate::domain::text::digest;
use crate::domain::{
    Attempt, Coverage, Event, Evidence, FailureKind, Function, Outcome, Prompt, Request, Spend,
    tokens_in,
};
use crate::language::{Candidate, Pinned, Tester};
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
    /// How many tokens its prompts may have.
    room: u64,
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
        trail: Trail,
        executions_left: Option<usize>,
    ) -> Trail {
        let mut pursuit = Pursuit {
            generator: self,
            shared,
            number,
            trail,
            executions_left,
            room: self.plan.room.unwrap_or(u64::MAX),
            turn: None,
        };
        let ended = match self.pass {
            Pass::First => pursuit.try_temperatures().await,
            Pass::Gaps => pursuit.try_gaps().await,
        };
        let ending = match ended {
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
        if self.pass == Pass::First { Trail { ending, ..pursuit.trail } } else { pursuit.trail }
    }
}

impl<'a, P: Plugins, M: Model, T: Tester> Pursuit<'a, P, M, T> {
    /// The bare prompt, and whether the function is finished.
    async fn briefed(&self) -> Result<(Prompt, bool), Halt> {
        let Generator { brake, briefs, .. } = self.generator;
        // The first goes ahead, so that a model that cannot be reached is found out at once.
        let has_work = |all: &HashMap<_, Brief>| all.values().any(|one| !one.is_finished);
        let briefs = match (self.number, self.generator.pass) {
            (0, Pass::First) if !briefs.get().is_some_and(has_work) => None,
            _ => Some(brake.asking.run_until_cancelled(briefs.wait()).await.ok_or(STOPPED)?),
        };
        let function = &self.trail.function;
        let Brief { evidence, is_finished } =
            briefs.and_then(|all| all.get(&function.path)).cloned().unwrap_or_default();
        Ok((
            Prompt::bare(Arc::new(Function { evidence, ..Function::clone(function) })),
            is_finished,
        ))
    }

    async fn try_temperatures(&mut self) -> Result<(), Halt> {
        let Generator { plugins, plan, .. } = self.generator;
        let (bare, is_finished) = self.briefed().await?;
        if is_finished && !plan.asks_about_all {
            return Ok(());
        }
        // So that thousands of functions do not all render their prompts before the first request.
        self.turn = Some(self.take_turn().await?);
        for &temperature in &plan.temperatures {
            let mut worklist = vec![(plugins.start(bare.clone()).await?, None)];
            while let Some((prompt, parent)) = worklist.pop() {
                self.try_prompt(&prompt, parent, temperature, &mut worklist).await?;
                worklist.retain(|(_, parent)| !is_finished || parent.is_none());
            }
            if is_finished || self.trail.tests.iter().any(|test| test.outcome.keepable()) {
                break;
            }
        }
        Ok(())
    }

    async fn try_gaps(&mut self) -> Result<(), Halt> {
        let Generator { plugins, plan, .. } = self.generator;
        let (bare, _) = self.briefed().await?;
        let Evidence { uncovered, survivors, .. } = &bare.function.evidence;
        if uncovered.is_empty() && survivors.is_empty() {
            return Ok(());
        }
        let proposals = plugins.gaps(&plugins.start(bare).await?).await?;
        let mut worklist: Worklist = proposals.into_iter().rev().map(|one| (one, None)).collect();
        while let Some((prompt, parent)) = worklist.pop() {
            self.try_prompt(&prompt, parent, plan.temperatures[0], &mut worklist).await?;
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
        let fitted = fit(*plugins, prompt, self.room).await?;
        let (prompt, Rendered { template, messages }) =
            &fitted.ok_or(Halt::Early(Ending::Unrendered))?;
        let origin = Origin { parent, lineage: prompt.lineage.clone() };
        let same =
            |asked: &&mut Asked| asked.temperature == temperature && asked.messages == *messages;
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
                function: prompt.function.path.clone(),
                messages: messages.clone(),
                temperature,
                seed,
                max_tokens: plan.max_answer_tokens,
            };
            let turn = self.take_turn().await?;
            let answer =
                brake.asking.run_until_cancelled(model.ask(&request)).await.ok_or(STOPPED)??;
            self.shared.spend.update(|spend| spend.and(&answer));
            turn.end_with(&answer);
            if sample == 0 {
                self.trail.prompts.push(Asked {
                    temperature,
                    sections: prompt.sections.clone(),
                    evidence: prompt.function.evidence.clone(),
                    template: template.clone(),
                    messages: request.messages,
                    origins: vec![origin.clone()],
                    answers: Vec::new(),
                });
            }
            self.trail.prompts[place].answers.push(answer.clone());
            if answer.too_long {
                self.room = tokens_in(messages) * 2 / 3;
                worklist.push((prompt.clone(), parent));
                break;
            }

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
                spend: self.shared.spend.get(),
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
        let Generator { plan, brake, .. } = self.generator;
        let turn = match self.turn.take() {
            Some(turn) => turn,
            None => {
                let turn =
                    brake.asking.run_until_cancelled(self.shared.turns.take(self.number)).await;
                turn.ok_or(STOPPED)?.ok_or(Halt::Early(Ending::OutOfRequests))?
            }
        };
        let Spend { tokens, cost } = turn.spent(self.shared.earlier);
        if plan.max_tokens.is_some_and(|most| tokens >= most) {
            Err(Halt::Early(Ending::OutOfTokens))
        } else if plan.max_cost.is_some_and(|most| cost.unwrap_or(0.0) >= most) {
            Err(Halt::Early(Ending::OutOfMoney))
        } else {
            Ok(turn)
        }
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
        for tried in try_join_all(fresh.into_iter().map(|one| self.try_candidate(one))).await? {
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
            self.trail.tests[test].prompts.push(place);
            self.trail.tests[test].prompts.dedup();
        }
        Ok((tests, cut_short))
    }

    /// The test, or else its pinned form if that passes. None if the run was stopped first.
    async fn try_candidate(&self, candidate: Candidate) -> anyhow::Result<Option<Tried>> {
        let Generator { tester, plan, brake, .. } = self.generator;
        let Some(outcome) = self.outcome_of(&candidate).await? else { return Ok(None) };
        let kind = outcome.failure.as_ref().and_then(|failure| failure.kind);
        if plan.pins
            && kind == Some(FailureKind::Assertion)
            && let Some(Some(Pinned { source, disagreements })) = brake
                .testing
                .run_until_cancelled(tester.pin(&candidate.source))
                .await
                .transpose()?
            && let pinned = (Candidate { source, refusal: None })
            && let Some(outcome) = self.outcome_of(&pinned).await?.filter(|one| one.keepable())
        {
            let basis = Basis::Pinned { original: candidate.source, disagreements };
            return Ok(Some(Tried {
                source: pinned.source,
                outcome,
                prompts: Vec::new(),
                basis,
                group: None,
            }));
        }
        Ok(Some(Tried {
            group: None,
            source: candidate.source,
            outcome,
            prompts: Vec::new(),
            basis: Basis::Expected,
        }))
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
