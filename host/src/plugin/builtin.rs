//! The plugins and strategies that are embedded in the binary.

macro_rules! embed {
    ($folder:literal, $ending:literal: $($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../", $folder, "/", $name, $ending)))),*]
    };
}

/// Each with its name.
pub type Embedded = &'static [(&'static str, &'static [u8])];

pub const PLUGINS: Embedded = embed!("builtin", ".wasm":
    "chat", "completion", "doc-comment", "function-body", "json-report", "markdown-summary",
    "retry-with-error", "snippets", "surviving-mutants", "uncovered-code", "working-calls"
);

pub const STRATEGIES: Embedded = embed!("strategies", ".toml": "classic", "default");
