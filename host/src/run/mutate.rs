//! The `mutate` command: scores the tests as they are on disk, and finds calls for what they miss.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::clock::within;
use super::gaps::{Uncovered, find_calls, uncovered};
use super::mutating::{Analysis, Mutation, Theirs};
use super::{Form, Gate, Machine, Opened, Shelf, Tested};
use crate::config::Settings;
use crate::domain::{Event, Lines, Problem};
use crate::language::{self, Language, Scope};
use crate::probe::{Effort, Lanes, Narrator, Role, Search};
use crate::suite::earlier::Regression;

/// The most time that the calls get, and the share of a time limit that they get in any case.
const FOR_CALLS: (Duration, f64) = (Duration::from_secs(60), 0.25);

/// How many runs may bring nothing new: in the search for coverage, and in that for kills.
const PATIENCE: [usize; 2] = [5_000, 30_000];

#[derive(Serialize)]
pub struct Scored {
    #[serde(flatten)]
    pub mutation: Mutation,
    pub uncovered: Vec<Uncovered>,
    /// The tests that fail with no mutant, and so have no part in the score.
    pub regressions: Vec<Regression>,
    /// Whether calls were looked for.
    #[serde(skip)]
    pub has_calls: bool,
    #[serde(skip)]
    pub gate: Option<Gate>,
}

/// Those of the functions that were named, or else of the file that was. None for all.
async fn chosen_lines(
    opened: &Opened,
    path: &Path,
    given: &Settings,
    machine: &Machine,
) -> Result<Option<Lines>> {
    if !given.functions.is_empty() {
        let roles = opened.roles(&given.functions, &[], &machine.progress).await?;
        let wanted = roles.iter().filter(|(_, role)| *role == Role::Wanted);
        return Ok(Some(wanted.filter_map(|(one, _)| one.location.as_ref()).collect()));
    }
    let file = path.canonicalize().ok().filter(|file| file.is_file());
    Ok(file.and_then(|file| opened.language().relative(&file)).map(|name| {
        let mut lines = Lines::default();
        lines.add(&name, 1..=u32::MAX);
        lines
    }))
}

pub async fn mutate(
    path: &Path,
    given: Settings,
    machine: &Machine,
    shelf: &Shelf,
) -> Result<Scored> {
    let settings = given.clone().or(Settings::of_package(&language::root_of(path)?)?);
    let opened = shelf.open(path, Form::AsTested, &settings, machine).await?;
    let (language, progress) = (opened.language(), &machine.progress);
    let lines = chosen_lines(&opened, path, &given, machine).await?;
    language.mutate_only(lines.as_ref().map(|lines| lines.paths().cloned().collect()));
    let tested = match language {
        Language::JavaScript(js) => js.make_mutants_during(Tested::of(language)).await?,
        Language::Go(_) => Tested::of(language).await?,
    };
    if let Some(trouble) = tested.obstacle().filter(|_| tested.files.is_empty()) {
        return Err(anyhow!(trouble.clone()).context(Problem::environment(
            "the package's own tests cannot be scored",
            "mend that, or grant what they need; see --allow-read, --allow-env and --allow-net",
        )));
    }
    ensure!(
        !tested.files.is_empty() || lines.is_some(),
        Problem::input("the package has no tests", "run `testwright generate` first")
    );
    let failing = tested.survey.failing.iter().map(|one| {
        format!(
            "`{}` fails with no mutant, and its failing tests are left out: {}",
            one.check, one.reason
        )
    });
    tested
        .survey
        .troubles
        .iter()
        .cloned()
        .chain(failing)
        .for_each(|warning| progress(Event::Warning(warning)));
    let (began, limit) = (Instant::now(), within(settings.time_limit, &CancellationToken::new()));
    let scope = Scope { lines, ..language.scope(&tested.coverage, progress).await? };
    progress(Event::Note("Trying mutants".into()));
    let analysis = Analysis::of(
        language,
        super::jobs(settings.jobs),
        &scope,
        tested.specimens(),
        Theirs::default(),
        &limit,
    );
    let analysis = analysis.await.with_context(|| {
        Problem::input(
            "cannot try mutants on the suite",
            "`testwright validate` says what is wrong with a test file",
        )
    })?;
    let mutation = analysis.and_then(Analysis::report).with_context(|| {
        Problem::input("the time ran out before any mutant was tried", "give a longer --time-limit")
    })?;

    let coverage = scope.apply(&tested.coverage);
    let starts = coverage.shapes().flat_map(|(path, shape)| {
        let lines = std::collections::BTreeSet::from_iter(shape.statements.iter().map(|at| at[0]));
        lines.into_iter().map(move |line| (path, line))
    });
    let starts = starts
        .filter(|(path, line)| scope.lines.as_ref().is_none_or(|lines| lines.holds(path, *line)));
    let gate = Gate::unmet("min-mutation", settings.min_mutation, Some(mutation.assured()));
    let uncovered = uncovered(&coverage, starts).1;
    let mut scored =
        Scored { mutation, uncovered, regressions: tested.regressions, has_calls: false, gate };
    if given.probe != Some(false)
        && !(scored.mutation.survivors.is_empty() && scored.uncovered.is_empty())
    {
        let left = settings
            .time_limit
            .map(|all| all.saturating_sub(began.elapsed()).max(all.mul_f64(FOR_CALLS.1)));
        match add_calls(&mut scored, &opened, &settings, left.unwrap_or(FOR_CALLS.0), machine).await
        {
            Ok(()) => scored.has_calls = true,
            Err(error) => {
                progress(Event::Warning(format!("the survivors get no calls: {error:#}")))
            }
        }
        scored.mutation.sort();
    }
    Ok(scored)
}

