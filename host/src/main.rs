//! Testwright writes unit tests for a package. `docs/architecture.md` is the map of its rooms.

#[cfg(not(unix))]
compile_error!("Testwright runs on Linux and macOS. On Windows, install it inside WSL.");

mod change;
mod cli;
mod config;
mod domain;
mod eval;
mod generate;
mod language;
#[cfg(test)]
mod layers;
mod model;
mod mutation;
mod plugin;
mod probe;
mod review;
mod run;
mod sandbox;
mod sharing;
mod store;
mod suite;
mod tools;

use std::process::ExitCode;

/// The parser recurses as deep as its input nests. Only the pages that it touches take memory.
const STACK_SIZE: usize = 1 << 30;

fn main() -> ExitCode {
    // The helper forks, so it must come before any thread.
    if std::env::args_os().nth(1).is_some_and(|first| first == sandbox::HELPER_ARGUMENT) {
        return sandbox::helper::main().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    eval::end_with_parent();
    match std::thread::Builder::new().stack_size(STACK_SIZE).spawn(cli::main) {
        Ok(thread) => thread.join().unwrap_or(ExitCode::from(101)),
        Err(_) => cli::main(),
    }
}
