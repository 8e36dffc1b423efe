//! Says why a function has no test, and what would help.

use std::collections::{HashMap, HashSet};

use crate::domain::FailureKind;
use crate::domain::text::clip;
use crate::generate::{Ending, Trail};

/// What is known of the functions beyond their trails.
pub struct Reasons {
    /// The titles of those that some test is about.
    pub tested: HashSet<String>,
    /// By title, why a test that had passed was left out.
    pub dropped: HashMap<String, String>,
    /// By path, why the probe has no test.
    pub probe: HashMap<String, String>,
    pub was_asked: bool,
}

/// On one line.
pub fn brief(message: &str) -> String {
    clip(&Vec::from_iter(message.split_whitespace()).join(" "), 200)
}

pub fn ran_out(what: &str, flag: &str) -> String {
    format!("the {what} ran out first; raise --{flag}")
}

impl Reasons {
    /// None for a function that has a test, or needs none.
    pub fn of(&self, trail: &Trail) -> Option<String> {
        let (function, title) = (&trail.function, &trail.function.title);
        let is_private =
            title.split(['.', '#']).any(|name| name.len() > 1 && name.starts_with('_'));
        if is_private || self.tested.contains(title) {
            return None;
        } else if let Some(why) = self.dropped.get(title) {
            return Some(brief(why));
        }
        let mut failures = trail.tests.iter().filter_map(|test| test.outcome.failure.as_ref());
        if let Some(hazard) = failures.find(|failure| failure.kind == Some(FailureKind::Hazard)) {
            return Some(format!("a test passed, but cannot be kept: {}", brief(&hazard.message)));
        } else if trail.tests.iter().any(|test| test.outcome.keepable()) {
            return Some("its passing tests add nothing, or are about other functions".to_owned());
        }
        let of_probe = function.obstacle.as_ref().or(self.probe.get(&function.path)).cloned();
        if !self.was_asked {
            return Some(of_probe.unwrap_or("no model was asked, and the probe is off".to_owned()));
        }
        let failure = trail
            .tests
            .iter()
            .rev()
            .filter_map(|test| Some((test.outcome.runs, test.outcome.failure.as_ref()?)))
            .min_by_key(|(runs, _)| *runs == 0);
        Some(match (failure, trail.ending) {
            (Some((_, failure)), _) => {
                format!("no test passed; the last: {}", brief(&failure.message))
            }
            (_, Ending::OutOfRequests) => ran_out("request budget", "max-requests"),
            (_, Ending::OutOfTokens) => ran_out("token budget", "max-tokens"),
            (_, Ending::OutOfMoney) => ran_out("cost budget", "max-cost"),
            _ if trail.answers().any(|answer| answer.too_long) => {
                "its prompt is too long for the model".to_owned()
            }
            (_, Ending::OutOfExecutions) => ran_out("execution budget", "max-executions"),
            (_, Ending::Unrendered) => "the template was stopped".to_owned(),
            (_, Ending::Stopped) => "the run stopped first; run it again to go on".to_owned(),
            (_, Ending::Complete) => of_probe.unwrap_or("the model gave no test of it".to_owned()),
        })
    }
}
