//! Plans the reruns that show whether a result depends on something that the test touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::run::{Run, Source};
use crate::language::hidden::Variant;

/// The ranges that the first draws of each case are held to: both ends, then the parts between.
const DRAWS: [(f64, f64); 14] = [
    (0.0, 1e-4),
    (0.9999, 1.0),
    (0.0, 0.1),
    (0.1, 0.2),
    (0.2, 0.3),
    (0.3, 0.4),
    (0.4, 0.5),
    (0.5, 0.6),
    (0.6, 0.7),
    (0.7, 0.8),
    (0.8, 0.9),
    (0.9, 1.0),
    (0.0, 1.0),
    (0.0, 1.0),
];

/// Far ahead, on each day of the week and around the clock and the year, on machines of any speed.
const CLOCKS: [Clock; 7] = [
    Clock { date: Some("2040-02-29T12:37:02Z"), step: 7, hold: 0 },
    Clock { date: Some("2041-12-31T23:30:41Z"), step: 0, hold: 5 },
    Clock { date: Some("2043-01-01T00:04:10Z"), step: 1, hold: 0 },
    Clock { date: Some("2044-07-15T06:15:29Z"), step: 0, hold: 0 },
    Clock { date: Some("2045-04-08T18:52:33Z"), step: 0, hold: 0 },
    Clock { date: Some("2046-10-21T09:21:07Z"), step: 0, hold: 0 },
    Clock { date: Some("2047-06-03T15:46:18Z"), step: 0, hold: 0 },
];

/// The furthest ahead, the furthest behind, and one with half hours and summer time.
const ZONES: [&str; 3] = ["Pacific/Kiritimati", "Pacific/Pago_Pago", "America/St_Johns"];

const LOCALES: [&str; 1] = ["de_DE.UTF-8"];

/// How one run is made. The default is the first, undisturbed one.
#[derive(Clone, Default, Serialize)]
pub struct Conditions {
    pub only: Option<usize>,
    pub order: u32,
    pub sabotage: bool,

    pub chance: Chance,
    pub clock: Clock,
    pub zone: Option<&'static str>,
    pub folder: Option<PathBuf>,
    /// Whether the machine seems to be another.
    pub elsewhere: bool,
    #[serde(skip)]
    pub locale: Option<&'static str>,
    #[serde(skip)]
    pub variant: Option<Variant>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Chance {
    seed: usize,
    low: f64,
    high: f64,
}

/// `step` and `hold` are in milliseconds.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Clock {
    date: Option<&'static str>,
    step: u32,
    hold: u32,
}

impl Default for Chance {
    fn default() -> Self {
        Self { seed: 0, low: 0.0, high: 1.0 }
    }
}

/// The sources in words, and the reruns. Each rerun disturbs every source that has a variant left.
pub fn plan(first: &Run, root: &Path) -> (String, Vec<Conditions>) {
    let report = &first.report;
    let mut sources: BTreeSet<_> =
        first.done.iter().flat_map(|done| done.touched.iter().copied()).collect();
    sources.extend(report.used_work.then_some(Source::Folder));
    if sources.contains(&Source::Chance) {
        sources.remove(&Source::Id);
    }
    if sources.contains(&Source::Clock) {
        sources.remove(&Source::Stamp);
    }
    // It is refused already, and in the package's folder it could only be denied.
    if report.stray_write.is_some() {
        sources.remove(&Source::Folder);
    }
    let describe = |source: &Source| match source {
        Source::Chance => ("chance", DRAWS.len()),
        Source::Id => ("chance", 2),
        Source::Clock => ("the clock", CLOCKS.len()),
        Source::Stamp => ("the clock", 1),
        Source::Zone => ("the time zone", ZONES.len()),
        Source::Locale => ("the locale", LOCALES.len()),
        Source::Folder => ("the folder that it runs in", 1),
        Source::Machine => ("the machine", 1),
    };
    let (names, counts): (Vec<_>, Vec<_>) = sources.iter().map(describe).unzip();
    let variant = |round: usize| {
        let mut conditions = Conditions::default();
        for source in sources.iter().filter(|source| round < describe(source).1) {
            match source {
                Source::Chance => {
                    conditions.chance = Chance {
                        seed: (round + 1) * 7919,
                        low: DRAWS[round].0,
                        high: DRAWS[round].1,
                    }
                }
                Source::Id => conditions.chance.seed = (round + 1) * 7919,
                Source::Clock | Source::Stamp => conditions.clock = CLOCKS[round],
                Source::Zone => conditions.zone = Some(ZONES[round]),
                Source::Locale => conditions.locale = Some(LOCALES[round]),
                Source::Folder => conditions.folder = Some(root.to_owned()),
                Source::Machine => conditions.elsewhere = true,
            }
        }
        conditions
    };
    (names.join(" or "), (0..counts.into_iter().max().unwrap_or(0)).map(variant).collect())
}
