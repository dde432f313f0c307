//! A CronJob does not start its Jobs.

use serde_json::json;

use crate::model::*;
use crate::wording::shell::{self, kubectl};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "rollout.cron-blocked",
    effect: Effect::Stalled,
    title: "A CronJob does not start its Jobs",
    fires: "Its policy is Forbid and one Job has been active through two or more of its starts, or the controller has \
            just refused or missed a start. A suspended CronJob is a note.",
    quiet: "A Job that overlaps one start, and a warning that a later Job has outlived.",
    advice: "End the Job that hangs, and give the template an activeDeadlineSeconds so that the next cannot.",
};

/// The reasons of the controller's warnings (pkg/controller/cronjob/cronjob_controllerv2.go), and what mends each.
const REFUSALS: [(&str, &str); 6] = [
    ("MissSchedule", "Raise or remove startingDeadlineSeconds"),
    ("FailedNeedsStart", "Set startingDeadlineSeconds, so that old missed starts no longer count"),
    ("UnparseableSchedule", "Correct the schedule"),
    ("InvalidSchedule", "Correct the schedule"),
    ("UnknownTimeZone", "Correct the time zone"),
    ("FailedCreate", "Change the Job template as the API server's message asks, or raise the quota if it names one"),
];

pub fn check(cluster: &Cluster, cron: &Found<Workload>) -> Option<Finding> {
    let subject = cron.subject();
    let finding = |severity, cause: String| {
        Finding::new(&CODE, severity, subject.clone(), format!("{subject} starts no Jobs: {cause}"))
            .reason(Reason::CronBlocked)
            .value("schedule", cron.spec.schedule)
            .verify(kubectl("get", &subject))
    };
    if cron.spec.suspend {
        let resume = shell::patch(&subject, "merge", &json!({"spec": {"suspend": false}}));
        let fix = Fix::run("Resume it, unless it was suspended on purpose", resume);
        return Some(finding(Severity::Info, "it is suspended".into()).cite(cron.cite("spec.suspend")).fix(fix));
    }
    let jobs = cluster.children_of(cron);
    let age = |job: &Found<Workload>| cluster.age(job.metadata.creation_timestamp);
    let is_finished = |job: &Found<Workload>| {
        job.conditions().iter().any(|it| it.is_true() && matches!(it.r#type.as_str(), "Complete" | "Failed"))
    };
    // The policy counts only the Jobs that the controller started, and one that a later run followed blocks nothing.
    let scheduled = jobs.iter().filter(|job| !job.metadata.annotations.has("cronjob.kubernetes.io/instantiate"));
    let latest = scheduled.max_by_key(|job| job.metadata.creation_timestamp);
    let hanging = latest.filter(|job| !is_finished(job)).and_then(|job| {
        let limit = 2 * longest_gap(&cron.spec.schedule)?;
        Some((job, age(job).filter(|age| *age > limit && cron.spec.concurrency_policy == "Forbid")?))
    });
    if let Some((job, age)) = hanging {
        let cause =
            format!("{} has been active for {}, and its policy forbids a second", job.subject(), clock::duration(age));
        let finding = finding(Severity::Warning, cause)
            .since(job.metadata.creation_timestamp)
            .related([job.subject()])
            .detail("schedule", cron.spec.schedule.as_str())
            .cite(cron.cite("spec.concurrencyPolicy"))
            .cite(job.cite("metadata.creationTimestamp"))
            .because_of([subject.clone(), job.subject()], Effect::NO_PODS)
            .fix(Fix::run(
                "Only if its log shows that the Job hangs, end it; the next one then starts",
                kubectl("delete", &job.subject()),
            ))
            .fix(Fix::advice("Set activeDeadlineSeconds in the Job template, so that no run can block the rest"));
        return Some(finding);
    }
    let events = cluster.events_of(cron);
    // A finished Job may have been deleted already.
    let starts = events.iter().filter(|event| event.reason == "SuccessfulCreate").map(|event| event.last_seen());
    let last_start = jobs.iter().map(|job| job.metadata.creation_timestamp).chain(starts).max().flatten();
    events.into_iter().rev().find_map(|event| {
        let (_, advice) = REFUSALS.iter().find(|(reason, _)| event.reason == *reason)?;
        (event.last_seen() > last_start).then(|| {
            let finding = finding(Severity::Warning, brief(event.text()));
            finding.since(event.first_seen()).cite(event.cite_text()).fix(Fix::advice(*advice))
        })
    })
}

/// An upper bound on the seconds between two starts, from the coarsest field that the schedule restricts.
fn longest_gap(schedule: &str) -> Option<i64> {
    const DAY: i64 = 86_400;
    let step = |field: &str, unit: i64, whole: i64| {
        let step = if field == "*" { Some(1) } else { field.strip_prefix("*/").and_then(|it| it.parse::<u8>().ok()) };
        step.map_or(whole, |step| unit * i64::from(step))
    };
    match schedule.split_whitespace().collect::<Vec<_>>()[..] {
        [minute, "*", "*", "*", "*"] => Some(step(minute, 60, 3600)),
        ["@hourly"] => Some(3600),
        [_, hour, "*", "*", "*"] => Some(step(hour, 3600, DAY)),
        ["@daily" | "@midnight"] => Some(DAY),
        [_, _, "*", "*", _] | ["@weekly"] => Some(7 * DAY),
        [_, _, _, "*", _] | ["@monthly"] => Some(31 * DAY),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dump, assert_says};

    fn report(schedule: &str, policy: &str) -> Dump {
        let job = "{metadata: {creationTimestamp: '2026-09-04T11:00:00Z', ownerReferences: [{kind: CronJob, name: report}]}, \
                   status: {active: 1}}";
        let spec = format!("spec: {{schedule: '{schedule}', concurrencyPolicy: {policy}}}");
        Dump::new().with("CronJob", "shop/report", &spec).with("Job", "shop/report-1", job)
    }

    #[test]
    fn a_job_that_outlasts_two_starts_blocks_the_rest() {
        assert_says(&report("*/10 * * * *", "Forbid").finding("rollout.cron-blocked"), "delete job/report-1");
        assert_eq!(report("0 */2 * * *", "Forbid").codes("rollout."), [""; 0]);
        assert_eq!(report("*/10 * * * *", "Allow").codes("rollout."), [""; 0]);
    }

    #[test]
    fn a_missed_start_counts_until_a_job_starts() {
        let missed =
            report("0 * * * *", "Allow").warning("CronJob", "shop/report", "MissSchedule", "Missed scheduled time");
        assert_says(&missed.finding("rollout.cron-blocked"), "startingDeadlineSeconds");
        let started = missed.with("Job", "shop/report-1", "metadata: {creationTimestamp: '2026-09-04T11:59:30Z'}");
        assert_eq!(started.codes("rollout."), [""; 0]);
    }

    #[test]
    fn a_job_that_has_been_deleted_since_still_counts_as_a_start() {
        let missed = Dump::new().with("CronJob", "shop/report", "{}").warning(
            "CronJob",
            "shop/report",
            "MissSchedule",
            "Missed",
        );
        assert_eq!(missed.codes("rollout."), ["rollout.cron-blocked"]);
        let started = "{type: Normal, reason: SuccessfulCreate, lastTimestamp: '2026-09-04T11:59:30Z', \
involvedObject: {kind: CronJob, namespace: shop, name: report}}";
        assert_eq!(missed.with("Event", "shop/report.1", started).codes("rollout."), [""; 0]);
    }

    #[test]
    fn a_job_that_was_started_by_hand_blocks_nothing() {
        let manual = "metadata: {annotations: {cronjob.kubernetes.io/instantiate: manual}}";
        assert_eq!(report("*/10 * * * *", "Forbid").with("Job", "shop/report-1", manual).codes("rollout."), [""; 0]);
    }
}
