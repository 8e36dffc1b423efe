//! The confined Node process that holds a suite and tries mutants on it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::MOST_LIVES;
use super::plan::{Measured, Plan};
use crate::domain::Contact;
use crate::domain::Fate;
use crate::language::js::JavaScript;
use crate::language::js::native::RunnerLab;
use crate::language::{Backend, Baseline, Lab, Specimen, Trial, Witness};
use crate::sandbox::Guest;

/// The number of the one case that stands for all the tests which need their real runner.
const UNDER_RUNNER: usize = u32::MAX as usize;

const LOAD_LIMIT: Duration = Duration::from_secs(30);

/// On top of the time that a guest asks for. Loops are ended by counting, long before that.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    /// A case, and the milliseconds that it may take.
    Begin(usize, u64),
    Measuring(usize),
    Baseline {
        loading: Contact,
        cases: Vec<Passing>,
        usual: Value,
    },
    Ready,
    Judged {
        fate: Ending,
        lives: usize,
        clogged: bool,
    },
    Failed(String),
}

#[derive(Deserialize)]
struct Passing {
    number: usize,
    file: usize,
    /// The title of its outermost group.
    title: String,
    /// All its titles.
    name: String,
    contact: Contact,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Killed,
    Timeout,
    Survived,
    Invalid,
    /// The case fails with no mutant too.
    Doubtful,
}

/// How a guest's trial ended, at the case that it had come to.
enum Outcome {
    Settled(Fate),
    /// What it would be, if the guest's past and the machine had no part in it.
    Suspected(Fate),
}

pub struct Bench<'a> {
    js: &'a JavaScript,
    plan: Rc<Plan>,
    guest: Option<Guest>,
    /// Opened when it is first needed.
    runner: Option<RunnerLab>,
}

impl JavaScript {
    pub async fn labs(&self, specimens: &[Specimen], count: usize) -> Result<Vec<Bench<'_>>> {
        let plan = Rc::new(Plan::of(self, specimens).await?);
        let bench = |_| Bench { js: self, plan: plan.clone(), guest: None, runner: None };
        Ok((0..count).map(bench).collect())
    }
}

impl Bench<'_> {
    /// With the first thing that it has to tell. The inner error comes with the group that it was measuring.
    async fn start(&self, job: &str) -> Result<Result<(Guest, Said), (Option<usize>, String)>> {
        let (js, mut group) = (self.js, None);
        let policy = if self.plan.has_own_tests { &js.tool_policy() } else { &js.policy };
        let mut guest = js.mode.spawn(policy, &js.toolbox.command("mutants/main.js")).await?;
        guest.send(job).await;
        loop {
            match js.hear_with_mutants(&mut guest, LOAD_LIMIT).await? {
                Some(Said::Begin(..)) => {}
                Some(Said::Measuring(place)) => group = Some(place),
                Some(Said::Failed(why)) => return Ok(Err((group, why))),
                Some(said) => return Ok(Ok((guest, said))),
                None => return Ok(Err((group, guest.stop().await?.output.trim().to_owned()))),
            }
        }
    }

    /// Runs the suite with no mutant. A file of the package's own that stops the guest is left out.
    async fn measure(&mut self) -> Result<Measured> {
        let (js, plan) = (self.js, self.plan.clone());
        let mut job = plan.job.clone();
        let (loading, passing) = loop {
            match self.start(&job.to_string()).await? {
                Ok((guest, Said::Baseline { loading, cases, usual })) => {
                    (job["usual"], self.guest) = (usual, Some(guest));
                    break (loading, cases);
                }
                Err((Some(group), _)) if job["groups"][group]["isAtHome"] == true => {
                    job["groups"].as_array_mut().map(|groups| groups.remove(group));
                }
                Err((_, why)) => bail!("the suite does not run: {why}"),
                Ok(_) => bail!("the suite does not run"),
            }
        };
        let files = passing.iter().map(|case| (case.number, case.file)).collect();
        let mut cases = Vec::from_iter(passing.into_iter().filter_map(
            |Passing { number, file, title, name, contact }| {
                Some(Witness { number, test: plan.specimen(file, &title)?, title: name, contact })
            },
        ));
        let (tests, slow): (Vec<_>, Vec<_>) = plan.falling_short(js, &cases).into_iter().unzip();
        if let Some(&test) = tests.first() {
            let RunnerLab { reached, .. } = self.runner.insert(RunnerLab::open(js, &slow).await?);
            let contact = Contact { reached: reached.clone(), infected: reached.clone() };
            cases.push(Witness { number: UNDER_RUNNER, test, title: String::new(), contact });
        }
        let baseline = Baseline { mutants: js.mutant_numbers(), loading, cases };
        Ok(Measured { baseline, job: job.to_string(), files, slow })
    }

    fn measured(&self) -> Result<&Measured> {
        self.plan.measured.get().context("the suite has not run")
    }

    /// With the place among `cases` of the last that ran.
    async fn ask(&mut self, mut trial: Value, cases: &[usize]) -> Result<(Outcome, usize)> {
        let mut guest = match self.guest.take() {
            Some(guest) => guest,
            None => match self.start(&self.measured()?.job).await? {
                Ok((guest, _)) => guest,
                Err((_, why)) => bail!("the suite does not run: {why}"),
            },
        };
        trial["cases"] = cases.into();
        guest.send(&trial.to_string()).await;
        let (mut place, mut limit) = (0, LOAD_LIMIT);
        let outcome = loop {
            match self.js.hear_with_mutants(&mut guest, limit).await? {
                Some(Said::Begin(case, milliseconds)) => {
                    place += cases[place..].iter().position(|&one| one == case).unwrap_or(0);
                    limit = Duration::from_millis(milliseconds).min(LOAD_LIMIT) + GRACE;
                }
                Some(Said::Judged { fate, lives, clogged }) => {
                    self.guest = (lives < MOST_LIVES && !clogged).then_some(guest);
                    break match fate {
                        Ending::Killed => Outcome::Settled(Fate::Killed),
                        Ending::Timeout => Outcome::Settled(Fate::Timeout),
                        Ending::Survived => Outcome::Settled(Fate::Survived),
                        Ending::Invalid => Outcome::Settled(Fate::Invalid),
                        Ending::Doubtful => Outcome::Suspected(Fate::Killed),
                    };
                }
                _ if guest.stop().await?.exit.is_some() => break Outcome::Suspected(Fate::Killed),
                _ => break Outcome::Suspected(Fate::Timeout),
            }
        };
        Ok((outcome, place))
    }

    /// In a new process with a new scratch folder, where nothing else has run.
    async fn alone(&mut self, mutant: Option<u32>, case: usize) -> Result<Fate> {
        self.guest = None;
        let trial = json!({ "mutant": mutant, "fromLoad": true, "alone": true });
        let (Outcome::Settled(fate) | Outcome::Suspected(fate), _) =
            self.ask(trial, &[case]).await?;
        Ok(fate)
    }
}

