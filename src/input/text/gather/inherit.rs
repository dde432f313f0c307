//! A row shows neither an owner nor a spec. This finds the owner by the name, and takes the spec from the owner's
//! template.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::json;

use super::objects::{ObjectKey, Objects, key, key_of, subject_of};
use crate::input::text::names::{self, split_hash};
use crate::input::text::view::{NEW_REPLICA_SET, ObjectView, PackedView, SeenAs};
use crate::model::{Known, Snapshot, Str, find};

const HASH: &str = "pod-template-hash";
const OWNERS: &str = "metadata.ownerReferences";

/// A table shows no owners, but controllers name what they make after themselves.
pub fn owners(objects: &mut Objects, manifests: &Objects, snapshot: &Snapshot) {
    let events = objects.of_kind("Event").iter();
    let in_events: BTreeSet<ObjectKey> = events.map(subject_of).filter(|(kind, ..)| kind != "Pod").collect();
    for kind in ["Pod", "ReplicaSet", "Job"] {
        objects.change_kind(kind, |views, others| {
            views.par_iter_mut().for_each(|view| {
                let exists = |kind: &str, name: &str| {
                    let key = key(kind, &view.namespace, name);
                    others.has(&key)
                        || manifests.has(&key)
                        || in_events.contains(&key)
                        || find(&snapshot.workloads, kind, &view.namespace, name).is_some()
                };
                let shows_owner = view.known.has(OWNERS) || view.body.has(OWNERS);
                let guessed = (!shows_owner).then(|| owner_by_name(view, exists)).flatten();
                let guessed = guessed.map(|(kind, name)| key(kind, "", name));
                set_owner(view, guessed);
            })
        });
    }
}

/// Sets the owner that was guessed, if any, and the label that tells a ReplicaSet's Deployment, which ends its name.
fn set_owner(view: &mut PackedView, guessed: Option<ObjectKey>) {
    let set = match guessed.clone().or_else(|| owner(view)) {
        _ if view.known.has("metadata.labels") => Str::default(),
        Some((kind, _, name)) if kind == "ReplicaSet" => name,
        Some((kind, ..)) if kind == "Deployment" => view.name.clone(),
        _ => Str::default(),
    };
    let hash = split_hash(&set).map(|(_, hash)| hash);
    if guessed.is_none() && hash.is_none() {
        return;
    }
    view.edit(|view| {
        let proof = view.proof();
        view.set(
            OWNERS,
            guessed.map(|(kind, _, name)| proof.of(json!([{"kind": kind, "name": name, "controller": true}]))),
        );
        hash.into_iter().for_each(|hash| view.body.set(&format!("metadata.labels.{HASH}"), proof.of(hash)));
    });
}

fn owner_by_name(view: &PackedView, exists: impl Fn(&str, &str) -> bool) -> Option<(&'static str, &str)> {
    let (stem, suffix) = view.name.rsplit_once('-')?;
    let is_number = suffix.bytes().all(|byte| byte.is_ascii_digit());
    let has_label = |label| view.body.has_label(label);
    let kind = match view.kind.as_str() {
        "ReplicaSet" => split_hash(&view.name).map(|_| "Deployment")?,
        "Job" => (is_number && (suffix.len() >= 8 || exists("CronJob", stem))).then_some("CronJob")?,
        _ if is_number && (exists("StatefulSet", stem) || has_label("statefulset.kubernetes.io/pod-name")) => {
            "StatefulSet"
        }
        _ if is_number && names::is_of_stateful_set(&view.name) => "StatefulSet",
        _ if names::stem_of_pod(&view.name).is_none() => return None,
        _ => {
            let known =
                ["ReplicaSet", "DaemonSet", "Job", "ReplicationController"].into_iter().find(|kind| exists(kind, stem));
            let is_scheduled =
                stem.rsplit_once('-').is_some_and(|(_, minute)| minute.len() == 8 && minute.parse::<u32>().is_ok());
            let by_sign = [
                ("Job", has_label("job-name")),
                ("DaemonSet", has_label("pod-template-generation")),
                ("Job", is_scheduled && !has_label(HASH)),
                ("ReplicaSet", split_hash(stem).is_some()),
                ("DaemonSet", names::is_of_daemon_set(stem)),
            ];
            known.or_else(|| by_sign.into_iter().find(|(_, holds)| *holds).map(|(kind, _)| kind))?
        }
    };
    Some((kind, stem))
}

fn owner(view: &PackedView) -> Option<ObjectKey> {
    let name = Some(view.body.text("metadata.ownerReferences.0.name")).filter(|name| !name.is_empty())?;
    Some(key(view.body.text("metadata.ownerReferences.0.kind"), &view.namespace, name))
}

