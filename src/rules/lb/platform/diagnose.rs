//! Defines the questions that each controller's file answers.

use crate::facts::lb::LbService;
use crate::model::{Finding, Fix};
use crate::rules::Verdict;

pub trait Diagnose: Sync {
    /// Asked of a controller that takes the Service, once its own pods are known to be up.
    fn why_pending(&self, lb: &LbService, verdict: &mut Verdict) -> Option<Finding>;

    fn why_unreachable(&self, _: &LbService, _: &mut Verdict) -> Option<Finding> {
        None
    }

    /// Asked of a controller that the Service is meant for, and that is not there.
    fn why_missing(&self, _: &LbService) -> Option<Finding> {
        None
    }

    /// How to make it leave a Service to another controller.
    fn step_aside(&self) -> Option<Fix> {
        None
    }

    /// Where to look when the evidence does not decide.
    fn next_step(&self) -> Option<Fix> {
        None
    }
}
