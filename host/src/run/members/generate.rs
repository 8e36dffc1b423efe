//! `generate` at the root of a workspace.

use std::time::Instant;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::budget::{Budget, Turn};
use super::targets::NONE_CHOSEN;
use super::totals::{Scores, Totals};
use super::{Joint, Member, Roll, Status, Workspace};
use crate::config::Settings;
use crate::domain::Event;
use crate::domain::text::count;
use crate::run::clock::{self, Used};
use crate::run::setup::{Choices, Setup};
use crate::run::untested::brief;
use crate::run::{Ended, Gate, Machine, Order, Stop, Summary};
use crate::tools::Cache;

fn gist(summary: &Summary) -> String {
    let together = summary.existing_tests.as_ref().map_or(summary.coverage, |both| both.after);
    let (tests, statements) = (&summary.tests, together.statements);
    let mut gist =
        format!("{} ({} new), {statements}% of statements", count(tests.kept, "test"), tests.new);
    gist.extend(summary.mutation.iter().map(|one| format!(", {}% of mutants", one.score.score)));
    for gate in &summary.unmet_gates {
        gist += &format!("; its own {} is not met", gate.name);
    }
    gist.extend(
        summary
            .script_to_add
            .iter()
            .map(|script| format!("; for `npm test` to run them, put {script} in its scripts")),
    );
    gist
}

impl Workspace {
    /// Whatever the user has to agree to is asked once, and what is wrong for all is said once.
    async fn settle(&self, order: &Order, machine: &Machine) -> Result<Choices> {
        let choices = Choices::settle(&self.root, order.settings.clone())?;
        choices.check()?;
        let cache = Cache::open(machine.cache.as_deref())?;
        let roster = choices.roster(&self.root, order.locked, &cache, &machine.progress).await?;
        order.consent.obtain(&roster.members, false)?;
        if order.may_ask(&choices.settings) {
            choices.obtain_agreement(&roster, &order.consent)?;
        }
        Ok(choices)
    }

    /// A member that turns out to have nothing to test is left with no trace of us.
    async fn set_up(
        &self,
        order: Order,
        member: &Member,
        machine: &Machine,
    ) -> Result<Option<Setup>> {
        let store = member.folder.join(".testwright");
        let (was_there, is_shard) = (store.symlink_metadata().is_ok(), order.shard.is_some());
        let setup = Setup::new(order, machine).await;
        let setup = setup.map(|setup| (is_shard || !setup.functions.is_empty()).then_some(setup));
        if !was_there && !matches!(setup, Ok(Some(_))) {
            let _ = std::fs::remove_dir_all(store);
        }
        setup
    }

    pub async fn generate(
        &self,
        order: &Order,
        machine: &Machine,
        interrupt: &CancellationToken,
    ) -> Result<Ended<Joint<Summary>>> {
        let (began, mut roll) = (Instant::now(), Roll::default());
        let planned = interrupt.run_until_cancelled(async {
            let choices = self.settle(order, machine).await?;
            anyhow::Ok((choices, self.concerned(order, machine, &mut roll).await?))
        });
        let Some((Choices { settings, model, .. }, members)) = planned.await.transpose()? else {
            return Ok(Ended { summary: None, error: None });
        };
        let mut budget = Budget::of(&settings, clock::limit(&settings));
        let (turns, mut totals) = (budget.turns(members), Totals::new(self, model));
        let (mut scores, mut error, mut halt) = (Scores::default(), None, None);
        for (place, turn @ &Turn { member, .. }) in turns.iter().enumerate() {
            let interrupted = (Stop::Interrupted, "the run was interrupted first");
            halt = halt.or(interrupt.is_cancelled().then_some(interrupted));
            // However small the budget, one member gets it.
            halt = halt.or(budget.shortage().filter(|_| roll.has(Status::Done)));
            if let Some((_, reason)) = halt {
                roll.parts.push(member.left(Status::Unreached, reason));
                continue;
            }
            member.announce(place, turns.len(), machine);
            let (mut order, own) = (self.order_for(member, order), &member.settings);
            // The gates of the whole are for the totals.
            let (min_coverage, min_mutation) = (own.min_coverage, own.min_mutation);
            let given = Settings { min_coverage, min_mutation, ..order.settings };
            order.settings = budget.allot(turn, given);
            let (machine, loading) = (&self.machine_for(member, machine), Instant::now());
            let setup =
                match interrupt.run_until_cancelled(self.set_up(order, member, machine)).await {
                    Some(Ok(Some(setup))) => setup,
                    Some(Ok(None)) => {
                        roll.parts.push(member.left(Status::Skipped, NONE_CHOSEN));
                        continue;
                    }
                    Some(Err(error)) => {
                        // The first may have waited for a download or a build, which does not count.
                        let time = if place > 0 { loading.elapsed() } else { Default::default() };
                        budget.charge(turn, Used { time, ..Used::default() });
                        roll.skip(member, error, machine);
                        continue;
                    }
                    None => {
                        halt = Some(interrupted);
                        roll.parts.push(member.left(Status::Unreached, interrupted.1));
                        continue;
                    }
                };
            let ended = crate::run::run(&setup, &machine.progress, interrupt).await;
            budget.charge(turn, setup.clock.used());
            // An error of the model's would end the next member's run too.
            let is_general = ended.as_ref().is_ok_and(|ended| ended.error.is_some());
            let ended = ended.unwrap_or_else(|error| Ended { summary: None, error: Some(error) });
            halt = halt.or(is_general.then_some((Stop::Error, "an error ended the run first")));
            match (ended.summary, &ended.error) {
                (Some(mut summary), _) => {
                    summary.unmet_gates.retain(|gate| match gate.name {
                        "min-coverage" => min_coverage.is_some(),
                        _ => min_mutation.is_some(),
                    });
                    roll.parts.push(member.done(&summary, gist(&summary))?);
                    scores.add(summary.mutation.as_ref());
                    totals.add(member, summary);
                }
                (None, Some(error)) => {
                    let reason = brief(&format!("{error:#}"));
                    (machine.progress)(Event::Warning(format!("{} failed: {reason}", member.name)));
                    roll.parts.push(member.left(Status::Failed, reason));
                }
                (None, None) => roll.parts.push(member.left(Status::Unreached, interrupted.1)),
            }
            error = error.or(ended.error);
        }
        if !roll.has(Status::Done) && !turns.is_empty() {
            if error.is_some() || interrupt.is_cancelled() {
                return Ok(Ended { summary: None, error });
            }
            roll.fail_if_any()?;
        }
        let mut total = totals.finish(began.elapsed());
        total.stopped = halt.map(|(stop, _)| stop).or(total.stopped);
        // Figures that lack a member assure nothing of the whole.
        let is_whole = !roll.has(Status::Unreached) && !roll.has(Status::Failed);
        let together = total.existing_tests.as_ref().map_or(total.coverage, |both| both.after);
        let gates = [
            ("min-coverage", settings.min_coverage, Some(together.statements)),
            ("min-mutation", settings.min_mutation, scores.assured(total.mutation.as_ref())),
        ];
        let gates = gates.into_iter().filter(|_| roll.has(Status::Done));
        total.unmet_gates.extend(
            gates.filter_map(|(name, wanted, got)| {
                Gate::unmet(name, wanted, got.filter(|_| is_whole))
            }),
        );
        Ok(Ended { summary: Some(roll.join(total)), error })
    }
}
