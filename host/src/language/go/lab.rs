//! The confined test binaries that hold a suite and try mutants on it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::json;

use super::build::Build;
use super::guest::{End, Process, Reply, Silence};
use super::validate::{CASE_LIMIT, FUEL};
use super::{Go, Package};
use crate::domain::Fate;
use crate::language::{Baseline, Contact, Lab, Specimen, Trial, Witness};

/// A case has timed out once it has taken so many times its usual steps, and a little more.
const PATIENCE: u32 = 100;

#[derive(Clone)]
struct Entry {
    /// Which of the lab's tests holds it.
    test: usize,
    build: usize,
    number: usize,
    fuel: u64,
    limit: Duration,
}

pub struct Bench<'a> {
    go: &'a Go,
    builds: Vec<(Rc<Build>, Option<Process>)>,
    cases: Vec<Entry>,
}

impl Go {
    /// A test that does not compile is left out.
    pub async fn labs(&self, specimens: &[Specimen], count: usize) -> Result<Vec<Bench<'_>>> {
        self.builds.borrow_mut().forget_small();
        self.expect(specimens.iter().filter_map(|specimen| match specimen {
            Specimen::Source(source) => Some(source.as_str()),
            Specimen::File(_) => None,
        }));
        let (mut builds, mut cases) = (Vec::<Rc<Build>>::new(), Vec::new());
        for (test, specimen) in specimens.iter().enumerate() {
            let (text, build) = match specimen {
                Specimen::Source(source) => (source.clone(), self.built(source).await?),
                Specimen::File(file) => {
                    self.build_file(file).await.map(|(text, build)| (text, build.map(Rc::new)))?
                }
            };
            let Ok(build) = build else { continue };
            let place =
                builds.iter().position(|known| Rc::ptr_eq(known, &build)).unwrap_or(builds.len());
            cases.extend(build.cases[&text].iter().map(|case| Entry {
                test,
                build: place,
                number: case.number,
                fuel: FUEL,
                limit: CASE_LIMIT,
            }));
            builds.extend((place == builds.len()).then_some(build));
        }
        anyhow::ensure!(!cases.is_empty(), "none of the tests compiles");
        let bench = |_| Bench {
            go: self,
            builds: builds.iter().map(|build| (build.clone(), None)).collect(),
            cases: cases.clone(),
        };
        Ok((0..count).map(bench).collect())
    }
}

impl<'a> Bench<'a> {
    fn package(&self, case: usize) -> &'a Package {
        &self.go.packages[self.builds[self.cases[case].build].0.binary.package]
    }

    async fn run(&mut self, case: usize, mutant: Option<u32>) -> Result<Result<Reply, Silence>> {
        let mutant = mutant
            .map_or(-1, |number| i64::from(number) - i64::from(self.package(case).first_mutant));
        let Entry { build, number, fuel, limit, .. } = self.cases[case];
        let (build, slot) = &mut self.builds[build];
        let mut process = match slot.take() {
            Some(process) => process,
            None => self.go.start(&build.binary, false).await?.map_err(|why| anyhow!(why))?,
        };
        process.send(&json!({ "case": number, "mutant": mutant, "fuel": fuel })).await;
        let reply = process.hear(limit).await;
        *slot = reply.is_ok().then_some(process);
        Ok(reply)
    }

    async fn passes(&mut self, case: usize) -> Result<bool> {
        Ok(self.run(case, None).await?.is_ok_and(|reply| reply.end == End::Well))
    }
}

impl Lab for Bench<'_> {
    async fn baseline(&mut self) -> Result<Baseline> {
        let mut cases = Vec::new();
        for number in 0..self.cases.len() {
            let began = Instant::now();
            if let Some(reply) =
                self.run(number, None).await?.ok().filter(|reply| reply.end == End::Well)
            {
                let (contact, entry) =
                    (reply.contact(self.package(number)), &mut self.cases[number]);
                entry.fuel =
                    reply.steps.saturating_add(100).saturating_mul(PATIENCE.into()).min(FUEL);
                entry.limit = CASE_LIMIT.min(self.go.call_limit / 2 + began.elapsed() * 10);
                cases.push(Witness { number, test: entry.test, contact });
            }
        }
        let mutants = self.go.packages.iter().flat_map(Package::mutants).collect();
        Ok(Baseline { mutants, loading: Contact::default(), cases })
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        for &case in &trial.cases {
            let fate = match self.run(case, Some(trial.mutant)).await?.map(|reply| reply.end) {
                Ok(End::Well | End::Skipped) => continue,
                Ok(End::Endless) | Err(Silence::Blocked) => Fate::Timeout,
                _ => Fate::Killed,
            };
            if self.passes(case).await? {
                return Ok((fate, Some(case)));
            }
            // Some mutant has spoilt the package's state, so this one gets a fresh process.
            self.builds[self.cases[case].build].1 = None;
            let fails = !self
                .run(case, Some(trial.mutant))
                .await?
                .is_ok_and(|reply| reply.end == End::Well);
            self.builds[self.cases[case].build].1 = None;
            if fails && self.passes(case).await? {
                return Ok((fate, Some(case)));
            }
        }
        Ok((Fate::Survived, None))
    }
}
