//! Writes the suspected bugs in SARIF, for code scanning.

use results::{Finding, Function, Span, Summary};
use serde::Deserialize;
use serde_json::json;
use testwright_plugin::{Collector, Result, Run};

const RULES: [(&str, &str); 4] = [
    ("docs", "The code disagrees with an example in its docs"),
    ("type", "A result is not of the declared type"),
    ("crash", "The code crashes on input that its types allow"),
    ("hang", "A call does not end, or it ends the process"),
];

#[derive(Deserialize)]
struct Results {
    summary: Summary,
    functions: Vec<Function>,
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

impl Collector for Sarif {
    fn collect(run: &Run) -> Result<()> {
        let Results { summary, functions } = serde_json::from_str(&run.json())?;
        let results = summary.findings.iter().map(|Finding { function, kind, reproduction, message }| {
            let span = functions.iter().find(|one| one.path == *function).and_then(|one| one.location.as_ref());
            let mut location = json!({ "logicalLocations": [{ "fullyQualifiedName": function, "kind": "function" }] });
            if let Some(Span { path, first_line, last_line }) = span {
                location["physicalLocation"] = json!({
                    "artifactLocation": { "uri": uri(path) },
                    "region": { "startLine": first_line, "endLine": last_line },
                });
            }
            json!({
                "ruleId": kind,
                "level": "warning",
                "message": { "text": text(&format!("{reproduction} {message}")) },
                "locations": [location],
            })
        });
        let rules =
            RULES.map(|(id, text)| json!({ "id": id, "shortDescription": { "text": text } }));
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
