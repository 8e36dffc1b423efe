//! Takes programs from other people's code and from earlier runs, and makes tests of them.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::encode::Look;
use super::mutants::Mutants;
use super::observation::Observation;
use super::outside::Act;
use super::program::{Program, Step};
use super::table::Row;
use super::value::Value;
use super::worker::{Pool, Reload};
use super::{Notes, Probe};
use crate::domain::{Coverage, Function};
use crate::probe::{Author, Commission, Executor, Gaps, Lanes};

/// A package that takes longer, as with a page around it, would use up a short time limit.
const SLOW_LOAD: Duration = Duration::from_millis(500);

/// So many examples, and as many new programs, run before the examples are read for good, to find the methods that they call.
const MOST_TRIALS: usize = 60;

pub const FRESH_WORDS: [&str; 12] = [
    "gizmo", "widget", "sprocket", "gadget", "doodad", "trinket", "gimbal", "grommet", "tappet",
    "spigot", "gasket", "ratchet",
];

/// A program's test.
pub struct Draft {
    source: String,
    /// The same as a row of a table, if it can be one.
    row: Option<Row>,
}

impl Probe<'_> {
    /// What each program does alike in another order, twice over, and elsewhere.
    async fn steady(&mut self, programs: &[(Program, &Notes)]) -> Result<Vec<Option<Observation>>> {
        let times = |notes: &Notes| if notes.varies { 6 } else { 2 };
        let mut order =
            Vec::from_iter((0..programs.len()).flat_map(|one| vec![one; times(programs[one].1)]));
        let mut agreed: Vec<Option<Option<Observation>>> = vec![None; programs.len()];
        let writes = |one: &usize| programs[*one].0.0.iter().any(Step::writes);
        for elsewhere in [false, true] {
            // There a server keeps what requests have made, for the others to meet.
            order.sort_by_key(|one| elsewhere && !writes(one));
            let mut met = HashSet::new();
            let encode =
                |&one: &usize| self.known.encode(&programs[one].0, Look::Close, String::new);
            let encoded = Vec::from_iter(order.iter().map(encode));
            let mut worker =
                Pool::new(self.js, &self.job(elsewhere), Lanes { count: 1, ..self.lanes });
            let runs = worker.run(&mut self.ledger, &encoded, Reload::Never).await?;
            for (&one, ran) in order.iter().zip(runs) {
                let seen = ran.ok().filter(|ran| ran.fault.is_none()).and_then(|ran| ran.seen);
                // No suite makes the same thing twice, so a server may well refuse that.
                let status = |seen: &Observation| seen.sight().status();
                let before = agreed[one].iter().flatten().find_map(status);
                if elsewhere
                    && !met.insert(one)
                    && writes(&one)
                    && seen.as_deref().and_then(status) != before
                {
                    continue;
                }
                agreed[one] = Some(match (agreed[one].take(), seen) {
                    (None, seen) => seen.map(|seen| *seen),
                    (Some(Some(before)), Some(seen))
                        if programs[one].1.varies
                            || elsewhere && before.has_date()
                            || before.is_like(&seen) =>
                    {
                        before.and(&seen)
                    }
                    _ => None,
                });
            }
            order.reverse();
        }
        // What one showed at first may have been a matter of timing.
        let still_tells = |(seen, (_, notes)): (Option<Option<Observation>>, &(_, &Notes))| {
            let mut seen = seen.flatten().filter(|seen| !seen.is_silent() || notes.is_opaque)?;
            if let Some((sight, first)) = seen.outside.as_mut().zip(notes.staged.as_ref()) {
                sight.stressed = first.sight().stressed.clone();
            }
            Some(seen)
        };
        Ok(agreed.into_iter().zip(programs).map(still_tells).collect())
    }
}

impl<'js> Author for Probe<'js> {
    type Mutants = Mutants<'js>;
    type Draft = Draft;

