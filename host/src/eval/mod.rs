//! Runs scenarios, and holds their scores against a baseline or against each other.

mod answers;
mod baseline;
mod checks;
mod child;
mod compare;
mod discover;
mod evaluators;
mod folder;
mod format;
mod outcome;
mod page;
mod plan;
mod tables;
mod trial;
mod variant;
mod workspace;

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::domain::Event;
use crate::plugin::Consent;
use crate::run::{self, Machine, Shard};
use crate::tools::{Cache, write_atomically};
use answers::Answers;
use baseline::Baseline;
pub use baseline::Change;
pub use child::end_with_parent;
use compare::Difference;
use evaluators::Evaluators;
use folder::Folder;
use outcome::{Outcome, mean};
use plan::Plan;
use variant::Variant;

pub struct Options {
    pub place: PathBuf,
    pub filters: Vec<String>,
    pub tags: Vec<String>,
    pub shard: Option<Shard>,
    /// How often each scenario runs.
    pub runs: usize,
    /// Words for every variant, and then each variant's own, joined by commas.
    pub set: Vec<String>,
    pub compare: Vec<String>,
    pub base_url: Option<String>,
    pub headers: Vec<String>,
    pub require_cache: bool,
    pub update_baseline: bool,
    pub keep: bool,
    pub jobs: Option<NonZeroU16>,
    pub consent: Consent,
}

#[derive(Serialize)]
pub struct Evaluation {
    version: u32,
    pub folder: PathBuf,
    pub variants: Vec<String>,
    pub scenarios: Vec<Scored>,
    pub skipped: Vec<String>,
    /// In the baseline, and no longer among the scenarios.
    pub gone: Vec<String>,
    comparison: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Scored {
    pub name: String,
    pub file: String,
    /// Of the first variant.
    pub score: f64,
    pub baseline: Option<f64>,
    /// None in a comparison.
    pub change: Option<Change>,
    /// By variant, then by seed.
    pub runs: Vec<Vec<Outcome>>,
}

struct Runner<'a> {
    options: &'a Options,
    machine: &'a Machine,
    cache: Cache,
    answers: Answers,
    evaluators: Evaluators,
    folder: PathBuf,
    scratch: PathBuf,
    jobs_each: usize,
}

