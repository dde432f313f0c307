//! The Gateway API's conditions say that a Gateway or a route does not work.

use serde_json::Value;

use crate::facts::routes;
use crate::model::*;
use crate::rules::checks;
use crate::wording::words::brief;

pub const ROUTE: Code = Code {
    id: "route.not-accepted",
    effect: Effect::NoRoute,
    title: "A Gateway does not accept a route",
    fires: "A route's status says Accepted or ResolvedRefs is False for its current generation, or the route names a \
            Gateway that does not exist.",
    quiet: "A status of an older generation, and a missing backend, which has its own code.",
    advice: "Correct the route's parentRefs or hostnames, allow its namespace on the listener, or add a ReferenceGrant.",
};

pub const GATEWAY: Code = Code {
    id: "route.gateway-not-ready",
    effect: Effect::NoAddress,
    title: "A Gateway or one of its listeners is not working",
    fires: "Accepted, Programmed or a listener's ResolvedRefs is False, or no controller has answered for two minutes.",
    quiet: "A Gateway under two minutes old, and a status of an older generation.",
    advice: "Name a GatewayClass that a controller has accepted, and create the Secrets that the listeners name.",
};

/// The reasons that the Gateway API defines, and what mends each.
const ADVICE: [(&str, &str); 8] = [
    ("NotAllowedByListeners", "Allow the route's namespace and kind in the listener's allowedRoutes"),
    ("NoMatchingListenerHostname", "Give the route a hostname that a listener of the Gateway has"),
    ("NoMatchingParent", "Correct the sectionName or the port in parentRefs to those of a listener"),
    ("RefNotPermitted", "Add a ReferenceGrant in the namespace of the object that is referred to"),
    ("InvalidKind", "Refer to a kind that the controller supports"),
    ("InvalidCertificateRef", "Create the TLS Secret that the listener names, with a valid certificate and key"),
    ("AddressNotAssigned", "See why the Gateway's LoadBalancer Service has no address"),
    (
        "Pending",
        "Install the controller of its GatewayClass, or name a class that `kubectl get gatewayclasses` shows as accepted",
    ),
];

pub fn check(cluster: &Cluster, object: &Found<Other>) -> Option<Finding> {
    let is_new = || cluster.age(object.metadata.creation_timestamp).is_some_and(|age| age < PATIENCE);
    match object.kind.as_str() {
        "Gateway" if !is_new() => gateway(cluster, object),
        kind if routes::GATEWAY_ROUTES.contains(&kind) && !is_new() => route(cluster, object),
        _ => None,
    }
}

/// A current condition that is not True.
struct FailingCondition {
    field: String,
    condition: Condition,
}

/// Looks in the conditions of `holder`, which stands at `field`.
fn failing(object: &Found<Other>, field: &str, holder: &Value, types: &[&str]) -> Option<FailingCondition> {
    let conditions: Vec<Condition> = lenient::from_value(&holder["conditions"]).ok()?;
    types.iter().find_map(|wanted| {
        let (index, found) = condition(&conditions, wanted)?;
        let is_failing = found.status == "False" || found.reason == "Pending";
        (is_failing && found.is_current(&object.metadata))
            .then(|| FailingCondition { field: format!("{field}.conditions[{index}]"), condition: found.clone() })
    })
}

fn failing_in<'a>(object: &'a Found<Other>, list: &str, types: &[&str]) -> Option<(&'a Value, FailingCondition)> {
    let mut holders = object.body["status"][list].as_array()?.iter().enumerate();
    holders
        .find_map(|(index, holder)| Some((holder, failing(object, &format!("status.{list}[{index}]"), holder, types)?)))
}

