//! All that is known of one function's properties: what holds, for which programs, and what not.

use std::collections::{BTreeMap, HashSet};

use super::examiner::{Checked, Examiner, Plainness, Subject};
use super::law::{Breach, Ground, Law, Loss, Property};
use super::traits::{Trait, traits_of};

/// The most programs of a function that others are made from.
const MOST_BASES: usize = 400;

/// In microseconds.
const SLOW: u64 = 20_000;

pub struct Base<P: Examiner> {
    pub program: P::Program,
    /// Its place in the corpus, or that of the program that it was made from.
    pub entry: Option<usize>,
    /// Whether it could stand in a test.
    pub is_plain: bool,
    pub plainness: Plainness,
}

/// A program that breaks a property.
pub struct Suspect<P: Examiner> {
    pub program: P::Program,
    pub plainness: Plainness,
    pub breach: Breach,
}

impl<P: Examiner> Clone for Suspect<P> {
    fn clone(&self) -> Self {
        Self { program: self.program.clone(), breach: self.breach.clone(), ..*self }
    }
}

/// Suspects that share one are likely to have one cause: the way of breaking, where a crash was,
/// and for others what is special about the input.
pub type Sort = (Loss, Option<u32>, Option<(String, u32)>, Option<Trait>);

pub struct Belief {
    pub property: Property,
    /// The ways in which ordinary input breaks it, and which are therefore meant.
    pub excused: HashSet<Loss>,
    pub held: usize,
    pub broke: usize,
}

impl Belief {
    /// Whether an example breaks it outright, so that a weaker property may say more.
    pub fn is_loose(&self) -> bool {
        self.excused.iter().any(|loss| !matches!(loss, Loss::Kind | Loss::Slight))
    }

    pub fn new(property: Property, excused: HashSet<Loss>) -> Self {
        Self { property, excused, held: 0, broke: 0 }
    }
}

pub struct File<P: Examiner> {
    pub name: String,
    pub doc: String,
    /// The first is that it ends.
    pub beliefs: Vec<Belief>,
    pub laws: Vec<Law>,
    pub bases: Vec<Base<P>>,
    pub ordinary: Vec<P::Program>,
    /// By belief, the plainest of each sort.
    pub suspects: BTreeMap<(usize, Sort), Suspect<P>>,
    hits: HashSet<u32>,
    /// How many programs it has had since one brought anything new.
    pub quiet: usize,
    /// Whether a call of it has taken long, so that large numbers would waste time.
    pub is_slow: bool,
}

impl<P: Examiner> File<P> {
    pub fn new(
        subject: &Subject,
        beliefs: Vec<Belief>,
        bases: Vec<Base<P>>,
        ordinary: Vec<P::Program>,
    ) -> Self {
        Self {
            name: subject.name.clone(),
            doc: subject.doc.clone(),
            laws: beliefs.iter().map(|one| one.property.law.clone()).collect(),
            beliefs,
            bases,
            ordinary,
            suspects: BTreeMap::new(),
            hits: HashSet::new(),
            quiet: 0,
            is_slow: false,
        }
    }

    /// How much of the search it deserves. A property that names or docs speak for counts most.
    pub fn promise(&self) -> usize {
        let is_own = |one: &&Belief| matches!(one.property.ground, Ground::Names | Ground::Docs);
        2 + 4 * self.beliefs.iter().filter(is_own).count().min(2)
    }

    /// How much code its runs have reached.
    pub fn size(&self) -> usize {
        self.hits.len()
    }

    /// Takes in one run. `parent` is the place of the base that it was made from.
    pub fn note(
        &mut self,
        executor: &P,
        program: &P::Program,
        checked: &Checked,
        parent: Option<usize>,
    ) {
        let plainness = std::cell::LazyCell::new(|| executor.plainness(program));
        let novelty = std::cell::LazyCell::new(|| {
            let old = parent.map(|at| traits_of(executor, &self.bases[at].program));
            let own = traits_of(executor, program);
            own.difference(&old.unwrap_or_default()).next().copied()
        });
        let mut is_whole = true;
        self.quiet += 1;
        self.is_slow |= checked.micros > SLOW;
        for (place, belief) in self.beliefs.iter_mut().enumerate() {
            belief.held += usize::from(checked.verdict(place).holds());
            let Some(breach) = checked.verdict(place).breach() else { continue };
            self.is_slow |= breach.loss == Loss::Endless;
            if belief.excused.contains(&breach.loss) {
                continue;
            }
            (belief.broke, is_whole) = (belief.broke + 1, false);
            let Some(plainness) = *plainness else { continue };
            let sort = (breach.loss, breach.goal, breach.line.clone(), *novelty);
            let rank = |program, one: &Plainness| {
                (!one.is_vouched, traits_of(executor, program).len(), one.cost)
            };
            let known = self.suspects.get(&(place, sort.clone()));
            if known.is_none_or(|known| {
                rank(program, &plainness) < rank(&known.program, &known.plainness)
            }) {
                let suspect =
                    Suspect { program: program.clone(), plainness, breach: breach.clone() };
                self.suspects.insert((place, sort), suspect);
            }
        }
        let is_news = checked.hits.iter().any(|hit| !self.hits.contains(hit));
        if is_news && let Some(plainness) = *plainness {
            self.hits.extend(checked.hits.iter());
            self.quiet = 0;
            let is_fit = parent.is_some() && (plainness.is_vouched || checked.gave);
            if is_whole && is_fit && self.bases.len() < MOST_BASES {
                let entry = parent.and_then(|at| self.bases[at].entry);
                self.bases.push(Base {
                    program: program.clone(),
                    entry,
                    is_plain: false,
                    plainness,
                });
            }
        }
    }
}
