//! The replacement of a workload's nodes can take it down.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use super::probes::Probes;
use crate::facts::gke::{Outcome, Upgrade, sources};

use crate::facts::volumes::claim_names;
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Found, Severity, Subject, Workload, clock};
use crate::rules::Verdict;
use crate::wording::shell::{self, kubectl, sh};

pub const CODE: Code = Code {
    id: "gke.workload-unprotected",
    effect: Effect::Upgrade,
    title: "A workload is not protected against its nodes being replaced",
    fires: "It runs in a pool that an upgrade is replacing or has replaced. A warning: it has one replica, or it has a \
            weakness and a probe failed as its pods moved. A note: no budget, all pods on one node, or no preStop hook \
            behind a Service.",
    quiet: "DaemonSets, Jobs, GKE's own namespaces, pools without an upgrade, and an upgrade that failed before it \
            replaced a node.",
    advice: "Run two replicas on different nodes, under a disruption budget, with a preStop pause.",
};

pub fn check(cluster: &Cluster, upgrades: &[Upgrade], verdict: &mut Verdict) {
    let is_managed = |namespace: &str| ["kube-", "gke-", "gmp-"].iter().any(|prefix| namespace.starts_with(prefix));
    let mut exposed: BTreeMap<Subject, &Upgrade> = BTreeMap::new();
    for upgrade in upgrades.iter().filter(|upgrade| replaces_nodes(upgrade)) {
        let pods = sources::nodes_of(cluster.snapshot, &upgrade.place.pool)
            .into_iter()
            .flat_map(|node| cluster.pods_on(node.name()));
        let pods = pods.filter(|pod| !pod.is_finished() && !is_managed(pod.namespace()));
        exposed.extend(pods.map(|pod| (cluster.top_owner(pod), upgrade)));
    }
    let probes = Probes::new(cluster);
    for (subject, upgrade) in
        exposed.iter().filter(|(subject, _)| !matches!(&*subject.kind, "DaemonSet" | "Job" | "CronJob"))
    {
        let Some(workload) = cluster.workload(subject) else { continue };
        if upgrade.end().is_none_or(|end| workload.metadata.creation_timestamp <= Some(end)) {
            let knows_budgets = verdict.needs(cluster, "PodDisruptionBudget", subject.namespace());
            verdict.add(examine(cluster, workload, upgrade, knows_budgets, &probes));
        }
    }
}

fn replaces_nodes(upgrade: &Upgrade) -> bool {
    match upgrade.outcome {
        Outcome::Failed => !upgrade.green.is_empty(),
        _ => !upgrade.is_update() || !upgrade.green.is_empty(),
    }
}

fn examine(
    cluster: &Cluster,
    workload: &Found<Workload>,
    upgrade: &Upgrade,
    knows_budgets: bool,
    probes: &Probes,
) -> Option<Finding> {
    let pods = cluster.pods_of_workload(workload).into_iter().filter(|pod| !pod.is_finished()).collect_vec();
    let (pod, subject) = (*pods.first()?, workload.subject());
    let is_lone = workload.spec.replicas.map_or(pods.len() == 1, |replicas| replicas == 1);
    let is_served = !cluster.services_of(pod).is_empty();
    let has_hook = workload.template().spec.long_running().any(|container| container.lifecycle.pre_stop.is_some());
    let is_crowded = pods.len() > 1 && pods.iter().map(|pod| &pod.spec.node_name).all_equal();
    let weaknesses = [
        is_lone.then(|| {
            let fix = match claim_names(pod).next() {
                Some(_) => {
                    Fix::advice("It keeps data on a volume, so set up its own replication before adding a replica")
                }
                None => Fix::run("Run a second replica", format!("{} --replicas=2", kubectl("scale", &subject))),
            };
            ("one replica", fix)
        }),
        (knows_budgets && cluster.budgets_of(pod).is_empty()).then(|| ("no disruption budget", budget(workload))),
        is_crowded.then(|| {
            ("all its pods on one node", Fix::advice("Add a topology spread constraint on kubernetes.io/hostname"))
        }),
        (is_served && !has_hook).then(|| ("no preStop hook behind a Service", pause(workload))),
    ];
    let (names, fixes): (Vec<_>, Vec<_>) = weaknesses.into_iter().flatten().unzip();
    if names.is_empty() {
        return None;
    }
    let felt = probes.outage_of(workload, &cluster.services_of(pod), upgrade);
    let tense = if upgrade.is_running() { "is replacing" } else { "replaced" };
    let summary =
        format!("{subject} has {}, in pool {} whose nodes an upgrade {tense}", names.join(", "), upgrade.place.pool);
    let severity = if is_lone || felt.is_some() { Severity::Warning } else { Severity::Info };
    let finding = Finding::new(&CODE, severity, subject.clone(), summary)
        .related([upgrade.place.subject()])
        .details("so", is_lone.then(|| "it is down from the eviction of its pod until the new one is ready".into()))
        .cite(workload.cite("spec.replicas"))
        .cite(pod.cite("spec.nodeName"))
        .fixes(fixes)
        .verify(kubectl("rollout status", &subject));
    let Some((log, outage)) = felt else { return Some(finding) };
    let when = outage.span().map_or("at a time that it does not record".into(), |(first, _)| {
        format!("at {}, as its pods moved", clock::long(first))
    });
    Some(
        finding
            .confidence(Confidence::Likely)
            .detail("probe", format!("{} began to fail {when}", log.name()))
            .cite(log.cite(outage.failed[0]))
            .explains([log.subject()], &[Effect::Outage]),
    )
}

