//! Runs the package's own commands with its own settings, in a confined copy of it.

mod audit;
mod checkers;
mod commands;
mod conform;
mod copy;
mod jsx;
mod launch;
mod linters;
mod mutants;
mod placing;
mod rehearsal;
mod repeat;
mod results;
mod survey;
mod together;
mod types;
mod verdict;

use std::time::Duration;

pub(super) use copy::Copy;
pub(super) use jsx::JsxRuntime;
pub(super) use mutants::RunnerLab;
pub(super) use placing::Placing;
pub(super) use survey::{Argument, Call, OwnTests};

/// For one command.
const REHEARSAL_LIMIT: Duration = Duration::from_secs(180);
