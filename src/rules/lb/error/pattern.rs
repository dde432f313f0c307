//! Defines what a finding says for each cause of an error. The messages are in `catalogue/balancer.yaml`.

use crate::model::{Code, Reason};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Quota,
    Permission,
    StaticIp,
    InvalidSpec,
    Subnet,
    Policy,
    /// The cloud's API is out of reach, or limits the rate of calls.
    Api,
    Other,
}

/// What one cause names, and what to say of it.
pub struct ErrorPattern {
    pub kind: ErrorKind,
    pub code: &'static Code,
    pub reason: Option<Reason>,
    /// Expressions that capture the thing named, the best first.
    pub names: &'static [&'static str],
    /// Takes the place of the code's advice.
    pub advice: Option<&'static str>,
    /// The end of the summary, given the thing named.
    pub sentence: fn(Option<&str>) -> String,
}
