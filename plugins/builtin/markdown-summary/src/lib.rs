//! Writes the run's results as a short Markdown page.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;
use testwright_plugin::{Collector, Result, Run};

#[derive(Deserialize)]
struct Results {
    summary: Summary,
    functions: Vec<Function>,
    coverage: BTreeMap<String, FileCoverage>,
}

#[derive(Deserialize)]
struct Summary {
    package: String,
    tests: Tests,
    coverage: Percentages,
    mutation: Option<Mutation>,
    #[serde(default)]
    findings: Vec<Finding>,
    model: Model,
    plugins: Vec<Credit>,
}

#[derive(Deserialize)]
struct Mutation {
    score: f64,
    skipped: u32,
}

#[derive(Deserialize)]
struct Finding {
    reproduction: String,
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credit {
    name: String,
    kind: String,
    proposed: u32,
    sent: u32,
    input_tokens: u64,
    output_tokens: u64,
    kept: u32,
    sole_statements: u32,
}

#[derive(Deserialize)]
struct Tests {
    kept: u32,
    tried: u32,
}

#[derive(Deserialize)]
struct Percentages {
    statements: f64,
    branches: f64,
}

#[derive(Deserialize)]
struct Model {
    name: String,
    requests: u32,
    cached: u32,
}

#[derive(Deserialize)]
struct Function {
    path: String,
    kept: u32,
    untested: Option<String>,
}

#[derive(Deserialize)]
struct FileCoverage {
    statements: Share,
    branches: Share,
}

#[derive(Deserialize)]
struct Share {
    covered: u32,
    total: u32,
}

struct MarkdownSummary;

impl Collector for MarkdownSummary {
    fn collect(run: &Run) -> Result<()> {
        let Results { summary, functions, coverage } = serde_json::from_str(&run.json())?;
        let Summary { package, tests, coverage: total, mutation, findings, model, plugins } =
            summary;
        let mut page = format!("# Generated tests for {}\n\n", escape(&package));
        writeln!(page, "- Tests kept: {} of {} tried", tests.kept, tests.tried)?;
        writeln!(
            page,
            "- Coverage: {}% of statements, {}% of branches",
            total.statements, total.branches
        )?;
        if let Some(Mutation { score, skipped }) = mutation {
            writeln!(
                page,
                "- Mutation score: {score}%{}",
                if skipped > 0 { " of a sample" } else { "" }
            )?;
        }
        for Finding { reproduction, message } in &findings {
            writeln!(page, "- Suspected bug: {} {}", escape(reproduction), escape(message))?;
        }
        writeln!(
            page,
            "- Model: {} (requests: {}, stored answers: {})",
            escape(&model.name),
            model.requests,
            model.cached
        )?;

        page += "\n| File | Statements | Branches |\n| --- | ---: | ---: |\n";
        for (path, FileCoverage { statements: s, branches: b }) in &coverage {
            writeln!(
                page,
                "| {} | {}/{} | {}/{} |",
                escape(path),
                s.covered,
                s.total,
                b.covered,
                b.total
            )?;
        }

        page += "\n| Function | Tests | Why none |\n| --- | ---: | --- |\n";
        for Function { path, kept, untested } in &functions {
            let why = escape(untested.as_deref().unwrap_or(""));
            writeln!(page, "| {} | {kept} | {why} |", escape(path))?;
        }

        page +=
            "\n| Plugin | Proposed | Sent | Tokens | Tests kept | Statements only it led to |\n";
        page += "| --- | ---: | ---: | ---: | ---: | ---: |\n";
        for plugin in plugins.iter().filter(|plugin| plugin.kind != "collector") {
            let Credit { proposed, sent, kept, sole_statements: sole, .. } = plugin;
            let (name, tokens) =
                (escape(&plugin.name), plugin.input_tokens.saturating_add(plugin.output_tokens));
            writeln!(page, "| {name} | {proposed} | {sent} | {tokens} | {kept} | {sole} |")?;
        }
        run.emit("summary.md", page.as_bytes());
        Ok(())
    }
}

/// Names and messages come from the package and the model, and must stay text.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\`*_[]<>|~&#!$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

testwright_plugin::export!(MarkdownSummary as Collector);
