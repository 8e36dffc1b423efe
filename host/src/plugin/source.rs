//! Finds the bytes of a component: a built-in one, or a file.

use std::borrow::Cow;
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::domain::Problem;
use crate::domain::text::nearest;

const SIZE_LIMIT_MIB: u64 = 64;

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../builtin/", $name, ".wasm")))),*] };
}

const BUILT_IN: &[(&str, &[u8])] = built_in![
    "chat",
    "completion",
    "doc-comment",
    "function-body",
    "json-report",
    "markdown-summary",
    "retry-with-error",
    "snippets"
];

pub fn read(reference: &str) -> Result<Cow<'static, [u8]>> {
    if let Some((_, bytes)) = BUILT_IN.iter().find(|(name, _)| *name == reference) {
        return Ok(Cow::Borrowed(bytes));
    }
    let problem = || {
        let names = BUILT_IN.iter().map(|(name, _)| *name);
        let hint = match nearest(reference, names.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => {
                format!("name a .wasm file, or one of: {}", names.collect::<Vec<_>>().join(", "))
            }
        };
        Problem::input(format!("cannot read plugin `{reference}`"), hint)
    };
    let metadata = fs::metadata(reference).with_context(problem)?;
    ensure!(metadata.is_file(), problem());
    ensure!(
        metadata.len() <= SIZE_LIMIT_MIB << 20,
        Problem::input(
            format!("plugin `{reference}` is larger than the limit of {SIZE_LIMIT_MIB} MiB"),
            "build it in release mode, without debug information"
        )
    );
    Ok(fs::read(reference).with_context(problem)?.into())
}
