//! These are the smaller built-in kinds that rules read: budgets, claims and leases.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Condition, List, Meta, Port, Resources, Selector, Str, resource};

/// An object that is all `spec` and `status`.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Object<Spec: Default, Status: Default = IgnoredAny> {
    pub metadata: Meta,
    pub spec: Spec,
    pub status: Status,
}

pub type Budget = Object<BudgetSpec, BudgetStatus>;
pub type Claim = Object<ClaimSpec, ClaimStatus>;
pub type Lease = Object<LeaseSpec>;
resource!(Lease);
resource!(with conditions Budget, Claim);

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetSpec {
    /// A null selector covers no pod; an empty one covers all in the namespace.
    pub selector: Option<Selector>,
    /// A count or a percentage, which is the same shape as a port number or name.
    pub min_available: Option<Port>,
    pub max_unavailable: Option<Port>,
    pub unhealthy_pod_eviction_policy: Str,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub disruptions_allowed: Option<i32>,
    pub current_healthy: u32,
    pub desired_healthy: u32,
    pub expected_pods: u32,
    pub conditions: List<Condition>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub storage_class_name: Option<Str>,
    pub access_modes: List<Str>,
    pub resources: Resources,
    pub selector: Option<Selector>,
    pub volume_name: Str,
    pub volume_mode: Str,
    pub volume_attributes_class_name: Str,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct ClaimStatus {
    pub phase: Str,
    pub conditions: List<Condition>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaseSpec {
    pub renew_time: Option<Timestamp>,
    pub lease_duration_seconds: u32,
}
