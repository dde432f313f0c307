//! This module answers the question "why is this one thing not working?".
//!
//! It finds nothing itself. It works out what a person's words name, what that consists of and leans on, and which
//! findings of the whole analysis bear on it. Where none does, it says what was checked.

mod answer;
mod checks;
mod focus;
mod hosts;
mod narrow;
pub mod needs;
mod question;
mod target;

pub use answer::{Answer, Fault};
pub use checks::Check;
pub use focus::{Focus, Tie};
pub use narrow::{UNRELATED, narrow};
pub use question::Question;
pub use target::NoTarget;
