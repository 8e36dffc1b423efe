//! Writes every mutant and its fate in Stryker's mutation report schema.

use std::collections::BTreeMap;

use results::Range;
use serde::Deserialize;
use serde_json::{Value, json};
use testwright_plugin::{Collector, Result, Run, sources};

#[derive(Deserialize)]
struct Results {
    language: String,
    mutants: Vec<Mutant>,
}

#[derive(Deserialize)]
struct Mutant {
    path: String,
    range: Range,
    mutator: String,
    replacement: String,
    fate: String,
}

struct Stryker;

impl Collector for Stryker {
    fn collect(run: &Run) -> Result<()> {
        let Results { language, mutants } = serde_json::from_str(&run.json())?;
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for (id, Mutant { path, range, mutator, replacement, fate }) in
            mutants.into_iter().enumerate()
        {
            let status = match fate.as_str() {
                "killed" => "Killed",
                "timeout" => "Timeout",
                "survived" => "Survived",
                "no-coverage" => "NoCoverage",
                "invalid" => "RuntimeError",
                _ => "Pending",
            };
            let [start, end] =
                [0, 2].map(|at| json!({ "line": range[at], "column": range[at + 1] + 1 }));
            files.entry(path).or_default().push(json!({
                "id": id.to_string(), "mutatorName": mutator, "replacement": replacement, "status": status,
                "location": { "start": start, "end": end },
            }));
        }
        let files = files.into_iter().map(|(path, mutants)| {
            let source = sources::read(&path).unwrap_or_default();
            (path, json!({ "language": language, "source": source, "mutants": mutants }))
        });
        let report = json!({
            "schemaVersion": "2", "thresholds": { "high": 80, "low": 60 },
            "framework": { "name": "Testwright" }, "files": Value::from_iter(files),
        });
        run.emit("mutation.json", report.to_string().as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(Stryker as Collector);
