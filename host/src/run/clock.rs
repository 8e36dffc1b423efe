//! Stops the loop in time for the suite to be written, at the time limit or on Ctrl-C.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::results::Stop;
use crate::generate::Brake;

/// For a run with no budget of any kind.
pub const USUAL_LIMIT: Duration = Duration::from_secs(300);

/// How long tests in hand may still run once the loop is told to stop.
const GRACE: Duration = Duration::from_secs(2);

/// Cancelled with `parent`, or after `time`.
pub fn within(time: Option<Duration>, parent: &CancellationToken) -> CancellationToken {
    let token = parent.child_token();
    let timed = token.clone();
    if let Some(time) = time {
        tokio::spawn(async move { (sleep(time).await, timed.cancel()) });
    }
    token
}

pub struct Clock {
    limit: Option<Duration>,
    /// The most that is kept back for checking and writing the suite.
    reserve: Duration,
    started: Instant,
    pub stop: Cell<Option<Stop>>,
}

impl Clock {
    pub fn start(limit: Option<Duration>, mutates: bool) -> Self {
        let reserve = Duration::from_secs(if mutates { 40 } else { 20 });
        Self { limit, reserve, started: Instant::now(), stop: Cell::new(None) }
    }

    /// For a first-use download, which does not count.
    pub async fn paused<T>(&mut self, work: impl Future<Output = T>) -> T {
        let before = Instant::now();
        let result = work.await;
        self.started += before.elapsed();
        result
    }

    /// What the loop may use. The rest is for checking and writing the suite.
    pub fn left(&self) -> Option<Duration> {
        let reserve = |limit: Duration| (limit / 5).min(self.reserve);
        self.limit.map(|limit| (limit - reserve(limit)).saturating_sub(self.started.elapsed()))
    }

    /// Until the limit itself.
    pub fn whole_left(&self) -> Option<Duration> {
        self.limit.map(|limit| limit.saturating_sub(self.started.elapsed()))
    }

    /// For a step of the ending: this share of what is left, and a little even if nothing is.
    pub fn for_ending(&self, share: f64) -> Option<Duration> {
        let least = |limit: Duration| (limit / 8).min(Duration::from_secs(5));
        Some(self.whole_left()?.mul_f64(share).max(least(self.limit?)))
    }

    /// Stops the loop once it has used `share` of what is left. Never ends: the caller drops it when the loop has.
    pub async fn watch(
        &self,
        share: f64,
        brake: &Brake,
        interrupt: &CancellationToken,
    ) -> std::convert::Infallible {
        self.stop.set(Some(tokio::select! {
            biased;
            () = interrupt.cancelled() => Stop::Interrupted,
            () = brake.asking.cancelled() => Stop::Error,
            () = sleep(self.left().map_or(Duration::MAX, |left| left.mul_f64(share))) => Stop::TimeLimit,
        }));
        brake.asking.cancel();
        sleep(self.limit.map_or(GRACE, |limit| GRACE.min(limit / 15))).await;
        brake.testing.cancel();
        std::future::pending().await
    }
}
