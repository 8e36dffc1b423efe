//! Runs programs on an earlier revision too. They are the same text there, under the same names.

mod outcome;
mod script;
mod values;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use fastrand::Rng;

use super::author::FRESH_WORDS;
use super::encode::Look;
use super::generate::Generator;
use super::hints::Hint;
use super::ledger::Ledger;
use super::program::Program;
use super::value::Value;
use super::worker::{Pool, Ran, Reload};
use super::{Notes, Probe, mutate};
use crate::domain::{Clue, Function};
use crate::language::js::JavaScript;
use crate::language::js::imports::Import;
use crate::language::js::outline::function_ranges;
use crate::probe::text::{self, patterns};
use crate::probe::{Author, Care, Compared, Hunter, Lanes, Place, Reviser, Trace};
use outcome::Outcome;

/// How often a program runs beside its run on a load of its own.
const REPEATS: usize = 3;

pub struct Earlier<'a> {
    js: &'a JavaScript,
    ledger: Ledger,
    /// The paths of today's functions that it has too.
    shared: HashSet<String>,
    /// Here and elsewhere: a worker for it, and one for today's code that gets the same programs.
    workers: [[Pool<'a>; 2]; 2],
}

impl<'a> Probe<'a> {
    /// `moved` gives the earlier path of each function that had another.
    pub fn earlier(&self, js: &'a JavaScript, moved: &HashMap<String, String>) -> Earlier<'a> {
        let (old, new) = (js.surface(), self.js.surface());
        let import_of = |function: &Function, ours: &Import| {
            let (import, code) =
                old.routes.get(moved.get(&function.path).unwrap_or(&function.path))?;
            let (own_import, own_code) = new.routes.get(&function.path)?;
            let rest = |code: &str, import: &Import| code.replacen(&import.local, "", 1);
            (rest(code, import) == rest(own_code, own_import))
                .then(|| Import { local: ours.local.clone(), ..import.clone() })
        };
        let (mut shared, mut imports) = (HashSet::new(), HashMap::new());
        for target in &self.known.targets {
            if let Some(import) = import_of(&target.function, &target.import)
                && *imports.entry(import.local.clone()).or_insert(import.clone()) == import
            {
                shared.insert(target.function.path.clone());
            }
        }
        let workers = [false, true].map(|elsewhere| {
            let theirs = js.probe_job(&self.known, &self.manual, imports.values(), elsewhere);
            [(js, theirs), (self.js, self.job(elsewhere))].map(|(js, mut job)| {
                (job["hidden"], job["thorough"]) = (serde_json::json!(new.private), true.into());
                Pool::new(js, &job, Lanes { count: 1, ..self.lanes })
            })
        });
        Earlier { js, ledger: Ledger::default(), shared, workers }
    }

    fn is_shared(&self, earlier: &Earlier, program: &Program) -> bool {
        let mut targets = program.0.iter().filter_map(|step| step.target());
        targets.all(|one| self.is_adopted(one) || earlier.shared.contains(&self.function(one).path))
    }

    /// Whether only a call has shown it, so that only a call can say if the earlier code has it.
    fn is_adopted(&self, target: usize) -> bool {
        self.known.adopted.values().any(|one| *one == Some(target))
    }

    /// The earlier side's runs first.
    async fn on_both(
        &mut self,
        earlier: &mut Earlier<'_>,
        programs: &[&Program],
        (look, reload): (Look, Reload),
        elsewhere: bool,
    ) -> Result<Vec<[Ran; 2]>> {
        let encoded = programs.iter().map(|program| match look {
            Look::Observe => self.encode(program),
            _ => self.known.encode(program, look, || FRESH_WORDS[0].into()),
        });
        let encoded = Vec::from_iter(encoded);
        let [old, new] = &mut earlier.workers[usize::from(elsewhere)];
        let (old, new) = tokio::try_join!(
            old.run(&mut earlier.ledger, &encoded, reload),
            new.run(&mut self.ledger, &encoded, reload)
        )?;
        Ok(old.into_iter().zip(new).map(Into::into).collect())
    }

    fn trace_of(&self, program: &Program, ran: &Ran) -> Trace {
        match ran {
            Ok(reply) => self.known.judge(program, reply, &[]),
            Err(_) => self.known.unfinished(program),
        }
    }

    /// For each, what its runs in one place agree on.
    async fn steady_outcomes(
        &mut self,
        earlier: &mut Earlier<'_>,
        programs: &[&Program],
        elsewhere: bool,
    ) -> Result<Vec<Option<[Outcome; 2]>>> {
        let mut all = Vec::new();
        for program in programs {
            let first = self
                .on_both(earlier, &[program], (Look::Patient, Reload::Never), elsewhere)
                .await?;
            let mut agreed =
                first.into_iter().next().and_then(|ran| self.outcomes_of(program, ran));
            for _ in 1..REPEATS {
                // One that does not end has had its time.
                if agreed.as_ref().is_none_or(|both| both.iter().any(Outcome::is_endless)) {
                    break;
                }
                let again = self
                    .on_both(earlier, &[program], (Look::Patient, Reload::Never), elsewhere)
                    .await?;
                let again = again.into_iter().next().and_then(|ran| self.outcomes_of(program, ran));
                agreed =
                    agreed.zip(again).and_then(|([a, b], [c, d])| Some([a.and(&c)?, b.and(&d)?]));
                if agreed.as_ref().is_some_and(|both| both.iter().all(|one| !one.varies)) {
                    break;
                }
            }
            all.push(agreed);
        }
        Ok(all)
    }

    fn outcomes_of(&self, program: &Program, [old, new]: [Ran; 2]) -> Option<[Outcome; 2]> {
        let (old, new) = (Outcome::of(old)?, Outcome::of(new)?);
        // A method that only a call shows may be new, which changes nothing that was there.
        let is_new = program.last().target().is_none_or(|one| self.is_adopted(one))
            && old.lacks_method(program.last());
        (!is_new).then_some([old, new])
    }
}

fn places(js: &JavaScript, ledger: &Ledger, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place> {
    let (compiled, mut all) = (js.compiled.borrow(), Vec::new());
    let mut functions = HashMap::new();
    for (file, first) in ledger.files() {
        let Some(file) = compiled.get(file).and_then(|slot| slot.get()) else { continue };
        let wanted = Vec::from_iter(file.sources().filter(|path| is_wanted(path)));
        let counters = file.counters().filter(|(_, (path, _), _)| wanted.contains(&path));
        all.extend(counters.filter_map(|(place, (path, shape), counter)| {
            let (mut range, is_function) = shape.place(counter)?;
            // The counter of a function has only the place of its name.
            if is_function {
                let known = functions.entry(path.clone());
                let known = known.or_insert_with(|| function_ranges(&js.package.root.join(path)));
                let start = [range[0], range[1]];
                let around =
                    known.iter().filter(|one| one[..2] <= start[..] && start[..] <= one[2..]);
                range = around.max().copied().unwrap_or(range);
            }
            Some(Place { goal: first + place, path: path.clone(), range, is_function })
        }));
    }
    all
}

impl<'a> Reviser for Probe<'a> {
    type Earlier = Earlier<'a>;

    fn earlier_places(earlier: &Earlier, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place> {
        places(earlier.js, &earlier.ledger, is_wanted)
    }

    async fn open_earlier(earlier: &mut Earlier<'a>) -> Result<()> {
        earlier.workers[0][0].open(&mut earlier.ledger).await
    }

    async fn compare(
        &mut self,
        earlier: &mut Earlier<'a>,
        programs: &[Program],
        care: Care,
    ) -> Result<Vec<Option<Compared>>> {
        let are_shared = Vec::from_iter(programs.iter().map(|one| self.is_shared(earlier, one)));
        let shared = Vec::from_iter(
            programs.iter().zip(&are_shared).filter(|(_, is)| **is).map(|(one, _)| one),
        );
        let reload = if care == Care::Again { Reload::Always } else { Reload::Never };
        let mut all = Vec::new();
        for (program, ran) in
            shared.iter().zip(self.on_both(earlier, &shared, (Look::Observe, reload), false).await?)
        {
            let traces = ran.each_ref().map(|one| self.trace_of(program, one));
            let divergence = self
                .outcomes_of(program, ran)
                .and_then(|both| self.known.divergence(program, &both));
            all.push(Compared { traces, divergence });
        }
        if care == Care::Alone {
            let here = self.steady_outcomes(earlier, &shared, false).await?;
            let there = self.steady_outcomes(earlier, &shared, true).await?;
            for ((compared, program), both) in
                all.iter_mut().zip(&shared).zip(here.into_iter().zip(there))
            {
                let (Some(here), Some(there)) = both else {
                    compared.divergence = None;
                    continue;
                };
                // A zone or a date may show in a result, as long as the two differ in any. A framework
                // draws numbers that we cannot tell from the package's, so there only what stays counts.
                let both = match program.is_staged() {
                    true => here[0].and(&there[0]).zip(here[1].and(&there[1])).map(Into::into),
                    false
                        if (0..2).any(|at| here[at].is_placed && !here[at].is_same(&there[at])) =>
                    {
                        None
                    }
                    false => self.known.divergence(program, &there).map(|_| here),
                };
                compared.divergence = both.and_then(|both| self.known.divergence(program, &both));
            }
        }
        let mut all = all.into_iter();
        Ok(are_shared
            .into_iter()
            .map(|is_shared| is_shared.then(|| all.next()).flatten())
            .collect())
    }

    async fn notes(
        &mut self,
        earlier: &mut Earlier<'a>,
        programs: &[Program],
    ) -> Result<Vec<Notes>> {
        let ran = self
            .on_both(earlier, &Vec::from_iter(programs), (Look::Trial, Reload::Never), false)
            .await?;
        let each = programs.iter().zip(ran).map(|(program, [old, new])| {
            let mut notes = new
                .map(|reply| self.conclude(program, reply, Default::default()).1)
                .unwrap_or_default();
            notes.hints.extend(
                old.ok().and_then(|reply| reply.close).into_iter().flat_map(|close| close.hints),
            );
            notes
        });
        Ok(each.collect())
    }

    fn follow(&self, parent: &Program, clue: &Clue, random: &mut Rng) -> Option<Program> {
        let piece = match clue {
            Clue::Text(text) => text.clone(),
            Clue::Pattern(source) => patterns::sample(source, random)?,
            Clue::Number(number) => number.to_string(),
        };
        let texts = parent
            .sites()
            .into_iter()
            .filter_map(|(site, value)| Some((site, value.as_text()?.clone())));
        let child = match random.choice(Vec::from_iter(texts)).filter(|_| random.u8(..3) > 0) {
            Some((site, _)) if random.bool() && !matches!(clue, Clue::Number(_)) => {
                parent.with(&site, Value::text(&piece))
            }
            Some((site, old)) => {
                parent.with(&site, Value::text(&text::put_in(&old, &piece, random)))
            }
            None => {
                let (hint, function) = (
                    Hint::of_clue(clue, random),
                    Some(self.known.subject(parent, parent.0.len() - 1)),
                );
                Generator { known: &self.known, function, random }.follow(parent, &hint)?
            }
        };
        self.known.fit(mutate::bounded_example(child)?)
    }
}
