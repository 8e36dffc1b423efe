//! Has the model hold the code to its documentation, and asks again before a guess is pinned.

use testwright_plugin::{Finding, Question, Refiner, Result, Section, Turn};

const INTENT: &str = "Assert what the documentation promises, in a test of its own with a comment \
    that starts `Bug:`. Never assert a result that you take for a bug.";

struct DocsFirst;

impl Refiner for DocsFirst {
    fn refine(turn: &Turn) -> Result<()> {
        let (prompt, target) = (turn.prompt(), turn.target());
        // A model that is handed the start of its answer is too small to be believed.
        let Some(doc) = target.doc().filter(|_| !prompt.model_continues()) else { return Ok(()) };
        let Some(attempt) = turn.attempt() else {
            let title = "Where its source and its documentation disagree";
            turn.propose(prompt.with(Section::text("intent", title, INTENT)));
            return Ok(());
        };
        match turn.reply() {
            None => turn.ask(Question::new(
                "who is right",
                format!(
                    "`{}` is documented like this:\n{doc}\n\nThis test of it fails:\n{}\n{}\n\n\
                 If the documentation rules out what the code gave, answer `BUG:` and say why in \
                 one sentence. If not, answer `FINE`.",
                    target.signature(),
                    attempt.source(),
                    attempt.failure_message().unwrap_or_default(),
                ),
            )),
            Some(reply) => {
                if let Some(why) =
                    reply.text.trim_start_matches([' ', '\n', '`', '*']).strip_prefix("BUG:")
                {
                    turn.report(&Finding {
                        kind: "docs".into(),
                        property: "it does what its docs say".into(),
                        evidence: format!("the model says: {}", why.trim_start_matches(['`', '*'])),
                        test: attempt.source(),
                    });
                }
            }
        }
        Ok(())
    }
}

testwright_plugin::export!(DocsFirst as Refiner);
