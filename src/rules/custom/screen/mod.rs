//! The screen takes a quick first look at whether a rule's condition can hold for an object.
//!
//! Nearly every pair of a rule and an object is no match, and the interpreter needs microseconds to say so. The screen
//! follows fields, loops and plain comparisons without copying anything, and has the library call every other
//! function. It only ever says no: a match, a masked value, an error and anything that it does not know go to the
//! interpreter. A property test holds the two equal.

mod compile;
mod operand;
mod run;
#[cfg(test)]
mod tests;
mod tree;

use cel::IdedExpr;

use super::bindings::Bindings;
pub use run::Screened;
use tree::Node;

pub struct Screen(Node);

impl Screen {
    /// None if the condition has a part that only the interpreter knows.
    pub fn new(condition: &IdedExpr) -> Option<Self> {
        compile::condition(condition).map(Self)
    }

    pub fn judge(&self, bindings: Bindings) -> Screened {
        run::condition(&self.0, bindings)
    }
}
