//! A deleted object or namespace does not go.

use std::borrow::Cow;
use std::collections::HashMap;

use itertools::Itertools;

use crate::facts::volumes::claim_names;
use crate::mask::pattern;
use crate::model::*;
use crate::rules::pod::commands::remove_finalizer;
use crate::wording::shell::{self, kubectl, kubectl_in, sh};
use crate::wording::words::{brief, some};

pub const CODE: Code = Code {
    id: "object.stuck-deleting",
    effect: Effect::Blocks,
    title: "A deleted object or namespace does not go",
    fires: "An object was deleted over two minutes ago (a Service, an Ingress or a node: ten) and still has a finalizer, \
            or a namespace reports what keeps it from going, or a pasted row shows a namespace as Terminating.",
    quiet: "A deletion that has just begun. Pods have their own code.",
    advice: "Let the finalizer's controller finish. Remove a finalizer by hand only when that controller is gone for good.",
};

/// These wait for a cloud, which is slow.
const SLOW_KINDS: [&str; 3] = ["Service", "Ingress", "Node"];
const SLOW_PATIENCE: i64 = 600;

/// The namespace controller's conditions (pkg/controller/namespace/deletion), the most telling first.
const HOLDS: [(&str, &str); 4] = [
    ("NamespaceDeletionDiscoveryFailure", "an API does not answer, so its contents cannot be listed"),
    ("NamespaceDeletionContentFailure", "some of its contents cannot be deleted"),
    ("NamespaceFinalizersRemaining", "objects in it still have finalizers"),
    ("NamespaceContentRemaining", "objects in it have not gone"),
];

/// By namespace and claim, the names of the pods that use it.
type ClaimUsers<'a> = HashMap<(&'a str, Cow<'a, str>), Vec<&'a str>>;

pub fn check(cluster: &Cluster) -> Vec<Finding> {
    let mut stuck = Vec::new();
    each_list!(cluster.snapshot => |list| for object in list {
        let patience = if SLOW_KINDS.contains(&object.kind.as_str()) { SLOW_PATIENCE } else { PATIENCE };
        if cluster.age(object.meta().deletion_timestamp).is_some_and(|age| age >= patience) && object.kind != "Pod" {
            stuck.push(object.erased());
        }
    });
    let rows = cluster.snapshot.others("Namespace").filter_map(terminating_row);
    if stuck.is_empty() {
        return rows.collect();
    }
    let pods = cluster.pods.iter();
    let users =
        pods.flat_map(|pod| claim_names(pod).map(|claim| ((pod.namespace(), claim), pod.name()))).into_group_map();
    let explained = stuck
        .iter()
        .map(|object| if object.kind == "Namespace" { namespace(cluster, object) } else { held(object, &users) });
    explained.flatten().chain(rows).collect()
}

/// A row of `kubectl get namespaces` has no time of deletion, and nobody pastes it unless the namespace has stayed.
fn terminating_row(namespace: &Found<Other>) -> Option<Finding> {
    if namespace.knows("status.conditions") || namespace.knows("metadata.finalizers") {
        return None;
    }
    namespace.metadata.deletion_timestamp?;
    let subject = namespace.subject();
    let finding =
        undated_finding(&namespace.erased(), "is being deleted, and the input does not show what it waits for")
            .effect(Effect::Unwell)
            .detail("unknown", "since when; a deletion that has just begun needs no action")
            .cite(namespace.cite("status.phase"))
            .fix(Fix::run("Read its conditions, which name what is left in it", kubectl("describe", &subject)))
            .fix(Fix::run(
                "An API that does not answer stops the deletion of every namespace. Look for False under AVAILABLE",
                "kubectl get apiservices".into(),
            ));
    Some(finding)
}

fn finding(object: &AnyObject, cause: &str) -> Finding {
    undated_finding(object, &format!("is stuck being deleted: {cause}")).since(object.meta().deletion_timestamp)
}

