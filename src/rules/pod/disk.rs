//! Finds the volume that a message about a file is about, and the fix that makes it usable.

use serde_json::json;

use super::affected::Affected;
use super::commands::node_title;
use crate::facts::Facts;
use crate::facts::binding::class_of;
use crate::facts::container::PodContainer;
use crate::facts::logs::{Complaint, Pattern, Sign};
use crate::model::{Claim, Confidence, Effect, Finding, Fix, Found, Mount, Subject, Volume, find, quantity};
use crate::wording::shell;

pub struct Mounted<'a> {
    mount: &'a Mount,
    index: usize,
    volume: Option<&'a Volume>,
    /// Whether the message names a path inside it.
    is_named: bool,
}

/// The mount that holds a path of the message. A relative path is taken to be on the data volume.
pub fn mount<'a>(container: &PodContainer<'a>, message: &str) -> Option<Mounted<'a>> {
    static PATH: Pattern = Pattern::new(r#"(?:^|[\s'"(=`\x98])(?P<path>/[\w.@/-]+)"#);
    let paths: Vec<_> =
        PATH.all(message).filter_map(|found| found.get("path")).filter(|path| !path.ends_with(".sh")).collect();
    let mounts = container.spec()?.volume_mounts.iter().enumerate().map(|(index, mount)| {
        let holds = |path: &&str| std::path::Path::new(path).starts_with(mount.mount_path.as_str());
        let volume = container.pod.spec.volumes.iter().find(|volume| volume.name == mount.name);
        Mounted { mount, index, volume, is_named: paths.iter().any(holds) }
    });
    let holds_data = |it: &Volume| {
        it.persistent_volume_claim.is_some()
            || it.ephemeral.is_some()
            || it.host_path.is_some()
            || it.empty_dir.is_some()
    };
    let fitting = mounts.filter(|it| it.is_named || paths.is_empty() && it.volume.is_some_and(holds_data));
    fitting.max_by_key(|it| {
        (it.is_named.then(|| it.mount.mount_path.len()), it.volume.is_some_and(|it| it.empty_dir.is_none()))
    })
}

fn on(mounted: &Mounted, container: &PodContainer, finding: Finding) -> Finding {
    finding
        .value("mount", mounted.mount.mount_path)
        .detail("volume", format!("{}, mounted at {}", mounted.mount.name, mounted.mount.mount_path))
        .cite_all(container.cite_spec(&format!("volumeMounts[{}].mountPath", mounted.index)))
}

pub fn full(affected: &Affected, container: &PodContainer, message: &str, finding: Finding) -> Finding {
    // A container that was never started has written nothing to its volumes.
    let has_run = container.exit().is_none_or(|exit| exit.reason != "StartError");
    let (pod, mounted) = (container.pod, mount(container, message).filter(|_| has_run));
    let has_mounts = container.spec().is_some_and(|container| !container.volume_mounts.is_empty());
    let mut claimed =
        pod.spec.volumes.iter().filter(|volume| volume.persistent_volume_claim.is_some() && !has_mounts && has_run);
    let volume = mounted.as_ref().and_then(|mounted| mounted.volume).or_else(|| claimed.next());
    let finding = mounted.iter().fold(finding, |finding, mounted| on(mounted, container, finding));
    let Some(claim) = volume.and_then(|volume| volume.persistent_volume_claim.as_ref()) else {
        let text = format!(
            "Free space on {}, or give {} a larger volume for what it writes",
            node_title(pod),
            container.name_in_text()
        );
        return finding.because_of(affected.nodes(), &[Effect::NodePressure]).fix(Fix::advice(text));
    };
    let subject = Subject::new("PersistentVolumeClaim", pod.namespace(), &claim.name);
    let stated = find(&affected.facts.claims, &subject.kind, pod.namespace(), &claim.name);
    if let Some(why) = stated.and_then(|claim| why_it_cannot_grow(affected.facts, claim)) {
        let text = format!(
            "Free space on {subject}, or move its data to a larger volume. It cannot be enlarged as it is: {why}. \
             Do not delete a database's files by hand"
        );
        return finding.fix(Fix::advice(text)).related([subject]);
    }
    let size = stated.and_then(|claim| quantity::parse(claim.spec.resources.requests.get("storage")?));
    let larger = size.map_or("FILL_IN_SIZE".into(), |bytes| quantity::format("memory", bytes * 2.0));
    let patch = json!({"spec": {"resources": {"requests": {"storage": larger}}}});
    let action = match mounted.is_some_and(|it| it.is_named) {
        true => format!("Enlarge {subject}"),
        false => {
            format!("The message names no mount. If `df` in the pod shows that {subject} is the full one, enlarge it")
        }
    };
    let text = format!(
        "{action}, if its StorageClass allows expansion. A claim cannot shrink again. Do not delete a database's files by hand"
    );
    finding.fix(Fix::run(text, shell::patch(&subject, "merge", &patch))).related([subject])
}

