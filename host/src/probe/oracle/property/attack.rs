//! Searches for input that breaks a property which is believed.

use std::collections::BTreeMap;
use std::mem::discriminant;

use anyhow::Result;

use super::edges::{hostile, sharpen, vary};
use super::examiner::{Edit, Examiner, Leaf};
use super::file::{Base, File};
use super::traits::{Trait, traits};
use crate::probe::{Effort, Search};

/// How many programs one round makes, and the fewest of those for one function.
const ROUND: [usize; 2] = [600, 6];

/// How many runs of a function may bring nothing new, for each point of its promise and each goal
/// that it reaches, up to so many.
const PATIENCE: usize = 60;
const LARGE: usize = 80;

/// With the place of the base that it was made from, if that is its own function's.
type Child<P> = (<P as crate::probe::Executor>::Program, Option<usize>);

/// Of one function, so many programs get every hostile change.
const MOST_HOSTED: usize = 4;

fn sharpened<P: Examiner>(
    search: &mut Search<P>,
    program: &P::Program,
    is_slow: bool,
) -> Option<P::Program> {
    let Search { executor, random, .. } = search;
    let leaves = executor.leaves(program);
    let places = [(); 3].map(|()| random.usize(..leaves.len().max(1)));
    let place = places.into_iter().min_by_key(|&place| executor.is_option(program, place))?;
    match sharpen(leaves.get(place)?, random) {
        Edit::Set(new) if is_slow && traits(&new).contains(&Trait::Large) => None,
        edit => executor.edit(program, place, &edit),
    }
}

/// With one text or number as another of its own is, since comparisons and keys care for that.
fn echoed<P: Examiner>(search: &mut Search<P>, program: &P::Program) -> Option<P::Program> {
    let leaves = search.executor.leaves(program);
    let from = search.random.choice(&leaves)?;
    let is_alike =
        |at: &usize| discriminant(&leaves[*at]) == discriminant(from) && leaves[*at] != *from;
    let place = search.random.choice(Vec::from_iter((0..leaves.len()).filter(is_alike)))?;
    matches!(from, Leaf::Text(_) | Leaf::Number(_) | Leaf::Integer(_))
        .then(|| search.executor.edit(program, place, &Edit::Set(from.clone())))?
}

/// With a few more calls on its object, and some other ordinary values.
fn lengthened<P: Examiner>(search: &mut Search<P>, program: &P::Program) -> Option<P::Program> {
    let Search { executor, random, .. } = search;
    let mut child = executor.lengthen(program, random)?;
    for _ in 0..random.usize(..6) {
        child = executor.lengthen(&child, random).unwrap_or(child);
    }
    for (place, leaf) in executor.leaves(&child).iter().enumerate() {
        // No leaf changes its place, since no list is shuffled.
        let edit = vary(leaf, random).filter(|edit| matches!(edit, Edit::Set(_)) && random.bool());
        child = edit.and_then(|edit| executor.edit(&child, place, &edit)).unwrap_or(child);
    }
    Some(child)
}

fn breed<P: Examiner>(search: &mut Search<P>, function: usize, file: &File<P>) -> Option<Child<P>> {
    let (count, random) = (file.bases.len(), &mut search.random);
    // The first are the most ordinary.
    let at = random.usize(..count).min(if random.bool() { random.usize(..count) } else { count });
    let (base, donor) = (&file.bases[at], &file.bases[random.usize(..count)].program);
    let (mut child, edits) = match (random.u8(..20), usize::from(random.u8(..4) == 0)) {
        (0..6, edits) => {
            let none = P::Notes::default();
            let notes = base.entry.map_or(&none, |entry| &search.corpus.entries[entry].notes);
            let child = search.executor.mutate(&base.program, notes, donor, random);
            let is_vouched = search.executor.plainness(&child)?.is_vouched;
            (is_vouched || !base.plainness.is_vouched || random.u8(..4) == 0)
                .then_some((child, edits))?
        }
        (6..9, edits) if let Some(child) = lengthened(search, &base.program) => (child, edits),
        (9..12, edits) if let Some(child) = echoed(search, &base.program) => (child, 1 + edits),
        (_, edits) => (base.program.clone(), 1 + edits),
    };
    for _ in 0..edits {
        child = sharpened(search, &child, file.is_slow)?;
    }
    let parent = (search.executor.function_of(&child) == function).then_some(at);
    Some((child, parent))
}

