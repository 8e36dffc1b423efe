//! The tests that people wrote. They run as they are, a process at a time, as under `go test`.

mod memory;
mod observe;
mod survey;
mod trials;
mod verdict;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::build::{Beside, Binary, Code};
use super::place::Place;
use super::runner::Run;
use super::{Go, Package};
use memory::Memory;
pub use observe::{Ending, Observed};
pub use trials::{OwnCase, Trials};

/// How long one test may take: at least, and at most.
const TEST_LIMITS: [Duration; 2] = [Duration::from_secs(30), Duration::from_secs(180)];

/// How many tests may run at once. All but one of them have been running for a while.
const LANES: usize = 8;

/// The helper's `ownFile`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OwnFile {
    pub name: String,
    pub tests: Vec<String>,
    pub prepares: bool,
    pub support: String,
}

/// Those of one package, ready to run.
pub struct Own {
    /// With counters and mutants.
    binary: Binary,
    pub memory: Memory,
    /// Where `TestMain` can run.
    pub place: Place,
    observed: RefCell<HashMap<String, Rc<Observed>>>,
}

/// Why none of a package's tests can run.
pub enum Unfit {
    /// What `go test` would say too.
    Failing(String),
    /// What the sandbox has refused them.
    Refused(String),
}

/// What the tests of all packages share.
pub struct Schedule {
    lanes: Semaphore,
    /// Held by a test until it is seen to be slow. Most slow ones only wait.
    starting: Semaphore,
    test_limit: Cell<Duration>,
    /// After this, no test is started whose result is not known.
    deadline: Cell<Option<Instant>>,
    /// A digest of the files that tests may read.
    data: std::cell::OnceCell<String>,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            lanes: Semaphore::new(LANES),
            starting: Semaphore::new(1),
            test_limit: Cell::new(TEST_LIMITS[0]),
            deadline: Cell::new(None),
            data: Default::default(),
        }
    }
}

impl Package {
    /// In the order in which they run. One name may stand for a test in each of its test packages.
    pub fn own_tests(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let all = self.analysis.own.iter().flat_map(|file| &file.tests);
        all.map(String::as_str).filter(|name| seen.insert(*name)).collect()
    }
}

impl Go {
    pub(super) fn own_file(&self, file: &Path) -> Option<(&Package, &OwnFile)> {
        let real = file.canonicalize().ok()?;
        let package = self.package_at(&real)?;
        Some((package, package.analysis.own.iter().find(|own| real.ends_with(&own.name))?))
    }

    pub(super) async fn own<'a>(&self, package: &'a Package) -> Result<&'a Result<Own, Unfit>> {
        let open = async || {
            let binary =
                match self.compile(package, Code::Counted, Beside::Tests, &[], true).await? {
                    Ok(binary) => binary,
                    Err(why) => return anyhow::Ok(Err(Unfit::Failing(why))),
                };
            // With no test, this runs only what comes before and after them.
            let (ran, place) = self.run_anywhere(&binary, &Run::of([], TEST_LIMITS[0])).await?;
            Ok(match (ran.exit, &ran.report.denied) {
                (Some(0), _) => {
                    let memory = self.recall(&binary)?;
                    Ok(Own { binary, memory, place, observed: RefCell::default() })
                }
                (_, Some(what)) => Err(Unfit::Refused(format!("they try to {what}"))),
                (None, _) => Err(Unfit::Refused("they never start".to_owned())),
                _ => Err(Unfit::Failing(ran.complaint())),
            })
        };
        package.own.get_or_try_init(open).await
    }
}
