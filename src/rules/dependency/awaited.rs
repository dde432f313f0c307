//! An init container waits for a Service that is not there, or that has no ready pod.
//!
//! Such a loop often prints nothing, or only that it waits, so the name is taken from its command.

use itertools::Itertools;

use crate::facts::backends::Backends;
use crate::facts::container::{PodContainer, containers_of};
use crate::facts::dependencies::{CallTarget, Resolver};
use crate::facts::logs::{Address, Pattern};
use crate::facts::{Facts, names};
use crate::model::{Code, Confidence, Container, Effect, Finding, Fix, PATIENCE, Reason, Severity, clock};
use crate::rules::checks::recovery;

pub const CODE: Code = Code {
    id: "dependency.awaited",
    effect: Effect::PodsFail,
    title: "An init container waits for a Service that does not answer",
    fires: "An init container has run for two minutes, and its command waits for a Service that does not exist or has no \
            ready endpoints.",
    quiet: "A Service with ready endpoints, a name outside the cluster, and a name that depends on a value that is not shown.",
    advice: "Bring the Service up, or take the wait out of the pod's template.",
};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let resolver = Resolver::new(facts);
    let pending = facts.snapshot.pods.iter().filter(|pod| !pod.is_ready() && pod.is_active());
    let steps = pending.flat_map(containers_of).filter(PodContainer::is_step);
    let waiting = steps.filter(|step| step.uptime(facts).is_some_and(|uptime| uptime >= PATIENCE));
    waiting.unique_by(|step| facts.top_owner(step.pod)).filter_map(|step| explain(facts, &resolver, step)).collect()
}

fn explain<'a>(facts: &Facts<'a>, resolver: &Resolver<'_, 'a>, step: PodContainer<'a>) -> Option<Finding> {
    let (pod, container, owner) = (step.pod, step.spec()?, facts.top_owner(step.pod));
    let is_absent = |target: &CallTarget<'a>| match target {
        CallTarget::Missing(service) => facts.coverage.is_complete("Service", service.namespace()),
        CallTarget::Service(service) => Backends::of(facts, service).are_down(),
        _ => false,
    };
    let hosts = awaited_hosts(container, pod.namespace());
    let target = hosts.iter().map(|host| resolver.resolve(pod, host)).find(is_absent)?;
    let service = target.subject()?;
    // A failure in its log has a finding of its own, which quotes it.
    let calls = facts.dependencies().of(&owner);
    if calls.iter().any(|call| call.failure.is_some() && call.target.subject().as_ref() == Some(&service)) {
        return None;
    }
    let (time, title) = (clock::duration(step.uptime(facts)?), step.title());
    let state = if target.service().is_some() { "has no ready endpoints" } else { "does not exist" };
    let summary = format!("{owner} cannot start: {title} has waited {time} for {service}, which {state}");
    let finding = Finding::new(&CODE, Severity::Critical, owner.clone(), summary)
        .confidence(Confidence::Likely)
        .since(pod.readiness_changed())
        .cite_all(step.cite_spec(if container.args.is_empty() { "command" } else { "args" }))
        .cite(step.cite("state.running"))
        .verify(recovery(&owner));
    if target.service().is_some() {
        let advice = format!("Mend the pods of {service}. This one then starts by itself");
        return Some(finding.because_of([service], &[Effect::NoEndpoints]).fix(Fix::advice(advice)));
    }
    let near = names::near_miss(&facts.snapshot.services, "Service", service.namespace(), &service.name);
    let advice = format!("Create {service}. If it is retired or has another name, change the command of {title}");
    Some(
        finding
            .reason(Reason::AddressWrong)
            .details("nearest", near.map(|it| it.subject().to_string()))
            .fix(Fix::advice(advice)),
    )
}

