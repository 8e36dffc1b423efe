//! Writes the run's results as a Markdown page that fits in a pull request's comment.

mod review;

use std::collections::BTreeMap;
use std::fmt::Write;

use results::review::Review;
use results::{Finding, Regression};
use serde::Deserialize;
use testwright_plugin::{Collector, Result, Run};

/// In one table. A comment may hold 65,536 characters.
const MOST_ROWS: usize = 40;
const LONGEST_TEXT: usize = 160;

#[derive(Deserialize)]
struct Results {
    summary: Summary,
    functions: Vec<Function>,
    coverage: BTreeMap<String, FileCoverage>,
    review: Option<Review>,
}

#[derive(Deserialize)]
struct Summary {
    package: String,
    tests: Tests,
    coverage: Percentages,
    mutation: Option<Mutation>,
    findings: Vec<Finding>,
    regressions: Vec<Regression>,
    model: Model,
    plugins: Vec<Credit>,
}

#[derive(Deserialize)]
struct Mutation {
    score: f64,
    skipped: u32,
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
    cost: Option<f64>,
}

#[derive(Deserialize)]
struct Function {
    path: String,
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
        let Results { summary, functions, coverage, review } = serde_json::from_str(&run.json())?;
        if let Some(review) = review {
            run.emit("summary.md", review::page(&review).as_bytes());
            return Ok(());
        }
        let Summary {
            package,
            tests,
            coverage: total,
            mutation,
            findings,
            regressions,
            model,
            plugins,
        } = summary;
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
        let Model { name, requests, cached, cost } = model;
        let cost = cost.map(|dollars| format!(", cost: \\${dollars:.2}")).unwrap_or_default();
        if name != "none" || cached > 0 {
            let name = escape(&name);
            writeln!(
                page,
                "- Model: {name} (requests: {requests}, stored answers: {cached}{cost})"
            )?;
        }

        let failing = regressions.iter().filter(|one| !one.removed);
        page += &table(
            "| No longer passes | Because |\n| --- | --- |",
            failing.map(|one| vec![one.title.clone(), one.message.clone()]),
        );
        let bugs = findings.iter().map(|one| {
            vec![one.reproduction.clone(), format!("{}.{}", one.message, one.grounds())]
        });
        page += &table("| Suspected bug | It |\n| --- | --- |", bugs);
        let mut files = Vec::from_iter(coverage);
        files.sort_by_key(|(_, file)| {
            i64::from(file.statements.covered) - i64::from(file.statements.total)
        });
        let files = files.into_iter().map(|(path, FileCoverage { statements: s, branches: b })| {
            vec![path, format!("{}/{}", s.covered, s.total), format!("{}/{}", b.covered, b.total)]
        });
        page += &table("| File | Statements | Branches |\n| --- | ---: | ---: |", files);
        let untested = functions.into_iter().filter_map(|one| Some(vec![one.path, one.untested?]));
        page += &table("| Untested function | Why |\n| --- | --- |", untested);
        let has_helped = plugins.iter().any(|one| one.sent + one.kept > 0);
        let credits = plugins.into_iter().filter(|one| has_helped && one.kind != "collector");
        let credits = credits.map(|one| {
            let tokens = one.input_tokens.saturating_add(one.output_tokens);
            let figures = [
                one.proposed.into(),
                one.sent.into(),
                tokens,
                one.kept.into(),
                one.sole_statements.into(),
            ];
            [one.name].into_iter().chain(figures.map(|figure| figure.to_string())).collect()
        });
        page += &table(
            "| Plugin | Proposed | Sent | Tokens | Tests kept | Statements only it led to |\n| --- | ---: | ---: | ---: | ---: | ---: |",
            credits,
        );
        run.emit("summary.md", page.as_bytes());
        Ok(())
    }
}

/// Nothing if there are no rows.
fn table(head: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows = Vec::from_iter(rows);
    let line = |row: &Vec<String>| {
        format!("| {} |\n", Vec::from_iter(row.iter().map(|cell| escape(cell))).join(" | "))
    };
    let lines: String = rows.iter().take(MOST_ROWS).map(line).collect();
    match rows.len() {
        0 => String::new(),
        1..=MOST_ROWS => format!("\n{head}\n{lines}"),
        all => format!("\n{head}\n{lines}\nAnd {} more.\n", all - MOST_ROWS),
    }
}

/// Names and messages come from the package and the model, and must stay text.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars().take(LONGEST_TEXT) {
        if "\\`*_[]<>|~&#!$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped.extend(text.chars().nth(LONGEST_TEXT).map(|_| '…'));
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

testwright_plugin::export!(MarkdownSummary as Collector);
