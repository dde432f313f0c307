//! Resolves a Service's ports on a pod, and finds why traffic to one of them would reach nothing.

use super::Facts;
use super::container::containers_of;
use super::dependencies::settings;
use super::logs::{LogLine, Pattern};
use crate::model::{
    Cluster, Container, ContainerPort, Evidence, Found, Pod, PodSpec, Port, Protocol, Service, ServicePort,
};

/// The first release in which the endpoint controllers look at a sidecar's ports.
const SIDECAR_PORTS_SINCE: u32 = 33;

/// The number that a Service port sends traffic to, or none when its name does not resolve.
pub fn resolve(cluster: &Cluster, spec: &PodSpec, port: &ServicePort) -> Option<u32> {
    let name = match port.target() {
        Port::Number(number) => return Some(number),
        Port::Name(name) => name,
    };
    let is_wanted = |declared: &&ContainerPort| declared.name == name && declared.protocol == port.protocol;
    let on_sidecar = || {
        declared(spec)
            .find(is_wanted)
            .filter(|_| cluster.minor_version().is_none_or(|minor| minor >= SIDECAR_PORTS_SINCE))
    };
    let on_main = spec.containers.iter().flat_map(|container| &container.ports).find(is_wanted);
    on_main.or_else(on_sidecar).map(|declared| declared.container_port)
}

pub fn declared(spec: &PodSpec) -> impl Iterator<Item = &ContainerPort> {
    spec.long_running().flat_map(|container| &container.ports)
}

/// The numbers that probes connect to.
pub fn probed(spec: &PodSpec) -> impl Iterator<Item = u32> {
    let targets = spec.long_running().flat_map(|container| container.probes()).filter_map(|(_, probe)| probe.target());
    targets.filter_map(|target| match &target.port {
        Port::Number(number) => Some(*number),
        Port::Name(name) => {
            declared(spec).find(|declared| declared.name == *name).map(|declared| declared.container_port)
        }
    })
}

/// Whether a pod declares or probes the port's target.
pub fn is_offered(cluster: &Cluster, spec: &PodSpec, port: &ServicePort) -> bool {
    resolve(cluster, spec, port).is_some_and(|target| {
        declared(spec).any(|declared| declared.container_port == target) || probed(spec).any(|probed| probed == target)
    })
}

/// Why traffic that a Service port sends to a ready pod finds nothing there.
#[derive(Debug, Clone)]
pub enum PortFault {
    /// No container declares the target's name.
    Name,
    /// The pod listens on other ports.
    Number,
    /// The pod takes this protocol on the port.
    Protocol(Protocol),
    /// The server listens on 127.0.0.1 only, as this line or argument shows.
    Loopback(Evidence),
}

pub fn fault(facts: &Facts, service: &Found<Service>, port: &ServicePort, pod: &Found<Pod>) -> Option<PortFault> {
    if !pod.knows("spec.containers.ports") || !service.knows("spec.ports.targetPort") {
        return None;
    }
    let spec = &pod.spec;
    let Some(target) = resolve(facts, spec, port) else {
        let is_named = |declared: &&ContainerPort| port.target() == Port::Name(declared.name.clone());
        let miss =
            declared(spec).find(is_named).map_or(PortFault::Name, |named| PortFault::Protocol(named.protocol.clone()));
        return pod.knows("spec.containers.ports.name").then_some(miss);
    };
    let is_probed = probed(spec).any(|probed| probed == target);
    let mut protocols =
        declared(spec).filter(|it| it.container_port == target).map(|it| it.protocol.clone()).collect::<Vec<_>>();
    protocols.extend(is_probed.then(Protocol::default));
    if let Some(other) = protocols.first().filter(|_| !protocols.contains(&port.protocol)) {
        // A server on both protocols often declares only one.
        let is_served =
            service.spec.ports.iter().any(|it| it.protocol == *other && resolve(facts, spec, it) == Some(target));
        return (!is_served).then(|| PortFault::Protocol(other.clone()));
    }
    if !is_probed && let Some(proof) = loopback_only(facts, pod, target) {
        return Some(PortFault::Loopback(proof));
    }
    if !protocols.is_empty() {
        return None;
    }
    let logged = listening(facts, pod);
    let has_others = spec.containers.first().is_some_and(|main| !main.ports.is_empty())
        || !logged.is_empty() && spec.containers.len() == 1;
    let is_target = logged.iter().any(|(number, _)| *number == target)
        || spec.long_running().any(|container| is_configured(container, target));
    (has_others && !is_target).then_some(PortFault::Number)
}

/// The ports on which a pod's logs say that it listens.
pub fn listening<'f>(facts: &'f Facts, pod: &Found<Pod>) -> Vec<(u32, &'f LogLine)> {
    let said = containers_of(pod).flat_map(|container| facts.listening(&container));
    said.filter_map(|(address, line)| Some((address.port?, line))).collect()
}

/// The log line or the argument by which a pod listens on a port for itself alone.
pub fn loopback_only(facts: &Facts, pod: &Found<Pod>, port: u32) -> Option<Evidence> {
    static BOUND: Pattern =
        Pattern::new(r"(?:^|\s)(?:--?(?:host|bind|listen|addr)[\w-]*|-b)[= ](?:127\.0\.0\.1|localhost)(?::PORT|\s|$)");
    let said = containers_of(pod)
        .flat_map(|container| facts.listening(&container))
        .filter(|(address, _)| address.port == Some(port));
    let said: Vec<_> = said.collect();
    if !said.is_empty() {
        let is_closed = said.iter().all(|(address, _)| address.is_loopback());
        return is_closed.then(|| said[0].1.evidence.clone());
    }
    let owner = containers_of(pod)
        .find(|container| container.spec().is_some_and(|it| it.ports.iter().any(|it| it.container_port == port)))?;
    let container = owner.spec().filter(|it| {
        it.command.iter().chain(&it.args).any(|word| word.contains("127.0.0.1") || word.contains("localhost"))
    })?;
    let words = itertools::join(container.command.iter().chain(&container.args), " ");
    let is_only_port = container.ports.len() == 1;
    BOUND.find(&words).filter(|bound| bound.port().map_or(is_only_port, |bound| bound == port))?;
    owner.cite_spec(if container.args.is_empty() { "command" } else { "args" })
}

/// Whether a number stands in a container's settings, other than as the port of something that it calls.
pub fn is_configured(container: &Container, port: u32) -> bool {
    let port = port.to_string();
    let has_it = |text: &str| text.split(|character: char| !character.is_ascii_digit()).any(|number| number == port);
    let is_own =
        |name: &str, value: &str| has_it(value) && settings::addresses(name, value).iter().all(|it| it.is_loopback());
    // Istio copies the probes into a variable, and a probe cannot prove its own port.
    let is_own = |name: &str, value: &str| name != "ISTIO_KUBE_APP_PROBERS" && is_own(name, value);
    container.command.iter().chain(&container.args).any(|word| is_own("", word))
        || container.env.iter().any(|variable| is_own(&variable.name, crate::mask::untagged(&variable.value)))
}
