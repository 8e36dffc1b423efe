//! Runs programs on an earlier revision too, whose tables have the same things in other places.

mod outcome;
mod translate;

use std::collections::HashMap;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::mutate::Operand;
use super::value::{Program, Shape};
use super::worker::Pool;
use super::{Notes, Probe, Ran};
use crate::domain::Clue;
use crate::language::go::Go;
use crate::probe::text::{self, patterns};
use crate::probe::{Author, Care, Compared, Narrator, Place, Reviser, Script};
use translate::Dictionary;

/// The order of a map with two entries changes one time in eight.
const SURE_REPEATS: usize = 60;

pub struct Earlier<'a> {
    probe: Probe<'a>,
    /// By today's number, its own for the same function.
    functions: HashMap<usize, usize>,
    /// By today's package.
    dictionaries: HashMap<usize, Dictionary<'a>>,
}

fn settings(repeats: usize) -> Json {
    json!({ "repeats": repeats, "verbatim": true })
}

impl<'a> Probe<'a> {
    pub fn earlier(&self, probe: Probe<'a>) -> Earlier<'a> {
        let numbers = HashMap::<_, _>::from_iter(
            (0..probe.targets.len()).map(|one| (&probe.function(one).path, one)),
        );
        let functions = (0..self.targets.len())
            .filter_map(|one| Some((one, *numbers.get(&self.function(one).path)?)));
        let dictionaries = self.go.packages.iter().filter_map(|new| {
            let old = probe.go.packages.iter().find(|old| old.path == new.path)?;
            Some((new.number, Dictionary::new(&new.analysis, &old.analysis)))
        });
        Earlier { functions: functions.collect(), dictionaries: dictionaries.collect(), probe }
    }

    /// For each that can be translated: that, and both runs, the earlier first.
    async fn on_both(
        &mut self,
        earlier: &mut Earlier<'a>,
        programs: &[Program],
        care: Care,
    ) -> Result<Vec<Option<(Program, [Ran; 2])>>> {
        let translated = Vec::from_iter(programs.iter().map(|Program { function, call }| {
            let call = earlier.dictionaries.get(&self.targets[*function].0)?.translate(call)?;
            Some(Program { function: *earlier.functions.get(function)?, call })
        }));
        let pairs = translated
            .iter()
            .zip(programs)
            .filter_map(|(old, new)| Some((old.clone()?, new.clone())));
        let (old, new): (Vec<_>, Vec<_>) = pairs.unzip();
        let (old, new) =
            tokio::try_join!(earlier.probe.run_with(&old, care), self.run_with(&new, care))?;
        let mut both = old.into_iter().zip(new);
        Ok(translated.into_iter().map(|old| Some((old?, both.next()?.into()))).collect())
    }

    async fn run_with(&mut self, programs: &[Program], care: Care) -> Result<Vec<Ran>> {
        if care != Care::Alone {
            let repeats = if care == Care::Quick { 1 } else { super::STUDY_REPEATS };
            return self.execute(programs, settings(repeats), None).await;
        }
        let mut all = Vec::new();
        for program in programs.chunks(1) {
            let mut runs = Vec::new();
            for elsewhere in [false, true] {
                let pool = &mut Pool::new(&self.binaries, self.pool.lanes, elsewhere);
                let mut ran = self.execute(program, settings(SURE_REPEATS), Some(pool)).await?;
                // One that has used up its steps may only have a lot to do.
                if ran.iter().any(outcome::is_given_up) {
                    let patient = json!({ "repeats": 1, "verbatim": true, "unbounded": true });
                    ran = self.execute(program, patient, Some(pool)).await?;
                }
                runs.push(ran.pop().flatten());
            }
            all.push(runs.into_iter().reduce(outcome::agreed).flatten());
        }
        Ok(all)
    }
}

fn places(go: &Go, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place> {
    go.packages.iter().flat_map(|package| package.places(is_wanted)).collect()
}

impl Narrator for Probe<'_> {
    fn places(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place> {
        places(self.go, is_wanted)
    }

    async fn script(&mut self, program: &Program) -> Result<Script> {
        Ok(Script { call: self.reproduction(program), imports: String::new() })
    }

    async fn outcomes(&mut self, programs: &[Program]) -> Result<Vec<Option<String>>> {
        Ok(self.execute(programs, settings(1), None).await?.iter().map(outcome::gist).collect())
    }
}

impl<'a> Reviser for Probe<'a> {
    type Earlier = Earlier<'a>;

    fn earlier_places(earlier: &Earlier, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place> {
        places(earlier.probe.go, is_wanted)
    }

    async fn open_earlier(earlier: &mut Earlier<'a>) -> Result<()> {
        earlier.probe.open().await
    }

    async fn compare(
        &mut self,
        earlier: &mut Earlier<'a>,
        programs: &[Program],
        care: Care,
    ) -> Result<Vec<Option<Compared>>> {
        let all = self.on_both(earlier, programs, care).await?;
        let each = programs.iter().zip(all).map(|(program, both)| {
            let (old, runs) = both?;
            let traces = [earlier.probe.trace(&old, &runs[0]), self.trace(program, &runs[1])];
            Some(Compared {
                traces,
                divergence: self.supply(program).divergence(&program.call, &runs),
            })
        });
        Ok(each.collect())
    }

    async fn notes(
        &mut self,
        earlier: &mut Earlier<'a>,
        programs: &[Program],
    ) -> Result<Vec<Notes>> {
        let all = self.on_both(earlier, programs, Care::Quick).await?;
        let each = all.into_iter().map(|both| {
            let replies = both.into_iter().flat_map(|(_, runs)| runs).flatten().flatten();
            let compared =
                replies.flat_map(|reply| reply.operands).filter_map(|words| Operand::pair(&words));
            Notes { compared: compared.collect(), ..Notes::default() }
        });
        Ok(each.collect())
    }

    fn follow(&self, parent: &Program, clue: &Clue, random: &mut Rng) -> Option<Program> {
        let supply = self.supply(parent);
        let piece = match clue {
            Clue::Number(number) if random.bool() => {
                let call = supply.aim_at(&parent.call, *number as i128, random)?;
                return Some(Program { function: parent.function, call: supply.routed(call) });
            }
            Clue::Number(number) => number.to_string(),
            Clue::Text(text) => text.clone(),
            Clue::Pattern(source) => patterns::sample(source, random)?,
        };
        let (mut call, mut turn) = (parent.call.clone(), 0);
        let chosen = random.choice(0..call.texts().count())?;
        call.each_mut(&mut |value| {
            let Shape::Text(old) = &mut value.shape else { return };
            if turn == chosen {
                let whole = random.bool().then(|| piece.clone());
                *old = whole
                    .unwrap_or_else(|| text::put_in(&String::from_utf8_lossy(old), &piece, random))
                    .into();
            }
            turn += 1;
        });
        Some(Program {
            function: parent.function,
            call: supply.routed(supply.within_bounds(call)?),
        })
    }
}