fn hostile_children<P: Examiner>(executor: &P, file: &File<P>) -> Vec<Child<P>> {
    let mut all = Vec::new();
    for (at, Base { program, .. }) in file.bases.iter().enumerate().take(MOST_HOSTED) {
        for (place, leaf) in executor.leaves(program).iter().enumerate().take(8) {
            let children =
                hostile(leaf).into_iter().filter_map(|one| executor.edit(program, place, &one));
            all.extend(children.map(|child| (child, Some(at))));
        }
    }
    all
}

async fn try_all<P: Examiner>(
    search: &mut Search<P>,
    files: &mut BTreeMap<usize, File<P>>,
    children: Vec<Child<P>>,
    effort: &Effort,
) -> Result<()> {
    let children = children
        .into_iter()
        .map(|(program, parent)| (search.executor.function_of(&program), program, parent));
    let children = Vec::from_iter(children.filter(|(function, ..)| files.contains_key(function)));
    let cases = children.iter().map(|(function, program, _)| (program, &files[function].laws[..]));
    let all = search.check(&Vec::from_iter(cases), false, effort).await?;
    let mut finds = Vec::new();
    for ((function, program, parent), checked) in children.into_iter().zip(all) {
        if let Some(file) = files.get_mut(&function) {
            file.note(&search.executor, &program, &checked, parent);
            let is_new = |hit: &u32| !search.corpus.best.contains_key(&(hit / 4));
            if file.quiet == 0 && checked.gave && checked.hits.iter().any(is_new) {
                finds.push(program);
            }
        }
    }
    // An edge case may reach code that the search for coverage did not.
    search.evaluate(&finds, false, effort).await.map(drop)
}

pub async fn attack<P: Examiner>(
    search: &mut Search<P>,
    files: &mut BTreeMap<usize, File<P>>,
    effort: &Effort,
) -> Result<()> {
    let known = files.values().flat_map(|file| {
        file.bases.iter().map(|base| &base.program).chain(&file.ordinary).cloned()
    });
    let crashing = search.findings.values().map(|(_, program, _)| program.clone());
    let mut firsts = Vec::from_iter(crashing.chain(known).map(|program| (program, None)));
    let hostiles = files.values().filter(|_| P::HAS_PROTOTYPES);
    firsts.extend(hostiles.flat_map(|file| hostile_children(&search.executor, file)));
    for some in firsts.chunks(ROUND[0]) {
        try_all(search, files, some.to_vec(), effort).await?;
    }
    while !search.is_spent(effort) {
        let is_open =
            |file: &File<P>| file.quiet < PATIENCE * file.promise() * file.size().min(LARGE);
        let open = files.iter().filter(|(_, file)| is_open(file));
        // One with more code behind it has more bases.
        let weight = |file: &File<P>| file.promise() * (1 + file.bases.len()).isqrt();
        let open = Vec::from_iter(open.map(|(function, file)| (*function, weight(file))));
        let (whole, mut children) = (open.iter().map(|(_, own)| own).sum::<usize>(), Vec::new());
        if open.is_empty() {
            break;
        }
        for (function, own) in open {
            let Some(file) = files.get_mut(&function) else { continue };
            for _ in 0..(ROUND[0] * own / whole).max(ROUND[1]) {
                match breed(search, function, file).filter(|(one, _)| search.is_new(&(one, 0))) {
                    Some(child @ (_, Some(_))) => children.push(child),
                    other => (children.extend(other), file.quiet += 1).0,
                }
            }
        }
        try_all(search, files, children, effort).await?;
    }
    Ok(())
}
