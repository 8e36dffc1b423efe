//! The confined test binaries that hold a suite and try mutants on it.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::json;

use super::build::Build;
use super::guest::{End, Process, Reply, Silence};
use super::validate::{CASE_LIMIT, FUEL};
use super::{Go, Package};
use crate::domain::Fate;
use crate::language::hidden::Variant;
use crate::language::{Baseline, Contact, Lab, Specimen, Trial, Witness};

/// A case has timed out once it has taken so many times its usual steps, and a little more.
const PATIENCE: u32 = 100;

/// More steps and time for a run that counts, since a mutant may be much slower and still pass.
const SPARE: Spare = Spare { steps: 1_000_000, time: Duration::from_millis(1500) };

#[derive(Clone, Copy, Default)]
struct Spare {
    steps: u64,
    time: Duration,
}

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
    /// The mutants in code whose results the package may keep, as under a `sync.Once`.
    lasting: HashSet<u32>,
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
            lasting: HashSet::new(),
        };
        Ok((0..count).map(bench).collect())
    }
}

impl<'a> Bench<'a> {
    fn package(&self, case: usize) -> &'a Package {
        &self.go.packages[self.builds[self.cases[case].build].0.binary.package]
    }

    async fn run(
        &mut self,
        case: usize,
        mutant: Option<u32>,
        spare: Spare,
    ) -> Result<Result<Reply, Silence>> {
        let mutant = mutant
            .map_or(-1, |number| i64::from(number) - i64::from(self.package(case).first_mutant));
        let Entry { build, number, fuel, limit, .. } = self.cases[case];
        let (build, slot) = &mut self.builds[build];
        let mut process = match slot.take() {
            Some(process) => process,
            None => self.go.start(&build.binary, false).await?.map_err(|why| anyhow!(why))?,
        };
        self.lasting
            .extend(process.loading.contact(&self.go.packages[build.binary.package]).infected);
        process
            .send(&json!({ "case": number, "mutant": mutant, "fuel": fuel + spare.steps }))
            .await;
        let reply = process.hear(limit + spare.time).await;
        *slot = reply.is_ok().then_some(process);
        Ok(reply)
    }

    async fn passes(&mut self, case: usize) -> Result<Option<Reply>> {
        Ok(self.run(case, None, SPARE).await?.ok().filter(|reply| reply.end == End::Well))
    }

    async fn attempt(&mut self, case: usize, mutant: u32, spare: Spare) -> Result<Fate> {
        Ok(match self.run(case, Some(mutant), spare).await?.map(|reply| reply.end) {
            Ok(End::Well | End::Skipped) => Fate::Survived,
            Ok(End::Endless) | Err(Silence::Blocked) => Fate::Timeout,
            _ => Fate::Killed,
        })
    }

    /// A failure may be the doing of what ran before, or of a busy machine. It counts only if the
    /// case then passes with no mutant, and fails with this one again.
    async fn confirm(&mut self, case: usize, mutant: u32) -> Result<Fate> {
        if !self.lasting.contains(&mutant) && self.passes(case).await?.is_some() {
            return self.attempt(case, mutant, SPARE).await;
        }
        // The package's state is in doubt, so each run gets a fresh process. What loading
        // works out must be the mutant's too, or the two would differ for that alone.
        let build = self.cases[case].build;
        let mut from_load = Variant::default();
        let own = mutant - self.package(case).first_mutant;
        from_load.variables.insert("TESTWRIGHT_MUTANT".to_owned(), own.to_string());
        self.builds[build].1 =
            self.go.start_as(&self.builds[build].0.binary, false, &from_load).await?.ok();
        if self.builds[build].1.is_none() {
            return Ok(Fate::Invalid);
        }
        let fate = self.attempt(case, mutant, SPARE).await?;
        self.builds[build].1 = None;
        Ok(if self.passes(case).await?.is_some() { fate } else { Fate::Survived })
    }
}

impl Lab for Bench<'_> {
    async fn baseline(&mut self) -> Result<Baseline> {
        let mut cases = Vec::new();
        for number in 0..self.cases.len() {
            let began = Instant::now();
            if let Some(reply) = self.passes(number).await? {
                let (took, contact) = (began.elapsed(), reply.contact(self.package(number)));
                if self.passes(number).await?.is_none_or(|again| again.steps != reply.steps) {
                    self.lasting.extend(&contact.infected);
                }
                let entry = &mut self.cases[number];
                entry.fuel =
                    reply.steps.saturating_add(100).saturating_mul(PATIENCE.into()).min(FUEL);
                entry.limit = CASE_LIMIT.min(self.go.call_limit / 2 + took * 10);
                cases.push(Witness { number, test: entry.test, contact });
            }
        }
        let mutants = self.go.packages.iter().flat_map(Package::mutants).collect();
        Ok(Baseline { mutants, loading: Contact::default(), cases })
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        for &case in &trial.cases {
            if self.attempt(case, trial.mutant, Spare::default()).await? == Fate::Survived {
                continue;
            }
            let fate = self.confirm(case, trial.mutant).await?;
            if fate != Fate::Survived {
                return Ok((fate, Some(case)));
            }
        }
        Ok((Fate::Survived, None))
    }
}
