//! A Service's selector nearly matches a workload.

use super::candidate::{Candidate, Fit};
use super::sides;
use crate::model::label_names;
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Found, Service, Severity};

pub const CODE: Code = Code {
    id: "service.selector-typo",
    effect: Effect::NoEndpoints,
    title: "A Service's selector nearly matches a workload",
    fires: "Nothing matches, and a workload differs only in letter case, a few characters, or a misspelt or renamed key (`run` for `app`).",
    quiet: "Members of a series such as `redis-0` and `redis-1`, and a similarly named workload that has its own Service.",
    advice: "Compare both sides key by key, and correct the side that was written last.",
};

pub fn check(cluster: &Cluster, service: &Found<Service>, candidates: &[Candidate]) -> Option<Finding> {
    let is_near = |candidate: &&Candidate| {
        candidate.misfits().all(|(_, _, fit)| matches!(fit, Fit::Misspelt(_) | Fit::Renamed(_)))
    };
    let is_namesake = |candidate: &Candidate| label_names::are_related(&candidate.owner.name, service.name());
    // Service `carts` selecting `app=carts` is consistent in itself, so it is no slip for a `cart` that is served already.
    let is_other_app = |candidate: &Candidate| {
        candidate.misfits().any(|(_, wanted, fit)| wanted == service.name() && matches!(fit, Fit::Misspelt(_)))
            && candidate.owner.name != service.name()
            && candidate.own_service(cluster).is_some()
    };
    let near = candidates.iter().filter(is_near).filter(|candidate| !is_other_app(candidate));
    let best = near.min_by_key(|candidate| {
        (candidate.misfits().count(), candidate.owner.name != service.name(), !is_namesake(candidate))
    })?;
    let cause = match best.misfits().next()? {
        (key, wanted, Fit::Misspelt(value)) => {
            format!("its selector says {key}={wanted}, and the pods say {key}={value}")
        }
        (key, wanted, Fit::Renamed(other)) => {
            format!("its selector says {key}={wanted}, and the pods say {other}={wanted}")
        }
        _ => return None,
    };
    let confidence = if is_namesake(best) { Confidence::Confirmed } else { Confidence::Likely };
    Some(sides::against(
        sides::opening(service, &CODE, Severity::Critical, cause).confidence(confidence),
        cluster,
        service,
        best,
    ))
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;
    use crate::testing::{Dump, assert_says};

    fn selecting(selector: &str) -> Dump {
        cluster().app("shop/checkout", "app: checkout").service("shop/checkout", selector)
    }

    #[test]
    fn corrects_a_value_or_a_key_and_replays_the_fix() {
        for selector in ["app: Checkout", "app: chekout", "app: checkout-svc", "run: checkout", "pap: checkout"] {
            let fix = &selecting(selector).finding(super::CODE.id).fix[0];
            assert_eq!(
                fix.command.as_deref(),
                Some("kubectl -n shop set selector service/checkout app=checkout"),
                "{selector}"
            );
            assert_eq!(fix.outcome.as_deref(), Some("1 ready endpoint"));
        }
    }

    #[test]
    fn dates_a_write_exactly_only_when_the_entry_owns_nothing_else() {
        let written = |fields: &str| {
            let entry = format!(
                "{{manager: kubectl-patch, time: '2026-09-04T11:03:11Z', fieldsV1: {{'f:spec': {{{fields}}}}}}}"
            );
            selecting("app: chekout")
                .with("Service", "shop/checkout", &format!("metadata: {{managedFields: [{entry}]}}"))
                .finding(super::CODE.id)
        };
        assert_says(&written("'f:selector': {}"), "written by kubectl-patch at 2026-09-04 11:03:11");
        assert_says(
            &written("'f:selector': {}, 'f:ports': {}"),
            "written by kubectl-patch at or before 2026-09-04 11:03:11",
        );
    }

    #[test]
    fn never_offers_a_selector_that_catches_another_workload() {
        let dump = cluster()
            .app("shop/checkout", "app: checkout, part: api")
            .app("shop/mailer", "app: checkout, part: mail")
            .service("shop/checkout", "app: chekout");
        assert_says(&dump.finding(super::CODE.id), "set selector service/checkout app=checkout,part=api");
    }

    #[test]
    fn is_found_among_hundreds_of_workloads() {
        let crowded = (0..250).fold(selecting("app: xheckout"), |dump, number| {
            dump.app(&format!("shop/team{number}"), &format!("app: team{number}"))
        });
        assert_says(&crowded.finding(super::CODE.id), "Deployment shop/checkout");
    }

    #[test]
    fn a_similar_workload_with_its_own_service_is_another_application() {
        let dump = cluster()
            .app("shop/cart", "app: cart")
            .service("shop/cart", "app: cart")
            .service("shop/chart", "app: chart");
        assert_eq!(dump.codes("service."), ["service.selector-matches-nothing"]);
    }

    #[test]
    fn another_workloads_unreadable_pod_does_not_hide_it() {
        let dump = selecting("app: chekout").app("shop/cart", "app: cart");
        let dump = dump.with("Pod", "shop/cart-0", "spec: {containers: [{name: app, ports: [{containerPort: [x]}]}]}");
        assert_eq!(dump.codes("service."), [super::CODE.id]);
    }
}
