//! For `trace`, this module checks what one workload calls, link by link, and finds who calls it.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::filter::with_causes;
use super::trace::{Link, Status, pods_and_owners, workloads};
use crate::facts::Facts;
use crate::facts::backends::Backends;
use crate::facts::dependencies::{Call, CallObstacle, CallTarget};
use crate::facts::policy::Direction;
use crate::model::{Evidence, Finding, State, Subject, in_namespace};
use crate::wording::policy::admitted;
use crate::wording::words::{brief, count, some};

#[derive(Serialize, JsonSchema)]
pub struct WorkloadTrace {
    pub subject: Subject,
    /// The Services that select its pods.
    pub services: Vec<Subject>,
    /// The workloads whose settings or logs name one of those.
    pub clients: Vec<Subject>,
    /// Those that fail come first.
    pub calls: Vec<TracedCall>,
    /// The findings on the workload, its pods and its Services, and their causes.
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct TracedCall {
    /// As it is configured or logged. Null where the log names only the product.
    pub address: Option<String>,
    /// The Service or pod that the address stands for.
    pub target: Option<Subject>,
    /// The variable, ConfigMap or arguments that hold the address.
    pub setting: Option<String>,
    /// In the order in which a connection meets them.
    pub links: Vec<Link>,
}

impl WorkloadTrace {
    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        let links = self.calls.iter_mut().flat_map(|call| &mut call.links).flat_map(|link| &mut link.evidence);
        links.chain(self.findings.iter_mut().flat_map(Finding::evidence_mut))
    }
}

pub fn trace(facts: &Facts, subject: Subject, findings: &[Finding]) -> WorkloadTrace {
    let pods = in_namespace(&facts.pods, subject.namespace()).iter();
    let pods = pods.filter(|pod| facts.top_owner(pod) == subject).collect_vec();
    let mut shown = pods_and_owners(facts, &pods);
    let services =
        pods.iter().flat_map(|pod| facts.services_of(pod)).map(|service| service.subject()).unique().collect_vec();
    let dependencies = facts.dependencies();
    let clients =
        services.iter().flat_map(|service| dependencies.to(service)).map(|call| call.client.clone()).unique().collect();
    let calls = dependencies
        .of(&subject)
        .iter()
        .filter(|call| call.failure.is_some() || !matches!(call.target, CallTarget::Loopback));
    let calls = calls.map(|call| TracedCall {
        address: call.address.as_ref().map(ToString::to_string),
        target: call.target.subject(),
        setting: call.setting.as_ref().map(ToString::to_string),
        links: [
            dns(facts, call),
            service(facts, call),
            endpoints(facts, call),
            policies(facts, call),
            Some(call.servers(facts)).filter(|pods| !pods.is_empty()).map(|pods| workloads(facts, &pods, findings)),
            Some(log(facts, call)),
        ]
        .into_iter()
        .flatten()
        .collect(),
    });
    shown.extend(services.iter().chain([&subject]).cloned());
    let own = |finding: &Finding| finding.state == State::Active && shown.contains(&finding.subject);
    let findings = with_causes(findings, own).into_iter().cloned().collect();
    WorkloadTrace { calls: calls.collect(), subject, services, clients, findings }
}

fn dns(facts: &Facts, call: &Call) -> Option<Link> {
    call.address.as_ref().filter(|address| address.ip().is_none() && !address.is_loopback())?;
    let ready = facts.dependencies().dns.pods.iter().filter(|pod| pod.is_ready()).count();
    let (status, summary) = match &call.obstacle {
        Some(CallObstacle::DnsBypassed(_)) => (Status::Failed, "the pod's settings bypass cluster DNS".into()),
        Some(CallObstacle::DnsDown) => (Status::Failed, "cluster DNS has no ready pod".into()),
        _ if ready == 0 => (Status::Unknown, "the input has no pod of cluster DNS".into()),
        _ => (Status::Passed, format!("cluster DNS has {}", count(ready, "ready pod"))),
    };
    Some(Link::new("dns", status, summary))
}

