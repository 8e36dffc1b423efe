//! Has the model reject or retitle each test, as a maintainer would.

use testwright_plugin::{Question, Refiner, Result, Turn};

const BRIEF: &str = "You maintain this function, and these tests of it are in a pull request. For a \
    test whose input no caller would pass, or that pins something private or accidental, write a \
    line `NUMBER REJECT reason`. For one whose title does not say what behaviour it checks, write \
    `NUMBER TITLE better title`. Write nothing for a test that you would merge.";

struct Judge;

impl Refiner for Judge {
    fn refine(turn: &Turn) -> Result<()> {
        let tests = turn.tests();
        let Some(reply) = turn.reply() else {
            let body = turn.target().body().unwrap_or_default();
            for some in tests.chunks(25) {
                let listed = String::from_iter(
                    some.iter().map(|one| format!("\nTest {}:\n{}", one.id, one.source)),
                );
                turn.ask(Question::new("review", format!("{BRIEF}\n\n{body}\n{listed}")));
            }
            return Ok(());
        };
        for line in reply.text.lines() {
            let words = Vec::from_iter(line.trim_matches([' ', '`']).splitn(3, ' '));
            let named = tests.iter().find(|test| test.id.to_string() == words[0]);
            match (named, &words[1..]) {
                (Some(test), ["REJECT", why]) => turn.reject(test.id, why),
                (Some(test), ["TITLE", title]) => turn.retitle(test.id, title),
                _ => {}
            }
        }
        Ok(())
    }
}

testwright_plugin::export!(Judge as Refiner);
