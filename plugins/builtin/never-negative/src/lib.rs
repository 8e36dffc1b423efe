//! Tests that a count or a size is never negative, and reports one that is. For JavaScript.

use testwright_plugin::{Finding, Observation, Refiner, Result, Turn, setting};

struct NeverNegative;

impl Refiner for NeverNegative {
    fn refine(turn: &Turn) -> Result<()> {
        let (target, words) = (turn.target(), setting::<Vec<String>>("words")?);
        let name = target.path().rsplit('.').next().unwrap_or("").to_owned();
        let Some(word) = words.iter().find(|word| name.to_lowercase().contains(*word)) else {
            return Ok(());
        };
        // One expression, with no negative argument.
        let is_plain =
            |one: &Observation| target.language() != "go" && !one.call.contains([';', '-']);
        let results = turn.observations().into_iter().filter(is_plain);
        let results = results.filter_map(|one| Some((one.gives?.parse::<f64>().ok()?, one.call)));
        let (below, others): (Vec<_>, Vec<_>) = results.partition(|(result, _)| *result < 0.0);
        let test = |calls: &[(f64, String)]| {
            let checks = calls.iter().take(5).map(|(_, call)| format!("assert.ok({call} >= 0);\n"));
            let opening = target.opening();
            let imports = opening.rsplit_once("\n\n").map_or("", |(imports, _)| imports);
            format!(
                "{imports}\nit('is never negative', () => {{\n{}}});",
                String::from_iter(checks)
            )
        };
        match &below[..] {
            _ if others.len() < 2 => {}
            [] => turn.submit(&test(&others)),
            [(_, call), ..] => {
                turn.report(&Finding {
                    kind: "invariant".into(),
                    property: format!("{name} is never negative"),
                    evidence: format!(
                        "its name says `{word}`, and it held for {} other calls",
                        others.len()
                    ),
                    test: test(&below[..1]),
                });
                for test in turn.tests().iter().filter(|test| test.source.contains(call)) {
                    turn.reject(test.id, "it records a negative result");
                }
            }
        }
        Ok(())
    }
}

testwright_plugin::export!(NeverNegative as Refiner);
