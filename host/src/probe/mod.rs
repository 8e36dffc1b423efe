//! The search for tests that needs no model. It knows no language: each fills in an [`Executor`].

mod corpus;
mod executor;
pub mod number;
mod observe;
mod oracle;
mod schedule;
mod score;
mod search;
mod select;
#[cfg(test)]
mod tests;
pub mod text;
pub mod title;

pub use executor::{Author, Commission, Executor, Gaps, Hunter, Lanes, Role, scale};
pub use observe::{Goals, Trace};
pub use oracle::*;
pub use score::{Grade, Rule, Rules};
pub use search::{Effort, Search, hash};
pub use select::subjects;
