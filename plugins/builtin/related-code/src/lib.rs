//! Shows the model the code that the function uses, and one of the package's own tests.

use testwright_plugin::{Refiner, Result, Section, Turn};

struct RelatedCode;

impl Refiner for RelatedCode {
    fn refine(turn: &Turn) -> Result<()> {
        // A model that is handed the start of its answer is small, and slow to read.
        if turn.prompt().model_continues() {
            return Ok(());
        }
        let (used, example) = (turn.target().definitions().join("\n\n"), turn.target().example());
        let sections = [
            Section::code("definitions", "What it uses", used),
            Section::code(
                "example",
                "Write in the style of the package's own tests",
                example.unwrap_or_default(),
            ),
        ];
        let mut sections = sections.into_iter().filter(|one| !one.text.is_empty()).peekable();
        if sections.peek().is_some() {
            turn.propose(sections.fold(turn.prompt(), |prompt, section| prompt.with(section)));
        }
        Ok(())
    }
}

testwright_plugin::export!(RelatedCode as Refiner);
