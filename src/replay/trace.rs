//! For `trace`, this module checks one Service's chain link by link. Unlike a rule, it reports the healthy links too.

use foldhash::HashSet;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::filter::with_causes;
use crate::facts::Facts;
use crate::facts::backends::{self, Backend, Source};
use crate::facts::chain::Chain;
use crate::facts::dependencies::CallObstacle;
use crate::facts::lb;
use crate::facts::policy::Direction;
use crate::facts::ports;
use crate::facts::routes::routes_by_service;
use crate::model::{Effect, Evidence, Finding, Found, Pod, Reason, Service, ServicePort, State, Subject};
use crate::wording::words::{count, some};

#[derive(Serialize, JsonSchema)]
pub struct Trace<'a> {
    pub subject: Subject,
    /// In the order in which traffic depends on them.
    pub links: Vec<Link>,
    /// Where `endpoints` comes from.
    pub source: Source,
    pub endpoints: Vec<Backend<'a>>,
    /// The endpoints that the pods alone imply.
    pub computed: Vec<Backend<'a>>,
    pub ports: Vec<TracedPort>,
    /// The findings on the Service, its workloads and its routes, and their causes.
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct Link {
    /// For a Service: `selector`, `pods`, `slices`, `conditions`, `ports`, `policies`, `workloads`, `balancer` or `routes`.
    /// For a call: `dns`, `service`, `endpoints`, `policies`, `workloads` or `log`.
    pub name: &'static str,
    pub status: Status,
    pub summary: String,
    pub details: Vec<String>,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The evidence is missing, or an earlier link failed.
    Unknown,
}

#[derive(Serialize, JsonSchema)]
pub struct TracedPort {
    pub name: String,
    pub port: u32,
    /// The numbers that it resolves to on the pods in `computed`.
    pub computed: Vec<u32>,
}

impl Link {
    pub(super) fn new(name: &'static str, status: Status, summary: impl Into<String>) -> Self {
        Self { name, status, summary: summary.into(), details: Vec::new(), evidence: Vec::new() }
    }

    pub(super) fn details(self, details: impl IntoIterator<Item = String>) -> Self {
        Self { details: details.into_iter().collect(), ..self }
    }

    pub(super) fn cite(self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        Self { evidence: evidence.into_iter().collect(), ..self }
    }
}

fn passed_if(holds: bool) -> Status {
    if holds { Status::Passed } else { Status::Failed }
}

/// The link that a finding shows to be broken, where the objects alone do not.
fn link_of(finding: &Finding) -> Option<&'static str> {
    Some(match finding.reason {
        Some(Reason::Selector) => "selector",
        Some(Reason::ServicePort | Reason::ServiceProtocol | Reason::LoopbackOnly) => "ports",
        Some(Reason::PolicyIngress) => "policies",
        _ if finding.values.get("link").is_some_and(|link| link == "slices") => "slices",
        _ => (finding.effect == Effect::NoAddress).then_some("balancer")?,
    })
}

/// The pods, and the workloads that they belong to, as the subjects that their findings may have.
pub(super) fn pods_and_owners(cluster: &Facts, pods: &[&Found<Pod>]) -> HashSet<Subject> {
    pods.iter().flat_map(|pod| [pod.subject(), cluster.top_owner(pod)]).collect()
}

