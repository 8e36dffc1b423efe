//! The confined Node processes that run programs, and their replacement when one hangs or dies.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::SetOnce;

use super::ledger::Ledger;
use super::reply::{Hits, Reply};
use crate::language::js::JavaScript;
use crate::probe::Lanes;
use crate::sandbox::Guest;

pub const LOAD_LIMIT: Duration = Duration::from_secs(60);

/// For one program. Its own loops are ended by counting, long before this.
pub const RUN_LIMIT: Duration = Duration::from_secs(1);

/// After so many programs a worker is replaced, with whatever state and garbage they left.
const LIFETIME: usize = 150_000;

/// The package is loaded again after one run for each so many of its bytes. Beside the loading
/// itself, that costs the code that the engine has optimised.
const BYTES_PER_RUN: usize = 4;

/// Fewer programs than this are not worth another worker's loading.
const FEW: usize = 8;

/// When the package is loaded again before a batch, since any program may have changed it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reload {
    Never,
    IfCheap,
    Always,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Load(PathBuf),
    Resolve { specifier: String, from: PathBuf, esm: bool },
    Goals { file: PathBuf, plain: u32, arms: Vec<u32> },
    Loaded(Vec<u32>),
    Answers(Vec<Reply>),
    Failed(String),
}

/// What a program did, or how it ended its worker, if that was the package's doing.
pub type Ran = Result<Reply, Option<String>>;

pub struct Pool<'a> {
    workers: Vec<Worker<'a>>,
    side_by_side: bool,
}

/// One worker's hold on the ledger.
struct Lane<'a, 'b> {
    ledger: &'a RefCell<&'b mut Ledger>,
    /// Set once the lane before it is done. New goals wait for that, so that their numbers do not
    /// depend on timing.
    after: Option<&'a SetOnce<()>>,
}

impl<'a> Pool<'a> {
    pub fn new(js: &'a JavaScript, job: &serde_json::Value, lanes: Lanes) -> Self {
        let job: Rc<str> = job.to_string().into();
        let worker = |_| Worker { js, job: job.clone(), running: None, is_careful: false };
        Self { workers: (0..lanes.count).map(worker).collect(), side_by_side: lanes.side_by_side }
    }

    pub async fn run(
        &mut self,
        ledger: &mut Ledger,
        programs: &[String],
        reload: Reload,
    ) -> Result<Vec<Ran>> {
        let (count, side_by_side) =
            (self.workers.len().min(programs.len().div_ceil(FEW)), self.side_by_side);
        let (ledger, done) =
            (&RefCell::new(ledger), &Vec::from_iter((0..count).map(|_| SetOnce::new())));
        let lanes = self.workers.iter_mut().zip(0..count).map(async |(worker, number)| {
            let lane = Lane { ledger, after: number.checked_sub(1).map(|before| &done[before]) };
            if let Some(before) = lane.after.filter(|_| !side_by_side) {
                before.wait().await;
            }
            let own = Vec::from_iter(programs[number..].iter().step_by(count).map(String::as_str));
            let ran = worker.run(&lane, &own, reload).await;
            let _ = done[number].set(());
            ran.map(Vec::into_iter)
        });
        let mut all = try_join_all(lanes).await?;
        Ok((0..programs.len()).filter_map(|turn| all[turn % count].next()).collect())
    }

    pub async fn open(&mut self, ledger: &mut Ledger) -> Result<()> {
        let lane = Lane { ledger: &RefCell::new(ledger), after: None };
        let starts = self.workers.iter_mut().map(async |worker| {
            worker.running = Some(worker.start(&lane).await?);
            Ok(())
        });
        try_join_all(starts).await.map(drop)
    }
}

impl JavaScript {
    pub(super) async fn start_probe(&self, job: &str) -> Result<Guest> {
        let mut command = self.toolbox.command("probe/main.js");
        // Nearly all that a run makes is garbage by the next one.
        command.insert(1, "--min-semi-space-size=16".into());
        let mut guest = self.mode.spawn(&self.policy, &command).await?;
        guest.send(job).await;
        Ok(guest)
    }
}

struct Worker<'a> {
    js: &'a JavaScript,
    job: Rc<str>,
    running: Option<Running>,
    /// Once a program has ended it, it answers each at once, so that the next can be told.
    is_careful: bool,
}

struct Running {
    guest: Guest,
    /// The lists of hits that it has sent.
    lists: Vec<Rc<[u32]>>,
    /// How many programs it has had, and how many since the package was loaded.
    age: usize,
    since_load: usize,
}

