//! A Service's workload has no pods.

use super::chain::{Chain, with_clients};
use crate::facts::logs::Harm;
use crate::facts::scaling;
use crate::model::PATIENCE;
use crate::model::{Code, Effect, Finding, Fix, Found, Reason, Severity, Workload};
use crate::rules::checks;
use crate::wording::shell::kubectl;

pub const CODE: Code = Code {
    id: "service.no-replicas",
    effect: Effect::NoEndpoints,
    title: "A Service's workload has no pods",
    fires: "The selector matches a workload's pod template, and there are no such pods. It is info when the workload runs only at times, is new, or was scaled to zero, unless clients fail on it or it alone went to zero within the last hour.",
    quiet: "A workload that counts pods which the dump does not hold.",
    advice: "Leave the selector alone. Scale the workload up, or find what keeps it from creating pods.",
};

/// The workloads whose current template the selector matches.
pub fn workloads<'a>(chain: &Chain<'_, 'a>) -> Vec<&'a Found<Workload>> {
    let mut workloads =
        chain.cluster.template_index().selected_by(Some(chain.service.namespace()), &chain.service.spec.selector);
    workloads.retain(|workload| chain.cluster.is_current(workload));
    workloads
}

pub fn is_batch(chain: &Chain) -> bool {
    workloads(chain).iter().all(|workload| workload.kind.ends_with("Job"))
}

