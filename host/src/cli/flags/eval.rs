//! The flags of `eval`.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;

use super::{GrantFlag, MachineFlags};
use crate::eval::Options;
use crate::plugin::Consent;
use crate::run::Shard;

#[derive(Args)]
pub struct Eval {
    /// A folder of scenarios, or one scenario's file
    #[arg(default_value = ".", value_name = "DIR")]
    place: PathBuf,

    /// Only scenarios whose name holds this text, or whose name or file matches it; may be repeated
    #[arg(long = "filter", value_name = "GLOB")]
    filters: Vec<String>,

    /// Only scenarios with this tag or language; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,

    /// Only the Ith of N even shares of the scenarios
    #[arg(long, value_name = "I/N", env = "TESTWRIGHT_SHARD")]
    shard: Option<Shard>,

    /// Run each scenario this often, with another seed each time
    #[arg(short, long, value_name = "K", default_value = "1")]
    n: NonZeroU16,

    /// Compare these with the first: strategies, plugins, models, or KEY=VALUE pairs joined by commas
    #[arg(long, value_name = "VARIANT", num_args = 2.., conflicts_with_all = ["ci", "update_baseline"])]
    compare: Vec<String>,

    /// Exit with 1 if any score differs from the baseline
    #[arg(long, conflicts_with = "update_baseline")]
    pub ci: bool,

    /// Accept these scores as the baseline
    #[arg(long)]
    update_baseline: bool,

    /// Ask no model: every answer must be in answers.jsonl
    #[arg(long, env = "TESTWRIGHT_REQUIRE_CACHE", value_parser = BoolishValueParser::new())]
    require_cache: bool,

    /// Use this model in every scenario
    #[arg(long, value_name = "SPEC")]
    model: Option<String>,

    /// Use this strategy in every scenario
    #[arg(long, value_name = "NAME|FILE")]
    strategy: Option<String>,

    /// Set a key of testwright.toml in every scenario; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// The model's server
    #[arg(long, value_name = "URL", env = "TESTWRIGHT_BASE_URL", hide_env_values = true)]
    base_url: Option<String>,

    /// Send this with each request; may be repeated
    #[arg(
        long = "header",
        value_name = "NAME: VALUE",
        env = "TESTWRIGHT_HEADER",
        hide_env_values = true
    )]
    headers: Vec<String>,

    /// Leave each run's whole workspace in its folder
    #[arg(long)]
    keep: bool,

    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,

    /// Print them as Markdown
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,

    /// How many scenarios run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    jobs: Option<NonZeroU16>,

    /// Let scenarios choose a hosted model or a server, without asking
    #[arg(long, env = "TESTWRIGHT_TRUST_SETTINGS", value_parser = BoolishValueParser::new())]
    trust_settings: bool,

    #[command(flatten)]
    grant: GrantFlag,

    #[command(flatten)]
    pub machine: MachineFlags,
}

impl Eval {
    pub fn options(&self) -> Options {
        let named = [("model", &self.model), ("strategy", &self.strategy)];
        let named =
            named.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?)));
        Options {
            place: self.place.clone(),
            filters: self.filters.clone(),
            tags: self.tags.clone(),
            shard: self.shard,
            runs: self.n.get().into(),
            set: named.chain(self.set.clone()).collect(),
            compare: self.compare.clone(),
            base_url: self.base_url.clone(),
            headers: self.headers.clone(),
            require_cache: self.require_cache,
            update_baseline: self.update_baseline,
            keep: self.keep,
            jobs: self.jobs,
            consent: Consent { trusts_settings: self.trust_settings, ..self.grant.consent() },
        }
    }
}
