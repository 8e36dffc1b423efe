//! The order in which the probe and the model work, and how the time is split between them.
//!
//! Coverage comes first and mutants last, since a test for new code kills many mutants at once.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tokio::sync::{Semaphore, SetOnce};
use tokio_util::sync::CancellationToken;

use super::briefs::Knowledge;
use super::clock::within;
use super::probing::{Probing, Slice};
use super::remembered::{RememberedModel, RememberedTester};
use super::setup::Setup;
use super::{mutating, proposed_mutants};
use crate::domain::{Event, Progress, Stage};
use crate::generate::{Brake, Brief, Generator, Trail};
use crate::plugin::Plugins;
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
        let Setup { asks_for_tests, mutates, plan, team, clock, .. } = self.setup;
        if self.has_last_stages() {
            clock.hold(if plan.has_model { 0.35 } else { 0.05 });
        }
        if !asks_for_tests {
            let Some(probing) = probing else { return (trails, None) };
            let share = if plan.has_model {
                0.35
            } else if *mutates {
                0.55
            } else {
                0.7
            };
            self.search_alone(probing, share).await;
            let (trails, error) = self.unstall(trails, probing).await;
            let slice = self.slice(if *mutates { 0.6 } else { 0.95 }, Some(SEARCH_LIMIT));
            probing.examine(&slice, self.interrupt).await;
            self.hunt_to_the_end(probing, 0.7).await;
            return (trails, error);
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
            None if team.minds(Stage::Gaps) => 0.8,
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
            let _ = known.set(Knowledge::of(probing.as_ref()).briefs(self.setup, &[]));
        };
        let asking = self.ask(trails, Stage::Start, &known, of_first_pass, &brake);
        let ((mut trails, mut error), ()) = if probe_leads {
            search.await;
            (asking.await, ())
        } else {
            tokio::join!(biased; asking, search)
        };

        if let Some(probing) = probing.as_mut().filter(|_| error.is_none()) {
            (trails, error) = self.unstall(trails, probing).await;
        }
        if team.minds(Stage::Gaps) && error.is_none() && !self.interrupt.is_cancelled() {
            if let Some(probing) = probing {
                probing
                    .search(Some(&trails), &self.slice(0.15, Some(SEARCH_LIMIT)), self.interrupt)
                    .await;
                probing.hunt(&self.slice(0.25, None), self.interrupt).await;
            }
            let (known, share) = (
                self.gaps(&trails, probing.as_ref()).await,
                if probing.is_some() { 0.45 } else { 1.0 },
            );
            (trails, error) = self.consult(trails, Stage::Gaps, known, share).await;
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

    pub fn has_last_stages(&self) -> bool {
        [Stage::Tested, Stage::Choosing].iter().any(|stage| self.setup.team.minds(*stage))
    }

    /// Once the probe's tests are in the trails too.
    pub async fn last_stages(&self, trails: Vec<Trail>, mut known: Knowledge) -> Asked {
        self.setup.clock.hold(0.0);
        let (mut trails, mut error) =
            self.consult(trails, Stage::Tested, known.clone(), 0.35).await;
        if error.is_none() && trails.iter().any(|trail| !trail.mutants.is_empty()) {
            let stop = |share| within(self.slice(share, None).time, self.interrupt);
            proposed_mutants::keep_survivors(self.setup, &mut trails, &stop(0.3)).await;
            known.survivors = trails.iter().flat_map(|trail| trail.mutants.clone()).collect();
            let mut briefs = known.clone().briefs(self.setup, &trails);
            briefs.values_mut().for_each(|brief| brief.evidence.uncovered.clear());
            let (briefs, before) = (
                SetOnce::new_with(Some(briefs)),
                Vec::from_iter(trails.iter().map(|one| one.tests.len())),
            );
            (trails, error) = self.ask(trails, Stage::Gaps, &briefs, 0.5, &Brake::default()).await;
            proposed_mutants::credit_killers(self.setup, &mut trails, &before, &stop(0.5)).await;
        }
        match error {
            None => self.consult(trails, Stage::Choosing, known, 1.0).await,
            error => (trails, error),
        }
    }

    /// Has the refiners offer the probe what it has not found by itself.
    async fn unstall(&self, trails: Vec<Trail>, probing: &mut Probing<'_, impl Examiner>) -> Asked {
        if !self.setup.team.minds(Stage::Stalled) {
            return (trails, None);
        }
        let (trails, error) =
            self.consult(trails, Stage::Stalled, Knowledge::of(Some(probing)), 0.4).await;
        if trails.iter().any(|trail| !trail.offers.is_empty()) {
            probing
                .search(Some(&trails), &self.slice(0.25, Some(SEARCH_LIMIT)), self.interrupt)
                .await;
        }
        (trails, error)
    }

    /// With what the package's own tests reach, and the mutants that outlive theirs, the probe's and the model's.
    async fn gaps(
        &self,
        trails: &[Trail],
        probing: Option<&Probing<'_, impl Examiner>>,
    ) -> Knowledge {
        let Setup { workbench, mutates, caught, covered, jobs, .. } = self.setup;
        let (mut known, stop) =
            (Knowledge::of(probing), within(self.slice(0.3, None).time, self.interrupt));
        stop.run_until_cancelled(caught.wait()).await;
        covered.get().into_iter().for_each(|own| known.coverage.add(own));
        let hunted = probing.map(|one| BTreeSet::from_iter(one.hunt.survivors()));
        let is_open = |mutant: u32| {
            hunted.as_ref().is_none_or(|all| all.contains(&mutant))
                && caught.get().is_none_or(|all| !all.contains(&mutant))
        };
        let passing =
            trails.iter().flat_map(|trail| &trail.tests).filter(|one| one.outcome.keepable());
        let sources = Vec::from_iter(passing.map(|test| test.source.clone()));
        let mut alive = None;
        if *mutates && !sources.is_empty() {
            // The analysis at the end reports a failure.
            alive = mutating::left_alive(&workbench.language, *jobs, sources, is_open, &stop)
                .await
                .ok()
                .flatten();
        }
        let alive = alive.unwrap_or_else(|| {
            hunted.iter().flatten().copied().filter(|one| is_open(*one)).collect()
        });
        known.survivors =
            alive.into_iter().filter_map(|one| workbench.language.mutant(one)).collect();
        known
    }

    /// A pass in which only the refiners say what is done.
    async fn consult(
        &self,
        trails: Vec<Trail>,
        stage: Stage,
        known: Knowledge,
        share: f64,
    ) -> Asked {
        if !self.setup.team.minds(stage) || self.interrupt.is_cancelled() {
            return (trails, None);
        }
        let briefs = SetOnce::new_with(Some(known.briefs(self.setup, &trails)));
        self.ask(trails, stage, &briefs, share, &Brake::default()).await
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
        stage: Stage,
        briefs: &SetOnce<HashMap<String, Brief>>,
        share: f64,
        brake: &Brake,
    ) -> Asked {
        let Self {
            setup: Setup { team, plan, clock, .. }, model, tester, progress, interrupt, ..
        } = *self;
        progress(Event::Started {
            task: match stage {
                Stage::Start => "Writing tests for",
                Stage::Gaps => "Asking about what the tests miss in",
                _ => "Consulting the refiners on",
            },
            functions: trails.len(),
            time_left: clock.left().map(|left| left.mul_f64(share)),
            max_requests: plan.max_requests,
        });
        let generator =
            Generator { plugins: team, model, tester, plan, brake, progress, stage, briefs };
        let asked = tokio::select! {
            asked = generator.run(trails) => asked,
            never = clock.watch(share, brake, interrupt), if plan.has_model => match never {},
        };
        progress(Event::Ended);
        asked
    }
}
