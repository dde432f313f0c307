//! The API server refuses a workload's pods.

use super::refused::{Refused, retry};
use super::{policies, quota, webhook};

use crate::facts::admission::{DeniedBy, is_cured};
use crate::facts::names::near_miss;
use crate::model::{Finding, Fix, Reason, Subject};
use crate::wording::shell::{self, kubectl, kubectl_in, sh};

pub fn explain(refused: &Refused) -> Finding {
    let denial = refused.denial;
    let finding = match &denial.denied_by {
        DeniedBy::Quota(name, overruns) => quota::refused(refused, name, overruns),
        DeniedBy::QuotaWants(name, wanted) => policies::quota_wants(refused, name, wanted),
        DeniedBy::PodSecurity(level, violations) => policies::pod_security(refused, level, violations),
        DeniedBy::LimitRange => policies::limit_range(refused),
        DeniedBy::NoServiceAccount(name) => no_service_account(refused, name),
        DeniedBy::WebhookDown(name, service) => webhook::down(refused, name, service.as_ref()),
        DeniedBy::Check(name) => webhook::denies(refused, name),
        DeniedBy::Other => refused.finding(None, "the API server refuses them").fix(Fix::run(
            "Read the API server's reason in the FailedCreate events, and change the pod template or the \
                 policy that it names",
            kubectl("describe", &denial.workload.subject()),
        )),
    };
    finding.fix(retry(denial.workload))
}

fn no_service_account(refused: &Refused, name: &str) -> Finding {
    let (facts, namespace, reason) = (refused.facts, refused.workload().namespace(), Reason::ServiceAccountMissing);
    if is_cured(facts, refused.denial) {
        return refused.finding(reason, format!("ServiceAccount {name} did not exist at the last try, and does now"));
    }
    let account = Subject::new("ServiceAccount", namespace, name);
    let create =
        format!("{} {}", kubectl_in(namespace), sh!("create serviceaccount {}", shell::name(name, "FILL_IN_NAME")));
    let create = Fix::run("Create it, and bind the roles that the pods need", create);
    let namesake = || facts.other("ServiceAccount", namespace, &refused.subject.name);
    let meant = near_miss(&facts.others, "ServiceAccount", namespace, name).or_else(namesake).map(|it| it.name());
    let correct = meant.map(|meant| {
        refused.edit(
            format!("If ServiceAccount {meant}, which exists, is what was meant, use that"),
            serde_json::json!({"serviceAccountName": meant}),
        )
    });
    let root =
        refused.root(account.clone(), reason, format!("{account} does not exist, and several workloads name it"));
    refused
        .finding(reason, format!("ServiceAccount {name} does not exist"))
        .related([account])
        .fixes(correct)
        .fix(create.clone())
        .shares_cause(root.fix(create))
}
