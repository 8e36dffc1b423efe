//! The host's side of a refiner's turn: what it may read, and what it may ask for.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::Permission;
use super::api::{PROMPT_KIB, host, types};
use super::state::{Offence, State, offend_if};
use crate::domain::text::clip;
use crate::domain::{Action, Attempt, Message, Mutant, Observation, PassingTest, Prompt, Turn};

const MOST_PROPOSALS: usize = 16;
const MOST_ACTIONS: usize = 1000;

/// Text for a title, a comment or a line of the summary.
fn one_line(text: &str) -> String {
    clip(
        &Vec::from_iter(
            text.split(|c: char| c.is_whitespace() || c.is_control())
                .filter(|word| !word.is_empty()),
        )
        .join(" "),
        300,
    )
}

impl State {
    fn act(&mut self, action: Action) -> Result<()> {
        offend_if(self.actions.len() >= MOST_ACTIONS, || {
            format!("asked for more than {MOST_ACTIONS} things in one call")
        })?;
        let size = serde_json::to_vec(&action)?.len();
        offend_if(size > PROMPT_KIB << 10, || format!("gave more than {PROMPT_KIB} KiB at once"))?;
        self.charge(size)?;
        self.actions.push(action);
        Ok(())
    }

    fn supply(&mut self, action: Action) -> Result<()> {
        offend_if(!self.surroundings.permissions.contains(&Permission::SupplyCode), || {
            super::supplied::OFFENCE.to_owned()
        })?;
        self.act(action)
    }

    fn rule(&mut self, turn: &Resource<Turn>, id: u32, action: Action) -> Result<()> {
        let is_known = self.table.get(turn)?.tests.iter().any(|test| test.id == id);
        offend_if(!is_known, || format!("named the test {id}, which is not among `tests`"))?;
        self.act(action)
    }
}

impl host::HostTurn for State {
    fn stage(&mut self, turn: Resource<Turn>) -> Result<String> {
        Ok(self.table.get(&turn)?.stage.name())
    }

    fn prompt(&mut self, turn: Resource<Turn>) -> Result<Resource<Prompt>> {
        self.hand_out_prompt(self.table.get(&turn)?.prompt.clone())
    }

    fn attempt(&mut self, turn: Resource<Turn>) -> Result<Option<Resource<Attempt>>> {
        let Some(attempt) = self.table.get(&turn)?.attempt.clone() else { return Ok(None) };
        self.charge(attempt.answer.len() + attempt.source.len())?;
        self.hand_out(attempt).map(Some)
    }

    fn propose(&mut self, _: Resource<Turn>, prompt: Resource<Prompt>) -> Result<()> {
        offend_if(self.proposals.len() >= MOST_PROPOSALS, || {
            format!("proposed more than {MOST_PROPOSALS} prompts in one call")
        })?;
        self.proposals.push(self.table.get(&prompt)?.clone());
        Ok(())
    }

    fn gain(&mut self, turn: Resource<Turn>) -> Result<u32> {
        Ok(self.table.get(&turn)?.gain)
    }

    fn can_ask(&mut self, turn: Resource<Turn>) -> Result<bool> {
        Ok(self.table.get(&turn)?.can_ask)
    }

    fn ask(&mut self, _: Resource<Turn>, question: types::Question) -> Result<()> {
        let types::Question { topic, messages, one_line } = question;
        offend_if(messages.is_empty(), || "asked a question with no message".to_owned())?;
        let messages = messages.into_iter().map(Message::from).collect();
        self.act(Action::Ask { topic, messages, one_line })
    }

    fn reply(&mut self, turn: Resource<Turn>) -> Result<Option<types::Reply>> {
        let reply = self.table.get(&turn)?.reply.clone();
        Ok(reply.map(|(_, one)| types::Reply { topic: one.topic, text: one.text }))
    }

    fn tests(&mut self, turn: Resource<Turn>) -> Result<Vec<types::Test>> {
        let all = self.table.get(&turn)?.tests.iter().cloned();
        let told =
            |PassingTest { id, title, source, basis }| types::Test { id, title, source, basis };
        Ok(all.map(told).collect())
    }

    fn observations(&mut self, turn: Resource<Turn>) -> Result<Vec<types::Observation>> {
        let all = self.table.get(&turn)?.observations.iter().cloned();
        let told =
            |Observation { call, succeeded, gives }| types::Observation { call, succeeded, gives };
        Ok(all.map(told).collect())
    }

    fn offer(&mut self, _: Resource<Turn>, code: String) -> Result<()> {
        self.supply(Action::Offer(code))
    }

    fn propose_mutant(&mut self, _: Resource<Turn>, mutant: types::Mutant) -> Result<()> {
        let types::Mutant { line, mutator, original, replacement } = mutant;
        let (range, mutator) = ([line, 0, line, 0], one_line(&mutator));
        self.act(Action::ProposeMutant(Mutant {
            path: String::new(),
            range,
            mutator,
            original,
            replacement,
        }))
    }

    fn submit(&mut self, _: Resource<Turn>, code: String) -> Result<()> {
        self.supply(Action::Submit(code))
    }

    fn report(&mut self, turn: Resource<Turn>, finding: types::Finding) -> Result<()> {
        let types::Finding { kind, property, evidence, test } = finding;
        let unknown =
            || Offence(format!("reported `{}`, which is no kind of finding", clip(&kind, 60)));
        let kind = serde_json::from_value(kind.as_str().into()).map_err(|_| unknown())?;
        let is_the_models =
            self.table.get(&turn)?.attempt.as_ref().is_some_and(|one| one.source == test);
        let (property, evidence) = (one_line(&property), one_line(&evidence));
        let report = Action::Report { kind, property, evidence, test };
        if is_the_models { self.act(report) } else { self.supply(report) }
    }

    fn reject(&mut self, turn: Resource<Turn>, id: u32, why: String) -> Result<()> {
        self.rule(&turn, id, Action::Reject { id, why: one_line(&why) })
    }

    fn retitle(&mut self, turn: Resource<Turn>, id: u32, title: String) -> Result<()> {
        let title = one_line(&title);
        offend_if(title.is_empty(), || "gave a test an empty title".to_owned())?;
        self.rule(&turn, id, Action::Retitle { id, title })
    }

    fn drop(&mut self, turn: Resource<Turn>) -> Result<()> {
        self.release(turn)
    }
}
