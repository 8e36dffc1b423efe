//! Asks the model for mistakes that the tests would miss, and proposes them as mutants.

use testwright_plugin::{Mutant, Question, Refiner, Result, Turn, setting};

const ARROW: &str = " ==> ";

struct SuggestedMutants;

impl Refiner for SuggestedMutants {
    fn refine(turn: &Turn) -> Result<()> {
        let count = setting("count")?;
        if let Some(reply) = turn.reply() {
            let changes = reply.text.lines().filter_map(|line| line.trim().split_once(ARROW));
            for (original, replacement) in changes.take(count) {
                let (original, replacement) = (original.into(), replacement.into());
                turn.propose_mutant(&Mutant {
                    line: 0,
                    mutator: "Suggested".into(),
                    original,
                    replacement,
                });
            }
        } else if let Some(body) = turn.target().body().filter(|_| !turn.tests().is_empty()) {
            let tests = String::from_iter(turn.tests().into_iter().take(20).map(|one| one.source));
            turn.ask(Question::new("mistakes", format!(
                "{body}\n\nIts tests:\n{tests}\n\nName up to {count} {} that all these tests would \
                 miss. Give each a line `OLD{ARROW}NEW` and nothing else, where OLD is an exact \
                 piece of one line of the function.",
                setting::<String>("concern")?
            )));
        }
        Ok(())
    }
}

testwright_plugin::export!(SuggestedMutants as Refiner);
