//! Asks the model for tests that notice the changes that none does.

use testwright_plugin::{Mutant, Refiner, Result, Section, Turn, setting};

struct SurvivingMutants;

impl Refiner for SurvivingMutants {
    fn refine(turn: &Turn) -> Result<()> {
        let target = turn.target();
        let mut mutants = target.survivors();
        // One for each line, since a test that kills it is likely to kill the rest.
        mutants.sort_by_key(|mutant| (mutant.line, mutant.original.len()));
        mutants.dedup_by_key(|mutant| mutant.line);
        let body = target.body().unwrap_or_default();
        let first = target.location().map_or(0, |span| span.first_line);
        let line = |mutant: &Mutant| body.lines().nth(mutant.line.checked_sub(first)? as usize);
        let chosen = mutants.iter().take(setting("count")?);
        let changes: Vec<_> = chosen.map(|mutant| describe(mutant, line(mutant))).collect();
        if !changes.is_empty() {
            let title =
                "No test fails when its source is changed like this, so write tests that do";
            turn.propose(turn.prompt().with(Section::text("mutants", title, changes.join("\n"))));
        }
        Ok(())
    }
}

fn describe(mutant: &Mutant, line: Option<&str>) -> String {
    let flat = |code: &str| Vec::from_iter(code.split_whitespace()).join(" ");
    let place = line.map(|line| format!(", in the line `{}`", flat(line))).unwrap_or_default();
    format!("- `{}` becomes `{}`{place}", flat(&mutant.original), flat(&mutant.replacement))
}

testwright_plugin::export!(SurvivingMutants as Refiner);
