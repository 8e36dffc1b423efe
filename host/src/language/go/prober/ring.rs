//! Runs programs with and without mutants.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::worker::Worker;
use crate::language::go::Package;
use crate::language::{Aim, Arena, Contact, Duel};

/// After so many deaths with no mutant on, the rest of a package's challenges are given up.
const MOST_DEATHS: usize = 3;

pub struct Ring<'a> {
    pub worker: Worker<'a>,
    /// Those that have functions to test.
    pub packages: Vec<&'a Package>,
}

/// A program's words, after the number of its package.
pub fn challenge(package: &Package, words: &str) -> String {
    format!("{} {words}", package.number)
}

impl Arena for Ring<'_> {
    /// The key of a check. It is empty where any test of the program would fail.
    type Proof = String;

    /// A mutant is switched on after its package has loaded.
    async fn open(&mut self) -> Result<Contact> {
        Ok(Contact::default())
    }

    fn mutants(&self) -> Vec<u32> {
        self.packages.iter().flat_map(|package| package.mutants()).collect()
    }

    async fn duel(
        &mut self,
        aims: Vec<Aim>,
        challenges: &[(String, usize)],
    ) -> Result<Vec<Duel<String>>> {
        let blank = |_| Duel { contact: Contact::default(), kills: Vec::new() };
        let (mut duels, whole) =
            (Vec::from_iter(challenges.iter().map(blank)), aims.iter().any(|aim| aim.whole));
        for &package in &self.packages {
            let prefix = challenge(package, "");
            let own = challenges.iter().enumerate().filter_map(|(place, (text, aim))| {
                Some((place, text.strip_prefix(&prefix)?, *aim))
            });
            let (own, mut done, mut deaths) = (Vec::from_iter(own), 0, 0);
            let mut dead = BTreeSet::new();
            while done < own.len() && deaths < MOST_DEATHS {
                let alive = aims.iter().map(|aim| {
                    let all = aim
                        .running
                        .iter()
                        .filter(|&&one| package.mutant(one).is_some() && !dead.contains(&one));
                    Vec::from_iter(all.map(|one| one - package.first_mutant))
                });
                let (programs, aimed): (Vec<_>, Vec<_>) =
                    own[done..].iter().map(|&(_, words, aim)| (words, aim)).unzip();
                let request = json!({ "programs": programs, "aims": Vec::from_iter(alive), "aimed": aimed, "whole": whole });
                let Some((replies, death)) =
                    self.worker.ask(package, &request, programs.len()).await?
                else {
                    break;
                };
                for reply in replies {
                    let duel = &mut duels[own[done].0];
                    duel.contact = reply.contact(package);
                    let kills = reply
                        .kills
                        .into_iter()
                        .map(|kill| (kill.mutant.saturating_add(package.first_mutant), kill.check));
                    duel.kills
                        .extend(kills.filter(|(mutant, _)| package.mutant(*mutant).is_some()));
                    dead.extend(duel.kills.iter().map(|(mutant, _)| *mutant).filter(|_| !whole));
                    done += 1;
                }
                let Some(death) = death else { continue };
                // The program that a mutant was fatal to runs again, against the others.
                match death.mutant.map(|own| own.saturating_add(package.first_mutant)) {
                    Some(mutant) if package.mutant(mutant).is_some() && dead.insert(mutant) => {
                        duels[own[done].0].kills.push((mutant, String::new()));
                    }
                    _ => (done, deaths) = (done + 1, deaths + 1),
                }
            }
        }
        let mut met = BTreeSet::new();
        for (duel, &(_, aim)) in duels.iter_mut().zip(challenges).filter(|_| whole) {
            if duel.kills.len() == aims[aim].running.len() && !met.insert(aim) {
                duel.kills.clear();
            }
        }
        Ok(duels)
    }
}
