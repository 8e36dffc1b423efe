//! Reads one of our TOML files, and says what is wrong with it in terms of its own lines.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use toml_edit::DocumentMut;

use crate::domain::Problem;
use crate::domain::text::nearest;
use crate::tools::write_atomically;

/// Of each of these formats. A file that names none is taken to be of version 1.
pub const VERSION: u32 = 1;

const SIZE_LIMIT_MIB: u64 = 1;

/// The file of this name in any letter case, or else where it would be.
pub fn find(folder: &Path, name: &str) -> Result<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
    match (files.next(), files.next()) {
        (first, None) => Ok(first.map_or(folder.join(name), |entry| entry.path())),
        _ => bail!(Problem::input(
            format!("{} has more than one {name}, in different letter case", folder.display()),
            "keep one of them"
        )),
    }
}

fn unreadable(name: &str) -> Problem {
    Problem::input(
        format!("cannot read {name}"),
        format!("it must be a TOML file of at most {SIZE_LIMIT_MIB} MiB, saved as UTF-8"),
    )
}

pub fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let name = file.display().to_string();
    let metadata = fs::metadata(file).with_context(|| unreadable(&name))?;
    ensure!(metadata.is_file() && metadata.len() <= SIZE_LIMIT_MIB << 20, unreadable(&name));
    parse_bytes(&fs::read(file).with_context(|| unreadable(&name))?, &name)
}

pub fn parse_bytes<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<T> {
    ensure!(bytes.len() as u64 <= SIZE_LIMIT_MIB << 20, unreadable(name));
    let text = str::from_utf8(bytes).with_context(|| unreadable(name))?.replace("\r\n", "\n");
    let explain = |error| explain(&error, &text, name);
    let table: toml::Table = toml::from_str(&text).map_err(explain)?;
    let version = table.get("version").and_then(toml::Value::as_integer).unwrap_or(VERSION.into());
    ensure!(version == i64::from(VERSION), Problem::version(name, version, VERSION));
    toml::from_str(&text).map_err(explain)
}

fn explain(error: &toml::de::Error, text: &str, name: &str) -> anyhow::Error {
    let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
    // Serde quotes the unknown word first, and then each one that it knows.
    let mut quoted = error.message().split('`').skip(1).step_by(2);
    let unknown = quoted.next().filter(|_| error.message().starts_with("unknown field"));
    let (cause, hint) = match unknown.map(|key| (key, nearest(key, quoted.clone()))) {
        Some((key, meant)) => {
            let all = || format!("the keys are: {}", Vec::from_iter(quoted).join(", "));
            let hint = meant.map_or_else(all, |meant| format!("did you mean `{meant}`?"));
            (format!("there is no key `{key}`"), hint)
        }
        None => {
            (error.message().trim().to_owned(), "the manual in docs/ describes each key".into())
        }
    };
    anyhow!("line {line}: {cause}").context(Problem::input(format!("cannot read {name}"), hint))
}

/// Keeps the comments, layout and line endings of what is not changed. The file need not exist.
pub fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
    let old = if file.exists() { fs::read_to_string(file)? } else { String::new() };
    let rest = old.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = rest.replace("\r\n", "\n").parse()?;
    change(&mut document);
    let ending = crate::domain::text::line_ending(&old);
    let new =
        old[..old.len() - rest.len()].to_owned() + &document.to_string().replace('\n', ending);
    if new == old { Ok(()) } else { write_atomically(file, new.as_bytes()) }
}
