//! What follows the loop: choose the tests, write the suite, and report.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::clock::within;
use super::mutating::{Analysis, Mutation, Theirs};
use super::probed::Probed;
use super::results::{self, Existing, Gate, Ledger, ModelUse, Percentages, Stop, Summary, Tests};
use super::setup::Setup;
use super::stored;
use super::timeline::Point;
use super::untested::{Reasons, brief};
use crate::domain::{Event, Function, Progress};
use crate::generate::select::select;
use crate::generate::{Basis, Ending, Trail, Tried};
use crate::language::{Scope, Specimen, Survey, Unchecked};
use crate::suite::drafts::Draft;
use crate::suite::earlier::Earlier;
use crate::suite::writing::{self, Additions, Written};
use crate::suite::{journal, suspects};

/// All that the loop and the work beside it found.
pub struct Harvest {
    pub trails: Vec<Trail>,
    pub probed: Probed,
    pub earlier: Earlier,
    pub survey: Survey,
    /// None if it has no tests, or they have not met the mutants.
    pub theirs: Option<Theirs>,
    pub model: ModelUse,
    /// Of the model's passing tests.
    pub timeline: Vec<Point>,
    pub stop: Option<Stop>,
}

/// Of the tests that are `standing` in the suite, and those that may join them.
async fn analyse<'a>(
    setup: &'a Setup,
    scope: &Scope,
    standing: Vec<Specimen>,
    trails: &[Trail],
    theirs: Option<Theirs>,
    progress: &Progress,
    interrupt: &CancellationToken,
) -> Option<Analysis<'a>> {
    let new = trails.iter().flat_map(|trail| &trail.tests).filter(|test| test.outcome.keepable());
    let new = new.map(|test| (Specimen::Source(test.source.clone()), test.basis.tier()));
    let pool: Vec<_> = standing.into_iter().map(|test| (test, 0)).chain(new).collect();
    if !setup.mutates || pool.is_empty() && theirs.is_none() || interrupt.is_cancelled() {
        return None;
    }
    progress(Event::Note("Trying mutants".into()));
    let least = setup.workbench.language.starting() / 2;
    let stop = within(setup.clock.for_ending(0.6).map(|time| time.max(least)), interrupt);
    let why = match Analysis::of(
        &setup.workbench.language,
        setup.jobs,
        scope,
        pool,
        theirs.unwrap_or_default(),
        &stop,
    )
    .await
    {
        Ok(Some(analysis)) => return Some(analysis),
        Ok(None) => "no time was left for it; `testwright mutate` gives one".to_owned(),
        Err(error) => format!("{error:#}"),
    };
    progress(Event::Warning(format!("there is no mutation score: {why}")));
    None
}

