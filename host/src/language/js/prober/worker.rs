//! The confined Node process that runs programs, and its replacement when it hangs or dies.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::sync::SetOnce;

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

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    Quick,
    /// It also gives hints, and the shapes of results.
    Close,
    /// With fuel for far more work than a test may do.
    Patient,
}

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
    /// The worst of its parts that make no difference.
    #[serde(skip)]
    pub needless: Option<super::controls::Part>,
    pub doubtful: bool,
    /// Whether a text was read as a list of letters, or a number or a text as a flag.
    pub spelled: bool,
    /// Whether one of the program's functions or arrays was used in a way that it is not made for.
    pub miscast: bool,
    /// How many of them were never called.
    pub idle: u32,
    /// Whether one of them answered with nothing, though a result was awaited.
    pub curt: bool,
    pub printed: bool,
    /// Whether work on its files went on after its test would have removed them.
    pub busy: bool,
    /// Whether it left work that only a new worker is rid of.
    pub lingers: bool,
    #[serde(rename = "hasNaN")]
    pub has_nan: bool,
    /// Whether it touched chance, the clock, the time zone, the locale or the machine.
    pub varies: bool,
    /// Whether it varies by more than a zone or a clock that leaves its result alone.
    pub wavers: bool,
    pub seen: Observation,
    /// Of each earlier step's result. For a function, its list of parameters.
    pub kinds: Vec<String>,
    /// Pairs of an earlier step and a later one that gave the very same object.
    pub twins: Vec<(usize, usize)>,
    /// Whether the result is equal to an object that the call was given, as if it had done nothing.
    pub copies: bool,
    /// Those that it read or set.
    pub variables: Vec<String>,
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
}

/// One worker's hold on the ledger.
struct Lane<'a, 'b> {
    ledger: &'a RefCell<&'b mut Ledger>,
    /// Set once the lane before it is done. New goals wait for that, so that their numbers do not
    /// depend on timing.
    after: Option<&'a SetOnce<()>>,
}

impl<'b> Lane<'_, 'b> {
    fn get(&self) -> RefMut<'_, &'b mut Ledger> {
        self.ledger.borrow_mut()
    }
}

/// Two workers that share each batch in the same way, however many cores there are.
pub struct Pair<'a> {
    workers: [Worker<'a>; 2],
    side_by_side: bool,
}

impl<'a> Pair<'a> {
    pub fn new(js: &'a JavaScript, job: Json, side_by_side: bool) -> Self {
        Self {
            workers: [job.clone(), job].map(|job| Worker { js, job, running: None }),
            side_by_side,
        }
    }

    /// For each program, what it did, or how it ended its worker. `afresh` loads the package again first.
    pub async fn run(
        &mut self,
        ledger: &mut Ledger,
        halves: [&[String]; 2],
        look: Look,
        afresh: bool,
    ) -> Result<[Vec<Result<Ran, String>>; 2]> {
        let ([one, other], ledger, done) =
            (&mut self.workers, &RefCell::new(ledger), SetOnce::new());
        let first = async {
            let ran = one.run(&Lane { ledger, after: None }, halves[0], look, afresh).await;
            let _ = done.set(());
            ran
        };
        let second = async {
            if !self.side_by_side {
                done.wait().await;
            }
            other.run(&Lane { ledger, after: Some(&done) }, halves[1], look, afresh).await
        };
        Ok(tokio::try_join!(first, second)?.into())
    }
}

impl JavaScript {
    pub(super) fn prober_command(&self) -> Vec<String> {
        let mut command = self.toolbox.command("prober/main.js");
        // Nearly all that a run makes is garbage by the next one.
        command.insert(1, "--min-semi-space-size=16".into());
        command
    }
}

impl Ledger {
    /// Of the code that a worker loads.
    pub fn bytes(&self) -> usize {
        self.replies.values().map(|reply| reply.len()).sum()
    }

    fn first_goal(&self, file: &Path) -> Option<u32> {
        self.files.iter().find(|(known, _)| known == file).map(|(_, first)| *first)
    }

    /// Gives a file's first goal. None if it cannot have so many.
    fn number(&mut self, file: PathBuf, plain: u32, arms: Vec<u32>) -> Option<u32> {
        let count: u64 = arms.iter().chain([&plain]).map(|&count| u64::from(count)).sum();
        self.replies.get(&file).filter(|code| code.len() as u64 > count)?;
        if self.first_goal(&file).is_none() {
            self.files.push((file.clone(), self.goals.count() as u32));
            (0..plain).map(|_| 1).chain(arms).for_each(|arms| self.goals.add(arms));
        }
        self.first_goal(&file)
    }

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

struct Worker<'a> {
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

impl Worker<'_> {
    async fn run(
        &mut self,
        ledger: &Lane<'_, '_>,
        programs: &[String],
        look: Look,
        afresh: bool,
    ) -> Result<Vec<Result<Ran, String>>> {
        let mut results = Vec::new();
        let lifetime = LIFETIME * self.job["scale"].as_u64().unwrap_or(1) as usize;
        while results.len() < programs.len() {
            // Taken out, so that a batch that is given up ends its worker.
            let (mut running, afresh) =
                match self.running.take().filter(|running| running.age < lifetime) {
                    Some(running) => (running, afresh),
                    None => (self.start(ledger).await?, false),
                };
            let rest = &programs[results.len()..];
            running
                .guest
                .send(&json!({ "programs": rest, "look": look, "afresh": afresh }).to_string())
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
                let Some(hits) = running.hits(&mut ran.told, ledger.get().goals.count()) else {
                    break;
                };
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

    async fn start(&self, ledger: &Lane<'_, '_>) -> Result<Running> {
        let js = self.js;
        let mut guest = js.mode.spawn(&js.policy, &js.prober_command()).await?;
        guest.send(&self.job.to_string()).await;
        match self.hear(&mut guest, ledger, LOAD_LIMIT).await? {
            Some(Said::Loaded(hits)) => {
                let mut ledger = ledger.get();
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

    async fn file(&self, file: PathBuf, ledger: &Lane<'_, '_>) -> Result<Rc<str>> {
        if let Some(reply) = ledger.get().replies.get(&file) {
            return Ok(reply.clone());
        }
        let reply: Rc<str> = self.js.watched(&file).await?.into();
        Ok(ledger.get().replies.entry(file).or_insert(reply).clone())
    }

    /// Answers its questions until it has something to tell. None if it is silent or makes no sense.
    async fn hear(
        &self,
        guest: &mut Guest,
        ledger: &Lane<'_, '_>,
        limit: Duration,
    ) -> Result<Option<Said>> {
        loop {
            let Ok(Some(line)) = tokio::time::timeout(limit, guest.receive()).await else {
                return Ok(None);
            };
            let reply: Rc<str> = match serde_json::from_slice(&line) {
                Ok(Said::Load(file)) => self.file(file, ledger).await?,
                Ok(Said::Resolve { specifier, from, esm }) => {
                    json!(self.js.locate(&specifier, &from, esm).await?).to_string().into()
                }
                Ok(Said::Goals { file, plain, arms }) => {
                    if let Some(first_lane) =
                        ledger.after.filter(|_| ledger.get().first_goal(&file).is_none())
                    {
                        first_lane.wait().await;
                    }
                    let Some(first) = ledger.get().number(file, plain, arms) else {
                        return Ok(None);
                    };
                    first.to_string().into()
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