/// Ready pods can still be killed again and again, or fail their requests. Only their findings show that.
pub(super) fn workloads(cluster: &Facts, pods: &[&Found<Pod>], findings: &[Finding]) -> Link {
    let (subjects, owners) =
        (pods_and_owners(cluster, pods), some(pods.iter().map(|pod| cluster.top_owner(pod)).unique()));
    let harms_requests = |finding: &Finding| {
        matches!(finding.effect, Effect::PodsFail | Effect::PodsMissing | Effect::CallsFail | Effect::Unwell)
    };
    let faults = findings.iter().filter(|it| it.is_problem() && harms_requests(it) && subjects.contains(&it.subject));
    let has_log = || pods.iter().any(|pod| !cluster.logs_of(pod.namespace(), pod.name()).is_empty());
    match &faults.collect_vec()[..] {
        [first, rest @ ..] => Link::new("workloads", Status::Failed, &first.summary)
            .details(rest.iter().map(|fault| fault.summary.clone())),
        [] if pods.is_empty() => Link::new("workloads", Status::Unknown, "there is no pod to look at"),
        [] if has_log() => {
            Link::new("workloads", Status::Passed, format!("no fault was found in the state or the logs of {owners}"))
        }
        [] => Link::new(
            "workloads",
            Status::Unknown,
            format!("the input has no log of {owners}, so requests that fail would not show"),
        ),
    }
}

pub fn trace<'a>(cluster: &Facts<'a>, service: &Found<Service>, findings: &[Finding]) -> Trace<'a> {
    let (chain, subject) = (Chain::new(cluster, service), service.subject());
    let computed = backends::computed(service, &chain.pods);
    let targets = |port: &ServicePort| {
        let listed =
            chain.pods.iter().filter(|pod| computed.binary_search_by_key(&pod.name(), |backend| backend.pod).is_ok());
        listed.filter_map(|pod| ports::resolve(cluster, &pod.spec, port)).sorted().dedup().collect()
    };
    let ports = service
        .spec
        .ports
        .iter()
        .map(|port| TracedPort { name: port.name.to_string(), port: port.port, computed: targets(port) })
        .collect_vec();

    let mut links = match (service.spec.r#type == "ExternalName", service.selects_pods()) {
        (true, _) => vec![Link::new(
            "selector",
            Status::Passed,
            format!("none is needed: it is a DNS alias for {}", service.spec.external_name),
        )],
        (_, false) if !service.knows("spec.selector") => {
            vec![
                Link::new("selector", Status::Unknown, "the input does not show it"),
                slices(&chain),
                conditions(&chain),
            ]
        }
        (_, false) => vec![
            Link::new(
                "selector",
                Status::Passed,
                "none, so its endpoints are written by hand or by another controller",
            ),
            slices(&chain),
            conditions(&chain),
        ],
        (_, true) => vec![
            selects(&chain),
            pods(&chain),
            slices(&chain),
            conditions(&chain),
            port_link(&chain, &ports),
            policies(&chain),
            workloads(cluster, &chain.pods, findings),
        ],
    };
    links.extend(service.is_load_balancer().then(|| balancer(&chain)));
    let routes = routes_by_service(cluster).remove(&subject).unwrap_or_default();
    let is_of_route = |finding: &Finding| finding.is_problem() && routes.contains(&finding.subject);
    if !routes.is_empty() {
        let faults = findings.iter().filter(|finding| is_of_route(finding)).collect_vec();
        let status = match chain.backends.are_known() {
            true if chain.backends.ready() == 0 => Status::Failed,
            _ if faults.iter().any(|fault| fault.related.contains(&subject)) => Status::Failed,
            true if faults.is_empty() => Status::Passed,
            // A route's fault may be on a path to another Service.
            _ => Status::Unknown,
        };
        let link = Link::new("routes", status, format!("behind {}", some(&routes)));
        links.push(link.details(faults.iter().map(|fault| fault.summary.clone())));
    }
    let own = |finding: &Finding| finding.subject == subject && finding.state == State::Active;
    for finding in findings.iter().filter(|finding| own(finding) && finding.is_problem()) {
        links
            .iter_mut()
            .filter(|link| Some(link.name) == link_of(finding))
            .for_each(|link| link.status = Status::Failed);
    }
    let behind = pods_and_owners(cluster, &chain.pods);
    let is_on_chain =
        |it: &Finding| own(it) || is_of_route(it) || it.state == State::Active && behind.contains(&it.subject);
    let findings = with_causes(findings, is_on_chain).into_iter().cloned().collect();
    Trace { subject, links, source: chain.backends.source, endpoints: chain.backends.list, computed, ports, findings }
}

