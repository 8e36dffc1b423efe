//! Runs a test again on machines that might be the user's, and compares what it does there.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Hidden;
use super::variables::{DECOY, Variables, is_switch};
use crate::domain::Coverage;
use crate::language::private::StandIn;
use crate::sandbox::{Policy, Report};

/// What must be as it was in the first run. None of them lets a test do harm.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Same {
    Nothing,
    Result,
    /// The result, and the code that ran.
    Path,
}

/// How one such machine differs from the sandbox.
#[derive(Clone)]
pub struct Variant {
    pub variables: BTreeMap<String, String>,
    pub stand_in: StandIn,
    /// Whether any file that the test looks for is said to be there.
    pub pretend: bool,
    decoys: BTreeMap<PathBuf, String>,
    /// The files that it is about, for a person.
    files: String,
    same: Same,
}

/// What one run showed.
#[derive(Default)]
pub struct Sight {
    /// False if the package did not load.
    pub loaded: bool,
    /// False if it was stopped, so that what it would have gone on to do is not known.
    pub has_ended: bool,
    /// For each case that passed, what tells the code that it ran from any other.
    pub paths: Vec<Option<Vec<u64>>>,
    /// What loading ran. Only the first run needs it.
    pub loading: Coverage,
    pub variables: Variables,
    pub report: Report,
}

impl Default for Variant {
    fn default() -> Self {
        let (variables, decoys, files) = Default::default();
        Self {
            variables,
            stand_in: StandIn::Blank,
            pretend: false,
            decoys,
            files,
            same: Same::Path,
        }
    }
}

impl Variant {
    fn about(&self) -> String {
        let names = Vec::from_iter(self.variables.keys().map(String::as_str));
        match &names[..] {
            [] => self.files.clone(),
            [name] => format!("the variable {name}"),
            _ => format!("one of the variables {}", names[..names.len().min(8)].join(", ")),
        }
    }

    /// Halving pays only where few of many are to blame.
    fn parts(&self) -> Vec<Self> {
        let count = if self.variables.len() > 8 { 2 } else { self.variables.len() };
        let part = |first: usize| {
            let variables = self.variables.clone().into_iter().skip(first).step_by(count).collect();
            Self { variables, ..self.clone() }
        };
        (0..count).filter(|_| count > 1).map(part).collect()
    }
}