fn undated_finding(object: &AnyObject, predicate: &str) -> Finding {
    let subject = object.subject();
    Finding::new(&CODE, Severity::Warning, subject.clone(), format!("{subject} {predicate}"))
        .verify(format!("{} --for=delete --timeout=2m", shell::on_object("wait", object)))
}

fn namespace(cluster: &Cluster, namespace: &AnyObject) -> Option<Finding> {
    let group_pattern = pattern!(r"([a-z0-9.-]+)/(v\w+): ");
    let holds = HOLDS.iter().filter_map(|(kind, cause)| Some((condition(namespace.conditions(), kind)?, cause)));
    let holds = holds.filter(|((_, told), _)| told.is_true()).collect_vec();
    let Some(((_, first), cause)) = holds.first() else { return held(namespace, &ClaimUsers::new()) };
    let apis = group_pattern
        .captures_iter(&first.message)
        .map(|it| Subject::new("APIService", "", &format!("{}.{}", &it[2], &it[1])));
    let apis = apis.collect_vec();
    let fix = match apis.first() {
        Some(api) => {
            Fix::run("Repair that API, or delete its APIService if its server is gone", kubectl("describe", api))
        }
        None => Fix::run(
            "List what is left in it. Taking the namespace's own finalizer away would leave those objects behind",
            format!(
                "kubectl api-resources --verbs=list --namespaced -o name | xargs -n 1 {} get -o name",
                kubectl_in(namespace.name())
            ),
        ),
    };
    let pods = in_namespace(&cluster.pods, namespace.name()).iter().filter(|pod| pod.is_terminating());
    // Pods that take long to end hold a namespace without any finalizer.
    let has_finalizers = holds.iter().any(|((_, told), _)| told.r#type == "NamespaceFinalizersRemaining");
    let is_content = first.r#type == "NamespaceContentRemaining";
    let only_pods = pattern!(r"remaining: pods\. has \d+ resource instances$").is_match(&first.message);
    let cause = if is_content && only_pods { "its pods are still terminating" } else { cause };
    let finding = finding(namespace, cause)
        .reason((has_finalizers || !is_content).then_some(Reason::Finalizer))
        .effect(Effect::Unwell)
        .details("message", holds.iter().map(|((_, told), _)| brief(&told.message)))
        .cite_all(holds.iter().map(|((index, _), _)| namespace.cite(format!("status.conditions[{index}].message"))))
        .related(apis.clone())
        .because_of(apis, &[Effect::ControlPlaneDown])
        .perhaps_because_of(pods.map(|pod| cluster.top_owner(pod)).unique(), &[Effect::PodsFail])
        .fix(fix);
    Some(finding)
}

fn held<'a>(object: &'a AnyObject, users: &ClaimUsers<'a>) -> Option<Finding> {
    let finalizers = &object.meta().finalizers;
    let first = finalizers.first()?;

    let (cause, fixes) = match first.as_str() {
        "kubernetes.io/pvc-protection" => {
            let users = users.get(&(object.namespace(), object.name().into())).into_iter().flatten();
            let advice = "Delete the pods that use it, and it goes with its data. The deletion cannot be undone, so copy out what you need first";
            let users = Some(some(users)).filter(|users| !users.is_empty()).unwrap_or_else(|| "a pod".into());
            (format!("it is still in use by {users}"), vec![Fix::advice(advice)])
        }
        "kubernetes.io/pv-protection" => {
            ("a claim is still bound to it".into(), vec![Fix::advice("Delete its claim, if the data may go")])
        }
        "foregroundDeletion" => (
            "it waits for the objects that it owns".into(),
            vec![Fix::advice("See what holds the objects that it owns")],
        ),
        _ => {
            let patch = remove_finalizer(first);
            let remove = Fix::run(
                "Only if that controller is gone for good, remove the finalizer; what it was to clean up stays behind",
                shell::on_object("patch", object) + &sh!(" --type=json -p {}", patch),
            );
            let wait = Fix::advice(format!("Start the controller that owns {first}, and read its log"));
            (format!("the finalizer {first} has not been taken off"), vec![wait, remove])
        }
    };
    let finding = finding(object, &cause)
        .reason(Reason::Finalizer)
        .value("finalizers", &**finalizers)
        .cite(object.cite("metadata.finalizers[0]"))
        .explains([Subject::new("Namespace", "", object.namespace())], &[Effect::Unwell])
        .fixes(fixes);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dump, assert_says};

    fn deleted(at: &str) -> Dump {
        let metadata = format!("metadata: {{deletionTimestamp: '2026-09-04T{at}Z', finalizers: [example.com/backup]}}");
        Dump::new().with("Bucket", "old/logs", &metadata)
    }

    fn terminating(dump: Dump, kind: &str, message: &str) -> Dump {
        let status = format!("{{conditions: [{{type: {kind}, status: 'True', message: '{message}'}}]}}");
        dump.with(
            "Namespace",
            "old",
            &format!("{{metadata: {{deletionTimestamp: '2026-09-04T11:00:00Z'}}, status: {status}}}"),
        )
    }

    #[test]
    fn the_object_with_the_finalizer_is_the_root_of_its_namespace() {
        let dump = terminating(deleted("11:00:00"), "NamespaceFinalizersRemaining", "Some finalizers are remaining");
        let findings = dump.analyze().findings;
        assert_says(&findings[0], "kubectl -n old patch bucket.example.com/logs --type=json");
        assert_eq!(findings[1].caused_by, [findings[0].id.clone()]);
    }

    #[test]
    fn a_namespace_is_a_symptom_of_the_api_that_does_not_answer() {
        let api = Dump::new().with(
            "APIService",
            "v1beta1.metrics.k8s.io",
            "status: {conditions: [{type: Available, status: 'False'}]}",
        );
        let message =
            "Discovery failed for some groups, 1 failing: metrics.k8s.io/v1beta1: stale GroupVersion discovery";
        let finding = terminating(api, "NamespaceDeletionDiscoveryFailure", message).finding("object.stuck-deleting");
        assert_eq!(finding.caused_by, ["object.api-unavailable:APIService//v1beta1.metrics.k8s.io"]);
    }

    #[test]
    fn pods_that_are_still_terminating_are_no_finalizer() {
        let held_by = |kind, message| terminating(Dump::new(), kind, message).finding("object.stuck-deleting");
        let pods = held_by("NamespaceContentRemaining", "Some resources are remaining: pods. has 2 resource instances");
        assert_says(&pods, "its pods are still terminating");
        assert_eq!(pods.reason, None);
        let finalizers = held_by("NamespaceFinalizersRemaining", "Some finalizers are remaining");
        assert_eq!(finalizers.reason, Some(crate::model::Reason::Finalizer));
    }

    #[test]
    fn a_pasted_row_counts_only_if_it_is_terminating() {
        let pasted = |status: &str| {
            Dump::new()
                .file("ticket.txt", &format!("$ kubectl get ns\nNAME   STATUS        AGE\nold    {status:14}9d\n"))
        };
        assert_says(&pasted("Terminating").finding("object.stuck-deleting"), "does not show what it waits for");
        assert_eq!(pasted("Active").codes(""), [""; 0]);
    }

    #[test]
    fn a_deletion_that_has_just_begun_stays_quiet() {
        assert_eq!(deleted("11:59:30").codes(""), [""; 0]);
    }

    #[test]
    fn names_the_pod_that_holds_a_claim() {
        let held = "metadata: {deletionTimestamp: '2026-09-04T11:00:00Z', finalizers: [kubernetes.io/pvc-protection]}";
        let dump = Dump::new().with("PersistentVolumeClaim", "shop/db-data", held).with(
            "Pod",
            "shop/db",
            "spec: {volumes: [{name: data, ephemeral: {}}]}",
        );
        assert_says(&dump.finding("object.stuck-deleting"), "still in use by db");
    }
}
