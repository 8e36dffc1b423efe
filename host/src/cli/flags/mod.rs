//! The command line, as clap reads it and `--help` shows it.

mod machine;
mod plugin;

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::config::{self, Percent, Reference, Settings};
use crate::domain::Framework;
use crate::run::Shard;
use machine::MachineFlags;
pub use plugin::{CacheFlag, GrantFlag, Installing, Plugin, PluginCommand};

/// Writes unit tests for an npm package, runs each in a sandbox, and keeps those that prove something
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  testwright generate            Write tests for the package in this folder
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

#[derive(Subcommand)]
pub enum Command {
    /// Write tests for a package into its test/generated folder
    #[command(after_help = "\
Examples:
  testwright generate                          The embedded model, for five minutes
  testwright generate --model none             The probe alone, with no download
  testwright generate --time-limit 30m         Go on from there; nothing is asked twice
  testwright generate --function 'Stack.*'     Only some functions
  testwright generate --since main             Only those that changed
  testwright generate --model openai:qwen3-coder --base-url http://localhost:11434/v1")]
    Generate(Box<Generate>),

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

    /// Give the generated suite a mutation score, and list the mutants that survive it
    #[command(
        after_help = "Examples:\n  testwright mutate\n  testwright mutate ../lib --min-mutation 80 --json"
    )]
    Mutate(Mutate),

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
pub struct Generate {
    /// The package's folder, or one source file
    #[arg(default_value = ".")]
    pub path: PathBuf,

    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,

    /// Print each function's first prompt; ask no model, and write nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Replace generated tests that no longer pass
    #[arg(long)]
    pub update: bool,

    /// The runner to write for [default: the package's own, or else mocha]
    #[arg(long, env = "TESTWRIGHT_FRAMEWORK", ignore_case = true, value_parser = frameworks())]
    framework: Option<Framework>,

    /// Take tests from the model alone
    #[arg(long, env = "TESTWRIGHT_NO_PROBE", value_parser = BoolishValueParser::new())]
    no_probe: bool,

    /// Never replace a model's expected value with the observed one
    #[arg(long, env = "TESTWRIGHT_NO_PIN", value_parser = BoolishValueParser::new())]
    no_pin: bool,

    /// Neither hunt mutants nor give a mutation score
    #[arg(long, env = "TESTWRIGHT_NO_MUTATION", value_parser = BoolishValueParser::new())]
    no_mutation: bool,

    /// Exit with 1 unless the suite covers this share of statements
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_COVERAGE")]
    min_coverage: Option<Percent>,

    /// Exit with 1 unless the suite has this mutation score
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_MUTATION")]
    min_mutation: Option<Percent>,

    #[command(flatten)]
    targets: Targets,

    /// Only functions that changed since this branch, tag or commit
    #[arg(long, value_name = "GIT_REF", env = "TESTWRIGHT_SINCE", help_heading = "Functions")]
    pub since: Option<String>,

    /// Only the Ith of N even shares of the functions
    #[arg(long, value_name = "I/N", env = "TESTWRIGHT_SHARD", help_heading = "Functions")]
    pub shard: Option<Shard>,

    #[command(flatten)]
    asking: Asking,

    /// Fail unless testwright.lock pins exactly what is in use
    #[arg(long, env = "TESTWRIGHT_LOCKED", value_parser = BoolishValueParser::new())]
    pub locked: bool,

    #[command(flatten)]
    pub grant: GrantFlag,

