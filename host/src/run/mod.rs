//! Assembles one run from its settings. This is the only room that knows all those below it.

mod agreement;
mod briefs;
mod clock;
mod context;
mod contradictions;
mod credit;
pub mod doctor;
mod document;
mod findings;
mod finish;
mod gaps;
mod members;
mod mutate;
mod mutating;
mod phases;
mod plugins;
mod probed;
mod probing;
mod proposed_mutants;
mod remembered;
mod results;
mod setup;
mod shards;
mod shelf;
pub mod stored;
mod targets;
mod tested;
mod testpilot;
mod timeline;
mod untested;
mod workbench;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::config::Settings;
use crate::domain::{Event, Function, Message, Progress, Prompt};
use crate::generate::{Trail, fit};
use crate::language::{self, Language, Survey};
use crate::plugin::Plugins;
use crate::probe::{Examiner, Lanes};
use crate::store::Record;
use crate::suite::earlier::Earlier;
use briefs::Knowledge;
pub use clock::within;
use finish::Harvest;
pub use gaps::{Uncovered, find_calls, uncovered};
pub use members::{Joint, Member, Part, Status, Workspace, add_mutation, usual_path};
pub use mutate::{Scored, mutate};
pub use mutating::{Analysis, Judged, Meeting, Mutation, Theirs, meet_cases};
use phases::Phases;
use probed::Probed;
use probing::Probing;
use remembered::{RememberedModel, RememberedTester};
use results::ModelUse;
pub use results::{Gate, Percentages, Stop, Summary, VERSION};
pub use setup::Order;
use setup::Setup;
pub use shards::merge;
pub use shelf::{Form, Opened, Shelf};
pub use targets::Shard;
pub use tested::Tested;
pub use workbench::{Machine, Workbench, jobs};

/// The most that the package's own tests may take.
const SURVEY_LIMIT: Duration = Duration::from_secs(180);

pub struct Ended<T = Summary> {
    /// None if the run was stopped or failed before it had any answer.
    pub summary: Option<T>,
    pub error: Option<anyhow::Error>,
}

pub async fn explore(path: &Path, given: Settings, machine: &Machine) -> Result<Vec<Function>> {
    let settings = given.or(Settings::of_package(&language::root_of(path)?)?);
    let filter = targets::Filter::new(&settings.functions, &settings.exclude)?;
    filter.apply(
        Workbench::open(path, settings.framework, machine)
            .await?
            .language
            .explore(&machine.progress)
            .await?,
    )
}

#[derive(serde::Serialize)]
pub struct FirstPrompt {
    pub function: String,
    pub messages: Vec<Message>,
}

/// What would be sent first for each function. Later prompts depend on the answers.
pub async fn first_prompts(order: Order, machine: &Machine) -> Result<Vec<FirstPrompt>> {
    let (Setup { team, functions, plan, .. }, mut prompts) =
        (Setup::new(order, machine).await?, Vec::new());
    for function in functions {
        let prompt = team.start(Prompt::bare(function.clone())).await?;
        let fitted = fit(&team, &prompt, plan.room.unwrap_or(u64::MAX)).await?;
        prompts.extend(fitted.map(|(_, all)| FirstPrompt {
            function: function.path.clone(),
            messages: all.messages,
        }));
    }
    Ok(prompts)
}

pub async fn generate(
    order: Order,
    machine: &Machine,
    interrupt: &CancellationToken,
) -> Result<Ended> {
    let Some(setup) =
        interrupt.run_until_cancelled(Setup::new(order, machine)).await.transpose()?
    else {
        return Ok(Ended { summary: None, error: None });
    };
    run(&setup, &machine.progress, interrupt).await
}

async fn run(setup: &Setup, progress: &Progress, interrupt: &CancellationToken) -> Result<Ended> {
    let probes = !setup.roles.is_empty();
    let roles = setup.roles.iter().map(|(function, role)| (function, *role));
    let lanes = Lanes::new(setup.jobs, probing::most_executions(setup).is_some());
    let run = async {
        match &setup.workbench.language {
            Language::JavaScript(js) => {
                let functions = Vec::from_iter(roles.clone().map(|(function, _)| function));
                let reading = js.read_types(&functions, &setup.workbench.cache, progress);
                if probes
                    && let Some(Err(error)) =
                        setup.clock.paused(interrupt.run_until_cancelled(reading)).await
                {
                    progress(Event::Warning(format!(
                        "the probe goes without the package's types: {error:#}"
                    )));
                }
                conduct(setup, probes.then(|| js.probe(roles, lanes)), progress, interrupt).await
            }
            Language::Go(go) => {
                conduct(
                    setup,
                    probes.then(|| go.probe(roles, lanes, progress)),
                    progress,
                    interrupt,
                )
                .await
            }
        }
    };
    tokio::select! {
    ended = Box::pin(run) => ended,
    never = setup.clock.explain_delay(progress) => match never {},
    }
}

