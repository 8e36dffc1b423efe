//! The nouns that every other room shares. Nothing here does I/O.

mod answer;
mod clue;
mod coverage;
mod event;
mod evidence;
mod finding;
mod framework;
mod function;
mod lines;
mod mutant;
mod outcome;
mod problem;
mod prompt;
pub mod text;
mod turn;

pub use answer::{Answer, Request, Spend, tokens_in};
pub use clue::Clue;
pub use coverage::{Coverage, FileCoverage, Range, Shape, Share};
pub use event::{Event, Progress};
pub use evidence::{Evidence, Line};
pub use finding::{Disagreement, Finding, FindingKind, Location, Suspicion};
pub use framework::Framework;
pub use function::{Context, Dialect, Function, Span};
pub use lines::Lines;
pub use mutant::{Contact, Fate, Mutant};
pub use outcome::{Case, Failure, FailureKind, Outcome, Verdict};
pub use problem::{Blame, Problem};
pub use prompt::{Attempt, Message, Prompt, Role, Section};
pub use turn::{Action, Advice, Observation, PassingTest, Reply, Stage, Turn};
