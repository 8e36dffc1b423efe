//! Talks with the model until its tests pass and reach new code, and looks up names for it.

use testwright_plugin::{Attempt, Refiner, Result, Section, Turn, setting, sources};

const COMMAND: &str = "LOOK UP ";

struct Dialogue;

impl Refiner for Dialogue {
    fn refine(turn: &Turn) -> Result<()> {
        let prompt = turn.prompt();
        let Some(attempt) = turn.attempt() else {
            let how = format!(
                "Answer with only a line `{COMMAND}name` for each, and you will be shown it."
            );
            turn.propose(prompt.with(Section::text(
                "dialogue/tool",
                "If you need more of the package's source",
                how,
            )));
            return Ok(());
        };
        if prompt.exchanges() < setting("rounds")?
            && let Some(reply) = reply(turn, &attempt)
        {
            turn.propose(prompt.with_exchange(&attempt.answer(), &reply));
        }
        Ok(())
    }
}

fn reply(turn: &Turn, attempt: &Attempt) -> Option<String> {
    let answer = attempt.answer();
    let names =
        answer.lines().filter_map(|line| line.trim_matches([' ', '`']).strip_prefix(COMMAND));
    let found = Vec::from_iter(names.take(5).map(look_up));
    if !found.is_empty() {
        return Some(found.join("\n\n") + "\n\nNow write the tests.");
    } else if turn.failed() {
        let (test, why) = (attempt.source(), attempt.failure_message()?);
        return Some(format!(
            "This test was rejected:\n{test}\n{why}\n\nWrite only that one again."
        ));
    }
    let lines = Vec::from_iter(turn.target().uncovered().into_iter().map(|line| line.text));
    let start = if turn.gain() == 0 { "Those pass, but reach nothing new." } else { "Those pass." };
    (!lines.is_empty())
        .then(|| format!("{start} Write tests that run all of these lines:\n{}", lines.join("\n")))
}

/// The lines from the place that looks most like its definition.
fn look_up(name: &str) -> String {
    let starts =
        ["function ", "func ", "class ", "interface ", "type ", "enum ", "const ", ") ", ""];
    let place = starts.iter().find_map(|start| sources::search(&format!("{start}{name}"), 1).pop());
    let text = place.and_then(|at| {
        let file = sources::read(&at.path)?;
        let lines = Vec::from_iter(file.lines().skip(at.first_line as usize - 1).take(40));
        Some(format!("{}, from line {}:\n{}", at.path, at.first_line, lines.join("\n")))
    });
    text.unwrap_or_else(|| format!("The package has no `{name}`."))
}

testwright_plugin::export!(Dialogue as Refiner);