impl Hidden<'_> {
    /// The language sets the variables, since some would keep its runtime from starting.
    pub fn policy_for(&self, variant: &Variant) -> Policy {
        let mut policy = Policy { decoys: variant.decoys.clone(), ..self.policy.clone() };
        if variant.stand_in != StandIn::Blank {
            policy.stand_ins = self.private.stand_ins(variant.stand_in);
        }
        policy
    }

    /// For each case of `first`, why it may not be kept. `missed` is whether the test looked for
    /// a file in a way that the sandbox does not report. `own` gives what a case ran, without loading.
    pub async fn vary(
        &self,
        test: &str,
        first: &Sight,
        missed: bool,
        own: impl Fn(usize) -> Coverage,
        run: impl AsyncFn(&Variant) -> Result<Sight>,
    ) -> Result<Vec<Option<String>>> {
        let mut queue = VecDeque::from(self.of_files(&first.report, missed));
        queue.extend(self.of_names(first));
        let mut untried = first.variables.loading.clone();
        untried.retain(|name| queue.iter().any(|one| one.variables.contains_key(name)));
        let mut refusals = self.by_flow(first, own);
        let is_open =
            |(path, refusal): (&Option<_>, &Option<_>)| path.is_some() && refusal.is_none();
        while first.paths.iter().zip(&refusals).any(is_open)
            && let Some(variant) = queue.pop_front()
        {
            let is_known = self.memo.unloadable.borrow().contains(&variant.variables);
            let sight = if is_known { None } else { Some(run(&variant).await?) };
            let Some(sight) = sight.filter(|sight| sight.loaded) else {
                // No machine has such a value, so the run says nothing.
                if !variant.variables.is_empty() {
                    self.memo.unloadable.borrow_mut().insert(variant.variables.clone());
                }
                queue.extend(variant.parts());
                continue;
            };
            untried.retain(|name| !variant.variables.contains_key(name));
            for (case, refusal) in refusals.iter_mut().enumerate() {
                let paths = [first, &sight].map(|one| one.paths.get(case).and_then(Option::as_ref));
                *refusal = refusal.take().or_else(|| self.compare(test, &variant, &sight, paths));
            }
        }
        let unchecked = untried.first().map(|name| {
            format!("it may depend on the variable {name}, and the package loads with no value that was tried; see --allow-env")
        });
        Ok(refusals.into_iter().map(|refusal| refusal.or(unchecked.clone())).collect())
    }

    /// Refuses the cases that use what loading read, whatever they do with it.
    fn by_flow(&self, first: &Sight, own: impl Fn(usize) -> Coverage) -> Vec<Option<String>> {
        let at_load =
            Variables { loading: first.variables.loading.clone(), ..Variables::default() };
        let names = self.names(&at_load).into_iter().filter(|name| !is_switch(name));
        let of_names =
            names.map(|name| (self.flow_of(&name, first), format!("the variable {name}")));
        let files = first.report.missing_at_load.iter().filter(|file| !is_folder(file));
        let of_files = files.filter_map(|file| {
            let name = file.file_name()?.to_str().filter(|name| !name.contains(".env"))?;
            let reads = |line: &str| {
                ['"', '\'', '`'].iter().any(|mark| line.contains(&format!("{name}{mark}")))
            };
            Some((self.flow(name, reads, &first.loading), self.shown(file)))
        });
        let flows = Vec::from_iter(of_names.chain(of_files).filter(|(flow, _)| flow.is_used()));
        let refusal = |case: usize| {
            let own = (first.paths[case].is_some() && !flows.is_empty()).then(|| own(case))?;
            flows.iter().find(|(flow, _)| flow.reaches(&own)).map(|(_, about)| depends_on(about))
        };
        (0..first.paths.len()).map(refusal).collect()
    }

    fn compare(
        &self,
        test: &str,
        variant: &Variant,
        Sight { variables, report, has_ended, .. }: &Sight,
        [before, after]: [Option<&Vec<u64>>; 2],
    ) -> Option<String> {
        let does_harm = report.denied.is_some() || report.stray_write.is_some();
        let differs = match variant.same {
            Same::Nothing => false,
            Same::Result => after.is_none(),
            Same::Path => after != before,
        };
        if variant.same == Same::Nothing && (does_harm || report.started.is_some() || !has_ended) {
            Some("it would touch files that it did not make, if they existed: work in a temporary folder of its own".to_owned())
        } else if does_harm || differs {
            Some(depends_on(&variant.about()))
        } else if variant.same == Same::Nothing {
            None
        } else {
            self.in_run(test, variables, report)
        }
    }

    /// Each round gives every variable its next value.
    fn of_names(&self, first: &Sight) -> Vec<Variant> {
        // What only a dependency reads shows in the result, and timing alone may change a path.
        let is_setting =
            |name: &String| !is_switch(name) && !self.flow_of(name, first).lines.is_empty();
        let (settings, switches): (Vec<_>, Vec<_>) =
            self.names(&first.variables).into_iter().partition(is_setting);
        let mut variants = Vec::new();
        for (names, same) in [(settings, Same::Path), (switches, Same::Result)] {
            let values = Vec::from_iter(names.iter().map(|name| self.values(name, first)));
            for round in 0..values.iter().map(Vec::len).max().unwrap_or(0) {
                let all = names.iter().zip(&values);
                let variables = all
                    .filter_map(|(name, values)| Some((name.clone(), values.get(round)?.clone())));
                let decoy = PathBuf::from(DECOY.trim_start_matches("../"));
                let [text, ..] = self.decoys(&decoy);
                let (variables, decoys) = (variables.collect(), [(decoy, text)].into());
                variants.push(Variant { variables, decoys, same, ..Variant::default() });
            }
        }
        variants
    }

    fn of_files(&self, report: &Report, missed: bool) -> Vec<Variant> {
        let named = |files: &[&PathBuf]| {
            Vec::from_iter(files.iter().take(3).map(|file| self.shown(file))).join(" or ")
        };
        let planted = |files: &[&PathBuf], form: usize| {
            files.iter().map(|&file| (file.clone(), self.decoys(file)[form].clone())).collect()
        };
        let (private, absent): (Vec<_>, Vec<_>) = report
            .missing_at_load
            .iter()
            .partition(|file| self.policy.stand_ins.contains_key(&self.real(file)));
        let mut variants = Vec::new();
        if !private.is_empty() || self.private.has_masked() {
            let files = if private.is_empty() { "a key".to_owned() } else { named(&private) };
            variants.extend([StandIn::Close, StandIn::Contrary].map(|stand_in| {
                let texts = self.private.stand_ins(stand_in);
                let in_work = private.iter().filter(|file| file.is_relative());
                let decoys = in_work
                    .filter_map(|&file| Some((file.clone(), texts.get(&self.real(file))?.clone())));
                let (decoys, files) = (decoys.collect(), files.clone());
                Variant { stand_in, decoys, files, ..Variant::default() }
            }));
        }
        let absent = Vec::from_iter(absent.into_iter().filter(|file| !is_folder(file)));
        variants.extend((0..3).filter(|_| !absent.is_empty()).map(|form| Variant {
            decoys: planted(&absent, form),
            files: named(&absent),
            ..Variant::default()
        }));
        // `remove('build')` does nothing in an empty folder. With the file there, it shows its hand.
        let made_up = Vec::from_iter(&report.missing);
        let forms = if made_up.is_empty() { usize::from(missed) } else { 3 };
        variants.extend((0..forms).map(|form| Variant {
            pretend: true,
            decoys: planted(&made_up, form),
            same: Same::Nothing,
            ..Variant::default()
        }));
        variants
    }
}

fn depends_on(what: &str) -> String {
    format!("it depends on {what}, which the sandbox hides")
}

/// Whether it is one of those that the scratch folder has.
fn is_folder(path: &Path) -> bool {
    path.iter().count() == 1
}
