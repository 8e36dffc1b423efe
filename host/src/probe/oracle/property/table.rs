//! Makes one test of a property that holds: a call, with a few values for one of its literals.

use std::collections::HashSet;
use std::mem::discriminant;

use anyhow::Result;

use super::examiner::{Edit, Examiner, Leaf, Pace, Purpose, Table};
use super::file::{Base, Belief, File};
use super::law::{Claim, Ground, Law, Property, Relation};
use super::traits::traits;
use crate::domain::FindingKind;
use crate::probe::{Effort, Search};

/// The fewest rows of a table, and the most.
const ROWS: [usize; 2] = [3, 6];

/// So many of the corpus's values are tried for them.
const MOST_TRIED: usize = 60;

const LONGEST_TEXT: usize = 40;

/// Edge cases that a person would write.
const TEXTS: [&str; 9] =
    ["two words", "50%", "a&b=c", "café", "back\\slash", "line\nbreak", "\"quoted\"", "<b>", ""];
const NUMBERS: [i32; 7] = [1, 0, -1, 60, 100, 1024, 86_400];

/// Whether a test could state it in one assertion that says something of its own.
pub fn is_worth_a_test(belief: &Belief) -> bool {
    let Property { ground, law, kind, .. } = &belief.property;
    matches!(ground, Ground::Names | Ground::Docs)
        && matches!(law, Law::Claim(Claim { relation: Relation::Equals | Relation::Opposes, .. }))
        && *kind != FindingKind::Invariant
        && !law.evaluates()
        && !belief.is_loose()
        && 10 * belief.breaches() < belief.held
}

/// The values that people have written or the search has made plain, then edge cases.
fn candidates<P: Examiner>(executor: &P, file: &File<P>, first: &Leaf) -> Vec<Leaf> {
    let plain = file.bases.iter().filter(|one| one.is_plain).take(MOST_TRIED);
    let known = plain.flat_map(|one| executor.leaves(&one.program).into_iter().take(1));
    let numbers =
        NUMBERS.iter().flat_map(|&one| [Leaf::Number(one.into()), Leaf::Integer(one.into())]);
    let edges = TEXTS.iter().map(|one| Leaf::Text(one.to_string())).chain(numbers);
    let mut all = Vec::new();
    for leaf in [first.clone()].into_iter().chain(known).chain(edges) {
        let is_short = !matches!(&leaf, Leaf::Text(text) if text.len() > LONGEST_TEXT);
        if discriminant(&leaf) == discriminant(first) && is_short && !all.contains(&leaf) {
            all.push(leaf);
        }
    }
    all
}

/// `place` is that of a belief in the file.
pub async fn table<P: Examiner>(
    search: &mut Search<P>,
    file: &File<P>,
    place: usize,
    effort: &Effort,
) -> Result<Option<Table<P::Program>>> {
    let (belief, laws) = (&file.beliefs[place], &file.laws[place..=place]);
    let plain = file.bases.iter().filter(|one| one.is_plain && !one.plainness.is_tuned);
    let plain = Vec::from_iter(plain.take(ROWS[1]));
    let cases = Vec::from_iter(plain.iter().map(|one| (&one.program, laws)));
    let ran = search.check(&cases, Pace::Usual, effort).await?;
    let holding = plain.into_iter().zip(ran).filter(|(_, ran)| ran.verdict(0).holds());
    let mut frames = holding.filter_map(|(Base { program, .. }, _)| {
        let leaves = search.executor.leaves(program).into_iter().enumerate();
        let purposes = search.executor.purposes(program);
        let mut own = leaves.filter(|(at, _)| purposes[*at] != Purpose::Option);
        let is_scalar =
            |leaf: &Leaf| matches!(leaf, Leaf::Text(_) | Leaf::Number(_) | Leaf::Integer(_));
        Some((program, own.find(|(_, leaf)| is_scalar(leaf))?))
    });
    let Some((program, (leaf, first))) = frames.next() else { return Ok(None) };
    let tried = candidates(&search.executor, file, &first).into_iter().filter_map(|value| {
        Some((search.executor.edit(program, leaf, &Edit::Set(value.clone()))?, value))
    });
    let tried = Vec::from_iter(tried);
    let cases = Vec::from_iter(tried.iter().map(|(program, _)| (program, laws)));
    let ran = search.check(&cases, Pace::Usual, effort).await?;
    let is_total = ran.iter().all(|one| one.verdict(0).holds());
    let (mut rows, mut goals, mut special) = (Vec::new(), HashSet::new(), HashSet::new());
    // Each row reaches more code. If those are few, each has something special of its own.
    for wants_code in [true, false] {
        for ((_, value), ran) in tried.iter().zip(&ran) {
            let is_new = match wants_code {
                true => ran.hits.iter().any(|hit| !goals.contains(&(hit / 4))),
                false => {
                    (!ran.is_echo || rows.len() < ROWS[0])
                        && (traits(value).iter().any(|one| !special.contains(one))
                            || !matches!(value, Leaf::Text(_)))
                }
            };
            if is_new && ran.verdict(0).holds() && rows.len() < ROWS[1] && !rows.contains(value) {
                goals.extend(ran.hits.iter().map(|hit| hit / 4));
                special.extend(traits(value));
                rows.push(value.clone());
            }
        }
    }
    Ok((rows.len() >= ROWS[0]).then(|| Table {
        property: belief.property.clone(),
        program: program.clone(),
        leaf,
        rows,
        is_unbroken: belief.broke.is_empty() && belief.is_spotless,
        is_total,
    }))
}