fn missing(chain: &Chain, link: &'static str, kind: &str, noun: &str) -> Option<Link> {
    let (coverage, namespace) = (&chain.cluster.coverage, chain.service.namespace());
    (!coverage.is_complete(kind, namespace))
        .then(|| Link::new(link, Status::Unknown, format!("{noun}: {}", coverage.shortfall(kind, namespace))))
}

fn selects(chain: &Chain) -> Link {
    let (cluster, service) = (chain.cluster, chain.service);
    let templates = cluster.template_index().selected_by(Some(service.namespace()), &service.spec.selector);
    let templates = templates
        .into_iter()
        .filter(|workload| cluster.is_current(workload))
        .map(|workload| cluster.top_workload(workload));
    let owners = chain.owners().into_iter().chain(templates).unique().collect_vec();
    let link = match owners.is_empty() && chain.backends.list.is_empty() {
        true if !chain.backends.are_known() => {
            Link::new("selector", Status::Unknown, "it matches nothing that was collected")
        }
        true => Link::new("selector", Status::Failed, "it matches no pod and no template in this namespace"),
        false if owners.is_empty() => Link::new("selector", Status::Passed, "the controller found pods with it"),
        false => Link::new("selector", Status::Passed, format!("it matches {}", some(owners))),
    };
    let writer = service.metadata.writer_of("selector").map(|(_, write)| format!("  {}", write.describe()));
    link.details([format!("{}{}", service.spec.selector, writer.unwrap_or_default())])
        .cite(service.spec.selector.iter().map(|(key, _)| service.cite(format!("spec.selector.{key}"))))
}

fn pods(chain: &Chain) -> Link {
    let addressed = chain.active_pods().filter(|pod| !pod.status.pod_ip.is_empty()).count();
    if let Some(unknown) = missing(chain, "pods", "Pod", "pods").filter(|_| addressed == 0) {
        return unknown;
    }
    let describe = |pod: &&Found<Pod>| {
        let state = if pod.is_terminating() {
            "terminating"
        } else if pod.is_ready() {
            "ready"
        } else {
            "not ready"
        };
        [pod.name(), &pod.status.phase, state, &pod.status.pod_ip, &pod.spec.node_name]
            .iter()
            .filter(|part| !part.is_empty())
            .join("  ")
    };
    let worst_first = chain.pods.iter().sorted_by_key(|pod| pod.is_ready());
    Link::new(
        "pods",
        passed_if(addressed > 0),
        format!("{}, {addressed} active with an IP address", count(chain.pods.len(), "matching pod")),
    )
    .details(worst_first.map(describe))
}

fn slices(chain: &Chain) -> Link {
    let listed = count(chain.backends.list.len(), "endpoint");
    let link = match chain.backends.source {
        Source::Slices => Link::new(
            "slices",
            passed_if(!chain.backends.list.is_empty()),
            format!("{listed} in {}", some(chain.cluster.slices_of(chain.service).iter().map(|slice| slice.name()))),
        ),
        Source::Endpoints => Link::new(
            "slices",
            passed_if(!chain.backends.list.is_empty()),
            format!("{listed} in the legacy Endpoints object"),
        ),
        Source::Computed | Source::Unknown => missing(chain, "slices", "EndpointSlice", "EndpointSlices")
            .unwrap_or_else(|| Link::new("slices", Status::Failed, "no slice belongs to it")),
    };
    link.cite(chain.backends.cite(chain.cluster, chain.service))
}

fn conditions(chain: &Chain) -> Link {
    let list = &chain.backends.list;
    if list.is_empty() {
        return Link::new("conditions", Status::Unknown, "there is no endpoint to look at");
    }
    let number = |holds: fn(&Backend) -> bool| list.iter().filter(|backend| holds(backend)).count();
    let summary = format!(
        "{} ready, {} serving, {} terminating, of {}",
        chain.backends.ready(),
        number(|backend| backend.serving),
        number(|backend| backend.terminating),
        list.len()
    );
    let notes = [
        (!chain.backends.are_recorded(), "computed from the pods, as the controller would"),
        (chain.service.spec.publish_not_ready_addresses, "publishNotReadyAddresses marks every address ready"),
    ];
    Link::new("conditions", passed_if(chain.backends.ready() > 0), summary)
        .details(notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.into()))
}

