//! Printed Endpoints lack the names of their pods, and old descriptions of pods lack the names of their ports. Each is
//! filled in from the other.

use foldhash::HashMap;
use serde_json::json;

use super::objects::{Objects, key};
use crate::input::text::view::{ObjectView, PackedView, SeenAs};

/// By namespace and address. Pods on the host's network share an address, which then names none of them.
type PodsByAddress<'a> = HashMap<(&'a str, &'a str), Option<&'a PackedView>>;

/// Endpoints are printed as bare addresses, and the pods say whose they are.
pub fn name_targets(objects: &mut Objects) {
    objects.change_kind("Endpoints", |endpoints, others| {
        let mut pods = PodsByAddress::default();
        for pod in others.of_kind("Pod") {
            if !matches!(pod.body.text("status.phase"), "Succeeded" | "Failed") {
                let address = (pod.namespace.as_str(), pod.body.text("status.podIP"));
                pods.entry(address).and_modify(|shared| *shared = None).or_insert(Some(pod));
            }
        }
        for view in endpoints.iter_mut().filter(|view| view.seen_as != SeenAs::Whole) {
            view.edit(|view| name_addresses(view, &pods));
        }
    });
}

fn name_addresses(view: &mut ObjectView, pods: &PodsByAddress) {
    let mut is_named = true;
    for subset in view.body.items_mut("subsets") {
        for list in ["addresses", "notReadyAddresses"] {
            for address in subset.items_mut(list) {
                let Some(pod) = pods.get(&(view.namespace.as_str(), address.text("ip"))).copied().flatten() else {
                    is_named = false;
                    continue;
                };
                let target = json!({"kind": "Pod", "namespace": pod.namespace, "name": pod.name});
                address.set("nodeName", address.proof.of(pod.body.text("spec.nodeName")));
                address.set("targetRef", address.proof.of(target));
            }
        }
    }
    if !is_named {
        view.hides(["subsets.addresses.targetRef", "subsets.notReadyAddresses.targetRef"]);
    }
}

/// Older releases print no names of container ports. The number that a Service's named target resolved to tells one.
pub fn name_ports(objects: &mut Objects) {
    let mut named = Vec::new();
    for endpoints in objects.of_kind("Endpoints") {
        let Some(service) = objects.get(&key("Service", &endpoints.namespace, &endpoints.name)) else { continue };
        let (endpoints, service) = (endpoints.open(), service.open());
        for subset in endpoints.body.items("subsets") {
            for port in subset.items("ports") {
                let own = service
                    .body
                    .items("spec.ports")
                    .iter()
                    .find(|own| own.child("name").is_some() && own.value("name") == port.value("name"));
                let Some(name) =
                    own.and_then(|own| own.child("targetPort")).filter(|target| target.scalar().is_string())
                else {
                    continue;
                };
                let pods = subset
                    .items("addresses")
                    .iter()
                    .map(|address| key("Pod", &endpoints.namespace, address.text("targetRef.name")));
                named.extend(pods.map(|pod| (pod, port.value("port").clone(), name.clone())));
            }
        }
    }
    for (pod, number, name) in named {
        let Some(pod) = objects.get_mut(&pod) else { continue };
        pod.edit(|pod| {
            for port in pod.body.items_mut("spec.containers").iter_mut().flat_map(|it| it.items_mut("ports")) {
                if *port.value("containerPort") == number && port.child("name").is_none() {
                    port.set("name", name.clone());
                }
            }
        });
    }
}
