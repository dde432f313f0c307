//! A cluster or a node pool could not be created.

use itertools::Itertools;
use jiff::Timestamp;

use super::cause::FailureCause;
use super::{commands, findings};
use crate::facts::gke::sources;
use crate::model::cloud::{CloudPath, NodePool, Sourced, said};
use crate::model::{Cluster, Code, Confidence, Effect, Evidence, Finding, Fix, Severity};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "gke.creation-failed",
    effect: Effect::Upgrade,
    title: "A cluster or a node pool could not be created",
    fires: "The last attempt to create it ended with an error, as an operation, the audit log or saved gcloud output \
            shows. Also a pool in ERROR in a cluster in ERROR, which is what a failed creation leaves.",
    quiet: "An attempt that a later one or a deletion followed, one of over a week ago that left nothing in sight, and \
            a cluster or pool that now runs.",
    advice: "Remove the cause, delete what the attempt left, and create it again.",
};

/// A call that creates or deletes a cluster or a pool.
pub struct Attempt {
    pub place: CloudPath,
    time: Option<Timestamp>,
    /// Only for a creation that failed.
    error: Option<(String, Evidence)>,
}

/// The failed attempts that nothing has followed.
pub fn failed_attempts(cluster: &Cluster) -> Vec<Attempt> {
    // None for a call that neither creates nor deletes.
    let is_creation = |name: &str| {
        let name = name.to_lowercase().replace('_', "");
        let verb = name.strip_suffix("cluster").or(name.strip_suffix("nodepool"))?;
        matches!(verb, "create" | "delete").then_some(verb == "create")
    };
    let operations = sources::operations(cluster).into_iter().filter_map(|operation| {
        let creates = is_creation(&operation.operation_type)?;
        let error =
            operation.complaint().filter(|_| creates).map(|(field, _)| (operation.said(), operation.cite(field)));
        Some(Attempt { place: operation.place.clone(), time: operation.end_time.or(operation.start_time), error })
    });
    let calls = sources::audit(cluster).into_iter().filter_map(|entry| {
        // A call that is refused because the thing exists says nothing against it.
        const ALREADY_EXISTS: i32 = 6;
        let creates = is_creation(&entry.method).filter(|_| entry.status.code != ALREADY_EXISTS)?;
        let error = Some(entry.status.message.clone()).filter(|message| creates && !message.is_empty());
        let error = error.map(|message| (message, entry.cite("protoPayload.status.message")));
        Some(Attempt { place: entry.place.clone(), time: Some(entry.time), error })
    });
    let saved = sources::saved_errors(cluster)
        .filter(|error| error.command.contains(".create") && !error.message.contains("lready exists"))
        .map(|error| Attempt {
            place: error.place.clone(),
            time: None,
            error: Some((error.message.clone(), error.evidence.clone())),
        });
    let all = operations.chain(calls).chain(saved).filter(|attempt| !attempt.place.cluster.is_empty());
    let all = all.map(|attempt| Attempt { place: sources::completed(cluster, &attempt.place), ..attempt });
    let newest_first = all.sorted_by_key(|attempt| attempt.time).rev();
    let last = newest_first.unique_by(|attempt| (attempt.place.located(), attempt.place.pool.clone()));
    last.filter(|attempt| attempt.error.is_some()).collect()
}

impl Attempt {
    /// Whether it made this pool, alone or with its cluster.
    fn covers(&self, pool: &CloudPath) -> bool {
        self.place.same_cluster(pool) && (self.place.pool.is_empty() || self.place.pool == pool.pool)
    }
}

/// A pool in an error state, if its creation left it so.
pub fn of_pool(cluster: &Cluster, pool: &Sourced<NodePool>, attempts: &[Attempt]) -> Option<Finding> {
    let attempt = attempts.iter().find(|attempt| attempt.covers(&pool.place));
    let is_cluster_lost = sources::description(cluster, &pool.place).is_some_and(|own| own.status == "ERROR");
    if attempt.is_none() && !is_cluster_lost {
        return None;
    }
    let error = attempt.and_then(|attempt| attempt.error.as_ref());
    let said = said(error.map_or(&pool.status_message, |(message, _)| message), &pool.conditions);
    let place = sources::completed(cluster, &pool.place);
    let finding = finding(cluster, &place, &said, is_cluster_lost)
        .confidence(if attempt.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .since(attempt.and_then(|attempt| attempt.time))
        .cite(pool.cite("status"));
    Some(finding.cite_all(error.map(|(_, proof)| proof.clone())))
}

/// An attempt whose pools are not in sight.
pub fn of_attempt(cluster: &Cluster, attempt: &Attempt) -> Option<Finding> {
    let (place, (said, proof)) = (&attempt.place, attempt.error.as_ref()?);
    let has_pool = sources::pools(cluster).iter().any(|pool| attempt.covers(&pool.place));
    let status = sources::description(cluster, place).filter(|_| place.pool.is_empty()).map(|own| own.status.as_str());
    let is_old = cluster.age(attempt.time).is_some_and(|age| age > 7 * 86400);
    (!has_pool && status.map_or(!is_old, |status| status == "ERROR"))
        .then(|| finding(cluster, place, said, status.is_some()).since(attempt.time).cite(proof.clone()))
}

fn finding(cluster: &Cluster, place: &CloudPath, said: &str, is_cluster_lost: bool) -> Finding {
    let cause = FailureCause::new(cluster, place, said);
    let so = if is_cluster_lost && !place.pool.is_empty() {
        format!(", and cluster {} is unusable", place.cluster)
    } else {
        String::new()
    };
    let severity = if is_cluster_lost { Severity::Critical } else { Severity::Warning };
    let finding = findings::on_pool(place, &CODE, severity, format!("could not be created{so}: {}", cause.words()))
        .detail("said", brief(said));
    let what = if is_cluster_lost || place.pool.is_empty() { "cluster" } else { "pool" };
    let again = format!("Then create the {what} again. If the attempt left one of that name, delete that first");
    cause.add_to(finding).fix(Fix::advice(again)).verify(commands::show(place))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::gke::fixtures::*;

    const FULL: &str =
        "[IP_SPACE_EXHAUSTED]: IP space of 'projects/shop/regions/us-east1/subnetworks/nodes' is exhausted.";

    fn creating(mut operation: serde_json::Value) -> serde_json::Value {
        operation["operationType"] = "CREATE_NODE_POOL".into();
        operation
    }

    #[test]
    fn a_failed_creation_is_not_told_as_an_upgrade() {
        let dump = Gke::surge().pool(json!({"status": "ERROR"})).operation(creating(ended_with(FULL))).dump();
        assert_eq!(dump.codes("gke."), ["gke.creation-failed"]);
        let finding = dump.finding("gke.creation-failed");
        assert_says(&finding, "NodePool web could not be created: nodes has no addresses left");
        assert_eq!(finding.reason, Some(Reason::SubnetFull));
    }

    #[test]
    fn the_operation_is_enough_until_a_later_attempt_works() {
        let listed = |operations| Dump::new().file("operations.json", &format!("{operations:#}")).codes("gke.");
        let (failed, again) = (creating(ended_with(FULL)), creating(done("op-2", "11:20:00", "11:25:00")));
        assert_eq!(listed(json!([failed])), ["gke.creation-failed"]);
        assert_eq!(listed(json!([failed, again])), [""; 0]);
        assert_eq!(Gke::surge().operation(failed).dump().codes("gke."), [""; 0]);
    }
}