fn finding(
    code: &'static Code,
    object: &Found<Other>,
    predicate: &str,
    FailingCondition { field, condition: told }: &FailingCondition,
) -> Finding {
    let subject = object.subject();
    let advice = ADVICE.iter().find(|(reason, _)| told.reason == *reason);
    Finding::new(code, Severity::Critical, subject.clone(), format!("{subject} {predicate}: {}", brief(told.words())))
        .since(told.last_transition_time.max(object.metadata.creation_timestamp))
        .value("condition", told.r#type)
        .value("condition_reason", told.reason)
        .cite(object.cite(format!("{field}.reason")))
        .fix(Fix::advice(advice.map_or(
            "Change the field, or create the object, that the message names. If it names none, read the \
                 log of the Gateway's controller",
            |(_, advice)| advice,
        )))
        .verify(checks::shows(&subject, &format!("{{.{field}.status}}"), "True"))
}

fn gateway(cluster: &Cluster, gateway: &Found<Other>) -> Option<Finding> {
    if let Some((listener, told)) = failing_in(gateway, "listeners", &["ResolvedRefs"]) {
        let predicate = format!("cannot serve its listener {}", listener["name"].as_str().unwrap_or_default());
        let reason = (told.condition.reason == "InvalidCertificateRef").then_some(Reason::TlsSecret);
        return Some(finding(&GATEWAY, gateway, &predicate, &told).reason(reason));
    }
    let told = failing(gateway, "status", &gateway.body["status"], &["Accepted", "Programmed"])?;
    if told.condition.status == "False" {
        let services = in_namespace(&cluster.services, gateway.namespace()).iter();
        let own = services.filter(|it| it.metadata.owner().is_some_and(|owner| owner.name == gateway.name()));
        let finding = finding(&GATEWAY, gateway, "passes no traffic", &told);
        return Some(finding.because_of(own.map(Found::subject), &[Effect::NoAddress]));
    }
    let class = gateway.body["spec"]["gatewayClassName"].as_str()?;
    let is_missing =
        cluster.coverage.is_complete("GatewayClass", "") && cluster.other("GatewayClass", "", class).is_none();
    let meant = cluster.others("GatewayClass").find(|other| similar::is_near_miss(other.name(), class));
    let predicate = match is_missing {
        true => format!("names the GatewayClass {class}, which does not exist"),
        false => format!("has not been taken by a controller of the class {class}"),
    };
    let finding = finding(&GATEWAY, gateway, &predicate, &told)
        .reason(Reason::IngressClass)
        .details("near", meant.map(|meant| format!("{} exists", meant.subject())))
        .cite(gateway.cite("spec.gatewayClassName"));
    Some(finding)
}

fn route(cluster: &Cluster, route: &Found<Other>) -> Option<Finding> {
    let parent = |reference: &Value| {
        let namespace = reference["namespace"].as_str().unwrap_or(route.namespace());
        let is_gateway = reference["kind"].as_str().is_none_or(|kind| kind == "Gateway");
        Some(Subject::new("Gateway", namespace, reference["name"].as_str().filter(|_| is_gateway)?))
    };
    if let Some((status, told)) = failing_in(route, "parents", &["Accepted", "ResolvedRefs"]) {
        let has_own_code =
            told.condition.reason == "BackendNotFound" && cluster.coverage.is_complete("Service", route.namespace());
        let gateway = parent(&status["parentRef"]);
        let predicate =
            format!("is not served by {}", gateway.as_ref().map_or("its parent".into(), Subject::to_string));
        let finding = finding(&ROUTE, route, &predicate, &told).reason(Reason::RouteNotAccepted);
        return (!has_own_code)
            .then(|| finding.related(gateway.clone()).perhaps_because_of(gateway, &[Effect::NoAddress]));
    }
    let (index, missing) =
        route.body["spec"]["parentRefs"].as_array()?.iter().enumerate().find_map(|(index, reference)| {
            let gateway = parent(reference)?;
            let is_missing = cluster.coverage.is_complete("Gateway", gateway.namespace())
                && cluster.other("Gateway", gateway.namespace(), &gateway.name).is_none();
            is_missing.then_some((index, gateway))
        })?;
    let is_meant = |it: &&Found<Other>| it.name() == missing.name || similar::is_near_miss(it.name(), &missing.name);
    let advice = match cluster.others("Gateway").find(is_meant) {
        Some(meant) => format!("If {} is meant, give its name and namespace in parentRefs", meant.subject()),
        None => format!("Create {missing}, or name another in parentRefs"),
    };
    let subject = route.subject();
    let finding = Finding::new(
        &ROUTE,
        Severity::Critical,
        subject.clone(),
        format!("{subject} names {missing}, which does not exist"),
    )
    .reason(Reason::RouteNotAccepted)
    .related([missing])
    .cite(route.cite(format!("spec.parentRefs[{index}].name")))
    .fix(Fix::advice(advice))
    .verify(checks::shows(&subject, r#"{.status.parents[*].conditions[?(@.type=="Accepted")].status}"#, "True"));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::testing::{Dump, assert_says};

    fn refused(observed: u32) -> Dump {
        let told = format!(
            "{{type: Accepted, status: 'False', reason: NotAllowedByListeners, observedGeneration: {observed}}}"
        );
        let status = format!("{{parents: [{{parentRef: {{name: main, namespace: edge}}, conditions: [{told}]}}]}}");
        Dump::new().with("HTTPRoute", "shop/web", &format!("{{metadata: {{generation: 2}}, status: {status}}}"))
    }

    #[test]
    fn a_refusal_counts_only_for_the_current_generation() {
        let finding = refused(2).finding("route.not-accepted");
        assert_eq!(finding.reason, Some(Reason::RouteNotAccepted));
        assert_says(&finding, "allowedRoutes");
        assert_eq!(refused(1).codes("route."), [""; 0]);
    }

    #[test]
    fn a_parent_without_a_namespace_is_looked_for_beside_the_route() {
        let naming = |parent: &str| {
            let gateway = Dump::new().with("Gateway", "edge/main", "{}");
            gateway.with("HTTPRoute", "shop/web", &format!("spec: {{parentRefs: [{parent}]}}"))
        };
        assert_says(&naming("{name: main}").finding("route.not-accepted"), "If Gateway edge/main is meant");
        assert_eq!(naming("{name: main, namespace: edge}").codes("route."), [""; 0]);
    }

    #[test]
    fn a_gateway_tells_a_missing_class_from_a_missing_certificate() {
        let reason = |status: &str| {
            let fields = format!("{{spec: {{gatewayClassName: envyo}}, status: {status}}}");
            let dump = Dump::new().with("GatewayClass", "envoy", "{}").with("Gateway", "edge/main", &fields);
            dump.analyze().findings.first().and_then(|finding| finding.reason)
        };
        assert_eq!(
            reason("{conditions: [{type: Accepted, status: Unknown, reason: Pending}]}"),
            Some(Reason::IngressClass)
        );
        let listener =
            "{name: https, conditions: [{type: ResolvedRefs, status: 'False', reason: InvalidCertificateRef}]}";
        assert_eq!(reason(&format!("{{listeners: [{listener}]}}")), Some(Reason::TlsSecret));
        assert_eq!(reason("{conditions: [{type: Programmed, status: 'True'}]}"), None);
    }
}
