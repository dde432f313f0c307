//! A boot disk is encrypted with a key version that is not the primary.

use super::commands;
use crate::facts::gke::sources;
use crate::model::clock::whole_seconds;
use crate::model::cloud::{CloudPath, Disk, KeyVersion, Sourced, last_segment};
use crate::model::{Cluster, Code, Confidence, Effect, Evidence, Finding, Fix, Gap, Severity, Subject, clock};
use crate::rules::Verdict;
use crate::wording::shell::sh;

pub const CODE: Code = Code {
    id: "gke.stale-disk-key",
    effect: Effect::Upgrade,
    title: "A disk uses a key version that is not the primary",
    fires: "The version in the disk's kmsKeyName is not its key's primary. It is a note for a disk that is older than \
            the rotation, and a warning for one made after it, or whose version is disabled or about to be destroyed.",
    quiet: "Disks on the primary version, other clusters' disks, and keys that were not collected.",
    advice: "Do not disable or destroy that version while the disk exists. Recreating the node moves it to the primary.",
};

/// A new primary usually takes effect within a minute, and within three hours at most.
const LONGEST_PROPAGATION: i64 = 3 * 3600;

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let keys = sources::latest(cluster, "gcloud/kms-keys", |cloud| &cloud.keys);
    let versions = sources::latest(cluster, "gcloud/kms-key-versions", |cloud| &cloud.key_versions);
    // With a cluster in sight, the project's unlabelled disks are not its nodes'.
    let has_cluster = !sources::pools(cluster).is_empty() || !cluster.nodes.is_empty();
    let is_ours =
        |disk: &&Sourced<Disk>| !has_cluster || !disk.place().cluster.is_empty() || cluster.node(&disk.name).is_some();
    for disk in sources::latest(cluster, "gcloud/disks", |cloud| &cloud.disks).iter().filter(is_ours) {
        let Some((path, _)) = disk.key_version() else { continue };
        let stated = keys.iter().find(|key| key.name == path && !key.primary.name.is_empty());
        let of_key = || versions.iter().filter(|version| version.parts().is_some_and(|(key, _)| key == path));
        let newest = || {
            of_key().rfind(|version| version.state == "ENABLED").map(|version| (&version.data, version.cite("name")))
        };
        let Some((primary, proof)) = stated.map(|key| (&key.primary, key.cite("primary.name"))).or_else(newest) else {
            verdict.gap(Gap::new(
                format!("key {}", last_segment(path)),
                "not collected, so its primary version is unknown",
            ));
            continue;
        };
        if primary.name != disk.disk_encryption_key.kms_key_name {
            let used = of_key().find(|version| version.name == disk.disk_encryption_key.kms_key_name);
            let confidence = if stated.is_some() { Confidence::Confirmed } else { Confidence::Likely };
            verdict.add(explain(disk, primary, proof, used).map(|finding| finding.confidence(confidence)));
        }
    }
}

