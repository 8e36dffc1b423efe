//! The loop for one function: prompt, ask, test, refine.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::fit::fit;
use super::trail::{Asked, Basis, Ending, Origin, Trail, Tried};
use super::{Brief, Generator, Model, Shared, turns};
use crate::domain::{
    Answer, Attempt, Event, Evidence, Function, Line, Message, Prompt, Request, Spend, Stage, Turn,
    tokens_in,
};
use crate::language::Tester;
use crate::plugin::{Plugins, Rendered};

/// Why a function's loop was left before its end.
pub(super) enum Halt {
    Early(Ending),
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

pub(super) const STOPPED: Halt = Halt::Early(Ending::Stopped);

pub(super) struct Pursuit<'a, P, M, T> {
    pub generator: &'a Generator<'a, P, M, T>,
    pub shared: &'a Shared,
    number: usize,
    pub trail: Trail,
    pub brief: Brief,
    pub executions_left: Option<usize>,
    /// How many the refiners have had answered in this pass.
    pub questions: usize,
    /// How many tokens its prompts may have.
    room: u64,
    /// Taken ahead of its request.
    turn: Option<turns::Turn<'a>>,
}

/// The places in the trail of a prompt and of a test from its answer.
pub(super) type Parent = Option<(usize, usize)>;

/// The newest proposal is taken first.
type Worklist = Vec<(Prompt, Parent)>;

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
            brief: Brief::default(),
            executions_left,
            questions: 0,
            room: self.plan.room.unwrap_or(u64::MAX),
            turn: None,
        };
        let ended = match self.stage {
            Stage::Start => pursuit.try_temperatures().await,
            later => pursuit.follow_refiners(later).await,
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
        if self.stage == Stage::Start { Trail { ending, ..pursuit.trail } } else { pursuit.trail }
    }
}

impl<'a, P: Plugins, M: Model, T: Tester> Pursuit<'a, P, M, T> {
    /// Takes the function's brief, and gives the bare prompt.
    async fn briefed(&mut self) -> Result<Prompt, Halt> {
        let Generator { brake, briefs, stage, .. } = self.generator;
        // The first goes ahead, so that a model that cannot be reached is found out at once.
        let has_work = |all: &HashMap<_, Brief>| all.values().any(|one| !one.is_finished);
        let briefs = match (self.number, stage) {
            (0, Stage::Start) if !briefs.get().is_some_and(has_work) => None,
            (_, Stage::Start) => {
                Some(brake.asking.run_until_cancelled(briefs.wait()).await.ok_or(STOPPED)?)
            }
            _ => briefs.get(),
        };
        let function = &self.trail.function;
        self.brief = briefs.and_then(|all| all.get(&function.path)).cloned().unwrap_or_default();
        let evidence = self.brief.evidence.clone();
        Ok(Prompt::bare(Arc::new(Function { evidence, ..Function::clone(function) })))
    }

