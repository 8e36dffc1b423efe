//! What mutation analysis and the hunt for mutants need of a language.
//!
//! A language numbers its mutants from 0 as their files load.

use std::path::PathBuf;

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::Prober;
use crate::domain::Fate;

/// One of a lab's tests.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Specimen {
    /// As a file of its own.
    Source(String),
    File(PathBuf),
}

/// The mutants that a run with none switched on came upon.
#[derive(Clone, Default, Deserialize)]
pub struct Contact {
    pub reached: Vec<u32>,
    /// Those of them that may have changed a value. No other can be killed by this run.
    pub infected: Vec<u32>,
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
pub struct Duel<Proof> {
    pub contact: Contact,
    pub kills: Vec<(u32, Proof)>,
}

/// Runs programs with and without mutants.
pub trait Arena {
    /// What a program's test must assert in order to kill a mutant.
    type Proof;

    /// Loads the package, and says what that came upon.
    async fn open(&mut self) -> Result<Contact>;

    fn mutants(&self) -> Vec<u32>;

    /// Each challenge comes with the place of its aim.
    async fn duel(
        &mut self,
        aims: Vec<Aim>,
        challenges: &[(String, usize)],
    ) -> Result<Vec<Duel<Self::Proof>>>;
}

/// A prober whose programs can go into an arena.
pub trait Challenger: Prober {
    fn challenge(&self, program: &Self::Program) -> String;

    /// A variation that uses what stands in or beside the mutant, such as a constant.
    fn steer(&self, parent: &Self::Program, mutant: u32, random: &mut Rng)
    -> Option<Self::Program>;
}
