//! What the search for bugs needs of a language.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde::Deserialize;

use super::law::{Breach, Callee, Law, Property, Verdict};
use crate::domain::Suspicion;
use crate::probe::Narrator;
use crate::probe::text::outline;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Function,
    /// A constructor, or the package itself.
    Maker,
    Method,
}

/// A function, as far as its properties can be guessed from it.
pub struct Subject {
    pub function: usize,
    pub name: String,
    /// The class, type, object or package that it belongs to.
    pub owner: String,
    pub doc: String,
    pub style: Style,
    /// How many inputs its plainest call has.
    pub inputs: usize,
    /// The names of those, as far as they are known.
    pub parameters: Vec<String>,
    /// Whether it is a method that gives another value of its receiver's type.
    pub derives: bool,
    /// Whether that call makes a number of a text, or a text of a number.
    pub converts: bool,
    /// The members of its receiver, and those of its result.
    pub peers: Vec<Callee>,
    pub offers: Vec<Callee>,
}

/// A literal among a program's values.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    Text(String),
    /// Of a record or a map that is data, and no set of options.
    Key(String),
    Number(f64),
    Integer(i128),
    List(usize),
    Record(usize),
    /// A record with no prototype.
    Bare,
    /// Whether it is a valid one.
    Date(bool),
    Null,
}

/// What a leaf is to its function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// What it works on.
    Data,
    /// A part of that which the code knows by name, such as the tag of a node.
    Field,
    /// It says how to work.
    Option,
}

/// A change to a leaf.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Set(Leaf),
    /// A list gets these of its items.
    Pick(Vec<usize>),
    /// A record goes under these keys, one inside the other.
    Nest(&'static [&'static str]),
    Pump(Pump),
}

/// A long text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pump {
    pub before: String,
    pub piece: String,
    pub times: usize,
    pub after: String,
}

impl Pump {
    pub fn text(&self) -> String {
        [self.before.as_str(), &self.piece.repeat(self.times), &self.after].concat()
    }

    /// The same for pieces that are likely to be slow for one reason.
    pub fn sort(&self) -> String {
        BTreeSet::from_iter(outline(&self.piece)).into_iter().collect()
    }

    /// As a sum, from the code for a text and that for a repeated one.
    pub fn code(&self, quote: fn(&str) -> String, repeated: impl Fn(String) -> String) -> String {
        let part = |text: &str| (!text.is_empty()).then(|| quote(text));
        let parts = [part(&self.before), Some(repeated(quote(&self.piece))), part(&self.after)];
        Vec::from_iter(parts.into_iter().flatten()).join(" + ")
    }
}

/// What the text of a program shows, if its input is of the right kind.
#[derive(Clone, Copy)]
pub struct Plainness {
    /// As [`Trace::reading`](crate::probe::Trace::reading) has it.
    pub cost: u32,
    /// Whether a person wrote it.
    pub is_example: bool,
    /// Whether the types or the examples speak for the kind of each value.
    pub is_vouched: bool,
    /// Whether the declared types do so alone.
    pub is_typed: bool,
    /// Whether a text in it is a heap of marks.
    pub is_garbled: bool,
    /// Whether its texts depart from those that people have written in more than one way.
    pub is_strange: bool,
    pub has_options: bool,
    /// Whether it passes a function, or an option that may ask for a loss.
    pub is_tuned: bool,
    /// Whether it hands one object over twice, or changes a part that another object holds.
    pub is_entangled: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Checked {
    /// One for each law.
    pub verdicts: Vec<Verdict>,
    /// Whether the call ended with no error.
    pub worked: bool,
    /// Whether it gave something, and not nothing or a no.
    pub gave: bool,
    /// Whether that was equal to its first input.
    pub is_echo: bool,
    /// How long the call took.
    pub micros: u64,
    /// How many calls and turns of loops it took with its claims. Unlike time, that repeats.
    pub steps: u64,
    #[serde(skip)]
    pub hits: Rc<[u32]>,
}

impl Checked {
    /// For a run that ended its worker, where `how` says that this was the package's doing.
    pub fn of_death(laws: &[Law], how: Option<String>) -> Self {
        let verdict = |law: &Law| match (law, &how) {
            (Law::Ends, Some(how)) => Verdict::Breaks(Breach::endless(how.clone()).into()),
            _ => Verdict::Moot,
        };
        Self { verdicts: laws.iter().map(verdict).collect(), steps: u64::MAX, ..Self::default() }
    }

