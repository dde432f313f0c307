//! A server runs, and its clients report that it is full or read-only, or that its certificate has expired.

use itertools::Itertools;

use super::text;
use crate::facts::Facts;
use crate::facts::dependencies::Call;
use crate::facts::logs::{Complaint, Sign};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity, Subject};
use crate::wording::words::{brief, count};

pub const CODE: Code = Code {
    id: "dependency.server-refuses",
    effect: Effect::Blocks,
    title: "A server's clients report that it is full, read-only or has an expired certificate",
    fires: "Clients log that a MySQL, PostgreSQL, Redis or MongoDB server has too many connections, takes no writes, or \
            has no space left. Where they name no address, the server is the likeliest of that product in their namespace. \
            Or they log that the certificate of a server in the cluster has expired.",
    quiet: "Errors that have stopped, and a certificate that a client merely does not trust.",
    advice: "Mend the server. Restarting its clients helps only if they hold the connections.",
};

/// The workload of the server that is to blame.
pub fn server<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Subject> {
    use Sign::*;
    call.sign().filter(|sign| matches!(sign, TooManyConnections | ReadOnlyStore | DiskFull | Certificate))?;
    call.servers(facts).first().map(|pod| facts.top_owner(pod))
}

pub fn check<'a>(facts: &Facts<'a>, server: &Subject, calls: &[&Call<'a>]) -> Option<Finding> {
    let first = calls.first()?;
    let (complaint, reason) = (&first.failure.as_ref()?.complaint, super::rejected::reason(first)?);
    let state = match reason {
        Reason::DependencyConnections => "has too many connections",
        Reason::DependencyReadOnly => "is read-only",
        Reason::Certificate => "serves an expired certificate",
        _ => "has no space left",
    };
    let logs = first.servers(facts).into_iter().flat_map(|pod| facts.logs_of_pod(pod));
    let logged = logs.flat_map(|log| facts.ongoing(log)).collect_vec();
    // A store that cannot save its data stops taking writes, and only its own log says why.
    let is_about_files = |own: &&Complaint| matches!(own.sign, Sign::FileDenied | Sign::ReadOnlyFiles | Sign::DiskFull);
    let unsaved = logged.iter().copied().find(is_about_files).filter(|_| reason == Reason::DependencyReadOnly);
    let own = unsaved.or(logged.iter().copied().find(|own| own.sign == complaint.sign));
    let remedy = match unsaved.map(|own| own.sign) {
        Some(Sign::DiskFull) => "Free space on the server's volume, or enlarge it".into(),
        Some(_) => {
            "Let the server's user write the directory that its log names: check runAsUser, fsGroup and the mount. \
                    Data that it could not save is lost when its pod is replaced, so copy that out first"
                .into()
        }
        None if complaint.line.message.contains("MISCONF") => {
            "Read in the server's log why it cannot save to disk. It takes writes again after its next save".into()
        }
        None => super::rejected::remedy(reason, complaint.product),
    };
    let clients = calls.iter().map(|call| call.client.clone()).unique().collect_vec();
    let severity = if clients.len() > 1 { Severity::Critical } else { text::severity(calls) };
    let summary = format!("{server} {state}, as {} report", count(clients.len(), "client"));
    let finding =
        Finding::new(&CODE, severity, server.clone(), if clients.len() == 1 { summary + "s" } else { summary })
            .reason(reason)
            .confidence(if own.is_some() || first.guesses.len() < 2 {
                Confidence::Confirmed
            } else {
                Confidence::Likely
            })
            .since(
                calls.iter().filter(|call| !call.pod.is_ready()).filter_map(|call| call.pod.readiness_changed()).min(),
            )
            .detail("clients", text::clients(calls))
            .explains(clients.clone(), &[Effect::Unwell])
            .related(clients)
            .details("server log", unsaved.map(|own| brief(&own.line.message)))
            .cite_all(own.map(|own| own.line.evidence.clone()))
            .fix(Fix::advice(remedy))
            .verify(text::recent_log(first));
    let finding = text::prove(finding, first);
    // A server that is full fails its own probes. One whose disk is full tells that best itself.
    Some(match reason {
        Reason::DependencyConnections => finding.explains([server.clone()], &[Effect::PodsFail]),
        _ => finding.because_of([server.clone()], &[Effect::PodsFail]),
    })
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;

    const FULL: &str = "FATAL:  sorry, too many clients already";

    #[test]
    fn the_server_is_the_root_and_another_applications_server_is_not() {
        let dump = shop().server("api", 80, 3).server("blog", 80, 4).server("blog-db", 5432, 5);
        let root = dump.crashed("web", FULL).crashed("api", FULL).only_root();
        assert_eq!((root.subject.name.as_str(), root.reason), ("store", Some(Reason::DependencyConnections)));
    }

    #[test]
    fn an_expired_certificate_is_the_servers_fault_and_an_untrusted_one_is_not() {
        let failing = |why: &str| {
            let log =
                format!("Get \"https://store:5432/keys\": tls: failed to verify certificate: x509: certificate {why}");
            let root = shop().crashed("web", &log).only_root();
            (root.subject.name, root.reason)
        };
        assert_eq!(failing("has expired or is not yet valid"), ("store".into(), Some(Reason::Certificate)));
        assert_eq!(failing("signed by unknown authority"), ("web".into(), Some(Reason::Certificate)));
    }

    #[test]
    fn ready_clients_report_a_read_only_store_unless_that_has_stopped() {
        let error = "ERROR:  cannot execute INSERT in a read-only transaction\n";
        assert_eq!(shop().logging("web", error).only_root().reason, Some(Reason::DependencyReadOnly));
        let stopped = format!("{error}{}", "POST /orders 201\n".repeat(40));
        assert_eq!(shop().file("logs/shop/web-0/app.log", &stopped).codes(""), [""; 0]);
        assert_eq!(shop().logging("web", &format!("2026-09-04T09:00:00Z {FULL}")).codes(""), [""; 0]);
    }

    #[test]
    fn a_store_that_cannot_save_says_why_in_its_own_log() {
        let refused =
            shop().server("redis", 6379, 3).logging("web", "MISCONF Redis is configured to save RDB snapshots");
        assert!(refused.only_root().fix[0].text.starts_with("Read in the server's log"));
        let root =
            refused.logging("redis", "# Failed opening the temp RDB file for saving: Permission denied").only_root();
        assert!(root.fix[0].text.starts_with("Let the server's user write"), "{root:#?}");
    }
}
