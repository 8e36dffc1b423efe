//! Finds texts for which a function's time grows far faster than their length.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::examiner::{Checked, Edit, Examiner, Leaf, Pace, Pump, Purpose};
use super::file::File;
use super::law::Law;
use crate::probe::text::{patterns, tokens};
use crate::probe::{Effort, Search};

/// How often a piece is repeated at each step. The first is few, in case each doubles the time.
const LADDER: [usize; 3] = [20, 300, 6000];

/// In microseconds: from here on a run is worth a second look, and from here it can be timed.
const NOTICEABLE: u64 = 1_500;
const MEASURABLE: u64 = 60_000;

/// Twice the text must take so many times as long.
const GROWTH: f64 = 3.2;

/// The text that is reported should take so many microseconds, and be no longer than this.
const HARMFUL: f64 = 1_500_000.0;
const LONGEST: usize = 150_000;

/// So many are timed in one run. So many texts are tried at once, and the slowest few of those are
/// compared with shorter ones.
const MOST_TIMED: usize = 10;
const AT_ONCE: usize = 60;
const MOST_COMPARED: usize = 8;

/// What stands after the repeated piece, so that a match fails late.
const SPOILERS: [&str; 2] = ["!", "x"];

/// One leaf of a program, as a long text.
pub struct Swelling<P: Examiner> {
    pub function: usize,
    pub program: P::Program,
    pub leaf: usize,
    pub pump: Pump,
}

/// A swelling that is slow, with how many times longer it takes than one of half its length.
pub struct Slow<P: Examiner> {
    pub swelling: Swelling<P>,
    pub growth: f64,
    /// Whether it is a long number or word that the function takes, so that the work itself is slow.
    pub is_usual: bool,
}

fn pump(before: &str, piece: &str, after: &str) -> Pump {
    Pump { before: before.into(), piece: piece.into(), times: 0, after: after.into() }
}

/// Each of its tokens, and each pair of them, repeated where it stands.
fn of_text(text: &str) -> Vec<Pump> {
    let (parts, mut all) = (Vec::from_iter(tokens(text)), Vec::new());
    for at in 0..parts.len().min(24) {
        let (before, rest) = (parts[..at].concat(), parts[at..].concat());
        let first = &parts[at][..parts[at].ceil_char_boundary(1)];
        all.extend([pump(&before, first, &rest), pump(&before, first, SPOILERS[0])]);
        all.extend(parts.get(at..at + 2).map(|two| pump(&before, &two.concat(), SPOILERS[0])));
        all.extend((at > 0).then(|| pump(&before, " ", &rest)));
    }
    all
}

/// Each repetition in a pattern, in place of the part of the text that was matched against it.
fn of_pattern(text: &str, part: &str, pattern: &str) -> Vec<Pump> {
    let (start, end) = text.split_once(part).filter(|_| !part.is_empty()).unwrap_or_default();
    let each = patterns::loops(pattern).into_iter().flat_map(|(before, piece)| {
        let lead = if before.is_empty() { SPOILERS[1] } else { &before };
        let around = |spoiler| pump(&[start, lead].concat(), &piece, &[spoiler, end].concat());
        let whole = pump(start, &[before.as_str(), &piece].concat(), SPOILERS[0]);
        [around(SPOILERS[0]), around(SPOILERS[1]), whole]
    });
    each.collect()
}

/// Those from patterns first, and then the functions in turn.
fn swellings<P: Examiner>(
    search: &Search<P>,
    files: &BTreeMap<usize, File<P>>,
) -> Vec<Swelling<P>> {
    let (mut all, mut met) = (Vec::new(), HashSet::new());
    for (&function, file) in files {
        let (mut seen, mut turn) = (HashSet::new(), 0);
        for base in &file.bases {
            let notes = base.entry.map(|entry| &search.corpus.entries[entry].notes);
            let mut matched = notes.map(|one| search.executor.patterns(one)).unwrap_or_default();
            matched.retain(|(pattern, _)| met.insert(*pattern));
            let purposes = search.executor.purposes(&base.program);
            for (leaf, value) in search.executor.leaves(&base.program).iter().enumerate().take(3) {
                let Leaf::Text(text) = value else { continue };
                if purposes[leaf] == Purpose::Option {
                    continue;
                }
                let aimed = matched.iter().flat_map(|(one, part)| of_pattern(text, part, one));
                let blind = of_text(text).into_iter().filter(|one| {
                    seen.insert((
                        leaf,
                        one.before.chars().last(),
                        one.piece.clone(),
                        one.after.len() > 1,
                    ))
                });
                // Runs of space are what patterns most often go back over.
                let blind = blind
                    .map(|one| ((turn += 1, turn / if one.piece == " " { 4 } else { 1 }).1, one));
                all.extend(aimed.map(|one| (0, one)).chain(blind).map(|(turn, pump)| {
                    (turn, Swelling { function, program: base.program.clone(), leaf, pump })
                }));
            }
        }
    }
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, one)| one).collect()
}

/// In microseconds of the processor's time, so that a busy machine does not make a call look slow.
/// A run that did not end counts as very long, and one that crashed as quick.
async fn time<P: Examiner>(
    search: &mut Search<P>,
    all: &[(&Swelling<P>, usize)],
    effort: &Effort,
) -> Result<Vec<u64>> {
    let programs = all.iter().map(|(one, times)| {
        let edit = Edit::Pump(Pump { times: *times, ..one.pump.clone() });
        search.executor.edit(&one.program, one.leaf, &edit).unwrap_or(one.program.clone())
    });
    let programs = Vec::from_iter(programs);
    let cases = Vec::from_iter(programs.iter().map(|one| (one, &[Law::Ends][..])));
    let micros = |checked: Checked| match checked.verdict(0).breach() {
        Some(breach) if breach.loss == super::law::Loss::Endless => u64::MAX,
        Some(_) => 0,
        None => checked.micros,
    };
    let mut all =
        Vec::from_iter(search.check(&cases, Pace::Patient, effort).await?.into_iter().map(micros));
    all.resize(cases.len(), 0);
    Ok(all)
}

