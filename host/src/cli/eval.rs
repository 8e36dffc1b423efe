//! The `eval` command.

use anyhow::Result;
use console::{Alignment, measure_text_width, pad_str};
use tokio_util::sync::CancellationToken;

use super::flags::Eval;
use super::output::{Exit, nearby, paragraph, plain, print, print_json, say};
use crate::domain::Progress;
use crate::domain::text::count;
use crate::eval::{self, Change, Evaluation};

pub async fn eval(flags: &Eval, progress: Progress, interrupt: &CancellationToken) -> Result<Exit> {
    let options = flags.options();
    let Some(evaluation) =
        eval::evaluate(&options, &flags.machine.machine(progress), interrupt).await?
    else {
        say("Interrupted. The same command goes on from here.");
        return Ok(Exit::Interrupted);
    };
    if flags.json {
        print_json(&evaluation)?;
    } else if flags.markdown {
        print(&evaluation.markdown())?;
    } else {
        print(&describe(&evaluation))?;
    }
    for scenario in &evaluation.scenarios {
        // Seeds often fail alike.
        let mut errors =
            Vec::from_iter(scenario.runs.iter().flatten().filter_map(|run| run.error.as_ref()));
        errors.dedup();
        for error in errors {
            say(&format!(
                "error: scenario `{}` ({}) failed at {}",
                plain(&scenario.name),
                plain(&scenario.file),
                paragraph(error, 2)
            ));
        }
    }
    if evaluation.may_be_hidden_by_probe() {
        say(
            "hint: the probe reaches much by itself, which can hide what a refiner or a model adds; to see that alone, pass --set probe=false",
        );
    }
    let differs = !evaluation.gone.is_empty()
        || evaluation
            .scenarios
            .iter()
            .any(|one| one.change.is_some_and(|change| change != Change::Same));
    Ok(if evaluation.runs().any(|run| run.environment) {
        Exit::BadEnvironment
    } else if evaluation.runs().any(|run| run.error.is_some()) {
        if options.update_baseline {
            say("The baseline is as it was, since a scenario failed.");
        }
        Exit::GateNotMet
    } else if options.update_baseline {
        say("The baseline is up to date.");
        Exit::Done
    } else if differs && flags.ci {
        Exit::GateNotMet
    } else {
        Exit::Done
    })
}

fn describe(evaluation: &Evaluation) -> String {
    let mut lines = Vec::new();
    for table in evaluation.tables() {
        let cells = Vec::from_iter(
            table.iter().map(|row| Vec::from_iter(row.iter().map(|cell| plain(cell)))),
        );
        let width = |column: usize| {
            cells.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
        };
        lines.extend(cells.iter().map(|row| {
            let side = |column: usize| {
                if column == 0 || column + 1 == row.len() {
                    Alignment::Left
                } else {
                    Alignment::Right
                }
            };
            let padded = row
                .iter()
                .enumerate()
                .map(|(column, cell)| pad_str(cell, width(column), side(column), None));
            Vec::from_iter(padded).join("  ").trim_end().to_owned()
        }));
        lines.push(String::new());
    }
    for scenario in evaluation
        .scenarios
        .iter()
        .filter(|one| one.change.is_some_and(|change| change != Change::Same))
    {
        let mut faults = Vec::from_iter(
            scenario.runs[0].iter().filter(|run| run.error.is_none()).flat_map(|run| run.faults()),
        );
        faults.sort();
        faults.dedup();
        lines.extend(
            (!faults.is_empty()).then(|| plain(&format!("{} ({})", scenario.name, scenario.file))),
        );
        lines.extend(faults.iter().map(|fault| format!("  {}", paragraph(fault, 4))));
    }
    lines.extend(
        evaluation.gone.iter().map(|name| format!("In the baseline, but gone: {}", plain(name))),
    );
    let changes = [Change::Improved, Change::Worsened, Change::New].map(|kind| {
        let number = evaluation.scenarios.iter().filter(|one| one.change == Some(kind)).count();
        if number > 0 { format!(", {number} {kind}") } else { String::new() }
    });
    let skipped = if evaluation.skipped.is_empty() {
        String::new()
    } else {
        format!("; {} skipped", evaluation.skipped.len())
    };
    lines.push(format!(
        "{}{}{skipped}",
        count(evaluation.scenarios.len(), "scenario"),
        changes.concat()
    ));
    lines.push(format!(
        "Page: {}\n",
        plain(&nearby(&evaluation.folder.join("index.html")).display().to_string())
    ));
    lines.join("\n")
}
