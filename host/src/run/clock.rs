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

pub struct Clock {
    limit: Option<Duration>,
    started: Instant,
    pub stop: Cell<Option<Stop>>,
}

impl Clock {
    pub fn start(limit: Option<Duration>) -> Self {
        Self { limit, started: Instant::now(), stop: Cell::new(None) }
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
        let reserve = |limit: Duration| (limit / 5).min(Duration::from_secs(20));
        self.limit.map(|limit| (limit - reserve(limit)).saturating_sub(self.started.elapsed()))
    }

    /// Until the limit itself.
    pub fn whole_left(&self) -> Option<Duration> {
        self.limit.map(|limit| limit.saturating_sub(self.started.elapsed()))
    }

    /// Stops the loop once it has used `share` of what is left. Never ends: the caller drops it when the loop has.
    pub async fn watch(
        &self,
        share: f64,
        brake: &Brake,
        interrupt: &CancellationToken,
    ) -> std::convert::Infallible {
        self.stop.set(Some(tokio::select! {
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
