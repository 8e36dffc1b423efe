//! Shows the model its failing test and the error, but never twice in a row.

use testwright_plugin::{Refiner, Result, Section, Turn};

struct RetryWithError;

impl Refiner for RetryWithError {
    fn refine(turn: &Turn) -> Result<()> {
        if !turn.prompt().has("failed-test")
            && let Some(attempt) = turn.attempt()
            && let Some(message) = attempt.failure_message()
            && !attempt.source().is_empty()
        {
            let test =
                Section::code("failed-test", "This test of it was rejected", attempt.source());
            let error =
                Section::text("failure", "The reason, which your tests must avoid", message);
            turn.propose(turn.prompt().with(test).with(error));
        }
        Ok(())
    }
}

testwright_plugin::export!(RetryWithError as Refiner);
