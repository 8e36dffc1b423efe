//! Runs programs with and without mutants.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::worker::{Pool, Worker};
use crate::domain::Contact;
use crate::language::go::Package;
use crate::probe::{Aim, Comparison, MutantExecutor};

/// After so many deaths with no mutant on, the rest of a package's programs are given up.
const MOST_DEATHS: usize = 3;

pub struct Mutants<'a> {
    pub pool: Pool<'a>,
    /// Those that have functions to test.
    pub packages: Vec<&'a Package>,
}

/// A program's words, after the number of its package.
pub fn encode(package: &Package, words: &str) -> String {
    format!("{} {words}", package.number)
}

fn blank() -> Comparison<String> {
    Comparison { contact: Contact::default(), kills: Vec::new() }
}

/// Each program comes as its place, its words and the place of its aim. Its comparison has that place.
async fn meet(
    worker: &mut Worker<'_>,
    package: &Package,
    aims: &[Aim],
    programs: &[(usize, &str, usize)],
) -> Result<Vec<(usize, Comparison<String>)>> {
    let mut comparisons = Vec::from_iter(programs.iter().map(|&(place, ..)| (place, blank())));
    let (whole, mut dead) = (aims.iter().any(|aim| aim.whole), BTreeSet::new());
    let (mut done, mut deaths) = (0, 0);
    while done < programs.len() && deaths < MOST_DEATHS {
        let alive = aims.iter().map(|aim| {
            let all = aim
                .running
                .iter()
                .filter(|&&one| package.mutant(one).is_some() && !dead.contains(&one));
            Vec::from_iter(all.map(|one| one - package.first_mutant))
        });
        let (words, aimed): (Vec<_>, Vec<_>) =
            programs[done..].iter().map(|&(_, words, aim)| (words, aim)).unzip();
        let request = json!({ "programs": words, "aims": Vec::from_iter(alive), "aimed": aimed, "whole": whole });
        let Some((replies, death)) = worker.ask(package, &request, words.len()).await? else {
            break;
        };
        for reply in replies {
            let comparison = &mut comparisons[done].1;
            comparison.contact = reply.contact(package);
            let kills = reply
                .kills
                .into_iter()
                .map(|kill| (kill.mutant.saturating_add(package.first_mutant), kill.check));
            comparison.kills.extend(kills.filter(|(mutant, _)| package.mutant(*mutant).is_some()));
            dead.extend(comparison.kills.iter().map(|(mutant, _)| *mutant).filter(|_| !whole));
            done += 1;
        }
        let Some(death) = death else { continue };
        // The program that a mutant was fatal to runs again, against the others.
        match death.mutant.map(|own| own.saturating_add(package.first_mutant)) {
            Some(mutant) if package.mutant(mutant).is_some() && dead.insert(mutant) => {
                comparisons[done].1.kills.push((mutant, String::new()));
            }
            _ => (done, deaths) = (done + 1, deaths + 1),
        }
    }
    Ok(comparisons)
}

impl MutantExecutor for Mutants<'_> {
    /// The key of a check. It is empty where any test of the program would fail.
    type Proof = String;

    /// A mutant is switched on after its package has loaded.
    async fn open(&mut self) -> Result<Contact> {
        Ok(Contact::default())
    }

    fn mutants(&self) -> Vec<u32> {
        self.packages.iter().flat_map(|package| package.mutants()).collect()
    }

    async fn compare(
        &mut self,
        aims: Vec<Aim>,
        encoded: &[(String, usize)],
    ) -> Result<Vec<Comparison<String>>> {
        let (mut comparisons, whole) =
            (Vec::from_iter(encoded.iter().map(|_| blank())), aims.iter().any(|aim| aim.whole));
        for &package in &self.packages {
            let prefix = encode(package, "");
            let own = encoded.iter().enumerate().filter_map(|(place, (text, aim))| {
                Some((place, text.strip_prefix(&prefix)?, *aim))
            });
            let work =
                async |worker: &mut Worker, own: Vec<_>| meet(worker, package, &aims, &own).await;
            for (place, comparison) in
                self.pool.share(&Vec::from_iter(own), work).await?.into_iter().flatten()
            {
                comparisons[place] = comparison;
            }
        }
        let mut met = BTreeSet::new();
        for (comparison, &(_, aim)) in comparisons.iter_mut().zip(encoded).filter(|_| whole) {
            if comparison.kills.len() == aims[aim].running.len() && !met.insert(aim) {
                comparison.kills.clear();
            }
        }
        Ok(comparisons)
    }
}
