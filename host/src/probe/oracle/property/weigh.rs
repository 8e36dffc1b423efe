//! Makes a counterexample plain, and measures how nearly its property holds around it.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::edge_values::INHERITED;
use super::edges::{blunt, sharpen};
use super::examiner::{Checked, Edit, Examiner, Leaf, Pace, Purpose};
use super::file::{Belief, Suspect};
use super::law::Loss;
use super::traits::{Trait, traits, traits_of};
use crate::probe::search::hash;
use crate::probe::{Effort, Search};

/// How often a counterexample gives way to a plainer one, and how many are tried at once.
const SHRINKINGS: usize = 16;
const AT_ONCE: usize = 40;

/// How many edge cases of its neighbour are tried. Far fewer where each may take long.
const AROUND: [usize; 2] = [60, 20];

/// The nearest program for which the property holds.
pub struct Neighbour<P: Examiner> {
    pub program: P::Program,
    /// The leaf of the counterexample in which the two differ.
    pub leaf: Leaf,
    pub purpose: Purpose,
    /// Whether the property holds for a value that is as special, so that the format has room for
    /// such: infinity beside a zero's sign, or the same marks among plain letters.
    pub takes_its_like: bool,
    /// Whether the counterexample runs code that neither the neighbour nor such a value does.
    pub has_own_branch: bool,
    /// What is special about that leaf, and not about the neighbour's.
    pub special: Vec<Trait>,
    /// Whether the function ends with no error for it, and whether it gives something.
    pub worked: bool,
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
    pub belief: &'a Belief,
    pub effort: &'a Effort,
}

/// A value that is special in the same way.
fn its_like(leaf: &Leaf) -> Option<Leaf> {
    let marks = |text: &str| match text.contains(INHERITED[0]) {
        true => text.replace(INHERITED[0], "__other__"),
        false => {
            let marks = text.chars().filter(|one| !one.is_alphanumeric());
            String::from_iter(marks.flat_map(|one| ['a', one])) + "a"
        }
    };
    match leaf {
        Leaf::Number(0.0) => Some(Leaf::Number(f64::INFINITY)),
        Leaf::Text(text) => Some(Leaf::Text(marks(text))),
        Leaf::Key(key) => Some(Leaf::Key(marks(key))),
        _ => None,
    }
}

impl<P: Examiner> Scales<'_, P> {
    async fn check(&mut self, programs: &[&P::Program]) -> Result<Vec<Checked>> {
        let laws = std::slice::from_ref(&self.belief.property.law);
        let cases = Vec::from_iter(programs.iter().map(|one| (*one, laws)));
        self.search.check(&cases, Pace::Usual, self.effort).await
    }

    /// Those that are plainer and have nothing special that it lacks, the plainest first.
    fn plainer(&self, suspect: &Suspect<P>, tried: &mut HashSet<u64>) -> Vec<Suspect<P>> {
        let (executor, program) = (&self.search.executor, &suspect.program);
        let mut all = executor.shrink(program, &P::Notes::default(), true);
        all.extend(executor.without_options(program));
        for (place, leaf) in executor.leaves(program).iter().enumerate() {
            all.extend(blunt(leaf).iter().filter_map(|edit| executor.edit(program, place, edit)));
        }
        let (special, function) = (traits_of(executor, program), executor.function_of(program));
        let all = all.into_iter().filter(|one| {
            executor.function_of(one) == function
                && tried.insert(hash(one))
                && traits_of(executor, one).is_subset(&special)
        });
        let all = all.filter_map(|program| {
            let plainness = executor.plainness(&program)?;
            let one = Suspect { program, plainness, breach: suspect.breach.clone() };
            Some((one.rank(executor), one))
        });
        let own = suspect.rank(executor);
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
                    if let Some(breach) = breach.filter(|one| one.way() == suspect.breach.way()) {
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

    /// For how many edge cases of one leaf the property holds, and for how many it breaks.
    async fn around(
        &mut self,
        near: &P::Program,
        place: usize,
        tries: usize,
    ) -> Result<[usize; 2]> {
        let (executor, random) = (&self.search.executor, &mut Rng::with_seed(0));
        let (leaves, mut seen) = (executor.leaves(near), HashSet::new());
        let all = (0..tries)
            .filter_map(|_| executor.edit(near, place, &sharpen(leaves.get(place)?, random)));
        // The inherited members are few and often tried, so they would distort the rate.
        let is_fair = |one: &P::Program| !traits_of(executor, one).contains(&Trait::Inherited);
        let all = Vec::from_iter(all.filter(|one| is_fair(one) && seen.insert(hash(one))));
        let ran = self.check(&Vec::from_iter(&all)).await?;
        Ok([
            ran.iter().filter(|one| self.belief.holds(one, 0)).count(),
            ran.iter().filter(|one| self.belief.breach(one, 0).is_some()).count(),
        ])
    }

    /// Of the leaves that decide, it takes data before an option, and a special one before a plain one.
    pub async fn neighbour(&mut self, suspect: &Suspect<P>) -> Result<Option<Neighbour<P>>> {
        let (program, is_dear) = (&suspect.program, suspect.breach.loss == Loss::Endless);
        let (executor, belief) = (&self.search.executor, self.belief);
        let leaves = executor.leaves(program).into_iter().enumerate();
        let mut leaves = Vec::from_iter(leaves.zip(executor.purposes(program)));
        leaves.sort_by_key(|((_, leaf), purpose)| {
            let is_holder = matches!(leaf, Leaf::List(_) | Leaf::Record(_));
            (*purpose == Purpose::Option, traits(leaf).is_empty(), is_holder)
        });
        for ((place, leaf), purpose) in leaves.into_iter().take(8) {
            let executor = &self.search.executor;
            let near =
                blunt(&leaf).into_iter().filter_map(|one| executor.edit(program, place, &one));
            let near = Vec::from_iter(near.take(if is_dear { 6 } else { 100 }));
            let ran = self.check(&Vec::from_iter(&near)).await?;
            let holding = near.into_iter().zip(ran).filter(|(_, ran)| belief.holds(ran, 0));
            let Some((near, ran)) = holding.min_by_key(|(_, ran)| (!ran.gave, !ran.worked)) else {
                continue;
            };

            let [held, broke] = self.around(&near, place, AROUND[usize::from(is_dear)]).await?;
            let executor = &self.search.executor;
            let mut special = traits(&leaf);
            special.retain(|one| *one != Trait::Dangling);
            for own in executor.leaves(&near).get(place).into_iter().flat_map(traits) {
                special.iter().position(|one| *one == own).map(|at| special.remove(at));
            }
            let like =
                its_like(&leaf).and_then(|one| executor.edit(program, place, &Edit::Set(one)));
            let others = Vec::from_iter([program].into_iter().chain(&like).filter(|_| !is_dear));
            let others = self.check(&others).await?;
            let usual =
                ran.hits.iter().chain(others.iter().skip(1).flat_map(|one| one.hits.iter()));
            let goals = HashSet::<_>::from_iter(usual.map(|hit| hit / 4));
            let mut hits = others.iter().take(1).flat_map(|one| one.hits.iter());
            return Ok(Some(Neighbour {
                program: near,
                leaf,
                purpose,
                takes_its_like: others.get(1).is_some_and(|one| one.verdict(0).holds()),
                has_own_branch: hits.any(|hit| !goals.contains(&(hit / 4))),
                special,
                worked: ran.worked,
                gave: ran.gave,
                held,
                broke,
            }));
        }
        Ok(None)
    }
}
