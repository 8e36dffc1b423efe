//! The flags of the commands for writing and sharing plugins.

use std::path::PathBuf;

use clap::builder::TypedValueParser;
use clap::{Args, Subcommand};

use super::one_of;
use crate::config::Reference;
use crate::plugin::author::Language;
use crate::plugin::{Kind, Permission};

#[derive(Args)]
#[command(after_help = "\
Examples:
  testwright plugin new hints --kind refiner --lang js
  testwright plugin test hints
  testwright generate --plugin hints/hints.wasm
  testwright plugin push hints/hints.wasm ghcr.io/OWNER/hints:0.1.0")]
pub struct Plugin {
    #[command(subcommand)]
    pub command: PluginCommand,

    #[command(flatten)]
    pub cache: CacheFlag,
}

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Make a working plugin project, named after its folder
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,

        #[arg(long, default_value = "refiner", ignore_case = true, value_parser = one_of(&[
            ("refiner", Kind::Refiner), ("template", Kind::Template), ("collector", Kind::Collector),
            ("evaluator", Kind::Evaluator),
        ]))]
        kind: Kind,

        #[arg(long, default_value = "js", ignore_case = true, value_parser = one_of(&[
            ("rust", Language::Rust), ("js", Language::JavaScript), ("python", Language::Python),
        ]))]
        lang: Language,
    },

    /// Compile a plugin project to a component
    Build {
        /// The plugin's project
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,

        /// Where the component goes [default: DIR/NAME.wasm]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },

    /// Build a plugin, and run it on the fixtures in its tests folder
    Test {
        /// The plugin's project
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,

        /// Accept what it does now as what is expected
        #[arg(long)]
        update: bool,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Save a package's last run as a fixture: its results for a collector, or else one turn
    Record {
        /// The plugin's project
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,

        /// The package that `generate` ran on; for an evaluator, the folder of a scenario's step
        #[arg(long, value_name = "PATH")]
        package: PathBuf,

        /// Without this, the turns are listed
        #[arg(long, value_name = "ID")]
        turn: Option<String>,
    },

    /// Show what a plugin or strategy is and may do, without running it
    Inspect {
        /// A built-in name, a file, or a shared one
        #[arg(value_name = "REF")]
        reference: Reference,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Show what a package uses, and where each came from
    List {
        /// The package's folder
        #[arg(default_value = ".")]
        path: PathBuf,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Find plugins and strategies in an index
    Search {
        words: Vec<String>,

        /// [default: the list of what is built in]
        #[arg(long, value_name = "PATH|URL", env = "TESTWRIGHT_INDEX")]
        index: Option<String>,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Publish a plugin, or a strategy with its plugins, to an OCI registry
    Push {
        /// A .wasm file, a plugin's folder, or a strategy's .toml file
        #[arg(value_name = "FILE")]
        what: PathBuf,

        #[arg(value_name = "REGISTRY/NAME:TAG")]
        target: Reference,
    },
}

#[derive(Args)]
pub struct CacheFlag {
    /// Where tools, plugins and converted models are kept
    #[arg(long, global = true, value_name = "PATH", env = "TESTWRIGHT_CACHE_DIR")]
    pub cache_dir: Option<PathBuf>,
}

#[derive(Args)]
pub struct GrantFlag {
    /// Give this permission to the plugins that want it, without asking; may be repeated
    #[arg(long, value_name = "PERMISSION", env = "TESTWRIGHT_GRANT", value_delimiter = ',', value_parser = permissions())]
    pub grant: Vec<Permission>,
}

/// What `add`, `remove` and `update` share.
#[derive(Args)]
pub struct Installing {
    /// The package whose testwright.toml and testwright.lock change
    #[arg(long, default_value = ".", value_name = "PATH")]
    pub package: PathBuf,

    #[command(flatten)]
    pub cache: CacheFlag,
}

fn permissions() -> impl TypedValueParser<Value = Permission> {
    one_of(&Permission::ALL.map(|permission| (permission.name(), permission)))
}
