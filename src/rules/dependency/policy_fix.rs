//! Builds the network policies that would admit a blocked connection, and replays them before they are offered.
//!
//! A new policy names one workload at each end and one port. It selects only pods that are isolated already, since a
//! pod that a policy selects for the first time loses all its other traffic.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::facts::Facts;
use crate::facts::policy::{Block, Connection, Direction, End, NAMESPACE_NAME};
use crate::model::{Fix, Found, Labels, NetworkPolicy, Pod, label_names, lenient};
use crate::wording::shell::{self, sh};

/// The most calls to one Service that a fix is replayed on.
const MOST_REPLAYED: usize = 200;

/// Which of a policy's pods the new policy is for.
#[derive(Clone, Copy, PartialEq)]
pub enum AdmitFor {
    Workload,
    /// Every pod needs DNS.
    WholePolicy,
}

/// Opens the side that blocks, and then the other if that blocks too.
pub fn admit<'a>(facts: &Facts<'a>, block: &Block<'a>, scope: AdmitFor, text: String) -> Option<Fix> {
    let (mut bodies, mut added, mut next) = (Vec::new(), Vec::<NetworkPolicy>::new(), Some(block.clone()));
    while let Some(block) = next.take_if(|_| bodies.len() < 2) {
        let body = policy(facts, &block, scope)?;
        added.push(lenient::from_value(&body).ok()?);
        bodies.push(body);
        next = facts.blocking(&block.connection, &added);
    }
    let create = |body: &Value| {
        let namespace = body["metadata"]["namespace"].as_str().unwrap_or_default();
        format!("{} | {} create -f -", sh!("printf %s {}", body), shell::kubectl_in(namespace))
    };
    let Connection { port, protocol, .. } = &block.connection;
    let fix = Fix::run(text, bodies.iter().map(create).join(" && "));
    if matches!(block.connection.from, End::Anyone) {
        return Some(fix);
    }
    let outcome =
        format!("policies admit the connection to port {port}/{protocol}, and every call that they admit now");
    (next.is_none() && !stops_a_known_call(facts, &block.connection, &added)).then(|| fix.outcome(outcome))
}

/// Replays the calls from the client and to the server, which are all that the new policies' pods take part in.
fn stops_a_known_call<'a>(facts: &Facts<'a>, opened: &Connection<'a>, added: &[NetworkPolicy]) -> bool {
    let dependencies = facts.dependencies();
    let mut calls = Vec::new();
    if let End::Pod(client) = opened.from {
        calls.extend(dependencies.of(&facts.top_owner(client)));
    }
    if let End::Pod(server) = opened.to
        && added.iter().any(|policy| !policy.spec.ingress.is_empty())
    {
        facts
            .services_of(server)
            .iter()
            .for_each(|service| calls.extend(dependencies.to(&service.subject()).take(MOST_REPLAYED)));
    }
    let mut connections = calls.into_iter().filter_map(|call| call.connection(facts));
    connections.any(|it| facts.blocking(&it, added).is_some() && facts.blocking(&it, &[]).is_none())
}

fn policy(facts: &Facts, block: &Block, scope: AdmitFor) -> Option<Value> {
    let (connection, direction) = (&block.connection, block.direction);
    let (End::Pod(pod), other) = connection.ends(direction) else { return None };
    let selecting = |labels: Labels| json!({"matchLabels": labels});
    let peer = |namespace: &str, labels: Labels| match namespace == pod.namespace() {
        true => json!({"podSelector": selecting(labels)}),
        false => {
            json!({"namespaceSelector": {"matchLabels": {NAMESPACE_NAME: namespace}}, "podSelector": selecting(labels)})
        }
    };
    let (peer, name) = match other {
        _ if scope == AdmitFor::WholePolicy && direction == Direction::Ingress => {
            (json!({"namespaceSelector": {}}), "dns".into())
        }
        End::Pod(other) => (peer(other.namespace(), identity(facts, other, None)?), facts.top_owner(other).name),
        End::Pods(namespace, labels) => (peer(namespace, labels.clone()), "dns".into()),
        End::Outside(ip) => (
            json!({"ipBlock": {"cidr": ipnet::IpNet::from((*ip)?).to_string()}}),
            format!("port-{}", connection.port).into(),
        ),
        End::Anyone => (
            json!({"podSelector": {"matchLabels": {"FILL_IN_CLIENT_LABEL": "FILL_IN_VALUE"}}}),
            format!("client-{}", connection.port).into(),
        ),
    };
    let isolating = block.policies.first()?;
    let (selector, own, protocols) = match scope {
        AdmitFor::WholePolicy if isolating.spec.pod_selector.is_empty() => {
            (json!({}), "all".into(), vec!["UDP", "TCP"])
        }
        AdmitFor::WholePolicy => {
            (selecting(identity(facts, pod, Some(direction))?), facts.top_owner(pod).name, vec!["UDP", "TCP"])
        }
        AdmitFor::Workload => (
            selecting(identity(facts, pod, Some(direction))?),
            facts.top_owner(pod).name,
            vec![connection.protocol.0.as_str()],
        ),
    };
    let ports = protocols.iter().map(|protocol| json!({"port": connection.port, "protocol": protocol})).collect_vec();
    let key = if direction == Direction::Ingress { "from" } else { "to" };
    Some(json!({
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": format!("allow-{own}-{key}-{name}"), "namespace": pod.namespace()},
        "spec": {"podSelector": selector, "policyTypes": [direction.policy_type()], direction.field(): [{key: [peer], "ports": ports}]},
    }))
}

/// Lasting labels that select a pod's workload and no other. With a direction, all those pods must be isolated in it.
fn identity(facts: &Facts, pod: &Found<Pod>, isolated: Option<Direction>) -> Option<Labels> {
    let owner = facts.top_owner(pod);
    let selector = facts.workload(&owner).and_then(|workload| workload.spec.selector.as_ref());
    let is_meant = |other: &&Found<Pod>| {
        // A pasted row does not show its owner.
        let is_own = facts.top_owner(other) == owner || other.metadata.pasted && other.metadata.owner().is_none();
        is_own && isolated.is_none_or(|direction| !facts.isolating(other, direction).is_empty())
    };
    let is_exact = |labels: &Labels| {
        !labels.is_empty()
            && facts
                .pod_index()
                .selected_by(Some(pod.namespace()), labels)
                .iter()
                .filter(|it| it.is_active())
                .all(is_meant)
    };
    selector
        .map(|selector| selector.match_labels.clone())
        .into_iter()
        .chain([label_names::lasting(pod.labels())])
        .find(is_exact)
}
