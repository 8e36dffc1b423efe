//! The flags of `review`, `check` and `mcp`.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{BoolishValueParser, TypedValueParser};

use super::generate::PluginFlags;
use super::{GrantFlag, MachineFlags, one_of};
use crate::config::{self, Percent, Settings};
use crate::review::{Finding, Reports, Request};
use crate::run::usual_path;

#[derive(Args)]
pub struct Review {
    /// The folder of a package or a workspace
    #[arg(default_value_os_t = usual_path())]
    path: PathBuf,

    /// Compare the working tree with where it branched off this branch, tag or commit [default: the default branch]
    #[arg(long, value_name = "GIT_REF", env = "TESTWRIGHT_SINCE")]
    since: Option<String>,

    /// Print all that was found as JSON
    #[arg(long)]
    pub json: bool,

    /// Aim to finish within this time; with it, the search also gives up later [default: 60s]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_TIME_LIMIT", value_parser = config::duration)]
    time_limit: Option<Duration>,

    /// Try no mutants, and so find neither survivors nor loosened tests
    #[arg(long, env = "TESTWRIGHT_NO_MUTATION", value_parser = BoolishValueParser::new())]
    no_mutation: bool,

    /// Start the search from another number
    #[arg(long, value_name = "N", env = "TESTWRIGHT_SEED")]
    seed: Option<u64>,

    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    jobs: Option<NonZeroU16>,

    /// Exit with 1 if there are any of these; a survivor counts if it has a call
    #[arg(long, value_name = "KIND,...", env = "TESTWRIGHT_FAIL_ON", value_delimiter = ',', value_parser = findings(), help_heading = "Gates")]
    fail_on: Vec<Finding>,

    /// Exit with 1 unless the tests run this share of the changed lines
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_COVERAGE", help_heading = "Gates")]
    min_coverage: Option<Percent>,

    /// Exit with 1 unless they kill this share of the mutants on those lines
    #[arg(long, value_name = "PERCENT", env = "TESTWRIGHT_MIN_MUTATION", help_heading = "Gates")]
    min_mutation: Option<Percent>,

    /// Write the reports here, each collector's in a folder of its name [default: in the cache]
    #[arg(long, value_name = "FOLDER", help_heading = "Reports")]
    reports: Option<PathBuf>,

    /// Open the HTML report in your browser
    #[arg(long, help_heading = "Reports")]
    pub open: bool,

    #[command(flatten, next_help_heading = "Reports")]
    plugins: PluginFlags,

    #[command(flatten)]
    grant: GrantFlag,

    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct Check {
    /// Test files of one package, written for its own runner
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Only the tests whose titles hold this text
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,

    /// Print each test's verdict, and the mutants, as JSON
    #[arg(long)]
    pub json: bool,

    /// Stop trying mutants after this time [default: 60s]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_TIME_LIMIT", value_parser = config::duration)]
    pub time_limit: Option<Duration>,

    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", env = "TESTWRIGHT_JOBS")]
    pub jobs: Option<NonZeroU16>,

    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct Mcp {
    /// The project's folder. No tool reads or writes outside it
    #[arg(default_value = ".")]
    pub path: PathBuf,

    #[command(flatten)]
    pub machine: MachineFlags,
}

fn findings() -> impl TypedValueParser<Value = Finding> {
    one_of(&[
        ("differences", Finding::Differences),
        ("survivors", Finding::Survivors),
        ("weakened", Finding::Weakened),
    ])
}

impl Review {
    pub fn request(&self) -> Request {
        let Self { time_limit, seed, jobs, min_coverage, min_mutation, .. } = *self;
        let mutation = self.no_mutation.then_some(false);
        Request {
            path: crate::language::enclosing(&self.path),
            since: self.since.clone(),
            settings: Settings {
                time_limit,
                seed,
                jobs,
                min_coverage,
                min_mutation,
                mutation,
                ..Settings::default()
            },
            fail_on: self.fail_on.clone(),
        }
    }

    pub fn reports(&self) -> Reports {
        let mut settings = self.plugins.settings();
        settings.plugins.splice(..0, self.open.then(|| "html-report".to_owned().into()));
        Reports { folder: self.reports.clone(), settings, consent: self.grant.consent() }
    }
}
