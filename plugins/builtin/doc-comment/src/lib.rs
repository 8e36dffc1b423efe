//! Shows the model the function's doc comment after a test fails.

use testwright_plugin::{Refiner, Result, Section, Turn, setting};

struct DocComment;

impl Refiner for DocComment {
    fn refine(turn: &Turn) -> Result<()> {
        if (turn.failed() || setting("upfront")?)
            && !turn.prompt().has("doc")
            && let Some(doc) = turn.target().doc()
        {
            let section = Section::text("doc", "Its documentation", doc);
            turn.propose(turn.prompt().without_retry().with(section));
        }
        Ok(())
    }
}

testwright_plugin::export!(DocComment as Refiner);
