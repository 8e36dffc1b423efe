//! Shows the model the function's source after a test fails.

use testwright_plugin::{Refiner, Result, Section, Turn, setting};

struct FunctionBody;

impl Refiner for FunctionBody {
    fn refine(turn: &Turn) -> Result<()> {
        if (turn.failed() || setting("upfront")?)
            && !turn.prompt().has("body")
            && let Some(body) = turn.target().body()
        {
            let mut lines: Vec<_> = body.lines().take(setting("lines")?).collect();
            let left = body.lines().count() - lines.len();
            let mark = format!("// … {left} more lines");
            lines.extend((left > 0).then_some(&*mark));
            let section = Section::code("body", "Its source", lines.join("\n"));
            turn.propose(turn.prompt().without_retry().with(section));
        }
        Ok(())
    }
}

testwright_plugin::export!(FunctionBody as Refiner);
