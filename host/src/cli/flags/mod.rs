//! The command line, as clap reads it and `--help` shows it.

mod eval;
mod generate;
mod machine;
mod plugin;
mod review;
mod stored;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::config::{self, Percent, Reference};
use crate::run::usual_path;
pub use eval::Eval;
pub use generate::{Asking, Generate, Merge, Targets};
use machine::MachineFlags;
pub use plugin::{CacheFlag, GrantFlag, Installing, Plugin, PluginCommand};
pub use review::{Check, Mcp, Review};
pub use stored::{Clean, Export, Report};

/// Writes unit tests for an npm or Go package, runs each in a sandbox, and keeps those that prove something
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  testwright generate            Write tests for the package in this folder
  testwright review              Show what your change does, and what the tests miss of it
  testwright doctor              Check the machine and the package first

Exit codes: 0 done; 1 a gate was not met; 2 bad usage, config or input;
3 the environment or the model failed; 130 interrupted."
)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Command,

    /// Show plugin logs, retries and dropped tests
    #[arg(short, long, global = true, env = "TESTWRIGHT_VERBOSE", value_parser = BoolishValueParser::new())]
    pub verbose: bool,

    /// Show no progress, only warnings and errors
    #[arg(short, long, global = true, env = "TESTWRIGHT_QUIET", value_parser = BoolishValueParser::new())]
    pub quiet: bool,
}

impl Flags {
    /// Exits on bad usage.
    pub fn read() -> Self {
        let matches = without_empty_variables(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// CI services set a variable to nothing when its input is left out.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    command.mut_subcommands(without_empty_variables).mut_args(|flag| {
        let value = flag.get_env().and_then(std::env::var_os);
        if value.is_some_and(|value| value.is_empty()) { flag.env(None) } else { flag }
    })
}

#[derive(Subcommand)]
pub enum Command {
    /// Write tests for a package, where its own tests are
    #[command(after_help = "\
Examples:
  testwright generate                          With no model, for up to five minutes
  testwright generate --model local            With the embedded model, a download of 3.4 GB
  testwright generate --time-limit 30m         Go on from there; nothing is asked twice
  testwright generate --function 'Stack.*'     Only some functions
  testwright generate --since main             Only those that a change reaches
  testwright generate --model ollama:qwen3-coder
  testwright generate --model anthropic:NAME --price 3,15 --max-cost 2")]
    Generate(Box<Generate>),

    /// Show how a change alters behaviour, what the tests miss of it, and which tests it weakens
    #[command(after_help = "\
It needs no model, and changes nothing in the project. A failing test exits with 1.

Examples:
  testwright review --since main
  testwright review --since HEAD                      What is not committed yet
  testwright review --fail-on differences             For a refactoring
  testwright review --min-mutation 80 --fail-on weakened --json")]
    Review(Box<Review>),

    /// Say whether some tests pass, whether they are flaky, and which mutants they kill
    #[command(after_help = "\
Verdicts: passed, skipped, failed, flaky, cannot-fail. Any of the last three exits with 1.

Examples:
  testwright check src/parse.test.ts
  testwright check parse_test.go --name TestParseEmpty")]
    Check(Check),

    /// Serve review, mutate, check and generate to a coding agent, by the Model Context Protocol
    #[command(
        after_help = "It speaks on standard input and output. Give your agent the command `testwright mcp`."
    )]
    Mcp(Mcp),

    /// List the functions that a user of the package can reach
    #[command(
        after_help = "Examples:\n  testwright explore\n  testwright explore src/parse.ts --json"
    )]
    Explore(Explore),

    /// Run test files in the sandbox, and give each a verdict
    #[command(after_help = "\
Verdicts: passed, failed, pending, timeout, trivial, flaky.

