//! A client calls an address at which there is no Service.

use super::near_miss::{self, Meant};
use super::text;
use crate::facts::backends::Backends;
use crate::facts::dependencies::{AddressHolder, Call, CallObstacle, CallTarget};
use crate::facts::logs::{Harm, Sign};
use crate::facts::{Facts, ports};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Reason, Severity, Subject, Workload};
use crate::wording::shell::kubectl;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "dependency.address-wrong",
    effect: Effect::CallsFail,
    title: "A workload calls an address that no Service has",
    fires: "An in-cluster address in its environment, arguments or log names no Service, or a port that the Service \
            lacks, or localhost where a Service is meant. Without an error in a log, it takes a Service of nearly that \
            name, or a workload of that name.",
    quiet: "A setting for an optional part that is not installed, a headless Service's ports, and names outside the \
            cluster. It is info when a ready workload only logs that such a part is missing.",
    advice: "Correct the address, or create the Service.",
};

/// Whether it dials its own pod for something that only a Service offers.
pub fn calls_itself<'a>(facts: &Facts<'a>, call: &Call<'a>) -> bool {
    matches!(call.target, CallTarget::Loopback)
        && call.sign() == Some(Sign::Refused)
        && call.harm() > Some(Harm::Logged)
        && call.pod.spec.long_running().count() == 1
        && ports::declared(&call.pod.spec).all(|port| Some(port.container_port) != call.port())
        && near_miss::meant(facts, call).is_some()
}

/// Leaves out the settings for parts that are not installed. Many workloads have the same, so each is judged once.
pub fn without_optional<'c, 'a: 'c>(
    facts: &'c Facts<'a>,
    calls: impl Iterator<Item = &'c Call<'a>>,
) -> impl Iterator<Item = &'c Call<'a>> {
    let mut is_wrong = foldhash::HashMap::default();
    calls.filter(move |call| match (&call.target, &call.obstacle, &call.failure, &call.setting) {
        (CallTarget::Missing(_), Some(CallObstacle::NoService), None, Some(setting)) => *is_wrong
            .entry((call.client.namespace(), &call.address, &setting.holder))
            .or_insert_with(|| check(facts, call).is_some()),
        _ => true,
    })
}

pub fn check<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Finding> {
    let (address, unserved) = (call.address.as_ref()?, unserved_namesake(facts, call));
    let meant = near_miss::meant(facts, call).filter(|_| unserved.is_none());
    let is_slip = unserved.is_some() || meant.as_ref().is_some_and(|meant| meant.is_close);
    let severity = match call.harm() {
        None => is_slip.then_some(Severity::Warning)?,
        Some(Harm::Logged) if is_slip => Severity::Critical,
        Some(Harm::Logged) if meant.is_none() => Severity::Info,
        Some(_) => text::severity(&[call]),
    };
    let predicate = match (&call.obstacle, &meant) {
        (None, Some(meant)) => format!("calls {address}, which is its own pod, and not {}", meant.service.subject()),
        (Some(CallObstacle::NoService), Some(meant)) => {
            format!("{}; the nearest is {}", text::predicate(call), meant.service.subject())
        }
        _ => text::predicate(call),
    };
    let offered = meant.as_ref().map(|meant| {
        format!("{} offers {}", meant.service.subject(), some(meant.service.spec.ports.iter().map(|port| port.port)))
    });
    let cited = meant.as_ref().map(|meant| {
        let has_port = call.target.service().is_some() && !meant.service.spec.ports.is_empty();
        meant.service.cite(if has_port { "spec.ports[0].port" } else { "metadata.name" })
    });
    let fix = match (&meant, unserved) {
        (Some(meant), _) => correct(facts, call, meant),
        (None, Some(workload)) => {
            let port = address.port.map_or("FILL_IN_PORT".into(), |port| port.to_string());
            let target = ports::declared(&workload.template().spec)
                .next()
                .map(|it| format!(" --target-port={}", it.container_port));
            let command =
                format!("{} --port={port}{}", kubectl("expose", &workload.subject()), target.unwrap_or_default());
            let text = format!("Give {} the Service that its clients expect", workload.subject());
            if workload.kind == "Deployment" { Fix::run(text, command) } else { Fix::advice(text) }
        }
        (None, None) => Fix::advice(format!("Correct the address, or install what should answer at {address}")),
    };
    let finding = text::on_client(&CODE, severity, call, predicate)
        .keyed(&address.host)
        .reason(Reason::AddressWrong)
        .confidence(if call.failure.is_some() { Confidence::Confirmed } else { Confidence::Likely })
        .value("meant", meant.as_ref().map(|meant| meant.address.to_string()))
        .details("ports", offered.filter(|_| address.port.is_some()))
        .details(
            "workload",
            unserved.map(|workload| format!("{} exists, and has no Service of its name", workload.subject())),
        )
        .details(
            "unknown",
            call.failure.is_none().then(|| "whether it uses the address; no log shows a failure".into()),
        )
        .cite_all(cited)
        .fix(fix);
    Some(finding)
}

