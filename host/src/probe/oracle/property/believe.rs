//! Holds each proposed property to ordinary input, and keeps those that stand up to it.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::edges;
use super::examiner::{Checked, Examiner, Leaf, Subject};
use super::file::{Base, Belief, File};
use super::law::{Ground, Loss, Property};
use super::propose::{Question, propose};
use crate::domain::FindingKind;
use crate::probe::search::hash;
use crate::probe::{Effort, Grade, Search};

/// Of one function: how many programs of the corpus count as ordinary, and how many there are
/// with their variations.
const SAMPLE: [usize; 2] = [16, 48];

/// With so many programs whose input is surely of the right kind, a function needs no others
/// that fail.
const FEWEST_VOUCHED: usize = 3;

/// The fewest runs for which a property must hold, and the largest share for which it may not.
fn bar(property: &Property) -> (usize, f64) {
    match (property.ground, property.kind) {
        (Ground::Always, _) => (0, 1.0),
        // The corpus has a program for each path, so one path may be much of the sample.
        (_, FindingKind::Argument) => (5, 0.85),
        (Ground::Docs, _) | (_, FindingKind::Invariant) => (5, 0.5),
        (Ground::Names, _) => (6, 0.3),
        (Ground::Runs, _) => (12, 0.1),
    }
}

/// Each run comes with whether a person wrote its program.
fn belief(property: Property, place: usize, runs: &[(bool, Checked)]) -> Option<Belief> {
    let (mut held, mut broke, mut excused) = (0, 0, HashSet::new());
    for (is_example, checked) in runs {
        let verdict = checked.verdict(place);
        held +=
            usize::from(verdict.holds() && (!checked.is_echo || property.ground == Ground::Runs));
        let Some(breach) = verdict.breach() else { continue };
        // A format that has no types loses them for any input, and may still keep all texts.
        let is_of_format = matches!(breach.loss, Loss::Kind | Loss::Slight);
        broke += usize::from(!is_of_format);
        if property.ground != Ground::Always && (is_of_format || *is_example) {
            excused.insert(breach.loss);
        }
    }
    let (fewest, share) = bar(&property);
    let is_plainest_wrong =
        runs.first().is_some_and(|(_, ran)| ran.verdict(place).breach().is_some());
    let is_shown_wrong =
        property.ground == Ground::Runs && (!excused.is_empty() || is_plainest_wrong);
    (held >= fewest && broke as f64 <= share * (held + broke) as f64 && !is_shown_wrong)
        .then(|| Belief::new(property, excused))
}

/// By function, the corpus's programs whose input is of the right kind, the most ordinary first.
fn bases<P: Examiner>(search: &Search<P>) -> BTreeMap<usize, Vec<(Grade, Base<P>)>> {
    let (mut all, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    let live = search.corpus.live();
    for (number, entry) in search.corpus.entries.iter().enumerate() {
        let Some(plainness) = search.executor.plainness(&entry.program) else { continue };
        if (live.contains(&number) || plainness.is_example || entry.trace.grade() == Grade::Sound)
            && entry.trace.grade() < Grade::Unfit
            && seen.insert(hash(&entry.program))
        {
            let grade = if entry.trace.succeeded { entry.trace.grade() } else { Grade::Nonsense };
            let is_plain =
                grade == Grade::Sound && (live.contains(&number) || plainness.is_example);
            let base =
                Base { program: entry.program.clone(), entry: Some(number), is_plain, plainness };
            all.entry(search.executor.function_of(&entry.program)).or_default().push((grade, base));
        }
    }
    for own in all.values_mut() {
        if own.iter().filter(|(_, base)| base.plainness.is_vouched).count() >= FEWEST_VOUCHED {
            own.retain(|(grade, base)| base.plainness.is_vouched || *grade <= Grade::Odd);
        }
        own.sort_by_key(|(grade, base)| {
            (
                *grade > Grade::Silent,
                !base.plainness.is_vouched,
                *grade,
                !base.plainness.is_example,
                base.plainness.cost,
            )
        });
    }
    all
}

/// The programs, then variations that are as ordinary.
fn sample<P: Examiner>(search: &mut Search<P>, mut all: Vec<P::Program>) -> Vec<P::Program> {
    let Search { executor, random, .. } = search;
    let mut seen = HashSet::<_>::from_iter(all.iter().map(hash));
    for turn in 0..4 * SAMPLE[1] {
        if all.is_empty() || all.len() >= SAMPLE[1] {
            break;
        }
        let parent = &all[turn % all.len()];
        let child = random
            .choice(executor.leaves(parent).iter().enumerate())
            .and_then(|(place, leaf)| executor.edit(parent, place, &edges::vary(leaf, random)?));
        all.extend(child.filter(|one| seen.insert(hash(one)) && executor.plainness(one).is_some()));
    }
    all
}

/// A file for each function that has a call of the right kind.
pub async fn open_files<P: Examiner>(
    search: &mut Search<P>,
    effort: &Effort,
) -> Result<BTreeMap<usize, File<P>>> {
    let (bases, mut files) = (bases(search), BTreeMap::new());
    let subject = |function: usize| {
        let first = bases.get(&function).and_then(|all| all[0].1.entry);
        let entry = first.map(|entry| &search.corpus.entries[entry]);
        search.executor.subject(function, entry.map(|one| (&one.program, &one.notes)))
    };
    let all: Vec<Subject> = (0..search.executor.functions()).filter_map(subject).collect();
    for (function, own) in bases {
        let subject = all.iter().find(|one| one.function == function);
        let Some(subject) = subject.filter(|_| search.executor.is_wanted(function)) else {
            continue;
        };
        if search.is_spent(effort) {
            break;
        }
        let worst = own[0].0.clamp(Grade::Flawed, Grade::Silent);
        let ordinary = own.iter().filter(|(grade, base)| {
            *grade <= worst && base.plainness.is_vouched == own[0].1.plainness.is_vouched
        });
        let ordinary = ordinary.take(SAMPLE[0]);
        let ordinary = Vec::from_iter(ordinary.map(|(_, base)| base.program.clone()));
        let leaves = ordinary.iter().flat_map(|one| search.executor.leaves(one));
        let mut seen = HashSet::new();
        let texts = leaves.filter_map(|leaf| match leaf {
            Leaf::Text(text) => seen.insert(text.clone()).then_some(text),
            _ => None,
        });
        let proposed = propose(&Question { subject, all: &all, texts: &Vec::from_iter(texts) });
        let laws = Vec::from_iter(proposed.iter().map(|one| one.law.clone()));
        let programs = sample(search, ordinary);
        let cases = Vec::from_iter(programs.iter().map(|one| (one, &laws[..])));
        let checked = search.check(&cases, false, effort).await?;
        let are_examples = programs
            .iter()
            .map(|one| search.executor.plainness(one).is_some_and(|one| one.is_example));
        let (runs, mut topics) = (Vec::from_iter(are_examples.zip(checked)), HashSet::new());
        let beliefs =
            proposed.into_iter().enumerate().filter_map(|(at, one)| belief(one, at, &runs));
        let beliefs = beliefs
            .filter(|one| match one.is_loose() {
                true => !topics.contains(&one.property.topic),
                false => topics.insert(one.property.topic.clone()),
            })
            .collect();
        let bases = own.into_iter().map(|(_, base)| base).collect();
        files.insert(function, File::new(subject, beliefs, bases, programs));
    }
    Ok(files)
}
