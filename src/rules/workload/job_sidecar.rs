//! A Job's work is done, and a sidecar that goes on running keeps the Job from completing.

use crate::facts::container::{PodContainer, containers_of, is_failure};
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Found, Pod, Severity, Workload, in_namespace};
use crate::rules::checks::recovery;

pub const CODE: Code = Code {
    id: "workload.job-held-by-sidecar",
    effect: Effect::PodsFail,
    title: "A sidecar keeps a Job from completing",
    fires: "A container of a Job's pod completed over five minutes ago, and all that still run are sidecars: they were \
            injected, or are named as proxies and agents are.",
    quiet: "A second container that does work of its own, and a native sidecar, which the kubelet stops.",
    advice: "Run the sidecar as an init container with restartPolicy: Always, or do not inject it into the Job.",
};

/// A sidecar that is told to stop does so well within this many seconds.
const SHUTDOWN: i64 = 300;
const SIDECAR_WORDS: [&str; 5] = ["proxy", "sidecar", "agent", "envoy", "daprd"];

pub fn check(cluster: &Cluster, job: &Found<Workload>) -> Option<Finding> {
    if job.kind != "Job" || job.status.conditions.iter().any(|condition| condition.is_true()) {
        return None;
    }
    let (done, sidecar) = pods(cluster, job).into_iter().find_map(|pod| held(cluster, job, pod))?;
    let (subject, is_named) = (job.subject(), !sidecar.status.name.is_empty());
    let running =
        if is_named { format!("the sidecar {}", sidecar.status.name) } else { "another, probably a sidecar,".into() };
    let summary = format!("{subject} does not complete: {} has finished, and {running} keeps running", done.title());
    let fix = "Turn injection off in the Job's pod template (for Istio, the label sidecar.istio.io/inject=false), or run \
               the sidecar as an init container with restartPolicy: Always. A new Job does the work again";
    let finding = Finding::new(&CODE, Severity::Warning, subject.clone(), summary)
        .confidence(if is_named { Confidence::Confirmed } else { Confidence::Likely })
        .since(done.exit()?.finished_at)
        .detail("pod", done.pod.name())
        .cite(done.cite("state.terminated"))
        .cite(sidecar.cite("state.running"))
        .fix(Fix::advice(fix))
        .verify(recovery(&subject))
        .explains([done.pod.subject(), cluster.top_workload(job)], &[Effect::Stalled]);
    Some(finding)
}

/// A table's row shows neither labels nor an owner, so its name has to tell.
fn pods<'a>(cluster: &Cluster<'a>, job: &Found<Workload>) -> Vec<&'a Found<Pod>> {
    if !job.metadata.pasted {
        return cluster.pods_of_workload(job);
    }
    let all = in_namespace(&cluster.snapshot.pods, job.namespace());
    let near = all[all.partition_point(|pod| pod.name() < job.name())..].iter();
    let near = near.take_while(|pod| pod.name().starts_with(job.name()));
    near.filter(|pod| pod.name().rsplit_once('-').is_some_and(|(stem, _)| stem == job.name())).collect()
}

/// The container that has completed, and a sidecar that still runs.
fn held<'a>(cluster: &Cluster, job: &Workload, pod: &'a Found<Pod>) -> Option<(PodContainer<'a>, PodContainer<'a>)> {
    let declared = &job.template().spec.containers;
    let is_sidecar = |container: &PodContainer| {
        let name = &container.status.name;
        declared.iter().all(|it| it.name != *name) && (name.is_empty() || !declared.is_empty())
            || SIDECAR_WORDS.iter().any(|word| name.contains(word))
    };
    let main = containers_of(pod).filter(|container| !container.is_init() && pod.is_active());
    let (running, ended): (Vec<_>, Vec<_>) = main.partition(|container| container.status.state.running.is_some());
    let has_completed = |container: &PodContainer| {
        let exit = container.status.state.terminated.as_deref().filter(|exit| !is_failure(exit));
        exit.and_then(|exit| cluster.age(exit.finished_at.or(pod.metadata.creation_timestamp))) > Some(SHUTDOWN)
    };
    (ended.iter().all(has_completed) && running.iter().all(is_sidecar)).then_some((*ended.first()?, *running.first()?))
}

#[cfg(test)]
mod tests {
    use super::CODE;
    use crate::testing::{Dump, assert_says};

    fn beside(running: &str, ended: &str) -> Dump {
        let template = "{metadata: {labels: {job: a}}, spec: {containers: [{name: load}, {name: index}]}}";
        let done =
            format!("{{name: load, state: {{terminated: {{reason: Completed, finishedAt: '2026-09-04T{ended}Z'}}}}}}");
        let statuses =
            format!("[{done}, {{name: {running}, state: {{running: {{startedAt: '2026-09-04T11:00:00Z'}}}}}}]");
        let metadata = "{labels: {job: a}, ownerReferences: [{kind: Job, name: a, controller: true}]}";
        Dump::new()
            .with("Job", "shop/a", &format!("spec: {{selector: {{matchLabels: {{job: a}}}}, template: {template}}}"))
            .with(
                "Pod",
                "shop/a-1",
                &format!("{{metadata: {metadata}, status: {{phase: Running, containerStatuses: {statuses}}}}}"),
            )
    }

    #[test]
    fn an_injected_container_holds_the_job_and_a_second_worker_does_not() {
        assert_says(&beside("mesh", "11:30:00").finding(CODE.id), "the sidecar mesh keeps running");
        assert_eq!(beside("index", "11:30:00").codes(CODE.id), [""; 0]);
        assert_eq!(beside("mesh", "11:59:00").codes(CODE.id), [""; 0]);
    }

    #[test]
    fn a_row_says_not_ready_for_it() {
        let codes = |status: &str| {
            let text = format!(
                "$ kubectl get jobs\nNAME   COMPLETIONS   DURATION   AGE\nload   0/1           24m        24m\n\
                 $ kubectl get pods\nNAME         READY   STATUS     RESTARTS   AGE\nload-w6r9d   1/2     {status}   0          24m\n"
            );
            Dump::new().file("ticket.txt", &text).codes(CODE.id)
        };
        assert_eq!(codes("NotReady"), [CODE.id]);
        assert_eq!(codes("Running "), [""; 0]);
    }
}
