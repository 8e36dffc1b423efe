//! Asks the model for tests that notice the changes that none does.

use testwright_plugin::{Mutant, Refiner, Result, Section, Turn, setting};

struct SurvivingMutants;

impl Refiner for SurvivingMutants {
    fn refine(turn: &Turn) -> Result<()> {
        let mut mutants = turn.target().survivors();
        // One for each line, since a test that kills it is likely to kill the rest.
        mutants.sort_by_key(|mutant| (mutant.line, mutant.original.len()));
        mutants.dedup_by_key(|mutant| mutant.line);
        let changes: Vec<_> = mutants.iter().take(setting("count")?).map(describe).collect();
        if !changes.is_empty() {
            let title =
                "No test fails when its source is changed like this, so write tests that do";
            turn.propose(turn.prompt().with(Section::text("mutants", title, changes.join("\n"))));
        }
        Ok(())
    }
}

fn describe(mutant: &Mutant) -> String {
    let flat = |code: &str| Vec::from_iter(code.split_whitespace()).join(" ");
    format!("- `{}` becomes `{}`", flat(&mutant.original), flat(&mutant.replacement))
}

testwright_plugin::export!(SurvivingMutants as Refiner);
