//! Stops the loop in time for the suite to be written, at the time limit or on Ctrl-C.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::results::Stop;
use crate::config::Settings;
use crate::domain::text::count;
use crate::domain::{Event, Progress};
use crate::generate::{Brake, Trail};

/// For a run with no budget of any kind.
const USUAL_LIMIT: Duration = Duration::from_secs(300);

/// How long tests in hand may still run once the loop is told to stop.
const GRACE: Duration = Duration::from_secs(2);

/// About what the tests of one Go package take to compile: alone, together, and for `go vet`.
const BUILD: Duration = Duration::from_secs(3);

/// None where the settings bound the work in another way.
pub fn limit(settings: &Settings) -> Option<Duration> {
    let counts_work = settings.max_requests.or(settings.max_executions).is_some()
        || settings.max_tokens.is_some()
        || settings.max_cost.is_some();
    settings.time_limit.or((!counts_work).then_some(USUAL_LIMIT))
}

/// What a run has taken of each budget, stored answers included.
#[derive(Clone, Copy, Default)]
pub struct Used {
    pub time: Duration,
    pub requests: usize,
    pub tokens: u64,
    pub cost: f64,
    pub executions: usize,
}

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
    /// What checking the tests that the suite has already will take on top of that.
    owed: Duration,
    /// How many Go packages have tests to compile.
    packages: u32,
    /// What is kept back for the refiners that come after the probe.
    held: Cell<Duration>,
    started: Cell<Instant>,
    pub stop: Cell<Option<Stop>>,
    work: Cell<Used>,
}

impl Clock {
    pub fn start(limit: Option<Duration>, mutates: bool) -> Self {
        let reserve = Duration::from_secs(if mutates { 40 } else { 20 });
        Self {
            limit,
            reserve,
            owed: Duration::ZERO,
            packages: 0,
            held: Cell::default(),
            started: Cell::new(Instant::now()),
            stop: Cell::new(None),
            work: Cell::default(),
        }
    }

    /// Notes what the loop has done. `programs` is how many the probe has run.
    pub fn record(&self, trails: &[Trail], programs: usize) {
        let answers = || trails.iter().flat_map(Trail::answers);
        let tokens = answers().flat_map(|answer| [answer.input_tokens, answer.output_tokens]);
        self.work.set(Used {
            time: Duration::ZERO,
            requests: answers().count(),
            tokens: tokens.fold(0, u64::saturating_add),
            cost: answers().filter_map(|answer| answer.cost).sum(),
            // One limit holds for each of the two.
            executions: programs.max(trails.iter().map(|trail| trail.tests.len()).sum()),
        });
    }

    pub fn used(&self) -> Used {
        Used { time: self.started.get().elapsed(), ..self.work.get() }
    }

    /// For what is paid once and then kept, such as a download. It does not count.
    pub async fn paused<T>(&self, work: impl Future<Output = T>) -> T {
        let before = Instant::now();
        let result = work.await;
        self.started.update(|started| started + before.elapsed());
        result
    }

    /// Does both at once. If `once` alone goes on past the loop's time, that does not count.
    pub async fn beside<T, U>(
        &self,
        work: impl Future<Output = T>,
        once: impl Future<Output = U>,
    ) -> (T, U) {
        let work = async { (work.await, Instant::now() + self.left().unwrap_or_default()) };
        let ((done, due), other) = tokio::join!(work, once);
        self.started.update(|started| started + due.elapsed());
        (done, other)
    }

    /// Keeps back the time for checking so many tests, each of which takes `each`. That is never
    /// cut short, since it could hide a regression, so a limit that it passes is named at once.
    pub fn owe(&mut self, tests: usize, each: Duration, progress: &Progress) {
        self.owed = each * tests as u32;
        if self.limit.is_some_and(|limit| limit < self.owed) {
            progress(Event::Warning(format!(
                "the time limit cannot be kept: the suite has {} already, and checking them takes about {} s",
                count(tests, "test"),
                self.owed.as_secs() + 1
            )));
        }
    }

    /// Keeps back the time for compiling tests in so many packages. The usual reserve is for one.
    pub fn expect_builds(&mut self, packages: usize) {
        self.packages = packages as u32;
    }

    /// Keeps back this share of the loop's time, in place of any that was kept before.
    pub fn hold(&self, share: f64) {
        self.held.set(self.left().unwrap_or_default().mul_f64(share));
    }

    /// For the probe's tests: what is left, and on a first run enough to get a suite at all. Tests
    /// that are compiled have no limit: one build holds them all, so to cut it short loses them all.
    pub fn for_checking(&self, usual: Duration) -> Option<Duration> {
        let left = self.whole_left().filter(|_| self.packages == 0)?;
        Some(if self.owed.is_zero() {
            left.max(Duration::from_secs(6) + 3 * usual)
        } else {
            left.saturating_sub(self.owed / 2).max(self.for_ending(0.0)? + 3 * usual)
        })
    }

    /// Says why a run goes on past its limit. Never ends.
    pub async fn explain_delay(&self, progress: &Progress) -> std::convert::Infallible {
        if let Some(left) = self.whole_left().filter(|_| self.limit >= Some(self.owed)) {
            sleep(left + self.held.get() + GRACE).await;
            progress(Event::Note(
                "The time is up; the suite is still being checked, which is never cut short".into(),
            ));
        }
        std::future::pending().await
    }

    /// What the loop may use. The rest is for checking and writing the suite.
    pub fn left(&self) -> Option<Duration> {
        let builds = BUILD * self.packages.saturating_sub(1);
        let reserve = |limit: Duration| {
            ((limit / 5).min(self.reserve) + builds.min(limit / 4) + self.owed).min(limit * 4 / 5)
        };
        self.limit.map(|limit| {
            (limit - reserve(limit)).saturating_sub(self.started.get().elapsed() + self.held.get())
        })
    }

    /// Until the limit itself.
    pub fn whole_left(&self) -> Option<Duration> {
        self.limit.map(|limit| limit.saturating_sub(self.started.get().elapsed() + self.held.get()))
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

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;

    #[test]
    fn tests_to_compile_have_time_kept_for_them_and_are_never_cut_short() {
        let times = |packages| {
            let mut clock = Clock::start(Some(Duration::from_secs(20)), true);
            clock.expect_builds(packages);
            [clock.left(), clock.for_checking(Duration::ZERO)]
                .map(|time| time.map(|time| time.as_secs()))
        };
        assert_eq!(times(0), [Some(15), Some(19)]);
        assert_eq!([1, 2, 11].map(times), [15, 12, 10].map(|left| [Some(left), None]));
    }

    #[test]
    fn an_earlier_suite_takes_its_time_from_the_search_or_is_named() {
        for (limit, most_left, is_named) in [(100, 70, false), (5, 1, true)] {
            let said = Arc::new(Mutex::new(Vec::new()));
            let (mut clock, heard) =
                (Clock::start(Some(Duration::from_secs(limit)), true), said.clone());
            let progress: Progress = Arc::new(move |event| heard.lock().unwrap().push(event));
            clock.owe(1000, Duration::from_millis(10), &progress);
            assert!(clock.left() <= Some(Duration::from_secs(most_left)));
            assert_eq!(
                format!("{:?}", said.lock().unwrap()).contains("has 1000 tests already"),
                is_named
            );
        }
    }
}
