//! The flags of the commands about what runs have stored.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::generate::PluginFlags;
use super::{CacheFlag, GrantFlag};
use crate::tools::clean::PARTS;

#[derive(Args)]
pub struct Report {
    /// The package's folder
    #[arg(default_value = ".")]
    pub path: PathBuf,

    /// Open the HTML report in your browser
    #[arg(long)]
    pub open: bool,

    /// Print the files as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub plugins: PluginFlags,

    #[command(flatten)]
    pub grant: GrantFlag,

    #[command(flatten)]
    pub cache: CacheFlag,
}

#[derive(Args)]
pub struct Export {
    /// The package's folder
    #[arg(default_value = ".")]
    pub path: PathBuf,

    /// [default: testwright.answers.jsonl in the package]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Every stored answer, and not only those that the last run used
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct Clean {
    /// [default: all]
    #[arg(value_name = "PART", ignore_case = true, value_parser = PossibleValuesParser::new(PARTS.map(|(name, ..)| name)))]
    pub parts: Vec<String>,

    /// Show the sizes, and free nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Print them as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub cache: CacheFlag,
}
