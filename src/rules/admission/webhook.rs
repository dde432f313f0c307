//! An admission webhook or policy denies pods, or cannot be called.

use serde_json::json;

use super::refused::Refused;
use crate::facts::Facts;
use crate::model::{Effect, Evidence, Finding, Fix, Reason, Subject};
use crate::wording::shell;

pub fn subject_of(facts: &Facts, name: &str) -> Subject {
    facts.webhook(name).map_or_else(|| Subject::new("Webhook", "", name), |(configuration, _)| configuration.subject())
}

pub fn denies(refused: &Refused, name: &str) -> Finding {
    let fix = Fix::advice("Change the pod template as the message asks, or have the policy's owner exempt it");
    let (subject, reason) = (subject_of(refused.facts, name), Reason::WebhookDenied);
    let root = refused.root(
        subject.clone(),
        reason,
        format!("The admission check {name} denies the pods of several workloads"),
    );
    refused
        .finding(reason, format!("the admission check {name} denies them"))
        .value("webhook", name)
        .related([subject])
        .fix(fix.clone())
        .shares_cause(root.fix(fix))
}

pub fn down(refused: &Refused, name: &str, service: Option<&Subject>) -> Finding {
    let outage = WebhookOutage::new(refused.facts, refused.message(), name, service);
    let root = refused.root(subject_of(refused.facts, name), Reason::WebhookDown, format!("Webhook {}", outage.cause));
    let finding = refused.finding(Reason::WebhookDown, format!("webhook {}", outage.cause));
    outage.explain(finding).shares_cause(outage.explain(root))
}

/// A webhook that cannot be called.
pub struct WebhookOutage<'n> {
    name: &'n str,
    pub cause: String,
    policy: Option<Evidence>,
    fixes: [Fix; 2],
    /// Its Service, unless the fault is the certificate.
    pub silent: Option<Subject>,
}

impl<'n> WebhookOutage<'n> {
    pub fn new(facts: &Facts, message: &str, name: &'n str, service: Option<&Subject>) -> Self {
        let declared = facts.webhook(name);
        let target = service.map_or_else(|| "its server".into(), Subject::to_string);
        let is_gone =
            service.is_some_and(|service| message.contains(&format!("service \"{}\" not found", service.name)));
        let is_tls = message.contains("x509:");
        let (state, repair) = match (is_gone, is_tls) {
            (true, _) => (
                "does not exist",
                "Install the webhook's server again, or delete the configuration that it left behind".to_string(),
            ),
            (false, true) => (
                "has a certificate that is not accepted",
                "Renew the webhook's certificate, or correct its caBundle".into(),
            ),
            (false, false) => {
                ("does not answer", format!("Bring {target} back, and check that the control plane can reach its port"))
            }
        };
        let ignore = json!({"webhooks": [{"name": name, "failurePolicy": "Ignore"}]});
        let bypass = match declared {
            Some((configuration, _)) => shell::patch(&configuration.subject(), "strategic", &ignore),
            None => shell::patch(&Subject::new("FILL_IN_KIND", "", "FILL_IN_CONFIGURATION"), "strategic", &ignore)
                .replace("fill_in_kind", "FILL_IN_KIND"),
        };
        let text = "If that cannot wait, or the webhook blocks its own pods, go without it for now. Whatever is created meanwhile is not checked or changed by it, so set Fail again soon";
        Self {
            name,
            cause: format!("{name} cannot be called, because {target} {state}"),
            policy: declared.map(|(it, index)| it.cite_absent(format!("webhooks[{index}].failurePolicy"))),
            fixes: [Fix::advice(repair), Fix::run(text, bypass)],
            silent: service.filter(|_| !is_tls).cloned(),
        }
    }

    pub fn explain(&self, finding: Finding) -> Finding {
        finding
            .value("webhook", self.name)
            .cite_all(self.policy.clone())
            .fixes(self.fixes.clone())
            .because_of(self.silent.clone(), &[Effect::NoEndpoints])
    }
}
