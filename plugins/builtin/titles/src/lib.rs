//! Has the model title the probe's tests, one short answer for each.

use testwright_plugin::{Message, Question, Refiner, Result, Turn};

/// The same for every question, so that the embedded model reads it only once.
const BRIEF: &str = "You title unit tests. Say in a few words what behaviour the test checks, as in \
    \"returns an empty list for an empty text\" or \"throws if the size is negative\".";

struct Titles;

impl Refiner for Titles {
    fn refine(turn: &Turn) -> Result<()> {
        if let Some(reply) = turn.reply() {
            let title =
                reply.text.trim_start_matches("It ").trim_matches([' ', '.', '"', '\'', '`']);
            if (3..=14).contains(&title.split_whitespace().count()) {
                turn.retitle(reply.topic.parse()?, title);
            }
            return Ok(());
        }
        for test in turn.tests().into_iter().filter(|one| one.basis != "expected") {
            let code = test.source.split_once("\n\n").map_or(&*test.source, |(_, code)| code);
            let mut messages =
                vec![Message::system(BRIEF), Message::user(code.replacen(&test.title, "", 1))];
            messages.extend(turn.prompt().model_continues().then(|| Message::assistant("It")));
            turn.ask(Question { topic: test.id.to_string(), messages, one_line: true });
        }
        Ok(())
    }
}

testwright_plugin::export!(Titles as Refiner);
