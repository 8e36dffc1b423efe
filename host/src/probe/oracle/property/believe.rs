//! Holds each proposed property to ordinary input, and keeps those that stand up to it.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::edges;
use super::examiner::{Checked, Examiner, Leaf, Pace, Plainness, Style, Subject};
use super::file::{Base, Belief, File};
use super::law::{Ground, Law, Property, Term, Verdict};
use super::propose::{Question, propose};
use crate::domain::FindingKind;
use crate::probe::search::hash;
use crate::probe::{Effort, Grade, Search};

/// Of one function, so many programs of the corpus count as ordinary.
const MOST_ORDINARY: usize = 16;

/// How many calls it takes to judge a property. An object's methods share its invariants.
fn sample_size(property: &Property) -> usize {
    match property.kind {
        _ if bar(property).0 == 0 => 0,
        FindingKind::Invariant => 10,
        _ => 48,
    }
}

/// With so many programs whose input is surely of the right kind, a function needs no others
/// that fail.
const FEWEST_VOUCHED: usize = 3;

/// The fewest runs for which a property must hold, and the largest share for which it may not.
fn bar(property: &Property) -> (usize, f64) {
    match (property.ground, property.kind) {
        (Ground::Names, FindingKind::Argument) => (3, 0.5),
        // These are judged by how they fare in the attack.
        (Ground::Always | Ground::Runs, _) | (_, FindingKind::Argument) => (0, 1.0),
        (_, FindingKind::Invariant) => (3, 0.5),
        (Ground::Docs, _) => (5, 0.5),
        (Ground::Names, _) => (6, 0.4),
    }
}

/// Each run comes with how plain its program is.
fn belief(property: Property, place: usize, runs: &[(Plainness, Checked)]) -> Option<Belief> {
    let (mut held, mut broke, mut excused, mut shown) = (0, 0, HashSet::new(), HashSet::new());
    let is_claim = matches!(property.law, Law::Claim(_)) && property.kind != FindingKind::Argument;
    let is_echo_vain = matches!(property.kind, FindingKind::RoundTrip | FindingKind::Idempotence)
        && property.law != Term::Result.equals(Term::Input(0));
    // What an option asks for says nothing against the property.
    let has_untuned = runs.iter().any(|(plainness, _)| !plainness.is_tuned);
    for (plainness, checked) in runs.iter().filter(|(one, _)| !(one.is_tuned && has_untuned)) {
        match checked.verdict(place) {
            Verdict::Moot => {}
            Verdict::Holds => held += usize::from(!(checked.is_echo && is_echo_vain)),
            // A format that has no types loses them for any input, and may still keep all texts.
            Verdict::Breaks(breach) if is_claim && breach.loss.is_of_format() => {
                excused.insert(breach.loss);
                held += usize::from(held > 0 && property.kind == FindingKind::RoundTrip);
            }
            Verdict::Breaks(breach) => {
                broke += 1;
                shown.extend((is_claim && plainness.is_example).then_some(breach.loss));
            }
        }
    }
    let ((fewest, share), is_spotless) = (bar(&property), broke == 0 && excused.is_empty());
    (held >= fewest && broke as f64 <= share * (held + broke) as f64).then(|| Belief {
        property,
        excused,
        shown,
        is_spotless,
        held: 0,
        broke: BTreeMap::new(),
    })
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
            let mut base = Base::new(entry.program.clone(), Some(number), plainness);
            base.is_plain = is_plain;
            let own = all.entry(search.executor.function_of(&entry.program)).or_default();
            own.push((grade, base));
            // The search for coverage leaves in what does no harm to that.
            let bare = search.executor.without_options(&entry.program);
            if let Some(bare) = bare.filter(|one| entry.trace.succeeded && seen.insert(hash(one)))
                && let Some(plainness) = search.executor.plainness(&bare)
                && own.iter().filter(|(_, one)| !one.plainness.has_options).count() < MOST_ORDINARY
            {
                own.push((grade, Base::new(bare, Some(number), plainness)));
            }
        }
    }
    for own in all.values_mut() {
        if own.iter().filter(|(_, base)| base.plainness.is_vouched).count() >= FEWEST_VOUCHED {
            own.retain(|(grade, base)| base.plainness.is_vouched || *grade <= Grade::Odd);
        }
        own.sort_by_key(|(grade, base)| {
            (
                *grade > Grade::Silent,
                base.plainness.is_tuned,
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
fn sample<P: Examiner>(
    search: &mut Search<P>,
    mut all: Vec<P::Program>,
    proposed: &[Property],
) -> Vec<P::Program> {
    let size = proposed.iter().map(sample_size).max().unwrap_or(0);
    let compares = proposed.iter().any(|one| one.kind == FindingKind::Comparison);
    all.truncate(size);
    let Search { executor, random, .. } = search;
    let mut seen = HashSet::<_>::from_iter(all.iter().map(hash));
    for turn in 0..4 * size {
        if all.is_empty() || all.len() >= size {
            break;
        }
        let parent = &all[turn % all.len()];
        let child = match random.choice(executor.leaves(parent).iter().enumerate()) {
            _ if compares && turn % 4 == 0 => executor.mirror(parent),
            leaf => {
                leaf.and_then(|(at, leaf)| executor.edit(parent, at, &edges::vary(leaf, random)?))
            }
        };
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
    let mut bases = Vec::from_iter(bases);
    let subject = |function: usize| all.iter().find(|one| one.function == function);
    bases.sort_by_cached_key(|(of, _)| subject(*of).is_some_and(|one| one.style == Style::Method));
    for (function, own) in bases {
        let subject = subject(function);
        let Some(subject) = subject.filter(|_| search.executor.is_wanted(function)) else {
            continue;
        };
        let worst = own[0].0.clamp(Grade::Flawed, Grade::Silent);
        let ordinary = own.iter().filter(|(grade, base)| {
            *grade <= worst && base.plainness.is_vouched == own[0].1.plainness.is_vouched
        });
        let ordinary = ordinary.take(MOST_ORDINARY);
        let ordinary = Vec::from_iter(ordinary.map(|(_, base)| base.program.clone()));
        let leaves = ordinary.iter().flat_map(|one| search.executor.leaves(one));
        let mut seen = HashSet::new();
        let texts = leaves.filter_map(|leaf| match leaf {
            Leaf::Text(text) => seen.insert(text.clone()).then_some(text),
            _ => None,
        });
        let proposed = propose(&Question { subject, all: &all, texts: &Vec::from_iter(texts) });
        let laws = Vec::from_iter(proposed.iter().map(|one| one.law.clone()));
        let programs = sample(search, ordinary, &proposed);
        let cases = Vec::from_iter(programs.iter().map(|one| (one, &laws[..])));
        // Once the effort is spent, it keeps the properties that need no runs.
        let checked = match cases.is_empty() || search.is_spent(effort) {
            true => Vec::new(),
            false => search.check(&cases, Pace::Usual, effort).await?,
        };
        let runs = programs.iter().zip(checked);
        let runs = runs.filter_map(|(one, ran)| Some((search.executor.plainness(one)?, ran)));
        let (runs, mut topics) = (Vec::from_iter(runs), HashSet::new());
        let beliefs =
            proposed.into_iter().enumerate().filter_map(|(at, one)| belief(one, at, &runs));
        let beliefs = beliefs
            .filter(|one| match one.is_loose() {
                true => !topics.contains(&one.property.topic),
                false => topics.insert(one.property.topic.clone()),
            })
            .collect();
        let bases = own.into_iter().map(|(_, base)| base).collect();
        files.insert(function, File::new(subject, beliefs, bases));
    }
    Ok(files)
}
