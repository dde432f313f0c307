//! A server is up, and turns one client away.

use itertools::Itertools;

use super::text;
use crate::facts::Facts;
use crate::facts::backends::Backends;
use crate::facts::container::variable_sources;
use crate::facts::dependencies::Call;
use crate::facts::logs::{Harm, Product, Sign};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Subject};
use crate::wording::shell::kubectl;
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "dependency.rejected",
    effect: Effect::CallsFail,
    title: "A server is up, and turns a workload away",
    fires: "The workload's log shows a rejected login. Or the workload fails on a refused connection, though the Service \
            has ready endpoints and no policy or port stands in the way. A server outside the cluster that is full or \
            read-only is reported here too.",
    quiet: "Errors that have stopped, and the rejected logins that a server itself logs.",
    advice: "Compare the client's host, port, user and password with the server's.",
};

pub fn reason(call: &Call) -> Option<Reason> {
    let complaint = &call.failure.as_ref()?.complaint;
    let is_refused =
        complaint.sign == Sign::Refused || complaint.sign == Sign::Unreachable && complaint.product.is_some();
    match complaint.sign {
        Sign::Credentials => Some(Reason::DependencyCredentials),
        Sign::TooManyConnections => Some(Reason::DependencyConnections),
        Sign::ReadOnlyStore => Some(Reason::DependencyReadOnly),
        Sign::DiskFull => Some(Reason::DiskFull),
        Sign::Certificate => Some(Reason::Certificate),
        _ => (is_refused && call.harm() > Some(Harm::Logged) && call.target.service()?.selects_pods())
            .then_some(Reason::DependencyRefused),
    }
}

pub fn remedy(reason: Reason, product: Option<Product>) -> String {
    let text = match (reason, product) {
        (Reason::DependencyConnections, Some(Product::MySql)) => {
            "See who holds the connections (SHOW PROCESSLIST). Shrink those pools, or raise max_connections"
        }
        (Reason::DependencyConnections, Some(Product::Postgres)) => {
            "See who holds the connections (pg_stat_activity). Shrink those pools, add a pooler, or raise max_connections"
        }
        (Reason::DependencyConnections, Some(Product::Redis)) => {
            "See who holds the connections (CLIENT LIST). Shrink those pools, or raise maxclients"
        }
        (Reason::DependencyConnections, _) => "Shrink the clients' pools, or raise the server's connection limit",
        (Reason::DependencyReadOnly, _) => {
            "Check that the clients' address leads to the primary, and that it has disk space. Make a server writable only if it is the primary"
        }
        (Reason::Certificate, _) => "Renew the certificate, and restart the server if it does not load the new one",
        _ => "Free space on the server's volume, or enlarge it",
    };
    text.into()
}

pub fn check<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Finding> {
    let (reason, failure) = (reason(call)?, call.failure.as_ref()?);
    if failure.harm == Harm::Logged && failure.complaint.count <= 1 {
        return None;
    }
    let sources = sources(call);
    let place = match &sources[..] {
        [] => text::place(call),
        sources => some(sources),
    };
    let service = call.target.service();
    let ready = service.map(|service| Backends::of(facts, service)).filter(|it| it.are_known()).map(|it| it.ready());
    let ports = service.map(|service| some(service.spec.ports.iter().map(|port| port.port)));
    let advice = match (reason, &ports) {
        (Reason::DependencyCredentials, _) => {
            format!("Correct the user and the password in {place}, or set them on the server, and then restart")
        }
        (Reason::DependencyRefused, Some(ports)) => {
            format!("Check the host and the port in {place}: {} listens on {ports}. Then restart", text::target(call))
        }
        _ => remedy(reason, failure.complaint.product),
    };
    let is_on_client = matches!(reason, Reason::DependencyCredentials | Reason::DependencyRefused);
    let fix = if is_on_client {
        text::change(call, advice, kubectl("rollout restart", &call.client))
    } else {
        Fix::advice(advice)
    };
    let up = ready
        .filter(|ready| *ready > 0)
        .map(|ready| format!("the server being down: {} has {}", text::target(call), count(ready, "ready endpoint")));
    let finding = text::on_client(&CODE, text::severity(&[call]), call, text::predicate(call))
        .keyed(reason.as_str())
        .reason(reason)
        .confidence(if reason == Reason::DependencyRefused { Confidence::Likely } else { Confidence::Confirmed })
        .details(
            "unknown",
            (reason == Reason::DependencyRefused && call.port().is_none()).then(|| "the port that it dials".into()),
        )
        .related(sources)
        .rule_out(up)
        .fix(fix);
    Some(if reason == Reason::DependencyRefused { super::path::suspect(facts, call, finding) } else { finding })
}

/// The Secrets that the container's environment comes from.
fn sources(call: &Call) -> Vec<Subject> {
    let container = call.failure.as_ref().and_then(|failure| failure.container?.spec());
    let sources = container.into_iter().flat_map(variable_sources);
    sources
        .filter_map(|source| Some(Subject::new("Secret", call.pod.namespace(), &source.secret.as_ref()?.name)))
        .unique()
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;
    use crate::testing::assert_says;

    const BAD_LOGIN: &str = r#"FATAL:  password authentication failed for user "web""#;

    #[test]
    fn a_rejected_login_is_the_clients_fault_and_names_its_secret() {
        let from_secret = "spec: {containers: [{name: app, envFrom: [{secretRef: {name: login}}]}]}";
        let root = shop().with("Pod", "shop/web-0", from_secret).crashed("web", BAD_LOGIN).only_root();
        assert_eq!((root.subject.name.as_str(), root.reason), ("web", Some(Reason::DependencyCredentials)));
        assert_says(&root, "Secret shop/login");
    }

    #[test]
    fn the_servers_own_record_of_bad_logins_is_no_finding() {
        assert_eq!(shop().logging("store", BAD_LOGIN).codes(""), [""; 0]);
    }

    #[test]
    fn a_refusal_is_the_clients_only_while_the_server_is_up() {
        let dump = shop()
            .crashed("web", "java.net.ConnectException: Connection refused\n\tat org.postgresql.core.PGStream.open");
        assert_eq!(dump.only_root().reason, Some(Reason::DependencyRefused));
        assert_eq!(dump.crashed("store", "panic: out of luck").only_root().subject.name, "store");
    }
}