async fn conduct(
    setup: &Setup,
    probe: Option<impl Examiner>,
    progress: &Progress,
    interrupt: &CancellationToken,
) -> Result<Ended> {
    let Setup { workbench: Workbench { language, .. }, choices, store, clock, .. } = setup;
    let cores = &Semaphore::new(setup.jobs);
    let (model, tester) =
        (RememberedModel::new(setup, cores), RememberedTester::new(setup, cores)?);
    let phases = Phases { setup, model: &model, tester: &tester, cores, progress, interrupt };
    let Some(trails) =
        interrupt.run_until_cancelled(testpilot::trails(setup, &tester)).await.transpose()?
    else {
        return Ok(Ended { summary: None, error: None });
    };
    let mut probing = probe.map(|probe| Probing::new(probe, setup, progress));
    if let Some(probing) = &mut probing {
        // The search reports a failure.
        let _ = clock.paused(interrupt.run_until_cancelled(probing.search.executor.open())).await;
    }
    let looping = async {
        tokio::join!(
            phases.run(trails, &mut probing),
            Earlier::examine(language, &setup.suite, setup.update.as_ref(), cores)
        )
    };
    let surveying = survey(setup, cores, interrupt).inspect(|(survey, theirs)| {
        let _ = setup.covered.set(survey.coverage.clone().unwrap_or_default());
        let _ = setup.caught.set(theirs.as_ref().map(Theirs::caught).unwrap_or_default());
    });
    let (((mut trails, error), earlier), (survey, theirs)) = clock.beside(looping, surveying).await;
    let programs = probing.as_ref().map_or(0, |probing| probing.search.executions);
    clock.record(&trails, programs);

    let answered = trails.iter().flat_map(Trail::answers).any(|answer| !answer.text.is_empty());
    let mut error = error.or_else(|| setup.provider.as_ref()?.refusal().filter(|_| !answered));
    let stop = error.as_ref().map(|_| Stop::Error).or(clock.stop.get());
    let mut stop = stop.or(interrupt.is_cancelled().then_some(Stop::Interrupted));
    // Half of a replay is not the suite that was recorded.
    let is_void = !answered || setup.provider.is_none();
    if is_void && stop == Some(Stop::Error)
        || !answered && stop == Some(Stop::Interrupted) && probing.is_none()
    {
        return Ok(Ended { summary: None, error });
    }
    let mut probed = Probed::default();
    let known = phases.has_last_stages().then(|| Knowledge::of(probing.as_ref()));
    if let Some(probing) = probing {
        // After Ctrl-C, what has been found still gets a moment to become tests.
        let time = if interrupt.is_cancelled() {
            Some(Duration::from_secs(5))
        } else {
            clock.for_checking(probing.checking() + language.starting())
        };
        probed = probing.conclude(&mut trails, cores, time, interrupt).await?;
    }
    let mut tests = HashMap::<_, _>::from_iter(
        trails.iter_mut().map(|Trail { function, tests, .. }| (&function.path, tests)),
    );
    for (function, test) in probed.tests.drain(..) {
        if let Some(own) = tests.get_mut(&function) {
            own.push(test);
        }
    }
    if let Some(known) = known.filter(|_| error.is_none()) {
        (trails, error) = phases.last_stages(trails, known).await;
        clock.record(&trails, programs);
        if error.is_some() && setup.provider.is_none() {
            return Ok(Ended { summary: None, error });
        }
        stop = error.as_ref().map(|_| Stop::Error).or(stop);
    }
    clock.hold(0.0);
    contradictions::add(&mut probed.findings, language, &trails, &choices.settings.dismissed);
    let used = Vec::from_iter(model.used.take());
    let model = ModelUse { name: choices.model.clone(), usage: model.usage.get() };
    let harvest = Harvest {
        trails,
        probed,
        earlier: earlier?,
        survey,
        theirs,
        model,
        timeline: tester.timeline.points(),
        stop,
    };
    let finished = async {
        store.keep(Record::Used, &used)?;
        if !matches!(stop, Some(Stop::Error | Stop::Interrupted)) {
            shards::keep(setup, &harvest, used)?;
        }
        finish::finish(setup, harvest, cores, progress, interrupt).await
    };
    match finished.await {
        Ok(summary) => Ok(Ended { summary: Some(summary), error }),
        Err(later) => Err(error.unwrap_or(later)),
    }
}

/// Runs the package's own tests, and has them meet the mutants while the search goes on.
async fn survey(
    setup: &Setup,
    cores: &Semaphore,
    interrupt: &CancellationToken,
) -> (Survey, Option<Theirs>) {
    let Setup { workbench: Workbench { language, .. }, clock, .. } = setup;
    let core = cores.acquire().await;
    let limit = clock.left().map_or(SURVEY_LIMIT, |left| SURVEY_LIMIT.min(left / 2));
    let survey = async {
        if let Language::JavaScript(js) = language {
            js.find_place().await?;
        }
        language.survey(limit).await
    };
    let survey = interrupt.run_until_cancelled(survey).await;
    let mut survey = survey.unwrap_or(Ok(Survey::default())).unwrap_or_else(|error| Survey {
        troubles: vec![format!("they cannot be run: {error:#}")],
        ..Survey::default()
    });
    drop(core);
    if !setup.mutates || survey.tests.is_empty() {
        return (survey, None);
    }
    let time =
        clock.left().max(clock.for_ending(0.0)).unwrap_or(SURVEY_LIMIT).max(language.starting());
    let theirs =
        Theirs::of(language, setup.jobs, &survey.tests, &clock::within(Some(time), interrupt))
            .await;
    survey.troubles.extend(
        theirs.as_ref().err().map(|error| format!("they cannot meet the mutants: {error:#}")),
    );
    (survey, theirs.ok().flatten())
}
