//! What a shard leaves in its store, and the joining of all shards into one run.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::finish::{Harvest, finish};
use super::probed::{Figures, Probed};
use super::remembered::RememberedTester;
use super::results::{ModelUse, Summary};
use super::setup::{Order, Setup};
use super::{Machine, Shard, survey};
use crate::domain::text::digest;
use crate::domain::{Event, Failure, Finding, Outcome, Problem, Verdict};
use crate::generate::{Asked, Basis, Ending, Trail, Tried};
use crate::language::{self, Tester};
use crate::store::{Record, Store};
use crate::suite::earlier::Earlier;

#[derive(Serialize, Deserialize)]
struct Share {
    shard: Shard,
    /// Digests of the package's sources, and of the functions of all the shards.
    sources: String,
    functions: String,
    model: ModelUse,
    probe: Option<Figures>,
    findings: Vec<Finding>,
    #[serde(default)]
    reasons: HashMap<String, String>,
    /// The keys of its answers.
    used: Vec<String>,
    trails: Vec<StoredTrail>,
}

#[derive(Serialize, Deserialize)]
struct StoredTrail {
    function: String,
    prompts: Vec<Asked>,
    tests: Vec<StoredTest>,
    ending: Ending,
}

#[derive(Serialize, Deserialize)]
struct StoredTest {
    source: String,
    verdict: Verdict,
    failure: Option<Failure>,
    prompts: Vec<usize>,
    basis: Basis,
    #[serde(default)]
    group: Option<String>,
}

fn digest_of(sources: BTreeMap<String, String>) -> String {
    digest(sources.into_iter().flat_map(|(path, text)| [path, text]))
}

/// Does nothing unless the run is a shard.
pub fn keep(
    setup: &Setup,
    Harvest { trails, probed, model, .. }: &Harvest,
    used: Vec<String>,
) -> Result<()> {
    let Some((shard, functions)) = setup.shard.clone() else { return Ok(()) };
    let test = |Tried { source, outcome, prompts, basis, group }: &Tried| StoredTest {
        source: source.clone(),
        verdict: outcome.verdict,
        failure: outcome.failure.clone(),
        prompts: prompts.clone(),
        basis: basis.clone(),
        group: group.clone(),
    };
    let own = trails.iter().filter_map(|trail| probed.reasons.get_key_value(&trail.function.path));
    let reasons = own.map(|(path, why)| (path.clone(), why.clone())).collect();
    let trails = trails.iter().map(|trail| StoredTrail {
        function: trail.function.path.clone(),
        prompts: trail.prompts.clone(),
        tests: trail.tests.iter().map(test).collect(),
        ending: trail.ending,
    });
    let share = Share {
        shard,
        sources: digest_of(setup.workbench.language.sources()),
        functions,
        model: model.clone(),
        probe: probed.figures.clone(),
        findings: probed.findings.clone(),
        reasons,
        used,
        trails: trails.collect(),
    };
    setup.store.keep(Record::Shard(shard.number), &share)
}

/// In order, once they are known to be all the shards of one run on these sources.
fn gather(stores: &[Store], sources: &str) -> Result<Vec<Share>> {
    let mut shares = BTreeMap::<usize, Share>::new();
    for store in stores {
        let (mut own, name) = (store.shards::<Share>()?, store.file.display());
        let Some(newest) = own.last().map(|one| one.shard.count) else {
            bail!(Problem::input(
                format!("{name} holds no finished shard"),
                "run `testwright generate --shard I/N` there, to its end"
            ));
        };
        own.retain(|one| one.shard.count == newest);
        for share in own {
            let refusal = |what: String, hint| {
                Problem::input(format!("shard {} in {name} {what}", share.shard), hint)
            };
            ensure!(
                share.sources == sources,
                refusal(
                    "is from other sources".into(),
                    "run the shards and the merge on the same commit"
                )
            );
            if let Some(other) = shares.values().next() {
                ensure!(
                    (other.shard.count, &other.functions) == (share.shard.count, &share.functions),
                    refusal(
                        format!("is not of the same run as shard {}", other.shard),
                        "give each shard the same N, --function, --exclude and --since"
                    )
                );
            }
            shares.insert(share.shard.number, share);
        }
    }
    let count = shares.values().next().map_or(0, |one| one.shard.count);
    let missing = (0..count).filter(|number| !shares.contains_key(number)).take(20);
    let missing = Vec::from_iter(missing.map(|number| Shard { number, count }.to_string()));
    ensure!(
        missing.is_empty(),
        Problem::input(
            if let [one] = &missing[..] {
                format!("shard {one} is missing")
            } else {
                format!("shards {} are missing", missing.join(", "))
            },
            "name the store of every shard; one that failed or was interrupted must run again"
        )
    );
    Ok(shares.into_values().collect())
}

