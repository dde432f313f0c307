//! A Service changes at once, and the pods that it then needs do not run yet.

use itertools::Itertools;

use super::targets::{Selected, templates};
use crate::facts::ports;
use crate::model::{Cluster, Code, Effect, Finding, Fix, Found, Port, Requirement, Service, Severity};
use crate::rules::checks::recovery;
use crate::rules::service::chain;
use crate::wording::words::{failure, some};

pub const CODE: Code = Code {
    id: "manifest.service-empty-mid-rollout",
    effect: Effect::NoEndpoints,
    title: "A Service change would leave it without pods until a rollout ends",
    fires: "A Service has ready pods now, and its new selector or port name fits only pods that are still to start. The \
            Service changes at once, so it is empty until the first of them is ready, and for good if none is.",
    quiet: "A new Service, one that is empty already, and a change that pods which are ready now also meet.",
    advice: "Apply in two steps: first the pod template, with both the old and the new labels or ports, and the Service \
             once that has rolled out.",
};

/// A Service's ready pods. Where pods were not collected, the templates that want some stand in for them.
pub fn ready_targets<'a>(cluster: &Cluster<'a>, service: &Found<Service>) -> Vec<Selected<'a>> {
    let pods = cluster.pods_of_service(service);
    if !pods.is_empty() || !service.selects_pods() || cluster.coverage.is_complete("Pod", service.namespace()) {
        let ready = pods.into_iter().filter(|pod| pod.is_active() && (pod.is_ready() || !pod.metadata.is_live()));
        return ready.map(|pod| Selected::pod(cluster, pod)).collect();
    }
    let running = templates(cluster, service).into_iter().filter(|workload| match workload.metadata.is_live() {
        true => workload.status.ready_replicas > 0,
        false => !cluster.is_manifest(workload) && workload.spec.replicas != Some(0),
    });
    running.map(Selected::template).collect()
}

pub fn check(
    before: &Cluster,
    service: &Found<Service>,
    serving: &[Selected],
    planned: &[Selected],
) -> Option<Finding> {
    let (now, next) = (serving.first()?, planned.first()?);
    let live = before.service(service.namespace(), service.name())?;
    let still_ready = ready_targets(before, service);
    let (field, lack, severity) = if still_ready.is_empty() {
        let selector = &service.spec.selector;
        let (key, value) = selector.iter().find(|(key, value)| now.labels.get(key) != Some(value))?;
        let clause = Requirement::new(key, "In", [value]);
        let lack = format!("it would ask for {clause}, and what runs now {}", failure(&clause, now.labels));
        (format!("spec.selector.{key}"), lack, Severity::Critical)
    } else {
        let reaches =
            |targets: &[Selected], port| targets.iter().any(|it| ports::resolve(before, it.spec, port).is_some());
        let (index, port) = service.spec.ports.iter().find_position(|port| {
            let old = live.spec.ports.iter().find(|old| (old.port, &old.protocol) == (port.port, &port.protocol));
            matches!(port.target(), Port::Name(_))
                && !reaches(&still_ready, port)
                && old.is_some_and(|old| reaches(serving, old))
        })?;
        let lack = format!("port {} would go to \"{}\", which no running pod declares", port.port, port.target());
        let severity = if service.spec.ports.len() == 1 { Severity::Critical } else { Severity::Warning };
        (format!("spec.ports[{index}].targetPort"), lack, severity)
    };
    let predicate = format!("would have no endpoints until a new pod is ready: {lack}");
    let finding = chain::finding(service, &CODE, severity, predicate)
        .detail("now", format!("{} selects {}", live.spec.selector, some(serving.iter().map(|it| &it.owner).unique())))
        .detail("then", format!("{} selects the new pods of {}", service.spec.selector, next.owner))
        .cite(service.cite_absent(&field))
        .cite(live.cite_absent(field))
        .fix(Fix::run(
            format!(
                "Apply {} first, with what the live Service needs still on its template, and wait for it",
                next.owner
            ),
            recovery(&next.owner),
        ))
        .fix(Fix::advice("Then apply the Service"));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::rules::manifest::testing::*;
    use crate::rules::service::testing::web;
    use crate::testing::assert_says;

    #[test]
    fn a_new_key_empties_it_unless_the_ready_pods_have_it_already() {
        let release = [deployment("app: web", "app: web, tier: front"), service("app: web, tier: front")];
        let finding = web().applying(&release).finding(super::CODE.id);
        assert_says(&finding, "it would ask for tier=front, and what runs now has no label tier");
        let labelled = web().with("Pod", "shop/web-0", "metadata: {labels: {tier: front}}");
        assert_eq!(labelled.applying(&release).codes(""), [""; 0]);
    }

    #[test]
    fn so_does_a_renamed_port() {
        let release = [deployment("app: web", "app: web"), service("app: web")].map(|it| it.replace("http", "main"));
        assert_says(&web().applying(&release).finding(super::CODE.id), "port 80 would go to \"main\"");
    }
}
