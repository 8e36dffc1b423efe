//! The confined test binaries that hold a suite and try mutants on it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::json;
use tokio::sync::{OnceCell, Semaphore};

use super::build::Build;
use super::guest::{End, Process, Reply, Silence};
use super::own::{Ending, OwnCase, Trials};
use super::validate::{CASE_LIMIT, FUEL};
use super::{Go, Package};
use crate::domain::Contact;
use crate::domain::Fate;
use crate::language::hidden::Variant;
use crate::language::{Baseline, Lab, Specimen, Trial, Witness};

/// So many more labs wait for the package's own tests, if any of those mostly sleep.
const WAITING_LABS: usize = 10;

/// A case has timed out once it has taken so many times its usual steps, and a little more.
const PATIENCE: u32 = 100;

/// More steps and time for a run that counts, since a mutant may be much slower and still pass.
const SPARE: Spare = Spare { steps: 1_000_000, time: Duration::from_millis(1500) };

#[derive(Clone, Copy, Default)]
struct Spare {
    steps: u64,
    time: Duration,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Which of the lab's tests holds it.
    test: usize,
    build: usize,
    number: usize,
    fuel: u64,
    limit: Duration,
}

/// What all the labs have in common.
struct Shared<'a> {
    /// Those that run in a guest.
    cases: RefCell<Vec<Entry>>,
    /// Those that people wrote, each with which of the lab's tests holds it. They are numbered on from the others.
    own: Vec<(usize, OwnCase<'a>)>,
    /// What each of the guests' cases that passes comes upon, by its number.
    contacts: OnceCell<Vec<(usize, Contact)>>,
    /// The mutants in code whose results the package may keep, as under a `sync.Once`.
    lasting: RefCell<HashSet<u32>>,
    cores: Rc<Semaphore>,
}

pub struct Bench<'a> {
    go: &'a Go,
    builds: Vec<(Rc<Build>, Option<Process>)>,
    trials: Trials<'a>,
    shared: Rc<Shared<'a>>,
}

impl Go {
    /// A test that does not compile is left out. `count` is how many cores the labs may use.
    pub async fn labs(&self, specimens: &[Specimen], count: usize) -> Result<Vec<Bench<'_>>> {
        self.builds.borrow_mut().forget_small();
        self.expect(specimens.iter().filter_map(|specimen| match specimen {
            Specimen::Source(source) => Some(source.as_str()),
            Specimen::File(_) => None,
        }));
        let (mut builds, mut cases) = (Vec::<Rc<Build>>::new(), Vec::new());
        for (test, specimen) in specimens.iter().enumerate() {
            let (text, build) = match specimen {
                Specimen::File(file) if self.own_file(file).is_some() => continue,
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
        let own = self.own_cases(specimens).await?;
        let has_cases = !cases.is_empty() || !own.is_empty();
        anyhow::ensure!(has_cases || specimens.is_empty(), "none of the tests can be run");
        let waiting = if own.iter().any(|(_, case)| case.waits()) { WAITING_LABS } else { 0 };
        let shared = Rc::new(Shared {
            cases: cases.into(),
            own,
            contacts: OnceCell::new(),
            lasting: RefCell::default(),
            cores: Rc::new(Semaphore::new(count)),
        });
        let bench = |_| Bench {
            go: self,
            builds: builds.iter().map(|build| (build.clone(), None)).collect(),
            trials: Trials::new(self, shared.cores.clone()),
            shared: shared.clone(),
        };
        Ok((0..count + waiting).map(bench).collect())
    }

    /// Those that pass, in the files that people wrote.
    async fn own_cases(&self, specimens: &[Specimen]) -> Result<Vec<(usize, OwnCase<'_>)>> {
        let (mut cases, mut seen) = (Vec::new(), HashSet::new());
        for (test, specimen) in specimens.iter().enumerate() {
            let Specimen::File(file) = specimen else { continue };
            let Some((package, file)) = self.own_file(file) else { continue };
            let Ok(own) = self.own(package).await? else { continue };
            let names = file.tests.iter().map(String::as_str);
            let names = Vec::from_iter(names.filter(|name| seen.insert((package.number, *name))));
            let all = self.observe(package, own, &names).await?.into_iter();
            let passing = all.filter(|observed| observed.ending == Ending::Passed);
            cases.extend(passing.map(|observed| (test, OwnCase { package, own, observed })));
        }
        Ok(cases)
    }
}

impl<'a> Bench<'a> {
    fn entry(&self, case: usize) -> Entry {
        self.shared.cases.borrow()[case]
    }

