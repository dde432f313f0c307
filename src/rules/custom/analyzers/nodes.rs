//! These analyzers judge the cluster itself: its version, its distribution, and its nodes.

use itertools::Itertools;
use serde_json::{Value, json};

use super::analyzer::{Analyzer, Judgement, Level, Stop};
use super::context::Context;
use super::reads::Depth;
use super::when::{Comparison, Version, order_of_amounts};
use crate::mask::pattern;
use crate::model::{AnyObject, Selector, lenient, quantity};
use crate::wording::words::{count, some};

type Node<'a> = (&'a AnyObject, &'a Value);

const LIST_NODES: &str = "kubectl get nodes -o wide";

/// A distribution, a field of a node as a JSON pointer, and how its value starts.
/// troubleshoot: pkg/analyze/distribution.go
const SIGNS: [(&str, &str, &str); 18] = [
    ("aks", "/metadata/labels/kubernetes.azure.com~1role", ""),
    ("digitalocean", "/spec/providerID", "digitalocean:"),
    ("dockerdesktop", "/status/nodeInfo/osImage", "Docker Desktop"),
    ("eks", "/spec/providerID", "aws:"),
    ("embeddedcluster", "/metadata/labels/kots.io~1embedded-cluster-role", ""),
    ("gke", "/spec/providerID", "gce:"),
    ("ibm", "/spec/providerID", "ibm:"),
    ("k0s", "/metadata/labels/node.k0sproject.io~1role", ""),
    ("k3s", "/metadata/labels/node.kubernetes.io~1instance-type", "k3s"),
    ("k3s", "/metadata/labels/beta.kubernetes.io~1instance-type", "k3s"),
    ("kind", "/spec/providerID", "kind:"),
    ("kurl", "/metadata/labels/kurl.sh~1cluster", "true"),
    ("microk8s", "/metadata/labels/microk8s.io~1cluster", "true"),
    ("minikube", "/metadata/labels/minikube.k8s.io~1version", ""),
    ("oke", "/metadata/labels/oci.oraclecloud.com~1fault-domain", ""),
    ("openshift", "/metadata/labels/node.openshift.io~1os_id", ""),
    ("rke2", "/metadata/annotations/rke2.io~1node-args", ""),
    ("tanzu", "/metadata/labels/run.tanzu.vmware.com~1kubernetesDistributionVersion", ""),
];
const API_GROUPS: [(&str, &str); 2] = [("openshift", "apps.openshift.io"), ("tanzu", "run.tanzu.vmware.com")];

/// What a spec calls a resource, before `Capacity` or `Allocatable`.
const RESOURCES: [(&str, &str); 4] =
    [("cpu", "cpu"), ("memory", "memory"), ("pod", "pods"), ("ephemeralStorage", "ephemeral-storage")];

pub fn cluster_version(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let stated = context.cluster.server_version.as_deref().ok_or("the input does not have the server's version")?;
    // EKS marks its releases as if they were pre-releases.
    let version = Version::parse(stated.split("-eks-").next().unwrap_or(stated));
    let version = version.ok_or_else(|| format!("the server's version {stated} cannot be read"))?;
    let proof = context.cluster.records.iter().find_map(|record| {
        let holds = |pointer: &&str| record.value.pointer(pointer).is_some_and(|value| value == stated);
        let pointer = ["/serverVersion/gitVersion", "/info/gitVersion", "/gitVersion"].into_iter().find(holds)?;
        Some(record.cite(pointer[1..].replace('/', ".")))
    });
    let outcome = analyzer.first(|when| version.is_in(when))?;
    out.extend(outcome.map(|it| it.judge(format!("the server runs {stated}")).cite(proof).verify("kubectl version")));
    Ok(())
}

fn all_nodes<'c>(context: &'c Context) -> Result<Vec<Node<'c>>, Stop> {
    context.require_all("Node", "")?;
    let nodes = context.objects("Node", "");
    let bodies = context.reads.objects(&nodes, Depth::Whole)?;
    Ok(nodes.into_iter().zip(bodies).collect())
}

