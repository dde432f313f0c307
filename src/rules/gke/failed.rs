//! An upgrade ended with an error, or was refused for lack of quota.

use itertools::Itertools;

use super::cause::FailureCause;
use super::{commands, findings};
use crate::facts::gke::{Outcome, RefusedCall, Role, Strategy, Upgrade, sources};
use crate::model::cloud::{CloudPath, NodePool, Sourced, said};
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Severity};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "gke.upgrade-failed",
    effect: Effect::Upgrade,
    title: "A node pool's upgrade failed",
    fires: "Its last operation is DONE with an error or is running into one, the call was refused for quota, or the \
            pool is in an error state. A failed control-plane upgrade is reported on the cluster. It tells quota, stockout, IP \
            exhaustion and KMS apart, and sets a named quota against the region's figures.",
    quiet: "An abort, a failed creation, and a failure that a later resume or rollback got past.",
    advice: "Remove the cause, then resume or roll back. A failed upgrade needs no cancel.",
};

pub fn check(cluster: &Cluster, upgrade: &Upgrade) -> Option<Finding> {
    let step = upgrade.steps.last().filter(|_| matches!(upgrade.outcome, Outcome::Failed | Outcome::Running))?;
    let operation = sources::operation(cluster, &step.operation);
    let conditions = operation.iter().flat_map(|own| own.cluster_conditions.iter().chain(&own.nodepool_conditions));
    let said = said(&step.message, conditions);
    let cause = FailureCause::new(cluster, &upgrade.place, &said);
    if upgrade.outcome == Outcome::Running {
        // GKE retries for about half an hour before it ends the operation.
        let operation =
            operation.filter(|_| ["QUOTA_EXCEEDED", "STOCKOUT", "IP_SPACE"].iter().any(|code| said.contains(code)))?;
        let list = if operation.cluster_conditions.is_empty() { "nodepoolConditions" } else { "clusterConditions" };
        let summary = format!("is failing its {}{}: {}", upgrade.noun(), upgrade.versions(), cause.words());
        let finding = findings::about(upgrade, &CODE, Severity::Critical, summary).confidence(Confidence::Likely);
        return Some(with_cause(finding.cite(operation.cite(&format!("{list}[0].message"))), &cause, &upgrade.place));
    }
    let what = if step.role == Role::Rollback { "the rollback of its" } else { "its" };
    let summary = format!("failed {what} {}{}: {}", upgrade.noun(), upgrade.versions(), cause.words());
    let can_go_back = upgrade.strategy != Some(Strategy::AutoscaledBlueGreen) && !upgrade.green.is_empty();
    let finding = findings::about(upgrade, &CODE, Severity::Critical, summary)
        .since(step.end)
        .detail("said", brief(&step.message))
        .details("progress", findings::progress(upgrade))
        .cite_all(step.end_evidence.first().cloned());
    let finding = with_cause(finding, &cause, &upgrade.place)
        .fix(commands::resume("Then run it again; a failed upgrade needs no cancel", cluster, upgrade))
        .fixes(can_go_back.then(|| Fix::run("Or roll it back", commands::rollback(&upgrade.place))));
    Some(findings::explaining_cordons(findings::with_steps(finding, upgrade), cluster, upgrade))
}

/// Failures without a listed operation: GKE refused the call for quota, or only gcloud's output was saved.
pub fn unlisted(cluster: &Cluster, upgrades: &[Upgrade], calls: &[RefusedCall]) -> Vec<Finding> {
    let is_failure = |call: &&RefusedCall| call.has_run || call.message.to_lowercase().contains("quota");
    let is_upgrade = |call: &&RefusedCall| !call.is_rollback && !call.call.to_lowercase().contains("create");
    let finding = |call: &RefusedCall| {
        let cause = FailureCause::new(cluster, &call.place, &call.message);
        let verb = if call.has_run { "failed" } else { "could not start" };
        let finding = findings::refused(call, upgrades, &CODE, format!("{verb} an upgrade: {}", cause.words()));
        with_cause(finding, &cause, &call.place)
    };
    calls.iter().rev().filter(is_failure).filter(is_upgrade).unique_by(|call| &call.place).map(finding).collect()
}

