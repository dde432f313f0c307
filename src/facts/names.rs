//! Finds the object that a wrong name was probably meant for.

use crate::model::kinds::ROLLING;
use crate::model::{Cluster, Found, Resource, Subject, Workload, in_namespace, similar};

/// In a large namespace, only this many objects on each side of the name are compared.
const WINDOW: usize = 500;

/// The objects of a namespace that sort near a name.
pub fn nearby<'a, T: Resource>(list: &'a [Found<T>], namespace: &str, name: &str) -> &'a [Found<T>] {
    let all = in_namespace(list, namespace);
    let at = all.partition_point(|object| object.name() < name);
    &all[at.saturating_sub(WINDOW)..all.len().min(at + WINDOW)]
}

pub fn near_miss<'a, T: Resource>(
    list: &'a [Found<T>],
    kind: &str,
    namespace: &str,
    name: &str,
) -> Option<&'a Found<T>> {
    let alike =
        nearby(list, namespace, name).iter().filter(|it| it.kind == kind && similar::is_near_miss(name, it.name()));
    alike.min_by_key(|it| strsim::osa_distance(it.name(), name))
}

/// The workload that has a Service's name.
pub fn namesake<'a>(cluster: &Cluster<'a>, namespace: &str, name: &str) -> Option<&'a Found<Workload>> {
    ROLLING.iter().find_map(|kind| cluster.workload(&Subject::new(kind, namespace, name)))
}
