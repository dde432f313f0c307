//! People often paste a few lines of a container's YAML beside a failing pod, without saying whose they are.
//!
//! They are used only where there is no doubt: one such piece, one failing workload, and one container in its pods.
//! The piece may be cut anywhere, so it never proves that a field is absent.

use itertools::Itertools;

use super::hints::is_failing;
use super::objects::Objects;
use crate::input::text::names::stem_of_pod;
use crate::input::text::view::{ObjectView, PackedView, SeenAs};
use crate::model::{Content, Known, Packed, Shown, Str};

const CONTAINERS: &str = "spec.containers";

pub fn add_to_failing_pods(objects: &mut Objects, containers: &[Packed]) {
    let [container] = containers else { return };
    let container = container.unpack();
    let pods = objects.of_kind_mut("Pod").iter_mut().filter(|pod| is_failing(&pod.open())).collect_vec();
    let family =
        |pod: &&mut PackedView| (pod.namespace.clone(), Str::from(stem_of_pod(&pod.name).unwrap_or(&pod.name)));
    if pods.iter().map(family).all_equal() {
        pods.into_iter().for_each(|pod| pod.edit(|pod| fill(pod, container.clone())));
    }
}

fn fill(pod: &mut ObjectView, mut container: Shown) {
    let [status] = pod.body.items("status.containerStatuses") else { return };
    let known = pod.body.items(CONTAINERS).first().unwrap_or(status);
    let differs =
        |key| !known.text(key).is_empty() && !container.text(key).is_empty() && known.text(key) != container.text(key);
    if differs("name") || differs("image") || pod.body.items(CONTAINERS).len() > 1 {
        return;
    }
    if container.text("name").is_empty() {
        container.set("name", container.proof.of(known.text("name")));
    }
    if let ([status], Some(name)) = (pod.body.items_mut("status.containerStatuses"), container.child("name")) {
        status.set("name", status.child("name").filter(|_| !status.text("name").is_empty()).unwrap_or(name).clone());
    }
    let mut shown = Vec::new();
    scalar_paths(&container, CONTAINERS, &mut shown);
    let mut body = container.proof.map();
    body.push(CONTAINERS, container);
    pod.fill_from(&ObjectView { body, known: Known::only(shown), seen_as: SeenAs::Mention, ..pod.clone() });
}

/// Lists are left out, since they may have been cut.
fn scalar_paths(field: &Shown, path: &str, paths: &mut Vec<String>) {
    match &field.content {
        Content::Scalar(value) if *value != "" => paths.push(path.into()),
        _ => field.fields().iter().for_each(|(key, child)| scalar_paths(child, &format!("{path}.{key}"), paths)),
    }
}