    fn mutants(&self) -> Mutants<'js> {
        Mutants::new(self.js, self.job(false), self.lanes)
    }

    fn function(&self, number: usize) -> &Function {
        let targets = &self.known.targets;
        &targets[targets[number].maker.unwrap_or(number)].function
    }

    fn group(&self, number: usize) -> Option<&str> {
        let target = &self.known.targets[number];
        target.maker.map(|_| target.function.title.as_str())
    }

    async fn open(&mut self) -> Result<()> {
        if self.js.load_time() > SLOW_LOAD {
            self.workers.open(&mut self.ledger).await
        } else {
            Ok(())
        }
    }

    async fn examples(&mut self) -> Result<Vec<Program>> {
        let (pages, listed) = (std::mem::take(&mut self.unread), self.functions());
        let (programs, mut callees) = (self.known.study(&pages), HashSet::new());
        let random = &mut Rng::with_seed(0);
        let mut firsts = programs.clone();
        firsts.sort_by_cached_key(|one| !callees.insert(one.last().callee.clone()));
        let made = (0..2 * listed).filter_map(|turn| self.generate(turn / 2, random));
        let servers = (0..listed).filter(|&one| self.known.targets[one].act == Some(Act::Server));
        let servers = servers.filter(|&one| self.is_wanted(one)).map(Program::of_server);
        let made = Vec::from_iter(servers.chain(made.take(MOST_TRIALS)));
        firsts.truncate(MOST_TRIALS);
        let ran = self.execute(&firsts, Look::Record).await?;
        let tried = self.execute(&made, Look::Trial).await?;
        // To name a server reaches no code, so the search would never look at it.
        for (program, (trace, notes)) in made.iter().zip(tried) {
            if program.last().act() == Some(Act::Server) {
                self.learn(program, &trace, &notes);
            }
        }
        let programs = if self.functions() > listed { self.known.study(&pages) } else { programs };
        let fine = ran.into_iter().filter(|(trace, _)| trace.succeeded);
        let inner = self.replay(&Vec::from_iter(fine.flat_map(|(_, notes)| notes.calls))).await?;
        Ok([programs, inner].concat())
    }

    fn read<'a>(
        &mut self,
        pieces: impl Iterator<Item = (&'a str, &'a str)>,
        _: Gaps,
    ) -> Vec<Program> {
        let paths = self.known.targets.iter().map(|target| target.function.path.as_str());
        let numbers = HashMap::<_, _>::from_iter(paths.zip(0..));
        pieces
            .filter_map(|(path, code)| Some(self.known.programs_in(code, *numbers.get(path)?)))
            .flatten()
            .collect()
    }

    fn save(&self, programs: &[&Program]) -> Json {
        let paths = self.known.targets.iter().map(|target| &target.function.path);
        json!([Vec::from_iter(paths), programs])
    }

    fn restore(&self, saved: Json) -> Vec<Program> {
        let (paths, programs): (Vec<String>, Vec<Program>) =
            serde_json::from_value(saved).unwrap_or_default();
        let targets = self.known.targets.iter().enumerate();
        let callable = targets.filter(|(_, one)| one.role != crate::probe::Role::Excluded);
        let numbers =
            HashMap::<_, _>::from_iter(callable.map(|(at, one)| (&one.function.path, at)));
        let number = |old: usize| numbers.get(paths.get(old)?).copied();
        programs.into_iter().filter_map(|one| self.known.fit(one.retargeted(number)?)).collect()
    }

    fn coverage(&self, goals: impl Iterator<Item = u32>) -> Coverage {
        self.js.coverage([&self.ledger.counts(goals.chain(self.ledger.goals.free.iter().copied()))])
    }

    fn called(&self, program: &Program) -> Vec<usize> {
        // A framework may call any of these for it.
        let targets = self.known.targets.iter().enumerate();
        let framed = targets
            .filter(|(_, one)| program.is_staged() && one.function.facts.contains_key("js/role"));
        program.0.iter().filter_map(Step::target).chain(framed.map(|(number, _)| number)).collect()
    }

    async fn tests(&mut self, all: &[Commission<'_, Self>]) -> Result<Vec<Option<(usize, Draft)>>> {
        let named = Vec::from_iter(all.iter().map(|(program, notes, _)| {
            let word = FRESH_WORDS[self.words_taken % FRESH_WORDS.len()];
            self.words_taken += usize::from(program.has(Value::is_fresh));
            (program.with_fresh(word), *notes)
        }));
        let (seen, esm) = (self.steady(&named).await?, self.js.package.style.esm);
        let tests = all
            .iter()
            .zip(&seen)
            .map(|((program, notes, _), seen)| (*program, *notes, seen.as_ref()));
        let contrasts = self.contrasts(&Vec::from_iter(tests));
        let mut titles = HashSet::new();
        let each = all.iter().zip(named).zip(seen.iter().zip(contrasts));
        let drafts = each.map(|(((program, notes, proofs), (named, _)), (seen, contrast))| {
            // A proof holds the word that its own run used.
            let proofs = if **program == named { &proofs[..] } else { &[] };
            let seen = seen.as_ref()?;
            let mut choices = self.known.titles(&named, seen, &contrast);
            let is_free = |title: &String| titles.insert((contrast.function, title.clone()));
            let title = choices.swap_remove(choices.iter().position(is_free).unwrap_or(0));
            let case = self.known.case(&title, &named, notes, seen, proofs, &contrast)?;
            let source = self.known.with_imports(&case, esm);
            Some((contrast.function, Draft { source, row: self.known.row(program, seen, proofs) }))
        });
        Ok(drafts.collect())
    }

    async fn breaking_types(&self, programs: &[&Program]) -> Result<Vec<bool>> {
        self.refused_by_checker(programs).await
    }

    fn source(draft: &Draft) -> &str {
        &draft.source
    }

    fn tables(&self, drafts: Vec<(usize, &Draft)>) -> Vec<(Vec<usize>, String)> {
        let rows = drafts.into_iter().filter_map(|(key, draft)| Some((key, draft.row.as_ref()?)));
        self.known.tables(rows.collect(), self.js.package.style.esm)
    }

    fn reproduction(&self, program: &Program) -> String {
        self.known.reproduction(program)
    }

    fn result(notes: &Notes) -> Option<String> {
        notes.result.clone()
    }

    fn working_call(&self, program: &Program, notes: &Notes) -> String {
        if let Some(case) = notes.staged.as_ref().and_then(|seen| {
            self.known.case("works", program, notes, seen, &[], &Default::default())
        }) {
            return case;
        }
        let result = notes.result.as_ref().map(|result| format!(" // gives {result}"));
        format!("{};{}", self.reproduction(program), result.unwrap_or_default())
    }
}