/// A workload that has the missing Service's name, and no Service.
fn unserved_namesake<'a>(facts: &Facts<'a>, call: &Call) -> Option<&'a Found<Workload>> {
    let CallTarget::Missing(service) = &call.target else { return None };
    let named = |kind: &&str| facts.workload(&Subject::new(kind, service.namespace(), &service.name));
    let is_unserved = |workload: &&Found<Workload>| {
        facts.pods_of_workload(workload).first().is_none_or(|pod| facts.services_of(pod).is_empty())
    };
    ["Deployment", "StatefulSet"].iter().find_map(named).filter(is_unserved)
}

fn correct(facts: &Facts, call: &Call, meant: &Meant) -> Fix {
    let text = format!("Set the address to {} in {}", meant.address, text::place(call));
    let backends = Backends::of(facts, meant.service);
    let outcome = format!(
        "{}, with {}",
        meant.service.subject(),
        crate::wording::words::count(backends.ready(), "ready endpoint")
    );
    match call.setting.as_ref().map(|setting| (&setting.container, &setting.holder)) {
        Some((container, AddressHolder::Variable(name, true))) => {
            let fix = text::change(call, text, text::set_variable(call, container, name, &meant.address.to_string()));
            if backends.are_known() { fix.outcome(outcome) } else { fix }
        }
        Some((_, AddressHolder::ConfigMap(name, _))) => {
            let edit = kubectl("edit", &Subject::new("ConfigMap", call.pod.namespace(), name));
            text::change(
                call,
                format!("{text}, and restart"),
                format!("{edit} && {}", kubectl("rollout restart", &call.client)),
            )
        }
        _ => text::change(call, text, kubectl("edit", &call.client)),
    }
}

#[cfg(test)]
mod tests {
    use crate::model::{Reason, Severity};
    use crate::rules::dependency::testing::*;
    use crate::testing::assert_says;

    const NO_HOST: &str = "FATAL dial tcp: lookup storr on 10.96.0.10:53: no such host";

    #[test]
    fn a_misspelt_name_is_the_root_of_the_crash() {
        let root = shop().calling("web", "storr:5432").crashed("web", NO_HOST).only_root();
        assert_eq!((root.code, root.reason), (super::CODE.id, Some(Reason::AddressWrong)));
        assert_says(&root, "set env deployment/web -c app -- STORE_ADDR=store:5432");
    }

    #[test]
    fn a_port_that_the_service_lacks_is_found_without_a_log() {
        let root = shop().calling("web", "store:5433").only_root();
        assert_eq!(root.severity, Severity::Warning);
        assert_says(&root, "STORE_ADDR=store:5432");
    }

    #[test]
    fn an_error_that_is_passed_up_blames_the_workload_with_the_address() {
        let dump = shop().server("front", 80, 3).calling("front", "web:80").calling("web", "store:5433");
        let root =
            dump.logging("front", "ERROR rpc error: dial tcp 10.96.0.2:5433: connect: connection refused").only_root();
        assert_eq!((root.subject.name.as_str(), root.severity), ("web", Severity::Critical));
    }

    #[test]
    fn localhost_in_place_of_a_service() {
        let root = shop().crashed("web", "Error: connect ECONNREFUSED 127.0.0.1:5432").only_root();
        assert_says(&root, "which is its own pod, and not Service shop/store");
    }

    #[test]
    fn a_workload_without_its_service_gets_one() {
        let root = shop().app("shop/mail", "app: mail").calling("web", "mail:25").only_root();
        assert_says(&root, "expose deployment/mail --port=25 --target-port=8080");
    }

    #[test]
    fn is_quiet_for_right_outside_and_optional_addresses() {
        for address in ["store:5432", "store.shop.svc.cluster.local:5432", "storr.example.com:5432", "tracing:4317"] {
            assert_eq!(shop().calling("web", address).codes(""), [""; 0], "{address}");
        }
        let optional = shop().logging("web", "WARN dial tcp: lookup tracing on 10.96.0.10:53: no such host");
        assert_eq!(optional.finding(super::CODE.id).severity, Severity::Info);
    }
}
