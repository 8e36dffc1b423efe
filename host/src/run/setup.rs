//! Gets everything ready for the loop. The cheap checks come first, and nothing is written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::clock::{self, Clock};
use super::context;
use super::targets::{self, Filter, Shard};
use super::testpilot;
use super::workbench::{Machine, Workbench, jobs};
use crate::change::Base;
use crate::config::{self, Dollars, Settings};
use crate::domain::text::digest;
use crate::domain::{Coverage, Event, Function, Problem};
use crate::generate::{Asked, Plan};
use crate::language::{self, Language};
use crate::model::{self, Endpoint, Means, Provider, Spec};
use crate::plugin::{Consent, Team};
use crate::probe::Role;
use crate::store::{Recording, Store, recording};
use crate::suite::{Suite, earlier, journal};
use crate::tools::Cache;

/// How many requests a hosted model gets at once when the user does not say.
const USUAL_CONCURRENCY: usize = 8;

/// What the user asked for, by flags and variables.
#[derive(Clone, Default)]
pub struct Order {
    pub path: PathBuf,
    /// The root of the workspace, if the package is done as one of its members.
    pub workspace: Option<PathBuf>,
    pub settings: Settings,
    pub shard: Option<Shard>,
    pub since: Option<String>,
    pub update: bool,
    pub dry_run: bool,
    pub locked: bool,
    pub require_cache: bool,
    /// TestPilot's `api.json` and `prompts.json`.
    pub imports: [Option<PathBuf>; 2],
    pub consent: Consent,
}

impl Order {
    pub fn may_ask(&self, settings: &Settings) -> bool {
        !self.dry_run && !self.require_cache && settings.max_requests != Some(0)
    }
}

/// The user's settings over the package's.
pub struct Choices {
    pub settings: Settings,
    pub model: String,
    pub spec: Spec,
    pub endpoint: Endpoint,
    /// Whether the user named a strategy in place of the package's.
    pub strategy_given: bool,
    pub model_given: bool,
    /// What the package's files say, and the folder of the nearest of them.
    pub file: (Settings, PathBuf),
    /// The folder whose `testwright.lock` pins the plugins.
    pub pinned_in: PathBuf,
}

impl Choices {
    pub fn settle(root: &Path, given: Settings) -> Result<Self> {
        Self::settle_in(root, root, given)
    }

    /// A member's file comes before that at the `top` of its workspace.
    fn settle_in(top: &Path, root: &Path, given: Settings) -> Result<Self> {
        let own = if top == root { Settings::default() } else { Settings::of_package(root)? };
        let mut shared = Settings::of_package(top)?;
        // One lockfile must pin them all, so a member that names any plugin has none of the root's.
        let has_plugins = own.strategy.is_some() || !own.plugins.is_empty();
        if has_plugins {
            (shared.strategy, shared.plugins) = (None, Vec::new());
        }
        let nearest = |is_own: bool| if is_own { root } else { top }.to_owned();
        let (from_package, strategy_given) = (given.base_url.is_none(), given.strategy.is_some());
        let model_given = given.model.is_some();
        let folder = if model_given { ".".into() } else { nearest(own.model.is_some()) };
        let file = (own.or(shared), nearest(root.join(config::FILE).exists()));
        let settings = given.or(file.0.clone());
        let model = settings.model.clone().unwrap_or("none".to_owned());
        let spec = Spec::parse(&model, &folder)?;
        ensure!(
            from_package || settings.model.is_some() && !matches!(spec, Spec::Local(_)),
            Problem::input(
                "--base-url needs a model on a server",
                "name the server's model too, as in --model openai:NAME"
            )
        );
        let endpoint = Endpoint {
            from_package: from_package && settings.base_url.is_some(),
            base_url: settings.base_url.clone(),
            headers: settings.headers.clone(),
            timeout: settings.request_timeout,
        };
        let pinned_in = nearest(has_plugins);
        Ok(Self { settings, model, spec, endpoint, strategy_given, model_given, file, pinned_in })
    }

