//! What differs between languages: finding functions, and repairing, running and printing tests.
//!
//! `interface` says what a language provides, `js` and `go` provide it, and `dispatch` picks one.

mod dispatch;
mod fences;
pub mod go;
mod hidden;
mod interface;
pub mod js;
mod private;

pub use dispatch::{Language, dialect, enclosing, root_of, sources};
pub use interface::*;
pub use private::keys::{MASK, redact};
pub use private::{Private, StandIn, holds_home};
