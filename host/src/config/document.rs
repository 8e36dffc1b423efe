//! Reads one of our TOML files, and says what is wrong with it in terms of its own lines.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;

use crate::domain::Problem;
use crate::domain::text::nearest;

/// Of both `testwright.toml` and strategies. A file that names none is taken to be of version 1.
const VERSION: i64 = 1;

const SIZE_LIMIT_MIB: u64 = 1;

pub fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let name = file.display().to_string();
    let problem = || {
        Problem::input(
            format!("cannot read {name}"),
            format!("it must be a TOML file of at most {SIZE_LIMIT_MIB} MiB, saved as UTF-8"),
        )
    };
    let metadata = fs::metadata(file).with_context(problem)?;
    ensure!(metadata.is_file() && metadata.len() <= SIZE_LIMIT_MIB << 20, problem());
    parse(&fs::read_to_string(file).with_context(problem)?, &name)
}

pub fn parse<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    let explain = |error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        // Serde quotes the unknown word first, and then each one that it knows.
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let (cause, hint) =
            match quoted.next().filter(|_| error.message().starts_with("unknown field")) {
                Some(key) => {
                    let all = || {
                        format!("the keys are: {}", quoted.clone().collect::<Vec<_>>().join(", "))
                    };
                    (
                        format!("there is no key `{key}`"),
                        nearest(key, quoted.clone())
                            .map_or_else(all, |meant| format!("did you mean `{meant}`?")),
                    )
                }
                None => (
                    error.message().trim().to_owned(),
                    "docs/configuration.md describes each key".to_owned(),
                ),
            };
        anyhow!("line {line}: {cause}").context(Problem::input(format!("cannot read {name}"), hint))
    };
    let table: toml::Table = toml::from_str(text).map_err(explain)?;
    let version = table.get("version").and_then(toml::Value::as_integer).unwrap_or(VERSION);
    ensure!(
        version == VERSION,
        Problem::input(
            format!("{name} is of version {version}, and this Testwright reads version {VERSION}"),
            "upgrade Testwright"
        )
    );
    toml::from_str(text).map_err(explain)
}

/// A plugin or strategy that a file names is a path from that file's folder, unless it is built in.
pub fn beside(folder: &Path, reference: &mut String) {
    if reference.contains(['/', '.']) {
        *reference = folder.join(&reference).display().to_string();
    }
}
