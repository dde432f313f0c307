//! A Service or a claim that is needed does not exist, and a quota has no room for it.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use super::quota::{full, raise};
use crate::facts::Facts;
use crate::facts::names::namesake;
use crate::facts::quota::{Demand, ResourceQuota, claim_demand, service_demand};
use crate::facts::routes;
use crate::model::{
    Confidence, Effect, Evidence, Finding, Fix, Found, Labels, Manifest, Severity, Subject, in_namespace, lenient,
    quantity,
};
use crate::rules::pod::absent_claim;
use crate::wording::shell::kubectl;
use crate::wording::words::some;

/// An object that should exist.
struct NeededObject {
    demand: Demand,
    evidence: Vec<Evidence>,
    /// The workloads and routes that use it.
    users: Vec<Subject>,
    /// Those among them whose pods fail on it.
    stopped: Vec<Subject>,
    is_harmful: bool,
}

type NeededObjects = BTreeMap<Subject, NeededObject>;

fn need(needs: &mut NeededObjects, subject: Subject, demand: Demand) -> &mut NeededObject {
    needs.entry(subject).or_insert(NeededObject {
        demand,
        evidence: Vec::new(),
        users: Vec::new(),
        stopped: Vec::new(),
        is_harmful: false,
    })
}

pub fn check(facts: &Facts) -> Vec<Finding> {
    let all = facts
        .snapshot
        .others("ResourceQuota")
        .map(|object| ResourceQuota { object })
        .filter(|quota| !quota.is_scoped());
    let mut findings = Vec::new();
    for (namespace, quotas) in &all.chunk_by(|quota| quota.object.namespace()) {
        let quotas = quotas.collect_vec();
        let is_full = |demand: Demand| quotas.iter().any(|quota| !quota.overruns(&demand).is_empty());
        let services = is_full(service_demand("LoadBalancer", 8)).then(|| services(facts, namespace));
        for needs in services.into_iter().chain([claims(facts, namespace)]) {
            findings.extend(quotas.iter().find_map(|quota| explain(*quota, &needs)));
        }
    }
    findings
}

/// Those of a kind that may have been applied to a namespace.
fn manifests<'f>(facts: &'f Facts, kind: &'f str, namespace: &'f str) -> impl Iterator<Item = &'f Found<Manifest>> {
    facts
        .manifests
        .iter()
        .filter(move |it| it.subject.kind == kind && ["", namespace].contains(&it.subject.namespace()))
}

fn services(facts: &Facts, namespace: &str) -> NeededObjects {
    let mut needs = NeededObjects::new();
    if !facts.coverage.is_complete("Service", namespace) {
        return needs;
    }
    let subject = |name: &str| Subject::new("Service", namespace, name);
    let is_absent = |name: &str| facts.service(namespace, name).is_none_or(|it| !it.metadata.is_live());
    for manifest in manifests(facts, "Service", namespace).filter(|it| is_absent(&it.subject.name)) {
        let spec = &manifest.body["spec"];
        let selector: Labels = lenient::from_value(&spec["selector"]).unwrap_or_default();
        let pods = facts.pod_index().selected_by(Some(namespace), &selector);
        if !pods.is_empty() || manifest.subject.namespace() == namespace {
            let demand =
                service_demand(spec["type"].as_str().unwrap_or_default(), spec["ports"].as_array().map_or(1, Vec::len));
            let need = need(&mut needs, subject(&manifest.subject.name), demand);
            need.evidence.push(manifest.cite("metadata.name"));
            // Its pods run, and nothing can reach them.
            need.is_harmful = !pods.is_empty();
        }
    }
    for route in in_namespace(&facts.others, namespace) {
        for backend in routes::of(route)
            .into_iter()
            .filter(|it| it.service.namespace() == namespace && is_absent(&it.service.name))
        {
            let need = need(&mut needs, backend.service, service_demand("", 1));
            need.evidence.push(route.cite(backend.name_field));
            need.users.push(route.subject());
            need.is_harmful = true;
        }
    }
    for missing in facts.dependencies().missing_services().filter(|it| it.namespace == namespace) {
        let (name, call) = (missing.name, missing.call);
        // An address that is only a slip, or an optional part that is not deployed, was not refused by the quota.

        if namesake(facts, namespace, name).is_some() || needs.contains_key(&subject(name)) {
            let need = need(&mut needs, subject(name), service_demand("", 1));
            need.evidence.extend(call.failure.as_ref().map(|failure| failure.complaint.line.evidence.clone()));
            need.users.push(call.client.clone());
            need.stopped.extend(call.failure.as_ref().map(|_| call.client.clone()));
            need.is_harmful |= call.failure.is_some();
        }
    }
    needs
}

