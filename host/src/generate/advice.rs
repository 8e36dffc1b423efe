//! Does what the refiners ask for in a turn.

use std::collections::VecDeque;
use std::sync::Arc;

use super::pursuit::{Halt, Parent, Pursuit};
use super::trail::{Asked, Basis, Dispute, Origin, Tried};
use super::{Generator, Model};
use crate::domain::{Action, Advice, Event, Message, PassingTest, Prompt, Reply, Turn};
use crate::language::{Candidate, Tester};
use crate::plugin::Plugins;

/// Of one function, in one pass.
const MOST_QUESTIONS: usize = 32;

impl<P: Plugins, M: Model, T: Tester> Pursuit<'_, P, M, T> {
    pub fn passing_tests(&self) -> Arc<[PassingTest]> {
        let passing = (0..).zip(&self.trail.tests).filter(|(_, test)| test.outcome.keepable());
        let told = passing.map(|(id, Tried { source, basis, .. })| PassingTest {
            id,
            title: self.generator.tester.title(source),
            source: source.clone(),
            basis: basis.name().to_owned(),
        });
        told.collect()
    }

    fn can_ask(&self) -> bool {
        self.generator.plan.has_model && self.questions < MOST_QUESTIONS
    }

    /// Gives the prompts that they propose. Questions go last, since a budget may end there.
    pub async fn consult(&mut self, turn: Turn, parent: Parent) -> Result<Vec<Prompt>, Halt> {
        let mut turn = Turn { observations: self.brief.observations.clone(), ..turn };
        let (mut proposals, mut questions) = (Vec::new(), VecDeque::new());
        loop {
            turn.can_ask = self.can_ask();
            for Advice { refiner, prompts, actions } in
                self.generator.plugins.consult(&turn).await?
            {
                proposals.extend(prompts);
                for action in actions {
                    match action {
                        Action::Ask { topic, messages, one_line } => {
                            questions.push_back((refiner.clone(), topic, messages, one_line))
                        }
                        other => self.act(&refiner, other).await?,
                    }
                }
            }
            let Some((refiner, topic, messages, one_line)) =
                questions.pop_front().filter(|_| self.can_ask())
            else {
                return Ok(proposals);
            };
            let text = self.question(&refiner, messages, one_line, parent).await?;
            turn.reply = Some((refiner, Reply { topic, text }));
        }
    }

    async fn question(
        &mut self,
        refiner: &str,
        messages: Vec<Message>,
        one_line: bool,
        parent: Parent,
    ) -> Result<String, Halt> {
        let temperature = self.generator.plan.temperatures[0];
        let answer = self.request(&messages, temperature, 0, one_line).await?;
        let first =
            answer.text.lines().find(|one| !one.trim().is_empty() && !one.starts_with("```"));
        let text = if one_line { first.unwrap_or("").trim() } else { &answer.text }.to_owned();
        self.questions += 1;
        self.trail.prompts.push(Asked {
            temperature,
            sections: Default::default(),
            evidence: Default::default(),
            template: refiner.to_owned(),
            messages,
            origins: vec![Origin { parent, lineage: vec![refiner.to_owned()] }],
            answers: vec![answer],
        });
        Ok(text)
    }

    async fn act(&mut self, refiner: &str, action: Action) -> Result<(), Halt> {
        match action {
            Action::Ask { .. } => {}
            Action::Offer(code) => self.trail.offers.push(code),
            Action::ProposeMutant(mutant) => self.trail.mutants.push(mutant),
            Action::Submit(code) => _ = self.try_code(vec![code], None).await?,
            Action::Report { kind, property, evidence, test } => {
                let dispute = Dispute { kind, property, evidence, disagreements: Vec::new() };
                self.report(refiner, test, dispute).await?
            }
            Action::Reject { id, why } => {
                self.trail.tests[id as usize].refuse(format!("`{refiner}` rejected it: {why}"))
            }
            Action::Retitle { id, title } => {
                let source = &mut self.trail.tests[id as usize].source;
                self.generator
                    .tester
                    .retitle(source, &title)
                    .into_iter()
                    .for_each(|new| *source = new);
            }
        }
        Ok(())
    }

    /// A test that was pinned goes back to what the model wrote.
    async fn report(&mut self, refiner: &str, code: String, dispute: Dispute) -> Result<(), Halt> {
        let Generator { tester, progress, .. } = self.generator;
        let is_it = |test: &Tried| {
            test.source == code
                || matches!(&test.basis, Basis::Pinned { original, .. } if *original == code)
        };
        let known = self.trail.tests.iter().position(is_it);
        let candidate = match known {
            Some(_) => Candidate { source: code, refusal: None },
            None => tester.repair(&self.trail.function, &code).swap_remove(0),
        };
        let Some(outcome) = self.outcome_of(&candidate).await? else { return Ok(()) };
        if candidate.refusal.is_some() || !outcome.failed_by_itself() {
            let why = outcome.failure.as_ref().map_or("it passes", |one| &one.message);
            progress(Event::Detail(format!(
                "no test bears out the bug that `{refiner}` reports: {why}"
            )));
            return Ok(());
        }
        let old = known.map(|place| &self.trail.tests[place]);
        let disagreements = old.map(|old| old.basis.disagreements().to_vec()).unwrap_or_default();
        let test = Tried {
            prompts: old.map(|old| old.prompts.clone()).unwrap_or_default(),
            ..Tried::new(
                candidate.source,
                outcome,
                Basis::Disputed(Dispute { disagreements, ..dispute }),
            )
        };
        match known {
            Some(place) => self.trail.tests[place] = test,
            None => self.trail.tests.push(test),
        }
        Ok(())
    }
}
