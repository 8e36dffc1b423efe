//! What the probe needs of a language.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;

use super::{Arena, Challenger};
use crate::domain::{Coverage, Finding, Function, Suspicion};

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

/// How good a test a program would make, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Sound,
    /// Its input is not what a person would write. It may hold coverage that no sound one does.
    Odd,
    /// There is little to assert, or its input breaks the types.
    Weak,
    /// There is nothing to assert, though a later call may show what it did.
    Silent,
    /// Its input is nonsense.
    Nonsense,
    /// It hung, crashed, or did what no test may do.
    Unfit,
}

/// What one run of a program showed.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Sorted. Each is a goal times four, plus a class for how often it was reached.
    pub hits: Rc<[u32]>,
    pub grade: Grade,
    /// How hard its test would be to read.
    pub cost: u32,
    /// The function that it is about.
    pub function: usize,
    /// Whether it ended with a result, and not with an error.
    pub succeeded: bool,
    /// Whether its function is a private helper, which gets a test only for what no other reaches.
    pub is_inner: bool,
    /// Whether some part of it makes no difference to what its test asserts.
    pub is_padded: bool,
    /// Whether the run itself showed that it is odd, whatever we think of its function.
    pub is_misuse: bool,
    pub finding: Option<Suspicion>,
    /// Why no test may do what it did, where the user can do something about that.
    pub obstacle: Option<String>,
}

impl Trace {
    /// About half the cost of a small number.
    pub const UNIT: u32 = 8;

    pub fn rank(&self) -> (Grade, u32) {
        (self.grade, self.cost)
    }

    /// Whether a suite is better without its test, if other tests do all that it does.
    pub fn is_poor(&self) -> bool {
        self.is_padded || self.grade > Grade::Sound
    }

    pub fn goals(&self) -> impl Iterator<Item = u32> {
        self.hits.chunk_by(|one, next| one / 4 == next / 4).map(|same| same[0] / 4)
    }
}

/// The statements, functions and arms of the code that has loaded so far, numbered from 0.
#[derive(Default)]
pub struct Goals {
    /// For each goal, the arms of its branch, or else itself.
    groups: Vec<Range<u32>>,
    /// Those that need no test: loading reaches them.
    pub free: BTreeSet<u32>,
}

impl Goals {
    pub fn count(&self) -> usize {
        self.groups.len()
    }

    /// Adds a goal that stands alone, or the arms of one branch.
    pub fn add(&mut self, arms: u32) {
        let first = self.groups.len() as u32;
        self.groups.extend((0..arms).map(|_| first..first + arms));
    }

    pub fn arms_with(&self, goal: u32) -> Range<u32> {
        self.groups[goal as usize].clone()
    }
}

/// Makes and runs programs: short sequences of calls into the package.
pub trait Prober {
    type Program: Clone + Hash;
    /// What a close look at a run showed, for use in varying its program.
    type Notes;

    /// About how many of its runs take as long as one in JavaScript.
    const PACE: usize = 1;

    fn functions(&self) -> usize;

    /// False for a function that only makes values for others.
    fn is_wanted(&self, _function: usize) -> bool {
        true
    }

    fn goals(&self) -> &Goals;

    /// None if there is no way yet to call the function.
    fn invent(&self, function: usize, random: &mut Rng) -> Option<Self::Program>;

    /// It may take parts from `donor`.
    fn vary(
        &self,
        parent: &Self::Program,
        notes: &Self::Notes,
        donor: &Self::Program,
        random: &mut Rng,
    ) -> Self::Program;

    /// Each differs from it by one step towards plainness. Without `values_too`, they are few:
    /// only calls, arguments and fields are taken out.
    fn simpler(
        &self,
        program: &Self::Program,
        notes: &Self::Notes,
        values_too: bool,
    ) -> Vec<Self::Program>;

    /// Starts whatever runs programs, if that is slow and cannot be helped.
    async fn open(&mut self) -> Result<()> {
        Ok(())
    }

    /// An error is the machine's fault, never a program's.
    async fn run(&mut self, programs: &[Self::Program]) -> Result<Vec<Trace>>;

    async fn study(&mut self, programs: &[Self::Program]) -> Result<Vec<(Trace, Self::Notes)>>;

    /// Takes from a studied program what later ones can use, such as a way to make an object.
    fn learn(&mut self, program: &Self::Program, trace: &Trace, notes: &Self::Notes);
}

/// What a test of one of an author's programs must assert in order to kill a mutant.
pub type Proof<A> = <<A as Author>::Arena as Arena>::Proof;

/// A program that is to be a test, with its notes and what the test must prove.
pub type Commission<'a, A> =
    (&'a <A as Prober>::Program, &'a <A as Prober>::Notes, Vec<&'a Proof<A>>);

/// A prober that takes programs from other people's code, and makes tests of its own.
pub trait Author: Challenger {
    type Arena: Arena;
    /// A program's test.
    type Draft;

    /// About what one test adds to the time for checking a suite, where that is all or nothing.
    const CHECKING: Duration = Duration::ZERO;

    fn arena(&self) -> Self::Arena;

    fn function(&self, number: usize) -> &Function;

    /// From the docs and the existing tests.
    fn examples(&mut self) -> Vec<Self::Program>;

    /// From pieces of code, each with the path of the function that it is about.
    fn read<'a>(&mut self, pieces: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Self::Program>;

    /// What these goals, and those that need no test, amount to.
    fn coverage(&self, goals: impl Iterator<Item = u32>) -> Coverage;

    /// The function under which to file a test that alone reaches these goals.
    fn most_concerned(
        &self,
        _program: &Self::Program,
        usual: usize,
        _goals: impl Iterator<Item = u32>,
    ) -> &Function {
        self.function(usual)
    }

    /// None for a program that does not do the same each time.
    async fn tests(
        &mut self,
        programs: &[Commission<'_, Self>],
    ) -> Result<Vec<Option<Self::Draft>>>;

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

    /// With what it gave, where that is a short value.
    fn working_call(&self, program: &Self::Program, notes: &Self::Notes) -> String;

    fn finding(&self, function: usize, program: &Self::Program, suspicion: &Suspicion) -> Finding;
}
