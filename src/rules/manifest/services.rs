//! Checks whether each Service that the manifests touch would still reach pods.

use foldhash::HashMap;
use itertools::Itertools;

use super::empty_mid_rollout;
use super::outcome::Preview;
use super::targets::{Selected, templates};
use crate::facts::backends::Backends;
use crate::facts::names::namesake;
use crate::facts::ports;
use crate::model::{
    Cluster, Confidence, Effect, Finding, Fix, Found, Labels, PodSpec, Port, Reason, Service, Severity, in_namespace,
};
use crate::rules::service::declared;
use crate::rules::service::selector::{self, extra_key, matches_nothing};
use crate::rules::service::{chain, named_port_missing, no_selector_no_slices};
use crate::rules::workload::selector_template_mismatch;
use crate::wording::words::some;

pub fn check(outcome: &Preview, after: &Cluster, refusals: &[Finding]) -> Vec<Finding> {
    let unknown = outcome.unknown_namespaces();
    let is_refused: foldhash::HashSet<_> = refusals.iter().map(|finding| &finding.subject).collect();
    let mut intended = HashMap::<_, Vec<_>>::default();
    let mismatches = refusals.iter().filter(|finding| finding.code == selector_template_mismatch::CODE.id);
    for workload in mismatches.filter_map(|finding| after.workload(&finding.subject)) {
        let labels = workload.spec.selector.iter().flat_map(|selector| selector.match_labels.iter());
        labels.for_each(|label| intended.entry((workload.namespace(), label)).or_default().push(workload));
    }
    let judged = after.services.iter().filter(|service| {
        service.selects_pods() && !unknown.contains(service.namespace()) && !is_refused.contains(&service.subject())
    });
    let check_one = |service: &Found<Service>| {
        let label = service.spec.selector.iter().next()?;
        let refused = intended.get(&(service.namespace(), label)).into_iter().flatten().filter(|workload| {
            workload.spec.selector.as_ref().is_some_and(|it| service.spec.selector.within(&it.match_labels))
        });
        let finding = ServiceChange::new(outcome, after, service)?.check()?;
        Some(finding.because_of(refused.map(|it| it.subject()), &[Effect::Refused]))
    };
    judged.filter_map(check_one).collect()
}

/// Services whose manifest has no selector, though a workload of the same name declares their ports.
pub fn without_selector(outcome: &Preview, after: &Cluster) -> Vec<Finding> {
    let check_one = |service: &Found<Service>| {
        outcome.written(&service.subject()).filter(|_| !Backends::of(outcome.before, service).are_recorded())?;
        let workload = namesake(after, service.namespace(), service.name())?;
        let (spec, labels) = (&workload.template().spec, workload.pod_labels());
        let is_declared =
            |port| ports::declared(spec).any(|it| Some(it.container_port) == ports::resolve(after, spec, port));
        let predicate = format!("has no selector, so it would get no endpoints from {}", workload.subject());
        service.spec.ports.iter().any(is_declared).then(|| {
            chain::finding(service, &no_selector_no_slices::CODE, Severity::Warning, predicate)
                .reason(Reason::Selector)
                .confidence(Confidence::Likely)
                .cite(service.cite_absent("spec.selector"))
                .fix(Fix::advice(format!(
                    "Set the Service's selector to {labels}, unless something else writes its endpoints"
                )))
        })
    };
    let bare = after.services.iter().filter(|it| !it.selects_pods() && it.spec.r#type != "ExternalName");
    bare.filter_map(check_one).collect()
}

/// One Service, before and after.
struct ServiceChange<'c, 'b, 'a> {
    outcome: &'c Preview<'c, 'b>,
    after: &'c Cluster<'a>,
    service: &'c Found<Service>,
    /// What it sends traffic to now.
    serving: Vec<Selected<'c>>,
    is_written: bool,
}

impl<'c, 'b, 'a> ServiceChange<'c, 'b, 'a> {
    /// None for a Service that the manifests do not touch.
    fn new(outcome: &'c Preview<'c, 'b>, after: &'c Cluster<'a>, service: &'c Found<Service>) -> Option<Self> {
        let before = outcome.before;
        let live = before.service(service.namespace(), service.name()).filter(|live| !before.is_manifest(live));
        let serving = live.map(|live| empty_mid_rollout::ready_targets(before, live)).unwrap_or_default();
        let is_written = outcome.written(&service.subject()).is_some();
        let is_touched = is_written || serving.iter().any(|target| outcome.written(&target.owner).is_some());
        is_touched.then_some(Self { outcome, after, service, serving, is_written })
    }

