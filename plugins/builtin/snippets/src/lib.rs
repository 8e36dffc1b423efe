//! Shows the model how the package's docs call the function, after a test fails.

use testwright_plugin::{Refiner, Result, Section, Turn, setting};

struct Snippets;

impl Refiner for Snippets {
    fn refine(turn: &Turn) -> Result<()> {
        let mut usages = turn.target().usages();
        usages.truncate(setting("count")?);
        if (turn.failed() || setting("upfront")?)
            && !turn.prompt().has("usage")
            && !usages.is_empty()
        {
            let section = Section::code("usage", "Examples of its use", usages.join("\n\n"));
            turn.propose(turn.prompt().without_retry().with(section));
        }
        Ok(())
    }
}

testwright_plugin::export!(Snippets as Refiner);
