//! Builds what the family's findings share: their opening, their commands, and the roots of causes that stop several
//! Services.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::facts::lb::{ControllerInfo, LbService, node_address};
use crate::model::{Code, Detail, Finding, Fix, ServicePort, Severity, Subject};
use crate::wording::shell;
use crate::wording::words::{capitalized, some};
use crate::wording::yaml;

impl LbService<'_, '_> {
    pub fn address(&self) -> Option<String> {
        let ingress = &self.service.status.load_balancer.ingress;
        (!ingress.is_empty()).then(|| some(ingress.iter().map(|ingress| ingress.address())))
    }

    /// A critical finding whose summary ends in `cause`.
    pub fn finding(&self, code: &'static Code, cause: impl AsRef<str>) -> Finding {
        let state = self.address().map_or("has no address".into(), |address| format!("cannot be reached at {address}"));
        self.stating(code, Severity::Critical, format!("{state}: {}", cause.as_ref()))
    }

    /// A finding whose summary is the Service's name and `predicate`.
    pub fn stating(&self, code: &'static Code, severity: Severity, predicate: impl AsRef<str>) -> Finding {
        let subject = self.service.subject();
        Finding::new(code, severity, subject.clone(), format!("{subject} {}", predicate.as_ref()))
    }

    /// The Service's finding for a fault outside it. It has all that `root` has, which is reported once for all the
    /// Services that it stops.
    pub fn stopped_by(&self, code: &'static Code, root: Finding, cause: impl AsRef<str>) -> Finding {
        let Finding { id, subject, summary, .. } = self.finding(code, cause);
        let related = (root.subject.kind != "Cluster").then(|| root.subject.clone());
        Finding { id, subject, summary, ..root.clone() }.related(related).shares_cause(root)
    }

    /// As [`Self::stopped_by`], where the root's summary is the cause itself.
    pub fn sharing(
        &self,
        code: &'static Code,
        subject: Subject,
        cause: &str,
        fill: impl FnOnce(Finding) -> Finding,
    ) -> Finding {
        self.stopped_by(code, fill(root(code, subject, capitalized(cause))), cause)
    }

    /// The workload that runs a controller, or the cluster if it is out of sight.
    pub fn owner_of(&self, controller: &ControllerInfo) -> Subject {
        controller.install.as_ref().map_or_else(|| self.cluster.subject(), |install| install.owner.clone())
    }

    pub fn kubectl(&self, verb: &'static str) -> String {
        shell::kubectl(verb, &self.service.subject())
    }

    pub fn patch(&self, patch: Value) -> String {
        shell::patch(&self.service.subject(), "merge", &patch)
    }

    pub fn annotate(&self, pairs: &[(&str, &str)]) -> String {
        let words = pairs.iter().map(|(key, value)| shell::word(&format!("{key}={value}"))).join(" ");
        format!("{} --overwrite {words}", self.kubectl("annotate"))
    }

    /// Gives the Service another class, or none. The field can change only together with the type.
    pub fn reclass(&self, class: Option<&str>, controller: &str) -> Fix {
        let change = class.map_or("Remove the class".into(), |class| format!("Set the class {class}"));
        let away = self.patch(json!({"spec": {"type": "NodePort", "loadBalancerClass": null}}));
        let back = self.patch(json!({"spec": {"type": "LoadBalancer", "loadBalancerClass": class}}));
        let text =
            format!("{change} so that {controller} takes it. The field is immutable, so go through NodePort and back");
        Fix::run(text, format!("{away} && {back}"))
    }

    /// The port to name in an example. A gateway often lists its status port first.
    pub fn main_port(&self, fits: impl Fn(&ServicePort) -> bool) -> Option<&ServicePort> {
        self.service.spec.ports.iter().filter(|port| fits(port)).min_by_key(|port| ![80, 443].contains(&port.port))
    }

    /// The NodePort, which works without a load balancer. None if no pod is ready behind it.
    pub fn stopgap(&self) -> Option<Fix> {
        let port = self.main_port(|port| port.node_port > 0)?;
        let ready = self.ready_pods();
        if ready.is_empty()
            && self.service.selects_pods()
            && self.cluster.coverage.is_complete("Pod", self.service.namespace())
        {
            return None;
        }
        let node = match self.is_local() {
            true => self.cluster.node(&ready.first()?.spec.node_name)?,
            false => self.context.nodes_up.first()?,
        };
        let (address, reach) = match node_address(node, "ExternalIP") {
            Some(address) => (address, "where the firewall admits it"),
            None => (node_address(node, "InternalIP")?, "from the nodes' network"),
        };
        let host = if address.contains(':') { format!("[{address}]") } else { address.into() };
        let (node, port, node_port) = (node.name(), port.port, port.node_port);
        Some(Fix::advice(format!(
            "Until then, use the NodePort: {host}:{node_port} (node {node}) leads to port {port}, {reach}"
        )))
    }
}

pub fn root(code: &'static Code, subject: Subject, summary: impl Into<String>) -> Finding {
    Finding::new(code, Severity::Critical, subject, summary)
}

/// Says who serves the Service, and how that is known.
pub fn name_controller(controller: &ControllerInfo, mut finding: Finding) -> Finding {
    finding.shared_cause = finding.shared_cause.map(|root| Box::new(name_controller(controller, *root)));
    finding.details.insert(0, Detail { label: "served by", text: controller.to_string() });
    let proof = controller.proof.clone().filter(|proof| !finding.evidence.contains(proof));
    let owner = controller.install.as_ref().map(|install| install.owner.clone());
    let owner = owner.filter(|owner| *owner != finding.subject && !finding.related.contains(owner));
    finding.cite_all(proof).value("controller", &controller.name).related(owner)
}

/// A command that applies objects. The quoted delimiter keeps the shell from reading anything in them.
pub fn apply(objects: &[Value]) -> String {
    format!("kubectl apply -f - <<'EOF'\n{}EOF", objects.iter().map(yaml::document).join("---\n"))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    const POD: &str =
        "{metadata: {labels: {app: site}}, spec: {nodeName: b}, status: {conditions: [{type: Ready, status: 'True'}]}}";

    #[test]
    fn the_stopgap_names_a_node_that_will_answer() {
        let dump = bare_metal().with("Node", "b", "status: {addresses: [{type: InternalIP, address: 10.0.0.2}]}");
        let dump = dump.pending("spec: {selector: {app: site}}");
        assert!(!format!("{:?}", dump.lb().fix).contains("NodePort:"), "no pod is behind it");
        let dump = dump.with("Pod", "web/site-1", POD);
        assert_says(&dump.lb(), "10.0.0.1:30080 (node a) leads to port 80");
        assert_says(&dump.pending("spec: {externalTrafficPolicy: Local}").lb(), "10.0.0.2:30080 (node b)");
    }
}
