//! Assembles one run from its settings. This is the only room that knows all those below it.

pub mod authoring;
mod briefs;
mod clock;
mod credit;
pub mod doctor;
mod drafts;
mod earlier;
mod ensemble;
mod finish;
mod lineup;
mod mutating;
mod phases;
mod probed;
mod probing;
mod remembered;
mod results;
mod setup;
pub mod sharing;
mod suspects;
mod targets;
mod workbench;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::config::Settings;
use crate::domain::{Function, Message, Prompt};
use crate::generate::Trail;
use crate::language::js::{Package, Survey};
use crate::model::Spec;
use crate::plugin::Plugins;
use earlier::Earlier;
use finish::Harvest;
pub use mutating::{Mutation, mutate};
use phases::Phases;
use probed::Probed;
use probing::Probing;
use remembered::{RememberedModel, RememberedTester};
use results::ModelUse;
pub use results::{Gate, Percentages, Stop, Summary};
pub use setup::Order;
use setup::Setup;
pub use targets::Shard;
pub use workbench::{Machine, Workbench, jobs};

/// The most that the package's own tests may take.
const SURVEY_LIMIT: Duration = Duration::from_secs(180);

pub struct Ended {
    /// None if the run was stopped or failed before it had any answer.
    pub summary: Option<Summary>,
    pub error: Option<anyhow::Error>,
}

pub async fn explore(path: &Path, given: Settings, machine: &Machine) -> Result<Vec<Function>> {
    let settings = given.or(Settings::of_package(&Package::root_of(path)?)?);
    let filter = targets::Filter::new(&settings.functions, &settings.exclude)?;
    filter.apply(
        Workbench::open(path, settings.framework, machine)
            .await?
            .js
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
    let (Setup { team, functions, .. }, mut prompts) =
        (Setup::new(order, machine).await?, Vec::new());
    for function in functions {
        let rendered = team.render(&team.start(Prompt::bare(function.clone())).await?).await?;
        prompts.extend(
            rendered
                .map(|all| FirstPrompt { function: function.path.clone(), messages: all.messages }),
        );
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
    let Setup { workbench: Workbench { js, .. }, choices, store, clock, .. } = &setup;
    let (progress, cores) = (&machine.progress, &Semaphore::new(setup.jobs));
    let model = RememberedModel {
        provider: setup.provider.as_ref(),
        continues: choices.spec.continues(),
        store,
        cores,
        cores_needed: if matches!(choices.spec, Spec::Local(_)) { setup.jobs as u32 } else { 0 },
        usage: Default::default(),
    };
    let tester = RememberedTester { js, fingerprint: js.fingerprint()?, store, cores };
    let phases =
        Phases { setup: &setup, model: &model, tester: &tester, cores, progress, interrupt };

    let survey = async {
        let _core = cores.acquire().await?;
        let survey =
            js.survey(clock.left().map_or(SURVEY_LIMIT, |left| SURVEY_LIMIT.min(left / 2)));
        interrupt.run_until_cancelled(survey).await.unwrap_or(Ok(Survey::default()))
    };
    let mut probing = (!setup.roles.is_empty()).then(|| Probing::new(&setup, progress));
    let ((trails, error), survey, earlier) = tokio::join!(
        phases.run(&mut probing),
        survey,
        Earlier::examine(js, &setup.suite, setup.update.as_ref(), cores)
    );

    let stop = error.as_ref().map(|_| Stop::Error).or(clock.stop.get());
    let answered = trails.iter().flat_map(Trail::answers).any(|answer| !answer.text.is_empty());
    let stop = stop.or(interrupt.is_cancelled().then_some(Stop::Interrupted));
    if !answered
        && (stop == Some(Stop::Error) || stop == Some(Stop::Interrupted) && probing.is_none())
    {
        return Ok(Ended { summary: None, error });
    }
    let survey = survey.unwrap_or_else(|error| Survey {
        trouble: Some(format!("cannot run the package's own tests: {error:#}")),
        ..Survey::default()
    });
    let mut probed = Probed::default();
    if let Some(probing) = probing {
        // After Ctrl-C, what has been found still gets a moment to become tests.
        let time = if interrupt.is_cancelled() {
            Some(Duration::from_secs(5))
        } else {
            clock.whole_left().map(|left| left.max(Duration::from_secs(6)))
        };
        probed = probing.conclude(cores, time).await?;
    }
    let model = ModelUse { name: choices.model.clone(), usage: model.usage.get() };
    let harvest = Harvest { trails, probed, earlier: earlier?, survey, model, stop };
    Ok(Ended {
        summary: Some(finish::finish(&setup, harvest, cores, progress, interrupt).await?),
        error,
    })
}
