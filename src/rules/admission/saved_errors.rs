//! A saved error of `kubectl apply` or `helm` shows that an admission check refused a change.

use itertools::Itertools;

use super::webhook::{WebhookOutage, subject_of};
use crate::facts::Facts;
use crate::facts::admission::{DeniedBy, denied_by};
use crate::model::{Code, Effect, Evidence, Finding, Fix, Reason, Severity, Subject, in_namespace, refusal};
use crate::rules::manifest::FILE;
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "admission.apply-refused",
    effect: Effect::Refused,
    title: "An admission webhook or policy stops `kubectl apply` or `helm`",
    fires: "A saved or pasted error says that a webhook cannot be called, or that a webhook or a policy denied the request.",
    quiet: "Such lines among the files of a dump, where they may be long over.",
    advice: "Bring the webhook's server back, or change the manifest as the message asks.",
};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let texts = facts
        .texts
        .iter()
        .filter(|text| facts.pastes.contains(&text.file) || !facts.has_live_objects_outside(text.file));
    let errors = texts.flat_map(|text| refusal::by_admission(text));
    errors.filter_map(|(error, evidence)| explain(facts, error, evidence)).unique_by(|it| it.id.clone()).collect()
}

fn explain(facts: &Facts, error: &str, evidence: Evidence) -> Option<Finding> {
    let finding = |subject: Subject, reason: Reason, summary: String| {
        Finding::new(&CODE, Severity::Warning, subject, summary)
            .keyed(reason.as_str())
            .reason(reason)
            .detail("message", brief(error))
            .cite(evidence)
            .verify(format!("kubectl apply --dry-run=server -f {FILE}"))
    };
    match denied_by(error) {
        DeniedBy::WebhookDown(name, service) => {
            let outage = WebhookOutage::new(facts, error, name, service.as_ref());
            let summary = format!("A change was refused: webhook {}", outage.cause);
            let found = outage.explain(finding(subject_of(facts, name), Reason::WebhookDown, summary));
            let unseen = outage.silent.filter(|service| facts.service(service.namespace(), &service.name).is_none());
            Some(found.perhaps_because_of(unseen.iter().flat_map(|it| namesakes(facts, it)), &[Effect::PodsFail]))
        }
        DeniedBy::Check(name) => {
            let summary = format!("A change was refused: the admission check {name} denies it");
            let fix = Fix::advice("Change the manifest as the message asks, or have the policy's owner exempt it");
            Some(finding(subject_of(facts, name), Reason::WebhookDenied, summary).value("webhook", name).fix(fix))
        }
        _ => None,
    }
}

/// A Service that the input lacks is usually named after its workload.
fn namesakes(facts: &Facts, service: &Subject) -> Vec<Subject> {
    let owners = in_namespace(&facts.pods, service.namespace()).iter().map(|pod| facts.top_owner(pod));
    owners.filter(|owner| service.name.starts_with(owner.name.as_str())).dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::CODE;
    use crate::model::Reason;
    use crate::rules::service::testing::web;
    use crate::testing::{Dump, assert_says};

    const DOWN: &str = "Error from server (InternalError): error when creating \"web.yaml\": Internal error occurred: \
failed calling webhook \"check.example.com\": failed to call webhook: Post \"https://guard.policy.svc:443/v1?timeout=10s\": \
no endpoints available for service \"guard\"\n";

    #[test]
    fn tells_a_webhook_that_is_down_from_one_that_denies() {
        let down = Dump::new().file("apply.txt", DOWN).finding(CODE.id);
        assert_says(&down, "Service policy/guard does not answer");
        let denial =
            "Error: UPGRADE FAILED: admission webhook \"check.example.com\" denied the request: no owner label\n";
        let denied = Dump::new().file("helm.txt", denial).finding(CODE.id);
        assert_eq!([down.reason, denied.reason], [Some(Reason::WebhookDown), Some(Reason::WebhookDenied)]);
    }

    #[test]
    fn the_manifest_beside_the_error_does_not_make_it_a_dump() {
        let text =
            format!("```\n{DOWN}```\n\n```yaml\napiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\n```\n");
        assert_eq!(Dump::new().file("ticket.txt", &text).codes(""), [CODE.id]);
    }

    #[test]
    fn a_line_among_the_files_of_a_dump_is_no_finding() {
        assert_eq!(web().file("install.txt", DOWN).codes(""), [""; 0]);
    }

    #[test]
    fn a_crashing_workload_is_the_cause_if_the_service_is_named_after_it() {
        let causes = |workload: &str| {
            let row = format!("{workload}-5f6d7c9b48-m4n8p 0/1 CrashLoopBackOff 9 40m");
            let text = format!("{DOWN}$ kubectl -n policy get pods\nNAME READY STATUS RESTARTS AGE\n{row}\n");
            Dump::new().file("ticket.txt", &text).finding(CODE.id).caused_by.len()
        };
        assert_eq!([causes("guard"), causes("reports")], [1, 0]);
    }
}
