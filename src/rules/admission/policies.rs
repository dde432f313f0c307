//! Explains a refusal by a namespace's rules for a pod's settings: Pod Security, LimitRanges, and quotas that require
//! resources.

use itertools::Itertools;
use serde_json::{Value, json};

use super::quota;
use super::refused::Refused;
use crate::facts::logs::Pattern;
use crate::mask::pattern;
use crate::model::{Container, Finding, Fix, Reason, Subject, quantity};
use crate::wording::shell::{kubectl_in, sh};
use crate::wording::words::some;

/// A patch of the pod spec that gives these fields to each container that is wanted.
fn for_containers(refused: &Refused, fields: impl Fn(&Container) -> Option<Value>) -> Option<Value> {
    let containers = refused.workload().template().spec.all_containers().filter_map(|(list, _, container)| {
        let mut fields = fields(container)?;
        fields["name"] = container.name.as_str().into();
        Some((list.to_string(), fields))
    });
    let lists = containers.into_group_map();
    (!lists.is_empty()).then(|| lists.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect())
}

/// The containers that the violations name and the template lacks. Pods are judged after webhooks have changed them.
fn injected_containers<'v>(refused: &Refused, violations: &'v str) -> Vec<&'v str> {
    static NAMED: Pattern = Pattern::new(r#"containers? (?P<names>"[^"]+"(?:, "[^"]+")*)"#);
    let spec = &refused.workload().template().spec;
    let named = NAMED.all(violations).filter_map(|found| found.get("names")).flat_map(|names| names.split(", "));
    let is_injected =
        |name: &&str| !spec.containers.is_empty() && spec.all_containers().all(|(.., it)| it.name != *name);
    named.map(|name| name.trim_matches('"')).filter(is_injected).unique().collect()
}

/// Any container's request is checked against its limit, so that message alone does not prove a LimitRange.
fn request_over_own_limit(refused: &Refused) -> Option<Finding> {
    static INVALID: Pattern = Pattern::new(r"spec\.(?P<list>\w+)\[(?P<index>\d+)\].*less than or equal");
    let (invalid, namespace) = (INVALID.find(refused.message())?, refused.workload().namespace());
    let (list, index) = (invalid.get("list")?, invalid.get("index")?.parse::<usize>().ok()?);
    let spec = &refused.workload().template().spec;
    let is_injected = !spec.containers.is_empty() && spec.all_containers().all(|it| (it.0, it.1) != (list, index));
    let has_no_range = refused.limits.ranges(namespace).is_empty()
        && (is_injected || refused.facts.coverage.is_complete("LimitRange", namespace));
    has_no_range.then(|| {
        refused.finding(None, "a container that a webhook adds or changes requests more than its limit").fix(Fix::advice(
            "Raise that limit or lower the request in the injector's settings, which are often annotations of the pod",
        ))
    })
}