    /// That the budgets and the gates can be kept to.
    pub fn check(&self) -> Result<()> {
        let Self { settings, spec, model, .. } = self;
        ensure!(
            settings.max_cost.is_none() || settings.price.is_some() || spec.knows_cost(),
            Problem::input(
                format!("--max-cost needs the price of {model}"),
                "give the dollars for a million tokens in and out, as in --price 1.25,10"
            )
        );
        ensure!(
            settings.mutation != Some(false) || settings.min_mutation.is_none(),
            Problem::input(
                "--min-mutation needs a mutation score, which is switched off",
                "leave out --no-mutation, or `mutation = false`"
            )
        );
        Ok(())
    }
}

pub struct Setup {
    pub began: Instant,
    /// As the user named it.
    pub path: PathBuf,
    pub machine: Machine,
    pub workbench: Workbench,
    pub choices: Choices,
    pub functions: Vec<Arc<Function>>,
    /// Empty if the probe is not to run.
    pub roles: Vec<(Function, Role)>,
    pub mutates: bool,
    pub team: Team,
    /// Whether each function is put to the model, and not only what refiners send it.
    pub asks_for_tests: bool,
    /// None if they must all be stored ones.
    pub provider: Option<Provider>,
    /// Why no request may go out.
    pub objection: Option<Problem>,
    pub recording: Recording,
    /// Answers from a run of TestPilot, each with the path of its function.
    pub imported: Vec<(String, Asked)>,
    /// With a digest of the functions of all the shards.
    pub shard: Option<(Shard, String)>,
    pub store: Store,
    pub suite: Suite,
    pub plan: Plan,
    pub jobs: usize,
    pub clock: Clock,
    /// The mutants that the package's own tests kill.
    pub caught: tokio::sync::SetOnce<std::collections::BTreeSet<u32>>,
    /// What they reach.
    pub covered: tokio::sync::SetOnce<Coverage>,
    /// With `--update`: the titles of the functions that the run is not about.
    pub update: Option<HashSet<String>>,
}