Examples:
  testwright validate test/*.js
  testwright validate --package ../lib first.test.js --json")]
    Validate(Validate),

    /// Give the package's tests a mutation score, and list the survivors with calls that would kill them
    #[command(
        after_help = "Examples:\n  testwright mutate\n  testwright mutate src/parse.ts\n  testwright mutate ../lib --min-mutation 80 --json"
    )]
    Mutate(Mutate),

    /// Write the last run's reports again, or other ones
    #[command(after_help = "\
Built in: html-report, json-report, markdown-summary, junit, lcov, cobertura, istanbul, stryker, sarif, github-annotations, testpilot.

Examples:
  testwright report --open
  testwright report --plugin junit --plugin lcov")]
    Report(Report),

    /// Join the stores of all shards, and write one suite
    #[command(
        after_help = "Examples:\n  testwright merge shards/*\n  testwright merge --package lib ../one/lib ../two/lib"
    )]
    Merge(Box<Merge>),

    /// Write the model's answers to a file that is safe to commit
    #[command(after_help = "Example:\n  testwright export && testwright generate --require-cache")]
    Export(Export),

    /// Show what the cache holds, and free it
    #[command(
        after_help = "Examples:\n  testwright clean --dry-run\n  testwright clean compiled tools"
    )]
    Clean(Clean),

    /// Run scenarios against their baseline, or compare strategies or models on them
    #[command(after_help = "\
Examples:
  testwright eval scenarios --update-baseline
  testwright eval scenarios --ci --require-cache
  testwright eval scenarios --compare classic ./mine.toml --n 3")]
    Eval(Box<Eval>),

    /// Install a shared plugin or strategy, and pin it in testwright.lock
    #[command(after_help = "\
Examples:
  testwright add ghcr.io/OWNER/hints:0.1.0
  testwright add ./hints.wasm --grant sources
  testwright add https://example.com/hints.wasm
  testwright add https://example.com/hints.git#v1:dist/hints.wasm")]
    Add {
        /// In an OCI registry, at an HTTPS or git URL, or a file
        #[arg(value_name = "REF")]
        reference: Reference,

        #[command(flatten)]
        grant: GrantFlag,

        #[command(flatten)]
        installing: Installing,
    },

    /// Take out a plugin or strategy that was added
    #[command(after_help = "Example:\n  testwright remove hints")]
    Remove {
        /// As `plugin list` shows it
        name: String,

        #[command(flatten)]
        installing: Installing,
    },

    /// Pin what each tag, branch, URL and file holds now
    #[command(after_help = "Examples:\n  testwright update\n  testwright update hints")]
    Update {
        /// [default: all]
        #[arg(value_name = "NAME")]
        names: Vec<String>,

        #[command(flatten)]
        grant: GrantFlag,

        #[command(flatten)]
        installing: Installing,
    },

    /// Write, test, inspect and publish plugins
    Plugin(Plugin),

    /// Check the machine and the package, and say what the sandbox guarantees here
    #[command(after_help = "Examples:\n  testwright doctor\n  testwright doctor ../lib --json")]
    Doctor(Doctor),

    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  source <(testwright completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Explore {
    /// The folder of a package or a workspace, or one source file
    #[arg(default_value_os_t = usual_path())]
    pub path: PathBuf,

    /// Print each function's signature, doc comment, source and usages as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub targets: Targets,

    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct Validate {
    /// Test files, written for mocha or for `go test`
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// The package that they test
    #[arg(long, default_value_os_t = usual_path(), value_name = "PATH")]
    pub package: PathBuf,

    /// Print each file's verdict, cases and coverage as JSON
    #[arg(long)]
    pub json: bool,

    /// What runs the files
    #[arg(long, value_enum, default_value = "fast", env = "TESTWRIGHT_RUNNER")]
    pub runner: Runner,

    /// How many files run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    pub jobs: Option<NonZeroU16>,

    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct Mutate {
    /// The folder of a package or a workspace, or one source file
    #[arg(default_value_os_t = usual_path())]
    pub path: PathBuf,

    /// Only the mutants in functions whose path, the end of it, or file matches; may be repeated
    #[arg(long = "function", value_name = "GLOB")]
    pub functions: Vec<String>,

    /// Do not look for calls that would kill the survivors
    #[arg(long, env = "TESTWRIGHT_NO_CALLS", value_parser = BoolishValueParser::new())]
    pub no_calls: bool,

    /// Print the score and every survivor as JSON
    #[arg(long)]
    pub json: bool,

    /// Exit with 1 unless the suite has this mutation score
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_MUTATION")]
    pub min_mutation: Option<Percent>,

    /// Stop after this time, and score the sample of mutants that has been tried
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_TIME_LIMIT", value_parser = config::duration)]
    pub time_limit: Option<Duration>,

    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    pub jobs: Option<NonZeroU16>,

    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Runner {
    /// Testwright's validator, which also finds late failures and trivial or flaky tests
    Fast,
    /// Plain `nyc mocha` or `go test` for each file, as a reference
    Stock,
}

#[derive(Args)]
pub struct Doctor {
    /// The package's folder, or one source file [default: this folder, if it holds a package]
    pub path: Option<PathBuf>,

    /// Print the checks as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub asking: Asking,

    #[command(flatten)]
    pub machine: MachineFlags,
}

/// Reads a value of a type that knows nothing of clap.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let choices = choices.to_vec();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).map(move |given| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).unwrap_or(&choices[0]).1
    })
}
