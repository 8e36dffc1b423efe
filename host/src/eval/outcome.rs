//! What came of one run of a scenario.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::format::Figure;
use super::workspace::Tag;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// `generate` changed files.
    Edit,
    /// It changed none.
    #[default]
    Answer,
    /// A step could not be done.
    Failed,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub kind: Kind,
    /// From 0 to 1: the mean of its checks, or 0 if it failed.
    pub score: f64,
    pub error: Option<String>,
    /// Whether the machine or the model was at fault.
    pub environment: bool,
    /// Whether the probe ran.
    #[serde(default)]
    pub probed: bool,
    pub annotations: Vec<Annotation>,
    pub files: Vec<Touched>,
    /// Percentages and tests are those of the last `generate`, and the rest are sums.
    pub figures: BTreeMap<Figure, f64>,
    /// From the folder of the whole evaluation, as are its reports.
    pub folder: String,
    pub reports: Vec<String>,
}

/// One check of a step.
#[derive(Clone, Serialize, Deserialize)]
pub struct Annotation {
    /// Counted from 1.
    pub step: usize,
    pub check: String,
    pub score: f64,
    pub message: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Touched {
    pub step: usize,
    pub path: String,
    pub tag: Tag,
}

impl Outcome {
    /// Why its score is not 1.
    pub fn faults(&self) -> Vec<String> {
        let unmet = self.annotations.iter().filter(|one| one.score < 1.0);
        unmet
            .map(|one| format!("step {}, {}: {}", one.step, one.check, one.message))
            .chain(self.error.clone())
            .collect()
    }
}

/// To four places, so that it is stable in a file. 0 for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (sum / f64::max(count, 1.0) * 1e4).round() / 1e4
}
