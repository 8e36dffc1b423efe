//! The generator loop, its budgets, and the choice of tests to keep. Nothing here does I/O.

mod advice;
mod dispute;
mod fit;
mod pursuit;
pub mod select;
mod testing;
mod trail;
mod turns;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tokio::sync::{OnceCell, SetOnce};
use tokio_util::sync::CancellationToken;

use crate::domain::{
    Answer, Coverage, Evidence, Observation, Outcome, Progress, Request, Spend, Stage,
};
use crate::language::Tester;
use crate::plugin::Plugins;
pub use fit::fit;
pub use trail::{Asked, Basis, Dispute, Ending, Origin, Trail, Tried};
use turns::Turns;

/// All that the loop needs of a model.
pub trait Model {
    /// The whole answer, with any lead-in. An error ends the run.
    async fn ask(&self, request: &Request) -> Result<Answer>;
}

pub struct Plan {
    pub temperatures: Vec<f64>,
    pub samples: u8,
    pub seed: u64,
    pub max_answer_tokens: Option<u32>,
    /// How many tokens a prompt may have.
    pub room: Option<u64>,
    pub max_requests: Option<usize>,
    pub max_tokens: Option<u64>,
    pub max_cost: Option<f64>,
    /// Shared evenly among the functions.
    pub max_executions: Option<usize>,
    /// How many requests may be in flight.
    pub concurrency: usize,
    pub pins: bool,
    /// Whether a function that the probe has finished gets one prompt all the same, for the sake
    /// of tests that say what is intended.
    pub asks_about_all: bool,
    /// If not, only refiners are called, and what they would ask it is dropped.
    pub has_model: bool,
}

/// What is known of a function before a pass over it.
#[derive(Clone, Default)]
pub struct Brief {
    pub evidence: Evidence,
    /// Whether it has a test, and no code that none reaches.
    pub is_finished: bool,
    /// Of the whole package.
    pub coverage: Arc<Coverage>,
    pub observations: Arc<[Observation]>,
}

/// Ends a run early, in two steps.
#[derive(Clone, Default)]
pub struct Brake {
    /// No more requests are made or waited for.
    pub asking: CancellationToken,
    /// The tests from answers that are already in hand are given up as well.
    pub testing: CancellationToken,
}

pub struct Generator<'a, P, M, T> {
    pub plugins: &'a P,
    pub model: &'a M,
    pub tester: &'a T,
    pub plan: &'a Plan,
    pub brake: &'a Brake,
    pub progress: &'a Progress,
    /// At the start each function is asked about. At any other, only what the refiners want is done.
    pub stage: Stage,
    /// By path. All but the first function wait for these.
    pub briefs: &'a SetOnce<HashMap<String, Brief>>,
}

/// What the functions of one run have in common.
struct Shared {
    turns: Turns,
    /// Of earlier passes, and of those with this one.
    earlier: Spend,
    spend: Cell<Spend>,
    /// By a digest of the test.
    outcomes: RefCell<HashMap<String, Rc<OnceCell<Rc<Outcome>>>>>,
    error: RefCell<Option<anyhow::Error>>,
}

impl<P: Plugins, M: Model, T: Tester> Generator<'_, P, M, T> {
    /// Goes on from these trails with what they have left of the budgets. Gives them back however
    /// the run ends, with the first error if there was one.
    pub async fn run(&self, trails: Vec<Trail>) -> (Vec<Trail>, Option<anyhow::Error>) {
        let (count, used) = (trails.len(), trails.iter().flat_map(Trail::answers).count());
        let requests = self.plan.max_requests.map(|most| most.saturating_sub(used));
        let is_metered = self.plan.max_tokens.is_some() || self.plan.max_cost.is_some();
        let earlier = trails.iter().flat_map(Trail::answers).fold(Spend::default(), Spend::and);
        let shared = Shared {
            turns: Turns::new(count, self.plan.concurrency, requests, is_metered),
            earlier,
            spend: earlier.into(),
            outcomes: RefCell::default(),
            error: RefCell::default(),
        };
        let pursuits = trails.into_iter().enumerate().map(|(number, trail)| {
            let share = |total: usize| {
                (total / count + usize::from(number < total % count))
                    .saturating_sub(trail.tests.len())
            };
            let executions = self.plan.max_executions.map(share);
            Box::pin(self.pursue(&shared, number, trail, executions))
        });
        let trails = pursuits.collect::<FuturesOrdered<_>>().collect().await;
        (trails, shared.error.take())
    }
}

#[cfg(test)]
mod tests;