    fn check(&self) -> Option<Finding> {
        let pods = self.after.pods_of_service(self.service).into_iter().filter(|pod| pod.is_active());
        let templates = templates(self.after, self.service).into_iter().map(Selected::template);
        let targets = templates.chain(pods.map(|pod| Selected::pod(self.after, pod))).collect_vec();
        if targets.is_empty() {
            return self.selects_nothing().filter(|_| !self.keeps_runtime_labels());
        }
        self.missing_port(&targets)
            .or_else(|| empty_mid_rollout::check(self.outcome.before, self.service, &self.serving, &targets))
    }

    /// Whether the keys that a new template lacks are on live pods though their own template lacked them too.
    fn keeps_runtime_labels(&self) -> bool {
        let before = self.outcome.before;
        before.pods_of_service(self.service).into_iter().any(|pod| {
            let templates = before.parent_of(&pod.metadata).zip(self.after.workload(&before.top_owner(pod)));
            templates.is_some_and(|(old, new)| {
                let mut wanted = self.service.spec.selector.iter();
                wanted.all(|(key, value)| new.pod_labels().get(key) == Some(value) || !old.pod_labels().has(key))
            })
        })
    }

    fn selects_nothing(&self) -> Option<Finding> {
        let (after, service) = (self.after, self.service);
        let mut finding = selector::diagnose(after, service, selector::Tense::IfApplied)?;
        finding.since = None;
        // The cluster has not changed yet, so the fix belongs in the manifest.
        let corrected =
            finding.values.get("selector").and_then(|it| crate::model::lenient::from_value::<Labels>(it).ok());
        let advice = match corrected {
            _ if !self.is_written => format!("Keep {} on the pod template", service.spec.selector),
            Some(corrected) => format!("Set the Service's selector to {corrected}, or correct the pods' labels"),
            None if finding.code == matches_nothing::CODE.id => "Add the workload that it is for, or correct it".into(),
            None => "Give the Service the namespace and the labels of the pod template that it is for".into(),
        };
        finding.fix = vec![Fix::advice(advice)];
        if let Some(target) = self.serving.first() {
            finding.severity = Severity::Critical;
            let relabelled = self.serving.iter().filter_map(|target| after.workload(&target.owner));
            let lines = relabelled.filter(|_| !self.is_written).map(|it| it.cite("spec.template.metadata.labels"));
            return Some(finding.detail("now", format!("it serves {}", target.owner)).cite_all(lines.take(1)));
        }
        let knows_pods = after.coverage.is_complete("Pod", service.namespace());
        if finding.code == matches_nothing::CODE.id && !knows_pods {
            let has_workloads = !in_namespace(&after.workloads, service.namespace()).is_empty();
            finding.severity = if has_workloads { Severity::Warning } else { Severity::Info };
            finding.confidence = Confidence::Possible;
            finding.details.retain(|detail| detail.label != "unknown");
            finding = finding.detail("unknown", "its pods may come from elsewhere; --against a bundle would show");
        } else if finding.code == extra_key::CODE.id && self.narrows_another_service() {
            (finding.severity, finding.confidence) = (Severity::Warning, Confidence::Possible);
            finding = finding.detail("unknown", "it may select a role that a controller puts on the running pods");
        }
        Some(finding)
    }

    /// Whether a Service with a part of its selector has pods, as `db` has beside `db-primary`.
    fn narrows_another_service(&self) -> bool {
        in_namespace(&self.after.services, self.service.namespace()).iter().any(|other| {
            other.selects_pods()
                && other.spec.selector.within(&self.service.spec.selector)
                && templates(self.after, other).iter().any(|workload| workload.name() != self.service.name())
        })
    }

