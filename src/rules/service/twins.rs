//! Groups the Services that select the same pods in the same way, so that thousands of them cost little more than one.

use itertools::Itertools;

use super::selector_too_broad;
use crate::facts::Facts;
use crate::facts::backends::{Backends, Source};
use crate::facts::chain::Chain;
use crate::facts::names::namesake;
use crate::model::{Found, Service};
use crate::rules::Verdict;

/// Up to this many twins are each checked in full.
const FEW: usize = 20;
/// This many of their pods show that the selector is too broad.
const SAMPLE: usize = 50;

/// Services whose endpoints have to be computed are grouped by their selectors. Any other stands alone.
pub fn groups<'a>(facts: &Facts<'a>) -> Vec<Vec<&'a Found<Service>>> {
    let services = facts.snapshot.services.iter();
    if !facts.slices.is_empty() || !facts.endpoints.is_empty() {
        return services.map(|service| vec![service]).collect();
    }
    let groups = services.into_group_map_by(|service| (service.namespace(), &service.spec.selector));
    groups.into_values().sorted_by_key(|twins| (twins[0].namespace(), twins[0].name())).collect()
}

pub fn check(
    facts: &Facts,
    twins: &[&Found<Service>],
    verdict: &mut Verdict,
    in_full: impl Fn(&Found<Service>, &mut Verdict),
) {
    let before = verdict.findings.len();
    in_full(twins[0], verdict);
    let is_too_broad = verdict.findings.get(before).is_some_and(|finding| finding.code == selector_too_broad::CODE.id);
    let first =
        (twins.len() > FEW && is_too_broad).then(|| facts.pods_of_service(twins[0])).filter(|pods| pods.len() > SAMPLE);
    for service in &twins[1..] {
        let sampled = first.as_ref().and_then(|pods| {
            let own = facts.pods_of_workload(namesake(facts, service.namespace(), service.name())?);
            let own = own.into_iter().filter(|pod| service.spec.selector.within(pod.labels()));
            let pods = pods[..SAMPLE].iter().copied().chain(own).unique_by(|pod| pod.name()).collect();
            let backends = Backends { source: Source::Unknown, list: Vec::new() };
            selector_too_broad::check(&Chain { cluster: facts, service, pods, backends }, false)
        });
        match sampled {
            Some(finding) => verdict.add([finding]),
            None => in_full(service, verdict),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;

    #[test]
    fn each_of_many_gets_the_fix_for_its_own_workload() {
        let names = (b'a'..=b'h').flat_map(|a| (b'a'..=b'h').map(move |b| format!("app{}x{}y", a as char, b as char)));
        let dump = names.fold(cluster(), |dump, name| {
            dump.app(&format!("shop/{name}"), &format!("app: {name}, tier: web"))
                .service(&format!("shop/{name}"), "tier: web")
        });
        let written = dump.load();
        let (wholes, snapshots) = (written.wholes(), &written.dataset.snapshots);
        let findings =
            crate::replay::analyze(&wholes, snapshots, &crate::rules::Registry::built_in()).unwrap().findings;
        assert_eq!(findings.len(), 64);
        assert!(findings.iter().all(|finding| finding.values["selector"]["app"] == finding.subject.name.as_str()));
    }
}
