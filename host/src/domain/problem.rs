//! An error that the user can do something about.

use std::fmt;

/// Decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The flags, the config or the package.
    Input,
    /// The machine or the model.
    Environment,
}

/// Stands anywhere in an error's chain, as its root or as context.
#[derive(Clone, Debug)]
pub struct Problem {
    pub blame: Blame,
    pub message: String,
    pub hint: String,
}

impl Problem {
    pub fn input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { blame: Blame::Input, message: message.into(), hint: hint.into() }
    }

    pub fn environment(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { blame: Blame::Environment, message: message.into(), hint: hint.into() }
    }

    /// A file of a format version that this release does not know.
    pub fn version(file: impl fmt::Display, found: impl fmt::Display, known: u32) -> Self {
        let message =
            format!("{file} is of version {found}, and this Testwright reads version {known}");
        Self::input(message, "upgrade Testwright")
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
