//! Builds gcloud commands with the real project, location, cluster, pool and operation.

use std::cmp::Ordering;

use crate::facts::gke::{Offer, Upgrade, sources};
use crate::model::cloud::{CloudPath, compare_versions, minor_of};
use crate::model::{Cluster, Fix};
pub use crate::wording::shell::name;
use crate::wording::shell::{sh, word};

/// The flags for a Cloud KMS key. gcloud asks for a project even when `--key` has the whole path.
pub fn key(path: &str) -> String {
    let part = |collection, placeholder| {
        name(path.split('/').skip_while(|part| *part != collection).nth(1).unwrap_or_default(), placeholder)
    };
    sh!(
        "--key={} --keyring={} --location={} --project={}",
        part("cryptoKeys", "FILL_IN_KEY"),
        part("keyRings", "FILL_IN_KEY_RING"),
        part("locations", "FILL_IN_LOCATION"),
        part("projects", "FILL_IN_PROJECT")
    )
}

pub fn project(place: &CloudPath) -> String {
    sh!("--project={}", name(&place.project, "FILL_IN_PROJECT"))
}

pub fn scope(place: &CloudPath) -> String {
    format!("{} {}", sh!("--location={}", name(&place.location, "FILL_IN_LOCATION")), project(place))
}

pub fn on_pool(verb: &'static str, place: &CloudPath) -> String {
    let names = sh!("{} --cluster={}", name(&place.pool, "FILL_IN_POOL"), name(&place.cluster, "FILL_IN_CLUSTER"));
    format!("gcloud container node-pools {verb} {names} {}", scope(place))
}

pub fn on_operation(verb: &'static str, operation: &str, place: &CloudPath) -> String {
    format!("gcloud container operations {verb} {} {}", word(name(operation, "FILL_IN_OPERATION")), scope(place))
}

pub fn upgrade_pool(place: &CloudPath, version: Option<&str>) -> String {
    upgrade(place, &sh!("--node-pool={}", name(&place.pool, "FILL_IN_POOL")), version)
}

pub fn upgrade_control_plane(place: &CloudPath, version: Option<&str>) -> String {
    upgrade(place, "--master", version)
}

fn upgrade(place: &CloudPath, target: &str, version: Option<&str>) -> String {
    let cluster = word(name(&place.cluster, "FILL_IN_CLUSTER"));
    let version = sh!("--cluster-version={}", version.unwrap_or("FILL_IN_VERSION"));
    format!("gcloud container clusters upgrade {cluster} {target} {version} {}", scope(place))
}

pub fn on_cluster(verb: &'static str, place: &CloudPath) -> String {
    format!("gcloud container clusters {verb} {} {}", word(name(&place.cluster, "FILL_IN_CLUSTER")), scope(place))
}

/// Shows the state of a pool, or without one of the cluster.
pub fn show(place: &CloudPath) -> String {
    match place.pool.is_empty() {
        true => format!("{} --format='value(status,statusMessage)'", on_cluster("describe", place)),
        false => {
            format!("{} --format='value(status,version,updateInfo.blueGreenInfo.phase)'", on_pool("describe", place))
        }
    }
}

/// The settings that need no spare machine or address.
pub fn in_place(place: &CloudPath) -> Fix {
    let flags = "--enable-surge-upgrade --max-surge-upgrade=0 --max-unavailable-upgrade=1";
    let text = "Or replace nodes in place, which takes one node away at a time and needs no spare";
    Fix::run(text, format!("{} {flags}", on_pool("update", place)))
}

/// gcloud reads any value of the flag as true, and its absence as false.
pub fn rollback(place: &CloudPath) -> String {
    format!("{} --respect-pdb=true", on_pool("rollback", place))
}

/// GKE refuses a rollback while the upgrade runs, so the order matters.
pub fn cancel_then_roll_back(operation: &str, is_cancelled: bool, place: &CloudPath) -> Vec<Fix> {
    let cancel = Fix::run("To go back, first cancel the upgrade", on_operation("cancel", operation, place));
    let wait = Fix::run(
        "Wait until it is DONE; for a cancelled operation this command ends with an error",
        on_operation("wait", operation, place),
    );
    let back = Fix::run("Then roll back", rollback(place));
    [cancel, wait, back].into_iter().skip(usize::from(is_cancelled)).collect()
}

/// Starts a stopped upgrade again, or repeats a stopped change of settings.
pub fn resume(text: &str, cluster: &Cluster, upgrade: &Upgrade) -> Fix {
    match upgrade.is_update() {
        true => Fix::advice(format!("{text}, by repeating the `node-pools update` that began it")),
        false => to_offered(text, cluster, &upgrade.place, upgrade.to_version.as_deref()),
    }
}

/// Upgrades a pool to a version. If GKE has dropped that, to the newest of its minor version that is not newer
/// than the control plane.
pub fn to_offered(text: &str, cluster: &Cluster, place: &CloudPath, version: Option<&str>) -> Fix {
    let Some((version, offer)) = version.zip(Offer::of(cluster, place)).filter(|(version, offer)| offer.lacks(version))
    else {
        return Fix::run(text, upgrade_pool(place, version));
    };
    let master = sources::description(cluster, place).map_or("", |described| &described.current_master_version);
    let fits = |listed: &&String| {
        minor_of(listed) == minor_of(version) && compare_versions(listed, master) != Some(Ordering::Greater)
    };
    let dropped = format!("{} no longer offers {version}", offer.by);
    match offer.versions.iter().filter(fits).max_by(|a, b| compare_versions(a, b).unwrap_or(Ordering::Equal)) {
        Some(nearest) => {
            Fix::run(format!("{text}. As {dropped}, this takes the nearest"), upgrade_pool(place, Some(nearest)))
        }
        None => {
            Fix::advice(format!("The pool cannot be given that version: {dropped}, or another of its minor version"))
        }
    }
}