    fn package(&self, case: usize) -> &'a Package {
        &self.go.packages[self.builds[self.entry(case).build].0.binary.package]
    }

    fn title(&self, case: usize) -> String {
        let Entry { build, number, .. } = self.entry(case);
        let mut all = self.builds[build].0.cases.values().flatten();
        all.find(|one| one.number == number).map(|one| one.name.clone()).unwrap_or_default()
    }

    async fn run(
        &mut self,
        case: usize,
        mutant: Option<u32>,
        spare: Spare,
    ) -> Result<Result<Reply, Silence>> {
        let mutant = mutant
            .map_or(-1, |number| i64::from(number) - i64::from(self.package(case).first_mutant));
        let Entry { build, number, fuel, limit, .. } = self.entry(case);
        let _core = self.shared.cores.acquire().await?;
        let (build, slot) = &mut self.builds[build];
        let mut process = match slot.take() {
            Some(process) => process,
            None => self.go.start(&build.binary, false).await?.map_err(|why| anyhow!(why))?,
        };
        self.shared
            .lasting
            .borrow_mut()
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
        let is_lasting = self.shared.lasting.borrow().contains(&mutant);
        if !is_lasting && self.passes(case).await?.is_some() {
            return self.attempt(case, mutant, SPARE).await;
        }
        // The package's state is in doubt, so each run gets a fresh process. What loading
        // works out must be the mutant's too, or the two would differ for that alone.
        let build = self.entry(case).build;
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

    /// Runs the guests' cases with no mutant, and sets their limits by that.
    async fn measure(&mut self) -> Result<Vec<(usize, Contact)>> {
        let (mut contacts, count) = (Vec::new(), self.shared.cases.borrow().len());
        for number in 0..count {
            let began = Instant::now();
            if let Some(reply) = self.passes(number).await? {
                let (took, contact) = (began.elapsed(), reply.contact(self.package(number)));
                if self.passes(number).await?.is_none_or(|again| again.steps != reply.steps) {
                    self.shared.lasting.borrow_mut().extend(&contact.infected);
                }
                let entry = &mut self.shared.cases.borrow_mut()[number];
                entry.fuel =
                    reply.steps.saturating_add(100).saturating_mul(PATIENCE.into()).min(FUEL);
                entry.limit = CASE_LIMIT.min(self.go.call_limit / 2 + took * 10);
                contacts.push((number, contact));
            }
        }
        Ok(contacts)
    }
}

impl Lab for Bench<'_> {
    async fn baseline(&mut self) -> Result<Baseline> {
        let shared = self.shared.clone();
        let contacts = shared.contacts.get_or_try_init(|| self.measure()).await?;
        let of_guests = contacts.iter().map(|(number, contact)| Witness {
            number: *number,
            test: self.entry(*number).test,
            title: self.title(*number),
            contact: contact.clone(),
        });
        let own = (shared.cases.borrow().len()..).zip(&shared.own).map(|(number, (test, case))| {
            Witness {
                number,
                test: *test,
                title: case.observed.name.clone(),
                contact: case.observed.tally.contact(case.package),
            }
        });
        let mutants = self.go.packages.iter().flat_map(Package::mutants).collect();
        Ok(Baseline { mutants, loading: Contact::default(), cases: of_guests.chain(own).collect() })
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        let shared = self.shared.clone();
        let first_own = shared.cases.borrow().len();
        // They share processes, so all of them have their turn with the first.
        let own = Vec::from_iter(trial.cases.iter().copied().filter(|&case| case >= first_own));
        for &case in &trial.cases {
            if own.first() == Some(&case) {
                let cases = Vec::from_iter(own.iter().map(|case| &shared.own[case - first_own].1));
                if let (fate, Some(place)) = self.trials.judge(trial.mutant, &cases).await? {
                    return Ok((fate, Some(own[place])));
                }
            } else if case < first_own
                && self.attempt(case, trial.mutant, Spare::default()).await? != Fate::Survived
            {
                let fate = self.confirm(case, trial.mutant).await?;
                if fate != Fate::Survived {
                    return Ok((fate, Some(case)));
                }
            }
        }
        Ok((Fate::Survived, None))
    }
}
