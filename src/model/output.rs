//! An output is text that no known container printed: a node's journal, a command's output, or an excerpt in a ticket.

use super::{Str, Subject, Text};

/// Consecutive lines from one program.
#[derive(Debug, Clone)]
pub struct Output {
    /// Such as `kubelet` or `helm`. Empty if the input does not tell.
    pub program: Str,
    /// The node whose journal it is, or the nearest object that the input names.
    pub subject: Subject,
    pub text: Text,
}