impl Lab for Bench<'_> {
    async fn baseline(&mut self) -> Result<Baseline> {
        let plan = self.plan.clone();
        Ok(plan.measured.get_or_try_init(|| self.measure()).await?.baseline.clone())
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        let (js, cases) = (self.js, BTreeSet::from_iter(&trial.cases));
        match self
            .plan
            .has_own_tests
            .then(|| (self.plan.key.clone(), js.mutant(trial.mutant), trial.from_load, cases))
        {
            // With tests that people wrote this may take long, so a later run goes on from here.
            Some(question) => js.recall_or(&question, self.try_everywhere(trial)).await,
            None => self.try_everywhere(trial).await,
        }
    }
}

impl Bench<'_> {
    async fn try_everywhere(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        let plan = self.plan.clone();
        let Measured { files, slow, .. } = plan.measured.get().context("the suite has not run")?;
        // To go from one file to another costs a load, so each file's cases run together.
        let mut cases =
            Vec::from_iter(trial.cases.iter().copied().filter(|&case| case != UNDER_RUNNER));
        let mut order = HashMap::new();
        for (place, case) in cases.iter().enumerate() {
            order.entry(files.get(case)).or_insert(place);
        }
        cases.sort_by_key(|case| order[&files.get(case)]);
        let found = self.try_here(trial, &cases).await?;
        if found.0 != Fate::Survived || trial.from_load || cases.len() == trial.cases.len() {
            return Ok(found);
        }
        let runner = match &mut self.runner {
            Some(runner) => runner,
            unopened => unopened.insert(RunnerLab::open(self.js, slow).await?),
        };
        let fate = runner.judge(self.js, trial.mutant).await?;
        Ok((fate, (fate != Fate::Survived).then_some(UNDER_RUNNER)))
    }

    async fn try_here(
        &mut self,
        trial: &Trial,
        mut cases: &[usize],
    ) -> Result<(Fate, Option<usize>)> {
        let Trial { mutant, from_load, .. } = *trial;
        while !cases.is_empty() {
            let (outcome, place) =
                self.ask(json!({ "mutant": mutant, "fromLoad": from_load }), cases).await?;
            let case = cases[place];
            cases = &cases[place + 1..];
            let fate = match outcome {
                Outcome::Settled(fate) => fate,
                Outcome::Suspected(_) => {
                    let fate = self.alone(Some(mutant), case).await?;
                    if fate == Fate::Survived || self.alone(None, case).await? != Fate::Survived {
                        continue;
                    }
                    fate
                }
            };
            return Ok((fate, matches!(fate, Fate::Killed | Fate::Timeout).then_some(case)));
        }
        Ok((Fate::Survived, None))
    }
}