fn budget(workload: &Found<Workload>) -> Fix {
    // A template's other labels, such as its version, change with a release, and the budget would stop matching.
    let own = workload.spec.selector.as_ref().filter(|selector| !selector.is_empty());
    let selector = own.map_or_else(
        || workload.pod_labels().iter().map(|(key, value)| format!("{key}={value}")).join(","),
        ToString::to_string,
    );
    let create = sh!(
        "create poddisruptionbudget {} --max-unavailable=1 --selector={}",
        shell::name(workload.name(), "FILL_IN_NAME"),
        selector
    );
    Fix::run("Let a drain take one pod at a time", format!("{} {create}", shell::kubectl_in(workload.namespace())))
}

fn pause(workload: &Found<Workload>) -> Fix {
    let name = workload.template().spec.containers.first().map_or("FILL_IN_CONTAINER", |container| &container.name);
    let container = json!({"name": name, "lifecycle": {"preStop": {"sleep": {"seconds": 15}}}});
    let patch = json!({"spec": {"template": {"spec": {"containers": [container]}}}});
    Fix::run(
        "Keep serving until the load balancer has let go; this restarts the pods",
        shell::patch(&workload.subject(), "strategic", &patch),
    )
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::gke::fixtures::*;

    fn upgraded() -> Dump {
        Gke::surge().operation(done("op-1", "11:00:00", "11:17:03")).green("a").green("b").dump()
    }

    #[test]
    fn one_replica_is_a_warning_and_explains_the_probes_outage() {
        let dump = with_app(upgraded(), &["a"]).file("probes/site.log", &probe_log(&[5..6, 6..8]));
        let finding = dump.finding("gke.workload-unprotected");
        assert_eq!(finding.severity, Severity::Warning);
        assert_says(&finding, "scale deployment/app --replicas=2");
        assert_eq!(dump.finding("probe.outage").caused_by, [finding.id]);
        let long_before = dump.with("Pod", "shop/app-0", "metadata: {creationTimestamp: '2026-09-04T11:15:00Z'}");
        assert_eq!(long_before.finding("probe.outage").caused_by, [""; 0]);
    }

    #[test]
    fn lesser_weaknesses_are_a_note() {
        let finding =
            with_app(upgraded().collected(&["PodDisruptionBudget"]), &["a", "a"]).finding("gke.workload-unprotected");
        assert_eq!(finding.severity, Severity::Info);
        assert_says(&finding, "has no disruption budget, all its pods on one node, no preStop hook behind a Service");
    }

    #[test]
    fn a_protected_workload_and_an_idle_pool_stay_quiet() {
        let hook = "spec: {template: {spec: {containers: [{name: app, lifecycle: {preStop: {sleep: {seconds: 5}}}}]}}}";
        let protected = with_budget(with_app(upgraded(), &["a", "b"]), 1).with("Deployment", "shop/app", hook);
        assert_eq!(protected.codes("gke.workload"), [""; 0]);
        assert_eq!(with_app(Gke::surge().blue("a").dump(), &["a"]).codes("gke."), [""; 0]);
    }

    #[test]
    fn the_budget_takes_the_workloads_selector_and_not_a_label_that_a_release_changes() {
        let versioned = "spec: {template: {metadata: {labels: {version: v7}}}}";
        let dump = with_app(upgraded().collected(&["PodDisruptionBudget"]), &["a", "b"]).with(
            "Deployment",
            "shop/app",
            versioned,
        );
        let finding = dump.finding("gke.workload-unprotected");
        let command = finding.fix[0].command.as_deref().unwrap();
        assert!(command.contains("--selector=app=") && !command.contains("v7"), "{command}");
    }
}