fn port_link(chain: &Chain, traced: &[TracedPort]) -> Link {
    let slices = chain.cluster.slices_of(chain.service);
    let recorded = |name: &str| {
        slices
            .iter()
            .flat_map(|slice| &slice.ports)
            .filter(|listed| listed.name == name)
            .map(|listed| listed.port)
            .sorted()
            .dedup()
            .collect_vec()
    };
    let targets = traced
        .iter()
        .map(|port| {
            Some(recorded(&port.name)).filter(|numbers| !numbers.is_empty()).unwrap_or_else(|| port.computed.clone())
        })
        .collect_vec();
    let lines = chain.service.spec.ports.iter().zip(&targets).map(|(port, numbers)| {
        let reached =
            if numbers.is_empty() { "no pod".into() } else { format!("pod port {}", numbers.iter().join(", ")) };
        format!("{}/{} -> {} -> {reached}", port.port, port.protocol, port.target())
    });
    let resolved = targets.iter().filter(|numbers| !numbers.is_empty()).count();
    let link = match chain.backends.list.is_empty() && resolved == 0 {
        _ if traced.is_empty() => Link::new("ports", Status::Passed, "none, which is normal for a headless Service"),
        true => Link::new("ports", Status::Unknown, "there is no pod to resolve them on"),
        false => Link::new(
            "ports",
            passed_if(resolved == traced.len()),
            format!("{resolved} of {} resolved", count(traced.len(), "port")),
        ),
    };
    link.details(lines)
}

fn policies(chain: &Chain) -> Link {
    let isolating = chain.active_pods().flat_map(|pod| chain.cluster.isolating(pod, Direction::Ingress));
    let names = isolating.map(|policy| policy.name()).unique().collect_vec();
    missing(chain, "policies", "NetworkPolicy", "network policies").unwrap_or_else(|| match chain.ready_pods().next() {
        None => Link::new("policies", Status::Unknown, "there is no ready pod to look at"),
        Some(_) if names.is_empty() => Link::new("policies", Status::Passed, "no network policy isolates its pods"),
        Some(_) => {
            let calls = chain.cluster.dependencies().to(&chain.service.subject());
            let stopped = calls
                .filter(|call| matches!(call.obstacle, Some(CallObstacle::Policy(_))))
                .map(|call| &call.client)
                .unique()
                .collect_vec();
            let note = match stopped.is_empty() {
                true => "they admit the clients that settings and logs show".into(),
                false => format!("policies stop {}", some(&stopped)),
            };
            Link::new("policies", passed_if(stopped.is_empty()), format!("its pods are selected by {}", some(names)))
                .details([note])
        }
    })
}

fn balancer(chain: &Chain) -> Link {
    let addresses = &chain.service.status.load_balancer.ingress;
    let link = match addresses.is_empty() {
        true => Link::new("balancer", Status::Failed, "it has no external address"),
        false => Link::new(
            "balancer",
            Status::Passed,
            format!("it has the address {}", some(addresses.iter().map(|ingress| ingress.address()))),
        ),
    };
    let serving = lb::serving(chain.cluster, chain.service);
    let nobody = serving.controllers.is_empty().then(|| match serving.sees_controllers {
        true => "no known controller takes it".into(),
        false => "no controller is in sight, but not all pods were collected".into(),
    });
    let waited = serving.pending_for.map(|seconds| format!("pending for {}", crate::model::clock::duration(seconds)));
    let served_by = serving.controllers.iter().map(|controller| format!("served by {controller}"));
    link.details(served_by.chain(nobody).chain(waited).collect::<Vec<_>>())
        .cite([chain.service.cite_absent("status.loadBalancer")])
}
