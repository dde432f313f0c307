//! A manifest changes the selector of a workload that exists.

use itertools::Itertools;

use crate::model::{Cluster, Code, Effect, Finding, Fix, Found, Selector, Subject, Workload};
use crate::rules::checks::recovery;
use crate::rules::manifest::{FILE, SELECTING, refused};
use crate::wording::shell::{kubectl, kubectl_in, sh, word};

pub const CODE: Code = Code {
    id: "workload.selector-immutable",
    effect: Effect::Refused,
    title: "A manifest changes a live workload's selector",
    fires: "The selector differs from the live one, even if only in form, or a saved error says `field is immutable`. \
            For a StatefulSet the API server does not name the field, so from its error alone this is only possible.",
    quiet: "New labels on the template alone, labels in another order, and a ReplicationController, whose selector can change.",
    advice: "Keep the selector if you can. Otherwise delete the workload with --cascade=orphan, apply, wait until it is \
             ready, delete the ReplicaSet that was left without an owner, and change the Service last.",
};

pub const CAUSE: &str = "it changes the selector, which is immutable";

pub fn check(workload: &Found<Workload>, live: &Cluster) -> Option<Finding> {
    let is_fixed = SELECTING.contains(&workload.kind.as_str()) || workload.spec.manual_selector;
    let existing = live.workload(&workload.subject()).filter(|existing| is_fixed && !live.is_manifest(existing))?;
    let (old, new) = (existing.spec.selector.as_ref()?, workload.spec.selector.as_ref()?);
    if old == new {
        return None;
    }
    let differing = |ours: &Selector, theirs: &Selector| {
        let label = ours.match_labels.iter().find(|(key, value)| theirs.match_labels.get(key) != Some(value));
        label.map_or("spec.selector".into(), |(key, _)| format!("spec.selector.matchLabels.{key}"))
    };
    let is_reworded =
        old.clauses().map(|it| it.to_string()).sorted().eq(new.clauses().map(|it| it.to_string()).sorted());
    let note = "the API server says only that updates to a StatefulSet's spec are forbidden";
    let finding = refused(&CODE, workload.subject(), CAUSE)
        .detail("live", old.to_string())
        .detail(
            "manifest",
            format!("{new}{}", if is_reworded { ", which means the same but is written otherwise" } else { "" }),
        )
        .details("note", (workload.kind == "StatefulSet").then(|| note.into()))
        .cite(workload.cite(differing(new, old)))
        .cite(existing.cite(differing(old, new)))
        .fixes(fixes(&workload.subject(), Some(new), live));
    Some(finding)
}

/// The ways out, as exact as the evidence allows.
pub fn fixes(subject: &Subject, new: Option<&Selector>, live: &Cluster) -> Vec<Fix> {
    let existing = live.workload(subject);
    let old = existing.and_then(|existing| existing.spec.selector.as_ref());
    let keep = Fix::advice(format!(
        "Keep the live selector{}. Labels can be added to the pod template without adding them there",
        old.map(|old| format!(", {old}")).unwrap_or_default()
    ));
    let kubectl_here = kubectl_in(subject.namespace());
    let apply = format!("{kubectl_here} apply -f {FILE}");
    if subject.kind == "Job" {
        let replace = format!("{} && {apply}", kubectl("delete", subject));
        return vec![keep, Fix::run("Or delete the Job, which stops its pods, and create it again", replace)];
    }
    let orphan = Fix::run(
        "Or replace it without downtime. Delete it and leave its pods running",
        format!("{} --cascade=orphan", kubectl("delete", subject)),
    );
    let create = Fix::run(
        "Take any Service change out of the file, apply the workload, and wait until it is ready",
        format!("{apply} && {}", recovery(subject)),
    );
    let last =
        Fix::advice("Change the Service's selector last. Until then, keep the labels that it selects on the template");
    if subject.kind == "Deployment" {
        return vec![keep, orphan, create, leftovers(subject, new, live), last];
    }
    let is_adopted = existing.zip(new).is_some_and(|(existing, new)| new.matches(existing.pod_labels()));
    let labels = new.filter(|new| new.match_expressions.is_empty()).map_or("FILL_IN_NEW_LABELS".into(), |new| {
        new.match_labels.iter().map(|(key, value)| word(&format!("{key}={value}"))).join(" ")
    });
    let pods = sh!("label pods --overwrite -l {}", old.map_or("FILL_IN_OLD_SELECTOR".into(), Selector::to_string));
    let relabel = Fix::run(
        "Give its pods the new labels, so that they are adopted and not left beside the new ones or in their way",
        format!("{kubectl_here} {pods} -- {labels}"),
    );
    [Some(keep), Some(orphan), (!is_adopted).then_some(relabel), Some(create), Some(last)]
        .into_iter()
        .flatten()
        .collect()
}

/// A ReplicaSet that the new selector matches is adopted, and must not be deleted.
fn leftovers(subject: &Subject, new: Option<&Selector>, live: &Cluster) -> Fix {
    let existing = live.workload(subject);
    let sets = existing.map(|existing| live.children_of(existing)).unwrap_or_default();
    let left = sets.iter().filter(|set| new.is_some_and(|new| !new.matches(set.labels())));
    let names = left.map(|set| word(&set.subject().kubectl_name())).join(" ");
    let kubectl_here = kubectl_in(subject.namespace());
    if !names.is_empty() {
        Fix::run("Delete the old ReplicaSets, which nothing owns now", format!("{kubectl_here} delete {names}"))
    } else if existing.zip(new).is_some_and(|(existing, new)| new.matches(existing.pod_labels())) {
        Fix::advice("Delete no ReplicaSet: the new selector matches the old one, so it is adopted")
    } else {
        Fix::run(
            "Delete the old ReplicaSet if it was left without an owner. To find it",
            format!(
                "{kubectl_here} get replicasets -o 'custom-columns=NAME:.metadata.name,OWNER:.metadata.ownerReferences[0].name'"
            ),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::manifest::testing::*;
    use crate::rules::pod::fixtures::{POD, READY, web};
    use crate::testing::{Dump, assert_says};

    fn running(labels: &str) -> Dump {
        web("").with("Pod", POD, READY).with("ReplicaSet", "shop/web-2", &format!("metadata: {{labels: {{{labels}}}}}"))
    }

    #[test]
    fn deletes_only_a_replica_set_that_is_not_adopted() {
        let longer = [deployment("app: web, tier: front", "app: web, tier: front")];
        let left = running("app: web").applying(&longer).finding(super::CODE.id);
        assert_says(&left, "kubectl -n shop delete deployment/web --cascade=orphan");
        assert_says(&left, "kubectl -n shop delete replicaset/web-2");
        let labelled = "spec: {template: {metadata: {labels: {tier: front}}}}";
        let adopted = running("app: web, tier: front").with("Deployment", "shop/web", labelled).applying(&longer);
        assert_says(&adopted.finding(super::CODE.id), "Delete no ReplicaSet");
    }

    #[test]
    fn the_form_counts_and_the_template_does_not() {
        let reworded =
            workload("Deployment", "{matchExpressions: [{key: app, operator: In, values: [web]}]}", "app: web");
        assert_says(&running("app: web").applying(&[reworded]).finding(super::CODE.id), "means the same");
        let relabelled = running("app: web").applying(&[deployment("app: web", "app: web, tier: front")]);
        assert_eq!(relabelled.codes("workload."), [""; 0]);
    }
}
