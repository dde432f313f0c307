//! Finds the calls that GKE refused. They leave no operation, so only the audit log or saved output shows them.

use itertools::Itertools;

use super::sources;
use super::steps;
use super::upgrade::RefusedCall;
use crate::mask::pattern;
use crate::model::cloud::{CloudPath, Plan, PlanError};
use crate::model::{Cluster, Evidence};

/// Stands for the pool where nothing names it.
const UNKNOWN_POOL: &str = "FILL_IN_POOL";

/// Refused calls about node pools: those of the audit log oldest first, then those of saved output.
pub fn refused_calls(cluster: &Cluster) -> Vec<RefusedCall> {
    let audit = sources::audit(cluster);
    let about_pools = audit.iter().filter(|entry| entry.is_refusal() && !entry.place.pool.is_empty());
    let mut refusals: Vec<_> = about_pools
        .map(|entry| RefusedCall {
            time: Some(entry.time),
            by: steps::caller(entry),
            ..refusal(&entry.place, &entry.method, &entry.status.message, entry.cite("protoPayload.status.message"))
        })
        .collect();
    let by_gcloud = sources::saved_errors(cluster);
    let by_gcloud = by_gcloud
        .filter(|error| {
            matches!(
                error.command.as_str(),
                "node-pools.rollback" | "node-pools.update" | "node-pools.create" | "clusters.upgrade"
            )
        })
        .filter(|error| error.operation.as_ref().is_none_or(|(_, kind)| kind != "UPGRADE_MASTER"))
        .map(|error| RefusedCall {
            has_run: error.operation.is_some(),
            ..refusal(&error.place, &error.command, &error.message, error.evidence.clone())
        });
    let plans = sources::plans(cluster);
    let by_terraform = plans.iter().flat_map(|plan| {
        plan.errors.iter().map(|error| {
            refusal(&pool_of_address(cluster, plans, error), "terraform", &error.message, error.evidence.clone())
        })
    });
    let logged: foldhash::HashSet<_> =
        refusals.iter().filter_map(|known| Some((known.is_rollback, known.blocked_by.clone()?))).collect();
    let is_new = |saved: &RefusedCall| {
        saved.blocked_by.clone().is_none_or(|blocker| !logged.contains(&(saved.is_rollback, blocker)))
    };
    refusals.extend(
        by_gcloud
            .chain(by_terraform)
            .filter(is_new)
            .unique_by(|saved| (saved.evidence.origin.line, saved.message.clone())),
    );

    for refusal in &mut refusals {
        let blocker = refusal.blocked_by.as_ref().and_then(|name| sources::operation(cluster, name));
        let only_pool = sources::pools(cluster).iter().exactly_one().ok().map(|pool| &pool.place);
        let hints = blocker.map(|operation| &operation.place).into_iter().chain(only_pool);
        let place = hints.fold(refusal.place.clone(), CloudPath::or).or(&CloudPath::default().with_pool(UNKNOWN_POOL));
        refusal.place = sources::completed(cluster, &place);
    }
    refusals
}

fn refusal(place: &CloudPath, call: &str, message: &str, evidence: Evidence) -> RefusedCall {
    let blocker = pattern!(r"incompatible operation ([\w-]+)|Operation (operation-[\w-]+) is currently");
    RefusedCall {
        place: place.clone(),
        is_rollback: call.to_lowercase().contains("rollback"),
        call: call.into(),
        time: None,
        by: None,
        has_run: false,
        message: message.into(),
        blocked_by: blocker.captures(message).map(|parts| parts.extract::<1>().1[0].into()),
        evidence,
    }
}

/// The pool behind a Terraform address. Failing all else, the address's own label has to name it.
fn pool_of_address(cluster: &Cluster, plans: &[Plan], error: &PlanError) -> CloudPath {
    let stated = plans.iter().find_map(|plan| plan.places.get(&error.address)).filter(|place| !place.pool.is_empty());
    let label = error.address.trim_end_matches(['"', ']']).rsplit(['.', '"']).next().unwrap_or_default();
    let only_pool = sources::pools(cluster).iter().exactly_one().ok().map(|pool| &pool.place);
    let only_blue_green = sources::pools(cluster).iter().filter(|pool| pool.upgrade_settings.strategy == "BLUE_GREEN");
    let only_blue_green =
        only_blue_green.exactly_one().ok().filter(|_| error.message.contains("batch")).map(|pool| &pool.place);
    stated.or(only_pool).or(only_blue_green).cloned().unwrap_or_else(|| CloudPath::default().with_pool(label))
}
