//! The confined Node process that holds a suite and tries mutants on it.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, json};

use super::MOST_LIVES;
use crate::domain::Fate;
use crate::language::js::package::read_source;
use crate::language::js::print::merge;
use crate::language::js::{JavaScript, imports};
use crate::language::{Baseline, Contact, Lab, Specimen, Trial, Witness};
use crate::sandbox::Guest;

const LOAD_LIMIT: Duration = Duration::from_secs(30);

/// A little over mocha's own limit. Loops are ended by counting, long before this.
const CASE_LIMIT: Duration = Duration::from_millis(2500);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Begin(usize),
    Baseline { loading: Contact, cases: Vec<Passing> },
    Fate(Ending),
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
    Killed(Option<usize>),
    Timeout(Option<usize>),
    Survived,
    Invalid,
}

struct Plan {
    job: String,
    /// For each file, the specimen that it is. The first holds every source, in a numbered group.
    owners: Vec<Option<usize>>,
    specimens: usize,
}

pub struct Bench<'a> {
    js: &'a JavaScript,
    plan: Rc<Plan>,
    guest: Option<Guest>,
    lives: usize,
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
        let job = json!({ "nonce": "", "setup": setup, "files": paths }).to_string();
        let plan = Rc::new(Plan { job, owners, specimens: specimens.len() });
        Ok((0..count)
            .map(|_| Bench { js: self, plan: plan.clone(), guest: None, lives: 0 })
            .collect())
    }
}

impl Bench<'_> {
    async fn start(&mut self) -> Result<(Guest, Baseline)> {
        let Self { js, plan, .. } = self;
        let mut guest = js.mode.spawn(&js.policy, &js.toolbox.command("mutants/main.js")).await?;
        guest.send(&plan.job).await;
        self.lives = 0;
        let (loading, cases) = loop {
            match js.hear_with_mutants(&mut guest, LOAD_LIMIT).await? {
                Some(Said::Begin(_)) => {}
                Some(Said::Baseline { loading, cases }) => break (loading, cases),
                Some(Said::Failed(why)) => bail!("the suite does not run: {why}"),
                _ => bail!("the suite does not run: {}", guest.stop().await?.output.trim()),
            }
        };
        let cases = cases.into_iter().filter_map(|Passing { number, file, group, contact }| {
            let test = plan.owners.get(file)?.or(group.parse().ok())?;
            (test < plan.specimens).then_some(Witness { number, test, contact })
        });
        Ok((guest, Baseline { mutants: js.mutant_numbers(), loading, cases: cases.collect() }))
    }
}

impl Lab for Bench<'_> {
    async fn baseline(&mut self) -> Result<Baseline> {
        let (guest, baseline) = self.start().await?;
        self.guest = Some(guest);
        Ok(baseline)
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        let mut guest = match self.guest.take().filter(|_| self.lives < MOST_LIVES) {
            Some(guest) => guest,
            None => self.start().await?.0,
        };
        self.lives += usize::from(trial.from_load);
        guest.send(&serde_json::to_string(trial)?).await;
        let mut current = None;
        let ending = loop {
            let limit = if current.is_some() { CASE_LIMIT } else { 2 * CASE_LIMIT };
            match self.js.hear_with_mutants(&mut guest, limit).await? {
                Some(Said::Begin(case)) => current = Some(case),
                Some(Said::Fate(ending)) => break ending,
                _ => {
                    let fate = match guest.stop().await?.exit {
                        Some(_) if current.is_none() => Fate::Invalid,
                        Some(_) => Fate::Killed,
                        None => Fate::Timeout,
                    };
                    return Ok((fate, current));
                }
            }
        };
        self.guest = Some(guest);
        Ok(match ending {
            Ending::Killed(case) => (Fate::Killed, case),
            Ending::Timeout(case) => (Fate::Timeout, case),
            Ending::Survived => (Fate::Survived, None),
            Ending::Invalid => (Fate::Invalid, None),
        })
    }
}
