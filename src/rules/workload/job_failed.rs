//! A Job has failed for good.

use crate::model::{Cluster, Code, Effect, Finding, Fix, Found, Pod, Severity, Subject, Workload, condition};
use crate::rules::checks;
use crate::rules::pod::{crash_loop, logs};
use crate::wording::shell::{kubectl, kubectl_in, sh};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "workload.job-failed",
    effect: Effect::Stalled,
    title: "A Job has failed for good",
    fires: "A Job has the condition Failed: it used up its retries or its time. For a CronJob, only the latest run that \
            ended counts. A failure over a day old is a note, unless it is a CronJob's.",
    quiet: "A Job that succeeded after failed tries, one that is still retrying, and a CronJob whose later run succeeded.",
    advice: "Read the log of the last try, correct the cause, and run it again. A failed Job does not restart.",
};

fn has(job: &Workload, state: &str) -> bool {
    condition(&job.status.conditions, state).is_some_and(|(_, condition)| condition.is_true())
}

/// Whether a later run of the same CronJob has ended.
fn is_superseded(cluster: &Cluster, job: &Found<Workload>) -> bool {
    let runs = cluster.parent_of(&job.metadata).map(|parent| cluster.children_of(parent)).unwrap_or_default();
    runs.iter().any(|run| {
        run.metadata.creation_timestamp > job.metadata.creation_timestamp
            && (has(run, "Complete") || has(run, "Failed"))
    })
}

/// Whether a pod's failure no longer matters, because its Job succeeded or has run again.
pub fn is_failure_outdated(cluster: &Cluster, pod: &Pod) -> bool {
    let job = cluster.parent_of(&pod.metadata).filter(|parent| parent.kind == "Job");
    job.is_some_and(|job| has(job, "Complete") || is_superseded(cluster, job))
}

pub fn check(cluster: &Cluster, job: &Found<Workload>) -> Option<Finding> {
    let (index, failed) =
        condition(&job.status.conditions, "Failed").filter(|(_, failed)| job.kind == "Job" && failed.is_true())?;
    if is_superseded(cluster, job) {
        return None;
    }
    let subject = cluster.top_workload(job);
    let is_scheduled = subject.kind == "CronJob";
    let pod = cluster.pods_of_workload(job).into_iter().max_by_key(|pod| pod.metadata.creation_timestamp);
    let exit = pod.and_then(|pod| {
        pod.statuses().find_map(|(list, index, status)| {
            let exit = status.state.terminated.as_deref().filter(|exit| exit.exit_code != 0)?;
            Some((pod, &status.name, exit, pod.cite(format!("{list}[{index}].state.terminated.exitCode"))))
        })
    });
    let cause = match (&exit, failed.reason.as_str()) {
        (_, "DeadlineExceeded") => "it ran past activeDeadlineSeconds".into(),
        (Some((_, name, exit, _)), _) => format!("container {name} {}", crash_loop::ending(exit)),
        (None, "BackoffLimitExceeded") => "it used up its retries".into(),
        (None, _) if failed.message.is_empty() => "the input does not tell why".into(),
        (None, _) => brief(&failed.message),
    };
    let log = exit.as_ref().map(|(pod, name, ..)| logs::excerpt(cluster, pod, name, true)).unwrap_or_default();
    let read = match &exit {
        Some((pod, name, ..)) => Fix::run("Read why it failed, and correct that", logs::command(pod, name, false)),
        None => Fix::run("Its pods are not in the input; read its events", kubectl("describe", &job.subject())),
    };
    let again = match is_scheduled {
        true => {
            let create = sh!("create job --from={} FILL_IN_NEW_NAME", subject.kubectl_name());
            Fix::run(
                "Then run it again without waiting for the schedule",
                format!("{} {create}", kubectl_in(job.namespace())),
            )
        }
        false => Fix::advice("Then delete the Job and create it again"),
    };
    let is_old = cluster.age(failed.last_transition_time).is_some_and(|age| age > 86_400);
    let severity = if is_old && !is_scheduled { Severity::Info } else { Severity::Warning };
    let summary = format!("{subject} failed{}: {cause}", if is_scheduled { " on its latest run" } else { "" });
    let finding =
        Finding::new(&CODE, severity, subject.clone(), summary)
            .since(failed.last_transition_time)
            .details("run", is_scheduled.then(|| job.name().into()))
            .details("log", log.error)
            .cite(job.cite(format!(
                "status.conditions[{index}].{}",
                if failed.reason.is_empty() { "type" } else { "reason" }
            )))
            .cite_all(exit.map(|(.., cited)| cited))
            .cite_all(log.lines)
            .fixes([read, again])
            .verify(checks::recovery(&Subject::new(
                "Job",
                job.namespace(),
                if is_scheduled { "FILL_IN_NEW_NAME" } else { job.name() },
            )))
            .because_of([subject], &[Effect::PodsFail]);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dump, assert_says};

    #[test]
    fn a_failure_without_a_message_says_so() {
        let dump = Dump::new().with("Job", "db/load", "{status: {conditions: [{type: Failed, status: 'True'}]}}");
        assert!(dump.finding(super::CODE.id).summary.ends_with("failed: the input does not tell why"));
    }

    fn with_run(dump: Dump, hour: u32, state: &str) -> Dump {
        let metadata = format!(
            "{{creationTimestamp: '2026-09-04T{hour}:00:00Z', ownerReferences: [{{kind: CronJob, name: backup}}]}}"
        );
        let status = format!("{{conditions: [{{type: {state}, status: 'True', reason: DeadlineExceeded}}]}}");
        dump.with("Job", &format!("db/backup-{hour}"), &format!("{{metadata: {metadata}, status: {status}}}"))
    }

    #[test]
    fn only_a_cron_jobs_latest_run_counts() {
        let failed = with_run(Dump::new().with("CronJob", "db/backup", "{}"), 10, "Failed");
        assert_says(&failed.finding("workload.job-failed"), "CronJob db/backup failed on its latest run: it ran past");
        assert_eq!(with_run(failed, 11, "Complete").codes("workload."), [""; 0]);
    }

    #[test]
    fn an_earlier_trys_passing_error_is_not_the_cause() {
        let tried = |dump: Dump, minute: u32, log: &str| {
            let time = format!("'2026-09-04T11:{minute}:00Z'");
            let metadata = format!("{{creationTimestamp: {time}, ownerReferences: [{{kind: Job, name: migrate}}]}}");
            let ended = format!("[{{name: app, state: {{terminated: {{exitCode: 1, finishedAt: {time}}}}}}}]");
            let pod = format!("{{metadata: {metadata}, status: {{phase: Failed, containerStatuses: {ended}}}}}");
            dump.with("Pod", &format!("shop/try-{minute}"), &pod).file(&format!("logs/shop/try-{minute}/app.log"), log)
        };
        let first = tried(crate::rules::dependency::testing::shop(), 50, "dial tcp 10.96.0.2:5432: connection refused");
        assert_eq!(first.codes("dependency."), ["dependency.rejected"]);
        assert_eq!(tried(first, 51, "ERROR: column contains null values").codes("dependency."), [""; 0]);
    }
}