fn explain(
    disk: &Sourced<Disk>,
    primary: &KeyVersion,
    proof: Evidence,
    used: Option<&Sourced<KeyVersion>>,
) -> Option<Finding> {
    let ((path, number), (_, newer)) = (disk.key_version()?, primary.parts()?);
    let after = primary.create_time.zip(disk.creation_timestamp).map(|(rotated, made)| whole_seconds(rotated, made));
    let timing = after.map(|after| match (after, clock::duration(after.abs())) {
        (..0, before) => format!("it was made {before} before version {newer}, and a rotation re-encrypts nothing"),
        (..=LONGEST_PROPAGATION, after) => format!(
            "it was made {after} after version {newer}. That is consistent with the new primary still propagating \
             (usually under a minute, at most 3 hours), and does not prove it"
        ),
        (_, after) => format!("it was made {after} after version {newer}, too late for propagation; that version may have become the primary later"),
    });
    let unusable = used.filter(|used| !matches!(used.state.as_str(), "ENABLED" | ""));
    let severity = match unusable {
        Some(_) => Severity::Critical,
        None if after.is_some_and(|after| after >= 0) => Severity::Warning,
        None => Severity::Info,
    };
    let state = unusable.map(|used| {
        let when = used.destroy_time.map(|time| format!(" for {}", clock::long(time))).unwrap_or_default();
        format!(", and version {number} is {}{when}", used.state)
    });
    let (subject, key) = (Subject::new("Disk", "", &disk.name), last_segment(path));
    let summary =
        format!("{subject} uses version {number} of key {key}, whose primary is {newer}{}", state.unwrap_or_default());
    let on_version = |verb| {
        let version = sh!("{}", commands::name(number, "FILL_IN_VERSION"));
        format!("gcloud kms keys versions {verb} {version} {}", commands::key(path))
    };
    let rescue = match unusable.map(|used| used.state.as_str()) {
        Some("DESTROY_SCHEDULED") => {
            Fix::run("Save the version", format!("{} && {}", on_version("restore"), on_version("enable")))
        }
        Some("DISABLED") => Fix::run("Enable the version", on_version("enable")),
        Some(_) => Fix::advice("The disk cannot be attached again; move its work off the node now"),
        None => Fix::advice(format!(
            "Do not disable or destroy version {number} while this disk exists: the node could not start again"
        )),
    };
    let place = CloudPath::from_link(&disk.self_link);
    let names = sh!(
        "{} --zone={}",
        commands::name(&disk.name, "FILL_IN_DISK"),
        commands::name(&place.location, "FILL_IN_ZONE")
    );
    let finding = Finding::new(&CODE, severity, subject, summary)
        .value("key", path)
        .value("version", number)
        .value("primary", newer)
        .details("timing", timing)
        .cite_all([disk.cite("diskEncryptionKey.kmsKeyName"), proof])
        .cite_all(after.map(|_| disk.cite("creationTimestamp")))
        .cite_all(unusable.map(|used| used.cite("state")))
        .fix(rescue)
        .fix(Fix::advice("To move it to the primary, recreate the node; the pool's next upgrade does that"))
        .verify(format!(
            "gcloud compute disks describe {names} {} --format='value(diskEncryptionKey.kmsKeyName)'",
            commands::project(&place)
        ));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::gke::fixtures::*;

    const KEY: &str = "projects/shop/locations/us-east1/keyRings/r/cryptoKeys/boot";

    fn disk(cluster: &str, number: u32, made: &str, state_of_first: &str) -> Dump {
        let name = |number| format!("{KEY}/cryptoKeyVersions/{number}");
        let second = json!({"name": name(2), "state": "ENABLED", "createTime": "2026-09-04T11:41:37Z"});
        let first = json!({"name": name(1), "state": state_of_first, "createTime": "2026-09-01T00:00:00Z"});
        let disk = json!({"kind": "compute#disk", "name": "a", "creationTimestamp": format!("2026-09-04T{made}-07:00"),
            "labels": {"goog-k8s-cluster-name": cluster}, "diskEncryptionKey": {"kmsKeyName": name(number)}});
        (Gke::surge().dump())
            .file("gcloud/disks.json", &format!("{:#}", json!([disk])))
            .file("gcloud/kms-keys.json", &format!("{:#}", json!([{"name": KEY, "primary": second}])))
            .file("gcloud/kms-key-versions.json", &format!("{:#}", json!([first, second])))
    }

    #[test]
    fn its_weight_follows_the_timing_and_the_versions_state() {
        let finding = |made, state| disk("prod", 1, made, state).finding("gke.stale-disk-key");
        assert_says(&finding("04:41:54", "ENABLED"), "17s after version 2. That is consistent with");
        assert_eq!(finding("04:41:54", "ENABLED").severity, Severity::Warning);
        assert_eq!(finding("03:00:00", "ENABLED").severity, Severity::Info);
        assert_says(
            &finding("03:00:00", "DESTROY_SCHEDULED"),
            "restore 1 --key=boot --keyring=r --location=us-east1 --project=shop &&",
        );
    }

    #[test]
    fn the_primary_and_another_clusters_disk_stay_quiet() {
        assert_eq!(disk("prod", 2, "04:59:00", "ENABLED").codes("gke."), [""; 0]);
        assert_eq!(disk("staging", 1, "04:41:54", "ENABLED").codes("gke."), [""; 0]);
    }
}
