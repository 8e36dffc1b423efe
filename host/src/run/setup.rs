//! Gets everything ready for the loop. The cheap checks come first, and nothing is written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::clock::{Clock, USUAL_LIMIT};
use super::targets::{self, Filter, Shard};
use super::workbench::{Machine, Workbench, jobs};
use crate::config::Settings;
use crate::domain::{Function, Problem};
use crate::generate::Plan;
use crate::language::js::{Package, Role};
use crate::model::{Endpoint, Means, Provider, Spec};
use crate::plugin::{Consent, Team};
use crate::store::Store;
use crate::suite::{Changes, Suite};
use crate::tools::Cache;

/// How many requests a hosted model gets at once when the user does not say.
const USUAL_CONCURRENCY: usize = 8;

/// What the user asked for, by flags and variables.
pub struct Order {
    pub path: PathBuf,
    pub settings: Settings,
    pub shard: Option<Shard>,
    pub since: Option<String>,
    pub update: bool,
    pub dry_run: bool,
    pub locked: bool,
    pub consent: Consent,
}

/// The user's settings over the package's.
pub struct Choices {
    pub settings: Settings,
    pub model: String,
    pub spec: Spec,
    pub endpoint: Endpoint,
    /// Whether the user named a strategy in place of the package's.
    pub strategy_given: bool,
}

impl Choices {
    pub fn settle(root: &Path, given: Settings) -> Result<Self> {
        let (from_package, strategy_given) = (given.base_url.is_none(), given.strategy.is_some());
        let folder = if given.model.is_some() { Path::new(".") } else { root };
        let settings = given.or(Settings::of_package(root)?);
        let model = settings.model.clone().unwrap_or("local".to_owned());
        let spec = Spec::parse(&model, folder)?;
        ensure!(
            from_package || !matches!(spec, Spec::Local(_)),
            Problem::input(
                "--base-url does not go with the embedded model",
                "name the server's model too, as in --model openai:NAME"
            )
        );
        let endpoint = Endpoint {
            from_package: from_package && settings.base_url.is_some(),
            base_url: settings.base_url.clone(),
        };
        Ok(Self { settings, model, spec, endpoint, strategy_given })
    }
}

pub struct Setup {
    pub began: Instant,
    pub workbench: Workbench,
    pub choices: Choices,
    pub functions: Vec<Arc<Function>>,
    /// Empty if the probe is not to run.
    pub roles: Vec<(Function, Role)>,
    pub mutates: bool,
    pub team: Team,
    pub provider: Option<Provider>,
    pub store: Store,
    pub suite: Suite,
    pub plan: Plan,
    pub jobs: usize,
    pub clock: Clock,
    /// With `--update`: the titles of the functions that the run is not about.
    pub update: Option<HashSet<String>>,
}

impl Setup {
    pub async fn new(order: Order, machine: &Machine) -> Result<Self> {
        let (began, progress) = (Instant::now(), &machine.progress);
        let root = Package::root_of(&order.path)?;
        let choices = Choices::settle(&root, order.settings)?;
        let Choices { settings, spec, endpoint, .. } = &choices;
        let filter = Filter::new(&settings.functions, &settings.exclude)?;
        let changes = order.since.map(|reference| Changes::since(&root, &reference)).transpose()?;
        let counts_work = settings.max_requests.or(settings.max_executions).is_some();
        let mutates = settings.mutation.unwrap_or(true);
        ensure!(
            mutates || settings.min_mutation.is_none(),
            Problem::input(
                "--min-mutation needs a mutation score, which is switched off",
                "leave out --no-mutation, or `mutation = false`"
            )
        );
        let mut clock =
            Clock::start(settings.time_limit.or((!counts_work).then_some(USUAL_LIMIT)), mutates);

        let cache = Cache::open(machine.cache.as_deref())?;
        let roster = clock.paused(choices.roster(&root, order.locked, &cache, progress)).await?;
        clock.paused(async { order.consent.obtain(&roster.members, false) }).await?;
        let workbench =
            clock.paused(Workbench::open(&order.path, settings.framework, machine)).await?;
        let suite = Suite::read(&root, &workbench.js.package.suite_folder())?;
        let store = Store::open(&root)?;
        // Node starts up while the plugins load.
        let load = async {
            tokio::task::yield_now().await;
            choices.team(&roster, &workbench, progress)
        };
        let (found, team) = tokio::join!(biased; workbench.js.explore(progress), load);
        let (team, found) = (team?, found?);
        ensure!(
            !found.is_empty(),
            Problem::input(
                format!("`{}` exports no functions", workbench.js.package.name),
                "name a source file that does, in place of the package's folder"
            )
        );
        let functions =
            targets::narrow(filter.apply(found.clone())?, changes.as_ref(), order.shard);
        let update = order.update.then(|| {
            let mut titles: HashSet<_> = found.iter().map(|one| one.title.clone()).collect();
            let wanted: HashSet<_> = functions.iter().map(|one| one.first_path()).collect();
            for one in found.iter().filter(|one| wanted.contains(one.first_path())) {
                titles.remove(&one.title);
            }
            titles
        });
        // With no model, the probe is all that there is.
        let probes = settings.probe.unwrap_or(roster.strategy.probes() || *spec == Spec::None);
        let roles = if probes && !functions.is_empty() {
            filter.roles(&found, &functions)
        } else {
            Vec::new()
        };

        let jobs = jobs(settings.jobs);
        let means = Means {
            endpoint,
            cache: &workbench.cache,
            node: &workbench.node,
            threads: jobs,
            progress,
        };
        let idle = order.dry_run || functions.is_empty() || settings.max_requests == Some(0);
        let provider =
            clock.paused(Provider::prepare(if idle { &Spec::None } else { spec }, &means)).await?;
        let concurrency = match (spec, settings.concurrency) {
            (Spec::Local(_), _) => 1,
            (_, Some(chosen)) => chosen.get().into(),
            _ => settings.jobs.map_or(USUAL_CONCURRENCY, |_| jobs),
        };
        let plan = Plan {
            temperatures: roster.strategy.temperatures(),
            samples: roster.strategy.samples(),
            seed: settings.seed.unwrap_or(0),
            max_answer_tokens: settings.max_answer_tokens.map(Into::into),
            max_requests: if provider.is_some() { settings.max_requests } else { Some(0) },
            max_executions: settings.max_executions,
            concurrency,
            pins: settings.pin.unwrap_or(roster.strategy.pins()),
            asks_about_all: !matches!(spec, Spec::Local(_)),
        };
        Ok(Self {
            began,
            workbench,
            choices,
            functions,
            roles,
            mutates,
            team,
            provider,
            store,
            suite,
            plan,
            jobs,
            clock,
            update,
        })
    }
}
