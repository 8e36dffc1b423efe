//! All that is known of one function's properties: what holds, for which programs, and what not.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::examiner::{Checked, Examiner, Leaf, Plainness, Style, Subject};
use super::law::{Breach, Ground, Law, Loss, Property, Way};
use super::traits::{Trait, traits, traits_of};
use crate::domain::FindingKind;

/// The most programs of a function that others are made from.
const MOST_BASES: usize = 400;

/// In microseconds.
const SLOW: u64 = 20_000;

/// So many steps cost as much as a run does by itself.
const DEAR: u64 = 1_000;

pub struct Base<P: Examiner> {
    pub program: P::Program,
    /// Its place in the corpus, or that of the program that it was made from.
    pub entry: Option<usize>,
    /// Whether it could stand in a test.
    pub is_plain: bool,
    pub plainness: Plainness,
    /// How many programs have been made from it, a slow one counting as several, and how many of
    /// those worked and broke nothing.
    children: u32,
    sound: u32,
}

impl<P: Examiner> Base<P> {
    pub fn new(program: P::Program, entry: Option<usize>, plainness: Plainness) -> Self {
        Self { program, entry, is_plain: false, plainness, children: 0, sound: 0 }
    }

    /// From 0 to 1. What is made from a call that is refused, or that is lossy by design, tells nothing.
    pub fn health(&self) -> f64 {
        f64::from(self.sound + 1) / f64::from(self.children + 2)
    }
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

impl<P: Examiner> Suspect<P> {
    /// The less, the plainer.
    pub fn rank(&self, executor: &P) -> (bool, bool, usize, u32) {
        let Plainness { is_tuned, is_vouched, cost, .. } = self.plainness;
        (is_tuned, !is_vouched, traits_of(executor, &self.program).len(), cost)
    }
}

/// What is special about a program and not about its base, and whether that is in a key.
pub type Novelty = Option<(bool, Trait)>;

fn novelties(own: &[Leaf], base: &[Leaf]) -> BTreeSet<(bool, Trait)> {
    let of = |leaves: &[Leaf]| {
        BTreeSet::from_iter(leaves.iter().flat_map(|leaf| {
            traits(leaf).into_iter().map(|one| (matches!(leaf, Leaf::Key(_)), one))
        }))
    };
    &of(own) - &of(base)
}

pub struct Belief {
    pub property: Property,
    /// The ways in which the format loses ordinary input, and which are therefore meant.
    pub excused: HashSet<Loss>,
    /// The other ways in which a call that a person wrote breaks it.
    pub shown: HashSet<Loss>,
    /// Whether no ordinary input has broken it in any way.
    pub is_spotless: bool,
    pub held: usize,
    pub broke: BTreeMap<Way, usize>,
}

impl Belief {
    /// Whether an example breaks it outright, so that a weaker property may say more.
    pub fn is_loose(&self) -> bool {
        !self.shown.is_empty()
    }

    pub fn breaches(&self) -> usize {
        self.broke.values().sum()
    }

    /// How a run breaks it, unless that is meant.
    pub fn breach<'c>(&self, checked: &'c Checked, place: usize) -> Option<&'c Breach> {
        checked.verdict(place).breach().filter(|one| !self.excused.contains(&one.loss))
    }

    pub fn holds(&self, checked: &Checked, place: usize) -> bool {
        let verdict = checked.verdict(place);
        verdict.holds() || verdict.breach().is_some_and(|one| self.excused.contains(&one.loss))
    }
}

pub struct File<P: Examiner> {
    pub name: String,
    pub doc: String,
    pub style: Style,
    /// The first is that it ends.
    pub beliefs: Vec<Belief>,
    pub laws: Vec<Law>,
    pub bases: Vec<Base<P>>,
    /// By belief, the plainest of each sort. Those of one sort are likely to have one cause.
    pub suspects: BTreeMap<(usize, Way, Novelty), Suspect<P>>,
    /// The marks that break a property of a call with no options.
    pub lost_marks: HashSet<char>,
    hits: HashSet<u32>,
    /// How many programs it has had since one brought anything new.
    pub quiet: usize,
    /// How many it has had in all, and the same with a slow one counting as several.
    runs: usize,
    cost: usize,
    /// Whether a call of it has taken long, so that large numbers would waste time.
    pub is_slow: bool,
}