/// Fills ReplicaSets from their Deployments, and pods from their owners, where the template is the one they were made from.
pub fn templates(objects: &mut Objects, manifests: &Objects) {
    // The pod that each ReplicaSet makes, for those that are only named by their pods.
    let mut of_unshown_sets: BTreeMap<ObjectKey, PackedView> = BTreeMap::new();
    for (deployment, names) in sets_by_deployment(objects, manifests) {
        let Some(parent) = objects.get(&deployment).or(manifests.get(&deployment)).map(PackedView::open) else {
            continue;
        };
        let newest = newest_set(&parent, &names, objects);
        for name in &names {
            let (key, template) = (key("ReplicaSet", &deployment.1, name), made_from(&parent, newest == Some(name)));
            match objects.get_mut(&key) {
                Some(set) if set.seen_as == SeenAs::Whole => {}
                Some(set) => set.edit(|set| set.fill_from(&as_template_of_set(&template))),
                None => drop(of_unshown_sets.insert(key, template.pack())),
            }
        }
    }
    objects.change_kind("Pod", |pods, others| {
        let template_of = |owner: &ObjectKey| match others.get(owner).or(manifests.get(owner)) {
            Some(parent) => Some(made_from(&parent.open(), true)),
            None => of_unshown_sets.get(owner).map(PackedView::open),
        };
        // The pods of one owner are named after it, and so follow each other.
        let mut last = (None, None);
        for pod in pods.iter_mut().filter(|pod| pod.seen_as != SeenAs::Whole) {
            let owner = owner(pod);
            if owner != last.0 {
                last = (owner.clone(), owner.as_ref().and_then(template_of));
            }
            last.1.iter().for_each(|template| pod.edit(|pod| fill_pod(pod, template)));
        }
    });
}

/// The names of each shown Deployment's ReplicaSets, whether they are shown or only named by their pods.
fn sets_by_deployment(objects: &Objects, manifests: &Objects) -> BTreeMap<ObjectKey, BTreeSet<Str>> {
    let mut sets: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let of_pods = objects.of_kind("Pod").iter().filter_map(owner).filter(|(kind, ..)| kind == "ReplicaSet");
    for (_, namespace, name) in objects.of_kind("ReplicaSet").iter().map(key_of).chain(of_pods) {
        let deployment = split_hash(&name).map(|(stem, _)| key("Deployment", &namespace, stem));
        if let Some(deployment) = deployment.filter(|key| objects.has(key) || manifests.has(key)) {
            sets.entry(deployment).or_default().insert(name);
        }
    }
    sets
}

fn newest_set<'a>(deployment: &ObjectView, names: &'a BTreeSet<Str>, objects: &Objects) -> Option<&'a Str> {
    let revision = |view: &ObjectView| {
        view.body.get("metadata.annotations")?.child("deployment.kubernetes.io/revision").map(|it| it.scalar().clone())
    };
    let is_newest = |name: &&Str| {
        let set = objects.get(&key("ReplicaSet", &deployment.namespace, name));
        *name == deployment.body.text(NEW_REPLICA_SET)
            || set.and_then(|set| revision(&set.open())).is_some_and(|own| Some(own) == revision(deployment))
    };
    let names_newest = deployment.body.child(NEW_REPLICA_SET).is_some();
    names.iter().find(is_newest).or(names.first().filter(|_| names.len() == 1 && !names_newest))
}

/// The pod that a workload makes. Of an earlier revision only the selector's labels are sure.
fn made_from(workload: &ObjectView, is_current: bool) -> ObjectView {
    let template = workload.body.get("spec.template").filter(|_| is_current);
    let mut body = workload.body.proof.map();
    let labels = template.and_then(|it| it.get("metadata.labels")).or(workload.body.get("spec.selector.matchLabels"));
    labels.into_iter().for_each(|labels| body.set("metadata.labels", labels.clone()));
    template.and_then(|it| it.child("spec")).into_iter().for_each(|spec| body.set("spec", spec.clone()));
    let known = match is_current {
        true => move_known(&workload.known, "spec.template.", ""),
        false => Known::only([""; 0]),
    };
    ObjectView {
        body,
        known,
        kind: workload.kind.clone(),
        namespace: Str::default(),
        name: Str::default(),
        seen_as: workload.seen_as,
        origin: workload.origin,
        date: None,
    }
}

/// What is known of the labels and the spec below the path `from`, moved to below the path `to`.
fn move_known(known: &Known, from: &str, to: &str) -> Known {
    let [labels, spec] =
        ["metadata.labels", "spec"].map(|field| known.moved(&format!("{from}{field}"), &format!("{to}{field}")));
    labels.union(&spec)
}

fn as_template_of_set(pod: &ObjectView) -> ObjectView {
    let mut body = pod.body.proof.map();
    body.set("spec.template", pod.body.clone());
    ObjectView { body, known: move_known(&pod.known, "", "spec.template."), ..pod.clone() }
}

fn fill_pod(pod: &mut ObjectView, template: &ObjectView) {
    let counted = pod.body.items("status.containerStatuses").len();
    let had_containers = pod.known.has("spec.containers");
    let had_node = pod.known.has("spec.nodeName");
    pod.fill_from(template);
    // The template does not tell the node, which the scheduler sets, or the containers that a webhook adds.
    pod.hides((!had_node).then_some("spec.nodeName"));
    let names: Vec<Str> =
        pod.body.items("spec.containers").iter().map(|container| container.text("name").into()).collect();
    pod.hides((!had_containers && counted > names.len()).then_some("spec.containers"));
    for (declared, statuses) in
        [("spec.containers", "status.containerStatuses"), ("spec.initContainers", "status.initContainerStatuses")]
    {
        let [only] = pod.body.items(declared) else { continue };
        if let (Some(name), [status]) = (only.child("name").cloned(), pod.body.items_mut(statuses))
            && status.text("name").is_empty()
        {
            status.set("name", name);
        }
    }
}
