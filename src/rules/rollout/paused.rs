//! A Deployment is paused while a change is waiting.

use itertools::Itertools;

use crate::model::*;
use crate::rules::checks::recovery;
use crate::wording::shell::kubectl;
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "rollout.paused",
    effect: Effect::PodsMissing,
    title: "A rollout is paused while a change is waiting",
    fires: "A Deployment is paused, and fewer pods than it wants run its current template.",
    quiet: "A paused Deployment whose pods are all up to date, or that wants none.",
    advice: "Resume it, unless someone paused it on purpose.",
};

pub fn check(cluster: &Cluster, deployment: &Found<Workload>) -> Option<Finding> {
    let told = condition(deployment.conditions(), "Progressing").filter(|(_, it)| it.reason == "DeploymentPaused");
    let (status, wanted) = (&deployment.status, deployment.spec.replicas.unwrap_or(1));
    let (index, told) = told.filter(|_| status.updated_replicas < wanted)?;
    let subject = deployment.subject();
    let running = cluster.children_of(deployment).into_iter().rfind(|set| set.status.replicas > 0);
    let images = |workload: &Workload| workload.template().spec.containers.iter().map(|it| &it.image).join(", ");
    let change = running.map(|set| (images(set), images(deployment))).filter(|(old, new)| old != new);
    let summary = format!(
        "{subject} is paused with a change waiting: {} of {} run its current template",
        status.updated_replicas,
        count(wanted as usize, "pod")
    );
    let finding = Finding::new(&CODE, Severity::Warning, subject.clone(), summary)
        .reason(Reason::RolloutPaused)
        // While old pods run, the pause is not why any of them fails.
        .effect(if status.replicas == 0 { Effect::PodsMissing } else { Effect::Stalled })
        .since(told.last_transition_time)
        .details("waiting", change.map(|(old, new)| format!("from {old} to {new}")))
        .details("paused", deployment.metadata.writer_of("paused").map(|(_, write)| write.describe()))
        .cite(deployment.cite(format!("status.conditions[{index}].reason")))
        .fix(Fix::run("Resume the rollout, unless it was paused on purpose", kubectl("rollout resume", &subject)))
        .verify(recovery(&subject));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dump, assert_says};

    fn paused(updated: u32) -> Dump {
        let told = "{type: Progressing, status: Unknown, reason: DeploymentPaused}";
        let status = format!("{{replicas: 2, updatedReplicas: {updated}, conditions: [{told}]}}");
        Dump::new().with(
            "Deployment",
            "shop/web",
            &format!("{{spec: {{replicas: 2, paused: true}}, status: {status}}}"),
        )
    }

    #[test]
    fn a_pause_matters_only_while_a_change_waits() {
        assert_says(&paused(0).finding("rollout.paused"), "kubectl -n shop rollout resume deployment/web");
        assert_eq!(paused(2).codes("rollout."), [""; 0]);
    }
}
