//! The record of all that was asked and tried for one function.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::domain::{
    Answer, Disagreement, Evidence, Failure, FailureKind, FindingKind, Function, Message, Mutant,
    Outcome, Section,
};

pub struct Trail {
    pub function: Arc<Function>,
    pub prompts: Vec<Asked>,
    pub tests: Vec<Tried>,
    pub ending: Ending,
    /// Code that refiners have offered the probe, and that it has yet to read.
    pub offers: Vec<String>,
    /// Those that refiners have proposed.
    pub mutants: Vec<Mutant>,
}

impl Trail {
    pub fn new(function: Arc<Function>) -> Self {
        let (prompts, tests, offers, mutants) = Default::default();
        Self { function, prompts, tests, ending: Ending::Complete, offers, mutants }
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.prompts.iter().flat_map(|asked| &asked.answers)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Asked {
    pub temperature: f64,
    pub sections: BTreeSet<Section>,
    pub evidence: Evidence,
    pub template: String,
    pub messages: Vec<Message>,
    /// Every way in which this text was reached, the first one first.
    pub origins: Vec<Origin>,
    /// Each with its lead-in.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The places in the trail of the prompt and the test that failed. None for a first prompt.
    pub parent: Option<(usize, usize)>,
    /// The refiners that led here, oldest first.
    pub lineage: Vec<String>,
}

pub struct Tried {
    pub source: String,
    pub outcome: Rc<Outcome>,
    /// The places in the trail of the prompts whose answers held it. None for the probe's and a refiner's.
    pub prompts: Vec<usize>,
    pub basis: Basis,
    /// The title of its group, where it is about a method of what the function gives.
    pub group: Option<String>,
}

impl Tried {
    pub fn new(source: String, outcome: Rc<Outcome>, basis: Basis) -> Self {
        Self { source, outcome, prompts: Vec::new(), basis, group: None }
    }

    /// Keeps a passing test out of the suite.
    pub fn refuse(&mut self, message: String) {
        let failure = Some(Failure { kind: None, message });
        self.outcome = Rc::new(Outcome { failure, ..Outcome::clone(&self.outcome) });
    }

    /// A pinned test as the model wrote it.
    pub fn unpinned(original: &str, disagreements: &[Disagreement]) -> Self {
        let lines = disagreements.iter().map(Disagreement::to_string);
        let outcome = Outcome::refused(FailureKind::Assertion, Vec::from_iter(lines).join("\n"));
        Self::new(original.to_owned(), outcome.into(), Basis::Expected)
    }
}

/// Where a test's expected values come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A model wrote them.
    Expected,
    /// A model wrote the test, and the code gave these values in place of the model's.
    Pinned { original: String, disagreements: Vec<Disagreement> },
    /// The probe saw them, in a program that it chose for its coverage.
    Probed,
    /// The probe saw them, in a program that it chose for its kills alone.
    Hunted,
    /// It asserts no values, but a property that held for them.
    Property,
    /// A model wrote them, and it is the only test that fails for a refiner's mutant.
    Aimed,
    /// It fails, and the code is suspected rather than the test.
    Disputed(Dispute),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    pub kind: FindingKind,
    /// What should hold, and why that is believed.
    pub property: String,
    pub evidence: String,
    /// Empty where the test does not compare with literals.
    pub disagreements: Vec<Disagreement>,
}

impl Basis {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Expected | Self::Aimed | Self::Disputed(_) => "expected",
            Self::Pinned { .. } => "pinned",
            Self::Probed => "probed",
            Self::Hunted => "hunted",
            Self::Property => "property",
        }
    }

    pub fn disagreements(&self) -> &[Disagreement] {
        match self {
            Self::Pinned { disagreements, .. } | Self::Disputed(Dispute { disagreements, .. }) => {
                disagreements
            }
            _ => &[],
        }
    }

    /// A test of a lower tier says more of what is intended, and so gets its place first.
    pub fn tier(&self) -> u32 {
        match self {
            Self::Expected | Self::Aimed | Self::Disputed(_) => 1,
            Self::Probed => 2,
            Self::Pinned { .. } => 3,
            Self::Hunted => 4,
            Self::Property => 5,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// A test passed, or every temperature was tried.
    Complete,
    OutOfRequests,
    OutOfTokens,
    OutOfMoney,
    OutOfExecutions,
    /// Every template had been stopped.
    Unrendered,
    /// The whole run was stopped first.
    Stopped,
}