    async fn try_temperatures(&mut self) -> Result<(), Halt> {
        let Generator { plugins, plan, .. } = self.generator;
        let (bare, is_finished) = (self.briefed().await?, self.brief.is_finished);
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

    async fn follow_refiners(&mut self, stage: Stage) -> Result<(), Halt> {
        let Generator { plugins, plan, .. } = self.generator;
        let bare = self.briefed().await?;
        let Evidence { uncovered, survivors, .. } = &bare.function.evidence;
        if stage == Stage::Gaps && uncovered.is_empty() && survivors.is_empty() {
            return Ok(());
        }
        let turn =
            Turn { tests: self.passing_tests(), ..Turn::new(stage, plugins.start(bare).await?) };
        let proposals = self.consult(turn, None).await?.into_iter().filter(|_| plan.has_model);
        let mut worklist: Worklist = proposals.rev().map(|one| (one, None)).collect();
        while let Some((prompt, parent)) = worklist.pop() {
            self.try_prompt(&prompt, parent, plan.temperatures[0], &mut worklist).await?;
        }
        Ok(())
    }

    async fn try_prompt(
        &mut self,
        prompt: &Prompt,
        parent: Parent,
        temperature: f64,
        worklist: &mut Worklist,
    ) -> Result<(), Halt> {
        let Generator { plugins, plan, brake, progress, .. } = self.generator;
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
            let answer = self.request(messages, temperature, sample, false).await?;
            if sample == 0 {
                self.trail.prompts.push(Asked {
                    temperature,
                    sections: prompt.sections.clone(),
                    evidence: prompt.function.evidence.clone(),
                    template: template.clone(),
                    messages: messages.clone(),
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

            let pieces = plugins.extract(prompt, &answer.text).await?;
            let (tests, cut_short) = self.try_code(pieces, Some((place, &answer.text))).await?;
            let passing = tests.iter().filter(|&&test| self.trail.tests[test].outcome.keepable());
            progress(Event::Answered {
                function: prompt.function.path.clone(),
                passed: passing.count(),
                tried: tests.len(),
                spend: self.shared.spend.get(),
            });
            if let Some(ending) = cut_short {
                return Err(Halt::Early(ending));
            }
            for (test, turn) in self.turns_after(prompt, &answer.text, &tests) {
                let parent = Some((place, test));
                worklist
                    .extend(self.consult(turn, parent).await?.into_iter().map(|one| (one, parent)));
            }
        }
        Ok(())
    }

    /// What the refiners are told of an answer's tests, each with the test that it is about.
    fn turns_after(
        &mut self,
        prompt: &Prompt,
        answer: &str,
        tests: &[usize],
    ) -> Vec<(usize, Turn)> {
        let turn = |stage, Tried { source, outcome, .. }: &Tried| {
            let (answer, source) = (answer.to_owned(), source.clone());
            let (verdict, failure) = (outcome.verdict, outcome.failure.clone());
            Turn {
                attempt: Some(Attempt { answer, source, verdict, failure }),
                ..Turn::new(stage, prompt.clone())
            }
        };
        let (mut turns, mut causes, mut passing) = (Vec::new(), HashSet::new(), Vec::new());
        for (place, test) in tests.iter().map(|&place| (place, &self.trail.tests[place])) {
            match &test.basis {
                // To ask again would be to ask for a test of the bug.
                Basis::Disputed(_) => {}
                Basis::Pinned { original, disagreements } => {
                    turns.push((
                        place,
                        turn(Stage::Pinned, &Tried::unpinned(original, disagreements)),
                    ));
                    passing.push(place);
                }
                _ if test.outcome.keepable() => passing.push(place),
                _ if causes.insert(test.outcome.cause()) => {
                    turns.push((place, turn(Stage::Failed, test)))
                }
                _ => {}
            }
        }
        if let Some(&first) =
            passing.first().filter(|_| self.generator.plugins.minds(Stage::Passed))
        {
            let (reached, mut turn) = (
                Arc::make_mut(&mut self.brief.coverage),
                turn(Stage::Passed, &self.trail.tests[first]),
            );
            for coverage in passing.iter().map(|&place| &self.trail.tests[place].outcome.coverage) {
                turn.gain += reached.gain(coverage) as u32;
                reached.add(coverage);
            }
            let function = Arc::make_mut(&mut turn.prompt.function);
            function.evidence.uncovered = Line::uncovered(function, reached);
            turns.push((first, turn));
        }
        turns
    }

    /// Waits for its turn, and holds it to the budgets.
    pub async fn request(
        &mut self,
        messages: &[Message],
        temperature: f64,
        sample: u8,
        one_line: bool,
    ) -> Result<Answer, Halt> {
        let Generator { model, plan, brake, .. } = self.generator;
        let request = Request {
            function: self.trail.function.path.clone(),
            messages: messages.to_vec(),
            temperature,
            seed: seed(plan.seed, sample, temperature),
            max_tokens: plan.max_answer_tokens,
            one_line,
        };
        let turn = self.take_turn().await?;
        let answer =
            brake.asking.run_until_cancelled(model.ask(&request)).await.ok_or(STOPPED)??;
        self.shared.spend.update(|spend| spend.and(&answer));
        turn.end_with(&answer);
        Ok(answer)
    }

    async fn take_turn(&mut self) -> Result<turns::Turn<'a>, Halt> {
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
}

/// It fits the signed 32 bits that some servers take.
fn seed(of_run: u64, sample: u8, temperature: f64) -> u32 {
    // Nothing is left to chance at 0, so another seed can reuse the stored answer.
    let of_run = if temperature == 0.0 { 0 } else { of_run };
    (of_run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 34) as u32 + u32::from(sample)
}