impl<P: Examiner> File<P> {
    pub fn new(subject: &Subject, beliefs: Vec<Belief>, bases: Vec<Base<P>>) -> Self {
        Self {
            name: subject.name.clone(),
            doc: subject.doc.clone(),
            style: subject.style,
            laws: beliefs.iter().map(|one| one.property.law.clone()).collect(),
            beliefs,
            bases,
            suspects: BTreeMap::new(),
            lost_marks: HashSet::new(),
            hits: HashSet::new(),
            quiet: 0,
            runs: 0,
            cost: 0,
            is_slow: false,
        }
    }

    /// Whether names or docs speak for a property of one of these kinds.
    pub fn has(&self, kinds: &[FindingKind]) -> bool {
        self.beliefs.iter().any(|Belief { property, .. }| {
            matches!(property.ground, Ground::Names | Ground::Docs)
                && kinds.contains(&property.kind)
        })
    }

    /// How much of the search it deserves. All the methods of an object share its invariants.
    pub fn promise(&self) -> usize {
        use FindingKind::{Comparison, Docs, Idempotence, Invariant, RoundTrip, Twins};
        match () {
            _ if self.has(&[RoundTrip, Idempotence]) => 10,
            _ if self.has(&[Comparison, Twins, Docs]) => 4,
            _ if self.has(&[Invariant]) => 2,
            _ => 1,
        }
    }

    /// Its share of the runs. One with more code behind it has more bases.
    pub fn weight(&self) -> usize {
        let whole = 16 * self.promise() * (1 + self.bases.len()).isqrt();
        (whole * (self.runs + 50) / (self.cost + 50)).max(1)
    }

    /// How much code its runs have reached.
    pub fn size(&self) -> usize {
        self.hits.len()
    }

    /// Takes in one run, and says whether it kept to every property. `parent` is the place of the
    /// base that it was made from.
    pub fn note(
        &mut self,
        executor: &P,
        program: &P::Program,
        checked: &Checked,
        parent: Option<usize>,
    ) -> bool {
        let plainness = std::cell::LazyCell::new(|| executor.plainness(program));
        let base = parent.map(|at| &self.bases[at]);
        let novelties = std::cell::LazyCell::new(|| {
            let old = base.map(|one| executor.leaves(&one.program));
            novelties(&executor.leaves(program), &old.unwrap_or_default())
        });
        let mut is_whole = true;
        let cost = 1 + (checked.steps / DEAR).min(1000) as u32;
        self.quiet += 1;
        (self.runs, self.cost) = (self.runs + 1, self.cost + cost as usize);
        self.is_slow |= checked.micros > SLOW;
        for (place, belief) in self.beliefs.iter_mut().enumerate() {
            belief.held += usize::from(belief.holds(checked, place));
            let Some(breach) = belief.breach(checked, place) else { continue };
            self.is_slow |= breach.loss == Loss::Endless;
            *belief.broke.entry(breach.way()).or_default() += 1;
            is_whole = false;
            let Some(plainness) = *plainness else { continue };
            let novelty = novelties.first().copied().filter(|_| novelties.len() < 3);
            if let Some((_, Trait::Mark(mark))) = novelty
                && !plainness.has_options
                && base.is_some_and(|one| one.health() > 0.5)
            {
                self.lost_marks.insert(mark);
            }
            let sort = (place, breach.way(), novelty);
            let suspect = Suspect { program: program.clone(), plainness, breach: breach.clone() };
            if self
                .suspects
                .get(&sort)
                .is_none_or(|old| suspect.rank(executor) < old.rank(executor))
            {
                self.suspects.insert(sort, suspect);
            }
        }
        let entry = base.and_then(|one| one.entry);
        if let Some(base) = parent.map(|at| &mut self.bases[at]) {
            base.children += cost;
            base.sound += u32::from(is_whole && checked.worked);
        }
        let is_news = checked.hits.iter().any(|hit| !self.hits.contains(hit));
        if is_news && let Some(plainness) = *plainness {
            self.hits.extend(checked.hits.iter());
            self.quiet = 0;
            let is_fit = parent.is_some() && (plainness.is_vouched || checked.gave);
            if is_whole && is_fit && self.bases.len() < MOST_BASES {
                self.bases.push(Base::new(program.clone(), entry, plainness));
            }
        }
        is_whole
    }
}