/// The API server refuses a larger request unless the claim has a class that allows it.
fn why_it_cannot_grow(facts: &Facts, claim: &Found<Claim>) -> Option<String> {
    let name = class_of(claim);
    if name.is_empty() {
        return claim.known.is_all().then(|| "it has no StorageClass".into());
    }
    let class = facts.storage().classes.iter().find(|class| class.object.name() == name)?.object;
    (class.known.is_all() && class.body["allowVolumeExpansion"] != true)
        .then(|| format!("StorageClass {name} does not set allowVolumeExpansion, which most CSI drivers support"))
}

pub fn denied(affected: &Affected, container: &PodContainer, complaint: &Complaint, finding: Finding) -> Finding {
    let name = container.name_in_text();
    let Some(mounted) = mount(container, &complaint.line.message) else {
        return finding
            .confidence(Confidence::Likely)
            .fix(Fix::advice(format!("Let the user of {name} read and write that path")));
    };
    let contexts = || {
        container
            .spec()
            .and_then(|it| it.security_context.as_deref())
            .into_iter()
            .chain(container.pod.spec.security_context.as_deref())
    };
    let user = contexts().find_map(|context| context.run_as_user);
    let group = contexts().find_map(|context| context.run_as_group).or(user);
    let has_group = contexts().any(|context| context.fs_group.is_some());
    let (path, who) =
        (&mounted.mount.mount_path, user.map_or("the image's user".into(), |user| format!("user {user}")));
    let fix = match mounted.volume {
        Some(volume) if volume.config_map.is_some() || volume.secret.is_some() => Fix::advice(format!(
            "A ConfigMap or a Secret is never writable, and has the mode in its defaultMode. Write elsewhere than {path}, or change that mode"
        )),
        _ if mounted.mount.read_only => {
            let change = json!({"volumeMounts": [{"mountPath": path, "name": mounted.mount.name, "readOnly": false}]});
            affected.edit_container(
                format!("If {name} is meant to write there, mount {path} writable"),
                container,
                change,
            )
        }
        _ if complaint.sign == Sign::ReadOnlyFiles => Fix::advice(format!(
            "Read the kernel's log on {}: a file system turns read-only after disk errors",
            node_title(container.pod)
        )),
        Some(volume) if volume.host_path.is_some() => Fix::advice(format!(
            "On {}, let {who} read and write the directory of volume {} and its files. fsGroup does not apply to a hostPath",
            node_title(container.pod),
            mounted.mount.name
        )),
        _ if has_group => Fix::advice(format!(
            "Give the files under {path} to {who}, for example from an init container. The pod's fsGroup has not done that"
        )),
        _ => {
            let group = group.map_or(json!("FILL_IN_GROUP_ID"), |group| json!(group));
            affected.edit(
                format!("Have the kubelet give the volume to the group of {who}"),
                json!({"securityContext": {"fsGroup": group}}),
            )
        }
    };
    let confidence = if mounted.is_named { finding.confidence } else { Confidence::Likely };
    on(&mounted, container, finding).confidence(confidence).fix(fix)
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn crashed(source: &str, log: &str) -> Dump {
        let container =
            "{name: web, securityContext: {runAsUser: 999}, volumeMounts: [{name: data, mountPath: /data}]}";
        web(&crashing("Error", 1))
            .with("Pod", POD, &format!("spec: {{containers: [{container}], volumes: [{{name: data, {source}}}]}}"))
            .with(
                "PersistentVolumeClaim",
                "shop/data",
                "{spec: {storageClassName: fast, resources: {requests: {storage: 4Gi}}}, status: {phase: Bound}}",
            )
            .file("logs/shop/web-2-a/web.log", log)
    }

    const CLAIM: &str = "persistentVolumeClaim: {claimName: data}";

    #[test]
    fn the_fix_follows_the_kind_of_volume() {
        let root = crashed(CLAIM, "open /data/db: permission denied").only_root();
        assert_eq!(root.reason, Some(Reason::VolumePermission));
        assert_says(&root, r#""fsGroup":999"#);
        assert_says(
            &crashed("hostPath: {path: /srv}", "cannot open db: Permission denied").only_root(),
            "does not apply to a hostPath",
        );
        assert_says(&crashed(CLAIM, "write /data/db: no space left on device").only_root(), r#""storage":"8Gi""#);
    }

    #[test]
    fn a_claim_is_enlarged_only_if_the_api_server_allows_it() {
        let full = || crashed(CLAIM, "write /data/db: no space left on device");
        let is_enlarged = |dump: Dump| dump.only_root().fix[0].command.is_some();
        assert!(is_enlarged(full().with("StorageClass", "fast", "{provisioner: csi, allowVolumeExpansion: true}")));
        assert!(!is_enlarged(full().with("StorageClass", "fast", "{provisioner: csi}")));
        assert!(!is_enlarged(full().with("PersistentVolumeClaim", "shop/data", "spec: {storageClassName: ''}")));
    }

    #[test]
    fn a_path_outside_the_mount_is_not_the_volumes_fault() {
        assert_eq!(crashed(CLAIM, "open /database/db: permission denied").only_root().reason, None);
    }
}
