//! Gives the remedies for load balancers on Google Cloud and GKE.

use serde_json::json;

use super::google_firewall::{self, is_internal};
use crate::facts::lb::LbService;
use crate::facts::lb::providers::GKE_STANDALONE_CLASS;
use crate::model::{Confidence, Finding, Fix, Reason, Severity};
use crate::rules::Verdict;
use crate::rules::lb::error::{ErrorKind, ProviderError, invalid_spec};
use crate::rules::lb::health_check_blocked;
use crate::wording::shell::sh;
use crate::wording::words::brief;

pub fn remedies(lb: &LbService, error: &ProviderError) -> Vec<Fix> {
    let node = lb.context.nodes().first();
    let mut place =
        node.and_then(|node| node.spec.provider_id.strip_prefix("gce://")).into_iter().flat_map(|id| id.split('/'));
    let project = place.next().unwrap_or("FILL_IN_PROJECT");
    let region = place.next().and_then(|zone| zone.rsplit_once('-')).map_or("FILL_IN_REGION", |(region, _)| region);
    let scope = sh!("--project={} --region={}", project, region);
    match error.kind {
        ErrorKind::Quota => vec![
            Fix::run(
                "Delete forwarding rules and addresses that are not in use",
                sh!("gcloud compute forwarding-rules list --project={}", project),
            ),
            Fix::advice(format!(
                "Or ask for more {} in {region}, under IAM & Admin > Quotas in project {project}",
                error.named.as_deref().unwrap_or("quota")
            )),
        ],
        ErrorKind::Permission => {
            let permission = error.named.as_deref().unwrap_or("the permission");
            let role = match permission {
                _ if permission.contains("firewalls") => "roles/compute.securityAdmin",
                _ if permission.contains("networks.use") => "roles/compute.networkUser",
                _ => "roles/container.serviceAgent",
            };
            let owner = error
                .message
                .text
                .split("projects/")
                .nth(1)
                .and_then(|rest| rest.split(['/', '\'']).next())
                .unwrap_or(project);
            let agent = "serviceAccount:service-FILL_IN_PROJECT_NUMBER@container-engine-robot.iam.gserviceaccount.com";
            let text = format!(
                "Grant {permission} to the GKE service agent of project {project}; on a Shared VPC, grant it in the host project"
            );
            vec![Fix::run(
                text,
                sh!(
                    "gcloud projects add-iam-policy-binding --member={} --role={} {}",
                    agent,
                    role,
                    owner.trim_start_matches('-')
                ),
            )]
        }
        ErrorKind::StaticIp => {
            let address = error.named.as_deref().unwrap_or(&lb.service.spec.load_balancer_ip);
            let name = format!("{}-{}", lb.service.namespace(), lb.service.name());
            let subnet = if is_internal(lb) { " --subnet=FILL_IN_SUBNET" } else { "" };
            vec![
                Fix::run(
                    format!(
                        "See how it is reserved. It must be regional, in {region}, and unused; a global address serves only an Ingress"
                    ),
                    sh!(
                        "gcloud compute addresses list --project={} --filter={}",
                        project,
                        format!("address={address}")
                    ),
                ),
                Fix::run(
                    "If it is not, reserve a regional one",
                    format!("gcloud compute addresses create {} {scope}{subnet}", sh!("{}", name)),
                ),
                Fix::run("Then ask for that", lb.patch(json!({"spec": {"loadBalancerIP": "FILL_IN_IP"}}))),
            ]
        }
        ErrorKind::Subnet => {
            let annotate = lb.annotate(&[("networking.gke.io/internal-load-balancer-subnet", "FILL_IN_SUBNET")]);
            vec![Fix::run(
                format!("Name a subnet of the cluster's network in {region} that has free addresses"),
                annotate,
            )]
        }
        _ => Vec::new(),
    }
}

/// kubernetes/ingress-gce's standalone controller makes no load balancer: it reports the address of the user's own.
pub fn lacks_forwarding_rule(lb: &LbService) -> Option<Finding> {
    const RULE: &str = "networking.gke.io/custom-forwarding-rule";
    (lb.class() == Some(GKE_STANDALONE_CLASS) && lb.annotation(RULE).is_none_or(str::is_empty)).then(|| {
        let predicate = "has no address: with its class you make the forwarding rule yourself, and it names none";
        let text = "Make a backend service on the Service's network endpoint groups and a forwarding rule to it, then name the rule";
        lb.stating(&invalid_spec::CODE, Severity::Warning, predicate)
            .cite(lb.service.cite("spec.loadBalancerClass"))
            .fix(Fix::run(text, lb.annotate(&[(RULE, "FILL_IN_FORWARDING_RULE")])))
    })
}

pub fn unreachable(lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
    let is_users_own = lb.class() == Some(GKE_STANDALONE_CLASS);
    (!is_users_own).then(|| google_firewall::check(lb, verdict)).flatten().or_else(|| awaits_firewall_rule(lb))
}

fn awaits_firewall_rule(lb: &LbService) -> Option<Finding> {
    // On a Shared VPC the controller may not write firewall rules, and says so in a Normal event.
    let request = lb.last_event(|event| event.text().contains("Firewall change required"))?;
    let finding = lb
        .stating(
            &health_check_blocked::CODE,
            Severity::Warning,
            "needs a firewall rule that its controller may not create",
        )
        .reason(Reason::HealthCheck)
        .confidence(Confidence::Likely)
        .detail("said", brief(request.text()))
        .detail("unless", "an administrator has made the change since")
        .cite(request.cite_text());
    let show = sh!(
        "kubectl -n {} get events --field-selector {}",
        lb.service.namespace(),
        format!("involvedObject.name={}", lb.service.name())
    );
    Some(finding.fix(Fix::run("Have the host project's administrator run the gcloud command in this event", show)))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn remedies_name_the_project_and_the_region() {
        let failing = |message| gke().pending(SEEN).failing(message);
        failing("requested ip \"203.0.113.13\" is neither static nor assigned to the LB")
            .assert_lb("static-ip", &["--project=shop-prod --region=r1"]);
        let denied = "googleapi: Error 403: Required 'compute.subnetworks.use' permission for 'projects/host/regions/r1/subnetworks/a'";
        failing(denied).assert_lb("permission-denied", &["--role=roles/compute.networkUser host"]);
    }

    #[test]
    fn its_own_classes_need_no_pod() {
        gke()
            .pending("spec: {loadBalancerClass: networking.gke.io/l4-regional-internal}")
            .assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn the_standalone_class_needs_the_users_forwarding_rule() {
        let dump = gke().pending("spec: {loadBalancerClass: networking.gke.io/standalone-passthrough-lb-neg}");
        dump.assert_lb("invalid-spec", &["custom-forwarding-rule=FILL_IN"]);
        dump.annotated("site", "networking.gke.io/custom-forwarding-rule: mine").assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn a_shared_vpc_asks_for_its_firewall_rule_in_a_normal_event() {
        let dump = gke().served("site", "203.0.113.9");
        dump.assert_quiet();
        let asking = dump.noted(
            "LoadBalancerManualChange",
            "Firewall change required by security admin: gcloud ...",
            "11:50:00",
        );
        asking.assert_lb("health-check-blocked", &[]);
    }
}
