//! Asks the model for tests of the lines that no test runs.

use testwright_plugin::{Refiner, Result, Section, Turn, setting};

struct UncoveredCode;

impl Refiner for UncoveredCode {
    fn refine(turn: &Turn) -> Result<()> {
        let lines = turn.target().uncovered().into_iter().take(setting("count")?);
        let lines: Vec<_> = lines.map(|line| line.text).collect();
        if !lines.is_empty() {
            let title = "No test runs all of these lines yet, so write tests that do";
            turn.propose(turn.prompt().with(Section::code("uncovered", title, lines.join("\n"))));
        }
        Ok(())
    }
}

testwright_plugin::export!(UncoveredCode as Refiner);
