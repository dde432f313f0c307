//! A Service's pods have all run to their end.

use itertools::Itertools;

use super::chain::Chain;
use crate::model::{Code, Effect, Finding, Fix, Severity};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "service.pods-terminated",
    effect: Effect::NoEndpoints,
    title: "A Service's pods have all run to their end",
    fires: "Every pod that the selector matches has Succeeded or Failed. It is info when they are a Job's and all succeeded.",
    quiet: "Finished pods beside a running one.",
    advice: "A finished pod never serves again. Run the server from a Deployment, or find why it is not replaced.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let first = chain.pods.first().filter(|_| chain.pods.iter().all(|pod| pod.is_finished()))?;
    let owners = chain.owners();
    let is_done = owners.iter().all(|owner| owner.kind.ends_with("Job"))
        && chain.pods.iter().all(|pod| pod.status.phase == "Succeeded");
    let phases = chain.pods.iter().map(|pod| pod.status.phase.as_str()).unique().join(" or ");
    let bare = owners
        .iter()
        .all(|owner| owner.kind == "Pod")
        .then(|| Fix::advice("Nothing restarts a bare pod. Run the server from a Deployment with the same labels."));
    let finding = chain
        .finding(
            &CODE,
            if is_done { Severity::Info } else { Severity::Critical },
            format_args!("has no endpoints: every pod that it selects has {phases}"),
        )
        .since(chain.pods.iter().filter_map(|pod| pod.readiness_changed()).max())
        .detail("pods", some(chain.pods.iter().map(|pod| pod.name())))
        .cite(first.cite("status.phase"))
        .cite_all(chain.backends.cite(chain.cluster, chain.service))
        .fixes(bare);
    Some(chain.follow_to_pods(finding))
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::web;

    #[test]
    fn fires_unless_another_pod_runs() {
        let finished = web().with("Pod", "shop/web-0", "status: {phase: Succeeded, conditions: []}");
        assert_eq!(finished.codes("service."), [super::CODE.id]);
        assert_eq!(finished.app("shop/web-v2", "app: web").codes("service."), [""; 0]);
    }
}
