//! The order in which the probe and the model work, and how the time is split between them.
//!
//! Coverage comes first and mutants last, since a test for new code kills many mutants at once.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::{Semaphore, SetOnce};
use tokio_util::sync::CancellationToken;

use super::briefs::briefs;
use super::probing::{Probing, Slice};
use super::remembered::{RememberedModel, RememberedTester};
use super::setup::Setup;
use crate::domain::{Event, Progress};
use crate::generate::{Brake, Brief, Generator, Pass, Trail};
use crate::probe::Examiner;

/// The most that a search for coverage takes at a time from a model.
const SEARCH_LIMIT: Duration = Duration::from_secs(30);

pub struct Phases<'a> {
    pub setup: &'a Setup,
    pub model: &'a RememberedModel<'a>,
    pub tester: &'a RememberedTester<'a>,
    pub cores: &'a Semaphore,
    pub progress: &'a Progress,
    pub interrupt: &'a CancellationToken,
}

type Asked = (Vec<Trail>, Option<anyhow::Error>);

impl Phases<'_> {
    /// Each share is of what the phases before it have left.
    pub async fn run(
        &self,
        trails: Vec<Trail>,
        probing: &mut Option<Probing<'_, impl Examiner>>,
    ) -> Asked {
        let Setup { asks, mutates, plan, team, .. } = self.setup;
        if !asks {
            if let Some(probing) = probing {
                self.search_alone(probing, if *mutates { 0.55 } else { 0.7 }).await;
                probing
                    .examine(
                        &self.slice(if *mutates { 0.6 } else { 0.95 }, Some(SEARCH_LIMIT)),
                        self.interrupt,
                    )
                    .await;
                self.hunt_to_the_end(probing, 0.7).await;
            }
            return (trails, None);
        }

        // A small model finds less in a minute than the probe does, and needs the same cores.
        let probe_leads = probing.is_some() && *mutates && !plan.asks_about_all;
        if let Some(probing) = probing.as_mut().filter(|_| probe_leads) {
            self.search_alone(probing, 0.25).await;
            probing.hunt(&self.slice(0.5, None), self.interrupt).await;
        }
        let of_first_pass = match probing {
            _ if probe_leads => 0.45,
            Some(_) if *mutates => 0.65,
            Some(_) => 0.85,
            None if team.minds_gaps() => 0.8,
            None => 1.0,
        };
        let known = SetOnce::new();
        let brake = Brake { asking: self.interrupt.child_token(), ..Brake::default() };
        let search = async {
            if let Some(probing) = probing.as_mut().filter(|_| !probe_leads) {
                let slice = Slice { runs: 0.4, ..self.slice(0.2, Some(SEARCH_LIMIT)) };
                let _core = brake.asking.run_until_cancelled(self.cores.acquire()).await;
                probing.search(None, &slice, &brake.asking).await;
            }
            let _ = known.set(briefs(self.setup, probing.as_ref(), &[], Pass::First));
        };
        let asking = self.ask(trails, Pass::First, &known, of_first_pass, &brake);
        let ((mut trails, mut error), ()) = if probe_leads {
            search.await;
            (asking.await, ())
        } else {
            tokio::join!(biased; asking, search)
        };

        if team.minds_gaps() && error.is_none() && !self.interrupt.is_cancelled() {
            if let Some(probing) = probing {
                probing
                    .search(Some(&trails), &self.slice(0.15, Some(SEARCH_LIMIT)), self.interrupt)
                    .await;
                probing.hunt(&self.slice(0.4, None), self.interrupt).await;
            }
            let known =
                SetOnce::new_with(Some(briefs(self.setup, probing.as_ref(), &trails, Pass::Gaps)));
            let share = if probing.is_some() { 0.45 } else { 1.0 };
            (trails, error) = self.ask(trails, Pass::Gaps, &known, share, &Brake::default()).await;
        }
        if let Some(probing) = probing.as_mut().filter(|_| error.is_none()) {
            let slice = self.slice(if *mutates { 0.15 } else { 0.5 }, Some(SEARCH_LIMIT));
            probing.search(Some(&trails), &slice, self.interrupt).await;
            let slice = self.slice(if *mutates { 0.25 } else { 0.7 }, Some(SEARCH_LIMIT));
            probing.examine(&slice, self.interrupt).await;
            self.hunt_to_the_end(probing, if probe_leads { 0.4 } else { 0.7 }).await;
        }
        (trails, error)
    }

    fn slice(&self, share: f64, most: Option<Duration>) -> Slice {
        let time =
            self.setup.clock.left().map(|left| left.mul_f64(share).min(most.unwrap_or(left)));
        Slice { time, runs: if share > 0.9 { 1.0 } else { share } }
    }

    /// A hunt that follows goes after coverage too, so the search need not be long then.
    async fn search_alone(&self, probing: &mut Probing<'_, impl Examiner>, share: f64) {
        let _core = self.cores.acquire().await;
        let left = self.setup.clock.left().filter(|_| self.setup.mutates);
        let most = left.map(|left| Duration::from_secs(15) + left / 5);
        probing.search(None, &self.slice(share, most), self.interrupt).await;
    }

    async fn hunt_to_the_end(&self, probing: &mut Probing<'_, impl Examiner>, share: f64) {
        let checking = probing.checking();
        let slice = |share: f64| {
            let spare = self.setup.clock.whole_left().map(|left| left.saturating_sub(checking));
            self.slice(share, spare.map(|spare| spare.mul_f64(share)))
        };
        probing.hunt(&slice(share), self.interrupt).await;
        probing.trim(&slice(1.0), self.interrupt).await;
    }

    async fn ask(
        &self,
        trails: Vec<Trail>,
        pass: Pass,
        briefs: &SetOnce<HashMap<String, Brief>>,
        share: f64,
        brake: &Brake,
    ) -> Asked {
        let Self {
            setup: Setup { team, plan, clock, .. }, model, tester, progress, interrupt, ..
        } = *self;
        progress(Event::Started {
            functions: trails.len(),
            time_left: clock.left().map(|left| left.mul_f64(share)),
            max_requests: plan.max_requests,
        });
        let generator =
            Generator { plugins: team, model, tester, plan, brake, progress, pass, briefs };
        let asked = tokio::select! {
            asked = generator.run(trails) => asked,
            never = clock.watch(share, brake, interrupt) => match never {},
        };
        progress(Event::Ended);
        asked
    }
}