pub fn distribution(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let nodes = all_nodes(context)?;
    let (mut found, mut proof) = (Vec::new(), Vec::new());
    // On EKS the control plane is not among the nodes.
    let roles = ["node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"];
    let has_control_plane = nodes.iter().any(|(node, _)| roles.iter().any(|role| node.labels().has(role)));
    for (name, pointer, start) in SIGNS.into_iter().filter(|(name, ..)| *name != "eks" || !has_control_plane) {
        let shows =
            |(_, body): &&Node| body.pointer(pointer).and_then(Value::as_str).is_some_and(|it| it.starts_with(start));
        if let Some((node, _)) = nodes.iter().find(shows) {
            found.push(name);
            proof.push(node.cite(pointer[1..].replace('/', ".").replace("~1", "/")));
        }
    }
    let listed = "cluster-resources/resources.json";
    let listed = if context.has(listed) { context.text(listed)? } else { "".into() };
    for (name, group) in API_GROUPS {
        let is_served = context.objects("APIService", "").iter().any(|api| api.name().ends_with(&format!(".{group}")));
        found.extend((is_served || listed.contains(&format!("\"{group}/"))).then_some(name));
    }
    let holds = |when: &str| {
        let comparison = Comparison::of(when);
        let name = comparison.value.to_lowercase().replace(['-', ' '], "").replace("ibmcloud", "ibm");
        Some(SIGNS.iter().any(|(known, ..)| *known == name) && comparison.admits_equal(found.contains(&&*name))?)
    };
    let seen = match found.is_empty() {
        true => "the nodes show no known distribution".into(),
        false => format!("the distribution is {}", some(found.iter().unique())),
    };
    let judgement = match analyzer.first(holds)? {
        Some(outcome) => outcome.judge(seen),
        None => Judgement::new(Level::Warn, "The spec has no outcome for this distribution", seen),
    };
    out.push(judgement.cite(proof).verify(LIST_NODES));
    Ok(())
}

pub fn container_runtime(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let runtime = |(node, body): &Node| {
        let name = body["status"]["nodeInfo"]["containerRuntimeVersion"].as_str()?.split_once("://")?.0;
        Some((name.to_owned(), node.cite("status.nodeInfo.containerRuntimeVersion")))
    };
    let (runtimes, proof): (Vec<_>, Vec<_>) =
        all_nodes(context)?.iter().filter_map(runtime).unique_by(|(name, _)| name.clone()).unzip();
    if runtimes.is_empty() {
        return Err("no node names its container runtime".into());
    }
    let holds = |when: &str| {
        let comparison = Comparison::of(when);
        runtimes.iter().try_fold(false, |any, name| Some(comparison.admits_equal(name == comparison.value)? || any))
    };
    let seen = format!("the nodes run {}", some(&runtimes));
    out.extend(analyzer.first(holds)?.map(|outcome| outcome.judge(seen).cite(proof).verify(LIST_NODES)));
    Ok(())
}

