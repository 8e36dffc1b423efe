//! Makes a counterexample plain, and measures how nearly its property holds around it.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::edges::{blunt, sharpen};
use super::examiner::{Checked, Edit, Examiner, Leaf, Purpose};
use super::file::Suspect;
use super::law::{Breach, Law, Loss};
use super::traits::{Trait, traits, traits_of};
use crate::probe::search::hash;
use crate::probe::{Effort, Search};

/// How often a counterexample gives way to a plainer one, and how many are tried at once.
const SHRINKINGS: usize = 16;
const AT_ONCE: usize = 40;

/// How many edge cases of its neighbour are tried. Far fewer where each may take long.
const AROUND: [usize; 2] = [100, 20];

/// The nearest program for which the property holds.
pub struct Neighbour<P: Examiner> {
    pub program: P::Program,
    /// The leaf of the counterexample in which the two differ.
    pub leaf: Leaf,
    pub purpose: Purpose,
    /// Whether the property holds with infinity there, which says that the format is rich.
    pub takes_infinity: bool,
    /// What is special about that leaf, and not about the neighbour's.
    pub special: Vec<Trait>,
    /// Whether the function gives something for it.
    pub gave: bool,
    /// For how many edge cases of that leaf the property holds, and for how many it breaks.
    pub held: usize,
    pub broke: usize,
}

impl<P: Examiner> Neighbour<P> {
    pub fn is(&self, special: Trait) -> bool {
        self.special.contains(&special)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.leaf, Leaf::Number(_) | Leaf::Integer(_))
    }
}

pub struct Scales<'a, P: Examiner> {
    pub search: &'a mut Search<P>,
    pub law: &'a Law,
    pub effort: &'a Effort,
}

fn is_alike(one: &Breach, other: &Breach) -> bool {
    (one.loss, one.goal, &one.line) == (other.loss, other.goal, &other.line)
}

impl<P: Examiner> Scales<'_, P> {
    async fn check(&mut self, programs: &[&P::Program]) -> Result<Vec<Checked>> {
        let laws = std::slice::from_ref(self.law);
        let cases = Vec::from_iter(programs.iter().map(|one| (*one, laws)));
        self.search.check(&cases, false, self.effort).await
    }

    /// Those that are plainer and have nothing special that it lacks, the plainest first.
    fn plainer(&self, suspect: &Suspect<P>, tried: &mut HashSet<u64>) -> Vec<Suspect<P>> {
        let (executor, program) = (&self.search.executor, &suspect.program);
        let mut all = executor.shrink(program, &P::Notes::default(), true);
        for (place, leaf) in executor.leaves(program).iter().enumerate() {
            all.extend(blunt(leaf).iter().filter_map(|edit| executor.edit(program, place, edit)));
        }
        let (special, function) = (traits_of(executor, program), executor.function_of(program));
        let rank = |one: &Suspect<P>| {
            (!one.plainness.is_vouched, traits_of(executor, &one.program).len(), one.plainness.cost)
        };
        let all = all.into_iter().filter(|one| {
            executor.function_of(one) == function
                && tried.insert(hash(one))
                && traits_of(executor, one).is_subset(&special)
        });
        let all = all.filter_map(|program| {
            let plainness = executor.plainness(&program)?;
            let one = Suspect { program, plainness, breach: suspect.breach.clone() };
            Some((rank(&one), one))
        });
        let own = rank(suspect);
        let mut all = Vec::from_iter(all.filter(|(rank, _)| *rank < own));
        all.sort_by_key(|(rank, _)| *rank);
        all.into_iter().map(|(_, one)| one).collect()
    }

    pub async fn shrink(&mut self, mut suspect: Suspect<P>) -> Result<Suspect<P>> {
        let mut tried = HashSet::new();
        // A call that does not end may cost a second and a worker.
        let is_dear = suspect.breach.loss == Loss::Endless;
        'plainer: for _ in 0..if is_dear { 3 } else { SHRINKINGS } {
            let all = self.plainer(&suspect, &mut tried);
            for (turn, some) in all.chunks(if is_dear { 1 } else { AT_ONCE }).take(12).enumerate() {
                let ran = self.check(&Vec::from_iter(some.iter().map(|one| &one.program))).await?;
                for (one, checked) in some.iter().zip(&ran) {
                    let breach = checked.verdict(0).breach();
                    if let Some(breach) = breach.filter(|one| is_alike(one, &suspect.breach)) {
                        all.iter().skip(turn * some.len()).for_each(|one| {
                            tried.remove(&hash(&one.program));
                        });
                        suspect = Suspect { breach: breach.clone(), ..one.clone() };
                        continue 'plainer;
                    }
                }
            }
            break;
        }
        Ok(suspect)
    }

    /// Of the leaves that decide, it takes data before an option, and a special one before a plain one.
    pub async fn neighbour(&mut self, suspect: &Suspect<P>) -> Result<Option<Neighbour<P>>> {
        let is_dear = suspect.breach.loss == Loss::Endless;
        let program = &suspect.program;
        let mut leaves =
            Vec::from_iter(self.search.executor.leaves(program).into_iter().enumerate());
        leaves.sort_by_key(|(place, leaf)| {
            (self.search.executor.is_option(program, *place), traits(leaf).is_empty())
        });
        for (place, leaf) in leaves.into_iter().take(8) {
            let executor = &self.search.executor;
            let near =
                blunt(&leaf).into_iter().filter_map(|one| executor.edit(program, place, &one));
            let near = Vec::from_iter(near.take(if is_dear { 6 } else { 200 }));
            let ran = self.check(&Vec::from_iter(&near)).await?;
            let holding = near.into_iter().zip(ran).filter(|(_, ran)| ran.verdict(0).holds());
            let Some((near, ran)) = holding.min_by_key(|(_, ran)| !ran.gave) else { continue };

            let (executor, random) = (&self.search.executor, &mut Rng::with_seed(0));
            let mended = executor.leaves(&near).into_iter().nth(place).unwrap_or(Leaf::Null);
            let around = (0..AROUND[usize::from(is_dear)])
                .filter_map(|_| executor.edit(&near, place, &sharpen(&mended, random)));
            let mut seen = HashSet::new();
            let around = Vec::from_iter(around.filter(|one| seen.insert(hash(one))));
            let verdicts = self.check(&Vec::from_iter(&around)).await?;
            let held = verdicts.iter().filter(|one| one.verdict(0).holds()).count();
            let broke = verdicts.iter().filter(|one| one.verdict(0).breach().is_some()).count();
            let mut special = traits(&leaf);
            special.retain(|one| *one != Trait::Dangling);
            for own in traits(&mended) {
                special.iter().position(|one| *one == own).map(|at| special.remove(at));
            }
            let executor = &self.search.executor;
            let infinite = executor.edit(program, place, &Edit::Set(Leaf::Number(f64::INFINITY)));
            let (purpose, infinite) = (
                executor.purpose(program, place),
                infinite.filter(|_| matches!(leaf, Leaf::Number(0.0))),
            );
            let takes_infinity = self
                .check(&Vec::from_iter(&infinite))
                .await?
                .iter()
                .any(|one| one.verdict(0).holds());
            return Ok(Some(Neighbour {
                program: near,
                leaf,
                purpose,
                takes_infinity,
                special,
                gave: ran.gave,
                held,
                broke,
            }));
        }
        Ok(None)
    }
}
