//! Gathers one LoadBalancer Service with its events, and tells how long it has waited for an address.

use jiff::Timestamp;

use super::context::LbContext;
use crate::model::{Cluster, Event, Evidence, Found, Pod, Service};

/// Set by the service controller inside every cloud-controller-manager. It outlives the events.
const CLEANUP_FINALIZER: &str = "service.kubernetes.io/load-balancer-cleanup";

pub struct LbService<'a, 's> {
    pub cluster: &'a Cluster<'s>,
    pub context: &'a LbContext<'a, 's>,
    pub service: &'a Found<Service>,
    /// Oldest first.
    pub events: Vec<&'a Found<Event>>,
}

impl<'a, 's> LbService<'a, 's> {
    pub fn new(context: &'a LbContext<'a, 's>, service: &'a Found<Service>) -> Self {
        Self { cluster: context.cluster, context, service, events: context.cluster.events_of(service) }
    }

    pub fn is_pending(&self) -> bool {
        self.service.status.load_balancer.ingress.is_empty()
    }

    pub fn class(&self) -> Option<&'a str> {
        self.service.spec.load_balancer_class.as_deref().filter(|class| !class.is_empty())
    }

    /// `kubectl describe` and tables leave the class out.
    pub fn knows_class(&self) -> bool {
        self.service.knows("spec.loadBalancerClass")
    }

    pub fn annotation(&self, key: &str) -> Option<&'a str> {
        self.service.metadata.annotations.get(key)
    }

    pub fn cite_annotation(&self, key: &str) -> Evidence {
        self.service.cite(format!("metadata.annotations.{key}"))
    }

    pub fn finalizer(&self, prefix: &str) -> Option<Evidence> {
        let index = self.service.metadata.finalizers.iter().position(|finalizer| finalizer.starts_with(prefix))?;
        Some(self.service.cite(format!("metadata.finalizers[{index}]")))
    }

    pub fn last_event(&self, wanted: impl Fn(&Event) -> bool) -> Option<&'a Found<Event>> {
        self.events.iter().rev().find(|event| wanted(event)).copied()
    }

    /// Proof that a cloud-controller-manager, or something built on its service controller, has seen the Service.
    pub fn seen_by_service_controller(&self) -> Option<Evidence> {
        let event = || self.last_event(|event| event.reporter() == "service-controller");
        self.finalizer(CLEANUP_FINALIZER).or_else(|| event().map(Found::cite_text))
    }

    pub fn is_local(&self) -> bool {
        self.service.spec.external_traffic_policy == "Local"
    }

    pub fn ready_pods(&self) -> Vec<&'a Found<Pod>> {
        self.cluster.pods_of_service(self.service).into_iter().filter(|pod| pod.is_ready()).collect()
    }

    /// When it began to wait: its creation, or the edit that made it a LoadBalancer, or the loss of its address.
    pub fn pending_since(&self) -> Option<Timestamp> {
        let meta = &self.service.metadata;
        // A manager's time is that of its last write to any field, so it dates the type only if little else is its.
        let edit = meta.writer_of("type").filter(|(_, write)| !write.fields.spec.contains("selector"));
        let was_fine = self.cluster.earlier.iter().rev().find(|snapshot| {
            let then = crate::model::find(&snapshot.services, "Service", &meta.namespace, &meta.name);
            then.is_some_and(|then| !then.is_load_balancer() || !then.status.load_balancer.ingress.is_empty())
        });
        meta.creation_timestamp
            .max(edit.and_then(|(_, write)| write.time))
            .max(was_fine.and_then(|snapshot| snapshot.at))
    }

    /// Whether it has waited for less than a cloud usually takes.
    pub fn is_young(&self) -> bool {
        self.waited().is_some_and(|age| age < 5 * 60)
    }

    /// Not the opposite of young: `kubectl describe` does not show a Service's age.
    pub fn is_overdue(&self) -> bool {
        !self.is_young() && (self.waited().is_some() || self.service.knows("metadata.creationTimestamp"))
    }

    /// For how many seconds it has waited.
    pub fn waited(&self) -> Option<i64> {
        self.cluster.age(self.pending_since())
    }
}