pub fn node_resources(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let (all, filters) = (all_nodes(context)?, NodeFilters::new(&analyzer.filters)?);
    let nodes = all.iter().copied().filter(|node| filters.admit(node)).collect_vec();
    let holds = |when: &str| {
        let comparison = Comparison::of(when);
        match call(comparison.name)? {
            ("nodeCondition", kind) => {
                let conditions = nodes.iter().flat_map(|(node, _)| node.conditions()).filter(|it| it.r#type == kind);
                let mut statuses = conditions.map(|it| comparison.admits_equal(it.status == comparison.value));
                statuses.fold_options(false, |any, holds| any || holds)
            }
            (function, property) => comparison.admits_amount(filters.measure(&nodes, function, property)?),
        }
    };
    let Some(outcome) = analyzer.first(holds)? else { return Ok(()) };
    let mut seen = match filters.written.is_object() {
        true => format!("the filters admit {} of {}", nodes.len(), count(all.len(), "node")),
        false => format!("the cluster has {}", count(all.len(), "node")),
    };
    let mut proof = Vec::new();
    let asked = analyzer.outcomes.iter().filter_map(|outcome| call(Comparison::of(&outcome.when).name)).unique();
    for (function, property) in asked.filter(|(function, _)| *function != "count") {
        let Some(amount) = filters.measure(&nodes, function, property) else { continue };
        let field = filters.field(property);
        seen += &format!("; {function}({property}) is {}", quantity::format(field.map_or("", |it| it.1), amount));
        let decides = |node: &&Node| function == "sum" || filters.amount(node, property) == Some(amount);
        let cite = |(part, resource)| {
            nodes.iter().filter(decides).map(move |it| it.0.cite(format!("status.{part}.{resource}")))
        };
        proof.extend(field.into_iter().flat_map(cite).take(3));
    }
    if proof.is_empty() {
        proof.extend(all.iter().take(3).map(|(node, _)| node.cite("metadata.name")));
    }
    let mut values = json!({"NodeCount": nodes.len()});
    filters.written.as_object().into_iter().flatten().for_each(|(name, value)| values[name] = value.clone());
    out.push(outcome.judge_with(&values, seen).cite(proof).verify("kubectl describe nodes"));
    Ok(())
}

/// `min(cpuCapacity)` as its function and its property. With nothing before the operator, nodes are counted.
fn call(text: &str) -> Option<(&str, &str)> {
    let parts = || pattern!(r"^(\w+)\((.*)\)$").captures(text).map(|parts| parts.extract::<2>().1.into());
    if ["", "count"].contains(&text) { Some(("count", "")) } else { parts() }
}

struct NodeFilters<'a> {
    written: &'a Value,
    selector: Selector,
    /// A property, and the least that a node must have of it.
    least: Vec<(&'a str, f64)>,
}

impl<'a> NodeFilters<'a> {
    fn new(written: &'a Value) -> Result<Self, String> {
        let given = [("matchLabels", "matchLabel"), ("matchExpressions", "matchExpressions")]
            .into_iter()
            .filter_map(|(ours, theirs)| Some((ours, written["selector"].get(theirs)?.clone())));
        let selector =
            lenient::from_value(&given.collect()).map_err(|error| format!("its selector is wrong: {error}"))?;
        let mut filters = Self { written, selector, least: Vec::new() };
        for (property, value) in written.as_object().into_iter().flatten().filter(|(_, value)| *value != "") {
            if filters.field(property).is_some() {
                let amount = value.as_str().and_then(quantity::parse);
                filters.least.push((property, amount.ok_or_else(|| format!("its `{property}` is no quantity"))?));
            }
        }
        Ok(filters)
    }

    /// Where a node's status has a property such as `memoryCapacity`.
    fn field(&self, property: &str) -> Option<(&'static str, &'a str)> {
        let parts = [("Capacity", "capacity"), ("Allocatable", "allocatable")];
        let (name, part) = parts.into_iter().find_map(|(ending, part)| Some((property.strip_suffix(ending)?, part)))?;
        match name {
            "resource" => Some((part, self.written["resourceName"].as_str()?)),
            _ => RESOURCES.into_iter().find(|(own, _)| *own == name).map(|(_, resource)| (part, resource)),
        }
    }

    fn amount(&self, (_, body): &Node, property: &str) -> Option<f64> {
        let (part, resource) = self.field(property)?;
        let amount = &body["status"][part][resource];
        let stated = amount.as_str().and_then(quantity::parse).or(amount.as_f64());
        stated.or((!property.starts_with("resource")).then_some(0.0))
    }

    fn admit(&self, node: &Node) -> bool {
        let ((object, body), written) = (node, self.written);
        let has_resource =
            || ["resourceCapacity", "resourceAllocatable"].iter().any(|it| self.amount(node, it).is_some());
        let is_wanted_taint =
            |taint: &Value| ["key", "effect"].iter().all(|field| taint[field] == written["taint"][field]);
        let architecture = body["status"]["nodeInfo"]["architecture"].as_str().unwrap_or_default();
        let given = |field: &str| written[field].as_str().filter(|text| !text.is_empty());
        let has_enough = |(property, least): &(&str, f64)| {
            order_of_amounts(self.amount(node, property).unwrap_or_default(), *least).is_ge()
        };
        self.selector.matches(object.labels())
            && (given("resourceName").is_none() || has_resource())
            && (written["taint"].is_null()
                || body["spec"]["taints"].as_array().into_iter().flatten().any(is_wanted_taint))
            && given("cpuArchitecture").is_none_or(|wanted| wanted.eq_ignore_ascii_case(architecture))
            && self.least.iter().all(has_enough)
    }

    fn measure(&self, nodes: &[Node], function: &str, property: &str) -> Option<f64> {
        let amounts = nodes.iter().filter_map(|node| self.amount(node, property));
        match function {
            "count" => Some(nodes.len() as f64),
            "countDistinct" => Some(nodes.iter().filter_map(|it| it.0.labels().get(property)).unique().count() as f64),
            "min" => amounts.reduce(f64::min),
            "max" => amounts.reduce(f64::max),
            "sum" => self.field(property).map(|_| amounts.fold(0.0, |sum, amount| sum + amount)),
            _ => None,
        }
    }
}
