//! `mutate` at the root of a workspace.

use std::time::Instant;

use anyhow::{Context, Result};

use super::budget::{Budget, Turn};
use super::totals::{Scores, add_mutation};
use super::{Joint, Roll, Status, Workspace, patterns};
use crate::config::Settings;
use crate::run::clock::Used;
use crate::run::{Gate, Machine, Scored, Shelf};

impl Workspace {
    pub async fn mutate(&self, given: &Settings, machine: &Machine) -> Result<Joint<Scored>> {
        let whole = given.clone().or(self.settings.clone());
        let mut budget = Budget::of(&Settings::default(), whole.time_limit);
        let turns =
            budget.turns(self.members.iter().map(|one| (one, one.contents.bytes)).collect());
        let (mut roll, mut scores) = (Roll::default(), Scores::default());
        let (mut total, mut all_regressions, mut own_gate) = (None, Vec::new(), None);
        let mut all_uncovered = Vec::new();
        for (place, turn @ &Turn { member, .. }) in turns.iter().enumerate() {
            if let Some((_, reason)) = budget.shortage().filter(|_| total.is_some()) {
                roll.parts.push(member.left(Status::Unreached, reason));
                continue;
            }
            member.announce(place, turns.len(), machine);
            let (own, began) = (&member.settings, Instant::now());
            let settings = given.clone().or(own.clone()).or(self.settings.clone());
            // What the files say of these is for `generate`.
            let functions = patterns::within(&member.name, &given.functions);
            let settings = Settings { functions, probe: given.probe, ..settings };
            let settings =
                budget.allot(turn, Settings { min_mutation: own.min_mutation, ..settings });
            let machine = &self.machine_for(member, machine);
            let limit = settings.time_limit.unwrap_or_default();
            let scored =
                crate::run::mutate(&member.path, settings, machine, &Shelf::default()).await;
            // The limit is for trying mutants, and not for the builds and the tests' first run.
            budget.charge(turn, Used { time: began.elapsed().min(limit), ..Used::default() });
            match scored {
                Ok(scored) => {
                    let gist = format!("{}% of mutants", scored.mutation.score.score);
                    roll.parts.push(member.done(&scored, gist)?);
                    let Scored { mutation, mut uncovered, mut regressions, gate, .. } = scored;
                    uncovered.iter_mut().for_each(|one| member.locate(&mut one.path));
                    all_uncovered.extend(uncovered);
                    scores.add(Some(&mutation));
                    add_mutation(&mut total, member, mutation);
                    regressions.iter_mut().for_each(|one| member.locate(&mut one.file));
                    all_regressions.extend(regressions);
                    own_gate = own_gate.or(gate.filter(|_| own.min_mutation.is_some()));
                }
                Err(error) => roll.skip(member, error, machine),
            }
        }
        if total.is_none() {
            roll.fail_if_any()?;
        }
        let got = scores.assured(total.as_ref()).filter(|_| !roll.has(Status::Unreached));
        let gate = Gate::unmet("min-mutation", whole.min_mutation, got).or(own_gate);
        let mutation = total.context("the workspace has no members")?;
        Ok(roll.join(Scored {
            mutation,
            uncovered: all_uncovered,
            regressions: all_regressions,
            has_calls: given.probe != Some(false),
            gate,
        }))
    }
}
