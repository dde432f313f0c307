//! Explains a request that the API server denies a process: the right that it lacks, and how to grant it.

use serde_json::json;

use crate::facts::logs::Pattern;
use crate::model::{Finding, Fix, Subject};
use crate::wording::shell::{self, sh};

/// The words are those of apiserver/pkg/endpoints/handlers/responsewriters/errors.go.
pub fn explain(message: &str, finding: Finding) -> Finding {
    static DENIED: Pattern = Pattern::new(
        r#"User "system:serviceaccount:(?P<home>[\w.-]+):(?P<account>[\w.-]+)" cannot (?P<verb>\w+) resource "(?P<resource>[\w./-]+)" in API group "(?P<group>[\w.-]*)"(?: in the namespace "(?P<namespace>[\w.-]+)")?"#,
    );
    let message = message.replace('\\', "");
    let Some(denied) = DENIED.find(&message) else {
        return finding.fix(Fix::advice("Bind the ServiceAccount to a role that allows what the log names"));
    };
    let [home, account, verb, resource, group, namespace] =
        ["home", "account", "verb", "resource", "group", "namespace"].map(|name| denied.get(name).unwrap_or_default());
    // An informer lists and then watches.
    let verbs = if matches!(verb, "list" | "watch") { vec!["list", "watch"] } else { vec![verb] };
    let (plural, part) =
        resource.split_once('/').map_or((resource, String::new()), |(plural, part)| (plural, format!("/{part}")));
    let full = if group.is_empty() { resource.into() } else { format!("{plural}.{group}{part}") };
    let name = format!("{account}-{verb}-{}", resource.replace('/', "-"));
    let (name, kubectl) = (shell::name(&name, "FILL_IN_NAME"), shell::kubectl_in(namespace));
    let (role, scope) = if namespace.is_empty() {
        ("clusterrole", "the whole cluster".into())
    } else {
        ("role", format!("namespace {namespace}"))
    };
    let grant = [
        format!("{kubectl} create {role} {}", sh!("{} --verb={} --resource={}", name, verbs.join(","), full)),
        format!(
            "{kubectl} create {role}binding {}",
            sh!("{} --{}={} --serviceaccount={}", name, role, name, format!("{home}:{account}"))
        ),
    ];
    let check = sh!(" auth can-i {} {} --as={}", verb, full, format!("system:serviceaccount:{home}:{account}"));
    // An authorizer that denies outright adds its reason, and RBAC is then never asked.
    let gives_control = matches!(verb, "impersonate" | "escalate" | "bind")
        || matches!(resource, "pods/exec" | "nodes/proxy" | "serviceaccounts/token")
        || namespace.is_empty() && resource == "secrets"
        || group == "rbac.authorization.k8s.io" && !matches!(verb, "get" | "list" | "watch");
    let fix = match message.contains("denied by") {
        false if gives_control => Fix::advice(
            "This right would let the pod take over other accounts. Grant it only if the workload's own manifests ask \
             for it; otherwise limit the workload to its namespace, or turn off what needs it",
        ),
        true => Fix::advice(format!(
            "No Role helps: a policy of the platform denies this in {scope}. Set the workload to use its own namespace"
        )),
        false => Fix::run("If it should have that right, grant it. It may then ask for more", grant.join(" && ")),
    };
    finding
        .value("verb", verb)
        .value("resource", &full)
        .detail("denied", format!("ServiceAccount {home}/{account} may not {verb} {full} in {scope}"))
        .detail("rule", json!({"apiGroups": [group], "resources": [resource], "verbs": verbs}).to_string())
        .related([Subject::new("ServiceAccount", home, account)])
        .fix(fix)
        .verify(if part.is_empty() {
            kubectl + &check
        } else {
            kubectl + &sh!(" auth can-i --list --as={}", format!("system:serviceaccount:{home}:{account}"))
        })
}
