//! Writes the suspected bugs, or the findings of a review, in SARIF, for code scanning.

use results::review::{self, Level, Remark, Review};
use results::{Finding, Function, Summary, in_repository};
use serde::Deserialize;
use serde_json::{Value, json};
use testwright_plugin::{Collector, Result, Run};

const RULES: [(&str, &str); 13] = [
    ("pollution", "A call writes to a prototype of the language's"),
    ("docs", "The code disagrees with its docs"),
    ("type", "A result is not of the declared type"),
    ("crash", "The code crashes on input of the right kind"),
    ("hang", "A call does not end, or it ends the process"),
    ("round-trip", "What one function writes, another does not read back"),
    ("invariant", "An object contradicts itself after some calls"),
    ("comparison", "A law of equality or of order is broken"),
    ("twins", "Two ways to do one thing disagree"),
    ("argument", "A call changes an argument that others leave alone"),
    ("garbage", "A result holds what only an accident puts there"),
    ("idempotence", "What normalises changes its own result"),
    ("slow", "The time of a call grows far faster than its input"),
];

#[derive(Deserialize)]
struct Results {
    summary: Summary,
    #[serde(default)]
    folder: String,
    language: String,
    functions: Vec<Function>,
    review: Option<Review>,
}

struct Sarif;

/// Brackets would make a link, and braces a placeholder.
fn text(message: &str) -> String {
    message
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

fn uri(path: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

impl Results {
    /// Code scanning refuses the whole file for one result with no place, so such a one is put at the manifest.
    fn place(&self, known: Option<(String, [u32; 2])>) -> Value {
        let manifest = if self.language == "go" { "go.mod" } else { "package.json" };
        let (path, [first, last]) =
            known.unwrap_or_else(|| (in_repository(&self.folder, manifest), [1, 1]));
        let region = json!({ "startLine": first.max(1), "endLine": last.max(1) });
        json!({ "artifactLocation": { "uri": uri(&path) }, "region": region })
    }

    fn of_finding(&self, finding: &Finding) -> Value {
        let Finding { function, kind, reproduction, message, .. } = finding;
        let declared = self.functions.iter().find(|one| one.path == *function);
        let span = declared.and_then(|one| one.location.as_ref());
        let span = span.map(|span| (&span.path, [span.first_line, span.last_line]));
        let own = finding.location.as_ref().map(|at| (&at.path, [at.line; 2]));
        let known = own.or(span).map(|(path, lines)| (in_repository(&self.folder, path), lines));
        json!({
            "ruleId": kind,
            "level": if finding.doubt.is_some() { "note" } else { "warning" },
            "message": { "text": text(&format!("{reproduction} {message}.{}", finding.grounds())) },
            "locations": [{
                "logicalLocations": [{ "fullyQualifiedName": function, "kind": "function" }],
                "physicalLocation": self.place(known),
            }],
        })
    }

    fn of_remark(&self, Remark { rule: (id, level, _), path, lines, message }: Remark) -> Value {
        let level = match level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        };
        let place = self.place((!path.is_empty()).then_some((path, lines)));
        json!({ "ruleId": id, "level": level, "message": { "text": text(&message) }, "locations": [{ "physicalLocation": place }] })
    }
}

impl Collector for Sarif {
    fn collect(run: &Run) -> Result<()> {
        let all: Results = serde_json::from_str(&run.json())?;
        let findings = all.summary.findings.iter().map(|one| all.of_finding(one));
        let remarks = all.review.iter().flat_map(Review::remarks);
        let results = findings.chain(remarks.map(|one| all.of_remark(one)));
        let rules = if all.review.is_some() {
            review::RULES.map(|(id, _, text)| (id, text)).to_vec()
        } else {
            RULES.to_vec()
        };
        let rules = Vec::from_iter(
            rules
                .iter()
                .map(|(id, text)| json!({ "id": id, "shortDescription": { "text": text } })),
        );
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{ "tool": { "driver": { "name": "Testwright", "rules": rules } }, "results": Vec::from_iter(results) }],
        });
        run.emit("findings.sarif", &serde_json::to_vec_pretty(&log)?);
        Ok(())
    }
}

testwright_plugin::export!(Sarif as Collector);
