//! A bound volume cannot be attached or mounted, or another pod has it.

use serde_json::json;

use super::codes::{SHARED, waits};
use crate::facts::volumes::claim_names;
use crate::mask::pattern;
use crate::model::{Effect, Event, Finding, Fix, Found, Pod, Reason, Severity, Subject, in_namespace};
use crate::rules::checks;
use crate::rules::pod::affected::Affected;
use crate::rules::pod::commands::node_title;
use crate::wording::shell::{self, kubectl};
use crate::wording::words::brief;

/// The attach controller's words, and those of the AWS, Google and Azure disk drivers.
const HELD: [&str; 5] =
    ["Multi-Attach", "VolumeInUse", "is already being used by", "already attached to", "RESOURCE_IN_USE"];

pub fn explain(affected: &Affected, event: &Found<Event>) -> Finding {
    let finding = match HELD.iter().any(|phrase| event.text().contains(phrase)) {
        true => held(affected),
        false => driver_failure(affected, event),
    };
    finding.detail("message", brief(event.text())).cite(event.cite_text())
}

fn holder<'a>(affected: &Affected<'_, 'a>) -> Option<&'a Found<Pod>> {
    let pod = affected.pod;
    let shares_claim = |other: &&Found<Pod>| {
        (!other.spec.node_name.is_empty() && other.spec.node_name != pod.spec.node_name && !other.is_finished())
            && claim_names(other).any(|name| claim_names(pod).any(|own| own == name))
    };
    let others = in_namespace(&affected.facts.snapshot.pods, pod.namespace()).iter().take(5000);
    affected.siblings.iter().copied().chain(others).find(shares_claim)
}

/// How to get a volume from the pod that has it.
fn take_over(affected: &Affected, holder: &Found<Pod>) -> Fix {
    let is_own = affected.facts.top_owner(holder) == affected.subject && affected.subject.kind == "Deployment";
    match affected.workload.and_then(|workload| workload.spec.replicas) {
        Some(1) if is_own => Fix::run(
            "Have the Deployment stop the old pod before it starts the new one, which makes a short outage",
            shell::patch(
                &affected.subject,
                "merge",
                &json!({"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}),
            ),
        ),
        _ if is_own => {
            Fix::advice("Run one replica, use a ReadWriteMany volume, or give each pod its own in a StatefulSet")
        }
        _ => Fix::advice(format!("Stop pod {} first, or give each workload its own claim", holder.name())),
    }
}

fn held(affected: &Affected) -> Finding {
    let facts = affected.facts;
    let finding = |cause| waits(affected, cause).reason(Reason::VolumeAttached);
    let node = |name: &str| [Subject::node(name)];
    if let Some(holder) = holder(affected) {
        return finding(format!("pod {} on {} still has it attached", holder.name(), holder.spec.node_name))
            .related([holder.subject()])
            .fix(take_over(affected, holder))
            .because_of(node(&holder.spec.node_name), &[Effect::NodeDown]);
    }
    let claims = claim_names(affected.pod).filter_map(|name| facts.claim(affected.pod.namespace(), &name));
    let volumes: Vec<_> = claims.map(|claim| claim.spec.volume_name.as_str()).collect();
    let attachment = volumes.iter().flat_map(|volume| facts.storage().attachments(volume)).find_map(|attachment| {
        Some((
            attachment,
            attachment.body["spec"]["nodeName"].as_str().filter(|it| *it != affected.pod.spec.node_name)?,
        ))
    });
    match attachment {
        Some((attachment, name)) => finding(format!("node {name} still has it attached, though no pod there uses it"))
            .cite(attachment.cite("spec.nodeName"))
            .fix(match facts.node(name) {
                Some(node) if !node.is_down() => Fix::run(
                    format!("{name} is up and may still have it mounted. Read why it is not detached, here and in the kubelet's journal"),
                    kubectl("describe", &attachment.subject()),
                ),
                _ => Fix::run(
                    format!("Only if {name} is gone or powered off, detach the volume from it"),
                    kubectl("delete", &attachment.subject()),
                ),
            })
            .because_of(node(name), &[Effect::NodeDown]),
        None => finding("another node still has it attached".into())
            .fix(Fix::run("Find the node that holds it", "kubectl get volumeattachments".into())),
    }
}

pub fn in_use(affected: &Affected) -> Finding {
    let holder = holder(affected);
    let user = holder.map_or_else(|| "another pod".into(), |holder| format!("pod {}", holder.name()));
    waits(affected, format!("its claim is ReadWriteOncePod, and {user} has it")).reason(Reason::VolumeAttached).fix(
        holder.map_or_else(|| Fix::advice("Stop the pod that has the claim"), |holder| take_over(affected, holder)),
    )
}

fn driver_failure(affected: &Affected, event: &Found<Event>) -> Finding {
    let unregistered_pattern = pattern!(
        r"driver name (\S+) not found in the list|does not contain driver (\S+)|external-attacher of (\S+) CSI"
    );
    let (facts, pod, said) = (affected.facts, affected.pod, event.text());
    let describe = |text: &str| Fix::run(text, kubectl("describe", &pod.subject()));
    let Some(driver) = unregistered_pattern.captures(said).and_then(|parts| parts.iter().skip(1).flatten().next())
    else {
        let is_driver =
            event.reason.ends_with("AttachVolume") || ["rpc error", "mount failed"].iter().any(|it| said.contains(it));
        return waits(affected, format!("it cannot be attached or mounted on {}", node_title(pod)))
            .reason(is_driver.then_some(Reason::Provisioner))
            .fix(describe(
                "Check that the disk or share exists and that the node can reach it, and read the log of the \
                 storage driver's pod on that node. To see all the errors",
            ));
    };
    let driver = driver.as_str();
    let workloads: Vec<_> = facts.storage().workloads_of(driver).cloned().collect();
    let fix = Fix::run(
        format!(
            "Install the driver {driver}, or repair its pods; it needs one on each node, so check its tolerations too"
        ),
        "kubectl get csinodes -o wide".into(),
    );
    let subject = Subject::new("CSIDriver", "", driver);
    let root = Finding::new(&SHARED, Severity::Info, subject, format!("The storage driver {driver} does not answer"))
        .reason(Reason::Provisioner)
        .cite(event.cite_text())
        .fix(fix.clone())
        .verify(checks::recovery(&affected.subject))
        .perhaps_because_of(workloads.clone(), Effect::NO_PODS);
    waits(affected, format!("the storage driver {driver} does not answer for {}", node_title(pod)))
        .reason(Reason::Provisioner)
        .value("provisioner", driver)
        .fix(fix)
        .perhaps_because_of(workloads, Effect::NO_PODS)
        .shares_cause(root)
}
