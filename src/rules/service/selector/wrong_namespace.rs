//! A Service's pods are in another namespace.

use super::sides;
use itertools::Itertools;
use serde_json::json;

use crate::facts::backends;
use crate::model::{
    Cluster, Code, Confidence, Effect, Evidence, Finding, Fix, Found, Port, Service, Severity, Subject,
};
use crate::rules::checks;
use crate::wording::shell::{self, sh};
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "service.wrong-namespace",
    effect: Effect::NoEndpoints,
    title: "A Service's pods are in another namespace",
    fires: "The selector matches nothing in the Service's namespace, and matches a workload in another. A Service never selects across namespaces.",
    quiet: "Pods that have their own Service there, as when staging and production run the same chart.",
    advice: "Create the Service beside the pods, or move the workload.",
};

/// With more matches than this, the labels are a convention and point nowhere.
const MOST_MATCHES: usize = 500;

pub struct Elsewhere {
    pub owner: Subject,
    pub is_served: bool,
    evidence: Evidence,
}

/// The workloads that the selector matches in other namespaces.
pub fn elsewhere(cluster: &Cluster, service: &Service) -> Vec<Elsewhere> {
    let selector = &service.spec.selector;
    let key = selector.iter().next().map_or("", |(key, _)| key);
    let pods =
        cluster.pod_index().selected_by(None, selector).into_iter().filter(|pod| pod.is_active()).take(MOST_MATCHES);
    let pods = pods.map(|pod| Elsewhere {
        owner: cluster.top_owner(pod),
        is_served: !cluster.services_of(pod).is_empty(),
        evidence: pod.cite(format!("metadata.labels.{key}")),
    });
    let templates = cluster
        .template_index()
        .selected_by(None, selector)
        .into_iter()
        .filter(|workload| cluster.is_current(workload) && !workload.kind.ends_with("Job"));
    let templates = templates.take(MOST_MATCHES).map(|workload| Elsewhere {
        owner: cluster.top_workload(workload),
        is_served: cluster.service(workload.namespace(), &service.metadata.name).is_some(),
        evidence: workload.cite(format!("{}.metadata.labels.{key}", workload.template_field())),
    });
    pods.chain(templates).unique_by(|found| found.owner.clone()).collect()
}

pub fn check(cluster: &Cluster, service: &Found<Service>) -> Option<Finding> {
    let unserved: Vec<_> = elsewhere(cluster, service).into_iter().filter(|found| !found.is_served).collect();
    let best = unserved.first()?;
    let there = best.owner.namespace();
    let pods = cluster.pod_index().selected_by(Some(there), &service.spec.selector);
    let ready = backends::computed(service, &pods).iter().filter(|backend| backend.ready).count();
    let create = format!("{} | {} create -f -", sh!("printf %s {}", copy(service)), shell::kubectl_in(there));
    let text = format!(
        "Create the Service beside the pods, point clients at {}.{there}, and delete this one. The copy has no annotations and no external address.",
        service.name()
    );
    let key = service.spec.selector.iter().next()?.0;
    let mut finding = sides::opening(
        service,
        &CODE,
        Severity::Critical,
        format_args!("the pods that it selects are in namespace {there}"),
    )
    .confidence(if unserved.len() == 1 { Confidence::Confirmed } else { Confidence::Likely })
    .detail("matches", some(unserved.iter().map(|found| &found.owner)))
    .cite(service.cite("metadata.namespace"))
    .cite(service.cite(format!("spec.selector.{key}")))
    .cite(best.evidence.clone())
    .fix(Fix::run(text, create).outcome(format!("{} in {there}", count(ready, "ready endpoint"))));
    finding.verify = vec![checks::has_ready_endpoint(&Subject::new("Service", there, service.name()))];
    Some(finding)
}

fn copy(service: &Found<Service>) -> serde_json::Value {
    let ports = service.spec.ports.iter().map(|port| {
        let target = match port.target() {
            Port::Number(number) => json!(number),
            Port::Name(name) => json!(name),
        };
        json!({"name": port.name, "port": port.port, "protocol": port.protocol.0, "targetPort": target})
    });
    // A copy without its annotations could turn an internal load balancer into a public one, so it stays inside the cluster.
    let mut spec = json!({"selector": service.spec.selector, "ports": ports.collect_vec()});
    if service.is_headless() {
        spec["clusterIP"] = json!("None");
    }
    json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": service.name()}, "spec": spec})
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;
    use crate::testing::assert_says;

    #[test]
    fn fires_unless_those_pods_have_their_own_service() {
        let dump = cluster().app("shop/search", "app: search").service("default/search", "app: search");
        assert_says(&dump.finding(super::CODE.id), "1 ready endpoint in shop");
        let served = dump.service("shop/search", "app: search").finding("service.selector-matches-nothing");
        assert_says(&served, "Deployment shop/search");
    }
}
