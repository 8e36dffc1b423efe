//! The confined Node process in which programs meet mutants.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use anyhow::{Result, bail};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::hints::Hint;
use super::program::Program;
use super::proof::Proof;
use super::seen::Observation;
use super::values::{Supply, pick};
use super::{Probe, vary};
use crate::language::js::JavaScript;
use crate::language::js::mutants::MOST_LIVES;
use crate::language::{Aim, Arena, Challenger, Contact, Duel};
use crate::sandbox::Guest;

const LOAD_LIMIT: Duration = Duration::from_secs(60);
const RUN_LIMIT: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    Loaded(Contact),
    Trying(u32),
    Dueled(Box<Dueled>),
    Failed(String),
}

#[derive(Deserialize)]
struct Dueled {
    reached: Vec<u32>,
    infected: Vec<u32>,
    /// What was seen with each mutant that made a difference. None where any test will do.
    differences: Vec<(u32, Option<Observation>)>,
    /// What was seen with none, and the last call's receiver and arguments afterwards, as JSON.
    usual: Option<(Observation, Vec<String>)>,
    lives: usize,
}

pub struct Ring<'a> {
    js: &'a JavaScript,
    job: String,
    guest: Option<Guest>,
}

impl<'a> Probe<'a> {
    pub fn ring(&self) -> Ring<'a> {
        let mut job: Json = self.js.probe_job(&self.known, false);
        job["duels"] = true.into();
        Ring { js: self.js, job: job.to_string(), guest: None }
    }
}

impl Ring<'_> {
    async fn start(&self) -> Result<(Guest, Contact)> {
        let js = self.js;
        let mut guest = js.mode.spawn(&js.policy, &js.prober_command()).await?;
        guest.send(&self.job).await;
        match js.hear_with_mutants(&mut guest, LOAD_LIMIT).await? {
            Some(Said::Loaded(contact)) => Ok((guest, contact)),
            Some(Said::Failed(why)) => bail!("the package does not load with its mutants: {why}"),
            _ => bail!(
                "the package does not load with its mutants: {}",
                guest.stop().await?.output.trim()
            ),
        }
    }
}

impl Dueled {
    fn kills(self) -> Duel<Proof> {
        let Self { reached, infected, differences, usual, .. } = self;
        let kills = differences.into_iter().filter_map(|(mutant, rival)| {
            let (seen, after) = usual.as_ref()?;
            Some((mutant, rival.map_or(Some(Proof::Any), |rival| seen.against(&rival, after))?))
        });
        Duel { kills: kills.collect(), contact: Contact { reached, infected } }
    }
}

impl Arena for Ring<'_> {
    type Proof = Proof;

    async fn open(&mut self) -> Result<Contact> {
        let (guest, contact) = self.start().await?;
        self.guest = Some(guest);
        Ok(contact)
    }

    fn mutants(&self) -> Vec<u32> {
        self.js.mutant_numbers()
    }

    async fn duel(
        &mut self,
        mut aims: Vec<Aim>,
        challenges: &[(String, usize)],
    ) -> Result<Vec<Duel<Proof>>> {
        // Those that have stopped a worker during the duel in hand, and are left out of its next try.
        let (mut duels, mut deadly) = (Vec::<Duel<Proof>>::new(), Vec::new());
        while duels.len() < challenges.len() {
            let mut guest = match self.guest.take() {
                Some(guest) => guest,
                None => self.start().await?.0,
            };
            guest
                .send(&json!({ "aims": aims, "duels": challenges[duels.len()..] }).to_string())
                .await;
            let (mut trying, mut lives) = (None, 0);
            while duels.len() < challenges.len() && lives < 4 * MOST_LIVES {
                match self.js.hear_with_mutants(&mut guest, RUN_LIMIT).await? {
                    Some(Said::Trying(mutant)) => trying = Some(mutant),
                    Some(Said::Dueled(dueled)) => {
                        (trying, lives) = (None, dueled.lives);
                        let mut duel = dueled.kills();
                        duel.kills.extend(deadly.drain(..).map(|mutant| (mutant, Proof::Any)));
                        duels.push(duel);
                    }
                    _ => {
                        match trying.filter(|mutant| !deadly.contains(mutant)) {
                            Some(mutant) => deadly.push(mutant),
                            None => {
                                duels.push(Duel { contact: Contact::default(), kills: Vec::new() })
                            }
                        }
                        lives = usize::MAX;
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
        Ok(duels)
    }
}

impl Challenger for Probe<'_> {
    fn challenge(&self, program: &Program) -> String {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(program);
        self.known.for_worker(program, &format!("g{:07}o", hash % 10_000_000))
    }

    fn steer(&self, parent: &Program, mutant: u32, random: &mut Rng) -> Option<Program> {
        let described = self.js.described(mutant)?;
        let hint = Hint::of_clue(pick(&described.clues, random)?, random);
        let function = Some(self.known.subject(parent, parent.0.len() - 1));
        vary::bounded(Supply { known: &self.known, function, random }.follow(parent, &hint)?)
    }
}
