//! Picks one plain call for each distinct difference, and makes sure of it.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::marks::Mark;
use super::{Care, Compared, Divergence, Reviser, Revision, Script, is_unusual};
use crate::probe::observe::Rank;
use crate::probe::search::hash;
use crate::probe::{Effort, Grade, Rule, Search, Trace};

/// In all, of one function, and of those that may not matter.
const MOST: usize = 20;
const MOST_OF_ONE: usize = 3;
const MOST_MINOR: usize = 3;

/// How often a call gives way to a plainer one, or one that is not steady to the next best.
const SHRINKINGS: usize = 8;
const CONFIRMATIONS: usize = 4;

/// These say that a result makes a poor test, and nothing against the input.
const OF_RESULTS: [Rule; 8] = [
    Rule::ShowsNothing,
    Rule::ShowsLittle,
    Rule::PinsPrivate,
    Rule::ShowsBug,
    Rule::TooLarge,
    Rule::LeakedError,
    Rule::DullResult,
    Rule::Fails,
];

#[derive(Clone, Serialize)]
pub struct Difference {
    pub function: String,
    #[serde(flatten)]
    pub script: Script,
    pub before: String,
    pub after: String,
    /// A changed line that it runs through, or else the function's first.
    pub path: Option<String>,
    pub line: Option<u32>,
    /// Why it may not matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<&'static str>,
}

/// What tells one difference from another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub is_minor: bool,
    /// Whether it fails on both sides, or crashes on input that we made up. That may hide a graver one.
    is_slight: bool,
    function: usize,
    aspect: String,
    pub parts: BTreeSet<usize>,
}

pub struct Candidate<P: Reviser> {
    pub program: P::Program,
    pub divergence: Divergence,
    pub rank: Rank,
    caveat: Option<&'static str>,
}

impl Key {
    pub fn is_grave(&self) -> bool {
        !self.is_minor && !self.is_slight
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.is_grave(), self.function) == (other.is_grave(), other.function)
            && self.parts.is_superset(&other.parts)
    }
}

fn rank_of(trace: &Trace) -> Rank {
    let rules = OF_RESULTS.into_iter().fold(trace.rules, |all, one| all.without(one));
    (rules.without(Rule::PrivateHelper).grade(), trace.reading + rules.fine())
}

/// Input is as good as the side that makes more of it shows it to be.
pub fn rank(traces: &[Trace; 2]) -> Rank {
    rank_of(&traces[0]).min(rank_of(&traces[1]))
}

impl<P: Reviser> Candidate<P> {
    pub fn of(
        search: &Search<P>,
        program: &P::Program,
        Compared { traces, divergence }: Compared,
        touched: &[Mark],
        is_example: bool,
    ) -> Option<(Key, Self)> {
        let (divergence, mut rank) = (divergence?, rank(&traces));
        let is_ordinary = |trace: &Trace| rank_of(trace).0 <= Grade::Odd && !is_unusual(trace);
        let caveat = match traces.iter().any(is_ordinary) {
            _ if divergence.caveat.is_some() => divergence.caveat,
            _ if is_example => (rank.0 = rank.0.min(Grade::Flawed), None).1,
            true => None,
            false if rank.0 <= Grade::Nonsense => {
                Some("its input is of another kind than is usual there")
            }
            false => return None,
        };
        // An earlier call may be the one that has changed, where the last only shows what it did.
        let Trace { function, effect, .. } = traces[1];
        let function = effect
            .filter(|one| search.aside.contains(&function) && !search.aside.contains(one))
            .unwrap_or(function);
        let parts = touched.iter().filter(|mark| !mark.is_around).map(|mark| mark.part).collect();
        let is_slight = traces.iter().all(|trace| !trace.succeeded)
            || !is_example && traces.iter().any(|trace| trace.rules.has(Rule::Crash));
        let key = Key {
            is_minor: caveat.is_some(),
            is_slight,
            function,
            aspect: divergence.aspect.clone(),
            parts,
        };
        Some((key, Self { program: program.clone(), divergence, rank, caveat }))
    }
}

impl<P: Reviser> Revision<P> {
    fn holds_change(&self, search: &Search<P>, function: usize) -> bool {
        let Some(span) = &search.executor.function(function).location else { return false };
        let mut parts = self.marks.parts.iter().filter_map(|part| part.sides[1].as_ref());
        parts.any(|(path, lines)| {
            *path == span.path
                && *lines.start() <= span.last_line
                && *lines.end() >= span.first_line
        })
    }

    /// The parts to blame. Where some of a key's make a difference with no others, the rest may be harmless.
    fn suspects<'a>(&'a self, key: &'a Key) -> &'a BTreeSet<usize> {
        let shown = self.found.iter().filter(|(other, all)| other.is_grave() && !all.is_empty());
        let within = shown.map(|(other, _)| &other.parts).filter(|one| one.is_subset(&key.parts));
        within.filter(|one| !one.is_empty()).min_by_key(|one| one.len()).unwrap_or(&key.parts)
    }