/// The hosts that a script tries until they answer, in its order.
fn awaited_hosts(container: &Container, namespace: &str) -> Vec<Address> {
    static WAITS: Pattern = Pattern::new(r"\b(?:until|while|wait)\b");
    static PRINTS: Pattern = Pattern::new(r"\b(?:echo|printf) [^;&|\n]*");
    static TRIED: Pattern = Pattern::new(
        r#"(?:\b(?:nslookup|getent a?hosts|dig|ping|nc|ncat|wait-for(?:-it)?(?:\.sh)?)(?: +[-+]\S*| +\d+)* +|\s-h ?|--host[= ]|\b(?:https?|tcp)://|/dev/tcp/)["']?HOST(?:[\s:"';/)]|$)"#,
    );
    let script = with_values(container.command.iter().chain(container.args.iter()).join(" "), container, namespace);
    if !WAITS.is_in(&script) {
        return Vec::new();
    }
    let script = PRINTS.without(&script);
    let hosts = TRIED.all(&script).filter_map(|found| found.get("host"));
    hosts.filter(|host| host.starts_with(char::is_alphabetic)).map(|host| Address::new(host, None)).collect()
}

fn with_values(script: String, container: &Container, namespace: &str) -> String {
    let own = "$(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace)";
    let stated = container.env.iter().filter(|it| !it.value.is_empty()).map(|it| (it.name.as_str(), it.value.as_str()));
    let namespaces = container.env.iter().filter(|it| it.value.is_empty() && it.name.ends_with("NAMESPACE"));
    let values = stated.chain(namespaces.map(|it| (it.name.as_str(), namespace)));
    // `$DB` must not take the start of `$DB_HOST`.
    let longest_first = values.sorted_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    longest_first.fold(script.replace(own, namespace), |script, (name, value)| {
        [format!("${{{name}}}"), format!("$({name})"), format!("${name}")]
            .iter()
            .fold(script, |script, it| script.replace(it, value))
    })
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;
    use crate::testing::{Dump, assert_says};

    fn waiting(dump: Dump, script: &str, since: &str) -> Dump {
        let step = format!("{{name: wait, command: [sh, -c, '{script}'], env: [{{name: DB, value: stroe}}]}}");
        let running = format!("{{name: wait, state: {{running: {{startedAt: '2026-09-04T{since}Z'}}}}}}");
        let status = format!(
            "{{phase: Pending, conditions: [{{type: Ready, status: 'False'}}], initContainerStatuses: [{running}], \
             containerStatuses: [{{name: app, state: {{waiting: {{reason: PodInitializing}}}}}}]}}"
        );
        dump.with("Pod", "shop/web-0", &format!("{{spec: {{initContainers: [{step}]}}, status: {status}}}"))
    }

    #[test]
    fn it_names_the_missing_service_however_the_script_asks_for_it() {
        for check in [
            "nslookup -type=a stroe.shop.svc.cluster.local",
            "nc -z -w 2 $DB 5432",
            "pg_isready -h ${DB}",
            "wget -qO- http://stroe:80/up",
        ] {
            let finding =
                waiting(shop(), &format!("until {check}; do sleep 2; done"), "11:50:00").finding(super::CODE.id);
            assert_says(&finding, "has waited 10m00s for Service shop/stroe, which does not exist");
            assert_says(&finding, "Service shop/store");
            assert_eq!(finding.reason, Some(Reason::AddressWrong));
        }
    }

    #[test]
    fn a_short_wait_a_working_service_and_names_that_are_unknown_or_outside_stay_quiet() {
        let codes = |check: &str, since| {
            waiting(shop(), &format!("until {check}; do echo will ping again; done"), since).codes("dependency.")
        };
        assert_eq!(codes("nslookup stroe", "11:59:30"), [""; 0]);
        for check in ["nc -z store 5432", "nslookup db.example.com", "nslookup db.$ZONE.svc", "test -e /ready"] {
            assert_eq!(codes(check, "11:50:00"), [""; 0], "{check}");
        }
    }
}