/// How many repeats take long enough to matter, and the growth that was measured.
async fn measure<P: Examiner>(
    search: &mut Search<P>,
    one: &Swelling<P>,
    mut times: usize,
    effort: &Effort,
) -> Result<Option<(usize, f64)>> {
    let (mut took, mut doubles) = (0, times <= LADDER[0]);
    for _ in 0..12 {
        let before = std::mem::replace(&mut took, time(search, &[(one, times)], effort).await?[0]);
        // Where each repeat doubles the time, a few more are plenty.
        doubles &= took / 2 >= before;
        if took >= MEASURABLE || times * one.pump.piece.len() > LONGEST {
            break;
        }
        times += if doubles { 2 } else { times / 2 };
    }
    if !(MEASURABLE..u64::MAX).contains(&took) {
        return Ok(None);
    }
    let again = time(search, &[(one, times), (one, times / 2), (one, times / 2)], effort).await?;
    let timing = Timing { times, doubles, whole: took.min(again[0]), half: again[1].min(again[2]) };
    Ok(timing.harmful(one.pump.piece.len()))
}

/// The least microseconds that so many repeats took, and that half as many did.
struct Timing {
    times: usize,
    doubles: bool,
    whole: u64,
    half: u64,
}

impl Timing {
    /// The repeats to report for a piece of this length, and the growth. None if it is not slow.
    fn harmful(&self, length: usize) -> Option<(usize, f64)> {
        let growth = self.whole as f64 / self.half.max(1) as f64;
        // What was slow only once was held up by something else, such as a compiler.
        if self.whole < MEASURABLE / 2 || growth < GROWTH {
            return None;
        }
        let factor = (HARMFUL / self.whole as f64).powf(1.0 / growth.log2().min(3.0));
        let times = match self.doubles {
            true => self.times + 8,
            false => (self.times as f64 * factor) as usize,
        };
        let unit = 10_usize.pow(times.max(10).ilog10() - 1);
        (times * length <= LONGEST).then_some((times.next_multiple_of(unit), growth))
    }
}

pub async fn find_slow<P: Examiner>(
    search: &mut Search<P>,
    files: &BTreeMap<usize, File<P>>,
    effort: &Effort,
) -> Result<Vec<Slow<P>>> {
    let (mut rest, mut found) = (swellings(search, files).into_iter(), Vec::new());
    let (mut pieces, mut timed) = (HashSet::new(), 0);
    let sort = |one: &Swelling<P>| one.pump.sort();
    while !search.is_spent(effort) && timed < MOST_TIMED {
        let is_open = |one: &Swelling<P>| !pieces.contains(&sort(one));
        let mut some = Vec::from_iter(rest.by_ref().filter(is_open).take(AT_ONCE));
        let (mut slow, mut below) = (Vec::new(), LADDER[0] / 2);
        if some.is_empty() {
            break;
        }
        for times in LADDER {
            let all = Vec::from_iter(some.iter().map(|one| (one, times)));
            let mut took = time(search, &all, effort).await?.into_iter();
            for one in std::mem::take(&mut some) {
                match took.next().unwrap_or(0) {
                    ..NOTICEABLE => some.push(one),
                    u64::MAX => slow.push((u64::MAX, below, one)),
                    took => slow.push((took, times, one)),
                }
            }
            below = times;
        }
        slow.sort_by_key(|(took, ..)| std::cmp::Reverse(*took));
        slow.truncate(MOST_COMPARED);
        slow.sort_by_key(|(.., one)| one.pump.piece.len());
        for (_, times, mut one) in slow {
            if pieces.contains(&sort(&one)) || timed == MOST_TIMED {
                continue;
            }
            // Work that only goes with the length is noticeable too.
            let both = time(search, &[(&one, times), (&one, times / 4)], effort).await?;
            if both[0] < both[1].saturating_mul(8).max(NOTICEABLE) {
                continue;
            }
            timed += 1;
            let measured = measure(search, &one, times, effort).await?;
            if let Some((times, growth)) = measured {
                pieces.insert(sort(&one));
                let long =
                    Edit::Pump(Pump { times: LADDER[1], after: String::new(), ..one.pump.clone() });
                let long = search
                    .executor
                    .edit(&one.program, one.leaf, &long)
                    .filter(|_| ["0", "a"].contains(&&*sort(&one)));
                let cases = Vec::from_iter(long.iter().map(|one| (one, &[Law::Ends][..])));
                let is_usual =
                    search.check(&cases, Pace::Patient, effort).await?.iter().any(|ran| ran.gave);
                one.pump.times = times;
                found.push(Slow { swelling: one, growth, is_usual });
            }
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_time_that_is_long_and_grows_is_harmful() {
        let harmful = |whole, half| Timing { times: 300, doubles: false, whole, half }.harmful(1);
        assert_eq!(harmful(60_000, 15_000), Some((1500, 4.0)));
        for (whole, half) in
            [(60_000, 59_999), (60_000, 30_000), (60_000, u64::MAX), (20, 2), (0, 0)]
        {
            assert_eq!(harmful(whole, half), None, "{whole} after {half}");
        }
    }
}
