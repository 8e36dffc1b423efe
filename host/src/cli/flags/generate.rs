//! The flags of the commands that write a suite.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{BoolishValueParser, TypedValueParser};

use super::{GrantFlag, MachineFlags, one_of};
use crate::config::{self, Dollars, Percent, Price, Reference, Settings};
use crate::domain::Framework;
use crate::plugin::Consent;
use crate::run::{Order, Shard, usual_path};

#[derive(Args)]
pub struct Generate {
    /// The folder of a package or a workspace, one source file, or for Go a folder and /...
    #[arg(default_value_os_t = usual_path())]
    pub path: PathBuf,

    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,

    /// Print each function's first prompt; ask no model, and write nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Take tests from the model alone
    #[arg(long, env = "TESTWRIGHT_NO_PROBE", value_parser = BoolishValueParser::new())]
    no_probe: bool,

    /// Never replace a model's expected value with the observed one
    #[arg(long, env = "TESTWRIGHT_NO_PIN", value_parser = BoolishValueParser::new())]
    no_pin: bool,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    targets: Targets,

    /// Only functions that changed since this branch, tag or commit, or that use what did
    #[arg(long, value_name = "GIT_REF", env = "TESTWRIGHT_SINCE", help_heading = "Functions")]
    pub since: Option<String>,

    /// Only the Ith of N even shares of the functions
    #[arg(long, value_name = "I/N", env = "TESTWRIGHT_SHARD", help_heading = "Functions")]
    pub shard: Option<Shard>,

    #[command(flatten)]
    asking: Asking,

    /// Take answers from this file before the model is asked [default: testwright.answers.jsonl]
    #[arg(long, value_name = "FILE", env = "TESTWRIGHT_ANSWERS")]
    answers: Option<PathBuf>,

    /// Ask no model: every answer must be stored or in that file
    #[arg(long, env = "TESTWRIGHT_REQUIRE_CACHE", value_parser = BoolishValueParser::new())]
    require_cache: bool,

    /// Only the functions in TestPilot's api.json
    #[arg(long, value_name = "FILE", help_heading = "Functions")]
    import_api: Option<PathBuf>,

    /// Start from the answers in TestPilot's prompts.json
    #[arg(long, value_name = "FILE")]
    import_prompts: Option<PathBuf>,

    /// Fail unless testwright.lock pins exactly what is in use
    #[arg(long, env = "TESTWRIGHT_LOCKED", value_parser = BoolishValueParser::new())]
    pub locked: bool,

    /// Let the package's testwright.toml choose a hosted model or a server, without asking
    #[arg(long, env = "TESTWRIGHT_TRUST_SETTINGS", value_parser = BoolishValueParser::new())]
    trust_settings: bool,

    #[command(flatten)]
    pub grant: GrantFlag,

    #[command(flatten)]
    budgets: Budgets,

    #[command(flatten)]
    pub machine: MachineFlags,
}

/// How the suite is written and judged.
#[derive(Args)]
struct Writing {
    /// Replace generated tests that no longer pass
    #[arg(long)]
    pub update: bool,

    /// The runner to write for [default: the package's own, or else mocha]
    #[arg(long, env = "TESTWRIGHT_FRAMEWORK", ignore_case = true, value_parser = frameworks())]
    framework: Option<Framework>,

    /// Look for no tests that kill mutants, and give no mutation score
    #[arg(long, env = "TESTWRIGHT_NO_MUTATION", value_parser = BoolishValueParser::new())]
    no_mutation: bool,

    /// Also list suspected bugs that may be by design, each with the reason for doubt
    #[arg(long, env = "TESTWRIGHT_ALL_FINDINGS", value_parser = BoolishValueParser::new())]
    all_findings: bool,

    /// Exit with 1 unless the suite covers this share of statements
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_COVERAGE")]
    min_coverage: Option<Percent>,

    /// Exit with 1 unless the suite has this mutation score
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_MUTATION")]
    min_mutation: Option<Percent>,
}

#[derive(Args)]
pub struct Merge {
    /// Each shard's package, or a copy of its .testwright folder or its store.sqlite [default: the package itself]
    #[arg(value_name = "SHARD")]
    pub shards: Vec<PathBuf>,

    /// The package that gets the suite
    #[arg(long, default_value_os_t = usual_path(), value_name = "PATH")]
    package: PathBuf,

    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    writing: Writing,

    /// Finish within this time, with the score of a sample of mutants if need be [default: 5m]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_TIME_LIMIT", value_parser = config::duration)]
    time_limit: Option<Duration>,

    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    jobs: Option<NonZeroU16>,

    #[command(flatten)]
    plugins: PluginFlags,

    #[command(flatten)]
    grant: GrantFlag,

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
    /// none, local, local:FILE.gguf, local:OWNER/REPO[/FILE], or SERVICE:NAME with openai, anthropic, azure, gemini, ollama, openrouter, responses or completions [default: none]
    #[arg(long, value_name = "SPEC", env = "TESTWRIGHT_MODEL")]
    model: Option<String>,

    /// The model's server; its key, if it needs one, is read from the service's usual variable
    #[arg(long, value_name = "URL", env = "TESTWRIGHT_BASE_URL", hide_env_values = true)]
    base_url: Option<String>,

