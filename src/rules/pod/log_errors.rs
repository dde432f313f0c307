//! A container is ready, and its log says that it cannot do its work.

use super::affected::Affected;

use super::{PodRule, process};
use crate::facts::Facts;
use crate::facts::container::PodContainer;
use crate::facts::logs::{Complaint, Sign};
use crate::model::{Code, Confidence, Effect, Finding, Found, Pod, Severity};

use crate::rules::checks;
use crate::wording::shell::no_longer_logged;
use crate::wording::words::count;

pub const CODE: Code = Code {
    id: "pod.log-errors",
    effect: Effect::PodsFail,
    title: "A container's log says that it cannot do its work",
    fires: "A ready container keeps logging a known failure, or an error that is new: three times, or twice with a stack \
            trace. An error of unknown age has to be a tenth of the log. Or a log shows an error, and its pod is not in \
            the input or, in a paste, has only just failed.",
    quiet: "Errors that have stopped, are over 15 minutes old or have been there for hours, those that an older revision \
            prints too, and a single one. It is info for a denied request or a certificate when the log has no times.",
    advice: "Act on the reason. The pod's status will not show whether that helped, so read the log again.",
};

pub(super) const RULE: PodRule = PodRule { applies: |facts, pod| complaint(facts, pod).is_some(), explain };

fn complaint<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<(PodContainer<'a>, Complaint)> {
    use Sign::*;
    let troubles = facts.troubles(pod).into_iter().filter(|_| pod.is_ready());
    troubles.filter_map(|trouble| Some((trouble.container?, trouble.complaint))).find(|(container, complaint)| {
        let is_lasting = matches!(
            complaint.sign,
            DiskFull
                | SharedMemoryFull
                | FileDenied
                | ReadOnlyFiles
                | Forbidden
                | Certificate
                | ClientCertificate
                | TooManyConnections
        );
        is_lasting && complaint.count > 1 && process::is_own(container, complaint)
    })
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (container, complaint) = complaint(affected.facts, affected.pod)?;
    let (_, predicate) = process::meaning(complaint.sign)?;
    let mut finding = affected
        .finding(&CODE, format!("is ready, but {} {predicate}", container.title()))
        .confidence(Confidence::Likely)
        .detail("logged", count(complaint.count, "time"));
    let writer = if affected.is_batch() { affected.pod.subject() } else { affected.subject.clone() };
    let recent = format!("{} --all-containers --since=1m", checks::logs(&writer));
    finding.verify = vec![no_longer_logged(&recent, &complaint.line.message)];
    // Such errors are often about one side task, so they do not explain why a client fails.
    if matches!(complaint.sign, Sign::Forbidden | Sign::Certificate | Sign::ClientCertificate) {
        finding.effect = Effect::Unwell;
        finding.severity = if complaint.line.time.is_some() { Severity::Warning } else { Severity::Info };
    }
    Some(process::explain(affected, &container, &complaint, finding))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;
    use crate::testing::Dump;

    const FULL: &str = "ERROR write /tmp/a: no space left on device";

    #[test]
    fn fires_while_the_error_goes_on() {
        let logged_at = |time: &str| shop().logging("web", &format!("2026-09-04T{time}Z {FULL}"));
        assert_eq!(logged_at("11:59:00").finding(super::CODE.id).reason, Some(Reason::DiskFull));
        assert_eq!(logged_at("10:00:00").codes(""), [""; 0]);
    }

    #[test]
    fn a_log_alone_is_read_unless_its_pod_is_known_to_be_gone() {
        let alone = Dump::new().with("Service", "shop/other", "{}").logging("gone", FULL);
        assert_eq!(alone.finding(super::CODE.id).subject.name, "gone-0");
        assert_eq!(shop().logging("gone", FULL).codes(""), [""; 0]);
    }
}
