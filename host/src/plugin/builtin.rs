//! The plugins and strategies that are embedded in the binary.

macro_rules! embed {
    ($folder:literal, $ending:literal: $($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../", $folder, "/", $name, $ending)))),*]
    };
}

/// Each with its name.
pub type Embedded = &'static [(&'static str, &'static [u8])];

pub const PLUGINS: Embedded = embed!("builtin", ".wasm":
    "chat", "cobertura", "completion", "dialogue", "doc-comment", "docs-first", "function-body",
    "github-annotations", "html-report", "istanbul", "json-report", "judge", "junit", "lcov",
    "markdown-summary", "never-negative", "related-code", "retry-with-error", "sarif", "slices",
    "snippets", "stryker", "suggested-calls", "suggested-mutants", "surviving-mutants", "testpilot",
    "titles", "uncovered-code", "working-calls"
);

pub const STRATEGIES: Embedded = embed!("strategies", ".toml":
    "back-and-forth", "classic", "default", "judged", "realistic-faults", "short-answers", "sliced"
);
