//! The built-in evaluators that need only what a step has left.

use std::collections::BTreeMap;

use serde_json::Value;

use super::format::{Expect, Figure, Glob};
use super::workspace::{Snapshot, Tag};
use crate::domain::text::decode;

/// Its key in `expect`, its score, and what it found.
pub type Check = (&'static str, f64, String);

pub struct Seen<'a> {
    pub exit: i32,
    pub changes: &'a BTreeMap<&'a str, Tag>,
    pub files: &'a Snapshot,
    /// Null unless the step generated.
    pub results: &'a Value,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn check(key: &'static str, fault: Option<String>) -> Check {
    (key, f64::from(fault.is_none()), fault.unwrap_or_default())
}

/// Stored answers count, so that a replay gives the same.
pub fn figures(results: &Value) -> BTreeMap<Figure, f64> {
    let (summary, answers) = (&results["summary"], || {
        items(&results["prompts"]).flat_map(|one| items(&one["completions"]))
    });
    let sum = |key: &str| {
        answers().filter_map(|answer| answer[key].as_f64()).reduce(|sum, one| sum + one)
    };
    let all = [
        (Figure::Statements, summary["coverage"]["statements"].as_f64()),
        (Figure::Branches, summary["coverage"]["branches"].as_f64()),
        (Figure::Mutation, summary["mutation"]["score"].as_f64()),
        (Figure::Tests, summary["tests"]["kept"].as_f64()),
        (Figure::Requests, Some(answers().count() as f64)),
        (
            Figure::Tokens,
            Some(sum("inputTokens").unwrap_or(0.0) + sum("outputTokens").unwrap_or(0.0)),
        ),
        (Figure::Cost, sum("cost").or(answers().next().is_none().then_some(0.0))),
        (Figure::Seconds, summary["seconds"].as_f64()),
    ];
    all.into_iter()
        .filter(|_| !summary.is_null())
        .filter_map(|(figure, value)| Some((figure, value?)))
        .collect()
}

impl Seen<'_> {
    pub fn checks(&self, expect: &Expect) -> Vec<Check> {
        let exit = (self.exit != expect.exit)
            .then(|| format!("it exited with {}, not {}", self.exit, expect.exit));
        [
            vec![check("exit", exit)],
            self.of_files(expect),
            self.of_texts(expect),
            self.of_results(expect),
        ]
        .concat()
    }

    fn of_files(&self, expect: &Expect) -> Vec<Check> {
        let mut checks = Vec::new();
        for (key, globs, tag) in
            [("created", &expect.created, Tag::Created), ("changed", &expect.changed, Tag::Changed)]
        {
            let has = |glob: &Glob| {
                self.changes.iter().any(|(path, own)| *own == tag && glob.holds(path))
            };
            checks.extend(globs.iter().map(|glob| {
                check(key, (!has(glob)).then(|| format!("no file {} was {key}", glob.text())))
            }));
        }
        let touched = |is_wrong: &dyn Fn(&str) -> bool| {
            self.changes
                .keys()
                .find(|path| is_wrong(path))
                .map(|path| format!("{path} was touched"))
        };
        for glob in &expect.untouched {
            let is_there = self.files.keys().any(|path| glob.holds(path));
            let fault = touched(&|path| glob.holds(path))
                .or((!is_there).then(|| format!("there is no file {}", glob.text())));
            checks.push(check("untouched", fault));
        }
        let only = expect.only_changed.iter();
        checks.extend(only.map(|globs| {
            check("only-changed", touched(&|path| !globs.iter().any(|glob| glob.holds(path))))
        }));
        checks
    }

    fn of_texts(&self, expect: &Expect) -> Vec<Check> {
        let tests = self
            .files
            .values()
            .map(|bytes| decode(bytes))
            .filter(|text| crate::domain::text::is_marked(text));
        let messages =
            items(&self.results["prompts"]).flat_map(|prompt| items(&prompt["messages"]));
        let (tests, prompts) = (
            Vec::from_iter(tests),
            Vec::from_iter(messages.filter_map(|one| Some(one["text"].as_str()?.to_owned()))),
        );
        let rules = [
            ("tests-contain", &expect.tests_contain, &tests, "no test"),
            ("tests-lack", &expect.tests_lack, &tests, "a test"),
            ("prompts-contain", &expect.prompts_contain, &prompts, "no prompt"),
            ("prompts-lack", &expect.prompts_lack, &prompts, "a prompt"),
        ];
        let checks = rules.into_iter().flat_map(|(key, parts, texts, which)| {
            let is_wrong = move |part: &String| {
                texts.iter().any(|text| text.contains(part)) == key.ends_with("lack")
            };
            parts.iter().map(move |part| {
                check(key, is_wrong(part).then(|| format!("{which} contains `{part}`")))
            })
        });
        checks.collect()
    }

    fn of_results(&self, expect: &Expect) -> Vec<Check> {
        let (summary, figures, mut checks) =
            (&self.results["summary"], figures(self.results), Vec::new());
        for (key, names, wanted) in [
            ("refiners-fired", &expect.refiners_fired, true),
            ("refiners-idle", &expect.refiners_idle, false),
        ] {
            checks.extend(names.iter().map(|name| {
                check(
                    key,
                    match items(&summary["plugins"]).find(|plugin| plugin["name"] == *name) {
                        None => Some(format!("`{name}` is not in use")),
                        Some(plugin) => ((plugin["proposed"] != 0) != wanted)
                            .then(|| format!("`{name}` proposed {} prompts", plugin["proposed"])),
                    },
                )
            }));
        }
        if let Some(globs) = &expect.findings {
            let found = Vec::from_iter(
                items(&summary["findings"]).filter_map(|one| one["function"].as_str()),
            );
            let missing = globs.iter().find(|glob| !found.iter().any(|path| glob.holds(path)));
            let stray = found.iter().find(|path| !globs.iter().any(|glob| glob.holds(path)));
            let missing = missing.map(|glob| format!("there is none for {}", glob.text()));
            checks.push(check(
                "findings",
                missing.or(stray.map(|path| format!("there is one for {path}"))),
            ));
        }
        let told = |figure: &Figure| {
            figures
                .get(figure)
                .map_or(format!("{figure} is not known"), |value| format!("{figure} is {value}"))
        };
        for (key, bounds, sign) in
            [("at-least", &expect.at_least, 1.0), ("at-most", &expect.at_most, -1.0)]
        {
            checks.extend(bounds.iter().map(|(figure, bound)| {
                let holds = figures.get(figure).is_some_and(|value| sign * (value - bound) >= 0.0);
                check(key, (!holds).then(|| format!("{}, and the bound is {bound}", told(figure))))
            }));
        }
        checks.extend(
            expect
                .score
                .iter()
                .map(|figure| ("score", figures.get(figure).unwrap_or(&0.0) / 100.0, told(figure))),
        );
        checks
    }
}