pub async fn finish(
    setup: &Setup,
    harvest: Harvest,
    cores: &Semaphore,
    progress: &Progress,
    interrupt: &CancellationToken,
) -> Result<Summary> {
    let Harvest { trails, mut probed, mut earlier, survey, theirs, model, timeline, stop } =
        harvest;
    let language = &setup.workbench.language;
    // The user or another run may have changed the suite while the loop ran.
    let _lock = setup.store.lock().await?;
    let suite = journal::settle(&setup.store, language)?;
    if suite != setup.suite {
        earlier = Earlier::examine(language, &suite, setup.update.as_ref(), cores).await?;
    }
    let warnings = earlier.warnings.iter().chain(&survey.troubles);
    warnings.for_each(|warning| progress(Event::Warning(warning.clone())));
    let mut known = std::mem::take(&mut earlier.known);
    if let Some(own) = &survey.coverage {
        known.coverage.add(own);
        known.hand_written = true;
    }
    let mut loaded = probed.reached.clone().unwrap_or_default();
    loaded.add(&known.coverage);
    let passing =
        trails.iter().flat_map(|trail| &trail.tests).filter(|test| test.outcome.keepable());
    passing.for_each(|test| loaded.add(&test.outcome.coverage));
    let scope = language.scope(&loaded, progress).await?;

    let (mut tested, untouched) = (known.groups.clone(), earlier.untouched.clone());
    let standing = |drafts: &[Draft]| -> Vec<_> {
        let tests = drafts.iter().flat_map(|draft| &draft.tests);
        let tests = tests.map(|entry| Specimen::Source(entry.tried.clone()));
        tests.chain(untouched.iter().cloned().map(Specimen::File)).collect()
    };
    let is_unscored = survey.coverage.is_some() && theirs.is_none();
    let mut analysis =
        analyse(setup, &scope, standing(&earlier.drafts), &trails, theirs, progress, interrupt)
            .await;
    let credits = analysis.as_ref().map(|all| all.credits(survey.coverage.as_ref()));
    let kills = |source: &str| {
        credits.as_ref().map_or(survey.coverage.is_some().then_some(0), |credits| credits(source))
    };
    let leave = |test: &Tried, why: &str| {
        if !test.prompts.is_empty() || test.basis == Basis::Expected || !test.outcome.keepable() {
            progress(Event::Detail(format!(
                "left out `{}`: {}",
                language.title(&test.source),
                brief(why)
            )));
        }
    };
    for test in trails.iter().flat_map(|trail| &trail.tests) {
        let is_disputed = matches!(test.basis, Basis::Disputed(_));
        let start = if is_disputed { "it fails, which may show a bug: " } else { "" };
        test.outcome.failure.iter().for_each(|one| leave(test, &format!("{start}{}", one.message)));
    }
    let chosen = select(&trails, known, |source| language.essence(source), kills, leave);
    let suspects = match (probed.figures.is_some() || !probed.findings.is_empty())
        && !interrupt.is_cancelled()
    {
        true => {
            let dismissed = &setup.choices.settings.dismissed;
            suspects::draft(language, &setup.functions, &suite, &mut probed.findings, dismissed)
                .await?
        }
        false => Default::default(),
    };
    let (additions, update) = (Additions { chosen: &chosen, suspects }, setup.update.as_ref());
    let Written { drafts, changes, bug_files, mut coverage, dropped, mut unchecked, mut failing } =
        writing::prepare(language, &suite, &mut earlier, &survey, additions, update, progress)
            .await?;
    for Unchecked { check, reason, .. } in &unchecked {
        progress(Event::Warning(format!(
            "the suite passes in the validator, but could not be confirmed under {check}: {reason}"
        )));
    }
    let of_own = survey
        .troubles
        .iter()
        .map(|why| Unchecked::left_out("the package's own tests", why.clone()));
    unchecked.extend(
        of_own.chain(scope.unread.iter().map(|why| Unchecked::left_out("coverage", why.clone()))),
    );
    failing.splice(..0, survey.failing.iter().cloned());
    language.shield_store()?;
    journal::commit(&setup.store, &suite, &changes)?;
    if let Some(all) = &mut analysis {
        let stop = within(setup.clock.for_ending(0.8), interrupt);
        if let Err(error) = all.narrow(&standing(&drafts).into_iter().collect(), &stop).await {
            progress(Event::Warning(format!("the mutation score may be too low: {error:#}")));
        }
    }
    if is_unscored && analysis.take().is_some() {
        let why = "the package's own tests have not met the mutants; `testwright mutate` gives one";
        progress(Event::Warning(format!("there is no mutation score: {why}")));
    }
    let mut mutation = analysis.and_then(Analysis::report);
    let settings = &setup.choices.settings;
    if let Some(mutation) = mutation.as_mut().filter(|_| !settings.functions.is_empty()) {
        mutation
            .lead_with(&trails.iter().filter_map(|one| one.function.location.as_ref()).collect());
    }
    let Earlier { left_alone: (others, reached_by_others), regressions, .. } = earlier;
    coverage.add(&reached_by_others);
    // A private helper is tested through its callers, a constructor through its methods, and any
    // function by the package's own tests.
    let is_tested = |function: &&Arc<Function>| {
        function.location.as_ref().is_some_and(|span| {
            (function.is_private || probed.called.contains(&function.path)) && coverage.enters(span)
                || survey.coverage.as_ref().is_some_and(|own| own.enters(span))
        })
    };
    tested.extend(
        trails.iter().map(|trail| &trail.function).filter(is_tested).map(|one| one.title.clone()),
    );

    survey.coverage.iter().for_each(|own| coverage.add(own));
    let coverage = scope.apply(&coverage);
    if let Some((figures, reached)) = probed.figures.as_mut().zip(probed.reached) {
        figures.reached = Percentages::of(&scope.apply(&reached));
    }
    let together = Percentages::of(&coverage);
    let before = survey.coverage.as_ref().map(|own| Percentages::of(&scope.apply(own)));
    let existing_tests = before.map(|before| Existing { before, after: together });
    let gates = [
        Gate::unmet("min-coverage", settings.min_coverage, Some(together.statements)),
        Gate::unmet(
            "min-mutation",
            settings.min_mutation,
            mutation.as_ref().map(Mutation::assured),
        ),
    ];

    let was_asked = model.name != "none"
        && settings.max_requests != Some(0)
        && (setup.asks_for_tests || !setup.plan.has_model);
    let reasons = Reasons { tested, dropped, probe: probed.reasons, was_asked };
    let ledger = Ledger::new(&trails, &chosen, &drafts, reasons);
    let entries = || drafts.iter().flat_map(|draft| &draft.tests);
    let tried = || trails.iter().flat_map(|trail| &trail.tests);
    let ended = |ending| trails.iter().any(|trail| trail.ending == ending);
    let cut_short = stop.filter(|&stop| stop != Stop::TimeLimit || ended(Ending::Stopped));
    let credits = || setup.team.standings().into_iter().map(|one| ledger.credit(one)).collect();
    let advice = language.advise();
    let mut summary = Summary {
        version: results::VERSION,
        package: language.name().to_owned(),
        root: language.root().to_owned(),
        framework: language.runner(),
        functions: trails.len(),
        tests: Tests {
            kept: entries().count() + others,
            new: entries().filter(|entry| entry.is_new).count(),
            tried: tried().count(),
            passed: tried().filter(|test| test.outcome.keepable()).count(),
        },
        coverage: together,
        existing_tests,
        model,
        probe: probed.figures,
        mutation,
        unmet_gates: gates.into_iter().flatten().collect(),
        findings: probed.findings,
        disagreements: ledger.disagreements(),
        plugins: credits(),
        files: drafts
            .iter()
            .filter(|draft| !draft.tests.is_empty())
            .filter_map(|draft| language.relative(&draft.path))
            .collect(),
        bug_files,
        reports: Vec::new(),
        untested: ledger.untested(),
        regressions,
        unchecked,
        failing_before: failing,
        unloaded: scope.unloaded,
        stopped: cut_short
            .or(ended(Ending::OutOfRequests).then_some(Stop::MaxRequests))
            .or(ended(Ending::OutOfTokens).then_some(Stop::MaxTokens))
            .or(ended(Ending::OutOfMoney).then_some(Stop::MaxCost))
            .or(ended(Ending::OutOfExecutions).then_some(Stop::MaxExecutions)),
        command: advice.command,
        script_to_add: advice.script,
        seconds: (setup.began.elapsed().as_secs_f64() * 10.0).round() / 10.0,
    };
    let mut document = ledger.document(setup, &summary, &coverage, &drafts);
    document["timeline"] = serde_json::json!({ "model": timeline, "probe": probed.timeline });
    summary.reports = stored::publish(setup, &document, &coverage).await?;
    summary.plugins = credits();
    Ok(summary)
}