/// A pool in an error state that neither its last upgrade nor its creation explains.
pub fn by_state(cluster: &Cluster, pool: &Sourced<NodePool>) -> Finding {
    let (place, said) = (sources::completed(cluster, &pool.place), said(&pool.status_message, &pool.conditions));
    let cause = FailureCause::new(cluster, &place, &said);
    let summary = format!("is in state {}: {}", pool.status, cause.words());
    let finding = findings::on_pool(&place, &CODE, Severity::Warning, summary)
        .confidence(Confidence::Possible)
        .detail("unknown", "Whether an upgrade left it so: no upgrade of it in the input ended with an error.")
        .cite(pool.cite("status"))
        .verify(commands::show(&place));
    cause.add_to(finding)
}

/// Each control plane's last upgrade, if it ended with an error.
pub fn of_control_planes(cluster: &Cluster) -> Vec<Finding> {
    const TYPE: &str = "UPGRADE_MASTER";
    let operations = sources::operations(cluster).into_iter().rev().filter(|own| own.operation_type == TYPE);
    let listed = operations.unique_by(|own| own.place.located()).filter_map(|last| {
        let (field, _) = last.complaint().filter(|(_, said)| last.status == "DONE" && !said.contains("was aborted"))?;
        Some((&last.place, last.said(), last.cite(field), last.end_time))
    });
    let saved =
        sources::saved_errors(cluster).filter(|error| error.operation.as_ref().is_some_and(|(_, kind)| kind == TYPE));
    let saved = saved.map(|error| (&error.place, error.message.clone(), error.evidence.clone(), None));
    let finding = |(place, said, proof, end): (&CloudPath, String, _, _)| {
        let place = sources::completed(cluster, &place.with_pool(""));
        let cause = FailureCause::new(cluster, &place, &said);
        let summary = format!("failed the upgrade of its control plane: {}", cause.words());
        let finding = findings::on_pool(&place, &CODE, Severity::Warning, summary).since(end).cite(proof);
        (cause.add_to(finding))
            .fix(Fix::run("Then run it again", commands::upgrade_control_plane(&place, None)))
            .verify(format!("gcloud container operations list {}", commands::scope(&place)))
    };
    listed.chain(saved).unique_by(|(place, ..)| place.located()).map(finding).collect()
}

fn with_cause(finding: Finding, cause: &FailureCause, place: &CloudPath) -> Finding {
    cause.add_to(finding).fixes(cause.is_lack_of_room().then(|| commands::in_place(place)))
}

#[cfg(test)]
mod tests {
    use crate::rules::gke::fixtures::*;

    fn failing(message: &str) -> Gke {
        Gke::surge().blue("a").operation(ended_with(message))
    }

    #[test]
    fn tells_the_causes_apart() {
        let quota =
            failing("[GCE_QUOTA_EXCEEDED]: Quota 'CPUS' exceeded.  Limit: 32.0 in region us-east1.").cpus(30, 32);
        assert_says(
            &quota.dump().finding("gke.upgrade-failed"),
            "30 of 32 CPUS in use at the capture; each new node takes 4",
        );
        for (message, words) in [
            ("Insufficient quota to satisfy the request: [IP_SPACE_EXHAUSTED]", "no addresses left"),
            ("Not all instances running in IGM: [GCE_STOCKOUT]", "a stockout"),
            ("Cloud KMS error when using key", "Cloud KMS key"),
            ("Internal error.", "Internal error."),
        ] {
            assert!(failing(message).dump().finding("gke.upgrade-failed").summary.contains(words), "{message}");
        }
    }

    #[test]
    fn a_project_wide_quota_is_not_the_regions() {
        let message =
            r#"Insufficient project quota to satisfy request: resource "CPUS_ALL_REGIONS": request requires '48.0'"#;
        assert_says(&failing(message).dump().finding(super::CODE.id), "Raise CPUS_ALL_REGIONS in the project");
    }