fn service(facts: &Facts, call: &Call) -> Option<Link> {
    let (status, summary) = match &call.target {
        CallTarget::Service(service) => {
            let ports = some(service.spec.ports.iter().map(|port| format!("{}/{}", port.port, port.protocol)));
            match (call.port(), call.service_port()) {
                _ if service.spec.r#type == "ExternalName" => {
                    (Status::Passed, format!("it is an alias for {}", service.spec.external_name))
                }
                _ if service.is_headless() => {
                    (Status::Passed, "it is headless, so the call goes straight to a pod".into())
                }
                (Some(asked), None) => (Status::Failed, format!("it has no port {asked}, only {ports}")),
                _ => (Status::Passed, format!("it offers {ports}")),
            }
        }
        CallTarget::Missing(service) if facts.coverage.is_complete("Service", service.namespace()) => {
            (Status::Failed, "no Service has that name".into())
        }
        CallTarget::Missing(service) => {
            (Status::Unknown, format!("the Services of namespace {} were not all collected", service.namespace()))
        }
        CallTarget::Outside => (Status::Unknown, "the address is outside the cluster, or was not collected".into()),
        CallTarget::Pod(_) | CallTarget::Loopback | CallTarget::Unknown => return None,
    };
    Some(Link::new("service", status, summary).cite(call.setting.as_ref().map(|setting| setting.evidence())))
}

fn endpoints<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Link> {
    let service = call.target.service().filter(|service| service.spec.r#type != "ExternalName")?;
    let backends = Backends::of(facts, service);
    let ready = format!("{} of {} ready", backends.ready(), count(backends.list.len(), "endpoint"));
    let (status, summary) = match backends.ready() {
        _ if !backends.are_known() => (Status::Unknown, "neither its endpoints nor all pods were collected".into()),
        _ if call.is_misrouted(facts, service) => {
            (Status::Failed, format!("{ready}, but nothing answers on the target port"))
        }
        0 => (Status::Failed, ready),
        _ => (Status::Passed, ready),
    };
    Some(
        Link::new("endpoints", status, summary)
            .cite(backends.cite(facts, service).filter(|_| status == Status::Failed)),
    )
}

fn policies<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Link> {
    if let Some(CallObstacle::Policy(block)) = &call.obstacle {
        let (names, connection) = (some(block.policies.iter().map(|policy| policy.name())), &block.connection);
        let summary = format!(
            "no {} rule of {names} admits port {}/{}",
            block.direction.field(),
            connection.port,
            connection.protocol
        );
        let cited = block.policies.first().map(|policy| policy.cite("metadata.name"));
        return Some(Link::new("policies", Status::Failed, summary).details(admitted(block.rules())).cite(cited));
    }
    let server = *call.servers(facts).first()?;
    let sides = [(call.pod, Direction::Egress), (server, Direction::Ingress)];
    let names = sides
        .iter()
        .flat_map(|(pod, direction)| facts.isolating(pod, *direction))
        .map(|policy| policy.name())
        .unique()
        .collect_vec();
    let (status, summary) = match call.connection(facts) {
        _ if sides.iter().any(|(pod, _)| !facts.coverage.is_complete("NetworkPolicy", pod.namespace())) => {
            (Status::Unknown, "network policies were not collected".into())
        }
        _ if names.is_empty() => (Status::Passed, "no network policy isolates either end".into()),
        None => (Status::Unknown, "there is no ready pod or no port to check".into()),
        Some(connection) if facts.blocking(&connection, &[]).is_some() => {
            (Status::Failed, format!("it is not admitted by {}", some(names)))
        }
        Some(_) => (Status::Passed, format!("it is admitted by {}", some(names))),
    };
    Some(Link::new("policies", status, summary))
}

fn log(facts: &Facts, call: &Call) -> Link {
    match call.failure.as_ref().map(|failure| &failure.complaint.line) {
        Some(line) => Link::new("log", Status::Failed, brief(&line.message)).cite([line.evidence.clone()]),
        None if facts.logs_of(call.pod.namespace(), call.pod.name()).is_empty() => {
            Link::new("log", Status::Unknown, "the input has no log of it")
        }
        None => Link::new("log", Status::Passed, "no error about it goes on"),
    }
}