impl Worker<'_> {
    async fn run(
        &mut self,
        lane: &Lane<'_, '_>,
        programs: &[&str],
        reload: Reload,
    ) -> Result<Vec<Ran>> {
        let (mut results, bytes) = (Vec::new(), lane.ledger.borrow().bytes());
        while results.len() < programs.len() {
            // Taken out, so that a batch that is given up ends its worker.
            let is_young = |running: &Running| running.age < LIFETIME.max(bytes / 4);
            let mut running = match self.running.take().filter(is_young) {
                Some(running) => running,
                None => self.start(lane).await?,
            };
            let afresh = match reload {
                Reload::Never => false,
                Reload::IfCheap => running.since_load * BYTES_PER_RUN > bytes,
                Reload::Always => running.since_load > 0,
            };
            let (rest, careful) = (&programs[results.len()..], self.is_careful);
            let list = rest.join(",");
            let request =
                format!(r#"{{"afresh":{afresh},"careful":{careful},"programs":[{list}]}}"#);
            running.guest.send(&request).await;
            let (is_new, before) = (running.age == 0, results.len());
            running.age += rest.len();
            running.since_load = rest.len() + if afresh { 0 } else { running.since_load };
            let (mut limit, mut heard) = (if afresh { 5 * RUN_LIMIT } else { RUN_LIMIT }, None);
            while results.len() < programs.len() {
                heard = self.hear(&mut running.guest, lane, limit).await?;
                let Some(Said::Answers(replies)) = &mut heard else { break };
                let goals = lane.ledger.borrow().goals.count();
                let replies = replies.drain(..).map(|reply| Ok(running.with_hits(reply, goals)));
                results.extend(replies.take(programs.len() - results.len()));
                limit = RUN_LIMIT;
            }
            if results.len() == programs.len() {
                self.running = Some(running);
                break;
            }
            // Some packages cannot be loaded twice. That is not the fault of the next program.
            let is_blameless =
                matches!(heard, Some(Said::Failed(_))) && (!is_new || results.len() > before);
            let report = running.guest.stop().await?;
            if !is_blameless && std::mem::replace(&mut self.is_careful, true) {
                let how = match (report.breach, report.exit) {
                    (Some(breach), _) => breach.to_string(),
                    (_, Some(_)) => "crashed Node".to_owned(),
                    _ => "does not end".to_owned(),
                };
                results.push(Err(Some(how).filter(|_| !matches!(heard, Some(Said::Failed(_))))));
            }
        }
        Ok(results)
    }

    async fn start(&self, lane: &Lane<'_, '_>) -> Result<Running> {
        let mut guest = self.js.start_probe(&self.job).await?;
        match self.hear(&mut guest, lane, LOAD_LIMIT).await? {
            Some(Said::Loaded(hits)) => {
                let goals = &mut lane.ledger.borrow_mut().goals;
                let count = goals.count() as u32;
                goals.free.extend(hits.into_iter().map(|hit| hit / 4).filter(|goal| *goal < count));
                Ok(Running { guest, lists: Vec::new(), age: 0, since_load: 0 })
            }
            Some(Said::Failed(why)) => bail!("the package does not load: {why}"),
            _ => bail!("the package does not load: {}", guest.stop().await?.output.trim()),
        }
    }

    async fn file(&self, file: PathBuf, lane: &Lane<'_, '_>) -> Result<Rc<str>> {
        if let Some(reply) = lane.ledger.borrow().replies.get(&file) {
            return Ok(reply.clone());
        }
        let reply: Rc<str> = self.js.watched(&file).await?.into();
        Ok(lane.ledger.borrow_mut().replies.entry(file).or_insert(reply).clone())
    }

    /// Answers its questions until it has something to tell. None if it is silent or makes no sense.
    async fn hear(
        &self,
        guest: &mut Guest,
        lane: &Lane<'_, '_>,
        limit: Duration,
    ) -> Result<Option<Said>> {
        loop {
            let Ok(Some(line)) = tokio::time::timeout(limit, guest.receive()).await else {
                return Ok(None);
            };
            let reply: Rc<str> = match serde_json::from_slice(&line) {
                Ok(Said::Load(file)) => self.file(file, lane).await?,
                Ok(Said::Resolve { specifier, from, esm }) => {
                    json!(self.js.locate(&specifier, &from, esm).await?).to_string().into()
                }
                Ok(Said::Goals { file, plain, arms }) => {
                    let is_new = lane.ledger.borrow().first_goal(&file).is_none();
                    if let Some(before) = lane.after.filter(|_| is_new) {
                        before.wait().await;
                    }
                    let Some(first) = lane.ledger.borrow_mut().number(file, plain, arms) else {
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
    fn with_hits(&mut self, mut reply: Reply, goals: usize) -> Reply {
        reply.hits = match &mut reply.told {
            Hits::Known(number) => self.lists.get(*number).cloned().unwrap_or_default(),
            Hits::New(hits) => {
                hits.retain(|hit| (*hit as usize) < goals * 4);
                hits.sort_unstable_by_key(|hit| hit ^ 3);
                // What a call leaves for later may reach a goal again.
                hits.dedup_by_key(|hit| *hit / 4);
                self.lists.push(hits[..].into());
                self.lists[self.lists.len() - 1].clone()
            }
        };
        reply
    }
}
