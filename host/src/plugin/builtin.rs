//! The plugins and strategies that are embedded in the binary.

macro_rules! embed {
    ($folder:literal, $ending:literal: $($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../", $folder, "/", $name, $ending)))),*]
    };
}

/// Each with its name.
pub type Embedded = &'static [(&'static str, &'static [u8])];

pub const PLUGINS: Embedded = embed!("builtin", ".wasm":
    "chat", "cobertura", "completion", "doc-comment", "function-body", "github-annotations",
    "html-report", "istanbul", "json-report", "junit", "lcov", "markdown-summary", "retry-with-error", "sarif", "snippets",
    "stryker", "surviving-mutants", "testpilot", "uncovered-code", "working-calls"
);

pub const STRATEGIES: Embedded = embed!("strategies", ".toml": "classic", "default");
