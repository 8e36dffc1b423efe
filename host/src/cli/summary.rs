//! The summary of a run, for a person.

use std::path::Path;

use super::output::{paragraph, plain};
use super::{gaps, mutate};
use crate::domain::Finding;
use crate::domain::text::{clip, count, from_outside};
use crate::run::{Gate, Percentages, Stop, Summary};
use crate::suite::earlier::Regression;

/// How many untested functions are named. The reports have them all.
const MOST_LISTED: usize = 12;

/// The same, for what is only a hint.
const FEW: usize = 5;

/// Nothing if there are no items.
pub fn listed(
    heading: &str,
    items: impl ExactSizeIterator<Item = String>,
    most: usize,
) -> Vec<String> {
    let total = items.len();
    let heading = (total > 0).then(|| format!("\n{heading}"));
    let more = (total > most).then(|| format!("  and {} more", total - most));
    heading
        .into_iter()
        .chain(items.take(most).map(|item| format!("  {item}")))
        .chain(more)
        .collect()
}

/// The reports, with its folder in place of a collector's many files.
pub fn brief(reports: &[String]) -> Vec<String> {
    let folder = |file: &str| {
        let start =
            file.rfind(".testwright/reports/").map_or(0, |at| at + ".testwright/reports/".len());
        file[..start + file[start..].find('/').unwrap_or(0)].to_owned()
    };
    let groups = reports.chunk_by(|one, next| folder(one) == folder(next));
    groups
        .flat_map(|files| if files.len() > 3 { vec![folder(&files[0])] } else { files.to_vec() })
        .collect()
}

pub fn unmet(Gate { name, wanted, got }: &Gate) -> String {
    let got = got.map_or("there is no score".to_owned(), |got| format!("it is {got}%"));
    format!("\nNot met: --{name} wants {wanted}%, and {got}.")
}

pub fn failure(Regression { file, title, message, .. }: &Regression, root: &Path) -> String {
    format!(
        "{}: {}\n    {}",
        plain(&root.join(file).display().to_string()),
        plain(title),
        paragraph(message, 4)
    )
}

fn finding(one: &Finding, root: &Path) -> String {
    let at =
        one.location.iter().map(|at| format!("{}:{}  ", root.join(&at.path).display(), at.line));
    let lines = [
        Some(format!("{} {}", clip(&one.reproduction, 200), one.message)),
        (!one.property.is_empty())
            .then(|| format!("expected: {} ({})", one.property, one.evidence)),
        one.doubt.as_ref().map(|doubt| format!("but: {doubt}")),
        Some(format!("{}id: {}", String::from_iter(at), one.id)),
    ];
    Vec::from_iter(lines.iter().flatten().map(|line| plain(line))).join("\n    ")
}

fn findings(Summary { findings: all, bug_files, .. }: &Summary, root: &Path) -> Vec<String> {
    let (likely, others): (Vec<_>, Vec<_>) = all.iter().partition(|one| one.doubt.is_none());
    let list = |heading, some: &[&Finding]| {
        listed(heading, some.iter().map(|one| finding(one, root)), usize::MAX)
    };
    let mut lines = list("Suspected bugs:", &likely);
    let files = bug_files.iter().map(|file| plain(&root.join(file).display().to_string()));
    lines.extend(files.map(|file| format!("Skipped tests that show them: {file}")));
    lines.extend((!likely.is_empty()).then(|| {
        format!("If one is no bug, add its id to `dismissed` in {}.", crate::config::FILE)
    }));
    [lines, list("Less likely bugs:", &others)].concat()
}