fn claims(facts: &Facts, namespace: &str) -> NeededObjects {
    let mut needs = NeededObjects::new();
    let pending = in_namespace(&facts.snapshot.pods, namespace).iter().filter(|pod| pod.status.phase == "Pending");
    for (pod, name) in pending.filter_map(|pod| Some((pod, absent_claim(facts, pod)?))) {
        let manifest = manifests(facts, "PersistentVolumeClaim", namespace).find(|it| it.subject.name == name);
        let spec = manifest.map_or(&Value::Null, |manifest| &manifest.body["spec"]);
        let size = spec["resources"]["requests"]["storage"].as_str().and_then(quantity::parse);
        // Without its manifest, only a quota that is used up is known to refuse it.
        let demand = claim_demand(size.unwrap_or(1.0), spec["storageClassName"].as_str().unwrap_or_default());
        let need = need(&mut needs, Subject::new("PersistentVolumeClaim", namespace, &name), demand);
        need.evidence.extend(manifest.filter(|_| size.is_some()).map(|it| it.cite("spec.resources.requests.storage")));
        need.users.push(facts.top_owner(pod));
        need.stopped.push(facts.top_owner(pod));
    }
    needs
}

fn explain(quota: ResourceQuota, needs: &NeededObjects) -> Option<Finding> {
    let refused = needs.iter().filter(|(_, need)| !quota.overruns(&need.demand).is_empty()).collect_vec();
    let (first, need) = refused.first()?;
    let rows = refused.iter().flat_map(|(_, need)| need.demand.iter().cloned());
    let total: Demand = rows.into_grouping_map().sum().into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect();
    let users = refused.iter().flat_map(|(_, need)| need.users.iter().cloned()).unique().collect_vec();
    let names = some(refused.iter().map(|(subject, _)| format!("{} {}", subject.kind, subject.name)));
    let (subject, overruns) = (quota.object.subject(), quota.overruns(&total));
    let severity = if refused.iter().any(|(_, need)| need.is_harmful) { Severity::Critical } else { Severity::Warning };
    let is_sized = !overruns.iter().any(|it| it.resource.ends_with("storage") && it.asked <= refused.len() as f64);
    let fix = match is_sized {
        true => raise(&subject, "Raise it, or free some of it".into(), &overruns).outcome(format!("room for {names}")),
        false => raise(&subject, String::new(), &[]),
    };
    let verb = if refused.len() == 1 { "does" } else { "do" };
    let finding =
        full(subject, Some(quota), severity, format!("{names}, which {verb} not exist"), &quota.overruns(&need.demand))
            .keyed(&first.kind)
            .confidence(Confidence::Likely)
            .detail("needed by", some(&users))
            .related(refused.iter().map(|(subject, _)| (*subject).clone()))
            .cite_all(refused.iter().flat_map(|(_, need)| need.evidence.iter().cloned()).unique().take(4))
            .fixes([fix, Fix::advice(format!("Then apply {names} again: nothing retries that by itself"))])
            .verify(kubectl("get", first));
    let stopped = refused.iter().flat_map(|(_, need)| need.stopped.iter().cloned());
    let callers = users.into_iter().filter(|_| first.kind == "Service");
    Some(finding.explains(stopped, &[Effect::PodsFail]).explains(callers, &[Effect::NoRoute, Effect::CallsFail]))
}
