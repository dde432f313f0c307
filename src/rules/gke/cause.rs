//! Puts the cause that a GKE error names into words, with its remedies.

use super::commands;
use crate::facts::gke::{GkeFailure, cores_per_node, regional_quota, sources};
use crate::model::cloud::CloudPath;
use crate::model::{Cluster, Finding, Fix, Reason};
use crate::wording::shell::sh;
use crate::wording::words::brief;

pub struct FailureCause<'a, 's> {
    cluster: &'a Cluster<'s>,
    place: &'a CloudPath,
    said: &'a str,
    failure: GkeFailure<'a>,
}

impl<'a, 's> FailureCause<'a, 's> {
    pub fn new(cluster: &'a Cluster<'s>, place: &'a CloudPath, said: &'a str) -> Self {
        Self { cluster, place, said, failure: GkeFailure::of(said) }
    }

    /// Whether the nodes that an upgrade adds are what there is no room for.
    pub fn is_lack_of_room(&self) -> bool {
        matches!(self.failure, GkeFailure::NoAddresses { .. } | GkeFailure::Quota { .. })
    }

    /// The end of a summary.
    pub fn words(&self) -> String {
        match self.failure {
            GkeFailure::NoAddresses { range: Some(range) } => format!("{range} has no addresses left for new nodes"),
            GkeFailure::NoAddresses { range: None } => {
                "the subnet or pod range has no addresses left for new nodes".into()
            }
            GkeFailure::Stockout => "the zone had no machines of this type to spare (a stockout)".into(),
            GkeFailure::Quota { metric: Some(metric), .. } => {
                format!("new nodes do not fit the {metric} quota of {}", self.scope())
            }
            GkeFailure::Quota { metric: None, .. } => "new nodes do not fit a quota".into(),
            GkeFailure::KmsKey if self.place.pool.is_empty() => "its Cloud KMS key could not be used".into(),
            GkeFailure::KmsKey => "its Cloud KMS key could not be used for the new boot disks".into(),
            GkeFailure::ServiceAccountDeleted => "GKE's service agent was deleted".into(),
            GkeFailure::Other if self.said.trim().is_empty() => "GKE gave no reason".into(),
            GkeFailure::Other => brief(self.said),
        }
    }

    fn scope(&self) -> String {
        match (&self.failure, self.place.region()) {
            (GkeFailure::Quota { is_project_wide: true, .. }, _) => "the project".into(),
            (_, "") => "its region".into(),
            (_, region) => format!("region {region}"),
        }
    }

    /// Adds the reason, its values and its remedies.
    pub fn add_to(&self, finding: Finding) -> Finding {
        let (cluster, place) = (self.cluster, self.place);
        let (reason, finding) = match self.failure {
            GkeFailure::NoAddresses { range } => {
                (Reason::SubnetFull, finding.value("range", range).fixes(self.more_addresses(range)))
            }
            GkeFailure::Stockout => {
                let text =
                    "Try later, reserve the capacity, or use another zone or machine type; more quota does not help";
                (Reason::Stockout, finding.fix(Fix::advice(text)))
            }
            GkeFailure::Quota { metric, is_project_wide } => {
                let known =
                    metric.filter(|_| !is_project_wide).and_then(|metric| regional_quota(cluster, place, metric));
                let figures = known.as_ref().map(|(quota, _)| {
                    let each = cores_per_node(cluster, place).filter(|_| quota.metric.ends_with("CPUS"));
                    let each = each.map(|cores| format!("; each new node takes {cores}")).unwrap_or_default();
                    format!("{} of {} {} in use at the capture{each}", quota.usage, quota.limit, quota.metric)
                });
                let raise = format!("Raise {} in {}, or free some of it", metric.unwrap_or("the quota"), self.scope());
                let finding =
                    finding.value("quota", metric).details("quota", figures).cite_all(known.map(|(_, proof)| proof));
                (Reason::CloudQuota, finding.fix(Fix::advice(raise)))
            }
            GkeFailure::KmsKey => {
                let key = sources::pool(cluster, place).map_or("", |pool| &pool.config.boot_disk_kms_key);
                let agent = if place.pool.is_empty() { "GKE" } else { "Compute Engine" };
                let text = format!(
                    "Enable or restore the key's primary version, and check that the {agent} service agent has \
                     roles/cloudkms.cryptoKeyEncrypterDecrypter on it"
                );
                (
                    Reason::KmsKey,
                    finding.fix(Fix::run(text, format!("gcloud kms keys versions list {}", commands::key(key)))),
                )
            }
            GkeFailure::ServiceAccountDeleted => {
                let text = "Restore the service agent, and give it roles/container.serviceAgent";
                (Reason::CloudPermission, finding.fix(Fix::advice(text)))
            }
            GkeFailure::Other => return finding.fix(Fix::advice("Remove the cause that GKE names")),
        };
        finding.reason(reason)
    }

    fn more_addresses(&self, range: Option<&str>) -> Vec<Fix> {
        let place = self.place;
        let subnet = sources::description(self.cluster, place).map(|described| described.subnetwork.as_str());
        let subnet = subnet.filter(|subnet| !subnet.is_empty());
        let is_subnet = range.zip(subnet).map(|(range, subnet)| range == subnet);
        let expand = sh!(
            "gcloud compute networks subnets expand-ip-range {} --region={} --prefix-length=FILL_IN_LENGTH",
            commands::name(subnet.unwrap_or_default(), "FILL_IN_SUBNET"),
            commands::name(place.region(), "FILL_IN_REGION")
        );
        let expand = Fix::run(
            "For the nodes' own addresses, widen the subnet, on a Shared VPC in the host project. That cannot be undone",
            format!("{expand} {}", commands::project(place)),
        );
        let add = Fix::run(
            "For the pods' addresses, give the cluster a further pod range; each node takes a whole block of it",
            format!("{} --additional-pod-ipv4-ranges=FILL_IN_RANGE", commands::on_cluster("update", place)),
        );
        let fixes = [(is_subnet != Some(false), expand), (is_subnet != Some(true), add)];
        fixes.into_iter().filter_map(|(applies, fix)| applies.then_some(fix)).collect()
    }
}
