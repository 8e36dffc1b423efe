//! Assembles one run from its settings. This is the only room that knows all those below it.

pub mod authoring;
mod clock;
mod credit;
pub mod doctor;
mod drafts;
mod earlier;
mod ensemble;
mod finish;
mod lineup;
mod probing;
mod remembered;
mod results;
mod setup;
pub mod sharing;
mod targets;
mod workbench;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Semaphore, SetOnce};
use tokio_util::sync::CancellationToken;

use crate::config::Settings;
use crate::domain::{Event, Function, Message, Prompt};
use crate::generate::{Brake, Generator};
use crate::language::js::{Package, Survey};
use crate::model::Spec;
use crate::plugin::Plugins;
use earlier::Earlier;
use finish::Harvest;
use probing::{Probed, Probing};
use remembered::{RememberedModel, RememberedTester};
use results::ModelUse;
pub use results::{Percentages, Stop, Summary};
pub use setup::Order;
use setup::Setup;
pub use targets::Shard;
pub use workbench::{Machine, Workbench, jobs};

/// The most that the package's own tests may take.
const SURVEY_LIMIT: Duration = Duration::from_secs(180);

/// The most that the probe takes at a time from a model.
const PROBE_LIMIT: Duration = Duration::from_secs(30);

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
    let Setup { workbench: Workbench { js, .. }, choices, functions, store, plan, clock, .. } =
        &setup;
    let (progress, cores, brake) =
        (&machine.progress, &Semaphore::new(setup.jobs), &Brake::default());
    let model = RememberedModel {
        provider: setup.provider.as_ref(),
        continues: choices.spec.continues(),
        store,
        cores,
        cores_needed: if matches!(choices.spec, Spec::Local(_)) { setup.jobs as u32 } else { 0 },
        usage: Default::default(),
    };
    let tester = RememberedTester { js, fingerprint: js.fingerprint()?, store, cores };
    let needless = &SetOnce::new();
    let generator = Generator {
        plugins: &setup.team,
        model: &model,
        tester: &tester,
        plan,
        brake,
        progress,
        needless,
    };

    let survey = async {
        let _core = cores.acquire().await?;
        let survey =
            js.survey(clock.left().map_or(SURVEY_LIMIT, |left| SURVEY_LIMIT.min(left / 2)));
        interrupt.run_until_cancelled(survey).await.unwrap_or(Ok(Survey::default()))
    };
    let mut probing = (!setup.roles.is_empty()).then(|| Probing::new(&setup, progress));
    let has_model = setup.provider.is_some();
    let share = |share: f64| clock.left().map(|left| left.mul_f64(share));
    let asked = if has_model { &functions[..] } else { &[] };
    progress(Event::Started {
        functions: asked.len(),
        time_left: clock.left(),
        max_requests: plan.max_requests,
    });
    let make = async {
        let of_model = if probing.is_some() && has_model { 0.85 } else { 1.0 };
        let probe = async {
            if let Some(probing) = &mut probing {
                let beside_model = share(0.2).map(|time| time.min(PROBE_LIMIT));
                let time = if has_model { beside_model } else { share(0.95) };
                let _core = brake.asking.run_until_cancelled(cores.acquire()).await;
                probing.search(None, time, &brake.asking).await;
            }
            let _ = needless.set(probing.as_ref().map(Probing::finished).unwrap_or_default());
        };
        let ((trails, error), ()) = tokio::select! {
            found = async { tokio::join!(biased; generator.run(asked), probe) } => found,
            never = clock.watch(of_model, brake, interrupt) => match never {},
        };
        progress(Event::Ended);
        if let Some(probing) = probing.as_mut().filter(|_| error.is_none()) {
            probing
                .search(Some(&trails), share(0.5).map(|time| time.min(PROBE_LIMIT)), interrupt)
                .await;
        }
        (trails, error)
    };
    let ((trails, error), survey, earlier) = tokio::join!(
        make,
        survey,
        Earlier::examine(js, &setup.suite, setup.update.as_ref(), cores)
    );

    let stop = error.as_ref().map(|_| Stop::Error).or(clock.stop.get());
    let answered = trails
        .iter()
        .flat_map(|trail| &trail.prompts)
        .flat_map(|asked| &asked.answers)
        .any(|answer| !answer.text.is_empty());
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
    if let Some(mut probing) = probing {
        // After Ctrl-C, what has been found still gets a moment to become tests.
        let time = if interrupt.is_cancelled() {
            Some(Duration::from_secs(5))
        } else {
            clock.whole_left().map(|left| left.max(Duration::from_secs(6)))
        };
        probing.validate(cores, time).await?;
        probed = probing.finish();
    }
    let model = ModelUse { name: choices.model.clone(), usage: model.usage.get() };
    let harvest = Harvest { trails, probed, earlier: earlier?, survey, model, stop };
    Ok(Ended { summary: Some(finish::finish(&setup, harvest, cores, progress).await?), error })
}