    #[test]
    fn an_error_that_only_a_condition_states_is_a_failure_and_a_warning_is_none() {
        let ended = |code| {
            let mut operation = done("op-1", "11:00:00", "11:10:00");
            operation["clusterConditions"] = json!([{"code": code, "message": "See the code."}]);
            Gke::surge().operation(operation).dump().codes("gke.")
        };
        assert_eq!(ended("GCE_STOCKOUT"), ["gke.upgrade-failed"]);
        assert_eq!(ended("CA_EXPIRING"), ["gke.upgrade-completed"]);
    }

    #[test]
    fn saved_output_tells_of_an_operation_that_ran_and_failed() {
        let saved = |kind: &str, end: &str| {
            let text = format!(
                "$ gcloud container clusters upgrade prod --node-pool=web --location=us-east1\n\
                 ERROR: (gcloud.container.clusters.upgrade) Operation [<Operation\n name: 'operation-7'\n \
                 operationType: OperationTypeValueValuesEnum({kind}, 4)\n zone: 'us-east1'>] {end}\n"
            );
            Dump::new().file("terminal.txt", &text)
        };
        let stockout = "finished with error: [GCE_STOCKOUT]: no machines";
        assert_says(
            &saved("UPGRADE_NODES", stockout).finding(super::CODE.id),
            "NodePool web failed an upgrade: the zone had no",
        );
        assert_says(
            &saved("UPGRADE_MASTER", stockout).finding(super::CODE.id),
            "Cluster prod failed the upgrade of its control",
        );
        assert_eq!(saved("UPGRADE_NODES", "is still running").codes("gke."), [""; 0]);
    }

    #[test]
    fn another_pools_operation_does_not_hide_an_error() {
        let mut other = running("op-1");
        other["targetLink"] = "projects/42/zones/us-east1-b/clusters/prod/nodePools/batch".into();
        let gke = Gke::surge().pool(json!({"status": "ERROR"})).operation(other);
        assert_says(&gke.dump().finding(super::CODE.id), "NodePool web is in state ERROR");
    }

    #[test]
    fn a_failure_that_was_rolled_back_is_not_one_now() {
        let gke = failing("[GCE_STOCKOUT]").operation(done("op-2", "11:20:00", "11:23:10"));
        assert_eq!(gke.dump().codes("gke."), ["gke.rolled-back"]);
    }

    #[test]
    fn a_call_refused_for_quota_counts_until_an_upgrade_starts() {
        let gke =
            Gke::surge().audit(refusal("UpdateCluster", "10:00:00", "Insufficient regional quota: resource \"CPUS\""));
        assert!(gke.dump().finding("gke.upgrade-failed").is_problem());
        assert!(!gke.operation(running("op-1")).dump().finding("gke.upgrade-failed").is_problem());
    }

    #[test]
    fn a_shortage_counts_before_the_operation_ends_and_after_it_is_forgotten() {
        let conditions = serde_json::json!([{"code": "GCE_STOCKOUT", "message": "no machines"}]);
        let mut stuck = running("op-1");
        assert_eq!(Gke::surge().operation(stuck.clone()).dump().codes(super::CODE.id), [""; 0]);
        stuck["clusterConditions"] = conditions.clone();
        assert_says(&Gke::surge().operation(stuck).dump().finding(super::CODE.id), "is failing its surge upgrade");
        let broken = Gke::surge().pool(serde_json::json!({"status": "ERROR", "conditions": conditions}));
        assert_says(&broken.dump().finding(super::CODE.id), "is in state ERROR: the zone had no machines");
    }

    #[test]
    fn a_control_plane_upgrade_that_failed_is_reported_until_one_works() {
        let master = |mut operation: serde_json::Value| {
            operation["operationType"] = "UPGRADE_MASTER".into();
            operation
        };
        let failed = Gke::surge().operation(master(ended_with("Internal error.")));
        assert_says(&failed.dump().finding(super::CODE.id), "Cluster prod failed the upgrade of its control plane");
        assert_eq!(failed.operation(master(done("op-2", "11:20:00", "11:30:00"))).dump().codes("gke."), [""; 0]);
    }
}
