//! A model's answers as a text file that can be committed: one line of JSON for each.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::domain::text::{decode, digest};
use crate::domain::{Answer, Problem, Request};
use crate::tools::write_atomically;

/// Where a package keeps its own.
pub const USUAL_FILE: &str = "testwright.answers.jsonl";

const VERSION: u32 = 1;
const SIZE_LIMIT_MIB: u64 = 512;

/// It holds no key, no address and no path of the machine.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub model: String,
    #[serde(flatten)]
    pub request: Request,
    pub answer: Answer,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
}

/// By key.
#[derive(Clone, Default)]
pub struct Recording(pub BTreeMap<String, Exchange>);

pub fn key(model: &str, request: &Request) -> String {
    digest([model, &serde_json::json!(request).to_string()])
}

impl Recording {
    pub fn read(file: &Path) -> Result<Self> {
        let problem = || {
            Problem::input(
                format!("cannot read {}", file.display()),
                "`testwright export` writes such a file",
            )
        };
        let read = || {
            let metadata = fs::metadata(file)?;
            ensure!(
                metadata.is_file() && metadata.len() <= SIZE_LIMIT_MIB << 20,
                "it must be a file of at most {SIZE_LIMIT_MIB} MiB"
            );
            Ok(decode(&fs::read(file)?))
        };
        let text = read().with_context(problem)?;
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let header = serde_json::from_str(lines.next().map_or("", |(_, line)| line));
        let Header { version } =
            header.context("its first line gives no version").with_context(problem)?;
        ensure!(version == VERSION, Problem::version(file.display(), version, VERSION));
        let exchanges = lines.map(|(number, line): (u32, _)| {
            serde_json::from_str(line).with_context(|| format!("line {number}"))
        });
        exchanges.collect::<Result<_>>().with_context(problem)
    }

    /// Sorted by function, so that an edit of the package makes a small diff.
    pub fn write(&self, file: &Path) -> Result<()> {
        let mut all = Vec::from_iter(self.0.values());
        all.sort_by_key(|one| (&one.model, &one.request.function));
        let mut text = serde_json::to_string(&Header { version: VERSION })? + "\n";
        for exchange in all {
            text += &(serde_json::to_string(exchange)? + "\n");
        }
        write_atomically(&std::path::absolute(file)?, text.as_bytes())
    }

    /// How a request differs from the likest of these about its function. None if there is none.
    pub fn difference(&self, model: &str, request: &Request) -> Option<String> {
        let text =
            |model: &str, Request { messages, temperature, seed, max_tokens, .. }: &Request| {
                let head = format!(
                    "model {model}, temperature {temperature}, seed {seed}, answer limit {}\n",
                    max_tokens.map_or("none".into(), |most| most.to_string())
                );
                messages.iter().fold(head, |text, message| text + &message.text + "\n")
            };
        let new = text(model, request);
        let others = self.0.values().filter(|one| one.request.function == request.function);
        let diffs = others.map(|one| {
            let old = text(&one.model, &one.request);
            similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).to_string()
        });
        diffs.min_by_key(String::len)
    }
}

impl FromIterator<Exchange> for Recording {
    fn from_iter<All: IntoIterator<Item = Exchange>>(all: All) -> Self {
        Self(all.into_iter().map(|one| (key(&one.model, &one.request), one)).collect())
    }
}
