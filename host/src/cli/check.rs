//! The `check` command.

use anyhow::Result;

use super::flags::Check;
use super::gaps::mutant;
use super::output::{Exit, paragraph, plain, print, print_json};
use super::summary::listed;
use crate::config::Settings;
use crate::domain::Progress;
use crate::domain::text::count;
use crate::review::{self, Checked, CheckedTest, Standing};
use crate::run::Shelf;

const MOST_LISTED: usize = 12;

pub async fn check(flags: &Check, progress: Progress) -> Result<Exit> {
    let given = Settings { jobs: flags.jobs, time_limit: flags.time_limit, ..Settings::default() };
    let (machine, shelf) = (flags.machine.machine(progress), Shelf::default());
    let checked =
        review::check(&flags.files, flags.name.as_deref(), given, &machine, &shelf).await?;
    if flags.json {
        print_json(&checked)?;
    } else {
        print(&describe(&checked, MOST_LISTED))?;
    }
    let is_fine = |one: &CheckedTest| [Standing::Passed, Standing::Skipped].contains(&one.verdict);
    Ok(if checked.tests.iter().all(is_fine) { Exit::Done } else { Exit::GateNotMet })
}

pub fn describe(Checked { tests, runs, killed, only, skipped }: &Checked, most: usize) -> String {
    let those = |verdict| Vec::from_iter(tests.iter().filter(|one| one.verdict == verdict));
    let mut lines = vec![format!(
        "Passed in each of {runs} runs: {} of {}",
        those(Standing::Passed).len(),
        count(tests.len(), "test")
    )];
    let kinds = [
        (Standing::Failed, "Failing:"),
        (Standing::Flaky, "Flaky:"),
        (Standing::CannotFail, "Unable to fail:"),
        (Standing::Skipped, "Skipped:"),
    ];
    for (verdict, heading) in kinds {
        let each =
            those(verdict).into_iter().map(|CheckedTest { file, title, message, .. }| {
                let message =
                    message.as_ref().map(|message| format!("\n    {}", paragraph(message, 4)));
                format!("{}: {}{}", plain(file), plain(title), message.unwrap_or_default())
            });
        lines.extend(listed(heading, each, most));
    }
    let untried =
        if *skipped > 0 { format!(" The time ran out for {skipped}.") } else { String::new() };
    lines.push(match killed {
        Some(killed) => format!(
            "\nThey kill {}, {} of which no other test kills.{untried}",
            count(*killed, "mutant"),
            only.len()
        ),
        None => "\nThe time ran out before any mutant was tried.".into(),
    });
    lines.extend(listed(
        "Only they notice these changes:",
        only.iter().map(|one| mutant(&one.mutant)),
        most,
    ));
    lines.join("\n") + "\n"
}
