//! What a run tells whoever is watching it.

use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Debug)]
pub enum Event {
    /// A step that the user may have to wait for.
    Note(String),
    Warning(String),
    /// For `--verbose`.
    Detail(String),
    /// A download or conversion has got this far, in bytes.
    Transfer {
        name: String,
        done: u64,
        total: u64,
    },
    /// A pass of the loop begins.
    Started {
        /// Worded to go before "3 functions".
        task: &'static str,
        functions: usize,
        time_left: Option<Duration>,
        max_requests: Option<usize>,
    },
    /// An answer about a function has been run.
    Answered {
        function: String,
        passed: usize,
        tried: usize,
        /// On all answers so far, stored ones included.
        spend: super::Spend,
    },
    /// A function needs no more requests, or can have none.
    Finished,
    /// The loop is over.
    Ended,
}

pub type Progress = Arc<dyn Fn(Event) + Send + Sync>;
