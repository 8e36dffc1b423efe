//! The results document that collectors get. `docs/schemas/results.json` describes it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::drafts::{Draft, Entry};
use super::results::{Ledger, Percentages, Summary, VERSION};
use super::setup::Setup;
use crate::domain::Coverage;

/// By file, the counters above zero as runs, such as "0-4 7". They are numbered as in `whole`.
fn reached(own: &Coverage, whole: &Coverage) -> BTreeMap<String, String> {
    let files = own
        .0
        .iter()
        .filter(|(path, file)| whole.0.get(*path).is_some_and(|known| known.shape == file.shape));
    let runs = files.map(|(path, file)| {
        let numbers =
            Vec::from_iter((0..file.counts.len()).filter(|&number| file.counts[number] > 0));
        let runs = numbers.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        (path.clone(), Vec::from_iter(runs).join(" "))
    });
    runs.filter(|(_, runs)| !runs.is_empty()).collect()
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
                let outcome = &test.outcome;
                tests.push(json!({
                    "id": tests.len(), "function": path, "prompts": test.prompts.iter().map(|prompt| first_prompt + prompt).collect::<Vec<_>>(),
                    "source": test.source, "basis": test.basis.name(), "verdict": outcome.verdict, "failure": outcome.failure,
                    "coverage": outcome.keepable().then(|| Percentages::of(&outcome.coverage)), "added": self.written.contains(test.source.as_str()),
                    "reached": reached(&outcome.coverage, coverage),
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
        let places = coverage.0.iter().map(|(path, file)| (path, &file.shape));
        json!({
            "version": VERSION, "summary": summary, "functions": functions, "prompts": prompts,
            "tests": tests, "coverage": coverage, "places": BTreeMap::from_iter(places), "mutants": mutants,
            "suite": Vec::from_iter(suite), "language": language.dialect().language, "modelContinues": setup.choices.spec.continues(),
        })
    }
}
