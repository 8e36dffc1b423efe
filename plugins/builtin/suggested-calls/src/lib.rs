//! Asks the model for calls that the probe has not found, and has it search on from them.

use testwright_plugin::{Message, Question, Refiner, Result, Turn};

struct SuggestedCalls;

impl Refiner for SuggestedCalls {
    fn refine(turn: &Turn) -> Result<()> {
        let target = turn.target();
        if let Some(reply) = turn.reply() {
            let blocks = target.find_code(&reply.text);
            let calls = if blocks.is_empty() { reply.text } else { blocks.join("\n") };
            turn.offer(&format!(
                "{}\n{calls}",
                target.opening().rsplit_once("\n\n").unzip().0.unwrap_or("")
            ));
            return Ok(());
        }
        let lines = Vec::from_iter(target.uncovered().into_iter().take(5).map(|line| line.text));
        if lines.is_empty() && !target.working_calls().is_empty() {
            return Ok(());
        }
        let (signature, body) = (target.signature(), target.body().unwrap_or_default());
        let body = Vec::from_iter(body.lines().take(40)).join("\n");
        let mut messages = vec![
            Message::system(
                "You write realistic calls of a function, with literals as arguments. Answer with code alone.",
            ),
            Message::user(format!(
                "{body}\n\nCall `{signature}` so that these lines run:\n{}",
                lines.join("\n")
            )),
        ];
        // A small model is handed the start of one call, and stops at the end of that line.
        let one_line = turn.prompt().model_continues();
        let callee = signature.split_inclusive('(').next().filter(|_| one_line);
        messages.extend(callee.map(Message::assistant));
        turn.ask(Question { topic: "calls".into(), messages, one_line });
        Ok(())
    }
}

testwright_plugin::export!(SuggestedCalls as Refiner);
