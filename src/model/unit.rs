//! A unit is a service that systemd runs on a node, such as the kubelet.

use jiff::Timestamp;

use super::{Evidence, Str, Text};

/// What `systemctl status` says of one unit.
#[derive(Debug, Clone)]
pub struct Unit {
    /// Empty if the input does not tell.
    pub node: Str,
    /// Without `.service`.
    pub name: Str,
    /// `active`, `inactive`, `failed`, `activating` or `deactivating`.
    pub active: Str,
    /// The word in brackets, such as `running`, `dead` or `auto-restart`.
    pub sub: Str,
    pub since: Option<Timestamp>,
    /// The `Active:` line.
    pub state_line: Evidence,
    /// The whole output, with the end of the unit's journal.
    pub text: Text,
}
