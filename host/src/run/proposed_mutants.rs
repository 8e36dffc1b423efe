//! Has tests meet the mutants that refiners propose, each written into a copy of the package.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::setup::Setup;
use super::{Machine, Workbench};
use crate::change::Mirror;
use crate::domain::{Event, Mutant, Span, Verdict};
use crate::generate::{Basis, Trail};

/// Each costs a start of the package.
const MOST_OF_A_FUNCTION: usize = 8;

/// The mutant with its place, and the text of its file with it. None if its function lacks the original.
fn applied(mutant: &Mutant, span: &Span, text: &str) -> Option<(Mutant, String)> {
    let offset = |line: u32| -> usize {
        text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum()
    };
    let (start, end) = (
        offset(mutant.range[0].clamp(span.first_line, span.last_line)),
        offset(span.last_line + 1),
    );
    let is_change = !mutant.original.is_empty() && mutant.original != mutant.replacement;
    let at = start + text[start..end].find(&mutant.original).filter(|_| is_change)?;
    let line = text[..at].matches('\n').count() as u32 + 1;
    let placed = Mutant { path: span.path.clone(), range: [line, 0, line, 0], ..mutant.clone() };
    Some((placed, [&text[..at], &mutant.replacement, &text[at + mutant.original.len()..]].concat()))
}

struct Copy<'a> {
    setup: &'a Setup,
    mirror: Mirror,
    machine: Machine,
    sources: BTreeMap<String, String>,
}

impl<'a> Copy<'a> {
    async fn of(setup: &'a Setup) -> Result<Self> {
        let (Workbench { language, cache, .. }, mut machine) =
            (&setup.workbench, setup.machine.clone());
        let shelf = cache.path("compiled/mutants");
        let mirror = Mirror::of(
            &[],
            language.root(),
            &language.folders(),
            &mut machine.grants,
            cache,
            &shelf,
        )
        .await?;
        machine.progress = Arc::new(|_| {});
        Ok(Self { setup, mirror, machine, sources: language.sources() })
    }

    /// The verdict of each test while a file has this text. An error if the package then does not load.
    async fn verdicts(&self, path: &str, text: &str, tests: &[&str]) -> Result<Vec<Verdict>> {
        let file = self.mirror.path(&self.setup.workbench.language.root().join(path));
        let was = std::fs::read(&file)?;
        std::fs::write(&file, text)?;
        let run = async {
            let (path, framework) =
                (self.mirror.package(&self.setup.path)?, self.setup.choices.settings.framework);
            let Workbench { language, .. } =
                Workbench::open(&path, framework, &self.machine).await?;
            language.explore(&self.machine.progress).await?;
            language.expect(tests.iter().copied());
            language.validate_batch(tests).await
        };
        let outcomes = run.await;
        std::fs::write(&file, was)?;
        Ok(outcomes?.into_iter().map(|outcome| outcome.verdict).collect())
    }

    /// The mutant in its place, and the first of the tests that passes without it and fails with it.
    async fn killer(
        &self,
        mutant: &Mutant,
        span: &Span,
        tests: &[&str],
    ) -> Result<(Mutant, Option<usize>)> {
        let usual = self.sources.get(&span.path).context("its file is not among the sources")?;
        let (mutant, text) =
            applied(mutant, span, usual).context("the function has no such code")?;
        let verdicts = self
            .verdicts(&span.path, &text, tests)
            .await
            .context("the package does not load with it")?;
        let Some(first) = verdicts.iter().position(|one| *one >= Verdict::Timeout) else {
            return Ok((mutant, None));
        };
        let control = self.verdicts(&span.path, usual, &tests[first..=first]).await?;
        anyhow::ensure!(control == [Verdict::Passed], "a test fails in the copy without it too");
        Ok((mutant, Some(first)))
    }
}

/// Has each trail's mutants meet the passing tests from its place in `firsts` on, and leaves it
/// those that survive. Gives the trail and the place of each test that has killed one.
async fn meet(
    setup: &Setup,
    trails: &mut [Trail],
    firsts: &[usize],
    stop: &CancellationToken,
) -> Vec<(usize, usize)> {
    let (progress, mut killers) = (&setup.machine.progress, Vec::new());
    let copy = Copy::of(setup).await.inspect_err(|error| {
        progress(Event::Warning(format!("the proposed mutants cannot be tried: {error:#}")))
    });
    for number in 0..trails.len() {
        let (mutants, span) =
            (std::mem::take(&mut trails[number].mutants), trails[number].function.location.clone());
        let Some((copy, span)) = copy.as_ref().ok().zip(span) else { continue };
        let all = trails.iter().enumerate().flat_map(|(trail, Trail { tests, .. })| {
            tests
                .iter()
                .enumerate()
                .skip(firsts[trail])
                .map(move |(place, test)| ((trail, place), test))
        });
        let near =
            all.filter(|(_, test)| test.outcome.keepable() && test.outcome.coverage.enters(&span));
        let (places, tests): (Vec<_>, Vec<_>) =
            near.map(|(place, test)| (place, &*test.source)).unzip();
        let mut alive = Vec::new();
        for mutant in mutants.iter().take(if tests.is_empty() { 0 } else { MOST_OF_A_FUNCTION }) {
            let fate = match stop
                .run_until_cancelled(Box::pin(copy.killer(mutant, &span, &tests)))
                .await
            {
                Some(Ok((_, Some(killer)))) => {
                    (killers.push(places[killer]), "is killed".to_owned()).1
                }
                Some(Ok((placed, None))) => (alive.push(placed), "survives".to_owned()).1,
                Some(Err(error)) => format!("is of no use: {error}"),
                None => "is not tried, since the time ran out".to_owned(),
            };
            progress(Event::Detail(format!(
                "`{}` in place of `{}` {fate}",
                mutant.replacement, mutant.original
            )));
        }
        trails[number].mutants = alive;
    }
    killers
}

pub async fn keep_survivors(setup: &Setup, trails: &mut [Trail], stop: &CancellationToken) {
    meet(setup, trails, &vec![0; trails.len()], stop).await;
}

/// `firsts` has the place in each trail of the first test that came after its mutants were tried.
pub async fn credit_killers(
    setup: &Setup,
    trails: &mut [Trail],
    firsts: &[usize],
    stop: &CancellationToken,
) {
    for (trail, place) in meet(setup, trails, firsts, stop).await {
        let basis = &mut trails[trail].tests[place].basis;
        if *basis == Basis::Expected {
            *basis = Basis::Aimed;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mutant_is_looked_for_in_its_function_from_its_line_on() {
        let span = Span { path: "a.js".into(), first_line: 2, last_line: 3 };
        let at = |line, original: &str| {
            let (original, replacement) = (original.into(), "b".into());
            let mutant =
                Mutant { range: [line, 0, line, 0], original, replacement, ..Mutant::default() };
            applied(&mutant, &span, "a\né a\r\na\nc\n")
                .map(|(placed, text)| (placed.range[0], text))
        };
        assert_eq!(at(0, "a"), Some((2, "a\né b\r\na\nc\n".into())));
        assert_eq!(at(99, "a"), Some((3, "a\né a\r\nb\nc\n".into())));
        assert_eq!([at(0, "c"), at(0, "")], [None, None]);
    }
}
