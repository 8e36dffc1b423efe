//! The `review` command, and a review in words.

use anyhow::Result;

use super::output::{Exit, nearby, paragraph, plain, print, print_json};
use super::summary::{listed, unmet};
use super::{flags, gaps, stored};
use crate::domain::text::{count, shell_word};
use crate::domain::{Progress, Share};
use crate::probe::Difference;
use crate::review::{self, Failing, Review, Weakened};
use crate::run::Shelf;

/// Of each kind. The JSON and the reports have them all.
const MOST_LISTED: usize = 10;

pub async fn review(flags: &flags::Review, progress: Progress) -> Result<Exit> {
    let machine = &flags.machine.machine(progress);
    let mut review = review::review(&flags.request(), machine, &Shelf::default()).await?;
    let written = flags.reports().write(&review, machine).await;
    let files = written.as_deref().unwrap_or_default();
    review.reports = files.iter().map(|file| nearby(file).display().to_string()).collect();
    if flags.json {
        print_json(&review)?;
    } else {
        print(&describe(&review, MOST_LISTED))?;
        let page =
            review.reports.iter().find(|name| name.ends_with(".html") && review.changed_files > 0);
        print(&page.map(|name| format!("\nReport: {}\n", plain(name))).unwrap_or_default())?;
    }
    if flags.open {
        stored::open_page(files)?;
    }
    written?;
    Ok(exit_for(&review))
}

fn exit_for(review: &Review) -> Exit {
    if !review.failing.is_empty() || !review.unmet_gates.is_empty() || !review.failed_on.is_empty()
    {
        Exit::GateNotMet
    } else if review.unchecked.iter().any(|check| check.started) {
        Exit::BadEnvironment
    } else {
        Exit::Done
    }
}

fn place(path: &str, line: Option<u32>) -> String {
    plain(path) + &line.map(|line| format!(":{line}")).unwrap_or_default()
}

fn difference(one: &Difference, since: &str) -> String {
    let since = if since.chars().count() > 16 { "before".to_owned() } else { plain(since) };
    let width = since.chars().count().max("yours".len());
    let place =
        one.path.as_ref().map(|path| format!("\n    {:width$}  {}", "at", place(path, one.line)));
    let caveat = one.caveat.map(|caveat| format!(" ({caveat})")).unwrap_or_default();
    format!(
        "{}\n    {since:width$}  {}\n    {:width$}  {}{}{caveat}",
        gaps::call(&one.script, 2),
        plain(&one.before),
        "yours",
        plain(&one.after),
        place.unwrap_or_default()
    )
}

fn failing(Failing { file, line, title, message }: &Failing) -> String {
    let name = if file.is_empty() { "the test command".into() } else { place(file, *line) };
    format!("{}\n    {}", format!("{name}  {}", plain(title)).trim_end(), paragraph(message, 4))
}

fn weakened(Weakened { file, line, title, message, mutants, .. }: &Weakened) -> String {
    let title =
        if title.is_empty() { "a test".to_owned() } else { format!("\"{}\"", plain(title)) };
    let told = gaps::with_calls(mutants, 4, true)
        .concat()
        .into_iter()
        .take(3)
        .map(|line| format!("\n    {line}"));
    format!("{}  {title} {message}{}", place(file, *line), String::from_iter(told))
}

fn of_lines(Share { covered, total }: Share) -> String {
    format!("{covered} of {}", count(total, "changed line"))
}

fn behaviour(review: &Review, most: usize) -> Vec<String> {
    let Review { differences, minor_differences: minor, since, .. } = review;
    let heading = format!("{} from {}:", count(differences.len(), "difference"), plain(since));
    let mut lines = listed(&heading, differences.iter().map(|one| difference(one, since)), most);
    if let Some(more) = lines.last_mut().filter(|_| differences.len() > most) {
        let names = differences[most..]
            .iter()
            .map(|one| plain(one.function.rsplit('.').next().unwrap_or_default()));
        *more += &format!(
            ", in {}",
            Vec::from_iter(std::collections::BTreeSet::from_iter(names)).join(", ")
        );
    }
    let heading = format!("These tests pass now, and fail with the code of {}:", plain(since));
    lines.extend(listed(&heading, review.newly_passing.iter().map(failing), most));
    if let Some(compared) = review.compared {
        let found = match (lines.is_empty(), minor.is_empty()) {
            (true, true) => "No difference was found. ",
            (true, false) => "No difference was found but those below, which may not matter. ",
            _ => "",
        };
        let ran = match compared.lines.total {
            0 => String::new(),
            _ => format!(", and they ran {}", of_lines(compared.lines)),
        };
        let [calls, reaching] =
            [compared.calls, compared.reaching].map(|one| one as u64).map(indicatif::HumanCount);
        lines.push(format!(
            "\n{found}Of {calls} calls on both sides, {reaching} reached the change{ran}."
        ));
    }
    lines.extend(listed(
        "Differences that may not matter:",
        minor.iter().map(|one| difference(one, since)),
        most.min(3),
    ));
    lines
}

pub fn describe(review: &Review, most: usize) -> String {
    let (since, commit) = (plain(&review.since), &review.base[..review.base.len().min(7)]);
    if review.changed_files == 0 {
        return format!("Nothing has changed since {since} ({commit}).\n");
    }
    let mut lines =
        vec![format!("{} changed since {since} ({commit}).", count(review.changed_files, "file"))];
    lines.extend(listed("Failing tests:", review.failing.iter().map(failing), most));
    lines.extend(behaviour(review, most));
    lines.extend(listed("Weakened tests:", review.weakened.iter().map(weakened), most));
    if let Some(run) = review.lines.filter(|lines| lines.total > 0) {
        let score =
            review.mutation.as_ref().filter(|one| !one.all.is_empty()).map(|one| one.score).map(
                |score| {
                    let caught = score.killed + score.timeout;
                    format!(
                        ", and kill {caught} of {} on them",
                        count(caught + score.survived + score.no_coverage, "mutant")
                    )
                },
            );
        lines.push(format!("\nThe tests run {}{}.", of_lines(run), score.unwrap_or_default()));
    }
    lines.extend(gaps::uncovered("No test runs these lines:", &review.uncovered, most));
    lines.extend(gaps::survivors(&review.survivors, review.has_sought_calls, most));
    if review.survivors.iter().any(|one| one.killer.is_some()) {
        let since = plain(&shell_word(&review.since));
        lines.push(format!("\nTo write tests for them: testwright generate --since {since}"));
    }
    lines.extend(listed(
        &format!("Failing on {since} too:"),
        review.failing_before.iter().map(failing),
        most.min(3),
    ));
    let heading =
        "Dependencies have changed, and both sides ran with those that are installed now:";
    lines.extend(listed(heading, review.dependencies.iter().map(|one| plain(one)), most));
    let unchecked = review
        .unchecked
        .iter()
        .map(|one| format!("{}: {}", plain(&one.check), paragraph(&one.reason, 4)));
    lines.extend(listed("Not checked in full:", unchecked, most));
    lines.extend(review.unmet_gates.iter().map(unmet));
    let kinds = review.failed_on.iter().filter_map(|kind| serde_json::to_value(kind).ok());
    lines.extend(
        kinds.map(|kind| format!("\nNot met: --fail-on {}.", kind.as_str().unwrap_or_default())),
    );
    lines.join("\n") + "\n"
}