    #[command(flatten)]
    budgets: Budgets,

    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct Explore {
    /// The package's folder, or one source file
    #[arg(default_value = ".")]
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
    /// Test files, written for mocha
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// The package that they test
    #[arg(long, default_value = ".", value_name = "PATH")]
    pub package: PathBuf,

    /// Print each file's verdict, cases and coverage as JSON
    #[arg(long)]
    pub json: bool,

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
    /// The package's folder
    #[arg(default_value = ".")]
    pub path: PathBuf,

    /// Print the score and every survivor as JSON
    #[arg(long)]
    pub json: bool,

    /// Exit with 1 unless the suite has this mutation score
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_MUTATION")]
    pub min_mutation: Option<Percent>,

    /// Stop after this time, and score the sample of mutants that has been tried
    #[arg(long, value_name = "TIME", value_parser = config::duration)]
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
    /// Plain `nyc mocha` for each file, as a reference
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

#[derive(Args)]
#[command(next_help_heading = "Functions")]
pub struct Targets {
    /// Only functions whose path, the end of it, or file matches; may be repeated
    #[arg(long = "function", value_name = "GLOB", env = "TESTWRIGHT_FUNCTION")]
    functions: Vec<String>,

    /// Leave out functions that match; may be repeated
    #[arg(long, value_name = "GLOB", env = "TESTWRIGHT_EXCLUDE")]
    exclude: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Model and plugins")]
pub struct Asking {
    /// local, local:FILE.gguf, local:OWNER/REPO[/FILE], openai:NAME, completions:NAME or none [default: local]
    #[arg(long, value_name = "SPEC", env = "TESTWRIGHT_MODEL")]
    model: Option<String>,

    /// The model's server; its key, if it needs one, is read from OPENAI_API_KEY
    #[arg(long, value_name = "URL", env = "TESTWRIGHT_BASE_URL", hide_env_values = true)]
    base_url: Option<String>,

    /// default, classic, a TOML file, or a shared one
    #[arg(long, value_name = "NAME|FILE", env = "TESTWRIGHT_STRATEGY")]
    strategy: Option<Reference>,

    /// Add a refiner, template or collector; may be repeated
    #[arg(long = "plugin", value_name = "REF", env = "TESTWRIGHT_PLUGIN")]
    plugins: Vec<Reference>,
}

#[derive(Args)]
#[command(next_help_heading = "Budgets")]
struct Budgets {
    /// Finish within this time, such as 30s or 2h [default: 5m, if there is no other budget]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_TIME_LIMIT", value_parser = config::duration)]
    time_limit: Option<Duration>,

    /// Use at most this many answers, stored ones included
    #[arg(long, value_name = "N", env = "TESTWRIGHT_MAX_REQUESTS")]
    max_requests: Option<usize>,

    /// Let the probe run at most this many programs, and validate at most as many of the model's tests
    #[arg(long, value_name = "N", env = "TESTWRIGHT_MAX_EXECUTIONS")]
    max_executions: Option<usize>,

    /// The longest that one answer may be
    #[arg(long, value_name = "N", env = "TESTWRIGHT_MAX_ANSWER_TOKENS")]
    max_answer_tokens: Option<NonZeroU32>,

    /// Seeds the probe and the model's sampling [default: 0]
    #[arg(long, value_name = "N", env = "TESTWRIGHT_SEED")]
    seed: Option<u64>,

    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    jobs: Option<NonZeroU16>,

    /// How many requests a model server gets at once [default: --jobs if it is given, or else 8]
    #[arg(long, value_name = "N", env = "TESTWRIGHT_CONCURRENCY")]
    concurrency: Option<NonZeroU16>,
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

fn frameworks() -> impl TypedValueParser<Value = Framework> {
    one_of(&Framework::ALL.map(|framework| (framework.name(), framework)))
}

impl Generate {
    pub fn settings(&self) -> Settings {
        let Budgets {
            time_limit,
            max_requests,
            max_executions,
            max_answer_tokens,
            seed,
            jobs,
            concurrency,
        } = self.budgets;
        let rest = self.asking.settings().or(self.targets.settings());
        Settings {
            framework: self.framework,
            probe: self.no_probe.then_some(false),
            pin: self.no_pin.then_some(false),
            mutation: self.no_mutation.then_some(false),
            min_coverage: self.min_coverage,
            min_mutation: self.min_mutation,
            time_limit,
            max_requests,
            max_executions,
            max_answer_tokens,
            seed,
            jobs,
            concurrency,
            ..rest
        }
    }
}

impl Targets {
    pub fn settings(&self) -> Settings {
        Settings {
            functions: self.functions.clone(),
            exclude: self.exclude.clone(),
            ..Settings::default()
        }
    }
}

impl Asking {
    pub fn settings(&self) -> Settings {
        let Self { model, base_url, strategy, plugins } = self;
        Settings {
            model: model.clone(),
            base_url: base_url.clone(),
            strategy: strategy.clone(),
            plugins: plugins.clone(),
            ..Settings::default()
        }
    }
}
