//! A Service's selector was copied from a workload's own labels.

use super::candidate::Candidate;
use super::sides;
use crate::model::label_names;
use crate::model::{Cluster, Code, Effect, Finding, Found, Service, Severity};

pub const CODE: Code = Code {
    id: "service.selector-from-workload-labels",
    effect: Effect::NoEndpoints,
    title: "A Service's selector was copied from a workload's own labels",
    fires: "The selector matches a workload's `metadata.labels` and not its pod template's. Services select pods, never workloads.",
    quiet: "A workload whose template matches too.",
    advice: "Copy the selector from `spec.template.metadata.labels`.",
};

pub fn check(cluster: &Cluster, service: &Found<Service>) -> Option<Finding> {
    let selector = &service.spec.selector;
    let workloads = cluster.workload_index().selected_by(Some(service.namespace()), selector).into_iter();
    let workload =
        workloads.filter(|workload| cluster.is_current(workload) && !workload.kind.ends_with("Job")).min_by_key(
            |workload| (workload.name() != service.name(), !label_names::are_related(workload.name(), service.name())),
        )?;
    let candidate = Candidate::of_workload(cluster, service, workload);
    let (key, _, _) = candidate.misfits().next()?;
    let cause = format!("its selector matches the labels of {} itself, not those of its pods", workload.subject());
    let finding =
        sides::against(sides::opening(service, &CODE, Severity::Critical, cause), cluster, service, &candidate);
    Some(finding.cite(workload.cite(format!("metadata.labels.{key}"))))
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;
    use crate::testing::{Dump, assert_says};

    fn with_pod_labels(labels: &str) -> Dump {
        cluster()
            .app("shop/catalog", labels)
            .with("Deployment", "shop/catalog", "metadata: {labels: {app: catalog}}")
            .service("shop/catalog", "app: catalog")
    }

    #[test]
    fn copies_the_selector_from_the_template() {
        assert_says(
            &with_pod_labels("part: products").finding(super::CODE.id),
            "set selector service/catalog part=products",
        );
    }

    #[test]
    fn is_quiet_when_the_template_has_the_same_labels() {
        assert_eq!(with_pod_labels("app: catalog").codes("service."), [""; 0]);
    }
}
