//! What the probe needs of a language.

use std::hash::Hash;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde_json::Value as Json;

use super::{Goals, MutantExecutor, Trace};
use crate::domain::{Coverage, Function};

/// Some chores take longer the larger the package is, such as loading it or looking over the
/// corpus. So that their share of the time stays the same, each comes this many times more seldom.
pub fn scale(functions: usize) -> usize {
    functions.div_ceil(500).max(1)
}

/// What the probe may do with a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Wanted,
    /// It may be called to make a value, and gets no tests.
    Helper,
    Excluded,
}

/// What becomes of a written call with an argument that its text does not show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    /// A value may be made up for it.
    Fill,
    Skip,
}

/// The workers that share each batch.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub count: usize,
    pub side_by_side: bool,
}

impl Lanes {
    /// The host makes programs on one thread, and cannot keep more busy.
    const MOST: usize = 8;

    /// A package may keep state, so a run that `must_repeat` has two however many cores there are.
    pub fn new(jobs: usize, must_repeat: bool) -> Self {
        Self { count: if must_repeat { 2 } else { jobs.min(Self::MOST) }, side_by_side: jobs > 1 }
    }
}

/// Makes and runs programs: short sequences of calls into the package.
pub trait Executor {
    type Program: Clone + Hash;
    /// What a close look at a run showed, for use in mutating its program.
    type Notes: Default;

    /// It may grow, as calls give objects with methods.
    fn functions(&self) -> usize;

    /// False for a function that only makes values for others.
    fn is_wanted(&self, _function: usize) -> bool {
        true
    }

    fn goals(&self) -> &Goals;

    /// None if there is no way yet to call the function.
    fn generate(&self, function: usize, random: &mut Rng) -> Option<Self::Program>;

    /// It may take parts from `donor`.
    fn mutate(
        &self,
        parent: &Self::Program,
        notes: &Self::Notes,
        donor: &Self::Program,
        random: &mut Rng,
    ) -> Self::Program;

    /// Each differs from it by one step towards plainness. Without `values_too`, they are few:
    /// only calls, arguments and fields are taken out or mended.
    fn shrink(
        &self,
        program: &Self::Program,
        notes: &Self::Notes,
        values_too: bool,
    ) -> Vec<Self::Program>;

    /// The quick way. It may miss rules that apply, so a trace has the best rank that it can have.
    /// An error is the machine's fault, never a program's.
    async fn run(&mut self, programs: &[Self::Program]) -> Result<Vec<Trace>>;

    async fn study(&mut self, programs: &[Self::Program]) -> Result<Vec<(Trace, Self::Notes)>>;

    /// Examples that have come to light since this was last asked, such as the calls that the
    /// package's own tests made while the search was under way.
    async fn news(&mut self) -> Result<Vec<Self::Program>> {
        Ok(Vec::new())
    }

    /// Takes from a studied program what later ones can use, such as a way to make an object.
    /// True if that changes how earlier ones would be scored.
    fn learn(&mut self, program: &Self::Program, trace: &Trace, notes: &Self::Notes) -> bool;
}

/// An executor whose programs can meet mutants.
pub trait Hunter: Executor {
    /// As a [`MutantExecutor`] takes it.
    fn encode(&self, program: &Self::Program) -> String;

    /// A variation that uses what stands in or beside the mutant, such as a constant.
    fn steer(&self, parent: &Self::Program, mutant: u32, random: &mut Rng)
    -> Option<Self::Program>;
}

/// What a test of one of an author's programs must assert in order to kill a mutant.
pub type Proof<A> = <<A as Author>::Mutants as MutantExecutor>::Proof;

/// A program that is to be a test, with its notes and what the test must prove.
pub type Commission<'a, A> =
    (&'a <A as Executor>::Program, &'a <A as Executor>::Notes, Vec<&'a Proof<A>>);

/// An executor that takes programs from other people's code, and makes tests of its own.
pub trait Author: Hunter {
    type Mutants: MutantExecutor;
    /// A program's test.
    type Draft;

    /// About what one test adds to the time for checking a suite, where that is all or nothing.
    const CHECKING: Duration = Duration::ZERO;

    fn mutants(&self) -> Self::Mutants;

    /// For a method that only a call has shown, it is the function that was called.
    fn function(&self, number: usize) -> &Function;

    /// The title of the group of tests for such a method.
    fn group(&self, _number: usize) -> Option<&str> {
        None
    }

    /// Starts whatever runs programs, if that is slow and cannot be helped.
    async fn open(&mut self) -> Result<()> {
        Ok(())
    }

    /// From the docs and the existing tests.
    async fn examples(&mut self) -> Result<Vec<Self::Program>>;

    /// From pieces of code, each with the path of the function that it is about.
    fn read<'a>(
        &mut self,
        pieces: impl Iterator<Item = (&'a str, &'a str)>,
        gaps: Gaps,
    ) -> Vec<Self::Program>;

    /// For a later run.
    fn save(&self, programs: &[&Self::Program]) -> Json;

    /// Those that still fit the package's functions.
    fn restore(&self, saved: Json) -> Vec<Self::Program>;

    /// What these goals, and those that need no test, amount to.
    fn coverage(&self, goals: impl Iterator<Item = u32>) -> Coverage;

    /// Every function that it calls, or may have a framework call.
    fn called(&self, program: &Self::Program) -> Vec<usize>;

    /// Each with the function that it is about. None for a program that does not do the same each time.
    async fn tests(
        &mut self,
        programs: &[Commission<'_, Self>],
    ) -> Result<Vec<Option<(usize, Self::Draft)>>>;

    /// For each program, whether the language's own checker refuses it. Empty if none can be.
    async fn breaking_types(&self, _programs: &[&Self::Program]) -> Result<Vec<bool>> {
        Ok(Vec::new())
    }

    fn source(draft: &Self::Draft) -> &str;

    /// Single tests, each of which takes the place of several that differ only in their literals.
    fn tables(&self, _drafts: Vec<(usize, &Self::Draft)>) -> Vec<(Vec<usize>, String)> {
        Vec::new()
    }

    /// On one line.
    fn reproduction(&self, program: &Self::Program) -> String;

    /// What it gave, where that is a short value.
    fn result(notes: &Self::Notes) -> Option<String>;

    /// With that in a comment.
    fn working_call(&self, program: &Self::Program, notes: &Self::Notes) -> String;
}