    fn missing_port(&self, targets: &[Selected]) -> Option<Finding> {
        let (service, before) = (self.service, self.outcome.before);
        let declares = |spec: &PodSpec, port| ports::resolve(self.after, spec, port).is_some();
        let is_injected = |port| {
            before.pods_of_service(service).into_iter().any(|pod| {
                let template = before.parent_of(&pod.metadata).map(|parent| &parent.template().spec);
                declares(&pod.spec, port) && template.is_some_and(|template| !declares(template, port))
            })
        };
        let all = &service.spec.ports;
        let missing = all.iter().enumerate().filter(|(_, port)| {
            matches!(port.target(), Port::Name(_))
                && !targets.iter().any(|target| declares(target.spec, port))
                && !is_injected(port)
        });
        let missing = missing.collect_vec();
        let (target, (_, first)) = (targets.first()?, missing.first()?);
        let names = missing.iter().map(|(_, port)| format!("\"{}\"", port.target())).unique().join(" or ");
        let (severity, scope) = match missing.len() == all.len() {
            true => (Severity::Critical, String::new()),
            false => (Severity::Warning, format!(" on port {}", some(missing.iter().map(|(_, port)| port.port)))),
        };
        let predicate =
            format!("would reach no pod{scope}: no container declares a {} port named {names}", first.protocol);
        let advice = match first.target().to_string().parse::<u16>() {
            Ok(number) => {
                format!("Write {number} without quotes. In quotes it is a port's name, which the API server refuses")
            }
            Err(_) => {
                format!("Declare the name on a container of {}, or set targetPort to a port that it has", target.owner)
            }
        };
        let finding = chain::finding(service, &named_port_missing::CODE, severity, predicate)
            .reason(Reason::ServicePort)
            .detail("pods", format!("{} declares {}", target.owner, declared::describe(target.spec)))
            .cite_all(missing.iter().map(|(index, _)| service.cite(format!("spec.ports[{index}].targetPort"))))
            .cite(target.evidence.clone())
            .fix(Fix::advice(advice));
        Some(finding)
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::manifest::testing::*;
    use crate::testing::{Dump, assert_says};

    #[test]
    fn a_typo_is_corrected_in_the_manifest() {
        let finding = only(&[deployment("app: web", "app: web"), service("app: wbe")], "service.selector-typo");
        assert_says(&finding, "Service shop/web would select nothing");
        assert_says(&finding, "Set the Service's selector to app=web,");
        assert!(finding.fix.iter().all(|fix| fix.command.is_none()));
    }

    #[test]
    fn a_service_without_any_workload_is_only_a_note() {
        assert_eq!(only(&[service("app: web")], "service.selector-matches-nothing").severity, Severity::Info);
    }

    #[test]
    fn a_label_that_the_controller_adds_counts_for_its_own_pods() {
        let set = workload("StatefulSet", "{matchLabels: {app: web}}", "app: web");
        let selecting =
            |pod: &str| codes(&[set.clone(), service(&format!("statefulset.kubernetes.io/pod-name: {pod}"))]);
        assert_eq!(selecting("web-0"), [""; 0]);
        assert_eq!(selecting("db-0"), ["service.selector-matches-nothing"]);
    }

    #[test]
    fn a_port_name_must_be_declared_with_its_protocol() {
        let (app, over_tcp) = (deployment("app: web", "app: web"), service("app: web"));
        let over_udp = over_tcp.replace("port: 80", "port: 80, protocol: UDP");
        assert_says(&only(&[app.clone(), over_udp], "service.named-port-missing"), "a UDP port named \"http\"");
        assert_eq!(codes(&[app, over_tcp]), [""; 0]);
    }

    #[test]
    fn a_refused_template_is_the_cause_of_its_empty_service() {
        let dump = Dump::new().applying(&[deployment("app: web", "app: wbe"), service("app: web")]);
        let causes = dump.finding("service.selector-typo").caused_by;
        assert_eq!(causes, ["workload.selector-template-mismatch:Deployment/shop/web"]);
    }

    #[test]
    fn a_forgotten_selector_counts_unless_endpoints_are_written_too() {
        let (app, bare) = (deployment("app: web", "app: web"), service("").replace("selector: {}, ", ""));
        assert_says(&only(&[app.clone(), bare.clone()], "service.no-selector-no-slices"), "selector to app=web");
        assert_eq!(codes(&[app, bare.clone(), object("Endpoints", "{}")]), [""; 0]);
        assert_eq!(codes(&[bare]), [""; 0]);
    }
}