    /// Those of the functions that have changed come first, then the plainest.
    fn select(&self, search: &Search<P>) -> Vec<(&Key, &Candidate<P>)> {
        let mut all =
            Vec::from_iter(self.found.iter().filter_map(|(key, all)| Some((key, all.last()?))));
        all.sort_by_cached_key(|(key, one)| {
            (
                key.is_minor,
                key.is_slight,
                one.rank.0 > Grade::Flawed,
                !self.holds_change(search, key.function),
                one.rank,
            )
        });
        let (mut kept, mut explained) = (Vec::<(&Key, &Candidate<P>)>::new(), BTreeSet::new());
        let path = |function: usize| &search.executor.function(function).path;
        for (key, candidate) in all {
            let own = Vec::from_iter(
                kept.iter().filter(|(other, _)| path(other.function) == path(key.function)),
            );
            let is_told =
                |function: &usize| kept.iter().any(|(other, _)| other.function == *function);
            // Whatever is done with a result that differs is likely to differ too.
            let is_echo = search
                .executor
                .called(&candidate.program)
                .iter()
                .any(|one| *one != key.function && is_told(one));
            let unexplained = key.parts.difference(&explained);
            let is_distinct = match &own[..] {
                _ if unexplained.clone().any(|part| self.marks.parts[*part].is_hunk) => true,
                [] if unexplained.count() > 0 && !is_echo => true,
                _ if key.is_minor => kept.is_empty(),
                _ if key.is_slight => kept.iter().all(|(other, _)| !other.is_slight),
                _ if is_echo && !self.holds_change(search, key.function) => false,
                // Those that run through no part of the change are likely to have one cause.
                [] => !key.parts.is_empty() || kept.len() < MOST_OF_ONE,
                [(first, best), ..] => {
                    (*first == kept[0].0 || self.holds_change(search, key.function))
                        && own.len() < MOST_OF_ONE
                        && candidate.rank.0 <= best.rank.0.max(Grade::Flawed)
                        && own.iter().all(|(other, _)| other.aspect != key.aspect)
                }
            };
            let minors = kept.iter().filter(|(other, _)| other.is_minor).count();
            if is_distinct && kept.len() < MOST && (!key.is_minor || minors < MOST_MINOR) {
                explained.extend(&key.parts);
                kept.push((key, candidate));
            }
        }
        kept
    }

    pub async fn shrink(&mut self, search: &mut Search<P>, effort: &Effort) -> Result<()> {
        let mut tried = HashSet::new();
        for _ in 0..SHRINKINGS {
            let chosen = self.select(search).into_iter().map(|(_, one)| one.program.clone());
            let chosen = Vec::from_iter(chosen.filter(|one| tried.insert(hash(one))));
            let Some(studied) =
                effort.stop.run_until_cancelled(search.executor.study(&chosen)).await
            else {
                break;
            };
            let plainer = chosen
                .iter()
                .zip(studied?)
                .flat_map(|(one, (_, notes))| search.executor.shrink(one, &notes, true));
            let mut forms = HashSet::new();
            let plainer = Vec::from_iter(plainer.filter(|one| forms.insert(hash(one))));
            self.compare(search, plainer, effort).await?;
        }
        Ok(())
    }

    /// Those that hold when each runs alone. The second says whether `effort` ended before all had.
    pub async fn conclude(
        &mut self,
        search: &mut Search<P>,
        effort: &Effort,
    ) -> Result<(Vec<Difference>, bool)> {
        let (mut sure, mut is_cut_short) = (HashSet::new(), false);
        for _ in 0..CONFIRMATIONS {
            let open = self
                .select(search)
                .into_iter()
                .filter(|(_, one)| !sure.contains(&hash(&one.program)));
            let (keys, programs): (Vec<_>, Vec<_>) =
                open.map(|(key, one)| (key.clone(), one.program.clone())).unzip();
            // The first are made sure of first, in case the time runs out.
            for (keys, programs) in keys.chunks(4).zip(programs.chunks(4)) {
                let alone = search.executor.compare(&mut self.earlier, programs, Care::Alone);
                let alone = effort.stop.run_until_cancelled(alone).await.transpose()?;
                is_cut_short |= alone.is_none();
                for (key, compared) in keys.iter().zip(alone.unwrap_or_default()) {
                    let Some(all) = self.found.get_mut(key) else { continue };
                    match (compared.and_then(|one| one.divergence), all.last_mut()) {
                        (Some(divergence), Some(last)) => {
                            last.caveat = divergence.caveat.or(last.caveat);
                            last.divergence = divergence;
                            sure.insert(hash(&last.program));
                        }
                        _ => _ = all.pop(),
                    }
                }
            }
        }
        let mut differences = Vec::new();
        for (key, one) in
            self.select(search).into_iter().filter(|(_, one)| sure.contains(&hash(&one.program)))
        {
            let function = search.executor.function(key.function).clone();
            let suspects = self.suspects(key);
            let lines =
                suspects.iter().filter_map(|part| self.marks.parts[*part].sides[1].as_ref());
            let lines = Vec::from_iter(lines.map(|(path, lines)| (path.clone(), *lines.start())));
            let is_inside = |(path, line): &&(String, u32)| {
                function.location.as_ref().is_some_and(|span| span.holds(path, *line))
            };
            let own = function.location.as_ref().map(|span| (span.path.clone(), span.first_line));
            let (path, line) =
                lines.iter().find(is_inside).or(lines.first()).cloned().or(own).unzip();
            let Divergence { before, after, .. } = one.divergence.clone();
            let script = search.executor.script(&one.program).await?;
            if differences.iter().any(|one: &Difference| one.script.call == script.call) {
                continue;
            }
            differences.push(Difference {
                function: function.path,
                script,
                before,
                after,
                path,
                line,
                caveat: one.caveat,
            });
        }
        Ok((differences, is_cut_short))
    }
}
