//! The test runner that a suite is written for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    #[default]
    Mocha,
    #[serde(rename = "node:test", alias = "node")]
    Node,
    Vitest,
    Jest,
}

impl Framework {
    /// A package that has two is taken to use the earlier.
    pub const ALL: [Self; 4] = [Self::Vitest, Self::Jest, Self::Mocha, Self::Node];

    /// The one that gives `describe` and `it`.
    pub fn module(self) -> &'static str {
        if self == Self::Jest { "@jest/globals" } else { self.name() }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mocha => "mocha",
            Self::Node => "node:test",
            Self::Vitest => "vitest",
            Self::Jest => "jest",
        }
    }
}