    /// Send this with each request; may be repeated
    #[arg(
        long = "header",
        value_name = "NAME: VALUE",
        env = "TESTWRIGHT_HEADER",
        hide_env_values = true,
        value_delimiter = '\n'
    )]
    headers: Vec<String>,

    /// How long one request may take [default: 5m]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_REQUEST_TIMEOUT", value_parser = config::duration)]
    request_timeout: Option<Duration>,

    /// The size of the model's context, which prompts are cut to fit
    #[arg(long, value_name = "N", env = "TESTWRIGHT_CONTEXT_TOKENS")]
    context_tokens: Option<NonZeroU32>,

    /// Dollars for a million tokens in, and for a million out
    #[arg(long, value_name = "IN,OUT", env = "TESTWRIGHT_PRICE")]
    price: Option<Price>,

    #[command(flatten)]
    plugins: PluginFlags,
}

#[derive(Args)]
pub struct PluginFlags {
    /// default, classic, back-and-forth, judged, realistic-faults, short-answers, sliced, a TOML file, or a shared one
    #[arg(long, value_name = "NAME|FILE", env = "TESTWRIGHT_STRATEGY")]
    strategy: Option<Reference>,

    /// Add a refiner, template or collector; may be repeated
    #[arg(long = "plugin", value_name = "REF", env = "TESTWRIGHT_PLUGIN")]
    plugins: Vec<Reference>,
}

#[derive(Args)]
#[command(next_help_heading = "Budgets")]
struct Budgets {
    /// Aim to finish within this time, such as 30s or 2h; the last check of the suite is never cut short [default: 5m, if there is no other budget]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_TIME_LIMIT", value_parser = config::duration)]
    time_limit: Option<Duration>,

    /// Use at most this many answers, stored ones included
    #[arg(long, value_name = "N", env = "TESTWRIGHT_MAX_REQUESTS")]
    max_requests: Option<usize>,

    /// Ask no more once the answers, stored ones included, have used this many tokens
    #[arg(long, value_name = "N", env = "TESTWRIGHT_MAX_TOKENS")]
    max_tokens: Option<u64>,

    /// The same, for what they have cost
    #[arg(long, value_name = "DOLLARS", env = "TESTWRIGHT_MAX_COST")]
    max_cost: Option<Dollars>,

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

    /// How many requests a model server gets at once [default: 1 for Ollama; else --jobs if it is given, or 8]
    #[arg(long, value_name = "N", env = "TESTWRIGHT_CONCURRENCY")]
    concurrency: Option<NonZeroU16>,
}

fn frameworks() -> impl TypedValueParser<Value = Framework> {
    one_of(&Framework::ALL.map(|framework| (framework.name(), framework)))
}

impl Generate {
    pub fn order(&self) -> Order {
        let budgets = &self.budgets;
        let settings = Settings {
            probe: self.no_probe.then_some(false),
            pin: self.no_pin.then_some(false),
            answers: self.answers.clone(),
            time_limit: budgets.time_limit,
            max_requests: budgets.max_requests,
            max_tokens: budgets.max_tokens,
            max_cost: budgets.max_cost,
            max_executions: budgets.max_executions,
            max_answer_tokens: budgets.max_answer_tokens,
            seed: budgets.seed,
            jobs: budgets.jobs,
            concurrency: budgets.concurrency,
            ..self.asking.settings().or(self.targets.settings()).or(self.writing.settings())
        };
        Order {
            path: self.path.clone(),
            workspace: None,
            settings,
            shard: self.shard,
            since: self.since.clone(),
            update: self.writing.update,
            dry_run: self.dry_run,
            locked: self.locked,
            require_cache: self.require_cache,
            imports: [self.import_api.clone(), self.import_prompts.clone()],
            consent: Consent { trusts_settings: self.trust_settings, ..self.grant.consent() },
        }
    }
}

impl Merge {
    pub fn order(&self) -> Order {
        let rest = self.plugins.settings().or(self.writing.settings());
        Order {
            path: self.package.clone(),
            settings: Settings { time_limit: self.time_limit, jobs: self.jobs, ..rest },
            update: self.writing.update,
            consent: self.grant.consent(),
            ..Order::default()
        }
    }
}

impl Writing {
    fn settings(&self) -> Settings {
        let Self { framework, min_coverage, min_mutation, .. } = *self;
        Settings {
            framework,
            mutation: self.no_mutation.then_some(false),
            all_findings: self.all_findings.then_some(true),
            min_coverage,
            min_mutation,
            ..Settings::default()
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
        Settings {
            model: self.model.clone(),
            base_url: self.base_url.clone(),
            headers: self.headers.iter().filter(|line| !line.trim().is_empty()).cloned().collect(),
            request_timeout: self.request_timeout,
            context_tokens: self.context_tokens,
            price: self.price,
            ..self.plugins.settings()
        }
    }
}

impl PluginFlags {
    pub fn settings(&self) -> Settings {
        Settings {
            strategy: self.strategy.clone(),
            plugins: self.plugins.clone(),
            ..Settings::default()
        }
    }
}
