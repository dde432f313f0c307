//! The `gke.*` rules.

pub mod sources;
pub mod story;

use super::Verdict;
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[];

pub fn check(_: &Cluster, _: &mut Verdict) {}
