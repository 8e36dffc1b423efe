//! What follows the loop: choose the tests, write the suite, and report.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::Semaphore;

use super::drafts;
use super::earlier::Earlier;
use super::ensemble::Ensemble;
use super::probing::{Probed, ProbedTest};
use super::results::{self, Existing, Ledger, ModelUse, Percentages, Stop, Summary, Tests};
use super::setup::Setup;
use crate::domain::{Event, Function, Progress};
use crate::generate::select::select;
use crate::generate::{Ending, Trail, Tried};
use crate::language::js::Survey;
use crate::suite::Suite;

/// All that the loop and the work beside it found.
pub struct Harvest {
    pub trails: Vec<Trail>,
    pub probed: Probed,
    pub earlier: Earlier,
    pub survey: Survey,
    pub model: ModelUse,
    pub stop: Option<Stop>,
}

/// A trail for each function, with the probe's tests after the model's.
fn with_probed(
    functions: &[Arc<Function>],
    trails: Vec<Trail>,
    tests: Vec<ProbedTest>,
) -> Vec<Trail> {
    let mut by_path: HashMap<_, _> =
        trails.into_iter().map(|trail| (trail.function.path.clone(), trail)).collect();
    let mut all: Vec<_> = functions
        .iter()
        .map(|function| by_path.remove(&function.path).unwrap_or(Trail::new(function.clone())))
        .collect();
    for ProbedTest { function, source, outcome } in tests {
        if let Some(trail) = all.iter_mut().find(|trail| trail.function.path == function) {
            trail.tests.push(Tried { source, outcome, prompts: Vec::new() });
        }
    }
    all
}

pub async fn finish(
    setup: &Setup,
    harvest: Harvest,
    cores: &Semaphore,
    progress: &Progress,
) -> Result<Summary> {
    let Harvest { trails, probed, mut earlier, survey, model, stop } = harvest;
    let (js, package) = (&setup.workbench.js, &setup.workbench.js.package);
    // The user may have been editing while the loop ran.
    let suite = Suite::read(&package.root, &package.suite_folder())?;
    if suite != setup.suite {
        earlier = Earlier::examine(js, &suite, setup.update.as_ref(), cores).await?;
    }
    let Earlier {
        mut drafts,
        frozen,
        left_alone: (others, mut coverage),
        regressions,
        mut known,
        warnings,
    } = earlier;
    warnings
        .into_iter()
        .chain(survey.trouble.clone())
        .for_each(|warning| progress(Event::Warning(warning)));
    if let Some(own) = &survey.coverage {
        known.coverage.add(own);
        known.hand_written = true;
    }
    let trails = with_probed(&setup.functions, trails, probed.tests);
    let tested = known.groups.clone();
    let chosen = select(&trails, known, |source| js.essence(source));
    drafts::place(js, &suite, &mut drafts, &frozen, &chosen);
    coverage.add(&Ensemble { js, survey: &survey, progress }.settle(&mut drafts).await?);
    drafts::save(js, &suite, &drafts, progress).await?;

    let unasked = setup.provider.is_none().then_some(match setup.roles[..] {
        [] => "no model was asked, and the probe is off",
        _ => "no sensible call of it was found",
    });
    let ledger = Ledger::new(&trails, &chosen, &drafts, tested, unasked);
    let entries = || drafts.iter().flat_map(|draft| &draft.tests);
    let tried = || trails.iter().flat_map(|trail| &trail.tests);
    let ended =
        |ending| trails.iter().any(|trail| trail.ending == ending) && setup.provider.is_some();
    let cut_short = stop.filter(|&stop| stop != Stop::TimeLimit || ended(Ending::Stopped));
    let credits = || setup.team.standings().into_iter().map(|one| ledger.credit(one)).collect();
    let advice = js.advise(&survey);
    let mut summary = Summary {
        version: results::VERSION,
        package: package.name.clone(),
        root: package.root.clone(),
        framework: package.framework(),
        functions: trails.len(),
        tests: Tests {
            kept: entries().count() + others,
            new: entries().filter(|entry| entry.is_new).count(),
            tried: tried().count(),
            passed: tried().filter(|test| test.outcome.keepable()).count(),
        },
        coverage: Percentages::of(&coverage),
        existing_tests: survey.coverage.as_ref().map(|own| Existing::compare(own, &coverage)),
        model,
        probe: probed.figures,
        findings: probed.findings,
        plugins: credits(),
        files: drafts
            .iter()
            .filter(|draft| !draft.tests.is_empty())
            .filter_map(|draft| package.relative(&draft.path))
            .collect(),
        reports: Vec::new(),
        untested: ledger.untested(),
        regressions,
        stopped: cut_short
            .or(ended(Ending::OutOfRequests).then_some(Stop::MaxRequests))
            .or(ended(Ending::OutOfExecutions).then_some(Stop::MaxExecutions)),
        command: advice.command,
        script_to_add: advice.script,
        seconds: (setup.began.elapsed().as_secs_f64() * 10.0).round() / 10.0,
    };
    let mut document = ledger.document(&summary, &coverage);
    document["language"] = js.dialect().language.into();
    document["modelContinues"] = setup.choices.spec.continues().into();
    setup.store.keep_results(&document)?;
    let document = serde_json::to_string_pretty(&document)?;
    let reports = setup.team.collect(document.into(), &setup.store.reports()?).await?;
    summary.reports = reports.iter().filter_map(|path| package.relative(path)).collect();
    summary.plugins = credits();
    Ok(summary)
}
