//! The results document that collectors get. `docs/schemas/results.json` describes it.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::results::{Ledger, Percentages, Summary, VERSION};
use super::setup::Setup;
use crate::change::folder_in_repository;
use crate::domain::Coverage;
use crate::suite::drafts::{Draft, Entry};

/// By file, some counters as runs, such as "0-4 7".
type Reached<'a> = BTreeMap<&'a str, String>;

/// Only files whose counters are numbered as in `whole` are told of.
fn reached<'a>(
    files: impl Iterator<Item = (&'a str, Vec<usize>)>,
    own: &Coverage,
    whole: &Coverage,
) -> Reached<'a> {
    let files = files.filter(|(path, all)| !all.is_empty() && whole.shape(path) == own.shape(path));
    let runs = files.map(|(path, numbers)| {
        let runs = numbers.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        (path, Vec::from_iter(runs).join(" "))
    });
    runs.collect()
}

/// What loading reached, told once for all the tests that loaded the same code.
#[derive(Default)]
struct Loads<'a> {
    all: Vec<Reached<'a>>,
    by_base: HashMap<usize, Option<usize>>,
}

impl<'a> Loads<'a> {
    fn number(&mut self, own: &'a Coverage, whole: &Coverage) -> Option<usize> {
        *self.by_base.entry(own.base_id()).or_insert_with(|| {
            let load = reached(own.reached_by_base(), own, whole);
            if !load.is_empty() && !self.all.contains(&load) {
                self.all.push(load.clone());
            }
            self.all.iter().position(|known| *known == load)
        })
    }
}

impl Ledger<'_> {
    /// Prompts and tests are numbered from 0 through the whole document.
    pub fn document(
        &self,
        setup: &Setup,
        summary: &Summary,
        coverage: &Coverage,
        drafts: &[Draft],
    ) -> Value {
        let (mut functions, mut prompts, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        let mut loads = Loads::default();
        for trail in self.trails {
            let (first_prompt, first_test, path) =
                (prompts.len(), tests.len(), &trail.function.path);
            let mut function = json!(trail.function);
            function["call"] = json!(trail.function.call);
            function["opening"] = json!(trail.function.opening);
            function["kept"] = json!(self.counts.get(trail.function.title.as_str()).unwrap_or(&0));
            function["untested"] = json!(self.why_untested(trail));
            functions.push(function);
            for asked in &trail.prompts {
                let provenance = asked.origins.iter().map(|origin| {
                    let (prompt, test) = origin.parent.map(|(prompt, test)| (first_prompt + prompt, first_test + test)).unzip();
                    json!({ "prompt": prompt, "test": test, "refiner": origin.lineage.last(), "lineage": origin.lineage })
                });
                prompts.push(json!({
                    "id": prompts.len(), "function": path, "temperature": asked.temperature, "messages": asked.messages,
                    "template": asked.template, "sections": asked.sections, "evidence": asked.evidence,
                    "provenance": provenance.collect::<Vec<_>>(), "completions": asked.answers,
                }));
            }
            for test in &trail.tests {
                let (outcome, own) = (&test.outcome, &test.outcome.coverage);
                tests.push(json!({
                    "id": tests.len(), "function": path, "prompts": test.prompts.iter().map(|prompt| first_prompt + prompt).collect::<Vec<_>>(),
                    "source": test.source, "basis": test.basis.name(), "verdict": outcome.verdict, "failure": outcome.failure,
                    "coverage": outcome.keepable().then(|| Percentages::of(own)), "added": self.written.contains(test.source.as_str()),
                    "load": loads.number(own, coverage), "reached": reached(own.reached_beyond_base(), own, coverage),
                }));
            }
        }
        let mutants = summary.mutation.as_ref().map_or(&[][..], |mutation| &mutation.all);
        let language = &setup.workbench.language;
        let suite = drafts.iter().flat_map(|draft| {
            let titles = draft.tests.iter().zip(language.draft(&draft.path, &draft.placed()).titles);
            titles.map(|(Entry { test, is_new, .. }, title)| {
                let title = title.strip_prefix(&test.group).unwrap_or(&title).trim_start();
                json!({ "file": language.relative(&draft.path), "group": test.group, "title": title, "new": is_new })
            })
        });
        json!({
            "version": VERSION, "summary": summary, "folder": folder_in_repository(language.root()),
            "functions": functions, "prompts": prompts,
            "tests": tests, "loads": loads.all, "coverage": coverage, "places": BTreeMap::from_iter(coverage.shapes()), "mutants": mutants,
            "suite": Vec::from_iter(suite), "language": language.dialect().language, "modelContinues": setup.choices.spec.continues(),
        })
    }
}
