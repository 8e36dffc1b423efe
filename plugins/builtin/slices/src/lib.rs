//! Has the model divide a long function into steps, then asks for tests of each.

use testwright_plugin::{Question, Refiner, Result, Section, Turn, setting};

struct Slices;

impl Refiner for Slices {
    fn refine(turn: &Turn) -> Result<()> {
        let (body, count) = (turn.target().body().unwrap_or_default(), setting("count")?);
        if let Some(reply) = turn.reply() {
            let steps = reply.text.lines().filter_map(|line| line.trim().strip_prefix("- "));
            for step in steps.take(count) {
                let title = "Test only this step of it, along each of its paths";
                turn.propose(turn.prompt().with(Section::text("slices/step", title, step)));
            }
        } else if body.lines().count() >= setting("lines")? {
            turn.ask(Question::new("steps", format!(
                "{body}\n\nDivide this function into at most {count} steps. Give each a line that \
                 starts with `- `, and say there what it does and which input reaches it."
            )));
        }
        Ok(())
    }
}

testwright_plugin::export!(Slices as Refiner);
