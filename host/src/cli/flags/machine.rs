//! The flags that say how code is run: the sandbox, its grants, and the Go tool chain.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};

use super::CacheFlag;
use crate::config;
use crate::domain::Progress;
use crate::language::go;
use crate::run::Machine;
use crate::sandbox::{Grants, Mode};

#[derive(Args)]
#[command(next_help_heading = "Sandbox and cache")]
pub struct MachineFlags {
    /// Let the package and its tests read this path; may be repeated
    #[arg(long, value_name = "PATH", env = "TESTWRIGHT_ALLOW_READ")]
    allow_read: Vec<PathBuf>,

    /// Let them write under this path; may be repeated
    #[arg(long, value_name = "PATH", env = "TESTWRIGHT_ALLOW_WRITE")]
    allow_write: Vec<PathBuf>,

    /// Pass them this variable; may be repeated
    #[arg(long, value_name = "NAME", env = "TESTWRIGHT_ALLOW_ENV", value_delimiter = ',')]
    allow_env: Vec<String>,

    /// Let them use the network
    #[arg(long, env = "TESTWRIGHT_ALLOW_NET", value_parser = BoolishValueParser::new())]
    allow_net: bool,

    /// Use this kind of confinement [default: the strongest that works]
    #[arg(long, value_name = "KIND", env = "TESTWRIGHT_SANDBOX")]
    sandbox: Option<Confinement>,

    /// Run the package and its tests with all of your own rights
    #[arg(long, env = "TESTWRIGHT_NO_SANDBOX", value_parser = BoolishValueParser::new())]
    no_sandbox: bool,

    #[command(flatten)]
    cache: CacheFlag,

    /// The `go` command [default: the one on PATH]
    #[arg(long, value_name = "PATH", env = "TESTWRIGHT_GO", help_heading = "Go")]
    go: Option<PathBuf>,

    /// Build with these tags
    #[arg(
        long,
        value_name = "TAG,...",
        env = "TESTWRIGHT_BUILD_TAGS",
        value_delimiter = ',',
        help_heading = "Go"
    )]
    build_tags: Vec<String>,

    /// How long one of the probe's calls may block [default: 1s]
    #[arg(long, value_name = "TIME", env = "TESTWRIGHT_CALL_LIMIT", value_parser = config::duration, help_heading = "Go")]
    call_limit: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Confinement {
    Namespaces,
    Landlock,
    Seatbelt,
}

impl MachineFlags {
    pub fn machine(&self, progress: Progress) -> Machine {
        let chosen = self.sandbox.map(|kind| match kind {
            Confinement::Namespaces => Mode::Namespaces,
            Confinement::Landlock => Mode::Landlock,
            Confinement::Seatbelt => Mode::Seatbelt,
        });
        let grants = Grants {
            read: self.allow_read.clone(),
            write: self.allow_write.clone(),
            env: self.allow_env.clone(),
            network: self.allow_net,
        };
        Machine {
            cache: self.cache.cache_dir.clone(),
            sandbox: self.no_sandbox.then_some(Mode::None).or(chosen),
            grants,
            go: go::Options {
                binary: self.go.clone(),
                tags: self.build_tags.clone(),
                call_limit: self.call_limit,
            },
            progress,
        }
    }
}
