//! Gives the model a piece of advice after a test fails.

use testwright_plugin::{Refiner, Result, Section, Turn, setting};

struct Plugin;

impl Refiner for Plugin {
    fn refine(turn: &Turn) -> Result<()> {
        let prompt = turn.prompt();
        // Without this check, it would propose the same thing after every failure.
        if !prompt.has("{{name}}/advice") {
            let advice: String = setting("advice")?;
            let section = Section::text("{{name}}/advice", "Advice", advice);
            turn.propose(prompt.without_retry().with(section));
        }
        Ok(())
    }
}

testwright_plugin::export!(Plugin as Refiner);
