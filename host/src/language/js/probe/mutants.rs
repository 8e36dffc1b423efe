//! The confined Node processes in which programs meet mutants.

use std::rc::Rc;

use anyhow::{Result, bail};
use fastrand::Rng;
use futures_util::future::try_join_all;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::encode::Look;
use super::generate::{Generator, pick};
use super::hints::Hint;
use super::observation::Observation;
use super::program::Program;
use super::proof::Proof;
use super::worker::{LOAD_LIMIT, RUN_LIMIT};
use super::{Probe, mutate};
use crate::domain::Contact;
use crate::language::js::JavaScript;
use crate::language::js::mutants::MOST_LIVES;
use crate::probe::{Aim, Comparison, Hunter, Lanes, MutantExecutor, hash};
use crate::sandbox::Guest;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Loaded(Contact),
    Trying(u32),
    Answers(Vec<Compared>),
    Failed(String),
}

#[derive(Default, Deserialize)]
struct Compared {
    reached: Vec<u32>,
    infected: Vec<u32>,
    /// What was seen with each mutant that made a difference. None where any test will do.
    differences: Vec<(u32, Option<Observation>)>,
    /// What was seen with none, and the last call's receiver and arguments afterwards, as JSON.
    usual: Option<(Observation, Vec<String>)>,
    lives: usize,
}

pub struct Mutants<'a> {
    workers: Vec<Worker<'a>>,
    side_by_side: bool,
}

struct Worker<'a> {
    js: &'a JavaScript,
    job: Rc<str>,
    guest: Option<Guest>,
    /// Once a run has ended it, it names each mutant before it tries that.
    is_careful: bool,
}

impl<'a> Mutants<'a> {
    pub fn new(js: &'a JavaScript, mut job: serde_json::Value, lanes: Lanes) -> Self {
        job["compares"] = true.into();
        let job: Rc<str> = job.to_string().into();
        let worker = |_| Worker { js, job: job.clone(), guest: None, is_careful: false };
        Self { workers: (0..lanes.count).map(worker).collect(), side_by_side: lanes.side_by_side }
    }
}

impl Compared {
    fn kills(self) -> Comparison<Proof> {
        let Self { reached, infected, differences, usual, .. } = self;
        let kills = differences.into_iter().filter_map(|(mutant, rival)| {
            let (seen, after) = usual.as_ref()?;
            Some((mutant, rival.map_or(Some(Proof::Any), |rival| seen.against(&rival, after))?))
        });
        Comparison { kills: kills.collect(), contact: Contact { reached, infected } }
    }
}

impl Worker<'_> {
    async fn start(&self) -> Result<(Guest, Contact)> {
        let mut guest = self.js.start_probe(&self.job).await?;
        let why = match self.js.hear_with_mutants(&mut guest, LOAD_LIMIT).await? {
            Some(Said::Loaded(contact)) => return Ok((guest, contact)),
            Some(Said::Failed(why)) => why,
            _ => guest.stop().await?.output,
        };
        bail!("the package does not load with its mutants: {}", why.trim())
    }

    async fn compare(
        &mut self,
        mut aims: Vec<Aim>,
        programs: &[String],
    ) -> Result<Vec<Comparison<Proof>>> {
        // Those that have stopped a worker with the program in hand, and are left out of its next try.
        let (mut all, mut deadly) = (Vec::<Comparison<Proof>>::new(), Vec::new());
        while all.len() < programs.len() {
            let mut guest = match self.guest.take() {
                Some(guest) => guest,
                None => self.start().await?.0,
            };
            let (careful, list) = (self.is_careful, programs[all.len()..].join(","));
            let aimed = serde_json::to_string(&aims)?;
            guest
                .send(&format!(r#"{{"careful":{careful},"aims":{aimed},"programs":[{list}]}}"#))
                .await;
            // One program may meet many mutants, of which only a careful worker tells.
            let (mut trying, mut lives, limit) = (None, 0, RUN_LIMIT * if careful { 1 } else { 2 });
            while all.len() < programs.len() && lives < 4 * MOST_LIVES {
                match self.js.hear_with_mutants(&mut guest, limit).await? {
                    Some(Said::Trying(mutant)) => trying = Some(mutant),
                    Some(Said::Answers(answers)) => {
                        for compared in answers.into_iter().take(programs.len() - all.len()) {
                            (trying, lives) = (None, compared.lives);
                            let mut one = compared.kills();
                            one.kills.extend(deadly.drain(..).map(|mutant| (mutant, Proof::Any)));
                            all.push(one);
                        }
                    }
                    _ => {
                        match trying.filter(|mutant| !deadly.contains(mutant)) {
                            Some(mutant) => deadly.push(mutant),
                            None => all.extend(careful.then(|| Compared::default().kills())),
                        }
                        (lives, self.is_careful) = (usize::MAX, true);
                    }
                }
            }
            self.guest = (lives < 4 * MOST_LIVES).then_some(guest);
            for Aim { running, loading, .. } in &mut aims {
                [running, loading]
                    .into_iter()
                    .for_each(|all| all.retain(|one| !deadly.contains(one)));
            }
        }
        Ok(all)
    }
}

impl MutantExecutor for Mutants<'_> {
    type Proof = Proof;

    async fn open(&mut self) -> Result<Contact> {
        let (guest, contact) = self.workers[0].start().await?;
        self.workers[0].guest = Some(guest);
        Ok(contact)
    }

    fn mutants(&self) -> Vec<u32> {
        self.workers[0].js.mutant_numbers()
    }

    async fn compare(
        &mut self,
        aims: Vec<Aim>,
        programs: &[(String, usize)],
    ) -> Result<Vec<Comparison<Proof>>> {
        let count = self.workers.len();
        // A worker keeps a copy of the package for a mutant that acts at load, and ends a whole aim.
        let lane = |turn: usize| match &aims[programs[turn].1] {
            Aim { loading, .. } if !loading.is_empty() => loading[0] as usize % count,
            Aim { whole: true, .. } => programs[turn].1 % count,
            _ => turn % count,
        };
        let cores = Semaphore::new(if self.side_by_side { count } else { 1 });
        let lanes = self.workers.iter_mut().enumerate().map(async |(number, worker)| {
            let own = programs.iter().enumerate().filter(|(turn, _)| lane(*turn) == number);
            let own = Vec::from_iter(own.map(|(_, (program, aim))| format!("[{program},{aim}]")));
            let _core = cores.acquire().await?;
            worker.compare(aims.clone(), &own).await.map(Vec::into_iter)
        });
        let mut all = try_join_all(lanes).await?;
        Ok((0..programs.len()).filter_map(|turn| all[lane(turn)].next()).collect())
    }
}

impl Hunter for Probe<'_> {
    fn encode(&self, program: &Program) -> String {
        self.known.encode(program, Look::Observe, || format!("g{:07}o", hash(program) % 10_000_000))
    }

    fn steer(&self, parent: &Program, mutant: u32, random: &mut Rng) -> Option<Program> {
        let described = self.js.described(mutant)?;
        let hint = Hint::of_clue(pick(&described.clues, random)?, random);
        let function = Some(self.known.subject(parent, parent.0.len() - 1));
        let child = Generator { known: &self.known, function, random }.follow(parent, &hint)?;
        self.known.fit(mutate::bounded(child)?)
    }
}