pub fn check(chain: &Chain) -> Option<Finding> {
    let (cluster, workloads) = (chain.cluster, workloads(chain));
    let has_all_pods = cluster.coverage.is_complete("Pod", chain.service.namespace());
    if !has_all_pods && workloads.iter().any(|workload| workload.counted_pods() > 0) {
        return None;
    }
    let workload =
        workloads.into_iter().min_by_key(|workload| (wanted(workload) == 0, workload.kind.ends_with("Job")))?;
    let owner = cluster.top_workload(workload);
    // A pasted row may count ready pods only, or none at all.
    let counts = ["status.replicas", "status.currentNumberScheduled", "status.active"];
    let has_no_pod = has_all_pods || counts.iter().any(|field| workload.knows(field));
    if !has_no_pod && wanted(workload) > 0 && !workload.knows("status.readyReplicas") {
        return None;
    }
    let (none, why) = if has_no_pod { ("none", "it creates no pods") } else { ("none ready", "no pod is ready") };
    let is_new = cluster.age(workload.metadata.creation_timestamp).is_some_and(|age| age < PATIENCE)
        && workload.status.conditions.iter().all(|condition| condition.r#type != "ReplicaFailure");
    let (scale_down, failing) = (scaling::to_zero(cluster, workload), chain.failing_calls(None));
    let is_missed = || {
        scaling::is_alone_and_recent(cluster, workload) && !scaling::is_automatic(cluster, workload)
            || failing.iter().any(|call| call.harm() > Some(Harm::Logged))
    };
    let (severity, state, field) = match (workload.kind.as_str(), wanted(workload)) {
        ("Job" | "CronJob", _) => (Severity::Info, "is not running now".into(), "metadata.name"),
        ("DaemonSet", 0) => (Severity::Info, "is meant for no node".into(), "status.desiredNumberScheduled"),
        (_, 0) if is_missed() => (Severity::Critical, "is scaled to zero".into(), "spec.replicas"),
        (_, 0) if !failing.is_empty() => (Severity::Warning, "is scaled to zero".into(), "spec.replicas"),
        (_, 0) => (Severity::Info, "is scaled to zero".into(), "spec.replicas"),
        _ if is_new => (Severity::Info, "is new and has no pods yet".into(), "metadata.creationTimestamp"),
        ("DaemonSet", wanted) => {
            (Severity::Critical, format!("has none of its {wanted} pods"), "status.desiredNumberScheduled")
        }
        (_, wanted) => (
            Severity::Critical,
            format!("wants {} and has {none}", crate::wording::words::count(wanted as usize, "pod")),
            "spec.replicas",
        ),
    };
    let before = scale_down.as_ref().and_then(|down| down.from).unwrap_or(1);
    let fix = match workload.spec.replicas {
        Some(0) => Fix::run(
            "If it should be serving, scale it up.",
            format!("{} --replicas={before}", kubectl("scale", &owner)),
        ),
        _ => Fix::run(format!("Its conditions and events say why {why}."), kubectl("describe", &owner)),
    };
    let scaled = workload.metadata.writer_of("replicas").filter(|_| workload.spec.replicas == Some(0));
    let has_endpoint = checks::has_ready_endpoint(&chain.service.subject());
    let verify = match workload.spec.replicas {
        Some(0) => format!("{} && {has_endpoint}", checks::recovery(&owner)),
        _ => has_endpoint,
    };
    let finding = chain
        .finding(&CODE, severity, format_args!("has no endpoints: {owner} {state}"))
        .reason((workload.spec.replicas == Some(0)).then_some(Reason::ScaledToZero))
        .since(scale_down.as_ref().and_then(|down| down.time))
        .related([owner.clone()])
        .details("replicas", scaled.map(|(_, write)| format!("0, {}", write.describe())))
        .cite(workload.cite(field))
        .cite_all(scale_down.and_then(|down| down.evidence))
        .cite_all(chain.backends.cite(cluster, chain.service))
        .rule_out([format!("the selector: it matches the pod template of {owner}")])
        .because_of([owner], &[Effect::PodsMissing])
        .fix(fix)
        .verify_instead(verify);
    Some(with_clients(finding, &failing))
}

fn wanted(workload: &Found<Workload>) -> u32 {
    if workload.kind == "DaemonSet" {
        workload.status.desired_number_scheduled
    } else {
        workload.spec.replicas.unwrap_or(1)
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::service::testing::cluster;

    #[test]
    fn is_critical_unless_scaled_to_zero() {
        let severity = |replicas| {
            cluster()
                .deployment("shop/web", "app: web", replicas)
                .service("shop/web", "app: web")
                .finding(super::CODE.id)
                .severity
        };
        assert_eq!([severity(2), severity(0)], [Severity::Critical, Severity::Info]);
    }

    #[test]
    fn is_quiet_when_the_workload_counts_pods_that_were_not_collected() {
        let dump = cluster()
            .deployment("shop/web", "app: web", 2)
            .with("Deployment", "shop/web", "status: {replicas: 2}")
            .service("shop/web", "app: web");
        let analysis = dump.analyze();
        assert!(analysis.findings.iter().all(|finding| finding.code != super::CODE.id));
        assert!(analysis.gaps.iter().any(|gap| gap.about == "pods" && gap.reason.contains("Deployment shop/web")));
    }

    #[test]
    fn a_pasted_row_is_judged_by_its_ready_pods() {
        let tables = |ready: u32| {
            let text = format!(
                "$ kubectl get deployment -n shop -o wide\n\
                 NAME   READY   UP-TO-DATE   AVAILABLE   AGE   CONTAINERS   IMAGES   SELECTOR\n\
                 web    {ready}/2     2            {ready}           28h   app          web:1    app=web\n\
                 $ kubectl get service -n shop -o wide\n\
                 NAME   TYPE        CLUSTER-IP    EXTERNAL-IP   PORT(S)   AGE   SELECTOR\n\
                 web    ClusterIP   10.96.10.11   <none>        80/TCP    28h   app=web\n"
            );
            crate::testing::Dump::new().file("ticket.txt", &text)
        };
        assert!(tables(2).analyze().findings.is_empty());
        let without_pods = "$ kubectl get all -n shop -o wide\n\
            NAME         TYPE        CLUSTER-IP    EXTERNAL-IP   PORT(S)   AGE   SELECTOR\n\
            service/db   ClusterIP   10.96.10.11   <none>        80/TCP    28h   app=db\n\n\
            NAME                  READY   AGE   CONTAINERS   IMAGES\n\
            statefulset.apps/db   1/1     28h   db           db:1\n";
        assert!(crate::testing::Dump::new().file("ticket.txt", without_pods).analyze().findings.is_empty());
        crate::testing::assert_says(&tables(0).finding(super::CODE.id), "wants 2 pods and has none ready");
    }

    fn scaled_down(dump: crate::testing::Dump, name: &str) -> crate::testing::Dump {
        let message = "Scaled down replica set x from 3 to 0";
        dump.deployment(name, &format!("app: {}", &name[5..]), 0).warning(
            "Deployment",
            name,
            "ScalingReplicaSet",
            message,
        )
    }

    #[test]
    fn a_fresh_scale_down_is_a_root_cause_unless_others_went_with_it() {
        let alone = scaled_down(cluster(), "shop/web").service("shop/web", "app: web");
        let finding = alone.finding(super::CODE.id);
        assert_eq!((finding.severity, finding.reason), (Severity::Critical, Some(crate::model::Reason::ScaledToZero)));
        crate::testing::assert_says(&finding, "--replicas=3");
        assert_eq!(scaled_down(alone, "shop/api").finding(super::CODE.id).severity, Severity::Info);
    }

    #[test]
    fn an_old_scale_down_is_the_root_of_clients_that_fail_on_it() {
        let dump = crate::rules::dependency::testing::shop()
            .deployment("shop/mail", "app: mail", 0)
            .service("shop/mail", "app: mail");
        let root = dump.crashed("web", "dial tcp mail:80: connect: connection refused").only_root();
        assert_eq!((root.code, root.severity), (super::CODE.id, Severity::Critical));
    }

    #[test]
    fn a_stateful_sets_event_counts_in_either_case() {
        for verb in ["delete", "Delete"] {
            let message = format!("{verb} Pod db-0 in StatefulSet db successful");
            let spec =
                "spec: {replicas: 0, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}";
            let dump = cluster().service("shop/db", "app: db").with("StatefulSet", "shop/db", spec);
            assert!(
                dump.warning("StatefulSet", "shop/db", "SuccessfulDelete", &message)
                    .finding(super::CODE.id)
                    .is_problem()
            );
        }
    }
}
