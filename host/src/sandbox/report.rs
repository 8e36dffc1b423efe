//! What a guest did, as seen from outside it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Its exit code, or 128 and the signal. None if it was stopped.
    pub exit: Option<i32>,
    /// The end of what it printed.
    pub output: String,
    pub breach: Option<Breach>,
    /// The first thing that it was refused, such as "read /etc/shadow".
    pub denied: Option<String>,
    /// The first path that it changed outside any temporary folder of its own making. It is
    /// relative to the scratch folder, which holds `work`, `home` and `tmp`.
    pub stray_write: Option<PathBuf>,
    /// Paths that it looked for and that are hidden or not there, in the form that decoys take.
    pub missing: BTreeSet<PathBuf>,
    /// Those from before it said that its package had loaded.
    pub missing_at_load: BTreeSet<PathBuf>,
    /// The first program that it started after that.
    pub started: Option<PathBuf>,
    /// Whether it reached into its working folder.
    pub used_work: bool,
    pub scratch: PathBuf,
}

/// A cap that was exceeded, with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Breach {
    Memory(u64),
    Output(u64),
    Disk(u64),
    Processes(usize),
}

impl fmt::Display for Breach {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Memory(mib) => write!(formatter, "used more than {mib} MiB of memory"),
            Self::Output(mib) => write!(formatter, "printed more than {mib} MiB of output"),
            Self::Disk(mib) => write!(formatter, "wrote more than {mib} MiB to disk"),
            Self::Processes(count) => write!(formatter, "ran more than {count} processes at once"),
        }
    }
}
