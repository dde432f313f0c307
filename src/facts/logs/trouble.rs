//! Joins a complaint with its container and with the harm that it does there.

use super::reading::Complaint;
use crate::facts::container::PodContainer;

/// A complaint that holds now.
#[derive(Debug, Clone)]
pub struct ContainerTrouble<'a> {
    pub container: Option<PodContainer<'a>>,
    pub complaint: Complaint,
    pub harm: Harm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// The container is ready, and keeps logging it.
    Logged,
    /// The container runs, keeps logging it, and is not ready.
    Unready,
    /// The container's last run ended with it.
    Fatal,
}
