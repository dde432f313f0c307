//! One key of a Service's selector excludes its pods.

use super::sides;
use itertools::Itertools;

use super::candidate::{Candidate, Fit};
use crate::model::label_names;
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Found, Service, Severity};

pub const CODE: Code = Code {
    id: "service.selector-extra-key",
    effect: Effect::NoEndpoints,
    title: "One key of a Service's selector excludes its pods",
    fires: "Every key matches a workload but one, which its pods lack or have with an unrelated value. It is a warning when another Service selects those pods, as with a preview or replica Service.",
    quiet: "Another application or release that merely shares a label such as `tier`.",
    advice: "Drop or correct the key, or label the template. When adding a key, change the Service last.",
};

pub fn check(cluster: &Cluster, service: &Found<Service>, candidates: &[Candidate]) -> Option<Finding> {
    let is_namesake = |candidate: &Candidate| label_names::are_related(&candidate.owner.name, service.name());
    let is_meant = |candidate: &&Candidate| {
        let Ok((key, _, fit)) = candidate.misfits().exactly_one() else { return false };
        let names_another = matches!(fit, Fit::Different(_))
            && (label_names::names_the_app(key) || label_names::names_the_instance(key));
        let app_matches =
            candidate.fits.iter().any(|(key, _, fit)| *fit == Fit::Equal && label_names::names_the_app(key));
        let is_unserved = || candidate.own_service(cluster).is_none();
        match (candidate.fits.len(), names_another) {
            (1, _) => false,
            (_, true) => {
                candidate.owner.name == service.name() || (app_matches || is_namesake(candidate)) && is_unserved()
            }
            (_, false) => app_matches || is_namesake(candidate) || !label_names::names_the_app(key) && is_unserved(),
        }
    };
    let best = candidates.iter().filter(is_meant).min_by_key(|candidate| {
        (candidate.owner.name != service.name(), !is_namesake(candidate), candidate.own_service(cluster).is_some())
    })?;
    let cause = match best.misfits().next()? {
        (key, wanted, Fit::Different(value)) => {
            format!("its selector demands {key}={wanted}, and the pods have {key}={value}")
        }
        (key, wanted, _) => format!("its selector demands {key}={wanted}, a label that the pods lack"),
    };
    let sibling = best.own_service(cluster).filter(|_| best.owner.name != service.name());
    let (severity, confidence) = match sibling {
        Some(_) => (Severity::Warning, Confidence::Likely),
        None => (Severity::Critical, if is_namesake(best) { Confidence::Confirmed } else { Confidence::Likely }),
    };
    let finding =
        sides::against(sides::opening(service, &CODE, severity, cause).confidence(confidence), cluster, service, best);
    Some(finding.details(
        "note",
        sibling.map(|other| {
            format!(
                "{} selects those pods, so this one may be meant for a role or version that is not running",
                other.subject()
            )
        }),
    ))
}

#[cfg(test)]
mod tests {
    use crate::rules::service::testing::cluster;
    use crate::testing::assert_says;

    #[test]
    fn offers_to_drop_the_key_or_to_label_the_template() {
        let finding =
            cluster().app("shop/pay", "app: pay").service("shop/pay", "app: pay, tier: web").finding(super::CODE.id);
        assert_eq!(finding.fix[0].command.as_deref(), Some("kubectl -n shop set selector service/pay app=pay"));
        assert_says(&finding, r#"{"spec":{"template":{"metadata":{"labels":{"tier":"web"}}}}}"#);
    }

    #[test]
    fn starts_with_the_template_when_a_rollout_dropped_the_label() {
        let revision = |number: u32, labels: &str| {
            format!(
                "{{metadata: {{annotations: {{deployment.kubernetes.io/revision: '{number}'}}, ownerReferences: [{{kind: Deployment, name: pay}}]}}, spec: {{template: {{metadata: {{labels: {{{labels}}}}}}}}}}}"
            )
        };
        let dump = cluster().app("shop/pay", "app: pay").service("shop/pay", "app: pay, tier: web");
        let dump = dump.with("ReplicaSet", "shop/pay-a", &revision(1, "app: pay, tier: web")).with(
            "ReplicaSet",
            "shop/pay-b",
            &revision(2, "app: pay"),
        );
        let finding = dump.finding(super::CODE.id);
        assert_says(&finding, "revision 2 of Deployment shop/pay");
        assert!(finding.fix[0].text.starts_with("Label the pod template"));
    }

    #[test]
    fn a_shared_tier_does_not_make_another_application_the_target() {
        let dump = cluster().app("shop/cart", "app: cart, tier: web").service("shop/wiki", "app: wiki, tier: web");
        assert_eq!(dump.codes("service."), ["service.selector-matches-nothing"]);
    }

    #[test]
    fn a_service_for_replicas_is_not_pointed_at_the_primary() {
        let dump = cluster().app("shop/db", "app: db, role: primary").service("shop/db", "app: db");
        let finding = dump.service("shop/db-replicas", "app: db, role: replica").finding(super::CODE.id);
        assert!(finding.fix.iter().all(|fix| fix.command.is_none()), "{finding:#?}");
    }
}
