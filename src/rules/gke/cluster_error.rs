//! GKE says that the cluster itself is not well.

use super::cause::FailureCause;
use super::{commands, findings};
use crate::model::cloud::{GkeCluster, Sourced, said};
use crate::model::{Cluster, Code, Effect, Finding, Severity};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "gke.cluster-error",
    effect: Effect::Upgrade,
    title: "GKE reports the cluster as broken or degraded",
    fires: "The cluster's status is ERROR or DEGRADED. Its conditions give the cause, such as a Cloud KMS key.",
    quiet: "A cluster whose creation failed, which is gke.creation-failed. RECONCILING, which is ordinary work.",
    advice: "Remove the cause that its conditions name.",
};

pub fn check(cluster: &Cluster, described: &Sourced<GkeCluster>) -> Option<Finding> {
    let severity = match described.status.as_str() {
        "ERROR" => Severity::Critical,
        "DEGRADED" => Severity::Warning,
        _ => return None,
    };
    let (place, said) = (&described.place, said(&described.status_message, &described.conditions));
    let cause = FailureCause::new(cluster, place, &said);
    let finding =
        findings::on_pool(place, &CODE, severity, format!("is in state {}: {}", described.status, cause.words()))
            .detail("said", brief(&said))
            .cite(described.cite("status"));
    Some(cause.add_to(finding).verify(commands::show(place)))
}

#[cfg(test)]
mod tests {
    use crate::rules::gke::fixtures::*;

    #[test]
    fn degraded_is_a_fault_and_reconciling_is_not() {
        let described = |status| {
            let conditions = json!([{"code": "CLOUD_KMS_KEY_ERROR", "message": "The key is disabled."}]);
            let cluster =
                json!({"name": "prod", "currentMasterVersion": NEW, "status": status, "conditions": conditions});
            Dump::new().file("cluster.json", &format!("{cluster:#}"))
        };
        assert_says(
            &described("DEGRADED").finding("gke.cluster-error"),
            "Cluster prod is in state DEGRADED: its Cloud KMS key",
        );
        assert_eq!(described("RECONCILING").codes("gke."), [""; 0]);
    }
}
