//! Writes the run in the layout of TestPilot's output folder.

mod coverage;
mod document;

use std::collections::{BTreeMap, BTreeSet};

use document::{Function, Prompt, Reached, Results, Test};
use results::{Covered, File};
use serde_json::{Value, json};
use testwright_plugin::{Collector, Result, Run, log};

/// Each test's raw coverage holds every place in the package. It gets this much room in all.
const RAW_COVERAGE_MIB: usize = 64;

struct TestPilot;

impl Collector for TestPilot {
    fn collect(run: &Run) -> Result<()> {
        let json = run.json();
        let files = serde_json::from_str::<Covered>(&json)?.files();
        let Results { summary, functions, prompts, tests, loads } = serde_json::from_str(&json)?;
        drop(json);
        let emit = |name: &str, value: Value| run.emit(name, format!("{value:#}").as_bytes());
        let meta = json!({
            "packageName": summary.package,
            "useDocSnippets": summary.plugins.iter().any(|plugin| plugin.name == "snippets"),
            "useCodeSnippets": false, "numSnippets": "all", "snippetLength": 20,
            "numCompletions": prompts.iter().map(|prompt| prompt.completions.len()).max().unwrap_or(1),
        });

        let mut room = RAW_COVERAGE_MIB << 20;
        let reports = Vec::from_iter(
            tests.iter().map(|test| emit_test(run, test, &loads, &files, &mut room)),
        );
        let count = |status: &str| reports.iter().filter(|test| test["status"] == status).count();
        let snippets = BTreeSet::from_iter(functions.iter().flat_map(|function| &function.usages));
        let stats = json!({
            "nrTests": tests.len(), "nrPasses": count("PASSED"), "nrFailures": count("FAILED"),
            "nrPending": count("PENDING"), "nrOther": count("OTHER"),
            "apiExplorationTime": 0, "docCommentExtractionTime": 0, "snippetExtractionTime": 0,
            "codexQueryTime": 0, "totalTime": summary.seconds * 1e3,
        });
        let mut report = json!({ "metaData": meta, "nrUniqueSnippets": snippets.len(), "stats": stats, "coverage": coverage::summary(&files) });
        report["tests"] = reports.into();
        emit("report.json", report);

        let mut led_to = BTreeMap::<_, Vec<_>>::new();
        for test in &tests {
            test.prompts
                .iter()
                .for_each(|prompt| led_to.entry(*prompt).or_default().push(test.name()));
        }
        let prompts = prompts
            .iter()
            .map(|prompt| emit_prompt(run, prompt, led_to.remove(&prompt.id).unwrap_or_default()));
        emit("prompts.json", json!({ "metaData": meta, "prompts": Vec::from_iter(prompts) }));
        emit(
            "api.json",
            functions.iter().map(|function| describe(function, &summary.package)).collect(),
        );
        emit(
            "snippetMap.json",
            functions.iter().map(|one| json!([one.path.rsplit('.').next(), one.usages])).collect(),
        );
        emit("codexQueryTimes.json", json!([]));
        Ok(())
    }
}

fn emit_test(run: &Run, test: &Test, loads: &[Reached], files: &[File], room: &mut usize) -> Value {
    run.emit(&format!("tests/{}", test.name()), test.source.as_bytes());
    let status = match test.verdict.as_str() {
        "passed" if test.failure.is_none() => "PASSED",
        "failed" | "timeout" => "FAILED",
        "pending" => "PENDING",
        _ => "OTHER",
    };
    let load = test.load.and_then(|number| loads.get(number));
    let own = coverage::of_test(files, &Vec::from_iter(load.into_iter().chain([&test.reached])));
    if status == "PASSED" && *room > 0 {
        let raw =
            Value::from_iter(own.iter().map(|file| (&file.path, file.istanbul()))).to_string();
        run.emit(&format!("coverageData/test_{}/coverage.json", test.id), raw.as_bytes());
        // There is a limit on the number of files, too.
        *room = room.saturating_sub(raw.len().max(64 << 10));
        if *room == 0 {
            log(&format!("coverageData ends at {}", test.name()));
        }
    }
    let covered = own.iter().flat_map(|file| {
        let ran = file.statements.iter().filter(|(_, count)| *count > 0);
        ran.map(|(at, _)| format!("{}@{}:{}-{}:{}", file.path, at[0], at[1], at[2], at[3]))
    });
    json!({
        "testName": test.name(), "api": test.function, "testFile": test.name(), "promptIds": test.prompts, "status": status,
        "err": test.failure.as_ref().map_or(json!({}), |failure| json!({ "message": failure.message, "stack": failure.message })),
        "coveredStatements": Vec::from_iter(covered), "duration": 0,
    })
}

fn emit_prompt(run: &Run, prompt: &Prompt, tests: Vec<String>) -> Value {
    let (file, texts) =
        (format!("prompt_{}.js", prompt.id), prompt.messages.iter().map(|one| one.text.as_str()));
    // A prompt need not name its function's path, and reading the folder back depends on that.
    let text = format!(
        "// {}\n{}",
        prompt.function.replace(char::is_control, " "),
        Vec::from_iter(texts).join("\n")
    );
    run.emit(&format!("prompts/{file}"), text.as_bytes());
    let provenance =
        prompt.provenance.iter().filter(|origin| origin.prompt.is_some()).map(|origin| {
            let refiner = origin.refiner.as_deref().map(|name| match name {
                "snippets" => "SnippetIncluder",
                "retry-with-error" => "RetryWithError",
                "doc-comment" => "DocCommentIncluder",
                "function-body" => "FunctionBodyIncluder",
                other => other,
            });
            json!({ "originalPrompt": origin.prompt, "test": origin.test, "refiner": refiner })
        });
    json!({
        "id": prompt.id, "file": file, "temperature": prompt.temperature, "tests": tests,
        "completions": Vec::from_iter(prompt.completions.iter().map(|one| &one.text)), "provenance": Vec::from_iter(provenance),
    })
}

fn describe(Function { path, signature, body, doc, facts, .. }: &Function, package: &str) -> Value {
    let body = body.as_deref().unwrap_or("");
    let mut descriptor = json!({
        "type": "function", "signature": &signature[signature.find('(').unwrap_or(0)..], "implementation": body,
        "isAsync": body.starts_with("async"), "isConstructor": facts.get("js/kind").is_some_and(|kind| kind == "class"),
    });
    if let Some(doc) = doc {
        descriptor["docComment"] = doc.as_str().into();
    }
    json!({ "accessPath": path, "descriptor": descriptor, "packageName": package })
}

testwright_plugin::export!(TestPilot as Collector);
