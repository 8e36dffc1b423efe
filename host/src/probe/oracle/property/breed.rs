//! Makes the programs with which a function's properties are attacked.

use std::mem::discriminant;

use fastrand::Rng;

use super::edges::{crowd, heap, hostile, sharpen, vary};
use super::examiner::{Edit, Examiner, Leaf, Purpose};
use super::file::File;
use super::traits::{Trait, traits};
use crate::domain::FindingKind::{Comparison, Idempotence, Invariant, RoundTrip, Twins};
use crate::probe::Search;

/// Of one function, so many programs get every hostile change.
const MOST_HOSTED: usize = 4;

pub struct Child<P: Examiner> {
    pub program: P::Program,
    /// The place of the base that it was made from, if that is its own function's.
    pub parent: Option<usize>,
    /// If it tries many edge cases at once: their leaf, and that with each of them alone.
    singles: Option<(usize, Vec<Leaf>)>,
}

impl<P: Examiner> Child<P> {
    pub fn new(program: P::Program, parent: Option<usize>) -> Self {
        Self { program, parent, singles: None }
    }

    /// The programs that tell which of its edge cases has broken a property.
    pub fn split(self, executor: &P) -> Vec<Self> {
        let Some((place, leaves)) = self.singles else { return Vec::new() };
        let each =
            leaves.into_iter().map(|one| executor.edit(&self.program, place, &Edit::Set(one)));
        each.flatten().map(|one| Self::new(one, self.parent)).collect()
    }
}

/// The place of a leaf that fits, and seldom that of an option.
fn any_leaf<P: Examiner>(
    executor: &P,
    program: &P::Program,
    fits: fn(&Leaf) -> bool,
    random: &mut Rng,
) -> Option<(usize, Leaf)> {
    let all = executor.leaves(program).into_iter().enumerate().zip(executor.purposes(program));
    let takes_options = random.u8(..10) == 0;
    let mut all = Vec::from_iter(all.filter(|((_, leaf), _)| fits(leaf)));
    if !takes_options && all.iter().any(|(_, purpose)| *purpose != Purpose::Option) {
        all.retain(|(_, purpose)| *purpose != Purpose::Option);
    }
    Some(random.choice(all)?.0)
}

fn sharpened<P: Examiner>(
    executor: &P,
    program: &P::Program,
    is_slow: bool,
    random: &mut Rng,
) -> Option<P::Program> {
    // Texts and numbers have far more edge cases than what holds them.
    let fits: fn(&Leaf) -> bool = match random.bool() {
        true => |leaf| !matches!(leaf, Leaf::List(_) | Leaf::Record(_)),
        false => |_| true,
    };
    let (place, leaf) = any_leaf(executor, program, fits, random)?;
    match sharpen(&leaf, random) {
        Edit::Set(new) if is_slow && traits(&new).contains(&Trait::Large) => None,
        // A key or an item may have to be the same wherever it stands.
        edit @ Edit::Set(Leaf::Text(_) | Leaf::Number(_) | Leaf::Integer(_))
            if random.u8(..3) == 0 =>
        {
            let leaves = executor.leaves(program).into_iter().enumerate();
            let mut alike = leaves.filter(|(_, one)| *one == leaf);
            alike.try_fold(program.clone(), |child, (at, _)| executor.edit(&child, at, &edit))
        }
        edit => executor.edit(program, place, &edit),
    }
}

/// With one text or number as another of its own is, since comparisons and keys care for that.
fn echoed<P: Examiner>(executor: &P, program: &P::Program, random: &mut Rng) -> Option<P::Program> {
    let leaves = executor.leaves(program);
    let from = random.choice(&leaves)?;
    let is_alike =
        |at: &usize| discriminant(&leaves[*at]) == discriminant(from) && leaves[*at] != *from;
    let place = random.choice(Vec::from_iter((0..leaves.len()).filter(is_alike)))?;
    matches!(from, Leaf::Text(_) | Leaf::Number(_) | Leaf::Integer(_))
        .then(|| executor.edit(program, place, &Edit::Set(from.clone())))?
}

/// With a few more calls on its object, and some other ordinary values.
fn lengthened<P: Examiner>(
    executor: &P,
    program: &P::Program,
    random: &mut Rng,
) -> Option<P::Program> {
    let mut child = executor.lengthen(program, random)?;
    for _ in 0..random.usize(..8) {
        child = executor.lengthen(&child, random).unwrap_or(child);
    }
    let change = if random.bool() { vary } else { crowd };
    for (place, leaf) in executor.leaves(&child).iter().enumerate() {
        // No leaf changes its place, since no list is shuffled.
        let edit = change(leaf, random).filter(|one| matches!(one, Edit::Set(_)) && random.bool());
        child = edit.and_then(|edit| executor.edit(&child, place, &edit)).unwrap_or(child);
    }
    Some(child)
}

