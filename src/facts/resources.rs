//! Adds up what a pod asks for, as the scheduler and quotas count it (component-helpers, `resource/helpers.go`).

use std::collections::BTreeMap;

use crate::model::{Container, Labels, Pod, PodSpec, condition, quantity};

/// Cores, bytes or pieces, by resource.
pub type Amounts<'a> = BTreeMap<&'a str, f64>;

pub fn amounts(list: &Labels) -> Amounts<'_> {
    list.iter().filter_map(|(resource, amount)| Some((resource, quantity::parse(amount)?))).collect()
}

/// A pod's requests, with an amount of 1 for the resource `pods`.
pub fn requests(spec: &PodSpec) -> Amounts<'_> {
    pod_requests(spec, stated_requests)
}

/// What a pod holds on its node. During a resize that is the larger of old and new, and the old if the new cannot fit.
pub fn held(pod: &Pod) -> Amounts<'_> {
    let is_infeasible =
        condition(&pod.status.conditions, "PodResizePending").is_some_and(|(_, it)| it.reason == "Infeasible");
    pod_requests(&pod.spec, |container| {
        let mut own = stated_requests(container);
        let status = pod.statuses().find(|(.., status)| status.name == container.name);
        for (resource, granted) in status.into_iter().flat_map(|(.., status)| amounts(&status.allocated_resources)) {
            let amount = own.entry(resource).or_default();
            *amount = if is_infeasible { granted } else { amount.max(granted) };
        }
        own
    })
}

/// In a template, a limit without a request stands for both.
fn stated_requests(container: &Container) -> Amounts<'_> {
    amounts(&container.resources.limits).into_iter().chain(amounts(&container.resources.requests)).collect()
}

fn pod_requests<'a>(spec: &'a PodSpec, of: impl Fn(&'a Container) -> Amounts<'a>) -> Amounts<'a> {
    let mut sum = total(spec, of);
    sum.extend(amounts(&spec.resources.requests));
    add(&mut sum, amounts(&spec.overhead));
    sum.insert("pods", 1.0);
    sum
}

pub fn limits(spec: &PodSpec) -> Amounts<'_> {
    let mut sum = total(spec, |container| amounts(&container.resources.limits));
    sum.extend(amounts(&spec.resources.limits));
    let overhead = amounts(&spec.overhead);
    sum.iter_mut().for_each(|(resource, amount)| *amount += overhead.get(resource).unwrap_or(&0.0));
    sum
}

/// Containers and sidecars add up. An init container runs beside only the sidecars before it.
fn total<'a>(spec: &'a PodSpec, of: impl Fn(&'a Container) -> Amounts<'a>) -> Amounts<'a> {
    let (mut running, mut peaks) = (Amounts::new(), Vec::new());
    for init in &spec.init_containers {
        if init.is_sidecar() {
            add(&mut running, of(init));
        } else {
            let mut peak = running.clone();
            add(&mut peak, of(init));
            peaks.extend(peak);
        }
    }
    spec.containers.iter().for_each(|container| add(&mut running, of(container)));
    for (resource, peak) in peaks {
        let amount = running.entry(resource).or_default();
        *amount = amount.max(peak);
    }
    running
}

fn add<'a>(sum: &mut Amounts<'a>, more: Amounts<'a>) {
    more.into_iter().for_each(|(resource, amount)| *sum.entry(resource).or_default() += amount);
}

/// Whether an amount is over a bound by more than the error of adding decimal fractions.
pub fn exceeds(amount: f64, bound: f64) -> bool {
    amount > bound + 1e-6
}

#[cfg(test)]
mod tests {
    fn cpu(spec: &str) -> f64 {
        super::requests(&crate::model::lenient::from_value(&crate::testing::value(spec)).unwrap())["cpu"]
    }

    #[test]
    fn an_init_container_counts_with_the_sidecars_before_it() {
        let container =
            |cpu: u32, policy: &str| format!("{{restartPolicy: '{policy}', resources: {{requests: {{cpu: {cpu}}}}}}}");
        let init = [container(1, "Always"), container(8, ""), container(2, "Always")].join(", ");
        assert_eq!(cpu(&format!("{{initContainers: [{init}], containers: [{}]}}", container(4, ""))), 9.0);
    }

    #[test]
    fn a_request_for_the_whole_pod_replaces_the_sum_and_overhead_adds_to_it() {
        let containers = "containers: [{resources: {limits: {cpu: 1}}}]";
        assert_eq!(cpu(&format!("{{{containers}}}")), 1.0);
        assert_eq!(
            cpu(&format!("{{{containers}, resources: {{requests: {{cpu: 6}}}}, overhead: {{cpu: 250m}}}}")),
            6.25
        );
    }
}