async fn add_calls(
    scored: &mut Scored,
    opened: &Opened,
    settings: &Settings,
    time: Duration,
    machine: &Machine,
) -> Result<()> {
    let (progress, jobs) = (&machine.progress, super::jobs(settings.jobs));
    progress(Event::Note("Looking for calls that would kill the survivors".into()));
    let roles = opened.roles(&[], &settings.exclude, progress).await?;
    opened.read_types(&roles, progress).await;
    let (roles, lanes) = (roles.iter().map(|(one, role)| (one, *role)), Lanes::new(jobs, false));
    match opened.language() {
        Language::JavaScript(js) => {
            search(js.probe(roles, lanes), scored, opened, settings, time).await
        }
        Language::Go(go) => {
            search(go.probe(roles, lanes, progress), scored, opened, settings, time).await
        }
    }
}

async fn search<P: Narrator>(
    mut probe: P,
    scored: &mut Scored,
    opened: &Opened,
    settings: &Settings,
    time: Duration,
) -> Result<()> {
    probe.open().await?;
    let effort = |share: f64, patience| Effort {
        max_executions: None,
        patience,
        stop: within(Some(time.mul_f64(share)), &CancellationToken::new()),
    };
    let [exploring, hunting, trimming] =
        [effort(0.3, PATIENCE[0]), effort(0.8, PATIENCE[1]), effort(1.0, 0)];
    let seeds = probe.examples().await?;
    let mut search = Search::new(probe, settings.seed.unwrap_or(0));
    // The others may lead to a survivor too, by a helper, and still get a part of the time.
    let has_survivor = |function: usize| {
        let span = search.executor.function(function).location.as_ref();
        let mut all = scored.mutation.survivors.iter().map(|one| &one.mutant);
        all.any(|one| span.is_some_and(|span| span.path == one.path))
    };
    search.aside = (0..search.executor.functions()).filter(|one| !has_survivor(*one)).collect();
    if search.aside.len() == search.executor.functions() {
        search.aside.clear();
    }
    search.explore(seeds, &exploring).await?;
    let gaps = (scored.mutation.survivors.iter_mut().collect(), &mut scored.uncovered[..]);
    find_calls(
        &mut search,
        opened.language(),
        gaps,
        Vec::new(),
        super::jobs(settings.jobs),
        [&hunting, &trimming],
    )
    .await
}
