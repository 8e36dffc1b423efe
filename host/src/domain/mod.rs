//! The nouns that every other room shares. Nothing here does I/O.

mod answer;
mod coverage;
mod event;
mod framework;
mod function;
mod outcome;
mod problem;
mod prompt;
pub mod text;

pub use answer::{Answer, Request};
pub use coverage::{Coverage, FileCoverage, Shape};
pub use event::{Event, Progress};
pub use framework::Framework;
pub use function::{Dialect, Function, Span};
pub use outcome::{Case, Failure, FailureKind, Outcome, Verdict};
pub use problem::{Blame, Problem};
pub use prompt::{Attempt, Message, Prompt, Role, Section};
