//! Works out why the ServiceLB of k3s or RKE2 does not serve a Service.

use foldhash::HashSet;
use itertools::Itertools;

use super::diagnose::Diagnose;
use crate::facts::lb::service_lb::{HostPorts, ServiceLb, served};
use crate::facts::lb::{Install, LbService};
use crate::model::{Confidence, Effect, Finding, Fix, Found, Pod, Reason, Subject, Workload, condition};
use crate::rules::Verdict;
use crate::rules::lb::host_port_conflict::{self, PortHolder};
use crate::rules::lb::{controller_unhealthy, no_eligible_nodes, no_local_endpoints};
use crate::wording::shell::sh;
use crate::wording::words::brief;

const NO_FREE_PORTS: &str = "free ports";

fn port_conflict(lb: &LbService, bindings: &HostPorts, pods: &[&Found<Pod>]) -> Option<Finding> {
    if pods.iter().any(|pod| !pod.spec.node_name.is_empty()) {
        return None;
    }
    let (mut holders, mut busy_nodes) = (Vec::new(), HashSet::default());
    for (index, port) in lb.service.spec.ports.iter().enumerate() {
        let binders = bindings.get(&(port.port, port.protocol.0.as_str())).map_or(&[][..], Vec::as_slice);
        busy_nodes.extend(binders.iter().map(|(pod, _)| pod.spec.node_name.as_str()));
        let named = binders.iter().map(|(pod, field)| {
            let service = served(pod, pod.labels()).map(|(namespace, name)| Subject::new("Service", namespace, name));
            PortHolder { index, subject: service.unwrap_or_else(|| lb.cluster.top_owner(pod)), proof: pod.cite(field) }
        });
        holders.extend(named.unique_by(|holder| holder.subject.clone()));
    }
    let said = pods.iter().find_map(|pod| {
        let (index, scheduled) = condition(&pod.status.conditions, "PodScheduled")?;
        let proof = pod.cite(format!("status.conditions[{index}].message")).containing(NO_FREE_PORTS);
        scheduled.message.contains(NO_FREE_PORTS).then(|| (brief(&scheduled.message), proof))
    });
    let is_blocked = !pods.is_empty() && busy_nodes.len() >= pods.len();
    if said.is_none() && !is_blocked {
        return None;
    }
    let (said, proof) = said.unzip();
    let finding = host_port_conflict::finding(lb, &holders).details("scheduler", said).cite_all(proof);
    Some(finding.explains(pods.first().map(|pod| lb.cluster.top_owner(pod)), &[Effect::PodsFail]))
}

/// Without the svclb pods, an equal port on a Service that has its address tells the same.
fn port_conflict_by_services(lb: &LbService) -> Option<Finding> {
    let others = lb.context.holders.values().flatten().filter(|other| other.spec.load_balancer_class.is_none());
    let holders = host_port_conflict::among_services(lb, others.copied());
    (!holders.is_empty()).then(|| host_port_conflict::finding(lb, &holders).confidence(Confidence::Likely))
}

fn no_nodes(lb: &LbService, set: &Found<Workload>) -> Option<Finding> {
    let selector = &set.template().spec.node_selector;
    let nodes = lb.context.nodes();
    if selector.is_empty() || nodes.is_empty() || nodes.iter().any(|node| selector.within(node.labels())) {
        return None;
    }
    let labels = selector.iter().map(|(key, value)| sh!("{}", format!("{key}={value}"))).join(" ");
    let finding = lb.finding(
        &no_eligible_nodes::CODE,
        format!("its svclb pods need a node labelled {selector}, and there is none"),
    );
    let fix = Fix::run(
        "Label the nodes that should take its traffic",
        format!("kubectl label --overwrite node/FILL_IN_NODE {labels}"),
    );
    Some(finding.reason(Reason::NodeSelector).cite(set.cite("spec.template.spec.nodeSelector")).fix(fix))
}

impl Diagnose for &ServiceLb<'_> {
    fn why_pending(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        let pods = self.pods_of(lb);
        let serving = pods.iter().filter(|pod| pod.is_ready()).map(|pod| pod.spec.node_name.as_str()).collect_vec();
        let down = || {
            let is_starting = !lb.is_overdue()
                && pods.iter().all(|pod| pod.statuses().all(|(_, _, status)| status.restart_count == 0));
            controller_unhealthy::check(
                lb,
                "its svclb pod",
                &Install::of_pods(lb.cluster, pods.clone()).filter(|_| !is_starting)?,
            )
        };
        let unseen = pods.is_empty() && !lb.cluster.coverage.is_complete("Pod", "kube-system");
        port_conflict(lb, self.host_ports(), &pods)
            .or_else(|| no_nodes(lb, self.daemon_set_of(lb)?))
            .or_else(down)
            .or_else(|| unseen.then(|| port_conflict_by_services(lb)).flatten())
            .or_else(|| no_local_endpoints::check(lb, &serving))
    }

    fn step_aside(&self) -> Option<Fix> {
        Some(Fix::advice("To keep the other one, start every k3s server with --disable=servicelb"))
    }
}

