//! A Service's endpoints no longer follow its pods.

use jiff::Timestamp;

use super::chain::Chain;
use crate::facts::backends::{Source, address};
use crate::facts::control_plane::Component;
use crate::facts::ports;
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Found, Lease, Meta, Pod, Severity, clock, find};
use crate::rules::checks;
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "service.slices-stale",
    effect: Effect::NoEndpoints,
    title: "A Service's endpoints no longer follow its pods",
    fires: "Pods and endpoints have disagreed for over five minutes, or while the controller manager's lease has lapsed.",
    quiet: "A pod or a Service that changed while the dump was being taken, and dumps without endpoints.",
    advice: "The selector is fine. Look at kube-controller-manager and its lease.",
};

/// Longer than a collection takes, so that lists read at different moments do not count as disagreeing.
const SETTLED_SECONDS: i64 = 300;
/// The legacy kind drops the addresses beyond this number.
const ENDPOINTS_CAPACITY: usize = 1000;

pub fn check(chain: &Chain) -> Option<Finding> {
    let (cluster, service, backends) = (chain.cluster, chain.service, &chain.backends);
    let has_all = |kind: &str| cluster.coverage.is_complete(kind, service.namespace());
    let are_all_shown = || {
        let endpoints = find(&cluster.endpoints, "Endpoints", service.namespace(), service.name());
        // A table cuts the list short, and the commands of a paste ran at different times.
        endpoints.is_some_and(|endpoints| endpoints.known.is_all())
    };
    let listed = match backends.source {
        Source::Slices if has_all("EndpointSlice") => &backends.list[..],
        Source::Endpoints if backends.list.len() < ENDPOINTS_CAPACITY && are_all_shown() => &backends.list,
        Source::Computed if has_all("EndpointSlice") && cluster.minor_version().is_none_or(|minor| minor >= 21) => &[],
        _ => return None,
    };
    let listed_as = |pod: &Found<Pod>| {
        listed.binary_search_by_key(&pod.name(), |backend| backend.pod).ok().map(|index| listed[index].ready)
    };
    // Legacy Endpoints leave out a pod on which no port resolves.
    let is_listable = |pod: &Pod| {
        backends.source != Source::Endpoints
            || service.spec.ports.iter().any(|port| ports::resolve(cluster, &pod.spec, port).is_some())
    };
    let should_be_ready = |pod: &Pod| pod.is_ready() || service.spec.publish_not_ready_addresses;
    let differing: Vec<_> = chain
        .active_pods()
        .filter(|pod| {
            address(service, pod).is_some()
                && is_listable(pod)
                && listed_as(pod).unwrap_or(false) != should_be_ready(pod)
        })
        .collect();
    let lists_gone_pods = has_all("Pod")
        && listed.iter().any(|backend| {
            backend.ready
                && !backend.pod.is_empty()
                && chain.pods.binary_search_by_key(&backend.pod, |pod| pod.name()).is_err()
        });
    if differing.is_empty() && !lists_gone_pods || listed.iter().any(|backend| backend.pod.is_empty()) {
        return None;
    }

    let lapsed = lapsed_lease(cluster);
    let began =
        |pod: &&Found<Pod>| pod.readiness_changed().max(last_write(&pod.metadata)).max(last_write(&service.metadata));
    let since = differing.iter().filter_map(began).min();
    if lapsed.is_none() && cluster.age(since).is_none_or(|age| age < SETTLED_SECONDS) {
        return None;
    }
    let state = match differing.iter().filter(|pod| pod.is_ready()).count() {
        _ if differing.is_empty() => "they list pods that are gone or no longer match".into(),
        0 => "they still send traffic to pods that are not ready".into(),
        ready => format!("they lack {}", count(ready, "ready pod")),
    };
    let is_down = !chain.ready_pods().any(|pod| listed_as(pod) == Some(true));
    let lease = lapsed.and_then(|lease| {
        Some(format!("kube-controller-manager last renewed its lease at {}", clock::long(lease.spec.renew_time?)))
    });
    let managers = crate::model::in_namespace(&cluster.pods, "kube-system")
        .iter()
        .filter(|pod| pod.name().starts_with("kube-controller-manager"));
    let finding = chain
        .finding(
            &CODE,
            if is_down { Severity::Critical } else { Severity::Warning },
            format_args!("has stale endpoints: {state}"),
        )
        .value("link", "slices")
        .verify(checks::renews_lease("kube-controller-manager"))
        .confidence(if lapsed.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .since(since)
        .details("pods", (!differing.is_empty()).then(|| some(differing.iter().map(|pod| pod.name()))))
        .details("controller", lease)
        .cite_all(lapsed.map(|lease| lease.cite("spec.renewTime")))
        .cite_all(differing.first().map(|pod| pod.cite("status.podIP")))
        .cite_all(backends.cite(cluster, service))
        .because_of([Component::ControllerManager.subject()], &[Effect::ControlPlaneDown])
        .because_of(managers.map(|pod| cluster.top_owner(pod)), &[Effect::PodsFail])
        .fix(Fix::run(
            "Get kube-controller-manager running and holding its lease; on a managed cluster, ask the provider.",
            "kubectl -n kube-system get lease kube-controller-manager -o yaml".into(),
        ));
    Some(finding)
}

fn last_write(meta: &Meta) -> Option<Timestamp> {
    meta.managed_fields
        .iter()
        .filter(|write| write.subresource.is_empty())
        .filter_map(|write| write.time)
        .max()
        .max(meta.creation_timestamp)
}

/// The controller manager's lease, if it is well behind the other leases, which were read at the same moment.
fn lapsed_lease<'a>(cluster: &Cluster<'a>) -> Option<&'a Found<Lease>> {
    let lease = find(&cluster.snapshot.leases, "Lease", "kube-system", "kube-controller-manager")?;
    let renewed = lease.spec.renew_time?;
    let others = crate::model::in_namespace(&cluster.leases, "kube-system")
        .iter()
        .filter_map(|other| other.spec.renew_time)
        .max()?;
    let is_behind = clock::seconds_between(renewed, others) > i64::from(lease.spec.lease_duration_seconds).max(60);
    (is_behind || cluster.age(Some(renewed))? > SETTLED_SECONDS && others == renewed).then_some(lease)
}

#[cfg(test)]
mod tests {
    use crate::model::Confidence;
    use crate::rules::service::testing::web;
    use crate::testing::Dump;

    fn ready_just_now() -> Dump {
        web().slice("shop/web", &[]).with(
            "Pod",
            "shop/web-0",
            "status: {conditions: [{type: Ready, status: 'True', lastTransitionTime: '2026-09-04T11:59:50Z'}]}",
        )
    }

    #[test]
    fn fires_for_a_long_disagreement_and_is_confirmed_by_a_lapsed_lease() {
        assert_eq!(web().slice("shop/web", &[]).finding(super::CODE.id).confidence, Confidence::Likely);
        let lapsed = ready_just_now()
            .with("Lease", "kube-system/kube-controller-manager", "spec: {renewTime: '2026-09-04T11:50:00Z'}")
            .with("Lease", "kube-system/kube-scheduler", "spec: {renewTime: '2026-09-04T11:59:58Z'}");
        assert_eq!(lapsed.finding(super::CODE.id).confidence, Confidence::Confirmed);
    }

    #[test]
    fn is_quiet_for_a_change_during_the_collection_and_without_slices() {
        for dump in [ready_just_now(), web(), web().slice("shop/web", &[("web-0", true)])] {
            assert_eq!(dump.codes("service."), [""; 0]);
        }
    }
}
