//! The confined Node process that holds a suite and tries mutants on it.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::MOST_LIVES;
use crate::domain::Fate;
use crate::language::js::package::read_source;
use crate::language::js::print::merge;
use crate::language::js::{JavaScript, imports};
use crate::language::{Baseline, Contact, Lab, Specimen, Trial, Witness};
use crate::sandbox::Guest;

const LOAD_LIMIT: Duration = Duration::from_secs(30);

/// On top of the time that a guest asks for. Loops are ended by counting, long before that.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    /// A case, and the milliseconds that it may take.
    Begin(usize, u64),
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
    group: String,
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

struct Plan {
    job: Value,
    /// For each file, the specimen that it is. The first holds every source, in a numbered group.
    owners: Vec<Option<usize>>,
    specimens: usize,
}

pub struct Bench<'a> {
    js: &'a JavaScript,
    plan: Rc<Plan>,
    /// The plan's job, with what the baseline has measured, so that no later guest repeats that.
    job: String,
    guest: Option<Guest>,
}

impl JavaScript {
    pub async fn labs(&self, specimens: &[Specimen], count: usize) -> Result<Vec<Bench<'_>>> {
        let (mut sources, mut files) = (Vec::new(), Vec::new());
        for (place, specimen) in specimens.iter().enumerate() {
            match specimen {
                Specimen::Source(source) => sources.push((place, source.as_str())),
                Specimen::File(path) => files.push((Some(place), path.clone(), read_source(path)?)),
            }
        }
        let style = self.package.style;
        let (needed, blocks) = merge(sources.iter().map(|(_, source)| *source), style.typescript);
        let groups = sources
            .iter()
            .zip(blocks)
            .map(|((place, _), block)| format!("describe('{place}', () => {{\n{block}\n}});\n"));
        let merged = imports::print(&needed, style.esm) + &groups.collect::<String>();
        files.insert(0, (None, self.candidate_path(), merged));

        let (mut tests, mut paths, mut owners) = (Map::new(), Vec::new(), Vec::new());
        for (owner, path, source) in files {
            let script = self.unmarked(&path, &source).await?;
            let name = self.package.relative(&path).unwrap_or_default();
            tests.insert(
                path.display().to_string(),
                json!(script.map_err(|why| anyhow!("{name}: {why}"))?),
            );
            paths.push(path);
            owners.push(owner);
        }
        let mut setup = self.setup(true, tests.into());
        setup["reloads"] = true.into();
        let job = json!({ "nonce": "", "setup": setup, "files": paths });
        let plan = Rc::new(Plan { job, owners, specimens: specimens.len() });
        Ok((0..count)
            .map(|_| Bench { js: self, plan: plan.clone(), job: plan.job.to_string(), guest: None })
            .collect())
    }
}

impl Bench<'_> {
    /// With the first thing that it has to tell.
    async fn start(&self) -> Result<(Guest, Said)> {
        let js = self.js;
        let mut guest = js.mode.spawn(&js.policy, &js.toolbox.command("mutants/main.js")).await?;
        guest.send(&self.job).await;
        loop {
            match js.hear_with_mutants(&mut guest, LOAD_LIMIT).await? {
                Some(Said::Begin(..)) => {}
                Some(Said::Failed(why)) => bail!("the suite does not run: {why}"),
                Some(said) => return Ok((guest, said)),
                None => bail!("the suite does not run: {}", guest.stop().await?.output.trim()),
            }
        }
    }

    /// With the place among `cases` of the last that ran.
    async fn ask(&mut self, mut trial: Value, cases: &[usize]) -> Result<(Outcome, usize)> {
        let mut guest = match self.guest.take() {
            Some(guest) => guest,
            None => self.start().await?.0,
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
        let (guest, Said::Baseline { loading, cases, usual }) = self.start().await? else {
            bail!("the suite does not run")
        };
        let (plan, mut job) = (&self.plan, self.plan.job.clone());
        job["usual"] = usual;
        (self.job, self.guest) = (job.to_string(), Some(guest));
        let cases = cases.into_iter().filter_map(|Passing { number, file, group, contact }| {
            let test = plan.owners.get(file)?.or(group.parse().ok())?;
            (test < plan.specimens).then_some(Witness { number, test, contact })
        });
        Ok(Baseline { mutants: self.js.mutant_numbers(), loading, cases: cases.collect() })
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        let Trial { mutant, from_load, .. } = *trial;
        let mut cases = trial.cases.as_slice();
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