#[cfg(test)]
mod tests {
    use crate::facts::lb::service_lb::LABELS;
    use crate::rules::lb::fixtures::*;

    fn svclb(dump: Dump, service: &str, port: &str) -> Dump {
        let (namespace, name) = service.split_once('/').unwrap();
        let pod = format!("kube-system/svclb-{name}");
        let labels = format!("metadata: {{labels: {{{}: {name}, {}: {namespace}}}}}", LABELS[0].0, LABELS[0].1);
        dump.running(&pod, "rancher/klipper-lb:v0.4.13", &format!("ports: [{{{port}}}]")).with("Pod", &pod, &labels)
    }

    fn unscheduled(dump: Dump) -> Dump {
        let dump = svclb(dump, "web/site", "hostPort: 80").with("Pod", "kube-system/svclb-site", NOT_READY);
        dump.with("Pod", "kube-system/svclb-site", "{spec: {nodeName: ''}, status: {phase: Pending}}").pending(SEEN)
    }

    #[test]
    fn names_who_holds_the_port() {
        let phrases = [
            "Service kube-system/traefik already holds host port 80/TCP",
            "--disable=traefik",
            r#""value":FILL_IN_FREE_PORT"#,
        ];
        unscheduled(svclb(k3s(), "kube-system/traefik", "hostPort: 80")).assert_lb("host-port-conflict", &phrases);
    }

    #[test]
    fn rke2_has_labels_of_its_own() {
        let svclb = |dump: Dump, name: &str| {
            let labels = format!("metadata: {{labels: {{{}: {name}, {}: web}}}}", LABELS[1].0, LABELS[1].1);
            let pod = format!("kube-system/svclb-{name}");
            dump.running(&pod, "rancher/klipper-lb:v0.4.13", "ports: [{hostPort: 80}]").with("Pod", &pod, &labels)
        };
        let dump = svclb(svclb(bare_metal(), "other"), "site").with("Pod", "kube-system/svclb-site", NOT_READY);
        let dump = dump.with("Pod", "kube-system/svclb-site", "{spec: {nodeName: ''}, status: {phase: Pending}}");
        dump.pending(SEEN).assert_lb("host-port-conflict", &["Service web/other"]);
    }

    #[test]
    fn another_protocol_is_no_clash() {
        unscheduled(svclb(k3s(), "web/quic", "hostPort: 80, protocol: UDP"))
            .assert_lb("controller-unhealthy", &["svclb"]);
    }

    #[test]
    fn a_pending_svclb_pod_beside_an_address_is_fine() {
        unscheduled(svclb(k3s(), "kube-system/traefik", "hostPort: 80")).served("site", "10.0.0.2").assert_quiet();
    }

    #[test]
    fn only_policy_local_needs_a_ready_pod() {
        let dump = svclb(k3s(), "web/site", "hostPort: 80").pending("spec: {selector: {app: site}}");
        dump.assert_lb("pending-unexplained", &["ServiceLB"]);
        let local = "spec: {selector: {app: site}, externalTrafficPolicy: Local}";
        dump.pending(local).assert_lb("no-local-endpoints", &["no ready pod"]);
        gke().pending(local).assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn it_can_be_disabled_and_on_rke2_it_is() {
        let disabled =
            k3s().node(r#"metadata: {annotations: {k3s.io/node-args: '["server","--disable","traefik,servicelb"]'}}"#);
        disabled.pending(YOUNG).assert_lb("no-controller", &["disabled in k3s's arguments"]);
        k3s().pending(YOUNG).assert_lb("provisioning", &[]);
        let rke2 =
            bare_metal().node("{spec: {providerID: 'rke2://a'}, status: {nodeInfo: {kubeletVersion: v1.34.1+rke2r1}}}");
        let rke2 = rke2.running("kube-system/cloud-controller-manager-a", "rancher/rke2-cloud-provider:v1.34.0", "");
        rke2.pending("").assert_lb("no-controller", &["enable-servicelb"]);
    }
}
