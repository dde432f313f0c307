//! Guesses which server a message is about when it names only the product, as many database drivers do.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use crate::facts::Facts;
use crate::facts::logs::{Complaint, Product};
use crate::model::{Found, Pod, Service, Subject, in_namespace};

/// With more servers than this in a namespace, a guess is worth nothing.
const MOST: usize = 16;
/// The Service through which a replicated store takes writes.
const WRITERS: [&str; 4] = ["leader", "primary", "master", "rw"];

#[derive(Clone)]
struct ProductServer<'a> {
    owner: Subject,
    service: &'a Found<Service>,
    pods: Vec<&'a Found<Pod>>,
}

#[derive(Default)]
pub struct Servers<'a>(HashMap<(&'a str, Product), Vec<ProductServer<'a>>>);

impl<'a> Servers<'a> {
    /// The Services of the product's servers beside a client, the likeliest first.
    pub fn ranked(
        &mut self,
        facts: &Facts<'a>,
        client: &'a Found<Pod>,
        complaint: &Complaint,
    ) -> Vec<&'a Found<Service>> {
        let Some(product) = complaint.product else { return Vec::new() };
        let servers =
            self.0.entry((client.namespace(), product)).or_insert_with(|| find(facts, client.namespace(), product));
        let name = facts.top_owner(client).name;
        let likelihood = |server: &&ProductServer| {
            let logs = server.pods.iter().flat_map(|pod| facts.logs_of_pod(pod));
            let agrees = logs
                .flat_map(|log| facts.ongoing(log))
                .any(|own| own.sign == complaint.sign && !own.sign.is_unreachable());
            let shared = server.owner.name.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
            let is_down = complaint.sign.is_unreachable() && server.pods.iter().all(|pod| !pod.is_ready());
            Reverse((agrees, !is_for_another(facts, &server.owner, &name), shared, is_down))
        };
        servers.iter().sorted_by_cached_key(likelihood).map(|server| server.service).collect()
    }
}

fn find<'a>(facts: &Facts<'a>, namespace: &str, product: Product) -> Vec<ProductServer<'a>> {
    let services = in_namespace(&facts.snapshot.services, namespace).iter();
    let services = services.filter(|service| {
        service.spec.ports.iter().any(|port| port.port == product.port())
            || Product::named_in(service.name()) == Some(product)
    });
    let servers = services.filter_map(|service| {
        let pods = facts.pods_of_service(service);

        let is_server = pods.iter().any(|pod| product.runs_in_pod(pod))
            || service.spec.ports.iter().any(|port| port.port == product.port());
        let owner = pods.first().map_or_else(|| service.subject(), |pod| facts.top_owner(pod));
        is_server.then_some(ProductServer { owner, service, pods })
    });
    let is_writer = |server: &ProductServer| server.service.name().split('-').any(|word| WRITERS.contains(&word));
    let best_first =
        servers.sorted_by_key(|it| (!is_writer(it), it.service.name() != it.owner.name, it.service.is_headless()));
    Some(best_first.unique_by(|server| server.owner.clone()).collect_vec())
        .filter(|all| all.len() <= MOST)
        .unwrap_or_default()
}

/// Whether a server is named after another workload than the client, as `wiki-db` and `wikidb` are after `wiki`.
fn is_for_another(facts: &Facts, server: &Subject, client: &str) -> bool {
    let stems =
        (3..server.name.len()).filter_map(|end| server.name.get(..end)).filter(|stem| !client.starts_with(stem));
    let mut workloads = stems.cartesian_product(["Deployment", "StatefulSet"]);
    workloads.any(|(stem, kind)| facts.workload(&Subject::new(kind, server.namespace(), stem)).is_some())
}
