//! Compares what the package does with what one of its mutants does, where a difference is a test,
//! with what an earlier revision does, or with what its properties say.

mod hunt;
mod killers;
mod kills;
mod property;
mod revision;
mod trim;

use anyhow::Result;
use serde::Serialize;

use crate::domain::Contact;
pub use hunt::Hunt;
pub use killers::{Killer, killers};
pub use kills::Choice;
pub use property::*;
pub use revision::{
    Care, Compared, Difference, Divergence, Narrator, Part, Place, Reviser, Revision, Script,
};

/// The mutants that some programs are to be tried against.
#[derive(Clone, Default, Serialize)]
pub struct Aim {
    /// To switch on while a program runs.
    pub running: Vec<u32>,
    /// To have on from before the package loads.
    pub loading: Vec<u32>,
    /// Whether the first program that kills them all is wanted, and not the first for each.
    pub whole: bool,
}

/// What came of running a program with each mutant of its aim.
pub struct Comparison<Proof> {
    pub contact: Contact,
    pub kills: Vec<(u32, Proof)>,
}

/// Runs programs with and without mutants.
pub trait MutantExecutor {
    /// What a program's test must assert in order to kill a mutant.
    type Proof;

    /// Loads the package, and says what that came upon.
    async fn open(&mut self) -> Result<Contact>;

    fn mutants(&self) -> Vec<u32>;

    /// Each program comes with the place of its aim.
    async fn compare(
        &mut self,
        aims: Vec<Aim>,
        programs: &[(String, usize)],
    ) -> Result<Vec<Comparison<Self::Proof>>>;
}