pub fn pod_security(refused: &Refused, level: &str, violations: &str) -> Finding {
    let (namespace, reason) = (refused.workload().namespace(), Reason::PodSecurity);
    let advice = Fix::advice("Set the securityContext fields that the message lists");
    if level.is_empty() {
        return refused
            .finding(reason, "no security context constraint of their ServiceAccount allows them")
            .fix(advice);
    }
    let subject = Subject::new("Namespace", "", namespace);
    let label =
        sh!("kubectl label --overwrite {} pod-security.kubernetes.io/enforce=FILL_IN_LEVEL", subject.kubectl_name());
    let lower = Fix::run("If the pods need those rights, lower the level for the whole namespace", label);
    // Each violation is a name, and its particulars in brackets.
    let names = violations.split("), ").filter_map(|violation| violation.split(" (").next()).collect_vec();
    let harmless =
        ["allowPrivilegeEscalation != false", "unrestricted capabilities", "runAsNonRoot != true", "seccompProfile"];
    let context = json!({"securityContext": {
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": true,
        "seccompProfile": {"type": "RuntimeDefault"},
    }});
    let is_unset = names.iter().all(|name| harmless.contains(name)) && !violations.contains("must not");
    let injected = injected_containers(refused, violations);
    let comply = match injected.is_empty() {
        true => for_containers(refused, |_| is_unset.then(|| context.clone())).map(|patch| {
            refused.edit("If the images run as a user other than root, state what the level asks for".into(), patch)
        }),
        false if is_unset && names == ["seccompProfile"] => Some(refused.edit(
            format!("Set the profile on the pod, which covers the injected {} too", some(&injected)),
            json!({"securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}),
        )),
        false => Some(Fix::advice(format!(
            "Set the fields that the message lists. For {}, do that in the settings of whatever injects it",
            some(&injected)
        ))),
    };
    // Pods that only fail to state a setting need no more rights.
    let lower = (!is_unset).then_some(lower);
    let summary = format!("{subject} enforces the Pod Security level {level}, which several workloads violate");
    let root = refused.root(subject, reason, summary).fix(advice.clone()).fixes(lower.clone());
    refused
        .finding(reason, format!("they violate the namespace's Pod Security level {level} ({})", names.join(", ")))
        .value("level", level)
        .fix(comply.unwrap_or(advice))
        .fixes(lower)
        .shares_cause(root)
}

pub fn limit_range(refused: &Refused) -> Finding {
    // The wording of `plugin/pkg/admission/limitranger/admission.go`.
    let bound_pattern =
        pattern!(r"(minimum|maximum) (\S+) usage per (\w+) is (\S+), but (limit|request) is ([^\s,\]]+)");
    if let Some(finding) = request_over_own_limit(refused) {
        return finding;
    }
    let (namespace, reason) = (refused.workload().namespace(), Reason::LimitRange);
    let range = refused.limits.ranges(namespace).iter().exactly_one().ok();
    let name = range.map_or_else(|| "a LimitRange".into(), |range| format!("LimitRange {}", range.name()));
    let describe = Fix::run(
        "Bring the requests and limits within the range, or widen it",
        format!("{} describe limitranges", kubectl_in(namespace)),
    );
    let bound = bound_pattern.captures(refused.message()).map(|parts| parts.extract::<6>().1);
    let cause = match bound {
        Some([end, resource, unit, bound, field, stated]) => {
            format!(
                "{name} sets a {end} of {bound} of {resource} for a {}, and their {field} is {stated}",
                unit.to_lowercase()
            )
        }
        None if refused.message().contains("less than or equal") => {
            format!("their request is above the default limit of {name}")
        }
        None => format!("their resources are outside {name}"),
    };
    let within = bound.filter(|parts| parts[2] == "Container").and_then(|[end, resource, _, bound, ..]| {
        let most = quantity::parse(bound)?;
        let is_outside = |amount: Option<&str>| {
            amount.and_then(quantity::parse).is_some_and(|it| if end == "maximum" { it > most } else { it < most })
        };
        let patch = for_containers(refused, |container| {
            let lists = [("requests", &container.resources.requests), ("limits", &container.resources.limits)];
            let outside = lists.into_iter().filter(|(_, list)| is_outside(list.get(resource))).collect_vec();
            let resources: Value = outside.iter().map(|(list, _)| (*list, json!({resource: bound}))).collect();
            (!outside.is_empty()).then(|| json!({"resources": resources}))
        })?;
        Some(refused.edit(format!("If {bound} of {resource} will do, ask for that"), patch))
    });
    let subject = range.map_or_else(|| Subject::new("Namespace", "", namespace), |range| range.subject());
    let root = refused.root(
        subject,
        reason,
        format!("In namespace {namespace}, {name} refuses the pods of several workloads"),
    );
    refused
        .finding(reason, cause)
        .related(range.map(|it| it.subject()))
        .fixes(within)
        .fix(describe.clone())
        .shares_cause(root.fix(describe))
}

pub fn quota_wants(refused: &Refused, name: &str, wanted: &str) -> Finding {
    let field_pattern = pattern!(r"\b(?:(requests|limits)\.)?(cpu|memory)\b");
    let fields = field_pattern
        .captures_iter(wanted)
        .map(|it| (it.get(1).map_or("requests", |list| list.as_str()), it[2].to_string()));
    let fields = fields.unique().collect_vec();
    let reason = fields.first().and_then(|(_, resource)| quota::reason(resource)).unwrap_or(Reason::QuotaCpu);
    let patch = for_containers(refused, |container| {
        let mut resources = Value::Null;
        for (list, resource) in &fields {
            let own = if *list == "limits" { &container.resources.limits } else { &container.resources.requests };
            if !own.has(resource) {
                resources[list][resource] = format!("FILL_IN_{}", resource.to_uppercase()).into();
            }
        }
        (!resources.is_null()).then(|| json!({"resources": resources}))
    });
    let defaults = Fix::advice("Add a LimitRange with defaults for them, which covers every workload of the namespace");
    let subject = Subject::new("ResourceQuota", refused.workload().namespace(), name);
    let listed = fields.iter().map(|(list, resource)| format!("{list}.{resource}")).join(", ");
    let root = refused.root(
        subject.clone(),
        reason,
        format!("{subject} requires {listed}, which several workloads do not set"),
    );
    refused
        .finding(reason, format!("ResourceQuota {name} requires {listed}, which they do not set"))
        .related([subject])
        .fixes(patch.map(|patch| refused.edit("Set them on each container".into(), patch)))
        .fix(defaults.clone())
        .shares_cause(root.fix(defaults))
}
