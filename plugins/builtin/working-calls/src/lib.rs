//! Shows the model calls of the function that the probe has seen work.

use testwright_plugin::{Refiner, Result, Section, Turn, setting};

struct WorkingCalls;

impl Refiner for WorkingCalls {
    fn refine(turn: &Turn) -> Result<()> {
        let mut calls = turn.target().working_calls();
        calls.truncate(setting("count")?);
        if !calls.is_empty() {
            let section = Section::code("working-calls", "These calls work", calls.join("\n"));
            turn.propose(turn.prompt().with(section));
        }
        Ok(())
    }
}

testwright_plugin::export!(WorkingCalls as Refiner);
