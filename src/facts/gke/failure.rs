//! Sorts GKE's error messages by their cause.

use crate::mask::pattern;

#[derive(Debug, PartialEq)]
pub enum GkeFailure<'m> {
    /// `range` is a subnet's name, or that of one of its secondary ranges.
    NoAddresses {
        range: Option<&'m str>,
    },
    Stockout,
    Quota {
        metric: Option<&'m str>,
        is_project_wide: bool,
    },
    KmsKey,
    ServiceAccountDeleted,
    Other,
}

impl<'m> GkeFailure<'m> {
    pub fn of(message: &'m str) -> Self {
        let names = [
            pattern!(r#"IP space of \\?['"][^'"]*/([\w-]+)"#),
            pattern!(r#"(?:Quota|resource) \\?['"]([A-Z0-9_]+)\\?['"]"#),
        ];
        let [range, metric] = names.map(|name| Some(name.captures(message)?.get(1)?.as_str()));
        let lower = message.to_lowercase();
        let has = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        // A lack of addresses is also called a lack of quota, so it comes first.
        if has(&["ip_space_exhausted", "ip space of"]) {
            Self::NoAddresses { range }
        } else if has(&["gce_stockout", "resource_pool_exhausted", "does not have enough resources"]) {
            Self::Stockout
        } else if has(&["quota"]) {
            Self::Quota { metric, is_project_wide: has(&["globally", "project quota", "_all_regions"]) }
        } else if has(&["kms"]) {
            Self::KmsKey
        } else if has(&["gke_service_account_deleted"]) {
            Self::ServiceAccountDeleted
        } else {
            Self::Other
        }
    }
}
