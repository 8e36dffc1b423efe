//! The confined Node process that runs programs, and its replacement when it hangs or dies.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::hints::Hint;
use super::knowledge::Shape;
use super::seen::Observation;
use crate::language::Goals;
use crate::language::js::JavaScript;
use crate::language::js::compiler::Counts;
use crate::sandbox::Guest;

const LOAD_LIMIT: Duration = Duration::from_secs(60);

/// For one program. Its own loops are ended by counting, long before this.
const RUN_LIMIT: Duration = Duration::from_secs(1);

/// After so many programs a worker is replaced, with whatever state and garbage they left.
const LIFETIME: usize = 20_000;

#[derive(Deserialize)]
#[serde(untagged)]
enum Hits {
    Known(usize),
    New(Vec<u32>),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Endless,
    Exit,
    /// It threw one of the engine's own errors.
    Engine,
    Unfit,
}

#[derive(Deserialize)]
pub struct Ran {
    #[serde(rename = "hits")]
    told: Hits,
    #[serde(skip)]
    pub hits: Rc<[u32]>,
    pub fault: Option<Fault>,
    pub message: Option<String>,
    pub nonsense: bool,
    pub doubtful: bool,
    pub printed: bool,
    #[serde(rename = "hasNaN")]
    pub has_nan: bool,
    /// Whether it touched chance, the clock, the time zone or the locale.
    pub varies: bool,
    pub seen: Observation,
    /// Of each earlier step's result. For a function, its list of parameters.
    pub kinds: Vec<String>,
    pub hints: Vec<Hint>,
    pub shapes: Vec<Option<Rc<Shape>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Load(PathBuf),
    Resolve { specifier: String, from: PathBuf, esm: bool },
    Goals { file: PathBuf, plain: u32, arms: Vec<u32> },
    Loaded(Vec<u32>),
    Ran(Box<Ran>),
    Failed(String),
}

/// What outlasts any one worker.
#[derive(Default)]
pub struct Ledger {
    pub goals: Goals,
    /// Each file with its first goal, in the order of those.
    files: Vec<(PathBuf, u32)>,
    replies: HashMap<PathBuf, Rc<str>>,
    /// Of the code that the worker loads.
    pub bytes: usize,
}

impl Ledger {
    pub fn counts(&self, goals: impl IntoIterator<Item = u32>) -> Counts {
        let mut counts: Counts =
            self.files.iter().map(|(file, _)| (file.clone(), Vec::new())).collect();
        for goal in goals {
            let file = self.files.partition_point(|(_, first)| *first <= goal) - 1;
            counts[file].1.extend([u64::from(goal - self.files[file].1), 1]);
        }
        counts
    }
}

pub struct Worker<'a> {
    js: &'a JavaScript,
    job: Json,
    running: Option<Running>,
}

struct Running {
    guest: Guest,
    /// The lists of hits that it has sent.
    lists: Vec<Rc<[u32]>>,
    age: usize,
}

impl<'a> Worker<'a> {
    pub fn new(js: &'a JavaScript, job: Json) -> Self {
        Self { js, job, running: None }
    }