/// `root` is the package's folder, as seen from the working one.
pub fn describe(summary: &Summary, root: &Path) -> String {
    let Summary { tests, model, .. } = summary;
    let shown = |path: &String| plain(&root.join(path).display().to_string());
    let shares =
        |of: Percentages| format!("{}% of statements, {}% of branches", of.statements, of.branches);
    let mut lines = vec![format!(
        "Kept {} for {} ({} new; {} of {} tried passed)",
        count(tests.kept, "test"),
        plain(&summary.package),
        tests.new,
        tests.passed,
        tests.tried
    )];
    let unchecked = summary
        .unchecked
        .iter()
        .map(|one| format!("Not checked by {}: {}", plain(&one.check), paragraph(&one.reason, 4)));
    let failing = summary.failing_before.iter().map(|one| {
        format!(
            "`{}` fails in the sandbox without the generated tests: {}",
            plain(&one.check),
            paragraph(&one.reason, 4)
        )
    });
    lines.splice(..0, unchecked.take(MOST_LISTED).chain(failing));
    if summary.is_fruitless() {
        lines.push("No test could be kept; the reasons are below.".to_owned());
    } else if tests.kept == 0 && summary.functions > 0 {
        lines.push("There is nothing to add to the package's own tests.".to_owned());
    }
    lines.extend(summary.files.iter().map(|file| format!("  {}", shown(file))));
    lines.push(format!("Coverage: {}", shares(summary.coverage)));
    if let Some(existing) = &summary.existing_tests {
        lines.push(format!("  the package's own tests alone: {}", shares(existing.before)));
    }
    if let [first, others @ ..] = &summary.unloaded[..] {
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" and {}", count(others.len(), "other file"))
        };
        lines.push(format!("  counted, and never loaded: {}{more}", shown(first)));
    }
    if let Some(mutation) = &summary.mutation {
        lines.push(mutate::score(&mutation.score));
        let added = mutation.added;
        lines.extend(
            (added > 0).then(|| format!("  the package's own tests miss {added} of those")),
        );
    }
    let (requests, cached) = (
        count(model.usage.requests as usize, "request"),
        count(model.usage.cached as usize, "stored answer"),
    );
    if let Some(probe) = &summary.probe {
        let runs = count(probe.executions, "run");
        lines.push(format!(
            "Probe: {runs} in {} s reached {}",
            probe.seconds,
            shares(probe.reached)
        ));
    }
    lines.push(if model.name == "none" && model.usage.cached == 0 {
        format!("Done in {} s, with no model", summary.seconds)
    } else {
        let (name, spend) = (plain(&model.name), model.usage.spend());
        format!("Model: {name}, {requests} ({spend}) and {cached}, in {} s", summary.seconds)
    });
    for plugin in summary.plugins.iter().map(|credit| &credit.standing) {
        lines.extend(
            plugin
                .stopped
                .iter()
                .map(|why| format!("Stopped plugin {}: {}", plugin.name, paragraph(why, 4))),
        );
    }
    lines.extend(brief(&summary.reports).iter().map(|report| format!("Report: {}", shown(report))));

    lines.extend(findings(summary, root));
    let is_told = |call: &str| summary.findings.iter().any(|one| one.reproduction == call);
    let others = summary.disagreements.iter().filter(|one| !is_told(&one.disagreement.expression));
    let disagreements =
        Vec::from_iter(others).into_iter().map(|one| plain(&one.disagreement.to_string()));
    lines.extend(listed(
        "Weaker evidence, where the model expected otherwise:",
        disagreements,
        MOST_LISTED,
    ));
    lines.extend(
        summary
            .mutation
            .iter()
            .flat_map(|mutation| gaps::survivors(&mutation.survivors, false, FEW)),
    );
    let untested =
        summary.untested.iter().map(|one| format!("{}: {}", plain(&one.path), plain(&one.reason)));
    let heading =
        format!("Untested: {} of {}", untested.len(), count(summary.functions, "function"));
    lines.extend(listed(&heading, untested, MOST_LISTED));
    lines.extend(summary.unmet_gates.iter().map(unmet));
    let (removed, standing): (Vec<_>, Vec<_>) =
        summary.regressions.iter().partition(|one| one.removed);
    let headings = [
        format!("Removed {} that no longer passed:", count(removed.len(), "generated test")),
        format!("Possible regressions, in {}:", count(standing.len(), "generated test")),
    ];
    for (heading, all) in headings.iter().zip([&removed, &standing]) {
        lines.extend(listed(heading, all.iter().map(|one| failure(one, root)), usize::MAX));
    }
    lines.extend((!standing.is_empty()).then(|| {
"If the new behaviour is right, run again with --update; in a file that you have edited, mend the test.".to_owned()
}));

    let go_on = |what: &str, how: &str| {
        format!("\n{what}. To go on from here, run again{how}; nothing is asked twice.")
    };
    lines.extend(summary.stopped.map(|stop| match stop {
        Stop::TimeLimit => go_on("The time ran out", ", or give a longer --time-limit"),
        Stop::MaxRequests => go_on("The requests ran out", " with a higher --max-requests"),
        Stop::MaxTokens => go_on("The tokens ran out", " with a higher --max-tokens"),
        Stop::MaxCost => go_on("The money ran out", " with a higher --max-cost"),
        Stop::MaxExecutions => go_on("The executions ran out", " with a higher --max-executions"),
        Stop::Interrupted => go_on("Interrupted", ""),
        Stop::Error => go_on("An error ended the run", ""),
    }));
    if tests.kept > 0 {
        lines.push(format!("\nRun them:\n  {}", plain(&from_outside(root, &summary.command))));
        lines.extend(summary.script_to_add.iter().map(|script| {
            format!(
                "For `npm test` to run them, put this in the scripts of package.json:\n  {}",
                plain(script)
            )
        }));
    }
    lines.join("\n") + "\n"
}