/// A store may come from anywhere, so no test is kept on its word.
async fn revalidate(test: StoredTest, prompts: usize, tester: &impl Tester) -> Result<Tried> {
    let stored = Outcome { verdict: test.verdict, failure: test.failure, ..Outcome::default() };
    let outcome = if stored.keepable() { tester.validate(&test.source).await? } else { stored };
    let prompts = test.prompts.into_iter().filter(|place| *place < prompts).collect();
    Ok(Tried {
        source: test.source,
        outcome: Rc::new(Outcome { cases: Vec::new(), ..outcome }),
        prompts,
        basis: test.basis,
        group: test.group,
    })
}

/// With no `places`, the shards are in the package's own store.
pub async fn merge(mut order: Order, places: &[PathBuf], machine: &Machine) -> Result<Summary> {
    let (root, sources) = (language::root_of(&order.path)?, language::sources(&order.path)?);
    let places = if places.is_empty() { std::slice::from_ref(&root) } else { places };
    // SQLite leaves such files beside a store, where a shell's pattern finds them.
    let is_store = |place: &&PathBuf| {
        !matches!(place.extension().and_then(|one| one.to_str()), Some("sqlite-wal" | "sqlite-shm"))
    };
    let stores = places
        .iter()
        .filter(is_store)
        .map(|place| Store::visit(place))
        .collect::<Result<Vec<_>>>()?;
    let shares = gather(&stores, &digest_of(sources))?;
    let paths =
        shares.iter().flat_map(|share| &share.trails).map(|trail| globset::escape(&trail.function));
    order.settings.functions = paths.collect();
    (order.settings.model, order.settings.probe) = (Some("none".into()), Some(false));
    let setup = Setup::new(order, machine).await?;
    let (language, progress, cores) =
        (&setup.workbench.language, &machine.progress, &Semaphore::new(setup.jobs));
    stores.iter().try_for_each(|store| setup.store.take_answers_of(store))?;
    setup.store.keep(Record::Used, &Vec::from_iter(shares.iter().flat_map(|share| &share.used)))?;

    progress(Event::Note("Checking the shards' tests".into()));
    let (mut probed, mut model, mut stored) = (Probed::default(), None::<ModelUse>, HashMap::new());
    for share in shares {
        let usage = model.map(|known| known.usage).unwrap_or_default().and(share.model.usage);
        model = Some(ModelUse { usage, ..share.model });
        probed.figures = probed.figures.into_iter().chain(share.probe).reduce(Figures::and);
        probed.findings.extend(share.findings);
        probed.reasons.extend(share.reasons);
        stored.extend(share.trails.into_iter().map(|trail| (trail.function.clone(), trail)));
    }
    probed.findings.sort_by_key(|finding| finding.rank());
    let tester = RememberedTester::new(&setup, cores)?;
    let passed =
        stored.values().flat_map(|trail| &trail.tests).filter(|test| test.failure.is_none());
    language.expect(passed.map(|test| test.source.as_str()));
    let trails = setup
        .functions
        .iter()
        .filter_map(|function| Some((function.clone(), stored.remove(&function.path)?)));
    let trails =
        try_join_all(trails.map(async |(function, StoredTrail { prompts, tests, ending, .. })| {
            let tests = try_join_all(
                tests.into_iter().map(|test| revalidate(test, prompts.len(), &tester)),
            )
            .await?;
            anyhow::Ok(Trail { prompts, tests, ending, ..Trail::new(function) })
        }));
    let never = &CancellationToken::new();
    let (trails, (survey, theirs), earlier) = tokio::join!(
        trails,
        survey(&setup, cores, never),
        Earlier::examine(language, &setup.suite, setup.update.as_ref(), cores)
    );
    let model = model.context("there is no shard")?;
    let harvest = Harvest {
        trails: trails?,
        probed,
        earlier: earlier?,
        survey,
        theirs,
        model,
        timeline: Vec::new(),
        stop: None,
    };
    finish(&setup, harvest, cores, progress, never).await
}