/// With many marks in one text. Where the code keeps them all, that saves a run for each.
fn heaped<P: Examiner>(
    executor: &P,
    file: &File<P>,
    program: &P::Program,
    random: &mut Rng,
) -> Option<Child<P>> {
    let is_text = |leaf: &Leaf| matches!(leaf, Leaf::Text(_) | Leaf::Key(_));
    let (place, leaf) = any_leaf(executor, program, is_text, random)?;
    let (whole, singles) = heap(&leaf, &file.lost_marks, random)?;
    let program = executor.edit(program, place, &Edit::Set(whole))?;
    Some(Child { program, parent: None, singles: Some((place, singles)) })
}

/// The first are the most ordinary, and the healthy are likelier.
fn any_base<P: Examiner>(file: &File<P>, random: &mut Rng) -> usize {
    let (count, mut at) = (file.bases.len(), 0);
    for _ in 0..16 {
        at = if random.u8(..4) == 0 { random.usize(..count.min(8)) } else { random.usize(..count) };
        if random.f64() < 2.0 * file.bases[at].health() {
            break;
        }
    }
    at
}

pub fn breed<P: Examiner>(
    Search { executor, corpus, random, .. }: &mut Search<P>,
    function: usize,
    file: &File<P>,
) -> Option<Child<P>> {
    let at = any_base(file, random);
    let (base, donor) = (&file.bases[at], &file.bases[random.usize(..file.bases.len())].program);
    let retuned = match random.u8(..10) {
        0 | 1 => executor.without_options(&base.program),
        2 => executor.with_option(&base.program, donor, random),
        3 | 4 => {
            let bare = executor.without_options(&base.program);
            executor.with_option(bare.as_ref().unwrap_or(&base.program), donor, random)
        }
        _ => None,
    };
    let fewest = usize::from(retuned.is_none());
    let (start, more) =
        (retuned.as_ref().unwrap_or(&base.program), usize::from(random.u8(..4) == 0));
    let has_state = file.has(&[Invariant]);
    let (mut child, edits) = match random.u8(..20) {
        0..5 => {
            let none = P::Notes::default();
            let notes = base.entry.map_or(&none, |entry| &corpus.entries[entry].notes);
            let child = executor.mutate(&base.program, notes, donor, random);
            let is_vouched = executor.plainness(&child)?.is_vouched;
            (is_vouched || !base.plainness.is_vouched || random.bool()).then_some((child, more))?
        }
        turn @ 5..14
            if (turn < 7 || has_state)
                && let Some(child) = lengthened(executor, start, random) =>
        {
            (child, more)
        }
        7..13
            if file.has(&[Comparison])
                && let Some(child) = executor.mirror(start) =>
        {
            (child, 1 + more)
        }
        7..11
            if file.has(&[RoundTrip, Idempotence, Twins])
                && let Some(child) = heaped(executor, file, start, random) =>
        {
            return Some(Child { parent: Some(at), ..child });
        }
        14..16 if let Some(child) = echoed(executor, start, random) => (child, random.usize(..2)),
        _ => (start.clone(), random.usize(fewest..=1) + more),
    };
    for _ in 0..edits {
        child = sharpened(executor, &child, file.is_slow, random)?;
    }
    let parent = (executor.function_of(&child) == function).then_some(at);
    Some(Child::new(child, parent))
}

/// What is tried whatever chance has: each base, and the first with each change that may lead to
/// a prototype.
pub fn firsts<P: Examiner>(executor: &P, file: &File<P>) -> Vec<Child<P>> {
    let mut all = Vec::new();
    for (at, base) in file.bases.iter().enumerate() {
        all.push(Child::new(base.program.clone(), None));
        let leaves =
            (P::HAS_PROTOTYPES && at < MOST_HOSTED).then(|| executor.leaves(&base.program));
        for (place, leaf) in leaves.iter().flatten().enumerate().take(8) {
            let each =
                hostile(leaf).into_iter().map(|one| executor.edit(&base.program, place, &one));
            all.extend(each.flatten().map(|child| Child::new(child, Some(at))));
        }
    }
    all
}
