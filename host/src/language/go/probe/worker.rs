//! The test binaries that run programs, one for each package, each built when it is first needed.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::domain::{Event, Progress};
use crate::language::go::build::Binary;
use crate::language::go::guest::{End, Process, Reply, Silence, last_words};
use crate::language::go::{Go, Package};
use crate::probe::Lanes;

/// Fewer programs than this are not worth another process.
const FEW: usize = 16;

/// A call whose goroutines all wait is given up after the limit for a call, divided by this.
const HASTE: u32 = 20;

pub struct Binaries<'a> {
    pub go: &'a Go,
    progress: &'a Progress,
    /// By package. None for one that does not build or load.
    built: Vec<OnceCell<Option<Binary>>>,
    /// By package, the methods that no check may call.
    shunned: Vec<Vec<String>>,
}

pub struct Worker<'a> {
    pub binaries: Rc<Binaries<'a>>,
    /// Whether it stands for one on another machine.
    elsewhere: bool,
    processes: HashMap<usize, Process>,
    /// By package, the counters that loading it has reached.
    pub loading: HashMap<usize, Vec<u32>>,
}

/// Workers that share each batch.
pub struct Pool<'a> {
    pub workers: Vec<Worker<'a>>,
    pub lanes: Lanes,
}

/// How a program ended its process.
pub struct Death {
    pub silence: Silence,
    /// Worded to follow "it".
    pub message: String,
    /// Whether the package chose to exit.
    pub is_exit: bool,
    /// Whether it was given up early, and so may only have been waiting for a timer.
    pub is_hasty: bool,
    /// The mutant that was on.
    pub mutant: Option<u32>,
}

impl<'a> Binaries<'a> {
    pub fn new(go: &'a Go, shunned: Vec<Vec<String>>, progress: &'a Progress) -> Self {
        Self { go, progress, built: go.packages.iter().map(|_| OnceCell::new()).collect(), shunned }
    }

    pub async fn of(&self, package: &Package) -> Result<Option<&Binary>> {
        let build = async || {
            let registry =
                [("testwright_test.go".to_owned(), package.analysis.registries[0].as_str())];
            let why = match self.go.compile_guest(package, &registry, false, true).await? {
                Ok(binary) => match self.go.start(&binary, false).await? {
                    Ok(process) => {
                        if let Some(what) = process.stop(Silence::Blocked).await?.denied {
                            (self.progress)(Event::Warning(format!(
                                "{} tries to {what} as it loads, so its tests will be refused; see the --allow flags",
                                package.path
                            )));
                        }
                        return Ok(Some(binary));
                    }
                    Err(why) => why,
                },
                Err(why) => why,
            };
            if self.built.len() == 1 {
                bail!(why);
            }
            (self.progress)(Event::Warning(format!(
                "the probe leaves out {}: {why}",
                package.path
            )));
            Ok(None)
        };
        Ok(self.built[package.number].get_or_try_init(build).await?.as_ref())
    }
}

impl<'a> Pool<'a> {
    pub fn new(binaries: &Rc<Binaries<'a>>, lanes: Lanes, elsewhere: bool) -> Self {
        let worker = |_| Worker {
            binaries: binaries.clone(),
            elsewhere,
            processes: HashMap::new(),
            loading: HashMap::new(),
        };
        Self { workers: (0..lanes.count).map(worker).collect(), lanes }
    }

    /// Deals out the items in turn, and has each worker do its share.
    pub async fn share<T: Copy, R>(
        &mut self,
        items: &[T],
        work: impl AsyncFn(&mut Worker<'a>, Vec<T>) -> Result<R>,
    ) -> Result<Vec<R>> {
        let count = self.workers.len().min(items.len().div_ceil(FEW));
        let shares =
            (0..count).map(|first| items[first..].iter().step_by(count).copied().collect());
        let jobs = Vec::from_iter(
            self.workers.iter_mut().zip(shares).map(|(worker, own)| work(worker, own)),
        );
        if self.lanes.side_by_side {
            return try_join_all(jobs).await;
        }
        let mut all = Vec::new();
        for job in jobs {
            all.push(job.await?);
        }
        Ok(all)
    }
}

impl Worker<'_> {
    /// The replies to a request for so many programs, as far as the first that ends the process.
    /// None if the package cannot be run.
    pub async fn ask(
        &mut self,
        package: &Package,
        request: &Value,
        count: usize,
    ) -> Result<Option<(Vec<Reply>, Option<Death>)>> {
        let Binaries { go, shunned, .. } = &*self.binaries;
        // It is out of its place meanwhile, so that a request which is given up takes it along.
        let mut process = match self.processes.remove(&package.number) {
            Some(process) => process,
            None => {
                let Some(binary) = self.binaries.of(package).await? else { return Ok(None) };
                let mut process =
                    go.start(binary, self.elsewhere).await?.map_err(anyhow::Error::msg)?;
                let counters = process.loading.hits().map(|(counter, _)| counter);
                self.loading.entry(package.number).or_insert_with(|| counters.collect());
                let phrases = &package.analysis.phrases;
                let patience = (go.call_limit / HASTE).as_nanos() as u64;
                process
                    .send(&json!({ "shunned": shunned[package.number], "phrases": phrases, "patience": patience }))
                    .await;
                process
            }
        };
        process.send(request).await;
        let (mut replies, mut mutant) = (Vec::new(), None);
        while replies.len() < count {
            let (silence, is_hasty) = match process.hear(go.call_limit).await {
                Ok(Reply { end: End::Blocked, .. }) => (Silence::Blocked, true),
                Ok(reply) => {
                    mutant = reply.trying;
                    replies.extend(mutant.is_none().then_some(reply));
                    continue;
                }
                Err(silence) => (silence, false),
            };
            let message = last_words(&process.stop(silence).await?);
            let is_exit = message.contains("exit code");
            return Ok(Some((
                replies,
                Some(Death { silence, message, is_exit, is_hasty, mutant }),
            )));
        }
        // What a goroutine does later would be put down to another program.
        if !replies.iter().any(|reply| reply.leaks) {
            self.processes.insert(package.number, process);
        }
        Ok(Some((replies, None)))
    }
}