    /// For each program, what it did, or how it ended the worker. `afresh` loads the package again first.
    pub async fn run(
        &mut self,
        ledger: &mut Ledger,
        programs: &[String],
        closely: bool,
        afresh: bool,
    ) -> Result<Vec<Result<Ran, String>>> {
        let mut results = Vec::new();
        while results.len() < programs.len() {
            // Taken out, so that a batch that is given up ends its worker.
            let (mut running, afresh) =
                match self.running.take().filter(|running| running.age < LIFETIME) {
                    Some(running) => (running, afresh),
                    None => (self.start(ledger).await?, false),
                };
            let rest = &programs[results.len()..];
            running
                .guest
                .send(
                    &json!({ "programs": rest, "closely": closely, "afresh": afresh }).to_string(),
                )
                .await;
            running.age += rest.len();
            let (mut limit, mut heard) = (if afresh { 5 * RUN_LIMIT } else { RUN_LIMIT }, None);
            let (is_new, before) = (running.age == rest.len(), results.len());
            while results.len() < programs.len() {
                heard = self.hear(&mut running.guest, ledger, limit).await?;
                let Some(Said::Ran(mut ran)) = heard.take_if(|said| matches!(said, Said::Ran(_)))
                else {
                    break;
                };
                let Some(hits) = running.hits(&mut ran.told, ledger.goals.count()) else { break };
                (ran.hits, limit) = (hits, RUN_LIMIT);
                results.push(Ok(*ran));
            }
            if results.len() == programs.len() {
                self.running = Some(running);
                break;
            } else if matches!(heard, Some(Said::Failed(_))) && (!is_new || results.len() > before)
            {
                // Some packages cannot be loaded twice. That is not the fault of the next program.
                continue;
            }
            let report = running.guest.stop().await?;
            results.push(Err(match (report.breach, report.exit) {
                (Some(breach), _) => breach.to_string(),
                (_, Some(_)) => "crashed Node".to_owned(),
                _ => "does not end".to_owned(),
            }));
        }
        Ok(results)
    }

    async fn start(&self, ledger: &mut Ledger) -> Result<Running> {
        let js = self.js;
        let mut guest = js.mode.spawn(&js.policy, &js.toolbox.command("prober/main.js")).await?;
        guest.send(&self.job.to_string()).await;
        match self.hear(&mut guest, ledger, LOAD_LIMIT).await? {
            Some(Said::Loaded(hits)) => {
                let count = ledger.goals.count() as u32;
                ledger
                    .goals
                    .free
                    .extend(hits.into_iter().map(|hit| hit / 4).filter(|goal| *goal < count));
                Ok(Running { guest, lists: Vec::new(), age: 0 })
            }
            Some(Said::Failed(why)) => bail!("the package does not load: {why}"),
            _ => bail!("the package does not load: {}", guest.stop().await?.output.trim()),
        }
    }

    /// Answers its questions until it has something to tell. None if it is silent or makes no sense.
    async fn hear(
        &self,
        guest: &mut Guest,
        ledger: &mut Ledger,
        limit: Duration,
    ) -> Result<Option<Said>> {
        loop {
            let Ok(Some(line)) = tokio::time::timeout(limit, guest.receive()).await else {
                return Ok(None);
            };
            let reply: Rc<str> = match serde_json::from_slice(&line) {
                Ok(Said::Load(file)) if let Some(reply) = ledger.replies.get(&file) => {
                    reply.clone()
                }
                Ok(Said::Load(file)) => {
                    let reply: Rc<str> = self.js.watched(&file).await?.into();
                    ledger.bytes += reply.len();
                    ledger.replies.entry(file).or_insert(reply).clone()
                }
                Ok(Said::Resolve { specifier, from, esm }) => {
                    json!(self.js.package.resolve(&specifier, &from, esm)).to_string().into()
                }
                Ok(Said::Goals { file, plain, arms })
                    if ledger.replies.get(&file).is_some_and(|code| {
                        code.len() as u64
                            > arms.iter().chain([&plain]).map(|&count| u64::from(count)).sum()
                    }) =>
                {
                    if ledger.files.iter().all(|(known, _)| *known != file) {
                        ledger.files.push((file.clone(), ledger.goals.count() as u32));
                        (0..plain).map(|_| 1).chain(arms).for_each(|arms| ledger.goals.add(arms));
                    }
                    json!(
                        ledger
                            .files
                            .iter()
                            .find(|(known, _)| *known == file)
                            .map(|(_, first)| first)
                    )
                    .to_string()
                    .into()
                }
                other => return Ok(other.ok()),
            };
            guest.send(&reply).await;
        }
    }
}

impl Running {
    fn hits(&mut self, told: &mut Hits, goals: usize) -> Option<Rc<[u32]>> {
        match told {
            Hits::Known(number) => self.lists.get(*number).cloned(),
            Hits::New(hits) => {
                hits.retain(|hit| (*hit as usize) < goals * 4);
                hits.sort_unstable();
                self.lists.push(hits[..].into());
                self.lists.last().cloned()
            }
        }
    }
}