impl Setup {
    pub async fn new(order: Order, machine: &Machine) -> Result<Self> {
        let (began, progress) = (Instant::now(), &machine.progress);
        let root = language::root_of(&order.path)?;
        let (mut given, [api, prompts]) = (order.settings.clone(), &order.imports);
        given
            .functions
            .extend(api.as_deref().map(testpilot::functions).transpose()?.into_iter().flatten());
        let named_answers = given.answers.clone();
        let mut choices =
            Choices::settle_in(order.workspace.as_ref().unwrap_or(&root), &root, given)?;
        let Choices { settings, spec, endpoint, .. } = &choices;
        let filter = Filter::new(&settings.functions, &settings.exclude)?;
        let base = order.since.as_ref().map(|since| Base::find(&root, Some(since))).transpose()?;
        choices.check()?;
        // The package's own file is not there until the first export.
        let usual = settings.answers.clone().unwrap_or_else(|| root.join(recording::USUAL_FILE));
        let recording =
            named_answers.or(usual.exists().then_some(usual)).map(|file| Recording::read(&file));
        let recording = recording.transpose()?.unwrap_or_default();
        let mutates = settings.mutation.unwrap_or(true);
        let mut clock = Clock::start(clock::limit(settings), mutates);

        let cache = Cache::open(machine.cache.as_deref())?;
        let roster = clock
            .paused(choices.roster(&choices.pinned_in, order.locked, &cache, progress))
            .await?;
        clock.paused(async { order.consent.obtain(&roster.members, false) }).await?;
        let may_ask = order.may_ask(settings);
        let agreement =
            async { may_ask.then(|| choices.obtain_agreement(&roster, &order.consent)) };
        let objection = clock.paused(agreement).await.transpose()?.flatten();
        let workbench =
            clock.paused(Workbench::open(&order.path, settings.framework, machine)).await?;
        let store = Store::open(&root)?;
        let suite = if !order.dry_run && journal::is_open(&store)? {
            let _lock = store.lock().await?;
            journal::settle(&store, &workbench.language)?
        } else {
            journal::read(&workbench.language)?
        };
        if !order.dry_run {
            let language = &workbench.language;
            let bodies = earlier::test_files(language, &suite)
                .filter_map(|file| Some((&file.path, file.generated.as_ref()?)));
            let tests = bodies.map(|(path, body)| language.read_printed(path, body).len()).sum();
            clock.owe(tests, language.checking(), progress);
        }
        // Node starts up while the plugins load.
        let load = async {
            tokio::task::yield_now().await;
            choices.team(&roster, &workbench, progress)
        };
        let (found, team) = tokio::join!(biased; workbench.language.explore(progress), load);
        let (team, mut found) = (team?, found?);
        ensure!(
            !found.is_empty(),
            Problem::input(
                format!("`{}` exports no functions", workbench.language.name()),
                match workbench.language {
                    Language::JavaScript(_) =>
                        "name a source file that does, in place of the package's folder",
                    Language::Go(_) =>
                        "add `/...` to the path for the packages below it, or give its --build-tags",
                }
            )
        );
        if !order.dry_run {
            clock.paused(workbench.language.warm_up()).await?;
        }
        if order.dry_run || *spec != Spec::None {
            context::furnish(&mut found, &workbench.language)?;
        }
        let reach = base.map(|base| targets::reach(&base, &workbench.language)).transpose()?;
        let functions = targets::narrow(filter.apply(found.clone())?, reach.as_ref());
        let shard = order.shard.map(|shard| (shard, digest(functions.iter().map(|one| &one.path))));
        let functions = order.shard.map_or(functions.clone(), |shard| shard.of(functions));
        if matches!(workbench.language, Language::Go(_)) {
            clock.expect_builds(
                HashSet::<_>::from_iter(functions.iter().map(|one| &one.module)).len(),
            );
        }
        let imported =
            prompts.as_deref().map(|file| testpilot::answers(file, &found)).transpose()?;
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
            node: workbench.node.as_ref(),
            threads: jobs,
            progress,
        };
        let idle = order.dry_run || functions.is_empty() || settings.max_requests == Some(0);
        let asks = !idle && *spec != Spec::None;
        let wanted = if asks && !order.require_cache { spec } else { &Spec::None };
        let (provider, has_model) = match clock.paused(Provider::prepare(wanted, &means)).await {
            Err(error) if !roles.is_empty() && model::is_offline(&error) => {
                progress(Event::Warning(format!("the probe goes on alone: {error:#}")));
                (None, false)
            }
            prepared => (prepared?, asks),
        };
        let room =
            settings.context_tokens.map(Into::into).or(spec.context()).map(|context: u32| {
                let answer = settings.max_answer_tokens.map_or((context / 4).min(4096), Into::into);
                u64::from(context - answer.min(context / 2))
            });
        let concurrency = match (spec, settings.concurrency) {
            (Spec::Local(_), _) => 1,
            (_, Some(chosen)) => chosen.get().into(),
            (Spec::Hosted(service, _), _) if service.is_serial => 1,
            _ => settings.jobs.map_or(USUAL_CONCURRENCY, |_| jobs),
        };
        let plan = Plan {
            temperatures: roster.strategy.temperatures(),
            samples: roster.strategy.samples(),
            seed: settings.seed.unwrap_or(0),
            max_answer_tokens: settings.max_answer_tokens.map(Into::into),
            room,
            max_requests: settings.max_requests,
            max_tokens: settings.max_tokens,
            max_cost: settings.max_cost.map(|Dollars(most)| most),
            max_executions: settings.max_executions,
            concurrency,
            pins: settings.pin.unwrap_or(roster.strategy.pins()),
            asks_about_all: !matches!(spec, Spec::Local(_)),
            has_model,
        };
        if asks && !has_model {
            choices.model = "none".into();
        }
        Ok(Self {
            began,
            path: order.path,
            machine: machine.clone(),
            workbench,
            choices,
            functions,
            roles,
            mutates,
            team,
            asks_for_tests: has_model && roster.strategy.asks_for_tests(),
            provider,
            objection,
            recording,
            imported: imported.unwrap_or_default(),
            shard,
            store,
            suite,
            plan,
            jobs,
            clock,
            caught: Default::default(),
            covered: Default::default(),
            update,
        })
    }
}