    pub fn verdict(&self, law: usize) -> &Verdict {
        self.verdicts.get(law).unwrap_or(&Verdict::Moot)
    }
}

/// How a program is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Usual,
    /// It may do far more work than a test.
    Patient,
    /// The same, and it owes nothing to earlier runs.
    Alone,
}

/// What a test is to assert of a program.
#[derive(Clone, Copy)]
pub enum Hope<'a> {
    Law(&'a Law, &'a Breach),
    /// What the search for coverage saw is not so.
    Cleared(&'a Suspicion),
    /// With this text at this leaf, it takes less than so long.
    Quick(usize, &'a Pump, Duration),
}

/// Code that shows a broken property.
pub struct Shown {
    /// On one line. It ends with the left side of a claim, or else with the call.
    pub reproduction: String,
    /// The right side of a claim.
    pub other: String,
}

/// A property that holds for a program with each of some values at one leaf.
pub struct Table<Program> {
    pub property: Property,
    pub program: Program,
    pub leaf: usize,
    pub rows: Vec<Leaf>,
    /// Whether no input at all has broken it.
    pub is_unbroken: bool,
    /// Whether the function took every value that was tried there.
    pub is_total: bool,
}

pub trait Examiner: Narrator {
    /// Whether objects inherit members, which a key in the input can then reach.
    const HAS_PROTOTYPES: bool;

    /// `sample` is its plainest call. None for a function that no user calls.
    fn subject(
        &self,
        function: usize,
        sample: Option<(&Self::Program, &Self::Notes)>,
    ) -> Option<Subject>;

    /// The function that it is about.
    fn function_of(&self, program: &Self::Program) -> usize;

    /// None if its input is of the wrong kind, or it meets the outside.
    fn plainness(&self, program: &Self::Program) -> Option<Plainness>;

    fn leaves(&self, program: &Self::Program) -> Vec<Leaf>;

    /// Of each leaf.
    fn purposes(&self, program: &Self::Program) -> Vec<Purpose>;

    /// Without the arguments that may be left out. None if it has none.
    fn without_options(&self, program: &Self::Program) -> Option<Self::Program>;

    /// With one option more, which the donor has or the types allow.
    fn with_option(
        &self,
        program: &Self::Program,
        donor: &Self::Program,
        random: &mut Rng,
    ) -> Option<Self::Program>;

    /// With a copy of its first input for its second.
    fn mirror(&self, program: &Self::Program) -> Option<Self::Program>;

    /// With one of the calls on its object made twice.
    fn lengthen(&self, program: &Self::Program, random: &mut Rng) -> Option<Self::Program>;

    /// `leaf` is a place among its leaves. None if no such value may stand there.
    fn edit(&self, program: &Self::Program, leaf: usize, edit: &Edit) -> Option<Self::Program>;

    /// The regular expressions that a run has matched a text against, each with that text.
    fn patterns<'n>(&self, notes: &'n Self::Notes) -> Vec<(&'n str, &'n str)>;

    async fn check(
        &mut self,
        cases: &[(&Self::Program, &[Law])],
        pace: Pace,
    ) -> Result<Vec<Checked>>;

    fn show(&self, program: &Self::Program, hope: Hope) -> Shown;

    /// A skipped test. `message` is worded to follow "it", and `comment` goes inside the test.
    fn skipped_test(
        &self,
        program: &Self::Program,
        hope: Hope,
        message: &str,
        comment: &str,
    ) -> String;

    /// Ways to write it as a test, the best first.
    fn property_tests(&self, table: &Table<Self::Program>) -> Vec<String>;
}
