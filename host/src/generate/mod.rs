//! The generator loop, its budgets, and the choice of tests to keep. Nothing here does I/O.

mod pursuit;
pub mod select;
mod trail;
mod turns;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tokio::sync::{OnceCell, SetOnce};
use tokio_util::sync::CancellationToken;

use crate::domain::{Answer, Function, Outcome, Progress, Request};
use crate::language::Tester;
use crate::plugin::Plugins;
pub use trail::{Asked, Ending, Trail, Tried};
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
    pub max_requests: Option<usize>,
    /// Shared evenly among the functions.
    pub max_executions: Option<usize>,
    /// How many requests may be in flight.
    pub concurrency: usize,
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
    /// The paths of the functions that need no model. All but the first function wait for this.
    pub needless: &'a SetOnce<HashSet<String>>,
}

/// What the functions of one run have in common.
struct Shared {
    turns: Turns,
    /// By a digest of the test.
    outcomes: RefCell<HashMap<String, Rc<OnceCell<Rc<Outcome>>>>>,
    error: RefCell<Option<anyhow::Error>>,
}

impl<P: Plugins, M: Model, T: Tester> Generator<'_, P, M, T> {
    /// A trail for each function, however the run ends, and the first error if there was one.
    pub async fn run(&self, functions: &[Arc<Function>]) -> (Vec<Trail>, Option<anyhow::Error>) {
        let turns = Turns::new(functions.len(), self.plan.concurrency, self.plan.max_requests);
        let shared = Shared { turns, outcomes: RefCell::default(), error: RefCell::default() };
        let pursuits = functions.iter().enumerate().map(|(number, function)| {
            let share = |total: usize| {
                total / functions.len() + usize::from(number < total % functions.len())
            };
            Box::pin(self.pursue(
                &shared,
                number,
                function.clone(),
                self.plan.max_executions.map(share),
            ))
        });
        let trails = pursuits.collect::<FuturesOrdered<_>>().collect().await;
        (trails, shared.error.take())
    }
}

#[cfg(test)]
mod tests;
