//! Builds clusters for the family's tests. The Service under test is `web/site`.

use crate::model::Finding;
pub use crate::model::{Confidence, Severity};
pub use crate::testing::{Dump, assert_says};

pub const YOUNG: &str = "metadata: {creationTimestamp: '2026-09-04T11:58:00Z'}";
pub const SEEN: &str = "metadata: {finalizers: [service.kubernetes.io/load-balancer-cleanup]}";
pub const NOT_READY: &str = "status: {conditions: [{type: Ready, status: 'False'}]}";
pub const EXCLUDED: &str = "metadata: {labels: {node.kubernetes.io/exclude-from-external-load-balancers: ''}}";

pub fn bare_metal() -> Dump {
    Dump::new().node("").collected(&["Pod", "Event"])
}

pub fn cloud(provider_id: &str, version: &str) -> Dump {
    let labels = "{topology.kubernetes.io/region: r1, topology.kubernetes.io/zone: r1-a}";
    bare_metal().node(&format!(
        "{{metadata: {{labels: {labels}}}, spec: {{providerID: '{provider_id}'}}, status: {{nodeInfo: {{kubeletVersion: {version}}}}}}}"
    ))
}

pub fn gke() -> Dump {
    cloud("gce://shop-prod/r1-a/a", "v1.34.1-gke.100")
}

pub fn eks() -> Dump {
    cloud("aws:///r1-a/i-0a", "v1.34.1-eks-abc")
}

pub fn k3s() -> Dump {
    bare_metal().node("{spec: {providerID: 'k3s://a'}, status: {nodeInfo: {kubeletVersion: v1.34.1+k3s1}}}")
}

/// MetalLB with an advertisement for every pool, and no pool.
pub fn metallb() -> Dump {
    bare_metal().metallb("v0.14.9").with("L2Advertisement", "metallb-system/all", "spec: {}")
}

impl Dump {
    pub fn node(self, fields: &str) -> Self {
        self.with("Node", "a", "status: {addresses: [{type: InternalIP, address: 10.0.0.1}]}").more("Node", "a", fields)
    }

    fn more(self, kind: &str, name: &str, fields: &str) -> Self {
        if fields.is_empty() { self } else { self.with(kind, name, fields) }
    }

    fn balancer(self, name: &str) -> Self {
        let spec = "spec: {type: LoadBalancer, clusterIP: 10.96.0.9, ports: [{port: 80, nodePort: 30080}]}";
        self.with("Service", name, spec)
    }

    /// Adds `web/site` without an address, or changes it.
    pub fn pending(self, fields: &str) -> Self {
        self.balancer("web/site").more("Service", "web/site", fields)
    }

    pub fn served(self, name: &str, address: &str) -> Self {
        let name = format!("web/{name}");
        let status = format!("status: {{loadBalancer: {{ingress: [{{ip: '{address}'}}]}}}}");
        self.balancer(&name).with("Service", &name, &status)
    }

    pub fn annotated(self, name: &str, annotations: &str) -> Self {
        self.with("Service", &format!("web/{name}"), &format!("metadata: {{annotations: {{{annotations}}}}}"))
    }

    /// A ready pod with one container, whose other fields are `fields`.
    pub fn running(self, name: &str, image: &str, fields: &str) -> Self {
        let spec = format!("{{nodeName: a, containers: [{{name: main, image: '{image}', {fields}}}]}}");
        self.with(
            "Pod",
            name,
            &format!("{{spec: {spec}, status: {{phase: Running, conditions: [{{type: Ready, status: 'True'}}]}}}}"),
        )
    }

    pub fn metallb(self, version: &str) -> Self {
        self.running("metallb-system/controller", &format!("quay.io/metallb/controller:{version}"), "")
            .running("metallb-system/speaker", &format!("quay.io/metallb/speaker:{version}"), "")
            .collected(&["IPAddressPool", "L2Advertisement", "BGPAdvertisement", "ConfigMap"])
    }

    pub fn pool(self, name: &str, spec: &str) -> Self {
        self.with("IPAddressPool", &format!("metallb-system/{name}"), &format!("spec: {{{spec}}}"))
    }

    pub fn failing(self, message: &str) -> Self {
        let message = format!("Error syncing load balancer: failed to ensure load balancer: {message}");
        self.warning("Service", "web/site", "SyncLoadBalancerFailed", &message)
    }

    /// A Normal event on `web/site`, at a time of day such as `11:59:30`.
    pub fn noted(self, reason: &str, message: &str, time: &str) -> Self {
        let about = "{kind: Service, namespace: web, name: site}";
        let fields = format!(
            "{{type: Normal, reason: {reason}, message: '{message}', involvedObject: {about}, lastTimestamp: '2026-09-04T{time}Z'}}"
        );
        self.with("Event", &format!("web/site.{reason}"), &fields)
    }

    /// The family's only finding.
    #[track_caller]
    pub fn lb(&self) -> Finding {
        let codes = self.codes("lb.");
        assert_eq!(codes.len(), 1, "{codes:?}");
        self.finding(codes[0])
    }

    /// Asserts the code of the family's only finding, and some of its words.
    #[track_caller]
    pub fn assert_lb(&self, code: &str, phrases: &[&str]) -> Finding {
        let finding = self.lb();
        assert_eq!(finding.code, format!("lb.{code}"), "{finding:#?}");
        for phrase in phrases {
            assert_says(&finding, phrase);
        }
        finding
    }

    #[track_caller]
    pub fn assert_quiet(&self) {
        assert_eq!(self.codes("lb."), [""; 0]);
    }
}

/// Asserts the code that a provider's message comes to, and a part of the summary.
#[track_caller]
pub fn assert_reads(message: &str, code: &str, named: &str) {
    let finding = Dump::new().pending("").failing(message).assert_lb(code, &[]);
    assert!(finding.summary.contains(named), "{}", finding.summary);
}
