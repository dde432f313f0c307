//! A Deployment's rollout is past its deadline.

use itertools::Itertools;

use crate::model::*;
use crate::rules::checks::recovery;
use crate::wording::shell::kubectl;
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "rollout.stalled",
    effect: Effect::Stalled,
    title: "A rollout is past its deadline",
    fires: "A Deployment reports ProgressDeadlineExceeded. This is usually a symptom of what holds its new pods.",
    quiet: "A Deployment whose pods are all new and ready by now, and one scaled to zero.",
    advice: "Mend what holds the new pods, or go back to the last revision. Kubernetes does not roll back by itself.",
};

pub fn check(cluster: &Cluster, deployment: &Found<Workload>) -> Option<Finding> {
    let (index, progress) = condition(deployment.conditions(), "Progressing")?;
    let (status, wanted) = (&deployment.status, deployment.spec.replicas.unwrap_or(1));
    let is_done = [status.replicas, status.updated_replicas, status.ready_replicas] == [wanted; 3];
    if progress.reason != "ProgressDeadlineExceeded" || is_done || wanted == 0 {
        return None;
    }
    let (subject, ready) = (deployment.subject(), status.ready_replicas as usize);
    let has_old_pods = status.replicas > status.updated_replicas;
    let serving = match ready {
        0 => "no pod is ready".into(),
        _ if has_old_pods => format!("old pods still serve, with {} ready", count(ready, "pod")),
        _ => format!("{ready} of {} are ready", count(wanted as usize, "pod")),
    };
    let waiting = cluster.pods_of_workload(deployment).into_iter().filter(|pod| !pod.is_ready());
    let nodes = waiting.map(|pod| Subject::node(&pod.spec.node_name)).unique();
    let finding = Finding::new(
        &CODE,
        Severity::Warning,
        subject.clone(),
        format!("{subject} is past its rollout deadline: {serving}"),
    )
    .reason(Reason::RolloutStalled)
    .since(progress.last_update_time.or(progress.last_transition_time))
    .value("updated", status.updated_replicas)
    .value("ready", ready)
    .value("wanted", wanted)
    .cite(deployment.cite(format!("status.conditions[{index}].reason")))
    .because_of([subject.clone()], Effect::NO_PODS)
    .perhaps_because_of(nodes, &[Effect::NodeDown])
    .fix(Fix::run("Find out what holds its new pods", kubectl("describe", &subject)))
    .verify(recovery(&subject));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn late(dump: Dump, counts: &str) -> Dump {
        let progress = "{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}";
        dump.with("Deployment", "shop/web", &format!("status: {{{counts}, conditions: [{progress}]}}"))
    }

    #[test]
    fn it_is_a_symptom_of_the_new_pods_and_says_whether_old_ones_serve() {
        let dump = late(web(&crashing("Error", 1)), "replicas: 2, updatedReplicas: 1, readyReplicas: 1");
        let finding = dump.finding("rollout.stalled");
        assert_eq!(finding.caused_by, ["pod.crash-loop:Deployment/shop/web"]);
        assert_says(&finding, "old pods still serve");
    }

    #[test]
    fn a_rollout_that_finished_late_stays_quiet() {
        assert_eq!(late(Dump::new(), "replicas: 1, updatedReplicas: 1, readyReplicas: 1").codes("rollout."), [""; 0]);
    }
}
