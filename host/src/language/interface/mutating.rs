//! What mutation analysis needs of a language.
//!
//! A language numbers its mutants from 0 as their files load.

use std::path::PathBuf;

use anyhow::Result;

use crate::domain::{Contact, Fate};

/// One of a lab's tests.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Specimen {
    /// As a file of its own.
    Source(String),
    File(PathBuf),
}

/// A suite's run with no mutant.
#[derive(Clone)]
pub struct Baseline {
    pub mutants: Vec<u32>,
    pub loading: Contact,
    /// Those that pass.
    pub cases: Vec<Witness>,
}

#[derive(Clone)]
pub struct Witness {
    pub number: usize,
    /// Which of the lab's tests holds it.
    pub test: usize,
    /// With those of its groups. Empty where it stands for all that only their real runner can run.
    pub title: String,
    pub contact: Contact,
}

pub struct Trial {
    pub mutant: u32,
    /// Whether it is on while the package loads.
    pub from_load: bool,
    /// By number. They run in this order until one fails.
    pub cases: Vec<usize>,
}

/// Runs one suite against one mutant at a time. An error is the machine's fault.
pub trait Lab {
    async fn baseline(&mut self) -> Result<Baseline>;

    /// With the number of the case that failed, if one did. A failure counts only once it is known
    /// to be the mutant's doing, and not that of an earlier trial or of a busy machine.
    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)>;
}