/// None if it was interrupted.
pub async fn evaluate(
    options: &Options,
    machine: &Machine,
    interrupt: &CancellationToken,
) -> Result<Option<Evaluation>> {
    let plan = Plan::new(options)?;
    let (root, chosen) = (&plan.root, plan.chosen(options)?);
    let baseline = Baseline::read(root)?;
    let cache = Cache::open(machine.cache.as_deref())?;
    let evaluators =
        Evaluators::gather(root, &chosen, &options.consent, &cache, &machine.progress).await?;
    let folder = Folder::open(root, &plan.digest(options, &chosen)?)?;
    let answers = Answers::open(root, folder.salvage()?).await?;

    // The variants of one seed run next to each other, so that they meet the same machine.
    let seeds =
        chosen.iter().flat_map(|scenario| (0..options.runs).map(move |number| (*scenario, number)));
    let jobs = Vec::from_iter(seeds.flat_map(|(scenario, number)| {
        (0..plan.variants.len()).map(move |variant| (scenario, number, variant))
    }));
    let at_once = run::jobs(options.jobs).min(jobs.len()).max(1);
    let jobs_each = (run::jobs(None) / at_once).max(1);
    let runner = Runner {
        options,
        machine,
        cache,
        answers,
        evaluators,
        folder: folder.path.clone(),
        scratch: folder.scratch.clone(),
        jobs_each,
    };
    let run = async |(turn, &(scenario, number, variant)): (
        usize,
        &(&discover::Scenario, usize, usize),
    )| {
        let side = if plan.variants.len() > 1 {
            format!("variant-{}/", variant + 1)
        } else {
            String::new()
        };
        let place = format!("runs/{}/{side}run-{}", scenario.name, number + 1);
        let stored = std::fs::read(folder.path.join(&place).join(trial::OUTCOME)).ok();
        let stored = stored
            .and_then(|bytes| serde_json::from_slice::<Outcome>(&bytes).ok())
            .filter(|one| !one.environment);
        let how = if stored.is_some() { ", as before" } else { "" };
        let outcome = match stored {
            None if !interrupt.is_cancelled() => {
                runner.run(scenario, &plan.variants[variant], number, place, interrupt).await?
            }
            stored => stored,
        };
        if let Some(Outcome { folder, score, .. }) = &outcome {
            (machine.progress)(Event::Note(format!(
                "[{}/{}] {folder}: {score}{how}",
                turn + 1,
                jobs.len()
            )));
        }
        anyhow::Ok((turn, outcome))
    };
    let mut outcomes: Vec<_> = stream::iter(jobs.iter().enumerate())
        .map(|job| Box::pin(run(job)))
        .buffer_unordered(at_once)
        .try_collect()
        .await?;
    outcomes.sort_by_key(|(turn, _)| *turn);
    let Some(outcomes) =
        outcomes.into_iter().map(|(_, outcome)| outcome).collect::<Option<Vec<_>>>()
    else {
        return Ok(None);
    };

    let count = plan.variants.len();
    let scenarios =
        chosen.iter().zip(outcomes.chunks(count * options.runs)).map(|(scenario, outcomes)| {
            let runs =
                Vec::from_iter((0..count).map(|variant| {
                    Vec::from_iter(outcomes[variant..].iter().step_by(count).cloned())
                }));
            let (score, baseline) = (
                mean(runs[0].iter().map(|run| run.score)),
                baseline.0.get(&scenario.name).copied(),
            );
            let change = (count == 1).then(|| Change::of(baseline, score));
            Scored {
                name: scenario.name.clone(),
                file: scenario.file.clone(),
                score,
                baseline,
                change,
                runs,
            }
        });
    let (scenarios, variants) = (
        Vec::from_iter(scenarios),
        Vec::from_iter(plan.variants.iter().map(|one| one.name.clone())),
    );
    let evaluation = Evaluation {
        version: 1,
        folder: folder.path.clone(),
        comparison: compare::compare(&variants, &scenarios),
        skipped: plan
            .scenarios
            .iter()
            .filter(|one| one.given.skip)
            .map(|one| one.name.clone())
            .collect(),
        gone: baseline.0.keys().filter(|name| plan.is_gone(name)).cloned().collect(),
        variants,
        scenarios,
    };
    evaluation.write()?;
    if options.update_baseline && evaluation.runs().all(|run| run.error.is_none()) {
        let _lock = crate::store::Store::open(root)?.lock().await?;
        let mut baseline = Baseline::read(root)?;
        baseline.0.retain(|name, _| !plan.is_gone(name));
        baseline.0.extend(evaluation.scenarios.iter().map(|one| (one.name.clone(), one.score)));
        baseline.write(root)?;
    }
    folder.finish().map(|()| Some(evaluation))
}

impl Evaluation {
    pub fn runs(&self) -> impl Iterator<Item = &Outcome> {
        self.scenarios.iter().flat_map(|scenario| scenario.runs.iter().flatten())
    }

    /// Whether a comparison found no difference in what is tested, while the probe was at work.
    pub fn may_be_hidden_by_probe(&self) -> bool {
        let mut of_tests =
            self.comparison.iter().filter(|one| !["tokens", "seconds"].contains(&&*one.measure));
        !self.comparison.is_empty()
            && self.runs().all(|run| run.error.is_none())
            && self
                .runs()
                .any(|run| run.probed && run.figures.get(&format::Figure::Tokens) > Some(&0.0))
            && of_tests.all(|one| !["higher", "lower"].contains(&one.verdict))
    }

    fn write(&self) -> Result<()> {
        let files = [
            ("results.json", serde_json::to_string_pretty(self)?),
            ("results.md", self.markdown()),
            ("index.html", self.page()),
        ];
        files
            .iter()
            .try_for_each(|(name, text)| write_atomically(&self.folder.join(name), text.as_bytes()))
    }
}
